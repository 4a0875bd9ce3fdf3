//! A line of text as a terminal should get it: wrapped, and coloured if it can be.

use std::ops::Range;

use oxlair_world::{Colour, Kind, Preferences, Text};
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
        let width = self.width.map(usize::from).filter(|&width| {
            // No character is wider than its bytes, so most lines need no measuring.
            whole.len() > width && width >= NARROWEST && !matches!(kind, Kind::Listing)
        });
        match width {
            Some(width) => self.render_wrapped(kind, text, width, line_end, out),
            None => {
                self.paint(kind, text, 0..whole.len(), out);
                out.extend(line_end.as_bytes());
            }
        }
    }

    #[inline(never)]
    fn render_wrapped(
        self,
        kind: Kind,
        text: &Text,
        width: usize,
        line_end: &str,
        out: &mut Vec<u8>,
    ) {
        for (number, part) in wrap(text.as_str(), width).into_iter().enumerate() {
            if number > 0 {
                out.extend(INDENT.as_bytes());
            }
            self.paint(kind, text, part, out);
            out.extend(line_end.as_bytes());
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
