//! One reading of a typed line, and whether a verb fits it.

use compact_str::CompactString;
use oxlair_lang::{Holder, ObjectId, Types, Value};

use super::{Match, Preposition};
use crate::db::{Database, Spec, Verb};

#[derive(Clone)]
pub(crate) struct Command {
    /// In lower case.
    pub verb: CompactString,
    /// All that followed the verb.
    pub argstr: Value,
    pub dobj: Phrase,
    pub preposition: Option<Preposition>,
    pub iobj: Phrase,
}

#[derive(Clone)]
pub(crate) struct Phrase {
    pub text: Value,
    pub found: Match,
    /// Whether it also fits something that another player carries.
    pub passed_over: bool,
}

impl Phrase {
    fn object(&self) -> ObjectId {
        match self.found {
            Match::Found(object) => object,
            _ => ObjectId::NOTHING,
        }
    }

    fn fits(&self, db: &Database, spec: Spec, this: ObjectId) -> bool {
        match (spec, &self.found) {
            (Spec::None, Match::None) | (Spec::Any, Match::Found(_)) => true,
            (Spec::Fail, Match::Fail) | (Spec::Ambiguous, Match::Ambiguous(_)) => true,
            (Spec::This, Match::Found(object)) => *object == this,
            (Spec::Class(class), Match::Found(object)) => {
                db.inherits(Holder::Object(*object), class)
            }
            (Spec::Text, found) => *found != Match::None,
            _ => false,
        }
    }
}

impl Verb {
    /// Whether it is for commands that name something which is not there, or not clearly.
    pub(crate) fn is_for_mistakes(&self) -> bool {
        [self.dobj, self.iobj]
            .iter()
            .any(|spec| matches!(spec, Spec::Fail | Spec::Ambiguous))
    }

    pub(crate) fn takes_nothing(&self) -> bool {
        (self.dobj, self.preposition.as_str(), self.iobj) == (Spec::None, "none", Spec::None)
    }
}

impl Command {
    #[inline]
    pub fn bare(verb: &str) -> Self {
        thread_local!(static EMPTY: Value = Types::STRING.empty_value());
        let empty = EMPTY.with(Value::clone);
        let none = Phrase {
            text: empty.clone(),
            found: Match::None,
            passed_over: false,
        };
        Self {
            verb: verb.into(),
            argstr: empty,
            dobj: none.clone(),
            preposition: None,
            iobj: none,
        }
    }

    /// The command that `this:name(arguments)` stands for, if the verb takes them.
    pub fn called(
        db: &Database,
        verb: &Verb,
        name: &str,
        this: ObjectId,
        arguments: &[Value],
    ) -> Option<Self> {
        let mut command = Self::bare(name);
        let mut arguments = arguments.iter();
        for (spec, phrase) in [
            (verb.dobj, &mut command.dobj),
            (verb.iobj, &mut command.iobj),
        ] {
            let object = match spec {
                Spec::None => continue,
                Spec::This => this,
                Spec::Any | Spec::Class(_) => arguments
                    .next()?
                    .object()
                    .ok()
                    .filter(|&object| db.exists(object))?,
                Spec::Text | Spec::Fail | Spec::Ambiguous => {
                    let text = arguments
                        .next()
                        .filter(|text| text.types() == Types::STRING)?
                        .clone();
                    *phrase = Phrase {
                        text,
                        found: Match::Fail,
                        passed_over: false,
                    };
                    continue;
                }
            };
            *phrase = Phrase {
                text: db.name(object).into(),
                found: Match::Found(object),
                passed_over: false,
            };
        }
        command.preposition = Preposition::named(&verb.preposition);
        command.argstr = command.dobj.text.clone();
        let fits = command.dobj.fits(db, verb.dobj, this) && command.iobj.fits(db, verb.iobj, this);
        (fits && arguments.next().is_none()).then_some(command)
    }

    /// `$dobj` and `$iobj`.
    #[inline]
    pub fn objects(&self) -> [ObjectId; 2] {
        [self.dobj.object(), self.iobj.object()]
    }

    pub fn fits(&self, db: &Database, verb: &Verb, this: ObjectId) -> bool {
        if verb.names[0] == "*" && verb.takes_nothing() {
            return true;
        }
        let preposition_fits = match self.preposition {
            None => verb.preposition == "none",
            Some(typed) => verb.preposition == typed.group || verb.preposition == "any",
        };
        preposition_fits
            && self.dobj.fits(db, verb.dobj, this)
            && self.iobj.fits(db, verb.iobj, this)
    }

    /// If it is clear only because of what others carry, the same command for a verb that takes
    /// `ambiguous`.
    pub fn with_every_choice(&self) -> Option<Self> {
        let phrases = [&self.dobj, &self.iobj];
        let is_in_doubt = phrases.iter().any(|phrase| phrase.passed_over)
            && phrases.iter().all(|phrase| phrase.found != Match::Fail);
        let mut command = is_in_doubt.then(|| self.clone())?;
        for phrase in [&mut command.dobj, &mut command.iobj] {
            if phrase.passed_over {
                phrase.found = Match::Ambiguous(vec![phrase.object()]);
            }
        }
        Some(command)
    }

    /// Free text is only text, even where it happens to name something.
    #[must_use]
    pub fn as_taken_by(&self, verb: &Verb) -> Self {
        let mut command = self.clone();
        for (spec, phrase) in [
            (verb.dobj, &mut command.dobj),
            (verb.iobj, &mut command.iobj),
        ] {
            if spec == Spec::Text {
                phrase.found = Match::Fail;
            }
        }
        command
    }
}
