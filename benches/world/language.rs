//! W4: tight loops, beside the MOO servers and Lua.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::abreast::{Entrant, Trial, abreast};
use crate::contender::Contender;
use crate::loops::{LOOPS, LUA_PRELUDE, Loop};
use crate::measure::peer_or_installed;
use crate::measure::process::pipe_through;
use crate::measure::table::Better::Higher;
use crate::measure::table::{lone_row, row};
use crate::moo::Family;
use crate::suite::Suite;

/// How many times a trial runs its loop.
const STRETCHES: usize = 5;

pub fn run(suite: &Suite) -> Result<()> {
    let (lua, mut ratios) = (peer_or_installed("LUA", "lua5.4"), Vec::new());
    for it in &LOOPS {
        let name = format!("W4 {}, million turns per CPU second", it.name);
        let is_able = |server: &&Contender| server.family().is_none_or(|family| family.can_run(it));
        let servers = Vec::from_iter(suite.contenders.iter().filter(is_able));
        let entrants = servers
            .iter()
            .map(|server| server.enter(|server| begin(server, it)));
        let lua = lua
            .as_deref()
            .map(|lua| Entrant::new(None, move || Ok(timing(it, move || run_lua(lua, it)))));
        let figures = abreast(suite.runs, STRETCHES, entrants.chain(lua).collect())?;
        let rates = figures.as_flattened();
        for family in Family::ALL.into_iter().filter(|family| family.can_run(it)) {
            let theirs = servers
                .iter()
                .zip(rates)
                .filter(|(server, _)| server.family() == Some(family));
            row(
                &name,
                Higher,
                rates[0],
                family.name(),
                theirs.map(|(_, rate)| *rate),
            );
        }
        ratios.extend(row(
            &name,
            Higher,
            rates[0],
            "Lua",
            rates.get(servers.len()).copied(),
        ));
    }
    if !ratios.is_empty() {
        let mean = ratios
            .iter()
            .product::<f64>()
            .powf(1.0 / ratios.len() as f64);
        lone_row("W4 geometric mean of the ratios to Lua", mean);
    }
    Ok(())
}

/// `run_once` gives the CPU seconds that the loop took.
fn timing<'a>(it: &'a Loop, mut run_once: impl FnMut() -> Result<f64> + 'a) -> Trial<'a, 1> {
    let (mut turns, mut seconds) = (0.0, 0.0);
    Box::new(move || {
        (turns, seconds) = (turns + it.turns, seconds + run_once()?);
        Ok([turns / seconds / 1e6])
    })
}

fn begin<'a>(contender: &Contender, it: &'a Loop) -> Result<Trial<'a, 1>> {
    let folder = contender.copy()?;
    let server = contender.start(folder.path(), "--set limits.steps=2000000000")?;
    let mut wizard = contender.log_in(&server, "wizard")?;
    Ok(timing(it, move || {
        let _kept = &folder;
        let before = server.cpu_seconds()?;
        let reply = wizard.ask(it.name, "OK")?;
        ensure!(reply == format!("OK {}", it.answer), "{}: {reply}", it.name);
        Ok(server.cpu_seconds()? - before)
    }))
}

fn run_lua(lua: &Path, it: &Loop) -> Result<f64> {
    // The first time only warms it, as the servers are warm.
    let run = format!("{LUA_PRELUDE}\nlocal start = os.clock()\n{}\n", it.lua);
    let program = format!("do {run} end {run} print(x, os.clock() - start)");
    let output = pipe_through(Command::new(lua), program)?;
    let (answer, seconds) = output
        .trim()
        .split_once('\t')
        .context("Lua printed nothing")?;
    ensure!(answer == it.answer.to_string(), "{}: {answer}", it.name);
    Ok(seconds.parse()?)
}
