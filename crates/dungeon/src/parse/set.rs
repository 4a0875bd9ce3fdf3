//! State expressions: what goes between `[` and `]`, and on a state line.

use super::{Parsed, Parser, PreviousList, Traits, Varies};
use crate::directive::STATE_FUNCTIONS;
use crate::evaluate::fail;
use crate::program::{Expr, Set, SetId, Value};
use crate::scan::{At, name_end};

/// Past this, a list that `*` repeats is replaced by its members, so that a chain of rooms that
/// each build on the last does not grow without end.
const MAX_TERMS_BEHIND_A_STAR: u32 = 32;

impl Parser<'_> {
    pub(super) fn add_set(&mut self, set: Set) -> SetId {
        self.program.sets.push(set);
        self.program.sets.len() as u32 - 1
    }

    fn known(&mut self, members: Vec<Value>) -> SetId {
        let scope = self.scope();
        let lookup = members.iter().map(|&it| scope.canonical(it)).collect();
        self.add_set(Set::Known(Box::new((members, lookup))))
    }

    pub(super) fn remember_list(&mut self, set: SetId, traits: Traits) {
        self.previous_list = Some(PreviousList {
            set,
            traits,
            form: self.program.forms.len(),
            shape: None,
        });
    }

    /// One item of a state line.
    pub(super) fn whole_set(&mut self, at: At) -> Parsed<SetId> {
        self.reading(at, |parser| {
            let set = parser.sum()?;
            match parser.upcoming() {
                "" => Ok(set),
                _ => parser.unexpected("`,` or `;`"),
            }
        })
    }

    /// A list in an expression.
    pub(super) fn bracketed_list(&mut self) -> Parsed<SetId> {
        let (set, traits) = self.tracking(Self::set_operand);
        let set = set?;
        self.remember_list(set, traits);
        Ok(set)
    }

    pub(super) fn joined(&mut self, sets: Vec<SetId>) -> SetId {
        let plain = |&set: &SetId| match self.program.sets[set as usize] {
            Set::One(value) => match self.program.expressions[value as usize] {
                Expr::Number(number) => Some(Value::Number(number)),
                Expr::Word(word) => Some(Value::Word(word)),
                _ => None,
            },
            _ => None,
        };
        match (&sets[..], sets.iter().map(plain).collect()) {
            (&[only], _) => only,
            (_, Some(members)) => self.known(members),
            _ => self.add_set(Set::Joined(sets)),
        }
    }

    fn list_until(&mut self, close: &str) -> Parsed<SetId> {
        let mut sets = Vec::new();
        if !self.eat(close) {
            sets.push(self.sum()?);
            while self.eat(",") {
                sets.push(self.sum()?);
            }
            self.expect(close)?;
        }
        Ok(self.joined(sets))
    }

    fn sum(&mut self) -> Parsed<SetId> {
        let mut left = self.intersection()?;
        loop {
            let combine = match self.upcoming().as_bytes() {
                [b'+', ..] => Set::Either,
                [b'-', ..] => Set::Except,
                _ => return Ok(left),
            };
            self.rest.start += 1;
            self.count_term()?;
            let right = self.intersection()?;
            left = self.add_set(combine(left, right));
        }
    }

    fn intersection(&mut self) -> Parsed<SetId> {
        let mut left = self.set_operand()?;
        while self.eat("&") {
            self.count_term()?;
            let right = self.set_operand()?;
            left = self.add_set(Set::Both(left, right));
        }
        Ok(left)
    }

    fn set_operand(&mut self) -> Parsed<SetId> {
        let upcoming = self.upcoming();
        let start = self.rest.start;
        let name = &upcoming[..name_end(upcoming, 0).unwrap_or(0)];
        if self.eat("*") {
            self.star(self.since(start))
        } else if self.eat("[") {
            self.nested(|parser| parser.list_until("]"))
        } else if self.eat("(") {
            self.nested(|parser| parser.list_until(")"))
        } else if STATE_FUNCTIONS.contains(&name) {
            self.rest.start += name.len() as u32;
            self.expect("(")?;
            self.count_term()?;
            let set = self.nested(|parser| parser.function(name, start))?;
            self.expect(")")?;
            Ok(self.add_set(set))
        } else if name.starts_with('%') && upcoming[name.len()..].starts_with('(') {
            let error =
                At::of(name, self.text).error(format!("no state function is named `{name}`"));
            fail(error.suggest(name, STATE_FUNCTIONS))
        } else {
            let first = self.operand()?;
            let set = if self.eat("..") {
                Set::Range(first, self.operand()?)
            } else {
                Set::One(first)
            };
            Ok(self.add_set(set))
        }
    }

    fn star(&mut self, at: At) -> Parsed<SetId> {
        let Some(mut list) = self.previous_list else {
            return fail(at.error("`*` stands for the previous state list, but there is none yet"));
        };
        if list.traits.varies >= Varies::ByRow && list.form != self.program.forms.len() {
            // Perhaps it only depends on a filling.
            self.unfit_shapes.extend(list.shape);
            return fail(
                at.error("`*` cannot repeat a list that depends on another room's variables"),
            );
        }
        if list.traits.varies == Varies::Never && list.traits.terms > MAX_TERMS_BEHIND_A_STAR {
            list.set = self.known(self.scope().members(list.set, at)?);
            list.traits.terms = 0;
            self.previous_list = Some(list);
        }
        self.note(list.traits);
        self.count_term().map(|()| list.set)
    }

    fn function(&mut self, name: &str, start: u32) -> Parsed<Set> {
        if let "%all" | "%with" | "%without" = name {
            let mut tags = Vec::new();
            while name != "%all" && (tags.is_empty() || self.eat(",")) {
                tags.push(self.tag()?);
            }
            self.traits.is_state = true;
            return Ok(Set::Tagged {
                tags,
                present: name != "%without",
            });
        }
        let of = self.sum()?;
        let mut values = Vec::new();
        while self.eat(",") {
            values.push(self.operand()?);
        }
        let (pairs, []) = values.as_chunks() else {
            let error = self.since(start).error(format!(
                "`{name}` takes a list and then pairs of states, but one is left over"
            ));
            return fail(
                error.hint("a first argument with a comma in it needs brackets, as in `[%A,%B]`"),
            );
        };
        let forward = pairs.iter().map(|&[from, to]| (from, to));
        let backward = pairs
            .iter()
            .filter(|_| name == "%toggle")
            .map(|&[from, to]| (to, from));
        Ok(Set::Map {
            of,
            pairs: forward.chain(backward).collect(),
        })
    }
}
