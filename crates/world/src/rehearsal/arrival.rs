//! Clearing the stage, and bringing the new player onto it.

use oxlair_lang::{ClassId, Holder, ObjectId};

use super::watch::Dice;
use super::{Rehearsal, Watch};
use crate::db::{Account, Area, Change};
use crate::event::refuse;
use crate::{Part, Refusal};

const PLAYER_NAME: &str = "Traveller";
/// Of the dice, on arriving.
const MAX_FALLS: usize = 1000;

struct Newcomer {
    name: String,
    class: ClassId,
    area: Option<Area>,
}

struct Arrival {
    watch: Box<Watch>,
    /// Whether it is over, and owes nothing to the clock.
    is_certain: bool,
    /// Whether the game was won if it ended, and all that changed.
    result: (Option<bool>, Vec<(Part, Vec<u8>)>),
}

impl Rehearsal {
    /// Sends the other players away, stops the timers that belong elsewhere, and starts the
    /// rest afresh, so that a proof does not depend on the moment at which it was asked for.
    pub(super) fn clear_the_stage(&mut self) {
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

    fn newcomer(&self) -> Newcomer {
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
        Newcomer { name, class, area }
    }

    pub(super) fn admit(&mut self) -> Result<(), Refusal> {
        let (newcomer, mark) = (self.newcomer(), self.world.db.mark());
        let mut first = self.arrive(&newcomer, Dice::default())?;
        let mut is_certain = first.is_certain;
        // Luck that picks only the words of a description changes nothing.
        let (mut dice, mut falls) = (std::mem::take(&mut first.watch.dice).turned(), 1);
        while let Some(loaded) = dice.filter(|_| is_certain) {
            self.take_back_arrival(mark);
            let other = self.arrive(&newcomer, loaded)?;
            falls += 1;
            is_certain = other.is_certain && other.result == first.result && falls <= MAX_FALLS;
            dice = other.watch.dice.turned();
        }
        if falls > 1 {
            self.take_back_arrival(mark);
            self.arrive(&newcomer, Dice::default())?;
        }
        self.first_place = self.world.db.location(self.player);
        self.first_ending = first.result.0;
        self.visited.extend([self.start, self.first_place]);
        self.unsure_start = (!is_certain).then_some(
            "the other ways to begin: arriving in the first room depends on luck or on the time",
        );
        Ok(())
    }

    fn arrive(&mut self, newcomer: &Newcomer, dice: Dice) -> Result<Arrival, Refusal> {
        let (Newcomer { name, class, area }, room) = (newcomer, self.start);
        let mark = self.world.db.mark();
        self.world.watch = Some(Box::new(Watch {
            dice,
            ..Watch::default()
        }));
        self.player = self.world.administer(|world| {
            let player =
                world.admit_player(name, *class, room, area.as_ref(), Account::default())?;
            if world.db.location(player) != room {
                return refuse("That room is nested too deep to hold a player.");
            }
            Ok(player)
        })?;
        self.world.connect(self.player);
        let is_settled = self.settle();
        self.world.events.clear();
        let watch = self.world.watch.take().unwrap_or_default();
        if self.is_withheld(&watch) {
            return Err(Refusal(
                "Arriving there runs what is private to another builder.".into(),
            ));
        }
        self.note_entered(&watch);
        let changed = self.changed_parts(mark).into_iter();
        let changes = changed.map(|part| (part, self.capture(part).key()));
        Ok(Arrival {
            is_certain: is_settled && watch.clock.is_none(),
            result: (watch.endings.first().map(|it| it.won), changes.collect()),
            watch,
        })
    }

    fn take_back_arrival(&mut self, mark: usize) {
        self.world.sessions.remove(&self.player);
        self.world.db.set_connected(self.player, false);
        self.world.db.roll_back(mark);
    }
}
