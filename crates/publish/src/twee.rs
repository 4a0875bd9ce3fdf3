//! Twee 3, for Twine and its default story format, Harlowe.
//!
//! Harlowe reads HTML, so a room is rendered as for the web. Then whatever Harlowe would take for
//! its own markup is escaped, and links and random choices are put in its notation.

use oxlair_story::Role;
use sha2::{Digest, Sha256};

use crate::book::{Book, Destination, Error, SizeLimit};
use crate::escape::push_escaped;
use crate::wikitext::{Renderer, write_numbered_link};

const LIMIT: SizeLimit = SizeLimit {
    bytes: 20_000_000,
    consequence: "more than Twine can open",
};

pub fn write(book: &mut Book, destination: &mut dyn Destination) -> Result<(), Error> {
    let data = serde_json::json!({
        "ifid": identifier(&book.about.title, book.about.author.as_deref()),
        "format": "Harlowe",
        "format-version": "3.3.9",
        "start": passage_name(book, 0),
    });
    let escape = if book.about.title.starts_with("::") {
        "\\"
    } else {
        ""
    };
    let head = format!(
        ":: StoryTitle\n{escape}{}\n\n:: StoryData\n{data:#}\n",
        book.about.title
    );
    let mut renderer = Renderer::default();
    book.write_file(destination, &LIMIT, (&head, ""), |book, room, out| {
        out.push_str("\n:: ");
        for c in passage_name(book, room).chars() {
            out.extend(
                matches!(c, '\\' | '{' | '}')
                    .then_some('\\')
                    .into_iter()
                    .chain([c]),
            );
        }
        out.push_str(match book.contents.role(room) {
            Role::Win => " [win]\n",
            Role::Lose => " [lose]\n",
            Role::Aside => " [aside]\n",
            Role::Room => "\n",
        });
        let html = renderer.render(&book.text, &mut |piece, out| {
            write_numbered_link(piece, &book.targets, out)
        });
        write_passage(book, html.trim_end(), out);
        if book.contents.role(room) == Role::Aside {
            out.push_str("(link-undo: \"Back\")");
        }
        out.push('\n');
    })
}

/// An IFID must be a version 4 UUID. This one is the same for each build of a game.
fn identifier(title: &str, author: Option<&str>) -> String {
    let mut bytes = Sha256::digest(format!("{title}\n{}", author.unwrap_or("")));
    bytes[6] = bytes[6] & 0x0F | 0x40;
    bytes[8] = bytes[8] & 0x3F | 0x80;
    let hex = |range: std::ops::Range<usize>| {
        String::from_iter(bytes[range].iter().map(|byte| format!("{byte:02X}")))
    };
    [hex(0..4), hex(4..6), hex(6..8), hex(8..10), hex(10..16)].join("-")
}

/// A name that Twine reserves, or that no link could spell, is cut down and given its number.
fn passage_name(book: &mut Book, room: u32) -> String {
    let name = book.name(room);
    let is_unfit = |c: char| matches!(c, '[' | ']' | '|' | '<' | '>' | '(' | '$' | '`' | '#');
    match name.contains(is_unfit) || matches!(&*name, "StoryTitle" | "StoryData") {
        true => format!("{} #{room}", name.replace(is_unfit, ""))
            .trim_start()
            .to_owned(),
        false => name,
    }
}

fn write_passage(book: &mut Book, html: &str, out: &mut String) {
    let mut link = None;
    // Where each open choice's count of alternatives goes, and that count.
    let mut choices: Vec<(usize, usize)> = Vec::new();
    let mut in_pre = false;
    let mut rest = html;
    while !rest.is_empty() {
        let length = match rest.starts_with('<') {
            true => tag_length(rest),
            false => rest.find('<').unwrap_or(rest.len()),
        };
        let token;
        (token, rest) = rest.split_at(length);
        in_pre = (in_pre || token == "<pre>") && token != "</pre>";
        match token {
            "<one-of>" => {
                out.push_str("(set: _pick to (random: 1, ");
                choices.push((out.len(), 0));
                out.push_str("))");
            }
            "<one-option>" => {
                let Some((_, count)) = choices.last_mut() else {
                    continue;
                };
                *count += 1;
                out.push_str(&format!(
                    "({}if: _pick is {count})[ ",
                    if *count > 1 { "else-" } else { "" }
                ));
            }
            "</one-option>" => out.push_str(" ]"),
            "</one-of>" => choices
                .pop()
                .into_iter()
                .for_each(|(at, count)| out.insert_str(at, &count.to_string())),
            "</a>" if let Some((target, start)) = link.take() => {
                close_link(&passage_name(book, target), start, out)
            }
            _ if let Some(number) = token.strip_prefix("<a data-link=\"") => {
                link = number
                    .split('"')
                    .next()
                    .and_then(|number| *book.targets.get(number.parse::<usize>().ok()?)?)
                    .map(|target| (target, out.len()));
                out.push_str("[[");
            }
            _ if token.starts_with('<') => {
                push_escaped(out, token, |byte| {
                    matches!(byte, b'[' | b']' | b'|' | b'$' | b'\n' | b'(')
                });
            }
            _ => write_text(token, in_pre, out),
        }
    }
}

/// `out` has `[[` at `start`, and then the label.
fn close_link(passage: &str, start: usize, out: &mut String) {
    let is_plain = |c: char| c.is_alphanumeric() || " -,!?".contains(c);
    if passage.chars().all(is_plain) && !passage.contains("---") {
        return out.extend(["->", passage, "]]"]);
    }
    // Harlowe reads the target of `[[…]]` as markup, and would look for `Box{1}` under `Box1`.
    // The comment lets Twine's map draw the link all the same.
    let label = out.split_off(start);
    let [label, name] = [&label[2..], passage].map(serde_json::Value::from);
    out.push_str(&format!(
        "(link: {label})[(go-to: {name})]<!-- [[to->{passage}]] -->"
    ));
}

fn tag_length(html: &str) -> usize {
    let mut quoted = false;
    let end = html.bytes().position(|byte| {
        quoted ^= byte == b'"';
        byte == b'>' && !quoted
    });
    end.map_or(html.len(), |end| end + 1)
}

fn write_text(text: &str, in_pre: bool, out: &mut String) {
    let bytes = text.as_bytes();
    let mut copied = 0;
    for (at, &byte) in bytes.iter().enumerate() {
        let is_markup = match byte {
            b'[' | b']' | b'{' | b'}' | b'$' | b'_' | b'*' | b'`' | b'\\' | b'|' | b'^' | b'~'
            | b'=' | b'\n' => true,
            // `(name:` calls a macro, and `::` starts a passage.
            b':' => {
                text[..at]
                    .trim_end_matches(|c: char| c.is_alphanumeric() || c == '-')
                    .ends_with('(')
                    || bytes.get(at + 1) == Some(&b':')
            }
            b'\'' | b'/' => bytes.get(at + 1) == Some(&byte),
            _ => false,
        };
        if is_markup {
            out.push_str(&text[copied..at]);
            copied = at + 1;
            match byte {
                // Harlowe would show a line break.
                b'\n' if !in_pre => out.push(' '),
                _ => push_escaped(out, &text[at..=at], |_| true),
            }
        }
    }
    out.push_str(&text[copied..]);
}
