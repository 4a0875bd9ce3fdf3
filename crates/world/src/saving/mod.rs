//! The world as numbered records for a store, and which of them a stretch of changes touched.

mod loader;

use std::collections::{BTreeMap, VecDeque};

use hashbrown::HashMap;
use oxlair_lang::{ClassId, Edit, ObjectId, Value};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use loader::{Damage, Loader};

use crate::World;
use crate::db::{Change, Counter, Database, Object, ProgramId, PropertyId};

/// A larger value is stored apart from its object, and edits to it are appended rather than
/// the whole written again.
const MAX_INLINE_BYTES: usize = 512;

pub(crate) fn is_stored_apart(value: &Value) -> bool {
    value.size() > MAX_INLINE_BYTES
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Table {
    Meta,
    Classes,
    Properties,
    Objects,
    /// The one table with several pieces to an id: a value, then the edits made to it since.
    Values,
    Programs,
    Accounts,
    Timers,
}

impl Table {
    /// In the order in which a [`Loader`] needs them.
    pub const ALL: [Table; 8] = [
        Self::Meta,
        Self::Classes,
        Self::Properties,
        Self::Objects,
        Self::Values,
        Self::Programs,
        Self::Accounts,
        Self::Timers,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Meta => "meta",
            Self::Classes => "classes",
            Self::Properties => "properties",
            Self::Objects => "objects",
            Self::Values => "large_values",
            Self::Programs => "programs",
            Self::Accounts => "accounts",
            Self::Timers => "timers",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Write {
    /// Replaces everything under the id.
    Put {
        table: Table,
        id: i64,
        data: Vec<u8>,
    },
    Delete {
        table: Table,
        id: i64,
    },
    /// Adds a piece in [`Table::Values`].
    Append {
        id: i64,
        data: Vec<u8>,
    },
}

/// The two rows of [`Table::Meta`].
const COUNTERS_ROW: i64 = 0;
const META_ROW: i64 = 1;

#[derive(Serialize, Deserialize)]
enum Piece<V, E> {
    Whole(V),
    Edits(Vec<E>),
}

fn value_id(object: ObjectId, property: PropertyId) -> i64 {
    i64::from(object.0) << 32 | i64::from(property.0)
}

fn value_cell(id: i64) -> (ObjectId, PropertyId) {
    (ObjectId((id >> 32) as u32), PropertyId(id as u32))
}

#[derive(Default)]
pub(crate) struct Saving {
    /// The journals of batches that were taken but are not yet known to be on disk.
    unconfirmed: VecDeque<Vec<Change>>,
    /// The bytes of edits stored after each large value.
    appended: HashMap<i64, usize>,
    pub read_only: bool,
}

impl World {
    pub fn has_unsaved(&self) -> bool {
        !self.db.journal().is_empty()
    }

    /// Everything that has changed since the last batch, each record once.
    pub fn take_batch(&mut self) -> Vec<Write> {
        let journal = self.db.take_journal();
        let Touched {
            mut rows,
            large_values,
        } = Touched::by(&journal, &self.db);
        let mut appends = Vec::new();
        for (id, edits) in large_values {
            match edits.and_then(|edits| self.saving.append(&self.db, id, edits)) {
                Some(append) => appends.push(append),
                None => {
                    self.saving.appended.remove(&id);
                    rows.extend([(Table::Values, id), (Table::Objects, id >> 32)]);
                }
            }
        }
        rows.sort_unstable();
        rows.dedup();
        self.saving.unconfirmed.push_back(journal);
        let writes = rows
            .into_iter()
            .map(|(table, id)| match encode(&self.db, table, id) {
                Some(data) => Write::Put { table, id, data },
                None => Write::Delete { table, id },
            });
        writes.chain(appends).collect()
    }

    /// The oldest batch that was taken is now on disk.
    pub fn batch_saved(&mut self) {
        self.saving.unconfirmed.pop_front();
    }

    /// Goes back to what is on disk, after a write has failed.
    pub fn discard_unsaved(&mut self) {
        self.db.roll_back(0);
        while let Some(journal) = self.saving.unconfirmed.pop_back() {
            self.db.roll_back_through(journal);
        }
        self.background.forget_hooks();
        self.sessions.retain(|player, _| self.db.exists(*player));
        for (player, session) in &mut self.sessions {
            session.undo.clear();
            session.trail = Default::default();
            session.talk.clear();
            self.db.set_connected(*player, true);
        }
    }

    /// While this is on, a command that would change anything is refused.
    pub fn set_read_only(&mut self, on: bool) {
        self.saving.read_only = on;
    }

    /// Carries on with a world read back from disk, keeping the sessions.
    /// Fails if it is not the same as the one in memory.
    pub fn adopt_stored(&mut self, stored: World) -> Result<(), String> {
        let (ours, theirs) = (all_records(&self.db), all_records(&stored.db));
        if let Some((table, id)) = ours
            .keys()
            .chain(theirs.keys())
            .find(|key| ours.get(key) != theirs.get(key))
        {
            return Err(format!(
                "record {id} of {} differs between memory and disk",
                table.name()
            ));
        }
        if let Some((owner, _)) = self
            .db
            .accounts()
            .find(|(owner, _)| self.db.usage(*owner) != stored.db.usage(*owner))
        {
            return Err(format!(
                "what {owner} uses of their quota differs between memory and disk"
            ));
        }
        self.db.replace_with(stored.db);
        self.saving.appended = stored.saving.appended;
        for player in self.sessions.keys() {
            self.db.set_connected(*player, true);
        }
        Ok(())
    }
}

impl Saving {
    /// Gives nothing once the edits outweigh the value, when writing it whole is cheaper to read.
    fn append(&mut self, db: &Database, id: i64, edits: Vec<&Edit>) -> Option<Write> {
        let value = large_value(db, id)?;
        let appended = self.appended.entry(id).or_default();
        *appended += edits.iter().map(|edit| edit.size()).sum::<usize>();
        (*appended <= value.size()).then(|| Write::Append {
            id,
            data: binary(&Piece::<&Value, _>::Edits(edits)),
        })
    }
}

struct Touched<'a> {
    rows: Vec<(Table, i64)>,
    /// With the edits made to each, if edits are all that was done to it.
    large_values: BTreeMap<i64, Option<Vec<&'a Edit>>>,
}

impl<'a> Touched<'a> {
    fn by(journal: &'a [Change], db: &Database) -> Self {
        let mut touched = Self {
            rows: Vec::with_capacity(journal.len()),
            large_values: BTreeMap::new(),
        };
        for inverse in journal {
            let (table, number) = match inverse {
                Change::Edit(object, property, edits) => {
                    let earlier = touched.large_values.entry(value_id(*object, *property));
                    if let Some(earlier) = earlier.or_insert(Some(Vec::new())) {
                        earlier.push(&edits.1);
                    }
                    continue;
                }
                Change::Value(object, property, old) => {
                    let id = value_id(*object, *property);
                    if old.as_ref().is_some_and(is_stored_apart) || large_value(db, id).is_some() {
                        touched.large_values.insert(id, None);
                    }
                    (Table::Objects, object.0.into())
                }
                Change::Object(object, _)
                | Change::Name(object, _)
                | Change::Location(object, _)
                | Change::Owner(object, _)
                | Change::ClassOf(object, _)
                | Change::Flags(object, _) => (Table::Objects, object.0.into()),
                Change::Class(class, _) => (Table::Classes, class.0.into()),
                Change::Property(property, _) => (Table::Properties, property.0.into()),
                Change::Program(program, _) => (Table::Programs, program.0.into()),
                Change::Account(player, _) => (Table::Accounts, player.0.into()),
                Change::Timer(number, _) => (Table::Timers, *number as i64),
                Change::Counter(..) => (Table::Meta, COUNTERS_ROW),
                Change::Meta(_) => (Table::Meta, META_ROW),
            };
            touched.rows.push((table, number));
        }
        touched
    }
}

fn large_value(db: &Database, id: i64) -> Option<&Value> {
    let (object, property) = value_cell(id);
    db.find_object(object)?
        .values
        .get(property)
        .filter(|value| is_stored_apart(value))
}

fn encode(db: &Database, table: Table, id: i64) -> Option<Vec<u8>> {
    let number = id as u32;
    Some(match table {
        Table::Meta if id == COUNTERS_ROW => json(&db.counters()),
        Table::Meta => json(db.meta()),
        Table::Classes => json(db.find_class(ClassId(number))?),
        Table::Properties => json(db.find_property(PropertyId(number))?),
        Table::Objects => {
            let Object {
                name,
                class,
                location,
                owner,
                flags,
                values,
            } = db.find_object(ObjectId(number))?;
            let values: SmallVec<_, 8> = values
                .iter()
                .filter(|(_, value)| !is_stored_apart(value))
                .collect();
            binary(&Object {
                name: name.clone(),
                class: *class,
                location: *location,
                owner: *owner,
                flags: *flags,
                values,
            })
        }
        Table::Values => binary(&Piece::<_, &Edit>::Whole(large_value(db, id)?)),
        Table::Programs => json(db.find_program(ProgramId(number))?),
        Table::Accounts => json(db.account(ObjectId(number))?),
        Table::Timers => json(db.timer(id as u64)?),
    })
}

fn json(record: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(record).expect("records have only strings for keys")
}

pub(crate) fn binary(record: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(64);
    postcard::to_extend(record, &mut bytes).expect("every sequence knows its length");
    bytes
}

pub(crate) fn all_records(db: &Database) -> BTreeMap<(Table, i64), Vec<u8>> {
    let numbered = [
        (Table::Objects, Counter::Object),
        (Table::Classes, Counter::Class),
        (Table::Properties, Counter::Property),
        (Table::Programs, Counter::Program),
        (Table::Timers, Counter::Timer),
    ];
    let mut rows = vec![(Table::Meta, COUNTERS_ROW), (Table::Meta, META_ROW)];
    for (table, counter) in numbered {
        rows.extend(
            db.numbers(counter)
                .into_iter()
                .map(|number| (table, number as i64)),
        );
    }
    rows.extend(
        db.accounts()
            .map(|(player, _)| (Table::Accounts, player.0.into())),
    );
    for (id, object) in db.objects() {
        rows.extend(
            object
                .values
                .iter()
                .map(|(property, _)| (Table::Values, value_id(id, *property))),
        );
    }
    rows.into_iter()
        .filter_map(|(table, id)| Some(((table, id), encode(db, table, id)?)))
        .collect()
}
