//! What a player can see without typing, for a client's panels, map and completion.

use std::collections::BTreeSet;

use oxlair_lang::{Holder, ObjectId, Outcome, Value};
use serde::Serialize;

use crate::World;
use crate::commands::{COMMANDS, Rank};
use crate::db::{Access, Spec, Verb};
use crate::turn::Cause;

/// A panel is for a glance. `look` and `WHO` give the rest.
const MAX_LISTED: usize = 100;
const MAX_TEXT_BYTES: usize = 4000;
const MAX_VERBS: usize = 1000;

/// In a room with no `room_info()`, verbs with these names are its exits. Any other may be a secret.
const DIRECTIONS: &str =
    "north northeast east southeast south southwest west northwest up down in out";

/// Nobody asked for a view, and everybody in a room gets one, so it has a part of a command's steps.
const SHARE_OF_BUDGET: u64 = 10;

#[derive(Debug, PartialEq, Hash, Serialize)]
pub struct View {
    pub player: Named,
    pub is_builder: bool,
    pub room: Room,
    pub inventory: Listed,
}

#[derive(Debug, PartialEq, Hash, Serialize)]
pub struct Room {
    pub id: ObjectId,
    pub name: String,
    pub description: String,
    pub exits: Vec<Exit>,
    pub things: Listed,
    pub players: Listed,
}

#[derive(Debug, PartialEq, Hash, Serialize)]
pub struct Exit {
    pub name: String,
    pub to: Option<ObjectId>,
}

#[derive(Debug, PartialEq, Hash, Serialize)]
pub struct Named {
    pub id: ObjectId,
    pub name: String,
}

/// The first of some objects, and how many more there are.
#[derive(Debug, Default, PartialEq, Hash, Serialize)]
pub struct Listed {
    pub shown: Vec<Named>,
    pub more: usize,
}

impl World {
    /// It changes nothing and says nothing, whatever the room's code tries.
    pub fn view(&mut self, player: ObjectId) -> View {
        let place = self.db.location(player);
        let mut room = Room {
            id: place,
            name: self.name(place).into(),
            description: String::new(),
            exits: Vec::new(),
            things: Listed::default(),
            players: Listed::default(),
        };
        match self.ask_room(player, place) {
            Ok(Some(info)) => self.read_room_info(&info, player, &mut room),
            Ok(None) => self.list_contents(player, &mut room),
            // It may have been about to say that the room is dark.
            Err(_) => {}
        }
        View {
            player: self.named(player),
            is_builder: self.rank(player) >= Rank::Builder,
            room,
            inventory: self.listed(self.db.visible_contents(player)),
        }
    }

    /// Who is connected, by name.
    pub fn roster(&self) -> Listed {
        let mut roster = self.listed(self.sessions.keys().copied().take(MAX_LISTED));
        roster.more = self.sessions.len() - roster.shown.len();
        roster.shown.sort_by_key(|it| it.name.to_lowercase());
        roster
    }

    /// The words that may begin a command here.
    pub fn command_words(&mut self, player: ObjectId) -> BTreeSet<String> {
        let (view, rank) = (self.view(player), self.rank(player));
        let things = view.room.things.shown.iter().chain(&view.inventory.shown);
        let near = [view.room.id, player].into_iter();
        let near = near.chain(self.features(player));
        let verbs = near
            .chain(things.map(|thing| thing.id))
            .flat_map(|object| self.known_verbs(player, object));
        let names = verbs.flat_map(|verb| &verb.names).map(|name| name.as_str());
        let names: BTreeSet<_> = names.take(MAX_VERBS * MAX_LISTED).collect();
        let built_in = COMMANDS.iter().filter(|command| command.rank <= rank);
        let words = built_in.map(|command| command.name());
        let words = words.chain(names.into_iter().take(MAX_VERBS));
        words
            .filter(|word| word.len() > 1)
            .map(str::to_owned)
            .collect()
    }

    /// The verbs that take this thing and nothing else, each by its first name.
    pub fn actions(&self, player: ObjectId, thing: ObjectId) -> BTreeSet<String> {
        let is_near = self.exists(thing)
            && [player, self.db.location(player)].contains(&self.db.location(thing));
        if !is_near {
            return BTreeSet::new();
        }
        self.known_verbs(player, thing)
            .filter(|verb| verb.dobj == Spec::This && verb.preposition == "none")
            .map(|verb| verb.names[0].to_string())
            .filter(|name| name != "*")
            .take(MAX_LISTED)
            .collect()
    }

    /// Those of published classes, and the player's own. Any other may be the answer to a puzzle.
    fn known_verbs(&self, player: ObjectId, object: ObjectId) -> impl Iterator<Item = &Verb> {
        let is_known = move |holder: &Holder| match *holder {
            Holder::Class(class) if self.db.class(class).access == Access::Published => true,
            holder => self.db.owner_of(holder) == player,
        };
        let holders = self.db.lineage(Holder::Object(object)).filter(is_known);
        holders
            .filter_map(|holder| self.db.definitions(holder))
            .flat_map(|definitions| &definitions.programs)
            .map(|&id| self.db.program(id))
            .filter(|program| !program.private)
            .filter_map(|program| program.verb())
            .take(MAX_VERBS)
    }

    /// What the place's `room_info()` gives, if it has one.
    fn ask_room(&mut self, player: ObjectId, place: ObjectId) -> Outcome<Option<Value>> {
        let function = self.db.function_named(Holder::Object(place), "room_info");
        let Some(function) = function else {
            return Ok(None);
        };
        self.transact(player, Cause::Player, |world| {
            let before = world.mark();
            world
                .meter
                .refill(world.settings.limits.steps / SHARE_OF_BUDGET);
            let info = world.enter(function, place, &mut [], |frame| frame.granted = false);
            world.undo_to(before);
            Ok(Some(info?.unwrap_or_default()))
        })
    }

    /// Builders write `room_info()`, so any part of it may be missing or of the wrong type.
    fn read_room_info(&self, info: &Value, player: ObjectId, room: &mut Room) {
        let others = |key| {
            let objects = items(info, key).filter_map(|item| item.object().ok());
            self.listed(objects.filter(|&object| object != player && self.exists(object)))
        };
        let exit = |exit| {
            let to = field(exit, "to").and_then(|to| to.object().ok());
            Some(Exit {
                name: text(exit, "name")?,
                to: to.filter(|&to| self.exists(to)),
            })
        };
        if let Some(name) = text(info, "name") {
            room.name = name;
        }
        room.description = text(info, "description").unwrap_or_default();
        let exits = items(info, "exits").take(MAX_LISTED);
        room.exits = exits.filter_map(exit).collect();
        room.things = others("things");
        room.players = others("players");
    }

    fn list_contents(&self, player: ObjectId, room: &mut Room) {
        let here = || self.db.visible_contents(room.id);
        let things = self.listed(here().filter(|&it| !self.db.is_player(it)));
        let players = self.listed(here().filter(|&it| it != player && self.db.is_connected(it)));
        (room.things, room.players) = (things, players);
        let takes_nothing = |id| {
            let verb = self.db.program(id).verb();
            verb.is_some_and(|verb| (verb.dobj, verb.iobj) == (Spec::None, Spec::None))
        };
        let place = Holder::Object(room.id);
        let is_exit = |name: &&str| self.db.verbs_named(place, name).any(takes_nothing);
        let exit = |name: &str| Exit {
            name: name.into(),
            to: None,
        };
        room.exits = DIRECTIONS.split(' ').filter(is_exit).map(exit).collect();
    }

    fn named(&self, id: ObjectId) -> Named {
        let name = self.name(id).into();
        Named { id, name }
    }

    fn listed(&self, mut objects: impl Iterator<Item = ObjectId>) -> Listed {
        let first = objects.by_ref().take(MAX_LISTED);
        let mut shown: Vec<_> = first.map(|id| self.named(id)).collect();
        // Every watching client's last view is kept.
        shown.shrink_to_fit();
        Listed {
            shown,
            more: objects.count(),
        }
    }
}

fn field<'a>(map: &'a Value, key: &str) -> Option<&'a Value> {
    map.map().ok()?.get(&key.into()).ok()?
}

fn items<'a>(map: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    let list = field(map, key).and_then(|list| list.items().ok());
    list.unwrap_or_default().iter()
}

fn text(map: &Value, key: &str) -> Option<String> {
    let text = field(map, key)?.str().ok()?;
    Some(text[..text.floor_char_boundary(MAX_TEXT_BYTES)].into())
}
