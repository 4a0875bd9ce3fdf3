//! Fetching a player's memory before it is needed.
//!
//! Between two of one player's commands, everybody else's push that memory out of the processor's
//! cache. Waiting for each piece in turn takes longer than running the command.

use branches::prefetch_read_data;
use oxlair_lang::ObjectId;

use crate::World;

const CACHE_LINE: usize = 64;

/// Where a player's last command went. These are only hints, so it does no harm if they go stale.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    starts: [*const u8; 8],
    lengths: [u16; 8],
    count: u8,
}

impl Footprint {
    pub fn note<T>(&mut self, value: &T) {
        self.note_bytes(std::ptr::from_ref(value).cast(), size_of::<T>() as u16);
    }

    pub(crate) fn note_bytes(&mut self, start: *const u8, length: u16) {
        let at = usize::from(self.count);
        if at < self.starts.len() {
            (self.starts[at], self.lengths[at]) = (start, length);
            self.count += 1;
        }
    }

    pub fn prefetch(&self) {
        for (start, length) in self
            .starts
            .into_iter()
            .zip(self.lengths)
            .take(self.count.into())
        {
            prefetch_bytes(start, length.into());
        }
    }
}

pub fn prefetch<T>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of::<T>());
}

#[inline]
fn prefetch_bytes(start: *const u8, length: usize) {
    for line in 0..length.div_ceil(CACHE_LINE) {
        prefetch_read_data::<u8, 0>(start.wrapping_add(line * CACHE_LINE));
    }
    prefetch_read_data::<u8, 0>(start.wrapping_add(length).wrapping_sub(1));
}

impl World {
    pub fn footprint(&self, player: ObjectId) -> Footprint {
        let mut footprint = Footprint::default();
        if let (Some(session), Ok(slot)) = (self.sessions.get(&player), self.db.slot(player)) {
            footprint.note(session);
            footprint.note(slot);
            session.trail.note_next(&mut footprint);
        }
        footprint
    }
}
