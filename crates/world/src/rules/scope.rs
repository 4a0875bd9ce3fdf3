//! What the checker is told about the world, and how names in source are bound.

use compact_str::{CompactString, format_compact};
use oxlair_diagnostic::{Diagnostic, Span, nearest};
use oxlair_lang::builtins::Signature;
use oxlair_lang::{
    Context, Holder, Lookup, MemberKind, Meter, ObjectId, Reference, Scope, Unresolved, Value,
};

use super::BUILTINS;
use crate::World;
use crate::db::{Bindings, Header, Spec};
use crate::play::Match;

/// Binding each one searches everything near the programmer.
const MAX_HANDLES: usize = 32;
/// With a mistyped one, for a suggestion.
const MAX_KEYS_COMPARED: usize = 1000;

/// How a reference is spelled in [`Bindings`], or the number that it already is.
fn binding_name(reference: &Reference) -> Result<CompactString, Holder> {
    match reference {
        Reference::Object(object) => Err(Holder::Object(*object)),
        Reference::Class(class) => Err(Holder::Class(*class)),
        Reference::Handle(handle) => Ok(handle.clone()),
        Reference::Key(key) => Ok(format_compact!("@{key}")),
        Reference::ClassName(name) => Ok(format_compact!("&{name}")),
    }
}

fn unresolved<T>(message: String, hint: Option<String>) -> Result<T, Unresolved> {
    Err(Unresolved { message, hint })
}

/// For a program that was checked when it was written. Whatever has gone since fails when it is used.
pub(crate) struct StoredScope<'a>(pub &'a Bindings);

impl Scope for StoredScope<'_> {
    fn builtins(&self) -> &'static [Signature] {
        BUILTINS.signatures
    }

    fn resolve(&mut self, reference: &Reference) -> Result<Holder, Unresolved> {
        match binding_name(reference) {
            Ok(name) => self.0.get(&name).map_or_else(
                || unresolved(format!("`{name}` is bound to nothing"), None),
                |bound| Ok(*bound),
            ),
            Err(numbered) => Ok(numbered),
        }
    }

    fn holder_of(&self, _: Context) -> Option<Holder> {
        None
    }

    fn look_up(&self, _: Holder, _: MemberKind, _: &str) -> Lookup {
        Lookup::Unchecked
    }
}

/// Where the names in a piece of source are looked for.
#[derive(Clone, Copy)]
pub(crate) enum Names<'a> {
    /// Near this player, or else as the program's earlier version bound them.
    Near(ObjectId, Option<&'a Bindings>),
    /// By key, in this area unless they name another.
    InArea(&'a str),
    /// As they were bound before.
    Stored(&'a Bindings),
}

pub(crate) struct WorldScope<'a> {
    world: &'a World,
    names: Names<'a>,
    /// `$this`, `$dobj` and `$iobj`, as far as they are known.
    known: [Option<Holder>; 3],
    pub bindings: Bindings,
    /// Leaves every property and function until the program runs.
    pub unchecked: bool,
}

impl World {
    /// The value that a stretch of `text` spells, at the transaction's expense.
    pub(crate) fn constant(
        &mut self,
        text: &str,
        span: Span,
        names: Names,
    ) -> Result<Value, Vec<Diagnostic>> {
        let mut meter = std::mem::take(&mut self.meter);
        let value =
            oxlair_lang::constant(text, span, &mut WorldScope::new(self, names), &mut meter);
        self.meter = meter;
        value
    }
}

impl<'a> WorldScope<'a> {
    pub fn new(world: &'a World, names: Names<'a>) -> Self {
        Self {
            world,
            names,
            known: [None; 3],
            bindings: Bindings::new(),
            unchecked: false,
        }
    }

    pub fn on(mut self, holder: Holder, header: Option<&Header>) -> Self {
        let known = |spec| match spec {
            Spec::This => Some(holder),
            Spec::Class(class) => Some(Holder::Class(class)),
            _ => None,
        };
        self.known = match header {
            Some(Header::Verb(verb)) => [Some(holder), known(verb.dobj), known(verb.iobj)],
            _ => [Some(holder), None, None],
        };
        self
    }

    fn find(&self, reference: &Reference) -> Result<Holder, Unresolved> {
        let db = &self.world.db;
        match (reference, self.names) {
            (_, Names::Stored(bindings)) => StoredScope(bindings).resolve(reference),
            (Reference::Object(object), _) if db.exists(*object) => Ok(Holder::Object(*object)),
            (Reference::Object(object), _) => {
                unresolved(format!("there is no object {object}"), None)
            }
            (Reference::Class(class), _) if db.find_class(*class).is_some() => {
                Ok(Holder::Class(*class))
            }
            (Reference::Class(class), _) => unresolved(format!("there is no class {class}"), None),
            (Reference::ClassName(name), _) => {
                db.class_named(name)
                    .map(Holder::Class)
                    .ok_or_else(|| Unresolved {
                        message: format!("there is no class `&{name}`"),
                        hint: nearest(name, db.classes().map(|(_, class)| &class.name))
                            .map(|near| format!("did you mean `&{near}`?")),
                    })
            }
            (Reference::Key(key), _) => self.find_key(key),
            (Reference::Handle(handle), Names::InArea(_)) => unresolved(
                format!("there is no variable `{handle}`"),
                Some(format!(
                    "in an area file an object is named by its key, as in `@{handle}`"
                )),
            ),
            (Reference::Handle(handle), Names::Near(player, earlier)) => {
                self.find_handle(handle, player, earlier)
            }
        }
    }

    fn find_key(&self, key: &str) -> Result<Holder, Unresolved> {
        let own = match self.names {
            Names::InArea(area) => area,
            _ => "",
        };
        let (area, name) = key.split_once("::").unwrap_or((own, key));
        let db = &self.world.db;
        if let Some(object) = self.world.object_by_key(&format!("{area}::{name}")) {
            return Ok(Holder::Object(object));
        }
        let has_it = |other: &&str| db.keyed(&format!("{other}::{name}")).is_some();
        let elsewhere = db.keyed_areas().filter(has_it).min();
        let meant = elsewhere.map(|area| format!("{area}::{name}")).or_else(|| {
            let mut known: Vec<_> = db
                .keys_in(area)
                .map(|(key, _)| key)
                .take(MAX_KEYS_COMPARED)
                .collect();
            known.sort_unstable();
            Some(format!(
                "{}{}",
                &key[..key.len() - name.len()],
                nearest(name, known)?
            ))
        });
        let hint = meant.map(|near| format!("did you mean `@{near}`?"));
        unresolved(format!("no object has the key `@{key}`"), hint)
    }

    fn find_handle(
        &self,
        handle: &str,
        player: ObjectId,
        earlier: Option<&Bindings>,
    ) -> Result<Holder, Unresolved> {
        if self
            .bindings
            .keys()
            .filter(|name| !name.starts_with(['@', '&']))
            .count()
            == MAX_HANDLES
        {
            let message =
                format!("a program cannot name more than {MAX_HANDLES} objects by handle");
            return unresolved(message, Some("use their #numbers".into()));
        }
        let db = &self.world.db;
        let earlier = earlier
            .and_then(|bindings| bindings.get(handle))
            .filter(|bound| db.holder_exists(**bound));
        match (
            self.world
                .match_phrase(player, handle, &mut Meter::unlimited()),
            earlier,
        ) {
            (Match::Found(object), _) => Ok(Holder::Object(object)),
            (_, Some(bound)) => Ok(*bound),
            (Match::Ambiguous(objects), None) => {
                let choices: Vec<_> = objects
                    .iter()
                    .take(5)
                    .map(|&object| db.label(object))
                    .collect();
                unresolved(
                    format!("`{handle}` could mean several things here"),
                    Some(format!("use a number: {}", choices.join(", "))),
                )
            }
            _ => unresolved(
                format!("`{handle}` is not a variable, or anything near you"),
                Some("text goes in double quotes, and a far object is named by its #number".into()),
            ),
        }
    }
}

impl Scope for WorldScope<'_> {
    fn builtins(&self) -> &'static [Signature] {
        BUILTINS.signatures
    }

    fn resolve(&mut self, reference: &Reference) -> Result<Holder, Unresolved> {
        let Ok(name) = binding_name(reference) else {
            return self.find(reference);
        };
        if let Some(bound) = self.bindings.get(&name) {
            return Ok(*bound);
        }
        let found = self.find(reference)?;
        self.bindings.insert(name, found);
        Ok(found)
    }

    fn holder_of(&self, which: Context) -> Option<Holder> {
        match which {
            Context::This => self.known[0],
            Context::Dobj => self.known[1],
            Context::Iobj => self.known[2],
            _ => None,
        }
    }

    fn look_up(&self, holder: Holder, kind: MemberKind, name: &str) -> Lookup {
        let db = &self.world.db;
        if self.unchecked || !db.holder_exists(holder) {
            return Lookup::Unchecked;
        }
        let found = match kind {
            MemberKind::Property => db
                .property_named(holder, name)
                .map(|id| Lookup::Property(db.property(id).types())),
            MemberKind::Program => match db.function_named(holder, name) {
                Some(id) => Some(Lookup::Function {
                    parameters: db.program(id).parameters().len(),
                }),
                None => db
                    .verbs_named(holder, name)
                    .next()
                    .map(|_| Lookup::Unchecked),
            },
        };
        match found {
            Some(found) => found,
            None => Lookup::Missing {
                holder: db.spelling(holder),
                known: match kind {
                    MemberKind::Property => self.world.property_names(holder),
                    MemberKind::Program => {
                        let programs = db
                            .inherited(holder)
                            .flat_map(|definitions| &definitions.programs);
                        programs
                            .map(|&id| db.program(id).name().to_owned())
                            .collect()
                    }
                },
            },
        }
    }
}
