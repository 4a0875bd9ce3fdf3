//! Built-ins on numbers.

use std::cmp::Ordering;

use crate::value::operators::{Arithmetic, overflow};
use crate::{Meter, Outcome, Value, fault};

pub(super) fn abs(_: &mut Meter, arguments: &mut [Value]) -> Outcome<Value> {
    match &arguments[0] {
        Value::Float(float) => Value::finite(float.get().abs()),
        other => other
            .number()?
            .checked_abs()
            .map_or_else(overflow, |number| Ok(number.into())),
    }
}

pub(super) fn extreme(
    meter: &mut Meter,
    arguments: &mut [Value],
    wanted: Ordering,
) -> Outcome<Value> {
    let candidates = match &*arguments {
        [only] => only.items()?,
        several => several,
    };
    let Some(mut best) = candidates.first() else {
        return fault("an empty list has no least or greatest item");
    };
    for candidate in candidates {
        meter.owe(2);
        meter.charge_bytes(candidate.size())?;
        if candidate.compare(best)? == wanted {
            best = candidate;
        }
    }
    Ok(best.clone())
}

pub(super) fn sum(meter: &mut Meter, arguments: &mut [Value]) -> Outcome<Value> {
    let items = arguments[0].items()?;
    meter.charge(items.len())?;
    items.iter().try_fold(Value::Number(0), |total, item| {
        Arithmetic::Add.apply(&total, item)
    })
}

pub(super) fn to_whole(value: &Value, rounding: fn(f64) -> f64) -> Outcome<Value> {
    match value {
        Value::Float(float) => i64::try_from(rounding(float.get()) as i128)
            .map_or_else(|_| overflow(), |number| Ok(number.into())),
        other => Ok(other.number()?.into()),
    }
}

pub(super) fn pow(_: &mut Meter, arguments: &mut [Value]) -> Outcome<Value> {
    match (arguments[0].whole(), arguments[1].whole()) {
        (Some(base), Some(power @ 0..)) => {
            let result = u32::try_from(power)
                .ok()
                .and_then(|power| base.checked_pow(power));
            result.map_or_else(overflow, |number| Ok(number.into()))
        }
        _ => Value::finite(arguments[0].float()?.powf(arguments[1].float()?)),
    }
}
