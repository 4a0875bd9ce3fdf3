//! Changes made in place, inside a value. Each gives back its inverse, so that appending to a
//! large property is undone and saved without a copy.

use std::mem;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::collections::Key;
use super::operators::{Arithmetic, missing_key, position};
use super::{List, Map, SLOT_BYTES, Text, Types, Value, check_size};
use crate::{Meter, Outcome, fault};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// The positions and keys that lead to the part that changes.
    pub path: Vec<Value>,
    pub kind: EditKind,
}

/// Stored worlds hold this enum by variant position: add to the end only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum EditKind {
    /// `+=`, on numbers, strings or lists.
    Add(Value),
    Set(Value, Value),
    Append(Value),
    Insert(Value, Value),
    Remove(Value),
    /// Keeps this many bytes of a string or items of a list.
    Truncate(usize),
    Replace(Value),
}

impl Edit {
    /// Changes nothing if it fails.
    pub fn apply(self, target: &mut Value, meter: &mut Meter) -> Outcome<Edit> {
        let limits = Limits::of(target);
        self.apply_within(target, limits, meter)
    }

    /// Applies an inverse, or an edit that has succeeded once, without asking about limits again.
    pub fn replay(self, target: &mut Value) -> Outcome<Edit> {
        self.apply_within(
            target,
            Limits { size: 0, levels: 0 },
            &mut Meter::unlimited(),
        )
    }

    fn apply_within(self, target: &mut Value, limits: Limits, meter: &mut Meter) -> Outcome<Edit> {
        let (kind, _) = descend(target, &self.path, self.kind, limits, meter)?;
        Ok(Edit {
            path: self.path,
            kind,
        })
    }

    /// What it takes to store.
    pub fn size(&self) -> usize {
        let operands = match &self.kind {
            EditKind::Set(key, value) | EditKind::Insert(key, value) => key.size() + value.size(),
            EditKind::Add(value)
            | EditKind::Append(value)
            | EditKind::Remove(value)
            | EditKind::Replace(value) => value.size(),
            EditKind::Truncate(_) => SLOT_BYTES,
        };
        operands + self.path.iter().map(Value::size).sum::<usize>()
    }
}

/// The size of the whole value, and how many lists and maps lie around the part in hand.
#[derive(Clone, Copy)]
struct Limits {
    size: usize,
    levels: usize,
}

impl Limits {
    #[inline]
    fn of(target: &Value) -> Self {
        Self {
            size: target.size(),
            levels: 0,
        }
    }

    /// Checks that `item` may go into the part in hand, and gives its depth.
    #[inline(always)]
    fn admit(self, item: &Value, meter: &mut Meter) -> Outcome<usize> {
        check_size(self.size + item.size())?;
        item.depth_under(self.levels + 1, meter)
    }
}

/// The inverse, and a bound on the depth of the changed part.
type Applied = Outcome<(EditKind, usize)>;

fn descend(
    target: &mut Value,
    path: &[Value],
    kind: EditKind,
    limits: Limits,
    meter: &mut Meter,
) -> Applied {
    let Some((key, rest)) = path.split_first() else {
        let inverse = apply_here(target, kind, limits, meter)?;
        return Ok((inverse, target.depth_bound()));
    };
    meter.owe_bytes(key.size());
    let (part, size, inner_depth) = match target {
        Value::List(list) => {
            let index = position(key, list.items.len())?;
            let list = own_list(list, meter);
            (
                &mut list.items[index],
                &mut list.size,
                &mut list.inner_depth,
            )
        }
        Value::Map(map) => {
            let map = own_map(map, meter);
            let Some(part) = map.entries.get_mut(&Key::new(key)?) else {
                return missing_key(key);
            };
            (part, &mut map.size, &mut map.inner_depth)
        }
        _ => return target.wanted(Types::COLLECTION),
    };
    let before = part.size();
    let deeper = Limits {
        levels: limits.levels + 1,
        ..limits
    };
    let (inverse, depth) = descend(part, rest, kind, deeper, meter)?;
    *size = *size + part.size() - before;
    *inner_depth = depth.max(*inner_depth);
    Ok((inverse, *inner_depth + 1))
}

fn apply_here(
    target: &mut Value,
    kind: EditKind,
    limits: Limits,
    meter: &mut Meter,
) -> Outcome<EditKind> {
    Ok(match kind {
        EditKind::Add(other) => match target {
            Value::String(_) | Value::List(_) => {
                EditKind::Truncate(extend(target, &other, limits, meter)?)
            }
            _ => {
                let sum = Arithmetic::Add.apply(target, &other)?;
                EditKind::Replace(mem::replace(target, sum))
            }
        },
        EditKind::Set(key, value) => match set(target, &key, value, limits, meter)? {
            Some(old) => EditKind::Set(key, old),
            None => EditKind::Remove(key),
        },
        EditKind::Append(item) => EditKind::Truncate(append(target, item, limits, meter)?),
        EditKind::Insert(at, item) => {
            let length = target.items()?.len();
            let index = position(&at, length + 1)?;
            append(target, item, limits, meter)?;
            shift(target, index, meter, |tail| tail.rotate_right(1));
            EditKind::Remove((index + 1).into())
        }
        EditKind::Remove(key) => remove(target, &key, meter)?,
        EditKind::Truncate(length) => truncate(target, length, meter)?,
        EditKind::Replace(value) => EditKind::Replace(mem::replace(target, value)),
    })
}

/// Gives the length before.
#[inline]
fn extend(target: &mut Value, other: &Value, limits: Limits, meter: &mut Meter) -> Outcome<usize> {
    match (target, other) {
        (Value::String(text), Value::String(more)) => {
            check_size(limits.size + more.size())?;
            meter.owe_bytes(more.size());
            let length = text.as_str().len();
            own_text(text, meter).push(more);
            Ok(length)
        }
        (Value::List(list), Value::List(more)) => {
            check_size(limits.size + more.size)?;
            let depth = other.depth_under(limits.levels, meter)? - 1;
            meter.owe(more.items.len());
            let list = own_list(list, meter);
            list.size += more.size;
            list.inner_depth = list.inner_depth.max(depth);
            list.items.extend_from_slice(&more.items);
            Ok(list.items.len() - more.items.len())
        }
        (Value::String(_), _) => fault(format!(
            "cannot join {} to a string; str() turns it into one",
            other.types()
        )),
        (target, _) => fault(format!(
            "cannot add {} to {}",
            other.types(),
            target.types()
        )),
    }
}

/// Gives the length before.
#[inline(always)]
fn append(target: &mut Value, item: Value, limits: Limits, meter: &mut Meter) -> Outcome<usize> {
    let Value::List(list) = target else {
        return target.wanted(Types::LIST);
    };
    let depth = limits.admit(&item, meter)?;
    let list = own_list(list, meter);
    list.size += item.size();
    list.inner_depth = list.inner_depth.max(depth);
    list.items.push(item);
    Ok(list.items.len() - 1)
}

/// Gives what was there.
#[inline]
fn set(
    target: &mut Value,
    key: &Value,
    value: Value,
    mut limits: Limits,
    meter: &mut Meter,
) -> Outcome<Option<Value>> {
    limits.size += key.size();
    let (depth, added) = (limits.admit(&value, meter)?, value.size());
    let (old, size, inner_depth) = match target {
        Value::List(list) => {
            let index = position(key, list.items.len())?;
            let list = own_list(list, meter);
            let old = mem::replace(&mut list.items[index], value);
            (Some(old), &mut list.size, &mut list.inner_depth)
        }
        Value::Map(map) => {
            meter.owe_bytes(key.size() + MAP_ENTRY_BYTES);
            let map = own_map(map, meter);
            let old = map.entries.insert(Key::new(key)?, value);
            if old.is_none() {
                map.size += key.size();
            }
            (old, &mut map.size, &mut map.inner_depth)
        }
        _ => return target.wanted(Types::COLLECTION),
    };
    *size = *size + added - old.as_ref().map_or(0, Value::size);
    *inner_depth = depth.max(*inner_depth);
    Ok(old)
}

fn remove(target: &mut Value, key: &Value, meter: &mut Meter) -> Outcome<EditKind> {
    if let Value::Map(map) = target {
        meter.owe_bytes(key.size());
        let map = own_map(map, meter);
        let Some((Key(key), old)) = map.entries.remove_entry(&Key::new(key)?) else {
            return Ok(EditKind::Remove(key.clone()));
        };
        map.size -= key.size() + old.size();
        return Ok(EditKind::Set(key, old));
    }
    let length = target.items()?.len();
    let index = position(key, length)?;
    let old = target.items()?[index].clone();
    shift(target, index, meter, |tail| tail.rotate_left(1));
    truncate(target, length - 1, meter)?;
    Ok(EditKind::Insert((index + 1).into(), old))
}

fn shift(target: &mut Value, from: usize, meter: &mut Meter, rotate: fn(&mut [Value])) {
    if let Value::List(list) = target {
        let tail = &mut own_list(list, meter).items[from..];
        meter.owe(tail.len() / 8);
        rotate(tail);
    }
}

fn truncate(target: &mut Value, length: usize, meter: &mut Meter) -> Outcome<EditKind> {
    let tail = match target {
        Value::String(text) => own_text(text, meter).split_off(length).into(),
        Value::List(list) => {
            let list = own_list(list, meter);
            let tail = List::from(list.items.split_off(length.min(list.items.len())));
            list.size -= tail.size;
            Value::List(Rc::new(tail))
        }
        _ => return target.wanted(Types::SEQUENCE),
    };
    Ok(EditKind::Add(tail))
}

/// What growing a hash table costs for each entry, as bytes copied.
const MAP_ENTRY_BYTES: usize = 48;

#[inline]
fn own_text<'a>(text: &'a mut Rc<Text>, meter: &mut Meter) -> &'a mut Text {
    if Rc::strong_count(text) > 1 {
        meter.spare_texts.release(text);
        if Rc::strong_count(text) > 1 {
            meter.owe_bytes(text.size() + 4 * SLOT_BYTES);
        }
    }
    Rc::make_mut(text)
}

#[inline]
fn own_list<'a>(list: &'a mut Rc<List>, meter: &mut Meter) -> &'a mut List {
    if Rc::strong_count(list) > 1 {
        meter.owe(list.items.len() + 4);
    }
    Rc::make_mut(list)
}

#[inline]
fn own_map<'a>(map: &'a mut Rc<Map>, meter: &mut Meter) -> &'a mut Map {
    if Rc::strong_count(map) > 1 {
        meter.owe(map.entries.capacity() + 4);
    }
    Rc::make_mut(map)
}

/// The same edits on a variable, where nothing needs an inverse.
impl Value {
    #[inline]
    pub(crate) fn extend(&mut self, other: &Value, meter: &mut Meter) -> Outcome<()> {
        extend(self, other, Limits::of(self), meter)?;
        meter.charge(0)
    }

    #[inline]
    pub(crate) fn append(&mut self, item: Value, meter: &mut Meter) -> Outcome<()> {
        append(self, item, Limits::of(self), meter)?;
        meter.charge(0)
    }

    #[inline]
    pub(crate) fn set_index(
        &mut self,
        key: &Value,
        value: Value,
        meter: &mut Meter,
    ) -> Outcome<()> {
        set(self, key, value, Limits::of(self), meter)?;
        meter.charge(0)
    }
}
