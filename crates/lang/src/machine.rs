//! The register machine.

use std::mem;
use std::slice::{self, Iter};

use crate::builtins::PURE;
use crate::code::{EditOp, Op, Register};
use crate::host::Registers;
use crate::value::check_size;
use crate::value::operators::{Arithmetic, Comparison};
use crate::{Code, Edit, EditKind, Host, Meter, Outcome, Types, Value};

/// What entering and leaving a program costs beyond its instructions.
const CALL_STEPS: usize = 6;
/// What undoing a `try` block and wording its problem cost.
const CATCH_STEPS: usize = 40;

/// Runs a program, taking its arguments. Gives `None` if it returned no value.
#[inline(always)]
pub fn run<H: Host>(code: &Code, host: &mut H, arguments: &mut [Value]) -> Outcome<Option<Value>> {
    let mut value = Value::default();
    Ok(run_into(code, host, arguments, &mut value)?.then_some(value))
}

/// Says whether it set `value`. Returning that inside the outcome would stall the processor.
#[inline(never)]
fn run_into<H: Host>(
    code: &Code,
    host: &mut H,
    arguments: &mut [Value],
    value: &mut Value,
) -> Outcome<bool> {
    let spare = host.meter().spare_registers.pop();
    let mut registers = spare.unwrap_or_else(new_registers);
    let used = &mut registers[..code.registers];
    for (register, argument) in used.iter_mut().zip(arguments) {
        *register = mem::take(argument);
    }
    let mut machine = Machine {
        code,
        host,
        registers: &mut registers,
        handlers: Vec::new(),
    };
    let result = machine.run();
    if let Ok(Some(register)) = result {
        *value = mem::take(&mut registers[register as usize]);
    }
    for register in &mut registers[..code.registers] {
        put_number(register, 0);
    }
    host.meter().spare_registers.push(registers);
    result.map(|register| register.is_some())
}

#[cold]
fn new_registers() -> Box<Registers> {
    Box::new(std::array::from_fn(|_| Value::default()))
}

struct Machine<'a, H: Host> {
    code: &'a Code,
    host: &'a mut H,
    registers: &'a mut Registers,
    handlers: Vec<Handler<H::Savepoint>>,
}

struct Handler<S> {
    savepoint: S,
    problem: Register,
    target: usize,
}

impl<'a, H: Host> Machine<'a, H> {
    /// Gives the register that holds what was returned.
    #[inline(always)]
    fn run(&mut self) -> Outcome<Option<Register>> {
        let ops = self.code.ops.as_slice();
        let mut rest = ops.iter();
        loop {
            let result = self.execute(&mut rest);
            let next = ops.len() - rest.len();
            // Loops have paid for their turns; this pays for the way straight through.
            let paid = self.host.meter().charge(next + CALL_STEPS);
            let mut stop = match (result, paid) {
                (Ok(value), Ok(())) => return Ok(value),
                (_, Err(stop)) | (Err(stop), _) => stop,
            };
            stop.line.get_or_insert(self.code.lines[next - 1]);
            match self.handlers.pop() {
                Some(handler) if stop.is_catchable() => {
                    self.host.meter().owe(CATCH_STEPS);
                    self.host.roll_back(handler.savepoint);
                    self.registers[handler.problem as usize] = stop.message.into();
                    rest = ops[handler.target..].iter();
                }
                _ => return Err(stop),
            }
        }
    }

    #[inline(always)]
    fn execute(&mut self, rest: &mut Iter<'a, Op>) -> Outcome<Option<Register>> {
        let (code, host, r) = (self.code, &mut *self.host, &mut *self.registers);
        let ops = code.ops.as_slice();
        macro_rules! r {
            ($register:expr) => {
                r[$register as usize]
            };
        }
        let onward = |target: u32| ops[target as usize..].iter();
        while let Some(op) = rest.next() {
            match *op {
                Op::Number { to, value } => put_number(&mut r![to], value.into()),
                Op::Constant { to, index } => r![to] = code.constants[index as usize].clone(),
                Op::Context { to, which } => r![to] = host.context(which),
                Op::Copy { to, from } => r![to] = r![from].clone(),
                Op::Move { to, from } => r![to] = mem::take(&mut r![from]),
                Op::Clear { register } => put_number(&mut r![register], 0),

                Op::Add { to, a, b } => match (&r![a], &r![b]) {
                    (Value::String(_) | Value::List(_), _) => {
                        concatenate(r, to, a, b, host.meter())?
                    }
                    _ => arithmetic(Arithmetic::Add, r, to, a, b)?,
                },
                Op::Subtract { to, a, b } => arithmetic(Arithmetic::Subtract, r, to, a, b)?,
                Op::Multiply { to, a, b } => arithmetic(Arithmetic::Multiply, r, to, a, b)?,
                Op::Divide { to, a, b } => arithmetic(Arithmetic::Divide, r, to, a, b)?,
                Op::Remainder { to, a, b } => arithmetic(Arithmetic::Remainder, r, to, a, b)?,
                Op::AddNumber { to, a, b } => with_number(Arithmetic::Add, r, to, a, b)?,
                Op::MultiplyNumber { to, a, b } => with_number(Arithmetic::Multiply, r, to, a, b)?,
                Op::RemainderNumber { to, a, b } => {
                    with_number(Arithmetic::Remainder, r, to, a, b)?
                }
                Op::Compare { to, a, b, how } => {
                    let holds = compare(how, &r![a], &r![b], host.meter())?;
                    put_number(&mut r![to], holds.into());
                }
                Op::Truth { to, from } => {
                    let truth = r![from].is_true();
                    put_number(&mut r![to], truth.into());
                }

                Op::Join { to, template } => {
                    r![to] = join(code, template, r, host)?;
                }
                Op::NewList { to } => r![to] = new(Types::LIST, host.meter()),
                Op::NewMap { to } => r![to] = new(Types::MAP, host.meter()),
                Op::Index { to, container, key } => {
                    r![to] = r![container].index(&r![key], host.meter())?;
                }
                Op::Append { list, item } => {
                    let item = r![item].clone();
                    r![list].append(item, host.meter())?;
                }
                Op::SetIndex {
                    container,
                    key,
                    value,
                } => {
                    let (key, value) = (r![key].clone(), r![value].clone());
                    r![container].set_index(&key, value, host.meter())?;
                }
                Op::Edit {
                    target,
                    first,
                    depth,
                    op,
                } => {
                    take_edit(&mut r[first as usize..], depth, op)
                        .apply(&mut r![target], host.meter())?;
                    host.meter().charge(EDIT_STEPS)?;
                }

                Op::Get { to, object, member } => {
                    host.get(
                        r![object].object()?,
                        &code.members[member as usize],
                        &mut r![to],
                    )?;
                }
                Op::Attribute { to, object, which } => {
                    r![to] = host.attribute(r![object].object()?, which)?;
                }
                Op::Set {
                    object,
                    value,
                    member,
                } => {
                    host.set(
                        r![object].object()?,
                        &code.members[member as usize],
                        &r![value],
                    )?;
                    put_number(&mut r![value], 0);
                }
                Op::EditProperty {
                    object,
                    first,
                    depth,
                    op,
                    member,
                } => {
                    let edit = take_edit(&mut r[first as usize..], depth, op);
                    host.edit(r![object].object()?, &code.members[member as usize], edit)?;
                    host.meter().charge(EDIT_STEPS)?;
                }
                Op::Call {
                    to,
                    object,
                    first,
                    count,
                    member,
                } => {
                    let (object, name) = (r![object].object()?, &code.members[member as usize]);
                    r![to] = with_row(r, first, count, |row| host.call(object, name, row))?;
                }
                Op::Builtin {
                    to,
                    first,
                    count,
                    index,
                } => {
                    r![to] = with_row(r, first, count, |row| {
                        let value = PURE.admit(index, row, host.meter())?(host.meter(), row)?;
                        check_size(value.size()).map(|()| value)
                    })?;
                }
                Op::Act {
                    to,
                    first,
                    count,
                    index,
                } => {
                    r![to] = with_row(r, first, count, |row| host.act(index, row))?;
                }
                Op::ActOnJoin { index, template } => {
                    let mut text = join(code, template, r, host)?;
                    host.act(index, slice::from_mut(&mut text))?;
                }

                Op::Jump { target } => *rest = onward(target),
                Op::JumpIf {
                    test,
                    truth,
                    target,
                } => {
                    let holds = match r![test] {
                        Value::Number(number) => number != 0,
                        ref other => is_true(other),
                    };
                    if holds == truth {
                        *rest = onward(target);
                    }
                }
                Op::JumpIfFlag {
                    object,
                    flag,
                    truth,
                    target,
                } => {
                    if host.flag(r![object].object()?, flag)? == truth {
                        *rest = onward(target);
                    }
                }
                Op::RangeStart { base, exit } => {
                    let (from, to) = (r![base].number()?, r![base.wrapping_add(1)].number()?);
                    put_number(&mut r![base], from);
                    put_number(&mut r![base.wrapping_add(1)], to);
                    put_number(&mut r![base.wrapping_add(2)], from);
                    if from > to {
                        *rest = onward(exit);
                    }
                }
                Op::RangeNext { base, body } => {
                    if let (&Value::Number(at), &Value::Number(last)) =
                        (&r![base], &r![base.wrapping_add(1)])
                        && at < last
                    {
                        host.meter().charge(onward(body).len() - rest.len())?;
                        put_number(&mut r![base], at + 1);
                        put_number(&mut r![base.wrapping_add(2)], at + 1);
                        *rest = onward(body);
                    }
                }
                Op::EachStart { base, exit } => {
                    start_each(&mut r![base.wrapping_add(1)], host.meter())?;
                    put_number(&mut r![base], 0);
                    if !next_item(r, base) {
                        *rest = onward(exit);
                    }
                }
                Op::EachNext { base, body } => {
                    if next_item(r, base) {
                        host.meter().charge(onward(body).len() - rest.len())?;
                        *rest = onward(body);
                    }
                }
                Op::Try { problem, handler } => self.handlers.push(Handler {
                    savepoint: host.savepoint(),
                    problem,
                    target: handler as usize,
                }),
                Op::EndTry => drop(self.handlers.pop()),
                Op::Return { value } => return Ok(Some(value)),
                Op::End => break,
            }
        }
        Ok(None)
    }
}

const EDIT_STEPS: usize = 6;
/// What allocating a string, list or map and later freeing it costs.
const NEW_VALUE_STEPS: usize = 4;

/// Kept apart, so that testing a number takes no jump table.
#[inline(never)]
fn is_true(value: &Value) -> bool {
    value.is_true()
}

#[inline(always)]
fn put_number(register: &mut Value, number: i64) {
    match register {
        Value::Number(old) => *old = number,
        _ => *register = Value::Number(number),
    }
}

#[inline(always)]
fn arithmetic(
    how: Arithmetic,
    r: &mut Registers,
    to: Register,
    a: Register,
    b: Register,
) -> Outcome<()> {
    if let (&Value::Number(a), &Value::Number(b)) = (&r[a as usize], &r[b as usize])
        && let Some(result) = how.on_numbers(a, b)
    {
        put_number(&mut r[to as usize], result);
    } else {
        r[to as usize] = how.apply(&r[a as usize], &r[b as usize])?;
    }
    Ok(())
}

#[inline(always)]
fn with_number(
    how: Arithmetic,
    r: &mut Registers,
    to: Register,
    a: Register,
    b: i32,
) -> Outcome<()> {
    if let Value::Number(a) = r[a as usize]
        && let Some(result) = how.on_numbers(a, b.into())
    {
        put_number(&mut r[to as usize], result);
    } else {
        r[to as usize] = how.apply(&r[a as usize], &Value::Number(b.into()))?;
    }
    Ok(())
}

#[inline(always)]
fn compare(how: Comparison, a: &Value, b: &Value, meter: &mut Meter) -> Outcome<bool> {
    match (a.whole(), b.whole()) {
        (Some(a), Some(b)) => Ok(how.holds(a.cmp(&b))),
        _ => how.apply(a, b, meter),
    }
}

#[inline]
fn concatenate(
    r: &mut Registers,
    to: Register,
    a: Register,
    b: Register,
    meter: &mut Meter,
) -> Outcome<()> {
    let more = r[b as usize].clone();
    if to != a {
        r[to as usize] = r[a as usize].clone();
    }
    r[to as usize].extend(&more, meter)
}

#[inline(always)]
fn join(code: &Code, template: u32, r: &mut Registers, host: &mut impl Host) -> Outcome<Value> {
    host.meter().owe(NEW_VALUE_STEPS);
    (code.templates[template as usize].fill(r, host)).map(Value::String)
}

fn new(types: Types, meter: &mut Meter) -> Value {
    meter.owe(2 * NEW_VALUE_STEPS);
    types.empty_value()
}

#[inline(always)]
fn with_row(
    r: &mut Registers,
    first: Register,
    count: u8,
    work: impl FnOnce(&mut [Value]) -> Outcome<Value>,
) -> Outcome<Value> {
    let row = &mut r[first as usize..first as usize + count as usize];
    let result = work(row);
    row.iter_mut().for_each(|value| put_number(value, 0));
    result
}

fn take_edit(registers: &mut [Value], depth: u8, op: EditOp) -> Edit {
    let mut operands = registers.iter_mut().map(mem::take);
    let path = operands.by_ref().take(depth.into()).collect();
    let mut operand = || operands.next().unwrap_or_default();
    let kind = match op {
        EditOp::Add => EditKind::Add(operand()),
        EditOp::Set => EditKind::Set(operand(), operand()),
        EditOp::Append => EditKind::Append(operand()),
        EditOp::Insert => EditKind::Insert(operand(), operand()),
        EditOp::Remove => EditKind::Remove(operand()),
    };
    Edit { path, kind }
}

/// A loop over a map walks its keys.
fn start_each(subject: &mut Value, meter: &mut Meter) -> Outcome<()> {
    match subject {
        Value::List(_) => {}
        Value::Map(map) => *subject = map.keys(meter)?,
        _ => return subject.wanted(Types::COLLECTION),
    }
    Ok(())
}

#[inline(always)]
fn next_item(r: &mut Registers, base: Register) -> bool {
    let (&Value::Number(at), Value::List(list)) =
        (&r[base as usize], &r[base.wrapping_add(1) as usize])
    else {
        return false;
    };
    let item = match list.items().get(at as usize) {
        Some(&Value::Object(object)) => Value::Object(object),
        Some(other) => other.clone(),
        None => return false,
    };
    put_number(&mut r[base as usize], at + 1);
    r[base.wrapping_add(2) as usize] = item;
    true
}
