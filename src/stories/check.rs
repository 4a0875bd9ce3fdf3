//! `oxlair check`.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};
use oxlair_story::{Growth, Proof, Purpose, Verdict, printable};

use super::source::Source;
use super::{Allow, INCOMPLETE, LimitArguments};
use crate::system::output::print;

#[derive(Args)]
#[command(
    after_help = "The exit status is 0 for a sound game, 1 for errors or a game that cannot be won, and 3 if the check is incomplete."
)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Print the answers as JSON
    #[arg(long)]
    json: bool,
    /// Fail on this
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    deny: Vec<Deny>,
    /// Check a draft in spite of this
    #[arg(long, value_name = "WHAT")]
    allow: Vec<Allow>,
    #[command(flatten)]
    limits: LimitArguments,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Deny {
    /// Pages where the game goes on but cannot be won
    Stuck,
    /// Rooms and branches that no player sees
    Unreached,
    Warnings,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let denies = |what| arguments.deny.contains(&what);
    let mut loaded = arguments.source.load()?;
    // A source that does not compile is not the game that its author meant, so nothing is claimed.
    let compiles = loaded.is_sound(false);
    let graph = loaded.explore(
        Purpose::Proof,
        arguments.limits.limits(),
        arguments.allow.contains(&Allow::DeadLinks),
    );
    let is_sound = loaded.report(denies(Deny::Warnings));
    let has_errors = !loaded.is_sound(false);
    let (true, Some(graph), Some(story)) = (compiles, graph, loaded.story()) else {
        return Ok(ExitCode::FAILURE);
    };
    let proof = Proof::of(story, &graph);
    if !arguments.json {
        if has_errors {
            eprintln!(
                "\nMend the errors first: what follows takes each bad link to lead nowhere.\n"
            );
        }
        print(&proof.report(story.sources()))?;
    } else {
        print(&(serde_json::to_string(&proof.summary())? + "\n"))?;
        if let Some(stop) = proof.stop {
            let blame = Growth::blame(&proof.growth).unwrap_or_default();
            eprintln!(
                "{}",
                format!("Stopped at {stop}. {}", printable(&blame)).trim_end()
            );
        }
    }
    let fails = !is_sound
        || proof.verdict == Verdict::Unwinnable
        || (denies(Deny::Stuck) && proof.can_get_stuck())
        || (denies(Deny::Unreached) && !proof.unreached.is_empty());
    Ok(match (fails, proof.is_complete()) {
        (true, _) => ExitCode::FAILURE,
        (false, true) => ExitCode::SUCCESS,
        (false, false) => ExitCode::from(INCOMPLETE),
    })
}
