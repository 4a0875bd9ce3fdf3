//! The world as its shell sees it.

use std::rc::Rc;

use hashbrown::HashMap;
use oxlair_lang::{ClassId, Flag, Meter, ObjectId, Text, clean};

use crate::background::Background;
use crate::commands::Costs;
use crate::db::{Access, Account, Change, Class, Counter, Database, Flags, Object, PropertyId};
use crate::players::PLAYER_FLAGS;
use crate::rehearsal::Watch;
use crate::saving::Saving;
use crate::session::Session;
use crate::turn::Turn;
use crate::{Event, Kind, Settings};

/// Room for a long description on one line.
pub const MAX_LINE_BYTES: usize = 16 << 10;
/// The name of `#1` in a new world.
pub(crate) const FIRST_WIZARD: &str = "wizard";
/// Those that are on in a new world.
pub(crate) const ROOT_FLAGS: [Flag; 2] = [Flag::Matchable, Flag::Accessible];

pub struct World {
    pub(crate) db: Database,
    pub(crate) settings: Settings,
    /// Unix milliseconds. It never goes back.
    pub(crate) now: u64,
    pub(crate) dice: fastrand::Rng,
    pub(crate) meter: Meter,
    pub(crate) turn: Turn,
    pub(crate) events: Vec<Event>,
    /// Those before this may be rolled back to, so later lines cannot join them.
    pub(crate) sealed_events: usize,
    pub(crate) sessions: HashMap<ObjectId, Session>,
    pub(crate) background: Background,
    pub(crate) saving: Saving,
    /// Only in a rehearsal.
    pub(crate) watch: Option<Box<Watch>>,
    pub(crate) costs: Costs,
    pub(crate) last_name: Rc<Text>,
}

impl World {
    /// The class `root`, the void, and the wizard standing in it. All of it is in the first batch.
    pub fn minimal(settings: Settings, seed: u64) -> Self {
        let (root, void, wizard) = (ClassId::ROOT, ObjectId::VOID, ObjectId::WIZARD);
        let on = |flags: &[Flag]| {
            flags
                .iter()
                .fold(Flags::default(), |all, flag| all.with(*flag, Some(true)))
        };
        let root_class = Class {
            name: "root".into(),
            parent: None,
            owner: wizard,
            access: Access::Published,
            flags: on(&ROOT_FLAGS),
            values: Default::default(),
        };
        let first_player = Object {
            flags: PLAYER_FLAGS
                .into_iter()
                .fold(on(&[Flag::Builder, Flag::Wizard]), |all, (flag, on)| {
                    all.with(flag, Some(on))
                }),
            ..Object::new(FIRST_WIZARD, root, void, wizard)
        };
        let mut db = Database::default();
        for change in [
            Change::Counter(Counter::Object, 2),
            Change::Counter(Counter::Class, 1),
            Change::Counter(Counter::Property, PropertyId::FIRST_DEFINED.0.into()),
            Change::Class(root, Some(root_class.into())),
            Change::Object(
                void,
                Some(Object::new("the void", root, ObjectId::NOTHING, wizard).into()),
            ),
            Change::Object(wizard, Some(first_player.into())),
            Change::Account(wizard, Some(Account::default().into())),
        ] {
            db.change(change);
        }
        Self::around(db, settings, seed)
    }

    pub(crate) fn around(db: Database, settings: Settings, seed: u64) -> Self {
        Self {
            db,
            settings,
            now: 0,
            dice: fastrand::Rng::with_seed(seed),
            meter: Meter::default(),
            turn: Turn::default(),
            events: Vec::new(),
            sealed_events: 0,
            sessions: HashMap::new(),
            background: Background::default(),
            saving: Saving::default(),
            watch: None,
            costs: Costs::default(),
            last_name: Rc::default(),
        }
    }

    pub fn set_time(&mut self, unix_ms: u64) {
        self.now = self.now.max(unix_ms);
    }

    pub fn exists(&self, object: ObjectId) -> bool {
        self.db.exists(object)
    }

    pub fn name(&self, object: ObjectId) -> &str {
        self.db.name(object)
    }

    pub fn location(&self, object: ObjectId) -> ObjectId {
        self.db.location(object)
    }

    /// Carries out one line that a connected player typed.
    pub fn perform(&mut self, player: ObjectId, line: &str) {
        if !self.note_activity(player, line) {
            return;
        }
        if self.is_typing(player) && self.take_typed_line(player, line) {
            return;
        }
        let line = clean(line);
        let line = line.trim();
        if !line.is_empty() {
            self.command(player, |world| world.built_in_or_verb(line));
        }
    }

    /// A link in a program's text reaches verbs only, so no click can build, speak or quit.
    pub fn perform_click(&mut self, player: ObjectId, command: &str) {
        if self.note_activity(player, command) {
            self.command(player, |world| world.dispatch(clean(command).trim()));
        }
    }

    /// Whether the line is one to act on.
    fn note_activity(&mut self, player: ObjectId, line: &str) -> bool {
        let Some(session) = self.sessions.get_mut(&player) else {
            return false;
        };
        session.last_active = self.now;
        if line.len() > MAX_LINE_BYTES {
            self.note_lost_line(player);
            let refusal = format!(
                "That line is longer than {} KiB, so it was ignored.",
                MAX_LINE_BYTES >> 10
            );
            self.notice(player, Kind::Error, refusal);
            return false;
        }
        true
    }

    /// Everything said and asked since the last call, in order.
    pub fn drain_events(&mut self) -> impl Iterator<Item = Event> + '_ {
        self.remember_lines();
        self.events.drain(..)
    }
}
