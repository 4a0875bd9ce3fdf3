//! Rooms that are written alike are expanded and parsed once.
//!
//! Two rooms have one *shape* if their source differs only in plain words and numbers, be those
//! prose, names or the arguments of macros. A shape is expanded with a marker in each such *gap*,
//! which the parser reads as a value. Each *occurrence* is then only a list of *fillings*: places
//! in the source. Nobody may be able to tell, from the output or from any message.

mod shape;
mod skeleton;

pub use shape::{Place, Shape};

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::skeleton::{Read, Splitter};
use crate::macros::{Cursor, Writer};
use crate::memory::{Forecast, reserve_times};
use crate::scan::At;

/// A game this small is as quick to parse in full, and quicker to prove.
const FIRST_ROOMS: usize = 100;
/// Making a shape costs as much as a few rooms.
const SIGHTINGS_BEFORE_SHARING: u32 = 2;
/// Where few rooms of a trial are alike, the next are not compared at all.
const ROOMS_IN_A_TRIAL: usize = 2048;
const ROOMS_AFTER_A_POOR_TRIAL: usize = 8 * ROOMS_IN_A_TRIAL;
/// Every word is checked against each.
const MAX_VARIABLES: usize = 64;
const MAX_EXPANDED_BYTES: usize = 1 << 20;

/// What may fill a gap. In a skeleton it is a control character, which no clean source has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    Number = 1,
    Word,
    /// Can only be shown.
    Text,
    /// Can only be shown in prose.
    Lines,
}

impl Gap {
    fn of(character: char) -> Option<Self> {
        [Self::Number, Self::Word, Self::Text, Self::Lines]
            .into_iter()
            .find(|&gap| gap as u32 == character.into())
    }
}

#[derive(Default)]
pub struct Shapes {
    pub shapes: Vec<Shape>,
    /// In source order.
    pub occurrences: Vec<Occurrence>,
    pub fillings: Vec<At>,
}

pub struct Occurrence {
    pub shape: u32,
    pub first_filling: u32,
    pub source: Cursor,
    /// Where its expansion would be in the expanded text.
    pub position: u32,
}

#[derive(Clone, Copy)]
enum Sighted {
    Times(u32),
    As(u32),
    Unfit,
}

struct Sharer<'a, 'w> {
    writer: &'w mut Writer<'a>,
    splitter: Splitter<'a>,
    shapes: Shapes,
    /// By the hash of a skeleton, with its file and the definitions that it sees.
    sighted: FxHashMap<u64, Sighted>,
    forecast: Forecast,
    rooms_to_skip: usize,
    rooms_tried: usize,
    rooms_alike: usize,
}

/// Has `writer` expand the source up to its last shared room, leaving those out. The shapes with the
/// `unfit` hashes are not shared.
pub fn share(writer: &mut Writer, unfit: &FxHashSet<u64>) -> Shapes {
    let mut sharer = Sharer {
        splitter: Splitter::new(writer.macros, writer.sources),
        shapes: Shapes::default(),
        sighted: unfit.iter().map(|&hash| (hash, Sighted::Unfit)).collect(),
        forecast: Forecast::new(writer.source_bytes),
        rooms_to_skip: FIRST_ROOMS,
        rooms_tried: 0,
        rooms_alike: 0,
        writer,
    };
    sharer.split();
    sharer.shapes
}

impl Sharer<'_, '_> {
    fn split(&mut self) {
        let (runs, sources, macros) = (self.writer.runs, self.writer.sources, self.writer.macros);
        // Where the room that is being read began, unless it is being skipped.
        let mut room: Option<Cursor> = None;
        let mut setting = (0, 0);
        for (number, run) in (0..).zip(runs) {
            let text = &sources.text(run.lines.file)[..run.lines.end as usize];
            let mut at = run.lines.start as usize;
            let previous = std::mem::replace(
                &mut setting,
                (run.lines.file.0, macros.epoch(run.definitions_above)),
            );
            if setting.1 != previous.1 {
                self.splitter.see_definitions(run.definitions_above);
            }
            let mut starts_a_room = self.splitter.starts_a_room(text, at);
            if setting != previous {
                let end = Cursor {
                    run: number,
                    offset: at as u32,
                };
                if let Some(start) = room.take().filter(|_| starts_a_room) {
                    self.finish_room(start, end, previous);
                }
            }
            while at < text.len() {
                if starts_a_room {
                    let here = Cursor {
                        run: number,
                        offset: at as u32,
                    };
                    if let Some(start) = room {
                        self.finish_room(start, here, setting);
                    }
                    if self.writer.has_stopped() {
                        return;
                    }
                    room = self.begin_room().then_some(here);
                }
                at = match room.map(|_| self.splitter.read(text, at)) {
                    Some(Read::Until(end)) => end,
                    Some(Read::GaveUp(end)) => {
                        room = None;
                        self.splitter.skip(text, end)
                    }
                    None => self.splitter.skip(text, at),
                };
                starts_a_room = true;
            }
        }
        if let Some(start) = room {
            self.finish_room(start, self.writer.end(), setting);
        }
    }

    /// Whether to read the room.
    fn begin_room(&mut self) -> bool {
        if self.rooms_tried == ROOMS_IN_A_TRIAL {
            if self.rooms_alike < ROOMS_IN_A_TRIAL / 4 {
                self.rooms_to_skip = ROOMS_AFTER_A_POOR_TRIAL;
            }
            (self.rooms_tried, self.rooms_alike) = (0, 0);
        }
        if self.rooms_to_skip > 0 {
            self.rooms_to_skip -= 1;
            return false;
        }
        self.rooms_tried += 1;
        self.splitter.clear();
        true
    }

    fn finish_room(&mut self, start: Cursor, end: Cursor, setting: (u32, u32)) {
        let hash = FxBuildHasher.hash_one((setting, &self.splitter.skeleton));
        let sighted = self.sighted.entry(hash).or_insert(Sighted::Times(0));
        self.rooms_alike += usize::from(!matches!(sighted, Sighted::Times(0) | Sighted::Unfit));
        let shape = match sighted {
            Sighted::As(shape) => *shape,
            Sighted::Unfit => return,
            Sighted::Times(times @ ..SIGHTINGS_BEFORE_SHARING) => return *times += 1,
            Sighted::Times(_) => {
                let made = self.make_shape(hash, start);
                self.sighted.insert(hash, made);
                let Sighted::As(shape) = made else { return };
                shape
            }
        };
        let shapes = &mut self.shapes;
        if *shapes.shapes[shape as usize].skeleton != *self.splitter.skeleton {
            return;
        }
        self.writer.expand_until(start);
        self.writer.leave_out_until(end);
        shapes.occurrences.push(Occurrence {
            shape,
            first_filling: shapes.fillings.len() as u32,
            source: start,
            position: self.writer.position(),
        });
        shapes.fillings.extend_from_slice(&self.splitter.fillings);
        if let Some(times) = self.forecast.more_to_come(self.writer.source_done) {
            reserve_times(&mut shapes.occurrences, times);
            reserve_times(&mut shapes.fillings, times);
        }
    }

    /// From the room that has just been read.
    #[cold]
    fn make_shape(&mut self, hash: u64, start: Cursor) -> Sighted {
        // A room that expands without end has been seen before, and stops everything here.
        self.writer.expand_until(start);
        let mut shape = Shape::new(hash, &self.splitter.skeleton);
        let expanded = self.writer.expand_aside(&shape.marked, start);
        let Some(text) = expanded.filter(|text| text.len() <= MAX_EXPANDED_BYTES) else {
            return Sighted::Unfit;
        };
        // A filling must not hold one of the room's variables, and this room's might.
        let known = self.splitter.variables().len();
        for variable in shape::variables(&text) {
            if !self
                .splitter
                .variables()
                .iter()
                .any(|other| **other == *variable)
            {
                if self.splitter.variables().len() == MAX_VARIABLES {
                    return Sighted::Unfit;
                }
                self.splitter.add_variable(variable);
            }
        }
        if self.splitter.variables().len() > known {
            return Sighted::Times(SIGHTINGS_BEFORE_SHARING);
        }
        let source = self
            .writer
            .sources
            .text(self.writer.runs[start.run as usize].lines.file);
        let filling = |index: usize| &source[self.splitter.fillings[index]];
        // The author may have written what looks like a marker.
        let is_fit = shape.find_places(&text, self.writer.macros).is_some()
            && self.writer.expand_aside(&shape.source(filling), start)
                == Some(shape.filled(&text, shape.text, filling));
        if !is_fit {
            return Sighted::Unfit;
        }
        shape.move_to(self.writer.position());
        self.writer
            .add_shape(&text, self.shapes.occurrences.len() as u32);
        self.shapes.shapes.push(shape);
        Sighted::As(self.shapes.shapes.len() as u32 - 1)
    }
}
