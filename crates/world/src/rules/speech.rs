//! Sending lines, and saying who they came from.

use std::rc::Rc;

use oxlair_lang::{Flag, ObjectId, Outcome, Text, Value, fault};
use unicode_security::{GeneralSecurityProfile, skeleton};

use crate::prose::MAX_PROSE_BYTES;
use crate::turn::Cause;
use crate::{Event, Kind, Message, Prose, World};

/// A line also costs a step for each byte, so one command cannot send a player more than a
/// megabyte and get them cut off as a client that does not read.
const LINE_STEPS: usize = 12;
const LISTENER_STEPS: usize = 6;

/// A name, a space unless the text carries straight on from it, and the text.
pub(crate) fn attributed(name: &str, text: &Text) -> Text {
    let mut line = Text::with_capacity(name.len() + 1 + text.as_str().len());
    line.push_str(name);
    if !text.as_str().starts_with(['\'', '’', ',']) {
        line.push_str(" ");
    }
    line.push(text);
    line
}

/// None if the name starts with a sign, as a channel's lines do, or if the word could read as
/// another: through hidden characters, or letters of another script that look like Latin ones.
fn legible_first_word(name: &str) -> Option<&str> {
    let is_shown = |c: char| c.is_ascii() || c.identifier_allowed();
    let word = name
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .next()?;
    let is_legible = name.split(' ').next()?.chars().all(is_shown)
        && (word.is_ascii() || !skeleton(word).all(|c| c.is_ascii()));
    (is_legible && !word.is_empty()).then_some(word)
}

impl World {
    pub(crate) fn send(&mut self, to: ObjectId, source: ObjectId, kind: Kind, text: Rc<Text>) {
        self.meter.owe(LINE_STEPS + text.size());
        if self.db.is_connected(to) {
            self.events.push(Event::Message(Message {
                to,
                source,
                kind,
                text,
            }));
        }
    }

    #[inline(always)]
    fn send_prose(&mut self, to: ObjectId, source: ObjectId, line: &str) {
        self.meter.owe(LINE_STEPS + line.len());
        let is_open = self.events.len() > self.sealed_events;
        match self.events.last_mut() {
            Some(Event::Prose {
                to: listener,
                source: sender,
                prose,
            }) if is_open && (*listener, *sender) == (to, source) && prose.has_room_for(line) => {
                prose.push(line)
            }
            _ => self.begin_prose(to, source, line),
        }
    }

    #[inline(never)]
    fn begin_prose(&mut self, to: ObjectId, source: ObjectId, line: &str) {
        if self.db.is_connected(to) {
            // Among other events it is likely to stay one line.
            let capacity = if self.events.is_empty() {
                MAX_PROSE_BYTES
            } else {
                0
            };
            let prose = Prose::beginning_with(line, capacity);
            self.events.push(Event::Prose { to, source, prose });
        }
    }

    pub(crate) fn send_to_all(
        &mut self,
        listeners: impl IntoIterator<Item = ObjectId>,
        source: ObjectId,
        kind: Kind,
        text: Text,
    ) {
        let (text, before) = (Rc::new(text), self.events.len());
        let connected = listeners.into_iter().filter(|&to| self.db.is_connected(to));
        self.events.extend(connected.map(|to| {
            Event::Message(Message {
                to,
                source,
                kind,
                text: text.clone(),
            })
        }));
        let reached = self.events.len() - before;
        self.meter
            .owe(LINE_STEPS + text.size() + reached * (LISTENER_STEPS + text.size() / 16));
    }

    /// The server's own words.
    pub(crate) fn notice(&mut self, to: ObjectId, kind: Kind, text: impl Into<Text>) {
        if self.db.is_connected(to) {
            let text = Rc::new(text.into());
            self.events.push(Event::Message(Message {
                to,
                source: ObjectId::NOTHING,
                kind,
                text,
            }));
        }
    }

    /// The answer to a built-in command.
    pub(crate) fn reply(&mut self, text: impl Into<Text>) {
        self.notice(self.turn.player, Kind::Plain, text);
    }

    pub(crate) fn reply_listing<S: AsRef<str>>(&mut self, lines: impl IntoIterator<Item = S>) {
        for line in lines {
            self.notice(
                self.turn.player,
                Kind::Listing,
                line.as_ref().replace('\t', "    "),
            );
        }
    }

    pub(crate) fn capitalised_name(&self, object: ObjectId) -> String {
        Text::from(self.db.name(object))
            .capitalised()
            .as_str()
            .to_owned()
    }

    /// Sends `line` to all in earshot of `place` but the speaker, and gives `heard` hooks the `words`.
    pub(crate) fn sound(
        &mut self,
        speaker: ObjectId,
        place: ObjectId,
        line: Text,
        words: &Rc<Text>,
        how: &'static str,
    ) {
        let mut listeners = self.db.earshot(place);
        listeners.retain(|&listener| listener != speaker);
        self.meter.owe(2 * listeners.len());
        let (source, kind) = match self.turn.frame.program {
            Some(_) => (self.turn.frame.this, Kind::Plain),
            None => (speaker, Kind::Speech),
        };
        self.send_to_all(listeners.iter().copied(), source, kind, line);
        // Or two parrots would talk for ever.
        if matches!(self.turn.cause, Cause::Hook(_)) {
            return;
        }
        for listener in listeners {
            if self.db.has_heard_hook(listener) {
                self.hook(listener, "heard", || {
                    vec![speaker.into(), Value::String(words.clone()), how.into()]
                });
            }
        }
    }

    #[inline(always)]
    pub(crate) fn tell(&mut self, text: &Rc<Text>) {
        let (player, this) = (self.turn.player, self.turn.frame.this);
        // A timer can outlast the visit that set it, and must not whisper from afar unnamed.
        if self.turn.cause == Cause::Timer
            && !self.turn.frame.granted
            && !self.is_near(this, player)
        {
            return self.notify(player, text);
        }
        // Nor may a listener that a stranger has left in the room.
        if self.turn.overhears && this != player && !self.rights_control(self.db.location(player)) {
            return self.notify(player, text);
        }
        match Prose::line_from(text) {
            Some(line) => self.send_prose(player, this, line),
            None => self.send(player, this, Kind::Plain, text.clone()),
        }
    }

    #[inline(never)]
    fn is_near(&self, object: ObjectId, player: ObjectId) -> bool {
        let place = self.db.location(player);
        object == player
            || self.db.is_inside(player, object)
            || self.db.location(object) == place
            || (place != ObjectId::VOID && self.db.is_inside(object, place))
            || self.db.is_inside(object, player)
    }

    #[inline(never)]
    pub(crate) fn notify(&mut self, player: ObjectId, text: &Text) {
        let line = attributed(&format!("[{}]", self.name_as_source()), text);
        self.send(player, self.turn.frame.this, Kind::Plain, line.into());
    }

    /// The name of `$this`, with its number if it could be taken for a player.
    fn name_as_source(&self) -> String {
        let this = self.turn.frame.this;
        let name = self.db.name(this);
        let is_plain =
            |word: &str| self.db.player_named(word).is_none() && !word.eq_ignore_ascii_case("you");
        let speaks_for_itself = self.db.is_player(this) && self.turn.frame.rights == this;
        if speaks_for_itself || legible_first_word(name).is_some_and(is_plain) {
            name.to_owned()
        } else {
            self.db.label(this)
        }
    }

    pub(crate) fn announce(&mut self, text: &Rc<Text>, place: Option<ObjectId>) -> Outcome<()> {
        let this = self.turn.frame.this;
        // What a player carries is heard where they stand, and a room is heard within itself.
        let around = self
            .db
            .containers(this)
            .find(|&container| !self.db.is_player(container));
        let usual = around.filter(|&around| {
            around != ObjectId::VOID || self.db.connected_in(this).next().is_none()
        });
        let place = place.or(usual).unwrap_or(this);
        self.db.slot(place)?;
        let is_around =
            Some(place) == around || (place != ObjectId::VOID && self.db.is_inside(this, place));
        if !is_around && !self.is_this_or_controlled(place) && !self.db.flag(place, Flag::Public) {
            return fault(format!(
                "{} has no right to be heard in {}",
                self.db.label(this),
                self.db.label(place)
            ));
        }
        let line = attributed(&self.name_as_source(), text).capitalised();
        self.sound(this, place, line, text, "announce");
        Ok(())
    }

    /// `$player`'s name and the text, for the built-ins that speak in their name.
    fn in_players_name(&self, builtin: &str, text: &Text) -> Outcome<Text> {
        if !self.turn.frame.granted {
            return fault(format!(
                "{builtin}() speaks in the player's name, so only the verb that they typed may use it; try announce()"
            ));
        }
        Ok(attributed(self.db.name(self.turn.player), text))
    }

    pub(crate) fn tell_others(&mut self, text: &Rc<Text>) -> Outcome<()> {
        let (player, line) = (self.turn.player, self.in_players_name("otell", text)?);
        self.sound(player, self.db.location(player), line, text, "otell");
        Ok(())
    }

    /// To `$dobj` (slot 0) or `$iobj` (slot 1).
    pub(crate) fn tell_object(&mut self, builtin: &str, slot: usize, text: &Text) -> Outcome<()> {
        let line = self.in_players_name(builtin, text)?;
        let Some(to) = self.frame_command().map(|command| command.objects()[slot]) else {
            return Ok(());
        };
        let was_named = self
            .typed_command()
            .is_some_and(|typed| typed.objects().contains(&to));
        if was_named || self.is_near(to, self.turn.player) {
            self.send(to, self.turn.frame.this, Kind::Plain, line.into());
        }
        Ok(())
    }
}
