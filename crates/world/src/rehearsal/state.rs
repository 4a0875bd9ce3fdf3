//! States as differences from the start: capturing them in one canonical form, and restoring them.

use oxlair_lang::{Flag, Holder, ObjectId, Value};
use serde::Serialize;

use super::Rehearsal;
use crate::Part;
use crate::db::{Change, Counter, Flags, Object, PropertyId, Timer, Values};
use crate::saving::binary;

/// What restoring a part costs against a quota.
const PART_STEPS: usize = 100;

/// What one [`Part`] holds. Two that play cannot tell apart have the same [`Content::key`].
#[derive(Clone, Debug, Serialize)]
pub struct Content(pub(super) Held);

#[derive(Clone, Debug, Serialize)]
pub(super) enum Held {
    /// With every flag decided, and only the values that differ from their defaults.
    Object(Option<Box<Object>>),
    /// Soonest first, each due after the time that it has left.
    Timers(Vec<Timer>),
    Created(u32),
    /// Whether it was won.
    Ending(Option<bool>),
}

impl Content {
    pub(super) fn ending(won: bool) -> Self {
        Self(Held::Ending(Some(won)))
    }

    pub fn key(&self) -> Vec<u8> {
        binary(self)
    }

    fn object(&self) -> Option<&Object> {
        match &self.0 {
            Held::Object(object) => object.as_deref(),
            _ => None,
        }
    }

    /// [`ObjectId::NOTHING`] for all but an object that exists.
    pub fn location(&self) -> ObjectId {
        self.object().map_or(ObjectId::NOTHING, |it| it.location)
    }

    pub fn name(&self) -> Option<&str> {
        Some(&self.object()?.name)
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        let timer =
            |it: &Timer| size_of::<Timer>() + it.arguments.iter().map(Value::size).sum::<usize>();
        match &self.0 {
            Held::Timers(timers) => timers.iter().map(timer).sum(),
            _ => self.object().map_or(0, |object| object.values.size()),
        }
    }

    /// How many objects or timers it counts.
    pub(super) fn count(&self) -> usize {
        match &self.0 {
            Held::Timers(timers) => timers.len(),
            Held::Created(count) => *count as usize,
            Held::Object(_) | Held::Ending(_) => 0,
        }
    }

    /// Whether the game was won, if it has ended.
    pub fn won(&self) -> Option<bool> {
        match self.0 {
            Held::Ending(won) => won,
            _ => None,
        }
    }
}

/// What an area file leaves on an object for the next load, which no program can reach.
fn is_bookkeeping(property: PropertyId) -> bool {
    property > PropertyId::LOOKVERB && property < PropertyId::FIRST_DEFINED
}

impl Rehearsal {
    /// In the order in which they will run.
    pub(super) fn timers(&self) -> Vec<(u64, Timer)> {
        let db = &self.world.db;
        let mut timers: Vec<_> = (db.numbers(Counter::Timer).into_iter())
            .filter_map(|id| Some((id, db.timer(id)?.clone())))
            .collect();
        timers.sort_by_key(|(id, timer)| (timer.due, *id));
        timers
    }

    pub(super) fn capture(&self, part: Part) -> Content {
        let (db, now) = (&self.world.db, self.world.now);
        let with_time_left = |(_, timer): (u64, Timer)| Timer {
            due: timer.due.saturating_sub(now),
            delay: 0,
            ..timer
        };
        Content(match part {
            Part::Object(id) => Held::Object(db.exists(id).then(|| self.canonical(id).into())),
            Part::Timers => Held::Timers(self.timers().into_iter().map(with_time_left).collect()),
            Part::Created => {
                Held::Created(db.counters()[Counter::Object as usize] as u32 - self.first_created)
            }
            Part::Ending => Held::Ending(None),
        })
    }

    fn canonical(&self, id: ObjectId) -> Object {
        let (db, object) = (&self.world.db, self.world.db.object(id));
        let mut values = Values::default();
        for (property, value) in object.values.iter() {
            let is_default =
                || *property >= PropertyId::FIRST_DEFINED && db.default_for(id, *property) == value;
            if !is_bookkeeping(*property) && !is_default() {
                values.put(*property, Some(value.clone()));
            }
        }
        let decide = |flags: Flags, (_, flag)| flags.with(flag, Some(db.flag(id, flag)));
        Object {
            flags: Flag::all().fold(Flags::default(), decide),
            values,
            ..Object::new(&object.name, object.class, object.location, object.owner)
        }
    }

    /// What the part holds at the start. This may leave the world at its start.
    pub fn beginning(&mut self, part: Part) -> &Content {
        if !self.beginnings.contains_key(&part) {
            self.restore(&[]);
            self.beginnings.insert(part, self.capture(part));
        }
        &self.beginnings[&part]
    }

    /// Puts the world in the state that differs from the start in these parts, which must all
    /// come from one state that play reached.
    pub fn restore(&mut self, state: &[(Part, &Content)]) {
        self.world.db.roll_back(0);
        self.charge(PART_STEPS * state.len());
        let objects = || {
            state.iter().filter_map(|(part, content)| match part {
                Part::Object(id) => Some((*id, content.object())),
                _ => None,
            })
        };
        let existing = || objects().filter_map(|(id, object)| Some((id, object?)));
        // By way of the void, so that nothing is inside itself even for a moment.
        for (id, object) in existing() {
            self.restore_in_void(id, object);
        }
        for (id, object) in existing() {
            self.world.db.change(Change::Location(id, object.location));
        }
        for (_, content) in state {
            match &content.0 {
                Held::Timers(timers) => self.restore_timers(timers),
                Held::Created(count) => {
                    let next = (self.first_created + count).into();
                    self.world.db.change(Change::Counter(Counter::Object, next));
                }
                Held::Object(_) | Held::Ending(_) => {}
            }
        }
        let recycled = || objects().filter(|(_, object)| object.is_none());
        for (id, _) in recycled() {
            self.world.db.change(Change::Location(id, ObjectId::VOID));
        }
        for (id, _) in recycled() {
            self.world.remove_definitions(Holder::Object(id));
            self.world.db.change(Change::Object(id, None));
        }
    }

    fn restore_in_void(&mut self, id: ObjectId, object: &Object) {
        let db = &mut self.world.db;
        let Some(old) = db.find_object(id) else {
            let object = Object {
                location: ObjectId::VOID,
                ..object.clone()
            };
            return db.change(Change::Object(id, Some(object.into())));
        };
        let is_renamed = old.name != object.name;
        let properties = old.values.iter().chain(object.values.iter());
        let properties: Vec<_> = properties.map(|(property, _)| *property).collect();
        for property in properties.into_iter().filter(|&it| !is_bookkeeping(it)) {
            let value = object.values.get(property).cloned();
            db.put_value(Holder::Object(id), property, value);
        }
        if is_renamed {
            db.change(Change::Name(id, object.name.clone()));
        }
        db.change(Change::Flags(id, object.flags));
        if id != ObjectId::VOID {
            db.change(Change::Location(id, ObjectId::VOID));
        }
    }

    fn restore_timers(&mut self, timers: &[Timer]) {
        let db = &mut self.world.db;
        for id in db.numbers(Counter::Timer) {
            db.change(Change::Timer(id, None));
        }
        let first = db.counters()[Counter::Timer as usize];
        for (id, timer) in (first..).zip(timers) {
            db.change(Change::Timer(id, Some(timer.clone().into())));
        }
        db.change(Change::Counter(Counter::Timer, first + timers.len() as u64));
    }

    /// As it is in the state that was last restored.
    pub fn name(&self, object: ObjectId) -> &str {
        self.world.db.name(object)
    }
}
