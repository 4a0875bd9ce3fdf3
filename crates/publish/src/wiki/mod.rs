//! The three forms for MediaWiki.

mod contain;
mod goto;
mod pages;
mod xml;

pub use goto::write_goto;
pub use pages::write_pages;
pub use xml::write_xml;

use std::fmt;
use std::str::FromStr;

use memchr::memchr3;
use oxlair_story::{Piece, push_decimal};

use self::contain::contain;
use crate::book::{Book, UNFINISHED};
use crate::escape::push_escaped;
use crate::numbers::{is_inside_markup, separator};

/// MediaWiki's default `$wgMaxArticleSize`.
const MAX_PAGE_BYTES: usize = 2 << 20;
/// A title may have 255 bytes, and this leaves room for a subpage's name.
const MAX_TITLE_BYTES: usize = 120;

/// A title that a wiki accepts and that is also safe as a relative file name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageTitle(String);

impl FromStr for PageTitle {
    type Err = String;

    fn from_str(title: &str) -> Result<Self, String> {
        let title = title.trim();
        let is_unfit = |c: char| c.is_control() || "#<>[]|{}~%\\;".contains(c);
        if let Some(unfit) = title.chars().find(|&c| is_unfit(c)) {
            return Err(format!("a wiki page's title cannot have {unfit:?} in it"));
        }
        let is_path = title
            .split('/')
            .any(|part| matches!(part.trim(), "" | "." | ".."));
        if is_path || title.starts_with(':') || title.len() > MAX_TITLE_BYTES {
            return Err(format!(
                "expected a wiki page's title, such as `Games/Cellar`, of at most {MAX_TITLE_BYTES} bytes"
            ));
        }
        Ok(Self(title.to_owned()))
    }
}

impl fmt::Display for PageTitle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// How a dungeon's source spells the marks of a random choice.
pub fn random_template(piece: Piece) -> &'static str {
    match piece {
        Piece::RandomStart => "{{RandomChoose|",
        Piece::RandomOr => "|",
        _ => "}}",
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    /// A stock wiki's cache would freeze a random pick, so every alternative is shown.
    Stock,
    /// The room is an argument of `#switch`, and links are templates.
    Template,
}

/// Whether the text has nothing that could reach beyond its room, which is nearly always so.
#[inline]
fn is_tame(text: &str, setting: Setting) -> bool {
    let bytes = text.as_bytes();
    memchr3(b'<', b'{', b'}', bytes)
        .or_else(|| memchr3(b'[', b']', b'~', bytes))
        .is_none()
        && (setting == Setting::Stock || !text.contains('|'))
}

/// Appends the open room. `write_target` gives what comes between a link's brackets and its label.
#[inline]
fn write_room(
    book: &mut Book,
    setting: Setting,
    out: &mut String,
    mut write_target: impl FnMut(&mut dyn FnMut(u32) -> String, u32, &mut String),
) {
    let Book {
        story,
        contents,
        text,
        targets,
        ..
    } = book;
    let mut name_of = |room| {
        let mut name = String::new();
        contents.name(*story, room, &mut name);
        name
    };
    let tame = is_tame(text.characters(), setting);
    let start = out.len();
    let (mut alternatives, mut closing_links) = (Vec::new(), Vec::new());
    let mut write_link = |target, label: &str, out: &mut String| {
        let (opening, closing) = match setting {
            Setting::Stock => ("[[", "]]"),
            Setting::Template => ("{{Goto|", "}}"),
        };
        out.push_str(opening);
        write_target(&mut name_of, target, out);
        out.push('|');
        write_label(label, setting, tame, out);
        out.push_str(closing);
    };
    for (index, piece) in text.pieces().enumerate() {
        if !tame && !matches!(piece, Piece::Prose(_) | Piece::Number(_)) {
            detach(out, start);
        }
        match piece {
            Piece::Prose(prose) => out.push_str(prose),
            Piece::Link(choice) | Piece::Number(choice) => match (targets[choice.link], piece) {
                (None, _) => out.extend([choice.label, UNFINISHED]),
                (Some(target), Piece::Link(_)) => write_link(target, choice.label, out),
                (Some(target), _) if is_inside_markup(&out[start..]) => {
                    push_decimal(out, target);
                    // This form's numbers are meant for the author's own templates.
                    closing_links.extend((setting == Setting::Stock).then_some(target));
                }
                (Some(target), _) => write_link(target, &target.to_string(), out),
            },
            _ => write_random(piece, index, setting, &mut alternatives, out),
        }
    }
    for (earlier, target) in closing_links.into_iter().enumerate() {
        out.push_str(separator(earlier));
        write_link(target, &target.to_string(), out);
    }
    if !tame {
        let room = out.split_off(start);
        contain(&room, setting, out);
    }
}

/// A bracket just before a link would be read as part of it.
fn detach(out: &mut String, room_start: usize) {
    let kept = room_start + out[room_start..].trim_end_matches(['[', '{']).len();
    let brackets = out.split_off(kept);
    push_escaped(out, &brackets, |_| true);
}

#[inline]
fn write_label(label: &str, setting: Setting, tame: bool, out: &mut String) {
    if setting == Setting::Template {
        // Escaping the `=` of a tag's attribute would break the tag, so name the argument instead.
        let has_tags = label.contains('<');
        out.push_str(if has_tags && label.contains('=') {
            "2="
        } else {
            ""
        });
        push_escaped(out, label, |byte| {
            matches!(byte, b'[' | b']' | b'|' | b'{' | b'}') || (byte == b'=' && !has_tags)
        });
    } else if tame {
        out.push_str(label);
    } else {
        let mut unbracketed = String::new();
        push_escaped(&mut unbracketed, label, |byte| matches!(byte, b'[' | b']'));
        contain(&unbracketed, setting, out);
    }
}

/// `alternatives` counts those of each open choice.
fn write_random(
    piece: Piece,
    salt: usize,
    setting: Setting,
    alternatives: &mut Vec<u32>,
    out: &mut String,
) {
    if piece == Piece::RandomStart {
        alternatives.push(0);
    }
    let count = alternatives.last_mut().map_or(0, |count| {
        *count += u32::from(piece != Piece::RandomEnd);
        *count
    });
    match (setting, piece) {
        (Setting::Stock, Piece::RandomOr) => out.push_str(" <small>(or)</small> "),
        (Setting::Stock, _) => {}
        (Setting::Template, Piece::RandomStart) => out.push_str("{{RandomChoose|1="),
        (Setting::Template, Piece::RandomOr) => out.push_str(&format!("|{count}=")),
        (Setting::Template, _) => out.push_str(&format!("|count={count}|salt={salt}}}}}")),
    }
    if piece == Piece::RandomEnd {
        alternatives.pop();
    }
}
