//! The commands that build, prove, map and play a story.

mod build;
mod check;
pub mod load;
mod map;
mod new;
mod play;
mod progress;
mod source;
mod web;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use oxlair_story::Limits;

use crate::system::memory;

#[derive(Subcommand)]
pub enum Command {
    /// Write a small dungeon to start from
    New(new::Arguments),
    /// Compile a dungeon or an area to a web page, wikitext, Twee or JSON
    Build(build::Arguments),
    /// Prove that a game can be won, and find where players get stuck
    Check(check::Arguments),
    /// Draw a game's rooms, with its endings and traps
    Map(map::Arguments),
    /// Play a game in the terminal or, with --web, in a browser
    Play(play::Arguments),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Command::New(arguments) => new::run(&arguments),
            Command::Build(arguments) => build::run(&arguments),
            Command::Check(arguments) => check::run(&arguments),
            Command::Map(arguments) => map::run(&arguments),
            Command::Play(arguments) => play::run(&arguments),
        }
    }
}

/// The exit status when a limit, or something untried, left the answer unknown.
const INCOMPLETE: u8 = 3;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Allow {
    DeadLinks,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
struct LimitArguments {
    /// Stop after finding this many pages (a page is a room in one state)
    #[arg(long, value_name = "COUNT", default_value_t = Limits::default().pages, value_parser = clap::value_parser!(u32).range(1..4_000_000_000))]
    max_states: u32,
    /// Stop when the pages take this much memory, such as 500M or 4G [default: 2G, or half of what the process may use]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_memory: Option<usize>,
}

impl LimitArguments {
    fn limits(&self) -> Limits {
        Limits {
            pages: self.max_states,
            memory: self.max_memory.unwrap_or_else(|| default_limits().memory),
        }
    }
}

fn default_limits() -> Limits {
    Limits {
        memory: memory::allowed().min(Limits::default().memory),
        ..Limits::default()
    }
}

/// A bare number is in mebibytes.
fn parse_size(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match &*unit.to_ascii_uppercase() {
        "B" => Some(0),
        "K" | "KB" | "KIB" => Some(10),
        "" | "M" | "MB" | "MIB" => Some(20),
        "G" | "GB" | "GIB" => Some(30),
        _ => None,
    };
    let number = number
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|&number| number > 0.0);
    let bytes = number
        .zip(shift)
        .map(|(number, shift)| (number * f64::from(1 << shift)) as usize);
    bytes.ok_or_else(|| "expected a size such as 500M or 4G".to_owned())
}
