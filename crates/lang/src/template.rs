//! Strings written side by side, as one instruction: the literal ones never pass through a register.

use std::rc::Rc;

use crate::code::Register;
use crate::host::Registers;
use crate::value::check_size;
use crate::{Meter, Outcome, Text, Value, fault};

#[derive(Debug, Default)]
pub(crate) struct Template {
    gaps: Vec<Gap>,
    /// The words after the last gap.
    tail: String,
    literal_bytes: usize,
    /// A step for each part that had no instruction of its own.
    steps: usize,
}

#[derive(Debug)]
struct Gap {
    before: String,
    register: Register,
    is_variable: bool,
}

impl Template {
    pub fn push_literal(&mut self, words: &str) {
        self.tail += words;
        self.literal_bytes += words.len();
        self.steps += 1;
    }

    /// Filling it empties the register, unless that is a variable's.
    pub fn push_gap(&mut self, register: Register, is_variable: bool) {
        self.steps += usize::from(is_variable);
        self.gaps.push(Gap {
            before: std::mem::take(&mut self.tail),
            register,
            is_variable,
        });
    }

    pub fn fill(&self, registers: &mut Registers, meter: &mut Meter) -> Outcome<Rc<Text>> {
        let mut bytes = self.literal_bytes;
        for gap in &self.gaps {
            match &registers[gap.register as usize] {
                Value::String(text) => bytes += text.size(),
                other => return not_a_string(other),
            }
        }
        check_size(bytes)?;
        meter.owe(self.steps);
        meter.charge_bytes(bytes)?;
        meter.spare_texts.build(bytes, |joined| {
            for gap in &self.gaps {
                let part = &mut registers[gap.register as usize];
                joined.push_str(&gap.before);
                joined.push(part.text()?);
                if !gap.is_variable {
                    *part = Value::default();
                }
            }
            joined.push_str(&self.tail);
            Ok(())
        })
    }
}

#[cold]
fn not_a_string<T>(part: &Value) -> Outcome<T> {
    let types = part.types();
    fault(format!(
        "only strings can be joined; str() turns {types} into one"
    ))
}
