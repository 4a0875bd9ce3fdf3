//! How each player wants the world shown, and whom they would rather not hear.

use oxlair_lang::{Holder, ObjectId, Outcome, Text};

use super::Typed;
use crate::db::Preferences;
use crate::event::refuse;
use crate::{Event, Kind, Request, World};

const WIDTHS: std::ops::RangeInclusive<u16> = 10..=1000;
const RECALLED_LINES: usize = 10;
const MAX_IGNORED: usize = 100;

impl World {
    pub fn preferences(&self, player: ObjectId) -> Preferences {
        let account = self.db.account(player);
        account
            .map(|account| account.preferences)
            .unwrap_or_default()
    }

    /// Takes back what a transaction of `actor`'s would have shown to those who are spared it. That
    /// covers whispers, channels and mail as well as speech, whoever programmed them.
    pub(crate) fn spare_listeners(&mut self, actor: ObjectId, first_event: usize) {
        // Most commands reach nobody else, and then the account need not be fetched from memory.
        let reaches_another = |event: &Event| event.envelope().is_some_and(|it| it.to != actor);
        if !self.events.iter().skip(first_event).any(reaches_another) {
            return;
        }
        let Some(account) = self.db.account(actor) else {
            return;
        };
        if (!account.muted && account.ignored_by.is_empty()) || self.db.is_wizard(actor) {
            return;
        }
        let is_spared = |event: &mut Event| {
            event.envelope().is_some_and(|message| {
                let is_muted = account.muted && !self.db.is_wizard(message.to);
                (is_muted || account.ignored_by.contains(&message.to))
                    && message.to != actor
                    && message.source != ObjectId::NOTHING
                    && message.kind != Kind::Presence
            })
        };
        self.events
            .extract_if(first_event.., is_spared)
            .for_each(drop);
    }

    /// For a player who wants arrivals brief, takes the place's description out of what they saw.
    pub(crate) fn abridge_arrival(
        &mut self,
        player: ObjectId,
        place: ObjectId,
        first_event: usize,
    ) {
        if !self.preferences(player).brief || !self.db.exists(place) {
            return;
        }
        let place = Holder::Object(place);
        let Some(property) = self.db.property_named(place, "description") else {
            return;
        };
        let Ok(description) = self.db.value(place, property).str() else {
            return;
        };
        let is_description = |event: &mut Event| match event {
            Event::Message(it) => it.to == player && it.text.as_str() == description,
            Event::Prose { to, prose, .. } if *to == player => {
                prose.remove(description);
                prose.as_str().is_empty()
            }
            _ => false,
        };
        self.events
            .extract_if(first_event.., is_description)
            .for_each(drop);
    }

    fn prefer(&mut self, change: impl FnOnce(&mut Preferences), confirmation: &str) -> Outcome<()> {
        self.db
            .update_account(self.turn.player, |account| change(&mut account.preferences));
        self.reply(confirmation);
        self.request(Request::ApplyPreferences)
    }

    fn ignored_by(&self, player: ObjectId) -> Vec<&str> {
        let accounts = self.db.accounts();
        let ignored = accounts.filter(|(_, account)| account.ignored_by.contains(&player));
        let mut names: Vec<_> = ignored.map(|(other, _)| self.db.name(other)).collect();
        names.sort_unstable();
        names
    }
}

/// Nothing is on, and `auto` is none.
fn choice(typed: &Typed) -> Outcome<Option<bool>> {
    match &*typed.rest.to_ascii_lowercase() {
        "" | "on" | "1" => Ok(Some(true)),
        "off" | "0" => Ok(Some(false)),
        "auto" => Ok(None),
        _ => typed.misused(),
    }
}

pub(super) fn screen_reader(world: &mut World, typed: &Typed) -> Outcome<()> {
    let choice = choice(typed)?;
    let confirmation = match choice {
        Some(true) => "Screen reader mode is on: no colour, no wrapping and no drawn lines.",
        Some(false) => "Screen reader mode is off.",
        None => "Screen reader mode now follows your client.",
    };
    world.prefer(|wanted| wanted.screen_reader = choice, confirmation)
}

pub(super) fn brief(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (brief, confirmation) = match choice(typed)? {
        Some(true) => (
            true,
            "Descriptions are now left out when you arrive. To see them again: brief off",
        ),
        Some(false) => (false, "Descriptions are now shown when you arrive."),
        None => return typed.misused(),
    };
    world.prefer(|wanted| wanted.brief = brief, confirmation)
}

pub(super) fn colour(world: &mut World, typed: &Typed) -> Outcome<()> {
    let choice = choice(typed)?;
    let confirmation = match choice {
        Some(true) => "Colour is on.",
        Some(false) => "Colour is off.",
        None => "Colour now follows your client.",
    };
    world.prefer(|wanted| wanted.colour = choice, confirmation)
}

pub(super) fn width(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (width, confirmation) = match (&*typed.rest.to_ascii_lowercase(), typed.rest.parse()) {
        ("auto", _) => (None, "Lines are now wrapped to your window.".into()),
        ("off" | "0", _) => (
            Some(0),
            "Lines are now left for your client to wrap.".into(),
        ),
        (_, Ok(width)) if WIDTHS.contains(&width) => (
            Some(width),
            format!("Lines are now wrapped at {width} columns."),
        ),
        (_, Ok(_)) => {
            return refuse(format!(
                "A width is from {} to {}.",
                WIDTHS.start(),
                WIDTHS.end()
            ));
        }
        _ => return typed.misused(),
    };
    world.prefer(|wanted| wanted.width = width, &confirmation)
}

pub(super) fn settings(world: &mut World, typed: &Typed) -> Outcome<()> {
    typed.nothing_more()?;
    let wanted = world.preferences(typed.player);
    let word = |choice: Option<bool>| choice.map_or("auto", |on| if on { "on" } else { "off" });
    let width = match wanted.width {
        None => "auto".into(),
        Some(0) => "off".into(),
        Some(columns) => columns.to_string(),
    };
    world.reply(format!(
        "Your settings: screenreader {}, brief {}, .colour {}, .width {width}",
        word(wanted.screen_reader),
        word(Some(wanted.brief)),
        word(wanted.colour),
    ));
    Ok(())
}

pub(super) fn recall(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (count, wanted) = match typed.rest.parse() {
        Ok(count) => (count, String::new()),
        Err(_) => (RECALLED_LINES, typed.rest.to_lowercase()),
    };
    let talk = world
        .session()
        .into_iter()
        .flat_map(|session| session.talk.iter().rev());
    let found = talk.filter(|line| line.as_str().to_lowercase().contains(&wanted));
    let lines: Vec<_> = found.take(count).cloned().collect();
    world.reply(match lines.is_empty() {
        true => "There is nothing to recall.",
        false => "You recall:",
    });
    for line in lines.iter().rev() {
        world.reply(Text::clone(line));
    }
    Ok(())
}

pub(super) fn ignore(world: &mut World, typed: &Typed) -> Outcome<()> {
    let ignored = world.ignored_by(typed.player);
    if typed.rest.is_empty() {
        let names = if ignored.is_empty() {
            "nobody".into()
        } else {
            ignored.join(", ")
        };
        world.reply(format!("You are ignoring {names}."));
        return Ok(());
    }
    if ignored.len() >= MAX_IGNORED {
        return refuse(format!(
            "You cannot ignore more than {MAX_IGNORED} players."
        ));
    }
    let other = world.player(typed.rest)?;
    if other == typed.player || world.db.is_wizard(other) {
        return refuse("You cannot ignore yourself or a wizard.");
    }
    set_ignoring(world, other, true);
    let name = world.db.name(other);
    world.reply(format!(
        "You are now ignoring {name}, who is not told. To stop: unignore {name}"
    ));
    Ok(())
}

pub(super) fn unignore(world: &mut World, typed: &Typed) -> Outcome<()> {
    let other = world.player(typed.required()?)?;
    set_ignoring(world, other, false);
    world.reply(format!("You can hear {} again.", world.db.name(other)));
    Ok(())
}

fn set_ignoring(world: &mut World, other: ObjectId, on: bool) {
    let (player, account) = (world.turn.player, world.db.account(other));
    let before = account
        .into_iter()
        .flat_map(|account| account.ignored_by.iter().copied());
    let kept = before.filter(|&listener| listener != player && world.db.exists(listener));
    let ignored_by = kept.chain(on.then_some(player)).collect();
    world
        .db
        .update_account(other, |account| account.ignored_by = ignored_by);
}
