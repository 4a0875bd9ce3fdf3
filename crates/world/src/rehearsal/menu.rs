//! Every command that could reach a verb from where the player stands.

use std::rc::Rc;

use hashbrown::HashSet;
use oxlair_lang::{Flag, Holder, Meter, ObjectId};

use super::attempts::{Filler, Form, Meaning, Spellings};
use super::scope::builtin_name;
use super::{Attempts, Rehearsal, Synonyms};
use crate::Read;
use crate::commands::{BuiltIn, first_word};
use crate::db::{Database, Program, ProgramId, Spec, Verb};
use crate::play::{Environment, PREPOSITIONS};

/// Pairs of objects grow with the square of what is in a room.
const MAX_NEARBY: usize = 300;
const MAX_ATTEMPTS: usize = 50_000;
const MAX_TOPICS: usize = 50;
/// What thinking of a command costs.
const ATTEMPT_STEPS: usize = 20;

/// The built-ins that change nothing and cause no hook. One that is not here is assumed to.
const HARMLESS: [&str; 22] = [
    "tell",
    "dtell",
    "itell",
    "notify",
    "contents",
    "things_in",
    "valid",
    "is_a",
    "is_inside",
    "class_named",
    "has",
    "property",
    "match",
    "phrase",
    "find_player",
    "connected_players",
    "is_connected",
    "controls",
    "rights",
    "time",
    "pending",
    "random",
];

pub struct Menu {
    /// By number. Those about one object are together, with the simplest first.
    pub attempts: Vec<u32>,
    /// The attempts use only the first of each group of names.
    pub synonyms: Rc<Synonyms>,
    /// What the player holds, at any depth.
    pub carried: Vec<ObjectId>,
    /// What a player could type here that is not among the attempts.
    pub untried: Vec<String>,
    /// All that the menu depends on.
    pub reads: Vec<Read>,
}

struct Composer<'a> {
    rehearsal: &'a Rehearsal,
    db: &'a Database,
    environment: Environment<'a>,
    place: ObjectId,
    /// Each with the filler that names it.
    nearby: Vec<(ObjectId, u32)>,
    known: Attempts,
    synonyms: Rc<Synonyms>,
    attempts: Vec<u32>,
    untried: Vec<String>,
    /// Those that take free text, and need no examples because they can change nothing.
    harmless: Vec<ProgramId>,
}

impl Rehearsal {
    /// For the state that was last restored.
    pub fn menu(&mut self) -> Menu {
        self.world.db.start_noting_reads();
        let (known, db) = (std::mem::take(&mut self.attempts), &self.world.db);
        let mut composer = Composer {
            rehearsal: self,
            db,
            environment: Environment::of(&self.world, self.player, &mut Meter::unlimited()),
            place: db.location(self.player),
            nearby: Vec::new(),
            known,
            synonyms: Rc::default(),
            attempts: Vec::new(),
            untried: Vec::new(),
            harmless: Vec::new(),
        };
        composer.compose();
        let nearby = composer.nearby.iter().map(|(id, _)| *id);
        let carried = Vec::from_iter(nearby.filter(|&id| db.is_inside(id, self.player)));
        composer.arrange(&carried);
        let matching = composer.nearby.len() * composer.environment.objects.len();
        let Composer {
            known,
            synonyms,
            attempts,
            untried,
            harmless,
            ..
        } = composer;
        self.attempts = known;
        self.entered.extend(harmless);
        self.steps += (ATTEMPT_STEPS * (matching + attempts.len())) as u64;
        Menu {
            attempts,
            synonyms,
            carried,
            untried,
            reads: self.world.db.stop_noting_reads(),
        }
    }
}

fn verbs_of(db: &Database, object: ObjectId) -> impl Iterator<Item = (ProgramId, &Verb)> {
    let programs = db
        .inherited(Holder::Object(object))
        .flat_map(|it| &it.programs);
    programs.filter_map(|&id| Some((id, db.program(id).verb()?)))
}

fn is_a_way(db: &Database, object: ObjectId) -> bool {
    db.verbs_named(Holder::Object(object), "go").count() > 0
}

pub(super) fn could_change_state(program: &Program) -> bool {
    program.working_code().is_some_and(|code| {
        code.sets_or_calls() || code.acts().any(|it| !HARMLESS.contains(&builtin_name(it)))
    })
}

impl<'a> Composer<'a> {
    fn compose(&mut self) {
        let (rehearsal, db) = (self.rehearsal, self.db);
        self.name_what_is_near();
        let features = rehearsal.world.features(rehearsal.player).collect();
        let always_asked = [vec![self.place, rehearsal.player], features].concat();
        let others = self.nearby.iter().map(|(id, _)| *id);
        let others = Vec::from_iter(others.filter(|id| !always_asked.contains(id)));
        let receivers = always_asked.iter().chain(&others);
        self.find_synonyms(receivers.clone().flat_map(|&this| verbs_of(db, this)));
        for &this in receivers {
            for (id, verb) in verbs_of(db, this) {
                self.add_verb(id, verb, this, always_asked.contains(&this));
            }
            if rehearsal.stilled.contains(&this) {
                let name = db.name(this);
                (self.untried).push(format!("the timers of {name}, which is from another area"));
            }
        }
        self.add_ways_outside();
        for listener in db.earshot(self.place) {
            self.add_sayings(listener);
        }
        if self.attempts.len() >= MAX_ATTEMPTS || self.environment.objects.len() > MAX_NEARBY {
            let place = db.name(self.place);
            (self.untried).push(format!("all the commands in {place}: it holds too much"));
        }
        self.attempts.push(Attempts::WAIT);
    }

    fn find_synonyms(&mut self, verbs: impl Iterator<Item = (ProgramId, &'a Verb)>) {
        let mut verbs = Vec::from_iter(verbs);
        verbs.sort_unstable_by_key(|(id, _)| *id);
        verbs.dedup_by_key(|(id, _)| *id);
        for &(id, verb) in &verbs {
            self.spellings(id, verb);
        }
        self.synonyms = self
            .known
            .synonyms(verbs.into_iter().map(|(id, _)| id).collect());
    }

    fn name_what_is_near(&mut self) {
        let player = self.rehearsal.player;
        let mut objects = match &self.environment.objects[..] {
            few if few.len() <= MAX_NEARBY => few.to_vec(),
            _ => vec![self.place, player],
        };
        objects.sort_unstable();
        for id in objects {
            let words = match id {
                _ if id == player => "me".to_owned(),
                _ if id == self.place => "here".to_owned(),
                _ => self.environment.phrase(id, &mut Meter::unlimited()),
            };
            let filler = self.known.filler(Filler {
                words,
                meaning: Meaning::One(id),
                is_free_text: false,
            });
            self.nearby.push((id, filler));
        }
    }

    /// What names no object comes first, then the ways out, what is here, and what is carried.
    fn arrange(&mut self, carried: &[ObjectId]) {
        let mut seen = HashSet::with_capacity(self.attempts.len());
        self.attempts.retain(|&number| seen.insert(number));
        let goes = |&id: &ObjectId| is_a_way(self.db, id);
        let ways = Vec::from_iter(self.nearby.iter().map(|(id, _)| *id).filter(goes));
        self.attempts.sort_by_cached_key(|&number| {
            let attempt = &self.known[number];
            let rank = |id| (carried.contains(&id), !ways.contains(&id), id);
            (
                attempt.about.map(rank),
                attempt.names_two,
                attempt.has_free_text,
            )
        });
    }

    /// Notes the program as untried if it needs examples and has none.
    fn examples(&mut self, id: ProgramId) -> &'a [String] {
        let program = self.db.program(id);
        if !self.rehearsal.may_show_program(id) {
            let what = "free text for a program that is private to another builder";
            self.untried.push(what.into());
            return &[];
        }
        let examples = program.working_code().map_or(&[][..], |it| &it.examples);
        match examples {
            [] if could_change_state(program) => self.untried.push(format!(
                "{}, which takes free text and gives no `example \"TEXT\"`",
                self.rehearsal.program_name(id)
            )),
            [] => self.harmless.push(id),
            _ => {}
        }
        examples
    }

    /// A vehicle takes the names of the exits around it as free text, which no example can foresee.
    fn add_ways_outside(&mut self) {
        let (db, outside) = (self.db, self.db.location(self.place));
        if outside != ObjectId::VOID && db.flag(self.place, Flag::Forward) {
            for way in db
                .contents(outside)
                .take(MAX_NEARBY)
                .filter(|&it| is_a_way(db, it))
            {
                self.add_line("go", db.name(way));
            }
        }
    }

    fn add_sayings(&mut self, listener: ObjectId) {
        let inherited = self.db.inherited(Holder::Object(listener));
        for &hook in inherited.filter_map(|definitions| definitions.functions.get("heard")) {
            for example in self.examples(hook) {
                match example.strip_prefix(':') {
                    Some(pose) => self.add_line(":", pose),
                    None => self.add_line("say", example),
                }
            }
        }
    }

    fn add_verb(&mut self, id: ProgramId, verb: &Verb, this: ObjectId, is_always_asked: bool) {
        let db = self.db;
        if verb.names.iter().any(|name| name == "*") {
            for example in self.examples(id) {
                let (name, rest) = first_word(example.trim());
                if reaches_verbs(name) {
                    self.add_line(name, rest);
                }
            }
        }
        let mut spellings = self.spellings(id, verb).to_vec();
        spellings.retain(|&(name, _)| self.synonyms.is_first(name));
        let is_barrier = !db.flag(this, Flag::Accessible);
        let leads_here = |it| it == this || (is_barrier && db.is_inside(it, this));
        let dobjs = self.fillers(id, verb.dobj, this);
        for iobj in self.fillers(id, verb.iobj, this) {
            for &dobj in &dobjs {
                let mut named = [dobj, iobj]
                    .into_iter()
                    .flat_map(|it| self.known.object_in(it));
                if !is_always_asked && !named.any(leads_here) {
                    continue;
                }
                for &(verb, preposition) in &spellings {
                    self.add(Form {
                        verb,
                        dobj,
                        preposition,
                        iobj,
                    });
                }
            }
        }
    }

    fn spellings(&mut self, id: ProgramId, verb: &Verb) -> Rc<Spellings> {
        if let Some(spellings) = self.known.spellings.get(&id) {
            return spellings.clone();
        }
        let prepositions = match verb.preposition.as_str() {
            "none" => vec![""],
            "any" => PREPOSITIONS.iter().map(|group| group[0]).collect(),
            only => vec![only],
        };
        let prepositions = match self.rehearsal.wording.of_prepositions.include(id)
            && verb.preposition != "none"
        {
            true => (PREPOSITIONS
                .iter()
                .filter(|group| prepositions.contains(&group[0])))
            .flat_map(|group| group.iter().copied())
            .collect(),
            false => prepositions,
        };
        // A program can tell its names apart, and another verb may hide only some of them.
        let names = (verb.names.iter()).filter(|name| *name != "*" && reaches_verbs(name));
        let pairs = names.flat_map(|name| prepositions.iter().map(move |it| (name, it)));
        let spellings = pairs.map(|(name, it)| (self.known.word(name), self.known.word(it)));
        let spellings: Rc<Spellings> = spellings.collect();
        self.known.spellings.insert(id, spellings.clone());
        spellings
    }

    fn fillers(&mut self, id: ProgramId, spec: Spec, this: ObjectId) -> Vec<u32> {
        let objects = |fits: &dyn Fn(ObjectId) -> bool| {
            let fitting = self.nearby.iter().filter(|(id, _)| fits(*id));
            fitting.map(|(_, filler)| *filler).collect()
        };
        let mut fillers: Vec<u32> = match spec {
            Spec::None => return vec![Attempts::BLANK],
            Spec::This => objects(&|id| id == this),
            Spec::Any => objects(&|_| true),
            Spec::Class(class) => objects(&|id| self.db.inherits(Holder::Object(id), class)),
            Spec::Text | Spec::Fail | Spec::Ambiguous => {
                let examples = self.examples(id).iter();
                let mut fillers = Vec::from_iter(examples.map(|it| self.phrase(it, true)));
                for topic in self.topics(this) {
                    fillers.push(self.phrase(topic, false));
                }
                return fillers;
            }
        };
        if self.rehearsal.wording.of_objects.include(id) {
            self.add_other_wordings(&mut fillers);
        }
        fillers
    }

    /// Each handle of the objects, and each string of the game's that names one of them.
    fn add_other_wordings(&mut self, fillers: &mut Vec<u32>) {
        let (db, phrases) = (self.db, &self.rehearsal.wording.phrases);
        let objects = Vec::from_iter(fillers.iter().flat_map(|&it| self.known.object_in(it)));
        let handles = (objects.iter()).flat_map(|&it| db.handles(db.object(it)).split_whitespace());
        for words in handles.chain(phrases.iter().map(String::as_str)) {
            let filler = self.phrase(words, false);
            let object = self.known.object_in(filler);
            fillers.extend(object.filter(|it| objects.contains(it)).map(|_| filler));
        }
    }

    /// The words that an object keeps answers for, as a character does in `replies`.
    fn topics(&self, this: ObjectId) -> Vec<&'a str> {
        let db = self.db;
        let is_open = |id| db.find_property(id).is_some_and(|it| !it.private);
        let values = (db.object(this).values.iter()).filter(|(id, _)| is_open(*id));
        let entries = values
            .flat_map(|(_, it)| it.map())
            .flat_map(|it| it.sorted());
        entries
            .flat_map(|(key, _)| key.str())
            .take(MAX_TOPICS)
            .collect()
    }

    fn phrase(&mut self, words: &str, is_free_text: bool) -> u32 {
        let found = (self.environment).resolve_text(words, &mut Meter::unlimited());
        self.known.filler(Filler {
            words: words.trim().to_owned(),
            meaning: (&found).into(),
            is_free_text,
        })
    }

    fn add_line(&mut self, verb: &str, rest: &str) {
        let (verb, dobj) = (self.known.word(verb), self.phrase(rest, true));
        self.add(Form {
            verb,
            dobj,
            preposition: Attempts::BLANK,
            iobj: Attempts::BLANK,
        });
    }

    fn add(&mut self, form: Form) {
        if self.attempts.len() < MAX_ATTEMPTS {
            self.attempts.push(self.known.number(form));
        }
    }
}

/// A built-in command would take the line first.
fn reaches_verbs(word: &str) -> bool {
    !word.is_empty() && !word.starts_with(['.', ':', '"']) && BuiltIn::called(word).is_none()
}
