//! Looking inside objects and classes.

use oxlair_lang::{ClassId, Flag, Holder, ObjectId, Outcome};
use serde::Serialize;

use super::Typed;
use crate::World;
use crate::db::{Access, Header, ProgramId, PropertyId};

/// A longer answer is no use on a screen, and holds up everybody else.
pub(super) const MAX_LISTED: usize = 500;
const SHOWN_VALUE_BYTES: usize = 2000;

/// All that `.show` says of an object or a class.
#[derive(Debug, Serialize)]
pub struct Description {
    pub title: String,
    pub attributes: Vec<(&'static str, Row)>,
    /// None of them is empty.
    pub sections: Vec<(&'static str, Vec<Row>)>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub text: String,
    pub subject: Option<Subject>,
}

/// What a row is about, spelled as commands take it.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "name", rename_all = "lowercase")]
pub enum Subject {
    Target(String),
    Property(String),
    Program(String),
}

impl From<String> for Row {
    fn from(text: String) -> Self {
        let subject = None;
        Self { text, subject }
    }
}

impl Row {
    fn about(subject: Subject, text: String) -> Self {
        let subject = Some(subject);
        Self { text, subject }
    }
}

/// Up to [`MAX_LISTED`] rows, then how many more there were.
fn bounded<T, R: From<String>>(
    mut items: impl Iterator<Item = T>,
    row: impl FnMut(T) -> R,
) -> Vec<R> {
    let mut rows: Vec<_> = items.by_ref().take(MAX_LISTED).map(row).collect();
    rows.extend(more_rows(items.count()).map(R::from));
    rows
}

pub(super) fn more_rows(count: usize) -> Option<String> {
    (count > 0).then(|| format!("  ... and {count} more"))
}

pub(super) fn show(world: &mut World, typed: &Typed) -> Outcome<()> {
    let holder = world.target(typed.required()?)?;
    let description = world.description(typed.player, holder);
    let mut lines = vec![description.title];
    let attributes = description.attributes.into_iter();
    lines.extend(attributes.map(|(name, row)| format!("{name}: {}", row.text)));
    for (title, rows) in description.sections {
        lines.push(format!("{title}:"));
        lines.extend(rows.into_iter().map(|row| row.text));
    }
    world.reply_listing(lines);
    Ok(())
}

fn flag_names(is_on: impl Fn(Flag) -> bool) -> String {
    let names: Vec<_> = Flag::all()
        .filter(|(_, flag)| is_on(*flag))
        .map(|(name, _)| name)
        .collect();
    if names.is_empty() {
        "none".to_owned()
    } else {
        names.join(" ")
    }
}

impl World {
    fn class_label(&self, class: ClassId) -> String {
        format!("{} ({class})", self.db.class(class).name)
    }

    fn class_owner(&self, class: ClassId) -> String {
        let class = self.db.class(class);
        match class.access {
            Access::Published => "***PUBLIC CLASS***".to_owned(),
            Access::Shared => format!("{}, shared", self.db.label(class.owner)),
            Access::Private => self.db.label(class.owner),
        }
    }

    pub(super) fn description(&self, reader: ObjectId, holder: Holder) -> Description {
        let db = &self.db;
        let (title, attributes) = match holder {
            Holder::Object(object) => (db.label(object), self.object_attributes(object)),
            Holder::Class(class) => (
                format!("Class {}", self.class_label(class)),
                self.class_attributes(class),
            ),
        };
        let own = db.definitions(holder).into_iter();
        let own = own.flat_map(|definitions| definitions.programs.iter().copied());
        let (verbs, functions): (Vec<_>, Vec<_>) =
            own.partition(|&id| db.program(id).verb().is_some());
        let visible = db
            .inherited(holder)
            .flat_map(|definitions| definitions.properties_in_order())
            .filter(|&id| db.property_named(holder, &db.property(id).name) == Some(id));
        let property = |id| {
            let name = format!("{}.{}", db.spelling(holder), db.property(id).name);
            Row::about(
                Subject::Property(name),
                self.property_line(reader, holder, id),
            )
        };
        let program = |id| {
            Row::about(
                Subject::Program(self.program_spelling(id)),
                self.program_line(id),
            )
        };
        let inherited = |above| Some(self.row_for(above, self.inherited_line(above)?));
        let mut sections = vec![
            ("Properties", bounded(visible, property)),
            ("Verbs", bounded(verbs.into_iter(), program)),
            ("Functions", bounded(functions.into_iter(), program)),
            (
                "Inherits",
                db.lineage(holder).skip(1).filter_map(inherited).collect(),
            ),
        ];
        if let Holder::Object(object) = holder {
            let timers = bounded(db.timers_on(object), |(_, timer)| {
                let seconds = timer.due.saturating_sub(self.now).div_ceil(1000);
                format!("  {}() in {seconds}s", timer.function).into()
            });
            let content =
                |thing| self.row_for(Holder::Object(thing), format!("  {}", db.label(thing)));
            sections.push(("Timers", timers));
            sections.push(("Contents", bounded(db.contents(object), content)));
        }
        sections.retain(|(_, rows)| !rows.is_empty());
        Description {
            title,
            attributes,
            sections,
        }
    }

    fn row_for(&self, holder: Holder, text: String) -> Row {
        match self.db.holder_exists(holder) {
            true => Row::about(Subject::Target(self.db.spelling(holder)), text),
            false => text.into(),
        }
    }

    fn class_row(&self, class: ClassId) -> Row {
        self.row_for(Holder::Class(class), self.class_label(class))
    }

    fn object_attributes(&self, id: ObjectId) -> Vec<(&'static str, Row)> {
        let (db, object, holder) = (&self.db, self.db.object(id), Holder::Object(id));
        let other = |other| self.row_for(Holder::Object(other), db.label(other));
        let mut rows = vec![
            ("Handles", db.handles(object).to_owned().into()),
            ("Class", self.class_row(object.class)),
            ("Location", other(object.location)),
            ("Owner", other(object.owner)),
            ("Flags", flag_names(|flag| db.flag(id, flag)).into()),
            ("Lookverb", db.lookverb(holder).to_owned().into()),
        ];
        let key = db.own_text(holder, PropertyId::KEY);
        rows.extend(key.map(|key| ("Key", format!("@{key}").into())));
        rows
    }

    fn class_attributes(&self, id: ClassId) -> Vec<(&'static str, Row)> {
        let db = &self.db;
        let parent = db.class(id).parent.map(|parent| self.class_row(parent));
        vec![
            ("Parent", parent.unwrap_or_else(|| "none".to_owned().into())),
            ("Owner", self.class_owner(id).into()),
            (
                "Flags",
                flag_names(|flag| db.class_flags(id).is_on(flag)).into(),
            ),
            ("Lookverb", db.lookverb(Holder::Class(id)).to_owned().into()),
            ("Instances", db.instances(id).to_string().into()),
        ]
    }

    /// Such as `lit = 1 [0] (number, from &lamp)`, with the default in square brackets.
    fn property_line(&self, reader: ObjectId, holder: Holder, id: PropertyId) -> String {
        let (db, property) = (&self.db, self.db.property(id));
        let mut notes: Vec<_> = property.types().names().map(str::to_owned).collect();
        notes.extend(property.private.then(|| "private".to_owned()));
        notes.extend(
            (property.holder != holder).then(|| format!("from {}", db.spelling(property.holder))),
        );
        let value = db.value(holder, id).cut_to(SHOWN_VALUE_BYTES);
        let values = match holder {
            _ if property.private
                && !self.controls(reader, holder)
                && !self.controls(reader, property.holder) =>
            {
                String::new()
            }
            Holder::Object(object) => {
                format!(" = {value} [{}]", db.default_for(object, id).brief())
            }
            Holder::Class(_) => format!(" [{value}]"),
        };
        format!("  {}{values} ({})", property.name, notes.join(", "))
    }

    fn program_line(&self, id: ProgramId) -> String {
        let (program, spelling) = (self.db.program(id), self.program_spelling(id));
        let notes = [
            spelling
                .rsplit_once('/')
                .map(|(_, position)| format!("{}/{position}", program.name())),
            matches!(&program.header, Header::Function(function) if function.public)
                .then(|| "public".to_owned()),
            program.private.then(|| "private".to_owned()),
            program
                .version
                .source
                .is_empty()
                .then(|| "no program yet".to_owned()),
            (program.version.author != self.db.owner_of(program.holder))
                .then(|| format!("by {}", self.db.name(program.version.author))),
        ];
        let notes: Vec<_> = notes.into_iter().flatten().collect();
        let notes = if notes.is_empty() {
            String::new()
        } else {
            format!(" ({})", notes.join(", "))
        };
        format!("  {}{notes}", self.header_text(&program.header))
    }

    fn inherited_line(&self, class: Holder) -> Option<String> {
        let mut names = Vec::new();
        for program in self
            .db
            .definitions(class)?
            .programs
            .iter()
            .take(MAX_LISTED)
            .map(|&id| self.db.program(id))
        {
            let name = format!(
                "{}{}",
                program.name(),
                if program.verb().is_some() { "" } else { "()" }
            );
            if !names.contains(&name) {
                names.push(name);
            }
        }
        (!names.is_empty())
            .then(|| format!("  from {}: {}", self.db.spelling(class), names.join(", ")))
    }
}

pub(super) fn find_class(world: &mut World, typed: &Typed) -> Outcome<()> {
    let top = if typed.rest.is_empty() {
        ClassId::ROOT
    } else {
        world.class(typed.rest)?
    };
    let db = &world.db;
    let lines = bounded(db.descendants(top).into_iter(), |class| {
        let indent = "  ".repeat(db.class_depth(class) - db.class_depth(top));
        format!(
            "{indent}{}: {}",
            world.class_label(class),
            world.class_owner(class)
        )
    });
    world.reply_listing(lines);
    Ok(())
}
