//! Source text to a syntax tree.

pub mod area;
mod expressions;
mod highlight;
mod lexer;
mod parser;
mod statements;
pub(crate) mod tree;

pub use highlight::{Highlight, highlight};
pub use lexer::{Token, is_name, lower, tokens, unquote};
pub(crate) use parser::Parser;
pub(crate) use statements::KEYWORDS;
pub use tree::Reference;
