//! Files, the terminal and memory, for every command.

pub mod input;
pub mod memory;
pub mod output;
pub mod watch;
