//! Programs: finding, checking, listing and reverting them.

use std::rc::Rc;

use oxlair_diagnostic::{Diagnostic, FileId, Sources, Span, Style, nearest};
use oxlair_lang::{Holder, MAX_PROGRAM_BYTES, Outcome, compile};

use super::arguments::Dotted;
use super::editor::check_length;
use super::{Typed, first_word};
use crate::db::{Bindings, Change, Draft, Program, ProgramId, Version};
use crate::event::{counted, refuse};
use crate::rules::{Names, WorldScope};
use crate::{Kind, World};

/// Counting the one that runs.
const KEPT_VERSIONS: usize = 10;

impl Program {
    pub(crate) fn supersede(&mut self, version: Version) {
        let old = std::mem::replace(&mut self.version, version);
        if !old.source.is_empty() && old.source != self.version.source {
            self.history.push(old);
            self.history
                .drain(..self.history.len().saturating_sub(KEPT_VERSIONS - 1));
        }
    }
}

impl World {
    /// The programs of one name that are on the holder itself, as `.show` lists them.
    fn namesakes(&self, holder: Holder, name: &str) -> Vec<ProgramId> {
        let Some(definitions) = self.db.definitions(holder) else {
            return Vec::new();
        };
        let verbs = definitions.verbs.get(name).into_iter().flatten();
        verbs
            .chain(definitions.functions.get(name))
            .copied()
            .collect()
    }

    /// As a builder can type it: `&lamp.rub`, or `&lamp.rub/2` if it has namesakes.
    pub(crate) fn program_spelling(&self, id: ProgramId) -> String {
        let program = self.db.program(id);
        let (name, namesakes) = (
            format!("{}.{}", self.db.spelling(program.holder), program.name()),
            self.namesakes(program.holder, program.name()),
        );
        match namesakes.iter().position(|other| *other == id) {
            Some(index) if namesakes.len() > 1 => format!("{name}/{}", index + 1),
            _ => name,
        }
    }

    /// `NAME` or `NAME/2`, on the holder itself.
    pub(super) fn program_on(&self, holder: Holder, name: &str) -> Outcome<ProgramId> {
        let (name, position) = name
            .split_once('/')
            .map_or((name, None), |(name, position)| (name, Some(position)));
        // So that the words of the declaration can be pasted.
        let name = name.split([';', '(']).next().unwrap_or_default();
        let (namesakes, place) = (self.namesakes(holder, name), self.describe(holder));
        let chosen = match position {
            None => namesakes
                .iter()
                .max_by_key(|&&id| self.db.program(id).declared),
            Some(position) => position
                .parse::<usize>()
                .ok()
                .and_then(|position| namesakes.get(position.wrapping_sub(1))),
        };
        if let Some(&id) = chosen {
            return Ok(id);
        }
        if !namesakes.is_empty() {
            return refuse(format!(
                "There is no such number: {place} has {} named {name}.",
                counted(namesakes.len(), "program")
            ));
        }
        let own = self
            .db
            .definitions(holder)
            .into_iter()
            .flat_map(|definitions| &definitions.programs);
        let inherited = self
            .db
            .lineage(holder)
            .find(|&above| !self.namesakes(above, name).is_empty());
        let hint = match (
            inherited,
            nearest(name, own.flat_map(|&id| self.db.program(id).names())),
        ) {
            (Some(above), _) => format!("It inherits {}.{name}", self.db.spelling(above)),
            (_, Some(near)) => format!("Did you mean {near}?"),
            _ => "Add one first, with .verb or .function.".to_owned(),
        };
        refuse(format!(
            "There is no verb or function {name} on {place}. {hint}"
        ))
    }

    /// One that the builder may change, and the rest of the line.
    pub(super) fn own_program<'a>(&mut self, typed: &Typed<'a>) -> Outcome<(ProgramId, &'a str)> {
        let Dotted { target, name, rest } = typed.dotted()?;
        let holder = self.own_target(target)?;
        Ok((self.program_on(holder, &name)?, rest))
    }

    /// One that the builder may read, own or inherited, and the rest of the line.
    pub(super) fn readable_program<'a>(
        &mut self,
        typed: &Typed<'a>,
    ) -> Outcome<(ProgramId, &'a str)> {
        let Dotted { target, name, rest } = typed.dotted()?;
        let holder = self.target(target)?;
        let inherited = self
            .db
            .lineage(holder)
            .find_map(|above| self.program_on(above, &name).ok());
        let id = inherited.map_or_else(|| self.program_on(holder, &name), Ok)?;
        if !self.may_read_source(typed.player, self.db.program(id)) {
            return refuse(format!(
                "The program of {} is private.",
                self.program_spelling(id)
            ));
        }
        Ok((id, rest))
    }

    /// What the names in the source would mean to the builder, or what is wrong with it.
    pub(super) fn check_program(
        &self,
        id: ProgramId,
        source: &str,
        file: FileId,
    ) -> Result<Bindings, Vec<Diagnostic>> {
        let program = self.db.program(id);
        let names = Names::Near(self.turn.player, Some(&program.version.bindings));
        let mut scope = WorldScope::new(self, names).on(program.holder, Some(&program.header));
        let whole = Span::new(file, 0..source.len());
        compile(source, whole, program.parameters(), &mut scope).map(|_| scope.bindings)
    }

    /// Checks the source and makes it the program, or shows its errors and keeps it as a draft.
    pub(super) fn install(&mut self, id: ProgramId, source: Rc<str>) -> Outcome<()> {
        let player = self.turn.player;
        let Some(program) = self.db.find_program(id) else {
            return refuse("That program has been removed.");
        };
        self.check_may_change(player, program.holder)?;
        let mut sources = Sources::default();
        let file = sources.add(self.program_spelling(id), &*source);
        let bindings = match self.check_program(id, &source, file) {
            Ok(bindings) => bindings,
            Err(errors) => {
                self.db.update_account(player, |account| {
                    account.draft = Some(Draft {
                        program: id,
                        source,
                    })
                });
                let outcome = format!(
                    "{} is unchanged. Your text is kept: correct a line with .mend LINE TEXT",
                    self.program_spelling(id)
                );
                self.show_errors(&errors, &sources, &outcome);
                return Ok(());
            }
        };
        for (name, bound) in bindings.iter().filter(|(name, _)| !name.starts_with('&')) {
            self.reply(format!("`{name}` means {}.", self.describe(*bound)));
        }
        let version = Version {
            source,
            bindings,
            author: player,
            written: self.now,
        };
        self.db
            .update_program(id, |program| program.supersede(version));
        self.db.update_account(player, |account| {
            drop(account.draft.take_if(|draft| draft.program == id))
        });
        self.reply(format!("Programmed {}.", self.program_spelling(id)));
        Ok(())
    }

    pub(crate) fn show_errors(&mut self, errors: &[Diagnostic], sources: &Sources, outcome: &str) {
        for error in errors {
            self.reply_listing(error.render(sources, Style::Plain).lines());
        }
        self.notice(
            self.turn.player,
            Kind::Error,
            format!("{}, so {outcome}", counted(errors.len(), "error")),
        );
    }

    pub(super) fn draft(&self) -> Option<Draft> {
        let draft = self.db.account(self.turn.player)?.draft.clone();
        draft.filter(|draft| self.db.find_program(draft.program).is_some())
    }

    fn show_numbered(&mut self, source: &str) {
        self.reply_listing(
            source
                .lines()
                .zip(1..)
                .map(|(line, number)| format!("{number:>3} | {line}")),
        );
    }
}

pub(super) fn list(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (id, _) = world.readable_program(typed)?;
    let program = world.db.program(id).clone();
    let (version, header) = (&program.version, world.header_text(&program.header));
    let state = if version.source.is_empty() {
        "with no program yet".to_owned()
    } else {
        format!("by {}:", world.db.name(version.author))
    };
    world.reply(format!(
        "{} ({header}), {state}",
        world.program_spelling(id)
    ));
    world.reply_listing(version.source.lines());
    for (name, bound) in version
        .bindings
        .iter()
        .filter(|(name, _)| !name.starts_with(['&', '@']))
    {
        world.reply(format!("`{name}` means {}.", world.describe(*bound)));
    }
    if let Some(draft) = world.draft().filter(|draft| draft.program == id) {
        world.reply("Your unfinished text for it, to correct with .mend LINE TEXT:");
        world.show_numbered(&draft.source);
    }
    Ok(())
}

pub(super) fn mend(world: &mut World, typed: &Typed) -> Outcome<()> {
    let Some(draft) = world.draft() else {
        return refuse("You have no unfinished program to mend.");
    };
    if typed.rest.is_empty() {
        world.reply(format!(
            "Your unfinished text for {}:",
            world.program_spelling(draft.program)
        ));
        world.show_numbered(&draft.source);
        return Ok(());
    }
    let (number, text) = first_word(typed.rest);
    let mut lines: Vec<_> = draft.source.lines().map(str::to_owned).collect();
    let index = match number.parse::<usize>() {
        Ok(number @ 1..) if number <= lines.len() + 1 => number - 1,
        Ok(_) => {
            return refuse(format!(
                "The lines run from 1 to {}; {} adds one at the end.",
                lines.len(),
                lines.len() + 1
            ));
        }
        Err(_) => return typed.misused(),
    };
    let old = if index < lines.len() {
        lines.remove(index)
    } else {
        String::new()
    };
    if !text.is_empty() {
        lines.insert(
            index,
            format!("{}{text}", &old[..old.len() - old.trim_start().len()]),
        );
    }
    let source: String = lines.into_iter().map(|line| line + "\n").collect();
    check_length(&source, MAX_PROGRAM_BYTES)?;
    world.install(draft.program, source.into())
}

/// Versions count from 1, the oldest that is kept.
fn version(program: &Program, typed: &Typed, number: &str) -> Outcome<Version> {
    let Ok(number) = number.parse::<usize>() else {
        return typed.misused();
    };
    let found = program
        .history
        .iter()
        .chain([&program.version])
        .nth(number.wrapping_sub(1));
    found.cloned().map_or_else(
        || {
            refuse(format!(
                "The versions run from 1 to {}.",
                program.history.len() + 1
            ))
        },
        Ok,
    )
}

pub(super) fn history(world: &mut World, typed: &Typed) -> Outcome<()> {
    // An old version may hold what its author has since thought better of.
    let (id, number) = world.own_program(typed)?;
    let program = world.db.program(id).clone();
    if !number.is_empty() {
        world.reply_listing(version(&program, typed, number)?.source.lines());
        return Ok(());
    }
    world.reply(format!("Versions of {}:", world.program_spelling(id)));
    for (version, number) in program.history.iter().chain([&program.version]).zip(1..) {
        let (author, age, size) = (
            world.db.name(version.author),
            world.since(version.written),
            counted(version.source.lines().count(), "line"),
        );
        let mark = if number > program.history.len() {
            " (running)"
        } else {
            ""
        };
        world.reply_listing([format!("{number:>3}  {size}, by {author}, {age} ago{mark}")]);
    }
    Ok(())
}

pub(super) fn revert(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (id, number) = world.own_program(typed)?;
    let program = world.db.program(id);
    let old = match (number, program.history.last()) {
        ("", Some(previous)) => previous.clone(),
        ("", None) => return refuse("That program has no earlier version."),
        _ => version(program, typed, number)?,
    };
    let version = Version {
        written: world.now,
        ..old
    };
    world.alter_program(id, |program| program.supersede(version));
    world.reply(format!("Reverted {}.", world.program_spelling(id)));
    Ok(())
}

pub(super) fn remove(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (id, "") = world.own_program(typed)? else {
        return typed.misused();
    };
    world.reply(format!("Removed {}.", world.program_spelling(id)));
    world.db.change(Change::Program(id, None));
    Ok(())
}
