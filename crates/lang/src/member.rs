//! The names that follow a dot or a colon.

use std::cell::Cell;

use compact_str::CompactString;

use crate::{ClassId, Types};

/// One place in a program that names a property or a function.
#[derive(Debug)]
pub struct Member {
    /// In lower case.
    pub name: CompactString,
    pub attribute: Option<Attribute>,
    /// The host's latest look-ups from this place.
    notes: [Note; NOTES],
}

/// A loop over a room's contents meets objects of several classes.
const NOTES: usize = 4;

/// What a look-up was for and what it found, in the host's own numbers. It is read where it lies,
/// since copying it takes longer than the rest of reading a property.
#[derive(Debug, Default)]
pub struct Note {
    key: Cell<u64>,
    pub definition: Cell<u32>,
    /// The class whose default applies, if not the definition's own.
    pub default_from: Cell<Option<ClassId>>,
    pub is_private: Cell<bool>,
}

impl Member {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            attribute: Attribute::named(name),
            notes: std::array::from_fn(|_| Note {
                key: u64::MAX.into(),
                ..Note::default()
            }),
        }
    }

    #[inline]
    pub fn recall(&self, key: u64) -> Option<&Note> {
        Some(&self.notes[key as usize % NOTES]).filter(|note| note.key.get() == key)
    }

    /// The note to fill in for `key`, in place of an older one.
    pub fn note(&self, key: u64, definition: u32) -> &Note {
        let note = &self.notes[key as usize % NOTES];
        note.key.set(key);
        note.definition.set(definition);
        note
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Player,
    Builder,
    Wizard,
    Dark,
    Public,
    Matchable,
    Accessible,
    Forward,
}

impl Flag {
    /// Only a wizard's own command changes these, and no class gives them.
    pub fn is_privilege(self) -> bool {
        matches!(self, Self::Player | Self::Builder | Self::Wizard)
    }

    pub fn all() -> impl Iterator<Item = (&'static str, Flag)> {
        Attribute::NAMES
            .into_iter()
            .filter_map(|(name, attribute)| match attribute {
                Attribute::Flag(flag) => Some((name, flag)),
                _ => None,
            })
    }
}

/// A pseudo-property: every object has it without a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Location,
    Class,
    Owner,
    Name,
    Handles,
    Contents,
    Lookverb,
    Flag(Flag),
}

impl Attribute {
    /// What copying one that is text, such as a name, costs.
    pub const TEXT_STEPS: usize = 4;

    pub const NAMES: [(&str, Attribute); 15] = [
        ("location", Self::Location),
        ("class", Self::Class),
        ("owner", Self::Owner),
        ("name", Self::Name),
        ("handles", Self::Handles),
        ("contents", Self::Contents),
        ("lookverb", Self::Lookverb),
        ("player", Self::Flag(Flag::Player)),
        ("builder", Self::Flag(Flag::Builder)),
        ("wizard", Self::Flag(Flag::Wizard)),
        ("dark", Self::Flag(Flag::Dark)),
        ("public", Self::Flag(Flag::Public)),
        ("matchable", Self::Flag(Flag::Matchable)),
        ("accessible", Self::Flag(Flag::Accessible)),
        ("forward", Self::Flag(Flag::Forward)),
    ];

    pub fn named(name: &str) -> Option<Self> {
        let (_, attribute) = Self::NAMES.iter().find(|(known, _)| *known == name)?;
        Some(*attribute)
    }

    pub fn types(self) -> Types {
        match self {
            Self::Location | Self::Owner => Types::OBJECT,
            Self::Class => Types::CLASS,
            Self::Name | Self::Handles | Self::Lookverb => Types::STRING,
            Self::Contents | Self::Flag(_) => Types::NUMBER,
        }
    }

    /// Whether a program may set it.
    pub fn is_writable(self) -> bool {
        match self {
            Self::Name | Self::Handles | Self::Lookverb => true,
            Self::Flag(flag) => !flag.is_privilege(),
            Self::Location | Self::Class | Self::Owner | Self::Contents => false,
        }
    }
}
