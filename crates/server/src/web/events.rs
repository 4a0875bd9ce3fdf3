//! A session's output as the list of events that carries it to a browser.

use oxlair_engine::{Output, Outputs};

use super::protocol::Event;

const USUAL_BYTES: usize = 2 << 10;

/// JSON, or None if there is nothing for a browser in it.
pub fn list_of(outputs: Outputs) -> Option<Vec<u8>> {
    let mut list = Vec::with_capacity(USUAL_BYTES);
    list.push(b'[');
    for output in &outputs {
        let event = match output {
            Output::Prose(prose) => {
                (prose.lines()).for_each(|line| add(&Event::PlainLine(line), &mut list));
                continue;
            }
            Output::Encoded(event) => {
                list.extend(event);
                list.push(b',');
                continue;
            }
            Output::Message { kind, text } | Output::Notice { kind, text } => {
                Event::line(*kind, text)
            }
            Output::View(view) => Event::View(view),
            Output::Proof(findings) => Event::Proof(findings),
            Output::Preferences(wanted) => Event::Colour(wanted.colour != Some(false)),
            Output::AskPassword { .. } | Output::PasswordTaken | Output::Entered { .. } => continue,
        };
        add(&event, &mut list);
    }
    list.pop_if(|last| *last == b',')?;
    list.push(b']');
    Some(list)
}

fn add(event: &Event<'_>, list: &mut Vec<u8>) {
    event.write(list);
    list.push(b',');
}
