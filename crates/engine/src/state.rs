//! The world and its listeners, and the rule that nobody sees a change before it is on disk.

use std::cell::RefMut;
use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

use oxlair_store::Folder;
use oxlair_world::{Event, Footprint, Kind, Message, ObjectId, Request, View, World};
use rustc_hash::FxHashMap;
use tokio::sync::oneshot;

use crate::ROUND;
use crate::outbox::{Outbox, Output, SharedOutbox, Watch};
use crate::play::DISCONNECTED;
use crate::saver::{Report, Saver};

/// While one commit is under way, this much of the world's time may pile up behind it. That bounds
/// the undo record and the held replies when the disk is slow.
const MAX_BACKLOG: Duration = Duration::from_millis(100);

/// A crowd's lines are held for more to join them only until the world has worked this long.
const GATHERING_TIME: Duration = Duration::from_millis(1);

/// A view runs a builder's code, so a crowd's views are spread over rounds of at most this long.
const VIEW_TIME: Duration = Duration::from_millis(1);

#[derive(Clone, Debug, Default)]
pub struct Statistics {
    pub sessions: usize,
    pub players: usize,
    pub commands: u64,
    pub world_time: Duration,
    pub commits: u64,
    pub commit_time: Duration,
    pub failed_commits: u64,
    pub failed_backups: u64,
    pub last_backup: Option<SystemTime>,
    /// A commit has failed, and no write has succeeded since.
    pub read_only: bool,
}

/// Those who wait for the same batch to become durable.
#[derive(Default)]
struct Waiting {
    outboxes: Vec<SharedOutbox>,
    callers: Vec<oneshot::Sender<bool>>,
    /// How many commands they have run, and how long all the work took.
    commands: usize,
    time: Duration,
}

pub struct State {
    pub world: World,
    /// None for a scratch world, and once the engine has stopped.
    pub saver: Option<Saver>,
    pub folder: Option<Folder>,
    pub statistics: Statistics,
    pub stopping: bool,
    players: FxHashMap<ObjectId, SharedOutbox>,
    sessions: FxHashMap<usize, SharedOutbox>,
    fresh: Waiting,
    committing: Waiting,
    commit_under_way: bool,
    backlog: Duration,
    /// Goes up whenever anybody's view may have changed.
    revision: u64,
    stale_views: VecDeque<SharedOutbox>,
    /// Keyed at random, so that no builder can make two views that look the same to it.
    view_hasher: RandomState,
}

pub fn unix_ms() -> u64 {
    let since_epoch = SystemTime::UNIX_EPOCH.elapsed();
    since_epoch.map_or(0, |time| time.as_millis() as u64)
}

impl State {
    pub fn new(world: World, saver: Option<Saver>, folder: Option<Folder>) -> Self {
        Self {
            world,
            saver,
            folder,
            statistics: Statistics::default(),
            stopping: false,
            players: FxHashMap::default(),
            sessions: FxHashMap::default(),
            fresh: Waiting::default(),
            committing: Waiting::default(),
            commit_under_way: false,
            backlog: Duration::ZERO,
            revision: 1,
            stale_views: VecDeque::new(),
            view_hasher: RandomState::new(),
        }
    }

    /// Runs something in the world and sends its messages on their way. Returns what it asked of
    /// the server too.
    pub fn run<T>(&mut self, action: impl FnOnce(&mut World) -> T) -> (T, Vec<Request>) {
        let _guard = AbortOnPanic;
        self.world.set_time(unix_ms());
        let result = action(&mut self.world);
        let requests = self.deliver();
        self.revision += u64::from(self.world.has_unsaved());
        (result, requests)
    }

    fn deliver(&mut self) -> Vec<Request> {
        let mut requests = Vec::new();
        for event in self.world.drain_events() {
            let (to, output) = match event {
                Event::Message(Message { to, kind, text, .. }) => {
                    (to, Output::Message { kind, text })
                }
                Event::Prose { to, prose, .. } => (to, Output::Prose(prose)),
                Event::Request { request, .. } => {
                    match *request {
                        Request::Audit(line) => audit(self.folder.as_ref(), &line),
                        request => requests.push(request),
                    }
                    continue;
                }
            };
            if let Some(outbox) = self.players.get(&to) {
                self.fresh.open(outbox).push(output);
            }
        }
        requests
    }

    pub fn charge(&mut self, time: Duration) {
        self.statistics.world_time += time;
        self.backlog += time;
        self.fresh.time += time;
    }

    /// Whether this many rounds have been busy, and have reached more listeners than had a command.
    /// Changes need no gathering, since they wait for a commit anyway.
    pub fn is_crowd_talking(&self, rounds: usize) -> bool {
        let Waiting {
            outboxes,
            commands,
            time,
            ..
        } = &self.fresh;
        (rounds * ROUND / 2..outboxes.len()).contains(commands)
            && *time < GATHERING_TIME
            && !self.world.has_unsaved()
    }

    pub fn is_backlogged(&self) -> bool {
        self.commit_under_way && self.backlog > MAX_BACKLOG
    }

    pub fn push(&mut self, outbox: &SharedOutbox, output: Output) {
        self.fresh.open(outbox).push(output);
    }

    pub fn count_command(&mut self, outbox: &SharedOutbox) {
        self.statistics.commands += 1;
        self.fresh.commands += 1;
        self.fresh.open(outbox).count_command();
    }

    /// Answers whether everything changed so far reached the disk.
    pub fn when_durable(&mut self) -> oneshot::Receiver<bool> {
        let (sender, receiver) = oneshot::channel();
        self.fresh.callers.push(sender);
        receiver
    }

    pub fn add_session(&mut self, outbox: &SharedOutbox) {
        self.sessions.insert(key(outbox), outbox.clone());
        self.statistics.sessions = self.sessions.len();
    }

    pub fn remove_session(&mut self, outbox: &SharedOutbox) {
        self.close(outbox, None);
        self.sessions.remove(&key(outbox));
        self.statistics.sessions = self.sessions.len();
    }

    pub fn outbox_of(&self, player: ObjectId) -> Option<SharedOutbox> {
        self.players.get(&player).cloned()
    }

    pub fn footprint(&self, player: ObjectId) -> Footprint {
        let mut footprint = self.world.footprint(player);
        if let Some(outbox) = self.players.get(&player) {
            footprint.note(outbox);
            footprint.note(&**outbox);
        }
        footprint
    }

    /// Gives the session to the player, who loses any other that they had.
    pub fn enter(&mut self, outbox: &SharedOutbox, player: ObjectId) {
        if let Some(old) = self.outbox_of(player) {
            old.borrow_mut().player = None;
            self.close(&old, Some("You have connected from somewhere else."));
        }
        self.players.insert(player, outbox.clone());
        self.statistics.players = self.players.len();
        outbox.borrow_mut().player = Some(player);
        self.push(outbox, Output::Entered { player });
        self.push(outbox, Output::Preferences(self.world.preferences(player)));
        self.revision += 1;
        self.run(|world| world.connect(player));
    }

    /// Ends a session once its client has been sent what it is owed.
    pub fn close(&mut self, outbox: &SharedOutbox, reason: Option<&str>) {
        let player = outbox.borrow_mut().player.take();
        if let Some(player) = player {
            self.players.remove(&player);
            self.statistics.players = self.players.len();
            self.revision += 1;
            self.run(|world| world.disconnect(player));
        }
        if let Some(reason) = reason {
            self.push(outbox, Output::notice(Kind::Plain, reason));
            self.push(outbox, Output::notice(Kind::Listing, DISCONNECTED));
        }
        self.fresh.open(outbox).close();
    }

    pub fn watch(&mut self, outbox: &SharedOutbox, on: bool) {
        self.fresh.open(outbox).watch = on.then(Watch::default);
    }

    /// Only those who have just acted or been told something are looked at, so idle players and
    /// quiet rooms cost nothing.
    fn refresh_views(&mut self) {
        for outbox in &self.fresh.outboxes {
            if let Some(watch) = &mut outbox.borrow_mut().watch
                && watch.revision != self.revision
                && !std::mem::replace(&mut watch.is_queued, true)
            {
                self.stale_views.push_back(outbox.clone());
            }
        }
        let mut start = None;
        while let Some(outbox) = self.stale_views.pop_front() {
            let start = *start.get_or_insert_with(Instant::now);
            let view = self.new_view(&mut outbox.borrow_mut());
            if let Some(view) = view {
                self.push(&outbox, Output::View(view));
            }
            if start.elapsed() > VIEW_TIME {
                break;
            }
        }
    }

    fn new_view(&mut self, outbox: &mut Outbox) -> Option<Rc<View>> {
        let watch = outbox.watch.as_mut()?;
        watch.is_queued = false;
        let view = self.world.view(outbox.player?);
        watch.revision = self.revision;
        let hash = self.view_hasher.hash_one(&view);
        (watch.sent.replace(hash) != Some(hash)).then(|| view.into())
    }

    /// Whether another round is needed to finish with the views, and could.
    pub fn owes_views(&self) -> bool {
        !self.stale_views.is_empty() && !self.commit_under_way
    }

    pub fn close_all(&mut self, reason: &str) {
        let outboxes: Vec<_> = self.sessions.values().cloned().collect();
        // Nobody is listening first, or each would hear every other leave.
        self.players.clear();
        for outbox in outboxes {
            self.close(&outbox, Some(reason));
        }
    }

    /// Ends a round of turns: starts a commit if none is under way, and releases what may be seen.
    pub fn dispatch(&mut self) {
        let _guard = AbortOnPanic;
        if self.world.has_unsaved() {
            if self.commit_under_way {
                return;
            }
            if self.statistics.read_only {
                // Only the server's own bookkeeping gets this far, such as removing a guest.
                self.world.discard_unsaved();
            } else {
                self.start_commit();
            }
        }
        self.refresh_views();
        self.join_commit();
        if !self.commit_under_way {
            self.release(true);
        }
    }

    fn start_commit(&mut self) {
        let batch = self.world.take_batch();
        self.backlog = Duration::ZERO;
        match &self.saver {
            Some(saver) => {
                saver.send(batch);
                self.commit_under_way = true;
            }
            None => self.world.batch_saved(),
        }
    }

    fn join_commit(&mut self) {
        for outbox in self.fresh.outboxes.drain(..) {
            if outbox.borrow_mut().await_commit() {
                self.committing.outboxes.push(outbox);
            }
        }
        self.committing.callers.append(&mut self.fresh.callers);
        (self.fresh.commands, self.fresh.time) = Default::default();
    }

    fn release(&mut self, saved: bool) {
        self.commit_under_way = false;
        for outbox in self.committing.outboxes.drain(..) {
            outbox.borrow_mut().release();
        }
        for caller in self.committing.callers.drain(..) {
            let _ = caller.send(saved);
        }
    }

    pub fn hear(&mut self, report: Report) {
        let _guard = AbortOnPanic;
        match report {
            Report::Saved { took, batch } => {
                drop(batch);
                self.statistics.commits += 1;
                self.statistics.commit_time += took;
                self.world.batch_saved();
                self.release(true);
            }
            Report::Failed(error) => {
                tracing::error!(%error, "a commit failed; changes are refused until a write succeeds");
                self.statistics.failed_commits += 1;
                self.undo_unsaved();
            }
            Report::Recovered => {
                tracing::info!("the world can be saved again");
                self.set_read_only(false);
            }
        }
    }

    fn undo_unsaved(&mut self) {
        self.world.discard_unsaved();
        self.set_read_only(true);
        self.join_commit();
        for outbox in &self.committing.outboxes {
            outbox.borrow_mut().retract(apology);
        }
        self.release(false);

        let is_gone = |player: &&ObjectId| !self.world.exists(**player);
        let gone: Vec<_> = self.players.keys().filter(is_gone).copied().collect();
        for player in gone {
            let outbox = self.players[&player].clone();
            self.close(&outbox, Some("Your character could not be saved."));
        }
    }

    fn set_read_only(&mut self, on: bool) {
        self.statistics.read_only = on;
        self.world.set_read_only(on);
    }
}

impl Waiting {
    /// Lists the outbox as one with something new, and lends it.
    #[inline]
    fn open<'a>(&mut self, shared: &'a SharedOutbox) -> RefMut<'a, Outbox> {
        let mut outbox = shared.borrow_mut();
        if outbox.list_as_fresh() {
            self.outboxes.push(shared.clone());
        }
        outbox
    }
}

/// Written before the change is saved, so that a crash can add a line but never lose one.
pub fn audit(folder: Option<&Folder>, line: &str) {
    if let Some(Err(error)) = folder.map(|folder| folder.audit(line)) {
        tracing::error!(%error, "cannot write the audit log");
    }
}

fn key(outbox: &SharedOutbox) -> usize {
    Rc::as_ptr(outbox).addr()
}

fn apology(commands: usize) -> Output {
    let lost = match commands {
        1 => "your last command was".to_owned(),
        _ => format!("your last {commands} commands were"),
    };
    let text = format!("The world could not be saved, so {lost} undone. Please try again later.");
    Output::notice(Kind::Error, &text)
}

/// The runtime would catch a panic and carry on, and half a command would then be saved. What is
/// on disk is always whole, so stopping is the safe thing to do.
struct AbortOnPanic;

impl Drop for AbortOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            std::process::abort();
        }
    }
}
