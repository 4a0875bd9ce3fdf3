//! One telnet connection: its bytes in as lines, and its output out in one write.

mod charset;
mod compress;
mod gmcp;
mod options;
mod stance;
mod status;
mod wire;

use std::cell::RefCell;
use std::future::poll_fn;
use std::io;
use std::mem::MaybeUninit;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use oxlair_engine::{Errands, Input, LineSplitter, Output, Outputs, Session, Source};
use oxlair_world::{Kind, Preferences};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::timeout;

use crate::gate::Pass;
use crate::host::Host;
use crate::listen::LINGER;
use compress::Compressor;
use options::{GMCP, MCCP2, Options};
use wire::{Event, Parser};

const DATA_MARK: u8 = 242;
const INTERRUPT: u8 = 244;
const ARE_YOU_THERE: u8 = 246;
const ERASE_CHARACTER: u8 = 247;
const ERASE_LINE: u8 = 248;

const LINE_END: &str = "\r\n";

/// On the stack for one read at a time, so an idle connection holds no buffer.
const READ_BYTES: usize = 4096;

/// How much of the memory of one reply is kept for the next, whoever that is for.
const SPARE_BYTES: usize = 16 << 10;

/// A client that asks for this much negotiation without reading any is not a MUD client.
const MAX_UNSENT_REPLY_BYTES: usize = 64 << 10;

/// How long a silence is before the compressor's memory is given back.
const COMPRESSOR_REST: Duration = Duration::from_secs(10);

pub async fn attend(host: Rc<Host>, stream: impl AsyncRead + AsyncWrite + Unpin, pass: Pass) {
    let stream = RefCell::new(stream);
    let session = host.engine.open_session();
    let options = RefCell::new(Options::default());
    if host.config.telnet.negotiate {
        options.borrow_mut().offer(&*host);
    }
    let link = Link {
        host: &host,
        session: &session,
        options: &options,
    };
    let reader = Reader {
        link,
        stream: &stream,
        parser: Parser::default(),
        lines: LineSplitter::default(),
        errands: Errands::new(&session),
    };
    {
        let talk = pin!(host.converse(&session, reader, pass.address()));
        let write = pin!(async {
            // However a write fails, the connection is over.
            let _ = Writer::new(link).run(&stream).await;
        });
        session.attend(talk, write).await;
    }
    drop(session);
    let _ = Box::pin(timeout(
        LINGER,
        tokio::io::copy(&mut stream.into_inner(), &mut tokio::io::sink()),
    ))
    .await;
}

/// What the two halves of a connection share.
#[derive(Clone, Copy)]
struct Link<'a> {
    host: &'a Host,
    session: &'a Session,
    options: &'a RefCell<Options>,
}

struct Reader<'a, R> {
    link: Link<'a>,
    stream: &'a RefCell<R>,
    parser: Parser,
    lines: LineSplitter,
    errands: Errands<'a>,
}

impl<R: AsyncRead + Unpin> Source for Reader<'_, R> {
    async fn next(&mut self) -> Option<Input> {
        loop {
            if let Some(input) = self.lines.pop() {
                return Some(input);
            }
            // Half a line is not run: the rest of it might have changed its meaning.
            let negotiated = poll_fn(|context| self.poll_read(context)).await?;
            // Commands are paced when they run. Anything else could be sent without end.
            if negotiated || !self.lines.has_line() {
                Box::pin(self.errands.pay()).await;
                tokio::task::yield_now().await;
            }
        }
    }
}

impl<R: AsyncRead + Unpin> Reader<'_, R> {
    /// Whether the bytes held a telnet command. None once nothing more will be read.
    fn poll_read(&mut self, context: &mut Context<'_>) -> Poll<Option<bool>> {
        let mut space = [MaybeUninit::uninit(); READ_BYTES];
        let mut buffer = ReadBuf::uninit(&mut space);
        let read = ready!(Pin::new(&mut *self.stream.borrow_mut()).poll_read(context, &mut buffer));
        if read.is_err() || buffer.filled().is_empty() {
            return Poll::Ready(None);
        }
        let mut options = self.link.options.borrow_mut();
        let (mut negotiated, had_gmcp) = (false, options.is_on(GMCP));
        self.parser.feed(buffer.filled(), |event| {
            negotiated |= !matches!(event, Event::Text(_));
            match event {
                Event::Text(text) => self.lines.push(text),
                Event::Command(ERASE_CHARACTER) => self.lines.erase_character(),
                Event::Command(ERASE_LINE | INTERRUPT | DATA_MARK) => self.lines.erase_line(),
                Event::Command(ARE_YOU_THERE) => options.replies.extend(b"[Yes]\r\n"),
                Event::Command(_) => {}
                Event::Negotiate(verb, option) => options.negotiate(self.link.host, verb, option),
                Event::Subnegotiation(option, data) => options.subnegotiate(option, data),
            }
        });
        if options.gmcp.take_request() || options.is_on(GMCP) != had_gmcp {
            self.link.session.watch_view(options.is_on(GMCP));
        }
        if negotiated {
            self.link.session.nudge();
        }
        Poll::Ready((options.replies.len() <= MAX_UNSENT_REPLY_BYTES).then_some(negotiated))
    }
}

struct Writer<'a> {
    link: Link<'a>,
    compressor: Option<Compressor<'a>>,
    preferences: Preferences,
}

impl<'a> Writer<'a> {
    fn new(link: Link<'a>) -> Self {
        Self {
            link,
            compressor: None,
            preferences: Preferences::default(),
        }
    }

    async fn run(mut self, stream: &RefCell<impl AsyncWrite + Unpin>) -> io::Result<()> {
        let host = self.link.host;
        loop {
            let outputs = self.next_outputs().await;
            let is_last = outputs.is_none();
            let plain = self.encode(outputs.unwrap_or_default(), is_last);
            let mut bytes = self.compress(plain, is_last);
            let mut unsent = &bytes[..];
            while !unsent.is_empty() {
                match host
                    .unless_stalled(poll_fn(|context| {
                        Pin::new(&mut *stream.borrow_mut()).poll_write(context, unsent)
                    }))
                    .await??
                {
                    0 => return Err(io::ErrorKind::WriteZero.into()),
                    sent => unsent = &unsent[sent..],
                }
            }
            bytes.clear();
            bytes.shrink_to(SPARE_BYTES);
            host.spare_buffer.set(bytes);
            let finish = poll_fn(|context| match is_last {
                true => Pin::new(&mut *stream.borrow_mut()).poll_shutdown(context),
                false => Pin::new(&mut *stream.borrow_mut()).poll_flush(context),
            });
            host.unless_stalled(finish).await??;
            if is_last {
                return Ok(());
            }
        }
    }

    async fn next_outputs(&mut self) -> Option<Outputs> {
        let session = self.link.session;
        if let Some(compressor) = self.compressor.as_mut().filter(|it| it.is_awake()) {
            match Box::pin(timeout(COMPRESSOR_REST, session.outputs())).await {
                Ok(outputs) => return outputs,
                Err(_) => compressor.rest(),
            }
        }
        session.outputs().await
    }

    /// Text needs no escaping, since UTF-8 never holds the byte that begins a telnet command.
    fn encode(&mut self, outputs: Outputs, is_last: bool) -> Vec<u8> {
        let mut options = self.link.options.borrow_mut();
        let mut out = self.link.host.spare_buffer.take();
        if !options.replies.is_empty() {
            out.extend(std::mem::take(&mut options.replies));
        }
        let mut terminal = options.terminal.adjusted(self.preferences);
        let mut has_lines = false;
        for output in &outputs {
            match output {
                Output::Prose(prose) => {
                    has_lines = true;
                    let start = out.len();
                    terminal.render_prose(prose, LINE_END, &mut out);
                    options.charset.restrict(&mut out, start);
                }
                Output::Message { kind, text } | Output::Notice { kind, text } => {
                    has_lines = true;
                    let start = out.len();
                    terminal.render(*kind, text, LINE_END, &mut out);
                    options.charset.restrict(&mut out, start);
                }
                Output::AskPassword { prompt } => {
                    has_lines = true;
                    options.hide_input(true, &mut out);
                    terminal.render(Kind::Plain, &(*prompt).into(), LINE_END, &mut out);
                }
                Output::PasswordTaken => options.hide_input(false, &mut out),
                &Output::Preferences(wanted) => {
                    self.preferences = wanted;
                    terminal = options.terminal.adjusted(wanted);
                }
                Output::View(view) if options.is_on(GMCP) => {
                    options.gmcp.describe(view.clone(), &mut out)
                }
                _ => {}
            }
        }
        if has_lines {
            options.go_ahead(&mut out);
        }
        if is_last && options.is_on(GMCP) && !self.link.host.engine.is_stopping() {
            gmcp::say_goodbye(&mut out);
        }
        out
    }

    /// Starts, continues or ends the compressed stream, as the client now wants.
    fn compress(&mut self, mut plain: Vec<u8>, is_last: bool) -> Vec<u8> {
        let is_wanted = self.link.options.borrow().is_on(MCCP2) && !is_last;
        let Some(mut compressor) = self.compressor.take() else {
            if is_wanted {
                wire::subnegotiate(MCCP2, &[], &mut plain);
                self.compressor = Some(Compressor::begin(&self.link.host.compressors, &mut plain));
            }
            return plain;
        };
        let mut out = Vec::new();
        if !self.link.options.borrow().is_on(MCCP2) {
            // The client may have stopped decompressing already.
            compressor.end(&mut out);
            return [out, plain].concat();
        }
        compressor.write(&plain, &mut out);
        if is_wanted {
            self.compressor = Some(compressor);
        } else {
            compressor.end(&mut out);
        }
        out
    }
}
