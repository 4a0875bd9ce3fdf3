//! Strings written side by side.

use super::{Compiler, Known};
use crate::code::{Op, Register};
use crate::syntax::tree::{Expression, Kind};
use crate::template::{Filling, Template};
use crate::{Attribute, Types, Value};

/// Longer joins go in several rounds, to spare registers.
const JOINED_AT_ONCE: usize = 16;

impl Compiler<'_> {
    pub(super) fn join(&mut self, parts: &[Expression], to: Register) -> Known {
        let span = parts[0].span;
        let rounds = parts.chunks(JOINED_AT_ONCE);
        let last = rounds.len() - 1;
        let so_far = if last == 0 { to } else { self.temporary(span) };
        for (number, round) in rounds.enumerate() {
            let mut template = Template::default();
            if number > 0 {
                template.push_gap(so_far, Filling::Temporary);
            }
            let line = self.line_of(span);
            let op = Op::Join {
                to: if number == last { to } else { so_far },
                template: self.add_template(template, round, line),
            };
            self.emit(op, span);
        }
        Types::STRING.into()
    }

    /// A template for the only argument of a call on `line`, if that is a join of one round.
    pub(super) fn sole_template(&mut self, arguments: &[Expression], line: u32) -> Option<u32> {
        match arguments {
            [only]
                if let Kind::Join(parts) = &only.kind
                    && parts.len() <= JOINED_AT_ONCE
                    && self.line_of(parts[0].span) == line =>
            {
                Some(self.add_template(Template::default(), parts, line))
            }
            _ => None,
        }
    }

    /// The next instruction must fill it, and its faults will be laid to `line`.
    fn add_template(&mut self, mut template: Template, parts: &[Expression], line: u32) -> u32 {
        // A name is read only then, so nothing after it may change it or fail first.
        let last_eventful = parts
            .iter()
            .rposition(|part| !is_only_fetched(self.whose_name(part, line).unwrap_or(part)));
        self.scoped(|compiler| {
            for (at, part) in parts.iter().enumerate() {
                if let Kind::Literal(literal @ Value::String(words)) = &part.kind {
                    // For `Code::strings`.
                    compiler.compiled.code.constants.push(literal.clone());
                    template.push_literal(words.as_str());
                } else if Some(at) >= last_eventful
                    && let Some(subject) = compiler.whose_name(part, line)
                {
                    template.push_gap(compiler.object_operand(subject), Filling::Name);
                } else {
                    compiler.add_gap(part, &mut template);
                }
            }
        });
        let templates = &mut self.compiled.code.templates;
        templates.push(template);
        templates.len() as u32 - 1
    }

    /// The `x` of an `x.name` on this line.
    fn whose_name<'e>(&self, part: &'e Expression, line: u32) -> Option<&'e Expression> {
        let Kind::Property(subject, name) = &part.kind else {
            return None;
        };
        let is_name = Attribute::named(&name.text) == Some(Attribute::Name);
        (is_name && self.line_of(name.span) == line).then_some(subject)
    }

    fn add_gap(&mut self, part: &Expression, template: &mut Template) {
        let (register, known) = self.operand(part);
        self.require(known, Types::STRING, part.span);
        let filling = match self.in_register(part) {
            Some(_) => Filling::Variable,
            None => Filling::Temporary,
        };
        template.push_gap(register, filling);
    }
}

fn is_only_fetched(expression: &Expression) -> bool {
    use Kind::*;
    matches!(
        expression.kind,
        Literal(_) | Name(_) | Reference(_) | Context(_) | Item
    )
}
