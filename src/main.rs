//! The `oxlair` command line.

mod manuals;
mod stories;
mod system;
mod worlds;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A programmable multiplayer text world, and a compiler for click-link dungeon games.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    World(worlds::Command),
    #[command(flatten)]
    Story(stories::Command),
    #[command(flatten)]
    Manual(manuals::Command),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::World(command) => command.run(),
        Command::Story(command) => command.run(),
        Command::Manual(command) => command.run(Arguments::command()),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
