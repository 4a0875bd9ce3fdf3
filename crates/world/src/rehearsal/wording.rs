//! Which verbs could tell one way of typing a command from another, and what they listen for.

use hashbrown::HashSet;
use oxlair_lang::Context;

use super::Rehearsal;
use crate::db::{Counter, ProgramId};

/// Each is matched against what is near, for every menu.
const MAX_PHRASES: usize = 200;
/// A longer string is prose.
const MAX_PHRASE_BYTES: usize = 60;

/// The game's own programs that read some of a command's words.
#[derive(Default)]
pub(super) struct Readers {
    verbs: HashSet<ProgramId>,
    /// Any verb might call a function.
    has_function: bool,
}

impl Readers {
    pub fn include(&self, verb: ProgramId) -> bool {
        self.has_function || self.verbs.contains(&verb)
    }
}

#[derive(Default)]
pub(super) struct Wording {
    pub of_objects: Readers,
    pub of_prepositions: Readers,
    /// The strings in the programs that read the words for objects.
    pub phrases: Vec<String>,
}

impl Wording {
    pub fn of(rehearsal: &Rehearsal) -> Self {
        let (db, mut wording) = (&rehearsal.world.db, Self::default());
        let programs = db.numbers(Counter::Program).into_iter();
        let programs = programs.map(|number| ProgramId(number as u32));
        for id in programs.filter(|&id| rehearsal.is_bespoke(id)) {
            let Some(code) = db.program(id).working_code() else {
                continue;
            };
            let note = |readers: &mut Readers, words: &[Context]| {
                let reads = words.iter().any(|&it| code.reads(it));
                readers.verbs.extend(reads.then_some(id));
                readers.has_function |= reads && db.program(id).verb().is_none();
                reads
            };
            note(
                &mut wording.of_prepositions,
                &[Context::PrepStr, Context::ArgStr],
            );
            let objects = [Context::DobjStr, Context::IobjStr, Context::ArgStr];
            if note(&mut wording.of_objects, &objects) && rehearsal.may_show_program(id) {
                let phrases = code.strings().filter(|it| it.len() <= MAX_PHRASE_BYTES);
                wording.phrases.extend(phrases.map(str::to_owned));
            }
        }
        wording.phrases.truncate(MAX_PHRASES);
        wording
    }
}
