//! Finding definitions and defaults: on the object first, then on each class upward.

use oxlair_lang::{ClassId, Holder, Member, Note, ObjectId, Value};

use super::*;

pub(crate) const DEFAULT_LOOKVERB: &str = "look";

impl Database {
    pub fn definitions(&self, holder: Holder) -> Option<&Definitions> {
        match holder {
            Holder::Class(class) => Some(&self.classes.get(class.0)?.definitions),
            Holder::Object(object) if self.objects.get(object.0)?.has_definitions => {
                self.object_definitions.get(&object)
            }
            Holder::Object(_) => None,
        }
    }

    /// The class that it inherits from.
    pub fn above(&self, holder: Holder) -> Option<ClassId> {
        match holder {
            Holder::Object(object) => Some(self.find_object(object)?.class),
            Holder::Class(class) => self.find_class(class)?.parent,
        }
    }

    /// The holder, then each class above it.
    pub fn lineage(&self, holder: Holder) -> impl Iterator<Item = Holder> {
        std::iter::successors(Some(holder), |&below| self.above(below).map(Holder::Class))
    }

    pub fn inherited(&self, holder: Holder) -> impl Iterator<Item = &Definitions> {
        self.lineage(holder)
            .filter_map(|holder| self.definitions(holder))
    }

    pub fn inherits(&self, holder: Holder, class: ClassId) -> bool {
        self.lineage(holder)
            .any(|above| above == Holder::Class(class))
    }

    /// Counting itself and `root`.
    #[inline]
    pub fn class_depth(&self, class: ClassId) -> usize {
        self.classes[class.0].depth
    }

    /// Itself and every class below it, parents first.
    pub fn descendants(&self, class: ClassId) -> Vec<ClassId> {
        let (mut found, mut pending) = (Vec::new(), vec![class]);
        while let Some(class) = pending.pop() {
            found.push(class);
            pending.extend(self.subclasses(class).rev());
        }
        found
    }

    pub fn property_named(&self, holder: Holder, name: &str) -> Option<PropertyId> {
        self.inherited(holder)
            .find_map(|definitions| definitions.properties.get(name).copied())
    }

    pub fn function_named(&self, holder: Holder, name: &str) -> Option<ProgramId> {
        self.inherited(holder)
            .find_map(|definitions| definitions.functions.get(name).copied())
    }

    pub fn verbs_named(&self, holder: Holder, name: &str) -> impl Iterator<Item = ProgramId> {
        self.inherited(holder)
            .filter_map(move |definitions| definitions.verbs.get(name))
            .flatten()
            .copied()
    }

    /// What a mention in a program found before, in an object of the same shape, if nothing has
    /// been redefined since.
    #[inline(always)]
    pub fn recall<'m>(
        &self,
        object: ObjectId,
        slot: &ObjectSlot,
        member: &'m Member,
    ) -> Option<&'m Note> {
        member.recall(self.shape(object, slot))
    }

    #[inline(always)]
    fn shape(&self, object: ObjectId, slot: &ObjectSlot) -> u64 {
        let shape = match slot.has_definitions {
            true => object.0 | 1 << 31,
            false => slot.object.class.0,
        };
        u64::from(self.epoch) << 32 | u64::from(shape)
    }

    /// Finds a property, for [`Self::recall`] too. The object must exist.
    pub fn look_up_property<'m>(&self, object: ObjectId, member: &'m Member) -> Option<&'m Note> {
        let id = self.property_named(Holder::Object(object), &member.name)?;
        let default_from = self
            .lineage(Holder::Object(object))
            .find_map(|holder| match holder {
                Holder::Class(class) => self.class(class).values.get(id).map(|_| class),
                Holder::Object(_) => None,
            });
        let note = member.note(self.shape(object, &self.objects[object.0]), id.0);
        note.default_from.set(default_from);
        note.is_private.set(self.property(id).private);
        Some(note)
    }

    /// The same for a function.
    pub fn look_up_function<'m>(&self, object: ObjectId, member: &'m Member) -> Option<&'m Note> {
        let id = self.function_named(Holder::Object(object), &member.name)?;
        Some(member.note(self.shape(object, &self.objects[object.0]), id.0))
    }

    /// [`Self::value`], without walking the classes.
    #[inline(always)]
    pub fn noted_value<'a>(&'a self, object: &'a Object, note: &Note) -> &'a Value {
        let id = PropertyId(note.definition.get());
        let own = object.values.get(id);
        own.or_else(|| self.class(note.default_from.get()?).values.get(id))
            .unwrap_or_else(|| &self.property(id).default)
    }

    /// Its own value, or else the nearest default. The holder must exist.
    pub fn value(&self, holder: Holder, property: PropertyId) -> &Value {
        self.inherited_value(holder, property)
            .unwrap_or_else(|| &self.property(property).default)
    }

    fn inherited_value(&self, holder: Holder, property: PropertyId) -> Option<&Value> {
        self.lineage(holder)
            .find_map(|holder| self.own_values(holder).get(property))
    }

    /// What the object would have without a value of its own.
    pub fn default_for(&self, object: ObjectId, property: PropertyId) -> &Value {
        self.value(Holder::Class(self.object(object).class), property)
    }

    /// Without handles of its own, an object answers to the words of its name.
    #[inline]
    pub fn handles<'a>(&self, object: &'a Object) -> &'a str {
        match object.values.get(PropertyId::HANDLES) {
            Some(Value::String(handles)) => handles.as_str(),
            _ => &object.name,
        }
    }

    pub fn lookverb(&self, holder: Holder) -> &str {
        let chosen = self.inherited_value(holder, PropertyId::LOOKVERB);
        chosen
            .and_then(|name| name.str().ok())
            .unwrap_or(DEFAULT_LOOKVERB)
    }
}
