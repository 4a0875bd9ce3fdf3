//! One line of text, parts of which may be coloured or clickable.

use std::borrow::Cow;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Colour {
    Red,
    Green,
    Yellow,
    Blue,
    Magenta,
    Cyan,
    Grey,
}

impl Colour {
    pub const NAMES: [(&str, Colour); 7] = [
        ("red", Self::Red),
        ("green", Self::Green),
        ("yellow", Self::Yellow),
        ("blue", Self::Blue),
        ("magenta", Self::Magenta),
        ("cyan", Self::Cyan),
        ("grey", Self::Grey),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// Styles lie beside the characters, so no character can act as markup.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text {
    characters: String,
    /// In order, never empty of characters and never overlapping.
    marks: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Mark {
    start: u32,
    end: u32,
    colour: Option<Colour>,
    bold: bool,
    command: Option<Rc<str>>,
}

/// A mark, with room for the longest clickable command.
const MARK_BYTES: usize = 32 + Text::MAX_COMMAND_BYTES;

/// A stretch of text in one style.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run<'a> {
    pub text: &'a str,
    pub colour: Option<Colour>,
    pub bold: bool,
    /// What clicking it types.
    pub command: Option<&'a str>,
}

impl Text {
    pub const MAX_COMMAND_BYTES: usize = 224;

    #[inline]
    pub fn with_capacity(bytes: usize) -> Self {
        String::with_capacity(bytes).into()
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.characters.clear();
        self.marks.clear();
    }

    /// A copy of `plain`, in the memory of `spare` if nothing else still holds that.
    #[inline]
    pub fn refill(spare: &mut Rc<Self>, plain: &str) -> Rc<Self> {
        match Rc::get_mut(spare).filter(|text| text.is_plain()) {
            Some(text) => plain.clone_into(&mut text.characters),
            None => *spare = Rc::new(plain.into()),
        }
        spare.clone()
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        &self.characters
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        self.marks.is_empty()
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.characters.len() + self.marks.len() * MARK_BYTES
    }

    pub fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        let part = |start: usize, end: usize| self.characters.get(start..end).unwrap_or_default();
        let plain = |text| Run {
            text,
            ..Run::default()
        };
        let tail = self.marks.last().map_or(0, |mark| mark.end as usize);
        let mut done = 0;
        self.marks
            .iter()
            .flat_map(move |mark| {
                let before = plain(part(done, mark.start as usize));
                done = mark.end as usize;
                let marked = Run {
                    text: part(mark.start as usize, done),
                    colour: mark.colour,
                    bold: mark.bold,
                    command: mark.command.as_deref(),
                };
                [before, marked]
            })
            .chain([plain(part(tail, self.characters.len()))])
            .filter(|run| !run.text.is_empty())
    }

    #[inline]
    pub fn push_str(&mut self, plain: &str) {
        self.characters.push_str(plain);
    }

    #[inline]
    pub fn push(&mut self, other: &Text) {
        if !other.is_plain() {
            self.push_marks(other);
        }
        self.characters.push_str(&other.characters);
    }

    #[inline(never)]
    fn push_marks(&mut self, other: &Text) {
        let shift = self.characters.len() as u32;
        self.marks.extend(other.marks.iter().map(|mark| Mark {
            start: mark.start + shift,
            end: mark.end + shift,
            ..mark.clone()
        }));
    }

    pub fn push_run(&mut self, run: Run<'_>) {
        let start = self.characters.len() as u32;
        self.characters.push_str(run.text);
        if !run.text.is_empty() && (run.colour.is_some() || run.bold || run.command.is_some()) {
            self.marks.push(Mark {
                start,
                end: self.characters.len() as u32,
                colour: run.colour,
                bold: run.bold,
                command: run.command.map(Rc::from),
            });
        }
    }

    #[must_use]
    pub fn capitalised(&self) -> Self {
        let mut runs = self.runs();
        let mut result = Self::default();
        if let Some(first) = runs.next() {
            let mut characters = first.text.chars();
            let initial = characters.next().into_iter().flat_map(char::to_uppercase);
            let text = &initial.chain(characters).collect::<String>();
            result.push_run(Run { text, ..first });
        }
        runs.for_each(|run| result.push_run(run));
        result
    }

    /// Takes back what was pushed after the first `bytes`.
    pub(crate) fn split_off(&mut self, bytes: usize) -> Self {
        let bytes = self.characters.floor_char_boundary(bytes);
        let kept = self
            .marks
            .partition_point(|mark| (mark.start as usize) < bytes);
        let mut marks = self.marks.split_off(kept);
        for mark in &mut marks {
            mark.start -= bytes as u32;
            mark.end -= bytes as u32;
        }
        Self {
            characters: self.characters.split_off(bytes),
            marks,
        }
    }
}

impl From<String> for Text {
    #[inline]
    fn from(characters: String) -> Self {
        Self {
            characters,
            marks: Vec::new(),
        }
    }
}

impl From<&str> for Text {
    fn from(characters: &str) -> Self {
        characters.to_owned().into()
    }
}

impl<'a> FromIterator<Run<'a>> for Text {
    fn from_iter<I: IntoIterator<Item = Run<'a>>>(runs: I) -> Self {
        let mut text = Self::default();
        runs.into_iter().for_each(|run| text.push_run(run));
        text
    }
}

/// Makes text from outside safe to show: nothing in it can start a line, move a terminal's
/// cursor or reverse the words around it. Tabs and line breaks become spaces.
pub fn clean(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let replaced = text.chars().filter_map(|c| match is_unsafe(c) {
        true => c.is_whitespace().then_some(' '),
        false => Some(c),
    });
    Cow::Owned(replaced.collect())
}

/// The same for one line of a program, whose tabs are part of what was typed.
pub fn clean_source(line: &str) -> String {
    line.split('\t').map(clean).collect::<Vec<_>>().join("\t")
}
