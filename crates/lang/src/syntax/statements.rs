//! Statements and blocks.

use oxlair_diagnostic::{Diagnostic, Span};

use super::expressions::negated;
use super::lexer::Token;
use super::parser::{Parsed, Parser};
use super::tree::{Block, Expression, Kind, Statement, Walk};

/// The first [`RESERVED`] date from 1990. The others are keywords only outside brackets.
#[rustfmt::skip]
pub(crate) const KEYWORDS: [&str; 15] = [
    "if", "then", "else", "endif", "for", "endfor",
    "elseif", "let", "try", "catch", "endtry", "break", "continue", "return", "example",
];
pub(super) const RESERVED: usize = 6;

const BLOCK_ENDS: [&str; 6] = ["else", "elseif", "endif", "endfor", "catch", "endtry"];

impl Parser<'_> {
    pub(crate) fn program(&mut self) -> Parsed<Block> {
        let block = self.block()?;
        if self.peek() == Token::End {
            return Ok(block);
        }
        let word = super::lower(self.text());
        let opener = match word.as_str() {
            "endfor" => "for",
            "catch" | "endtry" => "try",
            _ => "if",
        };
        Err(Diagnostic::error(
            self.span(),
            format!("this `{word}` belongs to no `{opener}`"),
        )
        .into())
    }

    fn block(&mut self) -> Parsed<Block> {
        self.deepen()?;
        let mut statements = Vec::new();
        loop {
            while self.eat(Token::Newline) || self.eat(Token::Semicolon) {}
            if self.peek() == Token::End || BLOCK_ENDS.iter().any(|word| self.is_word(word)) {
                self.nesting -= 1;
                return Ok(statements);
            }
            statements.push(self.statement()?);
        }
    }

    fn close(&mut self, word: &str, opener: Span) -> Parsed<()> {
        if self.eat_word(word) {
            return Ok(());
        }
        let error = self
            .unexpected(&format!("`{word}`"))
            .note(opener, "this is still open");
        Err(error
            .hint(format!("add `{word}` where the block should end"))
            .into())
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let start = self.span();
        let keyword = KEYWORDS
            .into_iter()
            .find(|word| *word != "then" && self.eat_word(word));
        Ok(match keyword {
            Some("if") => self.conditional(start)?,
            Some("for") => self.walk(start)?,
            Some("try") => self.attempt(start)?,
            Some("let") => {
                let name = self.name("the name of a variable")?;
                self.expect(Token::Assign, "`=` and a first value")?;
                Statement::Let(name, self.expression()?)
            }
            Some("break") => Statement::Break(start),
            Some("continue") => Statement::Continue(start),
            Some("return") => {
                let is_bare = matches!(self.peek(), Token::Newline | Token::Semicolon | Token::End)
                    || self.begins_statement();
                Statement::Return(
                    start,
                    if is_bare {
                        None
                    } else {
                        Some(self.expression()?)
                    },
                )
            }
            Some(_) => Statement::Example(self.string()?),
            None if self.is_word("set") && self.ahead(1).0 == Token::Open => self.set(start)?,
            None => self.assignment_or_call()?,
        })
    }

    fn conditional(&mut self, start: Span) -> Parsed<Statement> {
        let mut arms = Vec::new();
        loop {
            let condition = self.expression()?;
            self.skip_newlines();
            if !self.eat_word("then") {
                let error = match self.peek() {
                    Token::Assign | Token::Unknown => self.unexpected("`then`"),
                    _ => Diagnostic::error(condition.span, "this condition needs `then` after it"),
                };
                return Err(error.hint("write: if (CONDITION) then ... endif").into());
            }
            arms.push((condition, self.block()?));
            if !self.eat_word("elseif") {
                break;
            }
        }
        let otherwise = if self.eat_word("else") {
            self.block()?
        } else {
            Vec::new()
        };
        self.close("endif", start)?;
        Ok(Statement::If(arms, otherwise))
    }

    fn walk(&mut self, start: Span) -> Parsed<Statement> {
        let walk = if self.peek() == Token::Open {
            Walk::Contents(self.bracketed(Token::Close, "`)`", Self::expression)?)
        } else {
            let name = self.name("`(THING)` or `NAME in LIST`")?;
            if !self.eat_word("in") {
                return Err(self
                    .unexpected("`in`")
                    .hint("write: for NAME in LIST ... endfor")
                    .into());
            }
            let subject = self.unjoined_expression()?;
            match self.eat(Token::Range) {
                true => Walk::Range(name, subject, self.unjoined_expression()?),
                false => Walk::Each(name, subject),
            }
        };
        let body = self.block()?;
        self.close("endfor", start)?;
        Ok(Statement::For(walk, body))
    }

    fn attempt(&mut self, start: Span) -> Parsed<Statement> {
        let body = self.block()?;
        self.close("catch", start)?;
        let is_named = self.peek() == Token::Name
            && !self.begins_statement()
            && !matches!(
                self.ahead(1).0,
                Token::Assign | Token::Increase | Token::Decrease | Token::Colon | Token::Dot
            );
        let problem = if is_named {
            Some(self.name("a name")?)
        } else {
            None
        };
        let handler = self.block()?;
        self.close("endtry", start)?;
        Ok(Statement::Try(body, problem, handler))
    }

    fn set(&mut self, start: Span) -> Parsed<Statement> {
        self.advance();
        match <[Expression; 2]>::try_from(self.arguments()?) {
            Ok([place, value]) => Ok(Statement::Assign(place, value)),
            Err(_) => {
                let error = Diagnostic::error(
                    start.to(self.previous()),
                    "`set` takes a property and a value",
                );
                Err(error.hint("write: set($this.count, 1)").into())
            }
        }
    }

    fn assignment_or_call(&mut self) -> Parsed<Statement> {
        use Token::*;
        if !matches!(self.peek(), Name | Context | Object | Key | Number | Open)
            || self.is_word("then")
        {
            return Err(self
                .unexpected("a statement")
                .hint("to show text, write: tell(\"Hello.\")")
                .into());
        }
        let subject = self.postfix()?;
        if self.eat(Assign) {
            return Ok(Statement::Assign(subject, self.expression()?));
        }
        if self.eat(Increase) {
            return Ok(Statement::Increase(subject, self.expression()?));
        }
        if self.eat(Decrease) {
            let amount = self.expression()?;
            let span = amount.span;
            return Ok(Statement::Increase(subject, negated(amount, span)));
        }
        let error = Diagnostic::error(subject.span, "this is not a statement");
        Err(Box::new(match &subject.kind {
            Kind::Builtin(..) | Kind::Call(..) => return Ok(Statement::Call(subject)),
            Kind::Name(name) if (self.is_procedure)(name) => {
                error.hint(format!("`{name}` needs brackets: {name}(...)"))
            }
            Kind::Name(name) => error.suggest(name, KEYWORDS),
            _ => error.hint("call something, or give it a value with `=` or `set`"),
        }))
    }
}
