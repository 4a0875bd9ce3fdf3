//! A socket that gathers what is written until it is flushed, and holds no buffer in between.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

/// With this much gathered, the next write waits for the socket.
pub const CORKED_BYTES: usize = 32 << 10;

pub struct Corked<S> {
    socket: S,
    unsent: Vec<u8>,
}

impl<S: AsyncWrite + Unpin> Corked<S> {
    pub fn new(socket: S) -> Self {
        let unsent = Vec::new();
        Self { socket, unsent }
    }

    /// For a writer that makes its bytes in place. [`Self::poll_room`] keeps them bounded.
    pub fn unsent(&mut self) -> &mut Vec<u8> {
        &mut self.unsent
    }

    pub fn poll_room(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_send_below(CORKED_BYTES, context)
    }

    fn poll_send_below(&mut self, size: usize, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        while self.unsent.len() >= size {
            match ready!(Pin::new(&mut self.socket).poll_write(context, &self.unsent))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                sent => drop(self.unsent.drain(..sent)),
            }
        }
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Corked<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Corked<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        ready!(self.poll_room(context))?;
        let taken = bytes.len().min(CORKED_BYTES);
        self.unsent.extend_from_slice(&bytes[..taken]);
        Poll::Ready(Ok(taken))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.poll_send_below(1, context))?;
        self.unsent = Vec::new();
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.as_mut().poll_flush(context))?;
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
