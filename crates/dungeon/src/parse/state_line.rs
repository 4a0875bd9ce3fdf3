//! State lines: a room's variables and their parallel lists.

use oxlair_story::count;

use super::phrase::Setting;
use super::{Binding, Parsed, Parser, Traits, Varies};
use crate::directive::Builtin;
use crate::evaluate::fail;
use crate::program::{Expr, Item, List, Set, SetId, Value, Values};
use crate::scan::{At, is_name, name_end, split_outside_brackets};
use crate::sets::make_room;

/// The first member, if each of the others is one more than the one before.
fn counts_from(members: &[Value]) -> Option<i64> {
    let &Value::Number(first) = members.first()? else {
        return None;
    };
    let counted = (first..=i64::MAX).map(Value::Number).take(members.len());
    counted.eq(members.iter().copied()).then_some(first)
}

impl<'a> Parser<'a> {
    /// Binds the variables, and gives the number of rows unless something was wrong.
    pub(super) fn state_lines(&mut self, lines: &[At]) -> Option<u32> {
        let text = self.text;
        let lists = lines
            .iter()
            .flat_map(|&line| split_outside_brackets(&text[line], b';'));
        let mut lists: Vec<&str> = lists.filter(|list| !list.is_empty()).collect();
        // The other lists may use the open variable wherever it stands on the line.
        lists.sort_by_key(|list| {
            list.split_once('=')
                .is_none_or(|(_, values)| values.trim() != "?")
        });
        let mut first: Option<(At, usize)> = None;
        let mut is_sound = true;
        for list in lists {
            let at = At::of(list, text);
            let length = self.list(list).and_then(|length| match (first, length) {
                (Some((other, expected)), Some(length)) if length != expected => fail(
                    (at.error(format!("this list has {}, but the first has {expected}", count(length, "value"))))
                        .note(other.span(), count(expected, "value"))
                        .hint("lists on a state line are walked side by side, so they must be equally long"),
                ),
                _ => Ok(length),
            });
            match self.reported(length) {
                Some(length) => first = first.or(length.map(|length| (at, length))),
                None => is_sound = false,
            }
        }
        if let Some((at, 0)) = first {
            self.complain(at.warning("this list is empty, so the room does not exist"));
        }
        is_sound.then_some(first.map_or(1, |(_, length)| length as u32))
    }

    /// Gives the list's length, or `None` if it fits any number of rows.
    fn list(&mut self, list: &'a str) -> Parsed<Option<usize>> {
        let parts = list
            .split_once('=')
            .map(|(name, values)| (name.trim(), values.trim()));
        let Some((name, values)) =
            parts.filter(|(name, values)| is_name(name) && !values.is_empty())
        else {
            return fail(
                At::of(list, self.text)
                    .error("expected a variable and its values, as in `X=%Dry,%Wet`"),
            );
        };
        let name_at = At::of(name, self.text);
        if self.variables.contains_key(name) {
            return fail(name_at.error(format!("this room has two variables named `{name}`")));
        }
        self.traits = Traits::default();
        let (parsed, mut traits) =
            self.tracking(|parser| parser.values(At::of(values, parser.text)));
        let (values, length) = match parsed {
            Ok((values, length)) => (values, Ok(length)),
            Err(failure) => (Values::Listed(Vec::new()), Err(failure)),
        };
        let is_number = match &values {
            Values::CountingFrom(_) => true,
            Values::Listed(items) => items
                .iter()
                .all(|item| matches!(item, Item::Known(Value::Number(_)))),
            Values::Any | Values::Each(_) => false,
        };
        if traits.varies == Varies::Never {
            traits.terms = 0;
        }
        traits.varies = traits.varies.max(Varies::ByRow);
        let list = self.program.lists.len() as u32;
        self.program.lists.push(List {
            name: name_at,
            values,
            holds_states: traits.is_state,
        });
        self.variables.insert(
            name,
            Binding {
                list,
                traits,
                is_number,
            },
        );
        length
    }

    fn values(&mut self, at: At) -> Parsed<(Values, Option<usize>)> {
        let text = self.text;
        if &text[at] == "?" {
            return self.open_values(at);
        }
        let (mut sets, mut items) = (Vec::new(), Vec::new());
        let (mut has_words, mut heaviest) = (false, 0);
        let written: Vec<&str> = split_outside_brackets(&text[at], b',').collect();
        for item in &written {
            let at = At::of(item, text);
            if !self.may_go_on(at.start as usize) {
                return Err(None);
            }
            self.traits.terms = 0;
            let is_word = self.is_word(item);
            has_words |= is_word;
            let (set, traits) = self.tracking(|parser| {
                if is_word {
                    parser.word(at)
                } else {
                    parser.whole_set(at)
                }
            });
            let set = set?;
            sets.push(set);
            heaviest = heaviest.max(traits.terms);
            if traits.varies != Varies::Never {
                let only = match self.program.sets[set as usize] {
                    Set::One(value) => value,
                    _ => self.add(Expr::List(set), at),
                };
                items.push(Item::Computed(only));
                continue;
            }
            let is_alone = written.len() == 1 && !is_word;
            if let (&Set::Range(first, last), true) = (&self.program.sets[set as usize], is_alone) {
                let (first, length) = self.scope().range(first, last)?;
                self.remember_list(set, traits);
                return Ok((Values::CountingFrom(first), Some(length)));
            }
            let members = self.scope().members(set, at)?;
            if let Some(first) = counts_from(&members).filter(|_| is_alone) {
                self.remember_list(set, traits);
                return Ok((Values::CountingFrom(first), Some(members.len())));
            }
            make_room(&mut items, members.len(), at)?;
            items.extend(members.into_iter().map(Item::Known));
        }
        self.traits.terms = heaviest;
        if !has_words {
            let whole = self.joined(sets);
            self.remember_list(whole, self.traits);
        }
        Ok(match items[..] {
            [Item::Computed(value)] => (Values::Each(value), None),
            _ => {
                let length = items.len();
                (Values::Listed(items), Some(length))
            }
        })
    }

    fn open_values(&mut self, at: At) -> Parsed<(Values, Option<usize>)> {
        if self.program.lists.len() as u32 > self.first_list {
            return fail(at.error("a room can have only one `?`"));
        }
        self.traits = Traits {
            varies: Varies::ByState,
            is_state: true,
            terms: 0,
        };
        let current = self.add(Expr::CurrentState, at);
        let set = self.add_set(Set::One(current));
        self.remember_list(set, self.traits);
        Ok((Values::Any, None))
    }

    /// Whether an item is to be taken as it is written. `07` is, so that it keeps its zero.
    fn is_word(&self, item: &str) -> bool {
        let first_name = &item[..name_end(item, 0).unwrap_or(0)];
        let starts_as_number =
            item.starts_with(|first: char| first.is_ascii_digit() || first == '-');
        !(item.is_empty()
            || item.starts_with(['[', '(', '*', '%'])
            || Builtin::named(first_name).is_some()
            || self.variables.contains_key(item)
            || (starts_as_number && item.contains(".."))
            || item
                .parse::<i64>()
                .is_ok_and(|number| number.to_string() == item))
    }

    /// A word may hold states and built-in macros, as `Hall-%Wet` does.
    fn word(&mut self, at: At) -> Parsed<SetId> {
        let variables = std::mem::take(&mut self.variables);
        let outer = self.traits;
        let phrase = self.phrase(&[at], Setting::Name).phrase;
        (self.variables, self.traits) = (variables, outer);
        let mut word = String::new();
        self.scope().write(phrase, &mut word)?;
        let word = self.program.word(&word);
        let value = self.add(Expr::Word(word), at);
        Ok(self.add_set(Set::One(value)))
    }
}
