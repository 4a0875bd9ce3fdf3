//! The diagnostics so far, up to a limit.

use oxlair_diagnostic::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use crate::limits::MAX_DIAGNOSTICS;
use crate::macros::Expansion;
use crate::memory::{Meter, out_of_memory};

#[derive(Clone, Default)]
pub struct Complaints {
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
    /// The source is past a limit on its size, so nothing more is done with it.
    pub too_large: bool,
    has_run_out: bool,
    pub meter: Meter,
}

impl Complaints {
    pub fn new(meter: Meter) -> Self {
        Self {
            meter,
            ..Self::default()
        }
    }

    pub fn push(&mut self, diagnostic: Diagnostic) {
        // What was cut short would only give misleading errors.
        if self.has_run_out {
            return;
        }
        let count = match diagnostic.is_error() {
            true => &mut self.errors,
            false => &mut self.warnings,
        };
        *count += 1;
        if *count <= MAX_DIAGNOSTICS {
            self.diagnostics.push(diagnostic);
        }
    }

    /// To be asked at each small step. It complains, at `span`, when it first becomes true.
    #[inline]
    pub fn is_out_of_memory(&mut self, span: Span) -> bool {
        if self.meter.is_short() && !self.too_large {
            self.push(out_of_memory(span));
            (self.too_large, self.has_run_out) = (true, true);
        }
        self.too_large
    }

    pub fn count(&self) -> usize {
        self.errors + self.warnings
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn is_full(&self) -> bool {
        self.errors >= MAX_DIAGNOSTICS || self.too_large
    }

    /// In source order, with a mistake in a macro shown for its first use only.
    pub fn located(self, expansion: &Expansion) -> Vec<Diagnostic> {
        let mut seen = FxHashSet::default();
        let mut located: Vec<Diagnostic> = (self.diagnostics.into_iter())
            .map(|diagnostic| expansion.locate(diagnostic))
            .filter(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone())))
            .collect();
        located.sort_by_key(|diagnostic| diagnostic.span);
        // Only now, since the one that reached the limit may have been a repeat.
        for (count, is_error) in [(self.errors, true), (self.warnings, false)] {
            if count >= MAX_DIAGNOSTICS
                && let Some(last) = located.iter_mut().rfind(|it| it.is_error() == is_error)
            {
                *last = last.clone().hint("there may be more; mend these first");
            }
        }
        located
    }
}
