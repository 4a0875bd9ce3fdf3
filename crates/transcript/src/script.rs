//! A transcript's text as cases and steps.

use std::time::Duration;

use oxlair_diagnostic::nearest;
use oxlair_world::Settings;
use unicode_normalization::UnicodeNormalization;

use crate::{Fault, Transcript};

const DIRECTIVES: [(&str, &str); 8] = [
    ("world", "@world minimal, or @world starter"),
    ("set", "@set KEY=VALUE"),
    ("builder", "@builder NAME"),
    ("player", "@player NAME"),
    ("connect", "@connect NAME"),
    ("disconnect", "@disconnect NAME"),
    ("wait", "@wait SECONDS"),
    ("load", "@load FILE, or @load FILE as NAME"),
];

pub struct Script {
    /// The steps that every case begins with.
    pub prelude: Vec<Step>,
    pub cases: Vec<Case>,
}

/// Its world and settings begin as the prelude's.
#[derive(Default)]
pub struct Case {
    pub name: Option<String>,
    pub line: usize,
    pub is_minimal: bool,
    pub overrides: Vec<String>,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub struct Step {
    pub line: usize,
    /// The last line of the action itself, which the expected lines follow.
    pub last_line: usize,
    pub action: Action,
    /// None for set-up, whose output is not compared.
    pub expected: Option<Vec<Expected>>,
}

#[derive(Clone)]
pub enum Action {
    Type { who: String, lines: Vec<String> },
    Join { name: String, is_builder: bool },
    Connect(String),
    Disconnect(String),
    Wait(Duration),
    Load { file: String, who: String },
}

#[derive(Clone)]
pub struct Expected {
    pub line: usize,
    /// A [`label`].
    pub who: String,
    pub pattern: String,
}

impl Script {
    pub fn parse(transcript: &Transcript) -> Result<Self, Fault> {
        let is_markdown = transcript.path.extension().is_some_and(|it| it == "md");
        let mut parser = Parser::default();
        let mut fence = None;
        for (line, text) in transcript.text.lines().enumerate() {
            let text = text.trim_end();
            if !is_markdown || is_in_transcript_block(&mut fence, text) {
                let located = |message| Fault { line, message };
                parser.read(line, text).map_err(located)?;
            }
        }
        let Parser {
            mut prelude,
            mut cases,
            ..
        } = parser;
        let steps = std::mem::take(&mut prelude.steps);
        if cases.is_empty() && !steps.is_empty() {
            cases.push(prelude);
        }
        if cases.is_empty() && !is_markdown {
            let message = "there is nothing to run; a command looks like `wizard> look`".into();
            return Err(Fault { line: 0, message });
        }
        Ok(Self {
            prelude: steps,
            cases,
        })
    }
}

/// A player's name, whatever its case and however its accents are encoded.
pub fn label(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// `fence` holds the open block's number of backquotes, and whether it is a transcript.
fn is_in_transcript_block(fence: &mut Option<(usize, bool)>, text: &str) -> bool {
    let info = text.trim_start_matches('`');
    let quotes = text.len() - info.len();
    match *fence {
        None if quotes >= 3 => *fence = Some((quotes, info.trim() == "transcript")),
        Some((opened, _)) if quotes >= opened && info.is_empty() => *fence = None,
        _ => return fence.is_some_and(|(_, is_transcript)| is_transcript),
    }
    false
}

#[derive(Default)]
struct Parser {
    prelude: Case,
    cases: Vec<Case>,
    /// Whether the lines since the last heading include a step that more lines may add to.
    has_step: bool,
}

impl Parser {
    fn read(&mut self, line: usize, text: &str) -> Result<(), String> {
        if text.contains('\r') {
            return Err("lines end in CR alone; save the file with LF or CR LF".into());
        }
        if text.is_empty() || text.starts_with("//") {
            return Ok(());
        }
        if let Some(more) = text.strip_prefix("  ").or(text.strip_prefix('\t')) {
            return self.type_more(line, more);
        }
        let text = text.trim_start();
        if text.starts_with("---") {
            return self.begin_case(line, text.trim_matches('-').trim());
        }
        if let Some(directive) = text.strip_prefix('@') {
            return self.direct(line, directive);
        }
        let label_end = text.find(|c: char| matches!(c, '>' | ':') || c.is_whitespace());
        let (who, rest) = text.split_at(label_end.unwrap_or(text.len()));
        let (who, body) = (label(who), |rest: &str| rest.trim_prefix(' ').to_owned());
        if let Some(pattern) = rest.strip_prefix(':').map(body) {
            return self.expect(Expected { line, who, pattern });
        }
        let typed = rest
            .strip_prefix('>')
            .ok_or("expected `NAME> COMMAND`, `NAME: REPLY`, `@DIRECTIVE` or `--- CASE ---`")?;
        let set_up = typed.strip_prefix('>');
        let lines = vec![body(set_up.unwrap_or(typed))];
        self.add(line, Action::Type { who, lines }, set_up.is_none());
        Ok(())
    }

    fn case(&mut self) -> &mut Case {
        self.cases.last_mut().unwrap_or(&mut self.prelude)
    }

    fn step(&mut self) -> Option<&mut Step> {
        let has_step = self.has_step;
        self.case().steps.last_mut().filter(|_| has_step)
    }

    fn add(&mut self, line: usize, action: Action, is_checked: bool) {
        self.has_step = true;
        self.case().steps.push(Step {
            line,
            last_line: line,
            action,
            expected: is_checked.then(Vec::new),
        });
    }

    fn begin_case(&mut self, line: usize, name: &str) -> Result<(), String> {
        if name.is_empty() {
            return Err("a case needs a name, as in `--- lamp-can-be-lit ---`".into());
        }
        self.has_step = false;
        self.cases.push(Case {
            name: Some(name.into()),
            line,
            is_minimal: self.prelude.is_minimal,
            overrides: self.prelude.overrides.clone(),
            steps: Vec::new(),
        });
        Ok(())
    }

    fn type_more(&mut self, line: usize, text: &str) -> Result<(), String> {
        let Some(Step {
            action: Action::Type { who, lines },
            expected,
            last_line,
            ..
        }) = self.step()
        else {
            return Err("an indented line must follow a typed one".into());
        };
        if expected.as_ref().is_none_or(Vec::is_empty) {
            lines.push(text.into());
            *last_line = line;
        } else {
            let (who, lines) = (who.clone(), vec![text.into()]);
            self.add(line, Action::Type { who, lines }, true);
        }
        Ok(())
    }

    fn expect(&mut self, expected: Expected) -> Result<(), String> {
        let step = self.step().ok_or("a reply must follow a command")?;
        let lines = step.expected.as_mut();
        lines
            .ok_or("the output of set-up is not compared; use `>` rather than `>>` to check it")?
            .push(expected);
        Ok(())
    }

    fn direct(&mut self, line: usize, text: &str) -> Result<(), String> {
        let (word, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let argument = argument.trim();
        let Some((_, usage)) = DIRECTIVES.iter().find(|(name, _)| *name == word) else {
            let guess = nearest(word, DIRECTIVES.map(|(name, _)| name));
            let hint = guess.map_or(String::new(), |name| format!("; did you mean `@{name}`?"));
            return Err(format!("there is no directive `@{word}`{hint}"));
        };
        let usage = || format!("usage: {usage}");
        let action = match (word, argument) {
            (_, "") => return Err(usage()),
            ("world", "minimal" | "starter") => {
                self.case().is_minimal = argument == "minimal";
                return Ok(());
            }
            ("set", _) => {
                let key = |setting: &str| setting.split('=').next().map(|it| it.trim().to_owned());
                self.case()
                    .overrides
                    .retain(|old| key(old) != key(argument));
                self.case().overrides.push(argument.into());
                return self.case().settings().map(drop);
            }
            ("builder" | "player", _) => Action::Join {
                name: argument.into(),
                is_builder: word == "builder",
            },
            ("connect", _) => Action::Connect(label(argument)),
            ("disconnect", _) => Action::Disconnect(label(argument)),
            ("wait", _) => {
                let seconds = argument.parse().map_err(|_| usage())?;
                Action::Wait(Duration::try_from_secs_f64(seconds).map_err(|_| usage())?)
            }
            ("load", _) => {
                let (file, who) = argument.rsplit_once(" as ").unwrap_or((argument, "wizard"));
                Action::Load {
                    file: file.trim().into(),
                    who: label(who.trim()),
                }
            }
            _ => return Err(usage()),
        };
        let is_checked = !matches!(action, Action::Join { .. });
        self.add(line, action, is_checked);
        Ok(())
    }
}

impl Case {
    pub fn settings(&self) -> Result<Settings, String> {
        oxlair_engine::settings::parse("", "", &self.overrides).map_err(|error| error.to_string())
    }
}
