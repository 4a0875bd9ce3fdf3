//! `help`, and the reference page that is written from the same tables.

use std::fmt::Write;

use oxlair_diagnostic::nearest;
use oxlair_lang::builtins::{PURE, Signature};
use oxlair_lang::{Holder, Outcome, Types};

use crate::World;
use crate::commands::{BuiltIn, COMMANDS, Rank, Typed};
use crate::event::refuse;
use crate::play::{PREPOSITIONS, echo};
use crate::rules::BUILTINS;

macro_rules! topics {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("topics/", $name, ".txt")))),*] };
}

/// A line is a paragraph, for the client to wrap, unless it is indented.
pub const TOPICS: &[(&str, &str)] = &topics![
    "help",
    "playing",
    "talking",
    "tutorial",
    "building",
    "library",
    "objects",
    "classes",
    "properties",
    "flags",
    "verbs",
    "matching",
    "language",
    "expressions",
    "functions",
    "hooks",
    "timers",
    "rights",
    "areas",
    "proofs"
];

const RANKS: [(Rank, &str); 3] = [
    (Rank::Player, "Player"),
    (Rank::Builder, "Builder"),
    (Rank::Wizard, "Wizard"),
];

fn signatures() -> impl Iterator<Item = &'static Signature> {
    BUILTINS.signatures.iter().chain(PURE.signatures)
}

fn groups() -> Vec<(&'static str, Vec<&'static Signature>)> {
    let mut groups: Vec<(_, Vec<_>)> = Vec::new();
    for signature in signatures() {
        match groups.iter_mut().find(|(name, _)| *name == signature.group) {
            Some((_, members)) => members.push(signature),
            None => groups.push((signature.group, vec![signature])),
        }
    }
    groups
}

/// Topics that list a table.
fn listed(topic: &str) -> Option<Vec<String>> {
    let commands = |rank| {
        COMMANDS
            .iter()
            .filter(move |command| command.rank == rank)
            .map(BuiltIn::name)
    };
    let (mut lines, closing): (Vec<_>, _) = match topic {
        "commands" => (
            RANKS
                .iter()
                .map(|(rank, title)| {
                    format!("{title}: {}", commands(*rank).collect::<Vec<_>>().join(" "))
                })
                .collect(),
            "Type \"help\" and a command's name for more. Anything else that you type goes to the verbs of what is around you.",
        ),
        "builtins" => (
            groups()
                .iter()
                .map(|(group, members)| {
                    format!(
                        "{group}: {}",
                        members
                            .iter()
                            .map(|member| member.name)
                            .collect::<Vec<_>>()
                            .join(" ")
                    )
                })
                .collect(),
            "Type, for instance, \"help tell()\" for more.",
        ),
        "prepositions" => (
            PREPOSITIONS
                .iter()
                .map(|group| format!("  {}", group.join(", ")))
                .collect(),
            "A verb that takes one preposition of a line takes them all.",
        ),
        _ => return None,
    };
    lines.push(closing.to_owned());
    Some(lines)
}

fn signature_types(signature: &Signature) -> String {
    let parameters = signature
        .parameters
        .iter()
        .map(|(name, types)| format!("{name} is {types}"));
    let gives = (signature.gives != Types::NONE).then(|| format!("gives {}", signature.gives));
    parameters
        .chain(gives)
        .chain([format!("costs {} steps or more", signature.steps)])
        .collect::<Vec<_>>()
        .join("; ")
}

fn page(topic: &str) -> Vec<String> {
    if let Some((_, text)) = TOPICS.iter().find(|(name, _)| *name == topic) {
        return text.lines().map(str::to_owned).collect();
    }
    let mut lines = listed(topic).unwrap_or_default();
    let command = BuiltIn::called(topic).or_else(|| BuiltIn::called(&format!(".{topic}")));
    if let Some(command) = command.filter(|_| lines.is_empty()) {
        lines.extend([format!("Usage: {}", command.usage), command.help.to_owned()]);
    }
    if let Some(signature) =
        signatures().find(|signature| signature.name == topic.trim_end_matches("()"))
    {
        lines.extend([
            format!("In a program: {}", signature.usage()),
            signature.help.to_owned(),
            format!("({})", signature_types(signature)),
        ]);
    }
    lines
}

pub(crate) fn help(world: &mut World, typed: &Typed) -> Outcome<()> {
    let topic = if typed.rest.is_empty() {
        "help".to_owned()
    } else {
        typed.rest.to_lowercase()
    };
    let mut lines = world.verb_help(&topic);
    lines.extend(page(&topic));
    if let Some(class) = world.class_by_address(&topic).filter(|_| lines.is_empty()) {
        let class = world.db.spelling(Holder::Class(class));
        lines.push(format!("That is a class. A builder can see its parts with \".show {class}\". See also \"help library\"."));
    }
    if lines.is_empty() {
        let topics =
            TOPICS
                .iter()
                .map(|(name, _)| *name)
                .chain(["commands", "builtins", "prepositions"]);
        let known = topics
            .chain(COMMANDS.iter().map(BuiltIn::name))
            .chain(signatures().map(|signature| signature.name));
        let hint = nearest(&topic, known).map_or_else(
            || "Type \"help\" for the topics.".to_owned(),
            |near| format!("Did you mean \"help {near}\"?"),
        );
        return refuse(format!("There is no help on {}. {hint}", echo(&topic)));
    }
    for line in lines {
        match line.starts_with(' ') {
            true => world.reply_listing([line]),
            false => world.reply(line),
        }
    }
    Ok(())
}

/// The Markdown page of every command and built-in.
pub fn reference() -> String {
    let cell = |text: &str| text.replace('|', "\\|");
    let mut page = String::from(
        "# Commands and built-ins\n\nThis page is written from the tables that `help` and the checker use.\nA THING is handles, `#n`, `@area::key`, `me` or `here`. A CLASS is a name, `&name` or `&n`. A TARGET is either.\n",
    );
    for (rank, title) in RANKS {
        let _ = write!(
            page,
            "\n## {title} commands\n\n| Command | What it does |\n|---|---|\n"
        );
        for command in COMMANDS.iter().filter(|command| command.rank == rank) {
            let aliases: String = command
                .aliases
                .iter()
                .map(|alias| format!(", `{alias}`"))
                .collect();
            let _ = writeln!(
                page,
                "| `{}`{aliases} | {} |",
                cell(command.usage),
                cell(command.help)
            );
        }
    }
    for (group, members) in groups() {
        let _ = write!(
            page,
            "\n## Built-ins: {group}\n\n| Call | What it does | Types and cost |\n|---|---|---|\n"
        );
        for member in members {
            let _ = writeln!(
                page,
                "| `{}` | {} | {} |",
                member.usage(),
                cell(member.help),
                signature_types(member)
            );
        }
    }
    page
}
