//! Reading `#state`, `#item` and `#attribute`.

use oxlair_diagnostic::Diagnostic;
use oxlair_story::grouped;
use rustc_hash::FxHashMap;

use crate::complaints::Complaints;
use crate::directive::{Directive, STATE_FUNCTIONS};
use crate::limits::MAX_STATE_ENTRIES;
use crate::outline::{Mark, MarkKind};
use crate::scan::{At, is_name, line_end};
use crate::states::{BlurbId, Declared, Entry, States, Tag, TagId};

/// Holds the place of an entry until its state is built, so that the others do not move.
const REMOVED: Entry = Entry {
    tag: None,
    blurb: None,
};

pub fn declare_states(text: &str, marks: &[Mark], complaints: &mut Complaints) -> States {
    let mut declarer = Declarer {
        text,
        states: States::default(),
        blurb_ids: FxHashMap::default(),
        latest_blurbs: FxHashMap::default(),
        positions: Vec::new(),
        complaints,
    };
    let is_state = |mark: &&Mark| mark.kind == MarkKind::Directive(Directive::State);
    let (mut written, states) = (Vec::new(), marks.iter().filter(is_state).count());
    let _ = written
        .try_reserve(states)
        .and(declarer.states.numbers.try_reserve(states));
    for mark in marks {
        if declarer.complaints.is_out_of_memory(mark.whole.span()) {
            return States::default();
        }
        match mark.kind {
            MarkKind::Directive(Directive::State) => written.extend(declarer.state(mark)),
            MarkKind::Directive(Directive::Item) => declarer.lone_tag(mark, true),
            MarkKind::Directive(Directive::Attribute) => declarer.lone_tag(mark, false),
            _ => {}
        }
    }
    declarer.number(&written);
    let declared = declarer.resolve(&written);
    declarer.states.set_declared(declared);
    declarer.states
}

/// A `#state` block before its base is known.
struct Written<'a> {
    name: &'a str,
    base: Option<&'a str>,
    /// `Some(None)` clears the base's header.
    header: Option<Option<BlurbId>>,
    changes: Vec<Change<'a>>,
}

enum Change<'a> {
    Add(Entry),
    /// An item whose text, if it has any, is further down the source.
    AddByTag(&'a str),
    /// A tag if there is one of this name, and otherwise an item's text.
    AddTagOrText(&'a str),
    Remove(&'a str),
}

struct Declarer<'a, 'c> {
    text: &'a str,
    states: States,
    blurb_ids: FxHashMap<Vec<&'a str>, BlurbId>,
    latest_blurbs: FxHashMap<TagId, BlurbId>,
    /// Where each tag was last put in a list of entries, which need not be the present list.
    positions: Vec<u32>,
    complaints: &'c mut Complaints,
}

/// The tag and the text of an item, unless its first `|` belongs to a link or a template.
fn split_item(item: &str) -> Option<(&str, &str)> {
    let (tag, text) = item.split_once('|')?;
    (!tag.contains("[[") && !tag.contains("{{")).then(|| (tag.trim(), text.trim()))
}

/// The state and its base in `(%Name,%Base)`.
fn names_in(head: &str) -> Option<(&str, Option<&str>)> {
    let list = head.trim_end().strip_circumfix('(', ')')?;
    let (name, base) = list
        .split_once(',')
        .map_or((list, None), |(name, base)| (name, Some(base.trim())));
    let is_a_state = |name: &str| name.starts_with('%') && is_name(name);
    (is_a_state(name.trim()) && base.is_none_or(is_a_state)).then_some((name.trim(), base))
}

impl<'a> Declarer<'a, '_> {
    fn error(&self, part: &str, message: impl Into<String>) -> Diagnostic {
        At::of(part, self.text).error(message)
    }

    fn blurb(&mut self, lines: Vec<&'a str>) -> BlurbId {
        let blurbs = &mut self.states.blurbs;
        *self.blurb_ids.entry(lines).or_insert_with_key(|lines| {
            blurbs.push(lines.iter().map(|line| At::of(line, self.text)).collect());
            blurbs.len() as u32 - 1
        })
    }

    fn tag(&mut self, name: &str) -> TagId {
        let tags = &mut self.states.tags;
        *self.states.tag_ids.entry(name.into()).or_insert_with(|| {
            tags.push(Tag {
                name: name.into(),
                blurb: None,
                bit: 0,
                holders: 0,
            });
            tags.len() as u32 - 1
        })
    }

    fn item(&mut self, tag: &str, text: &'a str) -> Entry {
        let blurb = self.blurb(vec![text]);
        let tag = (!tag.is_empty()).then(|| self.tag(tag));
        if let Some(tag) = tag {
            self.states.tags[tag as usize].blurb.get_or_insert(blurb);
            self.latest_blurbs.insert(tag, blurb);
        }
        Entry {
            tag,
            blurb: Some(blurb),
        }
    }

    fn lone_tag(&mut self, mark: &Mark, is_item: bool) {
        let argument = &self.text[mark.argument];
        let (tag, text) = split_item(argument).unwrap_or((argument, ""));
        if tag.is_empty() || tag.contains([',', '(', ')']) || (is_item && text.is_empty()) {
            let form = match is_item {
                true => "`#item Tag|what the inventory shows`",
                false => "`#attribute Tag`",
            };
            self.complaints
                .push(mark.line(self.text).error(format!("expected {form}")));
        }
        match is_item && !text.is_empty() {
            true => drop(self.item(tag, text)),
            false => drop(self.tag(tag)),
        }
    }

    fn state(&mut self, mark: &Mark) -> Option<Written<'a>> {
        let block = &self.text[mark.argument];
        let (head, body) = block.split_at(line_end(block, 0));
        let Some((name, base)) = names_in(head) else {
            let message = "expected `#state(%Name)` or `#state(%Name,%Base)`";
            self.complaints.push(mark.line(self.text).error(message));
            return None;
        };
        if STATE_FUNCTIONS.contains(&name) {
            let message = format!("`{name}` is a function, so it cannot name a state");
            self.complaints.push(self.error(name, message));
            return None;
        }
        let mut state = Written {
            name,
            base,
            header: None,
            changes: Vec::new(),
        };
        self.state_body(body, &mut state);
        Some(state)
    }

    /// In a loop of its own, so that the table's cache misses overlap.
    fn number(&mut self, written: &[Written]) {
        let names = Vec::from_iter(written.iter().map(|state| state.name.into()));
        for (number, name) in (0..).zip(names) {
            let first = *self.states.numbers.entry(name).or_insert(number);
            if first != number {
                let [first, name] = [first, number].map(|number| written[number as usize].name);
                let error = self.error(name, format!("two states are named `{name}`"));
                self.complaints
                    .push(error.note(At::of(first, self.text).span(), "the first is here"));
            }
        }
    }

    fn state_body(&mut self, body: &'a str, state: &mut Written<'a>) {
        let mut header: Option<Vec<&str>> = None;
        let mut in_header = false;
        for line in body.trim_ascii().lines().map(str::trim) {
            if self
                .complaints
                .is_out_of_memory(At::of(line, self.text).span())
            {
                return;
            }
            match line.split_once(':') {
                Some(("h", first)) => (header, in_header) = (Some(vec![first.trim_start()]), true),
                Some((sign @ ("+" | "+a" | "-" | "-a"), item)) => {
                    in_header = false;
                    state.changes.extend(self.change(line, sign, item.trim()));
                }
                _ if Directive::of(line).is_some() => {
                    self.complaints
                        .push(self.error(line, "a directive cannot go inside a state"));
                }
                _ if in_header => header.iter_mut().for_each(|header| header.push(line)),
                _ if line.is_empty() => {}
                _ => {
                    let message =
                        "expected `h:`, `+:`, `+a:`, `-:` or `-a:` at the start of this line";
                    self.complaints.push(self.error(line, message));
                }
            }
        }
        state.header = header.map(|lines| {
            let first = lines.iter().position(|line| !line.is_empty())?;
            let last = lines.iter().rposition(|line| !line.is_empty())?;
            Some(self.blurb(lines[first..=last].to_vec()))
        });
    }

    fn change(&mut self, line: &str, sign: &str, item: &'a str) -> Option<Change<'a>> {
        let parts = split_item(item);
        let (tag, text) = parts.unwrap_or((item, ""));
        if tag.is_empty() && (text.is_empty() || sign == "+a") {
            self.complaints
                .push(self.error(line, "this line needs a tag before its `|`"));
            return None;
        }
        let known = self.states.tag_ids.get(tag).copied();
        let reused = known.and_then(|tag| self.latest_blurbs.get(&tag).copied());
        Some(match sign {
            "-" | "-a" => Change::Remove(if tag.is_empty() { text } else { tag }),
            "+a" => Change::Add(Entry {
                tag: Some(self.tag(tag)),
                blurb: None,
            }),
            _ if !text.is_empty() => Change::Add(self.item(tag, text)),
            _ if reused.is_some() => Change::Add(Entry {
                tag: known,
                blurb: reused,
            }),
            _ if parts.is_some() => Change::AddByTag(tag),
            _ => Change::AddTagOrText(item),
        })
    }

    /// Builds each state after its base, wherever that is defined.
    fn resolve(&mut self, written: &[Written<'a>]) -> Vec<Declared> {
        let mut bases: Vec<Option<usize>> =
            written.iter().map(|state| self.base_of(state)).collect();
        let mut declared: Vec<Option<Declared>> = vec![None; written.len()];
        let mut waiting = vec![false; written.len()];
        let (mut entries, mut chain) = (0, Vec::<usize>::new());
        for first in 0..written.len() {
            chain.clear();
            let mut next = Some(first);
            while let Some(number) = next.filter(|&number| declared[number].is_none()) {
                if std::mem::replace(&mut waiting[number], true) {
                    let cycle = chain
                        .iter()
                        .skip_while(|&&other| other != number)
                        .chain([&number]);
                    let names: Vec<&str> = cycle.map(|&other| written[other].name).collect();
                    let message =
                        format!("`{}` is based on itself: {}", names[0], names.join(" -> "));
                    self.complaints.push(self.error(names[0], message));
                    chain
                        .last()
                        .into_iter()
                        .for_each(|&last| bases[last] = None);
                    break;
                }
                chain.push(number);
                next = bases[number];
            }
            for &number in chain.iter().rev() {
                let state = self.build(
                    &written[number],
                    bases[number].and_then(|base| declared[base].as_ref()),
                );
                entries += state.entries.len();
                self.complaints.meter.add(size_of_val(&*state.entries));
                if (self.complaints)
                    .is_out_of_memory(At::of(written[number].name, self.text).span())
                {
                    return Vec::new();
                }
                if entries > MAX_STATE_ENTRIES {
                    let limit = grouped(MAX_STATE_ENTRIES);
                    let message =
                        format!("the states together hold more than {limit} items and attributes");
                    self.complaints
                        .push(self.error(written[number].name, message));
                    self.complaints.too_large = true;
                    return Vec::new();
                }
                declared[number] = Some(state);
            }
        }
        declared
            .into_iter()
            .map(Option::unwrap_or_default)
            .collect()
    }

    fn base_of(&mut self, state: &Written) -> Option<usize> {
        let name = state.base?;
        let number = self.states.numbers.get(name).map(|&number| number as usize);
        if number.is_none() && !self.complaints.is_full() {
            self.complaints
                .push(self.states.unknown_state(name, At::of(name, self.text)));
        }
        number
    }

    fn build(&mut self, state: &Written<'a>, base: Option<&Declared>) -> Declared {
        let mut entries = base.map_or(Vec::new(), |base| base.entries.clone());
        self.positions.resize(self.states.tags.len(), 0);
        for (position, entry) in (0..).zip(&entries) {
            entry
                .tag
                .into_iter()
                .for_each(|tag| self.positions[tag as usize] = position);
        }
        for change in &state.changes {
            let (Change::AddByTag(name) | Change::AddTagOrText(name) | Change::Remove(name)) =
                *change
            else {
                if let Change::Add(entry) = *change {
                    self.add(&mut entries, entry);
                }
                continue;
            };
            let tag = self.states.tag_ids.get(name).copied();
            let blurb = tag.and_then(|tag| self.states.tags[tag as usize].blurb);
            match (change, tag) {
                (Change::Remove(_), Some(tag)) => self
                    .entry(&mut entries, tag)
                    .into_iter()
                    .for_each(|entry| *entry = REMOVED),
                (_, Some(_)) => self.add(&mut entries, Entry { tag, blurb }),
                (Change::AddTagOrText(_), None) => entries.push(self.item("", name)),
                (Change::Remove(_), None) if self.blurb_ids.contains_key(&vec![name]) => {
                    let blurb = Some(self.blurb(vec![name]));
                    entries
                        .iter_mut()
                        .filter(|entry| entry.blurb == blurb)
                        .for_each(|entry| *entry = REMOVED);
                }
                (_, None) if self.complaints.is_full() => {}
                (_, None) => self
                    .complaints
                    .push(self.states.unknown_tag(name, At::of(name, self.text))),
            }
        }
        let header = state.header.unwrap_or(base.and_then(|base| base.header));
        entries.retain(|&entry| entry != REMOVED);
        entries.shrink_to_fit();
        Declared::new(state.name, header, entries)
    }

    fn entry<'e>(&self, entries: &'e mut [Entry], tag: TagId) -> Option<&'e mut Entry> {
        (entries.get_mut(self.positions[tag as usize] as usize))
            .filter(|entry| entry.tag == Some(tag))
    }

    /// A tag that is already there keeps its place in the list.
    fn add(&mut self, entries: &mut Vec<Entry>, entry: Entry) {
        if let Some(tag) = entry.tag {
            if let Some(old) = self.entry(entries, tag) {
                return *old = entry;
            }
            self.positions[tag as usize] = entries.len() as u32;
        }
        entries.push(entry);
    }
}
