//! Parsing a shape once, with its markers as values, and adding its rooms for each occurrence.

use rustc_hash::FxHashSet;

use super::room::ParsedForm;
use super::{Parser, PreviousList, Traits, Varies};
use crate::outline::Mark;
use crate::program::{Expr, ExprId, Part, Step};
use crate::scan::At;
use crate::shapes::Gap;

#[derive(Default)]
pub struct ParsedShape {
    forms: Vec<ParsedForm>,
    /// What must be done with some of the fillings, in the order in which they were parsed.
    needs: Vec<(u32, Need)>,
    /// What `*` stands for after one of these rooms, if they have a list.
    previous_list: Option<PreviousList>,
}

#[derive(Clone, Copy)]
pub enum Need {
    /// It is a value, so it needs a number among the words.
    Word,
    Tag,
    ChangeableTag,
}

impl<'a> Parser<'a> {
    /// The value for the gap whose marker ends where `name` does, and that marker.
    pub(super) fn gap_ending(&mut self, name: At) -> Option<(At, ExprId)> {
        let index = self
            .places
            .binary_search_by_key(&name.end, |place| place.at.end);
        let place = self.places[index.ok()?];
        self.note(Traits {
            varies: Varies::ByRow,
            ..Traits::default()
        });
        let value = Expr::Filling {
            index: place.filling,
            is_number: place.gap == Gap::Number,
        };
        Some((place.at, self.add(value, place.at)))
    }

    /// The value for a name that is all one marker.
    pub(super) fn gap(&mut self, name: At) -> Option<ExprId> {
        let index = self
            .places
            .binary_search_by_key(&name.start, |place| place.at.start);
        index.ok().filter(|&index| self.places[index].at == name)?;
        let (_, value) = self.gap_ending(name)?;
        if let Expr::Filling {
            is_number: false, ..
        } = self.program.expressions[value as usize]
        {
            self.need(value, Need::Word);
        }
        Some(value)
    }

    /// Whether the value is a filling, in which case each occurrence sees to the need.
    pub(super) fn need(&mut self, value: ExprId, need: Need) -> bool {
        let Expr::Filling { index, .. } = self.program.expressions[value as usize] else {
            return false;
        };
        self.needs.push((index, need));
        true
    }

    /// Parses the next shape, which is these rooms: their marks, and where each ends.
    pub(super) fn shape(&mut self, rooms: impl Iterator<Item = (&'a [Mark], u32)>) {
        let shape = &self.expansion.shapes.shapes[self.shapes.len()];
        let program = &self.program;
        let (expressions, steps, parts) = (
            program.expressions.len(),
            program.steps.len(),
            program.parts.len(),
        );
        let complaints = self.complaints.count();
        // In each occurrence `*` could mean another list, so here it is an error.
        let outer_list = self.previous_list.take();
        let forms = rooms.filter_map(|(marks, end)| self.form(marks, end, &shape.places));
        let parsed = ParsedShape {
            forms: forms.collect(),
            needs: std::mem::take(&mut self.needs),
            previous_list: std::mem::replace(&mut self.previous_list, outer_list).map(|list| {
                PreviousList {
                    shape: Some(shape.hash),
                    ..list
                }
            }),
        };
        self.shapes.push(parsed);

        let program = &self.program;
        let place = |id: u32| {
            matches!(program.expressions[id as usize], Expr::Filling { .. })
                .then(|| program.expression_places[id as usize])
        };
        let read = FxHashSet::from_iter(
            (expressions as u32..program.expressions.len() as u32).filter_map(place),
        );
        let in_prose =
            FxHashSet::from_iter(
                program.steps[steps..]
                    .iter()
                    .filter_map(|step| match *step {
                        Step::Show(value) => place(value),
                        _ => None,
                    }),
            );
        let in_phrases =
            FxHashSet::from_iter(
                program.parts[parts..]
                    .iter()
                    .filter_map(|part| match *part {
                        Part::Show { value, .. } => place(value),
                        _ => None,
                    }),
            );
        let is_well_read = shape.places.iter().all(|place| match place.gap {
            Gap::Number | Gap::Word => read.contains(&place.at),
            Gap::Text => in_prose.contains(&place.at) || in_phrases.contains(&place.at),
            Gap::Lines => in_prose.contains(&place.at),
        });
        // A mistake has to be shown in each room that has it.
        if !is_well_read || self.complaints.count() > complaints {
            self.unfit_shapes.insert(shape.hash);
        }
    }

    pub(super) fn occurrence(&mut self, number: u32) {
        if !self.unfit_shapes.is_empty() {
            return;
        }
        let shapes = &self.expansion.shapes;
        let shape = shapes.occurrences[number as usize].shape as usize;
        let parsed = std::mem::take(&mut self.shapes[shape]);
        for &(index, need) in &parsed.needs {
            let word = self.expansion.fillings(number).get(index as usize);
            if self.meet(need, word).is_none() {
                self.unfit_shapes.insert(shapes.shapes[shape].hash);
            }
        }
        for form in &parsed.forms {
            self.add_room(form, number);
        }
        self.previous_list = parsed.previous_list.or(self.previous_list);
        self.shapes[shape] = parsed;
    }

    fn meet(&mut self, need: Need, word: &str) -> Option<()> {
        let states = &mut self.program.states;
        match need {
            Need::Word => _ = self.program.word(word),
            Need::Tag => _ = states.tag_ids.get(word)?,
            Need::ChangeableTag => states.make_changeable(*states.tag_ids.get(word)?)?,
        }
        Some(())
    }
}
