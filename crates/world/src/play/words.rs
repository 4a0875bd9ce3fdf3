//! A line as words.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

#[derive(Clone)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    /// In the line, with its quotes.
    pub bytes: Range<usize>,
    /// A quoted word is never a preposition.
    pub quoted: bool,
}

pub(super) fn words(line: &str) -> Vec<Word<'_>> {
    let (mut words, mut quoted) = (Vec::new(), false);
    let last_quote = line.rfind('"').unwrap_or(0);
    for raw in line.split_whitespace() {
        let start = raw.as_ptr() as usize - line.as_ptr() as usize;
        let opens = !quoted && raw.starts_with('"') && start < last_quote;
        quoted |= opens;
        let mut text = if opens { &raw[1..] } else { raw };
        let closes = quoted && text.contains('"');
        if closes {
            text = text.trim_end_matches('"');
        }
        words.push(Word {
            text,
            bytes: start..start + raw.len(),
            quoted,
        });
        quoted &= !closes;
    }
    words
}

/// The stretch of the line that these words cover, without quotes around the whole of it.
pub(super) fn text_of<'a>(line: &'a str, words: &[Word]) -> &'a str {
    let (Some(first), Some(last)) = (words.first(), words.last()) else {
        return "";
    };
    let text = &line[first.bytes.start..last.bytes.end];
    let inner = text.strip_circumfix('"', '"');
    inner.filter(|inner| !inner.contains('"')).unwrap_or(text)
}

/// A word without the punctuation around it, so that "Hall," answers to `hall`.
#[inline]
pub(super) fn bare(word: &str) -> &str {
    if let [first, .., last] = word.as_bytes()
        && !first.is_ascii_punctuation()
        && !last.is_ascii_punctuation()
    {
        return word;
    }
    match word.trim_matches(|c: char| c.is_ascii_punctuation()) {
        "" => word,
        bare => bare,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    None,
    Prefix,
    Whole,
}

/// An accent may be a character of its own or part of its letter, as each system prefers.
fn folded(word: &str) -> impl Iterator<Item = char> {
    word.nfd().flat_map(char::to_lowercase)
}

/// How far the closest of an object's handles matches a typed word.
#[inline]
pub(super) fn closest(handles: &str, typed: &str) -> Likeness {
    // Most objects in a crowd are ruled out sooner than their handles could be split.
    if !may_contain(handles.as_bytes(), typed.as_bytes()) {
        return Likeness::None;
    }
    let mut best = Likeness::None;
    for handle in handles.split_ascii_whitespace() {
        best = best.max(likeness(bare(handle), typed));
        if best == Likeness::Whole {
            break;
        }
    }
    best
}

#[inline]
fn may_contain(text: &[u8], word: &[u8]) -> bool {
    const CASE: u8 = b'a' ^ b'A';
    let [first, .., last] = word else { return true };
    let ends_agree = |part: &[u8]| ((part[0] ^ first) | (part[part.len() - 1] ^ last)) & !CASE == 0;
    text.windows(word.len()).any(ends_agree) || !text.is_ascii()
}

/// How far a handle matches a typed word, whatever their case.
#[inline]
pub(super) fn likeness(handle: &str, typed: &str) -> Likeness {
    let (is_prefix, is_whole) = if handle.is_ascii() {
        let start = handle.as_bytes().get(..typed.len());
        (
            start.is_some_and(|start| start.eq_ignore_ascii_case(typed.as_bytes())),
            handle.len() == typed.len(),
        )
    } else {
        let mut handle = folded(handle);
        (
            folded(typed).all(|c| handle.next() == Some(c)),
            handle.next().is_none(),
        )
    };
    match (is_prefix, is_whole) {
        (false, _) => Likeness::None,
        (true, false) => Likeness::Prefix,
        (true, true) => Likeness::Whole,
    }
}
