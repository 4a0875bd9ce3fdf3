//! The live world: a typed line goes in, and messages and changes to save come out.
//! It does no I/O, and is told the time and the seed for its dice.

mod areas;
mod background;
mod checkup;
mod commands;
mod db;
mod event;
mod footprint;
mod help;
mod library;
mod logins;
mod play;
mod players;
mod presence;
mod prose;
pub mod rehearsal;
mod rules;
mod saving;
mod session;
mod settings;
mod turn;
mod view;
mod world;

pub use areas::{Export, LoadReport, Loaded, memory_to_load, slug};
pub use checkup::Checkup;
pub use commands::{MAX_TYPED_AREA_BYTES, Search};
pub use db::{Part, Preferences, Read};
pub use event::{Event, Kind, Message, Refusal, Request};
pub use footprint::{Footprint, prefetch};
pub use help::{TOPICS as HELP_TOPICS, reference};
pub use library::library;
pub use oxlair_lang::{ClassId, Colour, ObjectId, Run, Text, clean};
pub use prose::Prose;
pub use saving::{Damage, Loader, Table, Write};
pub use settings::{Limits, PlayerSettings, Settings};
pub use view::{Exit, Listed, Named, Room, View};
pub use world::{MAX_LINE_BYTES, World};
