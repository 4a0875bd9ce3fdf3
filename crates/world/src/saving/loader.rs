//! Stored records back into a world.

use std::error::Error;

use oxlair_lang::{Edit, Value};

use super::{COUNTERS_ROW, Piece, Saving, Table, value_cell};
use crate::db::{Counter, Records};
use crate::{Settings, World};

/// Why stored records are not a world.
#[derive(Debug, thiserror::Error)]
#[error("the stored world is damaged: {0}")]
pub struct Damage(pub String);

/// Takes the tables in the order of [`Table::ALL`].
pub struct Loader {
    records: Records,
    saving: Saving,
    settings: Settings,
    seed: u64,
}

type Decoded<T> = Result<T, Box<dyn Error>>;

impl Loader {
    pub fn new(settings: Settings, seed: u64) -> Self {
        Self {
            records: Records::default(),
            saving: Saving::default(),
            settings,
            seed,
        }
    }

    pub fn add(&mut self, table: Table, id: i64, data: &[u8]) -> Result<(), Damage> {
        self.decode(table, id, data)
            .map_err(|error| Damage(format!("record {id} of {}: {error}", table.name())))
    }

    pub fn finish(self) -> Result<World, Damage> {
        let db = self.records.into_database().map_err(Damage)?;
        let mut world = World::around(db, self.settings, self.seed);
        world.saving = self.saving;
        Ok(world)
    }

    fn decode(&mut self, table: Table, id: i64, data: &[u8]) -> Decoded<()> {
        use serde_json::from_slice;
        let counters = *self.records.counters();
        let issued = |counter: Counter| -> Decoded<u64> {
            let number = u64::try_from(id)
                .ok()
                .filter(|number| *number < counters[counter as usize]);
            number.ok_or_else(|| "that number was never given out".into())
        };
        let narrow = |counter| -> Decoded<u32> { Ok(i32::try_from(issued(counter)?)? as u32) };
        let records = &mut self.records;
        match table {
            Table::Meta if id == COUNTERS_ROW => *records.counters() = from_slice(data)?,
            Table::Meta => records.meta(from_slice(data)?),
            Table::Classes => records.class(narrow(Counter::Class)?, from_slice(data)?),
            Table::Properties => records.property(narrow(Counter::Property)?, from_slice(data)?),
            Table::Objects => records.object(narrow(Counter::Object)?, from_binary(data)?),
            Table::Values => self.add_piece(id, from_binary(data)?)?,
            Table::Programs => records.program(narrow(Counter::Program)?, from_slice(data)?),
            Table::Accounts => records.account(narrow(Counter::Object)?, from_slice(data)?),
            Table::Timers => records.timer(issued(Counter::Timer)?, from_slice(data)?),
        }
        Ok(())
    }

    fn add_piece(&mut self, id: i64, piece: Piece<Value, Edit>) -> Decoded<()> {
        let (object, property) = value_cell(id);
        let values = self.records.values(object).ok_or("its object is missing")?;
        match piece {
            Piece::Whole(value) => drop(values.put(property, Some(value))),
            Piece::Edits(edits) => {
                let value = values
                    .get_mut(property)
                    .ok_or("it edits a value that is missing")?;
                for edit in edits {
                    *self.saving.appended.entry(id).or_default() += edit.size();
                    edit.replay(value).map_err(|stop| stop.message)?;
                }
            }
        }
        Ok(())
    }
}

/// The library's errors are only the names of its own cases.
#[inline]
fn from_binary<T: serde::de::DeserializeOwned>(data: &[u8]) -> Decoded<T> {
    postcard::from_bytes(data).map_err(|_| "it cannot be decoded".into())
}
