//! What counts against whose quotas.

use std::rc::Rc;

use oxlair_lang::{ObjectId, Value};

use super::indexes::Way;
use super::{Change, Database, Object, PropertyId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub objects: i64,
    pub bytes: i64,
    pub timers: i64,
}

/// Charged for any record, beyond its text and values.
pub(super) const RECORD_BYTES: usize = 128;
/// Classes and programs carry tables of names, and compiled code.
pub(super) const DEFINITION_BYTES: usize = 1024;

impl Usage {
    pub(super) fn bytes(bytes: i64) -> Self {
        Self {
            bytes,
            ..Self::default()
        }
    }
}

/// The part of a value that somebody other than its object's owner pays for.
#[derive(Clone, Copy, PartialEq)]
struct Share {
    payer: ObjectId,
    /// The owner still pays up to this size.
    beyond: usize,
}

impl Share {
    fn of(self, size: usize) -> i64 {
        size.saturating_sub(self.beyond) as i64
    }

    fn stored(self) -> Value {
        let parts = [self.payer.into(), Value::Number(self.beyond as i64)];
        parts.into_iter().collect()
    }
}

impl Object {
    #[inline]
    fn share(&self, property: PropertyId) -> Option<Share> {
        let shares = self.values.get(PropertyId::PAYERS)?.map().ok()?;
        let stored = shares.get(&Value::Number(property.0.into())).ok()??;
        let [payer, beyond] = stored.items().ok()? else {
            return None;
        };
        Some(Share {
            payer: payer.object().ok()?,
            beyond: beyond.number().ok()? as usize,
        })
    }
}

impl Database {
    pub fn usage(&self, owner: ObjectId) -> Usage {
        self.usage.get(&owner).copied().unwrap_or_default()
    }

    /// The owners whose usage has changed since [`Self::forget_growth`], with what it was.
    pub fn growth(&self) -> impl Iterator<Item = (ObjectId, Usage)> {
        self.usage_before
            .iter()
            .map(|(owner, usage)| (*owner, *usage))
    }

    #[inline]
    pub fn forget_growth(&mut self) {
        if !self.usage_before.is_empty() {
            self.usage_before.clear();
        }
    }

    /// For a value that grows from `size`. `payer` answers for all but what the owner already pays
    /// for, and with none the owner answers for the whole.
    pub(super) fn set_payer(
        &mut self,
        id: ObjectId,
        property: PropertyId,
        payer: Option<ObjectId>,
        size: usize,
    ) {
        let object = self.object(id);
        let old = object.share(property);
        let beyond = old.map_or(size, |old| old.beyond.min(size));
        let share = payer.map(|payer| Share { payer, beyond });
        if share == old {
            return;
        }
        let others = object.values.iter().filter(|(other, _)| *other != property);
        let others = others.filter_map(|(other, _)| Some((*other, object.share(*other)?)));
        let payers: Vec<_> = (others.chain(share.map(|share| (property, share))))
            .map(|(property, share)| (Value::Number(property.0.into()), share.stored()))
            .collect();
        let payers = Some(Value::Map(Rc::new(payers.into()))).filter(Value::is_true);
        self.change(Change::Value(id, PropertyId::PAYERS, payers));
    }

    /// For a value whose size has changed.
    #[inline]
    pub(super) fn account_for_value(
        &mut self,
        id: ObjectId,
        property: PropertyId,
        before: usize,
        after: usize,
    ) {
        if before == after {
            return;
        }
        let object = &self.objects[id.0].object;
        let (owner, mut growth) = (object.owner, after as i64 - before as i64);
        if let Some(share) = object.share(property) {
            let theirs = share.of(after) - share.of(before);
            self.account_for(share.payer, Usage::bytes(theirs));
            growth -= theirs;
        }
        self.account_for(owner, Usage::bytes(growth));
    }

    pub(super) fn account_for(&mut self, owner: ObjectId, more: Usage) {
        if more != Usage::default() {
            let usage = self.usage.entry(owner).or_default();
            self.usage_before.entry(owner).or_insert(*usage);
            usage.objects += more.objects;
            usage.bytes += more.bytes;
            usage.timers += more.timers;
        }
    }

    pub(super) fn account_for_object(&mut self, id: ObjectId, way: Way) {
        let (object, mut paid_by_others) = (self.object(id), Vec::new());
        let mut bytes = (RECORD_BYTES + object.name.len()) as i64;
        for (property, value) in object.values.iter() {
            if *property != PropertyId::PAYERS {
                bytes += value.size() as i64;
            }
            if let Some(share) = object.share(*property) {
                let theirs = share.of(value.size());
                paid_by_others.push((share.payer, theirs));
                bytes -= theirs;
            }
        }
        let usage = Usage {
            objects: way as i64,
            ..Usage::bytes(bytes * way as i64)
        };
        self.account_for(object.owner, usage);
        for (payer, bytes) in paid_by_others {
            self.account_for(payer, Usage::bytes(bytes * way as i64));
        }
    }
}
