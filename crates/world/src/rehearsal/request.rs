//! `.prove`. The world only checks the request: its shell makes a copy, and proves that elsewhere.

use oxlair_lang::{ObjectId, Outcome};

use crate::commands::Typed;
use crate::event::refuse;
use crate::saving::all_records;
use crate::{Damage, Loader, Refusal, Request, Settings, Table, World};

/// A world's records, which can go to another thread.
pub struct Replica {
    records: Vec<((Table, i64), Vec<u8>)>,
    settings: Settings,
}

impl Replica {
    pub fn into_world(self) -> Result<World, Damage> {
        let mut loader = Loader::new(self.settings, 0);
        for ((table, id), data) in &self.records {
            loader.add(*table, *id, data)?;
        }
        loader.finish()
    }
}

pub(crate) fn prove(world: &mut World, typed: &Typed) -> Outcome<()> {
    let room = match typed.rest {
        "" => world.db.location(typed.player),
        name => world.thing(name)?,
    };
    if let Err(refusal) = world.check_may_prove(typed.player, room) {
        return refuse(refusal.0);
    }
    world.request(Request::Prove { room })
}

impl World {
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// It takes as long as the world is large. One that has a store is better read from there.
    pub fn replica(&self) -> Replica {
        Replica {
            records: all_records(&self.db).into_iter().collect(),
            settings: self.settings.clone(),
        }
    }

    pub fn check_may_prove(&self, player: ObjectId, room: ObjectId) -> Result<(), Refusal> {
        match self.db.is_builder(player) {
            true => self.check_start(room),
            false => Err(Refusal("Only a builder can do that.".into())),
        }
    }

    pub(super) fn check_start(&self, room: ObjectId) -> Result<(), Refusal> {
        match self.db.exists(room) && !self.db.is_player(room) {
            true => Ok(()),
            false => Err(Refusal(format!(
                "A game cannot start in {}.",
                self.db.label(room)
            ))),
        }
    }
}
