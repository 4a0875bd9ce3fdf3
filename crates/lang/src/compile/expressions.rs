//! Expressions and their types.

use oxlair_diagnostic::{Diagnostic, Span};

use super::{Compiler, Known, Lookup, MemberKind};
use crate::code::{Op, Register};
use crate::syntax::tree::{Expression, Kind, Name, Operator};
use crate::value::operators::{Arithmetic, Comparison};
use crate::{Attribute, Holder, Reference, Types, Value};

pub(super) fn small_number(expression: &Expression) -> Option<i32> {
    match expression.kind {
        Kind::Literal(Value::Number(number)) => number.try_into().ok(),
        _ => None,
    }
}

impl Compiler<'_> {
    /// Computes into `to`. If that is a variable it is written last, as the expression may read it.
    pub(super) fn value(&mut self, expression: &Expression, to: Register) -> Known {
        let span = expression.span;
        let known = self.scoped(|compiler| compiler.value_or_none(expression, to));
        if known.types == Types::NONE {
            self.report(
                Diagnostic::error(span, "this gives no value").hint("put it on a line of its own"),
            );
            return Types::ANY.into();
        }
        known
    }

    pub(super) fn value_or_none(&mut self, expression: &Expression, to: Register) -> Known {
        let span = expression.span;
        if self.has_enough_errors() {
            return Types::ANY.into();
        }
        if let Some((from, known)) = self.in_register(expression) {
            self.emit(Op::Copy { to, from }, span);
            return known;
        }
        match &expression.kind {
            Kind::Literal(value) => self.literal(value.clone(), to, span),
            Kind::Name(name) => self.reference(Reference::Handle(name.clone()), to, span),
            Kind::Reference(reference) => self.reference(reference.clone(), to, span),
            Kind::Context(which) => {
                self.emit(Op::Context { to, which: *which }, span);
                Known {
                    types: if which.is_text() {
                        Types::STRING
                    } else {
                        Types::OBJECT
                    },
                    holder: self.scope.holder_of(*which),
                }
            }
            Kind::Item => {
                let error = Diagnostic::error(span, "`$item` is not inside a `for (THING)` loop");
                self.report(error.hint("write: for ($this) tell($item.name) endfor"));
                Types::OBJECT.into()
            }
            Kind::List(items) => self.list(items, to, span),
            Kind::Map(pairs) => self.map(pairs, to, span),
            Kind::Not(_) | Kind::Binary(Operator::And | Operator::Or, ..) => {
                self.truth(expression, to)
            }
            Kind::Binary(Operator::Compare(how), a, b) => self.comparison(*how, a, b, to),
            Kind::Binary(Operator::Arithmetic(how), a, b) => self.arithmetic(*how, a, b, to),
            Kind::Join(parts) => self.join(parts, to),
            Kind::Property(subject, name) => {
                let (object, known) = self.operand_in(subject, to);
                let types = self.property_types(known, subject.span, name);
                self.get(to, object, name);
                types.into()
            }
            Kind::Index(container, key) => self.index(container, key, to),
            Kind::Builtin(name, arguments) => self.builtin(name, arguments, to),
            Kind::Call(subject, name, arguments) => self.call(subject, name, arguments, to),
        }
    }

    pub(super) fn typed_value(
        &mut self,
        expression: &Expression,
        to: Register,
        wanted: Types,
    ) -> Known {
        let known = self.value(expression, to);
        self.require(known, wanted, expression.span);
        known
    }

    pub(super) fn in_register(&self, expression: &Expression) -> Option<(Register, Known)> {
        match &expression.kind {
            Kind::Name(name) => self
                .variable(name)
                .map(|variable| (variable.register, variable.known)),
            Kind::Item => {
                let register = self.loops.iter().rev().find_map(|within| within.item)?;
                Some((register, Types::OBJECT.into()))
            }
            _ => None,
        }
    }

    /// A register that holds the value: the variable's own, or a new one.
    pub(super) fn operand(&mut self, expression: &Expression) -> (Register, Known) {
        self.in_register(expression).unwrap_or_else(|| {
            let register = self.temporary(expression.span);
            (register, self.value(expression, register))
        })
    }

    pub(super) fn object_operand(&mut self, expression: &Expression) -> Register {
        let (register, known) = self.operand(expression);
        self.require(known, Types::OBJECT, expression.span);
        register
    }

    /// Like [`Self::operand`], but using `spare` where that harms no variable.
    pub(super) fn operand_in(
        &mut self,
        expression: &Expression,
        spare: Register,
    ) -> (Register, Known) {
        if self.is_variable(spare) || self.in_register(expression).is_some() {
            return self.operand(expression);
        }
        (spare, self.value(expression, spare))
    }

    fn is_variable(&self, register: Register) -> bool {
        self.variables
            .iter()
            .any(|variable| variable.register == register)
    }

    /// Whether a temporary may be keeping a list, map or string shared.
    pub(super) fn holds_a_copy(&self, register: Register, known: Known) -> bool {
        known.types.overlaps(Types::SIZED) && !self.is_variable(register)
    }

    pub(super) fn release(
        &mut self,
        (register, known): (Register, Known),
        keep: Register,
        span: Span,
    ) {
        if register != keep && self.holds_a_copy(register, known) {
            self.emit(Op::Clear { register }, span);
        }
    }

    pub(super) fn require(&mut self, known: Known, wanted: Types, span: Span) {
        let given = known.types;
        if given == Types::NUMBER && matches!(wanted, Types::OBJECT | Types::CLASS) {
            self.compiled.plain_numbers.push(span);
        }
        if wanted.accepts(given) {
            return;
        }
        let error = Diagnostic::error(span, format!("expected {wanted}, but this is {given}"));
        self.report(match (wanted, given) {
            (Types::STRING, Types::OBJECT) => {
                error.hint("add `.name` for its name, or put it in str(...) for its number")
            }
            (Types::STRING, _) => error.hint("put it in str(...) to make it a string"),
            (Types::NUMBER | Types::NUMERIC, Types::STRING) => {
                error.hint("number(...) reads a number from a string")
            }
            (Types::NUMBER, Types::FLOAT) => error.hint("round(...) makes it a whole number"),
            _ => error,
        });
    }

    pub(super) fn literal(&mut self, value: Value, to: Register, span: Span) -> Known {
        let types = value.types();
        let op = match value {
            Value::Number(number) if i32::try_from(number).is_ok() => Op::Number {
                to,
                value: number as i32,
            },
            _ => {
                let constants = &mut self.compiled.code.constants;
                constants.push(value);
                Op::Constant {
                    to,
                    index: constants.len() as u32 - 1,
                }
            }
        };
        self.emit(op, span);
        types.into()
    }

    fn reference(&mut self, reference: Reference, to: Register, span: Span) -> Known {
        let holder = match self.scope.resolve(&reference) {
            Ok(holder) => holder,
            Err(unresolved) => {
                let mut error = Diagnostic::error(span, unresolved.message);
                if let Reference::Handle(name) = &reference {
                    let variables = self.variables.iter().map(|variable| variable.name.as_str());
                    let contexts = crate::Context::NAMES.iter().map(|(name, _)| *name);
                    error = error.suggest(name, variables.chain(contexts));
                }
                if error.hints.is_empty() {
                    error.hints.extend(unresolved.hint);
                }
                self.report(error);
                return Types::ANY.into();
            }
        };
        self.compiled.references.push((span, reference, holder));
        match holder {
            Holder::Class(class) => self.literal(class.into(), to, span),
            Holder::Object(object) => Known {
                holder: Some(holder),
                ..self.literal(object.into(), to, span)
            },
        }
    }

    pub(super) fn get(&mut self, to: Register, object: Register, name: &Name) {
        let op = match Attribute::named(&name.text) {
            Some(which) => Op::Attribute { to, object, which },
            None => {
                let member = self.member(&name.text);
                Op::Get { to, object, member }
            }
        };
        self.emit(op, name.span);
    }

    pub(super) fn property_types(&mut self, subject: Known, span: Span, name: &Name) -> Types {
        self.require(subject, Types::OBJECT, span);
        if let Some(attribute) = Attribute::named(&name.text) {
            return attribute.types();
        }
        let lookup = subject
            .holder
            .map(|holder| self.scope.look_up(holder, MemberKind::Property, &name.text));
        match lookup {
            Some(Lookup::Property(types)) => types,
            Some(Lookup::Missing { holder, known }) => {
                let (text, attributes) =
                    (&name.text, Attribute::NAMES.iter().map(|(name, _)| *name));
                let mut error =
                    Diagnostic::error(name.span, format!("{holder} has no property `{text}`"))
                        .suggest(text, known.iter().map(String::as_str).chain(attributes));
                if error.hints.is_empty() {
                    error = error.hint(format!(
                        "define it first: `.number {holder}.{text}` or `.string {holder}.{text}`"
                    ));
                }
                self.report(error);
                Types::ANY
            }
            _ => Types::ANY,
        }
    }

    /// Builds in a register that no variable owns, then moves the result to `to`.
    fn built_aside(&mut self, to: Register, span: Span, build: impl FnOnce(&mut Self, Register)) {
        let from = if self.is_variable(to) {
            self.temporary(span)
        } else {
            to
        };
        build(self, from);
        if from != to {
            self.emit(Op::Move { to, from }, span);
        }
    }

    fn list(&mut self, items: &[Expression], to: Register, span: Span) -> Known {
        self.built_aside(to, span, |compiler, list| {
            compiler.emit(Op::NewList { to: list }, span);
            items.iter().for_each(|item| compiler.append(list, item));
        });
        Types::LIST.into()
    }

    pub(super) fn append(&mut self, list: Register, item: &Expression) {
        self.scoped(|compiler| {
            let operand = compiler.operand(item);
            compiler.emit(
                Op::Append {
                    list,
                    item: operand.0,
                },
                item.span,
            );
            compiler.release(operand, list, item.span);
        });
    }

    fn map(&mut self, pairs: &[(Expression, Expression)], to: Register, span: Span) -> Known {
        self.built_aside(to, span, |compiler, map| {
            compiler.emit(Op::NewMap { to: map }, span);
            pairs
                .iter()
                .for_each(|(key, value)| compiler.set_index(map, key, value));
        });
        Types::MAP.into()
    }

    pub(super) fn set_index(&mut self, container: Register, key: &Expression, value: &Expression) {
        self.scoped(|compiler| {
            let (at, known) = compiler.operand(key);
            compiler.require(known, Types::NUMBER.or(Types::STRING), key.span);
            let operand = compiler.operand(value);
            compiler.emit(
                Op::SetIndex {
                    container,
                    key: at,
                    value: operand.0,
                },
                key.span,
            );
            compiler.release(operand, container, value.span);
        });
    }

    fn index(&mut self, container: &Expression, key: &Expression, to: Register) -> Known {
        let subject = self.operand_in(container, to);
        self.require(subject.1, Types::SIZED, container.span);
        let (at, known) = self.operand(key);
        if !subject.1.types.overlaps(Types::MAP) {
            self.require(known, Types::NUMBER, key.span);
        }
        self.emit(
            Op::Index {
                to,
                container: subject.0,
                key: at,
            },
            key.span,
        );
        self.release(subject, to, key.span);
        if subject.1.types == Types::STRING {
            Types::STRING
        } else {
            Types::ANY
        }
        .into()
    }

    fn truth(&mut self, condition: &Expression, to: Register) -> Known {
        let span = condition.span;
        let untrue = self.jumps_if(condition, false);
        self.emit(Op::Number { to, value: 1 }, span);
        let done = self.emit(Op::Jump { target: 0 }, span);
        self.land(untrue);
        self.emit(Op::Number { to, value: 0 }, span);
        self.land([done]);
        Types::NUMBER.into()
    }

    fn comparison(
        &mut self,
        how: Comparison,
        left: &Expression,
        right: &Expression,
        to: Register,
    ) -> Known {
        let (a, b) = (self.operand_in(left, to), self.operand(right));
        let (x, y) = (a.1.types, b.1.types);
        if !x.accepts(y) && !y.accepts(x) {
            self.report(Diagnostic::error(
                left.span.to(right.span),
                format!("this compares {x} with {y}"),
            ));
        }
        for (object, number, span) in [(x, y, right.span), (y, x, left.span)] {
            if number == Types::NUMBER && matches!(object, Types::OBJECT | Types::CLASS) {
                self.compiled.plain_numbers.push(span);
            }
        }
        self.emit(
            Op::Compare {
                to,
                a: a.0,
                b: b.0,
                how,
            },
            left.span,
        );
        self.release(a, to, left.span);
        if !matches!(right.kind, Kind::Literal(_)) {
            self.release(b, to, right.span);
        }
        Types::NUMBER.into()
    }

    fn arithmetic(
        &mut self,
        how: Arithmetic,
        left: &Expression,
        right: &Expression,
        to: Register,
    ) -> Known {
        let a = self.operand_in(left, to);
        let known = self.apply(how, (a, left.span), right, to);
        if known.types.overlaps(Types::SIZED) {
            self.release(a, to, left.span);
        }
        known
    }

    /// `to = a HOW right`
    pub(super) fn apply(
        &mut self,
        how: Arithmetic,
        ((a, left), left_span): ((Register, Known), Span),
        right: &Expression,
        to: Register,
    ) -> Known {
        if let Some(op) = small_number(right).and_then(|b| Op::with_number(how, to, a, b)) {
            self.emit(op, right.span);
            return self
                .result_types(how, (left, left_span), (Types::NUMBER.into(), right.span))
                .into();
        }
        let b = self.operand(right);
        self.emit(Op::arithmetic(how, to, a, b.0), right.span);
        let types = self.result_types(how, (left, left_span), (b.1, right.span));
        if types.overlaps(Types::SIZED) && !matches!(right.kind, Kind::Literal(_)) {
            self.release(b, to, right.span);
        }
        types.into()
    }

    pub(super) fn result_types(
        &mut self,
        how: Arithmetic,
        (a, a_span): (Known, Span),
        (b, b_span): (Known, Span),
    ) -> Types {
        let (x, y) = (a.types, b.types);
        let joinable = if how == Arithmetic::Add {
            Types::SEQUENCE
        } else {
            Types::NONE
        };
        let numeric = if x == Types::FLOAT || y == Types::FLOAT {
            Types::FLOAT
        } else {
            Types::NUMBER.or(x.or(y).and(Types::FLOAT))
        };
        if Types::NUMERIC.accepts(x) && Types::NUMERIC.accepts(y) {
            return numeric.or(joinable.and(x).and(y));
        }
        if joinable.overlaps(x.and(y)) {
            return joinable.and(x).and(y);
        }
        if joinable.overlaps(x) && !Types::NUMERIC.accepts(x) {
            self.require(b, x.and(joinable), b_span);
        } else if joinable.overlaps(y) && y == Types::STRING {
            self.require(a, y, a_span);
        } else {
            self.require(a, Types::NUMERIC, a_span);
            self.require(b, Types::NUMERIC, b_span);
        }
        Types::ANY
    }
}
