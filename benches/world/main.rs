//! The release binary beside three MOO servers and Lua, over loopback. See `docs/performance.md`.

mod abreast;
mod capacity;
mod connection;
mod contender;
mod crowd;
mod doors;
mod endurance;
mod language;
mod latency;
mod loads;
mod loops;
#[path = "../measure/mod.rs"]
mod measure;
mod moo;
mod moor;
mod suite;
mod web;
mod wide;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use contender::Contender;
use measure::{Trials, table};
use moo::Moo;
use suite::Suite;

#[derive(Parser)]
struct Arguments {
    /// What to measure [default: all but the soak]
    workloads: Vec<Workload>,
    #[command(flatten)]
    trials: Trials,
    /// Length of each trial under load
    #[arg(long, default_value_t = 2)]
    seconds: u8,
}

#[derive(Clone, Copy, ValueEnum)]
enum Workload {
    /// Looking round a room
    W1,
    /// Speech in a crowd
    W2,
    /// Durable changes
    W3,
    /// The language
    W4,
    /// A million objects
    W5,
    /// Being killed, and idle connections
    W6,
    /// A rush of logins, and clients that misbehave
    Crowds,
    /// Waiting behind a greedy verb, a backup or a proof
    Latency,
    /// Each feature, small and large, by each way in
    Wide,
    /// 1,000 players for 20 minutes, only if asked for, so it stays last
    Soak,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    rlimit::increase_nofile_limit(u64::MAX)?;
    let contenders = [Contender::oxlair()]
        .into_iter()
        .chain(Moo::all().map(Contender::peer));
    let suite = Suite {
        contenders: contenders.collect::<Result<_>>()?,
        runs: arguments.trials.runs.into(),
        seconds: arguments.seconds,
    };
    let chosen = match &arguments.workloads[..] {
        [] => &Workload::value_variants()[..Workload::Soak as usize],
        some => some,
    };
    table::heading();
    for workload in chosen {
        match workload {
            Workload::W1 => loads::looking(&suite),
            Workload::W2 => loads::speech(&suite),
            Workload::W3 => loads::changes(&suite),
            Workload::W4 => language::run(&suite),
            Workload::W5 => capacity::million_objects(&suite),
            Workload::W6 => capacity::killing(&suite).and_then(|()| capacity::idling(&suite)),
            Workload::Crowds => endurance::crowds(suite.oxlair()),
            Workload::Soak => endurance::soak(suite.oxlair()),
            Workload::Latency => latency::run(suite.oxlair(), suite.seconds),
            Workload::Wide => wide::run(suite.oxlair(), suite.runs),
        }?;
    }
    Ok(())
}
