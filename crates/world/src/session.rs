//! What the world remembers of a connected player, and forgets when they leave.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::rc::Rc;

use oxlair_lang::{ObjectId, Text};

use crate::commands::{Typing, Undo};
use crate::event::Envelope;
use crate::{Event, Footprint, Kind, World};

const REMEMBERED_TALK: usize = 64;
/// Enough to trace a line that has scrolled a screen or two.
const TRAIL_BYTES: usize = 3 << 10;
/// About what the description of a room comes to.
const USUAL_REPLY_BYTES: u16 = 384;

pub(crate) struct Session {
    pub connected_at: u64,
    pub last_active: u64,
    /// What `it` means.
    pub it: ObjectId,
    pub typing: Option<Box<Typing>>,
    /// Oldest first.
    pub undo: Vec<Undo>,
    pub trail: Trail,
    /// The latest speech and pages, which looking around does not push out.
    pub talk: VecDeque<Rc<Text>>,
    pub address: Option<IpAddr>,
}

impl Session {
    pub fn new(now: u64) -> Self {
        Self {
            connected_at: now,
            last_active: now,
            it: ObjectId::NOTHING,
            typing: None,
            undo: Vec::new(),
            trail: Trail::default(),
            talk: VecDeque::new(),
            address: None,
        }
    }

    #[inline]
    fn remember(&mut self, source: ObjectId, event: &Event) {
        let message = match event {
            Event::Message(message) => message,
            Event::Prose { prose, .. } => return self.trail.push(source, prose.as_str()),
            Event::Request { .. } => return,
        };
        self.trail.push(source, message.text.as_str());
        if matches!(message.kind, Kind::Speech | Kind::Page) {
            if self.talk.len() == REMEMBERED_TALK {
                self.talk.pop_front();
            }
            self.talk.push_back(message.text.clone());
        }
    }
}

impl World {
    /// That of the player whose turn it is.
    pub(crate) fn session(&mut self) -> Option<&mut Session> {
        self.sessions.get_mut(&self.turn.player)
    }

    pub(crate) fn remember_lines(&mut self) {
        for event in &self.events {
            if let Some(Envelope { to, source, .. }) = event.envelope()
                && source != ObjectId::NOTHING
                && let Some(session) = self.sessions.get_mut(&to)
            {
                session.remember(source, event);
            }
        }
    }
}

/// The latest lines that an object or a player sent. They are copied into two buffers that take
/// turns, since holding each line until it is old makes freeing it a cache miss.
#[derive(Default)]
pub(crate) struct Trail {
    older: Lines,
    newer: Lines,
}

#[derive(Default)]
struct Lines {
    text: String,
    /// Who sent each line or piece of prose, and its length.
    senders: Vec<(ObjectId, u32)>,
}

impl Trail {
    #[inline]
    fn push(&mut self, source: ObjectId, piece: &str) {
        if self.newer.text.len() + self.newer.senders.len() > TRAIL_BYTES {
            self.forget_older();
        }
        self.newer.text.push_str(piece);
        self.newer.senders.push((source, piece.len() as u32));
    }

    #[cold]
    fn forget_older(&mut self) {
        std::mem::swap(&mut self.older, &mut self.newer);
        self.newer.senders.clear();
        self.newer.text.clear();
        self.newer.text.shrink_to(2 * TRAIL_BYTES);
    }

    /// Notes where the next few lines will go.
    pub fn note_next(&self, footprint: &mut Footprint) {
        footprint.note_bytes(
            self.newer.text.as_bytes().as_ptr_range().end,
            USUAL_REPLY_BYTES,
        );
        footprint.note_bytes(
            self.newer.senders.as_ptr_range().end.cast(),
            size_of::<(ObjectId, u32)>() as u16,
        );
    }

    pub fn newest_first(&self) -> impl Iterator<Item = (ObjectId, &str)> {
        let pieces = [&self.newer, &self.older].into_iter().flat_map(|lines| {
            let senders = lines.senders.iter().rev();
            senders.scan(lines.text.as_str(), |rest, &(source, length)| {
                let piece;
                (*rest, piece) = rest.split_at(rest.len() - length as usize);
                Some((source, piece))
            })
        });
        pieces.flat_map(|(source, piece)| piece.lines().rev().map(move |line| (source, line)))
    }
}
