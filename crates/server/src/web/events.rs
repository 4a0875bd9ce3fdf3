//! A session's output as the lists of events that carry it to a browser.

use oxlair_engine::{Output, Outputs};

use super::protocol::Event;

const USUAL_BYTES: usize = 2 << 10;

/// A list ends once it is this long, since many WebSocket libraries refuse a frame of a megabyte.
const FULL_BYTES: usize = 64 << 10;

/// Gives each list as JSON. There is none if the output has nothing for a browser.
pub fn in_lists(outputs: Outputs, mut send: impl FnMut(Vec<u8>)) {
    let mut outputs = outputs.iter();
    while outputs.len() > 0 {
        let mut list = Vec::with_capacity(USUAL_BYTES);
        list.push(b'[');
        while list.len() < FULL_BYTES
            && let Some(output) = outputs.next()
        {
            add_output(output, &mut list);
        }
        if list.pop_if(|last| *last == b',').is_some() {
            list.push(b']');
            send(list);
        }
    }
}

fn add_output(output: &Output, list: &mut Vec<u8>) {
    let event = match output {
        Output::Prose(prose) => {
            return (prose.lines()).for_each(|line| add(&Event::PlainLine(line), list));
        }
        Output::Encoded(event) => {
            list.extend(event);
            return list.push(b',');
        }
        Output::Message { kind, text } | Output::Notice { kind, text } => Event::line(*kind, text),
        Output::View(view) => Event::View(view),
        Output::Proof(findings) => Event::Proof(findings),
        Output::Preferences(wanted) => Event::Colour(wanted.colour != Some(false)),
        Output::AskPassword { .. } | Output::PasswordTaken | Output::Entered { .. } => return,
    };
    add(&event, list);
}

fn add(event: &Event<'_>, list: &mut Vec<u8>) {
    event.write(list);
    list.push(b',');
}
