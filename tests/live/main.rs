//! The real binary, driven through its sockets, signals, files and command line.

mod areas;
mod backups;
#[path = "../chromium/mod.rs"]
mod chromium;
mod client;
mod command_line;
mod disk_faults;
mod durability;
mod formats;
mod journals;
mod kills;
mod limits;
mod login;
mod manual;
mod monitoring;
mod mud_clients;
mod operators;
mod protocols;
mod server;
mod tls;
mod transcripts;
mod web;
mod wire;
