//! A line of text as a terminal should get it: wrapped, and coloured if it can be.

use std::ops::Range;

use oxlair_world::{Colour, Kind, Preferences, Prose, Text};
use textwrap::WordSeparator;
use textwrap::core::{Word, break_words};
use textwrap::wrap_algorithms::wrap_first_fit;

/// Wrapped lines hang by this much, so that padding a sentence cannot make its end pass for a line
/// from somebody else.
const INDENT: &str = "  ";

/// Narrower than this, a wide character would not fit beside the indent.
const NARROWEST: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Terminal {
    /// None leaves wrapping to the client.
    pub width: Option<u16>,
    pub colour: bool,
    pub screen_reader: bool,
}

impl Terminal {
    /// What the player has chosen overrides what their client has said.
    #[must_use]
    pub fn adjusted(self, wanted: Preferences) -> Self {
        let screen_reader = wanted.screen_reader.unwrap_or(self.screen_reader);
        Self {
            width: wanted.width.or(self.width).filter(|_| !screen_reader),
            colour: wanted.colour.unwrap_or(self.colour) && !screen_reader,
            screen_reader,
        }
    }

    #[inline(always)]
    pub fn render(self, kind: Kind, text: &Text, line_end: &str, out: &mut Vec<u8>) {
        let whole = text.as_str();
        if self.screen_reader && kind == Kind::Listing && is_drawing(whole) {
            return;
        }
        let paint = |part, out: &mut Vec<u8>| self.paint(kind, text, part, out);
        let width = self.width.filter(|_| kind != Kind::Listing);
        lay_out(whole, width, line_end, out, paint);
    }

    #[inline(always)]
    pub fn render_prose(self, prose: &Prose, line_end: &str, out: &mut Vec<u8>) {
        let is_narrow_enough = |width| prose.longest_line() <= usize::from(width);
        if line_end == Prose::LINE_END && self.width.is_none_or(is_narrow_enough) {
            return out.extend(prose.as_str().as_bytes());
        }
        for line in prose.lines() {
            let paint = |part, out: &mut Vec<u8>| out.extend(&line.as_bytes()[part]);
            lay_out(line, self.width, line_end, out, paint);
        }
    }

    #[inline(always)]
    fn paint(self, kind: Kind, text: &Text, part: Range<usize>, out: &mut Vec<u8>) {
        if self.colour && (!text.is_plain() || colour_of(kind).is_some()) {
            paint_runs(kind, text, part, out);
        } else {
            out.extend(&text.as_str().as_bytes()[part]);
        }
    }
}

/// `paint` writes some of the line's bytes.
#[inline(always)]
fn lay_out(
    line: &str,
    width: Option<u16>,
    line_end: &str,
    out: &mut Vec<u8>,
    paint: impl Fn(Range<usize>, &mut Vec<u8>),
) {
    // No character is wider than its bytes, so most lines need no measuring.
    let is_needed = |&width: &usize| line.len() > width && width >= NARROWEST;
    match width.map(usize::from).filter(is_needed) {
        Some(width) => {
            for (number, part) in wrap(line, width).into_iter().enumerate() {
                if number > 0 {
                    out.extend(INDENT.as_bytes());
                }
                paint(part, out);
                out.extend(line_end.as_bytes());
            }
        }
        None => {
            paint(0..line.len(), out);
            out.extend(line_end.as_bytes());
        }
    }
}

fn paint_runs(kind: Kind, text: &Text, part: Range<usize>, out: &mut Vec<u8>) {
    let mut start = 0;
    for run in text.runs() {
        let end = start + run.text.len();
        let shown = start.max(part.start)..end.min(part.end);
        start = end;
        if shown.is_empty() {
            continue;
        }
        let colour = run.colour.or(colour_of(kind)).map(escape);
        let styles = [colour, run.bold.then_some("\x1b[1m")];
        out.extend(styles.into_iter().flatten().flat_map(str::bytes));
        out.extend(&text.as_str().as_bytes()[shown]);
        if styles != [None, None] {
            out.extend(b"\x1b[0m");
        }
    }
}

/// Such as the margin and the carets under a line with an error.
fn is_drawing(line: &str) -> bool {
    line.trim_start().starts_with('|') && line.chars().all(|c| " |^-_".contains(c))
}

fn colour_of(kind: Kind) -> Option<Colour> {
    match kind {
        Kind::Speech => Some(Colour::Cyan),
        Kind::Page => Some(Colour::Magenta),
        Kind::Presence => Some(Colour::Green),
        Kind::Error => Some(Colour::Yellow),
        Kind::Plain | Kind::Listing => None,
    }
}

fn escape(colour: Colour) -> &'static str {
    match colour {
        Colour::Red => "\x1b[31m",
        Colour::Green => "\x1b[32m",
        Colour::Yellow => "\x1b[33m",
        Colour::Blue => "\x1b[34m",
        Colour::Magenta => "\x1b[35m",
        Colour::Cyan => "\x1b[36m",
        Colour::Grey => "\x1b[90m",
    }
}

/// The bytes of each line, without the spaces at which it broke.
#[inline(never)]
fn wrap(text: &str, width: usize) -> Vec<Range<usize>> {
    let hanging = width - INDENT.len();
    let words = break_words(WordSeparator::AsciiSpace.find_words(text), hanging);
    let mut start = 0;
    let place = |line: &[Word<'_>]| {
        let length: usize = line.iter().map(|it| it.len() + it.whitespace.len()).sum();
        let trailing = line.last().map_or(0, |word| word.whitespace.len());
        start += length;
        start - length..start - trailing
    };
    let lines = wrap_first_fit(&words, &[width as f64, hanging as f64]);
    lines.into_iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use unicode_width::UnicodeWidthStr;

    use super::*;

    fn render(width: u16, colour: bool, kind: Kind, text: &str) -> String {
        let mut out = Vec::new();
        let width = Some(width);
        Terminal {
            width,
            colour,
            screen_reader: false,
        }
        .render(kind, &text.into(), "\n", &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn colour_ends_before_each_line_does() {
        assert_eq!(
            render(8, true, Kind::Speech, "one two three"),
            "\x1b[36mone two\x1b[0m\n  \x1b[36mthree\x1b[0m\n"
        );
    }

    #[test]
    fn listings_are_not_wrapped() {
        assert_eq!(
            render(5, false, Kind::Listing, "a  b  c  d"),
            "a  b  c  d\n"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn wrapping_fits_loses_nothing_and_keeps_accents_on(
            text in "(a|e\u{301}|Ł|世|🦉| ){0,60}",
            width in 4..20u16,
        ) {
            let wrapped = render(width, false, Kind::Plain, &text);
            for line in wrapped.lines() {
                prop_assert!(line.width() <= width.into(), "{line:?}");
                prop_assert!(!line.trim_start().starts_with('\u{301}'), "{line:?}");
            }
            prop_assert_eq!(wrapped.replace([' ', '\n'], ""), text.replace(' ', ""));
        }
    }
}
