//! The dungeon language, compiled to a [`Story`](oxlair_story::Story).
//!
//! Each room is parsed once into a short program, which is run for whichever instance and state is
//! asked for. Mistakes that depend on the state, such as dead links, come to light on exploring.

mod clean;
mod complaints;
mod coverage;
mod cycles;
mod declare;
mod describe;
mod directive;
mod directory;
mod evaluate;
mod known;
mod limits;
mod macros;
mod memory;
mod outline;
mod parse;
mod plan;
mod program;
mod read;
mod scan;
mod sets;
mod shapes;
mod states;
mod story;
mod strings;
mod survey;

pub use read::Includes;
pub use story::Dungeon;

use oxlair_diagnostic::{Diagnostic, Sources, Span};
use rustc_hash::FxHashSet;

use crate::complaints::Complaints;
use crate::macros::Expansion;
use crate::memory::Meter;
use crate::parse::{Parse, Rooms};
use crate::story::Game;

/// How often a source is parsed with shapes, without those that the last attempt found unfit.
const ATTEMPTS_WITH_SHAPES: usize = 3;

/// A dungeon that has errors can still be explored, to find the rest of them.
pub struct Compiled {
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
    /// The dungeon or, if it has no room to start in, its sources.
    pub dungeon: Result<Dungeon, Sources>,
}

/// `name` labels the source in diagnostics, and `title` stands in for a missing `#title`.
/// `progress` is told now and then how many rooms of how many have been parsed.
/// `is_short_of_memory` is asked now and then, and should say so while a list can still double.
pub fn compile(
    name: &str,
    text: String,
    title: &str,
    includes: &mut dyn Includes,
    progress: &mut dyn FnMut(usize, usize),
    is_short_of_memory: fn() -> bool,
) -> Compiled {
    let mut from_reading = Complaints::new(Meter::new(is_short_of_memory));
    let source = read::read(name, text, includes, &mut from_reading);
    let mut expansion = Expansion::of(source, &mut from_reading);
    let (mut unfit, mut attempts) = (FxHashSet::default(), 0);
    loop {
        let mut complaints = from_reading.clone();
        expansion.expand(
            (attempts < ATTEMPTS_WITH_SHAPES).then_some(&unfit),
            &mut complaints,
        );
        attempts += 1;
        let outline = outline::outline(&expansion.text, &mut complaints);
        match parse::parse(&expansion, &outline, title, &mut complaints, progress) {
            Parse::UnfitShapes(more) => unfit.extend(more),
            Parse::NoRooms => {
                if !complaints.has_errors() {
                    let hint =
                        "a room is a line of `====`, then its name on the next line, then its text";
                    complaints.push(
                        Diagnostic::error(Span::default(), "this source has no rooms").hint(hint),
                    );
                }
                return Compiled {
                    diagnostics: complaints.located(&expansion),
                    dungeon: Err(expansion.sources),
                };
            }
            Parse::Rooms(rooms) => {
                let Rooms {
                    about,
                    program,
                    directory,
                    has_broken_rooms,
                } = *rooms;
                return Compiled {
                    diagnostics: complaints.located(&expansion),
                    dungeon: Ok(Dungeon::new(Game {
                        about,
                        expansion,
                        program,
                        directory,
                        has_broken_rooms,
                    })),
                };
            }
        }
    }
}
