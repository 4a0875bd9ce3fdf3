//! Finding the verb for a typed line, and running it.

use oxlair_lang::{Flag, Holder, Meter, ObjectId, Outcome, Stop, StopKind, Value, fault};

use super::command::Phrase;
use super::matcher::Environment;
use super::words::{Word, text_of, words};
use super::{Command, Preposition};
use crate::World;
use crate::background::until_finished;
use crate::db::{ProgramId, Spec, lower};
use crate::event::refuse;
use crate::turn::Frame;

/// Free text may hold any number of prepositions. The one that matters is near an end.
const SPLITS_FROM_EACH_END: usize = 8;

/// Each one's verb calls the next, and the last needs room for calls of its own.
const MAX_BARRIERS: usize = 40;

/// A verb, and the object that it would run on.
type Candidate = (ProgramId, ObjectId);

/// A command on its way in through inaccessible containers.
#[derive(Clone)]
pub(crate) struct Delivery {
    command: Command,
    /// Those still to pass, innermost first, each with the thing that it holds.
    barriers: Vec<(ObjectId, ObjectId)>,
    target: Option<Candidate>,
}

/// Which verbs one round of the search considers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    Matched,
    /// Those that take `fail` or `ambiguous`.
    Mistaken,
    /// Those named `*`.
    Anything,
}

/// Each way to split the words at a preposition, from the left, and then not splitting them.
fn readings(verb: &str, rest: &str, environment: &Environment, meter: &mut Meter) -> Vec<Command> {
    let words = words(rest);
    let mut splits: Vec<_> = (0..words.len())
        .flat_map(|at| {
            Preposition::starting(&words[at..])
                .into_iter()
                .map(move |split| (at, split))
        })
        .collect();
    if splits.len() > 2 * SPLITS_FROM_EACH_END {
        splits.drain(SPLITS_FROM_EACH_END..splits.len() - SPLITS_FROM_EACH_END);
    }
    meter.owe(4 * words.len());
    let mut phrase = |words: &[Word]| {
        let (found, passed_over) = environment.resolve(words, meter);
        Phrase {
            text: text_of(rest, words).into(),
            found,
            passed_over,
        }
    };
    let argstr = Value::from(rest);
    let mut reading = |before: &[Word], preposition, after: &[Word]| Command {
        verb: verb.into(),
        argstr: argstr.clone(),
        dobj: phrase(before),
        preposition,
        iobj: phrase(after),
    };
    let mut readings: Vec<_> = splits
        .into_iter()
        .map(|(at, (preposition, length))| {
            reading(&words[..at], Some(preposition), &words[at + length..])
        })
        .collect();
    readings.push(reading(&words, None, &[]));
    readings
}

impl World {
    pub(crate) fn dispatch(&mut self, line: &str) -> Outcome<()> {
        let (verb, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let verb = lower(verb);
        let readings: &mut [Command] = match rest.trim() {
            "" => &mut [Command::bare(&verb)],
            rest => &mut self
                .look_around(|environment, meter| readings(&verb, rest, environment, meter)),
        };
        self.meter.charge(0)?;
        // Or a gift whose handle happened to end a letter could catch it.
        if let [_, .., whole] = &readings[..]
            && self.is_text_for_a_feature(whole)
        {
            readings.rotate_right(1);
        }
        let doubted = readings[0].with_every_choice();
        let doubted = doubted.iter().map(|reading| (reading, Round::Mistaken));
        let rounds = readings.iter().map(|reading| (reading, Round::Matched));
        for (reading, round) in doubted.chain(rounds).chain([
            (&readings[0], Round::Mistaken),
            (&readings[0], Round::Anything),
        ]) {
            if self.offer(reading, round)? {
                return Ok(());
            }
        }
        refuse(self.explain(readings))
    }

    fn is_text_for_a_feature(&self, command: &Command) -> bool {
        let mut verbs = self
            .features(self.turn.player)
            .flat_map(|feature| self.fitting(feature, command, Round::Matched));
        verbs.any(|(id, _)| {
            self.db
                .program(id)
                .verb()
                .is_some_and(|verb| verb.dobj == Spec::Text)
        })
    }

    /// The room, the direct object, the indirect object, the player and the player's features.
    pub(super) fn receivers(&self, command: &Command) -> impl Iterator<Item = ObjectId> + use<'_> {
        let player = self.turn.player;
        let [dobj, iobj] = command.objects();
        let near = [self.db.location(player), dobj, iobj, player];
        let distinct = (0..near.len())
            .filter(move |&at| self.db.exists(near[at]) && !near[..at].contains(&near[at]));
        // Fetched only if nothing nearer has taken the command.
        let features = std::iter::once(player).flat_map(|player| self.features(player));
        distinct
            .map(move |at| near[at])
            .chain(features.filter(move |feature| !near.contains(feature)))
    }

    fn fitting(
        &self,
        receiver: ObjectId,
        command: &Command,
        round: Round,
    ) -> impl Iterator<Item = Candidate> {
        let name = if round == Round::Anything {
            "*"
        } else {
            &command.verb
        };
        let verbs = self
            .db
            .verbs_named(Holder::Object(receiver), name)
            .filter(move |&id| {
                self.db.program(id).verb().is_some_and(|verb| {
                    (round == Round::Anything
                        || verb.is_for_mistakes() == (round == Round::Mistaken))
                        && command.fits(&self.db, verb, receiver)
                })
            });
        verbs.map(move |id| (id, receiver))
    }

    /// Whether some verb took the command.
    fn offer(&mut self, command: &Command, round: Round) -> Outcome<bool> {
        if self.watch.is_some() {
            self.watch_reading(command);
        }
        let first = self.candidates(command, round).next();
        if let Some(first) = first {
            if self.try_candidate(command, first)? {
                return Ok(true);
            }
            // A verb that declines is undone, so the search finds the same ones again.
            let others: Vec<_> = self.candidates(command, round).skip(1).collect();
            self.meter.charge(4 * others.len())?;
            for candidate in others {
                if self.try_candidate(command, candidate)? {
                    return Ok(true);
                }
            }
        }
        // A container may have a verb for what is inside it, though nothing else does.
        let is_caught = first.is_none()
            && self.barriers(command).last().is_some_and(|(barrier, _)| {
                self.fitting(*barrier, command, round).next().is_some()
            });
        Ok(is_caught && self.try_delivery(command.clone(), None)?)
    }

    fn candidates(&self, command: &Command, round: Round) -> impl Iterator<Item = Candidate> {
        let receivers = self.receivers(command);
        receivers.flat_map(move |receiver| self.fitting(receiver, command, round))
    }

    fn try_candidate(&mut self, command: &Command, (id, this): Candidate) -> Outcome<bool> {
        let Some(verb) = self.db.program(id).verb() else {
            return Ok(false);
        };
        let taken = command.as_taken_by(verb);
        // A verb that takes the words as text is not thereby reached by them.
        let is_reached = taken.objects() == command.objects()
            || self.receivers(&taken).any(|receiver| receiver == this);
        Ok(is_reached && self.try_delivery(taken, Some((id, this)))?)
    }

    fn try_delivery(&mut self, command: Command, target: Option<Candidate>) -> Outcome<bool> {
        let named = command
            .objects()
            .into_iter()
            .find(|&object| object != ObjectId::NOTHING && object != self.turn.player);
        let delivery = Delivery {
            barriers: self.barriers(&command),
            command,
            target,
        };
        if delivery.barriers.len() > MAX_BARRIERS {
            return refuse(format!(
                "You can't reach through more than {MAX_BARRIERS} containers. Unpack some first."
            ));
        }
        let is_taken = self
            .attempt(|world| until_finished(world.advance(delivery)))?
            .is_some();
        if let Some(named) = named.filter(|_| is_taken)
            && let Some(session) = self.session()
        {
            session.it = named;
        }
        Ok(is_taken)
    }

    /// The inaccessible containers between the player and what they named, the outermost last.
    pub(super) fn barriers(&self, command: &Command) -> Vec<(ObjectId, ObjectId)> {
        let (player, mut barriers) = (self.turn.player, Vec::new());
        let place = self.db.location(player);
        for thing in command.objects().into_iter().rev() {
            let is_within_reach = |container| container == player || container == place;
            if !self.db.containers(thing).any(is_within_reach) {
                continue;
            }
            for container in self
                .db
                .containers(thing)
                .take_while(|&container| !is_within_reach(container))
            {
                if !self.db.flag(container, Flag::Accessible) {
                    barriers.retain(|(earlier, _)| *earlier != container);
                    barriers.push((container, thing));
                }
            }
        }
        barriers
    }

    /// Gives the command to the next barrier, or when none is left to its verb.
    fn advance(&mut self, mut delivery: Delivery) -> Outcome<()> {
        let Some((barrier, thing)) = delivery.barriers.pop() else {
            return match delivery
                .target
                .filter(|(id, this)| self.db.exists(*this) && self.db.find_program(*id).is_some())
            {
                Some((id, this)) => self.run_typed(id, this, delivery.command),
                None => Err(Stop::new(
                    StopKind::Declined,
                    "nothing inside takes the command",
                )),
            };
        };
        let rounds = [Round::Matched, Round::Mistaken, Round::Anything].into_iter();
        let verbs: Vec<_> = rounds
            .flat_map(|round| self.fitting(barrier, &delivery.command, round))
            .collect();
        for (id, _) in verbs {
            // The container's verb has had its turn, and cannot run again inside itself.
            let onward = Delivery {
                target: delivery.target.filter(|target| *target != (id, barrier)),
                ..delivery.clone()
            };
            let outer = self.turn.delivery.replace(onward);
            let result =
                self.attempt(|world| world.run_typed(id, barrier, delivery.command.clone()));
            let was_delivered = std::mem::replace(&mut self.turn.delivery, outer).is_none();
            match result? {
                Some(()) => return Ok(()),
                None if was_delivered => {
                    return Err(Stop::new(StopKind::Declined, "what is inside declined"));
                }
                None => {}
            }
        }
        let relation = if self.db.is_player(barrier) {
            "is carried by"
        } else {
            "is shut inside"
        };
        refuse(format!(
            "You can't reach that: {} {relation} {}.",
            self.db.name(thing),
            self.db.name(barrier)
        ))
    }

    pub(crate) fn deliver(&mut self) -> Outcome<()> {
        match self.turn.delivery.take_if(|_| self.turn.frame.granted) {
            Some(delivery) => self.advance(delivery),
            None => fault(
                "deliver() works once, in a container's verb that has caught a command for something inside it",
            ),
        }
    }

    /// Runs a verb as the one that the player typed, with their grants.
    pub(crate) fn run_typed(
        &mut self,
        id: ProgramId,
        this: ObjectId,
        command: Command,
    ) -> Outcome<()> {
        if self.db.program(id).version.source.is_empty() {
            self.reply("Nothing happens.");
        }
        self.with_command(command, |world, index| {
            let outer = std::mem::replace(&mut world.turn.typed, index.map(usize::from));
            let caller = world.turn.player;
            let result = world.billed(id, this, |world| {
                world.enter(id, this, &mut [], |frame| {
                    *frame = Frame {
                        caller,
                        granted: true,
                        command: index,
                        ..*frame
                    }
                })
            });
            world.turn.typed = outer;
            result.map(drop)
        })
    }
}
