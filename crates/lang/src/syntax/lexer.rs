//! Source text to tokens.

use std::ops::Range;

use compact_str::CompactString;
use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\u{a0}]+")]
#[logos(subpattern name = r"([A-Za-z_]|[^\x00-\x7F\u{a0}])([A-Za-z0-9_]|[^\x00-\x7F\u{a0}])*")]
#[rustfmt::skip]
pub enum Token {
    #[regex(r"//[^\n]*", allow_greedy = true)] Comment,
    #[token("\n")] Newline,
    #[regex("(?&name)")] Name,
    #[regex(r"\$(?&name)")] Context,
    #[regex("#-?[0-9]+")] Object,
    #[regex("&([0-9]+|(?&name))")] Class,
    #[regex("@(?&name)(::(?&name))?")] Key,
    #[regex("[0-9]+")] Number,
    #[regex(r"[0-9]+(\.[0-9]+)?[eE][+-]?[0-9]+|[0-9]+\.[0-9]+")] Float,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)] String,
    #[regex(r#""([^"\\\n]|\\[^\n])*"#)] UnclosedString,
    #[token("(")] Open,
    #[token(")")] Close,
    #[token("[")] OpenList,
    #[token("]")] CloseList,
    #[token("{")] OpenMap,
    #[token("}")] CloseMap,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token(".")] Dot,
    #[token("..")] Range,
    #[token("=")] Assign,
    #[token("+=")] Increase,
    #[token("-=")] Decrease,
    #[token("!")] Not,
    #[token("||")] Or,
    #[token("&&")] And,
    #[token("==")] Equal,
    #[token("!=")] Unequal,
    #[token("<")] Less,
    #[token("<=")] AtMost,
    #[token(">")] Greater,
    #[token(">=")] AtLeast,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Times,
    #[token("/")] Divide,
    #[token("%")] Remainder,
    Unknown,
    End,
}

pub fn tokens(source: &str) -> impl Iterator<Item = (Token, Range<usize>)> + '_ {
    Token::lexer(source)
        .spanned()
        .map(|(token, bytes)| match token {
            Ok(Token::Name) if !is_name(&source[bytes.clone()]) => (Token::Unknown, bytes),
            token => (token.unwrap_or(Token::Unknown), bytes),
        })
}

/// Whether `word` can name a variable, property, function, class or key.
pub fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && word.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// Names ignore case. Most are in lower case already, which is far quicker to see than to redo.
#[inline]
pub fn lower(name: &str) -> CompactString {
    match name
        .bytes()
        .all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
    {
        true => name.into(),
        false => CompactString::from_str_to_lowercase(name),
    }
}

/// The text of `source`, if all of it is one quoted string. A backslash escapes a quote or a
/// backslash, and before anything else it is itself, so that patterns read as usual.
pub fn unquote(source: &str) -> Option<String> {
    let mut characters = source.strip_prefix('"')?.chars().peekable();
    let mut text = String::with_capacity(source.len());
    loop {
        match characters.next()? {
            '"' => return characters.next().is_none().then_some(text),
            '\\' => text.push(
                characters
                    .next_if(|c| matches!(c, '"' | '\\'))
                    .unwrap_or('\\'),
            ),
            other => text.push(other),
        }
    }
}
