//! Trying one command with every fall of the dice, and undoing it.

use std::rc::Rc;

use hashbrown::HashSet;
use oxlair_lang::{Holder, ObjectId, Stop, StopKind, Text};

use super::watch::Dice;
use super::{Action, Attempts, Content, ProgramNumber, Race, Rehearsal, Watch};
use crate::db::{Change, Counter, ProgramId};
use crate::{Event, Part, Read};

/// Of one command. Each is a run of it.
const MAX_OUTCOMES: usize = 4096;
/// Hooks that spend a whole budget leave the rest to later turns.
const MAX_LATER_TURNS: usize = 100;
/// Objects, and timers, beyond those of the start. Each makes every later state slower to try, so
/// an endless supply would take hours to reach the limit on pages.
const MAX_ADDED: usize = 100;
/// What trying a command costs beyond its programs.
const TRIAL_STEPS: u64 = 300;
/// So that a quota also bounds the memory that one page can take.
const STEPS_PER_KEPT_BYTE: u64 = 4;

#[derive(Default)]
pub struct Trial {
    /// One for each fall of the dice. None if there is nothing to wait for, or it is untried.
    pub takes: Vec<Take>,
    pub failures: Vec<Failure>,
    /// Why nothing can be said of it.
    pub untried: Option<String>,
    /// Why a player could do more than the takes show.
    pub doubt: Option<String>,
    /// In any state that agrees on these, and whose menu has the command, the trial would go the same way.
    pub reads: Vec<Read>,
}

pub struct Take {
    /// Every part that it set, if only to what it was.
    pub changes: Vec<(Part, Content)>,
    /// Whether the state that results needs [`Rehearsal::renumbered`].
    pub renumbers: bool,
    pub race: Option<Race>,
    /// What the player was told.
    pub lines: Vec<Rc<Text>>,
    /// Whether it says only what would be said in any game, or of any object.
    pub is_stock: bool,
}

/// An error in a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub program: ProgramNumber,
    pub line: u32,
    pub message: String,
}

impl Failure {
    fn of(stop: &Stop) -> Option<Self> {
        Some(Self {
            program: ProgramNumber(ProgramId(stop.origin?.0)),
            line: stop.line.unwrap_or(1),
            message: stop.message.trim_end_matches('.').to_owned(),
        })
    }
}

impl Rehearsal {
    /// In the state that was last restored, which it leaves as it was.
    pub fn try_out(&mut self, attempt: u32) -> Trial {
        let (mut trial, mut seen) = (Trial::default(), HashSet::new());
        let mut dice = Some(Dice::default());
        while let Some(loaded) = dice.filter(|_| trial.untried.is_none() && !self.is_spent()) {
            let (watch, mut reads) = self.take(attempt, loaded, &mut trial);
            dice = watch.dice.turned();
            if dice.is_some() || !seen.is_empty() {
                reads.retain(|&read| seen.insert(read));
            }
            trial.reads.append(&mut reads);
            if dice.is_some() && trial.takes.len() >= MAX_OUTCOMES {
                let what = self.action_name(attempt);
                trial.untried = Some(format!(
                    "{what}, which has over {MAX_OUTCOMES} random outcomes"
                ));
            }
        }
        if trial.untried.is_some() {
            trial.takes.clear();
        }
        trial
    }

    pub fn action_name(&self, attempt: u32) -> String {
        let place = self.world.db.name(self.world.db.location(self.player));
        match &self.attempts[attempt].action {
            Action::Type(line) => format!("`{line}` in {place}"),
            Action::Wait => format!("waiting in {place}"),
            Action::Look => format!("looking round {place}"),
        }
    }

    fn take(&mut self, attempt: u32, dice: Dice, trial: &mut Trial) -> (Box<Watch>, Vec<Read>) {
        let (mark, before) = (self.world.db.mark(), self.moment());
        self.world.db.start_noting_reads();
        self.world.watch = Some(Box::new(Watch {
            dice,
            ..Watch::default()
        }));
        let has_acted = self.act(attempt);

        let is_settled = self.settle();
        let mut watch = self.world.watch.take().unwrap_or_default();
        if watch.read_the_verb.get() {
            self.attempts.note_told_by_name(attempt);
        }
        let race = self.race(attempt, before);
        let take = self.observe(attempt, &watch, mark, race);
        if self.reader_of_seconds(&watch).is_some() {
            self.tempo.note_delay(1000);
        }
        let lines = take.lines.iter().map(|line| line.as_str().len());
        let bytes: usize = lines.chain(take.changes.iter().map(|it| it.1.size())).sum();
        self.steps += TRIAL_STEPS + watch.steps + STEPS_PER_KEPT_BYTE * bytes as u64;
        let mut reads = self.world.db.stop_noting_reads();
        trial.doubt = trial
            .doubt
            .take()
            .or_else(|| self.doubt(attempt, &watch, mark));
        // The index of who is connected in a place is not noted, since nobody else is.
        reads.insert(0, Read::Part(Part::Object(self.player)));
        self.world.db.roll_back(mark);
        self.world.now = 0;
        // The matcher reads all that is near. That matters only if it found something unforeseen.
        if !(watch.readings.iter()).all(|reading| self.attempts.is_read_as(attempt, reading)) {
            reads.append(&mut watch.matching);
        }

        if self.is_withheld(&watch) {
            let place = self.world.db.name(self.world.db.location(self.player));
            trial.untried = Some(format!(
                "commands in {place} that depend on what is private to another builder"
            ));
            return (watch, reads);
        }
        self.note_entered(&watch);
        if let Some(program) = watch.clock.filter(|_| attempt != Attempts::LOOK) {
            let what = self.program_name(program);
            trial.untried = Some(format!("{what}, which reads the clock"));
        } else if !is_settled {
            let what = self.action_name(attempt);
            trial.untried = Some(format!("{what}, whose hooks run on for too long"));
        }
        for (part, content) in &take.changes {
            let what = match part {
                Part::Created if content.count() > MAX_ADDED => "created objects",
                Part::Timers if content.count() > self.first_timers + MAX_ADDED => "timers",
                _ => continue,
            };
            let action = self.action_name(attempt);
            trial.untried = Some(format!("{action}, once it has made {MAX_ADDED} {what}"));
        }
        trial.takes.extend(has_acted.then_some(take));
        for failure in watch.failures.iter().filter_map(Failure::of) {
            if !trial.failures.contains(&failure) {
                trial.failures.push(failure);
            }
        }
        (watch, reads)
    }

    /// False if there was nothing to do.
    fn act(&mut self, attempt: u32) -> bool {
        let (world, player) = (&mut self.world, self.player);
        if let Some(session) = world.sessions.get_mut(&player) {
            session.it = ObjectId::NOTHING;
        }
        match &self.attempts[attempt].action {
            Action::Type(line) => world.perform(player, line),
            Action::Wait => {
                world.db.note(Read::Part(Part::Timers));
                let Some(due) = world.db.next_timer_due() else {
                    return false;
                };
                world.now = due;
            }
            Action::Look => {
                world.perform(player, "look");
                let refusal = world.watch.as_mut().and_then(|it| it.refusal.take());
                if refusal.is_some() {
                    world.events.clear();
                    world.look_again(player);
                    world.follow_up();
                }
            }
        }
        true
    }

    /// Runs the timers that are due and the hooks that were put off. False if some are left.
    pub(super) fn settle(&mut self) -> bool {
        for _ in 0..MAX_LATER_TURNS {
            if self.world.next_wake().is_none_or(|at| at > self.world.now) {
                return true;
            }
            self.world.run_background();
        }
        self.world.background = Default::default();
        false
    }

    /// In order, each once.
    pub(super) fn changed_parts(&self, mark: usize) -> Vec<Part> {
        let part = |change: &Change| match *change {
            Change::Timer(..) => Some(Part::Timers),
            Change::Counter(Counter::Object, _) => Some(Part::Created),
            // No program changes the other records, except that definitions go with a recycled object.
            _ => change.object().map(Part::Object),
        };
        let mut parts = Vec::from_iter(self.world.db.journal()[mark..].iter().filter_map(part));
        parts.sort_unstable();
        parts.dedup();
        parts
    }

    fn observe(&mut self, attempt: u32, watch: &Watch, mark: usize, race: Option<Race>) -> Take {
        let (parts, mut renumbers) = (self.changed_parts(mark), false);
        for change in &self.world.db.journal()[mark..] {
            match *change {
                Change::Object(id, _) => renumbers |= self.is_created(id),
                Change::Location(id, left) if id == self.player => {
                    self.visited.extend([left, self.world.db.location(id)])
                }
                _ => {}
            }
        }
        let capture = |part| {
            self.world.db.note(Read::Part(part));
            (part, self.capture(part))
        };
        let mut changes: Vec<_> = parts.into_iter().map(capture).collect();
        // A timer that an area file started has no `$player`, but there is only one that it can mean.
        let ended = watch.endings.first();
        changes.extend(ended.map(|ended| (Part::Ending, Content::ending(ended.won))));

        let is_stock = self.is_stock(attempt, watch);
        let messages = self.world.events.drain(..).flat_map(Event::into_messages);
        Take {
            changes,
            renumbers,
            race,
            lines: messages.map(|message| message.text).collect(),
            is_stock,
        }
    }

    fn is_stock(&self, attempt: u32, watch: &Watch) -> bool {
        let attempt = &self.attempts[attempt];
        match &watch.refusal {
            Some(stop) => attempt.names_two || !self.is_particular(stop, attempt.about, watch),
            None => {
                (attempt.about.is_none() || attempt.has_free_text)
                    && !watch.entered.iter().any(|&id| self.is_bespoke(id))
            }
        }
    }

    /// Whether a refusal was written for one object, in a program or a value of its own.
    fn is_particular(&self, stop: &Stop, about: Option<ObjectId>, watch: &Watch) -> bool {
        let db = &self.world.db;
        let (StopKind::Refusal, Some((origin, _))) = (stop.kind, stop.origin) else {
            return false;
        };
        let says_it = |&id: &ProgramId| {
            db.find_program(id).is_some_and(|program| {
                matches!(program.holder, Holder::Object(_))
                    && (id.0 == origin || program.version.source.contains(&stop.message))
            })
        };
        let object = about.and_then(|about| db.find_object(about));
        let mut values = object.iter().flat_map(|object| object.values.iter());
        watch.entered.iter().any(says_it)
            || values.any(|(_, value)| value.str().is_ok_and(|text| text == stop.message))
    }
}
