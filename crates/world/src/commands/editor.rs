//! Commands that go on over several lines.

use compact_str::CompactString;
use oxlair_diagnostic::{Sources, Style};
use oxlair_lang::{
    Holder, MAX_PROGRAM_BYTES, ObjectId, Outcome, Types, Value, clean, clean_source,
};

use super::{Rank, Typed};
use crate::World;
use crate::db::{Draft, ProgramId};
use crate::event::{counted, refuse};

pub(crate) struct Typing {
    purpose: Purpose,
    /// Each line with its newline. It stops growing once it is past the limit.
    text: String,
    lost_a_line: bool,
}

enum Purpose {
    Program(ProgramId),
    Compose(Holder, CompactString),
    /// The name of the file, and whether to force it.
    Load(String, bool),
}

/// What is held while it is typed. The command line takes larger files.
pub const MAX_TYPED_AREA_BYTES: usize = 1 << 20;

impl Purpose {
    fn limit(&self) -> usize {
        match self {
            Self::Load(..) => MAX_TYPED_AREA_BYTES,
            _ => MAX_PROGRAM_BYTES,
        }
    }

    fn is_end(&self, line: &str) -> bool {
        let is = |word| line.trim().eq_ignore_ascii_case(word);
        is(".end") || (matches!(self, Self::Load(..)) && is(".endload"))
    }

    /// Only from column one, so that no indented statement is taken for chat.
    fn is_chat(&self, line: &str) -> bool {
        let starts = |start: &str| {
            line.get(..start.len())
                .is_some_and(|typed| typed.eq_ignore_ascii_case(start))
        };
        matches!(self, Self::Program(_)) && ["say ", ":", "page "].into_iter().any(starts)
    }
}

impl World {
    /// Whether the player's lines are being collected, as after `.program`.
    pub fn is_typing(&self, player: ObjectId) -> bool {
        self.sessions
            .get(&player)
            .is_some_and(|session| session.typing.is_some())
    }

    /// Text that is being collected is refused at its end if one of its lines was too long to take.
    pub fn note_lost_line(&mut self, player: ObjectId) {
        if let Some(typing) = self
            .sessions
            .get_mut(&player)
            .and_then(|it| it.typing.as_mut())
        {
            typing.lost_a_line = true;
        }
    }

    fn start_typing(&mut self, purpose: Purpose, prompt: String) -> Outcome<()> {
        self.reply(prompt);
        if let Some(session) = self.session() {
            session.typing = Some(Box::new(Typing {
                purpose,
                text: String::new(),
                lost_a_line: false,
            }));
        }
        Ok(())
    }

    /// Gives false for a line of chat, which is then an ordinary command.
    pub(crate) fn take_typed_line(&mut self, player: ObjectId, line: &str) -> bool {
        let Some(session) = self.sessions.get_mut(&player) else {
            return false;
        };
        let is_abort = line.trim().eq_ignore_ascii_case(".abort");
        if let Some(typing) = session
            .typing
            .take_if(|typing| is_abort || typing.purpose.is_end(line))
        {
            self.command(player, |world| match is_abort {
                true => {
                    world.reply("Abandoned. Nothing has changed.");
                    Ok(())
                }
                false => world.finish_typing(*typing),
            });
            return true;
        }
        let Some(typing) = session
            .typing
            .as_mut()
            .filter(|typing| !typing.purpose.is_chat(line))
        else {
            return false;
        };
        if typing.text.len() <= typing.purpose.limit() {
            typing.text += &typed_line(line);
        }
        true
    }

    /// A program that a lost connection cut short is kept for `.mend`.
    pub(crate) fn stop_typing(&mut self, player: ObjectId) {
        let typing = self
            .sessions
            .get_mut(&player)
            .and_then(|session| session.typing.take());
        if let Some(Typing {
            purpose: Purpose::Program(program),
            text,
            ..
        }) = typing.map(|typing| *typing)
            && !text.is_empty()
            && !self.saving.read_only
        {
            self.db.update_account(player, |account| {
                account.draft = Some(Draft {
                    program,
                    source: text.into(),
                })
            });
        }
    }

    pub(super) fn finish_program(&mut self, id: ProgramId, text: String) -> Outcome<()> {
        let purpose = Purpose::Program(id);
        self.finish_typing(Typing {
            purpose,
            text,
            lost_a_line: false,
        })
    }

    fn finish_typing(&mut self, typing: Typing) -> Outcome<()> {
        self.check_rank(Rank::Builder, "do that")?;
        if typing.lost_a_line {
            return refuse("One of those lines was too long, so nothing has changed.");
        }
        let Typing { purpose, text, .. } = typing;
        check_length(&text, purpose.limit())?;
        let line = match &purpose {
            Purpose::Program(id) if self.db.find_program(*id).is_some() => {
                format!(".program {}", self.program_spelling(*id))
            }
            Purpose::Compose(holder, name) => {
                format!(".compose {}.{name}", self.db.spelling(*holder))
            }
            Purpose::Load(name, _) => format!(".load {name}"),
            Purpose::Program(_) => String::new(),
        };
        self.audited(&line, Rank::Builder, |world| match purpose {
            Purpose::Load(name, force) => {
                world.undoably(&line, |world| world.load_typed(name, text, force))
            }
            Purpose::Program(id) => {
                world.undoably(".program", |world| world.install(id, text.into()))
            }
            Purpose::Compose(holder, name) => {
                world.undoably(".compose", |world| world.store_lines(holder, &name, &text))
            }
        })
    }

    fn load_typed(&mut self, name: String, text: String, force: bool) -> Outcome<()> {
        let mut sources = Sources::default();
        sources.add(name, text);
        self.fit_load_in_turn(&sources)?;
        let before = self.mark();
        match self.load_within_transaction(&sources, force) {
            Ok(report) => {
                for warning in &report.warnings {
                    self.reply_listing(warning.render(&sources, Style::Plain).lines());
                }
                self.reply(report.summary);
            }
            Err(errors) => {
                self.undo_to(before);
                self.show_errors(&errors, &sources, "nothing was loaded.");
            }
        }
        Ok(())
    }

    fn store_lines(&mut self, holder: Holder, name: &str, text: &str) -> Outcome<()> {
        if !self.db.holder_exists(holder) {
            return refuse("That has been removed.");
        }
        self.check_may_change(self.turn.player, holder)?;
        let property = self.property_called(holder, name)?;
        let lines: Vec<_> = text.lines().map(|line| clean(line.trim_end())).collect();
        let value: Value = match self.db.property(property).types() {
            Types::LIST => lines.iter().map(AsRef::as_ref).collect(),
            _ => lines
                .iter()
                .map(|line| line.trim())
                .filter(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
                .into(),
        };
        self.give_value(
            holder,
            property,
            value.convert(self.db.property(property).types())?,
        );
        self.reply(format!(
            "Set {}.{name} from {}.",
            self.db.spelling(holder),
            counted(lines.len(), "line")
        ));
        Ok(())
    }
}

pub(super) fn check_length(text: &str, limit: usize) -> Outcome<()> {
    if text.len() > limit {
        return refuse(format!(
            "That is longer than {} KiB, so nothing has changed.",
            limit >> 10
        ));
    }
    Ok(())
}

/// A line as it is kept: with its tabs and a newline, and no other control character.
pub(super) fn typed_line(line: &str) -> String {
    clean_source(line) + "\n"
}

pub(super) fn program(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (id, _) = world.own_program(typed)?;
    let prompt = format!(
        "Programming {}. Finish with .end, or leave with .abort.",
        world.program_spelling(id)
    );
    world.start_typing(Purpose::Program(id), prompt)
}

pub(super) fn compose(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (holder, name) = world.own_member(typed)?;
    if !Types::SEQUENCE.overlaps(
        world
            .db
            .property(world.property_called(holder, &name)?)
            .types(),
    ) {
        return refuse("Only a string or a list can be composed.");
    }
    let prompt = format!(
        "Composing {}.{name}. Finish with .end, or leave with .abort.",
        world.db.spelling(holder)
    );
    world.start_typing(Purpose::Compose(holder, name), prompt)
}

pub(super) fn load(world: &mut World, typed: &Typed) -> Outcome<()> {
    let name = typed.required()?;
    let (name, force) = name
        .strip_suffix(" --force")
        .map_or((name, false), |name| (name.trim(), true));
    let prompt = format!("Reading {name}. Finish with .endload, or leave with .abort.");
    world.start_typing(Purpose::Load(name.to_owned(), force), prompt)
}

pub(super) fn not_typing(_: &mut World, _: &Typed) -> Outcome<()> {
    refuse("You are not in the middle of a .program, .compose or .load.")
}
