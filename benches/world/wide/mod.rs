//! Each feature at two sizes and by each way in, so that a slow corner shows.

mod features;
mod files;

use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::connection::{Connection, END_OF_REPLY};
use crate::contender::{Contender, HOUSED, oxlair};
use crate::doors::Door;
use crate::measure::process::pipe_through;
use features::{FEATURES, VILLAGE};

type Commands = &'static [(&'static str, &'static str)];

/// A command is quick, so its median takes more trials than a load's.
const REPEATS: usize = 5;

pub fn run(contender: &Contender, runs: usize) -> Result<()> {
    println!(
        "\n| Milliseconds for | Among | Telnet, at a tenth | Telnet | TLS | WebSocket | Console |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|");
    let rounds = runs * REPEATS;
    let village = built("")?;
    print_rows(
        "the village",
        VILLAGE,
        None,
        by_each_door(contender, village.path(), VILLAGE, rounds)?,
    );
    for feature in &FEATURES {
        let small = built(&(feature.set_up)(feature.size / 10))?;
        let small = served(
            contender,
            small.path(),
            Door::Telnet,
            feature.commands,
            rounds,
        )?;
        let large = built(&(feature.set_up)(feature.size))?;
        let large = by_each_door(contender, large.path(), feature.commands, rounds)?;
        print_rows(
            &format!("{} {}", feature.size, feature.things),
            feature.commands,
            Some(small),
            large,
        );
    }
    const WHO: Commands = &[("WHO", "players connected")];
    let who = |players: usize, door: Door| {
        let folder = contender.copy()?;
        let served = door.open(contender, folder.path())?;
        let crowd = (0..players).map(|number| served.log_in(&format!("Player{number}")));
        let _crowd = crowd.collect::<Result<Vec<_>>>()?;
        time(served.log_in("wizard")?, WHO, rounds)
    };
    let crowded = DOORS
        .into_iter()
        .map(|door| who(HOUSED, door))
        .collect::<Result<_>>()?;
    print_rows(
        &format!("{HOUSED} players"),
        WHO,
        Some(who(HOUSED / 10, Door::Telnet)?),
        crowded,
    );
    files::run(contender, runs)
}

const DOORS: [Door; 3] = [Door::Telnet, Door::Tls, Door::Web];

/// A starter world in which the wizard has typed these lines.
fn built(lines: &str) -> Result<TempDir> {
    let folder = TempDir::new()?;
    let console = oxlair("console --set limits.steps=2000000000", folder.path());
    let said = pipe_through(console, format!("{lines}\n"))?;
    ensure!(!said.to_lowercase().contains("error"), "{said}");
    pipe_through(oxlair("passwd wizard", folder.path()), "pw".into())?;
    Ok(folder)
}

fn by_each_door(
    contender: &Contender,
    folder: &Path,
    commands: Commands,
    rounds: usize,
) -> Result<Vec<Vec<f64>>> {
    let doors = DOORS.map(|door| served(contender, folder, door, commands, rounds));
    doors
        .into_iter()
        .chain([at_the_console(folder, commands, rounds)])
        .collect()
}

fn served(
    contender: &Contender,
    folder: &Path,
    door: Door,
    commands: Commands,
    rounds: usize,
) -> Result<Vec<f64>> {
    let served = door.open(contender, folder)?;
    time(served.log_in("wizard")?, commands, rounds)
}

/// The console gets a socket for its standard input and output, so that one driver serves all.
fn at_the_console(folder: &Path, commands: Commands, rounds: usize) -> Result<Vec<f64>> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let connection = Connection::plain(listener.local_addr()?.port())?;
    let (socket, _) = listener.accept()?;
    socket.set_nodelay(true)?;
    let mut console = oxlair("console", folder)
        .stdin(OwnedFd::from(socket.try_clone()?))
        .stdout(OwnedFd::from(socket))
        .stderr(Stdio::null())
        .spawn()?;
    let times = time(connection, commands, rounds);
    console.wait()?;
    times
}

/// The median wait for each command's whole reply, in milliseconds.
fn time(mut wizard: Connection, commands: Commands, rounds: usize) -> Result<Vec<f64>> {
    wizard.send(&format!("OUTPUTSUFFIX {END_OF_REPLY}"))?;
    wizard.exchange(".settings")?;
    let mut waits = vec![Vec::new(); commands.len()];
    for _ in 0..rounds {
        for ((command, expected), waits) in commands.iter().zip(&mut waits) {
            let start = Instant::now();
            let reply = wizard.exchange(command)?;
            waits.push(start.elapsed().as_secs_f64() * 1e3);
            ensure!(reply.contains(expected), "`{command}` got: {reply}");
        }
    }
    let median = |mut waits: Vec<f64>| *waits.select_nth_unstable_by(rounds / 2, f64::total_cmp).1;
    Ok(waits.into_iter().map(median).collect())
}

fn print_rows(among: &str, commands: Commands, small: Option<Vec<f64>>, by_door: Vec<Vec<f64>>) {
    for (index, (command, _)) in commands.iter().enumerate() {
        let columns = [small.as_ref()]
            .into_iter()
            .chain((0..4).map(|door| by_door.get(door)));
        let cells = columns
            .map(|times| times.map_or(String::new(), |times| format!("{:.2}", times[index])));
        let command = command.split(" tell(").next().unwrap_or_default();
        println!(
            "| `{command}` | {among} | {} |",
            cells.collect::<Vec<_>>().join(" | ")
        );
    }
}
