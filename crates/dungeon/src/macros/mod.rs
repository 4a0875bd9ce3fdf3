//! The second phase: expanding macros, and tracing a place in the result back to the source.
//!
//! No map from the expansion to the source is kept beyond one anchor for each outermost use. To
//! explain a mistake, that one use is expanded again while watching for the byte in question.

mod expander;
mod table;
mod trace;
mod writer;

pub use table::Macros;
pub use trace::in_occurrence;
pub use writer::{Cursor, Writer};

use std::borrow::Cow;

use oxlair_diagnostic::{Sources, Span};
use rustc_hash::FxHashSet;

use crate::complaints::Complaints;
use crate::read::{Run, Source};
use crate::scan::At;
use crate::shapes::{self, Shapes};

pub struct Expansion {
    pub text: String,
    pub shapes: Shapes,
    pub sources: Sources,
    macros: Macros,
    runs: Vec<Run>,
    anchors: Vec<Anchor>,
}

/// Where the expansion of something starts.
struct Anchor {
    start: u32,
    what: Anchored,
}

enum Anchored {
    Plain(Span),
    /// With the number of definitions above it.
    Use(Span, u32),
    /// By its first occurrence.
    Shape(u32),
}

/// What one room has in the gaps of its shape.
#[derive(Clone, Copy, Default)]
pub struct Fillings<'a> {
    source: &'a str,
    places: &'a [At],
}

impl<'a> Fillings<'a> {
    #[inline]
    pub fn get(&self, index: usize) -> &'a str {
        &self.source[self.places[index]]
    }
}

impl Expansion {
    pub fn of(source: Source, complaints: &mut Complaints) -> Self {
        Self {
            text: String::new(),
            shapes: Shapes::default(),
            macros: Macros::new(&source, complaints),
            sources: source.sources,
            runs: source.runs,
            anchors: Vec::new(),
        }
    }

    /// Makes the text afresh. Rooms share every shape but the `unfit` ones, or none if that is `None`.
    pub fn expand(&mut self, unfit: Option<&FxHashSet<u64>>, complaints: &mut Complaints) {
        (self.text, self.shapes, self.anchors) = Default::default();
        if complaints.too_large {
            return;
        }
        let mut writer = Writer::new(&self.macros, &self.sources, &self.runs, complaints.meter);
        if let Some(unfit) = unfit {
            self.shapes = shapes::share(&mut writer, unfit);
        }
        let errors;
        (self.text, self.anchors, errors) = writer.finish();

        if self.text.is_empty() {
            self.shapes = Shapes::default();
        } else if !errors.is_empty() && !self.shapes.shapes.is_empty() {
            // What was taken for the start of a room may have been inside a macro's arguments.
            return self.expand(None, complaints);
        }
        errors.into_iter().for_each(|error| complaints.push(error));
    }

    #[inline]
    pub fn fillings(&self, occurrence: u32) -> Fillings<'_> {
        let Some(occurrence) = self.shapes.occurrences.get(occurrence as usize) else {
            return Fillings::default();
        };
        Fillings {
            source: self
                .sources
                .text(self.runs[occurrence.source.run as usize].lines.file),
            places: &self.shapes.fillings[occurrence.first_filling as usize..],
        }
    }

    /// A part of the text, as it reads in this occurrence of its shape if it has one.
    pub fn written(&self, part: At, occurrence: u32) -> Cow<'_, str> {
        let Some(shape) = (self.shapes.occurrences.get(occurrence as usize)).map(|it| it.shape)
        else {
            return self.text[part.range()].into();
        };
        let fillings = self.fillings(occurrence);
        (self.shapes.shapes[shape as usize].filled(&self.text, part, |index| fillings.get(index)))
            .into()
    }
}
