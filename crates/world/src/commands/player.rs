//! What every player can do.

use std::rc::Rc;

use oxlair_lang::{Holder, ObjectId, Outcome, Text};

use super::{Typed, first_word};
use crate::event::refuse;
use crate::rules::attributed;
use crate::{Event, Kind, Request, World};

/// Every command that the player types is offered to each of them.
const MAX_FEATURES: usize = 32;
const TRACED_LINES: usize = 10;

pub(super) fn say(world: &mut World, typed: &Typed) -> Outcome<()> {
    world.check_may_speak(None)?;
    let (player, words) = (typed.player, typed.required()?);
    let quoting =
        |opening: &[&str]| Text::from([opening, &[", \"", words, "\""]].concat().concat());
    world.send(player, player, Kind::Speech, quoting(&["You say"]).into());
    let line = quoting(&[world.db.name(player), " says"]);
    world.sound(
        player,
        world.db.location(player),
        line,
        &Rc::new(words.into()),
        "say",
    );
    Ok(())
}

pub(super) fn pose(world: &mut World, typed: &Typed) -> Outcome<()> {
    world.check_may_speak(None)?;
    let (player, words) = (typed.player, Rc::new(Text::from(typed.required()?)));
    let line = attributed(world.db.name(player), &words);
    world.send(player, player, Kind::Speech, line.clone().into());
    world.sound(player, world.db.location(player), line, &words, "pose");
    Ok(())
}

pub(super) fn page(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (name, words) = first_word(typed.rest);
    if words.is_empty() {
        return typed.misused();
    }
    let (from, to) = (typed.player, world.player(name)?);
    world.check_may_speak(Some(to))?;
    if !world.db.is_connected(to) {
        return refuse(format!("{} is not connected.", world.db.name(to)));
    }
    for (listener, line) in [
        (from, format!("You page {}, \"{words}\"", world.db.name(to))),
        (to, format!("{} pages, \"{words}\"", world.db.name(from))),
    ] {
        world.send(listener, from, Kind::Page, Rc::new(line.into()));
    }
    Ok(())
}

pub(super) fn home(world: &mut World, typed: &Typed) -> Outcome<()> {
    typed.nothing_more()?;
    world.reply("You go home.");
    world.send_home(typed.player, ObjectId::NOTHING)?;
    world.show_arrivals_apart();
    Ok(())
}

pub(super) fn sethome(world: &mut World, typed: &Typed) -> Outcome<()> {
    let home = match typed.rest {
        "none" => None,
        "" => Some(world.db.location(typed.player)),
        place => Some(world.thing(place)?),
    };
    let start = world.start_room();
    if let Some(place) = home.filter(|&place| place != start) {
        if !world.is_open_to(typed.player, place) {
            return refuse("Your home must be a place that is public, or yours.");
        }
        world.check_fits(typed.player, place)?;
    }
    world
        .db
        .update_account(typed.player, |account| account.home = home);
    world.reply(format!(
        "Your home is now {}.",
        world.db.name(home.unwrap_or(start))
    ));
    Ok(())
}

pub(super) fn who(world: &mut World, _: &Typed) -> Outcome<()> {
    world.reply_listing(world.who());
    Ok(())
}

impl World {
    pub(crate) fn request(&mut self, request: Request) -> Outcome<()> {
        self.events.push(Event::Request {
            player: self.turn.player,
            request: request.into(),
        });
        Ok(())
    }
}

pub(super) fn quit(world: &mut World, typed: &Typed) -> Outcome<()> {
    typed.nothing_more()?;
    world.request(Request::Quit)
}

pub(super) fn password(world: &mut World, typed: &Typed) -> Outcome<()> {
    match first_word(typed.rest) {
        (_, "") => typed.misused(),
        (old, new) => world.request(Request::ChangePassword {
            old: old.into(),
            new: new.into(),
        }),
    }
}

pub(super) fn sweep(world: &mut World, typed: &Typed) -> Outcome<()> {
    typed.nothing_more()?;
    let db = &world.db;
    let listeners = db.earshot(db.location(typed.player)).into_iter();
    let lines: Vec<_> = listeners
        .filter(|&listener| listener != typed.player || db.has_heard_hook(listener))
        .map(|listener| match db.has_heard_hook(listener) {
            true => format!(
                "  {}, a listening program of {}",
                db.label(listener),
                db.name(db.object(listener).owner)
            ),
            false => format!("  {}, a player", db.label(listener)),
        })
        .collect();
    world.reply(if lines.is_empty() {
        "Nothing else can hear you."
    } else {
        "These can hear you:"
    });
    world.reply_listing(lines);
    Ok(())
}

pub(super) fn whence(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (db, wanted) = (&world.db, typed.rest.to_lowercase());
    let recent = world
        .sessions
        .get(&typed.player)
        .into_iter()
        .flat_map(|session| session.trail.newest_first());
    let traced = recent
        .filter(|(_, line)| line.to_lowercase().contains(&wanted))
        .take(TRACED_LINES);
    let mut lines: Vec<_> = traced
        .map(|(source, line)| {
            let owner = db.owner_of(Holder::Object(source));
            let source = match db.exists(source) {
                true if owner == source => db.label(source),
                true => format!("{}, owned by {}", db.label(source), db.name(owner)),
                false => format!("{source}, since recycled"),
            };
            format!("From {source}: {line}")
        })
        .collect();
    if lines.is_empty() {
        return refuse("No object has sent you such a line lately.");
    }
    lines.reverse();
    lines.into_iter().for_each(|line| world.reply(line));
    Ok(())
}

pub(super) fn feature(world: &mut World, typed: &Typed) -> Outcome<()> {
    let mut features: Vec<_> = world.features(typed.player).collect();
    if typed.rest.is_empty() {
        let lines: Vec<_> = features
            .iter()
            .map(|&feature| format!("  {}", world.db.label(feature)))
            .collect();
        world.reply(if lines.is_empty() {
            "You have no features."
        } else {
            "Your features:"
        });
        world.reply_listing(lines);
        return Ok(());
    }
    let (text, is_adding) = typed
        .rest
        .strip_suffix(" 0")
        .map_or((typed.rest, true), |text| (text.trim(), false));
    let chosen = features
        .iter()
        .copied()
        .find(|&feature| world.db.name(feature).eq_ignore_ascii_case(text));
    let thing = chosen.map_or_else(|| world.thing(text), Ok)?;
    features.retain(|&feature| feature != thing);
    if is_adding {
        // A feature's verbs can be used from anywhere, which a private lever's owner has not agreed to.
        if !world.is_open_to(typed.player, thing) {
            return refuse("A feature must be public, or yours.");
        }
        if features.len() == MAX_FEATURES {
            return refuse(format!(
                "You cannot have more than {MAX_FEATURES} features."
            ));
        }
        features.push(thing);
    }
    world
        .db
        .update_account(typed.player, |account| account.features = features);
    let state = if is_adding { "now" } else { "no longer" };
    world.reply(format!(
        "The verbs of {} {state} go with you.",
        world.db.label(thing)
    ));
    Ok(())
}
