//! What a running program needs from its surroundings.

use crate::spare::SpareTexts;
use crate::{Attribute, Edit, Flag, Member, ObjectId, Outcome, Stop, StopKind, Value};

pub trait Host {
    /// A point to which `try` can undo the host's changes and messages.
    type Savepoint;

    fn meter(&mut self) -> &mut Meter;
    fn context(&self, which: Context) -> Value;
    fn get(&mut self, object: ObjectId, property: &Member, into: &mut Value) -> Outcome<()>;
    fn attribute(&mut self, object: ObjectId, which: Attribute) -> Outcome<Value>;
    /// For a join, which needs no value made of it.
    fn name(&self, object: ObjectId) -> Outcome<&str>;
    /// For a branch, which needs no value made of it.
    fn flag(&self, object: ObjectId, which: Flag) -> Outcome<bool>;
    fn set(&mut self, object: ObjectId, property: &Member, value: &Value) -> Outcome<()>;
    fn edit(&mut self, object: ObjectId, property: &Member, edit: Edit) -> Outcome<()>;
    fn call(&mut self, object: ObjectId, name: &Member, arguments: &mut [Value]) -> Outcome<Value>;
    /// Runs the host's own built-in, by the number that its scope gave to the compiler.
    fn act(&mut self, builtin: u16, arguments: &mut [Value]) -> Outcome<Value>;
    fn savepoint(&mut self) -> Self::Savepoint;
    fn roll_back(&mut self, to: Self::Savepoint);
}

/// The `$` names that the host fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Player,
    This,
    Dobj,
    Iobj,
    Caller,
    Nothing,
    Verb,
    ArgStr,
    DobjStr,
    PrepStr,
    IobjStr,
}

impl Context {
    pub const NAMES: [(&str, Context); 11] = [
        ("$player", Self::Player),
        ("$this", Self::This),
        ("$dobj", Self::Dobj),
        ("$iobj", Self::Iobj),
        ("$caller", Self::Caller),
        ("$nothing", Self::Nothing),
        ("$verb", Self::Verb),
        ("$argstr", Self::ArgStr),
        ("$dobjstr", Self::DobjStr),
        ("$prepstr", Self::PrepStr),
        ("$iobjstr", Self::IobjStr),
    ];

    pub(crate) fn is_text(self) -> bool {
        use Context::*;
        matches!(self, Verb | ArgStr | DobjStr | PrepStr | IobjStr)
    }
}

/// One for each value of a `u8`, so that indexing needs no bounds check.
pub(crate) type Registers = [Value; 256];

/// Copying, comparing or scanning this many bytes takes about as long as one step.
const BYTES_PER_STEP: usize = 16;

/// The step budget of one transaction, and memory that the machine uses again and again.
#[derive(Default)]
pub struct Meter {
    steps_left: i64,
    pub(crate) spare_registers: Vec<Box<Registers>>,
    pub(crate) spare_texts: SpareTexts,
}

impl Meter {
    pub fn unlimited() -> Self {
        let mut meter = Self::default();
        meter.refill(u64::MAX);
        meter
    }

    pub fn refill(&mut self, steps: u64) {
        self.steps_left = steps.min(i64::MAX as u64) as i64;
    }

    pub fn steps_left(&self) -> u64 {
        self.steps_left.max(0) as u64
    }

    #[inline]
    pub fn charge(&mut self, steps: usize) -> Outcome<()> {
        self.owe(steps);
        if self.steps_left < 0 {
            return Err(Stop::new(StopKind::Exhausted, "it ran out of steps"));
        }
        Ok(())
    }

    #[inline]
    pub fn charge_bytes(&mut self, bytes: usize) -> Outcome<()> {
        self.charge(bytes / BYTES_PER_STEP)
    }

    /// For work that cannot stop half way: the next charge fails instead.
    #[inline]
    pub fn owe(&mut self, steps: usize) {
        self.steps_left -= steps as i64;
    }

    #[inline]
    pub fn owe_bytes(&mut self, bytes: usize) {
        self.owe(bytes / BYTES_PER_STEP);
    }

    pub fn charge_sort(&mut self, items: usize, bytes: usize) -> Outcome<()> {
        let levels = items.max(1).ilog2() as usize;
        self.charge(levels * (items + bytes / BYTES_PER_STEP))
    }
}
