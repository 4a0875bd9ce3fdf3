//! What a file said of a class or object when it was last loaded, by field.

use std::rc::Rc;

use hashbrown::HashMap;
use oxlair_lang::{Map, Value};

/// Each field is taken out as the file is found to say it again, which leaves those it has dropped.
#[derive(Default)]
pub(super) struct Earlier(Vec<(Value, Option<Value>)>);

pub(super) fn text_of(field: &Value) -> &str {
    field.str().unwrap_or_default()
}

impl Earlier {
    pub fn of(loaded: Option<&Value>) -> Self {
        let fields = loaded.and_then(|loaded| loaded.map().ok());
        let fields = fields.map(Map::sorted).unwrap_or_default().into_iter();
        Self(Vec::from_iter(
            fields.map(|(field, value)| (field.clone(), Some(value.clone()))),
        ))
    }

    pub fn take(&mut self, name: &str) -> Option<Value> {
        let at = self.0.binary_search_by(|(it, _)| text_of(it).cmp(name));
        self.0[at.ok()?].1.take()
    }

    /// The names of those not yet taken that pass the test, in order.
    pub fn dropped(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let left = self.0.iter().filter(|(_, value)| value.is_some());
        let names = left.map(|(field, _)| text_of(field));
        names.filter(|it| is_wanted(it)).map(Into::into).collect()
    }
}

/// Every object has much the same fields, so all share one copy of each name.
#[derive(Default)]
pub(super) struct FieldNames(HashMap<String, Value>);

impl FieldNames {
    pub fn get(&mut self, name: &str) -> Value {
        let shared = self.0.entry_ref(name).or_insert_with(|| name.into());
        shared.clone()
    }
}

/// As it is stored, unless it is empty.
pub(super) fn record(fields: Vec<(Value, Value)>) -> Option<Value> {
    (!fields.is_empty()).then(|| Value::Map(Rc::new(fields.into())))
}
