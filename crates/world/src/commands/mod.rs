//! The built-in commands. They always win over verbs, so no room can capture a player's speech
//! or keep them from leaving.

mod arguments;
mod classes;
mod debugging;
mod editor;
mod find;
mod headers;
mod moderation;
mod objects;
mod oversight;
mod player;
mod preferences;
mod programs;
mod properties;
mod sharing;
mod show;
mod table;
mod undo;
mod wizard;
mod workshop;

use std::sync::LazyLock;

use compact_str::CompactString;
use hashbrown::HashMap;
use oxlair_diagnostic::nearest;
use oxlair_lang::{ObjectId, Outcome};

pub use editor::MAX_TYPED_AREA_BYTES;
pub(crate) use editor::Typing;
pub use find::Search;
pub(crate) use headers::function_header;
pub(crate) use oversight::Costs;
pub(crate) use table::COMMANDS;
pub(crate) use undo::Undo;

use crate::World;
use crate::db::lower;
use crate::event::refuse;
use crate::play::echo;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Player,
    Builder,
    Wizard,
}

pub(crate) struct BuiltIn {
    /// It starts with the command's name.
    pub usage: &'static str,
    pub aliases: &'static [&'static str],
    pub rank: Rank,
    pub help: &'static str,
    can_be_undone: bool,
    run: fn(&mut World, &Typed) -> Outcome<()>,
}

impl BuiltIn {
    pub fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }

    pub fn called(word: &str) -> Option<&'static Self> {
        static BY_NAME: LazyLock<HashMap<CompactString, &BuiltIn>> = LazyLock::new(|| {
            let names = |command: &'static BuiltIn| {
                let names = command.aliases.iter().copied().chain([command.name()]);
                names.map(move |name| (lower(name), command))
            };
            COMMANDS.iter().flat_map(names).collect()
        });
        BY_NAME.get(&lower(word)).copied()
    }
}

/// One use of a built-in command.
pub(crate) struct Typed<'a> {
    pub player: ObjectId,
    /// What followed the command's name, trimmed.
    pub rest: &'a str,
    usage: &'static str,
}

impl<'a> Typed<'a> {
    pub fn misused<T>(&self) -> Outcome<T> {
        refuse(format!("Usage: {}", self.usage))
    }

    pub fn required(&self) -> Outcome<&'a str> {
        if self.rest.is_empty() {
            self.misused()
        } else {
            Ok(self.rest)
        }
    }

    pub fn nothing_more(&self) -> Outcome<()> {
        if self.rest.is_empty() {
            Ok(())
        } else {
            self.misused()
        }
    }
}

/// The first word, and the rest trimmed.
pub(crate) fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

impl World {
    pub(crate) fn rank(&self, player: ObjectId) -> Rank {
        match (self.db.is_wizard(player), self.db.is_builder(player)) {
            (true, _) => Rank::Wizard,
            (_, true) => Rank::Builder,
            _ => Rank::Player,
        }
    }

    pub(crate) fn check_rank(&self, needed: Rank, what: &str) -> Outcome<()> {
        match needed {
            _ if self.rank(self.turn.player) >= needed => Ok(()),
            Rank::Wizard => refuse(format!("Only a wizard can {what}.")),
            _ => refuse(format!(
                "Only a builder can {what}. A wizard can make you one."
            )),
        }
    }

    pub(crate) fn built_in_or_verb(&mut self, line: &str) -> Outcome<()> {
        let (word, rest) = match line.split_at_checked(1) {
            Some((sign @ (":" | "\""), rest)) => (sign, rest.trim()),
            _ => first_word(line),
        };
        match BuiltIn::called(word) {
            Some(command) => self.run_built_in(command, line, rest),
            None if word.starts_with('.') => {
                let near = self.respelled(word).or_else(|| {
                    nearest(word, COMMANDS.iter().map(BuiltIn::name)).map(str::to_owned)
                });
                let hint = near.map_or_else(
                    || "Type \"help commands\" for a list.".to_owned(),
                    |near| format!("Did you mean {near}?"),
                );
                refuse(format!("There is no command {}. {hint}", echo(word)))
            }
            None => self.dispatch(line),
        }
    }

    fn begin_built_in<'a>(&self, command: &BuiltIn, rest: &'a str) -> Outcome<Typed<'a>> {
        if command.rank > Rank::Player {
            self.check_rank(command.rank, &format!("use {}", command.name()))?;
        }
        Ok(Typed {
            player: self.turn.player,
            rest,
            usage: command.usage,
        })
    }

    fn run_built_in(&mut self, command: &BuiltIn, line: &str, rest: &str) -> Outcome<()> {
        let typed = self.begin_built_in(command, rest)?;
        let recorded = match command.rank == Rank::Wizard && command.usage.contains("PASSWORD") {
            true => &format!("{} {}", command.name(), first_word(rest).0),
            false => line,
        };
        self.audited(recorded, command.rank, |world| {
            match command.can_be_undone {
                true => world.undoably(line, |world| (command.run)(world, &typed)),
                false => (command.run)(world, &typed),
            }
        })
    }
}
