//! What one command does, in every state that it cannot tell apart.

use std::rc::Rc;

use oxlair_world::rehearsal::{Race, Take};

use crate::state::{State, Write, apply};

#[derive(Default, PartialEq, Eq, Hash)]
pub struct Outcome {
    /// More than one if it takes luck. None if it changes nothing.
    pub branches: Vec<Branch>,
    /// What it says instead, if that is worth showing.
    pub remark: Saying,
    /// Among the surveyor's failures.
    pub faults: Vec<u32>,
    /// The falls of the dice that start a timer while another runs, even if they change nothing.
    pub races: Vec<(Branch, Race)>,
}

impl Outcome {
    pub fn is_only_words(&self) -> bool {
        self.branches.is_empty() && self.faults.is_empty() && self.races.is_empty()
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Branch {
    pub writes: Vec<Write>,
    pub renumbers: bool,
    pub says: Saying,
}

impl Branch {
    #[inline]
    pub fn apply(&self, state: &State, values: &mut Vec<u32>) {
        values.clone_from(&state.values);
        self.writes.iter().for_each(|&write| apply(values, write));
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Saying {
    pub lines: Vec<Box<str>>,
    /// Whether the first line is all in bold.
    pub has_title: bool,
}

impl Saying {
    pub fn of(take: &Take) -> Self {
        let is_bold = |line: &Rc<oxlair_world::Text>| line.runs().all(|run| run.bold);
        Self {
            lines: take.lines.iter().map(|line| line.as_str().into()).collect(),
            has_title: take.lines.first().is_some_and(is_bold),
        }
    }

    pub fn bytes(&self) -> usize {
        self.lines.iter().map(|line| 32 + line.len()).sum()
    }
}
