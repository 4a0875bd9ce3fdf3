//! A private copy of a world with one new player in it, where any command can be tried in any
//! state and then undone. Commands run as they do for anybody: no rule is repeated here.

mod attempts;
mod differences;
mod doubts;
mod menu;
mod numbering;
mod races;
mod request;
mod scope;
mod state;
mod trial;
mod watch;

use std::cell::RefCell;

use hashbrown::{HashMap, HashSet};
use oxlair_lang::{ClassId, Holder, ObjectId, Outcome};

pub use attempts::{Action, Attempt, Attempts};
pub use differences::Difference;
pub use menu::Menu;
pub use races::{Race, Tempo};
pub use request::Replica;
pub(crate) use request::prove;
pub use scope::{Listing, ProgramNumber, UnseenRoom};
pub use state::Content;
pub use trial::{Failure, Take, Trial};
pub(crate) use watch::{Ended, Watch};

use crate::db::{Account, Change, Counter, ProgramId};
use crate::event::refuse;
use crate::{Part, Refusal, World};

const PLAYER_NAME: &str = "Traveller";

pub struct Rehearsal {
    world: World,
    /// The commands that menus have listed. It may be emptied, with all that is known by their numbers.
    pub attempts: Attempts,
    player: ObjectId,
    start: ObjectId,
    /// The areas under test. Without any, it is whatever the start room's owner has built by hand.
    areas: Vec<String>,
    /// Nothing is tried that would show this builder what is private to another.
    reader: Option<ObjectId>,
    /// Objects from this number on were made in play.
    first_created: u32,
    /// How many timers are pending at the start.
    first_timers: usize,
    tempo: Tempo,
    /// What each part that has been asked about was at the start.
    beginnings: HashMap<Part, Content>,
    /// Objects whose timers were stopped, because they belong elsewhere.
    stilled: HashSet<ObjectId>,
    entered: HashSet<ProgramId>,
    marks_a_win: bool,
    visited: HashSet<ObjectId>,
    /// What arriving left to chance or to the clock.
    unsure_start: Option<String>,
    /// Where arriving left the player.
    first_place: ObjectId,
    /// The private values that have been described, each with the number that stands for it.
    secrets: RefCell<HashMap<String, usize>>,
    /// The work done so far and the most that may be, in the steps that commands are charged.
    steps: u64,
    quota: u64,
}

/// Where a rehearsal begins, and on whose behalf.
pub struct Casting {
    pub start: ObjectId,
    /// More areas to count as under test, besides that of the start room.
    pub areas: Vec<String>,
    pub reader: Option<ObjectId>,
}

impl World {
    /// The room that an area's file gives as its `start`.
    pub fn area_start(&self, area: &str) -> Option<ObjectId> {
        let start = self.db.meta().areas.get(area)?.start?;
        self.db.exists(start).then_some(start)
    }

    /// The area whose file gives this room as its `start`.
    pub fn area_starting_in(&self, room: ObjectId) -> Option<&str> {
        let area = self.area_name(Holder::Object(room))?;
        (self.area_start(area) == Some(room)).then_some(area)
    }

    /// `#n`, `n`, `@area::key`, an area with a start, or the whole name of one object.
    pub fn find_room(&self, name: &str) -> Result<ObjectId, Refusal> {
        let addressed = ["", "#", "@"]
            .iter()
            .find_map(|sign| self.object_by_address(&format!("{sign}{name}")));
        if let Some(room) = addressed.or_else(|| self.area_start(&name.to_lowercase())) {
            return Ok(room);
        }
        let objects = self.db.objects();
        let mut named = objects.filter(|(_, object)| object.name.eq_ignore_ascii_case(name));
        match (named.next(), named.next()) {
            (Some((room, _)), None) => Ok(room),
            (Some((first, _)), Some((second, _))) => Err(Refusal(format!(
                "More than one object is called \"{name}\", such as {first} and {second}. Give its number."
            ))),
            (None, _) => Err(Refusal(format!(
                "There is no room \"{name}\". Give its #number, its @area::key or its whole name."
            ))),
        }
    }
}

impl Rehearsal {
    pub fn begin(mut world: World, casting: Casting) -> Result<Self, Refusal> {
        let Casting {
            start,
            mut areas,
            reader,
        } = casting;
        world.check_start(start)?;
        areas.extend(world.area_name(Holder::Object(start)).map(str::to_owned));
        // What a quota allows depends on all else that its owner has, which is no part of a game.
        let limits = &mut world.settings.limits;
        (limits.objects, limits.bytes, limits.timers) = (u64::MAX, u64::MAX, u64::MAX);
        world.now = 0;
        let mut rehearsal = Self {
            world,
            attempts: Attempts::default(),
            player: ObjectId::NOTHING,
            start,
            areas,
            reader,
            first_created: 0,
            first_timers: 0,
            tempo: Tempo::default(),
            beginnings: HashMap::new(),
            stilled: HashSet::new(),
            entered: HashSet::new(),
            marks_a_win: false,
            visited: HashSet::new(),
            unsure_start: None,
            first_place: start,
            secrets: RefCell::default(),
            steps: 0,
            quota: u64::MAX,
        };
        rehearsal.marks_a_win = rehearsal.has_a_win_of_its_own();
        rehearsal.clear_the_stage();
        rehearsal.admit()?;
        let timers = rehearsal.timers();
        rehearsal.first_timers = timers.len();
        rehearsal.tempo.note_timers(&timers);
        let db = &mut rehearsal.world.db;
        let first = db.counters()[Counter::Object as usize] + u64::from(numbering::NUMBERS_SKIPPED);
        db.change(Change::Counter(Counter::Object, first));
        rehearsal.first_created = first as u32;
        db.take_journal();
        Ok(rehearsal)
    }

    /// Sends the other players away, stops the timers that belong elsewhere, and starts the
    /// rest afresh, so that a proof does not depend on the moment at which it was asked for.
    fn clear_the_stage(&mut self) {
        let accounts = self.world.db.accounts();
        let mut players: Vec<_> = accounts.map(|(player, _)| player).collect();
        players.sort_unstable();
        for player in players {
            (self.world.db).update_account(player, |account| account.quotas = Default::default());
            if !self.world.db.is_inside(self.start, player) {
                let away = Change::Location(player, ObjectId::VOID);
                self.world.db.change(away);
            }
        }
        for (id, mut timer) in self.timers() {
            timer.due = timer.delay;
            let is_ours = self.is_under_test(Holder::Object(timer.object));
            if !is_ours {
                self.stilled.insert(timer.object);
            }
            let timer = is_ours.then(|| timer.into());
            self.world.db.change(Change::Timer(id, timer));
        }
    }

    fn admit(&mut self) -> Result<(), Refusal> {
        let (world, start) = (&self.world, self.start);
        let known = &world.db.meta().areas;
        let areas = self
            .areas
            .iter()
            .filter_map(|name| known.get(name.as_str()));
        let mut area = areas.min_by_key(|area| area.start != Some(start)).cloned();
        // Mail, chat and the like are not the game, and would multiply its states.
        if let Some(area) = &mut area {
            (area.features).retain(|&feature| self.is_under_test(Holder::Object(feature)));
        }
        let class = area.as_ref().and_then(|area| area.player_class);
        let class = class.filter(|&class| world.db.find_class(class).is_some());
        let class = class.unwrap_or_else(|| world.player_class());
        let name = (0..)
            .map(|marks| format!("{PLAYER_NAME}{}", "_".repeat(marks)))
            .find(|name| world.find_player(name).is_none())
            .unwrap_or_default();

        self.world.watch = Some(Box::default());
        let admit = |world: &mut World| enter(world, &name, class, start, area.as_ref());
        self.player = self.world.administer(admit)?;
        self.world.connect(self.player);
        let is_settled = self.settle();
        self.world.events.clear();
        let mut watch = self.world.watch.take().unwrap_or_default();
        if self.is_withheld(&watch) {
            return Err(Refusal(
                "Arriving there runs what is private to another builder.".into(),
            ));
        }
        self.note_entered(&watch);
        self.visited.insert(start);
        self.first_place = self.world.db.location(self.player);
        self.visited.insert(self.first_place);
        let is_lucky = std::mem::take(&mut watch.dice).turned().is_some();
        self.unsure_start = (is_lucky || watch.clock.is_some() || !is_settled).then(|| {
            "the other ways to begin: arriving in the first room depends on luck or on the time"
                .into()
        });
        Ok(())
    }

    pub fn player(&self) -> ObjectId {
        self.player
    }

    pub fn first_place(&self) -> ObjectId {
        self.first_place
    }

    /// Why the first state is only one of those in which a game may begin.
    pub fn unsure_start(&self) -> Option<&str> {
        self.unsure_start.as_deref()
    }

    /// Limits all the work from the beginning, in the steps that commands are charged.
    pub fn set_quota(&mut self, steps: u64) {
        self.quota = steps;
    }

    pub fn charge(&mut self, steps: usize) {
        self.steps += steps as u64;
    }

    /// From then on trials are cut short, and mean nothing.
    pub fn is_spent(&self) -> bool {
        self.steps > self.quota
    }
}

fn enter(
    world: &mut World,
    name: &str,
    class: ClassId,
    room: ObjectId,
    area: Option<&crate::db::Area>,
) -> Outcome<ObjectId> {
    let player = world.admit_player(name, class, room, area, Account::default())?;
    if world.db.location(player) != room {
        return refuse("That room is nested too deep to hold a player.");
    }
    Ok(player)
}
