//! Checks a syntax tree and turns it into instructions, in one walk.

mod assignments;
mod calls;
mod expressions;
mod joins;
mod scope;
mod statements;

use std::collections::BTreeSet;

use compact_str::CompactString;
use oxlair_diagnostic::{Diagnostic, Span};

pub use scope::{Lookup, MemberKind, Scope, Unresolved};

use crate::code::{Op, Register};
use crate::syntax::area::BLOCK_ENDS;
use crate::syntax::tree::{Block, Expression, Kind, Statement, assigned_variables};
use crate::syntax::{KEYWORDS, Parser, is_name, tokens};
use crate::{Attribute, Flag, Types, Value, fault, run};
use crate::{Code, Context, Edit, Holder, Host, Member, Meter, ObjectId, Outcome, Reference};

/// About 1,500 lines. Compiling this much takes a few milliseconds of everybody's time.
pub const MAX_PROGRAM_BYTES: usize = 64 << 10;
/// An export indents a program and spells out its keys, which makes it longer in bytes alone.
const MAX_EXPORTED_BYTES: usize = 1 << 20;
/// More would only scroll the first, which is the one to read, off the screen.
const MAX_ERRORS: usize = 10;

pub struct Compiled {
    pub code: Code,
    /// Every object and class that the source names, in source order.
    pub references: Vec<(Span, Reference, Holder)>,
    /// Where a plain number stands for an object, which no export can follow.
    pub plain_numbers: Vec<Span>,
}

type Checked<T> = Result<T, Vec<Diagnostic>>;

/// Compiles the stretch of `text` that `span` covers.
pub fn compile(
    text: &str,
    span: Span,
    parameters: &[CompactString],
    scope: &mut dyn Scope,
) -> Checked<Compiled> {
    let source = &text[span.range()];
    let has_too_many_tokens = || tokens(source).nth(MAX_PROGRAM_BYTES).is_some();
    if source.len() > MAX_EXPORTED_BYTES
        || (source.len() > MAX_PROGRAM_BYTES && has_too_many_tokens())
    {
        let message = format!("a program cannot pass {} KiB", MAX_PROGRAM_BYTES >> 10);
        let start = Span {
            end: span.start,
            ..span
        };
        return Err(vec![
            Diagnostic::error(start, message).hint("move a part of it into a function"),
        ]);
    }
    let block = parse(text, span, scope, |parser| parser.program())?;
    Compiler::new(text, span, scope).program(parameters, &block)
}

/// Compiles one expression so that it returns its value, or else statements.
pub fn compile_snippet(text: &str, span: Span, scope: &mut dyn Scope) -> Checked<Compiled> {
    let is_statement = |kind: &Kind| match kind {
        Kind::Builtin(name, _) => is_procedure(scope, &name.text),
        Kind::Name(name) => KEYWORDS.contains(&name.as_str()) || is_procedure(scope, name),
        _ => false,
    };
    match parse(text, span, scope, |parser| parser.whole_expression()) {
        Ok(expression) if !expression.any(&is_statement) => {
            returning(expression, text, span, scope)
        }
        Ok(_) => compile(text, span, &[], scope),
        // Whichever reading got further is the one that was meant.
        Err(as_value) => compile(text, span, &[], scope).map_err(|as_program| {
            if as_value[0].span.start > as_program[0].span.end {
                as_value
            } else {
                as_program
            }
        }),
    }
}

/// The value of an expression that needs nothing from a world but the names in it.
pub fn constant(
    text: &str,
    span: Span,
    scope: &mut dyn Scope,
    meter: &mut Meter,
) -> Checked<Value> {
    let expression = parse(text, span, scope, |parser| parser.whole_expression())?;
    match expression.kind {
        Kind::Literal(value) => return Ok(value),
        Kind::Reference(ref reference) if let Ok(holder) = scope.resolve(reference) => {
            return Ok(match holder {
                Holder::Object(object) => object.into(),
                Holder::Class(class) => class.into(),
            });
        }
        _ => {}
    }
    let compiled = returning(expression, text, span, scope)?;
    match run(&compiled.code, &mut Nowhere(meter), &mut []) {
        Ok(value) => Ok(value.unwrap_or_default()),
        Err(stop) => Err(vec![Diagnostic::error(span, stop.message)]),
    }
}

/// Why `name` cannot name a variable or parameter.
pub fn check_variable_name(name: &str) -> Result<(), String> {
    if !is_name(name) {
        Err(format!(
            "`{name}` cannot name a variable: use letters, digits and `_`"
        ))
    } else if KEYWORDS.contains(&name) || BLOCK_ENDS.contains(&name) {
        Err(format!(
            "`{name}` is a keyword, so it cannot name a variable"
        ))
    } else if matches!(name, "say" | "page") {
        Err(format!(
            "`{name}` cannot name a variable: a line that starts with it is chat"
        ))
    } else {
        Ok(())
    }
}

fn returning(
    expression: Expression,
    text: &str,
    span: Span,
    scope: &mut dyn Scope,
) -> Checked<Compiled> {
    Compiler::new(text, span, scope).program(&[], &vec![Statement::Return(span, Some(expression))])
}

fn is_procedure(scope: &dyn Scope, name: &str) -> bool {
    name == "set"
        || calls::find(scope, name).is_some_and(|found| found.signature.gives == Types::NONE)
}

fn parse<T>(
    text: &str,
    span: Span,
    scope: &dyn Scope,
    rule: impl FnOnce(&mut Parser) -> Result<T, Box<Diagnostic>>,
) -> Checked<T> {
    rule(&mut Parser::new(text, span, &|name| {
        is_procedure(scope, name)
    }))
    .map_err(|error| vec![*error])
}

/// What the checker knows of a value.
#[derive(Clone, Copy)]
struct Known {
    types: Types,
    /// The object itself, or a class that it belongs to.
    holder: Option<Holder>,
}

impl From<Types> for Known {
    fn from(types: Types) -> Self {
        Self {
            types,
            holder: None,
        }
    }
}

struct Variable {
    name: CompactString,
    register: Register,
    known: Known,
}

struct Compiler<'a> {
    scope: &'a mut dyn Scope,
    compiled: Compiled,
    errors: Vec<Diagnostic>,
    span: Span,
    line_starts: Vec<u32>,
    variables: Vec<Variable>,
    parameters: usize,
    /// Variables that change somewhere, and so have no one type.
    reassigned: BTreeSet<CompactString>,
    /// Registers are taken and given back like a stack.
    free_register: usize,
    loops: Vec<statements::Loop>,
    open_tries: usize,
}

impl<'a> Compiler<'a> {
    fn new(text: &str, span: Span, scope: &'a mut dyn Scope) -> Self {
        let newlines = text[span.range()].match_indices('\n');
        Self {
            scope,
            compiled: Compiled {
                code: Code::default(),
                references: Vec::new(),
                plain_numbers: Vec::new(),
            },
            errors: Vec::new(),
            span,
            line_starts: newlines.map(|(at, _)| span.start + at as u32 + 1).collect(),
            variables: Vec::new(),
            parameters: 0,
            reassigned: BTreeSet::new(),
            free_register: 0,
            loops: Vec::new(),
            open_tries: 0,
        }
    }

    fn program(mut self, parameters: &[CompactString], block: &Block) -> Checked<Compiled> {
        let mut reassigned = BTreeSet::new();
        assigned_variables(block, &mut reassigned);
        self.reassigned = reassigned.into_iter().map(Into::into).collect();
        for name in parameters {
            let register = self.temporary(self.span);
            self.variables.push(Variable {
                name: name.clone(),
                register,
                known: Types::ANY.into(),
            });
        }
        self.parameters = parameters.len();
        self.block(block);
        self.emit(
            Op::End,
            Span {
                start: self.span.end,
                ..self.span
            },
        );
        if !self.errors.is_empty() {
            self.errors.sort_by_key(|error| error.span.start);
            return Err(self.errors);
        }
        self.compiled.references.sort_by_key(|(span, ..)| *span);
        self.compiled.references.dedup_by_key(|(span, ..)| *span);
        Ok(self.compiled)
    }

    /// Then there is no need to look further, and wording an error can be slow.
    fn has_enough_errors(&self) -> bool {
        self.errors.len() == MAX_ERRORS
    }

    fn report(&mut self, error: Diagnostic) {
        if !self.has_enough_errors() && self.errors.iter().all(|earlier| earlier.span != error.span)
        {
            self.errors.push(error);
        }
    }

    fn line_of(&self, span: Span) -> u32 {
        let starts = &self.line_starts;
        starts.partition_point(|&start| start <= span.start) as u32 + 1
    }

    fn emit(&mut self, op: Op, span: Span) -> usize {
        let line = self.line_of(span);
        let code = &mut self.compiled.code;
        code.ops.push(op);
        code.lines.push(line);
        code.ops.len() - 1
    }

    fn here(&self) -> u32 {
        self.compiled.code.ops.len() as u32
    }

    /// Points the jumps at `sources` to the next instruction.
    fn land(&mut self, sources: impl IntoIterator<Item = usize>) {
        let here = self.here();
        for source in sources {
            if let Op::Jump { target }
            | Op::JumpIf { target, .. }
            | Op::JumpIfFlag { target, .. }
            | Op::RangeStart { exit: target, .. }
            | Op::EachStart { exit: target, .. }
            | Op::Try {
                handler: target, ..
            } = &mut self.compiled.code.ops[source]
            {
                *target = here;
            }
        }
    }

    fn temporary(&mut self, span: Span) -> Register {
        if self.free_register == Register::MAX as usize {
            let error = Diagnostic::error(span, "too many variables and values are in use at once");
            self.report(error.hint("move a part of this into a function"));
            return Register::MAX;
        }
        self.free_register += 1;
        let code = &mut self.compiled.code;
        code.registers = code.registers.max(self.free_register);
        (self.free_register - 1) as Register
    }

    fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables
            .iter()
            .rev()
            .find(|variable| variable.name == name)
    }

    /// Each mention gets its own, since each caches what it last met.
    fn member(&mut self, name: &str) -> u16 {
        let members = &mut self.compiled.code.members;
        members.push(Member::new(name));
        (members.len() - 1) as u16
    }
}

/// The host of a constant.
struct Nowhere<'a>(&'a mut Meter);

fn not_constant<T>() -> Outcome<T> {
    fault("this must be a plain value: it cannot read or change the world")
}

impl Host for Nowhere<'_> {
    type Savepoint = ();

    fn meter(&mut self) -> &mut Meter {
        self.0
    }
    fn context(&self, _: Context) -> Value {
        ObjectId::NOTHING.into()
    }
    fn get(&mut self, _: ObjectId, _: &Member, _: &mut Value) -> Outcome<()> {
        not_constant()
    }
    fn attribute(&mut self, _: ObjectId, _: Attribute) -> Outcome<Value> {
        not_constant()
    }
    fn name(&self, _: ObjectId) -> Outcome<&str> {
        not_constant()
    }
    fn flag(&self, _: ObjectId, _: Flag) -> Outcome<bool> {
        not_constant()
    }
    fn set(&mut self, _: ObjectId, _: &Member, _: &Value) -> Outcome<()> {
        not_constant()
    }
    fn edit(&mut self, _: ObjectId, _: &Member, _: Edit) -> Outcome<()> {
        not_constant()
    }
    fn call(&mut self, _: ObjectId, _: &Member, _: &mut [Value]) -> Outcome<Value> {
        not_constant()
    }
    fn act(&mut self, _: u16, _: &mut [Value]) -> Outcome<Value> {
        not_constant()
    }
    fn savepoint(&mut self) {}
    fn roll_back(&mut self, (): ()) {}
}
