//! What loading some text will cost, known before any of it is spent.

use oxlair_diagnostic::Sources;
use oxlair_lang::Outcome;
use oxlair_lang::syntax::area::{Census, census};

use crate::event::refuse;
use crate::{Limits, World};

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
    /// Refuses files that would keep everybody waiting longer than a command may.
    pub(crate) fn fit_load_in_turn(&mut self, sources: &Sources) -> Outcome<()> {
        // A budget that has been lowered for verbs is no reason to refuse a modest file.
        let budget = self.settings.limits.steps.max(Limits::default().steps);
        let texts = sources.files().map(|file| sources.text(file));
        let steps: u64 = texts.map(steps_to_load).sum();
        if steps > budget {
            return refuse(format!(
                "That is {}% of what can be loaded while everybody waits. Load it as several areas, or ask the operator to load it on the server's own machine.",
                (steps * 100).div_ceil(budget)
            ));
        }
        // Values that must be worked out, and hooks that are asked, get the rest and a little more.
        self.meter
            .refill((budget - steps).saturating_add(budget / 4));
        Ok(())
    }
}
