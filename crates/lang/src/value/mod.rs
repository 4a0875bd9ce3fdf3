//! Values. They behave as if copied on every assignment, and are shared until one copy changes.

mod collections;
mod edit;
mod literal;
pub(crate) mod operators;
mod text;
mod types;
mod word;

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use collections::{List, Map};
pub use edit::{Edit, EditKind};
pub use literal::quoted;
pub use text::{Colour, Run, Text, clean, clean_source};
pub use types::Types;
use word::Word;

use crate::{Outcome, fault};

/// Measured as if nothing were shared, since that is what saving or printing a value costs.
pub const MAX_VALUE_BYTES: usize = 16 << 20;
/// Comparing, saving and dropping a value all recurse.
pub const MAX_VALUE_DEPTH: usize = 32;
/// What any value takes before its text or items.
pub(crate) const SLOT_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectId(pub u32);

impl ObjectId {
    pub const VOID: Self = Self(0);
    pub const WIZARD: Self = Self(1);
    /// No object: `#-1`.
    pub const NOTHING: Self = Self(u32::MAX);

    pub fn number(self) -> i64 {
        i64::from(self.0 as i32)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.number())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClassId(pub u32);

impl ClassId {
    pub const ROOT: Self = Self(0);
}

impl fmt::Display for ClassId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "&{}", self.0)
    }
}

/// What properties and programs are defined on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Holder {
    Class(ClassId),
    Object(ObjectId),
}

/// Stored worlds hold this enum by variant position: add to the end only.
///
/// `==` here is exact identity. The language's own is [`Value::equals`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Number(i64),
    /// Always finite.
    Float(Word<f64>),
    Object(Word<ObjectId>),
    Class(Word<ClassId>),
    String(Rc<Text>),
    List(Rc<List>),
    Map(Rc<Map>),
}

impl Default for Value {
    #[inline]
    fn default() -> Self {
        Self::Number(0)
    }
}

impl Value {
    /// `clone_from`, but with no detour through memory for a number that replaces a number.
    #[inline(always)]
    pub fn assign(&mut self, other: &Self) {
        match (self, other) {
            (Self::Number(old), Self::Number(new)) => *old = *new,
            (old, new) => *old = new.clone(),
        }
    }

    /// The expanded size in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        SLOT_BYTES
            + match self {
                Self::String(text) => text.size(),
                Self::List(list) => list.size,
                Self::Map(map) => map.size,
                _ => 0,
            }
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        match self {
            Self::Number(number) => *number != 0,
            Self::Float(float) => float.get() != 0.0,
            Self::Object(object) => object.get().number() > 0,
            Self::Class(class) => class.get().0 != 0,
            Self::String(text) => !text.as_str().is_empty(),
            Self::List(list) => !list.items.is_empty(),
            Self::Map(map) => !map.is_empty(),
        }
    }

    /// Objects and classes count as their numbers.
    #[inline]
    pub fn whole(&self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Object(object) => Some(object.get().number()),
            Self::Class(class) => Some(class.get().0.into()),
            _ => None,
        }
    }

    #[inline]
    pub fn number(&self) -> Outcome<i64> {
        self.whole().map_or_else(|| self.wanted(Types::NUMBER), Ok)
    }

    pub fn float(&self) -> Outcome<f64> {
        match self {
            Self::Float(float) => Ok(float.get()),
            _ => Ok(self.number()? as f64),
        }
    }

    #[inline]
    pub fn object(&self) -> Outcome<ObjectId> {
        match self {
            Self::Object(object) => Ok(object.get()),
            Self::Number(number) => match i32::try_from(*number) {
                Ok(number @ -1..) => Ok(ObjectId(number as u32)),
                _ => fault(format!("there is no object #{number}")),
            },
            _ => self.wanted(Types::OBJECT),
        }
    }

    pub fn class(&self) -> Outcome<ClassId> {
        match self {
            Self::Class(class) => Ok(class.get()),
            Self::Number(number) => u32::try_from(*number)
                .map(ClassId)
                .or_else(|_| fault(format!("there is no class &{number}"))),
            _ => self.wanted(Types::CLASS),
        }
    }

    #[inline]
    pub fn text(&self) -> Outcome<&Rc<Text>> {
        match self {
            Self::String(text) => Ok(text),
            _ => self.wanted(Types::STRING),
        }
    }

    #[inline]
    pub fn str(&self) -> Outcome<&str> {
        Ok(self.text()?.as_str())
    }

    pub fn items(&self) -> Outcome<&[Value]> {
        match self {
            Self::List(list) => Ok(&list.items),
            _ => self.wanted(Types::LIST),
        }
    }

    pub fn map(&self) -> Outcome<&Map> {
        match self {
            Self::Map(map) => Ok(map),
            _ => self.wanted(Types::MAP),
        }
    }

    /// This value as the one type that a property holds.
    #[inline]
    pub fn convert(self, to: Types) -> Outcome<Self> {
        if self.types() == to {
            return Ok(self);
        }
        match to {
            Types::NUMBER => self.number().map(Self::Number),
            Types::FLOAT => self.float().and_then(Self::finite),
            Types::OBJECT => self.object().map(Self::from),
            Types::CLASS => self.class().map(Self::from),
            _ => self.wanted(to),
        }
    }

    pub fn finite(float: f64) -> Outcome<Self> {
        if !float.is_finite() {
            return fault("the result is not a finite number");
        }
        // Adding zero turns -0.0 into 0.0, so that equal floats are stored alike.
        Ok(Self::Float((float + 0.0).into()))
    }

    #[cold]
    pub fn wanted<T>(&self, types: Types) -> Outcome<T> {
        fault(format!("expected {types}, but got {}", self.types()))
    }
}

#[inline]
pub(crate) fn check_size(bytes: usize) -> Outcome<()> {
    if bytes > MAX_VALUE_BYTES {
        return fault(format!("a value cannot pass {} MiB", MAX_VALUE_BYTES >> 20));
    }
    Ok(())
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as i64)
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(truth: bool) -> Self {
        Self::Number(truth.into())
    }
}

impl From<ObjectId> for Value {
    #[inline]
    fn from(object: ObjectId) -> Self {
        Self::Object(object.into())
    }
}

impl From<ClassId> for Value {
    fn from(class: ClassId) -> Self {
        Self::Class(class.into())
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Self::String(Rc::new(text))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Text::from(text).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Text::from(text).into()
    }
}

/// For items that the host made. A program's own go through [`List::build`], which checks limits.
impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Vec<Value> = items.into_iter().map(Into::into).collect();
        Self::List(Rc::new(items.into()))
    }
}
