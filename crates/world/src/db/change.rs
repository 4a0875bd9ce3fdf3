//! The one door through which a database changes. Applying a change gives its inverse, and the
//! journal of inverses serves rollback, `try`, `.undo` and saving alike.

use std::mem;
use std::rc::Rc;

use compact_str::CompactString;
use oxlair_lang::{ClassId, Edit, Holder, Meter, ObjectId, Outcome, Value, fault};

use super::*;

/// Sets one cell of the database. `None` removes what is there.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    /// Made or removed empty: without values, contents, definitions or timers.
    Object(ObjectId, Option<Box<Object>>),
    Name(ObjectId, CompactString),
    Location(ObjectId, ObjectId),
    Owner(ObjectId, ObjectId),
    ClassOf(ObjectId, ClassId),
    Flags(ObjectId, Flags),
    Value(ObjectId, PropertyId, Option<Value>),
    /// The edit to apply, and the one that it undoes, which is what a store appends.
    Edit(ObjectId, PropertyId, Box<(Edit, Edit)>),
    Class(ClassId, Option<Box<Class>>),
    Property(PropertyId, Option<Box<Property>>),
    Program(ProgramId, Option<Rc<Program>>),
    Account(ObjectId, Option<Rc<Account>>),
    Timer(u64, Option<Box<Timer>>),
    Counter(Counter, u64),
    Meta(Rc<Meta>),
}

impl Change {
    /// The one that it alters, if it alters an object.
    pub fn object(&self) -> Option<ObjectId> {
        match *self {
            Self::Object(id, _)
            | Self::Name(id, _)
            | Self::Location(id, _)
            | Self::Owner(id, _)
            | Self::ClassOf(id, _)
            | Self::Flags(id, _)
            | Self::Value(id, ..)
            | Self::Edit(id, ..) => Some(id),
            Self::Class(..)
            | Self::Property(..)
            | Self::Program(..)
            | Self::Account(..)
            | Self::Timer(..)
            | Self::Counter(..)
            | Self::Meta(_) => None,
        }
    }
}

/// Numbers are 32 bits wide and `#-1` must stay apart.
const MAX_NUMBER: u64 = i32::MAX as u64;

impl Database {
    pub fn change(&mut self, change: Change) {
        let inverse = self.apply(change);
        self.journal.push(inverse);
    }

    /// Replaces a number whose earlier value the journal has just recorded, and so needs no new
    /// entry. False, with nothing done, in any other case.
    #[inline(always)]
    pub fn set_number_again(&mut self, object: ObjectId, property: PropertyId, new: i64) -> bool {
        if self.journal.len() > self.sealed
            && matches!(self.journal.last(), Some(&Change::Value(o, p, _)) if (o, p) == (object, property))
            && let Some(Value::Number(old)) = self.objects[object.0].object.values.get_mut(property)
        {
            *old = new;
            return true;
        }
        false
    }

    /// The object must have its own value for the property. `payer` is as for [`Self::put_own`].
    pub fn edit_value(
        &mut self,
        object: ObjectId,
        property: PropertyId,
        edit: Edit,
        payer: Option<ObjectId>,
        meter: &mut Meter,
    ) -> Outcome<()> {
        let size = |db: &Self| {
            db.object(object)
                .values
                .get(property)
                .map_or(0, Value::size)
        };
        let before = size(self);
        let inverse = self.apply_edit(object, property, edit, |edit, value| {
            edit.apply(value, meter)
        })?;
        self.journal.push(inverse);
        if size(self) > before {
            self.set_payer(object, property, payer, before);
        }
        Ok(())
    }

    pub fn take_number(&mut self, counter: Counter) -> Outcome<u64> {
        let number = self.counters[counter as usize];
        self.skip_past(counter, number)?;
        Ok(number)
    }

    pub fn skip_past(&mut self, counter: Counter, number: u64) -> Outcome<()> {
        if number >= MAX_NUMBER && counter != Counter::Timer {
            return fault("this world has used up all its numbers");
        }
        if number >= self.counters[counter as usize] {
            self.change(Change::Counter(counter, number + 1));
        }
        Ok(())
    }

    pub fn update_class(&mut self, id: ClassId, update: impl FnOnce(&mut Class)) {
        let mut class = self.class(id).clone();
        update(&mut class);
        if class != *self.class(id) {
            self.change(Change::Class(id, Some(class.into())));
        }
    }

    pub fn update_property(&mut self, id: PropertyId, update: impl FnOnce(&mut Property)) {
        let mut property = self.property(id).clone();
        update(&mut property);
        if property != *self.property(id) {
            self.change(Change::Property(id, Some(property.into())));
        }
    }

    pub fn update_program(&mut self, id: ProgramId, update: impl FnOnce(&mut Program)) {
        let mut program = Program::clone(self.program(id));
        program.code.take();
        update(&mut program);
        self.change(Change::Program(id, Some(program.into())));
    }

    pub fn update_account(&mut self, player: ObjectId, update: impl FnOnce(&mut Account)) {
        let mut account = self.account(player).cloned().unwrap_or_default();
        update(&mut account);
        if Some(&account) != self.account(player) {
            self.change(Change::Account(player, Some(account.into())));
        }
    }

    pub fn update_meta(&mut self, update: impl FnOnce(&mut Meta)) {
        let mut meta = self.meta().clone();
        update(&mut meta);
        if meta != *self.meta() {
            self.change(Change::Meta(meta.into()));
        }
    }

    /// Sets or removes an object's own value, or a class's own default.
    pub fn put_value(&mut self, holder: Holder, property: PropertyId, value: Option<Value>) {
        match holder {
            Holder::Object(object) => self.put_own(object, property, value, None),
            Holder::Class(class) => {
                self.update_class(class, |class| drop(class.values.put(property, value)))
            }
        }
    }

    /// What the value grows by counts against the quota of `payer`, or else of the owner.
    pub fn put_own(
        &mut self,
        object: ObjectId,
        property: PropertyId,
        value: Option<Value>,
        payer: Option<ObjectId>,
    ) {
        let old = self.object(object).values.get(property);
        if old == value.as_ref() {
            return;
        }
        let before = old.map_or(0, Value::size);
        if value.as_ref().map_or(0, Value::size) > before {
            self.set_payer(object, property, payer, before);
        }
        self.change(Change::Value(object, property, value));
    }

    /// A point to roll back to.
    #[inline]
    pub fn mark(&mut self) -> usize {
        self.sealed = self.journal.len();
        self.sealed
    }

    pub fn journal(&self) -> &[Change] {
        &self.journal
    }

    pub fn roll_back(&mut self, mark: usize) {
        while self.journal.len() > mark {
            if let Some(inverse) = self.journal.pop() {
                self.apply(inverse);
            }
        }
        self.sealed = mark;
    }

    pub fn take_journal(&mut self) -> Vec<Change> {
        self.sealed = 0;
        mem::take(&mut self.journal)
    }

    /// Undoes everything since `journal` was taken, and then what it records.
    pub fn roll_back_through(&mut self, journal: Vec<Change>) {
        self.roll_back(0);
        self.journal = journal;
        self.roll_back(0);
    }

    /// The change that would put back what the cell of `like` holds now.
    pub fn current(&self, like: &Change) -> Option<Change> {
        let find = |id| self.find_object(id);
        Some(match *like {
            Change::Object(id, _) => Change::Object(id, find(id).cloned().map(Box::new)),
            Change::Name(id, _) => Change::Name(id, find(id)?.name.clone()),
            Change::Location(id, _) => Change::Location(id, find(id)?.location),
            Change::Owner(id, _) => Change::Owner(id, find(id)?.owner),
            Change::ClassOf(id, _) => Change::ClassOf(id, find(id)?.class),
            Change::Flags(id, _) => Change::Flags(id, find(id)?.flags),
            Change::Value(id, property, _) | Change::Edit(id, property, _) => {
                Change::Value(id, property, find(id)?.values.get(property).cloned())
            }
            Change::Class(id, _) => Change::Class(id, self.find_class(id).cloned().map(Box::new)),
            Change::Property(id, _) => {
                Change::Property(id, self.find_property(id).cloned().map(Box::new))
            }
            Change::Program(id, _) => Change::Program(id, self.find_program(id).cloned()),
            Change::Account(id, _) => Change::Account(id, self.accounts.get(&id).cloned()),
            Change::Timer(id, _) => Change::Timer(id, self.timer(id).cloned().map(Box::new)),
            Change::Counter(counter, _) => {
                Change::Counter(counter, self.counters[counter as usize])
            }
            Change::Meta(_) => Change::Meta(self.meta.clone()),
        })
    }

    fn apply(&mut self, change: Change) -> Change {
        match change {
            Change::Object(id, object) => Change::Object(id, self.replace_object(id, object)),
            Change::Name(id, name) => Change::Name(
                id,
                self.reindexed(id, |object| mem::replace(&mut object.name, name)),
            ),
            Change::Location(id, to) => Change::Location(id, self.relocate(id, to)),
            Change::Owner(id, owner) => Change::Owner(
                id,
                self.reindexed(id, |object| mem::replace(&mut object.owner, owner)),
            ),
            Change::ClassOf(id, class) => {
                self.epoch = self.epoch.wrapping_add(1);
                Change::ClassOf(
                    id,
                    self.reindexed(id, |object| mem::replace(&mut object.class, class)),
                )
            }
            Change::Flags(id, flags) => Change::Flags(
                id,
                self.reindexed(id, |object| mem::replace(&mut object.flags, flags)),
            ),
            Change::Value(id, property, value) => {
                Change::Value(id, property, self.replace_value(id, property, value))
            }
            Change::Edit(id, property, edits) => self
                .apply_edit(id, property, edits.0, Edit::replay)
                .expect("an inverse edit fits the value that it came from"),
            Change::Class(id, class) => Change::Class(id, self.replace_class(id, class)),
            Change::Property(id, property) => {
                Change::Property(id, self.replace_property(id, property))
            }
            Change::Program(id, program) => Change::Program(id, self.replace_program(id, program)),
            Change::Account(id, Some(account)) => {
                Change::Account(id, self.accounts.insert(id, account))
            }
            Change::Account(id, None) => Change::Account(id, self.accounts.remove(&id)),
            Change::Timer(id, timer) => Change::Timer(id, self.replace_timer(id, timer)),
            Change::Counter(counter, next) => Change::Counter(
                counter,
                mem::replace(&mut self.counters[counter as usize], next),
            ),
            Change::Meta(meta) => Change::Meta(mem::replace(&mut self.meta, meta)),
        }
    }

    fn apply_edit(
        &mut self,
        id: ObjectId,
        property: PropertyId,
        edit: Edit,
        apply: impl FnOnce(Edit, &mut Value) -> Outcome<Edit>,
    ) -> Outcome<Change> {
        let object = &mut self.objects[id.0].object;
        let Some(value) = object.values.get_mut(property) else {
            return fault("there is no value to change");
        };
        let before = value.size();
        let inverse = apply(edit.clone(), value)?;
        let after = value.size();
        self.account_for_value(id, property, before, after);
        Ok(Change::Edit(id, property, Box::new((inverse, edit))))
    }
}
