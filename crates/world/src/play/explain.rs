//! What to tell a player when no verb takes their command.

use oxlair_lang::{Holder, ObjectId, Text};

use super::{Command, Match};
use crate::World;
use crate::commands::BuiltIn;
use crate::db::{Spec, Verb, lower};

/// A player's mistake is not echoed back at any length.
const MAX_ECHO_BYTES: usize = 60;
const MAX_EXPLAINED_VERBS: usize = 6;

pub(crate) fn echo(typed: &str) -> String {
    let cut = typed.floor_char_boundary(MAX_ECHO_BYTES);
    format!(
        "\"{}{}\"",
        &typed[..cut],
        if cut < typed.len() { "..." } else { "" }
    )
}

impl World {
    pub(super) fn explain(&mut self, readings: &[Command]) -> String {
        let verb = &readings[0].verb;
        if !self.db.is_verb_name(verb) {
            return self.respelled(verb).map_or_else(
                || "I don't understand that. Type \"help\" for help.".to_owned(),
                |meant| format!("I don't understand that. Did you mean {meant}?"),
            );
        }
        let is_lost = |reading: &&Command| {
            reading.dobj.found == Match::Fail || reading.iobj.found == Match::Fail
        };
        let command = readings
            .iter()
            .find(|reading| !is_lost(reading))
            .unwrap_or(&readings[0]);
        let forms = self.forms(command);
        let takes_text = forms.iter().any(|form| form.contains("TEXT"));
        for phrase in [&command.dobj, &command.iobj]
            .into_iter()
            .skip(usize::from(takes_text))
        {
            match &phrase.found {
                Match::Fail => {
                    return format!(
                        "You see no {} here.",
                        echo(phrase.text.str().unwrap_or_default())
                    );
                }
                Match::Ambiguous(objects) => return self.ask_which(objects),
                Match::None | Match::Found(_) => {}
            }
        }
        if let Some(advice) = self.missing_this(command) {
            advice
        } else if !forms.is_empty() {
            format!("You can't do that. Try: {}", forms.join(", or "))
        } else if command.argstr.is_true() {
            format!("You can't {verb} that.")
        } else if self.is_ever_transitive(verb) {
            format!("{} what?", Text::from(verb.as_str()).capitalised().as_str())
        } else {
            "You can't do that here.".to_owned()
        }
    }

    /// The command that a word would be with a dot, or without its dot or `@`, as other servers have it.
    pub(crate) fn respelled(&self, word: &str) -> Option<String> {
        let (player, bare) = (self.turn.player, lower(word.trim_start_matches(['.', '@'])));
        if self
            .db
            .verbs_named(Holder::Object(player), &bare)
            .next()
            .is_some()
        {
            return Some(bare.into());
        }
        let command = BuiltIn::called(&bare).or_else(|| BuiltIn::called(&format!(".{bare}")))?;
        (command.rank <= self.rank(player)).then(|| command.name().to_owned())
    }

    /// For a builder who declared a verb on a thing, and did not say that it takes the thing.
    fn missing_this(&self, command: &Command) -> Option<String> {
        let (player, [thing, _]) = (self.turn.player, command.objects());
        let own = self
            .db
            .definitions(Holder::Object(thing))?
            .verbs
            .get(&command.verb)?;
        let [id] = own[..] else { return None };
        let is_stranded = self.db.program(id).verb()?.takes_nothing()
            && ![player, self.db.location(player)].contains(&thing);
        (is_stranded && self.controls(player, Holder::Object(thing))).then(|| format!(
"That verb takes no object, so it works only from inside. To let it be named, type: .dobj {} this", self.program_spelling(id)))
    }

    /// Whether something nearby has a verb of this name, which it would take as an object.
    fn is_ever_transitive(&mut self, verb: &str) -> bool {
        self.look_around(|environment, _| {
            let db = &environment.world.db;
            environment.objects.iter().any(|&object| {
                let mut verbs = db
                    .verbs_named(Holder::Object(object), verb)
                    .filter_map(|id| db.program(id).verb());
                verbs.any(|verb| !verb.takes_nothing())
            })
        })
    }

    /// The other ways in which the verb could be typed here.
    fn forms(&self, command: &Command) -> Vec<String> {
        let mut forms = Vec::new();
        for receiver in self.receivers(command) {
            let verbs = self
                .db
                .verbs_named(Holder::Object(receiver), &command.verb)
                .filter_map(|id| self.db.program(id).verb());
            // "Try: drop Hall" is no help to someone who has named something else.
            let is_beside_the_point = |verb: &Verb| {
                [verb.dobj, verb.iobj].contains(&Spec::This)
                    && command.objects()[0] != ObjectId::NOTHING
                    && !command.objects().contains(&receiver)
            };
            // Nor is a form that leaves out the object which has the verb.
            let is_asked_unnamed = self.receivers(&Command::bare("")).any(|it| it == receiver);
            for verb in verbs.filter(|verb| {
                !verb.is_for_mistakes()
                    && !command.fits(&self.db, verb, receiver)
                    && !is_beside_the_point(verb)
                    && (is_asked_unnamed || !verb.takes_nothing())
            }) {
                let form = self.form(&command.verb, verb, self.db.name(receiver));
                if forms.len() < 3 && !forms.contains(&form) {
                    forms.push(form);
                }
            }
        }
        forms
    }

    fn form(&self, name: &str, verb: &Verb, this: &str) -> String {
        let slot = |spec| match spec {
            Spec::None => String::new(),
            Spec::This => this.to_owned(),
            Spec::Text => "TEXT".to_owned(),
            Spec::Class(class) if let Some(class) = self.db.find_class(class) => {
                class.name.to_uppercase().into()
            }
            _ => "SOMETHING".to_owned(),
        };
        let preposition = match verb.preposition.as_str() {
            "none" => "",
            "any" => "PREPOSITION",
            word => word,
        };
        let parts = [name, &slot(verb.dobj), preposition, &slot(verb.iobj)].map(str::to_owned);
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

impl World {
    /// For `help VERB`: how the verbs of that name nearby are typed, and the comment that each starts with.
    pub(crate) fn verb_help(&mut self, name: &str) -> Vec<String> {
        let mut objects = self.look_around(|environment, _| environment.objects.clone());
        objects.extend(self.features(self.turn.player));
        let (mut lines, mut explained) = (Vec::new(), Vec::new());
        for id in objects
            .into_iter()
            .flat_map(|object| self.db.verbs_named(Holder::Object(object), name))
        {
            let program = self.db.program(id);
            let Some(verb) = program.verb().filter(|verb| !verb.is_for_mistakes()) else {
                continue;
            };
            let source = if program.private {
                ""
            } else {
                &program.version.source
            };
            let comment: Vec<_> = source
                .lines()
                .map_while(|line| line.trim().strip_prefix("//"))
                .map(str::trim)
                .collect();
            if !comment.is_empty()
                && explained.len() < MAX_EXPLAINED_VERBS
                && !explained.contains(&id)
            {
                explained.push(id);
                lines.extend([
                    format!("Usage: {}", self.form(name, verb, "THING")),
                    crate::clean(&comment.join(" ")).into_owned(),
                ]);
            }
        }
        lines
    }
}
