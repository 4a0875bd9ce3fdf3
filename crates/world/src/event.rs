//! What comes out of the world.

use std::rc::Rc;

use oxlair_lang::{ObjectId, Outcome, Stop, StopKind, Text};
use smallvec::SmallVec;

use crate::Prose;

#[derive(Clone, Debug)]
pub enum Event {
    Message(Message),
    /// Several messages of [`Kind::Plain`] in a row.
    Prose {
        to: ObjectId,
        source: ObjectId,
        prose: Prose,
    },
    /// Work that only the shell can do. The player's right to ask has been checked.
    Request {
        player: ObjectId,
        request: Box<Request>,
    },
}

impl Event {
    #[inline]
    pub(crate) fn envelope(&self) -> Option<Envelope> {
        let (to, source, kind) = match *self {
            Self::Message(Message {
                to, source, kind, ..
            }) => (to, source, kind),
            Self::Prose { to, source, .. } => (to, source, Kind::Plain),
            Self::Request { .. } => return None,
        };
        Some(Envelope { to, source, kind })
    }

    /// Its lines one by one, for a reader that is in no hurry.
    pub fn into_messages(self) -> SmallVec<Message, 1> {
        match self {
            Self::Message(message) => [message].into(),
            Self::Prose { to, source, prose } => {
                let message = |line| Message {
                    to,
                    source,
                    kind: Kind::Plain,
                    text: Rc::new(Text::from(line)),
                };
                prose.lines().map(message).collect()
            }
            Self::Request { .. } => SmallVec::new(),
        }
    }
}

/// What an event says of its lines, as in [`Message`].
#[derive(Clone, Copy)]
pub(crate) struct Envelope {
    pub to: ObjectId,
    pub source: ObjectId,
    pub kind: Kind,
}

/// One line for one connected player. It holds no control character.
#[derive(Clone, Debug)]
pub struct Message {
    pub to: ObjectId,
    /// The object that sent it, or [`ObjectId::NOTHING`] for the server's own words.
    pub source: ObjectId,
    pub kind: Kind,
    pub text: Rc<Text>,
}

/// A whole word, since copying the padding after a smaller one stalls the processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Kind {
    Plain,
    Speech,
    Page,
    Presence,
    Error,
    /// Laid out in columns, so not to be wrapped.
    Listing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Quit,
    Dump,
    Shutdown,
    ChangePassword {
        old: String,
        new: String,
    },
    /// Without a password, the shell makes one up and shows it.
    SetPassword {
        player: ObjectId,
        password: Option<String>,
    },
    Boot {
        player: ObjectId,
        reason: String,
    },
    /// The player's [`crate::Preferences`] have changed.
    ApplyPreferences,
    /// A line for the record of what wizards have done.
    Audit(String),
    ShowAudit {
        lines: usize,
    },
    Prove {
        room: ObjectId,
    },
    /// To be handed to [`crate::World::search_on`] until it ends, with turns for others between.
    SearchOn(crate::Search),
}

/// One plain line that tells a player why not.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl From<Box<Stop>> for Refusal {
    fn from(stop: Box<Stop>) -> Self {
        Self(sentence(&stop.message))
    }
}

#[cold]
pub(crate) fn refuse<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Stop::new(StopKind::Refusal, reason))
}

/// A fault's cause is a clause, so that it can follow a line number. This lets it stand alone.
pub(crate) fn sentence(clause: &str) -> String {
    let starts_with_a_call = clause
        .split(' ')
        .next()
        .is_some_and(|word| word.ends_with("()"));
    let mut sentence = match starts_with_a_call {
        true => clause.to_owned(),
        false => Text::from(clause).capitalised().as_str().to_owned(),
    };
    if !sentence.ends_with(['.', '?', '!']) {
        sentence.push('.');
    }
    sentence
}

/// "1 line", "2 lines".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}
