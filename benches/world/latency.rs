//! How long ordinary players wait, among a million objects, while somebody else does their worst.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Barrier;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use crate::connection::Connection;
use crate::contender::{Contender, log_in};
use crate::measure::table::lone_row;

const PLAYERS: usize = 100;
/// Between a reply and the next command, so that a stall is met by everybody and not by one.
const PAUSE: Duration = Duration::from_millis(50);

const BUILDER: &str = "Player500";

/// A name, who does it, what they type again and again, and how the reply starts.
const DISTURBANCES: [(&str, &str, &str, &str); 3] = [
    ("undisturbed", "wizard", "", ""),
    (
        "beside a verb that spends its budget",
        BUILDER,
        "spin",
        "That took too long",
    ),
    ("during proofs", BUILDER, ".prove", "Proof of"),
];

const SPIN: &str = "\
.verb me.spin
.program me.spin
for i in 1..9999999 $this.name = \"Player\" str(500) $this.score = max(i, 0) endfor
.end";

pub fn run(oxlair: &Contender, seconds: u8) -> Result<()> {
    let folder = oxlair.copy()?;
    oxlair.populate(folder.path())?;
    let server = oxlair.start(folder.path(), "")?;
    let mut wizard = oxlair.log_in(&server, "wizard")?;
    let builder = wizard.ask(
        &format!(r##".eval tell("#" str(find_player("{BUILDER}")))"##),
        "#",
    )?;
    wizard.ask(&format!(".set {builder}.builder"), "Set")?;
    oxlair.log_in(&server, BUILDER)?.ask(SPIN, "Programmed")?;
    let time = Duration::from_secs(3 * u64::from(seconds));
    for (name, who, command, reply) in DISTURBANCES {
        let mut disturber = oxlair.log_in(&server, who)?;
        time_players(name, server.port, time, || {
            let start = Instant::now();
            while start.elapsed() < time && !command.is_empty() {
                disturber.ask(command, reply)?;
            }
            Ok(())
        })?;
    }
    drop(server);
    during_backups(oxlair, folder.path(), 2 * time)
}

/// Scheduled ones, back to back, since each also deletes the one before.
fn during_backups(oxlair: &Contender, folder: &Path, time: Duration) -> Result<()> {
    let options = "--set backups.every_hours=0.00001 --set backups.keep=1";
    let server = oxlair.start(folder, options)?;
    time_players("during backups", server.port, time, || {
        let (start, mut seen) = (Instant::now(), HashSet::new());
        while start.elapsed() < time {
            let files = std::fs::read_dir(folder.join("backups")).into_iter();
            let names = files.flatten().flatten().map(|file| file.file_name());
            seen.extend(names.filter(|name| name.to_string_lossy().ends_with("Z.db")));
            std::thread::sleep(PAUSE);
        }
        ensure!(seen.len() > 1, "no backup was replaced; raise --seconds");
        Ok(())
    })
}

fn time_players(
    name: &str,
    port: u16,
    time: Duration,
    disturb: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let ready = &Barrier::new(PLAYERS + 1);
    let mut waits = std::thread::scope(|scope| -> Result<_> {
        let players: Vec<_> = (0..PLAYERS)
            .map(|number| scope.spawn(move || play(port, number, ready, time)))
            .collect();
        ready.wait();
        disturb()?;
        let mut waits = Vec::new();
        for player in players {
            waits.extend(player.join().map_err(|_| anyhow!("a player panicked"))??);
        }
        Ok(waits)
    })?;
    waits.sort_by(f64::total_cmp);
    let p99 = waits[waits.len() * 99 / 100];
    lone_row(&format!("Latency {name}, p99 ms"), p99);
    lone_row(&format!("Latency {name}, worst ms"), waits[waits.len() - 1]);
    Ok(())
}

/// Looks and makes a durable change by turns, and gives each wait in milliseconds.
fn play(port: u16, number: usize, ready: &Barrier, time: Duration) -> Result<Vec<f64>> {
    let player = Connection::plain(port).and_then(|it| log_in(it, &format!("Player{number}")));
    ready.wait();
    let (mut player, start, mut waits) = (player?, Instant::now(), Vec::new());
    std::thread::sleep(PAUSE * number as u32 / PLAYERS as u32);
    while start.elapsed() < time {
        let (command, reply) = [("look", "Exits"), ("bump", "Score")][waits.len() % 2];
        let sent = Instant::now();
        player.ask(command, reply)?;
        waits.push(sent.elapsed().as_secs_f64() * 1e3);
        std::thread::sleep(PAUSE);
    }
    Ok(waits)
}
