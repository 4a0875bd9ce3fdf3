//! The first phase of a load: finding or making each class and object, so that all can be named.

use hashbrown::{HashMap, HashSet};
use oxlair_diagnostic::{Diagnostic, Span};
use oxlair_lang::syntax::area::{Entry, EntryKind};
use oxlair_lang::{Attribute, ClassId, Holder, ObjectId, Types, fault};

use super::earlier::Earlier;
use super::keys::PLAYERS;
use super::load::{File, Load, Subject};
use crate::commands::Rank;
use crate::db::{Change, Counter, Counters, Object, PropertyId};
use crate::world::FIRST_WIZARD;

/// Each unused number below the highest costs a little memory.
const MAX_NUMBERS_SKIPPED: u64 = 100_000_000;

/// The numbers that a file asks for and that this world has never given out.
struct Unused {
    from: Counters,
    taken: HashSet<(bool, u32)>,
}

fn counter_of(entry: &Entry) -> Counter {
    if entry.kind == EntryKind::Class {
        Counter::Class
    } else {
        Counter::Object
    }
}

impl Load<'_> {
    /// Classes first, and parents before their children.
    pub fn declare<'f>(&mut self, files: &'f [File]) -> Vec<Subject<'f>> {
        let entries = files.iter().flat_map(|file| {
            file.area
                .entries
                .iter()
                .map(move |entry| (file.name.as_str(), entry))
        });
        let mut unused = Unused {
            from: self.world.db.counters(),
            taken: HashSet::new(),
        };
        files.iter().for_each(|file| self.reserve_numbers(file));
        for (_, entry) in entries.clone() {
            if let Some(number) = entry.number.filter(|_| self.is_wizard) {
                self.skip_past(counter_of(entry), number, entry.span);
            }
        }
        let (mut classes, objects): (Vec<_>, Vec<_>) =
            entries.partition(|(_, entry)| entry.kind == EntryKind::Class);
        let count = classes.len() + objects.len();
        let (mut subjects, mut seen) = (Vec::with_capacity(count), HashMap::with_capacity(count));
        let mut add = |load: &mut Self, (area, entry): (&'f str, &'f Entry)| {
            let Some(subject) = load.subject(area, entry, &mut unused) else {
                return;
            };
            match seen.insert(subject.holder, entry.span) {
                Some(first) => load.fail(
                    Diagnostic::error(entry.span, "this is declared twice")
                        .note(first, "first here"),
                ),
                None => subjects.push(subject),
            }
        };
        while !classes.is_empty() {
            let waiting = classes.len();
            classes.retain(|&class| {
                let is_ready = class
                    .1
                    .parent
                    .is_none_or(|parent| self.world.class_by_address(self.text(parent)).is_some());
                if is_ready {
                    add(self, class);
                }
                !is_ready
            });
            if classes.len() == waiting {
                // Its parent is missing or descends from it, which this reports.
                add(self, classes[0]);
                return subjects;
            }
        }
        objects.into_iter().for_each(|object| add(self, object));
        subjects
    }

    pub fn skip_past(&mut self, counter: Counter, number: u32, span: Span) {
        let result = match u64::from(number) {
            number if number > self.world.db.counters()[counter as usize] + MAX_NUMBERS_SKIPPED => {
                fault("this number is too large")
            }
            number => self.world.db.skip_past(counter, number),
        };
        self.check(span, result);
    }

    pub fn parent(&mut self, area: &str, entry: &Entry) -> Option<ClassId> {
        entry.parent.map_or(Some(ClassId::ROOT), |span| {
            self.value(area, span, Types::CLASS)?.class().ok()
        })
    }

    fn subject<'f>(
        &mut self,
        area: &'f str,
        entry: &'f Entry,
        unused: &mut Unused,
    ) -> Option<Subject<'f>> {
        let key = match entry.kind {
            EntryKind::Class => area.to_owned(),
            EntryKind::Object if area == PLAYERS => {
                return self.check(entry.span, fault("the area `players` holds only players"));
            }
            EntryKind::Object => format!("{area}::{}", entry.name.to_lowercase()),
            EntryKind::Player => format!("{PLAYERS}::{}", entry.name.to_lowercase()),
        };
        let existing = match (entry.kind, entry.number) {
            (EntryKind::Class, _) => self.world.db.class_named(&entry.name).map(Holder::Class),
            (EntryKind::Object, Some(0)) => Some(Holder::Object(ObjectId::VOID)),
            (EntryKind::Player, Some(1)) => Some(Holder::Object(ObjectId::WIZARD)),
            _ => self.world.object_by_key(&key).map(Holder::Object),
        };
        let holder = match existing {
            Some(holder) => self
                .check_may_update(holder, area, entry)
                .map(|()| holder)?,
            None => self.make(area, entry, unused)?,
        };
        let first_wizard = Holder::Object(ObjectId::WIZARD);
        if holder == first_wizard && self.world.db.name(ObjectId::WIZARD) == FIRST_WIZARD {
            // At once, since another player of the file may have taken the name that it began with.
            let renamed =
                self.world
                    .put_attribute(holder, Attribute::Name, &entry.name.as_str().into());
            self.check(entry.span, renamed)?;
        }
        if entry.kind != EntryKind::Player && holder != Holder::Object(ObjectId::VOID) {
            self.world
                .db
                .put_value(holder, PropertyId::KEY, Some(key.into()));
        }
        let before = Earlier::of(self.world.db.own_values(holder).get(PropertyId::LOADED));
        Some(Subject {
            area,
            entry,
            holder,
            is_new: existing.is_none(),
            before,
            after: Vec::new(),
            comments: Vec::new(),
        })
    }

    fn check_may_update(&mut self, holder: Holder, area: &str, entry: &Entry) -> Option<()> {
        self.check(entry.span, self.world.check_may_change(self.loader, holder))?;
        match holder {
            Holder::Class(class) if self.world.area_of_class(class) != area && !self.force => {
                let (name, home) = (&entry.name, self.world.area_of_class(class));
                let error = Diagnostic::error(
                    entry.span,
                    format!("there is already a class named `{name}`, in the area `{home}`"),
                );
                self.fail(
                    error.hint(
                        "choose another name, or load with --force to make that class this one",
                    ),
                );
                None
            }
            _ if entry.kind == EntryKind::Player => self.check(
                entry.span,
                self.world.check_rank(Rank::Wizard, "load a player"),
            ),
            _ => Some(()),
        }
    }

    fn make(&mut self, area: &str, entry: &Entry, unused: &mut Unused) -> Option<Holder> {
        let (parent, counter, loader) = (self.parent(area, entry)?, counter_of(entry), self.loader);
        self.check(
            entry.parent.unwrap_or(entry.span),
            self.world.check_may_use(loader, parent),
        )?;
        let is_free = |number: &u32| {
            self.is_wizard
                && u64::from(*number) >= unused.from[counter as usize]
                && unused.taken.insert((counter == Counter::Class, *number))
        };
        let number = match entry.number.filter(is_free) {
            Some(number) => number,
            None => {
                if entry.number.is_some() {
                    let warning = Diagnostic::warning(
                        entry.span,
                        "this cannot have its old number here, so it gets a new one",
                    );
                    self.warn(warning.hint("a plain number that stood for it no longer does"));
                }
                let number = self.world.db.take_number(counter);
                self.check(entry.span, number)? as u32
            }
        };
        if entry.kind == EntryKind::Class {
            let class = self
                .world
                .add_class(Some(ClassId(number)), &entry.name, parent, loader);
            return self.check(entry.span, class).map(Holder::Class);
        }
        let id = ObjectId(number);
        self.check(entry.span, crate::rules::check_defined_name(&entry.name))?;
        let object = Object::new(&entry.name, parent, ObjectId::VOID, loader);
        self.world
            .db
            .change(Change::Object(id, Some(object.into())));
        if entry.kind == EntryKind::Player {
            self.check(
                entry.span,
                self.world.check_rank(Rank::Wizard, "load a player"),
            )?;
            let result = self
                .world
                .set_privilege(id, oxlair_lang::Flag::Player, true);
            self.check(entry.span, result)?;
        }
        Some(Holder::Object(id))
    }
}
