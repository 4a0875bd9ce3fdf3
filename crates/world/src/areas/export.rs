//! Writing a world, or one builder's part of it, as area files.

use std::collections::{BTreeMap, BTreeSet};

use oxlair_diagnostic::{FileId, Position, Span};
use oxlair_lang::syntax::area::dedent;
use oxlair_lang::{ClassId, Holder, ObjectId, compile};

use super::keys::{LOOSE, PLAYERS};
use super::writer::Writer;
use crate::World;
use crate::db::Program;
use crate::rules::{Names, WorldScope};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Export {
    /// The name and text of each file.
    pub files: Vec<(String, String)>,
    /// What will not carry over to another world.
    pub warnings: Vec<String>,
}

/// What a program relies on that a file cannot say by key.
pub(super) enum Reliance {
    Names(Holder),
    PlainNumber,
    /// A property or function that has gone or changed.
    Stale,
}

impl World {
    /// All of the world keeps its numbers, owners and players. One builder's part has keys alone.
    pub fn export_areas(&self, owner: Option<ObjectId>) -> Export {
        let mut areas = BTreeMap::<String, Vec<Holder>>::new();
        let recorded = self.db.meta().areas.iter().filter(|(name, area)| {
            owner.is_none_or(|owner| owner == area.owner && **name != PLAYERS)
        });
        areas.extend(recorded.map(|(name, _)| (name.to_string(), Vec::new())));
        let classes = self.db.classes().map(|(class, _)| Holder::Class(class));
        for holder in classes.chain(self.db.objects().map(|(object, _)| Holder::Object(object))) {
            if self.is_exported(holder, owner) {
                let area = match holder {
                    Holder::Class(class) => self.area_of_class(class).to_owned(),
                    Holder::Object(object) => self
                        .key_of(object)
                        .split("::")
                        .next()
                        .unwrap_or(LOOSE)
                        .to_owned(),
                };
                areas.entry(area).or_default().push(holder);
            }
        }
        let (mut files, mut warnings) = (Vec::new(), BTreeSet::new());
        for (area, holders) in &areas {
            let mut writer = Writer {
                world: self,
                part: owner,
                area,
                owner: ObjectId::WIZARD,
                text: String::new(),
                warnings: &mut warnings,
            };
            writer.heading();
            holders.iter().for_each(|&holder| writer.entry(holder));
            files.push((format!("{area}.area"), writer.text));
        }
        Export {
            files,
            warnings: warnings.into_iter().collect(),
        }
    }

    pub(super) fn is_exported(&self, holder: Holder, part: Option<ObjectId>) -> bool {
        match (holder, part) {
            (_, None) => !self
                .db
                .account(self.db.owner_of(holder))
                .is_some_and(|account| account.guest),
            (Holder::Class(ClassId::ROOT) | Holder::Object(ObjectId::VOID), _) => false,
            (_, Some(owner)) => {
                self.db.owner_of(holder) == owner && holder != Holder::Object(owner)
            }
        }
    }

    /// The source with every object and class named as a file of `area` would name it.
    pub(super) fn exported_source(
        &self,
        area: &str,
        program: &Program,
        note: &mut dyn FnMut(usize, Reliance),
    ) -> String {
        let source = &*program.version.source;
        let compiled = |unchecked| {
            let mut scope = WorldScope::new(self, Names::Stored(&program.version.bindings))
                .on(program.holder, Some(&program.header));
            scope.unchecked = unchecked;
            let whole = Span::new(FileId::default(), 0..source.len());
            compile(source, whole, program.parameters(), &mut scope)
        };
        let line = |span: Span| Position::of(source, span.start as usize).line;
        let Ok(compiled) = compiled(false).or_else(|errors| {
            note(line(errors[0].span), Reliance::Stale);
            compiled(true)
        }) else {
            return dedent(source);
        };

        compiled
            .plain_numbers
            .into_iter()
            .for_each(|span| note(line(span), Reliance::PlainNumber));
        let (mut rewritten, mut done) = (String::new(), 0);
        for (span, _, holder) in compiled.references {
            note(line(span), Reliance::Names(holder));
            // Brackets around a name count as part of it.
            let named =
                source[span.range()].trim_start_matches(|c: char| c == '(' || c.is_whitespace());
            let start = span.end as usize - named.len();
            rewritten += &source[done..start];
            rewritten += &self
                .reference_in(area, holder)
                .unwrap_or_else(|| gone(holder));
            done = start
                + named
                    .trim_end_matches(|c: char| c == ')' || c.is_whitespace())
                    .len();
        }
        dedent(&(rewritten + &source[done..]))
    }
}

/// Stands for something that has been removed. Its number is reserved, so it will never mean another.
pub(super) fn gone(holder: Holder) -> String {
    match holder {
        Holder::Object(object) => format!("object({})", object.0),
        Holder::Class(class) => class.0.to_string(),
    }
}
