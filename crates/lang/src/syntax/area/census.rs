//! The size of a file, found without building anything.

use crate::Types;
use crate::syntax::lexer::{Token, tokens};

/// How much there is in a file, whether or not it parses.
#[derive(Default)]
pub struct Census {
    pub tokens: usize,
    /// Classes, objects, programs, definitions and timers.
    pub records: usize,
}

pub fn census(text: &str) -> Census {
    let (mut census, mut last) = (Census::default(), Token::Newline);
    for (token, bytes) in tokens(text) {
        if (last, token) == (Token::Newline, Token::Name) {
            let openers = [
                "player",
                "verb",
                "function",
                "after",
                "private",
                "public",
                "unchecked",
                "shared",
                "published",
            ];
            // `class` and `object` are types too.
            let mut words = Types::NAMES.iter().map(|(name, _)| name).chain(&openers);
            census.records +=
                usize::from(words.any(|word| word.eq_ignore_ascii_case(&text[bytes.clone()])));
        }
        (census.tokens, last) = (census.tokens + 1, token);
    }
    census
}
