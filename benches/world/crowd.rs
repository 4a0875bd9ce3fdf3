//! A closed-loop load on one server: each player sends a command as soon as the last is answered.

use std::os::linux::net::TcpStreamExt;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use nix::sys::epoll::{Epoll, EpollCreateFlags, EpollEvent, EpollFlags};

use crate::connection::{Connection, PATIENCE};
use crate::measure::process::Process;

/// A server that has said nothing for this many milliseconds has finished.
const QUIET_MS: u16 = 150;

#[derive(Clone, Copy)]
pub struct Load {
    /// The first player's number, how many are connected, and how many of those send commands.
    pub first: usize,
    pub players: usize,
    pub busy: usize,
    /// From the player's number and their count of commands so far: the next one, and the exact
    /// line that ends its reply.
    pub turn: fn(usize, usize) -> (String, String),
    /// Every other line must start with one of these.
    pub other_lines: &'static [&'static str],
    pub lines_per_command: usize,
}

struct Player {
    connection: Connection,
    turns: usize,
    awaited: Option<(String, Instant)>,
}

impl Player {
    fn take_turn(&mut self, load: &Load, number: usize) -> Result<()> {
        let (command, last_line) = (load.turn)(number, self.turns);
        self.turns += 1;
        self.awaited = Some((last_line, Instant::now()));
        self.connection.send(&command)
    }
}

pub struct Crowd {
    server: Process,
    load: Load,
    epoll: Epoll,
    players: Vec<Player>,
    /// These add up over every stretch.
    latencies: Vec<Duration>,
    commands: usize,
    cpu_seconds: f64,
    wall_seconds: f64,
}

impl Crowd {
    /// Returns once the server has said all that it has to say about their arrival.
    pub fn gather(server: Process, connections: Vec<Connection>, load: Load) -> Result<Self> {
        let epoll = Epoll::new(EpollCreateFlags::EPOLL_CLOEXEC)?;
        let mut players = Vec::new();
        for (index, connection) in (0..).zip(connections) {
            connection.socket.set_nonblocking(true)?;
            epoll.add(
                &connection.socket,
                EpollEvent::new(EpollFlags::EPOLLIN, index),
            )?;
            players.push(Player {
                connection,
                turns: 0,
                awaited: None,
            });
        }
        let mut events = [EpollEvent::empty(); 256];
        let mut buffer = vec![0; 64 << 10];
        while let ready @ 1.. = epoll.wait(&mut events, QUIET_MS)? {
            for event in &events[..ready] {
                let connection = &mut players[event.data() as usize].connection;
                connection.receive(&mut buffer, |_| Ok(()))?;
            }
        }

        Ok(Self {
            server,
            load,
            epoll,
            players,
            latencies: Vec::new(),
            commands: 0,
            cpu_seconds: 0.0,
            wall_seconds: 0.0,
        })
    }

    /// Plays for at least this long, and then until every line that is owed has come.
    ///
    /// Figures count whole laps of one reply for each player, from the end of the first. While the
    /// crowd starts and stops, a server that scans every connection is slower than it really is.
    pub fn play(&mut self, time: Duration) -> Result<()> {
        let Self {
            server,
            load,
            epoll,
            players,
            ..
        } = self;
        let mut events = [EpollEvent::empty(); 256];
        let mut buffer = vec![0; 64 << 10];
        let (start, mut first_lap, mut is_over) = (Instant::now(), None, false);
        for (index, player) in players.iter_mut().enumerate().take(load.busy) {
            player.take_turn(load, load.first + index)?;
        }
        let (mut latencies, mut lines, mut unanswered) = (Vec::new(), 0, load.busy);
        while unanswered > 0 || lines < latencies.len() * load.lines_per_command {
            ensure!(start.elapsed() < time + PATIENCE, "some replies never came");
            let ready = epoll.wait(&mut events, QUIET_MS)?;
            for event in &events[..ready] {
                let index = event.data() as usize;
                let player = &mut players[index];
                let before = latencies.len();
                player.connection.receive(&mut buffer, |line| {
                    lines += 1;
                    match player.awaited.take_if(|(last, _)| last.as_bytes() == line) {
                        Some((_, sent)) => latencies.push(sent.elapsed()),
                        None if load
                            .other_lines
                            .iter()
                            .any(|it| line.starts_with(it.as_bytes())) => {}
                        None => bail!("wrong reply: {}", line.escape_ascii()),
                    }
                    Ok(())
                })?;
                if latencies.len() == before {
                    // Spares a server that writes line by line the 40 ms of a delayed acknowledgement.
                    player.connection.socket.set_quickack(true)?;
                    continue;
                }
                if !is_over && latencies.len() % load.busy == 0 {
                    match first_lap {
                        None => first_lap = Some((Instant::now(), server.cpu_seconds()?)),
                        Some((since, cpu_before)) if since.elapsed() >= time => {
                            self.wall_seconds += since.elapsed().as_secs_f64();
                            self.cpu_seconds += server.cpu_seconds()? - cpu_before;
                            self.commands += latencies.len() - load.busy;
                            self.latencies.extend(&latencies[load.busy..]);
                            is_over = true;
                        }
                        Some(_) => {}
                    }
                }
                match is_over {
                    true => unanswered -= 1,
                    false => player.take_turn(load, load.first + index)?,
                }
            }
        }
        ensure!(
            lines == latencies.len() * load.lines_per_command,
            "too many lines"
        );
        Ok(())
    }

    /// Commands per CPU second, commands per second, and the 99th percentile of latency in milliseconds.
    pub fn figures(&mut self) -> [f64; 3] {
        let count = self.latencies.len();
        let (_, p99, _) = self.latencies.select_nth_unstable(count * 99 / 100);
        let commands = self.commands as f64;
        [
            commands / self.cpu_seconds,
            commands / self.wall_seconds,
            p99.as_secs_f64() * 1e3,
        ]
    }
}
