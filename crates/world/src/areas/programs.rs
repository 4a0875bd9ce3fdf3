//! Loading verbs and functions, without overwriting what was edited in the world.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use oxlair_diagnostic::{Diagnostic, Severity, Span};
use oxlair_lang::syntax::area::{Item, ItemKind, dedent};
use oxlair_lang::{Holder, Value, compile};

use super::load::{Load, Subject};
use crate::World;
use crate::commands::function_header;
use crate::db::{Change, Counter, Header, ProgramId, Verb, Version};
use crate::rules::{Names, WorldScope};

/// Before a program's header, in what a load remembers.
const PROGRAM: &str = " program ";
/// Before that again, for the program's whole first line.
const HEADING: &str = " heading";

/// A program as a file has it.
struct Written {
    /// A world may have been loaded before these were remembered.
    heading: Option<Value>,
    source: Value,
}

impl Written {
    fn taken_from(subject: &mut Subject, key: &str) -> Option<Self> {
        Some(Self {
            source: subject.before.take(key)?,
            heading: subject.before.take(&format!("{HEADING}{key}")),
        })
    }

    fn is_like(&self, other: &Self) -> bool {
        self.source == other.source && (self.heading.is_none() || self.heading == other.heading)
    }
}

/// A program of the file that the world now has, and whose source is yet to be checked.
pub(super) struct Declared<'f> {
    id: ProgramId,
    item: &'f Item,
    body: Span,
    source: String,
}

impl World {
    /// What tells a program from the others on its holder: not its aliases or parameters.
    fn program_key(&self, header: &Header, is_taken: impl Fn(&str) -> bool) -> String {
        let mut key = match header {
            Header::Function(function) => format!("{PROGRAM}{}()", function.name),
            Header::Verb(verb) => format!(
                "{PROGRAM}{}",
                self.header_text(&Header::Verb(Verb {
                    names: verb.names[..1].to_vec(),
                    ..verb.clone()
                }))
            ),
        };
        while matches!(header, Header::Verb(_)) && is_taken(&key) {
            key.push('/');
        }
        key
    }

    /// A program's first line in a file, but for its author.
    pub(super) fn heading(&self, header: &Header, private: bool) -> String {
        let keywords = match header {
            Header::Function(function) if function.public => "public function",
            Header::Function(_) => "function",
            Header::Verb(_) => "verb",
        };
        let private = if private { "private " } else { "" };
        format!("{private}{keywords} {}", self.header_text(header))
    }

    pub(super) fn programs_by_key(&self, holder: Holder) -> BTreeMap<String, ProgramId> {
        let mut programs = BTreeMap::new();
        for &id in self
            .db
            .definitions(holder)
            .into_iter()
            .flat_map(|own| &own.programs)
        {
            programs.insert(
                self.program_key(&self.db.program(id).header, |key| {
                    programs.contains_key(key)
                }),
                id,
            );
        }
        programs
    }
}

impl Load<'_> {
    pub fn declare_programs<'f>(&mut self, subject: &mut Subject<'f>) -> Vec<Declared<'f>> {
        let (mut declared, mut existing) = (
            Vec::<Declared>::new(),
            self.world.programs_by_key(subject.holder),
        );
        let (mut last, mut seen) = (None, HashSet::new());
        for item in &subject.entry.items {
            let (header, body) = match item.kind {
                ItemKind::Verb { body } => (self.world.verb_header(self.text(item.span)), body),
                ItemKind::Function { public, body } => {
                    (function_header(self.text(item.span), public), body)
                }
                _ => continue,
            };
            let Some(header) = self.check(item.span, header) else {
                continue;
            };
            let (key, source) = (
                self.world.program_key(&header, |key| seen.contains(key)),
                dedent(self.text(body)),
            );
            subject.keep_comment(&key, &item.comment);
            if !seen.insert(key.clone()) {
                self.fail(Diagnostic::error(
                    item.span,
                    "this function is declared twice",
                ));
                continue;
            }
            let now = Written {
                heading: Some(self.world.heading(&header, item.private).into()),
                source: source.as_str().into(),
            };
            self.note_said(subject, &key, Some(now.source.clone()));
            self.note_said(subject, &format!("{HEADING}{key}"), now.heading.clone());
            let (before, found) = (Written::taken_from(subject, &key), existing.remove(&key));
            if !self.may_replace(subject.area, found, before, Some(now), item.span) {
                continue;
            }
            if let Some(id) = self.place_program(subject.holder, found, header, last, item) {
                last = Some(id);
                declared.push(Declared {
                    id,
                    item,
                    body,
                    source,
                });
            }
        }
        for key in subject.before.dropped(|key| key.starts_with(PROGRAM)) {
            let before = Written::taken_from(subject, &key);
            if let Some(&id) = existing.get(&key)
                && self.may_replace(subject.area, Some(id), before, None, subject.entry.span)
            {
                self.world.db.change(Change::Program(id, None));
            }
        }
        declared
    }

    /// Whether the world's program, or its lack of one, may give way to the file's. Reports why not.
    fn may_replace(
        &mut self,
        area: &str,
        id: Option<ProgramId>,
        before: Option<Written>,
        now: Option<Written>,
        span: Span,
    ) -> bool {
        let (what, hint) = match id {
            _ if self.force => return true,
            None if before.is_none() => return true,
            None => (
                "this was removed or given other specs in the world".to_owned(),
                "load with --force to bring it back".to_owned(),
            ),
            Some(id) if self.is_as_written(area, id, before.as_ref(), now.as_ref()) => return true,
            Some(id) => {
                let place = self.world.program_spelling(id);
                let author = self.world.db.name(self.world.db.program(id).version.author);
                (
                    format!("{place} was edited in the world by {author}"),
                    format!("see it with `.list {place}`; load with --force to overwrite it"),
                )
            }
        };
        if before
            .zip(now)
            .is_some_and(|(before, now)| before.is_like(&now))
        {
            self.warn(
                Diagnostic::warning(span, format!("conflict: {what}, and is left as it is"))
                    .hint(hint),
            );
        } else {
            self.fail(
                Diagnostic::error(span, format!("conflict: {what}, and the file differs too"))
                    .hint(hint),
            );
        }
        false
    }

    /// Whether replacing the program would lose no work that was done in the world.
    fn is_as_written(
        &self,
        area: &str,
        id: ProgramId,
        before: Option<&Written>,
        now: Option<&Written>,
    ) -> bool {
        let (world, program) = (&*self.world, self.world.db.program(id));
        let heading = Some(world.heading(&program.header, program.private).into());
        let source = Value::from(dedent(&program.version.source));
        let is_heading_known = before.is_none_or(|it| it.heading.is_none())
            || [before, now]
                .into_iter()
                .flatten()
                .any(|it| it.heading == heading);
        let is_exported = |now: &Written| {
            now.source == world.exported_source(area, program, &mut |_, _| {}).into()
        };
        is_heading_known
            && (!source.is_true()
                || [before, now]
                    .into_iter()
                    .flatten()
                    .any(|it| it.source == source)
                || now.is_some_and(is_exported))
    }

    /// The first verb that fits runs, so the programs must be numbered in the file's order.
    fn place_program(
        &mut self,
        holder: Holder,
        found: Option<ProgramId>,
        header: Header,
        last: Option<ProgramId>,
        item: &Item,
    ) -> Option<ProgramId> {
        let id = match found {
            Some(id) if Some(id) > last => id,
            Some(old) => {
                let number = self.world.db.take_number(Counter::Program);
                let (id, program) = (
                    ProgramId(self.check(item.span, number)? as u32),
                    self.world.db.program(old).clone(),
                );
                self.world.db.change(Change::Program(old, None));
                self.world.db.change(Change::Program(id, Some(program)));
                id
            }
            None => {
                let added = self.world.add_program(holder, header.clone(), self.loader);
                self.check(item.span, added)?
            }
        };
        let program = self.world.db.program(id);
        if (&program.header, program.private) != (&header, item.private) {
            self.world.db.update_program(id, |program| {
                (program.header, program.private) = (header, item.private)
            });
        }
        Some(id)
    }

    pub fn install_programs(&mut self, subject: &Subject, programs: Vec<Declared>) {
        for Declared {
            id,
            item,
            body,
            source,
        } in programs
        {
            self.report.programs.push((id, item.span));
            let author = self
                .named_player(subject.area, item.author)
                .unwrap_or_else(|| self.world.db.owner_of(subject.holder));
            let program = self.world.db.program(id);
            let mut scope = WorldScope::new(self.world, Names::InArea(subject.area))
                .on(subject.holder, Some(&program.header));
            scope.unchecked = item.unchecked;
            let compiled = compile(
                self.sources.text(body.file),
                body,
                program.parameters(),
                &mut scope,
            );
            let version = Version {
                source: source.into(),
                bindings: scope.bindings,
                author,
                written: program.version.written,
            };
            let is_changed = version != program.version;
            for error in compiled.err().into_iter().flatten() {
                match item.unchecked {
                    true => self.warn(
                        Diagnostic {
                            severity: Severity::Warning,
                            ..error
                        }
                        .hint("this program will fail when it is run"),
                    ),
                    false => self.fail(error),
                }
            }
            if is_changed {
                let written = self.world.now;
                self.world.db.update_program(id, |program| {
                    program.supersede(Version { written, ..version })
                });
            }
        }
    }
}
