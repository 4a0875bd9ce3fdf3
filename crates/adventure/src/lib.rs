//! An area of a world as a story. The world's own matcher and verbs decide everything; this crate
//! numbers the states that they reach, remembers what they did, and words the pages.

mod findings;
mod memo;
mod names;
mod open;
mod origins;
mod outcome;
mod prose;
mod state;
mod story;
mod storybook;
mod survey;

pub use findings::{Findings, prove, web_page};
pub use open::Opened;
pub use story::Adventure;
pub use storybook::{MAX_STORYBOOK_PAGES, storybook, too_large_for_a_world};
