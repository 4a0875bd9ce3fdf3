//! Blocks, branches, loops and `try`.

use std::collections::BTreeSet;

use oxlair_diagnostic::{Diagnostic, Span};

use super::{Compiler, Known, Variable, check_variable_name};
use crate::code::{Op, Register};
use crate::syntax::tree::{
    Block, Expression, Kind, Name, Operator, Statement, Walk, assigned_variables,
};
use crate::{Attribute, Types};

pub(super) struct Loop {
    /// Where `$item` is, in a loop of the 1990 form.
    pub item: Option<Register>,
    breaks: Vec<usize>,
    continues: Vec<usize>,
    /// How many `try` blocks were open outside it.
    outer_tries: usize,
}

impl Compiler<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        self.scoped(|compiler| {
            for statement in block {
                if !compiler.has_enough_errors() {
                    compiler.statement(statement);
                }
            }
        });
    }

    /// Frees the variables and registers that `work` takes.
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, registers) = (self.variables.len(), self.free_register);
        let result = work(self);
        self.variables.truncate(variables);
        self.free_register = registers;
        result
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(name, value) => {
                let register = self.temporary(name.span);
                let known = self.value(value, register);
                self.declare(name, register, known);
            }
            Statement::Call(call) => self.scoped(|compiler| compiler.call_for_effect(call)),
            Statement::Assign(place, value) => {
                self.scoped(|compiler| compiler.assign(place, value))
            }
            Statement::Increase(place, amount) => {
                self.scoped(|compiler| compiler.increase(place, amount))
            }
            Statement::If(arms, otherwise) => self.conditional(arms, otherwise),
            Statement::For(walk, body) => self.scoped(|compiler| compiler.walk(walk, body)),
            Statement::Try(body, problem, handler) => {
                self.scoped(|compiler| compiler.attempt(body, problem.as_ref(), handler));
            }
            Statement::Break(span) => self.leave_turn(*span, "break", |within| &mut within.breaks),
            Statement::Continue(span) => {
                self.leave_turn(*span, "continue", |within| &mut within.continues)
            }
            Statement::Return(span, None) => drop(self.emit(Op::End, *span)),
            Statement::Return(span, Some(result)) => self.scoped(|compiler| {
                let (value, _) = compiler.operand(result);
                compiler.emit(Op::Return { value }, *span);
            }),
            Statement::Example(text) => self.compiled.code.examples.push(text.clone()),
        }
    }

    fn declare(&mut self, name: &Name, register: Register, known: Known) {
        if let Err(message) = check_variable_name(&name.text) {
            self.report(Diagnostic::error(name.span, message));
        }
        self.variables.push(Variable {
            name: name.text.clone(),
            register,
            known: if self.reassigned.contains(&name.text) {
                Types::ANY.into()
            } else {
                known
            },
        });
    }

    fn conditional(&mut self, arms: &[(Expression, Block)], otherwise: &Block) {
        let mut done = Vec::new();
        for (index, (condition, arm)) in arms.iter().enumerate() {
            let skips = self.jumps_if(condition, false);
            self.block(arm);
            if index + 1 < arms.len() || !otherwise.is_empty() {
                done.push(self.emit(Op::Jump { target: 0 }, condition.span));
            }
            self.land(skips);
        }
        self.block(otherwise);
        self.land(done);
    }

    /// Emits jumps, yet to be landed, that are taken when the condition has this truth.
    pub(super) fn jumps_if(&mut self, condition: &Expression, truth: bool) -> Vec<usize> {
        match &condition.kind {
            Kind::Not(operand) => self.jumps_if(operand, !truth),
            Kind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let deciding = *operator == Operator::Or;
                let mut early = self.jumps_if(left, deciding);
                let late = self.jumps_if(right, truth);
                if deciding == truth {
                    early.extend(late);
                    return early;
                }
                self.land(early);
                late
            }
            Kind::Property(subject, name)
                if let Some(Attribute::Flag(flag)) = Attribute::named(&name.text) =>
            {
                let op = Op::JumpIfFlag {
                    object: self.scoped(|compiler| compiler.object_operand(subject)),
                    flag,
                    truth,
                    target: 0,
                };
                vec![self.emit(op, name.span)]
            }
            _ => self.scoped(|compiler| {
                let (test, known) = compiler.operand(condition);
                if compiler.holds_a_copy(test, known) {
                    compiler.emit(
                        Op::Truth {
                            to: test,
                            from: test,
                        },
                        condition.span,
                    );
                }
                vec![compiler.emit(
                    Op::JumpIf {
                        test,
                        truth,
                        target: 0,
                    },
                    condition.span,
                )]
            }),
        }
    }

    fn walk(&mut self, walk: &Walk, body: &Block) {
        let (Walk::Contents(subject) | Walk::Each(_, subject) | Walk::Range(_, subject, _)) = walk;
        let span = subject.span;
        let [base, limit, variable] = [(); 3].map(|()| self.temporary(span));
        let start = match walk {
            Walk::Contents(container) => {
                let name = Name {
                    text: "contents".into(),
                    span,
                };
                self.scoped(|compiler| {
                    compiler.builtin(&name, std::slice::from_ref(container), limit)
                });
                Op::EachStart { base, exit: 0 }
            }
            Walk::Each(name, items) => {
                let known = self.value(items, limit);
                if known.types == Types::OBJECT {
                    let error =
                        Diagnostic::error(span, "expected a list or map, but this is an object");
                    self.report(error.hint("to walk what is inside it, write: contents(...)"));
                }
                self.require(known, Types::COLLECTION, span);
                self.declare(name, variable, Types::ANY.into());
                Op::EachStart { base, exit: 0 }
            }
            Walk::Range(name, from, to) => {
                self.typed_value(from, base, Types::NUMBER);
                self.typed_value(to, limit, Types::NUMBER);
                self.declare(name, variable, Types::NUMBER.into());
                Op::RangeStart { base, exit: 0 }
            }
        };
        self.loops.push(Loop {
            item: matches!(walk, Walk::Contents(_)).then_some(variable),
            breaks: Vec::new(),
            continues: Vec::new(),
            outer_tries: self.open_tries,
        });
        let start_at = self.emit(start, span);
        let top = self.here();
        self.block(body);
        let Some(finished) = self.loops.pop() else {
            return;
        };
        self.land(finished.continues);
        let next = match start {
            Op::RangeStart { .. } => Op::RangeNext { base, body: top },
            _ => Op::EachNext { base, body: top },
        };
        self.emit(next, span);
        self.land(finished.breaks.into_iter().chain([start_at]));
        self.emit(Op::Clear { register: limit }, span);
    }

    fn leave_turn(&mut self, span: Span, keyword: &str, jumps: fn(&mut Loop) -> &mut Vec<usize>) {
        let Some(mut within) = self.loops.pop() else {
            let error = Diagnostic::error(span, format!("`{keyword}` is not inside a `for`"));
            return self.report(error.hint("to leave the program, write `return`"));
        };
        for _ in within.outer_tries..self.open_tries {
            self.emit(Op::EndTry, span);
        }
        jumps(&mut within).push(self.emit(Op::Jump { target: 0 }, span));
        self.loops.push(within);
    }

    fn attempt(&mut self, body: &Block, name: Option<&Name>, handler: &Block) {
        let span = name.map_or(self.span, |name| name.span);
        // Undoing the block includes the variables that it changes.
        let mut changed = BTreeSet::new();
        assigned_variables(body, &mut changed);
        let mut saved = Vec::new();
        for name in changed {
            if let Some(from) = self.variable(name).map(|variable| variable.register) {
                let to = self.temporary(span);
                self.emit(Op::Copy { to, from }, span);
                saved.push((from, to));
            }
        }
        let problem = self.temporary(span);
        let start = self.emit(
            Op::Try {
                problem,
                handler: 0,
            },
            span,
        );
        self.open_tries += 1;
        self.block(body);
        self.open_tries -= 1;
        self.emit(Op::EndTry, span);
        for &(_, register) in &saved {
            self.emit(Op::Clear { register }, span);
        }
        let done = self.emit(Op::Jump { target: 0 }, span);
        self.land([start]);
        for (to, from) in saved {
            self.emit(Op::Move { to, from }, span);
        }
        if let Some(name) = name {
            self.declare(name, problem, Types::STRING.into());
        }
        self.block(handler);
        self.land([done]);
    }
}
