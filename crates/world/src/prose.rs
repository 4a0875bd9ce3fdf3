//! The usual reply: short lines with no styles, side by side in one piece of memory.
//!
//! It is remembered, queued and written whole, where each line would otherwise be handled in turn.

use oxlair_lang::Text;

/// About what the description of a room comes to.
pub(crate) const MAX_PROSE_BYTES: usize = 512;

#[derive(Clone, Debug)]
pub struct Prose {
    text: String,
    longest_line: u32,
}

impl Prose {
    /// No line can hold this. It is telnet's, so that most replies go out as they are.
    pub const LINE_END: &str = "\r\n";

    /// None for a line with styles, or one so long that sharing it is quicker than copying it.
    #[inline]
    pub(crate) fn line_from(text: &Text) -> Option<&str> {
        Some(text.as_str()).filter(|line| text.is_plain() && line.len() <= MAX_PROSE_BYTES / 2)
    }

    pub(crate) fn beginning_with(line: &str, capacity: usize) -> Self {
        let mut prose = Self {
            text: String::with_capacity(capacity.max(line.len() + Self::LINE_END.len())),
            longest_line: 0,
        };
        prose.push(line);
        prose
    }

    #[inline]
    pub(crate) fn has_room_for(&self, line: &str) -> bool {
        self.text.len() + line.len() + Self::LINE_END.len() <= MAX_PROSE_BYTES
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, line: &str) {
        self.longest_line = self.longest_line.max(line.len() as u32);
        self.text.push_str(line);
        self.text.push_str(Self::LINE_END);
    }

    pub(crate) fn remove(&mut self, unwanted: &str) {
        let kept = self.lines().filter(|line| *line != unwanted);
        self.text = kept.flat_map(|line| [line, Self::LINE_END]).collect();
    }

    pub fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
    }

    /// Each line, followed by [`Self::LINE_END`].
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// No line has more bytes than this.
    pub fn longest_line(&self) -> usize {
        self.longest_line as usize
    }

    #[inline]
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let mut start = 0;
        memchr::memchr_iter(b'\r', self.text.as_bytes()).map(move |end| {
            let start = std::mem::replace(&mut start, end + Self::LINE_END.len());
            &self.text[start..end]
        })
    }
}
