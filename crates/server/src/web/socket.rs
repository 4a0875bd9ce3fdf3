//! One browser's WebSocket: commands and questions in, and lines, views and answers out.

use std::cell::Cell;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use axum::extract::{RawQuery, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::response::Response;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use oxlair_engine::{Conversation, Errands, Input, Output, Session, Source, spawn_connection};
use oxlair_world::{MAX_LINE_BYTES, Refusal};
use send_wrapper::SendWrapper;

use tokio::time::timeout;

use super::Caller;
use super::cookie::Cookie;
use super::frames::frames;
use super::origin::OwnPage;
use super::protocol::{Event, Incoming, Question};
use crate::gate::Pass;
use crate::host::Host;
use crate::listen::LINGER;

/// The longest program, with every character of it escaped once.
const MAX_INCOMING_BYTES: usize = 160 << 10;

/// Every idle connection keeps one of these.
const READ_BYTES: usize = 256;

/// Proxies commonly drop a socket that has been silent for a minute.
const KEEPALIVE: Duration = Duration::from_secs(45);

/// Tells the client to show its login form.
const NOT_LOGGED_IN: u16 = 4000;

enum Claim {
    Guest,
    Player(Option<Cookie>),
}

pub async fn open(
    Caller { host, address }: Caller,
    page: OwnPage,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let claim = match query.as_deref() {
        Some("guest") => Claim::Guest,
        _ => Claim::Player(Cookie::presented(&host.engine, &page, &headers)),
    };
    // A page cannot read why an upgrade failed, so refusals are given by closing the socket.
    let pass = SendWrapper::new(host.admit(address));
    upgrade
        .read_buffer_size(READ_BYTES)
        .write_buffer_size(0)
        .max_frame_size(MAX_INCOMING_BYTES)
        .max_message_size(MAX_INCOMING_BYTES)
        .on_upgrade(async move |socket| {
            let (sink, stream) = socket.split();
            spawn_connection(attend(host.take(), pass.take(), claim, sink, stream));
        })
}

type Sink = SplitSink<WebSocket, Message>;
type Stream = SplitStream<WebSocket>;

async fn attend(
    host: Rc<Host>,
    pass: Result<Pass, Refusal>,
    claim: Claim,
    mut sink: Sink,
    mut stream: Stream,
) {
    let ending = match &pass {
        Err(refusal) => closing(close_code::AGAIN, &refusal.0),
        Ok(pass) => match enter(&host, pass, claim) {
            Ok(session) => Link::new(&host, &session).run(&mut sink, &mut stream).await,
            Err(refusal) => closing(NOT_LOGGED_IN, &refusal.0),
        },
    };
    let part = async {
        if sink.send(Message::Close(Some(ending))).await.is_ok() {
            while let Some(Ok(_)) = stream.next().await {}
        }
        sink.close().await
    };
    let _ = Box::pin(timeout(LINGER, part)).await;
}

fn enter(host: &Host, pass: &Pass, claim: Claim) -> Result<Session, Refusal> {
    let session = host.engine.open_session();
    let player = match claim {
        Claim::Guest => host.make_guest(&session, pass.address())?,
        Claim::Player(Some(cookie)) if cookie.is_honoured(&host.engine) => cookie.player,
        Claim::Player(_) => return Err(Refusal(String::new())),
    };
    host.check_welcome(Some(player), pass.address())?;
    host.enter(&session, pass.address(), player);
    session.watch_view(true);
    Ok(session)
}

fn closing(code: u16, reason: &str) -> CloseFrame {
    const MAX_REASON_BYTES: usize = 123;
    let reason = reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].into();
    CloseFrame { code, reason }
}

/// What the parts of one connection share.
struct Link<'a> {
    host: &'a Host,
    session: &'a Session,
    /// Set when the connection ends by a fault, and not by anyone's choice.
    fault: Cell<Option<(u16, &'static str)>>,
}

impl<'a> Link<'a> {
    fn new(host: &'a Host, session: &'a Session) -> Self {
        Self {
            host,
            session,
            fault: Cell::new(None),
        }
    }

    /// Plays until either end stops. How it closes tells the client whether to come back.
    async fn run(&self, sink: &mut Sink, stream: &mut Stream) -> CloseFrame {
        let reader = Reader {
            link: self,
            stream,
            errands: Errands::new(self.session),
        };
        let mut conversation = Conversation::new(self.session, reader);
        let talk = pin!(conversation.play());
        let is_all_sent = Cell::new(false);
        let write = pin!(async { is_all_sent.set(self.write(sink).await.is_some()) });
        self.session.attend(talk, write).await;
        match self.fault.get() {
            Some((code, reason)) => closing(code, reason),
            None if self.host.engine.is_stopping() => closing(close_code::RESTART, ""),
            None if is_all_sent.get() => closing(close_code::NORMAL, ""),
            None => closing(close_code::AGAIN, "The connection fell too far behind."),
        }
    }

    /// None if the client could not be written to.
    async fn write(&self, sink: &mut Sink) -> Option<()> {
        loop {
            match timeout(KEEPALIVE, self.session.outputs()).await {
                Ok(Some(outputs)) => {
                    for frame in frames(outputs) {
                        let feed = sink.feed(Message::text(frame));
                        self.host.unless_stalled(feed).await.ok()?.ok()?;
                    }
                }
                Ok(None) => return Some(()),
                Err(_) => sink.feed(Message::Ping(Default::default())).await.ok()?,
            }
            self.host.unless_stalled(sink.flush()).await.ok()?.ok()?;
        }
    }
}

struct Reader<'a> {
    link: &'a Link<'a>,
    stream: &'a mut Stream,
    errands: Errands<'a>,
}

impl Source for Reader<'_> {
    async fn next(&mut self) -> Option<Input> {
        loop {
            let (id, question) = match self.receive().await? {
                Incoming::Line(line) | Incoming::Click(line) if line.len() > MAX_LINE_BYTES => {
                    return Some(Input::TooLong);
                }
                Incoming::Line(line) => return Some(Input::Line(line)),
                Incoming::Click(command) => return Some(Input::Click(command)),
                Incoming::Ask(id, question) => (id, question),
            };
            Box::pin(self.answer(id, question)).await;
        }
    }
}

impl Reader<'_> {
    async fn receive(&mut self) -> Option<Incoming> {
        let fault = loop {
            match self.stream.next().await? {
                Ok(Message::Text(text)) => match serde_json::from_str(&text) {
                    Ok(incoming) => return Some(incoming),
                    Err(_) => break (close_code::INVALID, "That message was not understood."),
                },
                Ok(Message::Binary(_)) => break (close_code::UNSUPPORTED, "Only text is taken."),
                Ok(Message::Ping(_) | Message::Pong(_)) => Box::pin(self.errands.pay()).await,
                Ok(Message::Close(_)) => return None,
                Err(_) => break (close_code::PROTOCOL, "A frame was malformed or too large."),
            }
        };
        self.link.fault.set(Some(fault));
        None
    }

    async fn answer(&mut self, id: u32, question: Question) {
        let outcome = self
            .errands
            .run(|world, player| question.answer(world, player));
        let mut bytes = Vec::new();
        Event::answering(id, outcome.await).write(&mut bytes);
        self.link.session.send(Output::Encoded(bytes.into()));
    }
}
