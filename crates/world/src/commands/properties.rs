//! Defining and setting properties.

use oxlair_lang::{Attribute, ClassId, Holder, Outcome, Types, Value};

use super::arguments::Dotted;
use super::{Rank, Typed, first_word};
use crate::World;
use crate::db::PropertyId;
use crate::event::refuse;
use crate::players::PLAYER_FLAGS;
use crate::world::ROOT_FLAGS;

pub(super) fn define(world: &mut World, typed: &Typed, types: Option<Types>) -> Outcome<()> {
    let Dotted { target, name, rest } = typed.dotted()?;
    let (types, default) = match (types, first_word(rest)) {
        (Some(types), _) => (types, rest),
        (None, (word, default)) => (
            Types::named(&word.to_lowercase()).map_or_else(|| typed.misused(), Ok)?,
            default,
        ),
    };
    let holder = world.own_target(target)?;
    let default = world.value_of_type(default, types)?;
    world.reply(format!(
        "Defined {}.{name}: {types}, {} by default.",
        world.db.spelling(holder),
        default.brief()
    ));
    world
        .define_property(holder, &name, default, typed.player)
        .map(drop)
}

pub(super) fn set(world: &mut World, typed: &Typed) -> Outcome<()> {
    let Dotted { target, name, rest } = typed.dotted()?;
    if target.starts_with('&') {
        return refuse("A class has defaults rather than values. Use: .default CLASS.PROP VALUE");
    }
    let (thing, attribute) = (world.thing(target)?, Attribute::named(&name));
    let holder = Holder::Object(thing);
    if attribute != Some(Attribute::Location) {
        world.check_may_change(typed.player, holder)?;
    }
    let types = match attribute {
        Some(attribute) => attribute.types(),
        None => world
            .db
            .property(world.property_called(holder, &name)?)
            .types(),
    };
    let value = match (rest, types) {
        ("", Types::NUMBER) => Value::Number(1),
        ("", Types::OBJECT | Types::CLASS) => return typed.misused(),
        _ => world.value_of_type(rest, types)?,
    };
    world.reply(format!("Set {thing}.{name} to {}.", value.brief()));
    match attribute {
        None => world
            .db
            .put_value(holder, world.property_called(holder, &name)?, Some(value)),
        Some(Attribute::Location) => world.move_as_builder(thing, value.object()?)?,
        Some(Attribute::Class) => {
            world.check_may_use(typed.player, value.class()?)?;
            world.reparent(holder, value.class()?)?;
        }
        Some(Attribute::Owner) => {
            world.check_rank(Rank::Wizard, "change an owner")?;
            world.change_owner(holder, value.object()?)?;
        }
        Some(Attribute::Flag(flag)) if flag.is_privilege() => {
            world.check_rank(Rank::Wizard, &format!("set `{name}`"))?;
            world.set_privilege(thing, flag, value.is_true())?;
        }
        Some(attribute) => world.put_attribute(holder, attribute, &value)?,
    }
    Ok(())
}

impl World {
    /// An object's own value, or a class's default.
    pub(crate) fn give_value(&mut self, holder: Holder, property: PropertyId, value: Value) {
        match holder {
            Holder::Class(_) if self.db.property(property).holder == holder => {
                self.set_default(property, value)
            }
            _ => self.db.put_value(holder, property, Some(value)),
        }
    }

    fn set_default(&mut self, property: PropertyId, value: Value) {
        let author = self.turn.player;
        self.db.update_property(property, |property| {
            (property.default, property.author) = (value, author)
        });
    }
}

pub(super) fn default(world: &mut World, typed: &Typed) -> Outcome<()> {
    let Dotted { target, name, rest } = typed.dotted()?;
    let holder = world.own_target(target)?;
    let attribute = Attribute::named(&name);
    let property = attribute.map_or_else(
        || world.property_called(holder, &name).map(Some),
        |_| Ok(None),
    )?;
    let is_defined_here = property.is_some_and(|id| world.db.property(id).holder == holder);
    if matches!(holder, Holder::Object(_)) && !is_defined_here {
        return refuse(format!(
            "An object has defaults only for properties defined on it. Use: .set {target}.{name} VALUE"
        ));
    }
    let types = property
        .map(|id| world.db.property(id).types())
        .or(attribute.map(Attribute::types))
        .unwrap_or(Types::NONE);
    let value = match (rest, attribute) {
        ("", Some(Attribute::Flag(_))) => Value::Number(1),
        ("", _) => return typed.misused(),
        _ => world.value_of_type(rest, types)?,
    };
    world.reply(format!(
        "The default for {}.{name} is now {}.",
        world.db.spelling(holder),
        value.brief()
    ));
    match (property, attribute) {
        (Some(property), _) if is_defined_here => world.set_default(property, value),
        (Some(property), _) => world.give_value(holder, property, value),
        (_, Some(attribute)) => world.put_attribute(holder, attribute, &value)?,
        (None, None) => {}
    }
    Ok(())
}

pub(super) fn unset(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (holder, name) = world.own_member(typed)?;
    world.follow_default(holder, &name)?;
    world.reply(format!(
        "Now {}.{name} follows its default.",
        world.db.spelling(holder)
    ));
    Ok(())
}

impl World {
    pub(crate) fn follow_default(&mut self, holder: Holder, name: &str) -> Outcome<()> {
        match (Attribute::named(name), holder) {
            (None, _) => self
                .db
                .put_value(holder, self.property_called(holder, name)?, None),
            (Some(Attribute::Handles), _) => self.db.put_value(holder, PropertyId::HANDLES, None),
            (Some(Attribute::Lookverb), _) => self.db.put_value(holder, PropertyId::LOOKVERB, None),
            (Some(Attribute::Flag(flag)), Holder::Object(object)) if !flag.is_privilege() => {
                let usual = PLAYER_FLAGS
                    .into_iter()
                    .find(|(it, _)| *it == flag && self.db.is_player(object));
                self.put_flag(object, flag, usual.map(|(_, on)| on))
            }
            (Some(Attribute::Flag(flag)), Holder::Class(class)) => {
                // With nothing above it, `root` goes back to how it began.
                let first = (class == ClassId::ROOT && ROOT_FLAGS.contains(&flag)).then_some(true);
                self.db
                    .update_class(class, |class| class.flags = class.flags.with(flag, first));
            }
            _ => return refuse(format!("There is no default for `{name}`.")),
        }
        Ok(())
    }

    /// One that is defined on the holder itself.
    pub(super) fn own_property(&self, holder: Holder, name: &str) -> Outcome<PropertyId> {
        let id = self.property_called(holder, name)?;
        match self.db.property(id).holder {
            definer if definer == holder => Ok(id),
            definer => refuse(format!(
                "`{name}` is defined on {}.",
                self.db.spelling(definer)
            )),
        }
    }
}

pub(super) fn remove(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (holder, name) = world.own_member(typed)?;
    world.remove_property(world.own_property(holder, &name)?);
    world.reply(format!("Removed {}.{name}.", world.db.spelling(holder)));
    Ok(())
}
