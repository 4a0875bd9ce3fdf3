//! The rooms of an output, numbered.

use crate::column::Column;
use crate::graph::NOWHERE;
use crate::minimize::equivalent_pages;
use crate::page_set::{BATCH, Key, Pages};
use crate::{Graph, Limits, Links, Role, Story, Text};

/// Room 0 is the start, and the rest follow in the story's own order.
#[derive(Debug)]
pub struct Contents {
    /// The page that each room shows.
    pages: Pages,
    roles: Vec<Role>,
    /// Where each room's links start in `targets`, and where the last room's end.
    link_starts: Vec<u32>,
    targets: Column<u32>,
}

impl Contents {
    /// Every page of a graph that was explored to the end, for output.
    pub fn whole(story: &dyn Story, graph: Graph) -> Self {
        let classes = (0..graph.visited()).collect();
        Self::of_classes(story, graph, classes)
    }

    /// What [`Contents::whole`] would give, without exploring. `None` unless the story lists all of
    /// its pages, has no fault and keeps within `limits`, so that it does not matter who can reach what.
    pub fn listed(story: &mut dyn Story, limits: Limits) -> Option<Self> {
        let mut is_any_listed = false;
        story.listed(&mut |_| is_any_listed = true);
        let start = is_any_listed.then(|| story.start())?;
        let (mut pages, mut room_of_rank) = (Pages::default(), Vec::new());
        pages.push(Key::new(&start, start.len()), &start);
        let start_rank = story.rank(&start);
        story.listed(&mut |page| {
            let rank = story.rank(page);
            room_of_rank.resize(rank as usize, NOWHERE);
            if rank == start_rank {
                room_of_rank.push(0);
            } else {
                room_of_rank.push(pages.len() as u32);
                pages.push(Key::new(page, page.len()), page);
            }
        });
        let room_of = |rank: u32| {
            room_of_rank
                .get(rank as usize)
                .copied()
                .filter(|&room| room != NOWHERE)
        };
        room_of(start_rank).filter(|_| pages.len() <= limits.pages as usize)?;

        let mut contents = Self {
            roles: Vec::with_capacity(pages.len()),
            link_starts: Vec::with_capacity(pages.len() + 1),
            targets: Column::default(),
            pages,
        };
        contents.link_starts.push(0);
        let (mut links, mut ranks) = (Links::default(), Vec::new());
        let rooms = contents.pages.len() as u32;
        for room in 0..rooms {
            links.clear();
            contents
                .roles
                .push(story.links(&contents.pages.get(room), &mut links));
            for target in links.targets() {
                ranks.push(story.rank(target?));
            }
            let end = u32::try_from(contents.targets.len() + ranks.len()).ok()?;
            contents.link_starts.push(end);
            if !links.faults().is_empty() || contents.targets.memory() > limits.memory {
                return None;
            }
            // Many at a time, so that the cache misses overlap.
            if ranks.len() >= BATCH || room + 1 == rooms {
                for rank in ranks.drain(..) {
                    contents.targets.push(room_of(rank)?);
                }
            }
        }
        Some(contents)
    }

    /// Only the reachable pages, with one room for all that no player could tell apart.
    pub fn minimal(story: &mut dyn Story, graph: Graph) -> Self {
        let classes = equivalent_pages(story, &graph);
        Self::of_classes(story, graph, classes)
    }

    fn of_classes(story: &dyn Story, graph: Graph, classes: Vec<u32>) -> Self {
        assert!(graph.stop.is_none(), "only a whole story has contents");
        let rank = |page| u64::from(story.rank(&graph.pages.get(page))) << 32 | u64::from(page);
        let mut order: Vec<u64> = (1..classes.len() as u32).map(rank).collect();
        order.sort_unstable();
        let mut pages = Vec::new();
        let mut room_of_class = vec![NOWHERE; classes.len()];
        for page in std::iter::once(0).chain(order.into_iter().map(|ranked| ranked as u32)) {
            let room = &mut room_of_class[classes[page as usize] as usize];
            if *room == NOWHERE {
                *room = pages.len() as u32;
                pages.push(page);
            }
        }
        let rooms =
            Vec::from_iter((classes.into_iter()).map(|class| room_of_class[class as usize]));
        // Exploring's order is not the output's. Tight loops rearrange it with their cache misses overlapping.
        let ranges = Vec::from_iter(pages.iter().map(|&page| graph.link_range(page)));
        let link_ends = ranges.iter().scan(0, |end, links| {
            *end += links.len() as u32;
            Some(*end)
        });
        let link_starts = std::iter::once(0).chain(link_ends).collect();
        let targets = (ranges.into_iter().flatten()).map(|link| {
            *rooms
                .get(graph.targets[link as usize] as usize)
                .unwrap_or(&NOWHERE)
        });
        Self {
            targets: targets.collect(),
            link_starts,
            roles: pages.iter().map(|&page| graph.role(page)).collect(),
            pages: graph.pages.select(&pages),
        }
    }

    pub fn rooms(&self) -> u32 {
        self.roles.len() as u32
    }

    pub fn role(&self, room: u32) -> Role {
        self.roles[room as usize]
    }

    /// The room that each of this room's links leads to, or none for a dead link.
    #[inline]
    pub fn targets(&self, room: u32) -> impl Iterator<Item = Option<u32>> {
        (self.link_starts[room as usize]..self.link_starts[room as usize + 1])
            .map(|link| Some(self.targets[link as usize]).filter(|&target| target != NOWHERE))
    }

    /// Replaces `text` with the room's.
    pub fn text(&self, story: &mut dyn Story, room: u32, text: &mut Text) {
        text.clear();
        story.text(&self.pages.get(room), text);
    }

    /// Appends the room's name.
    pub fn name(&self, story: &mut dyn Story, room: u32, name: &mut String) {
        story.name(&self.pages.get(room), name);
    }
}
