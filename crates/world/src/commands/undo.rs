//! `.undo`: replaying the journal of a building command, if the world has left it alone.

use oxlair_lang::{Flag, Holder, ObjectId, Outcome};

use super::{Rank, Typed};
use crate::World;
use crate::db::{Change, PropertyId};
use crate::event::refuse;
use crate::play::echo;

const KEPT_COMMANDS: usize = 20;
/// Each one is held in memory twice, until the builder disconnects.
const MAX_CHANGES: usize = 100_000;

pub(crate) struct Undo {
    command: String,
    /// What the builder was at the time, which they must still be.
    rank: Rank,
    /// Each inverse, oldest first, with what its cell held once the command was done.
    steps: Vec<(Change, Option<Change>)>,
    /// The owner of everything touched, once the command was done.
    owners: Vec<(Holder, ObjectId)>,
}

impl World {
    pub(crate) fn undoably(
        &mut self,
        command: &str,
        work: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        let start = self.db.mark();
        work(self)?;
        // The transaction can no longer fail, but for these.
        self.check_quotas()?;
        let journal = &self.db.journal()[start..];
        // Numbers are never reused, and an account's notes are not building.
        let mut inverses = journal
            .iter()
            .filter(|change| !matches!(change, Change::Counter(..) | Change::Account(..)))
            .peekable();
        if inverses.peek().is_none() || self.saving.read_only {
            return Ok(());
        }
        let undo = (journal.len() <= MAX_CHANGES).then(|| Undo {
            command: echo(command),
            rank: self.rank(self.turn.player),
            steps: inverses
                .map(|inverse| (inverse.clone(), self.db.current(inverse)))
                .collect(),
            owners: journal
                .iter()
                .filter_map(|change| self.subject(change))
                .map(|holder| (holder, self.db.owner_of(holder)))
                .collect(),
        });
        if let Some(session) = self.session() {
            let dropped = if undo.is_some() {
                session.undo.len().saturating_sub(KEPT_COMMANDS - 1)
            } else {
                session.undo.len()
            };
            session.undo.drain(..dropped);
            session.undo.extend(undo);
        }
        Ok(())
    }

    pub(super) fn subject(&self, change: &Change) -> Option<Holder> {
        Some(match change {
            Change::Class(class, _) => Holder::Class(*class),
            Change::Property(id, old) => old.as_deref().or(self.db.find_property(*id))?.holder,
            Change::Program(id, old) => old.as_ref().or(self.db.find_program(*id))?.holder,
            _ => Holder::Object(change.object()?),
        })
    }

    fn take_back(&mut self, undo: &Undo) -> Outcome<bool> {
        self.check_rank(undo.rank, "undo that")?;
        let is_untouched = undo
            .steps
            .iter()
            .all(|(inverse, left)| self.db.current(inverse) == *left)
            && undo
                .owners
                .iter()
                .all(|(holder, owner)| self.db.owner_of(*holder) == *owner);
        if !is_untouched {
            return Ok(false);
        }
        // Going back is a move like any other, unless a place is coming back with its contents.
        if let [(Change::Location(thing, origin), _)] = undo.steps[..] {
            return Ok(
                self.db.exists(origin) && self.move_as_builder(thing, origin).map(|()| true)?
            );
        }
        for (inverse, _) in undo.steps.iter().rev() {
            if !self.prepare_for(inverse) {
                return Ok(false);
            }
            self.db.change(inverse.clone());
            if let Change::Location(thing, _) = *inverse
                && self.db.is_player(thing)
            {
                self.turn.later_looks.push(thing);
            }
        }
        for (inverse, _) in &undo.steps {
            // Its place may have been closed since.
            if let Change::Object(thing, Some(object)) = inverse
                && !self.may_put(*thing, object.location)
            {
                self.move_by_force(*thing, self.turn.player)?;
            }
        }

        Ok(true)
    }

    /// Whether the change still makes sense among all that it did not touch.
    fn prepare_for(&mut self, change: &Change) -> bool {
        let db = &self.db;
        let has_class = |class| db.find_class(class).is_some();
        let is_bare = |holder| {
            db.definitions(holder)
                .is_none_or(|definitions| definitions.is_empty())
        };
        let fits_values = |holder, values: &crate::db::Values| {
            values.iter().all(|(id, _)| self.can_hold(holder, *id))
        };
        match change {
            Change::Object(_, Some(object)) => {
                has_class(object.class)
                    && db.exists(object.location)
                    && db.is_player(object.owner)
                    && db.containers(object.location).count() < crate::db::MAX_CONTAINMENT_DEPTH
            }
            Change::Object(id, None) => {
                db.contents(*id).len() == 0
                    && db.timers_on(*id).next().is_none()
                    && is_bare(Holder::Object(*id))
            }
            Change::Name(id, name) => {
                !db.is_player(*id) || self.check_name_is_free(name, *id).is_ok()
            }
            Change::Location(id, place) => {
                db.exists(*place) && self.check_fits(*id, *place).is_ok()
            }
            Change::Owner(id, owner) => db.is_player(*owner) && !db.is_player(*id),
            Change::ClassOf(id, class) => {
                has_class(*class) && self.reparent(Holder::Object(*id), *class).is_ok()
            }
            Change::Flags(id, flags) => flags.is_on(Flag::Player) == db.is_player(*id),
            Change::Value(_, PropertyId::KEY, Some(key)) => {
                key.str().is_ok_and(|key| db.keyed(key).is_none())
            }
            Change::Value(id, property, value) => {
                value.is_none() || self.can_hold(Holder::Object(*id), *property)
            }
            Change::Class(id, None) => {
                db.instances(*id) == 0
                    && db.subclasses(*id).next().is_none()
                    && is_bare(Holder::Class(*id))
            }
            Change::Class(id, Some(class)) => {
                let (existing, Some(parent)) = (db.find_class(*id), class.parent) else {
                    return fits_values(Holder::Class(*id), &class.values);
                };
                let is_sound = has_class(parent)
                    && db.is_player(class.owner)
                    && fits_values(Holder::Class(parent), &class.values);
                is_sound
                    && match existing {
                        None => {
                            db.class_named(&class.name).is_none()
                                && self.check_lineage(None, parent).is_ok()
                        }
                        Some(existing) => {
                            existing.parent == class.parent
                                || self.reparent(Holder::Class(*id), parent).is_ok()
                        }
                    }
            }
            Change::Property(id, None) => {
                self.forget_values(db.property(*id).holder, &[*id]);
                true
            }
            Change::Property(id, Some(property)) => {
                let namesake = db
                    .definitions(property.holder)
                    .and_then(|definitions| definitions.properties.get(&property.name));
                db.holder_exists(property.holder) && namesake.is_none_or(|other| other == id)
            }
            Change::Program(id, Some(program)) => {
                let is_taken = program.verb().is_none()
                    && self
                        .same_program(program.holder, &program.header)
                        .is_some_and(|other| other != *id);
                db.holder_exists(program.holder) && !is_taken
            }
            Change::Program(_, None) | Change::Timer(..) | Change::Meta(_) => true,
            Change::Edit(..) | Change::Account(..) | Change::Counter(..) => false,
        }
    }

    fn can_hold(&self, holder: Holder, id: PropertyId) -> bool {
        let inherits = |definer| self.db.lineage(holder).any(|above| above == definer);
        id < PropertyId::FIRST_DEFINED
            || self
                .db
                .find_property(id)
                .is_some_and(|property| inherits(property.holder))
    }
}

pub(super) fn undo(world: &mut World, typed: &Typed) -> Outcome<()> {
    typed.nothing_more()?;
    if world.saving.read_only {
        return refuse("The world cannot be saved just now, so nothing in it can change.");
    }
    let Some(undo) = world.session().and_then(|session| session.undo.pop()) else {
        return refuse("There is nothing to undo.");
    };
    world.reply(format!("Undid {}.", undo.command));
    match world.take_back(&undo)? {
        true => Ok(()),
        false => refuse(format!(
            "What {} touched has changed since, so it cannot be undone.",
            undo.command
        )),
    }
}
