//! Writing the expanded text, one stretch of the source after another.

use oxlair_diagnostic::{Diagnostic, Sources, Span};

use super::expander::Expander;
use super::{Anchor, Anchored, Macros};

use crate::memory::{Forecast, Meter, out_of_memory, reserve_text_times};
use crate::read::Run;

/// The start of a line in the source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cursor {
    pub run: u32,
    /// In the run's file.
    pub offset: u32,
}

pub struct Writer<'a> {
    pub macros: &'a Macros,
    pub sources: &'a Sources,
    pub runs: &'a [Run],
    pub source_bytes: usize,
    pub source_done: usize,
    cursor: Cursor,
    expander: Expander<'a>,
    anchors: Vec<Anchor>,
    forecast: Forecast,
    meter: Meter,
    has_stopped: bool,
}

impl<'a> Writer<'a> {
    pub fn new(macros: &'a Macros, sources: &'a Sources, runs: &'a [Run], meter: Meter) -> Self {
        let source_bytes = runs.iter().map(|run| run.lines.range().len()).sum();
        Self {
            macros,
            sources,
            runs,
            source_bytes,
            source_done: 0,
            cursor: Cursor { run: 0, offset: 0 },
            expander: Expander::new(macros, sources),
            anchors: Vec::new(),
            forecast: Forecast::new(source_bytes),
            meter,
            has_stopped: false,
        }
    }

    pub fn end(&self) -> Cursor {
        Cursor {
            run: self.runs.len() as u32,
            offset: 0,
        }
    }

    /// The length of the expanded text so far.
    pub fn position(&self) -> u32 {
        self.expander.output.len() as u32
    }

    /// Whether a limit was passed.
    pub fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    /// Moves over the next stretch of one run, if there is any before `end`.
    #[inline]
    fn advance(&mut self, end: Cursor) -> Option<(Span, u32)> {
        let run = (self.runs.get(self.cursor.run as usize))
            .filter(|_| self.cursor != end && !self.has_stopped)?;
        let mut lines = run.lines;
        lines.start = lines.start.max(self.cursor.offset);
        if self.cursor.run == end.run {
            (lines.end, self.cursor) = (end.offset, end);
        } else {
            self.cursor = Cursor {
                run: self.cursor.run + 1,
                offset: 0,
            };
        }
        Some((lines, run.definitions_above))
    }

    #[inline]
    pub fn leave_out_until(&mut self, end: Cursor) {
        while let Some((lines, _)) = self.advance(end) {
            self.finish_with(lines, lines.range().len());
        }
    }

    #[inline]
    pub fn expand_until(&mut self, end: Cursor) {
        while let Some((lines, definitions_above)) = self.advance(end) {
            self.expand(lines, definitions_above);
        }
    }

    /// Counts some source as done, for which about this many bytes were kept.
    #[inline]
    fn finish_with(&mut self, source: Span, bytes: usize) {
        self.source_done += source.range().len();
        self.meter.add(bytes);
        if self.meter.is_short() {
            self.expander.errors.push(out_of_memory(Span {
                end: source.start,
                ..source
            }));
            self.has_stopped = true;
        }
    }

    fn expand(&mut self, lines: Span, definitions_above: u32) {
        let (text, mut from) = (self.sources.slice(lines), 0);
        self.expander.stand_at(lines, definitions_above);
        while from < text.len() && !self.has_stopped {
            let start = self.position();
            let Some((end, is_use)) = self.expander.step(text, from) else {
                return self.has_stopped = true;
            };
            let source = Span::new(
                lines.file,
                lines.start as usize + from..lines.start as usize + end,
            );
            let what = match is_use {
                true => Anchored::Use(source, definitions_above),
                false => Anchored::Plain(source),
            };
            self.anchors.push(Anchor { start, what });
            self.finish_with(source, (self.position() - start) as usize);
            from = end;
            if let Some(times) = self.forecast.more_to_come(self.source_done) {
                reserve_text_times(&mut self.expander.output, times);
            }
        }
    }

    /// What some text would expand to if it stood at `cursor`, unless that has an error.
    pub fn expand_aside(&self, text: &str, cursor: Cursor) -> Option<String> {
        let mut expander = Expander::new(self.macros, self.sources);
        expander.stand_at(
            Span::default(),
            self.runs[cursor.run as usize].definitions_above,
        );
        (!self.has_stopped && expander.expand_all(text)).then_some(expander.output)
    }

    pub fn add_shape(&mut self, text: &str, first_occurrence: u32) {
        self.anchors.push(Anchor {
            start: self.position(),
            what: Anchored::Shape(first_occurrence),
        });
        self.expander.append(text);
    }

    /// The text is empty if a limit was passed, since half a game would only give misleading errors.
    pub(super) fn finish(mut self) -> (String, Vec<Anchor>, Vec<Diagnostic>) {
        self.expand_until(self.end());
        let text = if self.has_stopped {
            String::new()
        } else {
            self.expander.output
        };
        (text, self.anchors, self.expander.errors)
    }
}
