//! One session's output, and how much of it may be shown yet.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use oxlair_adventure::Findings;
use oxlair_world::{Kind, ObjectId, Preferences, Prose, Text, View, clean};
use smallvec::SmallVec;

/// With this much unsent, a session's own commands wait until its client has caught up.
const PAUSE_AT_BYTES: usize = 256 << 10;

/// With this much waiting behind a write that has not finished, the client has stopped reading.
const ABANDON_AT_BYTES: usize = 4 << 20;

const USUAL_REPLY_LINES: usize = 16;

/// What a front end shows or does, in order.
pub enum Output {
    /// Ordinary lines from the world.
    Prose(Prose),
    /// Any other line from the world.
    Message { kind: Kind, text: Rc<Text> },
    /// A line from the server itself. Unlike a message, a failed commit does not take it back.
    Notice { kind: Kind, text: Rc<Text> },
    /// The next line typed is a password, and should not be shown.
    AskPassword { prompt: &'static str },
    /// The password has been typed.
    PasswordTaken,
    /// The session now belongs to this player.
    Entered { player: ObjectId },
    /// How the player wants what follows shown. Sent on entering, and whenever it changes.
    Preferences(Preferences),
    /// The player's surroundings, if the session watches them. Sent whenever they differ.
    View(Rc<View>),
    /// What `.prove` found, for a map. Its report has been sent as lines.
    Proof(Box<Findings>),
    /// Something that the session's front end has already put in its protocol's form.
    Encoded(Box<[u8]>),
}

pub type Outputs = SmallVec<Output, 1>;

impl Output {
    pub fn notice(kind: Kind, text: &str) -> Self {
        Self::Notice {
            kind,
            text: Rc::new(clean(text).as_ref().into()),
        }
    }

    /// The line to show, if this is one.
    #[inline]
    pub fn line(&self) -> Option<(Kind, &Text)> {
        match self {
            Self::Message { kind, text } | Self::Notice { kind, text } => Some((*kind, text)),
            _ => None,
        }
    }

    #[inline(always)]
    fn weight(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Prose(prose) => prose.as_str().len(),
                Self::Encoded(bytes) => bytes.len(),
                Self::View(view) => {
                    let lists = [&view.room.things, &view.room.players, &view.inventory];
                    let named = lists.into_iter().flat_map(|list| &list.shown);
                    named.map(|it| size_of_val(it) + it.name.len()).sum()
                }
                _ => self.line().map_or(0, |(_, text)| text.as_str().len()),
            }
    }
}

pub type SharedOutbox = Rc<RefCell<Outbox>>;

/// Output moves from `fresh` to `committing` when the batch that it depends on goes to the writer,
/// and from there to `released` when that batch is durable.
#[derive(Default)]
pub struct Outbox {
    fresh: Stage,
    committing: Stage,
    released: Stage,
    pub player: Option<ObjectId>,
    /// Nothing more may be typed or added.
    pub closed: bool,
    pub abandoned: bool,
    pub watch: Option<Watch>,
    writing: bool,
    nudged: bool,
    waker: Option<Waker>,
}

/// A hash of the view that a watching session was last sent, and the state of the world that it is from.
#[derive(Default)]
pub struct Watch {
    pub sent: Option<u64>,
    pub revision: u64,
    pub is_queued: bool,
}

#[derive(Default)]
struct Stage {
    outputs: Outputs,
    bytes: usize,
    commands: usize,
    closes: bool,
    /// Whether the engine has this outbox on its list for the stage.
    listed: bool,
}

impl Stage {
    #[inline(always)]
    fn add(&mut self, mut output: Output) {
        // A client that has stopped reading must not hold much more than is weighed.
        if let (Output::Prose(prose), false) = (&mut output, self.outputs.is_empty()) {
            prose.shrink_to_fit();
        }
        if self.outputs.len() == Outputs::inline_size() {
            self.outputs.reserve(USUAL_REPLY_LINES - 1);
        }
        self.outputs.push(output);
    }

    fn absorb(&mut self, later: &mut Stage) {
        let later = std::mem::take(later);
        if self.outputs.is_empty() {
            self.outputs = later.outputs;
        } else {
            later.outputs.into_iter().for_each(|it| self.add(it));
        }
        self.bytes += later.bytes;
        self.commands += later.commands;
        self.closes |= later.closes;
    }
}

impl Outbox {
    /// True if the caller must add this outbox to its list of those with fresh output.
    pub fn list_as_fresh(&mut self) -> bool {
        !std::mem::replace(&mut self.fresh.listed, true)
    }

    #[inline(always)]
    pub fn push(&mut self, output: Output) {
        if self.closed || self.abandoned {
            return;
        }
        if self.writing && self.bytes() > ABANDON_AT_BYTES {
            self.abandoned = true;
            return self.wake();
        }
        self.fresh.bytes += output.weight();
        self.fresh.add(output);
    }

    pub fn count_command(&mut self) {
        self.fresh.commands += 1;
    }

    pub fn close(&mut self) {
        self.closed = true;
        self.fresh.closes = true;
    }

    /// True if the caller must add this outbox to its list of those that wait for the commit.
    pub fn await_commit(&mut self) -> bool {
        self.committing.absorb(&mut self.fresh);
        !std::mem::replace(&mut self.committing.listed, true)
    }

    pub fn release(&mut self) {
        self.released.absorb(&mut self.committing);
        self.wake();
    }

    /// Takes back the messages of a failed commit. A player whose own commands were in it is told,
    /// in the place of the first.
    pub fn retract(&mut self, apology: impl FnOnce(usize) -> Output) {
        let stage = &mut self.committing;
        let is_message = |output: &Output| {
            matches!(
                output,
                Output::Prose(_) | Output::Message { .. } | Output::View(_)
            )
        };
        self.watch = self.watch.take().map(|_| Watch::default());

        let first = stage.outputs.iter().position(is_message);
        stage.outputs.retain(|output| !is_message(output));
        if stage.commands > 0 {
            let place = first.unwrap_or(stage.outputs.len());
            stage.outputs.insert(place, apology(stage.commands));
        }
        stage.bytes = stage.outputs.iter().map(Output::weight).sum();
    }

    pub fn poll_released(&mut self, context: &Context<'_>) -> Poll<Option<Outputs>> {
        let nudged = std::mem::take(&mut self.nudged);
        self.writing = nudged || !self.released.outputs.is_empty();
        if self.writing {
            let was_full = self.is_full();
            let outputs = std::mem::take(&mut self.released.outputs);
            self.released.bytes = 0;
            if was_full {
                self.wake();
            }
            Poll::Ready(Some(outputs))
        } else if self.released.closes {
            Poll::Ready(None)
        } else {
            self.wake_later(context);
            Poll::Pending
        }
    }

    pub fn bytes(&self) -> usize {
        self.fresh.bytes + self.committing.bytes + self.released.bytes
    }

    pub fn is_full(&self) -> bool {
        self.bytes() > PAUSE_AT_BYTES
    }

    pub fn nudge(&mut self) {
        self.nudged = true;
        self.wake();
    }

    /// Both halves of a session run in one task, so one waker serves them.
    pub fn wake_later(&mut self, context: &Context<'_>) {
        match &mut self.waker {
            Some(waker) => waker.clone_from(context.waker()),
            None => self.waker = Some(context.waker().clone()),
        }
    }

    fn wake(&self) {
        if let Some(waker) = &self.waker {
            waker.wake_by_ref();
        }
    }
}
