//! Players: making, ranking, listing and removing them.

use std::cmp::Reverse;

use oxlair_lang::{ClassId, Flag, Holder, ObjectId, Outcome};

use crate::db::{Account, Area, Change, Object, PropertyId};
use crate::event::{counted, refuse};
use crate::play::is_matcher_word;
use crate::turn::Cause;
use crate::{Refusal, World};

const MAX_NAME_CHARACTERS: usize = 24;
const GUEST: &str = "guest";
/// What every player starts with, whatever their class.
pub(crate) const PLAYER_FLAGS: [(Flag, bool); 3] = [
    (Flag::Player, true),
    (Flag::Matchable, true),
    (Flag::Accessible, false),
];

impl World {
    pub fn find_player(&self, name: &str) -> Option<ObjectId> {
        self.db.player_named(name)
    }

    pub fn is_wizard(&self, player: ObjectId) -> bool {
        self.db.is_wizard(player)
    }

    /// Without one, nobody can log in as this player.
    pub fn password_hash(&self, player: ObjectId) -> Option<&str> {
        self.db.account(player)?.password.as_deref()
    }

    pub fn set_password_hash(&mut self, player: ObjectId, hash: String) -> Result<(), Refusal> {
        self.administer(|world| {
            world.check_is_player(player)?;
            if world.db.account(player).is_some_and(|account| account.guest) {
                return refuse("A guest cannot have a password. Make a player of your own with: create NAME PASSWORD");
            }
            world.db.update_account(player, |account| account.password = Some(hash));
            Ok(())
        })
    }

    pub fn check_player_name(&self, name: &str) -> Result<(), Refusal> {
        Ok(self.check_name_is_free(name, ObjectId::NOTHING)?)
    }

    pub fn create_player(
        &mut self,
        name: &str,
        password: Option<String>,
    ) -> Result<ObjectId, Refusal> {
        self.administer(|world| {
            world.check_name_is_free(name, ObjectId::NOTHING)?;
            world.new_player(
                name,
                Account {
                    password,
                    ..Account::default()
                },
            )
        })
    }

    /// A player who is removed on disconnecting.
    pub fn create_guest(&mut self) -> Result<ObjectId, Refusal> {
        let mut names = (1u32..).map(|number| format!("Guest{number}"));
        let name = names
            .find(|name| self.find_player(name).is_none())
            .unwrap_or_default();
        self.administer(|world| {
            world.new_player(
                &name,
                Account {
                    guest: true,
                    ..Account::default()
                },
            )
        })
    }

    /// For a world that has just been opened, and may not have been shut down.
    pub fn remove_guests(&mut self) {
        let mut guests: Vec<_> = self
            .db
            .accounts()
            .filter(|(_, account)| account.guest)
            .map(|(guest, _)| guest)
            .collect();
        guests.sort_unstable();
        guests
            .into_iter()
            .for_each(|guest| self.remove_guest(guest));
    }

    pub fn make_builder(&mut self, player: ObjectId) -> Result<(), Refusal> {
        self.administer(|world| {
            world.check_is_player(player)?;
            world.put_flag(player, Flag::Builder, Some(true));
            Ok(())
        })
    }

    /// Whether the start room and player class that the settings name exist.
    pub fn check_settings(&self) -> Result<(), Refusal> {
        let players = &self.settings.players;
        if let Some(room) = &players.start_room
            && self.object_by_address(room).is_none()
        {
            return Err(Refusal(format!(
                "players.start_room names {room}, but this world has no such object."
            )));
        }
        if let Some(class) = &players.class
            && self.class_by_address(class).is_none()
        {
            return Err(Refusal(format!(
                "players.class names {class}, but this world has no such class."
            )));
        }
        Ok(())
    }

    pub fn who(&self) -> Vec<String> {
        let sessions = self.sessions.iter();
        let mut sessions: Vec<_> = sessions
            .map(|(&player, it)| (Reverse(it.last_active), player, it.connected_at))
            .collect();
        sessions.sort_unstable();
        // `format!` pads a character at a time, which is slow for a crowd.
        let blanks = " ".repeat(MAX_NAME_CHARACTERS);
        let pad = |width: usize, text: &str| &blanks[..width.saturating_sub(text.chars().count())];
        let row = |name: &str, on: &str, idle: &str| {
            let after_name = pad(MAX_NAME_CHARACTERS, name);
            [
                name,
                after_name,
                " ",
                pad(6, on),
                on,
                " ",
                pad(6, idle),
                idle,
            ]
            .concat()
        };
        let rows = sessions
            .iter()
            .map(|&(Reverse(active), player, connected)| {
                row(
                    self.name(player),
                    &self.since(connected),
                    &self.since(active),
                )
            });
        let total = format!("{} connected.", counted(sessions.len(), "player"));
        [row("Player", "On for", "Idle")]
            .into_iter()
            .chain(rows)
            .chain([total])
            .collect()
    }

    /// In its largest whole unit, such as `5m`.
    pub(crate) fn since(&self, then: u64) -> String {
        match self.now.saturating_sub(then) / 1000 {
            seconds @ ..60 => format!("{seconds}s"),
            seconds @ ..3600 => format!("{}m", seconds / 60),
            seconds @ ..86_400 => format!("{}h", seconds / 3600),
            seconds => format!("{}d", seconds / 86_400),
        }
    }

    /// A transaction on the operator's behalf.
    pub(crate) fn administer<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Result<T, Refusal> {
        let result = self.transact(ObjectId::WIZARD, Cause::Player, work);
        self.follow_up();
        Ok(result?)
    }

    pub(crate) fn check_is_player(&self, player: ObjectId) -> Outcome<()> {
        if self.db.is_player(player) {
            Ok(())
        } else {
            refuse(format!("{player} is not a player."))
        }
    }

    pub(crate) fn check_name_is_free(&self, name: &str, for_player: ObjectId) -> Outcome<()> {
        let is_latin = |c: char| matches!(c, '\0'..='\u{24f}' | '\u{1e00}'..='\u{1eff}');
        let lowered = name.to_lowercase();
        if !name.starts_with(char::is_alphabetic) || !oxlair_lang::syntax::is_name(name) {
            refuse("A player's name starts with a letter, and has only letters, digits and _.")
        } else if name.chars().count() > MAX_NAME_CHARACTERS {
            refuse(format!(
                "A player's name has at most {MAX_NAME_CHARACTERS} characters."
            ))
        } else if name.contains(|c: char| c.is_ascii_alphabetic()) && !name.chars().all(is_latin) {
            // A Cyrillic а would pass for a Latin one.
            refuse("A player's name cannot mix Latin letters with another script.")
        } else if is_matcher_word(&lowered)
            || lowered == "you"
            || lowered.trim_end_matches(|c: char| c.is_ascii_digit()) == GUEST
        {
            refuse(format!(
                "\"{name}\" is a reserved word. Choose another name."
            ))
        } else if self
            .db
            .player_named(name)
            .is_some_and(|other| other != for_player)
        {
            refuse(format!("There is already a player named {name}."))
        } else {
            Ok(())
        }
    }

    pub(crate) fn entrance(&self) -> Option<&Area> {
        let meta = self.db.meta();
        meta.areas.get(meta.entrance.as_ref()?)
    }

    pub(crate) fn start_room(&self) -> ObjectId {
        let chosen = self
            .settings
            .players
            .start_room
            .as_ref()
            .and_then(|room| self.object_by_address(room));
        let room = chosen.or_else(|| self.entrance()?.start);
        room.filter(|&room| self.db.exists(room))
            .unwrap_or(ObjectId::VOID)
    }

    /// Those chosen that are still open to the player, or that an area gives out.
    pub(crate) fn features(&self, player: ObjectId) -> impl Iterator<Item = ObjectId> {
        let chosen = self
            .db
            .account(player)
            .into_iter()
            .flat_map(|account| &account.features);
        let is_given = |feature| {
            self.db
                .meta()
                .areas
                .values()
                .any(|area| area.features.contains(&feature))
        };
        chosen.copied().filter(move |&feature| {
            self.db.exists(feature) && (self.is_open_to(player, feature) || is_given(feature))
        })
    }

    /// Whether the player may have it as a home or a feature.
    pub(crate) fn is_open_to(&self, player: ObjectId, object: ObjectId) -> bool {
        self.db.flag(object, Flag::Public) || self.controls(player, Holder::Object(object))
    }

    pub(crate) fn player_class(&self) -> ClassId {
        let chosen = self
            .settings
            .players
            .class
            .as_ref()
            .and_then(|class| self.class_by_address(class));
        chosen
            .or_else(|| self.entrance()?.player_class)
            .filter(|&class| self.db.find_class(class).is_some())
            .unwrap_or(ClassId::ROOT)
    }

    pub(crate) fn new_player(&mut self, name: &str, account: Account) -> Outcome<ObjectId> {
        let entrance = self.entrance().cloned();
        let builder = self.settings.players.builders && !account.guest;
        let player = self.admit_player(
            name,
            self.player_class(),
            self.start_room(),
            entrance.as_ref(),
            account,
        )?;
        self.put_flag(player, Flag::Builder, builder.then_some(true));
        Ok(player)
    }

    /// Makes a player in `room`, with what `area` gives to those who begin in it.
    pub(crate) fn admit_player(
        &mut self,
        name: &str,
        class: ClassId,
        room: ObjectId,
        area: Option<&Area>,
        mut account: Account,
    ) -> Outcome<ObjectId> {
        let player = self.add_object(Object::new(name, class, ObjectId::VOID, ObjectId::WIZARD))?;
        self.turn.player = player;
        self.turn_into_player(player);
        account.features = area.map(|area| area.features.clone()).unwrap_or_default();
        self.db
            .change(Change::Account(player, Some(account.into())));
        for &model in area.iter().flat_map(|area| &area.carry) {
            let Some(model) = self.db.find_object(model).cloned() else {
                continue;
            };
            let copy = self.add_object(Object {
                flags: model.flags,
                ..Object::new(&model.name, model.class, player, player)
            })?;
            for (property, value) in model.values.iter() {
                let is_inherited = self
                    .db
                    .find_property(*property)
                    .is_some_and(|defined| matches!(defined.holder, Holder::Class(_)));
                if is_inherited || matches!(*property, PropertyId::HANDLES | PropertyId::LOOKVERB) {
                    self.db
                        .put_value(Holder::Object(copy), *property, Some(value.clone()));
                }
            }
        }
        if self.check_fits(player, room).is_ok() {
            self.db.change(Change::Location(player, room));
        }
        Ok(player)
    }

    pub(crate) fn set_privilege(&mut self, object: ObjectId, flag: Flag, on: bool) -> Outcome<()> {
        if self.db.flag(object, flag) == on {
            return Ok(());
        }
        match (flag, on) {
            (Flag::Player, true) if object == ObjectId::VOID => {
                return refuse("The void cannot be a player.");
            }
            (Flag::Player, true) => {
                self.check_name_is_free(self.db.name(object), object)?;
                self.turn_into_player(object);
                self.db.update_account(object, |_| {});
            }
            (Flag::Player | Flag::Wizard, false) if object == ObjectId::WIZARD => {
                return refuse("#1 must stay a wizard, so that the world always has one.");
            }
            (Flag::Player, false) => {
                let owns_a_class = self.db.classes().any(|(_, class)| class.owner == object);
                if self.db.is_connected(object) || self.db.usage(object).objects > 1 || owns_a_class
                {
                    return refuse(
                        "A player who is connected, or who owns anything, must stay a player.",
                    );
                }
                [Flag::Player, Flag::Builder, Flag::Wizard]
                    .into_iter()
                    .for_each(|flag| self.put_flag(object, flag, None));
                self.db.change(Change::Account(object, None));
                self.db.change(Change::Owner(object, self.turn.player));
            }
            _ if !self.db.is_player(object) => {
                return refuse("Only a player can be a builder or a wizard.");
            }
            _ if self.db.account(object).is_some_and(|account| account.guest) && on => {
                return refuse("A guest cannot build: all that a guest owns goes when they leave.");
            }
            _ => self.put_flag(object, flag, on.then_some(true)),
        }
        Ok(())
    }

    pub(crate) fn turn_into_player(&mut self, object: ObjectId) {
        self.db.change(Change::Owner(object, object));
        for (flag, on) in PLAYER_FLAGS {
            self.put_flag(object, flag, Some(on));
        }
    }

    pub(crate) fn remove_guest(&mut self, guest: ObjectId) {
        // If the world cannot be changed now, the guest goes when it is next opened.
        let _ = self.administer(|world| world.remove_player(guest, None));
    }

    /// Removes a player who is not connected. What they own goes to `heir`, or is recycled.
    pub(crate) fn remove_player(
        &mut self,
        player: ObjectId,
        heir: Option<ObjectId>,
    ) -> Outcome<()> {
        self.meter.refill(u64::MAX);
        let keeper = heir.unwrap_or(ObjectId::WIZARD);
        let classes: Vec<_> = self
            .db
            .classes()
            .filter(|(_, class)| class.owner == player)
            .map(|(id, _)| id)
            .collect();
        for class in classes {
            self.db.update_class(class, |class| class.owner = keeper);
        }
        let carried: Vec<_> = self
            .db
            .contents(player)
            .filter(|&thing| self.db.object(thing).owner == player)
            .collect();
        let owned = match self.db.usage(player).objects as usize > carried.len() + 1 {
            true => self
                .db
                .objects()
                .filter(|(id, object)| object.owner == player && *id != player)
                .map(|(id, _)| id)
                .collect(),
            false => carried,
        };
        for thing in owned {
            match heir {
                None if !self.db.is_player(thing) && thing != ObjectId::VOID => {
                    self.destroy(thing)?
                }
                _ => self.db.change(Change::Owner(thing, keeper)),
            }
        }
        self.db.change(Change::Account(player, None));
        self.destroy(player)
    }
}
