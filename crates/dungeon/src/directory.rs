//! Every instance of every room by name, and the pages that they stand for.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use oxlair_story::{push_decimal, push_number, take_number};
use rustc_hash::FxBuildHasher;

use crate::limits::MAX_BYTES_OF_ALL_NAMES;
use crate::memory::reserve_times;
use crate::program::{Form, Program, Room};
use crate::states::State;
use crate::strings::{Strings, are_equal};

pub const INVENTORY_PREFIX: &str = "01-Inventory-";
/// Stands for the generated inventory room where an instance is expected.
pub const INVENTORY: u32 = u32::MAX;

/// Stands for a name of no page, or of one that exists only where a player reaches it.
pub const UNLISTED: u32 = u32::MAX;

/// The state is 0 unless the instance is open or the inventory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Page {
    pub instance: u32,
    pub state: State,
}

impl Page {
    /// The instance as a variable-length number, then the state without its high zeros, so that
    /// most pages are short enough for the explorer's fast path.
    #[inline]
    pub fn encode(self, bytes: &mut Vec<u8>) {
        push_number(bytes, self.instance.wrapping_add(1));
        if self.state == 0 {
            return;
        }
        bytes.extend_from_slice(&self.state.to_le_bytes());
        bytes.truncate(bytes.len() - self.state.leading_zeros() as usize / 8);
    }

    pub fn bytes(self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.encode(&mut bytes);
        bytes
    }

    #[inline]
    pub fn decode(mut state: &[u8]) -> Self {
        let instance = take_number(&mut state);
        Self {
            instance: instance.wrapping_sub(1),
            state: (state.iter().rev()).fold(0, |number, &byte| number << 8 | State::from(byte)),
        }
    }
}

#[derive(Default)]
pub struct Directory {
    /// An open instance's name is kept up to its last hyphen, where its state follows.
    names: Strings,
    /// The room of each instance.
    rooms: Vec<u32>,
    closed: HashTable<u32>,
    open: HashTable<u32>,
    /// Unknown until every room has been read.
    pub start: Option<Page>,
}

fn hash(name: &[u8]) -> u64 {
    FxBuildHasher.hash_one(name)
}

/// A name as the part before a state's number, and that number.
fn split_state(name: &str) -> Option<(&str, State)> {
    let (prefix, digits) = name.split_at(name.rfind('-')? + 1);
    let is_canonical = digits == "0" || digits.starts_with(|digit| matches!(digit, '1'..='9'));
    Some((prefix, digits.parse().ok().filter(|_| is_canonical)?))
}

impl Directory {
    pub fn instances(&self) -> u32 {
        self.rooms.len() as u32
    }

    pub fn name_bytes(&self) -> usize {
        self.names.bytes()
    }

    pub fn reserve_times(&mut self, times: usize) {
        reserve_times(&mut self.rooms, times);
        self.names.reserve_times(times);
    }

    /// Makes room for this many more instances, with names about this long.
    pub fn reserve(&mut self, instances: usize, name_bytes: usize) {
        self.rooms.reserve(instances);
        self.names.reserve(
            instances,
            (instances * name_bytes).min(MAX_BYTES_OF_ALL_NAMES),
        );
    }

    /// Adds the next instance, which cannot be found by name until [`Directory::index`].
    #[inline]
    pub fn add(&mut self, room: u32, name: &str) {
        self.names.push(name);
        self.rooms.push(room);
    }

    /// Tells `clash` of each instance whose name is taken, and what has it.
    pub fn index(&mut self, program: &Program, mut clash: impl FnMut(u32, u32)) {
        let is_open = |room: &Room| program.forms[room.form as usize].is_open;
        let open = program.rooms.iter().filter(|room| is_open(room));
        let open: usize = open.map(|room| room.rows as usize).sum();
        self.open = HashTable::with_capacity(open);
        self.closed = HashTable::with_capacity(self.rooms.len() - open);
        let name_of = |&instance: &u32| self.names.get_bytes(instance as usize);
        for room in &program.rooms {
            let table = if is_open(room) {
                &mut self.open
            } else {
                &mut self.closed
            };
            for instance in room.instances() {
                let name = name_of(&instance);
                match table.entry(
                    hash(name),
                    |other| name_of(other) == name,
                    |other| hash(name_of(other)),
                ) {
                    Entry::Occupied(earlier) => clash(instance, *earlier.get()),
                    Entry::Vacant(free) => _ = free.insert(instance),
                }
            }
        }
        for room in &program.rooms {
            for instance in room.instances() {
                let name = self.name(instance);
                let generated = match is_open(room) {
                    true => (name == INVENTORY_PREFIX).then_some(INVENTORY),
                    false => self.find_generated(program, name).map(|page| page.instance),
                };
                generated
                    .into_iter()
                    .for_each(|other| clash(instance, other));
            }
        }
    }

    #[inline]
    pub fn name(&self, instance: u32) -> &str {
        match instance {
            INVENTORY => INVENTORY_PREFIX,
            _ => self.names.get(instance as usize),
        }
    }

    /// `None` for the inventory.
    #[inline]
    pub fn room<'a>(&self, program: &'a Program, instance: u32) -> Option<&'a Room> {
        Some(&program.rooms[*self.rooms.get(instance as usize)? as usize])
    }

    #[inline]
    pub fn form<'a>(&self, program: &'a Program, instance: u32) -> Option<&'a Form> {
        Some(&program.forms[self.room(program, instance)?.form as usize])
    }

    pub fn write_name(&self, program: &Program, page: Page, name: &mut String) {
        name.push_str(self.name(page.instance));
        if (self.form(program, page.instance)).is_none_or(|form| form.is_open) {
            push_decimal(name, page.state);
        }
    }

    #[inline]
    fn look_up(&self, table: &HashTable<u32>, name: &str) -> Option<u32> {
        let name = name.as_bytes();
        (table.find(hash(name), |&other| {
            self.names.get_bytes(other as usize) == name
        }))
        .copied()
    }

    /// The open instance, or the inventory, whose names are `prefix` and then a state.
    pub fn find_open(&self, prefix: &str) -> Option<u32> {
        (prefix == INVENTORY_PREFIX)
            .then_some(INVENTORY)
            .or_else(|| self.look_up(&self.open, prefix))
    }

    /// The page that a name stands for in an open instance or the inventory.
    pub fn find_generated(&self, program: &Program, name: &str) -> Option<Page> {
        if self.open.is_empty() && !name.starts_with(INVENTORY_PREFIX) {
            return None;
        }
        let (prefix, state) = split_state(name)?;
        let instance = self.find_open(prefix)?;
        program
            .states
            .exists(state)
            .then(|| Self::open_page(program, instance, state))
    }

    #[inline]
    pub fn open_page(program: &Program, instance: u32, state: State) -> Page {
        let state = match instance {
            INVENTORY => program.states.inventory_number(state),
            _ => state,
        };
        Page { instance, state }
    }

    #[inline]
    pub fn find(&self, program: &Program, name: &str) -> Option<Page> {
        match self.look_up(&self.closed, name) {
            Some(instance) => Some(Page { instance, state: 0 }),
            None => self.find_generated(program, name),
        }
    }

    /// Where a page comes in output: the instances, and then an inventory for each state.
    #[inline]
    pub fn rank(&self, page: Page) -> u32 {
        match page.instance {
            INVENTORY => {
                (self.instances()).saturating_add(page.state.try_into().unwrap_or(u32::MAX))
            }
            instance => instance,
        }
    }

    /// The listed page with this rank.
    #[inline]
    pub fn ranked(&self, rank: u32) -> Page {
        match rank.checked_sub(self.instances()) {
            Some(state) => Page {
                instance: INVENTORY,
                state: state.into(),
            },
            None => Page {
                instance: rank,
                state: 0,
            },
        }
    }

    /// Replaces `ranks` with the rank of each name's page, or [`UNLISTED`]. A look-up is a few reads
    /// that each wait for the one before, so doing each for all names at once lets their cache misses overlap.
    pub fn rank_all(&self, program: &Program, names: &Strings, ranks: &mut Vec<u32>) {
        let hashes = Vec::from_iter((0..names.len()).map(|index| hash(names.get_bytes(index))));
        let likely = |&hash: &u64| *self.closed.find(hash, |_| true).unwrap_or(&0);
        ranks.clear();
        ranks.extend(hashes.iter().map(likely));
        let found = Vec::from_iter(
            ranks
                .iter()
                .map(|&instance| self.names.get_bytes(instance as usize)),
        );
        std::hint::black_box(
            found
                .iter()
                .fold(0, |all, name| all ^ name.first().unwrap_or(&0)),
        );
        for (index, (rank, found)) in ranks.iter_mut().zip(found).enumerate() {
            // The first instance, which stood in for none, may be an open one.
            if !are_equal(found, names.get_bytes(index)) || *rank == 0 {
                let is_listed = |page: &Page| match self.form(program, page.instance) {
                    Some(form) => !form.is_open,
                    None => program.states.is_declared(page.state),
                };
                let page = self.find(program, names.get(index)).filter(is_listed);
                *rank = page.map_or(UNLISTED, |page| self.rank(page));
            }
        }
    }

    /// The start's instance, if rooms have numbers before they are explored. Open rooms prevent that.
    fn numbered_start(&self) -> Option<u32> {
        Some(self.start?.instance).filter(|&start| self.open.is_empty() && start != INVENTORY)
    }

    pub fn number_of(&self, program: &Program, page: Page) -> Option<u32> {
        let start = self.numbered_start()?;
        Some(match page.instance {
            INVENTORY => {
                let mut inventories = program.states.declared_inventories();
                self.instances() + inventories.position(|state| page.state == state.into())? as u32
            }
            instance if instance == start => 0,
            instance => instance + u32::from(instance < start),
        })
    }

    pub fn find_number(&self, program: &Program, number: u32) -> Option<Page> {
        if number == 0 {
            return self.start;
        }
        let start = self.numbered_start()?;
        Some(match number.checked_sub(self.instances()) {
            Some(nth) => Page {
                instance: INVENTORY,
                state: program
                    .states
                    .declared_inventories()
                    .nth(nth as usize)?
                    .into(),
            },
            None => Page {
                instance: number - u32::from(number <= start),
                state: 0,
            },
        })
    }
}
