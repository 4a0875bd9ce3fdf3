//! A client's bytes to lines and negotiations. Nothing may depend on where the reads end, and
//! whatever a client has sent, negotiation ends once it only answers.
#![no_main]
#![allow(
    dead_code,
    reason = "only the parts of the server that do no I/O are fuzzed"
)]

#[path = "../../crates/engine/src/input.rs"]
mod input;
#[path = "../../crates/server/src/telnet"]
mod telnet {
    pub mod charset;
    pub mod gmcp;
    pub mod options;
    pub mod stance;
    pub mod wire;
}
#[path = "../../crates/server/src/terminal.rs"]
mod terminal;

use input::{Input, LineSplitter};
use oxlair_world::{Kind, clean};
use telnet::options::{Options, Server};
use telnet::wire::{Event, Parser, Verb, negotiate, subnegotiate};

/// The longest talk is about the terminal type: agreeing, and three questions.
const MAX_ROUNDS: usize = 6;

struct Plain;

impl Server for Plain {
    fn compresses(&self) -> bool {
        true
    }

    fn status(&self) -> Vec<u8> {
        b"\x01NAME\x02fuzz".into()
    }
}

#[derive(Default)]
struct Connection {
    parser: Parser,
    lines: LineSplitter,
    options: Options,
    inputs: Vec<Input>,
}

impl Connection {
    /// Each line is said back, and one that begins with `+` or `-` hides or shows input.
    fn read(&mut self, bytes: &[u8]) {
        let options = &mut self.options;
        self.parser.feed(bytes, |event| {
            match event {
                Event::Text(text) => self.lines.push(text),
                Event::Command(_) => {}
                Event::Negotiate(verb, option) => options.negotiate(&Plain, verb, option),
                Event::Subnegotiation(option, data) => options.subnegotiate(option, data),
            }
            while let Some(input) = self.lines.pop() {
                if let Input::Line(line) = &input {
                    answer_line(options, line);
                }
                self.inputs.push(input);
            }
        });
    }
}

fn answer_line(options: &mut Options, line: &str) {
    let mut out = std::mem::take(&mut options.replies);
    if line.starts_with(['+', '-']) {
        options.hide_input(line.starts_with('+'), &mut out);
    }
    let (start, text) = (out.len(), clean(line).as_ref().into());
    (options.terminal).render(Kind::Speech, &text, "\r\n", &mut out);
    options.charset.restrict(&mut out, start);
    str::from_utf8(&out[start..]).expect("text holds no telnet command");
    options.go_ahead(&mut out);
    options.replies = out;
}

/// What a careless client says, which confirms everything that it is told, changed or not.
fn confirm(replies: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    Parser::default().feed(replies, |event| match event {
        Event::Negotiate(Verb::Will, option) => negotiate(Verb::Do, option, &mut out),
        Event::Negotiate(Verb::Wont, option) => negotiate(Verb::Dont, option, &mut out),
        Event::Negotiate(Verb::Do, option) => negotiate(Verb::Will, option, &mut out),
        Event::Negotiate(Verb::Dont, option) => negotiate(Verb::Wont, option, &mut out),
        Event::Subnegotiation(24, _) => subnegotiate(24, b"\0xterm", &mut out),
        _ => {}
    });
    out
}

fn connect(bytes: &[u8], at_once: usize) -> Connection {
    let mut connection = Connection::default();
    connection.options.offer(&Plain);
    bytes.chunks(at_once).for_each(|it| connection.read(it));
    connection
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut whole = connect(bytes, usize::MAX);
    for cut in [connect(bytes, 1), connect(bytes, 3)] {
        assert_eq!(cut.inputs, whole.inputs);
        assert_eq!(cut.options.replies, whole.options.replies);
    }
    // A client that has itself asked to switch an option on and off, and takes the answers for new
    // requests, loops with any server. So only the server's last word on each option is confirmed.
    let mut last_words = std::collections::BTreeMap::new();
    Parser::default().feed(&std::mem::take(&mut whole.options.replies), |event| {
        if let Event::Negotiate(verb, option) = event {
            let is_ours = matches!(verb, Verb::Will | Verb::Wont);
            last_words.insert((option, is_ours), verb);
        }
    });
    for ((option, _), verb) in last_words {
        negotiate(verb, option, &mut whole.options.replies);
    }
    whole.parser = Parser::default();
    for _ in 0..MAX_ROUNDS {
        let replies = std::mem::take(&mut whole.options.replies);
        whole.read(&confirm(&replies));
    }
    assert_eq!(whole.options.replies, b"");
});
