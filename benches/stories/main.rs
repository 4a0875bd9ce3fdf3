//! The release binary beside cpp, m4, SPIN and stateright. See `docs/performance.md`.
//!
//! `SPIN_RING` and `STATERIGHT_RING` list programs that count the states of the ring. `CPP` and
//! `M4` name those programs, if they are not the ones on the `PATH`.

mod areas;
#[path = "../../tests/chromium/mod.rs"]
mod chromium;
#[path = "../measure/mod.rs"]
mod measure;
mod playing;
mod runner;
mod workloads;

use std::fs;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use measure::table::Better::Lower;
use measure::table::{self, lone_row, row};
use measure::{Trials, peer_or_installed, peers};
use runner::{Cost, Runner};
use workloads::{LAST_LINK, RING};

const ROOMS: usize = 100_000;
const RING_PAGES: &str = "1610510";

#[derive(Parser)]
struct Arguments {
    /// What to measure [default: everything]
    workloads: Vec<Workload>,
    #[command(flatten)]
    trials: Trials,
}

#[derive(Clone, Copy, ValueEnum)]
enum Workload {
    /// The ring, and a game of varied rooms
    Prove,
    /// The example area, and `.prove` in a large world
    Areas,
    /// 100,000 rooms, written in several ways
    Compile,
    /// Each output format, `--minimize` and `map`
    Formats,
    /// From 100 rooms to 1,000,000
    Scale,
    /// A large web page, and `play --web`
    Play,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let runner = &Runner::new(arguments.trials.runs.into())?;
    let chosen = match &arguments.workloads[..] {
        [] => Workload::value_variants(),
        some => some,
    };
    table::heading();
    for workload in chosen {
        match workload {
            Workload::Prove => prove_the_ring(runner).and_then(|()| prove_varied_rooms(runner)),
            Workload::Areas => areas::prove_the_example(runner)
                .and_then(|()| areas::prove_in_a_large_world(runner)),
            Workload::Compile => compile(runner),
            Workload::Formats => formats(runner),
            Workload::Scale => scale(runner),
            Workload::Play => playing::web_page(runner).and_then(|()| playing::on_demand(runner)),
        }?;
    }
    Ok(())
}

fn time_beside(name: &str, ours: Cost, peer: &str, theirs: &[Cost]) {
    let times = theirs.iter().map(|cost| cost.milliseconds);
    row(
        &format!("{name}, CPU ms"),
        Lower,
        ours.milliseconds,
        peer,
        times,
    );
}

fn time_and_memory(name: &str, ours: Cost) {
    lone_row(&format!("{name}, CPU ms"), ours.milliseconds);
    lone_row(&format!("{name}, MiB"), ours.mebibytes);
}

fn prove_the_ring(runner: &Runner) -> Result<()> {
    runner.write_source([RING])?;
    let answers = format!("\"pages\":{RING_PAGES},\"links\":4685120,\"winnable\":true");
    let ours = runner.ours("check --json SOURCE", (&answers, 1))?;
    let on_verbs = areas::prove(runner, "ring", &answers.replace("true", "null"))?;
    for (peer, variable, arguments) in [
        ("SPIN", "SPIN_RING", "-w22 -n"),
        ("stateright", "STATERIGHT_RING", ""),
    ] {
        let theirs = (peers(variable).iter())
            .map(|program| runner.time(program, arguments, (RING_PAGES, 1)))
            .collect::<Result<Vec<_>>>()?;
        for (name, ours) in [
            ("Prove the ring", ours),
            ("Prove the ring on real verbs", on_verbs),
        ] {
            time_beside(name, ours, peer, &theirs);
            let memory = theirs.iter().map(|cost| cost.mebibytes);
            row(&format!("{name}, MiB"), Lower, ours.mebibytes, peer, memory);
        }
    }
    Ok(())
}

fn prove_varied_rooms(runner: &Runner) -> Result<()> {
    runner.write_source([workloads::varied_rooms(20)])?;
    let ours = runner.ours("check --json SOURCE", ("\"complete\":true", 1))?;
    let answers: serde_json::Value =
        serde_json::from_slice(&fs::read(runner.results().join("printed"))?)?;
    let pages = answers["pages"].as_u64().context("no count of pages")?;
    time_and_memory(
        &format!("Prove 30 varied rooms with 20 flags ({pages} pages)"),
        ours,
    );
    Ok(())
}

fn build(runner: &Runner, format: &str, rooms: usize) -> Result<Cost> {
    // A web page keeps the text once, and a record for each room.
    let expected = match format {
        "html" => (";", rooms - 1),
        _ => (LAST_LINK, rooms),
    };
    runner.ours(&format!("build SOURCE --to {format} -o out"), expected)
}

fn compile(runner: &Runner) -> Result<()> {
    let peer = |variable, name, arguments| -> Result<Vec<Cost>> {
        (peer_or_installed(variable, name).iter())
            .map(|program| runner.time(program, arguments, (LAST_LINK, ROOMS)))
            .collect()
    };
    runner.write_source(workloads::for_cpp(ROOMS))?;
    let cpp = peer("CPP", "cpp", "-P SOURCE")?;
    runner.write_source(workloads::for_m4(ROOMS))?;
    let m4 = peer("M4", "m4", "SOURCE")?;
    let beside_both = |name: &str| -> Result<()> {
        let ours = build(runner, "wiki", ROOMS)?;
        time_beside(name, ours, "cpp", &cpp);
        time_beside(name, ours, "m4", &m4);
        lone_row(&format!("{name}, MiB"), ours.mebibytes);
        Ok(())
    };
    runner.write_source(workloads::macro_calls(ROOMS))?;
    beside_both("Compile 100,000 macro calls")?;
    runner.write_source(workloads::macro_calls(ROOMS).map(|call| call + "// A comment.\n\n"))?;
    beside_both("Compile 100,000 macro calls between comments")?;
    runner.write_source(workloads::mixed(ROOMS))?;
    beside_both("Compile 100,000 rooms written in mixed ways")?;
    runner.write_source([workloads::one_room_in_many_states(ROOMS)])?;
    beside_both("Compile one room in 100,000 states")?;
    runner.write_source(workloads::one_room_in_declared_states(ROOMS))?;
    beside_both("Compile one room in 100,000 `#state`s")?;
    runner.write_source(workloads::written_out(ROOMS))?;
    beside_both("Compile 100,000 rooms written out")?;
    runner.write_source(workloads::macro_calls_all_different(ROOMS))?;
    beside_both("Compile 100,000 macro calls, no two alike")?;
    runner.write_source(workloads::written_out_all_different(ROOMS))?;
    beside_both("Compile 100,000 rooms written out, no two alike")
}

fn formats(runner: &Runner) -> Result<()> {
    runner.write_source(workloads::macro_calls(ROOMS))?;
    for format in [
        "html",
        "wiki",
        "wiki-goto",
        "wiki-xml",
        "twee",
        "json",
        "wiki --minimize",
    ] {
        let name = format!("100,000 rooms `--to {format}`, CPU ms");
        lone_row(&name, build(runner, format, ROOMS)?.milliseconds);
    }
    for (form, mark) in [("svg", "<rect"), ("text", "-> Room")] {
        let cost = runner.ours(&format!("map SOURCE --to {form}"), (mark, ROOMS))?;
        lone_row(
            &format!("100,000 rooms in `map --to {form}`, CPU ms"),
            cost.milliseconds,
        );
    }
    Ok(())
}

fn scale(runner: &Runner) -> Result<()> {
    for rooms in [100, 10_000, 100_000, 1_000_000] {
        runner.write_source(workloads::macro_calls(rooms))?;
        time_and_memory(
            &format!("Compile {rooms} macro calls"),
            build(runner, "wiki", rooms)?,
        );
    }
    Ok(())
}
