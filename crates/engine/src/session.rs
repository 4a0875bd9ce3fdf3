//! One client's place in the engine, whatever protocol it speaks.

use std::cell::Cell;
use std::future::poll_fn;
use std::net::IpAddr;
use std::pin::Pin;
use std::task::Poll;

use oxlair_world::{Footprint, Kind, ObjectId, Refusal, World};

use crate::engine::Engine;
use crate::outbox::{Output, Outputs, SharedOutbox};
use crate::play::STOPPING;

/// Dropping a session disconnects its player.
pub struct Session {
    pub(crate) engine: Engine,
    pub(crate) outbox: SharedOutbox,
    pub(crate) footprint: Cell<Footprint>,
    /// Then it wakes next to write the reply, and its memory is still at hand.
    pub(crate) has_just_played: Cell<bool>,
}

impl Session {
    pub(crate) fn open(engine: Engine) -> Self {
        let outbox = SharedOutbox::default();
        engine.with_state(|state| {
            state.add_session(&outbox);
            if state.stopping {
                state.close(&outbox, Some(STOPPING));
            }
        });
        Self {
            engine,
            outbox,
            footprint: Cell::default(),
            has_just_played: Cell::default(),
        }
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn player(&self) -> Option<ObjectId> {
        self.outbox.borrow().player
    }

    pub fn is_closed(&self) -> bool {
        self.outbox.borrow().closed
    }

    /// Drives a client's two halves in this task. `talk` takes its input, and the session closes
    /// when that ends. `write` sends it [`Self::outputs`] until they end. Returns when `write` does,
    /// or when the client has fallen too far behind.
    pub async fn attend(
        &self,
        talk: Pin<&mut impl Future<Output = ()>>,
        mut write: Pin<&mut impl Future<Output = ()>>,
    ) {
        let mut talk = Some(talk);
        poll_fn(|context| {
            // This arrives while the system is busy reading the socket.
            if !self.has_just_played.take() {
                self.footprint.get().prefetch();
            }
            if let Some(talking) = &mut talk
                && talking.as_mut().poll(context).is_ready()
            {
                talk = None;
                self.close(None);
            }
            if self.outbox.borrow().abandoned {
                tracing::info!("dropped a client that had stopped reading");
                return Poll::Ready(());
            }
            write.as_mut().poll(context)
        })
        .await;
    }

    /// All that may be shown now, to be sent in one write. None once the session has closed.
    pub async fn outputs(&self) -> Option<Outputs> {
        poll_fn(|context| self.outbox.borrow_mut().poll_released(context)).await
    }

    /// Makes [`Self::outputs`] return even with nothing, for a protocol with bytes of its own to send.
    pub fn nudge(&self) {
        self.outbox.borrow_mut().nudge();
    }

    /// Queues something behind all that the session has been told so far.
    pub fn send(&self, output: Output) {
        self.engine
            .with_state(|state| state.push(&self.outbox, output));
    }

    pub fn tell(&self, kind: Kind, text: &str) {
        self.send(Output::notice(kind, text));
    }

    pub fn refuse(&self, refusal: &Refusal) {
        self.tell(Kind::Error, &refusal.0);
    }

    /// Connects the player, whose right to it the caller has checked.
    pub fn enter(&self, player: ObjectId) {
        if !self.is_closed() {
            self.engine
                .with_state(|state| state.enter(&self.outbox, player));
        }
    }

    /// Lets wizards see, and ban, where the session's player is connected from.
    pub fn note_address(&self, address: IpAddr) {
        if let Some(player) = self.player() {
            self.engine
                .with_state(|state| state.world.note_address(player, address));
        }
    }

    /// Starts or stops [`Output::View`]. Starting again sends the present view again.
    pub fn watch_view(&self, on: bool) {
        self.engine
            .with_state(|state| state.watch(&self.outbox, on));
    }

    /// Makes a guest, who lasts until they disconnect. [`Self::enter`] must follow without a wait.
    pub fn create_guest(&self) -> Result<ObjectId, Refusal> {
        self.engine.change_now(World::create_guest)
    }

    /// Ends the session after what it has been told so far, and after `reason` if there is one.
    pub fn close(&self, reason: Option<&str>) {
        self.engine
            .with_state(|state| state.close(&self.outbox, reason));
    }

    /// Waits until the client has taken enough of its output for another command to be worthwhile.
    pub async fn room_for_output(&self) {
        poll_fn(|context| {
            let mut outbox = self.outbox.borrow_mut();
            if !outbox.is_full() {
                return Poll::Ready(());
            }
            outbox.wake_later(context);
            Poll::Pending
        })
        .await;
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.engine
            .with_state(|state| state.remove_session(&self.outbox));
    }
}
