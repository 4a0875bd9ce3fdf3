//! A room's body: prose, conditionals and random choices, as one flat run of steps.

use std::ops::Range;

use oxlair_story::Role;

use super::Parser;
use super::link::{RANDOM_CHOOSE, template_opening};
use super::phrase::{Found, Setting};
use crate::directive::Directive;
use crate::limits::MAX_NESTING;
use crate::outline::{Mark, MarkKind};
use crate::program::{Branch, Expr, Step};
use crate::scan::{At, LINK_OPEN, find_pair, line_end};

/// Inside these a wiki reads no links, so neither do we.
const VERBATIM: [(&str, &str); 3] = [
    ("<!--", "-->"),
    ("<nowiki>", "</nowiki>"),
    ("<pre>", "</pre>"),
];

/// Whether this can begin something other than plain text, in a room with no variables. A built-in
/// macro's name is in capitals.
#[inline]
fn is_special(byte: u8, next: u8) -> bool {
    matches!(byte | 0x20, b'{'..=b'}')
        | (byte == b'<')
        | (byte == b'%')
        | (byte == b'.') & next.is_ascii_uppercase()
}

/// By a link that is moved, which keeps a line of very many from taking quadratic time.
const MAX_STEPS_PASSED: usize = 1000;

/// If a table's attributes or an image start here, where the place for a link to be lost ends.
fn hidden_until(text: &str, at: usize) -> Option<usize> {
    let rest = &text[at..];
    let starts_with = |word: &str| {
        rest.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    if starts_with("[[File:") || starts_with("[[Image:") {
        Some(caption_end(text, at))
    } else {
        let starts_a_line = || {
            text[..at]
                .trim_end_matches([' ', '\t', ':'])
                .ends_with('\n')
        };
        ((starts_with("{|") || starts_with("|-")) && starts_a_line()).then(|| line_end(text, at))
    }
}

fn caption_end(text: &str, from: usize) -> usize {
    from + text[from..].find([']', '\n']).unwrap_or(text.len() - from)
}

/// What is open at some point in a body.
#[derive(Default)]
pub struct Open {
    conditionals: Vec<Conditional>,
    /// The branches of those conditionals so far.
    branches: Vec<u32>,
    randoms: Vec<Random>,
    /// Where the verbatim text that is being read ends.
    verbatim_until: usize,
    /// Where a table's attributes or an image's caption end. Neither shows a link.
    hidden_until: usize,
    /// The step that begins that table, row or image, and whether it is an image.
    hider: (usize, bool),
    /// Closing tags that are known not to occur before these ends of rooms.
    unclosed: Vec<(&'static str, u32)>,
}

struct Conditional {
    at: At,
    first_branch: usize,
    has_else: bool,
}

struct Random {
    at: At,
    /// How many conditionals were open where it began.
    conditionals: usize,
    /// Other templates and links that are open inside it, whose `|` are their own.
    inner: usize,
}

impl Parser<'_> {
    pub(super) fn body(&mut self, mut rest: At, marks: &[Mark]) -> Range<u32> {
        let first = self.next_step();
        let mut open = std::mem::take(&mut self.open);
        open.hidden_until = 0;
        for mark in marks {
            if self.complaints.is_out_of_memory(mark.whole.span()) {
                break;
            }
            self.prose(
                At {
                    end: mark.whole.start,
                    ..rest
                },
                rest.end,
                &mut open,
            );
            rest.start = mark.whole.end;
            self.directive(mark, &mut open);
        }
        self.prose(rest, rest.end, &mut open);
        while let Some(conditional) = open.conditionals.last() {
            self.complain(
                conditional
                    .at
                    .error("this `#if` has no `#endif` in its room"),
            );
            self.end_conditional(&mut open);
        }
        self.close_randoms(0, &mut open);
        self.open = open;
        first..self.next_step()
    }

    /// A header or an item, each line of which ends in a newline.
    pub(super) fn inventory_text(&mut self, lines: &[At]) -> Range<u32> {
        let first = self.next_step();
        let mut open = Open::default();
        for &line in lines {
            self.prose(line, line.end, &mut open);
            self.program.steps.push(Step::Newline);
        }
        self.close_randoms(0, &mut open);
        first..self.next_step()
    }

    fn next_step(&self) -> u32 {
        self.program.steps.len() as u32
    }

    fn directive(&mut self, mark: &Mark, open: &mut Open) {
        let MarkKind::Directive(directive) = mark.kind else {
            return;
        };
        match directive {
            Directive::Win => self.program.steps.push(Step::Ending(Role::Win)),
            Directive::Lose => self.program.steps.push(Step::Ending(Role::Lose)),
            Directive::If => {
                let at = mark.line(self.text);
                open.conditionals.push(Conditional {
                    at,
                    first_branch: open.branches.len(),
                    has_else: false,
                });
                self.begin_branch(mark, open);
            }
            Directive::ElseIf | Directive::Else | Directive::EndIf => {
                self.continue_conditional(directive, mark, open)
            }
            Directive::Define | Directive::DefBegin | Directive::DefEnd | Directive::Include => {
                self.complain(
                    mark.line(self.text)
                        .error("a macro cannot produce this directive"),
                );
            }
            _ => {}
        }
    }

    fn continue_conditional(&mut self, directive: Directive, mark: &Mark, open: &mut Open) {
        let extra = &self.text[mark.argument];
        if directive != Directive::ElseIf && !extra.is_empty() && !extra.starts_with("//") {
            let error = mark
                .argument
                .error("nothing may follow this directive on its line");
            self.complain(if extra.starts_with("if") {
                error.hint("did you mean `#elseif`?")
            } else {
                error
            });
        }
        let Some(conditional) = open.conditionals.last_mut() else {
            return self.complain(mark.line(self.text).error("no `#if` is open here"));
        };
        if directive == Directive::EndIf {
            return self.end_conditional(open);
        }
        if std::mem::replace(&mut conditional.has_else, directive == Directive::Else) {
            let error = mark
                .line(self.text)
                .error("this comes after the `#else`, so it can never be chosen");
            self.complain(error.note(conditional.at.span(), "the conditional starts here"));
        }
        self.close_randoms(open.conditionals.len(), open);
        // Its target is filled in at the `#endif`.
        self.program.steps.push(Step::Jump(0));
        self.end_branch(open);
        self.begin_branch(mark, open);
    }

    fn begin_branch(&mut self, mark: &Mark, open: &mut Open) {
        let condition = (mark.kind != MarkKind::Directive(Directive::Else)).then(|| {
            let parsed = self.whole_expression(mark.argument);
            self.or_invalid(parsed, mark.argument)
        });
        let id = self.program.branches.len() as u32;
        open.branches.push(id);
        self.program.steps.push(Step::Branch(id));
        let at = At {
            end: mark.whole.end - 1,
            ..mark.whole
        };
        self.program.branches.push(Branch {
            condition,
            otherwise: 0,
            end: 0,
            at,
            first_step: self.next_step(),
        });
    }

    fn end_branch(&mut self, open: &Open) {
        if let Some(&id) = open.branches.last() {
            self.program.branches[id as usize].otherwise = self.next_step();
        }
    }

    fn end_conditional(&mut self, open: &mut Open) {
        self.close_randoms(open.conditionals.len(), open);
        self.end_branch(open);
        let Some(conditional) = open.conditionals.pop() else {
            return;
        };
        let (end, last) = (self.next_step(), open.branches.last().copied());
        for id in open.branches.drain(conditional.first_branch..) {
            let branch = &mut self.program.branches[id as usize];
            branch.end = end;
            if Some(id) != last {
                self.program.steps[branch.otherwise as usize - 1] = Step::Jump(end);
            }
        }
    }

    /// Reports the random choices that were opened inside at least this many conditionals.
    fn close_randoms(&mut self, conditionals: usize, open: &mut Open) {
        while let Some(random) = open
            .randoms
            .pop_if(|random| random.conditionals >= conditionals)
        {
            self.complain(
                random
                    .at
                    .error("this `{{RandomChoose` has no `}}` in the same room and branch"),
            );
            self.program.steps.push(Step::RandomEnd);
        }
    }

    #[inline]
    fn text_step(&mut self, start: usize, end: usize) {
        if start < end {
            self.program.steps.push(Step::Text(At::new(start, end)));
        }
    }

    fn prose(&mut self, at: At, room_end: u32, open: &mut Open) {
        let (mut plain_from, end) = (at.start as usize, at.end as usize);
        let text = &self.text[..end];
        let bytes = text.as_bytes();
        // A little past the end, so that a search can keep to whole strides.
        let window = &self.text.as_bytes()[..self.text.len().min(end + 17)];
        let mut next = plain_from;
        while next < end && self.may_go_on(next) {
            if !self.has_variables() {
                let Some(special) =
                    find_pair(window, next, is_special).filter(|&special| special < end)
                else {
                    break;
                };
                next = special;
            }
            if matches!(bytes[next], b'[' | b']' | b'{' | b'}' | b'|' | b'<') {
                next = match next < open.verbatim_until {
                    true => next + 1,
                    false => self.markup(text, next, &mut plain_from, room_end, open),
                };
                continue;
            }
            match self.value_at(next, end, Setting::Prose) {
                Found::Nothing(until) => next = until,
                Found::Value(at, value) => {
                    self.text_step(plain_from, at.start as usize);
                    match self.program.expressions[value as usize] {
                        // Nobody sees a comment.
                        Expr::RoomNumber(_)
                            if next < open.verbatim_until
                                && self.text[open.verbatim_until..].starts_with("-->") => {}
                        Expr::RoomNumber(name) => self.add_room_number(name, at),
                        _ => self.program.steps.push(Step::Show(value)),
                    }
                    (plain_from, next) = (at.end as usize, at.end as usize);
                }
            }
        }
        self.text_step(plain_from, end);
    }

    /// Moves a link, whose steps start at `first`, to just before what would hide it.
    #[cold]
    fn bring_out(&mut self, link: Range<usize>, first: usize, open: &mut Open) {
        let at = At::new(link.start, link.start + 2);
        if first - open.hider.0 > MAX_STEPS_PASSED {
            return self
                .complain(at.error("a table's attributes and an image's caption show no link"));
        }
        let warning = at.warning(
            "a table's attributes and an image's caption show no link, so this one is put before them",
        );
        self.complain(warning.hint("move it to where you want it"));
        let ((hider, is_image), steps) = (&mut open.hider, &mut self.program.steps);
        match is_image {
            true => open.hidden_until = caption_end(self.text, link.end),
            false => steps.push(Step::Newline),
        }
        let moved = steps.len() - first;
        steps[*hider..].rotate_right(moved);
        *hider += moved;
    }

    /// Deals with the bracket or bar at `at`, and gives the place to go on from.
    #[inline]
    fn markup(
        &mut self,
        text: &str,
        at: usize,
        plain_from: &mut usize,
        room_end: u32,
        open: &mut Open,
    ) -> usize {
        let rest = &text[at..];
        if rest.starts_with(LINK_OPEN) {
            self.text_step(*plain_from, at);
            let first = self.program.steps.len();
            *plain_from = self.link(at, text.len());
            if at < open.hidden_until {
                self.bring_out(at..*plain_from, first, open);
            }
        } else if let Some(length) = template_opening(rest, "Goto") {
            self.text_step(*plain_from, at);
            let first = self.program.steps.len();
            *plain_from = self.goto(at, at + length, text.len());
            if at < open.hidden_until {
                self.bring_out(at..*plain_from, first, open);
            }
        } else if let Some(length) = template_opening(rest, RANDOM_CHOOSE) {
            let opening = At::new(at, at + length);
            if open.randoms.len() == MAX_NESTING {
                self.complain(opening.error(format!(
                    "random choices nest more than {MAX_NESTING} deep here"
                )));
            }
            self.text_step(*plain_from, at);
            self.program.steps.push(Step::RandomStart);
            open.randoms.push(Random {
                at: opening,
                conditionals: open.conditionals.len(),
                inner: 0,
            });
            *plain_from = text.len() - rest[length..].trim_ascii_start().len();
        } else if let Some((opening, closing)) = VERBATIM
            .into_iter()
            .find(|(opening, _)| rest.starts_with(opening))
        {
            // One search that fails answers for the rest of the room.
            let searched = open.unclosed.contains(&(closing, room_end));
            let length = (!searched)
                .then(|| self.text[at..room_end as usize].find(closing))
                .flatten();
            if length.is_none() && !searched {
                open.unclosed.retain(|&(_, end)| end == room_end);
                open.unclosed.push((closing, room_end));
                let warning = At::new(at, at + opening.len()).warning(format!(
                    "this has no `{closing}` in its room, so it is shown as text"
                ));
                self.complain(warning);
            }
            open.verbatim_until = at + length.unwrap_or(0);
            return at + 1;
        } else {
            if at >= open.hidden_until
                && let Some(until) = hidden_until(text, at)
            {
                open.hidden_until = until;
                self.text_step(*plain_from, at);
                *plain_from = at;
                open.hider = (self.program.steps.len(), rest.starts_with('['));
            }
            return self.random_markup(text, at, plain_from, open);
        }
        *plain_from
    }

    fn random_markup(
        &mut self,
        text: &str,
        at: usize,
        plain_from: &mut usize,
        open: &mut Open,
    ) -> usize {
        let Some(random) = open.randoms.last_mut() else {
            return at + 1;
        };
        let (step, after) = match (&text.as_bytes()[at..], random.inner) {
            ([b'[', b'[', ..] | [b'{', b'{', ..], _) => {
                random.inner += 1;
                return at + 2;
            }
            ([b']', b']', ..] | [b'}', b'}', ..], 1..) => {
                random.inner -= 1;
                return at + 2;
            }
            ([b'|', ..], 0) => (
                Step::RandomOr,
                text.len() - text[at + 1..].trim_ascii_start().len(),
            ),
            ([b'}', b'}', ..], 0) if random.conditionals == open.conditionals.len() => {
                open.randoms.pop();
                (Step::RandomEnd, at + 2)
            }
            _ => return at + 1,
        };
        self.text_step(
            *plain_from,
            *plain_from + text[*plain_from..at].trim_ascii_end().len(),
        );
        self.program.steps.push(step);
        *plain_from = after;
        after
    }
}
