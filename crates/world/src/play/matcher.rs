//! Which nearby object a phrase names.

use std::cell::RefCell;
use std::mem;

use hashbrown::HashMap;
use oxlair_lang::{ClassId, Flag, Holder, Meter, ObjectId};
use smallvec::SmallVec;

use super::words::{Likeness, Word, bare, closest, likeness, words};
use crate::World;

const ARTICLES: [&str; 3] = ["a", "an", "the"];
pub(super) const ORDINALS: [&str; 10] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
];
/// No object has more handles, so a longer phrase is free text.
const MAX_PHRASE_WORDS: usize = 40;
/// Among fewer objects, searching again is quicker than remembering.
const CROWD: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Match {
    /// No phrase was given.
    None,
    Found(ObjectId),
    /// In the order in which ordinals count them.
    Ambiguous(Vec<ObjectId>),
    Fail,
}

/// Whether a word means something to the matcher, and so could not name a player.
pub(crate) fn is_matcher_word(word: &str) -> bool {
    ARTICLES.contains(&word) || matches!(word, "me" | "myself" | "my" | "here" | "it")
}

fn is_article(word: &str) -> bool {
    ARTICLES
        .iter()
        .any(|article| article.eq_ignore_ascii_case(word))
}

/// `second` or `2nd` as 2.
fn ordinal(word: &str) -> Option<usize> {
    let named = ORDINALS
        .iter()
        .position(|name| name.eq_ignore_ascii_case(word));
    let (digits, suffix) = word.split_at_checked(word.len().checked_sub(2)?)?;
    let is_suffix = ["st", "nd", "rd", "th"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(suffix));
    named
        .map(|index| index + 1)
        .or_else(|| digits.parse().ok().filter(|_| is_suffix))
}

/// Everything that one player can name.
pub(crate) struct Environment<'a> {
    pub(super) world: &'a World,
    pub(super) player: ObjectId,
    pub objects: Vec<ObjectId>,
    /// Finding words for one of many like things asks the same questions again and again.
    answers: RefCell<HashMap<(String, bool), Vec<ObjectId>>>,
}

impl<'a> Environment<'a> {
    pub fn of(world: &'a World, player: ObjectId, meter: &mut Meter) -> Self {
        let (db, place) = (&world.db, world.db.location(player));
        let mut objects = Vec::new();
        if db.exists(place) {
            objects.reserve(db.contents(place).len() + 16);
            objects.push(place);
        }
        let mut searched = 0;
        while let Some(&container) = objects.get(searched) {
            searched += 1;
            let contents = db.contents(container);
            let is_open = || {
                // Every room lies in the void, and is no part of it.
                let is_in_reach = place != ObjectId::VOID || db.is_inside(container, player);
                container == place
                    || container == player
                    || (is_in_reach && db.flag(container, Flag::Matchable))
            };
            if contents.len() > 0 && is_open() {
                objects.extend(contents);
            }
        }
        meter.owe(objects.len());
        Self {
            world,
            player,
            objects,
            answers: RefCell::default(),
        }
    }

    pub fn resolve_text(&self, phrase: &str, meter: &mut Meter) -> Match {
        self.resolve(&words(phrase), meter).0
    }

    /// Also whether it would be ambiguous, were it not that others carry all the rest.
    pub(super) fn resolve(&self, phrase: &[Word], meter: &mut Meter) -> (Match, bool) {
        match phrase {
            [] => return (Match::None, false),
            [only]
                if !only.quoted
                    && let Some(found) = self.special(only.text) =>
            {
                return (found, false);
            }
            _ if phrase.len() > MAX_PHRASE_WORDS => return (Match::Fail, false),
            _ => {}
        }
        let mut typed: SmallVec<&str, 8> = phrase
            .iter()
            .map(|word| bare(word.text))
            .filter(|word| !word.is_empty())
            .collect();
        if !typed.iter().all(|word| is_article(word)) {
            typed.retain(|word| !is_article(word));
        }
        let mut found = self.candidates(&typed, meter);
        // Or nobody could `buy hat` beside someone who is wearing one.
        let all = found.len();
        if all > 1
            && let free @ 1.. = found.partition_point(|&id| !self.is_held_by_another(id))
        {
            found.truncate(free);
        }
        match found[..] {
            [] => (Match::Fail, false),
            [only] => (Match::Found(only), all > 1),
            _ => (Match::Ambiguous(found), false),
        }
    }

    fn is_held_by_another(&self, id: ObjectId) -> bool {
        let db = &self.world.db;
        let is_ours = |holder| holder == self.player || holder == db.location(self.player);
        let mut holders = db.containers(id).take_while(|&holder| !is_ours(holder));
        holders.any(|holder| db.is_player(holder))
    }

    fn special(&self, word: &str) -> Option<Match> {
        let db = &self.world.db;
        let is = |name: &str| word.eq_ignore_ascii_case(name);
        let (object, may_be_far) = if is("me") || is("myself") {
            (self.player, false)
        } else if is("here") {
            (db.location(self.player), false)
        } else if is("it") {
            (
                self.world
                    .sessions
                    .get(&self.player)
                    .map_or(ObjectId::NOTHING, |session| session.it),
                false,
            )
        } else {
            (ObjectId(word.strip_prefix('#')?.parse().ok()?), true)
        };
        let is_controlled = || {
            may_be_far
                && db.exists(object)
                && self.world.controls(self.player, Holder::Object(object))
        };
        Some(if self.objects.contains(&object) || is_controlled() {
            Match::Found(object)
        } else {
            Match::Fail
        })
    }

    /// Words are handles first, so that a "second floor" can be named. Only then do `my` and
    /// ordinals get their say.
    pub(super) fn candidates(&self, typed: &[&str], meter: &mut Meter) -> Vec<ObjectId> {
        let is_narrowing = |word: &&str| word.eq_ignore_ascii_case("my") || ordinal(word).is_some();
        let narrowing = typed
            .iter()
            .take(typed.len().saturating_sub(1).min(2))
            .take_while(|word| is_narrowing(word))
            .count();
        for count in 0..=narrowing {
            let (modifiers, handles) = typed.split_at(count);
            let only_carried = modifiers.iter().any(|word| word.eq_ignore_ascii_case("my"));
            let mut found = self.best(handles, only_carried, meter);
            if let Some(position) = modifiers.iter().find_map(|word| ordinal(word)) {
                found = found
                    .get(position.wrapping_sub(1))
                    .copied()
                    .into_iter()
                    .collect();
            }
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    fn best(&self, typed: &[&str], only_carried: bool, meter: &mut Meter) -> Vec<ObjectId> {
        if self.objects.len() < CROWD {
            return self.search(typed, only_carried, meter);
        }
        let mut answers = self.answers.borrow_mut();
        let answer = answers.entry((typed.join(" "), only_carried));
        let found = answer.or_insert_with(|| self.search(typed, only_carried, meter));
        meter.owe_bytes(size_of_val(&found[..]));
        found.clone()
    }

    fn search(&self, typed: &[&str], only_carried: bool, meter: &mut Meter) -> Vec<ObjectId> {
        let db = &self.world.db;
        let (mut best, mut found, mut bytes) = ((Likeness::Prefix, false), Vec::new(), 0);
        for &id in self.objects.iter().filter(|_| !typed.is_empty()) {
            let object = db.object(id);
            let handles = db.handles(object);
            bytes += handles.len();
            let mut weakest = Likeness::Whole;
            // The noun comes last, and rules out most.
            for word in typed.iter().rev() {
                weakest = weakest.min(closest(handles, word));
                if weakest == Likeness::None {
                    break;
                }
                bytes += handles.len();
            }
            if weakest == Likeness::None || (only_carried && !db.is_inside(id, self.player)) {
                continue;
            }
            let rank = (
                weakest,
                weakest == Likeness::Whole && is_full_name(&object.name, typed),
            );
            if rank > best {
                best = rank;
                found.clear();
            }
            if rank == best {
                found.push(id);
            }
        }
        meter.owe(2 * self.objects.len() + bytes / 8);
        found.sort_unstable();
        if found.len() > 1 {
            meter.owe(2 * found.len());
            found.sort_by_cached_key(|&id| self.is_held_by_another(id));
        }
        found
    }
}

pub(super) fn significant_words(name: &str) -> impl Iterator<Item = &str> {
    name.split_whitespace()
        .map(bare)
        .filter(|word| !is_article(word))
}

fn is_full_name(name: &str, typed: &[&str]) -> bool {
    let mut words = significant_words(name);
    typed.iter().all(|typed| {
        words
            .next()
            .is_some_and(|word| likeness(word, typed) == Likeness::Whole)
    }) && words.next().is_none()
}

impl World {
    pub(crate) fn match_phrase(&self, player: ObjectId, phrase: &str, meter: &mut Meter) -> Match {
        Environment::of(self, player, meter).resolve_text(phrase, meter)
    }

    /// Looks around on behalf of `$player`, at the transaction's expense.
    pub(crate) fn look_around<T>(&mut self, work: impl FnOnce(&Environment, &mut Meter) -> T) -> T {
        let mut meter = mem::take(&mut self.meter);
        let result = work(
            &Environment::of(self, self.turn.player, &mut meter),
            &mut meter,
        );
        self.meter = meter;
        result
    }

    pub(crate) fn match_for_player(&mut self, phrase: &str) -> Match {
        self.look_around(|environment, meter| environment.resolve_text(phrase, meter))
    }

    /// `#n` or `@area::key`, wherever it is.
    pub(crate) fn object_by_address(&self, address: &str) -> Option<ObjectId> {
        match address.split_at_checked(1)? {
            ("#", number) => {
                Some(ObjectId(number.parse().ok()?)).filter(|&object| self.db.exists(object))
            }
            ("@", key) => self.object_by_key(&key.to_lowercase()),
            _ => None,
        }
    }

    /// A name, `&name` or `&n`.
    pub(crate) fn class_by_address(&self, address: &str) -> Option<ClassId> {
        let name = address.trim_prefix('&');
        match name.parse() {
            Ok(number) if name != address => {
                Some(ClassId(number)).filter(|&class| self.db.find_class(class).is_some())
            }
            _ => self.db.class_named(name),
        }
    }
}
