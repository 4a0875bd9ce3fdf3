//! A client that speaks to the web listener as the page does, or as it never would.

use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, HandshakeError, Message, WebSocket};
use ureq::http::{Request, Response};

use crate::client::socket;
use crate::server::{PASSWORD, Server};

/// Requests to one server, all with the same headers.
#[derive(Clone)]
pub struct Visitor {
    address: String,
    headers: Vec<(&'static str, String)>,
}

impl Visitor {
    pub fn of(server: &Server) -> Self {
        let address = server.address("web").to_owned();
        let headers = vec![("origin", format!("http://{address}"))];
        Self { address, headers }
    }

    pub fn without(mut self, header: &str) -> Self {
        self.headers.retain(|(name, _)| *name != header);
        self
    }

    pub fn with(self, header: &'static str, value: &str) -> Self {
        let mut this = self.without(header);
        this.headers.push((header, value.into()));
        this
    }

    pub fn request(&self, method: &str, path: &str, body: &str) -> Response<String> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("http://{}{path}", self.address))
            .header("content-type", "application/json");
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let config = ureq::Agent::config_builder().proxy(None);
        let agent: ureq::Agent = config.http_status_as_error(false).build().into();
        let response = match body {
            "" => agent.run(request.body(()).unwrap()),
            _ => agent.run(request.body(body).unwrap()),
        };
        response.unwrap().map(|mut it| it.read_to_string().unwrap())
    }

    pub fn submit(&self, name: &str, password: &str, sign_up: bool) -> Response<String> {
        let form = json!({"name": name, "password": password, "sign_up": sign_up});
        self.request("POST", "/session", &form.to_string())
    }

    #[track_caller]
    pub fn logged_in(self, name: &str) -> Self {
        let response = self.submit(name, PASSWORD, false);
        self.keeping(&response)
    }

    #[track_caller]
    pub fn signed_up(self, name: &str) -> Self {
        let response = self.submit(name, PASSWORD, true);
        self.keeping(&response)
    }

    #[track_caller]
    pub fn keeping(self, response: &Response<String>) -> Self {
        assert_eq!(response.status(), 200, "{}", response.body());
        let setting = response.headers()["set-cookie"].to_str().unwrap();
        self.with("cookie", setting.split(';').next().unwrap())
    }

    /// A refused upgrade gives its status.
    pub fn try_open(&self, path: &str) -> Result<Socket, u16> {
        let address = format!("ws://{}{path}", self.address);
        let mut request = ClientRequestBuilder::new(address.parse().unwrap());
        for (name, value) in &self.headers {
            request = request.with_header(*name, value);
        }
        match tungstenite::client(request, socket(&self.address)) {
            Ok((frames, _)) => Ok(Socket {
                frames,
                heard: Vec::new(),
                view: Value::Null,
            }),
            Err(HandshakeError::Failure(tungstenite::Error::Http(it))) => Err(it.status().into()),
            Err(error) => panic!("{error}"),
        }
    }

    /// In the world, and past what it says on arriving.
    #[track_caller]
    pub fn enter(&self) -> Socket {
        let mut socket = self.try_open("/socket").unwrap();
        socket.reply();
        socket
    }

    pub fn is_turned_away(&self) -> bool {
        let first = self.try_open("/socket").unwrap().frames.read().unwrap();
        matches!(first, Message::Close(Some(frame)) if u16::from(frame.code) == 4000)
    }
}

pub struct Socket {
    pub frames: WebSocket<TcpStream>,
    heard: Vec<String>,
    /// The latest.
    pub view: Value,
}

impl Socket {
    pub fn send(&mut self, message: Value) {
        self.frames
            .send(Message::text(message.to_string()))
            .unwrap();
    }

    /// The answer, or the reason for refusing.
    #[track_caller]
    pub fn ask(&mut self, question: Value) -> Result<Value, String> {
        self.send(json!({"ask": [7, question]}));
        let mut outcome = None;
        while outcome.is_none() {
            let frame = self.frames.read().unwrap();
            assert!(frame.is_text(), "{frame:?}");
            for event in serde_json::from_slice::<Vec<Value>>(&frame.into_data()).unwrap() {
                if event["answer"]["id"] == 7 {
                    outcome = Some(Ok(event["answer"]["value"].clone()));
                } else if let Some(reason) = event["refusal"]["reason"].as_str() {
                    outcome = Some(Err(reason.to_owned()));
                } else if let Some(view) = event.get("view") {
                    self.view = view.clone();
                }
                self.heard.extend(line_of(&event));
            }
        }
        outcome.unwrap()
    }

    /// All the lines since the last call, up to those that answer the last command.
    #[track_caller]
    pub fn reply(&mut self) -> String {
        self.ask(json!({"about": "who"})).unwrap();
        std::mem::take(&mut self.heard).join("\n")
    }

    #[track_caller]
    pub fn type_line(&mut self, line: &str) -> String {
        self.send(json!({"line": line}));
        self.reply()
    }

    /// The code and reason with which the server closes it.
    #[track_caller]
    pub fn ending(&mut self) -> (u16, String) {
        loop {
            if let Message::Close(Some(frame)) = self.frames.read().unwrap() {
                return (frame.code.into(), frame.reason.to_string());
            }
        }
    }
}

fn line_of(event: &Value) -> Option<String> {
    let Some(runs) = event["line"]["runs"].as_array() else {
        return event.as_str().or(event[0].as_str()).map(str::to_owned);
    };
    runs.iter().map(|run| run["text"].as_str()).collect()
}
