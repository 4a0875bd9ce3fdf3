//! A socket inside TLS, which holds buffers only while bytes are passing through.
//!
//! rustls does all of the protocol. Its usual interface, under tokio-rustls, keeps 4 KiB for every
//! connection, which is as much as all the rest of an idle player.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io::{self, ErrorKind, Read};
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use rustls::ServerConfig;
use rustls::server::{ServerConnectionData, UnbufferedServerConnection};
use rustls::unbuffered::{ConnectionState, EncodeError, EncryptError, WriteTraffic};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};

use crate::corked::{CORKED_BYTES, Corked};

const READ_BYTES: usize = 4096;

/// rustls's own limit, which is room for the longest handshake message that it takes.
const MAX_UNREAD_BYTES: usize = 64 << 10;

/// What encryption adds to a write, unless keys are changing.
const USUAL_OVERHEAD: usize = 64;

pub struct TlsStream<S> {
    socket: Corked<S>,
    connection: UnbufferedServerConnection,
    /// The start of a record or of a handshake message.
    unread: Vec<u8>,
    decrypted: VecDeque<u8>,
    has_ended: bool,
    is_closing: bool,
    has_failed: bool,
}

enum Sending<'a> {
    Nothing,
    Data(&'a [u8]),
    Close,
}

impl<S: AsyncRead + AsyncWrite + Unpin> TlsStream<S> {
    pub async fn accept(config: Arc<ServerConfig>, socket: S) -> io::Result<Box<Self>> {
        let mut stream = Box::new(Self {
            socket: Corked::new(socket),
            connection: UnbufferedServerConnection::new(config).map_err(io::Error::other)?,
            unread: Vec::new(),
            decrypted: VecDeque::new(),
            has_ended: false,
            is_closing: false,
            has_failed: false,
        });
        while stream.connection.is_handshaking() {
            poll_fn(|context| stream.poll_receive(context)).await?;
            stream.flush().await?;
        }
        Ok(stream)
    }

    /// Reads the socket once, and deals with every record that this completes.
    fn poll_receive(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut space = [MaybeUninit::uninit(); READ_BYTES];
        let mut buffer = ReadBuf::uninit(&mut space);
        ready!(Pin::new(&mut self.socket).poll_read(context, &mut buffer))?;
        // Without TLS's own word that this is the end, somebody else may have cut it short.
        if buffer.filled().is_empty() || self.has_ended {
            return Poll::Ready(Err(ErrorKind::UnexpectedEof.into()));
        }
        if self.unread.len() > MAX_UNREAD_BYTES {
            return Poll::Ready(Err(io::Error::other("a TLS message is too long")));
        }
        self.unread.extend_from_slice(buffer.filled());
        let outcome = self.advance(Sending::Nothing);
        if outcome.is_err() {
            // The alert that says why goes only if the socket takes it at once.
            let _ = Pin::new(&mut self.socket).poll_flush(context);
        }
        Poll::Ready(outcome)
    }

    /// Does all that rustls can do without more input. After an error, it only collects the alert.
    fn advance(&mut self, sending: Sending<'_>) -> io::Result<()> {
        if self.has_failed {
            return Err(ErrorKind::ConnectionAborted.into());
        }
        loop {
            match self.step(&sending) {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => {
                    self.has_failed = true;
                    while self.connection.wants_write() && self.step(&Sending::Nothing).is_ok() {}
                    return Err(error);
                }
            }
        }
        if self.unread.is_empty() {
            self.unread = Vec::new();
        }
        Ok(())
    }

    /// Whether there is more to do.
    fn step(&mut self, sending: &Sending<'_>) -> io::Result<bool> {
        let status = self.connection.process_tls_records(&mut self.unread);
        let (mut used, out) = (status.discard, self.socket.unsent());
        let act = |state| {
            match (state, sending) {
                (ConnectionState::ReadTraffic(mut records), _) => {
                    while let Some(record) = records.next_record() {
                        let record = record.map_err(io::Error::other)?;
                        used += record.discard;
                        self.decrypted.extend(record.payload);
                    }
                }
                (ConnectionState::EncodeTlsData(mut data), _) => {
                    let required = |error: &_| match error {
                        EncodeError::InsufficientSize(size) => Some(size.required_size),
                        _ => None,
                    };
                    append(out, 0, |space| data.encode(space), required)?;
                }
                (ConnectionState::TransmitTlsData(data), _) => data.done(),
                (ConnectionState::PeerClosed, _) => self.has_ended = true,
                (ConnectionState::WriteTraffic(traffic), _) => {
                    return encrypt(traffic, sending, out).map(|()| false);
                }
                (_, Sending::Data(_)) => return Err(ErrorKind::BrokenPipe.into()),
                _ => return Ok(false),
            }
            Ok(true)
        };
        let outcome = status.state.map_err(io::Error::other).and_then(act);
        self.unread.drain(..used);
        outcome
    }
}

fn encrypt(
    mut traffic: WriteTraffic<'_, ServerConnectionData>,
    sending: &Sending<'_>,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let required = |error: &_| match error {
        EncryptError::InsufficientSize(size) => Some(size.required_size),
        _ => None,
    };
    match *sending {
        Sending::Nothing => Ok(()),
        Sending::Data(data) => {
            let guess = data.len() + USUAL_OVERHEAD;
            append(out, guess, |space| traffic.encrypt(data, space), required)
        }
        Sending::Close => append(out, 0, |space| traffic.queue_close_notify(space), required),
    }
}

/// Lets `write` add to `out`, with more room each time that it fails for the lack of it.
fn append<E: std::error::Error + Send + Sync + 'static>(
    out: &mut Vec<u8>,
    mut room: usize,
    mut write: impl FnMut(&mut [u8]) -> Result<usize, E>,
    required: impl Fn(&E) -> Option<usize>,
) -> io::Result<()> {
    let start = out.len();
    loop {
        out.resize(start + room, 0);
        let written = write(&mut out[start..]);
        out.truncate(start + written.as_ref().unwrap_or(&0));
        match written {
            Ok(_) => return Ok(()),
            Err(error) => room = required(&error).ok_or_else(|| io::Error::other(error))?,
        }
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncRead for TlsStream<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        while self.decrypted.is_empty() && !self.has_ended {
            ready!(self.poll_receive(context))?;
        }
        let wanted = buffer.remaining().min(self.decrypted.len());
        let read = self.decrypted.read(buffer.initialize_unfilled_to(wanted))?;
        buffer.advance(read);
        if self.decrypted.is_empty() {
            self.decrypted = VecDeque::new();
        }
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncWrite for TlsStream<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        ready!(self.socket.poll_room(context))?;
        let taken = &bytes[..bytes.len().min(CORKED_BYTES)];
        Poll::Ready(self.advance(Sending::Data(taken)).map(|()| taken.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if !std::mem::replace(&mut self.is_closing, true) {
            self.advance(Sending::Close)?;
        }
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
