//! A parsed dungeon. Its parts live in a few flat lists and refer to each other by index, so that
//! a million rooms cost no more allocations than one.

use std::cell::RefCell;
use std::ops::Range;

use oxlair_story::Role;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cycles::Cycles;
use crate::memory::reserve_times;
use crate::scan::At;
use crate::states::{State, States};

pub type ExprId = u32;
pub type SetId = u32;
pub type ListId = u32;
pub type WordId = u32;

#[derive(Default)]
pub struct Program {
    pub states: States,
    pub forms: Vec<Form>,
    pub rooms: Vec<Room>,
    /// How many branches there would be if no room shared its form.
    pub branches_in_rooms: usize,
    pub steps: Vec<Step>,
    pub links: Vec<Link>,
    pub branches: Vec<Branch>,
    pub parts: Vec<Part>,
    pub expressions: Vec<Expr>,
    pub expression_places: Vec<At>,
    pub sets: Vec<Set>,
    pub lists: Vec<List>,
    pub words: Vec<Box<str>>,
    pub word_ids: FxHashMap<Box<str>, WordId>,
    /// The steps of each header and item text.
    pub blurbs: Vec<Range<u32>>,
    pub cycles: RefCell<Cycles>,
}

/// A room as it was parsed. Rooms of one shape share this.
pub struct Form {
    pub name: Phrase,
    pub name_at: At,
    pub lists: Range<ListId>,
    pub steps: Range<u32>,
    pub branches: Range<u32>,
    /// Whether it has `X=?`, so that each instance exists in any state.
    pub is_open: bool,
}

/// A room as it was written. It has one instance for each row of its lists.
#[derive(Clone, Copy)]
pub struct Room {
    pub form: u32,
    /// Of its shape, or [`UNSHARED`].
    pub occurrence: u32,
    pub first_instance: u32,
    pub rows: u32,
    /// From the number of one of its form's branches, to its number among those of all rooms.
    pub branch_shift: u32,
}

pub const UNSHARED: u32 = u32::MAX;

impl Room {
    pub fn instances(&self) -> Range<u32> {
        self.first_instance..self.first_instance + self.rows
    }
}

/// A room's variable, and its value in each row.
pub struct List {
    pub name: At,
    pub values: Values,
    pub holds_states: bool,
}

pub enum Values {
    /// `X=?`.
    Any,
    CountingFrom(i64),
    Listed(Vec<Item>),

    /// One expression of other variables, for every row.
    Each(ExprId),
}

#[derive(Clone, Copy)]
pub enum Item {
    Known(Value),
    Computed(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// A declared state is simply its number.
    Number(i64),
    Derived(State),
    Word(WordId),
}

#[derive(Clone, Copy)]
pub enum Step {
    Text(At),
    Show(ExprId),
    Newline,
    Link(u32),
    /// `.RINDEX`, which is a link too.
    RoomNumber(u32),
    Branch(u32),
    Jump(u32),
    RandomStart,
    RandomOr,
    RandomEnd,
    Ending(Role),
}

/// One arm of a conditional.
pub struct Branch {
    /// `None` for `#else`.
    pub condition: Option<ExprId>,
    /// The step to go on from if the condition is false.
    pub otherwise: u32,
    /// The step after the `#endif`.
    pub end: u32,
    pub at: At,
    pub first_step: u32,
}

pub struct Link {
    pub target: Phrase,
    /// Empty to show the target's name.
    pub label: Phrase,
    pub at: At,
    /// `{{Goto}}` also takes a room's number.
    pub by_number: bool,
    /// The target is a name that no state affects, a hyphen, and then one expression.
    pub ends_in_state: bool,
}

/// Text on one line, perhaps with values in it.
#[derive(Clone, Copy)]
pub enum Phrase {
    Literal(At),
    Parts { start: u32, end: u32 },
}

impl Phrase {
    pub const EMPTY: Self = Self::Literal(At { start: 0, end: 0 });

    pub fn is_empty(self) -> bool {
        matches!(self, Self::Literal(at) if at.is_empty())
    }
}

#[derive(Clone, Copy)]
pub enum Part {
    Text(At),
    Space,
    Show { value: ExprId, is_state: bool },
}

/// A tag or a variable of the state.
#[derive(Clone, Copy)]
pub enum Named {
    Fixed(u32),
    /// By the word that a room's variable holds.
    ByWord(ExprId),
}

#[derive(Clone, Copy)]
pub enum Expr {
    Number(i64),
    Word(WordId),
    /// The variable of `X=?`.
    CurrentState,
    Variable(ListId),
    /// What this room has in a gap of its shape.
    Filling {
        index: u32,
        is_number: bool,
    },
    Not(ExprId),
    Negate(ExprId),
    Binary(Operator, ExprId, ExprId),
    /// Equality where either side may be a word or a derived state.
    Same(ExprId, ExprId),
    Member(ExprId, SetId),
    List(SetId),
    Inventory(ExprId),
    Permutation {
        number: ExprId,
        length: ExprId,
        member: ExprId,
    },
    RoomNumber(Phrase),
    Error(Phrase),
    WithTag {
        state: ExprId,
        tag: Named,
        present: bool,
    },
    Assign {
        state: ExprId,
        variable: Named,
        value: ExprId,
        adds: bool,
    },
    Get {
        state: ExprId,
        variable: Named,
    },
    /// Stands in for something that was reported when it was parsed.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

/// A state expression.
pub enum Set {
    One(ExprId),
    Known(Box<(Vec<Value>, FxHashSet<Value>)>),
    Range(ExprId, ExprId),
    /// `%with` or `%without`. With no tags it is `%all`.
    Tagged {
        tags: Vec<Named>,
        present: bool,
    },
    Map {
        of: SetId,
        pairs: Vec<(ExprId, ExprId)>,
    },
    Both(SetId, SetId),
    Either(SetId, SetId),
    Except(SetId, SetId),
    Joined(Vec<SetId>),
}

impl Program {
    pub fn reserve_times(&mut self, times: usize) {
        reserve_times(&mut self.forms, times);

        reserve_times(&mut self.parts, times);
        reserve_times(&mut self.steps, times);
        reserve_times(&mut self.links, times);
        reserve_times(&mut self.branches, times);
        reserve_times(&mut self.expressions, times);
        reserve_times(&mut self.expression_places, times);
    }

    pub fn word(&mut self, word: &str) -> WordId {
        if let Some(&id) = self.word_ids.get(word) {
            return id;
        }
        let id = self.words.len() as u32;
        self.words.push(word.into());
        self.word_ids.insert(word.into(), id);
        id
    }

    pub fn parts_of(&self, phrase: Phrase) -> impl Iterator<Item = Part> {
        let (literal, parts) = match phrase {
            Phrase::Literal(at) => (Some(Part::Text(at)), 0..0),
            Phrase::Parts { start, end } => (None, start as usize..end as usize),
        };
        literal.into_iter().chain(self.parts[parts].iter().copied())
    }

    pub fn state_value(&self, state: State) -> Value {
        match self.states.is_declared(state) {
            true => Value::Number(state as i64),
            false => Value::Derived(state),
        }
    }
}
