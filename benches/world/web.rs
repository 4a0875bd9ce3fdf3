//! The browser's way in, made to look like a stream of lines.

use std::io::{self, Read, Write};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use tungstenite::client::client_with_config;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{ClientRequestBuilder, Message, WebSocket};

use crate::driver::{Connection, Socket};

static HTTP: LazyLock<ureq::Agent> =
    LazyLock::new(|| ureq::Agent::config_builder().proxy(None).build().into());

/// Logs in as the page does: for a cookie, and then with that for a socket.
pub fn log_in(port: u16, name: &str) -> Result<Connection> {
    let origin = format!("http://127.0.0.1:{port}");
    let request = HTTP
        .post(format!("{origin}/session"))
        .header("origin", &origin);
    let response = request.send_json(json!({"name": name, "password": "pw"}))?;
    let cookie = response.headers().get("set-cookie").context("no cookie")?;
    let request = ClientRequestBuilder::new(format!("ws://127.0.0.1:{port}/socket").parse()?)
        .with_header("origin", &origin)
        .with_header(
            "cookie",
            cookie.to_str()?.split(';').next().unwrap_or_default(),
        );
    Connection::open(port, |socket| {
        let config = WebSocketConfig::default().read_buffer_size(4096);
        let opened = client_with_config(request, socket, Some(config));
        let (mut socket, _) = opened.map_err(|error| anyhow!("no socket: {error}"))?;
        // The first frame holds the room. What came with it would never wake the driver.
        socket.read()?;
        Ok(Box::new(Lines(socket)))
    })
}

struct Lines(WebSocket<Socket>);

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
