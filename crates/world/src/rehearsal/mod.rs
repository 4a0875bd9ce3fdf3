//! A private copy of a world with one new player in it, where any command can be tried in any
//! state and then undone. Commands run as they do for anybody: no rule is repeated here.

mod arrival;
mod attempts;
mod differences;
mod doubts;
mod menu;
mod numbering;
mod races;
mod request;
mod scope;
mod state;
mod synonyms;
mod trial;
mod watch;
mod wording;

use std::cell::RefCell;

use hashbrown::{HashMap, HashSet};
use oxlair_lang::{Holder, ObjectId};

pub use attempts::{Action, Attempt, Attempts};
pub use differences::Difference;
pub use menu::Menu;
pub use races::{Race, Tempo};
pub use request::Replica;
pub(crate) use request::prove;
pub use scope::{Listing, ProgramNumber, UnseenRoom};
pub use state::Content;
pub use synonyms::Synonyms;
pub use trial::{Failure, Take, Trial};
pub(crate) use watch::{Ended, Watch};

use self::wording::Wording;
use crate::db::{Change, Counter, ProgramId};
use crate::{Part, Refusal, World};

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
    unsure_start: Option<&'static str>,
    /// Where arriving left the player.
    first_place: ObjectId,
    /// Whether arriving won the game, if it ended it.
    first_ending: Option<bool>,
    wording: Wording,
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
            first_ending: None,
            wording: Wording::default(),
            secrets: RefCell::default(),
            steps: 0,
            quota: u64::MAX,
        };
        rehearsal.marks_a_win = rehearsal.has_a_win_of_its_own();
        rehearsal.wording = Wording::of(&rehearsal);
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

    pub fn player(&self) -> ObjectId {
        self.player
    }

    pub fn first_place(&self) -> ObjectId {
        self.first_place
    }

    pub fn first_ending(&self) -> Option<bool> {
        self.first_ending
    }

    /// Why the first state is only one of those in which a game may begin.
    pub fn unsure_start(&self) -> Option<&str> {
        self.unsure_start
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
