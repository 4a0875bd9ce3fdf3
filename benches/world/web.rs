//! The browser's way in, made to look like a stream of lines.

use std::io::{self, Read, Write};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rustls::ClientConfig;
use serde_json::{Value, json};
use tungstenite::client::client_with_config;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{ClientRequestBuilder, Message, WebSocket};

use crate::connection::{Connection, Wire};
use crate::doors::secured;

const SET_COOKIE: &str = "set-cookie: ";

/// Logs in as the page does: for a cookie, and then with that for a socket.
pub fn log_in(port: u16, tls: Option<&Arc<ClientConfig>>, name: &str) -> Result<Connection> {
    let secure = if tls.is_some() { "s" } else { "" };
    let (host, body) = (
        format!("localhost:{port}"),
        json!({"name": name, "password": "pw"}).to_string(),
    );
    let origin = format!("http{secure}://{host}");
    let head = [
        "POST /session HTTP/1.1".into(),
        format!("host: {host}"),
        format!("origin: {origin}"),
        "content-type: application/json".into(),
        format!("content-length: {}", body.len()),
    ];
    let mut form = Connection::open(port, |socket| secured(socket, tls))?;
    let header = form.ask(&format!("{}\r\n\r\n{body}", head.join("\r\n")), SET_COOKIE)?;
    let cookie = header[SET_COOKIE.len()..]
        .split(';')
        .next()
        .unwrap_or_default();
    let request = ClientRequestBuilder::new(format!("ws{secure}://{host}/socket").parse()?)
        .with_header("origin", &origin)
        .with_header("cookie", cookie);
    Connection::open(port, |socket| {
        let config = WebSocketConfig::default().read_buffer_size(4096);
        let opened = client_with_config(request, secured(socket, tls)?, Some(config));
        let (mut socket, _) = opened.map_err(|error| anyhow!("no socket: {error}"))?;
        // The first frame holds the room. What came with it would never wake the driver.
        socket.read()?;
        Ok(Box::new(Lines(socket)))
    })
}

struct Lines(WebSocket<Box<dyn Wire>>);

impl Read for Lines {
    /// Takes every frame that has come, since the socket will not say again that they are there.
    fn read(&mut self, mut buffer: &mut [u8]) -> io::Result<usize> {
        let space = buffer.len();
        loop {
            let frame = match self.0.read() {
                Ok(Message::Text(frame)) => frame,
                Ok(_) => continue,
                Err(tungstenite::Error::Io(_)) if buffer.len() < space => {
                    return Ok(space - buffer.len());
                }
                Err(tungstenite::Error::Io(error)) => return Err(error),
                Err(error) => return Err(io::Error::other(error)),
            };
            for event in serde_json::from_str::<Vec<Value>>(&frame)? {
                match event {
                    Value::String(line) => writeln!(buffer, "{line}")?,
                    Value::Array(row) => {
                        writeln!(buffer, "{}", row[0].as_str().unwrap_or_default())?
                    }
                    event if event.get("line").is_some() => writeln!(buffer, "{event}")?,
                    _ => {}
                }
            }
        }
    }
}

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let message = json!({"line": String::from_utf8_lossy(line).trim_end()});
        let sent = self.0.send(Message::text(message.to_string()));
        sent.map(|()| line.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
