//! Splitting the source into rooms, and each room into its skeleton and the fillings of its gaps.
//!
//! A gap is a stretch of plain words: no markup, no name with a sigil, and no word that a variable
//! or a macro could replace. Whatever is in doubt stays in the skeleton, which only makes rooms
//! less alike.

use oxlair_diagnostic::Sources;
use rustc_hash::FxHashMap;

use super::Gap;
use crate::directive::{Builtin, STATE_FUNCTIONS};
use crate::macros::Macros;
use crate::outline::{continued_line_end, is_header, is_state_line};
use crate::scan::{
    At, LINK_OPEN, closing_parenthesis, is_sigil, line_end, name_end, word_end, word_start,
};

/// How far to look for a closing bracket, so that unclosed ones do not take quadratic time.
const LOOK_AHEAD_BYTES: usize = 4096;
/// A room past either of these is left to the expander, which enforces the limits on size.
const MAX_SKELETON_BYTES: usize = 1 << 14;
const MAX_FILLING_BYTES: usize = 1 << 14;
/// A number of this many digits cannot overflow.
const MOST_DIGITS: usize = 18;

// The classes of bytes.
const MARKUP: u8 = 1;
const COMMA: u8 = 2;
const NEWLINE: u8 = 4;
/// The last byte of a variable's name, or of a macro's that has no sigil.
const ENDING: u8 = 8;
const DIGIT: u8 = 16;
const LETTER: u8 = 32;
const OTHER: u8 = 64;

pub struct Splitter<'a> {
    macros: &'a Macros,
    sources: &'a Sources,
    classes: [u8; 256],
    /// The variables of every shape so far.
    variables: Vec<Box<str>>,
    definitions_above: u32,
    room_makers: FxHashMap<&'a str, bool>,
    /// The room's source, with one byte for each gap.
    pub skeleton: Vec<u8>,
    pub fillings: Vec<At>,
    /// How many brackets of a macro's arguments are open.
    depth: usize,
    /// Whether the room's name is still to come, or is being read.
    is_in_head: bool,
}

/// How far [`Splitter::read`] got.
pub enum Read {
    /// To the next room, or to the end of the text.
    Until(usize),
    /// Here it met something that rooms cannot share.
    GaveUp(usize),
}

impl<'a> Splitter<'a> {
    pub fn new(macros: &'a Macros, sources: &'a Sources) -> Self {
        let mut classes = std::array::from_fn(|byte| match byte as u8 {
            b'[' | b']' | b'{' | b'}' | b'(' | b')' | b'<' | b'>' | b'|' | b'#' | b'=' => MARKUP,
            byte if is_sigil(byte) => MARKUP,
            b',' => COMMA | OTHER,
            b'\n' => NEWLINE,
            b'0'..=b'9' => DIGIT,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => LETTER,
            0x80.. => LETTER | OTHER,
            _ => OTHER,
        });
        macros
            .bare_names()
            .for_each(|name| mark_ending(&mut classes, name));
        Self {
            macros,
            sources,
            classes,
            variables: Vec::new(),
            definitions_above: 0,
            room_makers: FxHashMap::default(),
            skeleton: Vec::new(),
            fillings: Vec::new(),
            depth: 0,
            is_in_head: false,
        }
    }

    pub fn variables(&self) -> &[Box<str>] {
        &self.variables
    }

    /// From now on, no gap holds a word that ends in this.
    pub fn add_variable(&mut self, name: &str) {
        mark_ending(&mut self.classes, name);
        self.variables.push(name.into());
    }

    /// For when a macro has been defined again.
    pub fn see_definitions(&mut self, definitions_above: u32) {
        self.definitions_above = definitions_above;
        self.room_makers.clear();
    }

    pub fn clear(&mut self) {
        self.skeleton.clear();
        self.fillings.clear();
        (self.depth, self.is_in_head) = (0, false);
    }

    /// Whether the line that starts here is a room's header, or a macro that begins with one.
    #[inline]
    pub fn starts_a_room(&mut self, text: &'a str, at: usize) -> bool {
        match text.as_bytes()[at] {
            b'=' => is_header(&text[at..line_end(text, at)]),
            first if is_sigil(first) || self.macros.has_bare_names() => {
                name_end(text, at).is_some_and(|end| self.is_room_maker(&text[at..end]))
            }
            _ => false,
        }
    }

    fn is_room_maker(&mut self, name: &'a str) -> bool {
        if let Some(&known) = self.room_makers.get(name) {
            return known;
        }
        self.macros
            .next_use(name, 0, self.definitions_above)
            .is_some()
            && *(self.room_makers.entry(name)).or_insert(self.macros.begins_a_room(
                self.sources,
                name,
                self.definitions_above,
            ))
    }

    /// The next room after the line that holds `at`, or the end of the text.
    pub fn skip(&mut self, text: &'a str, mut at: usize) -> usize {
        loop {
            at = text.len().min(line_end(text, at) + 1);
            if at == text.len() || self.starts_a_room(text, at) {
                return at;
            }
        }
    }

    /// Reads whole lines of a room.
    pub fn read(&mut self, text: &'a str, start: usize) -> Read {
        let (mut at, mut is_a_name) = (start, false);
        loop {
            if self.is_in_head && (at == start || text.as_bytes()[at - 1] == b'\n') {
                let Some(end) = state_lines_end(text, at) else {
                    return Read::GaveUp(at);
                };
                self.keep(&text.as_bytes()[at..end]);
                at = end;
            }
            let (end, classes) = self.plain_stretch(text, at);
            if end - at > MAX_FILLING_BYTES || self.skeleton.len() > MAX_SKELETON_BYTES {
                return Read::GaveUp(at);
            } else if is_a_name || classes & (DIGIT | LETTER) == 0 {
                self.keep(&text.as_bytes()[at..end]);
            } else {
                self.leave_gap(text, at, end, classes);
            }
            if end == text.len() {
                return if self.depth == 0 {
                    Read::Until(end)
                } else {
                    Read::GaveUp(end)
                };
            }
            let starts_a_line = self.depth == 0 && end > start && text.as_bytes()[end - 1] == b'\n';
            if starts_a_line && self.starts_a_room(text, end) {
                return Read::Until(end);
            }
            let Some(after) = self.markup_end(text, end) else {
                return Read::GaveUp(end);
            };
            self.keep(&text.as_bytes()[end..after]);
            // What comes next names a tag, a template or a wiki's page.
            is_a_name = matches!(text.as_bytes()[after - 1], b'<' | b'{' | b'[');
            at = after;
        }
    }

    #[inline(always)]
    fn keep(&mut self, bytes: &[u8]) {
        match *bytes {
            [] => {}
            [only] => self.skeleton.push(only),
            [first, second] => self.skeleton.extend([first, second]),
            _ => self.skeleton.extend_from_slice(bytes),
        }
    }

    /// Where the plain text ends, and the classes of its bytes.
    #[inline]
    fn plain_stretch(&self, text: &str, start: usize) -> (usize, u8) {
        let stops = match (self.depth, self.is_in_head) {
            (0, false) => MARKUP | ENDING,
            (0, true) => MARKUP | ENDING | NEWLINE,
            _ => MARKUP | ENDING | NEWLINE | COMMA,
        };
        let class = |byte: &u8| self.classes[usize::from(*byte)];
        let (bytes, mut at, mut seen) = (text.as_bytes(), start, 0);
        loop {
            // In prose, eight classes in a word find the first stop with no branch for each.
            while self.depth == 0
                && let Some(stride) = bytes[at..].first_chunk::<8>()
            {
                let found =
                    (stride.iter().rev()).fold(0, |all, byte| all << 8 | u64::from(class(byte)));
                let stopping = found & u64::from_le_bytes([stops; 8]);
                let plain = stopping.trailing_zeros() / 8;
                seen |= found & !u64::MAX.unbounded_shl(8 * plain);
                if stopping != 0 {
                    at += plain as usize;
                    break;
                }
                at += 8;
            }
            let Some(byte) = bytes.get(at) else {
                return (at, merged(seen));
            };
            let found = class(byte);
            at += 1;
            if found & stops == 0 {
                seen |= u64::from(found);
            } else if found & ENDING != 0 {
                if let Some(word) = self.replaceable_word(text, start, at) {
                    let before = bytes[start..word].iter();
                    return (word, before.map(class).fold(0, |all, class| all | class));
                }
                seen |= u64::from(found);
            } else if matches!(byte, b'.' | b'&') && bytes[at] != b'/' && word_end(text, at) == at {
                seen |= u64::from(OTHER);
            } else {
                return (at - 1, merged(seen));
            }
        }
    }

    /// The start of the word that ends at `end`, if a variable or a macro could be the end of it.
    fn replaceable_word(&self, text: &str, from: usize, end: usize) -> Option<usize> {
        if !text.is_char_boundary(end) || word_end(text, end) > end {
            return None;
        }
        let start = from + word_start(&text[from..end]);
        let word = &text[start..end];
        let is_replaceable = (self.variables.iter()).any(|variable| word.ends_with(&**variable))
            || self
                .macros
                .next_use(word, 0, self.definitions_above)
                .is_some();
        is_replaceable.then_some(start)
    }

    /// Blanks and hyphens stay in the skeleton, since the parser may look for them beside a gap.
    #[inline]
    fn leave_gap(&mut self, text: &str, mut start: usize, mut end: usize, classes: u8) {
        let (bytes, whole_end) = (text.as_bytes(), end);
        let is_edge = |byte: u8| matches!(byte, b' ' | b'\t' | b'\n' | b'-');
        while is_edge(bytes[start]) {
            self.skeleton.push(bytes[start]);
            start += 1;
        }
        while is_edge(bytes[end - 1]) {
            end -= 1;
        }
        let gap = match self.depth {
            0 if classes & NEWLINE != 0 => Gap::Lines,
            0 => Gap::Text,
            _ => self.argument(&bytes[start..end]),
        };
        self.skeleton.push(gap as u8);
        self.fillings.push(At::new(start, end));
        self.keep(&bytes[end..whole_end]);
    }

    #[inline]
    fn argument(&self, argument: &[u8]) -> Gap {
        let class = |byte: &u8| self.classes[usize::from(*byte)] & !ENDING;
        match (
            argument,
            argument.iter().map(class).fold(0, |all, class| all | class),
        ) {
            ([b'0'] | [b'1'..=b'9', ..], DIGIT) if argument.len() <= MOST_DIGITS => Gap::Number,
            (_, classes) if classes & OTHER == 0 && !argument[0].is_ascii_digit() => Gap::Word,
            _ => Gap::Text,
        }
    }

    /// The end of the markup, name or code that starts at `at`. `None` if it is never closed.
    #[inline]
    fn markup_end(&mut self, text: &str, at: usize) -> Option<usize> {
        let bytes = text.as_bytes();
        match bytes[at] {
            b',' | b'|' | b'>' | b'<' => {}
            b'\n' if self.depth > 0 && bytes.get(at + 1) == Some(&b'\n') => return None,
            b'\n' => self.is_in_head &= self.depth > 0,
            b'[' if text[at..].starts_with(LINK_OPEN) => {
                self.depth += if self.depth > 0 { 2 } else { 0 };
                return Some(at + LINK_OPEN.len());
            }
            b'(' | b'[' => self.depth += usize::from(self.depth > 0),
            b']' if self.depth == 0 && bytes[at + 1] == b']' => return Some(at + 2),
            b']' => self.depth -= usize::from(self.depth > 1),
            // A macro that ends in another's name takes a second list.
            b')' if self.depth == 1 && bytes[at + 1] == b'(' => return Some(at + 2),
            b')' => self.depth = self.depth.saturating_sub(1),
            b'=' if self.skeleton.is_empty() => {
                self.is_in_head = true;
                return Some(line_end(text, at) + 1);
            }
            b'#' => {
                let before = text[..at].trim_end_matches([' ', '\t']);
                return Some(
                    match self.depth == 0 && (before.is_empty() || before.ends_with('\n')) {
                        true => long_line_end(text, at)?,
                        false => word_end(text, at + 1),
                    },
                );
            }
            _ if let Some(end) = name_end(text, at) => return self.name_end(text, at, end),
            _ => {}
        }
        Some(at + 1)
    }

    fn name_end(&mut self, text: &str, start: usize, end: usize) -> Option<usize> {
        let name = &text[start..end];
        if text.as_bytes()[end] != b'(' {
            return Some(end);
        }
        let takes_code = match Builtin::named(name) {
            Some(builtin) => !matches!(builtin, Builtin::RoomIndex | Builtin::Error),
            None => STATE_FUNCTIONS.contains(&name),
        };
        if takes_code {
            return Some(closing_parenthesis(nearby(text, end), end)? + 1);
        }
        self.depth += 1;
        Some(end + 1)
    }
}

/// The classes that any of eight bytes has.
#[inline]
fn merged(classes: u64) -> u8 {
    [32, 16, 8]
        .into_iter()
        .fold(classes, |all, shift| all | all >> shift) as u8
}

fn mark_ending(classes: &mut [u8; 256], name: &str) {
    if let [first, ..] = *name.as_bytes()
        && !is_sigil(first)
    {
        classes[usize::from(name.as_bytes()[name.len() - 1])] |= ENDING;
    }
}

fn nearby(text: &str, at: usize) -> &str {
    &text[..text.floor_char_boundary(at + LOOK_AHEAD_BYTES)]
}

/// The end of a line that goes on while a bracket is open, unless that is far off.
fn long_line_end(text: &str, at: usize) -> Option<usize> {
    let text = nearby(text, at);
    Some(continued_line_end(text, at)).filter(|&end| end < text.len())
}

/// The end of any blank lines and state lines that start at `at`.
fn state_lines_end(text: &str, mut at: usize) -> Option<usize> {
    while at < text.len() {
        let line = text[at..line_end(text, at)].trim_ascii_start();
        if !line.is_empty() && !is_state_line(line) {
            break;
        }
        at = long_line_end(text, at)? + 1;
    }
    Some(at)
}
