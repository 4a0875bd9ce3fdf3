//! A page in words: what was just said, the room, and the choices grouped by object.
//!
//! Pages are wikitext, and the world's text is not. All of it goes through [`push_plain`].

use oxlair_story::Text;

use crate::outcome::Saying;

/// The commands that name one object first, or that name none.
pub struct Group {
    pub object: Option<String>,
    pub is_carried: bool,
    pub choices: Vec<Choice>,
    /// Commands that change nothing, and what they say.
    pub remarks: Vec<(String, Saying)>,
}

pub struct Choice {
    pub command: String,
    /// The page that each fall of the dice leads to, and what is said on the way.
    pub ways: Vec<(Vec<u8>, String)>,
}

pub fn write_page(text: &mut Text, narration: &str, look: &Saying, groups: &[Group]) {
    let out = text.prose();
    for line in narration.lines().filter(|line| !line.trim().is_empty()) {
        push_between(out, "''", line, "''\n\n");
    }
    let lines = look.lines.iter().enumerate();
    for (index, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        match index == 0 && look.has_title {
            true => push_between(out, "== ", line, " ==\n"),
            false => push_between(out, "", line, "\n\n"),
        }
    }
    for alike in groups.chunk_by(|a, b| a.object.is_some() && a.is_carried == b.is_carried) {
        match &alike[0].object {
            None => write_loose(text, &alike[0]),
            Some(_) => write_things(text, alike),
        }
    }
}

fn write_loose(text: &mut Text, group: &Group) {
    for (command, saying) in &group.remarks {
        write_remark(text.prose(), Some(command), saying);
        text.prose().push('\n');
    }
    for choice in &group.choices {
        text.prose().push_str("* ");
        write_choice(text, choice);
        text.prose().push('\n');
    }
}

fn write_things(text: &mut Text, groups: &[Group]) {
    if groups[0].is_carried {
        text.prose().push_str("=== You have ===\n");
    }
    text.prose().push_str("<div class=\"things\">\n");
    for group in groups {
        let name = group.object.as_deref().unwrap_or_default();
        push_between(text.prose(), ";", name, "\n");
        for (index, choice) in group.choices.iter().enumerate() {
            text.prose().push_str(if index == 0 { ":" } else { " · " });
            write_choice(text, choice);
        }
        let out = text.prose();
        out.extend((!group.choices.is_empty()).then_some('\n'));
        // What looking at a thing shows needs no label under its name.
        let look = (group.remarks.iter()).position(|(command, _)| command.starts_with("look "));
        let mut remarks = Vec::from_iter(group.remarks.iter().enumerate());
        remarks.sort_by_key(|(index, _)| Some(*index) != look);
        for (index, (command, saying)) in remarks {
            out.push(':');
            write_remark(out, (Some(index) != look).then_some(command), saying);
        }
    }
    text.prose().push_str("</div>\n");
}

fn write_remark(out: &mut String, command: Option<&str>, saying: &Saying) {
    if let Some(command) = command {
        push_between(out, "''", command, "'' — ");
    }
    push_between(out, "", &saying.lines.join(" "), "\n");
}

fn write_choice(text: &mut Text, choice: &Choice) {
    let takes_luck = choice.ways.len() > 1;
    for (index, (_, says)) in choice.ways.iter().enumerate() {
        match index {
            0 if takes_luck => text.random_start(),
            0 => {}
            _ => text.random_or(),
        }
        text.link(says, |label| push_plain(label, &choice.command));
    }
    if takes_luck {
        text.random_end();
    }
}

fn push_between(out: &mut String, opening: &str, plain: &str, closing: &str) {
    out.push_str(opening);
    push_plain(out, plain);
    out.push_str(closing);
}

/// Appends wikitext that reads as `plain`, anywhere in a line or a label.
fn push_plain(out: &mut String, plain: &str) {
    let plain = plain.trim();
    for (at, c) in plain.char_indices() {
        let next = plain[at + c.len_utf8()..].chars().next();
        let is_markup = match c {
            '&' | '<' | '>' | '[' | ']' | '{' | '}' | '|' | '~' | '=' => true,
            // It ends a term in a list, and a wiki makes a link of `https://…`.
            ':' => true,
            '\'' => at == 0 || matches!(next, None | Some('\'')),
            '_' => next == Some('_'),

            '*' | '#' | ';' | '-' | '!' => at == 0,
            _ => false,
        };
        match is_markup {
            true => out.push_str(&format!("&#{};", c as u32)),
            false => out.push(c),
        }
    }
}

/// The text that [`push_plain`] was given.
pub fn plain(wikitext: &str) -> String {
    let mut parts = wikitext.split("&#");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for (code, rest) in parts.filter_map(|part| part.split_once(';')) {
        plain.extend(code.parse().ok().and_then(char::from_u32));
        plain.push_str(rest);
    }
    plain
}
