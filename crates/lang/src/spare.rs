//! Memory for short strings, used again once they have been shown and dropped.
//!
//! The allocator hands out a different block each time, which has mostly left the processor's cache.

use std::rc::Rc;

use crate::{Outcome, Text};

/// Enough for the lines of one reply.
const COUNT: usize = 16;

/// A string that is kept wastes no more than this.
const CAPACITY: usize = 64;

#[derive(Default)]
pub(crate) struct SpareTexts {
    texts: [Option<Rc<Text>>; COUNT],
    next: usize,
}

impl SpareTexts {
    pub fn rewind(&mut self) {
        self.next = 0;
    }

    /// Gives up a text that is about to be edited, which would otherwise be copied and charged for.
    #[cold]
    pub fn release(&mut self, text: &Rc<Text>) {
        for spare in &mut self.texts {
            spare.take_if(|spare| Rc::ptr_eq(spare, text));
        }
    }

    /// `write` adds at most `bytes` to an empty text.
    #[inline]
    pub fn build(
        &mut self,
        bytes: usize,
        write: impl FnOnce(&mut Text) -> Outcome<()>,
    ) -> Outcome<Rc<Text>> {
        if bytes > CAPACITY {
            let mut text = Rc::new(Text::with_capacity(bytes));
            return write(Rc::make_mut(&mut text)).map(|()| text);
        }
        let spare = &mut self.texts[self.next % COUNT];
        self.next += 1;
        spare.take_if(|text| Rc::strong_count(text) > 1);
        let text = spare.get_or_insert_with(|| Rc::new(Text::with_capacity(CAPACITY)));
        let empty = Rc::make_mut(text);
        empty.clear();
        write(empty).map(|()| text.clone())
    }
}
