//! Loading areas over the network, under a builder's own login: both ends of `load --server`.
//!
//! The builder does not enter the world, since that would take over the client that they are
//! playing in. `docs/clients.md` describes the exchange.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{IpAddr, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use oxlair_engine::{Conversation, Input, Source};
use oxlair_world::{Kind, MAX_LINE_BYTES, MAX_TYPED_AREA_BYTES, ObjectId, Refusal, clean};
use rustls::crypto::aws_lc_rs;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::host::Host;
use crate::operation::{Areas, Done, Refused, Reply};

const READY: &str = "*** Ready ***";
const RESULT: &str = "*** Result *** ";

/// How a TLS server's answer to anything but TLS begins.
const TLS_ALERT: u8 = 21;

/// JSON spells a quote or a line break with two bytes.
const MAX_REQUEST_BYTES: usize = 3 * MAX_TYPED_AREA_BYTES;
const MAX_REPLY_BYTES: u64 = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(60);

impl Host {
    /// Answers `upload NAME PASSWORD`.
    pub(crate) async fn take_upload<S: Source>(
        &self,
        conversation: &mut Conversation<'_, S>,
        address: IpAddr,
        (name, password): (&str, &str),
    ) {
        let session = conversation.session();
        let reply: Reply = async {
            let player = self.log_in(address, name, password).await?;
            session.tell(Kind::Listing, READY);
            let areas = receive(conversation).await?;
            self.load_for(player, address, areas).await
        }
        .await;
        let json = serde_json::to_string(&reply).expect("a reply is only strings");
        session.tell(Kind::Listing, &format!("{RESULT}{json}"));
    }

    async fn load_for(&self, player: ObjectId, address: IpAddr, areas: Areas) -> Reply {
        self.check_welcome(Some(player), address)?;
        check_size(&areas)?;
        let summary = areas.summary();
        let done = self
            .engine
            .change(|world| {
                areas.load(|sources, force| world.load_sent_areas(player, sources, force))
            })
            .await?;
        tracing::info!(%address, %player, "areas uploaded");
        let wizard = self.engine.read(|world| {
            world
                .is_wizard(player)
                .then(|| world.name(player).to_owned())
        });
        if let Some(name) = wizard {
            self.engine.audit(&format!("{name} ({player}): {summary}"));
        }
        Ok(done)
    }
}

async fn receive<S: Source>(conversation: &mut Conversation<'_, S>) -> Result<Areas, Refusal> {
    let unreadable = || Refusal("the server cannot read that upload; is oxlair up to date?".into());
    let mut json = String::new();
    while json.len() <= MAX_REQUEST_BYTES {
        match conversation.next_input().await {
            Some(Input::Line(line)) if line.is_empty() => break,
            Some(Input::Line(line)) => json += line.strip_prefix('+').ok_or_else(unreadable)?,
            _ => return Err(unreadable()),
        }
    }
    serde_json::from_str(&json).map_err(|_| unreadable())
}

fn check_size(areas: &Areas) -> Result<(), Refusal> {
    let bytes = areas
        .files
        .iter()
        .map(|(name, text)| name.len() + text.len());
    if bytes.sum::<usize>() > MAX_TYPED_AREA_BYTES {
        let limit = MAX_TYPED_AREA_BYTES >> 10;
        return Err(Refusal(format!(
            "a server takes at most {limit} KiB at once; send fewer files, or load them on its own machine"
        )));
    }
    Ok(())
}

/// A server somewhere else, and a login for it.
pub struct Remote {
    /// `HOST:PORT`
    pub address: String,
    pub tls: bool,
    pub allow_plain_text: bool,
    pub name: String,
    pub password: String,
}

impl Remote {
    /// Connects afresh each time, so a watch outlasts a restart of the server.
    pub fn load(&self, areas: &Areas) -> Result<Done> {
        check_size(areas)?;
        let address = &self.address;
        let reply = self.connect().and_then(|socket| match self.tls {
            true => self.exchange(self.secure(socket)?, areas),
            false => self.exchange(socket, areas),
        });
        // Another machine's words go to this terminal.
        let safe = |text: String| text.lines().map(clean).collect::<Vec<_>>().join("\n");
        let all_safe = |texts: Vec<String>| texts.into_iter().map(safe).collect();
        match reply.with_context(|| format!("cannot upload to {address}"))? {
            Ok(Done { summary, warnings }) => Ok(Done {
                summary: safe(summary),
                warnings: all_safe(warnings),
            }),
            Err(Refused { summary, errors }) => bail!(Refused {
                summary: safe(summary),
                errors: all_safe(errors),
            }),
        }
    }

    fn connect(&self) -> Result<TcpStream> {
        ensure!(
            self.address.contains(':'),
            "name the port too, as HOST:PORT"
        );
        let addresses: Vec<_> = self.address.to_socket_addrs()?.collect();
        ensure!(
            self.tls || self.allow_plain_text || addresses.iter().all(|it| it.ip().is_loopback()),
            "your password would cross the network unencrypted; use --tls, or --allow-plain-text"
        );
        let socket = TcpStream::connect(&addresses[..])?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        Ok(socket)
    }

    fn secure(&self, mut socket: TcpStream) -> Result<impl Read + Write> {
        let mut trusted = RootCertStore::empty();
        trusted.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        let config = ClientConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_root_certificates(trusted)
            .with_no_client_auth();
        let (host, _port) = self.address.rsplit_once(':').unwrap_or_default();
        let host = host.trim_matches(['[', ']']).to_owned().try_into()?;
        let mut tls = ClientConnection::new(Arc::new(config), host)?;
        tls.complete_io(&mut socket).context(
            "no TLS handshake; --tls needs the server's TLS port, and a certificate that the system trusts or SSL_CERT_FILE names",
        )?;
        Ok(StreamOwned::new(tls, socket))
    }

    fn exchange(&self, stream: impl Read + Write, areas: &Areas) -> Result<Reply> {
        let mut stream = BufReader::new(stream.take(MAX_REPLY_BYTES));
        let mut to_send = format!("upload {} {}\r\n", clean(&self.name), clean(&self.password));
        let mut last = String::new();
        loop {
            let writer = stream.get_mut().get_mut();
            writer.write_all(std::mem::take(&mut to_send).as_bytes())?;
            let mut line = Vec::new();
            if stream.read_until(b'\n', &mut line)? == 0 {
                bail!("the server closed the connection, after saying: {last}");
            }
            ensure!(line[0] != TLS_ALERT, "that port takes only TLS; add --tls");
            last = clean(String::from_utf8_lossy(&line).trim_end()).into_owned();
            if last == READY {
                to_send = as_lines(&serde_json::to_string(areas)?);
            } else if let Some(json) = last.strip_prefix(RESULT) {
                return Ok(serde_json::from_str(json)?);
            }
        }
    }
}

/// JSON leaves the delete character as it is, and telnet would take it for a backspace.
fn as_lines(json: &str) -> String {
    let json = json.replace('\x7F', "\\u007F");
    let (mut rest, mut lines) = (json.as_str(), String::new());
    while !rest.is_empty() {
        let line;
        (line, rest) = rest.split_at(rest.floor_char_boundary(MAX_LINE_BYTES - 1));
        lines += &format!("+{line}\r\n");
    }
    lines + "\r\n"
}
