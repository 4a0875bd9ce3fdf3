//! Assignments. One that only adds to its own target becomes an edit in place, with no copy.

use oxlair_diagnostic::{Diagnostic, Span};

use super::expressions::small_number;
use super::{Compiler, Known};
use crate::code::{EditOp, Op, Register};
use crate::syntax::tree::{Expression, Kind, Name, Operator};
use crate::value::operators::Arithmetic;
use crate::{Attribute, Flag, Types};

impl Compiler<'_> {
    pub(super) fn assign(&mut self, place: &Expression, value: &Expression) {
        if self.assign_in_place(place, value) {
            return;
        }
        match &place.kind {
            Kind::Index(container, key) => self.edit(container, EditOp::Set, &[key, value]),
            Kind::Property(subject, name) => {
                let (object, types) = self.writable(subject, name);
                let register = self.temporary(value.span);
                self.typed_value(value, register, types);
                let member = self.member(&name.text);
                self.emit(
                    Op::Set {
                        object,
                        value: register,
                        member,
                    },
                    name.span,
                );
            }
            _ => {
                if let Some(register) = self.assigned_variable(place) {
                    self.value(value, register);
                }
            }
        }
    }

    pub(super) fn increase(&mut self, place: &Expression, amount: &Expression) {
        self.edit(place, EditOp::Add, &[amount]);
    }

    fn assign_in_place(&mut self, place: &Expression, value: &Expression) -> bool {
        // The edit reads its target last, so nothing before it may change or depend on that.
        let may_write = |kind: &Kind| match kind {
            Kind::Call(..) => true,
            Kind::Builtin(name, _) => matches!(name.text.as_str(), "pass" | "call"),
            _ => false,
        };
        let (root, path) = place.root_and_path();
        if !matches!(root.kind, Kind::Name(_)) && value.any(&may_write) {
            return false;
        }
        match &value.kind {
            Kind::Builtin(name, arguments) => {
                let (op, operands) = match (name.text.as_str(), &arguments[..]) {
                    ("append", [_, item]) => (EditOp::Append, vec![item]),
                    ("insert", [_, at, item]) => (EditOp::Insert, vec![at, item]),
                    ("remove", [_, at]) => (EditOp::Remove, vec![at]),
                    _ => return false,
                };
                if !arguments[0].is_same_place(place) {
                    return false;
                }
                self.edit(place, op, &operands);
            }
            Kind::Join(parts) if parts[0].is_same_place(place) => {
                let rest = match &parts[1..] {
                    [only] if matches!(&only.kind, Kind::Literal(value) if value.types() == Types::STRING) => {
                        only.clone()
                    }
                    rest => Expression {
                        kind: Kind::Join(rest.to_vec()),
                        span: value.span,
                    },
                };
                self.increase(place, &rest);
            }
            _ => {
                let (first, terms) = terms_of_sum(value);
                let is_stable =
                    |term: &&Expression| !term.any(&|kind| may_read(kind, root) || may_write(kind));
                let is_simple = terms.len() == 1
                    || (terms.len() > 1
                        && terms[1..].iter().chain(&path).all(is_stable)
                        && !is_indirect(root));
                if !is_simple || !first.is_same_place(place) {
                    return false;
                }
                terms
                    .into_iter()
                    .for_each(|term| self.scoped(|compiler| compiler.increase(place, term)));
            }
        }
        self.note_references(value, place);
        true
    }

    /// An export must rewrite both mentions of the target, though only one is compiled.
    fn note_references(&mut self, value: &Expression, place: &Expression) {
        let mention = match &value.kind {
            Kind::Builtin(_, parts) | Kind::Join(parts) => &parts[0],
            _ => terms_of_sum(value).0,
        };
        let (ops, register) = (self.compiled.code.ops.len(), self.temporary(place.span));
        self.value(mention, register);
        self.compiled.code.ops.truncate(ops);
        self.compiled.code.lines.truncate(ops);
    }

    fn edit(&mut self, place: &Expression, op: EditOp, operands: &[&Expression]) {
        let (root, path) = place.root_and_path();
        let Kind::Property(subject, name) = &root.kind else {
            if let Some(target) = self.assigned_variable(root) {
                self.edit_variable(target, &path, op, operands, place.span);
            }
            return;
        };
        let (object, types) = self.writable(subject, name);
        let member = self.member(&name.text);
        if let ([], EditOp::Add, [amount]) = (&path[..], op, operands)
            && small_number(amount).is_some()
        {
            let value = self.temporary(place.span);
            self.get(value, object, name);
            self.apply(
                Arithmetic::Add,
                ((value, types.into()), place.span),
                amount,
                value,
            );
            self.emit(
                Op::Set {
                    object,
                    value,
                    member,
                },
                name.span,
            );
            return;
        }
        let wanted = match (&path[..], op) {
            ([], EditOp::Add) => types,
            _ => {
                self.require(types.into(), Types::COLLECTION, root.span);
                Types::ANY
            }
        };
        let (first, _) = self.row(path.iter().chain(operands).copied(), |_| wanted);
        self.emit(
            Op::EditProperty {
                object,
                first,
                depth: path.len() as u8,
                op,
                member,
            },
            name.span,
        );
    }

    fn edit_variable(
        &mut self,
        target: Register,
        path: &[&Expression],
        op: EditOp,
        operands: &[&Expression],
        span: Span,
    ) {
        match (path, op, operands) {
            (
                [],
                EditOp::Add,
                [
                    Expression {
                        kind: Kind::List(items),
                        ..
                    },
                ],
            ) if items.len() == 1 => {
                self.append(target, &items[0]);
            }
            ([], EditOp::Add, [amount]) => {
                self.apply(
                    Arithmetic::Add,
                    ((target, Types::ANY.into()), span),
                    amount,
                    target,
                );
            }
            ([], EditOp::Append, [item]) => self.append(target, item),
            ([], EditOp::Set, [key, value]) => self.set_index(target, key, value),
            _ => {
                let (first, _) = self.row(path.iter().chain(operands).copied(), |_| Types::ANY);
                self.emit(
                    Op::Edit {
                        target,
                        first,
                        depth: path.len() as u8,
                        op,
                    },
                    span,
                );
            }
        }
    }

    fn assigned_variable(&mut self, place: &Expression) -> Option<Register> {
        let error = match &place.kind {
            Kind::Name(name) => match self.variable(name) {
                Some(variable) => return Some(variable.register),
                None => Diagnostic::error(place.span, format!("there is no variable `{name}`"))
                    .suggest(name, self.variables.iter().map(|variable| &variable.name))
                    .hint(format!("to make one, write: let {name} = ...")),
            },
            _ => Diagnostic::error(
                place.span,
                "only a property or a variable can be given a value",
            ),
        };
        self.report(error);
        None
    }

    /// The register of the object whose property is to change, and the property's type.
    fn writable(&mut self, subject: &Expression, name: &Name) -> (Register, Types) {
        let (object, known): (Register, Known) = self.operand(subject);
        if let Some(attribute) = Attribute::named(&name.text)
            && !attribute.is_writable()
        {
            let error =
                Diagnostic::error(name.span, format!("a program cannot set `{}`", name.text));
            self.report(match attribute {
                Attribute::Location => error.hint("write: move(THING, DESTINATION)"),
                Attribute::Owner | Attribute::Flag(Flag::Player | Flag::Builder | Flag::Wizard) => {
                    error.hint("only a wizard's own command changes it")
                }
                _ => error,
            });
        }
        (object, self.property_types(known, subject.span, name))
    }
}

/// `a + b + c` as `a` and `[b, c]`.
fn terms_of_sum(mut sum: &Expression) -> (&Expression, Vec<&Expression>) {
    let mut terms = Vec::new();
    while let Kind::Binary(Operator::Arithmetic(Arithmetic::Add), left, right) = &sum.kind {
        terms.push(&**right);
        sum = left;
    }
    terms.reverse();
    (sum, terms)
}

fn may_read(kind: &Kind, root: &Expression) -> bool {
    match (kind, &root.kind) {
        (Kind::Name(read), Kind::Name(changed)) => read == changed,
        (Kind::Property(_, read), Kind::Property(_, changed)) => read.text == changed.text,
        (Kind::Builtin(..), Kind::Property(..)) => true,
        _ => false,
    }
}

/// Whether the object that holds the property is itself found through the same property.
fn is_indirect(root: &Expression) -> bool {
    matches!(&root.kind, Kind::Property(subject, _) if subject.any(&|kind| may_read(kind, root)))
}
