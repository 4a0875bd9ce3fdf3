//! The macros that a source defines, and the rule for finding a name in text.

use std::ops::Range;

use oxlair_diagnostic::{Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::complaints::Complaints;
use crate::directive::{Builtin, Directive, STATE_FUNCTIONS};
use crate::limits::MAX_NESTING;
use crate::outline::is_header;
use crate::read::{Definition, Source};
use crate::scan::{is_sigil, line_end, name_end, next_name};

/// Names whose uses may begin anywhere but must end at a word boundary.
#[derive(Default)]
struct Names<T> {
    meanings: FxHashMap<Box<str>, T>,
    /// The lengths of the names that have no sigil, and so can end a longer word. Longest first.
    bare_lengths: Vec<usize>,
}

impl<T: Default> Names<T> {
    fn entry(&mut self, name: &str) -> &mut T {
        if !is_sigil(name.as_bytes()[0])
            && let Err(index) = self
                .bare_lengths
                .binary_search_by(|length| name.len().cmp(length))
        {
            self.bare_lengths.insert(index, name.len());
        }
        self.meanings.entry(name.into()).or_default()
    }

    /// The first use at or after `from`. The end of a `reserved` name is never taken for one.
    #[inline]
    fn next_use(
        &self,
        text: &str,
        mut from: usize,
        reserved: impl Fn(&str) -> bool,
    ) -> Option<(Range<usize>, &T)> {
        if self.meanings.is_empty() {
            return None;
        }
        if self.bare_lengths.is_empty() {
            let mut sigils = memchr::memchr3_iter(b'.', b'&', b'%', &text.as_bytes()[from..]);
            return sigils.find_map(|offset| {
                let name = from + offset..name_end(text, from + offset)?;
                Some((name.clone(), self.meanings.get(&text[name])?))
            });
        }
        loop {
            let range = next_name(text, from)?;
            let name = &text[range.clone()];
            from = range.end;
            if text[..range.start].ends_with('#') && Directive::named(name).is_some() {
                continue;
            }
            if let Some(meaning) = self.meanings.get(name) {
                return Some((range, meaning));
            }
            let mut endings = (self.bare_lengths.iter())
                .filter_map(|&length| name.get(name.len().checked_sub(length)?..));
            let found = endings.find_map(|ending| Some((ending.len(), self.meanings.get(ending)?)));
            if let Some((length, meaning)) = found.filter(|_| !reserved(name)) {
                return Some((range.end - length..range.end, meaning));
            }
        }
    }
}

pub struct Macros {
    pub definitions: Vec<Macro>,
    /// Each name's definitions, in source order.
    names: Names<Vec<u32>>,
    state_names: FxHashSet<Box<str>>,
    /// The definitions that are not the first of their name.
    redefinitions: Vec<u32>,
}

pub struct Macro {
    pub name: Span,

    pub parameters: Option<usize>,
    pub body: Vec<BodyPart>,
}

#[derive(Clone, Copy)]
pub struct BodyPart {
    pub span: Span,
    /// The argument that replaces this text, if it is a parameter.
    pub parameter: Option<usize>,
}

impl Macros {
    pub fn new(source: &Source, complaints: &mut Complaints) -> Self {
        let mut macros = Self {
            definitions: Vec::new(),
            names: Names::default(),
            state_names: FxHashSet::default(),
            redefinitions: Vec::new(),
        };
        // Only a name without a sigil could be taken for the end of a state's.
        let mut names = source.definitions.iter().flat_map(|definition| {
            definition
                .parameters
                .iter()
                .flatten()
                .chain([&definition.name])
        });
        if names.any(|&name| !is_sigil(source.sources.slice(name).as_bytes()[0])) {
            macros.state_names.extend(
                source
                    .state_names
                    .iter()
                    .map(|&name| source.sources.slice(name).into()),
            );
        }
        for (number, definition) in (0..).zip(&source.definitions) {
            let numbers = macros.names.entry(source.sources.slice(definition.name));
            macros
                .redefinitions
                .extend((!numbers.is_empty()).then_some(number));
            numbers.push(number);
        }
        macros.definitions = (source.definitions.iter())
            .take_while(|definition| !complaints.is_out_of_memory(definition.name))
            .map(|definition| Macro {
                name: definition.name,

                parameters: definition.parameters.as_ref().map(Vec::len),
                body: macros.split_body(source, definition),
            })
            .collect();
        macros
    }

    pub fn has_bare_names(&self) -> bool {
        !self.names.bare_lengths.is_empty()
    }

    pub fn bare_names(&self) -> impl Iterator<Item = &str> {
        (self.names.meanings.keys().map(|name| &**name))
            .filter(|name| !is_sigil(name.as_bytes()[0]))
    }

    /// Equal for two places where every name means the same.
    pub fn epoch(&self, definitions_above: u32) -> u32 {
        self.redefinitions
            .partition_point(|&number| number < definitions_above) as u32
    }

    /// Whether text that starts with this use of a macro is sure to start with a room's header.
    pub fn begins_a_room<'a>(
        &self,
        sources: &'a Sources,
        mut text: &'a str,
        definitions_above: u32,
    ) -> bool {
        for _ in 0..MAX_NESTING {
            let first = (self.next_use(text, 0, definitions_above))
                .filter(|(name, _)| name.start == 0)
                .and_then(
                    |(_, number)| match self.definitions[number as usize].body[..] {
                        [
                            first @ BodyPart {
                                parameter: None, ..
                            },
                            ref rest @ ..,
                        ] => Some((first.span, rest.is_empty())),
                        _ => None,
                    },
                );
            let Some((span, is_all)) = first else { break };
            text = sources.slice(span).trim_start_matches('\n');
            // An argument could go on with the line, or with the name.
            if is_header(&text[..line_end(text, 0)]) {
                return is_all || text.contains('\n');
            } else if !is_all && name_end(text, 0) == Some(text.len()) {
                break;
            }
        }
        false
    }

    fn is_reserved(&self, name: &str) -> bool {
        Builtin::named(name).is_some()
            || STATE_FUNCTIONS.contains(&name)
            || self.state_names.contains(name)
    }

    fn split_body(&self, source: &Source, definition: &Definition) -> Vec<BodyPart> {
        let mut parameters = Names::default();
        for (index, &name) in definition.parameters.iter().flatten().enumerate() {
            *parameters.entry(source.sources.slice(name)) = index;
        }
        let reserved =
            |name: &str| self.is_reserved(name) || self.names.meanings.contains_key(name);
        let mut parts = Vec::new();
        for &lines in &definition.body {
            let text = &source.sources.text(lines.file)[..lines.end as usize];
            let mut push = |range: Range<usize>, parameter| {
                let span = Span::new(lines.file, range);
                parts.push(BodyPart { span, parameter });
            };
            let mut from = lines.start as usize;
            while let Some((name, &index)) = parameters.next_use(text, from, reserved) {
                push(from..name.start, None);
                from = name.end;
                push(name, Some(index));
            }
            push(from..text.len(), None);
        }
        parts.retain(|part| part.span.start < part.span.end);
        parts
    }

    /// The next use of a macro, with the latest definition above it or else the first below.
    #[inline]
    pub fn next_use(
        &self,
        text: &str,
        from: usize,
        definitions_above: u32,
    ) -> Option<(Range<usize>, u32)> {
        let (name, numbers) = self
            .names
            .next_use(text, from, |name| self.is_reserved(name))?;
        let above = numbers.partition_point(|&number| number < definitions_above);
        Some((name, numbers[above.saturating_sub(1)]))
    }
}
