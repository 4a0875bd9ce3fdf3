//! Commands that were tried, but that a live player could make go another way.

use oxlair_lang::Types;

use super::menu::could_change_state;
use super::scope::builtin_name;
use super::{Action, Rehearsal, Watch};
use crate::db::{Change, ProgramId};

impl Rehearsal {
    /// While the command's changes since `mark` still stand.
    pub(super) fn doubt(&self, attempt: u32, watch: &Watch, mark: usize) -> Option<String> {
        let attempt = &self.attempts[attempt];
        if !matches!(attempt.action, Action::Type(_)) || self.is_withheld(watch) {
            return None;
        }
        let written = || self.written_for_the_game(watch, mark);
        self.timed(watch)
            .or_else(|| attempt.has_free_text.then(written)?)
    }

    /// A program that found a timer pending, and cares how soon it is due.
    pub(super) fn reader_of_seconds(&self, watch: &Watch) -> Option<ProgramId> {
        let counts_seconds = |id: &ProgramId| {
            let code = self
                .world
                .db
                .find_program(*id)
                .and_then(|it| it.working_code());
            code.is_some_and(|code| {
                code.acts_for_value()
                    .any(|it| builtin_name(it) == "pending")
            })
        };
        watch
            .saw_timers
            .iter()
            .copied()
            .filter(counts_seconds)
            .min()
    }

    /// A proof's commands take no time, so they meet few of the values that `pending()` can have.
    fn timed(&self, watch: &Watch) -> Option<String> {
        let reader = self.reader_of_seconds(watch)?;
        let program = |id: &ProgramId| self.world.db.find_program(*id);
        let mut entered = watch.entered.iter().filter_map(program);
        entered.any(|it| could_change_state(it)).then(|| {
            format!(
                "{} at other moments, since it reads the seconds left on a timer",
                self.program_name(reader)
            )
        })
    }

    /// The library's examples know nothing of what a game hopes to find written.
    fn written_for_the_game(&self, watch: &Watch, mark: usize) -> Option<String> {
        if watch.entered.iter().any(|&id| self.is_bespoke(id)) {
            return None;
        }
        let db = &self.world.db;
        db.journal()[mark..].iter().find_map(|change| {
            let (Change::Value(object, property, _) | Change::Edit(object, property, _)) = change
            else {
                return None;
            };
            let property = db
                .find_property(*property)
                .filter(|it| it.types().overlaps(Types::SEQUENCE))?;
            // `ended` runs once the game is decided.
            let mut programs = self
                .own_programs()
                .filter(|(_, program)| program.name() != "ended");
            let (reader, _) = programs.find(|(_, program)| {
                program
                    .working_code()
                    .is_some_and(|code| code.mentions(&property.name))
            })?;
            Some(format!(
                "other words for `{}` of {}, which {} reads",
                property.name,
                db.name(*object),
                self.program_name(reader)
            ))
        })
    }
}
