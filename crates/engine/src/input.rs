//! What a person sends, and cutting a stream of bytes into it.

use std::collections::VecDeque;

use oxlair_world::MAX_LINE_BYTES;
use smallvec::SmallVec;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Line(String),
    /// A clickable command, which only the matcher may see.
    Click(String),
    /// A line past [`MAX_LINE_BYTES`], which was not kept.
    TooLong,
}

/// Where a session's input comes from. It is asked only when the last input has been dealt with,
/// so a source that reads on demand slows a flood without dropping any of it.
pub trait Source {
    /// `None` once the other end has gone.
    fn next(&mut self) -> impl Future<Output = Option<Input>>;
}

/// The lines to type so that the world loads `text` as the area file called `name`.
pub fn upload(name: &str, text: &str) -> impl Iterator<Item = String> {
    let lines = text.lines().map(str::to_owned);
    [format!(".load {name}")]
        .into_iter()
        .chain(lines)
        .chain([".endload".into()])
}

const BACKSPACE: u8 = 0x08;
const DELETE: u8 = 0x7F;

/// Cuts bytes into lines at CR, LF, CR LF or CR NUL, wherever the reads happen to end.
#[derive(Default)]
pub struct LineSplitter {
    /// Most commands fit without an allocation.
    line: SmallVec<u8, 24>,
    too_long: bool,
    after_cr: bool,
    /// The first whole line. Only a paste needs the memory for any behind it.
    ready: Option<Input>,
    behind: VecDeque<Input>,
}

impl LineSplitter {
    pub fn push(&mut self, bytes: &[u8]) {
        let is_special = |byte: &u8| matches!(*byte, 0 | b'\r' | b'\n' | BACKSPACE | DELETE);
        for piece in bytes.split_inclusive(is_special) {
            match piece.split_last() {
                Some((&last, text)) if is_special(&last) => {
                    self.extend(text);
                    self.control(last);
                }
                _ => self.extend(piece),
            }
        }
    }

    fn extend(&mut self, text: &[u8]) {
        self.after_cr &= text.is_empty();
        self.too_long |= self.line.len() + text.len() > MAX_LINE_BYTES;
        if !self.too_long {
            self.line.extend(text);
        }
    }

    fn control(&mut self, byte: u8) {
        match byte {
            0 => return,
            b'\n' if self.after_cr => {}
            b'\r' | b'\n' => self.end_line(),
            _ => self.erase_character(),
        }
        self.after_cr = byte == b'\r';
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let input = if std::mem::take(&mut self.too_long) {
            Input::TooLong
        } else {
            Input::Line(encoding_rs::UTF_8.decode_with_bom_removal(&line).0.into())
        };
        match self.ready {
            None => self.ready = Some(input),
            Some(_) => self.behind.push_back(input),
        }
    }

    pub fn erase_character(&mut self) {
        let is_continuation = |byte| matches!(byte, 0x80..=0xBF);
        while self.line.pop().is_some_and(is_continuation) {}
    }

    pub fn erase_line(&mut self) {
        self.line.clear();
        self.too_long = false;
    }

    /// Ends a last line that has no line ending, as a file may.
    pub fn finish(&mut self) {
        if !self.line.is_empty() || self.too_long {
            self.end_line();
        }
    }

    pub fn has_line(&self) -> bool {
        self.ready.is_some()
    }

    pub fn pop(&mut self) -> Option<Input> {
        let next = self.behind.pop_front();
        if next.is_none() {
            // An idle connection should not keep the space that one paste needed.
            self.behind.shrink_to_fit();
        }
        std::mem::replace(&mut self.ready, next)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn split<'a>(reads: impl IntoIterator<Item = &'a [u8]>) -> Vec<Input> {
        let mut splitter = LineSplitter::default();
        reads.into_iter().for_each(|read| splitter.push(read));
        std::iter::from_fn(|| splitter.pop()).collect()
    }

    fn line(text: &str) -> Input {
        Input::Line(text.into())
    }

    #[test]
    fn every_line_ending_ends_one_line() {
        let reads: [&[u8]; 2] = [b"1\r\x002\n3\r", b"\n\r\n4\r\r"];
        assert_eq!(split(reads), ["1", "2", "3", "", "4", ""].map(line));
    }

    #[test]
    fn backspace_takes_a_whole_character() {
        let typed = "\x08Łóź\x7Fdźx\x08\n";
        assert_eq!(split([typed.as_bytes()]), [line("Łódź")]);
    }

    #[test]
    fn a_line_just_past_the_limit_is_refused_alone() {
        let longest = "x".repeat(MAX_LINE_BYTES);
        let typed = format!("{longest}\n{longest}x\nlook\n");
        let expected = [line(&longest), Input::TooLong, line("look")];
        assert_eq!(split([typed.as_bytes()]), expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn where_reads_end_does_not_matter(
            bytes in prop::collection::vec(prop::sample::select(b"a\r\n\0\x08\xC5\x81".to_vec()), 0..40),
            size in 1..5usize,
        ) {
            prop_assert_eq!(split(bytes.chunks(size)), split([&bytes[..]]));
        }
    }
}
