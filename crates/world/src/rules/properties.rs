//! Reading and setting properties and pseudo-properties.

use oxlair_diagnostic::nearest;
use oxlair_lang::{
    Attribute, Edit, Flag, Holder, Member, Note, ObjectId, Outcome, Text, Value, fault,
};

use crate::World;
use crate::db::{Change, PropertyId};
use crate::saving::is_stored_apart;

/// Names and handles are read by every match and listed by every look.
const MAX_NAME_BYTES: usize = 200;
const MAX_HANDLES_BYTES: usize = 400;
/// What recording a change and later saving it costs.
pub(crate) const CHANGE_STEPS: usize = 30;

impl World {
    #[inline(always)]
    fn find_property<'m>(&mut self, object: ObjectId, member: &'m Member) -> Outcome<&'m Note> {
        match self.db.recall(object, self.db.slot(object)?, member) {
            Some(note) => Ok(note),
            None => self.look_up_property(object, member),
        }
    }

    #[inline(never)]
    fn look_up_property<'m>(&mut self, object: ObjectId, member: &'m Member) -> Outcome<&'m Note> {
        let depth = self.db.class_depth(self.db.object(object).class);
        self.meter.owe(4 * depth);
        self.db.look_up_property(object, member).map_or_else(
            || {
                let object = self.db.label(object);
                fault(format!("{object} has no property `{}`", member.name))
            },
            Ok,
        )
    }

    #[inline(always)]
    pub(crate) fn read_into(
        &mut self,
        object: ObjectId,
        member: &Member,
        into: &mut Value,
    ) -> Outcome<()> {
        let slot = self.db.slot(object)?;
        match self.db.recall(object, slot, member) {
            Some(note) if !note.is_private.get() => {
                into.assign(self.db.noted_value(&slot.object, note))
            }
            _ => *into = self.read(object, member)?,
        }
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn read(&mut self, object: ObjectId, member: &Member) -> Outcome<Value> {
        if let Some(attribute) = member.attribute {
            return self.read_attribute(object, attribute);
        }
        let note = self.find_property(object, member)?;
        let id = PropertyId(note.definition.get());
        if note.is_private.get() {
            if !self.may_set(object, id) {
                return fault(format!(
                    "`{}` of {} is private",
                    member.name,
                    self.db.label(object)
                ));
            }
            self.watched(|watch| watch.private_reads.push((object, id)));
        }
        Ok(self.db.noted_value(self.db.object(object), note).clone())
    }

    #[inline(always)]
    pub(crate) fn read_attribute(
        &mut self,
        object: ObjectId,
        attribute: Attribute,
    ) -> Outcome<Value> {
        let record = &self.db.slot(object)?.object;
        let text = match attribute {
            Attribute::Location => return Ok(record.location.into()),
            Attribute::Class => return Ok(record.class.into()),
            Attribute::Owner => return Ok(record.owner.into()),
            Attribute::Flag(flag) => return Ok(self.db.has_flag(record, flag).into()),
            Attribute::Contents => {
                self.meter.charge(self.db.contents(object).len())?;
                return Ok(self.db.visible_contents(object).count().into());
            }
            Attribute::Name => &record.name,
            Attribute::Handles => self.db.handles(record),
            Attribute::Lookverb => self.db.lookverb(Holder::Object(object)),
        };
        self.meter.owe(Attribute::TEXT_STEPS);
        // A name is usually shown or compared and then dropped, and its memory then serves the next.
        Ok(Value::String(Text::refill(&mut self.last_name, text)))
    }

    #[inline(always)]
    fn find_settable(&mut self, object: ObjectId, member: &Member) -> Outcome<PropertyId> {
        let id = PropertyId(self.find_property(object, member)?.definition.get());
        if !self.may_set(object, id) {
            return self.no_right_to_set(object, member);
        }
        Ok(id)
    }

    #[cold]
    fn no_right_to_set<T>(&self, object: ObjectId, member: &Member) -> Outcome<T> {
        let rights = self.db.name(self.turn.frame.rights);
        fault(format!(
            "{rights} has no right to set `{}` of {}",
            member.name,
            self.db.label(object)
        ))
    }

    #[inline(always)]
    pub(crate) fn write(
        &mut self,
        object: ObjectId,
        member: &Member,
        value: &Value,
    ) -> Outcome<()> {
        if let Some(attribute) = member.attribute {
            return self.write_attribute(object, member, attribute, value);
        }
        let id = self.find_settable(object, member)?;
        match *value {
            Value::Number(number) if self.db.set_number_again(object, id, number) => Ok(()),
            _ => self.write_value(object, id, value),
        }
    }

    #[inline(never)]
    fn write_value(&mut self, object: ObjectId, id: PropertyId, value: &Value) -> Outcome<()> {
        let value = value.clone().convert(self.db.property(id).types())?;
        // Saving it reads every byte.
        self.meter.charge(value.size() / 8)?;
        let changes = self.db.journal().len();
        let payer = self.payer_for(object);
        self.db.put_own(object, id, Some(value), payer);
        self.meter
            .owe((self.db.journal().len() - changes) * CHANGE_STEPS);
        Ok(())
    }

    /// Code that stores something on another's object spends its own quota, not theirs.
    fn payer_for(&mut self, object: ObjectId) -> Option<ObjectId> {
        let payer = (!self.rights_control(object)).then_some(self.turn.frame.rights);
        let values = &self.db.object(object).values;
        if payer.is_some() || values.get(PropertyId::PAYERS).is_some() {
            // A change of payer reads them all.
            self.meter.owe(4 * values.iter().count());
        }
        payer
    }

    fn write_attribute(
        &mut self,
        object: ObjectId,
        member: &Member,
        attribute: Attribute,
        value: &Value,
    ) -> Outcome<()> {
        self.db.slot(object)?;
        if !attribute.is_writable() {
            return fault(format!("a program cannot set `{}`", member.name));
        }
        if !self.is_this_or_controlled(object) {
            return self.no_right_to_set(object, member);
        }
        self.meter.charge(CHANGE_STEPS)?;
        self.put_attribute(Holder::Object(object), attribute, value)
    }

    /// Sets what a program may set. On a class that is a default for its instances.
    pub(crate) fn put_attribute(
        &mut self,
        holder: Holder,
        attribute: Attribute,
        value: &Value,
    ) -> Outcome<()> {
        match (attribute, holder) {
            (Attribute::Flag(flag), Holder::Object(object)) if !flag.is_privilege() => {
                self.put_flag(object, flag, Some(value.number()? != 0));
            }
            (Attribute::Flag(flag), Holder::Class(class)) if !flag.is_privilege() => {
                let on = value.number()? != 0;
                self.db.update_class(class, |class| {
                    class.flags = class.flags.with(flag, Some(on))
                });
            }
            (Attribute::Lookverb, _) => {
                let name = short_text(value.str()?, "a lookverb", MAX_NAME_BYTES)?.to_lowercase();
                self.db
                    .put_value(holder, PropertyId::LOOKVERB, Some(name.into()));
            }
            (Attribute::Name, Holder::Object(object)) => self.rename(object, value.str()?)?,
            (Attribute::Handles, Holder::Object(_)) => {
                let handles = short_text(value.str()?, "handles", MAX_HANDLES_BYTES)?;
                self.db.put_value(
                    holder,
                    PropertyId::HANDLES,
                    (!handles.is_empty()).then(|| handles.into()),
                );
            }
            (_, Holder::Class(_)) => return fault("a class gives no default for that"),
            (_, Holder::Object(_)) => return fault("that cannot be set"),
        }
        Ok(())
    }

    pub(crate) fn put_flag(&mut self, object: ObjectId, flag: Flag, on: Option<bool>) {
        let flags = self.db.object(object).flags;
        if flags.get(flag) != on {
            self.db.change(Change::Flags(object, flags.with(flag, on)));
        }
    }

    fn rename(&mut self, object: ObjectId, name: &str) -> Outcome<()> {
        let name = check_object_name(name)?;
        if name == self.db.name(object) {
            return Ok(());
        }
        if self.db.is_player(object) {
            self.check_name_is_free(name, object)?;
        }
        self.db.change(Change::Name(object, name.into()));
        Ok(())
    }

    /// Changes part of a property. A large value is edited where it is, so the cost is the edit's.
    pub(crate) fn update(&mut self, object: ObjectId, member: &Member, edit: Edit) -> Outcome<()> {
        if member.attribute.is_none() {
            let id = self.find_settable(object, member)?;
            if self
                .db
                .object(object)
                .values
                .get(id)
                .is_some_and(is_stored_apart)
            {
                self.meter.charge(CHANGE_STEPS + edit.size() / 8)?;
                let payer = self.payer_for(object);
                return self.db.edit_value(object, id, edit, payer, &mut self.meter);
            }
        }
        let mut value = self.read(object, member)?;
        edit.apply(&mut value, &mut self.meter)?;
        self.write(object, member, &value)
    }

    pub(crate) fn property_names(&self, holder: Holder) -> Vec<String> {
        let defined = self
            .db
            .inherited(holder)
            .flat_map(|definitions| definitions.properties_in_order());
        defined
            .map(|id| self.db.property(id).name.to_string())
            .collect()
    }

    /// For a builder, with a suggestion if there is none.
    pub(crate) fn property_called(&self, holder: Holder, name: &str) -> Outcome<PropertyId> {
        if let Some(id) = self.db.property_named(holder, name) {
            return Ok(id);
        }
        let known = self.property_names(holder);
        let known = known
            .iter()
            .map(String::as_str)
            .chain(Attribute::NAMES.map(|(name, _)| name));
        let hint = nearest(name, known)
            .map(|near| format!(". Did you mean `{near}`?"))
            .unwrap_or_default();
        fault(format!(
            "there is no property `{name}` on {}{hint}",
            self.describe(holder)
        ))
    }
}

pub(crate) fn check_object_name(name: &str) -> Outcome<&str> {
    match short_text(name, "a name", MAX_NAME_BYTES)? {
        "" => fault("a name cannot be empty"),
        name => Ok(name),
    }
}

fn short_text<'a>(text: &'a str, what: &str, limit: usize) -> Outcome<&'a str> {
    if text.len() > limit {
        return fault(format!("{what} cannot pass {limit} bytes"));
    }
    Ok(text.trim())
}
