//! What a world lets a rehearsal see of a command, and the dice that the rehearsal loads.

use std::cell::Cell;

use hashbrown::HashSet;
use oxlair_lang::{ObjectId, Stop};

use crate::db::{ProgramId, PropertyId};
use crate::play::Command;
use crate::{Read, World};

#[derive(Default)]
pub(crate) struct Watch {
    pub dice: Dice,
    /// Of every transaction, hooks and timers included.
    pub steps: u64,
    /// Each way of reading the line that was offered to verbs.
    pub readings: Vec<Command>,
    /// What the matcher read before the first was.
    pub matching: Vec<Read>,
    pub entered: HashSet<ProgramId>,
    /// The first program that read the clock.
    pub clock: Option<ProgramId>,
    /// The programs that found a timer pending.
    pub saw_timers: HashSet<ProgramId>,
    pub read_the_verb: Cell<bool>,
    pub private_reads: Vec<(ObjectId, PropertyId)>,
    pub endings: Vec<Ended>,
    /// Why the typed command was undone.
    pub refusal: Option<Stop>,
    /// What the owners of programs would have been told.
    pub failures: Vec<Stop>,
}

pub(crate) struct Ended {
    pub won: bool,
    /// How many events there were once it was told, so that it can be undone with them.
    pub events: usize,
}

/// Dice that show every combination of faces in turn, like an odometer.
#[derive(Default)]
pub(crate) struct Dice {
    /// The face that each roll shows, and its last face.
    rolls: Vec<(u64, u64)>,
    next: usize,
}

impl Dice {
    fn roll(&mut self, last: u64) -> u64 {
        if self.next == self.rolls.len() {
            self.rolls.push((0, last));
        }
        self.next += 1;
        self.rolls[self.next - 1].0.min(last)
    }

    /// The next combination, if there is one.
    pub fn turned(mut self) -> Option<Self> {
        while self.rolls.pop_if(|(face, last)| face == last).is_some() {}
        self.rolls.last_mut()?.0 += 1;
        self.next = 0;
        Some(self)
    }
}

impl World {
    pub(crate) fn roll(&mut self, lowest: i64, highest: i64) -> i64 {
        match &mut self.watch {
            Some(watch) => lowest.wrapping_add_unsigned(watch.dice.roll(highest.abs_diff(lowest))),
            None => self.dice.i64(lowest..=highest),
        }
    }

    #[cold]
    pub(crate) fn watch_reading(&mut self, reading: &Command) {
        let Some(watch) = &mut self.watch else {
            return;
        };
        if watch.readings.is_empty() {
            watch.matching = self.db.stop_noting_reads();
            self.db.start_noting_reads();
        }
        watch.readings.push(reading.clone());
    }

    pub(crate) fn watch_verb_read(&self) {
        if let Some(watch) = &self.watch {
            watch.read_the_verb.set(true);
        }
    }

    /// In Unix seconds.
    pub(crate) fn read_clock(&mut self) -> i64 {
        if let Some(watch) = &mut self.watch {
            watch.clock = watch.clock.or(self.turn.frame.program);
        }
        (self.now / 1000) as i64
    }

    #[inline]
    pub(crate) fn watched(&mut self, note: impl FnOnce(&mut Watch)) {
        #[cold]
        #[inline(never)]
        fn apart(watch: &mut Watch, note: impl FnOnce(&mut Watch)) {
            note(watch);
        }
        if let Some(watch) = &mut self.watch {
            apart(watch, note);
        }
    }
}
