//! Area files, read line by line into classes, objects and their parts. Values, program bodies
//! and verb headers are left as spans, for the compiler and the world to read.

mod census;
mod reader;

use compact_str::CompactString;
use oxlair_diagnostic::Span;

pub use census::{Census, census};
pub use reader::parse;

use crate::Types;

/// Any of these alone on a line ends a program.
pub(crate) const BLOCK_ENDS: [&str; 5] = [
    "endverb",
    "endfunction",
    "endclass",
    "endobject",
    "endplayer",
];

/// As written, `//` included. An empty line is a gap between comments.
pub type Comment = Vec<String>;

#[derive(Default)]
pub struct Area {
    pub name: Option<Span>,
    pub comment: Comment,
    /// `start`, `carry` and the like, with their values.
    pub settings: Vec<Setting>,
    pub entries: Vec<Entry>,
}

pub struct Setting {
    pub name: &'static str,
    pub span: Span,
    pub values: Vec<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    Class,
    Object,
    Player,
}

impl EntryKind {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::Object => "object",
            Self::Player => "player",
        }
    }
}

pub struct Entry {
    pub kind: EntryKind,
    /// `published` or `shared`.
    pub access: Option<&'static str>,
    /// Without its `@`.
    pub name: CompactString,
    pub span: Span,
    pub number: Option<u32>,
    pub parent: Option<Span>,
    pub location: Option<Span>,
    pub items: Vec<Item>,
    pub comment: Comment,
    pub closing_comment: Comment,
}

pub struct Item {
    pub kind: ItemKind,
    /// Of its name, or of a program's header.
    pub span: Span,
    pub private: bool,
    /// For a program that names a property or function which has since gone or changed.
    pub unchecked: bool,
    /// After `by`.
    pub author: Option<Span>,
    pub comment: Comment,
}

pub enum ItemKind {
    Definition { types: Types, default: Option<Span> },
    Value(Span),
    Setting(Box<Setting>),
    Verb { body: Span },
    Function { public: bool, body: Span },
    Timer { seconds: Span, arguments: Vec<Span> },
}

/// A program's source as an area holds it: without common indentation or blanks at its ends.
pub fn dedent(source: &str) -> String {
    let cleaned: Vec<_> = source.lines().map(crate::clean_source).collect();
    let lines: Vec<_> = cleaned
        .iter()
        .map(|line| line.trim_end())
        .skip_while(|line| line.is_empty())
        .collect();
    let lines = &lines[..lines
        .iter()
        .rposition(|line| !line.is_empty())
        .map_or(0, |last| last + 1)];
    let common = lines
        .iter()
        .filter(|line| !line.is_empty())
        .map(|line| indentation(line))
        .min()
        .unwrap_or(0);
    lines
        .iter()
        .map(|line| line.get(common..).unwrap_or_default().to_owned() + "\n")
        .collect()
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
