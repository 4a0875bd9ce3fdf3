//! What each command does in a state: from memory where possible, and otherwise by trying it.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use oxlair_story::Links;
use oxlair_world::rehearsal::{Attempt, Attempts, Failure, Rehearsal, Take, Tempo, Trial};
use oxlair_world::{ObjectId, Part, Read};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::memo::{Forest, Question, Tree, VARIABLES_PER_ANSWER};
use crate::outcome::{Branch, Outcome, Saying};
use crate::state::{State, Variables, Write, apply, encode};

/// For menus, and as much again for outcomes. Past this, forgetting and learning again is better
/// than crowding out the pages.
const MAX_MEMO_BYTES: usize = 48 << 20;
/// What a remembered menu or outcome takes, beyond its entries or its text.
const RECORD_BYTES: usize = 128;
/// What looking up a command costs against a quota.
const ENTRY_STEPS: usize = 4;
/// What working out the timers after a pause costs.
const PAUSE_STEPS: usize = 100;
/// An author mends a few at a time.
const MAX_UNTRIED: usize = 50;

/// The commands for all the states that have the same things within reach.
struct Menu {
    /// Less those that have nothing to show in any of these states.
    entries: Vec<Entry>,
    /// Those of them that may be links or faults.
    acting: Vec<Entry>,
    carried: Vec<ObjectId>,
    /// All that it was made from: every attempt, and what had never changed.
    attempts: Vec<u32>,
    assumed: Vec<Read>,
    /// The latest revision in which it is known to hold.
    revision: u32,
}

#[derive(Clone, Copy)]
struct Entry {
    attempt: u32,
    about: Option<ObjectId>,
    /// As much of the attempt's tree as these states can reach.
    tree: Tree,
}

#[derive(Default)]
struct Menus {
    all: Vec<Menu>,
    forest: Forest,
    tree: Tree,
    bytes: usize,
}

#[derive(Default)]
struct Outcomes {
    all: IndexSet<Outcome, FxBuildHasher>,
    forest: Forest,
    /// By attempt.
    trees: Vec<Tree>,
    /// By attempt, the revision in which its tree was last dropped.
    dropped: Vec<u32>,
    /// The attempts whose trees do not ask about something, because it had never changed.
    assuming: FxHashMap<Read, FxHashSet<u32>>,
    /// How many answers it takes to cover all the variables.
    answers: usize,
    bytes: usize,
}

/// A command on the current menu, and what it does in the current state.
#[derive(Clone, Copy)]
pub struct Offer {
    attempt: u32,
    outcome: u32,
    pub about: Option<ObjectId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Links,
    Remarks,
}

pub struct Surveyor {
    pub rehearsal: Rehearsal,
    pub variables: Variables,
    /// The state in hand.
    pub state: State,
    /// What [`Self::survey`] found there. Commands that do and say the same count as one.
    pub offers: Vec<Offer>,
    /// The first of each line's failures.
    pub failures: Vec<Failure>,
    pub untried: BTreeSet<String>,
    /// The first command that was seen to start a timer while another ran.
    pub racer: Option<String>,
    /// The first command that was seen to take the player from one place to another.
    pub ways: BTreeMap<(ObjectId, ObjectId), String>,
    menu: usize,
    /// How often there has been news of something changing for the first time.
    revision: u32,
    menus: Menus,
    outcomes: Outcomes,
    /// Whether the world is in the state in hand.
    is_staged: bool,
    scratch: Vec<u32>,
}

impl Surveyor {
    pub fn new(rehearsal: Rehearsal) -> Self {
        Self {
            untried: (rehearsal.unsure_start().map(str::to_owned).into_iter()).collect(),
            rehearsal,
            variables: Variables::default(),
            state: State::default(),
            offers: Vec::new(),
            failures: Vec::new(),
            racer: None,
            ways: BTreeMap::new(),
            menu: 0,
            revision: 0,
            menus: Menus::default(),
            outcomes: Outcomes::default(),
            is_staged: false,
            scratch: Vec::new(),
        }
    }

    pub fn memory(&self) -> usize {
        self.variables.memory() + self.menu_bytes() + self.outcome_bytes()
    }

    fn menu_bytes(&self) -> usize {
        self.menus.bytes + self.menus.forest.memory()
    }

    fn outcome_bytes(&self) -> usize {
        self.outcomes.bytes + self.outcomes.forest.memory() + self.rehearsal.attempts.memory()
    }

    /// Takes the page's state in hand. The offers of the last are void.
    #[inline]
    pub fn open(&mut self, page: &[u8]) {
        if !self.variables.news.is_empty()
            || self.menu_bytes().max(self.outcome_bytes()) > MAX_MEMO_BYTES
        {
            self.revise();
        }
        self.variables.decode(page, &mut self.state);
        self.offers.clear();
        self.is_staged = false;
    }

    /// Forgets the outcomes that no longer hold, and whatever there is no room for.
    #[cold]
    fn revise(&mut self) {
        self.revision += 1;
        if self.menu_bytes() > MAX_MEMO_BYTES {
            self.menus = Menus::default();
        }
        for read in self.variables.news.drain(..) {
            for attempt in self.outcomes.assuming.remove(&read).unwrap_or_default() {
                self.outcomes.trees[attempt as usize] = Tree::Empty;
                self.outcomes.dropped[attempt as usize] = self.revision;
            }
        }
        if self.outcomes.answers != self.variables.count().div_ceil(VARIABLES_PER_ANSWER)
            || self.outcome_bytes() > MAX_MEMO_BYTES
        {
            self.forget();
        }
    }

    fn forget(&mut self) {
        self.rehearsal.attempts = Attempts::default();
        self.menus = Menus::default();
        self.outcomes = Outcomes {
            answers: self.variables.count().div_ceil(VARIABLES_PER_ANSWER),
            ..Outcomes::default()
        };
    }

    /// Whether the game was won, if it has ended.
    #[inline]
    pub fn won(&self) -> Option<bool> {
        let ending = self.variables.content(&self.state, Part::Ending);
        (ending.and_then(|it| it.won())).or(self.rehearsal.first_ending())
    }

    pub fn place(&self) -> ObjectId {
        let player = Part::Object(self.rehearsal.player());
        let content = self.variables.content(&self.state, player);
        content.map_or(self.rehearsal.first_place(), |it| it.location())
    }

    pub fn name_of(&self, object: ObjectId) -> &str {
        match self.variables.content(&self.state, Part::Object(object)) {
            Some(content) => content.name().unwrap_or_default(),
            None => self.rehearsal.name(object),
        }
    }

    /// Whether the player has it, once the state in hand has been surveyed.
    pub fn is_carried(&self, object: ObjectId) -> bool {
        self.menus.all[self.menu].carried.contains(&object)
    }

    pub fn attempt(&self, offer: Offer) -> &Attempt {
        &self.rehearsal.attempts[offer.attempt]
    }

    #[inline]
    pub fn outcome(&self, offer: Offer) -> &Outcome {
        &self.outcomes.all[offer.outcome as usize]
    }

    /// Fills in the offers.
    #[inline]
    pub fn survey(&mut self, detail: Detail) {
        let known = self.menus.forest.find(self.menus.tree, &self.state);
        let known = known.filter(|&menu| {
            self.menus.all[menu as usize].revision == self.revision || self.still_holds(menu)
        });
        self.menu = known.unwrap_or_else(|| self.learn_menu()) as usize;
        for index in 0.. {
            let menu = &self.menus.all[self.menu];
            let entries = match detail {
                Detail::Links => &menu.acting,
                Detail::Remarks => &menu.entries,
            };
            let Some(&Entry {
                attempt,
                about,
                tree,
            }) = entries.get(index)
            else {
                break;
            };
            let known = self.outcomes.forest.find(tree, &self.state);
            let outcome = known.unwrap_or_else(|| self.learn(attempt));
            let mut alike = (self.offers.iter().rev()).take_while(|offer| offer.about == about);
            if !alike.any(|offer| offer.outcome == outcome) {
                self.offers.push(Offer {
                    attempt,
                    outcome,
                    about,
                });
            }
        }
        (self.rehearsal).charge(ENTRY_STEPS * self.menus.all[self.menu].entries.len());
        if self.rehearsal.is_spent() {
            // Half a page would not be the same when it is asked for again.
            self.offers.clear();
            self.forget();
        }
    }

    /// Appends the page that one branch of an offer leads to.
    #[inline]
    pub fn follow(&mut self, offer: Offer, branch: usize, page: &mut Vec<u8>) {
        let branch = &self.outcomes.all[offer.outcome as usize].branches[branch];
        branch.apply(&self.state, &mut self.scratch);
        self.encode_scratch(branch.renumbers, page);
    }

    /// Adds the pages that an offer leads to if the player pauses before typing it.
    pub fn follow_pauses(&mut self, offer: Offer, tempo: Tempo, links: &mut Links) {
        for (branch, race) in self.outcome(offer).races.clone() {
            let mut after = State::default();
            branch.apply(&self.state, &mut after.values);
            let timers = self.variables.content(&after, Part::Timers);
            let Some(later) = timers.and_then(|timers| race.after_pauses(timers, tempo)) else {
                let what = self.rehearsal.action_name(offer.attempt);
                return self.note_untried(format!("all the moments for {what}"));
            };
            for timers in later {
                self.rehearsal.charge(PAUSE_STEPS);
                let write = (self.variables).write(&mut self.rehearsal, Part::Timers, timers);
                self.scratch.clone_from(&after.values);
                apply(&mut self.scratch, write);
                links.push_with(|page| self.encode_scratch(branch.renumbers, page));
            }
        }
    }

    #[inline]
    fn encode_scratch(&mut self, renumbers: bool, page: &mut Vec<u8>) {
        if renumbers {
            self.is_staged = false;
            self.scratch = (self.variables).renumbered(&mut self.rehearsal, &self.scratch);
        }
        encode(&self.scratch, page);
    }

    /// What the player sees, whatever looking may change.
    pub fn look(&mut self) -> Saying {
        let outcome = self.recall(Attempts::LOOK);
        self.outcomes.all[outcome as usize].remark.clone()
    }

    fn tree(&self, attempt: u32) -> Tree {
        (self.outcomes.trees.get(attempt as usize).copied()).unwrap_or_default()
    }

    fn recall(&mut self, attempt: u32) -> u32 {
        let known = self.outcomes.forest.find(self.tree(attempt), &self.state);
        known.unwrap_or_else(|| self.learn(attempt))
    }

    fn stage(&mut self) {
        if !std::mem::replace(&mut self.is_staged, true) {
            (self.rehearsal).restore(&self.variables.changed(&self.state.values));
        }
    }

    #[cold]
    fn still_holds(&mut self, menu: u32) -> bool {
        let menu = &mut self.menus.all[menu as usize];
        let is_kept = |&attempt: &u32| self.outcomes.dropped[attempt as usize] <= menu.revision;
        let holds = menu.attempts.iter().all(is_kept)
            && Question::all_for(&menu.assumed, &self.variables, &self.state, drop).is_empty();
        if holds {
            menu.revision = self.revision;
        }
        holds
    }

    #[cold]
    fn learn_menu(&mut self) -> u32 {
        self.stage();
        let listed = self.rehearsal.menu();
        (listed.untried.into_iter()).for_each(|it| self.note_untried(it));
        let mut assumed = Vec::new();
        let settled = Question::all_for(&listed.reads, &self.variables, &self.state, |read| {
            assumed.push(read)
        });
        let mut menu = Menu {
            entries: Vec::new(),
            acting: Vec::new(),
            carried: listed.carried,
            attempts: Vec::with_capacity(listed.attempts.len()),
            assumed,
            revision: self.revision,
        };
        let mut waiting = Vec::from_iter(listed.attempts.into_iter().rev());
        while let Some(attempt) = waiting.pop() {
            menu.attempts.push(attempt);
            let outcome = self.recall(attempt);
            let outcome = &self.outcomes.all[outcome as usize];
            let tree = (self.outcomes.forest).prune(self.tree(attempt), &self.state, &settled);
            let attempts = &mut self.rehearsal.attempts;
            // Beyond a fork lie states in which it has not been tried yet.
            if attempts[attempt].is_told_by_name || !matches!(tree, Tree::Leaf(_)) {
                waiting.extend(listed.synonyms.of(attempt, attempts).into_iter().rev());
            }
            let about = attempts[attempt].about;
            let is_idle = matches!(tree, Tree::Leaf(_)) && outcome.is_only_words();
            let mut alike = (menu.entries.iter().rev()).take_while(|it| it.about == about);
            if (is_idle && outcome.remark.lines.is_empty()) || alike.any(|it| it.tree == tree) {
                continue;
            }
            let entry = Entry {
                attempt,
                about,
                tree,
            };
            menu.entries.push(entry);
            menu.acting.extend((!is_idle).then_some(entry));
        }
        let (number, menus) = (self.menus.all.len() as u32, &mut self.menus);
        menus.bytes += RECORD_BYTES + 3 * size_of_val(&*menu.entries);
        menus.bytes += 2 * (size_of_val(&*menu.attempts) + size_of_val(&*menu.assumed));
        (menus.forest).file(&mut menus.tree, &self.state, settled, number);
        menus.all.push(menu);
        number
    }

    #[cold]
    fn learn(&mut self, attempt: u32) -> u32 {
        self.stage();
        let trial = self.rehearsal.try_out(attempt);
        let outcomes = &mut self.outcomes;
        let questions = Question::all_for(&trial.reads, &self.variables, &self.state, |read| {
            if outcomes.assuming.entry(read).or_default().insert(attempt) {
                outcomes.bytes += size_of::<u64>();
            }
        });
        let outcome = match attempt {
            Attempts::LOOK => Outcome {
                remark: trial.takes.first().map(Saying::of).unwrap_or_default(),
                ..Outcome::default()
            },
            _ => {
                self.note_ways(attempt, &trial);
                if self.racer.is_none() && trial.takes.iter().any(|take| take.race.is_some()) {
                    self.racer = Some(self.rehearsal.action_name(attempt));
                }
                self.digest(trial)
            }
        };
        let outcome = self.keep(outcome);
        let trees = &mut self.outcomes.trees;
        trees.resize(trees.len().max(attempt as usize + 1), Tree::Empty);
        self.outcomes.dropped.resize(trees.len(), 0);
        let tree = &mut trees[attempt as usize];
        (self.outcomes.forest).file(tree, &self.state, questions, outcome);
        outcome
    }

    fn note_ways(&mut self, attempt: u32, trial: &Trial) {
        let (from, player) = (self.place(), Part::Object(self.rehearsal.player()));
        let changes = trial.takes.iter().flat_map(|take| &take.changes);
        for (_, moved) in changes.filter(|(part, it)| *part == player && it.location() != from) {
            let command = || self.rehearsal.attempts[attempt].action.words().to_owned();
            (self.ways.entry((from, moved.location()))).or_insert_with(command);
        }
    }

    fn digest(&mut self, trial: Trial) -> Outcome {
        trial
            .untried
            .into_iter()
            .chain(trial.doubt)
            .for_each(|it| self.note_untried(it));
        let mut outcome = Outcome {
            faults: (trial.failures.into_iter().map(|it| self.fault(it))).collect(),
            ..Outcome::default()
        };
        let mut seen = FxHashSet::default();
        for take in &trial.takes {
            let branch = Branch {
                writes: self.writes(take),
                renumbers: take.renumbers,
                says: Saying::of(take),
            };
            (outcome.races).extend(take.race.clone().map(|race| (branch.clone(), race)));
            if seen.insert(branch.writes.clone()) {
                outcome.branches.push(branch);
            }
        }
        if outcome.branches.iter().all(|it| it.writes.is_empty()) {
            outcome.branches.clear();
            let told = trial.takes.iter().find(|take| !take.is_stock);
            outcome.remark = told.map(Saying::of).unwrap_or_default();
        }
        outcome
    }

    /// Only those that make a difference.
    fn writes(&mut self, take: &Take) -> Vec<Write> {
        let variables = self.variables.count();
        let mut writes = Vec::new();
        for (part, content) in &take.changes {
            let (variable, value) =
                (self.variables).write(&mut self.rehearsal, *part, content.clone());
            if value != (self.state.values.get(variable as usize).copied()).unwrap_or(0) {
                writes.push((variable, value));
            }
        }
        self.is_staged &= variables == self.variables.count();
        writes
    }

    fn keep(&mut self, outcome: Outcome) -> u32 {
        let sayings = outcome.branches.iter().map(|branch| &branch.says);
        let sayings = sayings.chain([&outcome.remark]);
        let bytes: usize = sayings.map(|it| RECORD_BYTES + it.bytes()).sum();
        let (number, is_new) = self.outcomes.all.insert_full(outcome);
        self.outcomes.bytes += if is_new { bytes } else { 0 };
        number as u32
    }

    fn fault(&mut self, failure: Failure) -> u32 {
        let is_same = |it: &Failure| (it.program, it.line) == (failure.program, failure.line);
        self.failures.iter().position(is_same).unwrap_or_else(|| {
            self.failures.push(failure);
            self.failures.len() - 1
        }) as u32
    }

    fn note_untried(&mut self, what: String) {
        if self.untried.len() < MAX_UNTRIED {
            self.untried.insert(what);
        }
    }
}
