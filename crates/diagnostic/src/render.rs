//! Diagnostics as text, with the source line and a caret.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::{Diagnostic, Position, Severity, Sources, Span};

/// The renderer needs some tens of bytes for each that it is given.
const MAX_EXCERPT_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Colour,
}

impl Diagnostic {
    /// Several lines, with no newline after the last.
    pub fn render(&self, sources: &Sources, style: Style) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut nearby = vec![(self.span, None)];
        let mut elsewhere = Vec::new();
        for (span, note) in &self.notes {
            let is_near = span.file == self.span.file
                && (span.start.abs_diff(self.span.start) as usize) < MAX_EXCERPT_BYTES;
            match is_near {
                true => nearby.push((*span, Some(note.as_str()))),
                false => elsewhere.push(excerpt(sources, &[(*span, Some(note.as_str()))])),
            }
        }
        let group = Group::with_title(level.primary_title(&self.message))
            .element(excerpt(sources, &nearby))
            .elements(elsewhere)
            .elements(self.hints.iter().map(|hint| Level::HELP.message(hint)));
        let renderer = match style {
            Style::Plain => Renderer::plain(),
            Style::Colour => Renderer::styled(),
        };
        renderer.render(&[group])
    }
}

/// The lines that hold these spans of one file. One without a label is what the diagnostic is about.
fn excerpt<'a>(sources: &'a Sources, marks: &[(Span, Option<&'a str>)]) -> Element<'a> {
    let file = marks[0].0.file;
    let (text, path) = (sources.text(file), sources.name(file));
    let ranges = marks.iter().map(|(span, _)| clamp(sources, *span));
    let first = ranges.clone().map(|it| it.start).min().unwrap_or(0);
    let last = ranges.clone().map(|it| it.end).max().unwrap_or(0);
    // With the line before, in case the place is the very end of the text.
    let start = text[..text.floor_char_boundary(first.saturating_sub(1))]
        .rfind('\n')
        .map_or(0, |newline| newline + 1);
    let end = text[last..]
        .find('\n')
        .map_or(text.len(), |newline| last + newline + 1);
    if end - start > 2 * MAX_EXCERPT_BYTES {
        let Position { line, column } = sources.position(marks[0].0);
        return Origin::path(path).line(line).char_column(column).into();
    }
    let annotations = marks.iter().zip(ranges).map(|((_, label), range)| {
        let kind = label.map_or(AnnotationKind::Primary, |_| AnnotationKind::Context);
        kind.span(range.start - start..range.end - start)
            .label(*label)
    });
    let snippet = Snippet::source(&text[start..end]).path(path);
    snippet
        .line_start(Position::of(text, start).line)
        .annotations(annotations)
        .into()
}

/// The renderer panics on a range that leaves the text or splits a character.
fn clamp(sources: &Sources, span: Span) -> Range<usize> {
    let text = sources.text(span.file);
    let start = text.floor_char_boundary(span.start as usize);
    start..text.floor_char_boundary(span.end as usize).max(start)
}
