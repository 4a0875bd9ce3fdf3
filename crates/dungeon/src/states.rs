//! States: the declared ones, the numbers of derived ones, and the inventory of either kind.
//!
//! A state's number holds the number of its declared base in the lowest bits and, above that, how
//! each tag and variable differs from the base. So a declared state's number is its own, and
//! changing something and changing it back gives the same number again.

use rustc_hash::FxHashMap;

use crate::scan::At;

pub type State = u128;
pub type TagId = u32;
pub type VariableId = u32;
/// A header or an item's text. Equal texts have one id.
pub type BlurbId = u32;

pub const STATE_BITS: u32 = State::BITS;

#[derive(Default)]
pub struct States {
    /// Never empty: a source with no `#state` has one nameless, empty state.
    pub declared: Vec<Declared>,
    pub numbers: FxHashMap<Box<str>, u32>,
    pub tags: Vec<Tag>,
    pub tag_ids: FxHashMap<Box<str>, TagId>,
    pub variables: Vec<Variable>,
    pub variable_ids: FxHashMap<Box<str>, VariableId>,
    pub blurbs: Vec<Vec<At>>,
    /// The tags that some `.GAIN` or `.LOSE` names.
    pub changeable: Vec<TagId>,
    /// For each distinct inventory, the first declared state that has it.
    first_with_inventory: FxHashMap<Vec<BlurbId>, u32>,
    base_mask: State,
    /// The bits of the changeable tags that an inventory lists.
    listed_mask: State,
    bits_used: u32,
}

#[derive(Clone, Default)]
pub struct Declared {
    pub name: Box<str>,
    pub header: Option<BlurbId>,
    pub entries: Vec<Entry>,
    sorted_tags: Vec<TagId>,
    inventory: u32,
    /// The first state whose inventory stays equal to this one's whatever both gain and lose.
    twin: u32,
}

/// An item has a blurb, and an attribute has none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Entry {
    pub tag: Option<TagId>,
    pub blurb: Option<BlurbId>,
}

pub struct Tag {
    pub name: Box<str>,
    /// What an inventory lists when this tag is gained.
    pub blurb: Option<BlurbId>,
    /// No bit, until something changes the tag.
    pub bit: State,
    /// How many declared states have it.
    pub holders: usize,
}

pub struct Variable {
    pub name: Box<str>,
    pub min: i64,
    pub max: i64,
    initial_offset: u64,
    shift: u32,
    mask: u64,
}

/// Some bits of a state, and their values.
#[derive(Clone, Copy)]
pub struct Bits {
    pub mask: State,
    pub values: State,
}

impl Bits {
    pub const NONE: Self = Self { mask: 0, values: 0 };

    #[inline]
    pub fn are_in(self, state: State) -> bool {
        state & self.mask == self.values
    }

    #[inline]
    pub fn put_in(self, state: State) -> State {
        state & !self.mask | self.values
    }

    pub fn then(self, later: Self) -> Self {
        Self {
            mask: self.mask | later.mask,
            values: later.put_in(self.values),
        }
    }
}

impl Variable {
    /// How a state holds this value, if it is in range.
    pub fn bits(&self, value: i64) -> Option<Bits> {
        (self.min..=self.max).contains(&value).then(|| Bits {
            mask: State::from(self.mask) << self.shift,
            values: self.set(0, value),
        })
    }

    #[inline]
    fn offset(&self, state: State) -> u64 {
        (state >> self.shift) as u64 & self.mask ^ self.initial_offset
    }

    #[inline]
    pub fn get(&self, state: State) -> i64 {
        self.min.wrapping_add_unsigned(self.offset(state))
    }

    /// `value` must be in range.
    #[inline]
    pub fn set(&self, state: State, value: i64) -> State {
        state ^ State::from(self.offset(state) ^ value.abs_diff(self.min)) << self.shift
    }
}

impl Declared {
    pub fn new(name: &str, header: Option<BlurbId>, entries: Vec<Entry>) -> Self {
        let mut sorted_tags: Vec<TagId> = entries.iter().filter_map(|entry| entry.tag).collect();
        sorted_tags.sort_unstable();
        Self {
            name: name.into(),
            header,
            entries,
            sorted_tags,
            ..Self::default()
        }
    }
}

impl States {
    /// Must come before any tag or variable is given its bits.
    pub fn set_declared(&mut self, declared: Vec<Declared>) {
        self.declared = declared;
        if self.declared.is_empty() {
            self.declared.push(Declared::default());
        }
        self.bits_used = self.declared.len().next_power_of_two().trailing_zeros();
        self.base_mask = (1 << self.bits_used) - 1;
        for &tag in self.declared.iter().flat_map(|state| &state.sorted_tags) {
            self.tags[tag as usize].holders += 1;
        }
        let mut twins = FxHashMap::default();
        for number in 0..self.declared.len() as u32 {
            let key = self.inventory_key(number.into());
            let inventory = *self.first_with_inventory.entry(key).or_insert(number);
            let state = &self.declared[number as usize];
            // An attribute matters only if gaining it elsewhere would list it.
            let is_listable = |entry: &&Entry| {
                (entry.blurb)
                    .or(entry.tag.and_then(|tag| self.tags[tag as usize].blurb))
                    .is_some()
            };
            let listable: Vec<Entry> = state.entries.iter().filter(is_listable).copied().collect();
            let twin = *twins.entry((state.header, listable)).or_insert(number);
            let state = &mut self.declared[number as usize];
            (state.inventory, state.twin) = (inventory, twin);
        }
    }

    fn allocate(&mut self, bits: u32) -> Option<u32> {
        (self.bits_used + bits <= STATE_BITS).then(|| {
            self.bits_used += bits;
            (self.bits_used - bits).min(STATE_BITS - 1)
        })
    }

    /// `None` if a state has no room for it.
    pub fn add_variable(&mut self, name: &str, min: i64, max: i64, initial: i64) -> Option<()> {
        let bits = max.abs_diff(min).bit_width();
        let shift = self.allocate(bits)?;
        self.variable_ids
            .insert(name.into(), self.variables.len() as u32);
        self.variables.push(Variable {
            name: name.into(),
            min,
            max,
            initial_offset: initial.abs_diff(min),
            shift,
            mask: ((1_u128 << bits) - 1) as u64,
        });
        Some(())
    }

    /// `None` if a state has no room for it.
    pub fn make_changeable(&mut self, id: TagId) -> Option<()> {
        if self.tags[id as usize].bit == 0 {
            let bit = 1 << self.allocate(1)?;
            let tag = &mut self.tags[id as usize];
            tag.bit = bit;
            self.listed_mask |= if tag.blurb.is_some() { bit } else { 0 };
            self.changeable
                .insert(self.changeable.partition_point(|&other| other < id), id);
        }
        Some(())
    }

    pub fn has_named_states(&self) -> bool {
        !self.numbers.is_empty()
    }

    #[inline]
    pub fn is_declared(&self, state: State) -> bool {
        state < self.declared.len() as State
    }

    /// Whether a number that came from outside is a state at all.
    pub fn exists(&self, state: State) -> bool {
        self.is_declared(state & self.base_mask)
            && state.checked_shr(self.bits_used).unwrap_or(0) == 0
            && (self.variables.iter())
                .all(|variable| variable.offset(state) <= variable.max.abs_diff(variable.min))
    }

    #[inline]
    pub fn base(&self, state: State) -> &Declared {
        &self.declared[(state & self.base_mask) as usize]
    }

    pub fn is_changed(&self, state: State, tag: TagId) -> bool {
        state & self.tags[tag as usize].bit != 0
    }

    #[inline]
    pub fn has(&self, state: State, tag: TagId) -> bool {
        self.base(state).sorted_tags.binary_search(&tag).is_ok() != self.is_changed(state, tag)
    }

    /// The bits that tell whether the tag is `present`, and whether having them means that it is.
    /// `None` if that depends on the base.
    pub fn bits_of_tag(&self, tag: TagId, present: bool) -> Option<(Bits, bool)> {
        let Tag { bit, holders, .. } = self.tags[tag as usize];
        let is_changed = (holders > 0) != present;
        (holders == 0 || holders == self.declared.len()).then_some(match bit {
            0 => (Bits::NONE, !is_changed),
            mask => (
                Bits {
                    mask,
                    values: if is_changed { mask } else { 0 },
                },
                true,
            ),
        })
    }

    #[inline]
    pub fn with_tag(&self, state: State, tag: TagId, present: bool) -> State {
        match self.has(state, tag) == present {
            true => state,
            false => state ^ self.tags[tag as usize].bit,
        }
    }

    /// The header, what is left of the base's items, then what was gained.
    pub fn inventory(&self, state: State) -> impl Iterator<Item = BlurbId> {
        let base = self.base(state);
        let kept = (base.entries.iter())
            .filter(move |entry| entry.tag.is_none_or(|tag| !self.is_changed(state, tag)))
            .filter_map(|entry| entry.blurb);
        let gained = (self.changeable.iter())
            .filter(move |&&tag| self.is_changed(state, tag) && self.has(state, tag))
            .filter_map(|&tag| self.tags[tag as usize].blurb);
        base.header.into_iter().chain(kept).chain(gained)
    }

    fn inventory_key(&self, state: State) -> Vec<BlurbId> {
        let no_header = self.base(state).header.is_none().then_some(BlurbId::MAX);
        no_header.into_iter().chain(self.inventory(state)).collect()
    }

    /// The state whose inventory room stands for this one's.
    pub fn inventory_number(&self, state: State) -> State {
        let base = self.base(state);
        let changes = state & self.listed_mask;
        if changes == 0 {
            return base.inventory.into();
        }
        match self.first_with_inventory.get(&self.inventory_key(state)) {
            Some(&declared) => declared.into(),
            None => changes | State::from(base.twin),
        }
    }

    /// The inventory rooms that exist even if nothing links to them.
    pub fn declared_inventories(&self) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.declared)
            .filter(|(number, state)| state.inventory == *number && self.has_named_states())
            .map(|(number, _)| number)
    }

    /// A digest of what the numbers of states mean, which editing prose leaves alone.
    pub fn edition(&self) -> u32 {
        // FNV-1a, which is the same on every platform and in every release.
        let mut digest: u32 = 0x811C_9DC5;
        let mut feed = |bytes: &[u8]| {
            for &byte in bytes.iter().chain(&[0xFF]) {
                digest = (digest ^ u32::from(byte)).wrapping_mul(0x0100_0193);
            }
        };
        for state in &self.declared {
            feed(state.name.as_bytes());
            for tag in state.entries.iter().filter_map(|entry| entry.tag) {
                feed(self.tags[tag as usize].name.as_bytes());
            }
        }
        for tag in self.changeable.iter().map(|&tag| &self.tags[tag as usize]) {
            feed(format!("{} {}", tag.name, tag.bit).as_bytes());
        }
        for Variable {
            name,
            min,
            initial_offset,
            shift,
            ..
        } in &self.variables
        {
            feed(format!("{name} {min} {initial_offset} {shift}").as_bytes());
        }
        digest
    }
}
