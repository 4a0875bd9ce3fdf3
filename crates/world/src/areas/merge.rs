//! Bringing a file's values into the world without disturbing play. Each is compared three ways:
//! what the file says, what it said last time, and what the world has.

use std::collections::BTreeMap;

use compact_str::CompactString;
use hashbrown::{HashMap, HashSet};
use oxlair_diagnostic::{Diagnostic, Span};
use oxlair_lang::syntax::area::{EntryKind, ItemKind};
use oxlair_lang::{Attribute, ClassId, Flag, Holder, ObjectId, Types, Value};

use super::earlier::text_of;
use super::fields::{ACCESS, FEATURES, HOME, TIMERS, timer_field};
use super::load::{File, Load, Subject};
use crate::db::lower;

/// Before a property's name, in what a load remembers.
pub(super) const DEFINITION: &str = " property ";

impl Subject<'_> {
    /// In the file, now or last time.
    pub fn has_timers(&self) -> bool {
        let mut items = self.entry.items.iter();
        items.any(|item| matches!(item.kind, ItemKind::Timer { .. }))
            || !self
                .before
                .dropped(|name| name.starts_with(TIMERS))
                .is_empty()
    }
}

impl Load<'_> {
    fn merge(&mut self, subject: &mut Subject, name: &str, value: Option<Value>, span: Span) {
        let before = subject.before.take(name);
        self.merge_since(subject, name, before, value, span);
    }

    fn merge_since(
        &mut self,
        subject: &mut Subject,
        name: &str,
        before: Option<Value>,
        value: Option<Value>,
        span: Span,
    ) {
        let holder = subject.holder;
        let current = self.world.field(holder, name);
        if value != current && (subject.is_new || value != before) {
            let is_as_loaded = before.as_ref().map_or_else(
                || self.world.is_untouched(holder, name, current.as_ref()),
                |_| before == current,
            );
            let is_forced = self.force && subject.entry.kind != EntryKind::Player;
            // A class is all definition, and a timer is there to be used up.
            let is_play = matches!(holder, Holder::Object(_)) && !name.starts_with(TIMERS);
            if is_play && !subject.is_new && !is_as_loaded && !is_forced {
                let now =
                    current.map_or_else(|| "its default".to_owned(), |current| current.brief());
                let warning = Diagnostic::warning(
                    span,
                    format!(
                        "`{}` has also changed in the world, so it stays {now}",
                        name.trim()
                    ),
                );
                self.warn(warning.hint("load with --force to take the file's"));
                return self.note_said(subject, name, before);
            }
            let result = self.world.put_field(holder, name, value.clone());
            self.check(span, result);
        }
        self.note_said(subject, name, value);
    }

    /// Owners, ranks and classes come before all else, since rights and properties follow from them.
    pub fn settle_owners(&mut self, files: &[File], subjects: &mut [Subject]) {
        let owners: HashMap<_, _> = files
            .iter()
            .map(|file| (file.name.as_str(), self.declared_owner(file)))
            .collect();
        for subject in subjects {
            let (area, entry) = (subject.area, subject.entry);
            if subject.holder != Holder::Class(ClassId::ROOT) {
                let parent = self.parent(area, entry).map(Value::from);
                self.merge(subject, "class", parent, entry.parent.unwrap_or(entry.span));
            }
            if entry.kind != EntryKind::Player && entry.access != Some("published") {
                let named = entry.items.iter().find_map(|item| match item.kind {
                    ItemKind::Value(value)
                        if self.text(item.span).eq_ignore_ascii_case("owner") =>
                    {
                        Some(value)
                    }
                    _ => None,
                });
                let owner = self.named_player(area, named).unwrap_or(owners[area]);
                self.merge(
                    subject,
                    "owner",
                    Some(owner.into()),
                    named.unwrap_or(entry.span),
                );
            }
            if entry.kind == EntryKind::Class {
                self.merge(subject, ACCESS, entry.access.map(Value::from), entry.span);
            }
        }
    }

    pub fn define_properties(&mut self, subject: &mut Subject) {
        let (holder, mut seen) = (subject.holder, HashSet::new());
        for item in &subject.entry.items {
            let ItemKind::Definition { types, default } = item.kind else {
                continue;
            };
            let name = lower(self.text(item.span));
            let key = format!("{DEFINITION}{name}");
            let Some(default) = default.map_or(Some(types.empty_value()), |span| {
                self.value(subject.area, span, types)
            }) else {
                continue;
            };
            let said: Value = [default.clone(), item.private.into()].into_iter().collect();
            subject.keep_comment(&key, &item.comment);
            self.note_said(subject, &key, Some(said.clone()));
            if !seen.insert(name.clone()) {
                self.fail(Diagnostic::error(
                    item.span,
                    format!("`{name}` is defined twice"),
                ));
            }
            let db = &self.world.db;
            let own = db
                .definitions(holder)
                .and_then(|own| own.properties.get(&name).copied());
            if subject.before.take(&key) == Some(said) && own.is_some() {
                continue;
            }
            if let Some(own) = own.filter(|&own| db.property(own).types() != types) {
                if !self.force {
                    let error = Diagnostic::error(
                        item.span,
                        format!("`{name}` is {} in the world", db.property(own).types()),
                    );
                    self.fail(error.hint(
                        "load with --force to change its type, which drops every value that it has",
                    ));
                    continue;
                }
                self.world.remove_property(own);
            } else if let Some(hidden) = db
                .above(holder)
                .and_then(|above| db.property_named(Holder::Class(above), &name))
            {
                let warning = Diagnostic::warning(
                    item.span,
                    format!(
                        "this hides `{name}` of {}",
                        db.spelling(db.property(hidden).holder)
                    ),
                );
                self.warn(warning.hint(format!("to give that one a value, write: {name} = ...")));
            }
            let defined = self.world.define_own_property(
                holder,
                &name,
                default,
                self.world.db.owner_of(holder),
            );
            if let Some(id) = self.check(item.span, defined) {
                self.world
                    .db
                    .update_property(id, |property| property.private = item.private);
            }
        }
        // A slip of the editor must not cost players what they have stored.
        for key in subject.before.dropped(|key| key.starts_with(DEFINITION)) {
            let (place, name) = (self.world.db.spelling(holder), &key[DEFINITION.len()..]);
            let warning = Diagnostic::warning(
                subject.entry.span,
                format!("`{name}` is no longer in the file, but stays with its values"),
            );
            self.warn(warning.hint(format!("to remove it, type: .rmprop {place}.{name}")));
        }
    }

    pub fn merge_values(&mut self, subject: &mut Subject) {
        for (name, value, span) in self.given_values(subject) {
            if value.is_some() {
                self.merge(subject, &name, value, span);
            }
        }
        let span = subject.entry.span;
        let is_value = |name: &str| {
            (!name.starts_with(' ') && name != "owner") || [HOME, FEATURES].contains(&name)
        };
        let dropped = subject.before.dropped(is_value);
        if subject.entry.kind == EntryKind::Player
            && !subject
                .after
                .iter()
                .any(|(name, _)| text_of(name) == FEATURES)
            && !dropped.iter().any(|name| name == FEATURES)
        {
            // The first wizard of a new world is given features that the file may not want.
            let given = self.world.field(subject.holder, FEATURES);
            let given =
                given.filter(|now| self.world.is_untouched(subject.holder, FEATURES, Some(now)));
            self.merge_since(subject, FEATURES, given, None, span);
        }
        for name in dropped {
            self.merge(subject, &name, None, span);
        }
    }

    /// Those that the entry gives or implies, in order of name.
    fn given_values(&mut self, subject: &mut Subject) -> Vec<(CompactString, Option<Value>, Span)> {
        let (entry, mut given) = (subject.entry, Vec::new());
        for item in &entry.items {
            if let Some((name, value)) = self.item_value(subject, &item.kind, item.span) {
                subject.keep_comment(&name, &item.comment);
                given.push((name, value, item.span));
            }
        }
        if entry.kind == EntryKind::Object && !given.iter().any(|(name, ..)| name == "name") {
            given.push((
                "name".into(),
                Some(entry.name.replace('_', " ").into()),
                entry.span,
            ));
        }
        if let Some(span) = entry.location {
            given.push((
                "location".into(),
                self.value(subject.area, span, Types::OBJECT),
                span,
            ));
        } else if entry.kind != EntryKind::Class && subject.holder != Holder::Object(ObjectId::VOID)
        {
            given.push(("location".into(), Some(ObjectId::VOID.into()), entry.span));
        }
        given.sort_by(|a, b| a.0.cmp(&b.0));
        for ((name, _, first), (next, _, again)) in given.iter().zip(given.iter().skip(1)) {
            if name == next {
                self.fail(
                    Diagnostic::error(*again, format!("`{}` is given twice", name.trim()))
                        .note(*first, "first here"),
                );
            }
        }
        given
    }

    /// The field that a line sets and, unless that has been done or has failed, its value.
    fn item_value(
        &mut self,
        subject: &Subject,
        kind: &ItemKind,
        span: Span,
    ) -> Option<(CompactString, Option<Value>)> {
        let area = subject.area;
        Some(match kind {
            ItemKind::Setting(setting) if setting.name == "home" => (
                HOME.into(),
                self.only_value(setting)
                    .and_then(|span| self.value(area, span, Types::OBJECT)),
            ),
            ItemKind::Setting(setting) => (
                FEATURES.into(),
                Some(self.objects(area, setting).into_iter().collect()),
            ),
            ItemKind::Value(value) => {
                let name = lower(self.text(span));
                let value = match Attribute::named(&name) {
                    Some(Attribute::Owner) => None,
                    Some(Attribute::Flag(Flag::Player)) => self.check(
                        span,
                        oxlair_lang::fault("a player is declared as `player @name`"),
                    ),
                    _ => self
                        .check(span, self.world.field_types(subject.holder, &name))
                        .and_then(|types| self.value(area, *value, types)),
                };
                (name, value)
            }
            _ => return None,
        })
    }

    pub fn merge_timers(&mut self, subject: &mut Subject) {
        let (area, mut said) = (subject.area, BTreeMap::<_, (Vec<_>, _)>::new());
        for item in &subject.entry.items {
            let ItemKind::Timer { seconds, arguments } = &item.kind else {
                continue;
            };
            let name = format!("{TIMERS}{}", lower(self.text(item.span)));
            subject.keep_comment(&name, &item.comment);
            let rights = self
                .named_player(area, item.author)
                .unwrap_or_else(|| self.world.db.owner_of(subject.holder));
            let arguments = arguments
                .iter()
                .filter_map(|&span| self.value(area, span, Types::ANY))
                .collect();
            if let Some(Value::Float(seconds)) = self.value(area, *seconds, Types::FLOAT) {
                said.entry(name)
                    .or_insert((Vec::new(), item.span))
                    .0
                    .push(timer_field(seconds.get(), rights, arguments));
            }
        }
        for (name, (timers, span)) in said {
            self.merge(subject, &name, Some(timers.into_iter().collect()), span);
        }
        for name in subject.before.dropped(|name| name.starts_with(TIMERS)) {
            self.merge(subject, &name, None, subject.entry.span);
        }
    }
}
