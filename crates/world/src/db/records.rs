//! What a world is made of, as it is stored.
//!
//! Objects and values are stored by field position, so changing them needs a migration. The other
//! records are JSON, where a new field with a default does not.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use compact_str::CompactString;
use oxlair_lang::{ClassId, Code, Flag, Holder, ObjectId, Types, Value};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PropertyId(pub u32);

/// What few objects have is kept among their values, so that the others pay nothing for it.
impl PropertyId {
    pub const HANDLES: Self = Self(0);
    pub const LOOKVERB: Self = Self(1);
    /// `area::key` on an object, and `area` on a class.
    pub const KEY: Self = Self(2);
    /// A map of what its area file last said, for telling the file's changes from the world's.
    pub const LOADED: Self = Self(3);
    /// A map of the comments in its area file.
    pub const COMMENTS: Self = Self(4);
    /// A map from a property's number to another player who pays for its value, and from what size.
    pub const PAYERS: Self = Self(5);
    pub const FIRST_DEFINED: Self = Self(16);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ProgramId(pub u32);

/// In order of property.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Values(SmallVec<(PropertyId, Value), 1>);

impl Values {
    #[inline]
    fn search(&self, property: PropertyId) -> Result<usize, usize> {
        match self.0.first() {
            Some((first, _)) if *first == property => Ok(0),
            _ => self.0.binary_search_by_key(&property, |(id, _)| *id),
        }
    }

    #[inline]
    pub fn get(&self, property: PropertyId) -> Option<&Value> {
        Some(&self.0[self.search(property).ok()?].1)
    }

    #[inline]
    pub fn get_mut(&mut self, property: PropertyId) -> Option<&mut Value> {
        let index = self.search(property).ok()?;
        Some(&mut self.0[index].1)
    }

    /// Gives what was there.
    pub fn put(&mut self, property: PropertyId, value: Option<Value>) -> Option<Value> {
        match (self.search(property), value) {
            (Ok(index), Some(value)) => {
                return Some(std::mem::replace(&mut self.0[index].1, value));
            }
            (Ok(index), None) => return Some(self.0.remove(index).1),
            (Err(index), Some(value)) => self.0.insert(index, (property, value)),
            (Err(_), None) => {}
        }
        None
    }

    pub fn iter(&self) -> impl Iterator<Item = &(PropertyId, Value)> {
        self.0.iter()
    }

    pub fn size(&self) -> usize {
        self.iter().map(|(_, value)| value.size()).sum()
    }
}

/// The flags that a class or an object decides for itself. It inherits the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Flags {
    decided: u8,
    on: u8,
}

impl Flags {
    #[inline]
    pub fn get(self, flag: Flag) -> Option<bool> {
        (self.decided & 1 << flag as u8 != 0).then_some(self.is_on(flag))
    }

    #[inline]
    pub fn is_on(self, flag: Flag) -> bool {
        self.on & 1 << flag as u8 != 0
    }

    #[must_use]
    pub fn with(self, flag: Flag, on: Option<bool>) -> Self {
        let put = |bits: u8, on: bool| bits & !(1 << flag as u8) | u8::from(on) << flag as u8;
        Self {
            decided: put(self.decided, on.is_some()),
            on: put(self.on, on == Some(true)),
        }
    }

    #[must_use]
    pub fn over(self, inherited: Self) -> Self {
        Self {
            decided: self.decided | inherited.decided,
            on: self.on | inherited.on & !self.decided,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Object<V = Values> {
    pub name: CompactString,
    pub class: ClassId,
    pub location: ObjectId,
    pub owner: ObjectId,
    pub flags: Flags,
    pub values: V,
}

impl Object {
    pub fn new(name: &str, class: ClassId, location: ObjectId, owner: ObjectId) -> Self {
        Self {
            name: name.into(),
            class,
            location,
            owner,
            flags: Flags::default(),
            values: Values::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Access {
    Private,
    /// Others may use it, and its code keeps its author's rights.
    Shared,
    /// Others may use it, and its code runs with the rights of each instance's owner.
    Published,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Class {
    pub name: CompactString,
    pub parent: Option<ClassId>,
    pub owner: ObjectId,
    pub access: Access,
    pub flags: Flags,
    /// Its own defaults for properties that it inherits.
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Property {
    pub name: CompactString,
    pub holder: Holder,
    pub default: Value,
    pub private: bool,
    /// Whose quota it counts against.
    pub author: ObjectId,
}

impl Property {
    #[inline]
    pub fn types(&self) -> Types {
        self.default.types()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Program {
    pub holder: Holder,
    pub header: Header,
    pub private: bool,
    /// Among verbs of one name, the highest is the newest.
    pub declared: u32,
    pub version: Version,
    /// Oldest first.
    pub history: Vec<Version>,
    /// Built when it first runs, so its form can change between releases.
    #[serde(skip)]
    pub code: OnceCell<Rc<Result<Code, (u32, String)>>>,
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        (self.holder, &self.header, self.private, &self.version)
            == (other.holder, &other.header, other.private, &other.version)
    }
}

impl Program {
    pub fn name(&self) -> &str {
        &self.names()[0]
    }

    pub fn names(&self) -> &[CompactString] {
        match &self.header {
            Header::Verb(verb) => &verb.names,
            Header::Function(function) => std::slice::from_ref(&function.name),
        }
    }

    pub fn verb(&self) -> Option<&Verb> {
        match &self.header {
            Header::Verb(verb) => Some(verb),
            Header::Function(_) => None,
        }
    }

    pub fn parameters(&self) -> &[CompactString] {
        match &self.header {
            Header::Verb(_) => &[],
            Header::Function(function) => &function.parameters,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Header {
    Verb(Verb),
    Function(Function),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Verb {
    /// Never empty, and in lower case.
    pub names: Vec<CompactString>,
    pub dobj: Spec,
    /// `none`, `any`, or the first word of a group of prepositions.
    pub preposition: CompactString,
    pub iobj: Spec,
}

/// What a verb takes as its direct or indirect object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Spec {
    None,
    Any,
    This,
    Class(ClassId),
    Fail,
    Ambiguous,
    Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Function {
    pub name: CompactString,
    pub parameters: Vec<CompactString>,
    /// Whether code with other rights may call it.
    pub public: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Version {
    /// Exactly as typed.
    pub source: Rc<str>,
    pub bindings: Bindings,
    pub author: ObjectId,
    /// Unix milliseconds.
    pub written: u64,
}

/// What each handle, `@key` and `&name` in a program meant when it was written.
pub(crate) type Bindings = BTreeMap<CompactString, Holder>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Account {
    /// A hash in PHC form. Without one, nobody can log in as this player.
    pub password: Option<String>,
    pub guest: bool,
    pub home: Option<ObjectId>,
    pub features: Vec<ObjectId>,
    /// What this player has offered, and to whom.
    pub offers: Vec<(Holder, ObjectId)>,
    pub failures: Vec<Failure>,
    pub draft: Option<Draft>,
    /// Oldest first.
    pub logins: Vec<RememberedLogin>,
    pub preferences: Preferences,
    /// Kept on this side, so that one look-up settles who hears all that this player does.
    pub ignored_by: Vec<ObjectId>,
    pub muted: bool,
    /// With the reason given, which may be empty.
    pub ban: Option<String>,
    pub quotas: Quotas,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RememberedLogin {
    pub digest: String,
    /// Unix milliseconds.
    pub expires: u64,
}

/// How a player wants the world shown. What is not set follows their client.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub screen_reader: Option<bool>,
    pub colour: Option<bool>,
    /// Zero is no wrapping.
    pub width: Option<u16>,
    pub brief: bool,
}

/// Those that a wizard has set in place of the world's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Quotas {
    pub objects: Option<u64>,
    pub bytes: Option<u64>,
    pub timers: Option<u64>,
}

/// A fault in one of this player's programs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub report: String,
    pub last: u64,
    pub times: u64,
    pub seen: bool,
}

/// Text that was typed for a program but did not become it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Draft {
    pub program: ProgramId,
    pub source: Rc<str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timer {
    pub object: ObjectId,
    pub function: CompactString,
    pub arguments: Vec<Value>,
    /// Unix milliseconds.
    pub due: u64,
    /// Milliseconds, as first asked for.
    pub delay: u64,
    /// Whose rights set it, and whose quota and turn it uses.
    pub rights: ObjectId,
    pub player: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Counter {
    Object,
    Class,
    Property,
    Program,
    Timer,
}

/// The next unused number of each [`Counter`].
pub(crate) type Counters = [u64; 5];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Meta {
    pub areas: BTreeMap<CompactString, Area>,
    /// The area that says how new players begin.
    pub entrance: Option<CompactString>,
    /// Banned networks, each with the reason given.
    pub bans: BTreeMap<ipnet::IpNet, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Area {
    pub owner: ObjectId,
    pub comment: Vec<String>,
    pub start: Option<ObjectId>,
    /// Each new player gets a copy of these.
    pub carry: Vec<ObjectId>,
    pub player_class: Option<ClassId>,
    pub features: Vec<ObjectId>,
    /// Whether its file said `entrance`, though a later area may have taken that over.
    pub claims_entrance: bool,
}
