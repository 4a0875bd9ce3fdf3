//! From a place in the expanded text back to the source.

use oxlair_diagnostic::{Diagnostic, FileId, Span};

use super::expander::{Expander, Origin};
use super::{Anchored, Expansion};
use crate::scan::{At, EXPANDED};

/// A shape's text stands for many rooms, so a span in it says which by counting down from here.
const OCCURRENCES: u32 = EXPANDED.0 - 1;
/// No file has so high a number.
const FIRST_UNTRACED: u32 = 1 << 16;

/// A place in the expanded text, in this occurrence if it is in a shape.
pub fn in_occurrence(at: At, occurrence: u32) -> Span {
    Span::new(FileId(OCCURRENCES.wrapping_sub(occurrence)), at.range())
}

fn byte(file: FileId, start: u32) -> Span {
    Span {
        file,
        start,
        end: start,
    }
}

impl Expansion {
    /// Moves a diagnostic from the expanded text to the source, with the trail of macros between.
    pub fn locate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let mut trail;
        (diagnostic.span, trail) = self.trace(diagnostic.span);
        for (span, note) in std::mem::take(&mut diagnostic.notes) {
            let (span, notes_trail) = self.trace(span);
            diagnostic.notes.push((span, note));
            // Two rooms from one macro differ only in where it was used.
            trail.extend(notes_trail.into_iter().take(1));
        }
        for step in trail {
            if !diagnostic.notes.contains(&step) {
                diagnostic.notes.push(step);
            }
        }
        diagnostic
    }

    /// Where the text was written, and the uses of macros that brought it here, outermost first.
    pub fn trace(&self, span: Span) -> (Span, Vec<(Span, String)>) {
        if span.file.0 < FIRST_UNTRACED {
            return (span, Vec::new());
        }
        let origin = |offset| self.origin(offset, OCCURRENCES.wrapping_sub(span.file.0));
        let Origin { byte: first, trail } = origin(span.start);
        let line = &self.sources.text(first.file)[first.start as usize..];
        let line_end = first.start + line.find('\n').unwrap_or(line.len()) as u32;
        // The last byte may have come from an argument, while the one after it did not.
        let ends = [(span.end.saturating_sub(1), 1), (span.end, 0)].into_iter();
        let end = ends
            .filter(|_| span.start < span.end)
            .find_map(|(offset, past)| {
                let last = origin(offset).byte;
                let follows =
                    last.file == first.file && (first.start..=line_end).contains(&last.start);
                follows.then_some(last.start + past)
            });
        let end = end.unwrap_or(line_end.min(first.start + span.end - span.start));
        (Span { end, ..first }, trail)
    }

    /// Where a byte was written, if that was in a macro's definition or arguments.
    pub fn origin_in_a_macro(&self, offset: u32, occurrence: u32) -> Option<Span> {
        let Origin { byte, trail } = self.origin(offset, occurrence);
        (!trail.is_empty()).then_some(byte)
    }

    fn origin(&self, offset: u32, occurrence: u32) -> Origin {
        let after = self
            .anchors
            .partition_point(|anchor| anchor.start <= offset);
        let Some(anchor) = after.checked_sub(1).map(|index| &self.anchors[index]) else {
            return Origin::default();
        };
        let within = offset - anchor.start;
        match anchor.what {
            Anchored::Plain(source) => Origin {
                byte: byte(source.file, (source.start + within).min(source.end)),
                trail: Vec::new(),
            },
            Anchored::Use(source, definitions_above) => self.watch(
                self.sources.slice(source),
                source,
                definitions_above,
                within,
            ),
            Anchored::Shape(first) => {
                let shape_of =
                    |number: u32| Some(self.shapes.occurrences.get(number as usize)?.shape);
                let is_this_shape = shape_of(occurrence) == shape_of(first);
                self.origin_in_shape(within, if is_this_shape { occurrence } else { first })
            }
        }
    }

    /// Expands `text`, which is at `source`, again.
    fn watch(&self, text: &str, source: Span, definitions_above: u32, offset: u32) -> Origin {
        let mut expander = Expander::new(&self.macros, &self.sources);
        expander.stand_at(source, definitions_above);
        expander.watch(text, offset as usize).unwrap_or(Origin {
            byte: byte(source.file, source.start),
            trail: Vec::new(),
        })
    }

    fn origin_in_shape(&self, offset: u32, number: u32) -> Origin {
        let occurrence = &self.shapes.occurrences[number as usize];
        let shape = &self.shapes.shapes[occurrence.shape as usize];
        let runs = &self.runs[occurrence.source.run as usize..];
        let mut origin = self.watch(
            &shape.marked,
            byte(EXPANDED, 0),
            runs[0].definitions_above,
            offset,
        );
        let spans = origin.trail.iter_mut().map(|(span, _)| span);
        for span in spans
            .chain([&mut origin.byte])
            .filter(|span| span.file == EXPANDED)
        {
            // The room's source goes on from one run to the next.
            let mut start = shape.offset_in_source(span.start, self.fillings(number).places)
                + (occurrence.source.offset - runs[0].lines.start);
            for run in runs {
                let (lines, length) = (run.lines, run.lines.end - run.lines.start);
                if start < length {
                    *span = Span {
                        file: lines.file,
                        start: lines.start + start,
                        end: lines.start + start + (span.end - span.start),
                    };
                    break;
                }
                start -= length;
            }
        }
        origin
    }
}
