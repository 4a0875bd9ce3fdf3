//! Expressions, by precedence climbing.

use oxlair_diagnostic::{Diagnostic, Span};

use super::lexer::{Token, unquote};
use super::parser::{Parsed, Parser};
use super::statements::{KEYWORDS, RESERVED};
use super::tree::{Expression, Kind, Operator, Reference};
use crate::value::operators::{Arithmetic, Comparison};
use crate::{ClassId, Context, ObjectId, Types, Value, clean};

/// Side by side binds looser than `+` and tighter than any comparison.
const JOIN: u8 = 5;

fn operator(token: Token) -> Option<(Operator, u8)> {
    use {Arithmetic::*, Comparison::*, Operator::Compare};
    Some(match token {
        Token::Or => (Operator::Or, 1),
        Token::And => (Operator::And, 2),
        Token::Equal => (Compare(Equal), 3),
        Token::Unequal => (Compare(Unequal), 3),
        Token::Less => (Compare(Less), 4),
        Token::AtMost => (Compare(AtMost), 4),
        Token::Greater => (Compare(Greater), 4),
        Token::AtLeast => (Compare(AtLeast), 4),
        Token::Plus => (Operator::Arithmetic(Add), 6),
        Token::Minus => (Operator::Arithmetic(Subtract), 6),
        Token::Times => (Operator::Arithmetic(Multiply), 7),
        Token::Divide => (Operator::Arithmetic(Divide), 7),
        Token::Remainder => (Operator::Arithmetic(Remainder), 7),
        _ => return None,
    })
}

pub(super) fn negated(operand: Expression, span: Span) -> Expression {
    let zero = Expression {
        kind: Kind::Literal(Value::Number(0)),
        span,
    };
    let subtract = Operator::Arithmetic(Arithmetic::Subtract);
    Expression {
        kind: Kind::Binary(subtract, zero.into(), operand.into()),
        span,
    }
}

/// Outside brackets, whatever follows anything else is the next statement.
fn may_be_a_string(expression: &Expression) -> bool {
    match &expression.kind {
        Kind::Literal(value) => value.types() == Types::STRING,
        Kind::Binary(Operator::Arithmetic(Arithmetic::Add), a, b) => {
            may_be_a_string(a) && may_be_a_string(b)
        }
        Kind::List(_) | Kind::Map(_) | Kind::Not(_) | Kind::Binary(..) => false,
        _ => true,
    }
}

impl Parser<'_> {
    pub(crate) fn whole_expression(&mut self) -> Parsed<Expression> {
        let expression = self.expression()?;
        self.skip_newlines();
        match self.peek() {
            Token::End => Ok(expression),
            _ => Err(self.unexpected("the end of the value").into()),
        }
    }

    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        self.binary(0)
    }

    /// A loop walks no string, so its body may follow on the same line.
    pub(super) fn unjoined_expression(&mut self) -> Parsed<Expression> {
        self.binary(JOIN + 1)
    }

    fn binary(&mut self, loosest: u8) -> Parsed<Expression> {
        let nesting = self.nesting;
        let mut left = self.unary()?;
        loop {
            let start = left.span;
            let kind = match operator(self.peek()) {
                Some((operator, strength)) if strength >= loosest => {
                    self.advance();
                    self.deepen()?;
                    Kind::Binary(operator, left.into(), self.binary(strength + 1)?.into())
                }
                None if loosest <= JOIN && (self.brackets > 0 || may_be_a_string(&left)) => {
                    let mut parts = self.joined_operands()?;
                    if parts.is_empty() {
                        break;
                    }
                    parts.insert(0, left);
                    Kind::Join(parts)
                }
                _ => break,
            };
            left = self.since(start, kind);
        }
        self.nesting = nesting;
        Ok(left)
    }

    fn since(&self, start: Span, kind: Kind) -> Expression {
        Expression {
            kind,
            span: start.to(self.previous()),
        }
    }

    fn joined_operands(&mut self) -> Parsed<Vec<Expression>> {
        let mut parts = Vec::new();
        while self.may_join() {
            let start = self.at;
            let part = self.binary(JOIN + 1)?;
            if self.brackets == 0
                && matches!(
                    self.peek(),
                    Token::Assign | Token::Increase | Token::Decrease
                )
            {
                // That was the next statement on this line.
                self.at = start;
                break;
            }
            parts.push(part);
        }
        Ok(parts)
    }

    fn may_join(&mut self) -> bool {
        use Token::*;
        match self.peek() {
            Name => !self.begins_statement(),
            token => matches!(
                token,
                Context | Object | Class | Key | Number | Float | String
            ),
        }
    }

    /// Only the 1990 keywords count inside brackets, so an object may be called `catch`.
    pub(super) fn begins_statement(&mut self) -> bool {
        let keywords = if self.brackets == 0 {
            &KEYWORDS[..]
        } else {
            &KEYWORDS[..RESERVED]
        };
        keywords.iter().any(|word| self.is_word(word))
            || (self.peek() == Token::Name
                && self.ahead(1).0 == Token::Open
                && (self.is_procedure)(&super::lower(self.text())))
    }

    fn unary(&mut self) -> Parsed<Expression> {
        let (token, start) = (self.peek(), self.span());
        self.deepen()?;
        let expression = match token {
            Token::Not => {
                self.advance();
                let operand = self.unary()?;
                self.since(start, Kind::Not(operand.into()))
            }
            Token::Minus => {
                self.advance();
                if self.peek() == Token::Number {
                    // As one literal, or the lowest number could not be written.
                    let number = self.digits(&format!("-{}", self.text()))?;
                    self.since(start, Kind::Literal(Value::Number(number)))
                } else {
                    let operand = self.unary()?;
                    negated(operand, start.to(self.previous()))
                }
            }
            _ => self.postfix()?,
        };
        self.nesting -= 1;
        Ok(expression)
    }

    pub(super) fn postfix(&mut self) -> Parsed<Expression> {
        let nesting = self.nesting;
        let mut subject = self.primary()?;
        loop {
            let start = subject.span;
            let kind = match self.peek() {
                Token::Dot => {
                    self.advance();
                    Kind::Property(subject.into(), self.name("the name of a property")?)
                }
                Token::OpenList => {
                    let key = self.bracketed(Token::CloseList, "`]`", Self::expression)?;
                    Kind::Index(subject.into(), key.into())
                }
                Token::Colon if self.is_call(&subject) => {
                    self.advance();
                    let name = self.name("the name of a function")?;
                    Kind::Call(subject.into(), name, self.arguments()?)
                }
                _ => break,
            };
            self.deepen()?;
            subject = self.since(start, kind);
        }
        self.nesting = nesting;
        Ok(subject)
    }

    /// Tells `thing:weigh()` from the colon in `{thing: max(1, 2)}` or `{"a":max(1, 2)}`.
    fn is_call(&self, subject: &Expression) -> bool {
        let (name, span) = self.ahead(1);
        name == Token::Name
            && span.start == self.span().end
            && self.ahead(2).0 == Token::Open
            && !matches!(subject.kind, Kind::Literal(_))
    }

    fn primary(&mut self) -> Parsed<Expression> {
        let (token, start, text) = (self.peek(), self.span(), self.text());
        let sigil_less = || super::lower(&text[1..]);
        let kind = match token {
            Token::Number => Kind::Literal(Value::Number(self.digits(text)?)),
            Token::Float => match text.parse().map(Value::finite) {
                Ok(Ok(float)) => self.single(Kind::Literal(float)),
                _ => return Err(Diagnostic::error(start, "this number is too large").into()),
            },
            Token::String => Kind::Literal(self.string()?.into()),
            Token::Object => match self.digits::<i32>(&text[1..])? {
                ..0 => Kind::Context(Context::Nothing),
                number => Kind::Reference(Reference::Object(ObjectId(number as u32))),
            },
            Token::Class if text.as_bytes()[1].is_ascii_digit() => {
                Kind::Reference(Reference::Class(ClassId(self.digits(&text[1..])?)))
            }
            Token::Class => self.single(Kind::Reference(Reference::ClassName(sigil_less()))),
            Token::Key => self.single(Kind::Reference(Reference::Key(sigil_less()))),
            Token::Context => self.context()?,
            Token::Name if !KEYWORDS[..RESERVED].iter().any(|word| self.is_word(word)) => {
                let name = self.name("a name")?;
                match self.peek() {
                    Token::Open => Kind::Builtin(name, self.arguments()?),
                    _ => Kind::Name(name.text),
                }
            }
            Token::Open => self.bracketed(Token::Close, "`)`", Self::expression)?.kind,
            Token::OpenList => {
                Kind::List(self.separated(Token::CloseList, "`,` or `]`", Self::expression)?)
            }
            Token::OpenMap => {
                Kind::Map(self.separated(Token::CloseMap, "`,` or `}`", |parser| {
                    let key = parser.expression()?;
                    parser.expect(Token::Colon, "`:` and a value")?;
                    Ok((key, parser.expression()?))
                })?)
            }
            _ => return Err(self.unexpected("a value").into()),
        };
        Ok(self.since(start, kind))
    }

    fn single(&mut self, kind: Kind) -> Kind {
        self.advance();
        kind
    }

    fn digits<T: std::str::FromStr>(&mut self, digits: &str) -> Parsed<T> {
        let span = self.advance();
        digits
            .parse()
            .map_err(|_| Diagnostic::error(span, "this number is too large").into())
    }

    pub(super) fn string(&mut self) -> Parsed<String> {
        self.peek();
        let text = unquote(self.text()).unwrap_or_default();
        self.expect(Token::String, "a string")?;
        Ok(clean(&text).into_owned())
    }

    fn context(&mut self) -> Parsed<Kind> {
        let (name, span) = (super::lower(self.text()), self.advance());
        if name == "$item" {
            return Ok(Kind::Item);
        }
        match Context::NAMES.iter().find(|(known, _)| *known == name) {
            Some((_, which)) => Ok(Kind::Context(*which)),
            None => {
                let known = Context::NAMES
                    .iter()
                    .map(|(name, _)| *name)
                    .chain(["$item"]);
                let error = Diagnostic::error(span, format!("there is no `{}`", clean(&name)));
                Err(error.suggest(&name, known).into())
            }
        }
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expression>> {
        self.separated(Token::Close, "`,` or `)`", Self::expression)
    }

    fn separated<T>(
        &mut self,
        close: Token,
        wanted: &str,
        item: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.bracketed(close, wanted, |parser| {
            let mut items = Vec::new();
            while parser.peek() != close {
                items.push(item(parser)?);
                if !parser.eat(Token::Comma) {
                    break;
                }
            }
            Ok(items)
        })
    }

    /// Starts at the opening bracket.
    pub(super) fn bracketed<T>(
        &mut self,
        close: Token,
        wanted: &str,
        inside: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let open = self.advance();
        self.brackets += 1;
        let parsed = inside(self)?;
        if !self.eat(close) {
            return Err(self
                .unexpected(wanted)
                .note(open, "this is still open")
                .into());
        }
        self.brackets -= 1;
        Ok(parsed)
    }
}
