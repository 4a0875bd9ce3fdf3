//! A state as a row of small numbers: one for each part of the world that play has changed.

use oxlair_story::{push_number, take_number};
use std::collections::BTreeMap;
use std::hash::BuildHasher;

use indexmap::IndexMap;
use oxlair_story::Fact;
use oxlair_world::rehearsal::{Content, Difference, Rehearsal};
use oxlair_world::{ObjectId, Part, Read};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// What keeping one content costs, beyond its key and its values, each with room to spare.
const CONTENT_BYTES: usize = 256;

/// A variable, and which of its contents it is to hold.
pub type Write = (u32, u32);

#[derive(Clone, Default)]
pub struct State {
    /// For each variable, which of its contents it holds. The first is what it began with.
    pub values: Vec<u32>,
    pub moves: Vec<Move>,
}

/// A variable that is not where it began.
#[derive(Clone, Copy)]
pub struct Move {
    pub variable: u32,
    pub from: ObjectId,
    pub to: ObjectId,
}

#[derive(Default)]
struct Variable {
    /// By key.
    contents: IndexMap<Vec<u8>, Content, FxBuildHasher>,
    locations: Vec<ObjectId>,
    /// For as many of the contents as have been asked about.
    differences: Vec<Vec<Difference>>,
    /// The facts that differ among those: each as it began, and whether it is only ever 0 or 1.
    facts: BTreeMap<String, (String, bool)>,
}

impl Variable {
    fn describe_new_contents(&mut self, rehearsal: &mut Rehearsal, part: Part) {
        let is_bit = |value: &str| matches!(value, "0" | "1");
        for content in self.contents[self.differences.len()..].values() {
            let differences = rehearsal.differences(part, content);
            for Difference { name, before, now } in differences.clone() {
                let is_flag = is_bit(&before);
                self.facts.entry(name).or_insert((before, is_flag)).1 &= is_bit(&now);
            }
            self.differences.push(differences);
        }
    }

    fn facts(&self, value: u32) -> impl Iterator<Item = Fact> {
        let differences = &self.differences[value as usize];
        let is_gone =
            self.contents[0].name().is_some() && self.contents[value as usize].name().is_none();
        self.facts.iter().map(move |(name, (before, is_flag))| {
            let now = differences.iter().find(|it| it.name == *name);
            let otherwise = if is_gone { "no" } else { before };
            let value = match (now.map_or(otherwise, |it| &it.now), is_flag) {
                ("0", true) => "no",
                ("1", true) => "yes",
                (value, _) => value,
            };
            Fact {
                name: name.clone(),
                value: value.to_owned(),
            }
        })
    }
}

/// They are found as play goes on, and a new one leaves the meaning of every page as it was.
#[derive(Default)]
pub struct Variables {
    all: IndexMap<Part, Variable, FxBuildHasher>,
    /// Wherever a variable has been.
    places: FxHashSet<ObjectId>,
    /// What has been seen to change for the first time, since this was last emptied.
    pub news: Vec<Read>,
    bytes: usize,
}

impl Variables {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn memory(&self) -> usize {
        self.bytes
    }

    pub fn number(&self, part: Part) -> Option<u32> {
        self.all.get_index_of(&part).map(|number| number as u32)
    }

    pub fn is_place(&self, object: ObjectId) -> bool {
        self.places.contains(&object)
    }

    /// Makes the part a variable, if it is not one. That may put the world back to its start.
    pub fn write(&mut self, rehearsal: &mut Rehearsal, part: Part, content: Content) -> Write {
        let variable = self.number(part).unwrap_or_else(|| {
            let (variable, _) = self.all.insert_full(part, Variable::default());
            self.news.push(Read::Part(part));
            self.keep(variable, rehearsal.beginning(part).clone());
            variable as u32
        });
        (variable, self.keep(variable as usize, content))
    }

    fn keep(&mut self, variable: usize, content: Content) -> u32 {
        let entry = self.all[variable].contents.entry(content.key());
        let value = entry.index();
        if let indexmap::map::Entry::Vacant(vacant) = entry {
            self.bytes += CONTENT_BYTES + 2 * (vacant.key().len() + content.size());
            let location = vacant.insert(content).location();
            self.all[variable].locations.push(location);
            if self.places.insert(location) {
                self.news.push(Read::Contents(location));
            }
        }
        value as u32
    }

    /// Nothing, unless the part is a variable.
    pub fn content(&self, state: &State, part: Part) -> Option<&Content> {
        let (number, _, variable) = self.all.get_full(&part)?;
        Some(&variable.contents[state.values.get(number).map_or(0, |&it| it as usize)])
    }

    /// The parts that are not as they began, in order.
    pub fn changed(&self, values: &[u32]) -> Vec<(Part, &Content)> {
        let mut changed: Vec<_> = (self.all.iter().zip(values))
            .filter(|(_, value)| **value != 0)
            .map(|((part, variable), &value)| (*part, &variable.contents[value as usize]))
            .collect();
        changed.sort_unstable_by_key(|(part, _)| *part);
        changed
    }

    /// The same state, with its created objects numbered as they are in every state like it.
    pub fn renumbered(&mut self, rehearsal: &mut Rehearsal, values: &[u32]) -> Vec<u32> {
        let mut renumbered = Vec::new();
        for (part, content) in rehearsal.renumbered(&self.changed(values)) {
            apply(&mut renumbered, self.write(rehearsal, part, content));
        }
        renumbered
    }

    /// It depends on what the state holds, and not on the order in which states were found.
    pub fn digest(&self, state: &State) -> u64 {
        let held = self.all.iter().zip(&state.values);
        (held.filter(|(_, value)| **value != 0))
            .filter_map(|((part, it), &value)| {
                Some((part, it.contents.get_index(value as usize)?.0))
            })
            .map(|cell| FxBuildHasher.hash_one(FxBuildHasher.hash_one(cell)))
            .fold(0, u64::wrapping_add)
    }

    /// Everything that has been seen to vary, as it is in this state.
    pub fn facts(&mut self, rehearsal: &mut Rehearsal, state: &State) -> Vec<Fact> {
        let mut facts = Vec::new();
        for ((&part, variable), &value) in self.all.iter_mut().zip(&state.values) {
            variable.describe_new_contents(rehearsal, part);
            facts.extend(variable.facts(value));
        }
        facts
    }

    #[inline]
    pub fn decode(&self, mut page: &[u8], state: &mut State) {
        state.values.clear();
        while !page.is_empty() {
            let code = take_number(&mut page);
            match code & 1 {
                0 => state.values.push(code >> 1),
                _ => (state.values).resize(state.values.len() + (code >> 1) as usize, 0),
            }
        }
        state.values.resize(self.all.len(), 0);
        state.moves.clear();
        for (variable, (it, &value)) in (0..).zip(self.all.values().zip(&state.values)) {
            let (from, to) = (it.locations[0], it.locations[value as usize]);
            if from != to {
                state.moves.push(Move { variable, from, to });
            }
        }
    }
}

#[inline]
pub fn apply(values: &mut Vec<u32>, (variable, value): Write) {
    if values.len() <= variable as usize {
        values.resize(variable as usize + 1, 0);
    }
    values[variable as usize] = value;
}

/// An even number is twice a value, and an odd one counts a run of zeros. The last run is left
/// out, so that a page does not depend on how many variables have been found.
#[inline]
pub fn encode(values: &[u32], page: &mut Vec<u8>) {
    let mut zeros = 0;
    for &value in values {
        if value == 0 {
            zeros += 1;
            continue;
        }
        if zeros > 0 {
            push_number(page, std::mem::take(&mut zeros) << 1 | 1);
        }
        push_number(page, value << 1);
    }
}
