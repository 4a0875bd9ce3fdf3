//! Lists and maps. Each keeps its expanded size and depth, so limits cost nothing to check.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize, Serializer};

use super::{MAX_VALUE_DEPTH, ObjectId, SLOT_BYTES, Value, check_size};
use crate::{Meter, Outcome, fault};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<Value>")]
pub struct List {
    pub(super) items: Vec<Value>,
    pub(super) size: usize,
    /// Of the deepest item that it ever held.
    pub(super) inner_depth: usize,
}

impl List {
    pub fn build(items: Vec<Value>, meter: &mut Meter) -> Outcome<Value> {
        meter.charge(items.len())?;
        let mut inner_depth = 0;
        for item in &items {
            inner_depth = inner_depth.max(item.depth_under(1, meter)?);
        }
        let list = Self {
            inner_depth,
            ..items.into()
        };
        check_size(list.size)?;
        Ok(Value::List(Rc::new(list)))
    }

    #[inline]
    pub fn of_objects(objects: impl Iterator<Item = ObjectId>, capacity: usize) -> Value {
        let mut items = Vec::with_capacity(capacity);
        objects.for_each(|object| items.push(object.into()));
        let size = items.len() * SLOT_BYTES;
        Value::List(Rc::new(Self {
            items,
            size,
            inner_depth: 0,
        }))
    }

    #[inline]
    pub fn items(&self) -> &[Value] {
        &self.items
    }
}

impl From<Vec<Value>> for List {
    fn from(items: Vec<Value>) -> Self {
        let (mut size, mut inner_depth) = (0, 0);
        for item in &items {
            size += item.size();
            inner_depth = item.depth_bound().max(inner_depth);
        }
        Self {
            items,
            size,
            inner_depth,
        }
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl Serialize for List {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.items.serialize(serializer)
    }
}

/// Always read in key order, so that a map is its entries and not their history.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<(Value, Value)>")]
pub struct Map {
    pub(super) entries: HashMap<Key, Value>,
    pub(super) size: usize,
    pub(super) inner_depth: usize,
}

/// A string or a whole number. An object is the same key as its number.
#[derive(Clone, Debug)]
pub(super) struct Key(pub(super) Value);

impl Key {
    #[inline]
    pub(super) fn new(value: &Value) -> Outcome<Self> {
        match value {
            Value::Float(_) | Value::List(_) | Value::Map(_) => {
                fault(format!("{} cannot be a key of a map", value.types()))
            }
            _ => Ok(Self(value.clone())),
        }
    }

    #[inline]
    fn order(&self) -> (&str, bool, i64) {
        match &self.0 {
            Value::String(text) => (text.as_str(), true, 0),
            other => ("", false, other.whole().unwrap_or(0)),
        }
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match &self.0 {
            Value::String(text) => text.as_str().hash(hasher),
            other => hasher.write_i64(other.whole().unwrap_or(0)),
        }
    }
}

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Value::Number(a), Value::Number(b)) => a == b,
            _ => self.order() == other.order(),
        }
    }
}

impl Eq for Key {}

impl Map {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Outcome<Option<&Value>> {
        Ok(self.entries.get(&Key::new(key)?))
    }

    /// Numbers first, then strings.
    pub fn sorted(&self) -> Vec<(&Value, &Value)> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_unstable_by_key(|(key, _)| key.order());
        entries
            .into_iter()
            .map(|(key, value)| (&key.0, value))
            .collect()
    }

    pub fn keys(&self, meter: &mut Meter) -> Outcome<Value> {
        Ok(self
            .charged_sorted(meter)?
            .map(|(key, _)| key.clone())
            .collect())
    }

    pub fn values(&self, meter: &mut Meter) -> Outcome<Value> {
        Ok(self
            .charged_sorted(meter)?
            .map(|(_, value)| value.clone())
            .collect())
    }

    fn charged_sorted(&self, meter: &mut Meter) -> Outcome<impl Iterator<Item = (&Value, &Value)>> {
        // An emptied table is still walked whole.
        meter.charge_bytes(self.entries.capacity())?;
        meter.charge_sort(
            self.len(),
            self.entries.keys().map(|key| key.0.size()).sum(),
        )?;
        Ok(self.sorted().into_iter())
    }
}

impl From<Vec<(Value, Value)>> for Map {
    fn from(pairs: Vec<(Value, Value)>) -> Self {
        let entries: HashMap<_, _> = pairs.into_iter().map(|(k, v)| (Key(k), v)).collect();
        Self {
            size: entries.iter().map(|(k, v)| k.0.size() + v.size()).sum(),
            inner_depth: entries.values().map(Value::depth_bound).max().unwrap_or(0),
            entries,
        }
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.sorted() == other.sorted()
    }
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.sorted().serialize(serializer)
    }
}

impl Value {
    #[inline]
    pub(super) fn depth_bound(&self) -> usize {
        match self {
            Self::List(list) => list.inner_depth + 1,
            Self::Map(map) => map.inner_depth + 1,
            _ => 0,
        }
    }

    fn exact_depth(&self) -> usize {
        let inner = match self {
            Self::List(list) => list.items.iter().map(Self::exact_depth).max(),
            Self::Map(map) => map.entries.values().map(Self::exact_depth).max(),
            _ => return 0,
        };
        inner.unwrap_or(0) + 1
    }

    /// A bound on this value's depth, if it may be put inside `levels` lists or maps.
    #[inline(always)]
    pub(crate) fn depth_under(&self, levels: usize, meter: &mut Meter) -> Outcome<usize> {
        match self.depth_bound() {
            depth if depth + levels <= MAX_VALUE_DEPTH => Ok(depth),
            _ => self.exact_depth_under(levels, meter),
        }
    }

    /// The bound does not fall when items are removed.
    #[cold]
    fn exact_depth_under(&self, levels: usize, meter: &mut Meter) -> Outcome<usize> {
        meter.owe_bytes(self.size());
        let depth = self.exact_depth();
        if depth + levels > MAX_VALUE_DEPTH {
            return fault(format!(
                "lists and maps cannot nest more than {MAX_VALUE_DEPTH} deep"
            ));
        }
        Ok(depth)
    }
}
