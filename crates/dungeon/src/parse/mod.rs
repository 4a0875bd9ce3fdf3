//! The last phase: parsing each room once, and entering its instances in the directory.

mod body;
mod expression;
mod link;
mod phrase;
mod room;
mod set;
mod settings;
mod shape;
mod state_line;

use oxlair_diagnostic::Diagnostic;
use oxlair_story::About;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::complaints::Complaints;
use crate::declare::declare_states;
use crate::directory::Directory;
use crate::evaluate::{Outcome, Scope};
use crate::limits::MAX_INSTANCES;
use crate::macros::Expansion;
use crate::memory::Forecast;
use crate::outline::{Mark, MarkKind, belongs_in_a_room};
use crate::program::{ExprId, ListId, Program, SetId, UNSHARED};
use crate::scan::At;
use crate::shapes::Place;
use crate::states::STATE_BITS;

const ROOMS_BETWEEN_REPORTS: usize = 1 << 14;

pub struct Rooms {
    pub about: About,
    pub program: Program,
    pub directory: Directory,
    pub has_broken_rooms: bool,
}

pub enum Parse {
    Rooms(Box<Rooms>),
    /// There is no room to start in.
    NoRooms,
    /// The rooms of the shapes with these hashes have to be expanded and parsed one by one.
    UnfitShapes(FxHashSet<u64>),
}

/// What a value depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Varies {
    #[default]
    Never,
    /// It needs every room's number, so it cannot be worked out while parsing.
    ByNumbering,
    ByRow,
    ByState,
}

/// What is known about an expression without evaluating it.
#[derive(Clone, Copy, Debug, Default)]
struct Traits {
    varies: Varies,
    is_state: bool,
    terms: u32,
}

/// A variable of the room that is being parsed.
#[derive(Clone, Copy)]
struct Binding {
    list: ListId,
    traits: Traits,
    is_number: bool,
}

/// Parsing stopped at a mistake. `None` if that has been reported already.
type Parsed<T> = Outcome<T>;

/// What `*` stands for.
#[derive(Clone, Copy)]
struct PreviousList {
    set: SetId,
    traits: Traits,
    /// The form that wrote it, and the hash of that form's shape.
    form: usize,
    shape: Option<u64>,
}

struct Parser<'a> {
    expansion: &'a Expansion,
    text: &'a str,
    program: Program,
    directory: Directory,
    complaints: &'a mut Complaints,
    variables: FxHashMap<&'a str, Binding>,
    /// What is left of the expression that is being parsed.
    rest: At,
    depth: usize,
    /// Gathered from everything parsed since [`Parser::tracking`] began.
    traits: Traits,
    previous_list: Option<PreviousList>,
    first_list: ListId,
    /// The number and length of each `.PERM` in this room, and what the number depends on.
    permutations: Vec<(ExprId, ExprId, Varies)>,
    has_broken_rooms: bool,
    shapes: Vec<shape::ParsedShape>,
    unfit_shapes: FxHashSet<u64>,
    /// The markers in the shape that is being parsed, and what their fillings need.
    places: &'a [Place],
    needs: Vec<(u32, shape::Need)>,
    /// Kept between rooms for the sake of its buffers.
    open: body::Open,
    scratch: String,
}

pub fn parse(
    expansion: &Expansion,
    marks: &[Mark],
    title: &str,
    complaints: &mut Complaints,
    progress: &mut dyn FnMut(usize, usize),
) -> Parse {
    let states = declare_states(&expansion.text, marks, complaints);
    if complaints.too_large {
        return Parse::NoRooms;
    }
    let mut parser = Parser {
        expansion,
        text: &expansion.text,
        program: Program {
            states,
            ..Program::default()
        },
        directory: Directory::default(),
        complaints,
        variables: FxHashMap::default(),
        rest: At::default(),
        depth: 0,
        traits: Traits::default(),
        previous_list: None,
        first_list: 0,
        permutations: Vec::new(),
        has_broken_rooms: false,
        shapes: Vec::new(),
        unfit_shapes: FxHashSet::default(),
        places: &[],
        needs: Vec::new(),
        open: body::Open::default(),
        scratch: String::new(),
    };
    let settings = parser.declarations(marks);
    parser.blurbs();
    parser.rooms(marks, progress);
    if !parser.unfit_shapes.is_empty() && !parser.complaints.too_large {
        return Parse::UnfitShapes(parser.unfit_shapes);
    } else if parser.complaints.too_large || parser.directory.instances() == 0 {
        return Parse::NoRooms;
    }
    parser.program.cycles.get_mut().sealed = true;
    parser.index_names();
    let start = settings.start.and_then(|name| parser.start(name));
    parser.directory.start = Some(start.unwrap_or_default());
    Parse::Rooms(Box::new(Rooms {
        about: parser.about(&settings, title),
        program: parser.program,
        directory: parser.directory,
        has_broken_rooms: parser.has_broken_rooms,
    }))
}

impl<'a> Parser<'a> {
    fn scope(&self) -> Scope<'_> {
        Scope::new(self.expansion, &self.program, &self.directory)
    }

    #[inline]
    fn may_go_on(&mut self, at: usize) -> bool {
        !self.complaints.is_out_of_memory(At::new(at, at).span()) && !self.complaints.is_full()
    }

    fn complain(&mut self, diagnostic: Diagnostic) {
        self.complaints.push(diagnostic);
    }

    fn reported<T>(&mut self, parsed: Parsed<T>) -> Option<T> {
        parsed
            .map_err(|failure| failure.map(|diagnostic| self.complain(*diagnostic)))
            .ok()
    }

    /// Gives the traits of what `parse` reads, which also count towards whatever encloses it.
    #[inline]
    fn tracking<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> (T, Traits) {
        let outer = std::mem::take(&mut self.traits);
        let parsed = parse(self);
        let inner = std::mem::replace(&mut self.traits, outer);
        self.note(inner);
        (parsed, inner)
    }

    fn note(&mut self, traits: Traits) {
        self.traits.varies = self.traits.varies.max(traits.varies);
        self.traits.is_state |= traits.is_state;
        self.traits.terms = self.traits.terms.saturating_add(traits.terms);
    }

    fn blurbs(&mut self) {
        for lines in std::mem::take(&mut self.program.states.blurbs) {
            let steps = self.inventory_text(&lines);
            self.program.blurbs.push(steps);
        }
    }

    fn rooms(&mut self, marks: &'a [Mark], progress: &mut dyn FnMut(usize, usize)) {
        let (shapes, text_end) = (&self.expansion.shapes, self.text.len() as u32);
        let is_header = |mark: &Mark| mark.kind == MarkKind::RoomHeader;
        let (preamble, marks) =
            marks.split_at(marks.iter().position(is_header).unwrap_or(marks.len()));
        self.preamble(
            preamble,
            marks.first().map_or(text_end, |first| first.whole.start),
        );
        let total = marks.iter().filter(|mark| is_header(mark)).count() + shapes.occurrences.len();
        let _ = self.program.rooms.try_reserve(total.min(MAX_INSTANCES));

        let rooms = marks.chunk_by(|_, next| !is_header(next));
        let ends = rooms.clone().skip(1).map(|next| next[0].whole.start);
        let mut rooms = rooms.zip(ends.chain([text_end])).peekable();
        let mut occurrences = (0..).zip(&shapes.occurrences).peekable();
        let mut forecast = Forecast::new(total);
        for done in 0..total {
            let next = rooms
                .peek()
                .map_or(text_end, |(room, _)| room[0].whole.start);
            if !self.may_go_on(next.min(text_end - 1) as usize) {
                break;
            } else if done.is_multiple_of(ROOMS_BETWEEN_REPORTS) {
                progress(done, total);
            }
            // Once a shape is unfit everything will be parsed again, so only other shapes matter.
            let is_wanted = self.unfit_shapes.is_empty();
            if let Some((number, _)) = occurrences.next_if(|(_, it)| it.position <= next) {
                self.occurrence(number);
            } else if let Some(shape) =
                (shapes.shapes.get(self.shapes.len())).filter(|shape| shape.text.start <= next)
            {
                self.shape(std::iter::from_fn(|| {
                    rooms.next_if(|(room, _)| room[0].whole.start < shape.text.end)
                }));
            } else if let Some((room, end)) = rooms.next()
                && is_wanted
                && let Some(form) = self.form(room, end, &[])
            {
                self.add_room(&form, UNSHARED);
            }
            if let Some(times) = forecast.more_to_come(done) {
                self.program.reserve_times(times);
                self.directory.reserve_times(times);
            }
        }
        self.has_broken_rooms |= self.complaints.is_full();
    }

    fn preamble(&mut self, marks: &[Mark], end: u32) {
        let starts = std::iter::once(0).chain(marks.iter().map(|mark| mark.whole.end));
        let ends = marks.iter().map(|mark| mark.whole.start).chain([end]);
        let prose = starts
            .zip(ends)
            .map(|(start, end)| At { start, end }.trimmed(self.text));
        let stray = marks
            .iter()
            .filter(|mark| belongs_in_a_room(mark))
            .map(|mark| mark.line(self.text));
        if let Some(first) = prose
            .chain(stray)
            .filter(|at| !at.is_empty())
            .min_by_key(|at| at.start)
        {
            let line = At::of(
                self.text[first].lines().next().unwrap_or(&self.text[first]),
                self.text,
            );
            let warning = line.warning("text before the first room is ignored");
            self.complain(
                warning.hint("start a room with a line of `====`, or a comment with `//`"),
            );
        }
    }
}

fn state_is_full(at: At) -> Diagnostic {
    at.error(format!("a state has no room for this: it holds {STATE_BITS} bits"))
        .hint("each tag that `.GAIN` or `.LOSE` names takes one bit, and each variable enough for its range")
}
