//! Links between rooms: `[[../Name|label]]` and `{{Goto|ROOM|label}}`.

use super::phrase::Setting;
use super::{Parsed, Parser};
use crate::evaluate::fail;
use crate::limits::MAX_ALTERNATIVES;
use crate::program::{Link, Phrase, Step};
use crate::scan::{At, LINK_OPEN, closing_parenthesis, line_end};

pub const RANDOM_CHOOSE: &str = "RandomChoose";
const ROOM_INDEX: &str = ".RINDEX(";

/// If `text` starts with `{{Name|`, the length of that. A wiki ignores the case of the first letter.
pub fn template_opening(text: &str, name: &str) -> Option<usize> {
    let written = text.strip_prefix("{{")?.trim_ascii_start();
    let rest = written.strip_prefix(|first: char| name.starts_with(first.to_ascii_uppercase()))?;
    let rest = rest
        .strip_prefix(&name[1..])?
        .trim_ascii_start()
        .strip_prefix('|')?;
    Some(text.len() - rest.len())
}

/// The arguments of a template, from just after a `|` to its `}}`, and the end of that.
fn template_arguments(text: &str, from: usize) -> Option<(Vec<At>, usize)> {
    let (mut arguments, mut start, mut at, mut depth) = (Vec::new(), from, from, 0_usize);
    loop {
        match text.as_bytes()[at..] {
            [] | [b'\n', b'\n', ..] => return None,
            [b'}', b'}', ..] if depth == 0 => {
                arguments.push(At::new(start, at).trimmed(text));
                return Some((arguments, at + 2));
            }
            [b'{', b'{', ..] | [b'[', b'[', ..] => (depth, at) = (depth + 1, at + 1),
            [b'}', b'}', ..] | [b']', b']', ..] => (depth, at) = (depth.saturating_sub(1), at + 1),
            [b'|', ..] if depth == 0 => {
                arguments.push(At::new(start, at).trimmed(text));
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
}

/// The `|` before the label, if there is one, the `]]`, and whether any template is inside.
#[inline]
fn link_extent(bytes: &[u8], from: usize) -> Option<(Option<usize>, usize, bool)> {
    let (mut bar, mut brackets, mut braces, mut has_template) = (None, 0_usize, 0_usize, false);
    for at in from..bytes.len() {
        if !matches!(bytes[at], b'|' | b'[' | b']' | b'{' | b'}' | b'\n') {
            continue;
        }
        match bytes[at..] {
            [b'|', ..] if braces == 0 => bar = bar.or(Some(at)),
            [b'[', b'[', b'.', b'.', b'/', ..] | [b'\n', b'\n', ..] => return None,
            [b'\n', ..] if bar.is_none() && braces == 0 => return None,
            [b'[', ..] => brackets += 1,
            // In `[1]]]` the first bracket belongs to the label, but in `[1]]` there is none to spare.
            [b']', b']', b']', ..] if brackets > 0 => brackets -= 1,
            [b']', b']', ..] if brackets < 2 => return Some((bar, at, has_template)),
            [b']', ..] => brackets = brackets.saturating_sub(1),
            [b'{', b'{', ..] => (braces, has_template) = (braces + 1, true),
            [b'}', b'}', ..] => braces = braces.saturating_sub(1),
            _ => {}
        }
    }
    None
}

impl Parser<'_> {
    /// Reads the link that starts at `start`, and gives its end.
    #[inline]
    pub(super) fn link(&mut self, start: usize, end: usize) -> usize {
        let text = &self.text[..end];
        let from = start + LINK_OPEN.len();
        let Some((bar, close, has_template)) = link_extent(text.as_bytes(), from) else {
            self.complain(At::new(start, line_end(text, start)).error("this link has no `]]`"));
            return from;
        };
        let target = At::new(from, bar.unwrap_or(close)).trimmed(text);
        let label = At::new(bar.map_or(close, |bar| bar + 1), close).trimmed(text);
        if target.is_empty() {
            self.complain(At::new(start, close + 2).error("this link names no room"));
        } else if has_template {
            let added = self.random_links(target, label, false);
            self.reported(added);
        } else {
            self.add_link(&[target], &[label], false);
        }
        close + 2
    }

    /// Reads a `{{Goto|` whose arguments start at `from`, and gives its end.
    pub(super) fn goto(&mut self, start: usize, from: usize, end: usize) -> usize {
        let Some((arguments, end)) = template_arguments(&self.text[..end], from) else {
            self.complain(At::new(start, from).error("this `{{Goto` has no `}}`"));
            return from;
        };
        let label = match arguments[1..] {
            [] => At::default(),
            [first, ..] => At {
                end: arguments[arguments.len() - 1].end,
                ..first
            },
        };
        let added = match arguments[0].is_empty() {
            true => fail(At::new(start, end).error("this link names no room")),
            false => self.random_links(arguments[0], label, true),
        };
        self.reported(added);
        end
    }

    /// A random choice inside a link becomes a random choice of links.
    fn random_links(&mut self, target: At, label: At, is_goto: bool) -> Parsed<()> {
        let (targets, labels) = (self.alternatives(target)?, self.alternatives(label)?);
        check_alternatives(targets.len() * labels.len(), target)?;
        let is_random = targets.len() * labels.len() > 1;
        let mut separator = Step::RandomStart;
        for target in &targets {
            for label in &labels {
                self.program.steps.extend(is_random.then_some(separator));
                separator = Step::RandomOr;
                match self.room_index_argument(target).filter(|_| is_goto) {
                    Some(name) => self.add_link(&[name], label, false),
                    None => self.add_link(target, label, is_goto),
                }
            }
        }
        self.program
            .steps
            .extend(is_random.then_some(Step::RandomEnd));
        Ok(())
    }

    /// Each way that the text can read, as stretches to run together.
    fn alternatives(&mut self, at: At) -> Parsed<Vec<Vec<At>>> {
        let text = &self.text[..at.end as usize];
        let mut readings = vec![Vec::new()];
        let mut from = at.start as usize;
        loop {
            let mut openings = text[from..]
                .match_indices("{{")
                .map(|(offset, _)| from + offset);
            let random = openings
                .find_map(|start| Some((start, template_opening(&text[start..], RANDOM_CHOOSE)?)));
            let plain = At::new(from, random.map_or(text.len(), |(start, _)| start));
            readings
                .iter_mut()
                .for_each(|reading| reading.extend((!plain.is_empty()).then_some(plain)));
            let Some((start, length)) = random else {
                return Ok(readings);
            };
            let Some((arguments, end)) = template_arguments(text, start + length) else {
                return fail(
                    At::new(start, start + length).error("this `{{RandomChoose` has no `}}`"),
                );
            };
            let mut choices = Vec::new();
            for argument in arguments {
                choices.extend(self.reading(argument, |parser| {
                    parser.nested(|parser| parser.alternatives(argument))
                })?);
                check_alternatives(readings.len() * choices.len(), at)?;
            }
            let continued = |reading: &Vec<At>| {
                choices
                    .iter()
                    .map(|choice| [&reading[..], choice].concat())
                    .collect::<Vec<_>>()
            };
            readings = readings.iter().flat_map(continued).collect();
            from = end;
        }
    }

    /// The name in a target that is one `.RINDEX(name)` and nothing else.
    fn room_index_argument(&self, target: &[At]) -> Option<At> {
        let &[only] = target else { return None };
        let written = &self.text[only];
        let close = closing_parenthesis(
            written.starts_with(ROOM_INDEX).then_some(written)?,
            ROOM_INDEX.len() - 1,
        )?;
        (close + 1 == written.len())
            .then(|| At::of(written[ROOM_INDEX.len()..close].trim_ascii(), self.text))
    }

    #[inline]
    fn add_link(&mut self, target: &[At], label: &[At], by_number: bool) {
        let at = target.first().copied().unwrap_or_default();
        let target = self.phrase(target, Setting::Name);
        let label = self.phrase(label, Setting::Prose).phrase;
        let link = Link {
            target: target.phrase,
            label,
            at,
            by_number,
            ends_in_state: target.ends_in_state,
        };
        self.program
            .steps
            .push(Step::Link(self.program.links.len() as u32));
        self.program.links.push(link);
    }

    pub(super) fn add_room_number(&mut self, target: Phrase, at: At) {
        self.program
            .steps
            .push(Step::RoomNumber(self.program.links.len() as u32));
        self.program.links.push(Link {
            target,
            label: Phrase::EMPTY,
            at,
            by_number: false,
            ends_in_state: false,
        });
    }
}

fn check_alternatives(count: usize, at: At) -> Parsed<()> {
    if count > MAX_ALTERNATIVES {
        return fail(at.error(format!(
            "the random choices in this link make more than {MAX_ALTERNATIVES} alternatives"
        )));
    }
    Ok(())
}
