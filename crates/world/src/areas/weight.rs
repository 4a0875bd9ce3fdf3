//! What loading some text will cost, known before any of it is spent.

use oxlair_diagnostic::Sources;
use oxlair_lang::Outcome;
use oxlair_lang::syntax::area::{Census, census};

use crate::event::refuse;
use crate::{Limits, World};

/// What working out a file's values and placing its objects may spend, for each byte of it.
const STEPS_PER_BYTE: u64 = 16;

/// Roughly the most memory that loading an area file can take, in bytes, with the text itself and
/// what is being saved. The densest files of each kind were measured to need less.
pub fn memory_to_load(text: &str) -> usize {
    let Census { tokens, records } = census(text);
    text.len() * 8 + tokens * 120 + records * 1200
}

/// `benches/budget.rs` shows what these figures come to in time.
fn steps_to_load(text: &str) -> u64 {
    let Census { tokens, records } = census(text);
    (text.len() / 2 + tokens * 14 + records * 360) as u64
}

impl World {
    pub(super) fn budget_for_any_load(&mut self, sources: &Sources) {
        let bytes: usize = sources.files().map(|file| sources.text(file).len()).sum();
        let steps = self.settings.limits.steps;
        self.meter
            .refill(steps.saturating_add(bytes as u64 * STEPS_PER_BYTE));
    }

    /// Refuses files that would keep everybody waiting longer than a command may, except a wizard's.
    pub(crate) fn fit_load_in_turn(&mut self, sources: &Sources) -> Outcome<()> {
        if self.db.is_wizard(self.turn.player) {
            self.budget_for_any_load(sources);
            return Ok(());
        }
        // A budget that has been lowered for verbs is no reason to refuse a modest file.
        let budget = self.settings.limits.steps.max(Limits::default().steps);
        let texts = sources.files().map(|file| sources.text(file));
        let steps: u64 = texts.map(steps_to_load).sum();
        if steps > budget {
            return refuse(format!(
                "That is {}% of what can be loaded while everybody waits. Load it as several areas, or ask a wizard to load it.",
                (steps * 100).div_ceil(budget)
            ));
        }
        // Values that must be worked out, and hooks that are asked, get the rest and a little more.
        self.meter
            .refill((budget - steps).saturating_add(budget / 4));
        Ok(())
    }
}
