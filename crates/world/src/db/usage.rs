//! What counts against whose quotas.

use std::rc::Rc;

use oxlair_lang::{Map, ObjectId, Value};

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

impl Object {
    fn payers(&self) -> Option<&Map> {
        self.values.get(PropertyId::PAYERS)?.map().ok()
    }

    /// Whoever pays for this value in its owner's stead.
    #[inline]
    fn other_payer(&self, property: PropertyId) -> Option<ObjectId> {
        let payer = self.payers()?.get(&Value::Number(property.0.into()));
        payer.ok()??.object().ok()
    }

    #[inline]
    pub(super) fn payer(&self, property: PropertyId) -> ObjectId {
        self.other_payer(property).unwrap_or(self.owner)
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

    /// Has a value count against the quota of `payer`, or else of the object's owner.
    pub(super) fn set_payer(
        &mut self,
        id: ObjectId,
        property: PropertyId,
        payer: Option<ObjectId>,
    ) {
        let object = self.object(id);
        if object.other_payer(property) == payer {
            return;
        }
        let others = object.values.iter().filter(|(other, _)| *other != property);
        let others = others.filter_map(|(other, _)| Some((*other, object.other_payer(*other)?)));
        let payers: Vec<_> = (others.chain(payer.map(|payer| (property, payer))))
            .map(|(property, payer)| (Value::Number(property.0.into()), payer.into()))
            .collect();
        let payers = Some(Value::Map(Rc::new(payers.into()))).filter(Value::is_true);
        self.change(Change::Value(id, PropertyId::PAYERS, payers));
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
        let mut bytes = RECORD_BYTES + object.name.len();
        for (property, value) in object.values.iter() {
            match object.other_payer(*property) {
                Some(payer) => paid_by_others.push((payer, value.size())),
                None if *property == PropertyId::PAYERS => {}
                None => bytes += value.size(),
            }
        }
        let usage = Usage {
            objects: way as i64,
            ..Usage::bytes(bytes as i64 * way as i64)
        };
        self.account_for(object.owner, usage);
        for (payer, bytes) in paid_by_others {
            self.account_for(payer, Usage::bytes(bytes as i64 * way as i64));
        }
    }
}
