//! Evaluating state expressions, either as ordered lists or as tests of one value.
//!
//! A list holds declared states only, since derived ones are beyond counting. A test needs no
//! list, so it works on both kinds.

use oxlair_story::grouped;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::evaluate::{Outcome, Scope, fail};
use crate::limits::MAX_INSTANCES;
use crate::memory::out_of_memory;
use crate::program::{Expr, ExprId, Named, Set, SetId, Value};
use crate::scan::At;
use crate::states::State;

/// Lets a list grow by `more`, if it may be so long and there is memory for it.
pub fn make_room<T>(list: &mut Vec<T>, more: usize, at: At) -> Outcome<()> {
    check_length(list.len() + more, at)?;
    list.try_reserve(more)
        .or_else(|_| fail(out_of_memory(at.span())))
}

fn check_length(length: usize, at: At) -> Outcome<usize> {
    if length > MAX_INSTANCES {
        return fail(at.error(format!(
            "this list is longer than the limit of {}",
            grouped(MAX_INSTANCES)
        )));
    }
    Ok(length)
}

impl Scope<'_> {
    #[inline]
    pub fn is_member(&self, value: ExprId, set: SetId) -> Outcome<bool> {
        let program = self.program;
        match (
            &program.expressions[value as usize],
            &program.sets[set as usize],
        ) {
            (Expr::CurrentState, Set::Tagged { tags, present }) => {
                self.is_tagged(self.state, tags, *present)
            }
            _ => self.contains(set, self.comparable(value)?),
        }
    }

    #[inline]
    fn is_tagged(&self, state: State, tags: &[Named], present: bool) -> Outcome<bool> {
        for &tag in tags {
            if self.program.states.has(state, self.tag(tag)?) != present {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `value` is canonical.
    fn contains(&self, set: SetId, value: Value) -> Outcome<bool> {
        Ok(match &self.program.sets[set as usize] {
            Set::One(member) => self.comparable(*member)? == value,
            Set::Known(known) => known.1.contains(&value),
            Set::Range(first, last) => {
                let range = self.number(*first)?..=self.number(*last)?;
                matches!(value, Value::Number(number) if range.contains(&number))
            }
            Set::Tagged { tags, present } => match self.as_state(value) {
                Some(state) => self.is_tagged(state, tags, *present)?,
                None => false,
            },
            Set::Map { of, pairs } => return self.map_contains(*of, pairs, value),
            Set::Both(left, right) => {
                self.contains(*left, value)? && self.contains(*right, value)?
            }
            Set::Either(left, right) => {
                self.contains(*left, value)? || self.contains(*right, value)?
            }
            Set::Except(left, right) => {
                self.contains(*left, value)? && !self.contains(*right, value)?
            }
            Set::Joined(sets) => {
                for &set in sets {
                    if self.contains(set, value)? {
                        return Ok(true);
                    }
                }
                false
            }
        })
    }

    fn map_contains(&self, of: SetId, pairs: &[(ExprId, ExprId)], value: Value) -> Outcome<bool> {
        let replacements = self.replacements(pairs)?;
        // Asking the inner list about several values would multiply at each level of nesting.
        let mut origins = replacements
            .iter()
            .filter(|(_, to)| self.canonical(**to) == value)
            .map(|(from, _)| *from);
        let unchanged = (!replacements.contains_key(&value)).then_some(value);
        match (unchanged.or_else(|| origins.next()), origins.next()) {
            (None, _) => Ok(false),
            (Some(only), None) => self.contains(of, only),
            _ => {
                let members = self.members(of, self.place_of(pairs[0].0))?;
                Ok(members
                    .into_iter()
                    .any(|member| self.canonical(self.replaced(member, &replacements)) == value))
            }
        }
    }

    /// Where two pairs replace one value, the first wins.
    fn replacements(&self, pairs: &[(ExprId, ExprId)]) -> Outcome<FxHashMap<Value, Value>> {
        (pairs.iter().rev())
            .map(|&(from, to)| Ok((self.comparable(from)?, self.value(to)?)))
            .collect()
    }

    fn replaced(&self, value: Value, replacements: &FxHashMap<Value, Value>) -> Value {
        *replacements.get(&self.canonical(value)).unwrap_or(&value)
    }

    /// The first number of a range, and how many there are.
    pub fn range(&self, first: ExprId, last: ExprId) -> Outcome<(i64, usize)> {
        let at = At {
            end: self.place_of(last).end,
            ..self.place_of(first)
        };
        let (first, last) = (self.number(first)?, self.number(last)?);
        if last < first {
            return fail(at.error(format!("the range {first}..{last} runs backwards")));
        }
        let length = usize::try_from(last.abs_diff(first))
            .unwrap_or(usize::MAX)
            .saturating_add(1);
        Ok((first, check_length(length, at)?))
    }

    /// `at` is blamed if the list is too long.
    pub fn members(&self, set: SetId, at: At) -> Outcome<Vec<Value>> {
        let mut members = Vec::new();
        match &self.program.sets[set as usize] {
            Set::One(member) => members.push(self.value(*member)?),
            Set::Known(known) => {
                make_room(&mut members, known.0.len(), at)?;
                members.extend(&known.0);
            }
            Set::Range(first, last) => {
                let (first, length) = self.range(*first, *last)?;
                make_room(&mut members, length, at)?;
                members.extend((0..length as i64).map(|offset| Value::Number(first + offset)));
            }
            Set::Tagged { tags, present } => {
                make_room(
                    &mut members,
                    self.program.states.declared.len().min(MAX_INSTANCES),
                    at,
                )?;
                for state in 0..self.program.states.declared.len() {
                    if self.is_tagged(state as State, tags, *present)? {
                        members.push(Value::Number(state as i64));
                    }
                }
            }
            Set::Map { of, pairs } => {
                let replacements = self.replacements(pairs)?;
                members = self.members(*of, at)?;
                members
                    .iter_mut()
                    .for_each(|member| *member = self.replaced(*member, &replacements));
            }
            set @ (Set::Both(left, right) | Set::Except(left, right)) => {
                members = self.members(*left, at)?;
                let mut kept = 0;
                for index in 0..members.len() {
                    members[kept] = members[index];
                    kept += usize::from(
                        self.contains(*right, self.canonical(members[index]))?
                            == matches!(set, Set::Both(..)),
                    );
                }
                members.truncate(kept);
            }
            Set::Either(left, right) => {
                members = self.members(*left, at)?;
                let more = self.members(*right, at)?;
                make_room(&mut members, more.len(), at)?;
                let mut seen = FxHashSet::default();
                (seen.try_reserve(members.len() + more.len()))
                    .or_else(|_| fail(out_of_memory(at.span())))?;
                seen.extend(members.iter().map(|&old| self.canonical(old)));
                members.extend(
                    more.into_iter()
                        .filter(|&new| seen.insert(self.canonical(new))),
                );
            }
            Set::Joined(sets) => {
                for &set in sets {
                    let more = self.members(set, at)?;
                    if members.is_empty() {
                        members = more;
                    } else {
                        make_room(&mut members, more.len(), at)?;
                        members.extend(more);
                    }
                }
            }
        }
        Ok(members)
    }
}
