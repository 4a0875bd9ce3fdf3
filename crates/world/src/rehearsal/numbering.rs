//! The numbers of created objects, which tell no two states apart.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;
use oxlair_lang::{Map, ObjectId, Value};

use super::state::Held;
use super::{Content, Rehearsal};
use crate::Part;
use crate::db::{Object, Timer};

/// How many numbers are skipped before the first created object. A program may keep an object as a
/// number or inside a string, and a number like these is not there for any other reason.
pub(super) const NUMBERS_SKIPPED: u32 = 7_318_429;

impl Rehearsal {
    pub(super) fn is_created(&self, object: ObjectId) -> bool {
        object != ObjectId::NOTHING && object.0 >= self.first_created
    }

    /// The same state with its created objects numbered without gaps. They keep their order, which
    /// contents show, and one that is recycled keeps a number for as long as anything refers to it.
    pub fn renumbered(&self, state: &[(Part, &Content)]) -> Vec<(Part, Content)> {
        let counted = state.iter().find(|(part, _)| *part == Part::Created);
        let count = counted.map_or(0, |(_, content)| content.count() as u32);
        let created = self.first_created..self.first_created + count;
        let mentioned = RefCell::new(BTreeSet::new());
        let noting = Renumbering {
            created: created.clone(),
            new_number: &|number| {
                mentioned.borrow_mut().insert(number);
                number
            },
        };
        noting.state(state, 0);
        let numbers: HashMap<_, _> = mentioned.take().into_iter().zip(created.clone()).collect();
        let closing_gaps = Renumbering {
            created,
            new_number: &|number| numbers[&number],
        };
        closing_gaps.state(state, numbers.len() as u32)
    }
}

struct Renumbering<'a> {
    created: Range<u32>,
    new_number: &'a dyn Fn(u32) -> u32,
}

impl Renumbering<'_> {
    fn state(&self, state: &[(Part, &Content)], count: u32) -> Vec<(Part, Content)> {
        let part = |&(part, content): &(Part, &Content)| match (part, &content.0) {
            (Part::Object(id), Held::Object(held)) => (
                Part::Object(self.id(id)),
                Held::Object(held.as_deref().map(|it| self.object(it))),
            ),
            (_, Held::Timers(timers)) => {
                let timers = timers.iter().map(|it| self.timer(it));
                (part, Held::Timers(timers.collect()))
            }
            (_, Held::Created(_)) => (part, Held::Created(count)),
            (_, held) => (part, held.clone()),
        };
        let parts = state.iter().map(part);
        parts.map(|(part, held)| (part, Content(held))).collect()
    }

    /// None unless it is the number of a created object.
    fn number(&self, number: impl TryInto<u32>) -> Option<u32> {
        let number = number.try_into().ok()?;
        (self.created.contains(&number)).then(|| (self.new_number)(number))
    }

    fn id(&self, id: ObjectId) -> ObjectId {
        self.number(id.0).map_or(id, ObjectId)
    }

    fn timer(&self, timer: &Timer) -> Timer {
        Timer {
            object: self.id(timer.object),
            arguments: timer.arguments.iter().map(|it| self.value(it)).collect(),
            ..timer.clone()
        }
    }

    fn object(&self, object: &Object) -> Box<Object> {
        let mut copy = Box::new(object.clone());
        copy.location = self.id(object.location);
        if let Cow::Owned(name) = self.text(&object.name) {
            copy.name = name.as_str().into();
        }
        for (property, value) in object.values.iter() {
            copy.values.put(*property, Some(self.value(value)));
        }
        copy
    }

    fn value(&self, value: &Value) -> Value {
        match value {
            Value::Object(id) => self.id(id.get()).into(),
            Value::Number(number) if let Some(new) = self.number(*number) => {
                Value::Number(new.into())
            }
            Value::Float(float) if let Some(new) = self.number(float.get() as i64) => {
                Value::Float((f64::from(new) + float.get().fract()).into())
            }
            Value::String(text) if let Cow::Owned(new) = self.text(text.as_str()) => new.into(),
            Value::List(list) => list.items().iter().map(|it| self.value(it)).collect(),
            Value::Map(map) => {
                let pair = |(key, value)| (self.value(key), self.value(value));
                let pairs: Vec<_> = map.sorted().into_iter().map(pair).collect();
                Value::Map(Rc::new(Map::from(pairs)))
            }
            _ => value.clone(),
        }
    }

    /// Borrowed if no number in it changes. One may run straight on from another.
    fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let width = self.created.start.ilog10() as usize + 1;
        let (mut changed, mut digits) = (Cow::from(text), 0);
        for (end, byte) in (1..).zip(text.bytes()) {
            digits = if byte.is_ascii_digit() { digits + 1 } else { 0 };
            if digits >= width
                && let Ok(old) = text[end - width..end].parse::<u32>()
                && let Some(new) = self.number(old)
            {
                digits = 0;
                if new != old {
                    (changed.to_mut()).replace_range(end - width..end, &new.to_string());
                }
            }
        }
        changed
    }
}
