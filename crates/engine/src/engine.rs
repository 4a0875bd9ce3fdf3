//! The running world, and the tasks that keep it going between commands.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

use oxlair_store::{Folder, Occasion, Store};
use oxlair_world::{Refusal, World};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::{Mutex, Notify, SetOnce};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::timeout;

use crate::pace::{Rate, Turn};
use crate::passwords::Passwords;
use crate::play::STOPPING;
use crate::proofs::Proofs;
use crate::saver::{Report, Saver};
use crate::session::Session;
use crate::state::{State, Statistics, unix_ms};

/// Timers follow the wall clock, which can jump, so a long wait is made in stages.
const LONGEST_NAP: Duration = Duration::from_secs(60);

/// How long stopping waits for the last hooks, and then for clients to take their last lines.
const PARTING_TIME: Duration = Duration::from_secs(2);

pub(crate) const NOT_SAVED: &str =
    "The world cannot be saved at the moment, so nothing was changed.";

pub struct Options {
    pub passwords: Passwords,
    /// How fast one session may send commands; None for no limit.
    pub command_rate: Option<Rate>,
}

/// A handle to the running world.
#[derive(Clone)]
pub struct Engine(Rc<Shared>);

struct Shared {
    state: RefCell<State>,
    options: Options,
    /// Something has run, so a round of turns needs ending.
    stirred: Notify,
    dispatched: Notify,
    /// When the clock task means to wake, and how to wake it sooner.
    alarm_at: Cell<u64>,
    alarm: Notify,
    stop_requested: SetOnce<()>,
    listener: Cell<Option<JoinHandle<()>>>,
    backing_up: Mutex<()>,
    proofs: Proofs,
}

impl Engine {
    /// Starts the world's tasks. Without a store, the world is gone when the engine stops.
    pub fn start(world: World, store: Option<Store>, options: Options) -> Self {
        let folder = store.as_ref().map(|store| store.folder().clone());
        let (saver, reports) = store.map(Saver::start).unzip();
        let last_backup = folder.as_ref().and_then(Folder::last_scheduled_backup);
        let mut state = State::new(world, saver, folder);
        state.statistics.last_backup = last_backup;
        let engine = Self(Rc::new(Shared {
            state: RefCell::new(state),
            options,
            stirred: Notify::new(),
            dispatched: Notify::new(),
            alarm_at: Cell::new(0),
            alarm: Notify::new(),
            stop_requested: SetOnce::new(),
            listener: Cell::new(None),
            backing_up: Mutex::new(()),
            proofs: Proofs::default(),
        }));
        spawn_local(engine.clone().end_rounds());
        spawn_local(engine.clone().keep_time());
        let listener = reports.map(|reports| spawn_local(engine.clone().hear_saver(reports)));
        engine.0.listener.set(listener);
        engine
    }

    pub fn open_session(&self) -> Session {
        Session::open(self.clone())
    }

    /// Looks at the world. What it sees may not be durable yet, so show it through a session.
    pub fn read<T>(&self, look: impl FnOnce(&World) -> T) -> T {
        look(&self.0.state.borrow().world)
    }

    /// Changes the world, and returns once the change is durable or has been undone.
    pub async fn change<T, E: From<Refusal>>(
        &self,
        action: impl FnOnce(&mut World) -> Result<T, E>,
    ) -> Result<T, E> {
        let result = self.change_now(action)?;
        if self.durable().await {
            Ok(result)
        } else {
            Err(Refusal(NOT_SAVED.into()).into())
        }
    }

    pub(crate) fn change_now<T, E: From<Refusal>>(
        &self,
        action: impl FnOnce(&mut World) -> Result<T, E>,
    ) -> Result<T, E> {
        self.with_state(|state| {
            if state.statistics.read_only || state.stopping {
                return Err(Refusal(NOT_SAVED.into()).into());
            }
            state.run(action).0
        })
    }

    /// Waits for everything changed so far, and says whether it reached the disk.
    pub async fn durable(&self) -> bool {
        self.with_state(State::when_durable).await == Ok(true)
    }

    /// None for a scratch world.
    pub fn folder(&self) -> Option<Folder> {
        self.0.state.borrow().folder.clone()
    }

    /// Adds a line to the record of what wizards have done.
    pub fn audit(&self, line: &str) {
        crate::state::audit(self.folder().as_ref(), line);
    }

    pub fn passwords(&self) -> &Passwords {
        &self.0.options.passwords
    }

    pub fn statistics(&self) -> Statistics {
        self.0.state.borrow().statistics.clone()
    }

    /// Writes a checked backup on another thread, and keeps only the newest `keep` scheduled ones.
    pub async fn back_up(&self, occasion: Occasion, keep: usize) -> Result<PathBuf, Refusal> {
        let Some(folder) = self.folder() else {
            let reason = "This is a scratch world, which has no folder for backups.";
            return Err(Refusal(reason.into()));
        };
        let _one_at_a_time = self.0.backing_up.lock().await;
        self.durable().await;
        let outcome = tokio::task::spawn_blocking(move || {
            let path = folder.back_up(occasion)?;
            folder.rotate_backups(keep).map(|()| path)
        });
        let outcome = outcome.await.expect("a backup does not panic");
        let statistics = &mut self.0.state.borrow_mut().statistics;
        match outcome {
            Ok(path) => {
                tracing::info!(file = %path.display(), "backup written and checked");
                statistics.last_backup = Some(SystemTime::now());
                Ok(path)
            }
            Err(error) => {
                tracing::error!(%error, "backup failed");
                statistics.failed_backups += 1;
                Err(Refusal(format!("The backup failed: {error}.")))
            }
        }
    }

    pub fn request_stop(&self) {
        let _ = self.0.stop_requested.set(());
    }

    pub fn is_stopping(&self) -> bool {
        self.0.stop_requested.initialized() || self.0.state.borrow().stopping
    }

    pub async fn stop_requested(&self) {
        self.0.stop_requested.wait().await;
    }

    /// Says goodbye to everybody, saves, and closes the store.
    pub async fn stop(&self) {
        self.with_state(|state| {
            state.stopping = true;
            state.close_all(STOPPING);
        });
        let _ = timeout(PARTING_TIME, self.catch_up()).await;
        self.durable().await;
        let everybody_gone = self.until(|state| state.statistics.sessions == 0);
        let _ = timeout(PARTING_TIME, everybody_gone).await;
        self.durable().await;
        self.0.state.borrow_mut().saver = None;
        if let Some(listener) = self.0.listener.take() {
            let _ = listener.await;
        }
    }

    /// Waits until no timer or hook is due.
    pub async fn catch_up(&self) {
        self.until(|state| !is_due(state)).await;
    }

    pub(crate) fn proofs(&self) -> &Proofs {
        &self.0.proofs
    }

    pub(crate) fn command_rate(&self) -> Option<Rate> {
        self.0.options.command_rate
    }

    /// The one way to the state for anything that may need saving or showing afterwards.
    pub(crate) fn with_state<T>(&self, action: impl FnOnce(&mut State) -> T) -> T {
        self.0.stirred.notify_one();
        action(&mut self.0.state.borrow_mut())
    }

    /// Runs one task's piece of work, and charges it for the time.
    pub(crate) fn take_turn<T>(&self, turn: &mut Turn, work: impl FnOnce(&mut State) -> T) -> T {
        self.with_state(|state| {
            let start = Instant::now();
            let result = work(state);
            let time = start.elapsed();
            state.charge(time);
            turn.charge(time);
            result
        })
    }

    pub(crate) async fn room_in_backlog(&self) {
        self.until(|state| !state.is_backlogged()).await;
    }

    pub(crate) async fn until(&self, condition: impl Fn(&State) -> bool) {
        while !condition(&self.0.state.borrow()) {
            Box::pin(self.0.dispatched.notified()).await;
        }
    }

    /// This task is woken by the first command of a round, and so queues behind every session that
    /// was ready with it. That is what gathers a round into one commit, and one write per client.
    async fn end_rounds(self) {
        loop {
            self.0.stirred.notified().await;
            self.gather_crowd().await;
            self.0.state.borrow_mut().dispatch();
            if next_wake(&self.0.state.borrow()) < self.0.alarm_at.get() {
                self.0.alarm.notify_one();
            }
            self.0.dispatched.notify_waiters();
            if self.0.state.borrow().owes_views() {
                tokio::task::yield_now().await;
                self.0.stirred.notify_one();
            }
        }
    }

    /// Takes in further rounds while a crowd is talking, so that each listener is written to once.
    async fn gather_crowd(&self) {
        let mut rounds = 1;
        while self.0.state.borrow().is_crowd_talking(rounds) {
            tokio::task::yield_now().await;
            rounds += 1;
        }
    }

    async fn hear_saver(self, mut reports: UnboundedReceiver<Report>) {
        while let Some(report) = reports.recv().await {
            self.with_state(|state| state.hear(report));
        }
    }

    async fn keep_time(self) {
        let mut turn = Turn::default();
        loop {
            self.room_in_backlog().await;
            let wake_at = next_wake(&self.0.state.borrow());
            self.0.alarm_at.set(wake_at);
            let wait = Duration::from_millis(wake_at.saturating_sub(unix_ms()));
            if wait.is_zero() {
                self.take_turn(&mut turn, |state| state.run(World::run_background));
                turn.share().await;
            } else {
                let _ = timeout(wait.min(LONGEST_NAP), self.0.alarm.notified()).await;
            }
        }
    }
}

/// A timer is used up even if it fails, so none runs while it could only fail.
fn next_wake(state: &State) -> u64 {
    let wake = state.world.next_wake();
    wake.filter(|_| !state.statistics.read_only)
        .unwrap_or(u64::MAX)
}

pub(crate) fn is_due(state: &State) -> bool {
    let wake_at = next_wake(state);
    wake_at != u64::MAX && wake_at <= unix_ms()
}
