//! Finding the variables, states and built-in macros in running text.

use super::{Parser, Varies};
use crate::directive::Builtin;
use crate::program::{Expr, ExprId, Part, Phrase};
use crate::scan::{At, closing_parenthesis, is_sigil, name_end};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Prose,
    /// A room's name or a link's target. A variable may end a word, and states must exist.
    Name,
}

pub struct ParsedPhrase {
    pub phrase: Phrase,
    /// It is a name that no state affects, a hyphen, and then one value.
    pub ends_in_state: bool,
}

/// What stands at some place in running text.
pub enum Found {
    /// Plain text, up to here.
    Nothing(usize),
    Value(At, ExprId),
}

impl Parser<'_> {
    /// Looks at the name, if there is one, that starts at `at`. The text may be read up to `end`.
    #[inline]
    pub(super) fn value_at(&mut self, at: usize, end: usize, setting: Setting) -> Found {
        let text = &self.text[..end];
        match name_end(text, at) {
            Some(name_end) => self.named_value(At::new(at, name_end), end, setting),
            None => Found::Nothing(text.ceil_char_boundary(at + 1)),
        }
    }

    fn named_value(&mut self, at: At, end: usize, setting: Setting) -> Found {
        let name = &self.text[at];
        let nothing = Found::Nothing(at.end as usize);
        if let Some((marker, value)) = self.gap_ending(at) {
            return Found::Value(marker, value);
        }
        if let Some(value) = self.variable(at).or_else(|| self.state_name(at)) {
            return Found::Value(at, value);
        }
        if let Some(builtin) = Builtin::named(name) {
            let is_called = self.text[at.end as usize..end].starts_with('(');
            return match is_called || !builtin.is_also_a_word() {
                true => self.builtin_in_text(builtin, at, end),
                false => nothing,
            };
        }
        if setting == Setting::Name && name.starts_with('%') && !name.as_bytes()[1].is_ascii_digit()
        {
            if !self.complaints.is_full() {
                self.complain(self.program.states.unknown_state(name, at));
            }
            return Found::Value(at, self.add(Expr::Invalid, at));
        }
        let length = match setting {
            Setting::Name => (self
                .variables
                .keys()
                .filter(|variable| name.ends_with(*variable)))
            .map(|variable| variable.len())
            .max(),
            Setting::Prose => is_sigil(name.as_bytes()[0]).then(|| name.len() - 1),
        };
        let ending = length.map(|length| At {
            start: at.end - length as u32,
            end: at.end,
        });
        ending
            .and_then(|ending| Some(Found::Value(ending, self.variable(ending)?)))
            .unwrap_or(nothing)
    }

    fn builtin_in_text(&mut self, builtin: Builtin, name: At, end: usize) -> Found {
        let text = &self.text[..end];
        let open = name.end as usize;
        // The call's own brackets bound it, so that a mistake inside costs no more than the call.
        let end = match text[open..].starts_with('(') {
            true => closing_parenthesis(text, open)
                .map_or_else(|| crate::scan::line_end(text, open), |close| close + 1),
            false => open,
        };
        let whole = At {
            end: end as u32,
            ..name
        };
        let parsed = self.reading(At::new(open, end), |parser| {
            parser.nested(|parser| parser.builtin(builtin, name))
        });
        Found::Value(whole, self.or_invalid(parsed, whole))
    }

    /// Whether a name could start at this byte.
    #[inline]
    pub(super) fn may_start_a_name(&self, byte: u8) -> bool {
        matches!(byte, b'.' | b'%') || self.has_variables()
    }

    #[inline]
    pub(super) fn has_variables(&self) -> bool {
        !self.variables.is_empty() || !self.places.is_empty()
    }

    /// The stretches of text, run together on one line.
    #[inline]
    pub(super) fn phrase(&mut self, stretches: &[At], setting: Setting) -> ParsedPhrase {
        if let [only] = *stretches
            && !self.has_variables()
            && !self.text[only]
                .bytes()
                .any(|byte| matches!(byte, b'.' | b'%' | b'\n'))
        {
            return ParsedPhrase {
                phrase: Phrase::Literal(only),
                ends_in_state: false,
            };
        }
        self.phrase_with_values(stretches, setting)
    }

    fn phrase_with_values(&mut self, stretches: &[At], setting: Setting) -> ParsedPhrase {
        // Gathered apart from the program's, since a value may hold a phrase of its own.
        let mut parts: Vec<(Part, Varies)> = Vec::new();
        for stretch in stretches {
            let (mut plain_from, end) = (stretch.start as usize, stretch.end as usize);
            let mut next = plain_from;
            while next < end && self.may_go_on(next) {
                let byte = self.text.as_bytes()[next];
                let (at, part) = if byte == b'\n' {
                    (At::new(next, next + 1), (Part::Space, Varies::Never))
                } else if !self.may_start_a_name(byte) {
                    next += 1;
                    continue;
                } else {
                    match self.tracking(|parser| parser.value_at(next, end, setting)) {
                        (Found::Value(at, value), traits) => (
                            at,
                            (
                                Part::Show {
                                    value,
                                    is_state: traits.is_state,
                                },
                                traits.varies,
                            ),
                        ),
                        (Found::Nothing(until), _) => {
                            next = until;
                            continue;
                        }
                    }
                };
                parts.extend([
                    (
                        Part::Text(At::new(plain_from, at.start as usize)),
                        Varies::Never,
                    ),
                    part,
                ]);
                (plain_from, next) = (at.end as usize, at.end as usize);
            }
            parts.push((Part::Text(At::new(plain_from, end)), Varies::Never));
        }
        parts.retain(|(part, _)| !matches!(part, Part::Text(at) if at.is_empty()));
        let ends_in_state = match &parts[..] {
            [before @ .., (Part::Text(hyphen), _), (Part::Show { .. }, _)] => {
                self.text[*hyphen].ends_with('-')
                    && before.iter().all(|(_, varies)| *varies < Varies::ByState)
            }
            _ => false,
        };
        let phrase = match parts[..] {
            [] => Phrase::EMPTY,
            [(Part::Text(only), _)] => Phrase::Literal(only),
            _ => {
                let start = self.program.parts.len() as u32;
                self.program
                    .parts
                    .extend(parts.iter().map(|(part, _)| *part));
                Phrase::Parts {
                    start,
                    end: self.program.parts.len() as u32,
                }
            }
        };
        ParsedPhrase {
            phrase,
            ends_in_state,
        }
    }
}
