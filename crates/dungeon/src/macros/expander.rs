//! Expanding the uses of macros: put the arguments into the body, then read the result again.

use std::ops::Range;

use oxlair_diagnostic::{Diagnostic, Sources, Span};
use oxlair_story::count;

use super::table::{Macro, Macros};
use crate::limits::{MAX_BYTES, MAX_BYTES_PER_USE, MAX_DIAGNOSTICS, MAX_NESTING};
use crate::memory::out_of_memory;
use crate::scan::{At, closing_parenthesis, is_sigil, split_outside_brackets};

/// What one use counts for against the limit, so that macros that expand to nothing still reach it.
const BYTES_CHARGED_PER_USE: usize = 32;
/// The outermost and the innermost uses say the most.
const TRAIL_ENDS_SHOWN: usize = 3;

/// Where a byte of the expansion was written.
#[derive(Default)]
pub struct Origin {
    pub byte: Span,
    pub trail: Vec<(Span, String)>,
}

/// A use that is being expanded. Its ranges are in the text of the level outside it: level 0 is
/// the source, and level `n` is the body of `uses[n - 1]` with its arguments put in.
struct Use {
    definition: u32,
    name: Range<usize>,
    first_argument: usize,
    /// Where the text after the use begins.
    end: usize,
}

/// Why the outermost use was given up.
enum Abandon {
    Use,
    Everything,
}

pub struct Expander<'a> {
    macros: &'a Macros,
    sources: &'a Sources,
    pub output: String,
    pub errors: Vec<Diagnostic>,
    run: Span,
    definitions_above: u32,
    uses: Vec<Use>,
    arguments: Vec<At>,
    spare_buffers: Vec<String>,
    bytes_in_use: usize,
    bytes_in_all: usize,
    watched: usize,
    sighting: Option<Origin>,
}

impl<'a> Expander<'a> {
    pub fn new(macros: &'a Macros, sources: &'a Sources) -> Self {
        Self {
            macros,
            sources,
            output: String::new(),
            errors: Vec::new(),
            run: Span::default(),
            definitions_above: 0,
            uses: Vec::new(),
            arguments: Vec::new(),
            spare_buffers: Vec::new(),
            bytes_in_use: 0,
            bytes_in_all: 0,
            watched: usize::MAX,
            sighting: None,
        }
    }

    /// Says where the text that is to be expanded is.
    pub fn stand_at(&mut self, run: Span, definitions_above: u32) {
        (self.run, self.definitions_above) = (run, definitions_above);
    }

    /// Expands the one use or the plain text that starts at `from`. Gives its end and whether it
    /// was a use, or `None` if a limit was passed.
    pub fn step(&mut self, text: &str, from: usize) -> Option<(usize, bool)> {
        let next = self.macros.next_use(text, from, self.definitions_above);
        let Some((name, definition)) = next.clone().filter(|(name, _)| name.start == from) else {
            let end = next.map_or(text.len(), |(name, _)| name.start);
            self.bytes_in_all += end - from;
            if self.bytes_in_all > MAX_BYTES {
                self.refuse_size();
                return None;
            }
            return self.emit(text, from..end).ok().map(|()| (end, false));
        };
        let start = self.output.len();
        self.bytes_in_use = 0;
        match self.expand_use(text, name.clone(), definition) {
            Ok(end) => Some((end, true)),
            Err(Abandon::Use) => {
                self.output.truncate(start);
                self.arguments.clear();
                let outermost = self.uses.drain(..).next();
                Some((outermost.map_or(name.end, |outermost| outermost.end), true))
            }
            Err(Abandon::Everything) => None,
        }
    }

    /// Adds text that is expanded already. It counts towards the limit when more is expanded.
    pub fn append(&mut self, text: &str) {
        self.bytes_in_all += text.len();
        self.output.push_str(text);
    }

    /// Whether that went without any error.
    pub fn expand_all(&mut self, text: &str) -> bool {
        self.expand(text).is_ok() && self.errors.is_empty()
    }

    /// Expands some text again, to see where one byte of its expansion comes from.
    pub fn watch(mut self, text: &str, offset: usize) -> Option<Origin> {
        self.watched = offset;
        self.expand_all(text);
        self.sighting
    }

    fn expand(&mut self, text: &str) -> Result<(), Abandon> {
        let mut from = 0;
        while let Some((name, definition)) =
            self.macros.next_use(text, from, self.definitions_above)
        {
            self.emit(text, from..name.start)?;
            from = self.expand_use(text, name, definition)?;
        }
        self.emit(text, from..text.len())
    }

    #[inline]
    fn emit(&mut self, text: &str, range: Range<usize>) -> Result<(), Abandon> {
        if self.watched < self.output.len() + range.len() {
            self.sighting = Some(self.origin(range.start + self.watched - self.output.len()));
            return Err(Abandon::Everything);
        }
        self.output
            .try_reserve(range.len())
            .map_err(|_| self.refuse_memory())?;
        self.output.push_str(&text[range]);
        Ok(())
    }

    /// Gives the end of the use in `text`.
    fn expand_use(
        &mut self,
        text: &str,
        name: Range<usize>,
        definition: u32,
    ) -> Result<usize, Abandon> {
        let called = &self.macros.definitions[definition as usize];
        let first_argument = self.arguments.len();
        let mut end = name.end;
        if let Some(wanted) = called.parameters {
            if !text[end..].starts_with('(') && !is_sigil(text.as_bytes()[name.start]) {
                return self.emit(text, name).map(|()| end);
            }
            let given = self.read_arguments(text, &mut end, wanted);
            if given != Ok(wanted) {
                self.arguments.truncate(first_argument);
                return self.refuse_arguments(name, called, given).map(|()| end);
            }
        }
        self.check_for_cycle(&name, definition)?;
        self.uses.push(Use {
            definition,
            name,
            first_argument,
            end,
        });

        let mut body = self.spare_buffers.pop().unwrap_or_default();
        self.charge(BYTES_CHARGED_PER_USE)?;
        for part in &called.body {
            let part = match part.parameter {
                Some(index) => &text[self.arguments[first_argument + index]],
                None => self.sources.slice(part.span),
            };
            self.charge(part.len())?;
            body.try_reserve(part.len())
                .map_err(|_| self.refuse_memory())?;
            body.push_str(part);
        }
        // A body that ends in another macro's name takes its arguments from after the use.
        if text[end..].starts_with('(')
            && self.ends_in_a_call(&body)
            && let Some(close) = closing_parenthesis(text, end)
        {
            body.push_str(&text[end..=close]);
            end = close + 1;
        }
        self.expand(&body)?;

        body.clear();
        self.spare_buffers.push(body);
        self.uses.pop();
        self.arguments.truncate(first_argument);
        Ok(end)
    }

    fn ends_in_a_call(&self, body: &str) -> bool {
        let mut from = 0;
        while let Some((name, definition)) =
            self.macros.next_use(body, from, self.definitions_above)
        {
            if name.end == body.len() {
                let last = &self.macros.definitions[definition as usize];
                // One without parameters may in turn end in one that has them.
                return last.parameters.is_some() || !last.body.is_empty();
            }
            from = name.end;
        }
        false
    }

    /// Gives how many arguments there are, and moves `end` past them.
    fn read_arguments(
        &mut self,
        text: &str,
        end: &mut usize,
        wanted: usize,
    ) -> Result<usize, &'static str> {
        if !text[*end..].starts_with('(') {
            return Err("no `(` follows its name");
        }
        let close = closing_parenthesis(text, *end).ok_or("the `(` is never closed")?;
        let list = &text[*end + 1..close];
        *end = close + 1;
        if wanted == 0 && list.trim_ascii().is_empty() {
            return Ok(0);
        }
        let before = self.arguments.len();
        (self.arguments).extend(split_outside_brackets(list, b',').map(|part| At::of(part, text)));
        Ok(self.arguments.len() - before)
    }

    #[cold]
    fn refuse_arguments(
        &mut self,
        name: Range<usize>,
        called: &Macro,
        given: Result<usize, &str>,
    ) -> Result<(), Abandon> {
        let message = format!(
            "`{}` takes {}, but {}",
            self.sources.slice(called.name),
            count(called.parameters.unwrap_or(0), "argument"),
            given.map_or_else(str::to_owned, |given| format!("is given {given}"))
        );
        let mut error = self
            .error(name, message)
            .note(called.name, "it is defined here");
        if given.is_ok_and(|given| Some(given) > called.parameters) {
            error = error
                .hint("every comma outside `()` and `[]` starts a new argument; `&#44;` does not");
        }
        self.errors.push(error);
        if self.errors.len() >= MAX_DIAGNOSTICS {
            return Err(Abandon::Everything);
        }
        Ok(())
    }

    #[inline]
    fn charge(&mut self, bytes: usize) -> Result<(), Abandon> {
        self.bytes_in_use += bytes;
        self.bytes_in_all += bytes;
        if self.bytes_in_use > MAX_BYTES_PER_USE || self.bytes_in_all > MAX_BYTES {
            return Err(self.refuse_size());
        }
        Ok(())
    }

    #[cold]
    fn refuse_memory(&mut self) -> Abandon {
        self.errors.push(out_of_memory(self.use_span(0)));
        Abandon::Everything
    }

    #[cold]
    fn refuse_size(&mut self) -> Abandon {
        let message = format!(
            "this expands past the limit of {} MiB for one use of a macro, or {} GiB in all",
            MAX_BYTES_PER_USE >> 20,
            MAX_BYTES >> 30
        );
        self.errors
            .push(Diagnostic::error(self.use_span(0), message));
        Abandon::Everything
    }

    /// `.f(.f(x))` is no cycle: the inner name was written in an argument, not in the body.
    fn check_for_cycle(&mut self, name: &Range<usize>, definition: u32) -> Result<(), Abandon> {
        if self.uses.len() >= MAX_NESTING {
            let message = format!("macros nest more than {MAX_NESTING} deep here");
            self.errors.push(self.error(name.clone(), message));
            return Err(Abandon::Everything);
        }
        if self.uses.iter().all(|outer| outer.definition != definition) {
            return Ok(());
        }
        let name_of = |number: u32| {
            self.sources
                .slice(self.macros.definitions[number as usize].name)
        };
        let mut cycle = vec![name_of(definition)];
        let mut level = self.written_at(self.uses.len(), name.start).1;
        while let Some(outer) = level.checked_sub(1).map(|index| &self.uses[index]) {
            cycle.insert(0, name_of(outer.definition));
            if outer.definition == definition {
                let message = format!("`{}` expands to itself: {}", cycle[0], cycle.join(" -> "));
                let hint = "`#if` cannot stop this, because macros are expanded before it is read";
                self.errors
                    .push(self.error(name.clone(), message).hint(hint));
                return Err(match self.errors.len() {
                    MAX_DIAGNOSTICS.. => Abandon::Everything,
                    _ => Abandon::Use,
                });
            }
            level = self.written_at(level - 1, outer.name.start).1;
        }
        Ok(())
    }

    /// Where a byte of one level's text was written, the level whose own text that is, and the
    /// parameter, if any, that first carried it inward.
    fn written_at(&self, mut level: usize, mut offset: usize) -> (Span, usize, Option<Span>) {
        let byte = |span: Span, offset: usize| {
            let start = span.start as usize + offset;
            Span::new(span.file, start..start)
        };
        let mut carrier = None;
        'levels: while let Some(used) = level.checked_sub(1).map(|index| &self.uses[index]) {
            for part in &self.macros.definitions[used.definition as usize].body {
                let argument = part
                    .parameter
                    .map(|index| self.arguments[used.first_argument + index]);
                let length = argument.map_or(part.span.range(), At::range).len();
                if offset >= length {
                    offset -= length;
                } else if let Some(argument) = argument {
                    carrier = carrier.or(Some(part.span));
                    (level, offset) = (level - 1, argument.start as usize + offset);
                    continue 'levels;
                } else {
                    return (byte(part.span, offset), level, carrier);
                }
            }
            (level, offset) = (level - 1, used.end + offset);
        }
        (byte(self.run, offset), 0, carrier)
    }

    fn use_span(&self, level: usize) -> Span {
        let Some(Use { name, .. }) = self.uses.get(level) else {
            return Span {
                end: self.run.start,
                ..self.run
            };
        };
        let mut span = self.written_at(level, name.start).0;
        span.end += name.len() as u32;
        span
    }

    /// Of a byte in the innermost level.
    fn origin(&self, offset: usize) -> Origin {
        let levels = self.uses.len();
        let (byte, _, carrier) = self.written_at(levels, offset);
        let mut trail: Vec<_> = (0..levels)
            .filter(|&level| level < TRAIL_ENDS_SHOWN || levels - level <= TRAIL_ENDS_SHOWN)
            .map(|level| {
                let name = self.macros.definitions[self.uses[level].definition as usize].name;
                (
                    self.use_span(level),
                    format!("in this use of `{}`", self.sources.slice(name)),
                )
            })
            .collect();
        trail.extend(carrier.map(|parameter| (parameter, "the argument is put here".to_owned())));
        Origin { byte, trail }
    }

    fn error(&self, name: Range<usize>, message: String) -> Diagnostic {
        let Origin { mut byte, trail } = self.origin(name.start);
        byte.end += name.len() as u32;
        Diagnostic {
            notes: trail,
            ..Diagnostic::error(byte, message)
        }
    }
}
