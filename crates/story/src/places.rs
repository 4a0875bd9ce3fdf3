//! A story's rooms with their states folded together, for drawing a map.

use rustc_hash::FxHashMap;

use crate::{Graph, Role, Story};

#[derive(Debug)]
pub struct Places {
    /// The start comes first, and the rest in the order in which players meet them.
    pub places: Vec<Place>,
    pub passages: Vec<Passage>,
}

/// A flag is set if it is true of the room in any state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub name: String,
    pub pages: usize,
    pub reachable: bool,
    pub wins: bool,
    pub loses: bool,
    /// A click that ends all hope of winning, without ending the game, arrives here.
    pub trap: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passage {
    pub from: usize,
    pub to: usize,
    /// In some state, going this way leaves the player stuck.
    pub fatal: bool,
}

impl Places {
    pub fn of(story: &mut dyn Story, graph: &Graph) -> Self {
        let provable = graph.is_complete() && story.about().marks_a_win;
        let stuck = if provable { graph.stuck() } else { Vec::new() };
        let is_stuck = |page: u32| stuck.get(page as usize) == Some(&true);

        let mut places: Vec<Place> = Vec::new();
        let mut numbers = FxHashMap::default();
        let mut place_of = Vec::new();
        for (page, &role) in (0..).zip(&graph.roles) {
            if role == Role::Aside {
                place_of.push(None);
                continue;
            }
            let name = story.place(&graph.pages.get(page));
            let number = *numbers.entry(name).or_insert_with_key(|name| {
                places.push(Place {
                    name: name.clone(),
                    ..Place::default()
                });
                places.len() as u32 - 1
            });
            let place = &mut places[number as usize];
            place.pages += 1;
            place.reachable |= page < graph.reachable;
            place.wins |= role == Role::Win;
            place.loses |= role == Role::Lose;
            place_of.push(Some(number));
        }

        let place_of = |page: u32| Some((*place_of.get(page as usize)?)? as usize);
        let mut passages = FxHashMap::default();
        for page in 0..graph.visited() {
            let Some(from) = place_of(page) else { continue };
            // What an unreachable state of a room would offer is no part of the game.
            if page >= graph.reachable && places[from].reachable {
                continue;
            }
            let hopeful = page < graph.in_play && graph.role(page) == Role::Room && !is_stuck(page);
            // A link in an inventory is a way out of each room that offers the inventory.
            let is_aside = |&page: &u32| graph.role(page) == Role::Aside;
            let asides = graph.successors(page).filter(is_aside);
            for target in graph
                .successors(page)
                .chain(asides.flat_map(|it| graph.successors(it)))
            {
                let Some(to) = place_of(target) else { continue };
                let fatal = hopeful && is_stuck(target);
                places[to].trap |= fatal;
                if from != to {
                    *passages.entry((from, to)).or_insert(false) |= fatal;
                }
            }
        }
        let mut passages: Vec<Passage> = (passages.into_iter())
            .map(|((from, to), fatal)| Passage { from, to, fatal })
            .collect();
        passages.sort_unstable_by_key(|passage| (passage.from, passage.to));
        Self { places, passages }
    }
}
