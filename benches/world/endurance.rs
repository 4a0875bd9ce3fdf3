//! oxlair alone: a rush of logins, clients that misbehave, and a long steady load.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::connection::Connection;
use crate::contender::{Contender, log_in, oxlair};
use crate::doors::{certify, secured};
use crate::measure::process::Process;
use crate::measure::table::{Better, lone_row, row};
use crate::web;

const PLAYERS: usize = 1000;
const REAL_HASHES: &str = "--set passwords.memory_kib=19456 --set passwords.passes=2";

/// Slower than the default limit on one connection.
const BYSTANDER_PAUSE: Duration = Duration::from_millis(5);
const BYSTANDER_TIME: Duration = Duration::from_secs(5);

/// Long enough for a flood to spend the burst that it is allowed.
const HEAD_START: Duration = Duration::from_secs(2);

const SOAK_MINUTES: usize = 20;
const SOAK_ROUND: Duration = Duration::from_secs(4);
const MIB: f64 = (1 << 20) as f64;

pub fn crowds(contender: &Contender) -> Result<()> {
    rush(contender)?;
    nuisances(contender)
}

/// The median and 99th percentile of one player's wait for `look` while `is_busy`, in milliseconds.
fn waits(bystander: &mut Connection, is_busy: impl Fn() -> bool) -> Result<[f64; 2]> {
    let mut waits = Vec::new();
    while is_busy() {
        let start = Instant::now();
        bystander.ask("look", "Exits:")?;
        waits.push(start.elapsed());
        thread::sleep(BYSTANDER_PAUSE);
    }
    waits.sort();
    Ok([50, 99].map(|percent| waits[waits.len() * percent / 100].as_secs_f64() * 1e3))
}

fn rush(contender: &Contender) -> Result<()> {
    let folder = contender.copy()?;
    let server = contender.start(folder.path(), REAL_HASHES)?;
    let mut bystander = contender.log_in(&server, "Player0")?;
    let port = server.port;
    for (name, command) in [("sign-ups", "create"), ("logins", "connect")] {
        let start = Instant::now();
        let crowd = thread::spawn(move || {
            let mut crowd = Vec::new();
            for number in 0..PLAYERS {
                crowd.push(Connection::plain(port)?);
                crowd[number].send(&format!("{command} Newcomer{number} pw"))?;
            }
            let mut arrivals = crowd.iter_mut();
            arrivals.try_for_each(|it| it.ask("", "*** Connected").map(drop))
        });
        let [_, p99] = waits(&mut bystander, || !crowd.is_finished())?;
        crowd.join().expect("the crowd does not panic")?;
        let name = format!("1,000 {name} at once");
        lone_row(&format!("{name}, seconds"), start.elapsed().as_secs_f64());
        lone_row(&format!("{name}, a bystander's p99 ms"), p99);
    }
    Ok(())
}

/// With the default limits on, unlike every other workload.
fn nuisances(contender: &Contender) -> Result<()> {
    let folder = contender.copy()?;
    let serve = oxlair("serve --telnet 0 --web off", folder.path());
    let server = Process::start(serve, "telnet: ")?;
    let mut bystander = contender.log_in(&server, "Player0")?;
    let mut measure = || {
        let start = Instant::now();
        waits(&mut bystander, || start.elapsed() < BYSTANDER_TIME)
    };
    let alone = measure()?;
    let floods: [(_, &[u8], _); 4] = [
        ("a flood of commands", b"say hello\r\n", true),
        ("a flood that reads nothing", b"help building\r\n", false),
        ("a flood of negotiation", b"\xFF\xF1", true),
        ("a flood of runaway programs", b"integer\r\n", true),
    ];
    for (name, bytes, reads) in floods {
        let socket = TcpStream::connect(("127.0.0.1", server.port))?;
        (&socket).write_all(b"connect wizard pw\r\n")?;
        let beside = thread::scope(|scope| {
            let flood = bytes.repeat(1000);
            let mut socket = &socket;
            scope.spawn(move || while socket.write_all(&flood).is_ok() {});
            scope.spawn(move || while reads && matches!(socket.read(&mut [0; 4096]), Ok(1..)) {});
            thread::sleep(HEAD_START);
            let beside = measure();
            socket.shutdown(Shutdown::Both)?;
            beside
        })?;
        for (index, figure) in ["median", "p99"].into_iter().enumerate() {
            let name = format!("`look` beside {name}, {figure} ms");
            row(
                &name,
                Better::Lower,
                beside[index],
                "no flood",
                [alone[index]],
            );
        }
    }
    Ok(())
}

/// Each player acts once a round, through one of the three doors. One act in fifty is to leave and
/// come back, and a backup is taken every three minutes.
pub fn soak(contender: &Contender) -> Result<()> {
    let folder = contender.copy()?;
    let tls = certify(folder.path())?;
    let options = "--tls 0 --web 0 --set backups.every_hours=0.05 --set backups.keep=2";
    let server = contender.start(folder.path(), options)?;
    let port = |door: &str| {
        let line = server.said.lines().find(|line| line.starts_with(door));
        let port = line.and_then(|line| line.rsplit(':').next()?.parse().ok());
        port.context("a listener was not announced")
    };
    let connect = |number: usize| {
        let name = format!("Player{number}");
        match number % 3 {
            0 => log_in(Connection::plain(port("telnet")?)?, &name),
            1 => log_in(
                Connection::open(port("tls")?, |it| secured(it, Some(&tls)))?,
                &name,
            ),
            _ => web::log_in(server.port, None, &name),
        }
    };
    let mut players = (0..PLAYERS).map(connect).collect::<Result<Vec<_>>>()?;
    let (mut random, mut bumps) = (fastrand::Rng::with_seed(1), 0);
    let (start, mut acts) = (Instant::now(), 0);
    for minute in 1..=SOAK_MINUTES {
        while start.elapsed().as_secs() < 60 * minute as u64 {
            let number = acts as usize % PLAYERS;
            let player = &mut players[number];
            let was_answered = player.drain()?;
            ensure!(
                was_answered || acts < PLAYERS as u32,
                "Player{number} got no reply"
            );
            let act = match random.u8(..50) {
                0 if number > 0 => {
                    *player = connect(number)?;
                    "look".into()
                }
                0..15 => "look".into(),
                15..30 => format!("say {acts}"),
                30..40 => {
                    bumps += u32::from(number == 0);
                    "bump".into()
                }
                _ => format!("take widget{number}\r\nlook\r\ndrop widget{number}"),
            };
            act.lines().try_for_each(|line| player.send(line))?;
            acts += 1;
            thread::sleep((SOAK_ROUND * acts / PLAYERS as u32).saturating_sub(start.elapsed()));
        }
        if minute == 1 || minute % 5 == 0 {
            let log = folder.path().join("world.db-wal").metadata()?.len() as f64;
            let name = format!("Soak, minute {minute}");
            lone_row(
                &format!("{name}, resident MiB"),
                server.resident_bytes()? / MIB,
            );
            lone_row(&format!("{name}, write-ahead log MiB"), log / MIB);
        }
    }
    let score = connect(0)?.ask("bump", "Score")?;
    ensure!(
        score == format!("Score {}.", bumps + 1),
        "{score} after {bumps}"
    );
    lone_row("Soak, acts", acts.into());
    Ok(())
}
