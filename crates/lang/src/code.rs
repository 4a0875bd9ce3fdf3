//! Compiled programs: instructions for a register machine. They are never stored.

use crate::template::Template;
use crate::value::operators::{Arithmetic, Comparison};
use crate::{Attribute, Context, Flag, Member, Value};

pub(crate) type Register = u8;

/// Depends on the source and its bindings alone, so no change to a world outdates it.
#[derive(Debug, Default)]
pub struct Code {
    pub(crate) ops: Vec<Op>,
    /// The source line of each instruction.
    pub(crate) lines: Vec<u32>,
    pub(crate) constants: Vec<Value>,
    pub(crate) members: Vec<Member>,
    pub(crate) templates: Vec<Template>,
    pub(crate) registers: usize,
    /// The commands or sayings that its author offers as samples of free text.
    pub examples: Vec<String>,
}

impl Code {
    /// The host's built-ins that it mentions, by their places in the host's table.
    pub fn acts(&self) -> impl Iterator<Item = u16> {
        self.ops.iter().filter_map(|op| match op {
            Op::Act { index, .. } | Op::ActOnJoin { index, .. } => Some(*index),
            _ => None,
        })
    }

    /// Those of them whose result matters beyond whether it is zero.
    pub fn acts_for_value(&self) -> impl Iterator<Item = u16> {
        (0..self.ops.len()).filter_map(|at| match self.ops[at..] {
            [Op::Act { to, .. }, Op::JumpIf { test, .. }, ..] if test == to => None,
            [
                Op::Act { to, .. },
                Op::Number { value: 0, .. },
                Op::Compare { a, .. },
                ..,
            ] if a == to => None,
            [Op::Act { index, .. }, ..] => Some(index),
            _ => None,
        })
    }

    /// Whether it names a defined property or function of this name, on any object.
    pub fn mentions(&self, name: &str) -> bool {
        self.members.iter().any(|member| member.name == name)
    }

    pub fn reads(&self, context: Context) -> bool {
        (self.ops.iter()).any(|op| matches!(op, Op::Context { which, .. } if *which == context))
    }

    /// Those that are written in it.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.constants.iter().flat_map(Value::str)
    }

    /// Whether it can set a property or call another program.
    pub fn sets_or_calls(&self) -> bool {
        let reaches_out = |op: &Op| {
            matches!(
                op,
                Op::Set { .. } | Op::EditProperty { .. } | Op::Call { .. }
            )
        };
        self.ops.iter().any(reaches_out)
    }
}

/// Which [`crate::EditKind`] to build from the operands that follow an edit's path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EditOp {
    Add,
    Set,
    Append,
    Insert,
    Remove,
}

/// An instruction that reads a row of registers from `first` on also empties them: a copy left
/// behind would keep a list shared, and make its next update a copy too.
#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub(crate) enum Op {
    Number { to: Register, value: i32 },
    Constant { to: Register, index: u32 },
    Context { to: Register, which: Context },
    Copy { to: Register, from: Register },
    Move { to: Register, from: Register },
    Clear { register: Register },

    Add { to: Register, a: Register, b: Register },
    Subtract { to: Register, a: Register, b: Register },
    Multiply { to: Register, a: Register, b: Register },
    Divide { to: Register, a: Register, b: Register },
    Remainder { to: Register, a: Register, b: Register },
    AddNumber { to: Register, a: Register, b: i32 },
    MultiplyNumber { to: Register, a: Register, b: i32 },
    RemainderNumber { to: Register, a: Register, b: i32 },
    Compare { to: Register, a: Register, b: Register, how: Comparison },
    Truth { to: Register, from: Register },

    Join { to: Register, template: u32 },
    NewList { to: Register },
    NewMap { to: Register },
    Index { to: Register, container: Register, key: Register },
    Append { list: Register, item: Register },
    SetIndex { container: Register, key: Register, value: Register },
    Edit { target: Register, first: Register, depth: u8, op: EditOp },

    Get { to: Register, object: Register, member: u16 },
    Attribute { to: Register, object: Register, which: Attribute },
    /// Empties `value`.
    Set { object: Register, value: Register, member: u16 },
    EditProperty { object: Register, first: Register, depth: u8, op: EditOp, member: u16 },
    Call { to: Register, object: Register, first: Register, count: u8, member: u16 },
    Builtin { to: Register, first: Register, count: u8, index: u16 },
    Act { to: Register, first: Register, count: u8, index: u16 },
    /// A built-in that takes one string and gives nothing, as most that send a line do.
    ActOnJoin { index: u16, template: u32 },

    /// Only loops jump backward, and they pay for the distance.
    Jump { target: u32 },
    JumpIf { test: Register, truth: bool, target: u32 },
    JumpIfFlag { object: Register, flag: Flag, truth: bool, target: u32 },
    /// A loop has three registers from `base`: its counter, its limit or list, and its variable.
    RangeStart { base: Register, exit: u32 },
    RangeNext { base: Register, body: u32 },
    EachStart { base: Register, exit: u32 },
    EachNext { base: Register, body: u32 },
    Try { problem: Register, handler: u32 },
    EndTry,
    Return { value: Register },
    End,
}

impl Op {
    pub(crate) fn arithmetic(how: Arithmetic, to: Register, a: Register, b: Register) -> Self {
        match how {
            Arithmetic::Add => Self::Add { to, a, b },
            Arithmetic::Subtract => Self::Subtract { to, a, b },
            Arithmetic::Multiply => Self::Multiply { to, a, b },
            Arithmetic::Divide => Self::Divide { to, a, b },
            Arithmetic::Remainder => Self::Remainder { to, a, b },
        }
    }

    /// The shorter form for a small constant on the right, where there is one.
    pub(crate) fn with_number(how: Arithmetic, to: Register, a: Register, b: i32) -> Option<Self> {
        match how {
            Arithmetic::Add => Some(Self::AddNumber { to, a, b }),
            Arithmetic::Subtract => Some(Self::AddNumber {
                to,
                a,
                b: b.checked_neg()?,
            }),
            Arithmetic::Multiply => Some(Self::MultiplyNumber { to, a, b }),
            Arithmetic::Remainder => Some(Self::RemainderNumber { to, a, b }),
            Arithmetic::Divide => None,
        }
    }
}
