//! The ways into a world: login, telnet, TLS, HTTP and the console.
//!
//! A protocol needs three things: `Host::admit` to let a connection in, a session from the engine,
//! and `Host::converse` (or the login methods beside it) to run that session.

mod config;
mod console;
mod control;
mod corked;
mod doctor;
mod gate;
mod host;
mod http;
mod listen;
mod logging;
mod login;
mod monitor;
mod operation;
mod serve;
mod site;
mod telnet;
mod terminal;
mod tls;
mod upload;
mod web;

pub use config::Config;
pub use console::console;
pub use control::record;
pub use doctor::Diagnosis;
pub use operation::{Areas, Done, Operation, Refused, find_player};
pub use serve::serve;
pub use site::{Beginning, Site};
pub use upload::Remote;
