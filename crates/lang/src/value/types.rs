//! Sets of types: what a value is, what an expression may be, what a parameter takes.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{ClassId, ObjectId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Types(u8);

impl Types {
    /// The result of a built-in that gives no value.
    pub const NONE: Self = Self(0);
    pub const NUMBER: Self = Self(1);
    pub const FLOAT: Self = Self(2);
    pub const OBJECT: Self = Self(4);
    pub const CLASS: Self = Self(8);
    pub const STRING: Self = Self(16);
    pub const LIST: Self = Self(32);
    pub const MAP: Self = Self(64);
    pub const ANY: Self = Self(127);
    pub const NUMERIC: Self = Self::NUMBER.or(Self::FLOAT);
    pub const SEQUENCE: Self = Self::STRING.or(Self::LIST);
    pub const COLLECTION: Self = Self::LIST.or(Self::MAP);
    pub const SIZED: Self = Self::SEQUENCE.or(Self::MAP);

    pub const NAMES: [(&str, Types); 7] = [
        ("number", Self::NUMBER),
        ("float", Self::FLOAT),
        ("string", Self::STRING),
        ("object", Self::OBJECT),
        ("class", Self::CLASS),
        ("list", Self::LIST),
        ("map", Self::MAP),
    ];

    pub fn named(name: &str) -> Option<Self> {
        let (_, types) = Self::NAMES.iter().find(|(known, _)| *known == name)?;
        Some(*types)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMES
            .into_iter()
            .filter_map(move |(name, types)| self.overlaps(types).then_some(name))
    }

    #[must_use]
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[must_use]
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Numbers serve as objects, classes and floats; objects and classes serve as numbers.
    #[inline]
    pub fn accepts(self, given: Self) -> bool {
        let numbered = Self::OBJECT.or(Self::CLASS);
        self.overlaps(given)
            || (self.overlaps(numbered.or(Self::FLOAT)) && given.overlaps(Self::NUMBER))
            || (self.overlaps(Self::NUMBER) && given.overlaps(numbered))
    }

    /// The default of a property that was defined without one.
    pub fn empty_value(self) -> Value {
        match self {
            Self::FLOAT => Value::Float(0.0.into()),
            Self::OBJECT => ObjectId::NOTHING.into(),
            Self::CLASS => ClassId::ROOT.into(),
            Self::STRING => Value::String(Rc::default()),
            Self::LIST => Value::List(Rc::default()),
            Self::MAP => Value::Map(Rc::default()),
            _ => Value::Number(0),
        }
    }
}

impl Value {
    /// The bits are in the order of the variants, which makes this one shift.
    #[inline]
    pub fn types(&self) -> Types {
        let bit = match self {
            Self::Number(_) => 0,
            Self::Float(_) => 1,
            Self::Object(_) => 2,
            Self::Class(_) => 3,
            Self::String(_) => 4,
            Self::List(_) => 5,
            Self::Map(_) => 6,
        };
        Types(1 << bit)
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NONE => f.write_str("no value"),
            Self::ANY => f.write_str("any value"),
            Self::OBJECT => f.write_str("an object"),
            _ => write!(f, "a {}", self.names().collect::<Vec<_>>().join(" or ")),
        }
    }
}
