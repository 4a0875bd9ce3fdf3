//! One client: lines of text in and out, over whatever protocol.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::os::linux::net::TcpStreamExt;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
pub const PATIENCE: Duration = Duration::from_secs(120);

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
    pub socket: Rc<TcpStream>,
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
    pub fn receive(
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
