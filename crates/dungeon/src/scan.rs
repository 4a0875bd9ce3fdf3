//! Words, brackets and places in the expanded text, which every phase needs.

use std::ops::{Index, Range};

use oxlair_diagnostic::{Diagnostic, FileId, Span};
/// Spans in this file are offsets into the expanded text, until they are traced to the source.
pub const EXPANDED: FileId = FileId(u32::MAX);

pub const LINK_OPEN: &str = "[[../";

/// A range of the expanded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct At {
    pub start: u32,
    pub end: u32,
}

impl At {
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// Where `part`, which is a slice of `text`, lies in it.
    pub fn of(part: &str, text: &str) -> Self {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        Self::new(start, start + part.len())
    }

    pub fn trimmed(self, text: &str) -> Self {
        Self::of(text[self].trim_ascii(), text)
    }

    pub fn span(self) -> Span {
        Span::new(EXPANDED, self.range())
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(), message)
    }

    pub fn warning(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(self.span(), message)
    }
}

impl Index<At> for str {
    type Output = str;

    #[inline]
    fn index(&self, at: At) -> &str {
        &self[at.range()]
    }
}

pub fn is_sigil(byte: u8) -> bool {
    matches!(byte, b'.' | b'&' | b'%')
}

/// The end of the run of letters, digits and underscores that starts at `from`.
#[inline]
pub fn word_end(text: &str, from: usize) -> usize {
    let bytes = text.as_bytes();
    let mut end = from;
    while let Some(&byte) = bytes.get(end) {
        if byte.is_ascii_alphanumeric() || byte == b'_' {
            end += 1;
        } else if byte.is_ascii() {
            break;
        } else {
            match text[end..].chars().next() {
                Some(letter) if letter.is_alphanumeric() => end += letter.len_utf8(),
                _ => break,
            }
        }
    }
    end
}

/// The start of the run of letters, digits and underscores that `text` ends in.
pub fn word_start(text: &str) -> usize {
    text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_')
        .len()
}

/// The first byte from `from` on that is `wanted`, given the byte after it, or 0 after the last.
#[inline]
pub fn find_pair(bytes: &[u8], mut from: usize, wanted: impl Fn(u8, u8) -> bool) -> Option<usize> {
    // With no branch inside a stride, the compiler tests all of its bytes at once.
    while let Some(stride) = bytes[from..].first_chunk::<17>() {
        let found = std::array::from_fn(|at| {
            if wanted(stride[at], stride[at + 1]) {
                0xFF
            } else {
                0
            }
        });
        match u128::from_le_bytes(found) {
            0 => from += 16,
            found => return Some(from + found.trailing_zeros() as usize / 8),
        }
    }
    (from..bytes.len()).find(|&at| wanted(bytes[at], bytes.get(at + 1).copied().unwrap_or(0)))
}

/// The end of the name (a word, perhaps after a sigil) that starts at `from`, if one does.
#[inline]
pub fn name_end(text: &str, from: usize) -> Option<usize> {
    let word = from + usize::from(is_sigil(*text.as_bytes().get(from)?));
    Some(word_end(text, word)).filter(|&end| end > word)
}

pub fn is_name(text: &str) -> bool {
    name_end(text, 0) == Some(text.len())
}

pub fn next_name(text: &str, from: usize) -> Option<Range<usize>> {
    (text[from..].char_indices())
        .find_map(|(offset, _)| Some(from + offset..name_end(text, from + offset)?))
}

/// The end of the line that holds `at`, before its newline.
#[inline]
pub fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

pub fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |newline| newline + 1)
}

/// The first byte that is `wanted` outside `()` and `[]`. A blank line ends the search, so that an
/// unclosed bracket does not swallow the file.
#[inline]
pub fn find_outside_brackets(text: &str, wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut depth = 0_usize;
    for (offset, &byte) in bytes.iter().enumerate() {
        match byte {
            _ if depth == 0 && wanted(byte) => return Some(offset),
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            b'\n' if bytes.get(offset + 1) == Some(&b'\n') => break,
            _ => {}
        }
    }
    None
}

/// The `)` that closes the `(` at `open`.
pub fn closing_parenthesis(text: &str, open: usize) -> Option<usize> {
    find_outside_brackets(&text[open + 1..], |byte| byte == b')').map(|offset| open + 1 + offset)
}

/// The trimmed parts of `text` between the separators that are outside brackets.
pub fn split_outside_brackets(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = find_outside_brackets(text, |byte| byte == separator);
        rest = end.map(|end| &text[end + 1..]);
        Some(text[..end.unwrap_or(text.len())].trim_ascii())
    })
}
