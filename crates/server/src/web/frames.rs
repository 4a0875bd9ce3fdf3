//! A session's output as the frames that carry it to a browser.

use oxlair_engine::{Output, Outputs};

use super::protocol::Event;

/// A long reply is cut into frames of about this size, since the socket keeps room for its largest.
const FRAME_BYTES: usize = 1 << 10;

pub fn frames(outputs: Outputs) -> Vec<String> {
    let mut frames = Frames::default();
    for output in outputs {
        match output {
            Output::Prose(prose) => {
                for line in prose.lines() {
                    frames.add(&Event::PlainLine(line));
                }
            }
            Output::Message { kind, text } | Output::Notice { kind, text } => {
                frames.add(&Event::line(kind, &text));
            }
            Output::View(view) => frames.add(&Event::View(&view)),
            Output::Proof(findings) => frames.add(&Event::Proof(&findings)),
            Output::Preferences(wanted) => frames.add(&Event::Colour(wanted.colour != Some(false))),
            Output::Encoded(event) => frames.next_place().extend(event),
            Output::AskPassword { .. } | Output::PasswordTaken | Output::Entered { .. } => {}
        }
    }
    frames.close();
    frames.closed
}

/// Each is a JSON list of events.
#[derive(Default)]
struct Frames {
    closed: Vec<String>,
    open: Vec<u8>,
}

impl Frames {
    fn add(&mut self, event: &Event<'_>) {
        event.write(self.next_place());
    }

    fn next_place(&mut self) -> &mut Vec<u8> {
        if self.open.len() >= FRAME_BYTES {
            self.close();
        }
        if self.open.is_empty() {
            self.open.reserve(2 * FRAME_BYTES);
            self.open.push(b'[');
        } else {
            self.open.push(b',');
        }
        &mut self.open
    }

    fn close(&mut self) {
        if !self.open.is_empty() {
            self.open.push(b']');
            let frame = String::from_utf8(std::mem::take(&mut self.open));
            self.closed.push(frame.expect("JSON is UTF-8"));
        }
    }
}
