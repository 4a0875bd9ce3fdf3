//! The text of one exported file.

use super::export::{Reliance, gone};
use super::fields::{ACCESS, FEATURES, HOME, TIMERS};
use super::keys::{LOOSE, PLAYERS};
use super::merge::DEFINITION;
use crate::World;
use crate::db::{Counter, Header, ProgramId, PropertyId, Spec};
use oxlair_lang::{Attribute, ClassId, Flag, Holder, ObjectId, Value};
use std::collections::BTreeSet;

pub(super) struct Writer<'a> {
    pub world: &'a World,
    /// The builder, if only their part is written.
    pub part: Option<ObjectId>,
    pub area: &'a str,
    /// Of whatever in the file names no other.
    pub owner: ObjectId,
    pub text: String,
    pub warnings: &'a mut BTreeSet<String>,
}

impl Writer<'_> {
    fn line(&mut self, depth: usize, line: &str) {
        if !line.is_empty() {
            self.text.extend(std::iter::repeat_n("  ", depth));
        }
        self.text += line;
        self.text.push('\n');
    }

    fn is_in_reach(&self, holder: Holder) -> bool {
        self.world.db.holder_exists(holder) && self.world.is_exported(holder, self.part)
    }

    fn note_reference(&mut self, holder: Holder) {
        let is_everywhere = matches!(
            holder,
            Holder::Class(ClassId::ROOT)
                | Holder::Object(ObjectId::NOTHING | ObjectId::VOID | ObjectId::WIZARD)
        );
        if self.part.is_some() && !is_everywhere && !self.is_in_reach(holder) {
            self.warnings.insert(match self.world.reference_in("", holder) {
                Some(name) => format!("{name} is not in this export, so a world that loads it must already have that"),
                None => format!("{} has been removed, and is written as its number", self.world.db.spelling(holder)),
            });
        }
    }

    fn name(&mut self, holder: Holder) -> String {
        self.note_reference(holder);
        let is_left_behind = self.part.is_none()
            && holder != Holder::Object(ObjectId::NOTHING)
            && !self.is_in_reach(holder);
        self.world
            .reference_in(self.area, holder)
            .filter(|_| !is_left_behind)
            .unwrap_or_else(|| gone(holder))
    }

    fn literal(&mut self, value: &Value) -> String {
        value.literal_with(&mut |holder| self.name(holder))
    }

    fn setting(&mut self, depth: usize, name: &str, values: impl IntoIterator<Item = Holder>) {
        let present: Vec<_> = values
            .into_iter()
            .filter(|&holder| self.world.db.holder_exists(holder))
            .collect();
        let names: Vec<_> = present
            .into_iter()
            .map(|holder| self.name(holder))
            .collect();
        if !names.is_empty() {
            self.line(depth, &format!("{name} {}", names.join(", ")));
        }
    }

    pub fn heading(&mut self) {
        let (db, is_whole) = (&self.world.db, self.part.is_none());
        let record = db.meta().areas.get(self.area);
        record
            .iter()
            .flat_map(|area| &area.comment)
            .for_each(|line| self.line(0, line));
        self.line(0, &format!("area {}", self.area));
        if let Some(area) = record.filter(|area| self.part.is_none_or(|owner| owner == area.owner))
        {
            if is_whole
                && area.owner != ObjectId::WIZARD
                && db.is_player(area.owner)
                && ![LOOSE, PLAYERS].contains(&self.area)
            {
                self.owner = area.owner;
                self.setting(0, "owner", [Holder::Object(area.owner)]);
            }
            self.setting(0, "start", area.start.map(Holder::Object));
            self.setting(0, "carry", area.carry.iter().copied().map(Holder::Object));
            self.setting(0, "players", area.player_class.map(Holder::Class));
            self.setting(
                0,
                "features",
                area.features.iter().copied().map(Holder::Object),
            );
        }
        if is_whole && db.meta().entrance.as_deref() == Some(self.area) {
            self.line(0, "entrance");
        }
        if is_whole && self.area == LOOSE {
            let [object, class] = [Counter::Object, Counter::Class]
                .map(|counter| db.counters()[counter as usize] - 1);
            self.line(0, &format!("reserve #{object}, &{class}"));
        }
    }

    fn comment(&mut self, depth: usize, holder: Holder, key: &str) {
        let comments = self
            .world
            .db
            .own_values(holder)
            .get(PropertyId::COMMENTS)
            .and_then(|comments| comments.map().ok());
        let comment = comments.and_then(|comments| comments.get(&key.into()).ok()??.items().ok());
        comment
            .into_iter()
            .flatten()
            .for_each(|line| self.line(depth, line.str().unwrap_or_default()));
    }

    pub fn entry(&mut self, holder: Holder) {
        let world = self.world;
        self.line(0, "");
        self.comment(0, holder, "");
        let (keyword, name, number) = match holder {
            Holder::Class(class) => (
                "class",
                world.db.class(class).name.to_string(),
                class.to_string(),
            ),
            Holder::Object(object) => {
                let name = format!(
                    "@{}",
                    world.key_of(object).rsplit("::").next().unwrap_or_default()
                );
                (
                    if world.db.is_player(object) {
                        "player"
                    } else {
                        "object"
                    },
                    name,
                    object.to_string(),
                )
            }
        };
        let mut words: Vec<_> = world
            .field(holder, ACCESS)
            .and_then(|access| access.str().map(str::to_owned).ok())
            .into_iter()
            .collect();
        words.extend([keyword.to_owned(), name]);
        words.extend(self.part.is_none().then_some(number));
        if let Some(parent) = world
            .db
            .above(holder)
            .filter(|&parent| parent != ClassId::ROOT)
        {
            words.push(format!("from {}", self.name(Holder::Class(parent))));
        }
        if let Holder::Object(object) = holder {
            // What lies in a place that is not written goes in the nearest one that is.
            let place = world
                .db
                .containers(object)
                .find(|&place| self.is_in_reach(Holder::Object(place)));
            if let Some(place) = place.filter(|&place| place != ObjectId::VOID) {
                words.push(format!("in {}", self.name(Holder::Object(place))));
            }
        }
        self.line(0, &words.join(" "));
        self.definitions(holder);
        self.values(holder, keyword);
        self.timers(holder);
        let mut programs: Vec<_> = world.programs_by_key(holder).into_iter().collect();
        programs.sort_unstable_by_key(|(_, id)| *id);
        programs
            .into_iter()
            .for_each(|(key, id)| self.program(&key, id));
        self.comment(1, holder, " end");
        self.line(0, &format!("end{keyword}"));
    }

    fn definitions(&mut self, holder: Holder) {
        let db = &self.world.db;
        for property in db
            .definitions(holder)
            .into_iter()
            .flat_map(|own| own.properties_in_order())
            .map(|id| db.property(id))
        {
            self.comment(1, holder, &format!("{DEFINITION}{}", property.name));
            let (private, types) = (
                if property.private { "private " } else { "" },
                property.types(),
            );
            let default = if property.default == types.empty_value() {
                String::new()
            } else {
                format!(" = {}", self.literal(&property.default))
            };
            self.line(
                1,
                &format!(
                    "{private}{} {}{default}",
                    types.names().collect::<String>(),
                    property.name
                ),
            );
        }
    }

    fn values(&mut self, holder: Holder, keyword: &str) {
        let (world, db) = (self.world, &self.world.db);
        let has_own_owner = keyword != "player"
            && world.field(holder, ACCESS) != Some("published".into())
            && db.owner_of(holder) != self.owner;
        let attributes = Attribute::NAMES
            .into_iter()
            .filter(|(_, attribute)| match attribute {
                Attribute::Class | Attribute::Location | Attribute::Flag(Flag::Player) => false,
                Attribute::Owner => has_own_owner && self.part.is_none(),
                _ => true,
            });
        let mut names: Vec<_> = attributes.map(|(name, _)| name).collect();
        let properties = db
            .own_values(holder)
            .iter()
            .filter_map(|(id, _)| db.find_property(*id));
        names.extend(
            properties
                .map(|property| property.name.as_str())
                .collect::<BTreeSet<_>>(),
        );
        for (name, value) in names
            .into_iter()
            .filter_map(|name| Some((name, world.field(holder, name)?)))
        {
            self.comment(1, holder, name);
            let literal = self.literal(&value);
            self.line(1, &format!("{name} = {literal}"));
        }
        for name in [HOME, FEATURES] {
            let Some(value) = world.field(holder, name) else {
                continue;
            };
            self.comment(1, holder, name);
            let objects = value
                .items()
                .unwrap_or(std::slice::from_ref(&value))
                .iter()
                .filter_map(|item| item.object().ok());
            self.setting(1, name.trim(), objects.map(Holder::Object));
        }
    }

    /// ` by @someone`, unless it is the holder's owner.
    fn by(&mut self, holder: Holder, author: ObjectId) -> String {
        if self.part.is_some() || author == self.world.db.owner_of(holder) {
            return String::new();
        }
        // An author who has gone had no rights left, and the void has none.
        format!(
            " by {}",
            self.name(Holder::Object(
                if self.is_in_reach(Holder::Object(author)) {
                    author
                } else {
                    ObjectId::VOID
                }
            ))
        )
    }

    fn timers(&mut self, holder: Holder) {
        let Holder::Object(object) = holder else {
            return;
        };
        let mut timers: Vec<_> = self
            .world
            .db
            .timers_on(object)
            .map(|(_, timer)| timer)
            .collect();
        // One that can only fail would not load.
        timers.retain(|timer| {
            (self.world)
                .callable_function(timer.rights, object, &timer.function, timer.arguments.len())
                .is_ok()
        });
        timers.sort_by_key(|timer| &timer.function);
        for same in timers.chunk_by(|a, b| a.function == b.function) {
            self.comment(1, holder, &format!("{TIMERS}{}", same[0].function));
            for timer in same {
                let arguments: Vec<_> = timer
                    .arguments
                    .iter()
                    .map(|argument| self.literal(argument))
                    .collect();
                let by = self.by(holder, timer.rights);
                self.line(
                    1,
                    &format!(
                        "after {} {}({}){by}",
                        timer.delay as f64 / 1000.0,
                        timer.function,
                        arguments.join(", ")
                    ),
                );
            }
        }
    }

    fn program(&mut self, key: &str, id: ProgramId) {
        let (world, program) = (self.world, self.world.db.program(id));
        let header = &program.header;
        let keyword = match header {
            Header::Function(_) => "function",
            Header::Verb(verb) => {
                for spec in [verb.dobj, verb.iobj] {
                    match spec {
                        Spec::Class(class) if world.db.find_class(class).is_none() => {
                            self.warnings.insert(format!(
                                "{} takes a class that has been removed, and is left out",
                                world.program_spelling(id)
                            ));
                            return;
                        }
                        Spec::Class(class) => self.note_reference(Holder::Class(class)),
                        _ => {}
                    }
                }
                "verb"
            }
        };
        self.line(0, "");
        self.comment(1, program.holder, key);
        let by = self.by(program.holder, program.version.author);
        let mut unchecked = "";
        let source = world.exported_source(self.area, program, &mut |line, reliance| match reliance {
            Reliance::Names(holder) => self.note_reference(holder),
            Reliance::PlainNumber if self.part.is_some() => {
                let place = world.program_spelling(id);
                self.warnings.insert(format!("{place}, line {line}: a plain number is used as an object, and will mean something else in another world"));
            }
            Reliance::PlainNumber => {}
            Reliance::Stale => {
                unchecked = "unchecked ";
                let place = world.program_spelling(id);
                self.warnings.insert(format!("{place}, line {line}: this names something that has gone or changed, so it is marked `unchecked`"));
            }
        });
        self.line(
            1,
            &format!("{unchecked}{}{by}", world.heading(header, program.private)),
        );
        source.lines().for_each(|line| self.line(2, line));
        self.line(1, &format!("end{keyword}"));
    }
}
