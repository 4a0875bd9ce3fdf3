//! Defining and removing properties and programs.

use crate::World;
use crate::db::*;
use oxlair_lang::syntax::is_name;
use oxlair_lang::{Attribute, Holder, ObjectId, Outcome, Value, fault};

const MAX_DEFINED_NAME_BYTES: usize = 64;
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
}
