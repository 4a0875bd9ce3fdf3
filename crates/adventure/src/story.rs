//! The adventure as a story.

use std::borrow::Cow;
use std::collections::VecDeque;

use indexmap::IndexSet;
use oxlair_diagnostic::{Diagnostic, Sources};
use oxlair_story::{
    About, Fact, Fault, FaultKind, Links, Role, Story, Text, Unreached, push_number, take_number,
};
use oxlair_world::ObjectId;
use oxlair_world::rehearsal::{Action, Rehearsal, Tempo};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::names::Names;
use crate::origins::Origins;
use crate::prose::{self, Choice, Group};

use crate::outcome::Saying;
use crate::survey::{Detail, Surveyor};

/// A name cannot be decoded, so one from before a restart is looked for among this many pages.
const PAGES_SEARCHED_FOR_A_NAME: usize = 20_000;

/// What writing a page costs against a quota.
const STEPS_PER_BYTE: usize = 4;

pub struct Adventure {
    pub(crate) surveyor: Surveyor,
    title: String,
    origins: Origins,
    pub(crate) names: Names,
    has_searched: bool,
    /// While pauses are allowed, what their lengths were chosen by.
    tempo: Option<Tempo>,
    /// For formats whose links cannot speak. A page then begins with the number of one of these.
    narrations: Option<IndexSet<String, FxBuildHasher>>,
}

impl Adventure {
    pub(crate) fn new(rehearsal: Rehearsal, title: String, origins: Origins) -> Self {
        Self {
            surveyor: Surveyor::new(rehearsal),
            title,
            origins,
            names: Names::default(),
            has_searched: false,
            tempo: None,
            narrations: None,
        }
    }

    /// Takes the page's state in hand, and gives the number of its narration.
    #[inline]
    fn open(&mut self, mut page: &[u8]) -> usize {
        let narration = match self.narrations {
            Some(_) => take_number(&mut page),
            None => 0,
        };
        self.surveyor.open(page);
        narration as usize
    }

    /// The object that the player is in.
    pub fn room(&mut self, page: &[u8]) -> ObjectId {
        self.open(page);
        self.surveyor.place()
    }

    #[inline]
    fn survey(&mut self, detail: Detail, links: &mut Links) -> Role {
        match self.surveyor.won() {
            Some(true) => return Role::Win,
            Some(false) => return Role::Lose,
            None => self.surveyor.survey(detail),
        }
        for &offer in &self.surveyor.offers {
            for &site in &self.surveyor.outcome(offer).faults {
                let kind = FaultKind::Error;
                links.fault(Fault {
                    site: site.into(),
                    kind,
                });
            }
        }
        Role::Room
    }

    /// The offers, in words. This takes other states in hand.
    fn groups(&mut self, look: &Saying) -> Vec<Group> {
        let surveyor = &mut self.surveyor;
        let (mut groups, mut last_about) = (Vec::<Group>::new(), None);
        let mut sayings = Vec::new();
        let has_a_verb_for_waiting = surveyor.offers.iter().any(|&offer| {
    matches!(&surveyor.attempt(offer).action, Action::Type(line) if &**line == Action::Wait.words())
        && !surveyor.outcome(offer).branches.is_empty()
});
        for offer in surveyor.offers.clone() {
            if last_about.replace(offer.about) != Some(offer.about) {
                groups.push(Group {
                    object: offer.about.map(|it| surveyor.name_of(it).to_owned()),
                    is_carried: offer.about.is_some_and(|it| surveyor.is_carried(it)),
                    choices: Vec::new(),
                    remarks: Vec::new(),
                });
            }
            let Some(group) = groups.last_mut() else {
                continue;
            };
            let command = match &surveyor.attempt(offer).action {
                Action::Wait if has_a_verb_for_waiting => "let time pass".to_owned(),
                action => action.words().to_owned(),
            };
            let outcome = surveyor.outcome(offer);
            sayings.extend(outcome.branches.iter().map(|branch| branch.says.clone()));
            if !outcome.branches.is_empty() {
                let ways = (0..outcome.branches.len()).map(|branch| {
                    let mut target = Vec::new();
                    surveyor.follow(offer, branch, &mut target);
                    (target, String::new())
                });
                let ways = ways.collect();
                group.choices.push(Choice { command, ways });
            } else if is_news(&outcome.remark, look) {
                group.remarks.push((command, outcome.remark.clone()));
            }
        }
        groups.retain(|group| !group.choices.is_empty() || !group.remarks.is_empty());
        let choices = groups.iter_mut().flat_map(|group| &mut group.choices);
        for (way, saying) in choices.flat_map(|choice| &mut choice.ways).zip(sayings) {
            self.word_way(way, saying);
        }
        groups
    }

    fn word_way(&mut self, (target, says): &mut (Vec<u8>, String), saying: Saying) {
        // Arriving shows the room, and so does the page that it leads to.
        self.surveyor.open(target);
        let (look, mut lines) = (self.surveyor.look().lines, saying.lines);
        if let Some(at) = lines.windows(look.len().max(1)).rposition(|it| it == look) {
            lines.drain(at..at + look.len());
        }
        *says = lines.join("\n");
        if let Some(narrations) = &mut self.narrations {
            let mut page = Vec::new();
            push_number(
                &mut page,
                narrations.insert_full(std::mem::take(says)).0 as u32,
            );
            page.append(target);
            *target = page;
        }
    }

    fn name_nearest_pages(&mut self) {
        let mut waiting = VecDeque::from([self.start()]);
        let mut found: FxHashSet<_> = waiting.iter().cloned().collect();
        let mut links = Links::default();
        while let Some(page) = waiting.pop_front() {
            self.name(&page, &mut String::new());
            if found.len() < PAGES_SEARCHED_FOR_A_NAME {
                links.clear();
                self.links(&page, &mut links);
                let targets = links.targets().flatten().map(<[u8]>::to_vec);
                waiting.extend(targets.filter(|target| found.insert(target.clone())));
            }
        }
    }
}

/// Whether it says anything that looking round does not.
fn is_news(remark: &Saying, look: &Saying) -> bool {
    !remark.lines.iter().all(|line| look.lines.contains(line))
}

impl Story for Adventure {
    fn about(&self) -> About {
        About {
            language: None,
            title: self.title.clone(),
            author: None,
            // A name follows from what its state holds, so no edit gives it another meaning.
            edition: 1,
            marks_a_win: self.surveyor.rehearsal.marks_a_win(),
        }
    }

    fn sources(&self) -> &Sources {
        &self.origins.sources
    }

    fn start(&mut self) -> Vec<u8> {
        self.narrations.iter().map(|_| 0).collect()
    }

    fn links(&mut self, page: &[u8], links: &mut Links) -> Role {
        self.open(page);
        let role = self.survey(Detail::Links, links);
        if self.narrations.is_some() {
            let groups = self.groups(&Saying::default());
            let choices = groups.iter().flat_map(|group| &group.choices);
            (choices.flat_map(|choice| &choice.ways)).for_each(|(target, _)| links.push(target));
            return role;
        }
        for index in 0..self.surveyor.offers.len() {
            let offer = self.surveyor.offers[index];
            for branch in 0..self.surveyor.outcome(offer).branches.len() {
                links.push_with(|target| self.surveyor.follow(offer, branch, target));
            }
            if let Some(tempo) = self.tempo {
                self.surveyor.follow_pauses(offer, tempo, links);
            }
        }
        role
    }

    fn text(&mut self, page: &[u8], text: &mut Text) {
        if self.is_spent() {
            return;
        }
        let narration = self.open(page);
        let mut look = self.surveyor.look();
        if look.lines.is_empty() {
            look = Saying {
                lines: vec![self.surveyor.name_of(self.surveyor.place()).into()],
                has_title: true,
            };
        }
        self.survey(Detail::Remarks, &mut Links::default());
        let groups = self.groups(&look);
        let narration = self.narrations.as_ref().map_or("", |all| &all[narration]);
        prose::write_page(text, narration, &look, &groups);
        (self.surveyor.rehearsal).charge(STEPS_PER_BYTE * text.characters().len());
    }

    fn name(&mut self, page: &[u8], name: &mut String) {
        let narration = self.open(page) as u64;
        let surveyor = &self.surveyor;
        let digest = surveyor.variables.digest(&surveyor.state);
        let place = surveyor.name_of(surveyor.place());
        (self.names).page(page, place, digest.wrapping_add(narration), name);
    }

    fn find(&mut self, name: &str) -> Option<Vec<u8>> {
        if self.names.numbered(name).is_none() && !std::mem::replace(&mut self.has_searched, true) {
            self.name_nearest_pages();
        }
        let page = self.names.numbered(name)?.to_vec();
        let mut own_name = String::new();
        self.name(&page, &mut own_name);
        (own_name == name).then_some(page)
    }

    fn place(&mut self, page: &[u8]) -> String {
        let room = self.room(page);
        (self.names.place(room, self.surveyor.name_of(room))).to_owned()
    }

    fn facts(&mut self, page: &[u8]) -> Vec<Fact> {
        self.open(page);
        let surveyor = &mut self.surveyor;
        (surveyor.variables).facts(&mut surveyor.rehearsal, &surveyor.state)
    }

    fn explain(&mut self, page: &[u8], fault: Fault) -> Diagnostic {
        self.open(page);
        self.survey(Detail::Links, &mut Links::default());
        let surveyor = &mut self.surveyor;
        let mut offers = surveyor.offers.iter().copied();
        let cause = offers.find(|&it| surveyor.outcome(it).faults.contains(&(fault.site as u32)));
        let hint = match cause.map(|offer| &surveyor.attempt(offer).action) {
            Some(Action::Type(line)) => format!("it happens on typing `{line}`"),
            _ => "it happens when a timer runs".to_owned(),
        };
        let failure = &surveyor.failures[fault.site as usize];
        let span = (self.origins).line(&mut surveyor.rehearsal, failure.program, failure.line);
        Diagnostic::error(span, &failure.message).hint(hint)
    }

    fn unreached(&mut self) -> Vec<Unreached> {
        let rehearsal = &mut self.surveyor.rehearsal;
        let mut unreached = Vec::new();
        for room in rehearsal.unseen_rooms() {
            unreached.push(Unreached {
                count: 1,
                what: format!("the room {}", room.name),
                span: self.origins.object(room.id, &room.address),
            });
        }
        for (program, name) in rehearsal.unseen_verbs() {
            unreached.push(Unreached {
                count: 1,
                what: format!("the verb {name}"),
                span: self.origins.program(rehearsal, program),
            });
        }
        unreached
    }

    fn untried(&mut self) -> Vec<String> {
        let mut untried = Vec::from_iter(self.surveyor.untried.iter().cloned());
        if (self.tempo).is_some_and(|tempo| tempo != self.surveyor.rehearsal.tempo()) {
            untried.push("pauses that suit the timers which only a pause can start".into());
        }
        untried
    }

    fn race(&self) -> Option<String> {
        self.surveyor.racer.clone()
    }

    fn allow_pauses(&mut self, is_allowed: bool) {
        self.tempo = is_allowed.then(|| self.surveyor.rehearsal.tempo());
    }

    fn memory(&self) -> usize {
        self.surveyor.memory()
    }

    fn set_quota(&mut self, steps: u64) {
        self.surveyor.rehearsal.set_quota(steps);
    }

    fn is_spent(&self) -> bool {
        self.surveyor.rehearsal.is_spent()
    }

    fn put_sayings_in_pages(&mut self) {
        self.narrations = Some(IndexSet::from_iter([String::new()]));
    }

    fn typed<'a>(&self, label: &'a str) -> Cow<'a, str> {
        prose::plain(label).into()
    }
}
