//! The builders' commands with structured answers, for an editor. Each goes through the checks of
//! the typed command that it is named after.

use std::ops::Range;

use oxlair_diagnostic::{Diagnostic, FileId, Position};
use oxlair_lang::syntax::{Highlight, highlight};
use oxlair_lang::{ClassId, Holder, ObjectId, Outcome};
use serde::Serialize;

use super::editor::typed_line;
use super::show::Description;
use super::{BuiltIn, Typed};
use crate::db::{Access, ProgramId};
use crate::event::refuse;
use crate::turn::Cause;
use crate::{Refusal, World};

/// A larger tree is opened a branch at a time, from the inspector.
const MAX_CLASSES: usize = 2000;

#[derive(Debug, Serialize)]
pub struct ClassRow {
    pub target: String,
    pub name: String,
    pub depth: usize,
    pub owner: String,
    pub is_published: bool,
    pub instances: usize,
}

#[derive(Debug, Serialize)]
pub struct Inspection {
    pub target: String,
    pub may_change: bool,
    #[serde(flatten)]
    pub description: Description,
}

#[derive(Debug, Serialize)]
pub struct ProgramText {
    /// As `.program` takes it.
    pub program: String,
    pub holder: String,
    pub header: String,
    pub may_change: bool,
    /// Oldest first, and the last is running. Those who may only read get that one alone.
    pub versions: Vec<VersionText>,
    pub highlights: Vec<Stretch>,
    /// The builder's last text for it that had errors.
    pub draft: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct VersionText {
    pub source: String,
    pub author: String,
    /// Unix milliseconds.
    pub written: u64,
}

/// Start, end and meaning. Here and in [`Problem`], places count UTF-16 units, as editors do.
pub type Stretch = (usize, usize, Highlight);

#[derive(Debug, Serialize)]
pub struct Review {
    pub highlights: Vec<Stretch>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Serialize)]
pub struct Problem {
    pub start: usize,
    pub end: usize,
    pub message: String,
    pub hints: Vec<String>,
}

impl World {
    /// `.findclass`: each class comes straight after its parent or its elder sibling's branch.
    pub fn class_tree(&mut self, player: ObjectId) -> Result<Vec<ClassRow>, Refusal> {
        self.as_command(player, ".findclass", "", |world, _| {
            let db = &world.db;
            let row = |id| {
                let class = db.class(id);
                ClassRow {
                    target: db.spelling(Holder::Class(id)),
                    name: class.name.to_string(),
                    depth: db.class_depth(id) - db.class_depth(ClassId::ROOT),
                    owner: db.name(class.owner).into(),
                    is_published: class.access == Access::Published,
                    instances: db.instances(id),
                }
            };
            let classes = db.descendants(ClassId::ROOT).into_iter();
            Ok(classes.take(MAX_CLASSES).map(row).collect())
        })
    }

    /// `.show`
    pub fn inspect(&mut self, player: ObjectId, target: &str) -> Result<Inspection, Refusal> {
        self.as_command(player, ".show", target, |world, typed| {
            let holder = world.target(typed.required()?)?;
            Ok(Inspection {
                target: world.db.spelling(holder),
                may_change: world.check_may_change(player, holder).is_ok(),
                description: world.description(player, holder),
            })
        })
    }

    /// `.list`, and `.history` for those who may use it.
    pub fn program_text(&mut self, player: ObjectId, name: &str) -> Result<ProgramText, Refusal> {
        self.as_command(player, ".list", name, |world, typed| {
            let (id, _) = world.readable_program(typed)?;
            let program = world.db.program(id);
            let may_change = world.check_may_change(player, program.holder).is_ok();
            let history = program.history.iter().filter(|_| may_change);
            let versions = history.chain([&program.version]).map(|it| VersionText {
                source: it.source.to_string(),
                author: world.db.name(it.author).into(),
                written: it.written,
            });
            let draft = world.draft().filter(|draft| draft.program == id);
            Ok(ProgramText {
                program: world.program_spelling(id),
                holder: world.db.spelling(program.holder),
                header: world.header_text(&program.header),
                may_change,
                versions: versions.collect(),
                highlights: stretches(&program.version.source),
                draft: draft.map(|draft| draft.source.to_string()),
            })
        })
    }

    /// What `.end` would say of this text, with nothing changed.
    pub fn review(&mut self, player: ObjectId, name: &str, text: &str) -> Result<Review, Refusal> {
        self.as_command(player, ".program", name, |world, typed| {
            let (id, _) = world.own_program(typed)?;
            Ok(world.review_source(id, &as_typed(text)))
        })
    }

    /// `.program` through to `.end`. `opened` is when the version that the builder began from was
    /// written, so that nobody's work is overwritten unseen.
    pub fn save_program(
        &mut self,
        player: ObjectId,
        name: &str,
        text: &str,
        opened: u64,
    ) -> Result<Review, Refusal> {
        self.as_command(player, ".program", name, |world, typed| {
            let (id, _) = world.own_program(typed)?;
            let running = &world.db.program(id).version;
            if running.written != opened {
                let author = world.db.name(running.author);
                return refuse(format!(
                    "{author} changed this program after you opened it."
                ));
            }
            let source = as_typed(text);
            let review = world.review_source(id, &source);
            world.finish_program(id, source).map(|()| review)
        })
    }

    fn as_command<T>(
        &mut self,
        player: ObjectId,
        name: &str,
        rest: &str,
        work: impl FnOnce(&mut Self, &Typed) -> Outcome<T>,
    ) -> Result<T, Refusal> {
        let command = BuiltIn::called(name).expect("only built-in commands are named");
        let rest = oxlair_lang::clean(rest);
        let result = self.transact(player, Cause::Player, |world| {
            let typed = world.begin_built_in(command, rest.trim())?;
            work(world, &typed)
        });
        self.follow_up();
        Ok(result?)
    }

    fn review_source(&self, id: ProgramId, source: &str) -> Review {
        let errors = self.check_program(id, source, FileId::default()).err();
        let units = Units::of(source);
        let problem = |error: Diagnostic| {
            let Range { start, end } = units.range(error.span.range());
            let notes = error.notes.into_iter().map(|(span, note)| {
                format!(
                    "line {}: {note}",
                    Position::of(source, span.range().start).line
                )
            });
            Problem {
                start,
                end,
                message: error.message,
                hints: error.hints.into_iter().chain(notes).collect(),
            }
        };
        Review {
            highlights: stretches(source),
            problems: errors.into_iter().flatten().map(problem).collect(),
        }
    }
}

fn as_typed(text: &str) -> String {
    text.lines().map(typed_line).collect()
}

fn stretches(source: &str) -> Vec<Stretch> {
    let units = Units::of(source);
    let stretch = |(bytes, meaning)| {
        let Range { start, end } = units.range(bytes);
        (start, end, meaning)
    };
    highlight(source).map(stretch).collect()
}

/// For each byte of a text, and its end, the UTF-16 units before it.
struct Units(Vec<usize>);

impl Units {
    fn of(text: &str) -> Self {
        let (mut before, mut count) = (Vec::with_capacity(text.len() + 1), 0);
        for character in text.chars() {
            before.extend(std::iter::repeat_n(count, character.len_utf8()));
            count += character.len_utf16();
        }
        before.push(count);
        Self(before)
    }

    fn range(&self, bytes: Range<usize>) -> Range<usize> {
        let at = |byte: usize| self.0[byte.min(self.0.len() - 1)];
        at(bytes.start)..at(bytes.end)
    }
}
