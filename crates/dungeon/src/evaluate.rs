//! Running a room's steps and expressions for one instance in one state.
//!
//! Proofs spend their time here. Numbers and states each have an evaluator of their own, which
//! passes results in registers, and only words and lists go through the general [`Value`].

use std::borrow::Cow;
use std::ops::Range;

use oxlair_diagnostic::Diagnostic;
use oxlair_story::{grouped, push_decimal};

use crate::directory::{Directory, Page};
use crate::limits::MAX_INSTANCES;
use crate::macros::{Expansion, Fillings};
use crate::program::{
    Expr, ExprId, Form, Item, ListId, Named, Operator, Part, Phrase, Program, Room, SetId, Step,
    UNSHARED, Value, Values,
};
use crate::scan::At;
use crate::states::{State, TagId, Variable};

/// `None` when the cause was reported as the source was parsed.
pub type Failure = Option<Box<Diagnostic>>;
pub type Outcome<T> = Result<T, Failure>;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub text: &'a str,
    pub program: &'a Program,
    pub directory: &'a Directory,
    pub expansion: &'a Expansion,
    /// `None` for the inventory, and for what is the same everywhere.
    pub room: Option<&'a Room>,
    pub fillings: Fillings<'a>,
    pub row: u32,
    pub state: State,
}

/// What running a room comes across.
pub enum Event {
    Step(Step),
    Entered(u32),
    /// A link whose page a plan has found already.
    Target(Page),
    Failed(Failure),
}

#[cold]
pub fn fail<T>(diagnostic: Diagnostic) -> Outcome<T> {
    Err(Some(Box::new(diagnostic)))
}

impl<'a> Scope<'a> {
    /// Outside any room.
    #[inline]
    pub fn new(expansion: &'a Expansion, program: &'a Program, directory: &'a Directory) -> Self {
        Self {
            text: &expansion.text,
            program,
            directory,
            expansion,
            room: None,
            fillings: Fillings::default(),
            row: 0,
            state: 0,
        }
    }

    #[inline]
    pub fn in_room(self, room: Option<&'a Room>, instance: u32) -> Self {
        Self {
            room,
            fillings: self
                .expansion
                .fillings(room.map_or(UNSHARED, |room| room.occurrence)),
            row: room.map_or(0, |room| instance - room.first_instance),
            ..self
        }
    }

    #[inline]
    pub fn in_instance(self, instance: u32) -> Self {
        self.in_room(self.directory.room(self.program, instance), instance)
    }

    #[inline]
    pub fn form(&self) -> Option<&'a Form> {
        Some(&self.program.forms[self.room?.form as usize])
    }
    /// Visits the steps in the live branches. A condition that fails skips its whole conditional.
    #[inline]
    pub fn run(&self, steps: Range<u32>, mut visit: impl FnMut(Event)) {
        let mut next = steps.start;
        while next < steps.end {
            let step = self.program.steps[next as usize];
            next += 1;
            match step {
                Step::Jump(to) => next = to,
                Step::Branch(id) => {
                    let branch = &self.program.branches[id as usize];
                    next = self.choose(id, [next, branch.otherwise, branch.end], &mut visit);
                }
                _ => visit(Event::Step(step)),
            }
        }
    }

    /// Gives the first of `ways` if the branch is entered, the second if not, the third on failure.
    #[inline]
    pub fn choose(&self, branch: u32, ways: [u32; 3], visit: &mut impl FnMut(Event)) -> u32 {
        let condition = self.program.branches[branch as usize].condition;
        match condition.map_or(Ok(1), |condition| self.number(condition)) {
            Ok(0) => ways[1],
            Ok(_) => {
                visit(Event::Entered(branch));
                ways[0]
            }
            Err(failure) => {
                visit(Event::Failed(failure));
                ways[2]
            }
        }
    }

    pub fn place_of(&self, id: ExprId) -> At {
        self.program.expression_places[id as usize]
    }

    #[cold]
    pub fn error<T>(&self, id: ExprId, message: impl Into<String>) -> Outcome<T> {
        fail(self.place_of(id).error(message))
    }

    /// The leaves are decided here, without a call.
    #[inline(always)]
    pub fn number(&self, id: ExprId) -> Outcome<i64> {
        let program = self.program;
        match program.expressions[id as usize] {
            Expr::Number(number) => return Ok(number),
            Expr::Variable(list) => match &program.lists[list as usize].values {
                Values::CountingFrom(first) => return Ok(first + i64::from(self.row)),
                Values::Listed(items)
                    if let Some(&Item::Known(Value::Number(number))) =
                        items.get(self.row as usize) =>
                {
                    return Ok(number);
                }
                _ => {}
            },
            Expr::Filling {
                index,
                is_number: true,
            } => {
                let digits = self.fillings.get(index as usize).bytes();
                return Ok(digits.fold(0, |number, digit| number * 10 + i64::from(digit - b'0')));
            }
            Expr::Get {
                state,
                variable: Named::Fixed(variable),
            } => {
                return Ok(program.states.variables[variable as usize].get(self.state(state)?));
            }
            _ => {}
        }
        self.compound_number(id)
    }

    fn compound_number(&self, id: ExprId) -> Outcome<i64> {
        match self.program.expressions[id as usize] {
            Expr::Binary(Operator::And, left, right) => {
                Ok((self.number(left)? != 0 && self.number(right)? != 0).into())
            }
            Expr::Binary(Operator::Or, left, right) => {
                Ok((self.number(left)? != 0 || self.number(right)? != 0).into())
            }
            Expr::Binary(operator, left, right) => {
                self.apply(id, operator, self.number(left)?, self.number(right)?)
            }
            Expr::Not(operand) => Ok((self.number(operand)? == 0).into()),
            Expr::Negate(operand) => self.apply(id, Operator::Subtract, 0, self.number(operand)?),
            Expr::Member(value, set) => self.is_member(value, set).map(i64::from),
            Expr::Get { state, variable } => {
                Ok(self.state_variable(variable)?.get(self.state(state)?))
            }
            _ => self.rare_number(id),
        }
    }

    #[inline(never)]
    fn rare_number(&self, id: ExprId) -> Outcome<i64> {
        match self.program.expressions[id as usize] {
            Expr::Same(left, right) => {
                Ok((self.comparable(left)? == self.comparable(right)?).into())
            }
            Expr::Permutation {
                number,
                length,
                member,
            } => self.permute(number, length, member),
            Expr::RoomNumber(name) => self.room_number(id, name),
            _ => match self.value(id)? {
                value if let Some(number) = self.as_number(value) => Ok(number),
                Value::Word(word) => {
                    let word = &self.program.words[word as usize];
                    let error = self
                        .place_of(id)
                        .error(format!("`{word}` is a word, where a number is needed"));
                    fail(error.hint("words can only be compared, with `==` and `!=`"))
                }
                _ => fail(
                    (self.place_of(id).error("a derived state is not a number"))
                        .hint("compare it with `==`, or read a variable from it with `.GET`"),
                ),
            },
        }
    }

    pub fn comparable(&self, id: ExprId) -> Outcome<Value> {
        Ok(self.canonical(self.value(id)?))
    }

    /// The value in the one form that all values equal to it have.
    #[inline]
    pub fn canonical(&self, value: Value) -> Value {
        self.as_number(value).map_or(value, Value::Number)
    }

    /// `07` in a state line stays as it was written, but counts as 7.
    fn as_number(&self, value: Value) -> Option<i64> {
        match value {
            Value::Number(number) => Some(number),
            Value::Word(word) => self.program.words[word as usize].parse().ok(),
            Value::Derived(_) => None,
        }
    }

    #[inline(always)]
    fn apply(&self, id: ExprId, operator: Operator, left: i64, right: i64) -> Outcome<i64> {
        let result = match operator {
            Operator::Or => Some((left != 0 || right != 0).into()),
            Operator::And => Some((left != 0 && right != 0).into()),
            Operator::Equal => Some((left == right).into()),
            Operator::NotEqual => Some((left != right).into()),
            Operator::Less => Some((left < right).into()),
            Operator::LessOrEqual => Some((left <= right).into()),
            Operator::Greater => Some((left > right).into()),
            Operator::GreaterOrEqual => Some((left >= right).into()),
            Operator::Add => left.checked_add(right),
            Operator::Subtract => left.checked_sub(right),
            Operator::Multiply => left.checked_mul(right),
            Operator::Divide => left.checked_div(right),
            Operator::Modulo => left.checked_rem(right),
        };
        match result {
            Some(result) => Ok(result),
            None if right == 0 => self.error(id, "division by zero"),
            None => self.error(id, "this overflows a 64-bit integer"),
        }
    }

    #[inline(always)]
    pub fn state(&self, id: ExprId) -> Outcome<State> {
        match self.program.expressions[id as usize] {
            Expr::CurrentState => Ok(self.state),
            _ => self.compound_state(id),
        }
    }

    fn compound_state(&self, id: ExprId) -> Outcome<State> {
        let states = &self.program.states;
        match self.program.expressions[id as usize] {
            Expr::WithTag {
                state,
                tag,
                present,
            } => Ok(states.with_tag(self.state(state)?, self.tag(tag)?, present)),
            Expr::Assign {
                state,
                variable,
                value,
                adds,
            } => {
                let (state, variable) = (self.state(state)?, self.state_variable(variable)?);
                let mut value = self.number(value)?;
                if adds {
                    value = variable
                        .get(state)
                        .saturating_add(value)
                        .clamp(variable.min, variable.max);
                } else if !(variable.min..=variable.max).contains(&value) {
                    return self.out_of_range(id, variable, value);
                }
                Ok(variable.set(state, value))
            }
            Expr::Inventory(state) => Ok(states.inventory_number(self.state(state)?)),
            _ => self.rare_state(id),
        }
    }

    #[cold]
    fn out_of_range(&self, id: ExprId, variable: &Variable, value: i64) -> Outcome<State> {
        let Variable { name, min, max, .. } = variable;
        let error = self.place_of(id).error(format!(
            "`{name}` cannot be {value}: its range is {min}..{max}"
        ));
        fail(
            error.hint(
                "guard the link with `#if`, or use `.ADD`, which stops at the ends of the range",
            ),
        )
    }

    #[inline(never)]
    fn rare_state(&self, id: ExprId) -> Outcome<State> {
        let value = self.value(id)?;
        match self.as_state(value) {
            Some(state) => Ok(state),
            None => self.error(id, format!("`{}` is not a state", self.shown(value))),
        }
    }

    pub fn as_state(&self, value: Value) -> Option<State> {
        match value {
            Value::Derived(state) => Some(state),
            Value::Number(number) => State::try_from(number)
                .ok()
                .filter(|&state| self.program.states.is_declared(state)),
            Value::Word(_) => None,
        }
    }

    pub fn value(&self, id: ExprId) -> Outcome<Value> {
        match self.program.expressions[id as usize] {
            Expr::Word(word) => Ok(Value::Word(word)),
            Expr::Variable(list) => self.variable(list),
            // A filling that is only ever shown is not among the words.
            Expr::Filling {
                index,
                is_number: false,
            } => {
                let word = self.program.word_ids.get(self.fillings.get(index as usize));
                word.map(|&word| Value::Word(word)).ok_or(None)
            }
            Expr::CurrentState
            | Expr::WithTag { .. }
            | Expr::Assign { .. }
            | Expr::Inventory(_) => Ok(self.program.state_value(self.state(id)?)),
            Expr::List(set) => match self.members(set, self.place_of(id))?[..] {
                [only] => Ok(only),
                ref members => self.error(
                    id,
                    format!(
                        "one value is needed here, but this list has {}",
                        members.len()
                    ),
                ),
            },
            Expr::Error(message) => {
                let mut text = String::from("reached `.ERROR`");
                if !message.is_empty() {
                    text.push_str(": ");
                    self.write_for_author(message, &mut text)?;
                }
                self.error(id, text)
            }
            Expr::Invalid => Err(None),
            _ => self.number(id).map(Value::Number),
        }
    }

    pub fn variable(&self, list: ListId) -> Outcome<Value> {
        match &self.program.lists[list as usize].values {
            Values::Any => Ok(self.program.state_value(self.state)),
            Values::CountingFrom(first) => Ok(Value::Number(first + i64::from(self.row))),
            Values::Each(expression) => self.value(*expression),

            // The list is short only if its length has been reported as an error.
            Values::Listed(items) => match *items.get(self.row as usize).ok_or(None)? {
                Item::Known(value) => Ok(value),
                Item::Computed(expression) => self.value(expression),
            },
        }
    }

    #[inline]
    pub fn tag(&self, tag: Named) -> Outcome<TagId> {
        match tag {
            Named::Fixed(tag) => Ok(tag),
            Named::ByWord(id) => {
                let (name, states) = (self.shown(self.value(id)?), &self.program.states);
                (states.tag_ids.get(&*name).copied())
                    .map_or_else(|| fail(states.unknown_tag(&name, self.place_of(id))), Ok)
            }
        }
    }

    #[inline]
    fn state_variable(&self, variable: Named) -> Outcome<&Variable> {
        let states = &self.program.states;
        let id = match variable {
            Named::Fixed(id) => id,
            Named::ByWord(id) => {
                let name = self.shown(self.value(id)?);
                match states.variable_ids.get(&*name) {
                    Some(&id) => id,
                    None => return fail(states.unknown_variable(&name, self.place_of(id))),
                }
            }
        };
        Ok(&states.variables[id as usize])
    }

    /// Gives a cycle's number and length, and fixes the length if this is the first use.
    pub fn cycle(&self, number: ExprId, length: ExprId) -> Outcome<(i64, u32)> {
        let (number, wanted) = (self.number(number)?, self.number(length)?);
        let fixed = self.program.cycles.borrow_mut().length(number, wanted);
        match fixed {
            Some(length) => Ok((number, length)),
            None => self.error(
                length,
                format!(
                    "a permutation has 1 to {} members, not {wanted}",
                    grouped(MAX_INSTANCES)
                ),
            ),
        }
    }

    fn permute(&self, number: ExprId, length: ExprId, member: ExprId) -> Outcome<i64> {
        let (number, length) = self.cycle(number, length)?;
        match self.number(member)? {
            at if (0..length.into()).contains(&at) => Ok(self
                .program
                .cycles
                .borrow_mut()
                .after(number, length, at as u32)
                .into()),
            at => self.error(
                member,
                format!(
                    "permutation {number} has the members 0..{}, so not {at}",
                    length - 1
                ),
            ),
        }
    }

    fn room_number(&self, id: ExprId, name: Phrase) -> Outcome<i64> {
        let mut written = String::new();
        self.write(name, &mut written)?;
        let page = self.directory.find(self.program, &written);
        if page.is_none() && self.directory.start.is_some() {
            return self.error(id, format!("no room is named `{written}`"));
        }
        match page.and_then(|page| self.directory.number_of(self.program, page)) {
            Some(number) => Ok(number.into()),
            None => fail(
                (self.place_of(id).error("this room's number is not known until the game is written out"))
                    .hint("with `X=?` rooms, `.RINDEX` can stand in text and in `{{Goto}}`, but not in a sum"),
            ),
        }
    }

    pub fn shown(&self, value: Value) -> Cow<'a, str> {
        if let Value::Word(word) = value {
            return Cow::Borrowed(&self.program.words[word as usize]);
        }
        let mut text = String::new();
        self.write_value(value, &mut text);
        text.into()
    }

    #[inline]
    fn write_value(&self, value: Value, out: &mut String) {
        match value {
            Value::Number(number) => push_decimal(out, number),
            Value::Derived(state) => push_decimal(out, state),
            Value::Word(word) => out.push_str(&self.program.words[word as usize]),
        }
    }

    #[inline(always)]
    pub fn show(&self, id: ExprId, out: &mut String) -> Outcome<()> {
        let Expr::Filling { index, .. } = self.program.expressions[id as usize] else {
            return self.show_computed(id, out);
        };
        out.push_str(self.fillings.get(index as usize));
        Ok(())
    }

    fn show_computed(&self, id: ExprId, out: &mut String) -> Outcome<()> {
        match self.program.expressions[id as usize] {
            Expr::List(set) => return self.show_list(set, id, out),
            Expr::Binary(..) => self.write_value(Value::Number(self.compound_number(id)?), out),
            _ => self.write_value(self.value(id)?, out),
        }
        Ok(())
    }

    #[inline(never)]
    fn show_list(&self, set: SetId, id: ExprId, out: &mut String) -> Outcome<()> {
        for (index, member) in self
            .members(set, self.place_of(id))?
            .into_iter()
            .enumerate()
        {
            out.push_str(if index == 0 { "" } else { "," });
            self.write_value(member, out);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn write_part(&self, part: Part, out: &mut String) -> Outcome<()> {
        match part {
            Part::Text(at) => out.push_str(&self.text[at]),
            Part::Space => out.push(' '),
            Part::Show { value, .. } => self.show(value, out)?,
        }
        Ok(())
    }

    #[inline(always)]
    pub fn write(&self, phrase: Phrase, out: &mut String) -> Outcome<()> {
        match phrase {
            Phrase::Literal(at) => out.push_str(&self.text[at]),
            Phrase::Parts { start, end } => {
                for &part in &self.program.parts[start as usize..end as usize] {
                    self.write_part(part, out)?;
                }
            }
        }
        Ok(())
    }
}
