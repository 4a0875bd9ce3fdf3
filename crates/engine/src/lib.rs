//! Runs a world for every front end: turns, timers, and replies held until they are durable.
//!
//! Everything here lives on the world's thread, inside a [`runtime`]. A front end opens a
//! [`Session`], feeds [`Input`] to a [`Conversation`], and renders the [`Output`] that it is handed.

mod engine;
mod errand;
mod input;
mod outbox;
mod pace;
mod passwords;
mod play;
mod prefetched;
mod prompt;
mod proofs;
mod requests;
mod saver;
mod session;
pub mod settings;
mod state;

pub use engine::{Engine, Options};
pub use errand::Errands;
pub use input::{Input, LineSplitter, Source, upload};
pub use outbox::{Output, Outputs};
pub use pace::{Allowance, Rate};
pub use passwords::{PasswordSettings, Passwords};
pub use play::{Conversation, DISCONNECTED};
pub use prefetched::spawn_connection;
pub use session::Session;
pub use state::{Statistics, unix_ms};

/// How many connections are served before their replies are written. Many more, and the replies
/// have left the processor's cache by then.
const ROUND: usize = 32;

/// The runtime that an [`Engine`] needs. Its tasks all run on the calling thread.
pub fn runtime() -> std::io::Result<tokio::runtime::LocalRuntime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_io_events_per_tick(ROUND)
        .event_interval(8 * ROUND as u32)
        .build_local(Default::default())
}

/// A seed for a world's random numbers.
pub fn fresh_seed() -> u64 {
    getrandom::u64().expect("the system provides random numbers")
}
