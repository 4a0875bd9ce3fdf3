//! Values written as source that gives them back.

use std::fmt::{self, Write};

use super::{Holder, Text, Value};

/// Enough to recognise a value in a message.
const BRIEF_BYTES: usize = 200;

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

type Namer<'a> = dyn FnMut(Holder) -> String + 'a;

fn by_number(holder: Holder) -> String {
    match holder {
        Holder::Object(object) => object.to_string(),
        Holder::Class(class) => class.to_string(),
    }
}

impl Value {
    /// As source, with objects and classes spelled by `name`.
    pub fn literal_with(&self, name: &mut Namer<'_>) -> String {
        let mut source = String::new();
        // Writing to a string cannot fail.
        let _ = self.write(&mut source, name);
        source
    }

    /// As source, cut short if it is long.
    pub fn brief(&self) -> String {
        self.cut_to(BRIEF_BYTES)
    }

    pub fn cut_to(&self, bytes: usize) -> String {
        let mut cut = Cut(String::new(), bytes);
        if self.write(&mut cut, &mut by_number).is_err() {
            cut.0.push_str("...");
        }
        cut.0
    }

    fn write(&self, out: &mut dyn Write, name: &mut Namer<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(out, "{number}"),
            Self::Float(float) => write!(out, "{float:?}"),
            Self::Object(object) => out.write_str(&name(Holder::Object(object.get()))),
            Self::Class(class) => out.write_str(&name(Holder::Class(class.get()))),
            Self::String(text) => write_text(text, out),
            Self::List(list) => {
                out.write_char('[')?;
                for (index, item) in list.items.iter().enumerate() {
                    out.write_str(if index == 0 { "" } else { ", " })?;
                    item.write(out, name)?;
                }
                out.write_char(']')
            }
            Self::Map(map) => {
                out.write_char('{')?;
                for (index, (key, value)) in map.sorted().into_iter().enumerate() {
                    out.write_str(if index == 0 { "" } else { ", " })?;
                    key.write(out, name)?;
                    out.write_str(": ")?;
                    value.write(out, name)?;
                }
                out.write_char('}')
            }
        }
    }
}

fn write_text(text: &Text, out: &mut dyn Write) -> fmt::Result {
    if text.is_plain() {
        return out.write_str(&quoted(text.as_str()));
    }
    for (index, run) in text.runs().enumerate() {
        let mut source = quoted(run.text);
        if let Some(colour) = run.colour {
            source = format!("colour({source}, \"{}\")", colour.name());
        }
        if run.bold {
            source = format!("bold({source})");
        }
        if let Some(command) = run.command {
            source = format!("link({source}, {})", quoted(command));
        }
        write!(out, "{}{source}", if index == 0 { "" } else { " " })?;
    }
    Ok(())
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &mut by_number)
    }
}

/// Fails once it holds its share of bytes.
struct Cut(String, usize);

impl Write for Cut {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        let fits = more.floor_char_boundary(self.1 - self.0.len());
        self.0.push_str(&more[..fits]);
        if fits < more.len() {
            Err(fmt::Error)
        } else {
            Ok(())
        }
    }
}
