//! A closed-loop load on one server: each player sends a command as soon as the last is answered.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::os::linux::net::TcpStreamExt;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use nix::sys::epoll::{Epoll, EpollCreateFlags, EpollEvent, EpollFlags};

use crate::measure::process::Process;

const PATIENCE: Duration = Duration::from_secs(120);

/// A server that has said nothing for this many milliseconds has finished.
const QUIET_MS: u16 = 150;

pub const END_OF_REPLY: &str = "(end of reply)";

/// Lines of text in and out, over whatever protocol.
pub trait Wire: Read + Write {}
impl<T: Read + Write> Wire for T {}

/// Shared rather than duplicated, so that 10,000 connections need only as many descriptors.
pub struct Socket(Rc<TcpStream>);

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.as_ref().read(buffer)
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.as_ref().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub struct Connection {
    socket: Rc<TcpStream>,
    wire: Box<dyn Wire>,
    /// The start of a line whose end has not arrived.
    partial: Vec<u8>,
}

impl Connection {
    /// `wrap` adds a protocol such as TLS to the socket.
    pub fn open(port: u16, wrap: impl FnOnce(Socket) -> Result<Box<dyn Wire>>) -> Result<Self> {
        let socket = Rc::new(TcpStream::connect(("127.0.0.1", port))?);
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        Ok(Self {
            wire: wrap(Socket(socket.clone()))?,
            socket,
            partial: Vec::new(),
        })
    }

    pub fn plain(port: u16) -> Result<Self> {
        Self::open(port, |socket| Ok(Box::new(socket)))
    }

    pub fn send(&mut self, line: &str) -> Result<()> {
        Ok(self.wire.write_all(format!("{line}\r\n").as_bytes())?)
    }

    /// Sends a line, and returns the first line of the reply that starts with `marker`.
    pub fn ask(&mut self, line: &str, marker: &str) -> Result<String> {
        self.send(line)?;
        let (mut found, mut buffer) = (None, [0; 4096]);
        let mut last = Vec::new();
        while found.is_none() {
            let read = self.receive(&mut buffer, |line| {
                if line.starts_with(marker.as_bytes()) {
                    found.get_or_insert_with(|| String::from_utf8_lossy(line).into_owned());
                }
                line.clone_into(&mut last);
                Ok(())
            });
            let last = String::from_utf8_lossy(&last);
            ensure!(
                matches!(read, Ok(true)),
                "`{line}` got no `{marker}`, but `{last}`"
            );
            self.socket.set_quickack(true)?;
        }
        Ok(found.unwrap_or_default())
    }

    /// Throws away all that has come, and says whether there was any. Leaves the socket non-blocking.
    pub fn drain(&mut self) -> Result<bool> {
        self.socket.set_nonblocking(true)?;
        let (mut buffer, mut had_any) = ([0; 64 << 10], false);
        while self.receive(&mut buffer, |_| Ok(()))? {
            had_any = true;
        }
        Ok(had_any)
    }

    /// The whole reply to a line, once `OUTPUTSUFFIX` has been set to [`END_OF_REPLY`].
    pub fn exchange(&mut self, line: &str) -> Result<String> {
        self.send(line)?;
        let (mut reply, mut is_whole, mut buffer) = (Vec::new(), false, vec![0; 1 << 20]);
        while !is_whole {
            // A WebSocket reads on until nothing is left, so it must not block.
            self.socket
                .peek(&mut [0])
                .with_context(|| format!("`{line}` got no reply"))?;
            self.socket.set_nonblocking(true)?;
            while self.receive(&mut buffer, |line| {
                is_whole |= line.ends_with(END_OF_REPLY.as_bytes());
                reply.extend(line);
                reply.push(b'\n');
                Ok(())
            })? {}
            self.socket.set_nonblocking(false)?;
        }
        Ok(String::from_utf8(reply)?)
    }

    /// Reads once. False if nothing was there.
    fn receive(
        &mut self,
        buffer: &mut [u8],
        mut hear: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<bool> {
        let length = match self.wire.read(buffer) {
            Ok(0) => bail!("the server closed a connection"),
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
            read => read?,
        };
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &buffer[..length]) {
            if self.partial.is_empty() {
                hear(buffer[start..end].trim_ascii_end())?;
            } else {
                self.partial.extend(&buffer[start..end]);
                hear(std::mem::take(&mut self.partial).trim_ascii_end())?;
            }
            start = end + 1;
        }
        self.partial.extend(&buffer[start..length]);
        Ok(true)
    }
}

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

pub struct Measured {
    pub commands: f64,
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    pub p99_ms: f64,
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

pub fn run(
    server: &Process,
    connections: Vec<Connection>,
    load: &Load,
    time: Duration,
) -> Result<Measured> {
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

    let (cpu_before, start) = (server.cpu_seconds()?, Instant::now());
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
            } else if start.elapsed() < time {
                player.take_turn(load, load.first + index)?;
            } else {
                unanswered -= 1;
            }
        }
    }
    let wall_seconds = start.elapsed().as_secs_f64();
    ensure!(
        lines == latencies.len() * load.lines_per_command,
        "too many lines"
    );
    latencies.sort();
    Ok(Measured {
        commands: latencies.len() as f64,
        cpu_seconds: server.cpu_seconds()? - cpu_before,
        wall_seconds,
        p99_ms: latencies[latencies.len() * 99 / 100].as_secs_f64() * 1e3,
    })
}
