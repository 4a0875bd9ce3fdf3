//! Remembering what a command did, for every state that it could not have told from the one in
//! which it ran.
//!
//! A command that read only the lamp and the room does the same wherever the key is. So each
//! result is filed in a decision tree under what was read, and most links cost a few look-ups.

use oxlair_world::{ObjectId, Read};

use crate::state::{State, Variables};

pub const VARIABLES_PER_ANSWER: usize = u64::BITS as usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    /// What does this variable hold?
    Value(u32),
    /// Which of the variables from the `first` on have come into the place, or gone from it?
    Inside { place: ObjectId, first: u32 },
}

impl Question {
    /// What has never varied needs no asking, and goes to `assume` instead.
    pub fn all_for(
        reads: &[Read],
        variables: &Variables,
        state: &State,
        mut assume: impl FnMut(Read),
    ) -> Vec<Self> {
        let mut questions = Vec::new();
        let known = state.values.len() as u32;
        let mut ask = |question| {
            if !questions.contains(&question) {
                questions.push(question);
            }
        };
        for &read in reads {
            match read {
                Read::Part(part)
                    if let Some(it) = variables.number(part)
                        && it < known =>
                {
                    ask(Self::Value(it))
                }
                Read::Contents(place) if variables.is_place(place) => {
                    let firsts = (0..known).step_by(VARIABLES_PER_ANSWER);
                    firsts.for_each(|first| ask(Self::Inside { place, first }));
                }
                _ => assume(read),
            }
        }
        questions
    }

    /// A variable that is found later does not change it.
    #[inline]
    fn answer(self, state: &State) -> u64 {
        match self {
            Self::Value(variable) => state.values[variable as usize].into(),
            Self::Inside { place, first } => state.moves.iter().fold(0, |moved, it| {
                let bit = it.variable.wrapping_sub(first) as usize;
                match bit < VARIABLES_PER_ANSWER && (it.from == place || it.to == place) {
                    true => moved | 1 << bit,
                    false => moved,
                }
            }),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tree {
    #[default]
    Empty,
    Fork(u32),
    Leaf(u32),
}

/// Most have one branch, and lie next to the fork that it leads to.
struct Fork {
    question: Question,
    first: (u64, Tree),
    /// In order of answer.
    others: Vec<(u64, Tree)>,
}

impl Fork {
    #[inline]
    fn branch(&self, state: &State) -> Tree {
        let answer = self.question.answer(state);
        if self.first.0 == answer {
            return self.first.1;
        }
        let found = self.others.binary_search_by_key(&answer, |it| it.0);
        found.map_or(Tree::Empty, |index| self.others[index].1)
    }
}

/// The forks of any number of trees.
#[derive(Default)]
pub struct Forest {
    forks: Vec<Fork>,
    later_branches: usize,
}

impl Forest {
    #[inline]
    pub fn find(&self, mut tree: Tree, state: &State) -> Option<u32> {
        loop {
            match tree {
                Tree::Empty => return None,
                Tree::Leaf(leaf) => return Some(leaf),
                Tree::Fork(fork) => tree = self.forks[fork as usize].branch(state),
            }
        }
    }

    /// What is left of the tree for every state that answers the `settled` questions as this does.
    /// The tree must have a leaf for this state.
    pub fn prune(&self, mut tree: Tree, state: &State, settled: &[Question]) -> Tree {
        while let Tree::Fork(fork) = tree
            && let fork = &self.forks[fork as usize]
            && settled.contains(&fork.question)
        {
            tree = fork.branch(state);
        }
        tree
    }

    /// Files `leaf` under the state's answers to the questions, in place of any that is there.
    pub fn file(
        &mut self,
        root: &mut Tree,
        state: &State,
        mut questions: Vec<Question>,
        leaf: u32,
    ) {
        let (mut tree, mut last_fork) = (*root, None);
        while let Tree::Fork(fork) = tree {
            let fork = &self.forks[*last_fork.insert(fork as usize)];
            questions.retain(|question| *question != fork.question);
            tree = fork.branch(state);
        }
        let mut rest = Tree::Leaf(leaf);
        for question in questions.into_iter().rev() {
            self.forks.push(Fork {
                question,
                first: (question.answer(state), rest),
                others: Vec::new(),
            });
            rest = Tree::Fork(self.forks.len() as u32 - 1);
        }
        let Some(fork) = last_fork.map(|fork| &mut self.forks[fork]) else {
            return *root = rest;
        };
        let answer = fork.question.answer(state);
        match fork.others.binary_search_by_key(&answer, |it| it.0) {
            _ if fork.first.0 == answer => fork.first.1 = rest,
            Ok(index) => fork.others[index].1 = rest,
            Err(index) => {
                fork.others.insert(index, (answer, rest));
                self.later_branches += 1;
            }
        }
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.forks) + 3 * self.later_branches * size_of::<(u64, Tree)>()
    }
}
