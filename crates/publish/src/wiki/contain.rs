//! Keeping one room's wikitext from damaging the rooms that share its page.
//!
//! What is opened and never closed would swallow later rooms, and what is closed and never opened
//! would end this one early. Tags and tables are closed; stray brackets become plain text.

use rustc_hash::FxHashSet;

use super::Setting;
use crate::escape::push_escaped;
use crate::wikitext::{Tag, Verbatim};

/// Looking further down the stack for an opener would make unbalanced text quadratic.
const DEEPEST_MATCH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pair<'a> {
    Braces,
    Brackets,
    Table,
    Tag(&'a str),
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Open(Pair<'a>),
    Close(Pair<'a>),
    Bar,
    /// Text that must not be read as markup.
    Hazard,
    Plain,
}

fn tokens(text: &str) -> impl Iterator<Item = (Token<'_>, &str)> {
    let (mut rest, mut verbatim, mut line_is_blank) = (text, Verbatim::default(), true);
    std::iter::from_fn(move || {
        let (token, length) = match rest.as_bytes() {
            [] => return None,
            [b'{', b'|', ..] if line_is_blank => (Token::Open(Pair::Table), 2),
            [b'|', b'}', after @ ..] if line_is_blank && after.first() != Some(&b'}') => {
                (Token::Close(Pair::Table), 2)
            }
            [b'{', b'{', ..] => (Token::Open(Pair::Braces), 2),
            [b'}', b'}', ..] => (Token::Close(Pair::Braces), 2),
            [b'[', b'[', ..] => (Token::Open(Pair::Brackets), 2),
            [b']', b']', ..] => (Token::Close(Pair::Brackets), 2),
            [b'|', ..] => (Token::Bar, 1),
            [b'~', b'~', b'~', ..] | [b'{', b'|', ..] => (Token::Hazard, 1),
            [b'<', ..] => match (verbatim.at_start_of(rest), Tag::at_start_of(rest)) {
                (Some(found), _) => (Token::Plain, found.length),
                (_, Some(tag)) if tag.is_empty_element() => (Token::Plain, 1),
                (_, Some(tag)) if tag.closes => (Token::Close(Pair::Tag(tag.name)), tag.length),
                (_, Some(tag)) => (Token::Open(Pair::Tag(tag.name)), 1),
                _ => (Token::Hazard, 1),
            },
            [b'\n' | b' ' | b'\t' | b':', ..] => (Token::Plain, 1),
            [_, after @ ..] => {
                let is_markup = |byte: &u8| {
                    matches!(byte, b'{' | b'}' | b'[' | b']' | b'|' | b'~' | b'<' | b'\n')
                };
                (
                    Token::Plain,
                    1 + after.iter().position(is_markup).unwrap_or(after.len()),
                )
            }
        };
        let written;
        (written, rest) = rest.split_at(length);
        line_is_blank = written == "\n" || (line_is_blank && matches!(written, " " | "\t" | ":"));
        Some((token, written))
    })
}

impl Pair<'_> {
    fn is(self, other: Self) -> bool {
        match (self, other) {
            (Pair::Tag(name), Pair::Tag(other)) => name.eq_ignore_ascii_case(other),
            _ => self == other,
        }
    }

    fn is_bracket(self) -> bool {
        matches!(self, Pair::Braces | Pair::Brackets)
    }

    /// What to end the room with if this is left open, unless it is better shown as text.
    fn closing(self) -> Option<String> {
        match self {
            Pair::Table => Some("\n|}".to_owned()),
            Pair::Tag(name) => Tag::is_html(name).then(|| format!("</{name}>")),
            Pair::Braces | Pair::Brackets => None,
        }
    }
}

pub(super) fn contain(text: &str, setting: Setting, out: &mut String) {
    // The wiki pairs brackets before it looks at tags, so each kind has a stack of its own.
    let mut stacks: [Vec<(usize, Pair)>; 2] = Default::default();
    let mut strays = FxHashSet::default();
    for (index, (token, _)) in tokens(text).enumerate() {
        match token {
            Token::Open(pair) => stacks[usize::from(pair.is_bracket())].push((index, pair)),
            Token::Close(pair) => {
                let stack = &mut stacks[usize::from(pair.is_bracket())];
                match stack
                    .iter()
                    .rev()
                    .take(DEEPEST_MATCH)
                    .position(|(_, open)| open.is(pair))
                {
                    Some(depth) if pair.is_bracket() => strays.extend(
                        stack
                            .drain(stack.len() - depth - 1..)
                            .skip(1)
                            .map(|(index, _)| index),
                    ),
                    Some(depth) => drop(stack.remove(stack.len() - depth - 1)),
                    None => drop(strays.insert(index)),
                }
            }
            _ => {}
        }
    }
    let mut closings = String::new();
    for &(index, pair) in stacks.iter().flatten().rev() {
        match pair.closing() {
            Some(closing) => closings.push_str(&closing),
            None => drop(strays.insert(index)),
        }
    }

    let bar = if setting == Setting::Template {
        "{{!}}"
    } else {
        "|"
    };
    let mut brackets = 0;
    for (index, (token, written)) in tokens(text).enumerate() {
        match token {
            _ if strays.contains(&index) => {
                push_escaped(out, written, |byte| b"<[]{}|".contains(&byte))
            }
            Token::Hazard => push_escaped(out, written, |_| true),
            Token::Bar | Token::Open(Pair::Table) | Token::Close(Pair::Table) if brackets == 0 => {
                out.push_str(&written.replace('|', bar))
            }
            _ => {
                brackets += i32::from(matches!(token, Token::Open(pair) if pair.is_bracket()));
                brackets -= i32::from(matches!(token, Token::Close(pair) if pair.is_bracket()));
                out.push_str(written);
            }
        }
    }
    out.push_str(&closings.replace('|', bar));
}
