//! Replacing records while keeping everything that is derived from them true.

use std::collections::BTreeSet;
use std::mem;
use std::rc::Rc;

use compact_str::CompactString;
use hashbrown::HashMap;
use oxlair_lang::{ClassId, Flag, Holder, ObjectId, Value};
use smallvec::SmallVec;

use super::listeners::HEARD;
use super::usage::{DEFINITION_BYTES, RECORD_BYTES};
use super::*;

/// What is attached directly to one class or object.
#[derive(Default)]
pub(crate) struct Definitions {
    pub properties: HashMap<CompactString, PropertyId>,
    pub functions: HashMap<CompactString, ProgramId>,
    /// Oldest first.
    pub verbs: HashMap<CompactString, SmallVec<ProgramId, 4>>,
    pub programs: BTreeSet<ProgramId>,
}

impl Definitions {
    pub fn is_empty(&self) -> bool {
        self.properties.is_empty() && self.programs.is_empty()
    }

    pub fn properties_in_order(&self) -> Vec<PropertyId> {
        let mut properties: Vec<_> = self.properties.values().copied().collect();
        properties.sort_unstable();
        properties
    }
}

/// Whether a record is being indexed or taken out of the indexes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    In = 1,
    Out = -1,
}

fn index_name<V>(names: &mut HashMap<CompactString, V>, name: &str, value: V, way: Way) {
    match way {
        Way::In => names.insert(lower(name), value),
        Way::Out => names.remove(&lower(name)),
    };
}

fn index_member<T: Ord>(set: &mut BTreeSet<T>, member: T, way: Way) {
    match way {
        Way::In => set.insert(member),
        Way::Out => set.remove(&member),
    };
}

impl Database {
    pub(super) fn replace_object(
        &mut self,
        id: ObjectId,
        object: Option<Box<Object>>,
    ) -> Option<Box<Object>> {
        let old = self.exists(id).then(|| {
            self.index_place(id, Way::Out);
            self.index_object(id, Way::Out);
            self.objects.remove(id.0).map(|slot| Box::new(slot.object))
        });
        if let Some(object) = object {
            self.objects.insert(id.0, (*object).into());
            self.index_values(id);
            self.index_place(id, Way::In);
            self.index_object(id, Way::In);
            self.review_hearing(id);
        }
        old.flatten()
    }

    /// Alters anything of an object but its location.
    pub(super) fn reindexed<T>(&mut self, id: ObjectId, alter: impl FnOnce(&mut Object) -> T) -> T {
        self.index_object(id, Way::Out);
        let result = alter(&mut self.objects[id.0].object);
        self.index_object(id, Way::In);
        self.review_hearing(id);
        result
    }

    pub(super) fn index_object(&mut self, id: ObjectId, way: Way) {
        let object = &self.objects[id.0].object;
        let class = &mut self.classes[object.class.0];
        class.instances = class.instances.wrapping_add_signed(way as isize);
        class.pages.include(id.0);
        if object.flags.is_on(Flag::Player) {
            index_name(&mut self.player_names, &object.name, id, way);
        }
        if let Some(Value::String(key)) = object.values.get(PropertyId::KEY) {
            let (area, name) = key.as_str().split_once("::").unwrap_or_default();
            index_name(self.keys.entry(area.into()).or_default(), name, id, way);
        }
        self.account_for_object(id, way);
    }

    pub(super) fn index_values(&mut self, id: ObjectId) {
        for (property, _) in self.objects[id.0].object.values.iter() {
            self.value_pages.entry(*property).or_default().include(id.0);
        }
    }

    pub(super) fn index_place(&mut self, id: ObjectId, way: Way) {
        let slot = &self.objects[id.0];
        let is_listening = slot.is_listening();
        let Some(place) = self.objects.get_mut(slot.object.location.0) else {
            return;
        };
        index_member(&mut place.inside.get_or_insert_default().contents, id, way);
        if is_listening {
            self.index_listener(id, way);
        }
    }

    pub(super) fn relocate(&mut self, id: ObjectId, to: ObjectId) -> ObjectId {
        self.index_place(id, Way::Out);
        let from = mem::replace(&mut self.objects[id.0].object.location, to);
        self.index_place(id, Way::In);
        from
    }

    pub(super) fn replace_value(
        &mut self,
        id: ObjectId,
        property: PropertyId,
        value: Option<Value>,
    ) -> Option<Value> {
        if matches!(property, PropertyId::KEY | PropertyId::PAYERS) {
            return self.reindexed(id, |object| object.values.put(property, value));
        }
        let size = |value: &Option<Value>| value.as_ref().map_or(0, Value::size);
        let (object, added) = (&mut self.objects[id.0].object, size(&value));
        let old = object.values.put(property, value);
        self.account_for_value(id, property, size(&old), added);
        if old.is_none() {
            self.value_pages.entry(property).or_default().include(id.0);
        }
        old
    }

    pub(super) fn replace_class(
        &mut self,
        id: ClassId,
        class: Option<Box<Class>>,
    ) -> Option<Box<Class>> {
        self.epoch = self.epoch.wrapping_add(1);
        if self.find_class(id).is_some() {
            self.index_class(id, Way::Out);
        }
        let old = match (self.classes.get_mut(id.0), class) {
            (Some(slot), Some(class)) => Some(mem::replace(&mut slot.class, *class)),
            (None, Some(class)) => {
                self.classes.insert(id.0, (*class).into());
                None
            }
            (_, None) => return self.classes.remove(id.0).map(|slot| slot.class.into()),
        };
        self.index_class(id, Way::In);
        self.refresh_inherited(id);
        old.map(Box::new)
    }

    pub(super) fn index_class(&mut self, id: ClassId, way: Way) {
        let class = &self.classes[id.0].class;
        index_name(&mut self.class_names, &class.name, id, way);
        let (owner, bytes) = (class.owner, DEFINITION_BYTES + class.values.size());
        if let Some(parent) = class.parent {
            index_member(&mut self.classes[parent.0].children, id, way);
        }
        self.account_for(owner, Usage::bytes(bytes as i64 * way as i64));
    }

    /// Works out again what a class and its descendants take from their ancestors.
    pub(super) fn refresh_inherited(&mut self, top: ClassId) {
        let (mut pending, mut to_review) = (vec![top], Vec::new());
        while let Some(id) = pending.pop() {
            let from_parent = self.class(id).parent.map(|parent| {
                let slot = &self.classes[parent.0];
                (self.class_flags(parent), slot.depth, slot.hears)
            });
            let (flags, depth, hears) = from_parent.unwrap_or_default();
            let slot = &mut self.classes[id.0];
            let hears = hears || slot.definitions.functions.contains_key(HEARD);
            to_review.extend((slot.hears != hears).then_some(id));
            (slot.depth, slot.hears) = (depth + 1, hears);
            let at = id.0 as usize;
            if at >= self.class_flags.len() {
                self.class_flags.resize(at + 1, Flags::default());
            }
            self.class_flags[at] = slot.class.flags.over(flags);
            pending.extend(&slot.children);
        }
        let pages = PageSet::union(to_review.iter().map(|class| &self.classes[class.0].pages));
        let numbers: Vec<_> = self.objects.on(&pages).map(|(number, _)| number).collect();
        for number in numbers {
            self.review_hearing(ObjectId(number));
        }
    }

    pub(super) fn replace_property(
        &mut self,
        id: PropertyId,
        property: Option<Box<Property>>,
    ) -> Option<Box<Property>> {
        let old = self
            .properties
            .remove(id.0)
            .inspect(|old| self.index_property(id, old, Way::Out));
        if let Some(property) = property {
            self.index_property(id, &property, Way::In);
            self.properties.insert(id.0, *property);
        } else {
            self.value_pages.remove(&id);
        }
        old.map(Box::new)
    }

    pub(super) fn index_property(&mut self, id: PropertyId, property: &Property, way: Way) {
        self.define(property.holder, |definitions| {
            index_name(&mut definitions.properties, &property.name, id, way)
        });
        let bytes = RECORD_BYTES + property.default.size();
        self.account_for(property.author, Usage::bytes(bytes as i64 * way as i64));
    }

    pub(super) fn replace_program(
        &mut self,
        id: ProgramId,
        program: Option<Rc<Program>>,
    ) -> Option<Rc<Program>> {
        let old = self
            .programs
            .remove(id.0)
            .inspect(|old| self.index_program(id, old, Way::Out));
        if let Some(program) = &program {
            self.index_program(id, program, Way::In);
            self.programs.insert(id.0, program.clone());
        }
        match old
            .as_ref()
            .or(program.as_ref())
            .filter(|program| program.name() == HEARD)
            .map(|program| program.holder)
        {
            Some(Holder::Class(class)) => self.refresh_inherited(class),
            Some(Holder::Object(object)) => self.review_hearing(object),
            None => {}
        }
        old
    }

    pub(super) fn index_program(&mut self, id: ProgramId, program: &Program, way: Way) {
        self.define(program.holder, |definitions| {
            index_member(&mut definitions.programs, id, way);
            if program.verb().is_none() {
                return index_name(&mut definitions.functions, program.name(), id, way);
            }
            for name in program.names() {
                let verbs = definitions.verbs.entry(name.clone()).or_default();
                verbs.retain(|other| *other != id);
                if way == Way::In {
                    verbs.insert(verbs.partition_point(|other| *other < id), id);
                } else if verbs.is_empty() {
                    definitions.verbs.remove(name);
                }
            }
        });
        for name in program.verb().iter().flat_map(|verb| &verb.names) {
            let count = self.verb_names.entry(name.clone()).or_default();
            *count = count.wrapping_add_signed(way as isize);
            if *count == 0 {
                self.verb_names.remove(name);
            }
        }
        let sources = program
            .history
            .iter()
            .chain([&program.version])
            .map(|version| version.source.len());
        let bytes = DEFINITION_BYTES + sources.sum::<usize>();
        self.account_for(
            program.version.author,
            Usage::bytes(bytes as i64 * way as i64),
        );
    }

    fn define(&mut self, holder: Holder, alter: impl FnOnce(&mut Definitions)) {
        self.epoch = self.epoch.wrapping_add(1);
        match holder {
            Holder::Class(class) => alter(&mut self.classes[class.0].definitions),
            Holder::Object(object) => {
                let definitions = self.object_definitions.entry(object).or_default();
                alter(definitions);
                let has_any = !definitions.is_empty();
                self.objects[object.0].has_definitions = has_any;
                if !has_any {
                    self.object_definitions.remove(&object);
                }
            }
        }
    }

    pub(super) fn replace_timer(
        &mut self,
        id: u64,
        timer: Option<Box<Timer>>,
    ) -> Option<Box<Timer>> {
        let old = self
            .timers
            .remove(&id)
            .inspect(|old| self.index_timer(id, old, Way::Out));
        if let Some(timer) = timer {
            self.index_timer(id, &timer, Way::In);
            self.timers.insert(id, *timer);
        }
        old.map(Box::new)
    }

    pub(super) fn index_timer(&mut self, id: u64, timer: &Timer, way: Way) {
        index_member(&mut self.timers_by_object, (timer.object, id), way);
        index_member(&mut self.waiting_timers, (timer.due, id), way);
        let bytes = (RECORD_BYTES + timer.arguments.iter().map(Value::size).sum::<usize>()) as i64;
        self.account_for(
            timer.rights,
            Usage {
                objects: 0,
                bytes: bytes * way as i64,
                timers: way as i64,
            },
        );
    }
}

impl From<Object> for ObjectSlot {
    fn from(object: Object) -> Self {
        Self {
            object,
            inside: None,
            has_definitions: false,
            connected: false,
            hears: false,
        }
    }
}

impl From<Class> for ClassSlot {
    fn from(class: Class) -> Self {
        Self {
            class,
            definitions: Definitions::default(),
            children: BTreeSet::new(),
            instances: 0,
            pages: PageSet::default(),
            depth: 0,
            hears: false,
        }
    }
}
