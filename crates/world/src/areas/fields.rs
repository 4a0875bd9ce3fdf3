//! Everything that a file can say of a class or object, as named values. Loading compares these
//! and exporting writes them.

use oxlair_lang::{Attribute, ClassId, Holder, ObjectId, Outcome, Types, Value, fault};

use crate::World;
use crate::commands::Rank;
use crate::db::{Access, Change, PropertyId};

/// Fields that are not properties or pseudo-properties. A space keeps them apart from those.
pub(super) const ACCESS: &str = " access";
pub(super) const HOME: &str = " home";
pub(super) const FEATURES: &str = " features";
/// Followed by the name of a function. The value is a list of `[seconds, rights, arguments]`.
pub(super) const TIMERS: &str = " after ";

impl World {
    pub(super) fn field_types(&self, holder: Holder, name: &str) -> Outcome<Types> {
        match Attribute::named(name) {
            Some(Attribute::Class | Attribute::Location) => {
                fault("this goes on the first line: `from &CLASS in @PLACE`")
            }
            Some(attribute) => Ok(attribute.types()),
            None => Ok(self
                .db
                .property(self.property_called(holder, name)?)
                .types()),
        }
    }

    /// What the holder has for itself, as against by default.
    pub(super) fn field(&self, holder: Holder, name: &str) -> Option<Value> {
        let db = &self.db;
        let own = |property| db.own_values(holder).get(property).cloned();
        match (Attribute::named(name), holder) {
            (Some(Attribute::Class), _) => db.above(holder).map(Value::from),
            (Some(Attribute::Owner), _) => Some(db.owner_of(holder).into()),
            (Some(Attribute::Handles), _) => own(PropertyId::HANDLES),
            (Some(Attribute::Lookverb), _) => own(PropertyId::LOOKVERB),
            (Some(Attribute::Name), Holder::Object(object)) => Some(db.name(object).into()),
            (Some(Attribute::Location), Holder::Object(object)) => Some(db.location(object).into()),
            (Some(Attribute::Flag(flag)), Holder::Object(object)) => {
                db.object(object).flags.get(flag).map(Value::from)
            }
            (Some(Attribute::Flag(flag)), Holder::Class(class)) => {
                db.class(class).flags.get(flag).map(Value::from)
            }
            (Some(_), _) => None,
            (None, Holder::Class(class)) if name == ACCESS => match db.class(class).access {
                Access::Private => None,
                Access::Shared => Some("shared".into()),
                Access::Published => Some("published".into()),
            },
            (None, Holder::Object(player)) if name == HOME => db
                .account(player)?
                .home
                .filter(|&home| db.exists(home))
                .map(Value::from),
            (None, Holder::Object(player)) if name == FEATURES => {
                Some(self.features(player).collect()).filter(Value::is_true)
            }
            (None, Holder::Object(object)) if let Some(function) = name.strip_prefix(TIMERS) => {
                let timers = db
                    .timers_on(object)
                    .filter(|(_, timer)| timer.function == function)
                    .map(|(_, timer)| {
                        timer_field(
                            timer.delay as f64 / 1000.0,
                            timer.rights,
                            timer.arguments.clone(),
                        )
                    });
                Some(timers.collect()).filter(Value::is_true)
            }
            (None, _) => own(db.property_named(holder, name)?),
        }
    }

    /// Whether the field is as a new world or a new player would have it, so that nobody chose it.
    pub(super) fn is_untouched(&self, holder: Holder, name: &str, value: Option<&Value>) -> bool {
        let Some(value) = value else { return true };
        let entrance = self
            .entrance()
            .filter(|_| holder == Holder::Object(ObjectId::WIZARD));
        match name {
            "location" => {
                *value == ObjectId::VOID.into()
                    || entrance
                        .is_some_and(|area| area.start.map(Value::from).as_ref() == Some(value))
            }
            "class" => {
                *value == Value::from(ClassId::ROOT)
                    || entrance.is_some_and(|area| {
                        area.player_class.map(Value::from).as_ref() == Some(value)
                    })
            }
            FEATURES => entrance
                .is_some_and(|area| area.features.iter().copied().collect::<Value>() == *value),
            _ => {
                matches!(
                    holder,
                    Holder::Object(ObjectId::VOID | ObjectId::WIZARD)
                        | Holder::Class(ClassId::ROOT)
                ) && (Attribute::named(name).is_some())
            }
        }
    }

    /// With the rights of the builder who is loading. `None` goes back to the default.
    pub(super) fn put_field(
        &mut self,
        holder: Holder,
        name: &str,
        value: Option<Value>,
    ) -> Outcome<()> {
        let player = self.turn.player;
        match (Attribute::named(name), holder, value) {
            (Some(Attribute::Class), _, Some(class)) => {
                self.check_may_use(player, class.class()?)?;
                self.reparent(holder, class.class()?)
            }
            (Some(Attribute::Owner), _, Some(owner)) => self.change_owner(holder, owner.object()?),
            (Some(Attribute::Location), Holder::Object(thing), Some(place)) => {
                self.place(thing, place.object()?)
            }
            (Some(Attribute::Flag(flag)), Holder::Object(object), on) if flag.is_privilege() => {
                self.check_rank(Rank::Wizard, &format!("set `{name}`"))?;
                self.set_privilege(object, flag, on.is_some_and(|on| on.is_true()))
            }
            (Some(attribute), _, Some(value)) => self.put_attribute(holder, attribute, &value),
            (None, Holder::Class(class), access) if name == ACCESS => {
                self.put_access(class, access)
            }
            (None, Holder::Object(player), home) if name == HOME => {
                let home = home.map(|home| home.object()).transpose()?;
                self.db
                    .update_account(player, |account| account.home = home);
                Ok(())
            }
            (None, Holder::Object(player), features) if name == FEATURES => {
                let features = features.unwrap_or_else(|| Types::LIST.empty_value());
                let features = features
                    .items()?
                    .iter()
                    .map(Value::object)
                    .collect::<Outcome<_>>()?;
                self.db
                    .update_account(player, |account| account.features = features);
                Ok(())
            }
            (None, Holder::Object(object), timers)
                if let Some(function) = name.strip_prefix(TIMERS) =>
            {
                self.put_timers(
                    object,
                    function,
                    &timers.unwrap_or_else(|| Types::LIST.empty_value()),
                )
            }
            (None, _, Some(value)) => {
                self.give_value(holder, self.property_called(holder, name)?, value);
                Ok(())
            }
            (_, _, None) => self.follow_default(holder, name),
        }
    }

    fn place(&mut self, thing: ObjectId, place: ObjectId) -> Outcome<()> {
        self.db.slot(place)?;
        if place != ObjectId::VOID && !self.rights_control(place) {
            return self.move_by_right(thing, place);
        }
        self.check_fits(thing, place)?;
        self.db.change(Change::Location(thing, place));
        Ok(())
    }

    fn put_access(&mut self, class: ClassId, access: Option<Value>) -> Outcome<()> {
        match access.as_ref().map(Value::str).transpose()? {
            Some("published") => {
                self.check_rank(Rank::Wizard, "publish a class")?;
                self.publish(class)
            }
            _ if self.db.class(class).access == Access::Published => {
                fault("a class that has been published stays published")
            }
            shared => {
                self.db.update_class(class, |class| {
                    class.access = shared.map_or(Access::Private, |_| Access::Shared)
                });
                Ok(())
            }
        }
    }

    fn put_timers(&mut self, object: ObjectId, function: &str, timers: &Value) -> Outcome<()> {
        self.cancel_timers(object, function);
        let (loader, player) = (
            self.turn.frame.rights,
            std::mem::replace(&mut self.turn.player, ObjectId::NOTHING),
        );
        let result = timers.items()?.iter().try_for_each(|timer| {
            let [seconds, rights, arguments] = timer.items()? else {
                return fault("that is not a timer");
            };
            self.turn.frame.rights = rights.object()?;
            self.set_timer(
                seconds.float()?,
                object,
                function,
                arguments.items()?.to_vec(),
            )
        });
        (self.turn.frame.rights, self.turn.player) = (loader, player);
        result
    }
}

pub(super) fn timer_field(seconds: f64, rights: ObjectId, arguments: Vec<Value>) -> Value {
    [
        Value::Float(seconds.into()),
        rights.into(),
        arguments.into_iter().collect(),
    ]
    .into_iter()
    .collect()
}
