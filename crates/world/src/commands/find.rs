//! `.find`, which searches a large world a stretch at a time so that nobody waits for all of it.

use oxlair_lang::{ObjectId, Outcome};

use super::Typed;
use super::show::{MAX_LISTED, more_rows};
use crate::event::counted;
use crate::{Request, World};

/// Reading an object takes about two, so a stretch is a small part of a turn.
const OBJECT_STEPS: usize = 4;

/// A `.find` that has not yet reached the last object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// In lower case.
    wanted: String,
    next: ObjectId,
    found: usize,
}

fn contains_ignoring_case(name: &str, lowered: &str) -> bool {
    match name.is_ascii() {
        true => {
            lowered.is_empty()
                || name
                    .as_bytes()
                    .windows(lowered.len())
                    .any(|part| part.eq_ignore_ascii_case(lowered.as_bytes()))
        }
        false => name.to_lowercase().contains(lowered),
    }
}

impl World {
    /// Answers for the next stretch of objects, and gives the search back if there are more.
    pub fn search_on(&mut self, player: ObjectId, mut search: Search) -> Option<Search> {
        self.turn.player = player;
        self.meter.refill(self.settings.limits.steps);
        let (db, mut lines, mut rest) = (&self.db, Vec::new(), None);
        let is_wizard = db.is_wizard(player);
        for (id, object) in db.objects_from(search.next) {
            if self.meter.steps_left() == 0 && id != search.next {
                rest = Some(id);
                break;
            }
            let name = &object.name;
            let reading = if name.is_ascii() {
                name.len() / 4
            } else {
                2 * name.len()
            };
            self.meter.owe(OBJECT_STEPS + reading);
            if (is_wizard || object.owner == player) && contains_ignoring_case(name, &search.wanted)
            {
                search.found += 1;
                lines.extend((search.found <= MAX_LISTED).then(|| match id {
                    ObjectId::VOID => format!("  {}", db.label(id)),
                    _ => format!("  {} in {}", db.label(id), db.label(object.location)),
                }));
            }
        }
        self.reply_listing(lines);
        if let Some(next) = rest {
            return Some(Search { next, ..search });
        }
        self.reply_listing(more_rows(search.found.saturating_sub(MAX_LISTED)));
        self.reply(format!("{} found.", counted(search.found, "object")));
        None
    }
}

pub(super) fn find(world: &mut World, typed: &Typed) -> Outcome<()> {
    let search = Search {
        wanted: typed.rest.to_lowercase(),
        next: ObjectId::VOID,
        found: 0,
    };
    let rest = world.search_on(typed.player, search);
    rest.map_or(Ok(()), |search| world.request(Request::SearchOn(search)))
}
