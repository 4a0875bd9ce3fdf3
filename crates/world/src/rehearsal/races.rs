//! Commands that start a timer while another runs. Which comes due first then turns on how long
//! the player paused before typing, and nothing else that a pause does can matter.

use super::state::Held;
use super::{Action, Content, Rehearsal};
use crate::db::{Counter, Timer};

/// Before one command. Each is a state to explore.
const MAX_PAUSES: u64 = 1000;

/// How the timers stood when a command was typed.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    next_timer: u64,
    first_due: Option<u64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Race {
    /// For each timer that is pending after the command, whether it was running before.
    is_older: Vec<bool>,
    /// Any longer a pause would let a timer come due.
    slack: u64,
}

/// What is known of all the timers that have been set so far.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Tempo {
    /// It divides every delay, in milliseconds.
    beat: u64,
    most_at_once: u64,
}

impl Tempo {
    pub(super) fn note_delay(&mut self, mut delay: u64) {
        while delay != 0 {
            (self.beat, delay) = (delay, self.beat % delay);
        }
    }

    pub(super) fn note_timers(&mut self, timers: &[(u64, Timer)]) {
        self.most_at_once = self.most_at_once.max(timers.len() as u64);
        (timers.iter()).for_each(|(_, timer)| self.note_delay(timer.delay));
    }

    /// Pauses that are multiples of this can put the timers in any order within a beat.
    fn shortest_pause(self) -> u64 {
        let mut parts = self.most_at_once.max(1)..=self.beat;
        (parts.find(|&parts| self.beat.is_multiple_of(parts))).map_or(1, |parts| self.beat / parts)
    }
}

impl Race {
    /// The timers that the command leaves after each pause that could matter, given those that it
    /// leaves after none. None if there are too many.
    pub fn after_pauses(&self, timers: &Content, tempo: Tempo) -> Option<Vec<Content>> {
        let (Held::Timers(timers), step) = (&timers.0, tempo.shortest_pause()) else {
            return None;
        };
        let after = |pause: u64| {
            let mut timers = Vec::from_iter(timers.iter().cloned().zip(&self.is_older));
            for (timer, is_older) in &mut timers {
                timer.due -= if **is_older { pause } else { 0 };
            }
            timers.sort_by_key(|(timer, is_older)| (timer.due, !**is_older));
            Content(Held::Timers(timers.into_iter().map(|it| it.0).collect()))
        };
        let pauses = (step..self.slack).step_by(step as usize);
        (self.slack / step <= MAX_PAUSES).then(|| pauses.map(after).collect())
    }
}

impl Rehearsal {
    pub fn tempo(&self) -> Tempo {
        self.tempo
    }

    pub(super) fn moment(&self) -> Moment {
        Moment {
            next_timer: self.world.db.counters()[Counter::Timer as usize],
            first_due: self.world.db.next_timer_due(),
        }
    }

    /// While the command's changes still stand.
    pub(super) fn race(&mut self, attempt: u32, before: Moment) -> Option<Race> {
        if self.moment().next_timer == before.next_timer {
            return None;
        }
        let timers = self.timers();
        self.tempo.note_timers(&timers);
        let is_older = Vec::from_iter(timers.iter().map(|(id, _)| *id < before.next_timer));
        let is_typed = matches!(self.attempts[attempt].action, Action::Type(_));
        (is_typed && is_older.contains(&true) && is_older.contains(&false)).then_some(Race {
            is_older,
            slack: before.first_due?,
        })
    }
}
