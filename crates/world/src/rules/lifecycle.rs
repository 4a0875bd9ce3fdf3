//! Making and removing objects, definitions and timers.

use oxlair_lang::syntax::is_name;
use oxlair_lang::{Attribute, ClassId, Holder, ObjectId, Outcome, Value, fault};

use super::properties::{CHANGE_STEPS, check_object_name};
use crate::World;
use crate::db::*;

const MAX_DEFINED_NAME_BYTES: usize = 64;
const MIN_TIMER_MS: u64 = 1000;
const MAX_TIMER_SECONDS: f64 = 10.0 * 365.25 * 86_400.0;
/// Words that stand where a class could in a verb's specs, or where a thing could.
const RESERVED_CLASS_NAMES: [&str; 8] = [
    "none",
    "any",
    "this",
    "fail",
    "ambiguous",
    "text",
    "me",
    "here",
];

/// For a class, property or function.
pub(crate) fn check_defined_name(name: &str) -> Outcome<()> {
    if !is_name(name) || name.len() > MAX_DEFINED_NAME_BYTES {
        let name = &name[..name.floor_char_boundary(MAX_DEFINED_NAME_BYTES)];
        return fault(format!(
            "`{name}` cannot be a name: use one word of up to {MAX_DEFINED_NAME_BYTES} letters, digits and _"
        ));
    }
    Ok(())
}

impl World {
    pub(crate) fn add_object(&mut self, object: Object) -> Outcome<ObjectId> {
        let id = ObjectId(self.db.take_number(Counter::Object)? as u32);
        self.db.change(Change::Object(id, Some(object.into())));
        self.hook(id, "created", Vec::new);
        Ok(id)
    }

    /// Owned by the running code's rights.
    pub(crate) fn create(
        &mut self,
        class: ClassId,
        name: &str,
        handles: &str,
        place: ObjectId,
    ) -> Outcome<ObjectId> {
        let owner = self.turn.frame.rights;
        if !self.db.is_builder(owner) {
            return fault(format!("{} is not a builder", self.db.name(owner)));
        }
        self.check_may_use(owner, class)?;
        self.db.slot(place)?;
        let id = self.add_object(Object::new(
            check_object_name(name)?,
            class,
            ObjectId::VOID,
            owner,
        ))?;
        self.check_fits(id, place)?;
        self.db.change(Change::Location(id, place));
        self.put_attribute(Holder::Object(id), Attribute::Handles, &handles.into())?;
        self.check_quotas().map(|()| id)
    }

    pub(crate) fn recycle(&mut self, object: ObjectId) -> Outcome<()> {
        self.db.slot(object)?;
        if object == ObjectId::VOID || self.db.is_player(object) {
            return fault("neither the void nor a player can be recycled");
        }
        if !self.is_this_or_controlled(object) {
            let rights = self.db.name(self.turn.frame.rights);
            return fault(format!(
                "{rights} has no right to recycle {}",
                self.db.label(object)
            ));
        }
        self.destroy(object)
    }

    pub(crate) fn destroy(&mut self, object: ObjectId) -> Outcome<()> {
        let (holder, before) = (Holder::Object(object), self.db.journal().len());
        // Players first, so that what they own can follow them out.
        let (players, things): (Vec<_>, Vec<_>) = self
            .db
            .contents(object)
            .partition(|&thing| self.db.is_player(thing));
        players
            .into_iter()
            .chain(things)
            .try_for_each(|thing| self.send_home(thing, object))?;
        let timers: Vec<_> = self.db.timers_on(object).map(|(id, _)| id).collect();
        timers
            .into_iter()
            .for_each(|id| self.db.change(Change::Timer(id, None)));
        let values: Vec<_> = self
            .db
            .own_values(holder)
            .iter()
            .map(|(property, _)| *property)
            .collect();
        values
            .into_iter()
            .rev()
            .for_each(|property| self.db.put_value(holder, property, None));
        self.remove_definitions(holder);
        self.hook(self.db.location(object), "recycled", || vec![object.into()]);
        self.db.change(Change::Object(object, None));
        self.meter
            .owe((self.db.journal().len() - before) * CHANGE_STEPS);
        Ok(())
    }

    /// Nothing may still have a value for them.
    pub(crate) fn remove_definitions(&mut self, holder: Holder) {
        let Some(definitions) = self.db.definitions(holder) else {
            return;
        };
        let programs = definitions
            .programs
            .iter()
            .map(|&id| Change::Program(id, None));
        let properties = definitions
            .properties_in_order()
            .into_iter()
            .map(|id| Change::Property(id, None));
        let changes: Vec<_> = programs.chain(properties).collect();
        changes
            .into_iter()
            .for_each(|change| self.db.change(change));
    }

    pub(crate) fn check_class_name(&self, name: &str) -> Outcome<()> {
        check_defined_name(name)?;
        if RESERVED_CLASS_NAMES.contains(&lower(name).as_str()) {
            return fault(format!(
                "`{name}` is a reserved word, so it cannot name a class"
            ));
        }
        match self.db.class_named(name) {
            Some(taken) => fault(format!("there is already a class named {name} ({taken})")),
            None => Ok(()),
        }
    }

    /// Whether `class`, with all below it, can hang from `parent`. A new class has no number yet.
    pub(crate) fn check_lineage(&self, class: Option<ClassId>, parent: ClassId) -> Outcome<()> {
        let mut height = 1;
        if let Some(class) = class {
            if self.db.inherits(Holder::Class(parent), class) {
                return fault("a class cannot descend from itself");
            }
            let deepest = self
                .db
                .descendants(class)
                .into_iter()
                .map(|below| self.db.class_depth(below))
                .max();
            height += deepest.unwrap_or(0) - self.db.class_depth(class);
        }
        if self.db.class_depth(parent) + height > MAX_CLASS_DEPTH {
            return fault(format!(
                "classes cannot nest more than {MAX_CLASS_DEPTH} deep"
            ));
        }
        Ok(())
    }

    pub(crate) fn add_class(
        &mut self,
        id: Option<ClassId>,
        name: &str,
        parent: ClassId,
        owner: ObjectId,
    ) -> Outcome<ClassId> {
        self.check_class_name(name)?;
        self.check_lineage(None, parent)?;
        let id = id.map_or_else(
            || {
                self.db
                    .take_number(Counter::Class)
                    .map(|number| ClassId(number as u32))
            },
            Ok,
        )?;
        let class = Class {
            name: name.into(),
            parent: Some(parent),
            owner,
            access: Access::Private,
            flags: Flags::default(),
            values: Values::default(),
        };
        self.db.change(Change::Class(id, Some(class.into())));
        Ok(id)
    }

    pub(crate) fn publish(&mut self, class: ClassId) -> Outcome<()> {
        if let Some(parent) = self
            .db
            .class(class)
            .parent
            .map(|parent| self.db.class(parent))
            && parent.access != Access::Published
        {
            return fault(format!(
                "its parent, {}, must be published first",
                parent.name
            ));
        }
        // Its author gives it up, or they could still set its properties on everybody's instances.
        let wizard = self.turn.player;
        self.db.update_class(class, |class| {
            (class.access, class.owner) = (Access::Published, wizard)
        });
        Ok(())
    }

    /// Gives an object another class, or a class another parent. Values that no longer fit go.
    pub(crate) fn reparent(&mut self, holder: Holder, parent: ClassId) -> Outcome<()> {
        let kept: Vec<_> = self.db.lineage(Holder::Class(parent)).collect();
        let lost = self
            .db
            .lineage(holder)
            .skip(1)
            .filter(|above| !kept.contains(above));
        let lost: Vec<_> = lost
            .filter_map(|above| self.db.definitions(above))
            .flat_map(Definitions::properties_in_order)
            .collect();
        if let Holder::Class(class) = holder {
            self.check_lineage(Some(class), parent)?;
            if self.db.class(class).access == Access::Published
                && self.db.class(parent).access != Access::Published
            {
                return fault("a published class needs a published parent");
            }
        }
        self.forget_values(holder, &lost);
        match holder {
            Holder::Object(object) => self.db.change(Change::ClassOf(object, parent)),
            Holder::Class(class) => self
                .db
                .update_class(class, |class| class.parent = Some(parent)),
        }
        Ok(())
    }

    /// Removes the values of these properties from `top` and from all that inherits from it.
    pub(crate) fn forget_values(&mut self, top: Holder, properties: &[PropertyId]) {
        let mut holders = vec![top];
        if let Holder::Class(class) = top
            && !properties.is_empty()
        {
            let objects = self
                .db
                .objects_with(properties)
                .into_iter()
                .map(Holder::Object);
            holders.extend(objects.filter(|&object| self.db.inherits(object, class)));
            holders.extend(self.db.descendants(class).into_iter().map(Holder::Class));
        }
        for holder in holders {
            properties
                .iter()
                .for_each(|&property| self.db.put_value(holder, property, None));
        }
    }

    pub(crate) fn remove_property(&mut self, id: PropertyId) {
        self.forget_values(self.db.property(id).holder, &[id]);
        self.db.change(Change::Property(id, None));
    }

    pub(crate) fn define_property(
        &mut self,
        holder: Holder,
        name: &str,
        default: Value,
        author: ObjectId,
    ) -> Outcome<PropertyId> {
        match self
            .db
            .property_named(holder, name)
            .map(|id| self.db.property(id).holder)
        {
            Some(above) if above != holder => fault(format!(
                "`{name}` is already inherited from {}; give it a value instead",
                self.db.spelling(above)
            )),
            _ => self.define_own_property(holder, name, default, author),
        }
    }

    /// Defining it again with the same type only changes the default, so that a file can be sent twice.
    pub(crate) fn define_own_property(
        &mut self,
        holder: Holder,
        name: &str,
        default: Value,
        author: ObjectId,
    ) -> Outcome<PropertyId> {
        check_defined_name(name)?;
        if Attribute::named(name).is_some() {
            return fault(format!("every object already has `{name}`"));
        }
        if let Some(id) = self
            .db
            .definitions(holder)
            .and_then(|own| own.properties.get(name).copied())
        {
            let types = self.db.property(id).types();
            if types != default.types() {
                return fault(format!(
                    "`{name}` is already {types}; to change its type, first remove it with .rmprop"
                ));
            }
            self.db.update_property(id, |property| {
                (property.default, property.author) = (default, author)
            });
            return Ok(id);
        }
        let id = PropertyId(self.db.take_number(Counter::Property)? as u32);
        let property = Property {
            name: name.into(),
            holder,
            default,
            private: false,
            author,
        };
        self.db.change(Change::Property(id, Some(property.into())));
        Ok(id)
    }

    /// The program on `holder` itself that this header would declare again.
    pub(crate) fn same_program(&self, holder: Holder, header: &Header) -> Option<ProgramId> {
        let definitions = self.db.definitions(holder)?;
        match header {
            Header::Function(function) => definitions.functions.get(&function.name).copied(),
            Header::Verb(verb) => {
                let specs = |verb: &Verb| {
                    (
                        verb.names[0].clone(),
                        verb.dobj,
                        verb.preposition.clone(),
                        verb.iobj,
                    )
                };
                let mut namesakes = definitions.verbs.get(&verb.names[0])?.iter().copied();
                namesakes.find(|&id| {
                    self.db
                        .program(id)
                        .verb()
                        .is_some_and(|other| specs(other) == specs(verb))
                })
            }
        }
    }

    /// A program with no source yet.
    pub(crate) fn add_program(
        &mut self,
        holder: Holder,
        header: Header,
        author: ObjectId,
    ) -> Outcome<ProgramId> {
        let number = self.db.take_number(Counter::Program)? as u32;
        let program = Program {
            holder,
            header,
            private: false,
            declared: number,
            version: Version {
                source: "".into(),
                bindings: Bindings::new(),
                author,
                written: self.now,
            },
            history: Vec::new(),
            code: Default::default(),
        };
        self.db
            .change(Change::Program(ProgramId(number), Some(program.into())));
        Ok(ProgramId(number))
    }

    /// Sets a timer with the running code's rights.
    pub(crate) fn set_timer(
        &mut self,
        seconds: f64,
        object: ObjectId,
        function: &str,
        arguments: Vec<Value>,
    ) -> Outcome<()> {
        if seconds > MAX_TIMER_SECONDS {
            return fault("a timer cannot wait more than ten years");
        }
        self.callable_function(self.turn.frame.rights, object, function, arguments.len())?;
        self.meter.charge(arguments.iter().map(Value::size).sum())?;
        let delay = ((seconds * 1000.0).round() as u64).max(MIN_TIMER_MS);
        let (rights, player) = (self.turn.frame.rights, self.turn.player);
        let timer = Timer {
            object,
            function: function.into(),
            arguments,
            due: self.now + delay,
            delay,
            rights,
            player,
        };
        let id = self.db.take_number(Counter::Timer)?;
        self.db.change(Change::Timer(id, Some(timer.into())));
        self.check_quotas()
    }

    pub(crate) fn cancel_timers(&mut self, object: ObjectId, function: &str) {
        for (id, _) in self.timers_named(object, function) {
            self.meter.owe(CHANGE_STEPS);
            self.db.change(Change::Timer(id, None));
        }
    }

    /// Those that the running code set, or that are on an object which it may change.
    pub(crate) fn timers_named(&mut self, object: ObjectId, function: &str) -> Vec<(u64, u64)> {
        let (rights, is_own) = (self.turn.frame.rights, self.is_this_or_controlled(object));
        let timers = self.db.timers_on(object).inspect(|_| self.meter.owe(4));
        let named = timers
            .filter(|(_, timer)| timer.function == function && (is_own || timer.rights == rights));
        named.map(|(id, timer)| (id, timer.due)).collect()
    }
}
