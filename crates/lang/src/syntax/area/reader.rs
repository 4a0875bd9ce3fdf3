//! From text to an [`Area`].

use std::mem;

use oxlair_diagnostic::{Diagnostic, FileId, Span};

use super::{Area, BLOCK_ENDS, Comment, Entry, EntryKind, Item, ItemKind, Setting};
use crate::syntax::lexer::{Token, tokens};
use crate::syntax::parser::{Parsed, Parser};
use crate::{Types, clean};

const AREA_SETTINGS: [&str; 7] = [
    "owner", "start", "carry", "players", "features", "entrance", "reserve",
];
const PLAYER_SETTINGS: [&str; 2] = ["home", "features"];
/// After this many the rest of the file is probably being misread.
const MAX_ERRORS: usize = 20;

pub fn parse(text: &str, file: FileId) -> Result<Area, Vec<Diagnostic>> {
    if let Some(at) = text.trim_end().find('\r').filter(|_| !text.contains('\n')) {
        let error = Diagnostic::error(Span::new(file, at..at + 1), "lines here end in CR alone");
        return Err(vec![
            error.hint("save the file with LF or CR LF line endings"),
        ]);
    }
    let mut reader = Reader {
        text,
        file,
        at: 0,
        comment: Vec::new(),
        errors: Vec::new(),
    };
    let mut area = Area::default();
    while let Some(line) = reader.next_line() {
        if let Err(error) = reader.top_line(line, &mut area) {
            reader.errors.push(*error);
            // What follows may be the body of whatever was misspelt, and would only add noise.
            break;
        }
    }
    area.comment.extend(reader.take_comment());
    if reader.errors.is_empty() {
        Ok(area)
    } else {
        Err(reader.errors)
    }
}

/// Cleaned first, since dropping a control character can leave a blank at the end.
fn tidy(comment: &str) -> String {
    clean(comment).trim().to_owned()
}

struct Reader<'a> {
    text: &'a str,
    file: FileId,
    at: usize,
    /// Waiting for whatever comes next.
    comment: Comment,
    errors: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    /// With its indentation.
    fn raw_line(&mut self) -> Option<(usize, &'a str)> {
        let (start, line) = (self.at, self.text[self.at..].split_inclusive('\n').next()?);
        self.at += line.len();
        Some((start, line.trim_end()))
    }

    /// The next line that is not blank or a comment.
    fn next_line(&mut self) -> Option<Span> {
        while self.errors.len() < MAX_ERRORS {
            let (start, line) = self.raw_line()?;
            let content = line.trim_start();
            if content.starts_with("//")
                || (content.is_empty() && self.comment.last().is_some_and(|last| !last.is_empty()))
            {
                self.comment.push(tidy(content));
            } else if !content.is_empty() {
                return Some(Span::new(
                    self.file,
                    start + line.len() - content.len()..start + line.len(),
                ));
            }
        }
        None
    }

    fn take_comment(&mut self) -> Comment {
        let mut comment = mem::take(&mut self.comment);
        comment.pop_if(|last| last.is_empty());
        comment
    }

    /// A parser for the line and, while a bracket is open, those after it. Comments are set aside.
    fn statement(&mut self, line: Span) -> Parser<'a> {
        let (start, mut depth) = (line.start as usize, 0);
        let mut end = self.text.len();
        for (token, bytes) in tokens(&self.text[start..]) {
            match token {
                Token::Open | Token::OpenList | Token::OpenMap => depth += 1,
                Token::Close | Token::CloseList | Token::CloseMap => depth -= 1,
                Token::Comment => self.comment.push(tidy(&self.text[start..][bytes])),
                Token::Newline if depth <= 0 => {
                    end = start + bytes.start;
                    break;
                }
                Token::UnclosedString => depth = 0,
                _ => {}
            }
        }
        self.at = self.at.max(self.text.len().min(end + 1));
        Parser::new(self.text, Span::new(self.file, start..end), &|_| false)
    }

    fn top_line(&mut self, line: Span, area: &mut Area) -> Parsed<()> {
        let mut parser = self.statement(line);
        if parser.eat_word("area") {
            if area
                .name
                .replace(parser.name("the name of the area")?.span)
                .is_some()
            {
                return Err(Diagnostic::error(line, "a file holds one area").into());
            }
        } else if let Some(setting) = parser.setting(&AREA_SETTINGS)? {
            area.settings.push(setting);
        } else {
            let entry = self.entry(parser)?;
            area.entries.push(entry);
            return Ok(());
        }
        area.comment.extend(self.take_comment());
        parser.expect(Token::End, "the end of the line").map(drop)
    }

    fn entry(&mut self, mut parser: Parser) -> Parsed<Entry> {
        let access = ["published", "shared"]
            .into_iter()
            .find(|word| parser.eat_word(word));
        let kinds = [EntryKind::Class, EntryKind::Object, EntryKind::Player];
        let Some(kind) = kinds.into_iter().find(|kind| {
            (access.is_none() || *kind == EntryKind::Class) && parser.eat_word(kind.keyword())
        }) else {
            let known = ["area", "class", "object", "player"]
                .into_iter()
                .chain(AREA_SETTINGS);
            return Err(parser
                .unexpected("`class`, `object` or a setting of the area")
                .suggest(parser.text(), known)
                .into());
        };
        let (span, numeral) = match kind {
            EntryKind::Class => (parser.name("the name of the class")?.span, Token::Class),
            _ => (
                parser.expect(Token::Key, "a key, such as `@lamp`")?,
                Token::Object,
            ),
        };
        let name = self.text[span.range()].trim_start_matches('@');
        if name.contains("::") {
            return Err(Diagnostic::error(
                span,
                "a key belongs to the area that it is in, so it has no `::` here",
            )
            .into());
        }
        let number = parser
            .text()
            .get(1..)
            .and_then(|digits| digits.parse().ok())
            .filter(|_| parser.eat(numeral));
        let mut after = |word| {
            parser
                .eat_word(word)
                .then(|| parser.reference())
                .transpose()
        };
        let parent = after("from")?;
        let location = if kind == EntryKind::Class {
            None
        } else {
            after("in")?
        };
        parser.expect(
            Token::End,
            "`from &CLASS`, `in @PLACE` or the end of the line",
        )?;
        let (comment, mut items) = (self.take_comment(), self.items(kind, span));
        items.shrink_to_fit();
        Ok(Entry {
            kind,
            access,
            name: name.into(),
            span,
            number,
            parent,
            location,
            items,
            comment,
            closing_comment: self.take_comment(),
        })
    }

    fn items(&mut self, kind: EntryKind, opening: Span) -> Vec<Item> {
        let (mut items, end) = (Vec::new(), format!("end{}", kind.keyword()));
        while let Some(line) = self.next_line() {
            let mut words = self.text[line.range()].split_whitespace();
            let (first, second) = (
                words.next().unwrap_or_default().to_lowercase(),
                words.next().unwrap_or_default(),
            );
            if first == end && second != "=" {
                self.statement(line);
                return items;
            }
            if matches!(
                first.as_str(),
                "endclass" | "endobject" | "endplayer" | "published" | "shared"
            ) && second != "="
            {
                break;
            }
            if matches!(first.as_str(), "object" | "player") && second.starts_with('@') {
                break;
            }
            match self.item(line, kind) {
                Ok(item) => items.push(item),
                Err(error) => self.errors.push(*error),
            }
        }
        if self.errors.is_empty() {
            self.errors.push(Diagnostic::error(
                opening,
                format!("this {} has no `{end}`", kind.keyword()),
            ));
        }
        self.at = self.text.len();
        items
    }

    fn item(&mut self, line: Span, within: EntryKind) -> Parsed<Item> {
        let (mut rest, mut private, mut public) = (&self.text[line.range()], false, false);
        let mut unchecked = false;
        loop {
            let (word, after) = rest
                .split_once([' ', '\t'])
                .map_or((rest, ""), |(word, after)| (word, after.trim_start()));
            match word.to_lowercase().as_str() {
                _ if after.starts_with('=') => break,
                "private" => private = true,
                "public" => public = true,
                "unchecked" => unchecked = true,
                keyword @ ("verb" | "function") => {
                    let program = self.program(line, after, keyword, private, public)?;
                    return Ok(Item {
                        unchecked,
                        ..program
                    });
                }
                _ => break,
            }
            rest = after;
        }
        let mut parser = self.statement(Span {
            start: line.end - rest.len() as u32,
            ..line
        });
        let (kind, span) = parser.item(within)?;
        if public || unchecked || (private && !matches!(kind, ItemKind::Definition { .. })) {
            return Err(Diagnostic::error(
                line,
                "only a function can be `public`, a program `unchecked`, and a definition or a program `private`",
            )
            .into());
        }
        let author = parser
            .eat_word("by")
            .then(|| parser.reference())
            .transpose()?;
        parser.expect(Token::End, "the end of the line")?;
        Ok(Item {
            kind,
            span,
            private,
            unchecked: false,
            author,
            comment: self.take_comment(),
        })
    }

    /// A verb's names need not be tokens, so its header is taken apart as text.
    fn program(
        &mut self,
        line: Span,
        rest: &str,
        keyword: &str,
        private: bool,
        public: bool,
    ) -> Parsed<Item> {
        let start = line.end as usize - rest.len();
        let (header, remark) = rest.split_at(rest.find(" //").unwrap_or(rest.len()));
        self.comment
            .extend((!remark.is_empty()).then(|| tidy(remark)));
        let header = header.trim_end();
        let by = header
            .rfind(" by ")
            .filter(|&at| header[at + 4..].trim_start().starts_with(['@', '#']));
        let author = by.map(|at| Span::new(self.file, start + at + 4..start + header.len()));
        let span = Span::new(
            self.file,
            start..start + header[..by.unwrap_or(header.len())].trim_end().len(),
        );
        let body = self.body(line, &format!("end{keyword}"))?;
        let kind = match keyword {
            "verb" if public => {
                return Err(Diagnostic::error(line, "only a function can be `public`").into());
            }
            "verb" => ItemKind::Verb { body },
            _ => ItemKind::Function { public, body },
        };
        Ok(Item {
            kind,
            span,
            private,
            unchecked: false,
            author,
            comment: self.take_comment(),
        })
    }

    fn body(&mut self, header: Span, end: &str) -> Parsed<Span> {
        let start = self.at;
        while let Some((at, line)) = self.raw_line() {
            let word = line.split("//").next().unwrap_or_default().trim();
            if word.eq_ignore_ascii_case(end) {
                return Ok(Span::new(self.file, start..at));
            }
            if BLOCK_ENDS.contains(&word) {
                break;
            }
        }
        self.at = self.text.len();
        Err(Diagnostic::error(header, format!("this has no `{end}`")).into())
    }
}

impl Parser<'_> {
    fn reference(&mut self) -> Parsed<Span> {
        match self.peek() {
            Token::Key | Token::Class | Token::Object => Ok(self.advance()),
            _ => Err(self.unexpected("a `&class` or an `@object`").into()),
        }
    }

    fn setting(&mut self, known: &[&'static str]) -> Parsed<Option<Setting>> {
        let span = self.span();
        let Some(&name) = known.iter().find(|name| self.eat_word(name)) else {
            return Ok(None);
        };
        let mut values = Vec::new();
        while self.peek() != Token::End && (values.is_empty() || self.eat(Token::Comma)) {
            values.push(self.reference()?);
        }
        Ok(Some(Setting { name, span, values }))
    }

    fn item(&mut self, within: EntryKind) -> Parsed<(ItemKind, Span)> {
        let is_value = self.ahead(1).0 == Token::Assign;
        if within == EntryKind::Player
            && !is_value
            && let Some(setting) = self.setting(&PLAYER_SETTINGS)?
        {
            let span = setting.span;
            return Ok((ItemKind::Setting(setting.into()), span));
        }
        let first = self.name("a property, a verb or a function")?;
        if self.eat(Token::Assign) {
            return Ok((ItemKind::Value(self.expression()?.span), first.span));
        }
        if let Some(types) = Types::named(&first.text) {
            let name = self.name("the name of the property")?;
            let default = self
                .eat(Token::Assign)
                .then(|| self.expression())
                .transpose()?;
            return Ok((
                ItemKind::Definition {
                    types,
                    default: default.map(|default| default.span),
                },
                name.span,
            ));
        }
        if first.text == "after" && within != EntryKind::Class {
            if !matches!(self.peek(), Token::Number | Token::Float) {
                return Err(self.unexpected("a number of seconds").into());
            }
            let (seconds, name) = (self.advance(), self.name("the name of a function")?);
            if self.peek() != Token::Open {
                return Err(self.unexpected("`(`").into());
            }
            let arguments = self
                .arguments()?
                .into_iter()
                .map(|argument| argument.span)
                .collect();
            return Ok((ItemKind::Timer { seconds, arguments }, name.span));
        }
        let known = Types::NAMES.map(|(name, _)| name).into_iter().chain([
            "verb",
            "function",
            "endclass",
            "endobject",
        ]);
        let error = Diagnostic::error(
            first.span,
            format!("expected `=` after `{}`, or a type before it", first.text),
        );
        Err(error.suggest(&first.text, known).into())
    }
}
