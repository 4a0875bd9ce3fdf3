//! A WebSocket that holds a buffer for its output only while some is unsent.
//!
//! tungstenite does all of the protocol. Left to write for itself, it keeps room for the largest
//! frame that it ever sent.

use std::cell::RefCell;
use std::future::poll_fn;
use std::io::{self, ErrorKind, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};
use tungstenite::protocol::{CloseFrame, Role, WebSocketConfig, WebSocketContext};
use tungstenite::{Error, Message};

/// The longest program, with every character of it escaped once.
const MAX_INCOMING_BYTES: usize = 160 << 10;

/// Every idle connection keeps one of these.
const READ_BYTES: usize = 256;

/// Shared by a connection's two halves, which run in one task.
pub struct Wire(RefCell<Inner>);

struct Inner {
    stream: TokioIo<Upgraded>,
    protocol: WebSocketContext,
    /// Whole frames, of which the stream has taken `sent` bytes.
    queued: Vec<u8>,
    sent: usize,
}

impl Wire {
    pub fn new(stream: Upgraded) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BYTES)
            .max_frame_size(Some(MAX_INCOMING_BYTES))
            .max_message_size(Some(MAX_INCOMING_BYTES));
        Self(RefCell::new(Inner {
            stream: TokioIo::new(stream),
            protocol: WebSocketContext::new(Role::Server, Some(config)),
            queued: Vec::new(),
            sent: 0,
        }))
    }

    /// Also queues the answer to a ping, or to the client's closing.
    pub fn receive(&self) -> impl Future<Output = Result<Message, Error>> {
        poll_fn(|context| {
            self.with_ends(context, |protocol, ends| match protocol.read(ends) {
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Poll::Pending,
                outcome => {
                    // This fails only to say that the closing is complete.
                    let _ = protocol.flush(ends);
                    Poll::Ready(outcome)
                }
            })
        })
    }

    pub fn queue_text(&self, text: Vec<u8>) {
        self.queue(Frame::message(text, OpCode::Data(Data::Text), true));
    }

    pub fn queue_ping(&self) {
        self.queue(Frame::ping(Vec::new()));
    }

    /// Nothing may follow the frame that closes a socket.
    fn queue(&self, frame: Frame) {
        let inner = &mut *self.0.borrow_mut();
        if inner.protocol.can_write() {
            inner.queued.reserve(frame.len());
            (frame.format(&mut inner.queued)).expect("a list takes any bytes");
        }
    }

    /// Writes some of what is queued, and says whether all of it has now gone.
    pub fn send_some(&self) -> impl Future<Output = io::Result<bool>> + Unpin {
        poll_fn(|context| {
            let inner = &mut *self.0.borrow_mut();
            let (stream, unsent) = (Pin::new(&mut inner.stream), &inner.queued[inner.sent..]);
            if unsent.is_empty() {
                (inner.queued, inner.sent) = (Vec::new(), 0);
                return stream.poll_flush(context).map_ok(|()| true);
            }
            match ready!(stream.poll_write(context, unsent))? {
                0 => return Poll::Ready(Err(ErrorKind::WriteZero.into())),
                taken => inner.sent += taken,
            }
            Poll::Ready(Ok(false))
        })
    }

    /// Says why, and waits for the client to agree.
    pub async fn close(&self, reason: CloseFrame) -> io::Result<()> {
        let mut reason = Some(reason);
        // This fails only if the client has closed first, and then its answer is already queued.
        let _ = poll_fn(|context| {
            Poll::Ready(self.with_ends(context, |protocol, ends| {
                protocol.close(ends, reason.take())
            }))
        })
        .await;
        while !self.send_some().await? {}
        while self.receive().await.is_ok() {}
        poll_fn(|context| Pin::new(&mut self.0.borrow_mut().stream).poll_shutdown(context)).await
    }

    fn with_ends<T>(
        &self,
        context: &mut Context<'_>,
        work: impl FnOnce(&mut WebSocketContext, &mut Ends<'_, '_>) -> T,
    ) -> T {
        let Inner {
            stream,
            protocol,
            queued,
            ..
        } = &mut *self.0.borrow_mut();
        work(
            protocol,
            &mut Ends {
                stream,
                context,
                queued,
            },
        )
    }
}

/// What tungstenite reads from and writes to.
struct Ends<'a, 'b> {
    stream: &'a mut TokioIo<Upgraded>,
    context: &'a mut Context<'b>,
    queued: &'a mut Vec<u8>,
}

impl Read for Ends<'_, '_> {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        let mut buffer = ReadBuf::new(space);
        match Pin::new(&mut *self.stream).poll_read(self.context, &mut buffer) {
            Poll::Ready(outcome) => outcome.map(|()| buffer.filled().len()),
            Poll::Pending => Err(ErrorKind::WouldBlock.into()),
        }
    }
}

impl Write for Ends<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Write::write(self.queued, bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
