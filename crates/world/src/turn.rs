//! Transactions: work happens whole, with its messages, or not at all.

use oxlair_lang::{ObjectId, Outcome, Stop, StopKind};

use crate::background::Hook;
use crate::db::{Failure, ProgramId, Usage};
use crate::event::{refuse, sentence};
use crate::play::{Command, Delivery};
use crate::{Kind, World};

/// Old ones make room for new.
const REMEMBERED_FAILURES: usize = 20;

/// The state of the transaction in hand.
pub(crate) struct Turn {
    /// `$player`: who typed the command, or is being shown a room.
    pub player: ObjectId,
    pub frame: Frame,
    /// The frames that wait for this one, outermost first.
    pub callers: Vec<Frame>,
    /// What the player typed, then one for each verb called by a verb.
    pub commands: Vec<Command>,
    /// The player's grants come from this command alone, which no program can forge.
    pub typed: Option<usize>,
    pub delivery: Option<Delivery>,
    /// Players who have moved, and are to see where they are once the verb ends.
    pub looks: Vec<ObjectId>,
    /// Those who are to see it after the transaction, so that a broken look verb undoes nothing.
    pub later_looks: Vec<ObjectId>,
    pub hooks: Vec<Hook>,
    pub cause: Cause,
    /// Whether this is a `heard` hook, which a player sets off merely by speaking.
    pub overhears: bool,
}

impl Default for Turn {
    fn default() -> Self {
        Self {
            player: ObjectId::NOTHING,
            frame: Frame::of(ObjectId::NOTHING),
            callers: Vec::new(),
            commands: Vec::new(),
            typed: None,
            delivery: None,
            looks: Vec::new(),
            later_looks: Vec::new(),
            hooks: Vec::new(),
            cause: Cause::Player,
            overhears: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    Player,
    Timer,
    /// With how many hooks led to it, itself included.
    Hook(usize),
}

/// One running program, or a player's own built-in command.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub program: Option<ProgramId>,
    pub this: ObjectId,
    pub caller: ObjectId,
    /// The player whose rights it has.
    pub rights: ObjectId,
    /// Whether it also has the grants of `$player`.
    pub granted: bool,
    /// Where in [`Turn::commands`] its `$dobj` and `$iobj` come from.
    pub command: Option<u8>,
}

impl Frame {
    pub fn of(player: ObjectId) -> Self {
        Self {
            program: None,
            this: ObjectId::NOTHING,
            caller: ObjectId::NOTHING,
            rights: player,
            granted: true,
            command: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Savepoint {
    journal: usize,
    events: usize,
    looks: usize,
    hooks: usize,
}

impl World {
    #[inline]
    pub(crate) fn mark(&mut self) -> Savepoint {
        self.sealed_events = self.events.len();
        Savepoint {
            journal: self.db.mark(),
            events: self.events.len(),
            looks: self.turn.looks.len(),
            hooks: self.turn.hooks.len(),
        }
    }

    pub(crate) fn undo_to(&mut self, savepoint: Savepoint) {
        self.db.roll_back(savepoint.journal);
        self.events.truncate(savepoint.events);
        self.turn.looks.truncate(savepoint.looks);
        self.turn.hooks.truncate(savepoint.hooks);
        self.watched(|watch| watch.endings.retain(|it| it.events <= savepoint.events));
    }

    /// Runs a player's command, tells them if it fails, and then runs the hooks that it caused.
    pub(crate) fn command(
        &mut self,
        player: ObjectId,
        work: impl FnOnce(&mut Self) -> Outcome<()>,
    ) {
        if let Err(stop) = self.transact(player, Cause::Player, work) {
            self.explain_failure(player, &stop);
        }
        self.follow_up();
    }

    pub(crate) fn follow_up(&mut self) {
        let mut spent = self.steps_spent();
        for player in std::mem::take(&mut self.turn.later_looks) {
            if spent / 2 < self.settings.limits.steps {
                self.look_again(player);
                spent += self.steps_spent();
            }
        }
        self.run_fresh_hooks(spent);
    }

    pub(crate) fn look_again(&mut self, player: ObjectId) {
        let shown = self.transact(player, Cause::Player, |world| {
            world.turn.looks.push(player);
            Ok(())
        });
        match shown {
            Err(stop) if stop.kind == StopKind::Refusal => self.explain_failure(player, &stop),
            Err(stop) => {
                self.notice(
                    player,
                    Kind::Error,
                    "Something went wrong in showing you this place.",
                );
                self.report_to_owner(&stop);
            }
            Ok(()) => {}
        }
    }

    /// Gives `None`, having undone it, if the work declines.
    pub(crate) fn attempt<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<Option<T>> {
        let before = self.mark();
        match work(self) {
            Err(stop) if stop.kind == StopKind::Declined => {
                self.undo_to(before);
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    pub(crate) fn transact<T>(
        &mut self,
        player: ObjectId,
        cause: Cause,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        self.turn.player = player;
        self.turn.cause = cause;
        self.turn.overhears = false;
        self.turn.frame = Frame::of(player);
        self.turn.commands.clear();
        self.turn.typed = None;
        self.meter.refill(self.settings.limits.steps);
        self.db.forget_growth();
        let start = self.mark();
        let result = work(self).and_then(|result| {
            self.show_arrivals()?;
            self.check_quotas()?;
            if self.saving.read_only && self.db.journal().len() > start.journal {
                return refuse("The world cannot be saved just now, so nothing in it can change. Try again later.");
            }
            Ok(result)
        });
        if self.watch.is_some() {
            let steps = self.steps_spent();
            self.watched(|watch| watch.steps += steps);
        }
        match result {
            Ok(_) => {
                self.spare_listeners(player, start.events);
                self.queue_hooks();
            }
            Err(_) => {
                self.undo_to(start);
                self.turn.later_looks.clear();
            }
        }
        result
    }

    /// Refuses a transaction that takes an owner over a quota, or further over.
    pub(crate) fn check_quotas(&self) -> Outcome<()> {
        for (owner, before) in self.db.growth() {
            let limits = self.limits_of(owner);
            let Usage {
                objects,
                bytes,
                timers,
            } = self.db.usage(owner);
            for (used, before, limit, unit) in [
                (objects, before.objects, limits.objects, "objects"),
                (bytes, before.bytes, limits.bytes, "bytes"),
                (timers, before.timers, limits.timers, "timers"),
            ] {
                if used > before && used as u64 > limit && !self.db.is_wizard(owner) {
                    return refuse(format!(
                        "That would take {} over the quota of {limit} {unit}.",
                        self.db.name(owner)
                    ));
                }
            }
        }
        Ok(())
    }

    pub(crate) fn explain_failure(&mut self, player: ObjectId, stop: &Stop) {
        self.watched(|watch| watch.refusal = Some(stop.clone()));
        let line = match (stop.kind, stop.origin) {
            (StopKind::Refusal, _) => stop.message.clone(),
            (StopKind::Exhausted, _) => "That took too long, so nothing happened.".to_owned(),
            (_, Some(_)) => "Something went wrong, so nothing happened.".to_owned(),
            (_, None) => sentence(&stop.message),
        };
        self.notice(player, Kind::Error, line);
        if stop.kind != StopKind::Refusal {
            self.report_to_owner(stop);
        }
    }

    /// Tells whoever answers for a program why it failed, now if they are here and in `.errors`.
    pub(crate) fn report_to_owner(&mut self, stop: &Stop) {
        if let Some(watch) = &mut self.watch {
            return watch.failures.push(stop.clone());
        }
        let Some((program, owner)) = stop.origin else {
            return;
        };
        let (program, owner) = (ProgramId(program), ObjectId(owner));
        let place = match self.db.find_program(program) {
            Some(_) => self.program_spelling(program),
            None => "a program".to_owned(),
        };
        let report = format!(
            "Error in {place}, line {}: {}.",
            stop.line.unwrap_or(1),
            stop.message.trim_end_matches('.')
        );
        let is_repeat = |failure: &Failure| failure.report == report && failure.last == self.now;
        let failures = self
            .db
            .account(owner)
            .map_or(&[][..], |account| &account.failures);
        // A batch of timers or hooks may all fail alike.
        if self.turn.cause == Cause::Player || !failures.iter().any(is_repeat) {
            self.notice(owner, Kind::Error, report.as_str());
        }
        if self.saving.read_only || !self.db.is_player(owner) {
            return;
        }
        let (last, seen) = (self.now, self.db.is_connected(owner));
        self.db.update_account(owner, |account| {
            let failures = &mut account.failures;
            let repeat = failures.iter().position(|failure| failure.report == report);
            let times = repeat.map_or(0, |index| failures.remove(index).times) + 1;
            failures.push(Failure {
                report,
                last,
                times,
                seen,
            });
            failures.drain(..failures.len().saturating_sub(REMEMBERED_FAILURES));
        });
    }
}
