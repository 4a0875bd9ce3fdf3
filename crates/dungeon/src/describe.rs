//! States and rooms in the author's words, for messages. A derived state's number never shows.

use std::borrow::Cow;

use oxlair_diagnostic::{Diagnostic, Span};
use oxlair_story::Fact;

use crate::directory::INVENTORY_PREFIX;
use crate::evaluate::{Outcome, Scope};
use crate::macros::in_occurrence;
use crate::program::{Form, Link, Part, Phrase, UNSHARED, Value, Values};
use crate::scan::{At, EXPANDED};
use crate::states::{State, States};

impl States {
    pub fn unknown_state(&self, name: &str, at: At) -> Diagnostic {
        let mut known: Vec<_> = self.numbers.keys().collect();
        known.sort_unstable();
        at.error(format!("no state is named `{name}`"))
            .suggest(name, known)
    }

    pub fn unknown_tag(&self, name: &str, at: At) -> Diagnostic {
        let error = at.error(format!("no item or attribute has the tag `{name}`"));
        or_hint(
            error.suggest(name, self.tags.iter().map(|tag| &tag.name)),
            format!("declare it with `#item {name}|text` or `#attribute {name}`"),
        )
    }

    pub fn unknown_variable(&self, name: &str, at: At) -> Diagnostic {
        let error = at.error(format!("no `#var` is named `{name}`"));
        or_hint(
            error.suggest(name, self.variables.iter().map(|variable| &variable.name)),
            format!("declare it with a line such as `#var {name} 0..9 = 0`"),
        )
    }

    /// Such as `%Start (with Lamp, without Key, Oil = 2)`.
    pub fn describe(&self, state: State) -> String {
        let changed = self
            .changeable
            .iter()
            .filter(|&&tag| self.is_changed(state, tag));
        let tags = changed.map(|&tag| {
            let preposition = if self.has(state, tag) {
                "with"
            } else {
                "without"
            };
            format!("{preposition} {}", self.tags[tag as usize].name)
        });
        let variables = (self.variables.iter())
            .map(|variable| format!("{} = {}", variable.name, variable.get(state)));
        let details: Vec<String> = tags.chain(variables).collect();
        match (&*self.base(state).name, details.join(", ")) {
            ("", details) if details.is_empty() => "the empty state".to_owned(),
            (base, details) if details.is_empty() => base.to_owned(),
            ("", details) => format!("the state ({details})"),
            (base, details) => format!("{base} ({details})"),
        }
    }

    pub fn facts(&self, state: State) -> Vec<Fact> {
        let fact = |name: &str, value: &str| Fact {
            name: name.to_owned(),
            value: value.to_owned(),
        };
        let base = self.base(state);
        let fixed = (base.entries.iter().filter_map(|entry| entry.tag))
            .filter(|&tag| self.tags[tag as usize].bit == 0);
        let tags = fixed.chain(self.changeable.iter().copied()).map(|tag| {
            fact(
                &self.tags[tag as usize].name,
                if self.has(state, tag) { "yes" } else { "no" },
            )
        });
        let variables = (self.variables.iter())
            .map(|variable| fact(&variable.name, &variable.get(state).to_string()));
        let base = self.has_named_states().then(|| fact("state", &base.name));
        base.into_iter().chain(tags).chain(variables).collect()
    }
}

fn or_hint(diagnostic: Diagnostic, hint: impl Into<String>) -> Diagnostic {
    match diagnostic.hints.is_empty() {
        true => diagnostic.hint(hint),
        false => diagnostic,
    }
}

impl Scope<'_> {
    fn occurrence(&self) -> u32 {
        self.room.map_or(UNSHARED, |room| room.occurrence)
    }

    /// A place in this room, and not in the others of its shape.
    pub fn span(&self, at: At) -> Span {
        in_occurrence(at, self.occurrence())
    }

    /// Puts a diagnostic in this room, wherever it does not say which.
    pub fn claim(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let notes = diagnostic.notes.iter_mut().map(|(span, _)| span);
        for span in notes
            .chain([&mut diagnostic.span])
            .filter(|span| span.file == EXPANDED)
        {
            *span = self.span(At {
                start: span.start,
                end: span.end,
            });
        }
        diagnostic
    }

    pub fn trace(&self, at: At) -> Span {
        self.expansion.trace(self.span(at)).0
    }

    pub fn written(&self, at: At) -> Cow<'_, str> {
        self.expansion.written(at, self.occurrence())
    }
    /// Like [`Scope::write`], but with a derived state as the source spells it.
    pub fn write_for_author(&self, phrase: Phrase, out: &mut String) -> Outcome<()> {
        for part in self.program.parts_of(phrase) {
            match part {
                Part::Show { value, is_state }
                    if (is_state && !self.program.states.has_named_states())
                        || matches!(self.value(value), Ok(Value::Derived(_))) =>
                {
                    out.push_str(&self.written(self.place_of(value)));
                }
                _ => self.write_part(part, out)?,
            }
        }
        Ok(())
    }

    /// A room's name without its states.
    pub fn place(&self, name: Phrase) -> String {
        let mut place = String::new();
        for part in self.program.parts_of(name) {
            if matches!(part, Part::Show { is_state: true, .. }) {
                place.truncate(place.trim_end_matches(['-', '_', ' ']).len());
            } else if self.write_part(part, &mut place).is_err() {
                place.push('?');
            }
        }
        if place.is_empty() && self.write_for_author(name, &mut place).is_err() {
            place.push('?');
        }
        place
    }

    /// The room's variables that do not follow from others, each with its value.
    pub fn bindings(&self, form: &Form) -> impl Iterator<Item = (Fact, Option<State>)> {
        form.lists.clone().filter_map(|id| {
            let list = &self.program.lists[id as usize];
            let value = self
                .variable(id)
                .ok()
                .filter(|_| !matches!(list.values, Values::Each(_)))?;
            let state = self.as_state(value).filter(|_| list.holds_states);
            let value = state.map_or_else(
                || self.shown(value).into_owned(),
                |state| self.program.states.describe(state),
            );
            Some((
                Fact {
                    name: self.text[list.name].to_owned(),
                    value,
                },
                state,
            ))
        })
    }

    /// Such as "`Cellar-1`, where X = %Wet".
    pub fn describe_instance(&self, form: &Form) -> String {
        let mut name = String::new();
        if form.is_open || self.write_for_author(form.name, &mut name).is_err() {
            name = self.place(form.name);
        }
        let bindings: Vec<String> = (self.bindings(form))
            .map(|(fact, _)| format!("{} is {}", fact.name, fact.value))
            .collect();
        match bindings.is_empty() {
            true => format!("`{name}`"),
            false => format!("`{name}`, where {}", bindings.join(" and ")),
        }
    }

    /// `budget` is how many more names may be compared in search of a suggestion.
    pub fn dead_link(&self, link: &Link, budget: &mut usize) -> Diagnostic {
        let mut name = String::new();
        // The link was found to be dead, so its target can be written.
        let _ = self.write_for_author(link.target, &mut name);
        if link.by_number && name.parse::<u32>().is_ok() {
            let error = link
                .at
                .error(format!("no room is known to have the number {name}"));
            return error.hint("name the room, with `.RINDEX(Name)`");
        }
        let error = link.at.error(format!("no room is named `{name}`"));
        let place = self.place(link.target);
        let count = self.directory.instances().min(*budget as u32);
        *budget -= count as usize;
        let instances = (0..count).filter_map(|instance| {
            let other = self.in_instance(instance);
            Some((instance, other, other.form()?))
        });
        let target = self.written(link.at);
        let is_same_room = |(_, other, form): &(u32, Scope, &Form)| {
            other.written(form.name_at) == target || other.place(form.name) == place
        };
        if place != name
            && let Some((_, other, form)) = instances.clone().find(is_same_room)
        {
            let last_state = self
                .program
                .parts_of(link.target)
                .filter_map(|part| match part {
                    Part::Show {
                        value,
                        is_state: true,
                    } => self.state(value).ok(),
                    _ => None,
                });
            let state = last_state.last().map_or("that state".into(), |state| {
                self.program.states.describe(state)
            });
            return error
                .note(other.span(form.name_at), format!("this room does not exist in {state}"))
                .hint("add the state to that room's list, or write `X=?` to have it in every state that reaches it");
        }
        let written_state = name
            .strip_prefix(&place)
            .filter(|rest| !rest.is_empty())
            .unwrap_or("-X");
        let names = instances.map(|(instance, _, form)| match form.is_open {
            true => {
                self.directory
                    .name(instance)
                    .trim_end_matches('-')
                    .to_owned()
                    + written_state
            }
            false => self.directory.name(instance).to_owned(),
        });
        let error = error.suggest(&name, names.filter(|other| *other != name));
        match name.starts_with(INVENTORY_PREFIX) {
            true => or_hint(error, "link to an inventory as `01-Inventory-.ILIST(X)`"),
            false => error,
        }
    }
}
