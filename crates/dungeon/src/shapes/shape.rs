//! One shape: a skeleton with a marker in each gap, and what that expands to.

use std::ops::Range;

use super::Gap;
use crate::complaints::Complaints;
use crate::macros::Macros;
use crate::outline::{MarkKind, belongs_in_a_room, is_state_line, outline};
use crate::scan::{At, is_sigil, split_outside_brackets, word_end, word_start};

/// With the longest fillings, this many keep a room under the limit for one use of a macro.
const MAX_PLACES: usize = 1 << 12;

pub struct Shape {
    /// Names the skeleton from one attempt at compiling to the next.
    pub hash: u64,
    pub skeleton: Box<[u8]>,
    /// The skeleton with a marker in each gap: a word, so that it joins on to its neighbours as
    /// a filling might.
    pub marked: String,
    /// Where those markers are in it.
    markers: Vec<At>,
    /// Where its expansion is in the expanded text.
    pub text: At,
    /// Where the markers end up there, in order.
    pub places: Vec<Place>,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub at: At,
    /// Which of a room's fillings goes here.
    pub filling: u32,
    pub gap: Gap,
}

impl Shape {
    pub fn new(hash: u64, skeleton: &[u8]) -> Self {
        let (mut marked, mut markers) = (String::new(), Vec::new());
        let skeleton_text = String::from_utf8_lossy(skeleton);
        for (index, kept) in skeleton_text.split(|c| Gap::of(c).is_some()).enumerate() {
            if index > 0 {
                let start = marked.len();
                marked.push_str(&format!("_{}_", index - 1));
                markers.push(At::new(start, marked.len()));
            }
            marked.push_str(kept);
        }
        Self {
            hash,
            skeleton: skeleton.into(),
            marked,
            markers,
            text: At::default(),
            places: Vec::new(),
        }
    }

    /// The source of one room of this shape, without its comments.
    pub fn source<'a>(&self, filling: impl Fn(usize) -> &'a str) -> String {
        let markers = self.markers.iter().copied().zip(0..);
        fill(&self.marked, 0..self.marked.len(), markers, filling)
    }

    /// What a part of `text`, which holds the shape's expansion, reads in one room.
    pub fn filled<'a>(&self, text: &str, part: At, filling: impl Fn(usize) -> &'a str) -> String {
        let inside = (self.places.iter())
            .filter(|place| part.start <= place.at.start && place.at.end <= part.end);
        fill(
            text,
            part.range(),
            inside.map(|place| (place.at, place.filling as usize)),
            filling,
        )
    }

    /// Where a byte of `marked` is in what [`Shape::source`] gives.
    pub fn offset_in_source(&self, offset: u32, fillings: &[At]) -> u32 {
        let mut moved = offset;
        for (marker, filling) in self.markers.iter().zip(fillings) {
            if offset < marker.start {
                break;
            } else if offset + 1 < marker.end {
                return moved - (offset - marker.start);
            }
            moved = moved + (filling.end - filling.start) - (marker.end - marker.start);
        }
        moved
    }

    /// Finds the markers in the shape's expansion. `None` if a filling could change how the text
    /// round it is read. Whether the parser takes each marker for a value is for it to say.
    pub fn find_places(&mut self, text: &str, macros: &Macros) -> Option<()> {
        let gaps = Vec::from_iter(
            self.skeleton
                .iter()
                .filter_map(|&byte| Gap::of(byte.into())),
        );
        let variables = Vec::from_iter(variables(text));
        self.text = At::new(0, text.len());
        let mut from = 0;
        while let Some(start) = text[from..].find('_').map(|offset| from + offset) {
            from = start + 1;
            let digits = text[from..].bytes().take_while(u8::is_ascii_digit).count();
            let (Ok(filling), true) = (
                text[from..from + digits].parse(),
                text[from + digits..].starts_with('_'),
            ) else {
                continue;
            };
            from += digits + 1;
            let place = Place {
                at: At::new(start, from),
                filling,
                gap: *gaps.get(filling as usize)?,
            };
            let may_end_a_word =
                matches!(place.gap, Gap::Number | Gap::Word) && !macros.has_bare_names();
            let is_sound = match &text[word_start(&text[..start])..start] {
                "" => true,
                word => {
                    may_end_a_word && !variables.iter().any(|variable| could_span(variable, word))
                }
            };
            if !is_sound || !is_inert(text, place) || self.places.len() == MAX_PLACES {
                return None;
            }
            self.places.push(place);
        }
        is_only_rooms(text).then_some(())
    }

    /// For when the expansion has been added to the expanded text.
    pub fn move_to(&mut self, start: u32) {
        let places = self.places.iter_mut().map(|place| &mut place.at);
        for at in places.chain([&mut self.text]) {
            (at.start, at.end) = (at.start + start, at.end + start);
        }
    }
}

fn fill<'a>(
    text: &str,
    mut rest: Range<usize>,
    markers: impl Iterator<Item = (At, usize)>,
    filling: impl Fn(usize) -> &'a str,
) -> String {
    let mut filled = String::new();
    for (marker, index) in markers {
        filled.extend([&text[rest.start..marker.start as usize], filling(index)]);
        rest.start = marker.end as usize;
    }
    filled + &text[rest]
}

/// Whatever looks as if a state line gave it values.
pub fn variables(text: &str) -> impl Iterator<Item = &str> {
    let lists = text
        .lines()
        .flat_map(|line| split_outside_brackets(line, b';'));
    (lists.filter(|list| is_state_line(list)))
        .filter_map(|list| Some(list.split_once('=')?.0.trim()))
}

/// Whether a variable could begin in `word` and end in a filling that follows it.
fn could_span(variable: &str, word: &str) -> bool {
    (1..variable.len()).any(|length| word.as_bytes().ends_with(&variable.as_bytes()[..length]))
}

/// Whether no filling here could be part of the name of a macro, a directive, a tag or a template.
fn is_inert(text: &str, place: Place) -> bool {
    let (start, end) = (place.at.start as usize, place.at.end as usize);
    let before = &text[..word_start(&text[..start])];
    let continues_a_name = before
        .bytes()
        .last()
        .is_some_and(|byte| is_sigil(byte) || byte == b'#')
        || ["<", "</", "[["]
            .iter()
            .any(|opening| before.ends_with(opening))
        || before.trim_ascii_end().ends_with("{{");
    // Its last line could be no more than the indent of a table.
    let rest = text[end..].trim_start_matches([' ', '\t', ':']);
    let may_indent = place.gap == Gap::Lines && (rest.starts_with("{|") || rest.starts_with("|-"));
    !continues_a_name && !may_indent && word_end(text, end) == end
}

/// Whether the text is whole rooms that declare nothing, since it is read only once.
fn is_only_rooms(text: &str) -> bool {
    let mut complaints = Complaints::default();
    let marks = outline(text, &mut complaints);
    let starts_with_a_room = marks.first().is_some_and(|first| {
        first.kind == MarkKind::RoomHeader
            && text[..first.whole.start as usize].trim_ascii().is_empty()
    });
    starts_with_a_room
        && complaints.count() == 0
        && (marks.iter()).all(|mark| mark.kind == MarkKind::RoomHeader || belongs_in_a_room(mark))
}
