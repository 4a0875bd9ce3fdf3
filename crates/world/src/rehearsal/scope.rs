//! What belongs to the game under test, and what of the world its reader may be shown.

use oxlair_diagnostic::Span;
use oxlair_lang::{Code, Holder, ObjectId};

use super::{Rehearsal, Watch};
use crate::db::{Counter, Program, ProgramId, PropertyId};
use crate::rules::BUILTINS;
use crate::{LoadReport, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProgramNumber(pub(super) ProgramId);

/// A program as a builder names it, and its source.
pub struct Listing {
    pub name: String,
    /// None if it is private.
    pub source: Option<String>,
}

/// A room of the game's that no trial has taken the player to.
pub struct UnseenRoom {
    pub id: ObjectId,
    pub name: String,
    /// `area::key`, or else its number.
    pub address: String,
}

impl LoadReport {
    /// Where the header of a program is, if these files hold it.
    pub fn header(&self, program: ProgramNumber) -> Option<Span> {
        let found = self.programs.iter().find(|(id, _)| *id == program.0);
        found.map(|(_, span)| *span)
    }
}

impl World {
    /// That of the file which it came from.
    pub(super) fn area_name(&self, holder: Holder) -> Option<&str> {
        self.db
            .own_text(holder, PropertyId::KEY)?
            .split("::")
            .next()
    }
}

impl Program {
    pub(super) fn working_code(&self) -> Option<&Code> {
        self.compiled().as_ref().as_ref().ok()
    }

    fn calls_win(&self) -> bool {
        (self.working_code()).is_some_and(|code| code.acts().any(|it| builtin_name(it) == "win"))
    }
}

pub(super) fn builtin_name(index: u16) -> &'static str {
    BUILTINS.signatures[usize::from(index)].name
}

impl Rehearsal {
    pub(super) fn is_under_test(&self, holder: Holder) -> bool {
        let db = &self.world.db;
        db.holder_exists(holder)
            && match self.world.area_name(holder) {
                Some(name) => self.areas.iter().any(|area| area == name),
                None => db.owner_of(holder) == db.owner_of(Holder::Object(self.start)),
            }
    }

    /// What the owner of an area has built by hand may be for some other game.
    fn is_meant_to_be_met(&self, holder: Holder) -> bool {
        self.is_under_test(holder)
            && (self.areas.is_empty() || self.world.area_name(holder).is_some())
    }

    /// Whether it is the game's own, and not the library's or a neighbour's.
    pub(super) fn is_bespoke(&self, id: ProgramId) -> bool {
        (self.world.db.find_program(id)).is_some_and(|program| self.is_under_test(program.holder))
    }

    pub(super) fn may_show_program(&self, id: ProgramId) -> bool {
        let (Some(reader), Some(program)) = (self.reader, self.world.db.find_program(id)) else {
            return true;
        };
        self.world.may_read_source(reader, program)
    }

    /// Of a private property. What is the new player's own, or given to every player, hides nothing.
    fn may_show_value(&self, object: ObjectId, property: PropertyId) -> bool {
        let (world, db) = (&self.world, &self.world.db);
        let (Some(reader), Some(property)) = (self.reader, db.find_property(property)) else {
            return true;
        };
        world.controls(reader, Holder::Object(object))
            || world.controls(reader, property.holder)
            || (object == self.player && db.is_wizard(db.owner_of(property.holder)))
            || (world.entrance()).is_some_and(|area| area.features.contains(&object))
    }

    /// Whether what happened would tell the reader something that they may not read.
    pub(super) fn is_withheld(&self, watch: &Watch) -> bool {
        let shows_value = |&(object, property): &_| self.may_show_value(object, property);
        self.reader.is_some()
            && !(watch.entered.iter().all(|&id| self.may_show_program(id))
                && watch.private_reads.iter().all(shows_value))
    }

    pub(super) fn own_programs(&self) -> impl Iterator<Item = (ProgramId, &Program)> {
        let db = &self.world.db;
        (db.numbers(Counter::Program).into_iter())
            .map(|number| ProgramId(number as u32))
            .map(|id| (id, &**db.program(id)))
            .filter(|(id, program)| {
                self.is_meant_to_be_met(program.holder) && self.may_show_program(*id)
            })
    }

    pub(super) fn has_a_win_of_its_own(&self) -> bool {
        self.own_programs().any(|(_, program)| program.calls_win())
    }

    pub(super) fn note_entered(&mut self, watch: &Watch) {
        for &id in &watch.entered {
            if self.entered.insert(id) {
                let program = self.world.db.find_program(id);
                self.marks_a_win |= program.is_some_and(|it| it.calls_win());
            }
        }
    }

    /// Whether `win()` is in any program of the game's, or in any other that has run so far.
    pub fn marks_a_win(&self) -> bool {
        self.marks_a_win
    }

    pub fn unseen_rooms(&mut self) -> Vec<UnseenRoom> {
        self.restore(&[]);
        let (world, db) = (&self.world, &self.world.db);
        let is_room = |&id: &ObjectId| {
            id != ObjectId::VOID
                && !db.is_player(id)
                && self.is_meant_to_be_met(Holder::Object(id))
                && world.look_verb(id).is_some()
        };
        let rooms = (db.objects().map(|(id, _)| id))
            .filter(|id| !self.visited.contains(id))
            .filter(is_room)
            .map(|id| UnseenRoom {
                id,
                name: db.name(id).into(),
                address: (db.own_text(Holder::Object(id), PropertyId::KEY))
                    .map_or_else(|| id.to_string(), str::to_owned),
            });
        rooms.collect()
    }

    /// Those of the game's that no trial has run, with their names.
    pub fn unseen_verbs(&mut self) -> Vec<(ProgramNumber, String)> {
        self.restore(&[]);
        self.own_programs()
            .filter(|(id, program)| program.verb().is_some() && !self.entered.contains(id))
            .map(|(id, _)| (ProgramNumber(id), self.program_name(id)))
            .collect()
    }

    /// Such as "`pull` on lever".
    pub(super) fn program_name(&self, id: ProgramId) -> String {
        let db = &self.world.db;
        let Some(program) = db.find_program(id) else {
            return "a program".into();
        };
        let holder = match program.holder {
            Holder::Object(object) => db.name(object).into(),
            class => db.spelling(class),
        };
        format!("`{}` on {holder}", program.name())
    }

    pub fn listing(&mut self, program: ProgramNumber) -> Listing {
        self.restore(&[]);
        let stored = self.world.db.program(program.0);
        Listing {
            name: self.world.program_spelling(program.0),
            source: (!stored.private).then(|| stored.version.source.to_string()),
        }
    }
}
