//! Conversions between types, and to and from JSON.

use serde_json::Value as Json;

use super::maths::to_whole;
use crate::{List, Meter, ObjectId, Outcome, Types, Value, clean, fault};

pub(super) fn str(meter: &mut Meter, arguments: &mut [Value]) -> Outcome<Value> {
    as_text(&arguments[0], meter)
}

pub(super) fn as_text(value: &Value, meter: &mut Meter) -> Outcome<Value> {
    if value.types() == Types::STRING {
        return Ok(value.clone());
    }
    meter.charge(value.size())?;
    Ok(value
        .whole()
        .map_or_else(|| value.to_string(), |number| number.to_string())
        .into())
}

pub(super) fn number(meter: &mut Meter, arguments: &mut [Value]) -> Outcome<Value> {
    let found = match &arguments[0] {
        Value::String(text) => text.as_str().trim().parse().ok().map(Value::Number),
        other => to_whole(other, f64::trunc).ok(),
    };
    or_otherwise(found, arguments, meter)
}

pub(super) fn float(meter: &mut Meter, arguments: &mut [Value]) -> Outcome<Value> {
    let found = match &arguments[0] {
        Value::String(text) => text.as_str().trim().parse().ok(),
        other => other.float().ok(),
    };
    or_otherwise(
        found.and_then(|float| Value::finite(float).ok()),
        arguments,
        meter,
    )
}

fn or_otherwise(found: Option<Value>, arguments: &[Value], meter: &mut Meter) -> Outcome<Value> {
    meter.charge(arguments[0].size() / 4)?;
    match found.or_else(|| arguments.get(1).cloned()) {
        Some(value) => Ok(value),
        None => fault(format!("{} is not a number", arguments[0].brief())),
    }
}

pub(super) fn to_json(meter: &mut Meter, arguments: &mut [Value]) -> Outcome<Value> {
    meter.charge(arguments[0].size())?;
    Ok(json_of(&arguments[0]).to_string().into())
}

fn json_of(value: &Value) -> Json {
    match value {
        Value::Float(float) => float.get().into(),
        Value::String(text) => text.as_str().into(),
        Value::List(list) => list.items().iter().map(json_of).collect(),
        Value::Map(map) => {
            let key_of = |key: &Value| {
                key.str()
                    .map_or_else(|_| json_of(key).to_string(), str::to_owned)
            };
            map.sorted()
                .into_iter()
                .map(|(key, value)| (key_of(key), json_of(value)))
                .collect()
        }
        other => other.whole().into(),
    }
}

pub(super) fn from_json(meter: &mut Meter, arguments: &mut [Value]) -> Outcome<Value> {
    meter.charge(arguments[0].size() * 4)?;
    match serde_json::from_str(arguments[0].str()?) {
        Ok(json) => value_of(&json, meter),
        Err(error) => fault(format!("that is not JSON: {error}")),
    }
}

fn value_of(json: &Json, meter: &mut Meter) -> Outcome<Value> {
    Ok(match json {
        Json::Null => ObjectId::NOTHING.into(),
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => Value::finite(number.as_f64().unwrap_or(f64::NAN))?,
        },
        Json::String(text) => clean(text).as_ref().into(),
        Json::Array(items) => {
            let items = items
                .iter()
                .map(|item| value_of(item, meter))
                .collect::<Outcome<_>>()?;
            List::build(items, meter)?
        }
        Json::Object(entries) => {
            let mut map = Types::MAP.empty_value();
            for (key, value) in entries {
                map.set_index(&clean(key).as_ref().into(), value_of(value, meter)?, meter)?;
            }
            map
        }
    })
}

pub(super) fn date(meter: &mut Meter, arguments: &mut [Value]) -> Outcome<Value> {
    let format = arguments.get(1).map_or(Ok("%Y-%m-%d %H:%M"), Value::str)?;
    // One directive can ask for 255 columns.
    meter.charge(format.len() * 8)?;
    jiff::Timestamp::from_second(arguments[0].number()?)
        .and_then(|time| jiff::fmt::strtime::format(format, time))
        .map(|date| clean(&date).as_ref().into())
        .or_else(|error| {
            fault(format!(
                "cannot write that date: {}",
                clean(&error.to_string())
            ))
        })
}
