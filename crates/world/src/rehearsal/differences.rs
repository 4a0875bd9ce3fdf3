//! How a part of a state differs from its beginning, in words.

use oxlair_lang::{Flag, Holder, ObjectId, Value};

use super::state::Held;
use super::{Content, Rehearsal};
use crate::Part;
use crate::db::{Object, PropertyId, Timer};

/// One way in which a part is not as it began, in its builder's words.
#[derive(Clone)]
pub struct Difference {
    pub name: String,
    pub before: String,
    pub now: String,
}

impl Rehearsal {
    /// The value of a private property is given only as a number that stands for it.
    pub fn differences(&mut self, part: Part, content: &Content) -> Vec<Difference> {
        let beginning = self.beginning(part).clone();
        self.restore(&[]);
        let difference = |name: &str, before: String, now: String| {
            let name = name.to_owned();
            Vec::from_iter((before != now).then_some(Difference { name, before, now }))
        };
        match (part, &beginning.0, &content.0) {
            (Part::Object(id), Held::Object(Some(before)), Held::Object(Some(now))) => {
                self.object_differences(id, before, now)
            }
            (Part::Object(id), Held::Object(None), Held::Object(Some(now))) => {
                let blank = Object {
                    flags: now.flags,
                    ..Object::new(&now.name, now.class, ObjectId::NOTHING, now.owner)
                };
                self.object_differences(id, &blank, now)
            }
            (_, Held::Object(Some(before)), Held::Object(None)) => {
                let name = format!("{} recycled", before.name);
                difference(&name, "no".into(), "yes".into())
            }
            (_, Held::Timers(before), Held::Timers(now)) => {
                difference("timers", timers_text(before), timers_text(now))
            }
            (_, _, Held::Created(count @ 1..)) => {
                difference("created objects", "no".into(), count.to_string())
            }
            _ => Vec::new(),
        }
    }

    fn object_differences(&self, id: ObjectId, before: &Object, now: &Object) -> Vec<Difference> {
        let db = &self.world.db;
        let subject = match id.0.checked_sub(self.first_created) {
            Some(index) => format!("new {} {}", now.name, index + 1),
            None if id == self.player => "player".to_owned(),
            None => before.name.to_string(),
        };
        let mut differences = Vec::new();
        let mut compare = |field: &str, text: &dyn Fn(&Object) -> String| {
            let (name, before, now) = (format!("{subject}.{field}"), text(before), text(now));
            differences.extend((before != now).then_some(Difference { name, before, now }));
        };
        // Where the player is goes without saying, and is never to blame.
        if id != self.player {
            compare("location", &|it| self.value_text(&it.location.into()));
        }
        compare("name", &|it| it.name.to_string());
        for (name, flag) in Flag::all() {
            compare(name, &|it| self.value_text(&it.flags.is_on(flag).into()));
        }
        let values = before.values.iter().chain(now.values.iter());
        let mut properties: Vec<_> = values.map(|(property, _)| *property).collect();
        properties.sort_unstable();
        properties.dedup();
        for id in properties {
            let property = db.find_property(id);
            let name = match (property, id) {
                (Some(property), _) => &property.name,
                (None, PropertyId::HANDLES) => "handles",
                (None, _) => "lookverb",
            };
            compare(name, &|it| {
                let default = || property.map(|_| db.value(Holder::Class(it.class), id));
                match it.values.get(id).or_else(default) {
                    Some(value) if property.is_some_and(|it| it.private) => self.sealed(value),
                    Some(value) => self.value_text(value),
                    None => "no".into(),
                }
            });
        }
        differences
    }

    fn sealed(&self, value: &Value) -> String {
        let mut secrets = self.secrets.borrow_mut();
        let next = secrets.len() + 1;
        let number = secrets.entry(value.to_string()).or_insert(next);
        format!("(private value {number})")
    }

    fn value_text(&self, value: &Value) -> String {
        match *value {
            Value::Object(id) if id.get() == ObjectId::NOTHING => "no".into(),
            Value::Object(id) if id.get() == self.player => "player".into(),
            Value::Object(id) if self.is_created(id.get()) => "a created object".into(),
            Value::Object(id) => self.world.db.name(id.get()).into(),
            _ if value.size() > BRIEF_BYTES => format!("{} ({})", value.brief(), digest(value)),
            _ => value.to_string(),
        }
    }
}

/// A longer value is cut short, so it needs a digest to differ from its like.
const BRIEF_BYTES: usize = 100;
const DIGESTS: u32 = 999_983;

fn digest(value: &Value) -> u32 {
    let text = value.to_string();
    (text.bytes()).fold(0, |sum, byte| (sum * 257 + u32::from(byte)) % DIGESTS)
}

fn timers_text(timers: &[Timer]) -> String {
    let text = |timer: &Timer| format!("{}() in {} s", timer.function, timer.due as f64 / 1000.0);
    match timers {
        [] => "no".into(),
        _ => timers.iter().map(text).collect::<Vec<_>>().join(" and "),
    }
}
