//! The world of one case, with a clock that moves only when it is told to.

use std::path::Path;
use std::time::Duration;

use oxlair_engine::DISCONNECTED;
use oxlair_store::{Folder, Store};
use oxlair_world::{Event, Kind, ObjectId, Refusal, Request, Settings, World, Write};
use tempfile::TempDir;

use crate::Reader;
use crate::compare::Received;
use crate::script::{Action, Case, Step, label};

const SEED: u64 = 1990;

/// Noon, UTC, on 2 May 1990.
const START_UNIX_MS: u64 = 641_649_600_000;

/// Timers may set timers for ever, so a very long `@wait` has to stop somewhere.
const MAX_BACKGROUND_TURNS: usize = 1_000_000;

pub struct Stage<'a> {
    path: &'a Path,
    read: Reader,
    world: World,
    settings: Settings,
    disk: Option<(Store, TempDir)>,
    /// What was saved before there was a disk.
    unstored: Vec<Write>,
    now: u64,
    cast: Vec<Actor>,
    received: Vec<Received>,
    errors: usize,
}

struct Actor {
    label: String,
    player: ObjectId,
    is_connected: bool,
}

impl<'a> Stage<'a> {
    pub fn set(path: &'a Path, read: Reader, case: &Case) -> Result<Self, String> {
        let settings = case.settings()?;
        let mut world = match case.is_minimal {
            true => World::minimal(settings.clone(), SEED),
            false => World::starter(settings.clone(), SEED),
        };
        world.set_time(START_UNIX_MS);
        let mut stage = Self {
            path,
            read,
            world,
            settings,
            disk: None,
            unstored: Vec::new(),
            now: START_UNIX_MS,
            cast: Vec::new(),
            received: Vec::new(),
            errors: 0,
        };
        stage.connect("wizard")?;
        stage.settle(Duration::ZERO)?;
        Ok(stage)
    }

    pub fn run(&mut self, step: &Step) -> Result<Vec<Received>, String> {
        self.received.clear();
        self.errors = 0;
        let mut wait = Duration::ZERO;
        match &step.action {
            Action::Type { who, lines } => self.type_lines(who, lines)?,
            Action::Join { name, is_builder } => self.join(name, *is_builder)?,
            Action::Connect(who) => self.connect(who)?,
            Action::Disconnect(who) => self.disconnect(self.connected(who)?),
            Action::Wait(time) => wait = *time,
            Action::Load { file, who } => self.load(file, who)?,
        }
        self.settle(wait)?;
        if step.expected.is_none() && self.errors > 0 {
            let lines = self.received.iter();
            let lines = lines.map(|line| format!("\n  + {}: {}", line.who, line.text));
            return Err(format!("set-up failed{}", lines.collect::<String>()));
        }
        Ok(std::mem::take(&mut self.received))
    }

    /// From here on, the world is stored and read back after every change.
    pub fn move_to_disk(&mut self) -> Result<(), String> {
        if self.disk.is_some() {
            return Ok(());
        }
        let disk = store(&std::mem::take(&mut self.unstored));
        self.disk = Some(disk.map_err(|error| error.to_string())?);
        self.reload()
    }

    /// A last reload finds any change that the world never marked for saving.
    pub fn finish(mut self) -> Result<(), String> {
        self.reload()
    }

    fn type_lines(&mut self, who: &str, lines: &[String]) -> Result<(), String> {
        for line in lines {
            self.world.perform(self.connected(who)?, line);
            self.settle(Duration::ZERO)?;
        }
        Ok(())
    }

    fn join(&mut self, name: &str, is_builder: bool) -> Result<(), String> {
        let player = self.world.create_player(name, None).map_err(|it| it.0)?;
        if is_builder {
            self.world.make_builder(player).map_err(|it| it.0)?;
        }
        self.connect(&label(name))
    }

    fn connect(&mut self, who: &str) -> Result<(), String> {
        if !self.cast.iter().any(|actor| actor.label == who) {
            self.cast.push(Actor {
                label: who.into(),
                player: self.world.find_player(who).ok_or_else(|| unknown(who))?,
                is_connected: false,
            });
        }
        for actor in self.cast.iter_mut().filter(|actor| actor.label == who) {
            actor.is_connected = true;
            self.world.connect(actor.player);
        }
        Ok(())
    }

    fn disconnect(&mut self, player: ObjectId) {
        self.world.disconnect(player);
        for actor in &mut self.cast {
            actor.is_connected &= actor.player != player;
        }
    }

    fn connected(&self, who: &str) -> Result<ObjectId, String> {
        match self.cast.iter().find(|actor| actor.label == who) {
            Some(actor) if actor.is_connected => Ok(actor.player),
            Some(_) => Err(format!(
                "{who} is not connected; `@connect {who}` brings them back"
            )),
            None => Err(unknown(who)),
        }
    }

    fn load(&mut self, file: &str, who: &str) -> Result<(), String> {
        let path = self.path.with_file_name(file);
        let text = (self.read)(&path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();

        let player = self.connected(who)?;
        for line in oxlair_engine::upload(&name, &text) {
            self.world.perform(player, &line);
        }
        Ok(())
    }

    /// Lets `wait` pass, running hooks and timers as they fall due, and then saves.
    fn settle(&mut self, wait: Duration) -> Result<(), String> {
        let wait = u64::try_from(wait.as_millis()).unwrap_or(u64::MAX);
        let until = self.now.saturating_add(wait).min(i64::MAX as u64);
        for _ in 0..MAX_BACKGROUND_TURNS {
            self.listen();
            let wake = self.world.next_wake().filter(|&wake| wake <= until);
            self.now = wake.map_or(until, |wake| wake.max(self.now));
            self.world.set_time(self.now);
            if wake.is_none() {
                return self.save();
            }
            self.world.run_background();
        }
        Err(format!(
            "timers and hooks were still running after {MAX_BACKGROUND_TURNS} turns"
        ))
    }

    fn listen(&mut self) {
        let events: Vec<_> = self.world.drain_events().collect();
        for event in events {
            match event {
                Event::Request { player, request } => self.grant(player, *request),
                lines => {
                    for message in lines.into_messages() {
                        self.errors += usize::from(matches!(message.kind, Kind::Error));
                        self.receive(message.to, message.text.as_str());
                    }
                }
            }
        }
    }

    /// There is no server here, so what is asked of one is shown instead.
    fn grant(&mut self, player: ObjectId, request: Request) {
        match request {
            Request::Quit => {
                self.receive(player, DISCONNECTED);
                self.disconnect(player);
                self.listen();
            }
            Request::Dump => self.receive(player, "[the server writes a backup]"),
            Request::Shutdown => self.receive(player, "[the server stops]"),
            Request::ChangePassword { .. } | Request::SetPassword { .. } => {
                self.receive(player, "[the server changes the password]");
            }
            Request::Boot { player, reason } => {
                if self
                    .cast
                    .iter()
                    .any(|actor| actor.player == player && actor.is_connected)
                {
                    self.receive(player, &reason);
                    self.grant(player, Request::Quit);
                }
            }
            Request::ShowAudit { .. } => self.receive(player, "[the server shows the audit log]"),
            Request::Prove { room } => {
                let copy = self.world.replica().into_world();
                let copy = copy.map_err(|damage| Refusal(damage.to_string()));
                match copy.and_then(|world| oxlair_adventure::prove(world, room, player)) {
                    Ok(findings) => {
                        (findings.lines.iter()).for_each(|it| self.receive(player, &it.1))
                    }
                    Err(refusal) => self.receive(player, &refusal.0),
                }
            }
            Request::SearchOn(search) => {
                let mut rest = Some(search);
                while let Some(search) = rest {
                    rest = self.world.search_on(player, search);
                }
                self.listen();
            }
            Request::Audit(_) | Request::ApplyPreferences => {}
        }
    }

    fn receive(&mut self, player: ObjectId, text: &str) {
        let actor = self.cast.iter().find(|actor| actor.player == player);
        self.received.push(Received {
            who: actor.map_or_else(|| player.to_string(), |actor| actor.label.clone()),
            text: text.into(),
        });
    }

    fn save(&mut self) -> Result<(), String> {
        if !self.world.has_unsaved() {
            return Ok(());
        }
        let Some((store, _)) = &mut self.disk else {
            let batch = self.world.take_batch();
            self.unstored.extend(batch);
            self.world.batch_saved();
            return Ok(());
        };
        store.save(&mut self.world).map_err(|it| it.to_string())?;
        self.reload()
    }

    fn reload(&mut self) -> Result<(), String> {
        let Some((store, _)) = &mut self.disk else {
            return Ok(());
        };
        let stored = store.reload(self.settings.clone(), SEED);
        self.world
            .adopt_stored(stored.map_err(|error| error.to_string())?)
            .map_err(|how| format!("the world on disk differs from the one in memory\n{how}"))
    }
}

fn store(writes: &[Write]) -> Result<(Store, TempDir), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let store = Store::scratch(Folder::new(folder.path()).lock()?, writes)?;
    Ok((store, folder))
}

fn unknown(who: &str) -> String {
    format!("nobody is called {who}; `@player {who}` or `@builder {who}` makes them")
}
