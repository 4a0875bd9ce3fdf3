//! What programs and commands can do to the world, and who may do it.

mod builtins;
mod calls;
mod classes;
mod definitions;
mod host;
mod lifecycle;
mod movement;
mod properties;
mod rights;
mod scope;
mod speech;
mod timers;

pub(crate) use builtins::BUILTINS;
pub(crate) use definitions::check_defined_name;
pub(crate) use scope::{Names, WorldScope};
pub(crate) use speech::attributed;
