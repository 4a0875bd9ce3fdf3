//! The commands that have been thought of, each with a number that lasts from state to state.

use std::rc::Rc;

use hashbrown::HashMap;
use oxlair_lang::ObjectId;

use super::Synonyms;
use crate::db::ProgramId;
use crate::play::{Command, Match, Phrase};

/// What keeping a command or a phrase takes, beyond its words.
const RECORD_BYTES: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// A line, as a player would type it.
    Type(Box<str>),
    /// Nothing, until the next timer is due.
    Wait,
    /// What the player sees of their place.
    Look,
}

impl Action {
    pub fn words(&self) -> &str {
        match self {
            Self::Type(line) => line,
            Self::Wait => "wait",
            Self::Look => "look",
        }
    }
}

pub struct Attempt {
    pub action: Action,
    /// The first object that it names, other than the player and their place.
    pub about: Option<ObjectId>,
    pub(super) names_two: bool,
    pub(super) has_free_text: bool,
    pub(super) form: Option<Form>,
    /// Whether a program has read `$verb` in any trial of it.
    pub is_told_by_name: bool,
}

/// A line in its parts, each a number from [`Attempts::word`] or [`Attempts::filler`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub verb: u32,
    pub dobj: u32,
    pub preposition: u32,
    pub iobj: u32,
}

/// Words for a direct or indirect object, and what the matcher makes of them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Filler {
    pub words: String,
    pub meaning: Meaning,
    pub is_free_text: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    Blank,
    One(ObjectId),
    Several,
    Unknown,
}

impl From<&Match> for Meaning {
    fn from(found: &Match) -> Self {
        match found {
            Match::None => Self::Blank,
            Match::Found(object) => Self::One(*object),
            Match::Ambiguous(_) => Self::Several,
            Match::Fail => Self::Unknown,
        }
    }
}

impl Filler {
    fn object(&self) -> Option<ObjectId> {
        match self.meaning {
            Meaning::One(object) if !self.is_free_text => Some(object),
            _ => None,
        }
    }

    fn is_read_as(&self, phrase: &Phrase) -> bool {
        let words = phrase.text.str().unwrap_or_default();
        self.meaning == (&phrase.found).into() && words == self.words.trim_matches('"')
    }
}

/// Each name of a verb that can be typed, with each preposition that it takes.
pub(super) type Spellings = [(u32, u32)];

pub struct Attempts {
    all: Vec<Attempt>,
    numbers: HashMap<Form, u32>,
    fillers: Vec<Filler>,
    filler_numbers: HashMap<Filler, u32>,
    pub(super) spellings: HashMap<ProgramId, Rc<Spellings>>,
    /// By the verbs that are within reach.
    synonyms: HashMap<Vec<ProgramId>, Rc<Synonyms>>,
    bytes: usize,
}

impl Default for Attempts {
    fn default() -> Self {
        let untyped = |action| Attempt {
            action,
            about: None,
            names_two: false,
            has_free_text: false,
            form: None,
            is_told_by_name: false,
        };
        Self {
            all: vec![untyped(Action::Look), untyped(Action::Wait)],
            numbers: HashMap::new(),
            fillers: vec![Filler {
                words: String::new(),
                meaning: Meaning::Blank,
                is_free_text: false,
            }],
            filler_numbers: HashMap::new(),
            spellings: HashMap::new(),
            synonyms: HashMap::new(),
            bytes: 0,
        }
    }
}

impl std::ops::Index<u32> for Attempts {
    type Output = Attempt;

    fn index(&self, number: u32) -> &Attempt {
        &self.all[number as usize]
    }
}

impl Attempts {
    pub const LOOK: u32 = 0;
    pub(super) const WAIT: u32 = 1;
    /// The filler that has no words.
    pub(super) const BLANK: u32 = 0;

    pub fn memory(&self) -> usize {
        self.bytes
    }

    pub(super) fn filler(&mut self, filler: Filler) -> u32 {
        let entry = self.filler_numbers.entry(filler);
        *entry.or_insert_with_key(|filler| {
            self.bytes += RECORD_BYTES + 2 * filler.words.len();
            self.fillers.push(filler.clone());
            self.fillers.len() as u32 - 1
        })
    }

    /// For a verb's name or a preposition.
    pub(super) fn word(&mut self, word: &str) -> u32 {
        self.filler(Filler {
            words: word.to_owned(),
            meaning: Meaning::Blank,
            is_free_text: false,
        })
    }

    /// The spellings of each verb must be known.
    pub(super) fn synonyms(&mut self, verbs: Vec<ProgramId>) -> Rc<Synonyms> {
        let entry = self.synonyms.entry(verbs).or_insert_with_key(|verbs| {
            self.bytes += RECORD_BYTES * verbs.len();
            let names = |&verb| {
                self.spellings[&verb]
                    .iter()
                    .map(move |&(name, _)| (name, verb))
            };
            Synonyms::among(verbs.iter().flat_map(names)).into()
        });
        entry.clone()
    }

    pub(super) fn note_told_by_name(&mut self, number: u32) {
        self.all[number as usize].is_told_by_name = true;
    }

    pub(super) fn object_in(&self, filler: u32) -> Option<ObjectId> {
        self.fillers[filler as usize].object()
    }

    pub(super) fn number(&mut self, form: Form) -> u32 {
        *self.numbers.entry(form).or_insert_with_key(|form| {
            let fillers = [form.dobj, form.iobj].map(|number| &self.fillers[number as usize]);
            let words = [form.verb, form.dobj, form.preposition, form.iobj];
            let words = words.map(|number| &*self.fillers[number as usize].words);
            let line = Vec::from_iter(words.into_iter().filter(|it| !it.is_empty())).join(" ");
            self.bytes += RECORD_BYTES + line.len();
            let others = fillers
                .iter()
                .filter(|it| !matches!(&*it.words, "me" | "here"));
            self.all.push(Attempt {
                action: Action::Type(line.into()),
                about: others.filter_map(|filler| filler.object()).next(),
                names_two: fillers.iter().all(|filler| filler.object().is_some()),
                has_free_text: fillers.iter().any(|filler| filler.is_free_text),
                form: Some(*form),
                is_told_by_name: false,
            });
            self.all.len() as u32 - 1
        })
    }

    /// Whether the matcher read the line as it was meant. It will in every state whose menu has it.
    pub(super) fn is_read_as(&self, number: u32, reading: &Command) -> bool {
        self[number].form.as_ref().is_some_and(|form| {
            self.fillers[form.preposition as usize].words
                == reading.preposition.map_or("", |it| it.typed)
                && self.fillers[form.dobj as usize].is_read_as(&reading.dobj)
                && self.fillers[form.iobj as usize].is_read_as(&reading.iobj)
        })
    }
}
