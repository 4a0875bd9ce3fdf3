//! Work that nobody typed: hooks and timers. Each is its own transaction, and all of one owner's
//! share one turn.

use std::collections::VecDeque;

use hashbrown::HashMap;
use oxlair_lang::{Holder, ObjectId, Outcome, Stop, StopKind, Value, fault};

use crate::World;
use crate::db::{Change, ProgramId};
use crate::turn::{Cause, Frame};

/// A hook that moves something causes more hooks.
const MAX_HOOK_CHAIN: usize = 16;
/// For one owner. Hooks can multiply at each link of a chain.
const MAX_WAITING_HOOKS: usize = 4096;
/// What a transaction costs before its program starts.
const JOB_STEPS: u64 = 100;

/// The functions that the world calls by itself.
pub(crate) const HOOKS: [(&str, &[&str]); 10] = [
    ("may_move", &["destination"]),
    ("may_accept", &["thing"]),
    ("entered", &["thing", "origin"]),
    ("left", &["thing", "destination"]),
    ("heard", &["speaker", "text", "how"]),
    ("connected", &["who"]),
    ("disconnected", &["who"]),
    ("created", &[]),
    ("recycled", &["thing"]),
    ("ended", &["who", "won", "text"]),
];

pub(crate) struct Hook {
    object: ObjectId,
    name: &'static str,
    arguments: Vec<Value>,
    player: ObjectId,
    /// Who answers for it, and whose turn it takes if it has to wait.
    rights: ObjectId,
    chain: usize,
}

enum Job {
    Hook(Hook),
    Timer(u64),
}

#[derive(Default)]
pub(crate) struct Background {
    /// Hooks that run straight after the work that caused them, while its turn lasts.
    fresh: VecDeque<Hook>,
    waiting: HashMap<ObjectId, VecDeque<Job>>,
    /// The owners in `waiting`, next first.
    owners: VecDeque<ObjectId>,
}

impl Background {
    fn defer(&mut self, owner: ObjectId, job: Job) {
        let jobs = self.waiting.entry(owner).or_insert_with(|| {
            self.owners.push_back(owner);
            VecDeque::new()
        });
        jobs.push_back(job);
    }

    pub fn forget_hooks(&mut self) {
        self.fresh.clear();
        self.waiting
            .values_mut()
            .for_each(|jobs| jobs.retain(|job| matches!(job, Job::Timer(_))));
    }
}

impl World {
    /// When [`Self::run_background`] next has work, in Unix milliseconds.
    pub fn next_wake(&self) -> Option<u64> {
        if self.saving.read_only {
            None
        } else if self.background.owners.is_empty() {
            self.db.next_timer_due()
        } else {
            Some(self.now)
        }
    }

    /// Gives one owner's timers and waiting hooks a turn.
    pub fn run_background(&mut self) {
        if self.saving.read_only {
            return;
        }
        while let Some(id) = self.db.take_due_timer(self.now) {
            if let Some(timer) = self.db.timer(id) {
                self.background.defer(timer.rights, Job::Timer(id));
            }
        }
        let Some(owner) = self.background.owners.pop_front() else {
            return;
        };
        let mut spent = 0;
        while let Some(job) = self
            .background
            .waiting
            .get_mut(&owner)
            .and_then(VecDeque::pop_front)
        {
            match job {
                Job::Hook(hook) => self.run_hook(hook),
                Job::Timer(id) => self.run_timer(id),
            }
            spent = self.run_fresh_hooks(spent + self.steps_spent());
            if spent >= self.settings.limits.steps {
                return self.background.owners.push_back(owner);
            }
        }
        self.background.waiting.remove(&owner);
    }

    /// Asks for a hook to run once this transaction has succeeded, if the object has it.
    pub(crate) fn hook(
        &mut self,
        object: ObjectId,
        name: &'static str,
        arguments: impl FnOnce() -> Vec<Value>,
    ) {
        let Some(program) = self.find_hook(object, name) else {
            return;
        };
        let chain = match self.turn.cause {
            Cause::Hook(chain) => chain + 1,
            Cause::Player | Cause::Timer => 1,
        };
        self.meter.owe(JOB_STEPS as usize);
        let rights = self.rights_of(self.db.program(program), object);
        let player = self.turn.player;
        self.turn.hooks.push(Hook {
            object,
            name,
            arguments: arguments(),
            player,
            rights,
            chain,
        });
    }

    pub(crate) fn find_hook(&mut self, object: ObjectId, name: &str) -> Option<ProgramId> {
        self.meter
            .owe(self.db.class_depth(self.db.find_object(object)?.class));
        self.db.function_named(Holder::Object(object), name)
    }

    pub(crate) fn queue_hooks(&mut self) {
        self.background.fresh.extend(self.turn.hooks.drain(..));
    }

    /// Runs hooks until the turn has spent a budget, and leaves the rest to their owners' turns.
    pub(crate) fn run_fresh_hooks(&mut self, mut spent: u64) -> u64 {
        while let Some(hook) = self.background.fresh.pop_front() {
            if spent < self.settings.limits.steps {
                self.run_hook(hook);
                spent += self.steps_spent();
            } else if self
                .background
                .waiting
                .get(&hook.rights)
                .map_or(0, VecDeque::len)
                < MAX_WAITING_HOOKS
            {
                self.background.defer(hook.rights, Job::Hook(hook));
            } else if self.background.fresh.is_empty() {
                self.run_hook(Hook {
                    chain: usize::MAX,
                    ..hook
                });
            }
        }
        spent
    }

    pub(crate) fn steps_spent(&self) -> u64 {
        self.settings
            .limits
            .steps
            .saturating_sub(self.meter.steps_left())
            + JOB_STEPS
    }

    fn run_hook(&mut self, mut hook: Hook) {
        self.run_job(hook.player, Cause::Hook(hook.chain), |world| {
            let Some(program) = world.find_hook(hook.object, hook.name) else {
                return Ok(());
            };
            world.turn.overhears = hook.name == "heard";
            match hook.chain {
                ..=MAX_HOOK_CHAIN => world.run_unasked(program, hook.object, &mut hook.arguments),
                usize::MAX => world.blame(
                    program,
                    fault("too many hooks were waiting, so some were dropped"),
                ),
                _ => world.blame(
                    program,
                    fault(format!(
                        "a chain of hooks grew longer than {MAX_HOOK_CHAIN}"
                    )),
                ),
            }
        });
    }

    fn run_timer(&mut self, id: u64) {
        let Some(mut timer) = self
            .db
            .timer(id)
            .filter(|timer| timer.due <= self.now)
            .cloned()
        else {
            return;
        };
        // Outside the transaction, so that a timer is used up even if it fails.
        self.db.change(Change::Timer(id, None));
        self.run_job(timer.player, Cause::Timer, |world| {
            world.turn.frame = Frame::of(timer.rights);
            let program = world.callable_function(
                timer.rights,
                timer.object,
                &timer.function,
                timer.arguments.len(),
            )?;
            let result = world.run_unasked(program, timer.object, &mut timer.arguments);
            result.map_err(|mut stop| {
                // A refusal answers whoever asked, and is no fault of the program's owner.
                if let (StopKind::Refusal, Some((_, blamed))) = (stop.kind, &mut stop.origin) {
                    *blamed = timer.rights.0;
                }
                stop
            })
        });
    }

    fn run_job(
        &mut self,
        player: ObjectId,
        cause: Cause,
        work: impl FnOnce(&mut Self) -> Outcome<()>,
    ) {
        let player = if self.db.exists(player) {
            player
        } else {
            ObjectId::NOTHING
        };
        match self.transact(player, cause, work) {
            Ok(()) => {}
            Err(stop) if stop.kind == StopKind::Declined => {}
            Err(stop) => self.report_to_owner(&stop),
        }
    }

    /// Runs a program that no player asked for, and so has no player's grants.
    fn run_unasked(
        &mut self,
        program: ProgramId,
        this: ObjectId,
        arguments: &mut [Value],
    ) -> Outcome<()> {
        self.turn.frame.granted = false;
        let run = |world: &mut Self| world.enter(program, this, arguments, |_| {});
        until_finished(self.billed(program, this, run).map(drop))
    }
}

/// `win()` and `lose()` end a program early, but well.
pub(crate) fn until_finished(result: Outcome<()>) -> Outcome<()> {
    result.or_else(|stop: Box<Stop>| {
        if stop.kind == StopKind::Finished {
            Ok(())
        } else {
            Err(stop)
        }
    })
}
