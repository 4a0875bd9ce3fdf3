//! The first phase: clean the lines, strip comments, follow includes and collect macro definitions.

use std::iter::Peekable;

use memchr::{memchr_iter, memmem};
use oxlair_diagnostic::{Diagnostic, FileId, Sources, Span};
use rustc_hash::FxHashSet;

use crate::clean::clean;
use crate::complaints::Complaints;
use crate::directive::Directive;
use crate::limits::{MAX_BYTES, MAX_INCLUDES, MAX_NESTING};
use crate::scan::{At, is_name, line_end, line_start, name_end};

/// Where `#include` gets its files.
pub trait Includes {
    /// `path` is relative to the main source's folder, with no `..` in it. Gives the name to show
    /// for the file and its text, or the reason why it cannot be read.
    fn read(&mut self, path: &str) -> Result<(String, String), String>;
}

impl<F: FnMut(&str) -> Result<(String, String), String>> Includes for F {
    fn read(&mut self, path: &str) -> Result<(String, String), String> {
        self(path)
    }
}

#[derive(Default)]
pub struct Source {
    pub sources: Sources,
    pub definitions: Vec<Definition>,
    pub runs: Vec<Run>,
    /// Known this early so that no macro eats the end of one.
    pub state_names: Vec<Span>,
}

pub struct Definition {
    pub name: Span,

    /// `None` for a macro that is used without brackets.
    pub parameters: Option<Vec<Span>>,
    pub body: Vec<Span>,
}

/// Whole lines with no comment or definition among them.
pub struct Run {
    pub lines: Span,
    pub definitions_above: u32,
}

pub fn read(
    name: &str,
    text: String,
    includes: &mut dyn Includes,
    complaints: &mut Complaints,
) -> Source {
    let mut reader = Reader {
        source: Source::default(),
        files: Vec::new(),
        open_paths: Vec::new(),
        bytes: 0,
        includes,
        complaints,
    };
    reader.file(name, text);
    for (name, text) in reader.files {
        reader.source.sources.add(name, text);
    }
    reader.source
}

struct Reader<'a> {
    source: Source,
    files: Vec<(String, String)>,
    /// The included files that are being read, outermost first.
    open_paths: Vec<String>,
    bytes: usize,
    includes: &'a mut dyn Includes,
    complaints: &'a mut Complaints,
}

/// A `#defbegin` line and its definition, unless that was malformed.
type Block = (Span, Option<Definition>);

/// A file that is being read.
#[derive(Clone, Copy)]
struct File<'a> {
    id: FileId,
    text: &'a str,
}

impl File<'_> {
    fn span(self, part: &str) -> Span {
        Span::new(self.id, At::of(part, self.text).range())
    }
}

/// The first of some places, in order, that is not before `start`.
fn next_from(places: &mut Peekable<impl Iterator<Item = usize>>, start: usize) -> Option<usize> {
    while places.next_if(|&at| at < start).is_some() {}
    places.peek().copied()
}

impl Reader<'_> {
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.complaints.push(Diagnostic::error(span, message));
    }

    fn file(&mut self, name: &str, text: String) {
        let id = FileId(self.files.len() as u32);
        self.files.push((name.to_owned(), String::new()));
        self.bytes += text.len();
        if self.bytes > MAX_BYTES {
            let message = format!("the source is over the limit of {} GiB", MAX_BYTES >> 30);
            self.complaints.too_large = true;
            return self.error(Span::new(id, 0..0), message);
        }
        self.complaints.meter.add(text.len());
        if self.complaints.is_out_of_memory(Span::new(id, 0..0)) {
            return;
        }
        let text = clean(text);
        self.lines(File { id, text: &text });
        self.files[id.0 as usize].1 = text;
    }

    fn lines(&mut self, file: File) {
        let mut block: Option<Block> = None;
        let bytes = file.text.as_bytes();
        let mut directives = memchr_iter(b'#', bytes)
            .filter(|&at| matches!(bytes[at + 1..], [b'd' | b's', ..] | [b'i', b'n', ..]))
            .peekable();
        let mut comments = memmem::find_iter(bytes, "//").peekable();
        let mut start = 0;
        while start < file.text.len() {
            if self
                .complaints
                .is_out_of_memory(Span::new(file.id, start..start))
            {
                return;
            }
            // The lines before the next that may matter here are all taken together.
            let found = [
                next_from(&mut directives, start),
                next_from(&mut comments, start),
            ];
            let found = found.into_iter().flatten().min().unwrap_or(bytes.len() - 1);
            let line = &file.text[line_start(file.text, found)..line_end(file.text, found)];
            let At {
                start: line_start,
                end,
            } = At::of(line, file.text);
            self.text_lines(Span::new(file.id, start..line_start as usize), &mut block);
            start = end as usize + 1;
            let whole = Span::new(file.id, line_start as usize..start);
            if line.trim_ascii_start().starts_with("//") {
                continue;
            }
            let directive = Directive::of(line);
            if let Some((Directive::State, rest)) = directive {
                self.note_state_name(file, rest);
            }
            match (directive, &mut block) {
                (Some((Directive::DefEnd, _)), Some(_)) => {
                    if let Some((_, Some(mut definition))) = block.take() {
                        // The line that uses the macro supplies the last newline.
                        definition
                            .body
                            .last_mut()
                            .into_iter()
                            .for_each(|last| last.end -= 1);
                        self.source.definitions.push(definition);
                    }
                }
                (
                    Some((Directive::Define | Directive::DefBegin | Directive::Include, _)),
                    Some((begin, _)),
                ) => {
                    let error = Diagnostic::error(file.span(line), "this cannot go inside a macro")
                        .note(*begin, "this macro is still open")
                        .hint("end the macro with `#defend` first");
                    self.complaints.push(error);
                }

                (Some((Directive::DefEnd, _)), None) => {
                    self.error(file.span(line), "`#defend` has no `#defbegin`")
                }
                (Some((Directive::Define, rest)), None) => {
                    let definition = self.definition(file, rest);
                    self.source.definitions.extend(definition);
                }
                (Some((Directive::DefBegin, rest)), None) => {
                    let mut definition = self.definition(file, rest);
                    if let Some(extra) = definition.as_mut().and_then(|new| new.body.pop()) {
                        self.error(
                            extra,
                            "the body of a `#defbegin` macro starts on the next line",
                        );
                    }
                    block = Some((file.span(line), definition));
                }
                (Some((Directive::Include, rest)), None) => self.include(file, rest),
                _ => self.text_lines(whole, &mut block),
            }
        }
        if let Some((begin, _)) = block {
            self.error(begin, "this `#defbegin` has no `#defend`");
        }
    }

    fn note_state_name(&mut self, file: File, arguments: &str) {
        let name = arguments.trim_start_matches(['(', ' ', '\t']);
        if let Some(end) = name_end(name, 0) {
            self.source.state_names.push(file.span(&name[..end]));
        }
    }

    fn text_lines(&mut self, new: Span, block: &mut Option<Block>) {
        let extend = |old: &mut Span| {
            ((old.file, old.end) == (new.file, new.start)).then(|| old.end = new.end)
        };
        match block {
            _ if new.start == new.end => {}
            Some((_, None)) => {}
            Some((_, Some(Definition { body, .. }))) => {
                if body.last_mut().and_then(extend).is_none() {
                    body.push(new);
                }
            }
            None => {
                let runs = &mut self.source.runs;
                if runs
                    .last_mut()
                    .and_then(|run| extend(&mut run.lines))
                    .is_none()
                {
                    runs.push(Run {
                        lines: new,
                        definitions_above: self.source.definitions.len() as u32,
                    });
                }
            }
        }
    }

    fn definition(&mut self, file: File, text: &str) -> Option<Definition> {
        let Some(end) = name_end(text, 0) else {
            self.error(
                file.span(text),
                "expected the macro's name, such as `.door`",
            );
            return None;
        };
        let (name, mut body) = text.split_at(end);
        let mut parameters = None;
        if let Some(rest) = body.strip_prefix('(') {
            let Some((list, rest)) = rest.split_once(')') else {
                self.error(file.span(body), "the list of parameters has no `)`");
                return None;
            };
            parameters = Some(self.parameters(file, list)?);
            body = rest;
        }

        let body = body.trim_ascii();
        Some(Definition {
            name: file.span(name),
            parameters,
            body: Vec::from_iter((!body.is_empty()).then(|| file.span(body))),
        })
    }

    fn parameters(&mut self, file: File, list: &str) -> Option<Vec<Span>> {
        let mut seen = FxHashSet::default();
        let names = list
            .split(',')
            .map(str::trim_ascii)
            .filter(|_| !list.trim().is_empty());
        let check = |name: &str| {
            let problem = if !is_name(name) {
                "expected a parameter's name, such as `&to`".to_owned()
            } else if !seen.insert(name.to_owned()) {
                format!("two parameters are named `{name}`")
            } else {
                return Some(file.span(name));
            };
            self.error(file.span(name), problem);
            None
        };
        names.map(check).collect()
    }

    fn include(&mut self, file: File, written: &str) {
        match self.included(written.trim_matches('"')) {
            Ok((path, (name, text))) => {
                self.open_paths.push(path);
                self.file(&name, text);
                self.open_paths.pop();
            }
            Err(reason) => self.error(
                file.span(written),
                format!("cannot include this file: {reason}"),
            ),
        }
    }

    fn included(&mut self, written: &str) -> Result<(String, (String, String)), String> {
        const OUTSIDE: &str = "it is outside the source's folder";
        if written.is_empty() {
            return Err("its name is missing".into());
        } else if written.starts_with('/') {
            return Err(OUTSIDE.into());
        } else if self.files.len() > MAX_INCLUDES || self.bytes > MAX_BYTES {
            return Err(format!(
                "the limit is {MAX_INCLUDES} includes and {} GiB",
                MAX_BYTES >> 30
            ));
        } else if self.open_paths.len() >= MAX_NESTING {
            return Err(format!("includes nest more than {MAX_NESTING} deep"));
        }
        let mut parts: Vec<&str> = self
            .open_paths
            .iter()
            .last()
            .map_or(Vec::new(), |path| path.split('/').collect());
        parts.pop();
        for part in written.split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop().ok_or(OUTSIDE)?),
                part => parts.push(part),
            }
        }
        let path = parts.join("/");
        let file = self.includes.read(&path)?;
        if self.open_paths.contains(&path) || file.0 == self.files[0].0 {
            return Err("it ends up including itself".into());
        }
        Ok((path, file))
    }
}
