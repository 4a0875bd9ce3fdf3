//! Making and removing objects.

use oxlair_lang::{Attribute, ClassId, Holder, ObjectId, Outcome, fault};

use super::properties::{CHANGE_STEPS, check_object_name};
use crate::World;
use crate::db::*;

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
}
