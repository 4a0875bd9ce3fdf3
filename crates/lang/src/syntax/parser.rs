//! The parser's place in the tokens, and its errors.

use oxlair_diagnostic::{Diagnostic, Span};

use super::lexer::{Token, tokens};
use super::tree::Name;

/// The parser, the compiler and dropping a tree all recurse.
const MAX_NESTING: usize = 100;
/// Of a token, in an error.
const LONGEST_QUOTED: usize = 100;

pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

pub(crate) struct Parser<'a> {
    /// The whole file, of which one stretch is parsed.
    source: &'a str,
    tokens: Vec<(Token, Span)>,
    pub(super) at: usize,
    /// Inside brackets a newline is a blank.
    pub(super) brackets: usize,
    pub(super) nesting: usize,
    /// Whether a built-in gives no value, so that a call to it must begin a statement.
    pub(super) is_procedure: &'a dyn Fn(&str) -> bool,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(source: &'a str, span: Span, is_procedure: &'a dyn Fn(&str) -> bool) -> Self {
        let (offset, text) = (span.start as usize, &source[span.range()]);
        let last = text.trim_end().len();
        let tokens = tokens(text)
            .filter(|(token, _)| *token != Token::Comment)
            .chain([(Token::End, last..last)])
            .map(|(token, bytes)| {
                (
                    token,
                    Span::new(span.file, bytes.start + offset..bytes.end + offset),
                )
            });
        Self {
            source,
            tokens: tokens.collect(),
            at: 0,
            brackets: 0,
            nesting: 0,
            is_procedure,
        }
    }

    pub(super) fn peek(&mut self) -> Token {
        if self.brackets > 0 {
            self.skip_newlines();
        }
        self.tokens[self.at].0
    }

    pub(super) fn skip_newlines(&mut self) {
        while self.tokens[self.at].0 == Token::Newline {
            self.at += 1;
        }
    }

    pub(super) fn ahead(&self, distance: usize) -> (Token, Span) {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub(super) fn span(&self) -> Span {
        self.tokens[self.at].1
    }

    pub(super) fn previous(&self) -> Span {
        self.tokens[self.at.saturating_sub(1)].1
    }

    pub(super) fn text(&self) -> &'a str {
        &self.source[self.span().range()]
    }

    pub(super) fn advance(&mut self) -> Span {
        let span = self.span();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        span
    }

    pub(super) fn eat(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn is_word(&mut self, word: &str) -> bool {
        self.peek() == Token::Name && self.text().eq_ignore_ascii_case(word)
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.is_word(word) && self.eat(Token::Name)
    }

    pub(super) fn expect(&mut self, token: Token, wanted: &str) -> Parsed<Span> {
        match self.eat(token) {
            true => Ok(self.previous()),
            false => Err(self.unexpected(wanted).into()),
        }
    }

    pub(super) fn name(&mut self, wanted: &str) -> Parsed<Name> {
        let span = self.expect(Token::Name, wanted)?;
        Ok(Name {
            text: super::lower(&self.source[span.range()]),
            span,
        })
    }

    pub(super) fn unexpected(&mut self, wanted: &str) -> Diagnostic {
        let (token, span, text) = (self.peek(), self.span(), self.text());
        let error =
            |found: &str| Diagnostic::error(span, format!("expected {wanted}, but found {found}"));
        match token {
            Token::End => error("the end"),
            Token::Newline => Diagnostic::error(
                Span {
                    end: span.start,
                    ..span
                },
                format!("expected {wanted}, but the line ends"),
            ),
            Token::UnclosedString => Diagnostic::error(span, "this string never closes")
                .hint("end it with `\"` on the same line; write `\\\"` for a quote inside it"),
            Token::Unknown if text.contains(['\'', '“', '”', '‘', '’']) => {
                error("a quote of another kind")
                    .hint("strings go between straight double quotes: \"like this\"")
            }
            Token::Assign => error("`=`").hint("to compare two values, write `==`"),
            _ => error(&format!(
                "`{}`",
                crate::clean(&text[..text.floor_char_boundary(LONGEST_QUOTED)])
            )),
        }
    }

    /// Counts one more level of the tree. The caller restores `nesting`.
    pub(super) fn deepen(&mut self) -> Parsed<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            let error = Diagnostic::error(
                self.span(),
                format!("this nests more than {MAX_NESTING} deep"),
            );
            return Err(error
                .hint("keep a part of it in a variable or a function")
                .into());
        }
        Ok(())
    }
}
