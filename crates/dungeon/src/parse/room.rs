//! A room's head (state lines and name), and its instances.

use oxlair_diagnostic::{Diagnostic, Span};
use oxlair_story::grouped;

use super::phrase::Setting;
use super::{Parsed, Parser, Varies};
use crate::evaluate::{Event, Scope, fail};
use crate::limits::{
    MAX_BRANCHES, MAX_BYTES_OF_ALL_NAMES, MAX_DIAGNOSTICS, MAX_INSTANCES, MAX_NAME_BYTES,
};
use crate::outline::{Mark, belongs_in_a_room, continued_line_end, is_state_line};
use crate::program::{Expr, ExprId, Form, Part, Phrase, Room, Step, Values};
use crate::scan::{At, line_end};
use crate::shapes::Place;

/// A form, and what it takes to add a room that has it.
pub struct ParsedForm {
    form: u32,
    /// `None` if its instances cannot be named.
    rows: Option<u32>,
    permutations: Vec<(ExprId, ExprId, Varies)>,
}

impl<'a> Parser<'a> {
    /// `marks` begins with the room's header, and the room runs to `end`.
    pub(super) fn form(
        &mut self,
        marks: &[Mark],
        end: u32,
        places: &'a [Place],
    ) -> Option<ParsedForm> {
        let (header, mut marks) = (marks[0], &marks[1..]);
        self.variables.clear();
        self.permutations.clear();
        self.first_list = self.program.lists.len() as u32;
        let mut rest = At {
            start: header.whole.end,
            end,
        };
        let mut state_lines = Vec::new();
        let name_at = loop {
            match self.head_line(&mut rest, &mut marks) {
                Some(line) if is_state_line(&self.text[line]) => state_lines.push(line),
                Some(line) => break line,
                None => {
                    let error = header.line(self.text).error("this room has no name");
                    self.complain(error.hint(
                        "a line of `====` starts a room, whose name comes next, outside any `#if`",
                    ));
                    return None;
                }
            }
        };
        let rows = if state_lines.is_empty() {
            Some(1)
        } else {
            self.state_lines(&state_lines)
        };
        let lists = self.first_list..self.program.lists.len() as u32;
        let is_open = (lists.clone())
            .any(|list| matches!(self.program.lists[list as usize].values, Values::Any));
        // The lists are the same in every room of a shape, so a marker among them is not read.
        self.places = places;
        let name = self.room_name(name_at, is_open);
        let name = self.reported(name);
        let first_branch = self.program.branches.len() as u32;
        let steps = self.body(rest, marks);
        self.places = &[];
        self.program.forms.push(Form {
            name: name.unwrap_or(Phrase::EMPTY),
            name_at,
            lists,
            steps,
            branches: first_branch..self.program.branches.len() as u32,
            is_open,
        });
        Some(ParsedForm {
            form: self.program.forms.len() as u32 - 1,
            rows: rows.filter(|_| name.is_some()),
            permutations: std::mem::take(&mut self.permutations),
        })
    }

    pub(super) fn add_room(&mut self, parsed: &ParsedForm, occurrence: u32) {
        let branches = &self.program.forms[parsed.form as usize].branches;
        let mut room = Room {
            form: parsed.form,
            occurrence,
            first_instance: self.directory.instances(),
            rows: 0,
            branch_shift: self.program.branches_in_rooms as u32 - branches.start,
        };
        self.program.branches_in_rooms += branches.len();
        if self.program.branches_in_rooms > MAX_BRANCHES {
            let at = self.program.forms[parsed.form as usize].name_at;
            self.complaints.too_large = true;
            return self.complain(at.error(format!(
                "the rooms so far have more than {} branches",
                grouped(MAX_BRANCHES)
            )));
        }
        let added = (parsed.rows.ok_or(None)).and_then(|rows| self.add_instances(&mut room, rows));
        if let Err(failure) = added {
            self.has_broken_rooms = true;
            let scope = self.scope().in_room(Some(&room), room.first_instance);
            if let Some(error) = failure.map(|error| scope.claim(*error)) {
                self.complain(error);
            }
        }
        self.program.rooms.push(room);
        if !parsed.permutations.is_empty() {
            (room.instances())
                .for_each(|instance| fix_permutations(self.scope().in_instance(instance), parsed));
        }
    }

    /// Takes the next line that is neither blank nor a declaration.
    fn head_line(&self, rest: &mut At, marks: &mut &[Mark]) -> Option<At> {
        while !rest.is_empty() {
            let stop = marks.first().map_or(rest.end, |mark| mark.whole.start);
            if rest.start >= stop {
                rest.start = marks
                    .split_off_first()
                    .filter(|mark| !belongs_in_a_room(mark))?
                    .whole
                    .end;
                continue;
            }
            let (text, start) = (&self.text[..stop as usize], rest.start as usize);
            let mut end = line_end(text, start);
            if is_state_line(text[start..end].trim_ascii_start()) {
                end = continued_line_end(text, start);
            }
            rest.start = stop.min(end as u32 + 1);
            let line = At::new(start, end).trimmed(text);
            if !line.is_empty() {
                return Some(line);
            }
        }
        None
    }

    fn room_name(&mut self, at: At, is_open: bool) -> Parsed<Phrase> {
        let written = &self.text[at];
        if written.bytes().any(|byte| matches!(byte, b'|' | b']'))
            && (written.contains('|') || written.contains("]]"))
        {
            let error =
                at.error("no link could name this room, because of the `|` or `]]` in its name");
            return fail(error.hint("the line after `====` and any state line is the room's name"));
        }
        let name = self.phrase(&[at], Setting::Name);
        let is_current = |part| matches!(part, Part::Show { value, .. } if matches!(self.program.expressions[value as usize], Expr::CurrentState));
        if is_open
            && !(name.ends_in_state
                && self
                    .program
                    .parts_of(name.phrase)
                    .last()
                    .is_some_and(is_current))
        {
            let mut variables = self.variables.iter();
            let open = variables.find(|(_, binding)| {
                matches!(
                    self.program.lists[binding.list as usize].values,
                    Values::Any
                )
            });
            let variable = open.map_or("X", |(name, _)| name);
            let error = at.error(format!(
                "the name of a room with `{variable}=?` must end in `-{variable}`"
            ));
            return fail(error.hint("nothing earlier in the name may depend on the state"));
        }
        Ok(name.phrase)
    }

    fn add_instances(&mut self, room: &mut Room, rows: u32) -> Parsed<()> {
        let Form {
            mut name,
            name_at,
            is_open,
            ..
        } = self.program.forms[room.form as usize];
        if room.first_instance as usize + rows as usize > MAX_INSTANCES {
            self.complaints.too_large = true;
            let error = name_at.error(format!(
                "this makes more than the limit of {} rooms",
                grouped(MAX_INSTANCES)
            ));
            return fail(error.hint("with `X=?` a room exists only in the states that reach it"));
        }
        if let Phrase::Parts { end, .. } = &mut name {
            *end -= u32::from(is_open);
        }
        let mut written = std::mem::take(&mut self.scratch);
        for instance in room.first_instance..room.first_instance + rows {
            if self.complaints.is_out_of_memory(name_at.span()) {
                return Err(None);
            }
            written.clear();
            self.scope()
                .in_room(Some(room), instance)
                .write(name, &mut written)?;
            self.complaints.too_large |=
                self.directory.name_bytes() + written.len() > MAX_BYTES_OF_ALL_NAMES;
            if written.len() > MAX_NAME_BYTES || self.complaints.too_large {
                return fail(name_at.error(format!(
                    "a room's name may have at most {MAX_NAME_BYTES} bytes, and all names together {} MiB", MAX_BYTES_OF_ALL_NAMES >> 20
                )));
            }
            if room.rows == 0 && rows > 1 {
                // Later names may have more digits.
                self.directory
                    .reserve(rows as usize, written.len() + rows.ilog10() as usize);
            }
            self.directory
                .add(self.program.rooms.len() as u32, &written);
            room.rows += 1;
        }
        self.scratch = written;
        Ok(())
    }

    /// Reports the first instance of each room whose name is taken, and how many there are.
    pub(super) fn index_names(&mut self) {
        let rooms = &self.program.rooms;
        let mut clashes: Vec<(u32, u32, usize)> = Vec::new();
        let mut last_room = 0..0;
        self.directory.index(&self.program, |instance, other| {
            if last_room.contains(&instance) {
                clashes
                    .last_mut()
                    .into_iter()
                    .for_each(|(_, _, count)| *count += 1);
            } else if clashes.len() < MAX_DIAGNOSTICS {
                last_room = rooms[rooms.partition_point(|room| room.instances().end <= instance)]
                    .instances();
                clashes.push((instance, other, 1));
            }
        });
        for (instance, other, count) in clashes {
            self.report_duplicate(instance, other, count);
        }
    }

    /// Where an instance was written, and its description. `None` for the inventory.
    fn describe(&self, instance: u32) -> Option<(Span, String)> {
        let scope = self.scope().in_instance(instance);
        let form = scope.form()?;
        Some((scope.span(form.name_at), scope.describe_instance(form)))
    }

    fn report_duplicate(&mut self, instance: u32, earlier: u32, count: usize) {
        let Some((span, description)) = self.describe(instance) else {
            return;
        };
        let mut name = self.directory.name(instance).to_owned();
        if self.directory.find_open(&name) == Some(earlier) {
            name.push('X');
        }
        let mut error = Diagnostic::error(span, format!("two rooms are named `{name}`"));
        error = match self.describe(earlier) {
            Some((other, first)) if other == span => error
                .hint(format!("one is {first}, and the other is {description}"))
                .hint("put the room's variable in its name, as in `Cellar-X`"),
            Some((other, first)) => error.note(other, format!("the other is {first}")),
            None => error.hint("an inventory room of that name is generated"),
        };
        if count > 1 {
            error = error.hint(format!("this happens to {} instances", grouped(count)));
        }
        self.complain(error);
    }
}

/// A cycle takes its length from its first use in source order, not in the order of play.
/// Whatever fails here fails again, and is reported, when the room is explored.
fn fix_permutations(scope: Scope, parsed: &ParsedForm) {
    let form = &scope.program.forms[parsed.form as usize];
    if form.is_open {
        let fixed = (parsed.permutations.iter()).filter(|(_, _, varies)| *varies < Varies::ByState);
        return fixed.for_each(|&(number, length, _)| drop(scope.cycle(number, length)));
    }
    let mut ignored = String::new();
    scope.run(form.steps.clone(), |event| match event {
        Event::Step(Step::Show(value)) => drop(scope.show(value, &mut ignored)),
        Event::Step(Step::Link(id) | Step::RoomNumber(id)) => {
            let link = &scope.program.links[id as usize];
            drop(
                (scope.write(link.target, &mut ignored)).and(scope.write(link.label, &mut ignored)),
            );
        }
        _ => {}
    });
}
