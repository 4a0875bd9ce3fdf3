//! Reserving memory ahead, and noticing in good time that there is too little.

use oxlair_diagnostic::{Diagnostic, Span};

/// About the most that one small step of compiling allocates.
const BYTES_PER_STEP: usize = 1 << 10;
const BYTES_BETWEEN_READINGS: usize = 16 << 20;
/// What is reserved and never touched is free, except under a cap on address space.
const MAX_RESERVED_BYTES: usize = 64 << 20;

/// Asks now and then whether memory is short, since failing to allocate would abort the program.
#[derive(Clone, Copy)]
pub struct Meter {
    is_short: fn() -> bool,
    unread_bytes: usize,
}

impl Default for Meter {
    fn default() -> Self {
        Self::new(|| false)
    }
}

impl Meter {
    pub fn new(is_short: fn() -> bool) -> Self {
        Self {
            is_short,
            unread_bytes: 0,
        }
    }

    /// For a step that may have allocated more than usual.
    pub fn add(&mut self, bytes: usize) {
        self.unread_bytes += bytes;
    }

    /// To be asked at each small step.
    #[inline]
    pub fn is_short(&mut self) -> bool {
        self.unread_bytes += BYTES_PER_STEP;
        self.unread_bytes >= BYTES_BETWEEN_READINGS && {
            self.unread_bytes = 0;
            (self.is_short)()
        }
    }
}

pub fn out_of_memory(span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        "there is not enough memory to compile the source this far",
    )
    .hint("allow the program more memory, or make the game smaller")
}

/// How many times larger a job's results will be, asked once, when a fair part of it is done.
/// Lists that reserve by this never double, which would copy them and touch twice the memory.
pub struct Forecast {
    total: usize,
    is_made: bool,
}

impl Forecast {
    pub fn new(total: usize) -> Self {
        Self {
            total,
            is_made: false,
        }
    }

    #[inline]
    pub fn more_to_come(&mut self, done: usize) -> Option<usize> {
        let is_due = !self.is_made && done > self.total / 32;
        self.is_made |= is_due;
        is_due.then(|| (self.total + self.total / 8) / done)
    }
}

/// A forecast that cannot be met is only a forecast.
pub fn reserve_times<T>(list: &mut Vec<T>, times: usize) {
    let _ = list.try_reserve((list.len() * times).min(MAX_RESERVED_BYTES / size_of::<T>()));
}

pub fn reserve_text_times(text: &mut String, times: usize) {
    let _ = text.try_reserve((text.len() * times).min(MAX_RESERVED_BYTES));
}
