//! Loading area files, as one transaction with the loading builder's rights.

use compact_str::CompactString;
use hashbrown::{HashMap, HashSet};
use oxlair_diagnostic::{Diagnostic, FileId, Sources, Span};
use oxlair_lang::syntax::area::{self, Comment, Entry, Setting};
use oxlair_lang::{Holder, ObjectId, Outcome, Types, Value, fault};

use super::earlier::{Earlier, FieldNames, record};
use super::keys::{LOOSE, slug};
use crate::World;
use crate::commands::Rank;
use crate::db::{ProgramId, PropertyId, lower};
use crate::event::counted;
use crate::rules::Names;
use crate::turn::Cause;

const MAX_ERRORS: usize = 50;

#[derive(Debug, Default)]
pub struct LoadReport {
    /// One line, such as "Loaded garden: 2 classes and 9 objects, 3 of them new."
    pub summary: String,
    /// What was left as the world has it, and why.
    pub warnings: Vec<Diagnostic>,
    /// The names of the areas, in the order of their files.
    pub areas: Vec<String>,
    /// The header of each program that the files hold.
    pub(crate) programs: Vec<(ProgramId, Span)>,
    /// The key of each object that they hold.
    pub objects: Vec<(ObjectId, Span)>,
}

pub type Loaded = Result<LoadReport, Vec<Diagnostic>>;

pub(super) struct File {
    pub name: CompactString,
    pub span: Span,
    pub area: area::Area,
}

/// One class or object of a file, once the world has it.
pub(super) struct Subject<'a> {
    pub area: &'a str,
    pub entry: &'a Entry,
    pub holder: Holder,
    pub is_new: bool,
    /// What its file said at the last load, and what will be recorded for the next.
    pub before: Earlier,
    pub after: Vec<(Value, Value)>,
    pub comments: Vec<(Value, Value)>,
}

impl Subject<'_> {
    pub fn keep_comment(&mut self, key: &str, comment: &Comment) {
        if !comment.is_empty() {
            self.comments
                .push((key.into(), comment.iter().map(String::as_str).collect()));
        }
    }
}

pub(super) struct Load<'a> {
    pub world: &'a mut World,
    pub sources: &'a Sources,
    pub loader: ObjectId,
    pub is_wizard: bool,
    /// Whether the file wins where both it and the world have changed.
    pub force: bool,
    pub errors: Vec<Diagnostic>,
    pub report: LoadReport,
    field_names: FieldNames,
}

impl World {
    /// The operator's load, which takes as long as it must. Changes nothing unless all of it works.
    pub fn load_areas(&mut self, loader: ObjectId, sources: &Sources, force: bool) -> Loaded {
        self.load_after(loader, sources, force, |world| {
            world.budget_for_any_load(sources);
            Ok(())
        })
    }

    /// The same for files that a builder has sent, which get no more time than `.load` would.
    pub fn load_sent_areas(&mut self, loader: ObjectId, sources: &Sources, force: bool) -> Loaded {
        self.load_after(loader, sources, force, |world| {
            world.fit_load_in_turn(sources)
        })
    }

    fn load_after(
        &mut self,
        loader: ObjectId,
        sources: &Sources,
        force: bool,
        set_budget: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Loaded {
        let mut errors = Vec::new();
        let result = self.transact(loader, Cause::Player, |world| {
            set_budget(world)?;
            world
                .load_within_transaction(sources, force)
                .or_else(|found| {
                    errors = found;
                    fault("the files have errors")
                })
        });
        self.follow_up();
        result.map_err(|stop| {
            if errors.is_empty() {
                vec![Diagnostic::error(Span::default(), stop.message)]
            } else {
                errors
            }
        })
    }

    /// On failure the caller must undo what it did.
    pub(crate) fn load_within_transaction(&mut self, sources: &Sources, force: bool) -> Loaded {
        let loader = self.turn.player;
        self.turn.frame.granted = false;
        let is_wizard = self.db.is_wizard(loader);
        let mut load = Load {
            world: self,
            sources,
            loader,
            is_wizard,
            force,
            errors: Vec::new(),
            report: LoadReport::default(),
            field_names: FieldNames::default(),
        };
        load.run();
        let Load {
            mut errors, report, ..
        } = load;
        // A world's export must load, whatever quotas its builders had there.
        if is_wizard {
            self.db.forget_growth();
        }
        errors.sort_by_key(|error| error.span);
        if errors.is_empty() {
            Ok(report)
        } else {
            Err(errors)
        }
    }
}

impl<'a> Load<'a> {
    /// Each phase needs those before it to have worked.
    fn run(&mut self) -> Option<()> {
        let files: Vec<_> = self
            .sources
            .files()
            .filter_map(|file| self.read(file))
            .collect();
        self.check(
            files.first()?.span,
            self.world.check_rank(Rank::Builder, "load areas"),
        );
        self.claim_areas(&files);
        self.so_far()?;
        let mut subjects = self.declare(&files);
        self.so_far()?;
        self.settle_owners(&files, &mut subjects);
        subjects
            .iter_mut()
            .for_each(|subject| self.define_properties(subject));
        let programs: Vec<_> = subjects
            .iter_mut()
            .map(|subject| self.declare_programs(subject))
            .collect();
        self.so_far()?;
        for (subject, programs) in subjects.iter_mut().zip(programs) {
            self.install_programs(subject, programs);
        }
        self.summarise(&files, &subjects);

        let mut by_area = HashMap::<_, Vec<_>>::new();
        for subject in &subjects {
            by_area
                .entry(subject.area)
                .or_default()
                .push(subject.holder);
        }
        for file in &files {
            self.warn_of_dropped(file, by_area.remove(file.name.as_str()).unwrap_or_default());
        }
        let mut timed = Vec::new();

        for mut subject in subjects {
            self.merge_values(&mut subject);
            // Whether a timer may be set depends on ranks, which are values.
            match subject.has_timers() {
                true => timed.push(subject),
                false => self.remember(subject),
            }
        }
        for mut subject in timed {
            self.merge_timers(&mut subject);
            self.remember(subject);
        }
        files.iter().for_each(|file| self.record_area(file));
        // A load describes a world: nothing in it has been made or moved.
        self.world.turn.hooks.clear();

        self.so_far()
    }

    fn so_far(&self) -> Option<()> {
        self.errors.is_empty().then_some(())
    }

    pub fn fail(&mut self, error: Diagnostic) {
        if self.errors.len() < MAX_ERRORS
            && self.errors.iter().all(|earlier| earlier.span != error.span)
        {
            self.errors.push(error);
        }
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        if self.report.warnings.len() < MAX_ERRORS {
            self.report.warnings.push(warning);
        }
    }

    /// Reports the world's refusal at this place in the file.
    pub fn check<T>(&mut self, span: Span, result: Outcome<T>) -> Option<T> {
        result
            .map_err(|stop| self.fail(Diagnostic::error(span, stop.message.trim_end_matches('.'))))
            .ok()
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.sources.slice(span)
    }

    pub fn value(&mut self, area: &str, span: Span, types: Types) -> Option<Value> {
        // Each failure searches every key for a suggestion.
        if self.errors.len() >= MAX_ERRORS {
            return None;
        }
        let text = self.sources.text(span.file);
        match self.world.constant(text, span, Names::InArea(area)) {
            Ok(value) if types == Types::ANY => Some(value),
            Ok(value) => self.check(span, value.convert(types)),
            Err(errors) => {
                errors.into_iter().for_each(|error| self.fail(error));
                None
            }
        }
    }

    pub fn object(&mut self, area: &str, span: Span) -> Option<ObjectId> {
        self.value(area, span, Types::OBJECT)?.object().ok()
    }

    pub fn objects(&mut self, area: &str, setting: &Setting) -> Vec<ObjectId> {
        setting
            .values
            .iter()
            .filter_map(|&span| self.object(area, span))
            .collect()
    }

    pub fn only_value(&mut self, setting: &Setting) -> Option<Span> {
        match setting.values[..] {
            [only] => Some(only),
            _ => self.check(
                setting.span,
                fault(format!("`{}` takes one value", setting.name)),
            ),
        }
    }

    fn read(&mut self, file: FileId) -> Option<File> {
        let area = area::parse(self.sources.text(file), file)
            .map_err(|errors| self.errors.extend(errors))
            .ok()?;
        let span = area.name.unwrap_or(Span::new(file, 0..0));
        if area.name.is_none() && area.entries.is_empty() {
            self.fail(
                Diagnostic::error(span, "this file is empty")
                    .hint("an area holds classes and objects"),
            );
        }
        let stem = || {
            slug(
                self.sources
                    .name(file)
                    .rsplit(['/', '\\'])
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches(".area"),
            )
        };
        Some(File {
            name: area
                .name
                .map_or_else(|| stem().into(), |name| lower(self.text(name))),
            span,
            area,
        })
    }

    /// Only a wizard's load keeps the owners and authors that a file names.
    pub fn named_player(&mut self, area: &str, span: Option<Span>) -> Option<ObjectId> {
        let span = span?;
        if !self.is_wizard {
            self.warn(Diagnostic::warning(
                span,
                "only a wizard's load keeps owners and authors, so this is yours",
            ));
            return None;
        }
        self.object(area, span)
    }

    /// For the next load to compare with.
    pub fn note_said(&mut self, subject: &mut Subject, field: &str, value: Option<Value>) {
        subject
            .after
            .extend(value.map(|value| (self.field_names.get(field), value)));
    }

    fn remember(&mut self, mut subject: Subject) {
        subject.keep_comment("", &subject.entry.comment);
        subject.keep_comment(" end", &subject.entry.closing_comment);
        let db = &mut self.world.db;
        db.put_value(subject.holder, PropertyId::LOADED, record(subject.after));
        db.put_value(
            subject.holder,
            PropertyId::COMMENTS,
            record(subject.comments),
        );
    }

    /// They stay, so that a slip of the editor costs nobody their belongings.
    fn warn_of_dropped(&mut self, file: &File, loaded: Vec<Holder>) {
        let world = &*self.world;
        let objects = world
            .db
            .keys_in(&file.name)
            .map(|(_, object)| Holder::Object(object));
        let classes = world
            .db
            .classes()
            .filter(|(id, _)| world.area_of_class(*id) == file.name);
        let mut dropped: Vec<_> = objects
            .chain(classes.map(|(id, _)| Holder::Class(id)))
            .collect();

        if file.name == LOOSE || dropped.len() <= loaded.len() {
            return;
        }
        let loaded: HashSet<_> = loaded.into_iter().collect();
        dropped.retain(|holder| !loaded.contains(holder));
        dropped.sort_unstable();
        for holder in dropped.into_iter().take(MAX_ERRORS) {
            let name = self
                .world
                .reference_in(&file.name, holder)
                .unwrap_or_default();
            let command = match holder {
                Holder::Object(_) => ".recycle",
                Holder::Class(_) => ".rmclass",
            };
            let hint = format!(
                "to remove it, type: {command} {}",
                self.world.db.spelling(holder)
            );
            let warning = format!("`{name}` is no longer in the file, but stays in the world");
            self.warn(Diagnostic::warning(file.span, warning).hint(hint));
        }
    }

    fn summarise(&mut self, files: &[File], subjects: &[Subject]) {
        let place = |subject: &Subject| match subject.holder {
            Holder::Object(object) => Some((object, subject.entry.span)),
            Holder::Class(_) => None,
        };
        self.report.objects = subjects.iter().filter_map(place).collect();
        self.report.areas = files.iter().map(|file| file.name.to_string()).collect();
        let classes = subjects.len() - self.report.objects.len();
        let (areas, new) = (
            self.report.areas.join(", "),
            subjects.iter().filter(|subject| subject.is_new).count(),
        );
        self.report.summary = format!(
            "Loaded {areas}: {} and {}, {new} of them new.",
            counted(classes, "class"),
            counted(self.report.objects.len(), "object")
        );
    }
}
