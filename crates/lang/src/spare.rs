//! Memory for short strings, used again once they have been shown and dropped.
//!
//! The allocator hands out a different block each time, which has mostly left the processor's cache.

use std::rc::Rc;

use crate::Text;

/// Variables tend to hold the last few.
const COUNT: usize = 4;

/// A string that is kept wastes no more than this.
const CAPACITY: usize = 64;

#[derive(Default)]
pub(crate) struct SpareTexts {
    texts: [Option<Rc<Text>>; COUNT],
    latest: usize,
}

impl SpareTexts {
    /// Gives up a text that is about to be edited, which would otherwise be copied and charged for.
    #[cold]
    pub fn release(&mut self, text: &Rc<Text>) {
        for spare in &mut self.texts {
            spare.take_if(|spare| Rc::ptr_eq(spare, text));
        }
    }

    /// A text that nothing else holds, with room for `bytes`. It may still have its old words.
    #[inline]
    pub fn take(&mut self, bytes: usize) -> Rc<Text> {
        if bytes <= CAPACITY {
            for _ in 0..COUNT {
                let spare = &mut self.texts[self.latest % COUNT];
                if let Some(text) = spare.take_if(|text| Rc::strong_count(text) == 1) {
                    return text;
                }
                self.latest += 1;
            }
            // All are in use, and the oldest gives up its place.
            self.latest += 1;
        }
        Rc::new(Text::with_capacity(bytes.max(CAPACITY)))
    }

    /// For the text that was last taken, once it is written.
    #[inline]
    pub fn keep(&mut self, text: &Rc<Text>) {
        if text.size() <= CAPACITY {
            self.texts[self.latest % COUNT] = Some(text.clone());
        }
    }
}
