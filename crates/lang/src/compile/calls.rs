//! Calls to built-ins, functions and verbs.

use oxlair_diagnostic::{Diagnostic, Span};

use super::{Compiler, Known, Lookup, MemberKind, Scope};
use crate::Types;
use crate::builtins::{PURE, Signature};
use crate::code::{Op, Register};
use crate::syntax::tree::{Expression, Kind, Name};

pub(super) struct Found {
    pub signature: &'static Signature,
    index: u16,
    is_pure: bool,
}

pub(super) fn find(scope: &dyn Scope, name: &str) -> Option<Found> {
    [(PURE.signatures, true), (scope.builtins(), false)]
        .into_iter()
        .find_map(|(table, is_pure)| {
            let index = table.iter().position(|signature| signature.name == name)?;
            Some(Found {
                signature: &table[index],
                index: index as u16,
                is_pure,
            })
        })
}

fn count_of_arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}

impl Compiler<'_> {
    pub(super) fn call_for_effect(&mut self, call: &Expression) {
        if let Kind::Builtin(name, _) = &call.kind
            && find(self.scope, &name.text)
                .is_some_and(|found| found.is_pure && found.signature.gives != Types::NONE)
        {
            let error = Diagnostic::error(
                call.span,
                format!("the result of `{}` is thrown away", name.text),
            );
            self.report(error.hint(format!(
                "it changes nothing by itself; write: x = {}(x, ...)",
                name.text
            )));
        }
        let register = self.temporary(call.span);
        let known = self.value_or_none(call, register);
        self.release((register, known), Register::MAX, call.span);
    }

    pub(super) fn builtin(&mut self, name: &Name, arguments: &[Expression], to: Register) -> Known {
        let Some(Found {
            signature,
            index,
            is_pure,
        }) = find(self.scope, &name.text)
        else {
            self.unknown_builtin(name);
            return Types::ANY.into();
        };
        let rewritten = self.rewrite_arguments(name, arguments);
        let arguments = rewritten.as_deref().unwrap_or(arguments);
        if !signature.takes(arguments.len()) {
            let message = format!(
                "`{}` cannot take {}",
                name.text,
                count_of_arguments(arguments.len())
            );
            self.report(
                Diagnostic::error(name.span, message).hint(format!("write: {}", signature.usage())),
            );
        }
        if !is_pure
            && signature.gives == Types::NONE
            && signature.parameter_types(0) == Types::STRING
            && let Some(template) = self.sole_template(arguments, self.line_of(name.span))
        {
            self.emit(Op::ActOnJoin { index, template }, name.span);
            return Types::NONE.into();
        }
        let (first, count) = self.row(arguments, |position| signature.parameter_types(position));
        let op = match is_pure {
            true => Op::Builtin {
                to,
                first,
                count,
                index,
            },
            false => Op::Act {
                to,
                first,
                count,
                index,
            },
        };
        self.emit(op, name.span);
        signature.gives.into()
    }

    fn unknown_builtin(&mut self, name: &Name) {
        let text = &name.text;
        let known = PURE
            .signatures
            .iter()
            .chain(self.scope.builtins())
            .map(|signature| signature.name);
        let mut error = Diagnostic::error(name.span, format!("there is no built-in `{text}`"));
        error = match text.as_str() {
            "set" => Diagnostic::error(name.span, "`set` gives no value")
                .hint("put it on a line of its own"),
            "while" => error.hint("every program must end, so the only loop is `for`"),
            _ => error.suggest(text, known.chain(["set"])),
        };
        if error.hints.is_empty() {
            error = error.hint(format!(
                "a function of your own is called as $this:{text}(...)"
            ));
        }
        self.report(error);
    }

    /// The two built-ins whose arguments are not simply values.
    fn rewrite_arguments(
        &mut self,
        name: &Name,
        arguments: &[Expression],
    ) -> Option<Vec<Expression>> {
        match (name.text.as_str(), arguments) {
            ("pass", []) => {
                let parameters = self.variables[..self.parameters].iter();
                let mention = |name| Expression {
                    kind: Kind::Name(name),
                    span: self.span,
                };
                Some(
                    parameters
                        .map(|parameter| mention(parameter.name.clone()))
                        .collect(),
                )
            }
            (
                "after",
                [
                    delay,
                    Expression {
                        kind: Kind::Call(subject, name, rest),
                        ..
                    },
                ],
            ) => {
                let holder = match subject.kind {
                    Kind::Context(which) => self.scope.holder_of(which),
                    _ => None,
                };
                self.check_call(
                    Known {
                        types: Types::OBJECT,
                        holder,
                    },
                    subject.span,
                    name,
                    rest.len(),
                );
                let name = Expression {
                    kind: Kind::Literal(name.text.as_str().into()),
                    span: name.span,
                };
                Some(
                    [delay.clone(), (**subject).clone(), name]
                        .into_iter()
                        .chain(rest.iter().cloned())
                        .collect(),
                )
            }
            _ => None,
        }
    }

    /// Computes into registers side by side, and gives the first and their count.
    pub(super) fn row<'e>(
        &mut self,
        values: impl IntoIterator<Item = &'e Expression>,
        wanted: impl Fn(usize) -> Types,
    ) -> (Register, u8) {
        let first = self.free_register;
        for (position, value) in values.into_iter().enumerate() {
            let register = self.temporary(value.span);
            self.typed_value(value, register, wanted(position));
        }
        (first as Register, (self.free_register - first) as u8)
    }

    pub(super) fn call(
        &mut self,
        subject: &Expression,
        name: &Name,
        arguments: &[Expression],
        to: Register,
    ) -> Known {
        let (object, known) = self.operand_in(subject, to);
        self.check_call(known, subject.span, name, arguments.len());
        let (first, count) = self.row(arguments, |_| Types::ANY);
        let member = self.member(&name.text);
        self.emit(
            Op::Call {
                to,
                object,
                first,
                count,
                member,
            },
            name.span,
        );
        Types::ANY.into()
    }

    fn check_call(&mut self, subject: Known, span: Span, name: &Name, count: usize) {
        self.require(subject, Types::OBJECT, span);
        let text = &name.text;
        match subject
            .holder
            .map(|holder| self.scope.look_up(holder, MemberKind::Program, text))
        {
            Some(Lookup::Function { parameters }) if parameters != count => {
                let message = format!(
                    "`{text}` takes {}, not {count}",
                    count_of_arguments(parameters)
                );
                self.report(Diagnostic::error(name.span, message));
            }
            Some(Lookup::Missing { holder, known }) => {
                let mut error =
                    Diagnostic::error(name.span, format!("{holder} has no function `{text}`"))
                        .suggest(text, known);
                if error.hints.is_empty() {
                    error = error.hint(format!("define it first: `.function {holder}.{text}()`"));
                }
                self.report(error);
            }
            _ => {}
        }
    }
}
