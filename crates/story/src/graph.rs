//! The pages that exploring found, and the links between them.

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use crate::column::Column;
use crate::page_set::Pages;
use crate::{Fault, Links, Role, Stop, Story, Text, Unreached};

/// The target of a dead link.
pub(crate) const NOWHERE: u32 = u32::MAX;

/// Pages are numbered in three runs: those met in play, nearest first; those met only by clicking
/// on after an ending; and those that no player can reach.
#[derive(Debug, Default)]
pub struct Graph {
    pub(crate) pages: Pages,
    /// One for each page that was visited, which is all of them unless a limit stopped it.
    pub(crate) roles: Vec<Role>,
    /// For each visited page, where its links end in `targets`.
    pub(crate) link_ends: Column<u32>,
    pub(crate) targets: Column<u32>,
    /// The links of endings met in play, which are followed only when play is exhausted.
    pub(crate) after_endings: BTreeMap<u32, Range<u32>>,
    /// How many of `targets` belong to those endings, and the page whose links follow them.
    pub(crate) after_endings_gap: (u32, u32),
    pub(crate) in_play: u32,
    pub(crate) reachable: u32,
    pub(crate) faults: BTreeMap<Fault, Sighting>,
    pub(crate) unreached: Vec<Unreached>,
    pub(crate) untried: Vec<String>,
    /// A command that races a timer, if a pause before such a one can leave a player stuck.
    pub(crate) slow_trap: Option<String>,
    pub(crate) stop: Option<Stop>,
    parents: OnceCell<Vec<u32>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sighting {
    pub first_page: u32,
    pub pages: usize,
}

/// One step of a path through a story.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Click {
    /// The room that the link is in.
    pub place: String,
    pub label: String,
    pub chance: bool,
}

/// For each page, the pages that link to it.
pub(crate) struct Inbound {
    starts: Vec<u32>,
    sources: Vec<u32>,
}

impl Inbound {
    pub fn of(&self, page: u32) -> &[u32] {
        let page = page as usize;
        &self.sources[self.starts[page] as usize..self.starts[page + 1] as usize]
    }
}

impl Graph {
    /// The limit that ended exploring early, if one did.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// What a player could do that exploring had to leave out.
    pub fn untried(&self) -> &[String] {
        &self.untried
    }

    pub(crate) fn visited(&self) -> u32 {
        self.roles.len() as u32
    }

    pub(crate) fn role(&self, page: u32) -> Role {
        self.roles.get(page as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn link_range(&self, page: u32) -> Range<u32> {
        if page < self.in_play && self.role(page).is_ending() {
            return self.after_endings.get(&page).cloned().unwrap_or_default();
        }
        let (gap, page_after_gap) = self.after_endings_gap;
        let start = (page.checked_sub(1)).map_or(0, |previous| self.link_ends[previous as usize]);
        start + if page == page_after_gap { gap } else { 0 }..self.link_ends[page as usize]
    }

    /// Where the links of a visited page lead, dead links left out.
    #[inline]
    pub(crate) fn successors(&self, page: u32) -> impl Iterator<Item = u32> {
        (self.link_range(page))
            .map(|link| self.targets[link as usize])
            .filter(|&target| target != NOWHERE)
    }

    /// The links from `sources` to the first `pages` pages, turned round.
    pub(crate) fn inbound(
        &self,
        pages: u32,
        sources: impl Iterator<Item = u32> + Clone,
    ) -> Inbound {
        let within = |page| self.successors(page).filter(|&target| target < pages);
        let mut starts = vec![0_u32; pages as usize + 1];
        for page in sources.clone() {
            within(page).for_each(|target| starts[target as usize] += 1);
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut linkers = vec![0; total as usize];
        for page in sources {
            within(page).for_each(|target| {
                starts[target as usize] -= 1;
                linkers[starts[target as usize] as usize] = page;
            });
        }
        Inbound {
            starts,
            sources: linkers,
        }
    }

    /// The page from which a reachable page was first found.
    pub(crate) fn parent(&self, page: u32) -> u32 {
        let parents = self.parents.get_or_init(|| {
            let visited = self.visited().min(self.reachable);
            let in_play = (0..visited.min(self.in_play)).filter(|&p| !self.role(p).is_ending());
            let endings = self.after_endings.keys().copied();
            // Pages were numbered as they were found, so this finds them again in order.
            let mut parents = Vec::with_capacity(self.reachable as usize);
            parents.push(0);
            for source in in_play.chain(endings).chain(self.in_play..visited) {
                for target in self.successors(source) {
                    if target as usize == parents.len() {
                        parents.push(source);
                    }
                }
            }
            parents
        });
        parents[page as usize]
    }

    /// The fewest clicks from the start to a reachable page.
    pub(crate) fn path(&self, story: &mut dyn Story, mut page: u32) -> Vec<Click> {
        let mut clicks = Vec::new();
        while page != 0 {
            let parent = self.parent(page);
            clicks.push(self.click(story, parent, page));
            page = parent;
        }
        clicks.reverse();
        clicks
    }

    fn click(&self, story: &mut dyn Story, from: u32, to: u32) -> Click {
        let (from, to) = (self.pages.get(from), self.pages.get(to));
        let (mut links, mut text) = (Links::default(), Text::default());
        story.links(&from, &mut links);
        story.text(&from, &mut text);
        let choice = (text.choices())
            .filter(|choice| links.target(choice.link) == Some(&to))
            .min_by_key(|choice| choice.chance)
            .expect("a story gives a page the same links each time");
        let mut label = story.typed(choice.label).into_owned();
        if label.is_empty() {
            story.name(&to, &mut label);
        }
        Click {
            place: story.place(&from),
            label,
            chance: choice.chance,
        }
    }

    /// For each page in play, whether a win can follow it. Play stops at an ending, so a link
    /// from a lost game back to the start rescues nobody.
    pub(crate) fn can_win(&self) -> Vec<bool> {
        let pages = 0..self.in_play;
        let mut can_win = Vec::from_iter(pages.clone().map(|page| self.role(page) == Role::Win));
        let is_undecided =
            |can_win: &[bool], page: u32| !can_win[page as usize] && !self.role(page).is_ending();
        // Pages are in order of distance, so a sweep each way settles most of them, and only the links
        // of the rest have to be turned round.
        for page in pages.clone().rev().chain(pages.clone()) {
            if is_undecided(&can_win, page) {
                can_win[page as usize] =
                    self.successors(page).any(|target| can_win[target as usize]);
            }
        }
        let inbound = self.inbound(
            self.in_play,
            pages.clone().filter(|&page| is_undecided(&can_win, page)),
        );
        let mut queue = VecDeque::from_iter(
            pages.filter(|&page| can_win[page as usize] && !inbound.of(page).is_empty()),
        );
        while let Some(page) = queue.pop_front() {
            for &source in inbound.of(page) {
                if !std::mem::replace(&mut can_win[source as usize], true) {
                    queue.push_back(source);
                }
            }
        }
        can_win
    }

    /// Whether everything that a player could do was tried.
    pub(crate) fn is_complete(&self) -> bool {
        self.stop.is_none() && self.untried.is_empty()
    }

    /// For each page in play, whether the game goes on there with no way to win.
    pub(crate) fn stuck(&self) -> Vec<bool> {
        let mut stuck = self.can_win();
        for (stuck, role) in stuck.iter_mut().zip(&self.roles) {
            *stuck = !*stuck && *role == Role::Room;
        }
        stuck
    }
}
