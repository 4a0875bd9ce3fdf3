//! How long ordinary players wait, among a million objects, while somebody else does their worst.

use std::sync::Barrier;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use crate::connection::Connection;
use crate::contender::{Contender, log_in};
use crate::measure::table::lone_row;

const PLAYERS: usize = 100;
/// Between a reply and the next command, so that a stall is met by everybody and not by one.
const PAUSE: Duration = Duration::from_millis(50);

const BUILDER: &str = "Player500";

/// A name, who does it, what they type again and again, and how the reply starts.
const DISTURBANCES: [(&str, &str, &str, &str); 4] = [
    ("undisturbed", "wizard", "", ""),
    (
        "beside a verb that spends its budget",
        BUILDER,
        "spin",
        "That took too long",
    ),
    ("during backups", "wizard", ".dump", "Backup written"),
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
    let (port, time) = (server.port, Duration::from_secs(3 * u64::from(seconds)));
    for (name, who, command, reply) in DISTURBANCES {
        let mut disturber = oxlair.log_in(&server, who)?;
        let ready = &Barrier::new(PLAYERS + 1);
        let mut waits = std::thread::scope(|scope| -> Result<_> {
            let players: Vec<_> = (0..PLAYERS)
                .map(|number| scope.spawn(move || play(port, number, ready, time)))
                .collect();
            ready.wait();
            let start = Instant::now();
            while start.elapsed() < time && !command.is_empty() {
                disturber.ask(command, reply)?;
                // A scheduled backup deletes an old one, which also keeps the disk busy.
                if command == ".dump" {
                    std::fs::remove_dir_all(folder.path().join("backups"))?;
                }
            }
            let mut waits = Vec::new();
            for player in players {
                waits.extend(player.join().map_err(|_| anyhow!("a player panicked"))??);
            }
            Ok(waits)
        })?;
        waits.sort_by(f64::total_cmp);
        lone_row(
            &format!("Latency {name}, p99 ms"),
            waits[waits.len() * 99 / 100],
        );
        lone_row(&format!("Latency {name}, worst ms"), waits[waits.len() - 1]);
    }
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
