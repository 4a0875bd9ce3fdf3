//! The database: every record, and the indexes derived from them. It knows no rights.
//!
//! Nothing outside this module can alter it except by handing a [`Change`] to [`Database::change`].

mod change;
mod indexes;
mod inheritance;
mod integrity;
mod listeners;
mod reads;
mod records;
mod slots;
mod usage;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use compact_str::CompactString;
use hashbrown::HashMap;
use oxlair_lang::{ClassId, Flag, Holder, ObjectId, Outcome, Value, fault};

pub(crate) use change::Change;
pub(crate) use indexes::Definitions;
pub(crate) use integrity::Records;
pub(crate) use oxlair_lang::syntax::lower;
use reads::Reads;
pub use reads::{Part, Read};
pub use records::Preferences;
pub(crate) use records::*;
use slots::{PageSet, Slots};
pub(crate) use usage::Usage;

/// Moving and speaking both walk the chain of containers.
pub(crate) const MAX_CONTAINMENT_DEPTH: usize = 200;
/// Every look-up may walk the chain of classes.
pub(crate) const MAX_CLASS_DEPTH: usize = 100;

#[derive(Default)]
pub(crate) struct Database {
    objects: Slots<ObjectSlot>,
    classes: Slots<ClassSlot>,
    properties: Slots<Property>,
    programs: Slots<Rc<Program>>,
    accounts: HashMap<ObjectId, Rc<Account>>,
    timers: BTreeMap<u64, Timer>,
    counters: Counters,
    meta: Rc<Meta>,

    /// By class, with those of its ancestors. Side by side, since a look reads them for each thing.
    class_flags: Vec<Flags>,
    object_definitions: HashMap<ObjectId, Definitions>,
    /// These three are keyed in lower case.
    class_names: HashMap<CompactString, ClassId>,
    player_names: HashMap<CompactString, ObjectId>,
    /// By area, and then by key.
    keys: HashMap<CompactString, HashMap<CompactString, ObjectId>>,
    /// Where the objects are that have a value of their own for each property.
    value_pages: HashMap<PropertyId, PageSet>,
    /// How many verbs bear each name.
    verb_names: HashMap<CompactString, usize>,
    timers_by_object: BTreeSet<(ObjectId, u64)>,
    /// By due time, until they are handed out to run.
    waiting_timers: BTreeSet<(u64, u64)>,
    usage: HashMap<ObjectId, Usage>,
    /// What each owner used before this transaction first added to it.
    usage_before: HashMap<ObjectId, Usage>,
    /// Goes up whenever a name could come to mean another definition.
    epoch: u32,

    /// The inverse of each change since the last batch was taken.
    journal: Vec<Change>,
    /// Entries before this may be rolled back to, so later ones cannot merge with them.
    sealed: usize,
}

pub(crate) struct ObjectSlot {
    pub object: Object,
    inside: Option<Box<Inside>>,
    has_definitions: bool,
    connected: bool,
    /// Whether it has a `heard` hook.
    hears: bool,
}

#[derive(Default)]
struct Inside {
    contents: BTreeSet<ObjectId>,
    /// Those of the contents that are, or hold, a listener.
    listening: BTreeSet<ObjectId>,
}

struct ClassSlot {
    class: Class,
    definitions: Definitions,
    children: BTreeSet<ClassId>,
    instances: usize,
    /// Where those are.
    pages: PageSet,
    /// These two follow from its ancestors.
    depth: usize,
    hears: bool,
}

impl Database {
    #[inline]
    pub fn slot(&self, object: ObjectId) -> Outcome<&ObjectSlot> {
        match self.objects.get(object.0) {
            Some(slot) => Ok(slot),
            None if object == ObjectId::NOTHING => fault("expected an object, but got $nothing"),
            None => fault(format!("there is no object {object}")),
        }
    }

    #[inline]
    pub fn find_object(&self, object: ObjectId) -> Option<&Object> {
        Some(&self.objects.get(object.0)?.object)
    }

    pub fn exists(&self, object: ObjectId) -> bool {
        self.find_object(object).is_some()
    }

    /// The object must exist.
    #[inline]
    pub fn object(&self, object: ObjectId) -> &Object {
        &self.objects[object.0].object
    }

    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.objects_from(ObjectId::VOID)
    }

    pub fn objects_from(&self, first: ObjectId) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.objects
            .iter_from(first.0)
            .map(|(number, slot)| (ObjectId(number), &slot.object))
    }

    /// Those that have a value of their own for any of these.
    pub fn objects_with(&self, properties: &[PropertyId]) -> Vec<ObjectId> {
        let pages = PageSet::union(properties.iter().filter_map(|id| self.value_pages.get(id)));
        let has_any = |object: &Object| object.values.iter().any(|(id, _)| properties.contains(id));
        let found = self
            .objects
            .on(&pages)
            .filter(|(_, slot)| has_any(&slot.object));
        found.map(|(number, _)| ObjectId(number)).collect()
    }

    pub fn name(&self, object: ObjectId) -> &str {
        self.find_object(object)
            .map_or("nothing", |object| &object.name)
    }

    /// Its name and number.
    pub fn label(&self, object: ObjectId) -> String {
        format!("{} ({object})", self.name(object))
    }

    #[inline]
    pub fn location(&self, object: ObjectId) -> ObjectId {
        self.find_object(object)
            .map_or(ObjectId::NOTHING, |object| object.location)
    }

    /// From its location out to the void.
    pub fn containers(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        let outward = |&inner: &ObjectId| {
            Some(self.location(inner)).filter(|&outer| outer != ObjectId::NOTHING)
        };
        std::iter::successors(outward(&object), outward)
    }

    pub fn is_inside(&self, thing: ObjectId, place: ObjectId) -> bool {
        self.containers(thing).any(|container| container == place)
    }

    /// In order of number.
    #[inline]
    pub fn contents(&self, object: ObjectId) -> impl ExactSizeIterator<Item = ObjectId> {
        self.note(Read::Contents(object));
        let inside = self
            .objects
            .get(object.0)
            .and_then(|slot| slot.inside.as_ref());
        inside
            .map(|inside| inside.contents.iter())
            .unwrap_or_default()
            .copied()
    }

    #[inline]
    pub fn visible_contents(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        self.contents(object)
            .filter(|&thing| !self.flag(thing, Flag::Dark))
    }

    /// False for an object that does not exist.
    #[inline]
    pub fn flag(&self, object: ObjectId, flag: Flag) -> bool {
        self.find_object(object)
            .is_some_and(|object| self.has_flag(object, flag))
    }

    #[inline]
    pub fn has_flag(&self, object: &Object, flag: Flag) -> bool {
        match flag.is_privilege() {
            true => object.flags.is_on(flag),
            false => (object.flags.over(self.class_flags(object.class))).is_on(flag),
        }
    }

    #[inline]
    pub fn class_flags(&self, class: ClassId) -> Flags {
        self.class_flags[class.0 as usize]
    }

    pub fn is_player(&self, object: ObjectId) -> bool {
        self.flag(object, Flag::Player)
    }

    #[inline]
    pub fn is_wizard(&self, object: ObjectId) -> bool {
        self.flag(object, Flag::Wizard)
    }

    pub fn is_builder(&self, object: ObjectId) -> bool {
        self.flag(object, Flag::Builder) || self.is_wizard(object)
    }

    pub fn find_class(&self, class: ClassId) -> Option<&Class> {
        Some(&self.classes.get(class.0)?.class)
    }

    /// The class must exist.
    #[inline]
    pub fn class(&self, class: ClassId) -> &Class {
        &self.classes[class.0].class
    }

    pub fn classes(&self) -> impl Iterator<Item = (ClassId, &Class)> {
        self.classes
            .iter()
            .map(|(number, slot)| (ClassId(number), &slot.class))
    }

    pub fn subclasses(&self, class: ClassId) -> impl DoubleEndedIterator<Item = ClassId> {
        self.classes[class.0].children.iter().copied()
    }

    /// Not counting those of its subclasses.
    pub fn instances(&self, class: ClassId) -> usize {
        self.classes[class.0].instances
    }

    pub fn class_named(&self, name: &str) -> Option<ClassId> {
        self.class_names.get(&lower(name)).copied()
    }

    pub fn player_named(&self, name: &str) -> Option<ObjectId> {
        self.player_names.get(&lower(name)).copied()
    }

    /// By `area::key`.
    pub fn keyed(&self, key: &str) -> Option<ObjectId> {
        let (area, name) = key.split_once("::")?;
        self.keys.get(area)?.get(name).copied()
    }

    /// In no order, and without the area's name.
    pub fn keys_in(&self, area: &str) -> impl Iterator<Item = (&str, ObjectId)> {
        let keys = self.keys.get(area).into_iter().flatten();
        keys.map(|(key, object)| (key.as_str(), *object))
    }

    /// The areas that have had a keyed object, in no order.
    pub fn keyed_areas(&self) -> impl Iterator<Item = &str> {
        self.keys.keys().map(CompactString::as_str)
    }

    pub fn holder_exists(&self, holder: Holder) -> bool {
        self.owner_of(holder) != ObjectId::NOTHING
    }

    #[inline]
    pub fn owner_of(&self, holder: Holder) -> ObjectId {
        let owner = match holder {
            Holder::Object(object) => self.find_object(object).map(|object| object.owner),
            Holder::Class(class) => self.find_class(class).map(|class| class.owner),
        };
        owner.unwrap_or(ObjectId::NOTHING)
    }

    /// As a builder can type it: `#12` or `&lamp`.
    pub fn spelling(&self, holder: Holder) -> String {
        match holder {
            Holder::Object(object) => object.to_string(),
            Holder::Class(id) => self
                .find_class(id)
                .map_or_else(|| id.to_string(), |class| format!("&{}", class.name)),
        }
    }

    /// What it has set for itself. The holder must exist.
    pub fn own_values(&self, holder: Holder) -> &Values {
        match holder {
            Holder::Object(object) => &self.object(object).values,
            Holder::Class(class) => &self.class(class).values,
        }
    }

    /// One of the reserved values that hold a string, not inherited.
    pub fn own_text(&self, holder: Holder, property: PropertyId) -> Option<&str> {
        self.own_values(holder)
            .get(property)
            .and_then(|value: &Value| value.str().ok())
    }

    pub fn find_property(&self, id: PropertyId) -> Option<&Property> {
        self.properties.get(id.0)
    }

    #[inline]
    pub fn property(&self, id: PropertyId) -> &Property {
        &self.properties[id.0]
    }

    pub fn find_program(&self, id: ProgramId) -> Option<&Rc<Program>> {
        self.programs.get(id.0)
    }

    #[inline]
    pub fn program(&self, id: ProgramId) -> &Rc<Program> {
        &self.programs[id.0]
    }

    pub fn is_verb_name(&self, name: &str) -> bool {
        self.verb_names.contains_key(name)
    }

    pub fn account(&self, player: ObjectId) -> Option<&Account> {
        self.accounts.get(&player).map(Rc::as_ref)
    }

    pub fn accounts(&self) -> impl Iterator<Item = (ObjectId, &Account)> {
        self.accounts
            .iter()
            .map(|(player, account)| (*player, account.as_ref()))
    }

    pub fn timer(&self, id: u64) -> Option<&Timer> {
        self.timers.get(&id)
    }

    pub fn timers_on(&self, object: ObjectId) -> impl Iterator<Item = (u64, &Timer)> {
        self.note(Read::Part(Part::Timers));
        self.timers_by_object
            .range((object, 0)..=(object, u64::MAX))
            .map(|(_, id)| (*id, &self.timers[id]))
    }

    pub fn next_timer_due(&self) -> Option<u64> {
        self.waiting_timers.first().map(|(due, _)| *due)
    }

    /// Hands out each due timer once. It stays in the database until it has run.
    pub fn take_due_timer(&mut self, now: u64) -> Option<u64> {
        self.next_timer_due().filter(|due| *due <= now)?;
        self.waiting_timers.pop_first().map(|(_, id)| id)
    }

    pub fn counters(&self) -> Counters {
        self.counters
    }

    pub fn meta(&self) -> &Meta {
        &self.meta
    }
}
