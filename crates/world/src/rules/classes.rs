//! Making classes, publishing them, and changing what inherits from what.

use super::check_defined_name;
use crate::World;
use crate::db::*;
use oxlair_lang::{ClassId, Holder, ObjectId, Outcome, fault};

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

impl World {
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
}
