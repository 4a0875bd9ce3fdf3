//! Byte strings, numbered in the order in which they were first seen.
//!
//! A large proof waits on memory more than on anything else. This table is written by hand so that
//! the places that a whole batch of pages will need can be fetched at once, which a general hash
//! table gives no way to do.

use std::hash::BuildHasher;
use std::ops::{Deref, Range};

use rustc_hash::FxBuildHasher;

use crate::column::Column;

/// The top byte of a slot is the length of a page that fits in the other seven, or this.
const SPILLED: u64 = 0xFF << 56;
const LONGEST_INLINE: usize = 7;
/// About how many pages are looked up together.
pub(crate) const BATCH: usize = 256;
const SMALLEST_TABLE: usize = 16;
/// A smaller table is kept emptier, which shortens searches at little cost in memory.
const LARGE_TABLE: usize = 1 << 20;

#[derive(Debug)]
pub(crate) struct PageSet {
    pub pages: Pages,
    /// Open addressing. An entry is 0, or a page's number plus one under spare bits of its hash.
    table: Vec<u32>,
}

/// The pages by number, without the means to look one up.
#[derive(Debug, Default)]
pub(crate) struct Pages {
    slots: Column<u64>,
    /// Each long page, after its length as four bytes.
    spilled: Vec<u8>,
}

/// Pages that are about to be visited.
pub struct Upcoming<'a>(pub(crate) &'a Pages, pub(crate) Range<u32>);

impl Upcoming<'_> {
    pub fn pages(&self) -> impl Iterator<Item = impl Deref<Target = [u8]>> {
        self.1.clone().map(|page| self.0.get(page))
    }
}

pub(crate) enum PageBytes<'a> {
    Inline([u8; 8]),
    Spilled(&'a [u8]),
}

impl Deref for PageBytes<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            PageBytes::Inline(bytes) => &bytes[..usize::from(bytes[7])],
            PageBytes::Spilled(bytes) => bytes,
        }
    }
}

/// What it takes to look a page up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Key {
    slot: u64,
    hash: u64,
}

impl Key {
    /// The page is the first `length` of `bytes`. With eight to read, a short one takes one load.
    #[inline]
    pub fn new(bytes: &[u8], length: usize) -> Self {
        if length > LONGEST_INLINE {
            return Self {
                slot: SPILLED,
                hash: mix(FxBuildHasher.hash_one(&bytes[..length])),
            };
        }
        let word = match bytes.first_chunk() {
            Some(&word) => u64::from_le_bytes(word),
            None => (bytes.iter().rev()).fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        Self::of_slot(word & ((1 << (8 * length)) - 1) | (length as u64) << 56)
    }

    #[inline]
    fn of_slot(slot: u64) -> Self {
        Self {
            slot,
            hash: mix(slot),
        }
    }
}

#[inline]
fn mix(word: u64) -> u64 {
    let product = u128::from(word) * 0x9E37_79B9_7F4A_7C15;
    ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

impl Pages {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn get(&self, number: u32) -> PageBytes<'_> {
        let slot = self.slots[number as usize];
        if slot < SPILLED {
            return PageBytes::Inline(slot.to_le_bytes());
        }
        let (length, bytes) = self.spilled[(slot - SPILLED) as usize..]
            .split_first_chunk()
            .expect("a spilled page follows its length");
        PageBytes::Spilled(&bytes[..u32::from_le_bytes(*length) as usize])
    }

    #[inline]
    pub fn push(&mut self, key: Key, page: &[u8]) {
        if key.slot == SPILLED {
            self.slots.push(SPILLED + self.spilled.len() as u64);
            self.spilled.extend((page.len() as u32).to_le_bytes());
            self.spilled.extend(page);
        } else {
            self.slots.push(key.slot);
        }
    }

    /// Only these pages, numbered in this order.
    pub fn select(self, numbers: &[u32]) -> Self {
        let slots = numbers.iter().map(|&number| self.slots[number as usize]);
        Self {
            slots: slots.collect(),
            spilled: self.spilled,
        }
    }

    #[inline]
    fn key(&self, number: u32) -> Key {
        match self.slots[number as usize] {
            slot @ ..SPILLED => Key::of_slot(slot),
            _ => Key::new(&self.get(number), self.get(number).len()),
        }
    }
}

impl Default for PageSet {
    fn default() -> Self {
        Self {
            pages: Pages::default(),
            table: vec![0; SMALLEST_TABLE],
        }
    }
}

impl PageSet {
    /// Where the search for a key starts, and the bits of its hash that its entry would have.
    #[inline]
    fn home(&self, key: Key) -> (usize, u32) {
        let mask = self.table.len() - 1;
        (
            (key.hash >> 32) as usize & mask,
            key.hash as u32 & !(mask as u32),
        )
    }

    /// Reads the table for each key with no branch between, so that the cache misses overlap.
    #[inline]
    fn warm_table(&self, keys: &[Key]) {
        let entries = keys
            .iter()
            .fold(0, |all, &key| all ^ self.table[self.home(key).0]);
        std::hint::black_box(entries);
    }

    /// Also reads the page that each entry is likely to stand for.
    #[inline]
    pub fn warm(&self, keys: &[Key]) {
        self.warm_table(keys);
        let last = self.pages.len().saturating_sub(1);
        let likely = |&key: &Key| {
            let (place, tag) = self.home(key);
            let number = (self.table[place] ^ tag).wrapping_sub(1) as usize;
            self.pages.slots[number.min(last)]
        };
        std::hint::black_box(keys.iter().map(likely).fold(0, |all, slot| all ^ slot));
    }

    /// The page's number, or the free place where its entry belongs.
    #[inline]
    fn search(&self, key: Key, page: &[u8]) -> Result<u32, usize> {
        let mask = self.table.len() - 1;
        let (mut place, tag) = self.home(key);
        loop {
            let entry = self.table[place];
            if entry == 0 {
                return Err(place);
            }
            if entry & !(mask as u32) == tag {
                let number = (entry ^ tag) - 1;
                let is_same = match key.slot {
                    SPILLED => *self.pages.get(number) == *page,
                    slot => self.pages.slots[number as usize] == slot,
                };
                if is_same {
                    return Ok(number);
                }
            }
            place = (place + 1) & mask;
        }
    }

    pub fn find(&self, page: &[u8]) -> Option<u32> {
        self.search(Key::new(page, page.len()), page).ok()
    }

    pub fn number(&mut self, page: &[u8]) -> u32 {
        self.number_by_key(Key::new(page, page.len()), page)
    }

    #[inline]
    pub fn number_by_key(&mut self, key: Key, page: &[u8]) -> u32 {
        self.search(key, page).unwrap_or_else(|place| {
            let number = self.pages.len() as u32;
            self.pages.push(key, page);
            self.table[place] = self.home(key).1 | (number + 1);
            let tenths = if self.table.len() < LARGE_TABLE { 5 } else { 8 };
            if self.pages.len() * 10 > self.table.len() * tenths {
                self.grow();
            }
            number
        })
    }

    /// The old table is freed first, since the pages alone are enough to fill the new one.
    #[cold]
    fn grow(&mut self) {
        let size = std::mem::take(&mut self.table).len() * 2;
        self.table = vec![0; size];
        let (pages, mut keys) = (self.pages.len() as u32, Vec::new());
        for first in (0..pages).step_by(BATCH) {
            keys.clear();
            keys.extend(
                (first..pages)
                    .take(BATCH)
                    .map(|number| self.pages.key(number)),
            );
            self.warm_table(&keys);
            for (number, &key) in (first..).zip(&keys) {
                let (mut place, tag) = self.home(key);
                while self.table[place] != 0 {
                    place = (place + 1) & (size - 1);
                }
                self.table[place] = tag | (number + 1);
            }
        }
    }

    pub fn memory(&self) -> usize {
        self.pages.slots.memory() + self.pages.spilled.capacity() + size_of_val(&*self.table)
    }
}
