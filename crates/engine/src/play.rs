//! A session's commands: pacing them, and marking their replies.

use std::time::Instant;

use oxlair_world::{Kind, MAX_LINE_BYTES, ObjectId, Request, World};

use crate::engine::is_due;
use crate::input::{Input, Source};
use crate::outbox::Output;
use crate::pace::{Allowance, Turn};
use crate::session::Session;

pub const DISCONNECTED: &str = "*** Disconnected ***";
pub const STOPPING: &str = "The server is stopping.";

/// What a session keeps from one command to the next, before login as well as after.
pub struct Conversation<'a, S> {
    session: &'a Session,
    source: S,
    prefix: Option<Box<str>>,
    suffix: Option<Box<str>>,
    turn: Turn,
    allowance: Allowance,
}

impl<'a, S: Source> Conversation<'a, S> {
    pub fn new(session: &'a Session, source: S) -> Self {
        Self {
            session,
            source,
            prefix: None,
            suffix: None,
            turn: Turn::default(),
            allowance: Allowance::new(Instant::now()),
        }
    }

    pub fn session(&self) -> &'a Session {
        self.session
    }

    /// The next input, when it is this session's turn. None once the session is over.
    pub async fn next_input(&mut self) -> Option<Input> {
        let input = self.source.next().await?;
        self.turn.share().await;
        self.session.room_for_output().await;
        self.session.engine.room_in_backlog().await;
        (!self.session.is_closed()).then_some(input)
    }

    /// Deals with `OUTPUTPREFIX` and `OUTPUTSUFFIX`, and says whether the line was one of them.
    pub fn set_marker(&mut self, line: &str) -> bool {
        let line = line.trim();
        let (word, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let marker = if word.eq_ignore_ascii_case("OUTPUTPREFIX") {
            &mut self.prefix
        } else if word.eq_ignore_ascii_case("OUTPUTSUFFIX") {
            &mut self.suffix
        } else {
            return false;
        };
        *marker = (!text.is_empty()).then(|| text.trim_start().into());
        true
    }

    pub fn begin_reply(&self) {
        if let Some(prefix) = &self.prefix {
            self.session.tell(Kind::Listing, prefix);
        }
    }

    pub fn end_reply(&self) {
        if let Some(suffix) = &self.suffix {
            self.session.tell(Kind::Listing, suffix);
        }
    }

    pub fn refuse_long_line(&self) {
        let text = format!("That line was longer than {MAX_LINE_BYTES} bytes, so it was ignored.");
        self.session.tell(Kind::Error, &text);
    }

    /// Counts one command against the session's rate, and waits if it has run ahead.
    pub async fn pay(&mut self) {
        let rate = self.session.engine.command_rate();
        self.turn.pay(&mut self.allowance, rate).await;
    }

    /// Ends the turn after work that the engine did not time, such as a command before login.
    pub fn end_turn(&mut self) {
        self.turn.end();
    }

    /// Answers from the world before login, and is charged for the time as a command would be.
    pub fn list(&mut self, look: impl FnOnce(&World) -> Vec<String>) {
        let Session { engine, outbox, .. } = self.session;
        engine.take_turn(&mut self.turn, |state| {
            for line in look(&state.world) {
                state.push(outbox, Output::notice(Kind::Listing, &line));
            }
        });
    }

    /// Runs the commands of a session that has entered the world, until either end stops.
    pub async fn play(&mut self) {
        while let Some(input) = self.next_input().await {
            let Some(player) = self.session.player() else {
                return;
            };
            let was_typing = self.session.engine.read(|world| world.is_typing(player));
            if !was_typing && matches!(&input, Input::Line(line) if self.set_marker(line)) {
                continue;
            }
            if !was_typing {
                self.begin_reply();
            }
            let queued = self.session.outbox.borrow().bytes();
            let requests = self.perform(player, input);
            let was_answered = self.session.outbox.borrow().bytes() != queued;
            let mut leaves = false;
            for request in requests {
                leaves |= matches!(request, Request::Quit | Request::Shutdown);
                // Boxed, so that rare work does not enlarge every connection's task.
                Box::pin(self.session.grant(player, request)).await;
            }
            // A whole program is one command: it has one reply, and its lines are not counted.
            let is_typing = self.session.engine.read(|world| world.is_typing(player));
            if !is_typing {
                self.end_reply();
            }
            if leaves {
                return;
            }
            if was_answered || !is_typing {
                self.pay().await;
            }
        }
    }

    fn perform(&mut self, player: ObjectId, input: Input) -> Vec<Request> {
        let (text, is_click) = match input {
            Input::Line(line) => (line, false),
            Input::Click(command) => (command, true),
            Input::TooLong => {
                let engine = &self.session.engine;
                engine.with_state(|state| state.world.note_lost_line(player));
                self.refuse_long_line();
                return Vec::new();
            }
        };
        let Session {
            engine,
            outbox,
            footprint,
            has_just_played,
        } = self.session;
        has_just_played.set(true);
        let (requests, hooks_wait) = engine.take_turn(&mut self.turn, |state| {
            state.count_command(outbox);
            let ((), requests) = state.run(|world| match is_click {
                true => world.perform_click(player, &text),
                false => world.perform(player, &text),
            });
            footprint.set(state.footprint(player));
            (requests, is_due(state))
        });
        if hooks_wait {
            self.turn.end();
        }
        requests
    }
}
