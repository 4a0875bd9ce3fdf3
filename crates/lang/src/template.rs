//! Strings written side by side, as one instruction: the literal ones never pass through a register.

use std::rc::Rc;

use crate::code::Register;
use crate::host::Registers;
use crate::value::check_size;
use crate::{Attribute, Host, Outcome, Text, Value, fault};

#[derive(Debug, Default)]
pub(crate) struct Template {
    gaps: Vec<Gap>,
    /// The words after the last gap.
    tail: String,
    literal_bytes: usize,
    /// For the parts that had no instruction of their own.
    steps: usize,
}

#[derive(Debug)]
struct Gap {
    before: String,
    register: Register,
    filling: Filling,
}

/// What a gap's register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Filling {
    /// A string that is needed no more, so filling the gap empties the register.
    Temporary,
    Variable,
    /// An object, whose name goes in the gap.
    Name,
}

impl Template {
    pub fn push_literal(&mut self, words: &str) {
        self.tail += words;
        self.literal_bytes += words.len();
        self.steps += 1;
    }

    pub fn push_gap(&mut self, register: Register, filling: Filling) {
        self.steps += match filling {
            Filling::Temporary => 0,
            Filling::Variable => 1,
            Filling::Name => 1 + Attribute::TEXT_STEPS,
        };
        self.gaps.push(Gap {
            before: std::mem::take(&mut self.tail),
            register,
            filling,
        });
    }

    #[inline(never)]
    pub fn fill(&self, registers: &mut Registers, host: &mut impl Host) -> Outcome<Rc<Text>> {
        let mut bytes = self.literal_bytes;
        for gap in &self.gaps {
            bytes += match (gap.filling, &registers[gap.register as usize]) {
                (Filling::Name, object) => host.name(object.object()?)?.len(),
                (_, Value::String(text)) => text.size(),
                (_, other) => return not_a_string(other),
            };
        }
        check_size(bytes)?;
        let meter = host.meter();
        meter.owe(self.steps);
        meter.charge_bytes(bytes)?;
        let mut text = meter.spare_texts.take(bytes);
        let joined = Rc::get_mut(&mut text).expect("a spare text is not shared");
        joined.clear();
        for gap in &self.gaps {
            let part = &mut registers[gap.register as usize];
            joined.push_str(&gap.before);
            match gap.filling {
                Filling::Name => joined.push_str(host.name(part.object()?)?),
                Filling::Variable => joined.push(part.text()?),
                Filling::Temporary => joined.push(std::mem::take(part).text()?),
            }
        }
        joined.push_str(&self.tail);
        host.meter().spare_texts.keep(&text);
        Ok(text)
    }
}

#[cold]
fn not_a_string<T>(part: &Value) -> Outcome<T> {
    let types = part.types();
    fault(format!(
        "only strings can be joined; str() turns {types} into one"
    ))
}
