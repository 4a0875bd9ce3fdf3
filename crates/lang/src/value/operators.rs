//! Arithmetic, comparison and indexing, for the cases that the machine does not do inline.

use std::cmp::Ordering;

use unicode_segmentation::UnicodeSegmentation;

use super::{Types, Value};
use crate::{Meter, Outcome, fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Arithmetic {
    #[inline(always)]
    pub(crate) fn on_numbers(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => (b != 0).then(|| a.wrapping_rem(b)),
        }
    }

    pub(crate) fn apply(self, a: &Value, b: &Value) -> Outcome<Value> {
        let (x, y) = (a.float()?, b.float()?);
        if y == 0.0 && matches!(self, Self::Divide | Self::Remainder) {
            return fault("division by zero");
        }
        if let (Some(a), Some(b)) = (a.whole(), b.whole()) {
            return self
                .on_numbers(a, b)
                .map_or_else(overflow, |n| Ok(n.into()));
        }
        Value::finite(match self {
            Self::Add => x + y,
            Self::Subtract => x - y,
            Self::Multiply => x * y,
            Self::Divide => x / y,
            Self::Remainder => x % y,
        })
    }
}

pub(crate) fn overflow<T>() -> Outcome<T> {
    fault("the result does not fit in a 64-bit number")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    #[inline(always)]
    pub(crate) fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }

    pub(crate) fn apply(self, a: &Value, b: &Value, meter: &mut Meter) -> Outcome<bool> {
        meter.charge_bytes(a.size().min(b.size()))?;
        Ok(match self {
            Self::Equal => a.equals(b),
            Self::Unequal => !a.equals(b),
            _ => self.holds(a.compare(b)?),
        })
    }
}

impl Value {
    /// The language's `==`: an object equals its number, and style does not count.
    pub fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::String(a), Self::String(b)) => a.as_str() == b.as_str(),
            (Self::List(a), Self::List(b)) => {
                a.items.len() == b.items.len()
                    && a.items.iter().zip(&b.items).all(|(a, b)| a.equals(b))
            }
            (Self::Map(a), Self::Map(b)) => {
                let is_in_b =
                    |(key, a): (_, &Value)| b.entries.get(key).is_some_and(|b| a.equals(b));
                a.len() == b.len() && a.entries.iter().all(is_in_b)
            }
            _ => self.compare_numeric(other) == Some(Ordering::Equal),
        }
    }

    /// Lists compare item by item, so that pairs sort by their first.
    pub(crate) fn compare(&self, other: &Self) -> Outcome<Ordering> {
        match (self, other) {
            (Self::String(a), Self::String(b)) => Ok(a.as_str().cmp(b.as_str())),
            (Self::List(a), Self::List(b)) => {
                for (a, b) in a.items.iter().zip(&b.items) {
                    let order = a.compare(b)?;
                    if order.is_ne() {
                        return Ok(order);
                    }
                }
                Ok(a.items.len().cmp(&b.items.len()))
            }
            _ => self.compare_numeric(other).map_or_else(
                || {
                    fault(format!(
                        "cannot order {} and {}",
                        self.types(),
                        other.types()
                    ))
                },
                Ok,
            ),
        }
    }

    fn compare_numeric(&self, other: &Self) -> Option<Ordering> {
        // Beyond 2^53 the float is rounded, and only whole numbers can break the tie.
        let mixed = |float: f64, whole: i64| {
            let order = float.total_cmp(&(whole as f64));
            order.then((float as i128).cmp(&whole.into()))
        };
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => Some(a.get().total_cmp(&b.get())),
            (Self::Float(a), b) => Some(mixed(a.get(), b.whole()?)),
            (a, Self::Float(b)) => Some(mixed(b.get(), a.whole()?).reverse()),
            (a, b) => Some(a.whole()?.cmp(&b.whole()?)),
        }
    }

    #[inline]
    pub(crate) fn index(&self, key: &Self, meter: &mut Meter) -> Outcome<Self> {
        match self {
            Self::List(list) => Ok(list.items[position(key, list.items.len())?].clone()),
            Self::Map(map) => {
                meter.charge_bytes(key.size())?;
                map.get(key)?.cloned().map_or_else(|| missing_key(key), Ok)
            }
            Self::String(text) => {
                let characters = characters(text.as_str(), meter)?;
                Ok(characters[position(key, characters.len())?].into())
            }
            _ => self.wanted(Types::SIZED),
        }
    }
}

/// What a reader would count as characters: an accent stays with its letter.
pub(crate) fn characters<'a>(text: &'a str, meter: &mut Meter) -> Outcome<Vec<&'a str>> {
    if text.is_ascii() {
        meter.charge(text.len() / 2)?;
        return Ok((0..text.len()).map(|at| &text[at..=at]).collect());
    }
    meter.charge(text.len() * 3)?;
    Ok(text.graphemes(true).collect())
}

/// Positions count from 1, or back from -1.
#[inline]
pub(crate) fn position(key: &Value, length: usize) -> Outcome<usize> {
    let number = key.number()?;
    let from_zero = if number < 0 {
        length as i64 + number
    } else {
        number - 1
    };
    match usize::try_from(from_zero) {
        Ok(index) if index < length => Ok(index),
        _ if length == 0 => fault(format!("there is no position {number}: it is empty")),
        _ => fault(format!(
            "there is no position {number}: they run from 1 to {length}"
        )),
    }
}

pub(crate) fn missing_key<T>(key: &Value) -> Outcome<T> {
    fault(format!("the map has no key {}", key.brief()))
}
