//! Built-in functions. Each is defined once, in a table from which the checker, `help` and the
//! reference page are derived. This table holds those that need no world; a host brings its own.

mod collections;
mod convert;
mod maths;
mod patterns;
mod strings;

use crate::{Meter, Outcome, Stop, StopKind, Types, Value, fault};

pub struct Signature {
    pub name: &'static str,
    pub group: &'static str,
    pub parameters: &'static [(&'static str, Types)],
    /// How many of the parameters must be given.
    pub required: usize,
    /// The name for any number of further arguments.
    pub rest: Option<&'static str>,
    pub gives: Types,
    /// Its fixed cost. Work that grows with the data is charged on top.
    pub steps: usize,
    pub help: &'static str,
}

impl Signature {
    pub fn takes(&self, count: usize) -> bool {
        count >= self.required && (self.rest.is_some() || count <= self.parameters.len())
    }

    pub fn parameter_types(&self, position: usize) -> Types {
        self.parameters
            .get(position)
            .map_or(Types::ANY, |(_, types)| *types)
    }

    #[inline(never)]
    fn check_conversion(&self, (name, wanted): &(&str, Types), given: Types) -> Outcome<()> {
        if wanted.accepts(given) {
            return Ok(());
        }
        let function = self.name;
        fault(format!(
            "{function}() needs {wanted} as `{name}`, but got {given}"
        ))
    }

    /// Such as `slice(value, from [, to])`.
    pub fn usage(&self) -> String {
        let rest = self.rest.map(|name| format!("{name}..."));
        let names = self
            .parameters
            .iter()
            .map(|(name, _)| *name)
            .chain(rest.as_deref());
        let mut usage = format!("{}(", self.name);
        for (position, name) in names.enumerate() {
            usage += &match (position, position < self.required) {
                (0, true) => name.to_owned(),
                (0, false) => format!("[{name}]"),
                (_, true) => format!(", {name}"),
                (_, false) => format!(" [, {name}]"),
            };
        }
        usage + ")"
    }
}

pub struct Table<F: 'static> {
    pub signatures: &'static [Signature],
    pub functions: &'static [F],
}

impl<F: Copy> Table<F> {
    /// Checks and charges a call, and gives the function to run.
    #[inline(always)]
    pub fn admit(&self, index: u16, arguments: &[Value], meter: &mut Meter) -> Outcome<F> {
        let signature = &self.signatures[index as usize];
        for (parameter, argument) in signature.parameters.iter().zip(arguments) {
            if !parameter.1.overlaps(argument.types()) {
                signature.check_conversion(parameter, argument.types())?;
            }
        }
        meter.charge(signature.steps)?;
        Ok(self.functions[index as usize])
    }
}

/// Writes a [`Table`]. Parameters after a `;` are optional, and `[name]` takes any number more.
#[macro_export]
macro_rules! builtins {
    ($($group:literal { $(
        $name:ident($($required:ident: $required_types:ident),* $(; $($optional:ident: $optional_types:ident),*)?)
        $([$rest:ident])? -> $gives:ident, $steps:literal, $help:literal => $function:expr;
    )* })*) => {
        $crate::builtins::Table {
            signatures: &[$($($crate::builtins::Signature {
                name: stringify!($name),
                group: $group,
                parameters: &[
                    $((stringify!($required), $crate::Types::$required_types),)*
                    $($((stringify!($optional), $crate::Types::$optional_types),)*)?
                ],
                required: <[&str]>::len(&[$(stringify!($required)),*]),
                rest: <[&str]>::first(&[$(stringify!($rest))?]).copied(),
                gives: $crate::Types::$gives,
                steps: $steps,
                help: $help,
            },)*)*],
            functions: &[$($($function,)*)*],
        }
    };
}

type Pure = fn(&mut Meter, &mut [Value]) -> Outcome<Value>;

pub static PURE: Table<Pure> = builtins! {
    "values" {
        str(value: ANY) -> STRING, 8, "The value as text. An object gives its number." => convert::str;
        number(value: ANY; otherwise: ANY) -> ANY, 4, "The whole number that a string spells, or a float without its fraction. If there is none: `otherwise`, or an error." => convert::number;
        float(value: ANY; otherwise: ANY) -> ANY, 8, "The float that a string spells or a number equals. If there is none: `otherwise`, or an error." => convert::float;
        object(number: OBJECT) -> OBJECT, 1, "The object with this number, whether or not it exists." => |_, a| Ok(a[0].object()?.into());
        type(value: ANY) -> STRING, 6, "\"number\", \"float\", \"string\", \"object\", \"class\", \"list\" or \"map\"." => |_, a| Ok(a[0].types().names().collect::<String>().into());
        to_json(value: ANY) -> STRING, 20, "The value as JSON. Objects and classes become their numbers." => convert::to_json;
        from_json(text: STRING) -> ANY, 20, "The value that JSON describes. true, false and null become 1, 0 and $nothing." => convert::from_json;
        date(seconds: NUMBER; format: STRING) -> STRING, 60, "A time() as text, in UTC. The format is strftime's, \"%Y-%m-%d %H:%M\" if none is given." => convert::date;
    }
    "strings" {
        upper(text: STRING) -> STRING, 8, "In upper case." => |m, a| strings::recase(m, a, str::to_uppercase);
        lower(text: STRING) -> STRING, 8, "In lower case." => |m, a| strings::recase(m, a, str::to_lowercase);
        capitalise(text: STRING) -> STRING, 10, "With its first letter in upper case." => strings::capitalise;
        trim(text: STRING) -> STRING, 8, "Without blanks at either end." => strings::trim;
        starts_with(text: STRING, start: STRING) -> NUMBER, 3, "Whether it starts that way." => |m, a| strings::test(m, a, |text, start| text.starts_with(start));
        ends_with(text: STRING, end: STRING) -> NUMBER, 3, "Whether it ends that way." => |m, a| strings::test(m, a, |text, end| text.ends_with(end));
        split(text: STRING; separator: STRING) -> LIST, 10, "The pieces between separators; without one, the words; with \"\", the characters." => strings::split;
        join(items: LIST; separator: STRING) -> STRING, 8, "The items as one string, with the separator (a space if none is given) between them." => strings::join;
        english(items: LIST; if_empty: STRING) -> STRING, 8, "The items as \"a, b and c\". An empty list gives \"nothing\", or `if_empty`." => strings::english;
        replace(text: STRING, old: STRING, new: STRING) -> STRING, 12, "With every `old` changed to `new`." => strings::replace;
        repeat(text: STRING, times: NUMBER) -> STRING, 8, "The text that many times over." => strings::repeat;
        pad(text: STRING, width: NUMBER) -> STRING, 10, "Filled with spaces to that many columns: on the right, or on the left if the width is negative." => strings::pad;
        matches(text: STRING, pattern: STRING) -> LIST, 300, "The first match of a regular expression and then its groups, or [] if there is none." => patterns::matches;
        substitute(text: STRING, pattern: STRING, new: STRING) -> STRING, 300, "With every match of a regular expression changed to `new`, in which $1 is the first group." => patterns::substitute;
        colour(text: STRING, name: STRING) -> STRING, 12, "In red, green, yellow, blue, magenta, cyan or grey, for clients that show colour." => strings::colour;
        bold(text: STRING) -> STRING, 12, "In bold, for clients that show it." => strings::bold;
        link(text: STRING, command: STRING) -> STRING, 16, "Text that types the command when it is clicked. A click reaches verbs only, never a built-in command." => strings::link;
        plain(text: STRING) -> STRING, 8, "Without colour, bold or links." => |m, a| strings::recase(m, a, str::to_owned);
    }
    "collections" {
        length(value: SIZED) -> NUMBER, 1, "How many characters, items or entries it has. An accent counts with its letter." => collections::length;
        contains(whole: SIZED, part: ANY) -> NUMBER, 3, "Whether a string holds that text, a list that item, or a map that key." => collections::contains;
        find(whole: SEQUENCE, part: ANY) -> NUMBER, 3, "The position of the first such text or item, or 0." => collections::find;
        slice(whole: SEQUENCE, from: NUMBER; to: NUMBER) -> SEQUENCE, 10, "The part between two positions, both included, or to the end. Positions outside it are left out." => collections::slice;
        reverse(whole: SEQUENCE) -> SEQUENCE, 10, "Back to front." => collections::reverse;
        append(list: LIST, item: ANY) -> LIST, 4, "With the item added at the end." => collections::append;
        insert(list: LIST, position: NUMBER, item: ANY) -> LIST, 4, "With the item added so that it stands at that position." => collections::insert;
        remove(whole: COLLECTION, at: ANY) -> COLLECTION, 4, "A list without the item at that position, or a map without that key." => collections::remove;
        without(list: LIST, item: ANY) -> LIST, 8, "Without any item equal to this one." => collections::without;
        except(list: LIST, map: MAP) -> LIST, 8, "Without any item that is a key of the map." => collections::except;
        sort(list: LIST; keys: LIST) -> LIST, 10, "In rising order: of the items, or of a second list as long. Equal ones keep their order." => collections::sort;
        keys(map: MAP) -> LIST, 10, "Its keys, in rising order." => |m, a| a[0].map()?.keys(m);
        values(map: MAP) -> LIST, 10, "Its values, in the order of their keys." => |m, a| a[0].map()?.values(m);
        get(map: MAP, key: ANY, otherwise: ANY) -> ANY, 3, "The value for the key, or `otherwise` if it has none." => collections::get;
    }
    "maths" {
        abs(x: NUMERIC) -> NUMERIC, 1, "Without its sign." => maths::abs;
        min(x: ANY) [more] -> ANY, 2, "The least of its arguments, or of one list." => |m, a| maths::extreme(m, a, std::cmp::Ordering::Less);
        max(x: ANY) [more] -> ANY, 2, "The greatest of its arguments, or of one list." => |m, a| maths::extreme(m, a, std::cmp::Ordering::Greater);
        sum(list: LIST) -> NUMERIC, 2, "The numbers added up." => maths::sum;
        floor(x: NUMERIC) -> NUMBER, 2, "The whole number at or below." => |_, a| maths::to_whole(&a[0], f64::floor);
        ceil(x: NUMERIC) -> NUMBER, 2, "The whole number at or above." => |_, a| maths::to_whole(&a[0], f64::ceil);
        round(x: NUMERIC) -> NUMBER, 2, "The nearest whole number; halves go away from zero." => |_, a| maths::to_whole(&a[0], f64::round);
        pow(x: NUMERIC, power: NUMERIC) -> NUMERIC, 6, "x to that power: a whole number if both are and the power is not negative." => maths::pow;
        sqrt(x: NUMERIC) -> FLOAT, 2, "The square root." => |_, a| Value::finite(a[0].float()?.sqrt());
        log(x: NUMERIC) -> FLOAT, 4, "The natural logarithm." => |_, a| Value::finite(a[0].float()?.ln());
        sin(x: NUMERIC) -> FLOAT, 4, "The sine of an angle in radians." => |_, a| Value::finite(a[0].float()?.sin());
        cos(x: NUMERIC) -> FLOAT, 4, "The cosine of an angle in radians." => |_, a| Value::finite(a[0].float()?.cos());
    }
    "control" {
        refuse(reason: STRING) -> NONE, 8, "Undoes the command and tells the player why. `try` can catch it." => |m, a| stop(m, StopKind::Refusal, a);
        error(cause: STRING) -> NONE, 8, "Fails as a mistake would, so that the program's owner hears of it. `try` can catch it." => |m, a| stop(m, StopKind::Fault, a);
        decline() -> NONE, 8, "Undoes this verb and lets the next one that fits have the command." => |_, _| Err(Stop::new(StopKind::Declined, "decline() was called outside a verb"));
    }
};

/// A reason is one line for a person to read.
const MAX_REASON_BYTES: usize = 1000;

fn stop(meter: &mut Meter, kind: StopKind, arguments: &[Value]) -> Outcome<Value> {
    let reason = arguments[0].str()?;
    let reason = &reason[..reason.floor_char_boundary(MAX_REASON_BYTES)];
    meter.charge_bytes(reason.len())?;
    Err(Stop::new(kind, reason))
}

/// What one new string in a list of them costs.
const PIECE_STEPS: usize = 8;

fn pieces<'a>(meter: &mut Meter, pieces: impl Iterator<Item = &'a str>) -> Outcome<Value> {
    pieces
        .map(|piece| meter.charge(PIECE_STEPS + piece.len() / 16).map(|()| piece))
        .collect()
}
