//! Small payloads, widened so that every [`Value`](super::Value) is a tag and one whole word.
//!
//! The compiler then keeps a value in two registers. With payloads of mixed kinds it copies values
//! through memory instead, and the processor stalls on nearly every copy.

use std::fmt;
use std::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{ClassId, ObjectId};

/// Stored and shown as the `T` that it holds.
#[derive(Clone, Copy, PartialEq)]
pub struct Word<T>(u64, PhantomData<T>);

pub trait Packed: Copy {
    fn pack(self) -> u64;
    fn unpack(bits: u64) -> Self;
}

impl<T: Packed> Word<T> {
    #[inline]
    pub fn get(self) -> T {
        T::unpack(self.0)
    }
}

impl<T: Packed> From<T> for Word<T> {
    #[inline]
    fn from(payload: T) -> Self {
        Self(payload.pack(), PhantomData)
    }
}

impl Packed for f64 {
    #[inline]
    fn pack(self) -> u64 {
        self.to_bits()
    }

    #[inline]
    fn unpack(bits: u64) -> Self {
        Self::from_bits(bits)
    }
}

impl Packed for ObjectId {
    #[inline]
    fn pack(self) -> u64 {
        self.0.into()
    }

    #[inline]
    fn unpack(bits: u64) -> Self {
        Self(bits as u32)
    }
}

impl Packed for ClassId {
    #[inline]
    fn pack(self) -> u64 {
        self.0.into()
    }

    #[inline]
    fn unpack(bits: u64) -> Self {
        Self(bits as u32)
    }
}

impl<T: Packed + fmt::Debug> fmt::Debug for Word<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

impl<T: Packed + Serialize> Serialize for Word<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl<'de, T: Packed + Deserialize<'de>> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::from)
    }
}
