//! Many short strings in one buffer.

use std::ops::Range;

use crate::memory::{reserve_text_times, reserve_times};

/// Most names are short, and for those a call to `memcmp` costs more than the comparing.
#[inline(always)]
pub fn are_equal(one: &[u8], other: &[u8]) -> bool {
    match one.len() {
        length if length != other.len() => false,
        4..8 => {
            one.first_chunk::<4>() == other.first_chunk()
                && one.last_chunk::<4>() == other.last_chunk()
        }
        8..=16 => {
            one.first_chunk::<8>() == other.first_chunk()
                && one.last_chunk::<8>() == other.last_chunk()
        }
        _ => one == other,
    }
}

#[derive(Default)]
pub struct Strings {
    text: String,
    ends: Vec<u32>,
}

impl Strings {
    #[inline]
    pub fn push(&mut self, string: &str) {
        self.push_with(|text| text.push_str(string));
    }

    /// Adds whatever `write` appends.
    #[inline]
    pub fn push_with<T>(&mut self, write: impl FnOnce(&mut String) -> T) -> T {
        let outcome = write(&mut self.text);
        self.ends.push(self.text.len() as u32);
        outcome
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    fn range(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        start as usize..self.ends[index] as usize
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.range(index)]
    }

    /// This does not have to read the text, to check its ends.
    #[inline]
    pub fn get_bytes(&self, index: usize) -> &[u8] {
        &self.text.as_bytes()[self.range(index)]
    }

    /// The length of them all.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn reserve_times(&mut self, times: usize) {
        reserve_times(&mut self.ends, times);
        reserve_text_times(&mut self.text, times);
    }

    pub fn reserve(&mut self, strings: usize, bytes: usize) {
        self.ends.reserve(strings);
        let _ = self.text.try_reserve(bytes);
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }
}
