//! One browser's WebSocket: commands and questions in, and lines, views and answers out.

use std::cell::Cell;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::Response;
use oxlair_engine::{Conversation, Errands, Input, Output, Session, Source, spawn_connection};
use oxlair_world::{MAX_LINE_BYTES, Refusal};
use tokio::task::spawn_local;
use tokio::time::timeout;
use tungstenite::Message;
use tungstenite::handshake::server::create_response_with_body;
use tungstenite::protocol::CloseFrame;
use tungstenite::protocol::frame::coding::CloseCode;

use super::cookie::Cookie;
use super::origin::OwnPage;
use super::protocol::{Event, Incoming, Question};
use super::wire::Wire;
use super::{Caller, Rejection, events};
use crate::gate::Pass;
use crate::host::Host;
use crate::listen::LINGER;

/// Proxies commonly drop a socket that has been silent for a minute.
const KEEPALIVE: Duration = Duration::from_secs(45);

/// Tells the client to show its login form.
const NOT_LOGGED_IN: CloseCode = CloseCode::Library(4000);

enum Claim {
    Guest,
    Player(Option<Cookie>),
}

pub async fn open(
    Caller { host, address }: Caller,
    page: OwnPage,
    request: Request,
) -> Result<Response, Rejection> {
    let response = create_response_with_body(&request, Body::empty)
        .map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
    let claim = match request.uri().query() {
        Some("guest") => Claim::Guest,
        _ => Claim::Player(Cookie::presented(&host.engine, &page, request.headers())),
    };
    // A page cannot read why an upgrade failed, so refusals are given by closing the socket.
    let (pass, host) = (host.admit(address), host.take());
    let upgrade = hyper::upgrade::on(request);
    spawn_local(async move {
        if let Ok(stream) = upgrade.await {
            spawn_connection(attend(host, pass, claim, Wire::new(stream)));
        }
    });
    Ok(response)
}

/// An `async fn` would keep a second copy of its arguments in every connection's task.
#[expect(clippy::manual_async_fn)]
fn attend(
    host: Rc<Host>,
    pass: Result<Pass, Refusal>,
    claim: Claim,
    wire: Wire,
) -> impl Future<Output = ()> {
    async move {
        let ending = match &pass {
            Err(refusal) => closing(CloseCode::Again, &refusal.0),
            Ok(pass) => match enter(&host, pass, claim) {
                Ok(session) => Link::new(&host, &session, &wire).run().await,
                Err(refusal) => closing(NOT_LOGGED_IN, &refusal.0),
            },
        };
        let _ = Box::pin(timeout(LINGER, wire.close(ending))).await;
    }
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

fn closing(code: CloseCode, reason: &str) -> CloseFrame {
    const MAX_REASON_BYTES: usize = 123;
    let reason = reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].into();
    CloseFrame { code, reason }
}

/// What the parts of one connection share.
struct Link<'a> {
    host: &'a Host,
    session: &'a Session,
    wire: &'a Wire,
    /// Set when the connection ends by a fault, and not by anyone's choice.
    fault: Cell<Option<(CloseCode, &'static str)>>,
}

impl<'a> Link<'a> {
    fn new(host: &'a Host, session: &'a Session, wire: &'a Wire) -> Self {
        Self {
            host,
            session,
            wire,
            fault: Cell::new(None),
        }
    }

    /// Plays until either end stops. How it closes tells the client whether to come back.
    async fn run(&self) -> CloseFrame {
        let reader = Reader {
            link: self,
            errands: Errands::new(self.session),
        };
        let mut conversation = Conversation::new(self.session, reader);
        let talk = pin!(conversation.play());
        let is_all_sent = Cell::new(false);
        let write = pin!(async { is_all_sent.set(self.write().await.is_some()) });
        self.session.attend(talk, write).await;
        match self.fault.get() {
            Some((code, reason)) => closing(code, reason),
            None if self.host.engine.is_stopping() => closing(CloseCode::Restart, ""),
            None if is_all_sent.get() => closing(CloseCode::Normal, ""),
            None => closing(CloseCode::Again, "The connection fell too far behind."),
        }
    }

    /// None if the client could not be written to.
    async fn write(&self) -> Option<()> {
        loop {
            match timeout(KEEPALIVE, self.session.outputs()).await {
                Ok(Some(outputs)) => events::in_lists(outputs, |list| self.wire.queue_text(list)),
                Ok(None) => return Some(()),
                Err(_) => self.wire.queue_ping(),
            }
            self.send_all().await?;
        }
    }

    async fn send_all(&self) -> Option<()> {
        while !self
            .host
            .unless_stalled(self.wire.send_some())
            .await
            .ok()?
            .ok()?
        {}
        Some(())
    }
}

struct Reader<'a> {
    link: &'a Link<'a>,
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
            match self.link.wire.receive().await {
                Ok(Message::Text(text)) => match serde_json::from_str(&text) {
                    Ok(incoming) => return Some(incoming),
                    Err(_) => break (CloseCode::Invalid, "That message was not understood."),
                },
                Ok(Message::Binary(_)) => break (CloseCode::Unsupported, "Only text is taken."),
                Ok(control @ (Message::Ping(_) | Message::Pong(_) | Message::Frame(_))) => {
                    if control.is_ping() {
                        // Nothing more is read until the answer has gone, so answers cannot pile up.
                        Box::pin(self.link.send_all()).await?;
                    }
                    Box::pin(self.errands.pay()).await;
                }
                Ok(Message::Close(_)) => return None,
                Err(_) => break (CloseCode::Protocol, "A frame was malformed or too large."),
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
