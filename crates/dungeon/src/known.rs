//! What has been worked out in advance about each instance, so that exploring need not run its steps.

use std::hint::black_box;

use oxlair_story::{Role, Upcoming};

use crate::directory::{Page, UNLISTED};
use crate::memory::{Forecast, reserve_times};
use crate::plan::Move;
use crate::story::Game;
use crate::strings::Strings;
use crate::survey::{Survey, Targets};

/// Beyond these, instances go without a plan or a survey.
const MAX_PLANNED_MOVES: usize = 1 << 20;
const MAX_SURVEYED_LINKS: usize = 16_000_000;
/// Asking for this many listed instances is a sign that all of them will be wanted.
const VISITS_BEFORE_SURVEYING_ALL: u32 = 1000;
/// How many instances have their links looked up together.
const BATCH: usize = 64;

pub struct Known {
    pub instances: Vec<Knowledge>,
    pub plans: Vec<Box<[Move]>>,
    planned_moves: usize,
    /// The ranks of the pages that the surveyed instances link to.
    targets: Vec<u32>,
    unprepared_visits: u32,
}

#[derive(Clone, Copy)]
pub enum Knowledge {
    None,
    Plan(u32),
    /// A listed instance with no faults that links to listed pages only, and where its links are in `targets`.
    Surveyed {
        role: Role,
        start: u32,
        count: u16,
    },
}

impl Known {
    pub fn new(game: &Game) -> Self {
        Self {
            instances: vec![Knowledge::None; game.directory.instances() as usize],
            plans: Vec::new(),
            planned_moves: 0,
            targets: Vec::new(),
            unprepared_visits: 0,
        }
    }

    #[inline]
    pub fn targets(&self, start: u32, count: u16) -> &[u32] {
        &self.targets[start as usize..][..count.into()]
    }

    /// Reads what these pages will need in tight loops, so that the cache misses overlap.
    pub fn warm(&self, upcoming: Upcoming) {
        if self.targets.is_empty() {
            return;
        }
        let instances = Vec::from_iter(upcoming.pages().map(|page| Page::decode(&page).instance));
        let first_target = |instance: u32| match self.instances.get(instance as usize)? {
            Knowledge::Surveyed { start, .. } => self.targets.get(*start as usize),
            _ => None,
        };
        black_box((instances.into_iter().filter_map(first_target)).fold(0, |all, rank| all ^ rank));
    }

    /// For a page of which nothing is known yet.
    #[cold]
    pub fn prepare(&mut self, game: &Game, page: Page) {
        let Some(form) = game.directory.form(&game.program, page.instance) else {
            return;
        };
        if !form.is_open {
            self.unprepared_visits = self.unprepared_visits.saturating_add(1);
            if self.unprepared_visits == VISITS_BEFORE_SURVEYING_ALL {
                self.survey_listed_instances(game);
            }
        } else if self.planned_moves < MAX_PLANNED_MOVES {
            let plan = game.scope(page).plan(form);
            self.planned_moves += plan.len() + 1;
            self.instances[page.instance as usize] = Knowledge::Plan(self.plans.len() as u32);
            self.plans.push(plan);
        }
    }

    /// In source order this reads memory from front to back, where exploring would jump all over it.
    fn survey_listed_instances(&mut self, game: &Game) {
        // No player has been in the branches that this enters.
        let mut branches = vec![false; game.program.branches_in_rooms];
        let (mut names, mut scratch, mut troubles) =
            (Strings::default(), String::new(), Vec::new());
        let (mut batch, mut ranks) = (Vec::new(), Vec::new());
        let mut instances = game.listed_instances().peekable();
        let mut forecast = Forecast::new(self.instances.len());
        while let Some(&next) = instances.peek()
            && self.targets.len() < MAX_SURVEYED_LINKS
        {
            if let Some(times) = forecast.more_to_come(next as usize) {
                reserve_times(&mut self.targets, times);
            }
            names.clear();
            for instance in instances.by_ref().take(BATCH) {
                let first = names.len();
                let survey = Survey {
                    scope: &game.scope_of(instance),
                    targets: Targets::Names(&mut names),
                    branches: &mut branches,
                    troubles: &mut troubles,
                    scratch: &mut scratch,
                    role: Role::Room,
                };
                let role = survey.run(None);
                batch.extend(
                    troubles
                        .is_empty()
                        .then_some((instance, role, first..names.len())),
                );
                troubles.clear();
            }
            game.directory.rank_all(&game.program, &names, &mut ranks);
            for (instance, role, links) in batch.drain(..) {
                self.record(instance, role, &ranks[links]);
            }
        }
    }

    #[inline]
    fn record(&mut self, instance: u32, role: Role, ranks: &[u32]) {
        if let Ok(count) = ranks.len().try_into()
            && !ranks.contains(&UNLISTED)
        {
            let start = self.targets.len() as u32;
            self.targets.extend_from_slice(ranks);
            self.instances[instance as usize] = Knowledge::Surveyed { role, start, count };
        }
    }
}
