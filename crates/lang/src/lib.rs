//! The verb language. [`compile`] checks a program against a [`Scope`], and [`run`] executes it
//! against a [`Host`]; neither knows what a world is made of.

pub mod builtins;
mod code;
mod compile;
mod host;
mod machine;
mod member;
mod spare;
mod stop;
pub mod syntax;
mod template;
mod value;

pub use code::Code;
pub use compile::{
    Compiled, Lookup, MAX_PROGRAM_BYTES, MemberKind, Scope, Unresolved, check_variable_name,
    compile, compile_snippet, constant,
};
pub use host::{Context, Host, Meter};
pub use machine::run;
pub use member::{Attribute, Flag, Member, Note};
pub use stop::{Outcome, Stop, StopKind, fault};
pub use syntax::Reference;
pub use value::{
    ClassId, Colour, Edit, EditKind, Holder, List, MAX_VALUE_BYTES, MAX_VALUE_DEPTH, Map, ObjectId,
    Run, Text, Types, Value, clean, clean_source, quoted,
};
