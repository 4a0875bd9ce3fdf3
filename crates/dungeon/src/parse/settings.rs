//! What applies to the whole game: its title, seed, start and `#var`s.

use oxlair_story::{About, Role};

use super::{Parsed, Parser, phrase, state_is_full};
use crate::directive::Directive;
use crate::directory::Page;
use crate::outline::{Mark, MarkKind};
use crate::program::Step;
use crate::scan::{At, is_name};

#[derive(Default)]
pub struct Settings {
    title: Option<At>,
    author: Option<At>,
    language: Option<At>,
    pub start: Option<At>,
    seed: Option<At>,
}

impl Parser<'_> {
    pub(super) fn declarations(&mut self, marks: &[Mark]) -> Settings {
        let mut settings = Settings::default();
        for mark in marks {
            let (setting, name) = match mark.kind {
                MarkKind::Directive(Directive::Title) => (&mut settings.title, "#title"),
                MarkKind::Directive(Directive::Author) => (&mut settings.author, "#author"),
                MarkKind::Directive(Directive::Language) => (&mut settings.language, "#language"),
                MarkKind::Directive(Directive::Start) => (&mut settings.start, "#start"),
                MarkKind::Seed => (&mut settings.seed, ".SRAND"),
                MarkKind::Directive(Directive::Var) => {
                    let declared = self.variable_declaration(mark);
                    self.reported(declared);
                    continue;
                }
                _ => continue,
            };
            match *setting {
                _ if mark.argument.is_empty() => self.complain(
                    mark.line(self.text)
                        .error(format!("`{name}` needs a value")),
                ),
                Some(first) if self.text[first] != self.text[mark.argument] => {
                    let error = mark.argument.error(format!("a game has only one `{name}`"));
                    self.complain(error.note(first.span(), "the first is here"));
                }
                _ => *setting = Some(mark.argument),
            }
        }
        let is_unfit = |c: char| !c.is_ascii_alphanumeric() && c != '-';
        if let Some(tag) = settings
            .language
            .filter(|&tag| self.text[tag].contains(is_unfit))
        {
            self.complain(tag.error("expected a language tag, such as `fr` or `pt-BR`"));
        }
        if let Some(seed) = settings.seed {
            let seed = self.constant(seed);
            // A `.PERM` in the seed itself was made with the wrong one.
            self.program.cycles = Default::default();
            self.program.cycles.get_mut().seed = self.reported(seed).unwrap_or(0);
        }
        settings
    }

    fn constant(&mut self, at: At) -> Parsed<i64> {
        let expression = self.whole_expression(at)?;
        self.scope().number(expression)
    }

    /// `#var Name 0..3 = 3`, where the first value may be left out.
    fn variable_declaration(&mut self, mark: &Mark) -> Parsed<()> {
        let (text, line) = (self.text, mark.line(self.text));
        let form = || {
            Some(Box::new(
                line.error("expected `#var Name LOWEST..HIGHEST = FIRST`"),
            ))
        };
        let (name, rest) = text[mark.argument]
            .split_once([' ', '\t'])
            .filter(|(name, _)| is_name(name))
            .ok_or_else(form)?;
        let (min, rest) = rest.split_once("..").ok_or_else(form)?;
        let (max, initial) = rest.split_once('=').unwrap_or((rest, min));
        let mut value = |part| self.constant(At::of(part, text));
        let (min, max, initial) = (value(min)?, value(max)?, value(initial)?);
        let states = &mut self.program.states;
        let problem = if states.variable_ids.contains_key(name) {
            line.error(format!("two variables are named `{name}`"))
        } else if states
            .add_variable(name, min, max.max(min), initial.clamp(min, max.max(min)))
            .is_none()
        {
            state_is_full(line)
        } else if max < min {
            line.error(format!("the range {min}..{max} runs backwards"))
        } else if !(min..=max).contains(&initial) {
            line.error(format!(
                "`{name}` cannot start at {initial}: its range is {min}..{max}"
            ))
        } else {
            return Ok(());
        };
        Err(Some(Box::new(problem)))
    }

    pub(super) fn about(&self, settings: &Settings, default_title: &str) -> About {
        let (program, written) = (&self.program, |at: At| self.text[at].to_owned());
        About {
            title: settings
                .title
                .map_or_else(|| default_title.to_owned(), written),
            author: settings.author.map(written),
            language: settings.language.map(written),
            edition: program.states.edition(),
            marks_a_win: (program.steps.iter()).any(|step| matches!(step, Step::Ending(Role::Win))),
        }
    }

    /// `#start` takes an instance's name, or a room's with or without its state.
    pub(super) fn start(&mut self, at: At) -> Option<Page> {
        let written = &self.text[at];
        self.variables.clear();
        let phrase = self.phrase(&[at], phrase::Setting::Name).phrase;
        let mut name = String::new();
        let outcome = self.scope().write(phrase, &mut name);
        self.reported(outcome)?;
        let (program, directory) = (&self.program, &self.directory);
        let place = |instance: u32| {
            let scope = self.scope().in_instance(instance);
            let form = scope.form()?;
            Some(if scope.written(form.name_at) == written {
                name.clone()
            } else {
                scope.place(form.name)
            })
        };
        let by_place =
            || (0..directory.instances()).find(|&instance| place(instance).as_ref() == Some(&name));
        let start = directory.find(program, &name).or_else(|| {
            Some(Page {
                instance: by_place()?,
                state: 0,
            })
        });
        if start.is_none() && !self.has_broken_rooms {
            let places = (0..directory.instances()).filter_map(place);
            self.complain(
                at.error(format!("no room is named `{name}`"))
                    .suggest(&name, places),
            );
        }
        start
    }
}
