//! Expressions and built-in macros.
//!
//! Tokens are read as the grammar asks for them, because `%` and `&` begin a name where an operand
//! is due and are operators after one.

use super::phrase::Setting;
use super::shape::Need;
use super::{Parsed, Parser, Traits, Varies, state_is_full};
use crate::directive::{BUILTINS, Builtin, STATE_FUNCTIONS};
use crate::evaluate::fail;
use crate::limits::{MAX_NESTING, MAX_TERMS};
use crate::program::{Expr, ExprId, Item, Named, Operator, Phrase, Values};
use crate::scan::{At, closing_parenthesis, find_outside_brackets, name_end};

/// The operator that `text` starts with, its length, and how tightly it binds.
fn operator(text: &[u8]) -> Option<(Operator, u32, u8)> {
    Some(match text {
        [b'|', b'|', ..] => (Operator::Or, 2, 1),
        [b'&', b'&', ..] => (Operator::And, 2, 2),
        [b'=', b'=', ..] => (Operator::Equal, 2, 3),
        [b'!', b'=', ..] => (Operator::NotEqual, 2, 3),
        [b'<', b'=', ..] => (Operator::LessOrEqual, 2, 4),
        [b'>', b'=', ..] => (Operator::GreaterOrEqual, 2, 4),
        [b'<', ..] => (Operator::Less, 1, 4),
        [b'>', ..] => (Operator::Greater, 1, 4),
        [b'+', ..] => (Operator::Add, 1, 5),
        [b'-', ..] => (Operator::Subtract, 1, 5),
        [b'*', ..] => (Operator::Multiply, 1, 6),
        [b'/', ..] => (Operator::Divide, 1, 6),
        [b'%', ..] => (Operator::Modulo, 1, 6),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    /// What is left to read, after any blanks.
    #[inline]
    pub(super) fn upcoming(&mut self) -> &'a str {
        let rest = self.text[self.rest].trim_ascii_start();
        self.rest.start = self.rest.end - rest.len() as u32;
        rest
    }

    #[inline]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.upcoming().starts_with(token);
        self.rest.start += if found { token.len() as u32 } else { 0 };
        found
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        match self.eat(token) {
            true => Ok(()),
            false => self.unexpected(&format!("`{token}`")),
        }
    }

    #[cold]
    pub(super) fn unexpected<T>(&mut self, wanted: &str) -> Parsed<T> {
        let rest = self.upcoming();
        let Some(first) = rest.chars().next() else {
            let end = self.text[..self.rest.end as usize].trim_ascii_end().len();
            return fail(At::new(end, end).error(format!("expected {wanted} after this")));
        };
        let found = &rest[..name_end(rest, 0).unwrap_or(first.len_utf8())];
        let error =
            At::of(found, self.text).error(format!("expected {wanted}, but found `{found}`"));
        fail(match found {
            "=" => error.hint("compare with `==`"),
            "and" | "&" => error.hint("join conditions with `&&`"),
            "or" | "|" => error.hint("join conditions with `||`"),
            _ => error,
        })
    }

    pub(super) fn since(&self, start: u32) -> At {
        At {
            start,
            end: self.rest.start,
        }
        .trimmed(self.text)
    }

    #[inline]
    pub(super) fn add(&mut self, expression: Expr, at: At) -> ExprId {
        self.program.expressions.push(expression);
        self.program.expression_places.push(at);
        self.program.expressions.len() as u32 - 1
    }

    /// Runs `parse` on `at`, leaving whatever was being read before as it was.
    #[inline]
    pub(super) fn reading<T>(&mut self, at: At, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.rest, at);
        if self.depth == 0 {
            self.traits.terms = 0;
        }
        let parsed = parse(self);
        self.rest = outer;
        parsed
    }

    /// Every recursion of the parser, and so of the evaluator, goes through here.
    #[inline]
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let here = At {
            end: self.rest.start,
            ..self.rest
        };
        if self.depth >= MAX_NESTING {
            return fail(here.error(format!("brackets nest more than {MAX_NESTING} deep here")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    #[inline]
    pub(super) fn count_term(&mut self) -> Parsed<()> {
        self.traits.terms += 1;
        if self.traits.terms > MAX_TERMS {
            let here = At {
                end: self.rest.start,
                ..self.rest
            };
            return fail(here.error(format!(
                "this expression has more than {MAX_TERMS} operators"
            )));
        }
        Ok(())
    }

    pub(super) fn whole_expression(&mut self, at: At) -> Parsed<ExprId> {
        self.reading(at, |parser| {
            let expression = parser.expression()?;
            match parser.upcoming() {
                "" => Ok(expression),
                _ => parser.unexpected("an operator"),
            }
        })
    }

    /// Reports a mistake, and stands an invalid expression in its place.
    pub(super) fn or_invalid(&mut self, parsed: Parsed<ExprId>, at: At) -> ExprId {
        self.reported(parsed)
            .unwrap_or_else(|| self.add(Expr::Invalid, at))
    }

    fn expression(&mut self) -> Parsed<ExprId> {
        self.nested(|parser| parser.binary(0))
    }

    fn binary(&mut self, weakest: u8) -> Parsed<ExprId> {
        let start = self.rest.start;
        let mut left = self.unary()?;
        while let Some((operator, length, strength)) =
            operator(self.upcoming().as_bytes()).filter(|found| found.2 > weakest)
        {
            self.rest.start += length;
            self.count_term()?;
            let right = self.binary(strength)?;
            let at = self.since(start);
            left = match operator {
                Operator::Equal | Operator::NotEqual => self.equality(operator, left, right, at),
                _ => self.add(Expr::Binary(operator, left, right), at),
            };
        }
        Ok(left)
    }

    fn equality(&mut self, operator: Operator, left: ExprId, right: ExprId, at: At) -> ExprId {
        if self.is_number(left) && self.is_number(right) {
            return self.add(Expr::Binary(operator, left, right), at);
        }
        self.check_for_misspelt_variable(left, right);
        let expressions = &self.program.expressions;
        let equal = match (expressions[left as usize], expressions[right as usize]) {
            (_, Expr::List(set)) => Expr::Member(left, set),
            (Expr::List(set), _) => Expr::Member(right, set),
            _ => Expr::Same(left, right),
        };
        let equal = self.add(equal, at);
        match operator {
            Operator::Equal => equal,
            _ => self.add(Expr::Not(equal), at),
        }
    }

    fn check_for_misspelt_variable(&mut self, left: ExprId, right: ExprId) {
        let places = [left, right].map(|side| self.program.expression_places[side as usize]);
        let (word, other) = (&self.text[places[0]], &self.text[places[1]]);
        if matches!(
            self.program.expressions[left as usize],
            Expr::Word(_)
                | Expr::Filling {
                    is_number: false,
                    ..
                }
        ) && other.trim_start_matches(['[', ' ']).starts_with('%')
        {
            let warning = places[0].warning(format!(
                "`{word}` is not a variable of this room, so it never equals a state"
            ));
            let mut known: Vec<&str> = self.variables.keys().copied().collect();
            known.sort_unstable();
            self.complain(warning.suggest(word, known));
        }
    }

    fn is_number(&self, id: ExprId) -> bool {
        match self.program.expressions[id as usize] {
            Expr::Variable(list) => self
                .variables
                .get(&self.text[self.program.lists[list as usize].name])
                .is_some_and(|binding| binding.is_number),
            Expr::Filling { is_number, .. } => is_number,
            Expr::Word(_)
            | Expr::CurrentState
            | Expr::List(_)
            | Expr::Inventory(_)
            | Expr::WithTag { .. }
            | Expr::Assign { .. } => false,
            _ => true,
        }
    }

    fn unary(&mut self) -> Parsed<ExprId> {
        let upcoming = self.upcoming();
        let start = self.rest.start;
        match upcoming.as_bytes() {
            [b'-', b'0'..=b'9', ..] => self.operand(),
            [sign @ (b'!' | b'-'), ..] => {
                self.rest.start += 1;
                let operand = self.nested(Self::unary)?;
                let expression = if *sign == b'!' {
                    Expr::Not(operand)
                } else {
                    Expr::Negate(operand)
                };
                Ok(self.add(expression, self.since(start)))
            }
            [b'(', ..] => {
                self.rest.start += 1;
                let inner = self.expression()?;
                self.expect(")").map(|()| inner)
            }
            [b'[', ..] => {
                let set = self.bracketed_list()?;
                Ok(self.add(Expr::List(set), self.since(start)))
            }
            _ => self.operand(),
        }
    }

    /// A number, a state, a variable, a word or a built-in macro.
    pub(super) fn operand(&mut self) -> Parsed<ExprId> {
        let upcoming = self.upcoming();
        let Some(end) = name_end(upcoming, usize::from(upcoming.starts_with('-'))) else {
            return self.unexpected("a value");
        };
        let name = &upcoming[..end];
        let at = At::of(name, self.text);
        self.rest.start = at.end;
        if name
            .bytes()
            .skip(usize::from(name.starts_with('-')))
            .all(|byte| byte.is_ascii_digit())
        {
            return match name.parse() {
                Ok(number) => Ok(self.add(Expr::Number(number), at)),
                Err(_) => fail(at.error("this overflows a 64-bit integer")),
            };
        }
        let value = self.gap(at).or_else(|| self.variable(at));
        if let Some(value) = value.or_else(|| self.state_name(at)) {
            return Ok(value);
        }
        match (Builtin::named(name), name.as_bytes()[0]) {
            (Some(builtin), _) => self.nested(|parser| parser.builtin(builtin, at)),
            (_, b'%') if STATE_FUNCTIONS.contains(&name) => {
                fail(at.error(format!("`{name}` must be inside `[` and `]`")))
            }
            (_, b'%') => fail(self.program.states.unknown_state(name, at)),
            (_, b'.' | b'&') => fail(
                at.error(format!("no macro is named `{name}`"))
                    .suggest(name, BUILTINS.map(|entry| entry.0)),
            ),
            _ => {
                let word = self.program.word(name);
                Ok(self.add(Expr::Word(word), at))
            }
        }
    }

    pub(super) fn variable(&mut self, name: At) -> Option<ExprId> {
        let binding = *self.variables.get(&self.text[name])?;
        self.note(binding.traits);
        let expression = match self.program.lists[binding.list as usize].values {
            Values::Any => Expr::CurrentState,
            _ => Expr::Variable(binding.list),
        };
        Some(self.add(expression, name))
    }

    pub(super) fn state_name(&mut self, name: At) -> Option<ExprId> {
        let number = *self.program.states.numbers.get(&self.text[name])?;
        self.traits.is_state = true;
        Some(self.add(Expr::Number(number.into()), name))
    }

    /// Reads what follows a built-in macro's name.
    pub(super) fn builtin(&mut self, builtin: Builtin, name: At) -> Parsed<ExprId> {
        let has_arguments = self.text[self.rest].starts_with('(');
        if builtin == Builtin::Error && !has_arguments {
            return Ok(self.add(Expr::Error(Phrase::EMPTY), name));
        }
        let was_state = self.traits.is_state;
        let parsed = (self.count_term())
            .and_then(|()| self.expect("("))
            .and_then(|()| self.arguments(builtin, name))
            .and_then(|expression| self.expect(")").map(|()| expression));
        let expression = parsed.map_err(|failure| {
            failure.map(|error| {
                match error.hints.is_empty() && error.message.starts_with("expected") {
                    true => Box::new(error.hint(builtin.usage())),
                    false => error,
                }
            })
        })?;
        self.traits.is_state = match builtin {
            Builtin::Get | Builtin::Permutation | Builtin::RoomIndex => was_state,
            Builtin::Expression | Builtin::Error | Builtin::Seed => self.traits.is_state,
            _ => true,
        };
        Ok(self.add(expression, self.since(name.start)))
    }

    fn arguments(&mut self, builtin: Builtin, name: At) -> Parsed<Expr> {
        Ok(match builtin {
            Builtin::Expression => {
                let inner = self.expression()?;
                self.program.expressions[inner as usize]
            }
            Builtin::InventoryList => Expr::Inventory(self.expression()?),
            Builtin::Permutation => self.permutation()?,
            Builtin::RoomIndex => {
                self.note(Traits {
                    varies: Varies::ByNumbering,
                    ..Traits::default()
                });
                Expr::RoomNumber(self.text_argument(Setting::Name)?)
            }
            Builtin::Error => Expr::Error(self.text_argument(Setting::Prose)?),
            Builtin::Seed => {
                return fail(
                    name.error("`.SRAND(seed)` gives no value, and must be closed on its own line"),
                );
            }
            Builtin::Gain | Builtin::Lose => self.tag_changes(builtin == Builtin::Gain, name)?,
            Builtin::Get | Builtin::Set | Builtin::Add => {
                let state = self.expression()?;
                self.expect(",")?;
                let variable = self.state_variable()?;
                if builtin == Builtin::Get {
                    return Ok(Expr::Get { state, variable });
                }
                self.expect(",")?;
                Expr::Assign {
                    state,
                    variable,
                    value: self.expression()?,
                    adds: builtin == Builtin::Add,
                }
            }
        })
    }

    fn text_argument(&mut self, setting: Setting) -> Parsed<Phrase> {
        let Some(close) = closing_parenthesis(
            &self.text[..self.rest.end as usize],
            self.rest.start as usize - 1,
        ) else {
            return fail(
                At {
                    start: self.rest.start - 1,
                    end: self.rest.start,
                }
                .error("this `(` is never closed"),
            );
        };
        let argument = At {
            end: close as u32,
            ..self.rest
        }
        .trimmed(self.text);
        self.rest.start = close as u32;
        Ok(self.phrase(&[argument], setting).phrase)
    }

    fn permutation(&mut self) -> Parsed<Expr> {
        let (number, number_traits) = self.tracking(Self::expression);
        let number = number?;
        self.expect(",")?;
        let (length, length_traits) = self.tracking(Self::expression);
        let length = length?;
        if length_traits.varies == Varies::ByState {
            return fail(self.program.expression_places[length as usize].error(
                "in a room with `X=?`, the length of a permutation must not depend on the state",
            ));
        }
        self.expect(",")?;
        self.permutations
            .push((number, length, number_traits.varies));
        Ok(Expr::Permutation {
            number,
            length,
            member: self.expression()?,
        })
    }

    fn tag_changes(&mut self, present: bool, name: At) -> Parsed<Expr> {
        let mut state = self.expression()?;
        self.expect(",")?;
        loop {
            let start = self.rest.start;
            let tag = self.tag()?;
            self.make_changeable(tag, self.since(start))?;
            let change = Expr::WithTag {
                state,
                tag,
                present,
            };
            if !self.eat(",") {
                return Ok(change);
            }
            self.count_term()?;
            state = self.add(change, name);
        }
    }

    fn make_changeable(&mut self, tag: Named, at: At) -> Parsed<()> {
        if let Named::ByWord(word) = tag
            && self.need(word, Need::ChangeableTag)
        {
            return Ok(());
        }
        let program = &self.program;
        let tags = match tag {
            Named::Fixed(tag) => vec![tag],
            Named::ByWord(variable) => {
                let unfit = || {
                    Some(Box::new(at.error(
                        "a variable that names a tag must list its words on the state line",
                    )))
                };
                let Expr::Variable(list) = program.expressions[variable as usize] else {
                    return Err(unfit());
                };
                let Values::Listed(items) = &program.lists[list as usize].values else {
                    return Err(unfit());
                };
                let name = |item: &Item| match *item {
                    Item::Known(value) => Ok(self.scope().shown(value)),
                    Item::Computed(_) => Err(unfit()),
                };
                // A word that is no tag is an error only where a player meets it.
                let names = items.iter().map(name).collect::<Parsed<Vec<_>>>()?;
                names
                    .iter()
                    .filter_map(|name| program.states.tag_ids.get(&**name).copied())
                    .collect()
            }
        };
        let all_fit = tags
            .into_iter()
            .try_for_each(|tag| self.program.states.make_changeable(tag));
        all_fit.map_or_else(|| fail(state_is_full(at)), Ok)
    }

    /// Tags may have blanks and hyphens in them, so one runs up to the next `,` or `)`.
    fn bare_name(&mut self, wanted: &str) -> Parsed<At> {
        let upcoming = self.upcoming();
        let length =
            find_outside_brackets(upcoming, |byte| matches!(byte, b',' | b')' | b']' | b'\n'));
        let name = upcoming[..length.unwrap_or(upcoming.len())].trim_ascii_end();
        if name.is_empty() {
            return self.unexpected(wanted);
        }
        self.rest.start += name.len() as u32;
        Ok(At::of(name, self.text))
    }

    pub(super) fn tag(&mut self) -> Parsed<Named> {
        let at = self.bare_name("a tag")?;
        if let Some(filling) = self.gap(at) {
            self.need(filling, Need::Tag);
            return Ok(Named::ByWord(filling));
        }
        let name = &self.text[at];
        match (self.variable(at), self.program.states.tag_ids.get(name)) {
            (Some(variable), _) => Ok(Named::ByWord(variable)),
            (_, Some(&tag)) => Ok(Named::Fixed(tag)),
            _ => fail(self.program.states.unknown_tag(name, at)),
        }
    }

    fn state_variable(&mut self) -> Parsed<Named> {
        let at = self.bare_name("the name of a `#var`")?;
        let name = &self.text[at];
        match self.program.states.variable_ids.get(name) {
            Some(&variable) => Ok(Named::Fixed(variable)),
            None => (self.variable(at).map(Named::ByWord))
                .map_or_else(|| fail(self.program.states.unknown_variable(name, at)), Ok),
        }
    }
}
