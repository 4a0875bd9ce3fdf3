//! W4: tight loops, beside the MOO servers and Lua.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::contender::Contender;
use crate::loops::{LOOPS, LUA_PRELUDE, Loop};
use crate::measure::peer_or_installed;
use crate::measure::process::pipe_through;
use crate::measure::table::Better::Higher;
use crate::measure::table::{lone_row, medians_by_turns, row};
use crate::moo::Family;
use crate::suite::Suite;

pub fn run(suite: &Suite) -> Result<()> {
    let (lua, mut ratios) = (peer_or_installed("LUA", "lua5.4"), Vec::new());
    for it in &LOOPS {
        let name = format!("W4 {}, million turns per CPU second", it.name);
        let is_able = |server: &&Contender| server.family().is_none_or(|family| family.can_run(it));
        let servers = Vec::from_iter(suite.contenders.iter().filter(is_able));
        let count = servers.len() + usize::from(lua.is_some());
        let figures = medians_by_turns(suite.runs, count, |at| match (servers.get(at), &lua) {
            (None, Some(lua)) => run_lua(lua, it),
            _ => servers[at].attempt(|server| run_loop(server, it)),
        })?;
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

fn run_loop(contender: &Contender, it: &Loop) -> Result<[f64; 1]> {
    let folder = contender.copy()?;
    let server = contender.start(folder.path(), "--set limits.steps=2000000000")?;
    let mut wizard = contender.log_in(&server, "wizard")?;
    let before = server.cpu_seconds()?;
    let reply = wizard.ask(it.name, "OK")?;
    let seconds = server.cpu_seconds()? - before;
    ensure!(reply == format!("OK {}", it.answer), "{}: {reply}", it.name);
    Ok([it.turns / seconds / 1e6])
}

fn run_lua(lua: &Path, it: &Loop) -> Result<[f64; 1]> {
    let program = format!(
        "{LUA_PRELUDE}\nlocal start = os.clock()\n{}\nprint(x, os.clock() - start)",
        it.lua
    );
    let output = pipe_through(Command::new(lua), program)?;
    let (answer, seconds) = output
        .trim()
        .split_once('\t')
        .context("Lua printed nothing")?;
    ensure!(answer == it.answer.to_string(), "{}: {answer}", it.name);
    Ok([it.turns / seconds.parse::<f64>()? / 1e6])
}
