//! W1 to W3: many players typing as fast as they are answered.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::contender::{Contender, HOUSED, IN_HALL};
use crate::doors::Door;
use crate::driver::{self, Connection, Load, Measured};
use crate::measure::process::Process;
use crate::measure::table::Better::{Higher, Lower};
use crate::measure::table::row;
use crate::suite::Suite;

pub fn look(players: usize, busy: usize) -> Load {
    Load {
        first: 0,
        players,
        busy,
        turn: |_, _| ("look".into(), "Exits: none.".into()),
        other_lines: &["You see widget", "Room ", "Bare walls"],
        lines_per_command: 13,
    }
}

fn change(turn: fn(usize, usize) -> (String, String)) -> Load {
    Load {
        turn,
        other_lines: &[],
        lines_per_command: 1,
        ..look(100, 100)
    }
}

/// A server, with the load's players logged in.
pub fn crowd(
    contender: &Contender,
    folder: &Path,
    load: &Load,
    door: Door,
) -> Result<(Process, Vec<Connection>)> {
    let served = door.open(contender, folder)?;
    let connections = (load.first..load.first + load.players)
        .map(|number| served.log_in(&format!("Player{number}")))
        .collect::<Result<_>>()?;
    Ok((served.server, connections))
}

/// Commands per CPU second, commands per second, and the 99th percentile of latency.
fn load_on(suite: &Suite, contender: &Contender, load: &Load, door: Door) -> Result<[f64; 3]> {
    let folder = contender.copy()?;
    let (server, connections) = crowd(contender, folder.path(), load, door)?;
    let time = Duration::from_secs(suite.seconds.into());
    let Measured {
        commands,
        cpu_seconds,
        wall_seconds,
        p99_ms,
    } = driver::run(&server, connections, load, time)?;
    Ok([commands / cpu_seconds, commands / wall_seconds, p99_ms])
}

pub fn looking(suite: &Suite) -> Result<()> {
    let mut plain = 0.0;
    for players in [1000, 100] {
        let figures = suite.each(|it| load_on(suite, it, &look(players, players), Door::Telnet))?;
        let name = format!("W1 `look`, {players} players");
        suite.compare(&format!("{name}, per CPU second"), Higher, &figures, 0);
        suite.compare(&format!("{name}, p99 ms"), Lower, &figures, 2);
        plain = figures[0][0];
    }
    for (name, door) in [
        ("TLS", Door::Tls),
        ("WebSocket", Door::Web),
        ("WebSocket in HTTPS", Door::SecureWeb),
    ] {
        let [ours, ..] = suite.ours(|it| load_on(suite, it, &look(100, 100), door))?;
        let name = format!("W1 over {name}, per CPU second");
        row(&name, Higher, ours, "plain telnet", [plain]);
    }
    let [alone, ..] = suite.ours(|it| load_on(suite, it, &look(1, 1), Door::Telnet))?;
    let [among, ..] = suite.ours(|it| load_on(suite, it, &look(HOUSED, 1), Door::Telnet))?;
    row(
        "W1, 1 busy among 10,000, per CPU second",
        Higher,
        among,
        "nobody idle",
        [alone],
    );
    Ok(())
}

pub fn speech(suite: &Suite) -> Result<()> {
    let load = Load {
        first: HOUSED,
        turn: |_, _| {
            (
                "say good evening, all of you".into(),
                "You say, \"good evening, all of you\"".into(),
            )
        },
        other_lines: &["Player10"],
        lines_per_command: IN_HALL,
        ..look(IN_HALL, IN_HALL)
    };
    let lines = |it: &Contender| Ok([load_on(suite, it, &load, Door::Telnet)?[0] * IN_HALL as f64]);
    let figures = suite.each(lines)?;
    suite.compare(
        "W2 `say`, 201 speaking, lines per CPU second",
        Higher,
        &figures,
        0,
    );
    Ok(())
}

pub fn changes(suite: &Suite) -> Result<()> {
    let bump = change(|_, turn| ("bump".into(), format!("Score {}.", turn + 1)));
    let carry = change(|player, turn| match turn % 2 {
        0 => (format!("take widget{player}"), "Taken.".into()),
        _ => (format!("drop widget{player}"), "Dropped.".into()),
    });
    for (name, load) in [("W3 set a property", bump), ("W3 take and drop", carry)] {
        let figures = suite.each(|it| load_on(suite, it, &load, Door::Telnet))?;
        suite.compare(&format!("{name}, per CPU second"), Higher, &figures, 0);
        suite.compare(&format!("{name}, per second"), Higher, &figures, 1);
    }
    Ok(())
}
