//! The third phase: finding the lines of the expanded text that are not prose.

use crate::complaints::Complaints;
use crate::directive::Directive;
use crate::memory::{Forecast, reserve_times};
use crate::scan::{At, closing_parenthesis, line_end, line_start, name_end};

const SHORTEST_HEADER: usize = 4;
const SEED: &str = ".SRAND(";

/// A stretch of the expanded text that is not prose.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub kind: MarkKind,
    /// Everything that the prose must skip, with the last newline.
    pub whole: At,
    /// What follows the directive's name. For a state, that runs on to its `#stateend`.
    pub argument: At,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    RoomHeader,
    Directive(Directive),
    Seed,
}

impl Mark {
    /// The mark's first line.
    pub fn line(self, text: &str) -> At {
        let start = self.whole.start as usize;
        At::new(start, line_end(text, start)).trimmed(text)
    }
}

pub fn is_header(line: &str) -> bool {
    let rule = line.trim_ascii_end();
    rule.len() >= SHORTEST_HEADER && rule.bytes().all(|byte| byte == b'=')
}

pub fn is_state_line(line: &str) -> bool {
    name_end(line, 0).is_some_and(|end| line[end..].trim_ascii_start().starts_with('='))
}

pub fn belongs_in_a_room(mark: &Mark) -> bool {
    use Directive::{Else, ElseIf, EndIf, If, Lose, Win};
    matches!(
        mark.kind,
        MarkKind::Directive(If | ElseIf | Else | EndIf | Win | Lose)
    )
}

/// The marks in order. None overlaps another.
pub fn outline(text: &str, complaints: &mut Complaints) -> Vec<Mark> {
    let mut marks: Vec<Mark> = Vec::new();
    let mut open_state: Option<Mark> = None;
    let mut from = 0;
    let mut forecast = Forecast::new(text.len());
    while let Some(offset) = memchr::memchr2(b'#', b'=', &text.as_bytes()[from..]) {
        let line = &text[line_start(text, from + offset)..line_end(text, from + offset)];
        let Some(mark) = mark_of(text, line, complaints) else {
            from = At::of(line, text).end as usize;
            continue;
        };
        from = mark.whole.end as usize;
        if complaints.is_out_of_memory(mark.whole.span()) {
            return Vec::new();
        }
        if let Some(times) = forecast.more_to_come(from) {
            reserve_times(&mut marks, times);
        }
        let ends_state = mark.kind == MarkKind::Directive(Directive::StateEnd);
        let starts_state = mark.kind == MarkKind::Directive(Directive::State);
        if let Some(mut state) = open_state {
            if !(ends_state || starts_state || mark.kind == MarkKind::RoomHeader) {
                // The state's own parser objects to it.
                continue;
            }
            state.argument.end = mark.whole.start;
            state.whole.end = if ends_state {
                mark.whole.end
            } else {
                mark.whole.start
            };
            if !ends_state {
                complaints.push(state.line(text).error("this `#state` has no `#stateend`"));
            }
            marks.push(state);
        } else if ends_state {
            complaints.push(mark.line(text).error("`#stateend` has no `#state`"));
        }
        open_state = starts_state.then_some(mark);
        if !starts_state && !ends_state {
            marks.push(mark);
        }
    }
    if let Some(state) = open_state {
        complaints.push(state.line(text).error("this `#state` has no `#stateend`"));
        marks.push(state);
    }
    add_seeds(text, &mut marks);
    marks
}

fn mark_of(text: &str, line: &str, complaints: &mut Complaints) -> Option<Mark> {
    let mut whole = At::of(line, text);

    let (kind, mut argument) = if is_header(line) {
        (MarkKind::RoomHeader, whole)
    } else if let Some((directive, rest)) = Directive::of(line) {
        (MarkKind::Directive(directive), At::of(rest, text))
    } else {
        if let Some(meant) = Directive::near_miss(line) {
            let warning = (whole.trimmed(text))
                .warning("this is not a directive, so it is shown as a numbered list")
                .hint(match meant {
                    "win" | "lose" => format!("did you mean `#{meant}`, alone on its line?"),
                    _ => format!("did you mean `#{meant}`?"),
                })
                .hint("if a list is what you meant, put a space after the `#`");
            complaints.push(warning);
        }
        return None;
    };
    if matches!(kind, MarkKind::Directive(Directive::If | Directive::ElseIf)) {
        whole.end = continued_line_end(text, argument.start as usize) as u32;
        argument.end = whole.end;
    }
    whole.end = (whole.end + 1).min(text.len() as u32);
    Some(Mark {
        kind,
        whole,
        argument,
    })
}

/// A line goes on while a bracket is open. One that is never closed ends at its own newline, so
/// that the error is reported there.
pub fn continued_line_end(text: &str, from: usize) -> usize {
    let mut end = line_end(text, from);
    let first = end;
    let mut depth = 0_isize;
    let mut start = from;
    loop {
        depth += (text[start..end].bytes())
            .map(|byte| {
                isize::from(matches!(byte, b'(' | b'[')) - isize::from(matches!(byte, b')' | b']'))
            })
            .sum::<isize>();
        if depth <= 0 {
            return end;
        }
        start = end + 1;
        if start >= text.len()
            || text[start..].starts_with("====")
            || text[start..].starts_with('#')
        {
            return first;
        }
        end = line_end(text, start);
    }
}

/// `.SRAND` applies to the whole file, so it is found before any room is read.
fn add_seeds(text: &str, marks: &mut Vec<Mark>) {
    let directives = marks.len();
    let mut previous_end = 0;
    for start in memchr::memmem::find_iter(text.as_bytes(), SEED) {
        let open = start + SEED.len() - 1;
        let after = marks[..directives].partition_point(|mark| mark.whole.start as usize <= start);
        if start < previous_end || (after > 0 && start < marks[after - 1].whole.end as usize) {
            continue;
        }
        let (line_start, line_end) = (line_start(text, start), line_end(text, start));
        let Some(close) = closing_parenthesis(&text[..line_end], open) else {
            previous_end = line_end;
            continue;
        };
        let alone = text[line_start..line_end].trim_ascii().len() == close + 1 - start;
        let whole = match alone {
            true => At::new(line_start, (line_end + 1).min(text.len())),
            false => At::new(start, close + 1),
        };
        previous_end = whole.end as usize;
        marks.push(Mark {
            kind: MarkKind::Seed,
            whole,
            argument: At::new(open + 1, close),
        });
    }
    if marks.len() > directives {
        marks.sort_by_key(|mark| mark.whole.start);
    }
}
