//! Words that a player can type back to name exactly one object.

use oxlair_lang::{Meter, ObjectId};

use super::matcher::{Environment, Match, ORDINALS, significant_words};
use super::prepositions::Preposition;
use super::words::words;
use crate::World;

/// More choices than this help nobody.
const MAX_CHOICES: usize = 8;

impl Environment<'_> {
    pub fn phrase(&self, id: ObjectId, meter: &mut Meter) -> String {
        let db = &self.world.db;
        let Some(object) = db.find_object(id) else {
            return id.to_string();
        };
        let plain = |text| {
            significant_words(text)
                .filter(|word| !word.contains('"'))
                .collect::<Vec<_>>()
        };
        let spellings = [plain(&object.name), plain(db.handles(object))];
        let mut attempts: Vec<_> = spellings.iter().map(|words| words.join(" ")).collect();
        if db.is_inside(id, self.player) {
            attempts.extend(
                spellings
                    .iter()
                    .map(|words| format!("my {}", words.join(" "))),
            );
        }
        let mut names_it = |phrase: &String| self.resolve_text(phrase, meter) == Match::Found(id);
        let found = attempts.into_iter().find(&mut names_it).or_else(|| {
            spellings.iter().find_map(|words| {
                let position = self
                    .candidates(words, meter)
                    .iter()
                    .position(|&it| it == id)?;
                let phrase = format!("{} {}", ordinal(position + 1), words.join(" "));
                (self.resolve_text(&phrase, meter) == Match::Found(id)).then_some(phrase)
            })
        });
        found.map_or_else(|| id.to_string(), kept_whole)
    }

    pub fn which(&self, objects: &[ObjectId], meter: &mut Meter) -> String {
        let mut choices: Vec<_> = objects
            .iter()
            .take(MAX_CHOICES)
            .map(|&object| self.phrase(object, meter))
            .collect();
        let last = match objects.len() - choices.len() {
            0 => choices.pop().unwrap_or_default(),
            more => format!("one of {more} more"),
        };
        format!("Which do you mean: {} or {last}?", choices.join(", "))
    }
}

fn ordinal(position: usize) -> String {
    let suffix = match (position % 10, position % 100) {
        (_, 11..=13) | (0 | 4.., _) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        _ => "rd",
    };
    ORDINALS
        .get(position - 1)
        .map_or_else(|| format!("{position}{suffix}"), |name| (*name).to_owned())
}

/// In quotes, if a preposition could split it.
fn kept_whole(phrase: String) -> String {
    let words = words(&phrase);
    let could_split = (0..words.len()).any(|at| !Preposition::starting(&words[at..]).is_empty());
    if could_split {
        format!("\"{phrase}\"")
    } else {
        phrase
    }
}

impl World {
    pub(crate) fn phrase_for_player(&mut self, object: ObjectId) -> String {
        self.look_around(|environment, meter| environment.phrase(object, meter))
    }

    pub(crate) fn ask_which(&mut self, objects: &[ObjectId]) -> String {
        self.look_around(|environment, meter| environment.which(objects, meter))
    }
}
