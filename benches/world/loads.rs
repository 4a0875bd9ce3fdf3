//! W1 to W3: many players typing as fast as they are answered.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::abreast::{Entrant, Trial, abreast};
use crate::connection::Connection;
use crate::contender::{Contender, HOUSED, IN_HALL};
use crate::crowd::{Crowd, Load};
use crate::doors::Door;
use crate::measure::process::Process;
use crate::measure::table::Better::{Higher, Lower};
use crate::measure::table::row;
use crate::suite::Suite;

const STRETCHES_PER_SECOND: u32 = 2;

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
pub fn fill(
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

fn begin<'a>(contender: &Contender, load: Load, door: Door) -> Result<Trial<'a, 3>> {
    let folder = contender.copy()?;
    let (server, connections) = fill(contender, folder.path(), &load, door)?;
    let mut crowd = Crowd::gather(server, connections, load)?;
    Ok(Box::new(move || {
        let _kept = &folder;
        crowd.play(Duration::from_secs(1) / STRETCHES_PER_SECOND)?;
        Ok(crowd.figures())
    }))
}

fn race(suite: &Suite, entrants: Vec<Entrant<'_, 3>>) -> Result<Vec<[f64; 3]>> {
    let stretches = usize::from(suite.seconds) * STRETCHES_PER_SECOND as usize;
    abreast(suite.runs, stretches, entrants)
}

fn race_peers(suite: &Suite, load: Load) -> Result<Vec<[f64; 3]>> {
    race(
        suite,
        suite.everybody(move |it| begin(it, load, Door::Telnet)),
    )
}

pub fn looking(suite: &Suite) -> Result<()> {
    for players in [1000, 100] {
        let figures = race_peers(suite, look(players, players))?;
        let name = format!("W1 `look`, {players} players");
        suite.compare(&format!("{name}, per CPU second"), Higher, &figures, 0);
        suite.compare(&format!("{name}, p99 ms"), Lower, &figures, 2);
    }
    let ours = |load, door| suite.oxlair().enter(move |it| begin(it, load, door));
    let by_door = Door::ALL.map(|door| ours(look(100, 100), door));
    let figures = race(suite, by_door.into())?;
    for (door, [rate, ..]) in Door::ALL.into_iter().zip(&figures).skip(1) {
        let name = format!("W1 over {}, per CPU second", door.name());
        row(&name, Higher, *rate, "plain telnet", [figures[0][0]]);
    }
    let alone_and_among = [1, HOUSED].map(|players| ours(look(players, 1), Door::Telnet));
    let figures = race(suite, alone_and_among.into())?;
    let name = "W1, 1 busy among 10,000, per CPU second";
    row(name, Higher, figures[1][0], "nobody idle", [figures[0][0]]);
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
    let figures = race_peers(suite, load)?.into_iter();
    let figures = Vec::from_iter(figures.map(|[commands, ..]| [commands * IN_HALL as f64]));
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
        let figures = race_peers(suite, load)?;
        suite.compare(&format!("{name}, per CPU second"), Higher, &figures, 0);
        suite.compare(&format!("{name}, per second"), Higher, &figures, 1);
    }
    Ok(())
}
