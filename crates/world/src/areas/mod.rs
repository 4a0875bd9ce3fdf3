//! Worlds as text files: loading areas, and exporting them.

mod declare;
mod earlier;
mod export;
mod fields;
mod keys;
mod load;
mod merge;
mod programs;
mod settings;
mod weight;
mod writer;

pub use export::Export;
pub use keys::slug;
pub use load::{LoadReport, Loaded};
pub use weight::memory_to_load;
