//! Visiting every page of a story, nearest first.

use std::fmt;
use std::ops::Range;

use crate::graph::{NOWHERE, Sighting};
use crate::page_set::{BATCH, Key, PageSet};
use crate::{Graph, Links, Role, Story, Upcoming};

/// Links are numbered with 32 bits, and one page may add many at once.
const MAX_LINKS: usize = 4_000_000_000;
const PAGES_ANNOUNCED: u32 = 64;
const PAGES_BETWEEN_REPORTS: u32 = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub pages: u32,
    /// In bytes.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            pages: 20_000_000,
            memory: 2 << 30,
        }
    }
}

/// The limit that ended exploring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Pages,
    Memory,
    /// The story's own limit on its work.
    Quota,
}

impl Stop {
    /// The command-line option that sets the limit.
    pub fn option(self) -> Option<&'static str> {
        match self {
            Stop::Pages => Some("--max-states"),
            Stop::Memory => Some("--max-memory"),
            Stop::Quota => None,
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the {} limit", self.option().unwrap_or("quota"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Asides may be left out, and the story is asked what was never reached.
    Proof,
    /// Every page that an output needs.
    Output,
}

/// `progress` is told now and then how many pages were visited and how many found.
pub fn explore(
    story: &mut dyn Story,
    purpose: Purpose,
    limits: Limits,
    progress: &mut dyn FnMut(u32, u32),
) -> Graph {
    let mut graph = explore_once(story, purpose, limits, progress);
    if let Some(race) = story
        .race()
        .filter(|_| purpose == Purpose::Proof && graph.is_complete())
    {
        story.allow_pauses(true);
        let with_pauses = explore_once(story, purpose, limits, progress);
        story.allow_pauses(false);
        graph.weigh_pauses(&with_pauses, race);
    }
    graph
}

fn explore_once(
    story: &mut dyn Story,
    purpose: Purpose,
    limits: Limits,
    progress: &mut dyn FnMut(u32, u32),
) -> Graph {
    let mut explorer = Explorer {
        story,
        limits,
        progress,
        set: PageSet::default(),
        graph: Graph::default(),
        keys: Vec::new(),
        links: match purpose {
            Purpose::Proof => Links::for_proof(),
            Purpose::Output => Links::default(),
        },
    };
    let stop = explorer.run(purpose).err();
    let Explorer { set, mut graph, .. } = explorer;
    graph.in_play = graph.in_play.min(set.pages.len() as u32);
    graph.reachable = graph.reachable.min(set.pages.len() as u32);
    graph.pages = set.pages;
    graph.stop = stop;
    graph.untried = story.untried();
    graph
}

struct Explorer<'a> {
    story: &'a mut dyn Story,
    limits: Limits,
    progress: &'a mut dyn FnMut(u32, u32),
    set: PageSet,
    graph: Graph,
    links: Links,
    /// One for each of `links`.
    keys: Vec<Key>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    InPlay,
    AfterEndings,
    Unreachable,
}

impl Explorer<'_> {
    fn run(&mut self, purpose: Purpose) -> Result<(), Stop> {
        (self.graph.in_play, self.graph.reachable) = (u32::MAX, u32::MAX);
        self.set.number(&self.story.start());
        self.visit_waiting(Stage::InPlay)?;
        self.graph.in_play = self.found();

        self.follow_endings()?;
        self.visit_waiting(Stage::AfterEndings)?;
        self.graph.reachable = self.found();
        if purpose == Purpose::Proof {
            self.graph.unreached = self.story.unreached();
        }

        self.story.listed(&mut |page| _ = self.set.number(page));
        self.visit_waiting(Stage::Unreachable)
    }

    fn found(&self) -> u32 {
        self.set.pages.len() as u32
    }

    fn visit_waiting(&mut self, stage: Stage) -> Result<(), Stop> {
        let mut batch = Vec::new();
        while self.graph.visited() < self.found() {
            self.links.clear();
            batch.clear();
            for page in self.graph.visited()..self.found() {
                let role = self.read(page, stage);
                batch.push((role, self.links.len()));
                if batch.len() + self.links.len() >= BATCH {
                    break;
                }
            }
            self.links.keys(&mut self.keys);
            self.set.warm(&self.keys);
            let mut first = 0;
            for &(role, end) in &batch {
                self.record_links(first..end, stage);
                first = end;
                self.graph.roles.push(role);
                self.graph.link_ends.push(self.graph.targets.len() as u32);
                if self.found() > self.limits.pages && stage != Stage::Unreachable {
                    return Err(Stop::Pages);
                }
            }
            if stage != Stage::Unreachable {
                self.check_limits()?;
            }
        }
        Ok(())
    }

    /// Adds a page's links to the batch, and notes its faults.
    #[inline]
    fn read(&mut self, page: u32, stage: Stage) -> Role {
        if page.is_multiple_of(PAGES_BETWEEN_REPORTS) {
            let found = self.found();
            (self.progress)(page, found);
        }
        if page.is_multiple_of(PAGES_ANNOUNCED) {
            let upcoming = page..self.found().min(page + PAGES_ANNOUNCED);
            self.story.expect(Upcoming(&self.set.pages, upcoming));
        }
        let first = self.links.len();
        let role = self.story.links(&self.set.pages.get(page), &mut self.links);
        while let Some(fault) = self.links.pop_fault() {
            let first = Sighting {
                first_page: page,
                pages: 0,
            };
            self.graph.faults.entry(fault).or_insert(first).pages += 1;
        }
        if stage == Stage::InPlay && role.is_ending() {
            self.links.truncate(first);
        }
        role
    }

    fn follow_endings(&mut self) -> Result<(), Stop> {
        let first = self.graph.targets.len() as u32;
        for page in 0..self.graph.in_play {
            if self.graph.role(page).is_ending() {
                self.check_limits()?;
                let start = self.graph.targets.len() as u32;
                self.links.clear();
                self.story.links(&self.set.pages.get(page), &mut self.links);
                self.links.keys(&mut self.keys);
                self.record_links(0..self.links.len(), Stage::AfterEndings);
                let end = self.graph.targets.len() as u32;
                if start < end {
                    self.graph.after_endings.insert(page, start..end);
                }
                self.graph.after_endings_gap = (end - first, self.graph.in_play);
            }
        }
        Ok(())
    }

    #[inline]
    fn record_links(&mut self, links: Range<usize>, stage: Stage) {
        for link in links {
            let number = self.links.target(link).and_then(|page| match stage {
                // What only an unreachable page links to is not worth making.
                Stage::Unreachable => self.set.find(page),
                _ => Some(self.set.number_by_key(self.keys[link], page)),
            });
            self.graph.targets.push(number.unwrap_or(NOWHERE));
        }
    }

    #[inline]
    fn check_limits(&self) -> Result<(), Stop> {
        if self.found() > self.limits.pages {
            return Err(Stop::Pages);
        }
        if self.story.is_spent() {
            return Err(Stop::Quota);
        }
        let graph = &self.graph;
        // The links count twice, because proving and minimising turn them round.
        let links = 2 * (graph.targets.memory() + graph.link_ends.memory());
        let rest = graph.roles.len() + 64 * (graph.faults.len() + graph.after_endings.len());
        let memory = self.set.memory() + links + rest + self.story.memory();
        if memory > self.limits.memory || graph.targets.len() > MAX_LINKS {
            return Err(Stop::Memory);
        }
        Ok(())
    }
}
