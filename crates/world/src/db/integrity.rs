//! Building a database from stored records, which nothing vouches for until they are checked.

use std::rc::Rc;

use oxlair_lang::{ClassId, Holder, ObjectId, Value};

use super::indexes::Way;
use super::*;

/// Records as they arrive, in any order, with no indexes yet.
#[derive(Default)]
pub(crate) struct Records(Database);

impl Records {
    pub fn counters(&mut self) -> &mut Counters {
        &mut self.0.counters
    }

    pub fn meta(&mut self, meta: Meta) {
        self.0.meta = meta.into();
    }

    pub fn object(&mut self, number: u32, object: Object) {
        self.0.objects.insert(number, object.into());
    }

    pub fn values(&mut self, object: ObjectId) -> Option<&mut Values> {
        Some(&mut self.0.objects.get_mut(object.0)?.object.values)
    }

    pub fn class(&mut self, number: u32, class: Class) {
        self.0.classes.insert(number, class.into());
    }

    pub fn property(&mut self, number: u32, property: Property) {
        self.0.properties.insert(number, property);
    }

    pub fn program(&mut self, number: u32, program: Program) {
        self.0.programs.insert(number, program.into());
    }

    pub fn account(&mut self, number: u32, account: Account) {
        self.0.accounts.insert(ObjectId(number), account.into());
    }

    pub fn timer(&mut self, number: u64, timer: Timer) {
        self.0.timers.insert(number, timer);
    }

    pub fn into_database(self) -> Result<Database, String> {
        let mut db = self.0;
        db.check_integrity()?;
        for number in db.classes.numbers() {
            db.index_class(ClassId(number), Way::In);
        }
        for number in db.properties.numbers() {
            db.index_property(PropertyId(number), &db.properties[number].clone(), Way::In);
        }
        for number in db.programs.numbers() {
            db.index_program(ProgramId(number), &Rc::clone(&db.programs[number]), Way::In);
        }
        db.refresh_inherited(ClassId::ROOT);
        let objects = db.objects.numbers();
        for &number in &objects {
            db.index_place(ObjectId(number), Way::In);
            db.index_values(ObjectId(number));
            db.index_object(ObjectId(number), Way::In);
            db.review_hearing(ObjectId(number));
        }
        let timers = std::mem::take(&mut db.timers);
        timers
            .iter()
            .for_each(|(id, timer)| db.index_timer(*id, timer, Way::In));
        db.timers = timers;
        Ok(db)
    }
}

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}

impl Database {
    /// Checks everything that the rest of the crate takes for granted about the records.
    pub fn check_integrity(&self) -> Result<(), String> {
        let has_roots = self.exists(ObjectId::VOID) && self.exists(ObjectId::WIZARD);
        ensure(
            has_roots && self.find_class(ClassId::ROOT).is_some(),
            || "#0, #1 or &0 is missing".into(),
        )?;
        for (id, class) in self.classes() {
            let top = self.lineage(Holder::Class(id)).take(MAX_CLASS_DEPTH).last();
            let is_rooted = top == Some(Holder::Class(ClassId::ROOT))
                && self.class(ClassId::ROOT).parent.is_none();
            ensure(is_rooted, || format!("class {id} does not descend from &0"))?;
            self.check_owner_and_values(Holder::Class(id), class.owner, &class.values)?;
        }
        for (id, object) in self.objects() {
            ensure(self.find_class(object.class).is_some(), || {
                format!("the class of {id} is missing")
            })?;
            let outermost = self.containers(id).take(MAX_CONTAINMENT_DEPTH).last();
            let expected = (id != ObjectId::VOID).then_some(ObjectId::VOID);
            ensure(outermost == expected, || {
                format!("{id} is not inside the void")
            })?;
            self.check_owner_and_values(Holder::Object(id), object.owner, &object.values)?;
        }
        for (number, property) in self.properties.iter() {
            ensure(self.holder_exists(property.holder), || {
                format!("property {number} belongs to nothing")
            })?;
        }
        for (number, program) in self.programs.iter() {
            let is_whole = self.holder_exists(program.holder) && !program.names().is_empty();
            ensure(is_whole, || {
                format!("program {number} has no name or belongs to nothing")
            })?;
        }
        for (number, timer) in &self.timers {
            ensure(self.exists(timer.object), || {
                format!("timer {number} belongs to nothing")
            })?;
        }
        for player in self.accounts.keys() {
            ensure(self.exists(*player), || {
                format!("the player {player} of an account is missing")
            })?;
        }
        Ok(())
    }

    fn check_owner_and_values(
        &self,
        holder: Holder,
        owner: ObjectId,
        values: &Values,
    ) -> Result<(), String> {
        ensure(self.exists(owner), || {
            format!("the owner of {} is missing", self.spelling(holder))
        })?;
        let fits = |(id, value): &(PropertyId, Value)| {
            *id < PropertyId::FIRST_DEFINED
                || self
                    .find_property(*id)
                    .is_some_and(|property| property.types() == value.types())
        };
        ensure(values.iter().all(fits), || {
            format!(
                "{} has a value that fits no property",
                self.spelling(holder)
            )
        })
    }

    pub fn replace_with(&mut self, other: Database) {
        // Programs kept for `.undo` may still hold look-ups cached under an earlier epoch.
        let epoch = self.epoch.wrapping_add(1);
        *self = Self { epoch, ..other };
    }

    /// The numbers of the records of one kind.
    pub fn numbers(&self, counter: Counter) -> Vec<u64> {
        let narrow = match counter {
            Counter::Object => self.objects.numbers(),
            Counter::Class => self.classes.numbers(),
            Counter::Property => self.properties.numbers(),
            Counter::Program => self.programs.numbers(),
            Counter::Timer => return self.timers.keys().copied().collect(),
        };
        narrow.into_iter().map(u64::from).collect()
    }
}
