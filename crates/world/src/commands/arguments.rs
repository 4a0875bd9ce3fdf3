//! The things, classes and values that built-in commands are given.

use compact_str::CompactString;
use oxlair_diagnostic::{FileId, Span, nearest};
use oxlair_lang::syntax::unquote;
use oxlair_lang::{ClassId, Holder, ObjectId, Outcome, Types, Value};

use super::{Typed, first_word};
use crate::World;
use crate::db::lower;
use crate::event::{refuse, sentence};
use crate::play::{Match, echo};
use crate::rules::Names;

/// `TARGET.NAME REST`
pub(super) struct Dotted<'a> {
    pub target: &'a str,
    /// In lower case.
    pub name: CompactString,
    pub rest: &'a str,
}

impl<'a> Typed<'a> {
    pub(super) fn dotted(&self) -> Outcome<Dotted<'a>> {
        // The dot in "St. Ives" is followed by a space.
        let mut dots = self.rest.match_indices('.').map(|(at, _)| at);
        let Some(dot) = dots
            .find(|&at| at > 0 && self.rest[at + 1..].starts_with(|c: char| c != ' ' && c != '.'))
        else {
            return self.misused();
        };
        let (name, rest) = first_word(&self.rest[dot + 1..]);
        Ok(Dotted {
            target: self.rest[..dot].trim(),
            name: lower(name),
            rest,
        })
    }

    /// Nothing or `1` is on, and `0` is off.
    pub(super) fn switch(&self, word: &str) -> Outcome<bool> {
        match word {
            "" | "1" => Ok(true),
            "0" => Ok(false),
            _ => self.misused(),
        }
    }
}

impl World {
    /// Both sides of `A to B`, at the first "to" where both make sense.
    pub(super) fn both_sides<A, B>(
        &mut self,
        typed: &Typed,
        left: fn(&mut Self, &str) -> Outcome<A>,
        right: fn(&mut Self, &str) -> Outcome<B>,
    ) -> Outcome<(A, B)> {
        let mut first_problem = None;
        for (at, word) in typed
            .rest
            .to_ascii_lowercase()
            .match_indices(" to ")
            .take(8)
        {
            let (before, after) = (
                typed.rest[..at].trim(),
                typed.rest[at + word.len()..].trim(),
            );
            match left(self, before).and_then(|left| Ok((left, right(self, after)?))) {
                Ok(both) => return Ok(both),
                Err(problem) => drop(first_problem.get_or_insert(problem)),
            }
        }
        first_problem.map_or_else(|| typed.misused(), Err)
    }

    /// Handles, `#n`, `@key`, `me`, `here`, or the name of a player anywhere.
    pub(crate) fn thing(&mut self, text: &str) -> Outcome<ObjectId> {
        if text.starts_with(['#', '@']) {
            return self.object_by_address(text).map_or_else(
                || {
                    refuse(format!(
                        "There is no object {}.",
                        echo(text).trim_matches('"')
                    ))
                },
                Ok,
            );
        }
        match (self.match_for_player(text), self.db.player_named(text)) {
            (Match::Found(object), _) | (_, Some(object)) => Ok(object),
            (Match::Ambiguous(objects), _) => refuse(self.ask_which(&objects)),
            _ if self.class_by_address(text).is_some() => refuse(format!(
                "{} is a class, and this needs an object.",
                echo(text)
            )),
            _ => refuse(format!("You see no {} here.", echo(text))),
        }
    }

    pub(super) fn class(&mut self, text: &str) -> Outcome<ClassId> {
        if let Some(class) = self.class_by_address(text) {
            return Ok(class);
        }
        let near = nearest(
            text.trim_start_matches('&'),
            self.db.classes().map(|(_, class)| &class.name),
        );
        let hint = near.map_or_else(
            || "Type .findclass for a list.".to_owned(),
            |near| format!("Did you mean {near}?"),
        );
        refuse(format!("There is no class {}. {hint}", echo(text)))
    }

    /// A thing or a class.
    pub(super) fn target(&mut self, text: &str) -> Outcome<Holder> {
        if text.starts_with('&') {
            return self.class(text).map(Holder::Class);
        }
        let Some(class) = self.db.class_named(text).map(Holder::Class) else {
            return self.thing(text).map(Holder::Object);
        };
        let objects = match self.match_for_player(text) {
            Match::Found(object) => vec![object],
            Match::Ambiguous(objects) => objects,
            Match::None | Match::Fail => return Ok(class),
        };
        let numbers: Vec<_> = objects.iter().take(5).map(ObjectId::to_string).collect();
        let (text, class, numbers) = (echo(text), self.db.spelling(class), numbers.join(" or "));
        refuse(format!(
            "{text} is both a class and a thing here. Write {class} for the class, or {numbers} for the thing."
        ))
    }

    /// A target that the builder may change.
    pub(super) fn own_target(&mut self, text: &str) -> Outcome<Holder> {
        let holder = self.target(text)?;
        self.check_may_change(self.turn.player, holder)
            .map(|()| holder)
    }

    /// `TARGET.NAME` and nothing more, of a target that the builder may change.
    pub(super) fn own_member(&mut self, typed: &Typed) -> Outcome<(Holder, CompactString)> {
        match typed.dotted()? {
            Dotted {
                target,
                name,
                rest: "",
            } => Ok((self.own_target(target)?, name)),
            _ => typed.misused(),
        }
    }

    pub(super) fn own_thing(&mut self, text: &str) -> Outcome<ObjectId> {
        let thing = self.thing(text)?;
        self.check_may_change(self.turn.player, Holder::Object(thing))
            .map(|()| thing)
    }

    pub(super) fn own_class(&mut self, text: &str) -> Outcome<ClassId> {
        let class = self.class(text)?;
        self.check_may_change(self.turn.player, Holder::Class(class))
            .map(|()| class)
    }

    /// By name, wherever they are; or `me` or `#n`.
    pub(super) fn player(&mut self, text: &str) -> Outcome<ObjectId> {
        let named = match text.eq_ignore_ascii_case("me") {
            true => Some(self.turn.player),
            false => self
                .db
                .player_named(text)
                .or_else(|| self.object_by_address(text)),
        };
        named
            .filter(|&player| self.db.is_player(player))
            .map_or_else(|| refuse(format!("There is no player {}.", echo(text))), Ok)
    }

    /// A string is the text itself, unless all of it is in quotes. The rest is as in programs.
    pub(super) fn value_of_type(&mut self, text: &str, types: Types) -> Outcome<Value> {
        let is_source = text.starts_with(|c: char| c.is_ascii_digit() || "#$-[{\"".contains(c));
        let value = match types {
            Types::STRING => return Ok(unquote(text).as_deref().unwrap_or(text).into()),
            _ if text.is_empty() => return Ok(types.empty_value()),
            Types::OBJECT if !is_source => self.thing(text)?.into(),
            Types::CLASS if !is_source => Value::from(self.class(text)?),
            Types::NUMBER | Types::FLOAT
                if !is_source && !["me", "here"].contains(&text) && !text.starts_with('&') =>
            {
                return refuse(format!("{} is not a number.", echo(text)));
            }
            _ => self.typed_constant(text)?,
        };
        value.convert(types)
    }

    fn typed_constant(&mut self, text: &str) -> Outcome<Value> {
        let whole = Span::new(FileId::default(), 0..text.len());
        let value = self.constant(text, whole, Names::Near(self.turn.player, None));
        value.or_else(|errors| {
            refuse(format!(
                "That value cannot be read: {}",
                sentence(&errors[0].message)
            ))
        })
    }
}
