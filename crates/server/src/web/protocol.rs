//! What crosses the socket, as JSON. `web/protocol.d.ts` gives the client's view of it.

use oxlair_adventure::Findings;
use oxlair_world::{Colour, Kind, ObjectId, Refusal, Text, View, World};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One frame from the client.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Incoming {
    Line(String),
    Click(String),
    /// With a number that its answer repeats.
    Ask(u32, Question),
}

#[derive(Deserialize)]
#[serde(tag = "about", rename_all = "snake_case")]
pub enum Question {
    Who,
    Words,
    Actions {
        thing: ObjectId,
    },
    Classes,
    Inspect {
        target: String,
    },
    Program {
        program: String,
    },
    Review {
        program: String,
        source: String,
    },
    Save {
        program: String,
        source: String,
        opened: u64,
    },
}

impl Question {
    pub fn answer(self, world: &mut World, player: ObjectId) -> Result<Value, Refusal> {
        fn json(answer: impl Serialize) -> Value {
            serde_json::to_value(answer).expect("answers are plain data")
        }
        match self {
            Self::Who => Ok(json(world.roster())),
            Self::Words => Ok(json(world.command_words(player))),
            Self::Actions { thing } => Ok(json(world.actions(player, thing))),
            Self::Classes => world.class_tree(player).map(json),
            Self::Inspect { target } => world.inspect(player, &target).map(json),
            Self::Program { program } => world.program_text(player, &program).map(json),
            Self::Review { program, source } => world.review(player, &program, &source).map(json),
            Self::Save {
                program,
                source,
                opened,
            } => world
                .save_program(player, &program, &source, opened)
                .map(json),
        }
    }
}

/// A frame from the server is a list of these. The commonest are brief: a plain line is just its
/// string, and a plain row of a listing is a list of that.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Event<'a> {
    Line {
        kind: &'static str,
        runs: Vec<Run<'a>>,
    },
    View(&'a View),
    Proof(&'a Findings),
    /// Whether the player wants it.
    Colour(bool),
    Answer {
        id: u32,
        value: Value,
    },
    Refusal {
        id: u32,
        reason: String,
    },
    #[serde(untagged)]
    PlainLine(&'a str),
    #[serde(untagged)]
    PlainRow([&'a str; 1]),
}

#[derive(Serialize)]
pub struct Run<'a> {
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    colour: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    bold: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<&'a str>,
}

impl<'a> Event<'a> {
    pub fn line(kind: Kind, text: &'a Text) -> Self {
        let kind = match kind {
            Kind::Plain if text.is_plain() => return Self::PlainLine(text.as_str()),
            Kind::Listing if text.is_plain() => return Self::PlainRow([text.as_str()]),
            Kind::Plain => "plain",
            Kind::Speech => "speech",
            Kind::Page => "page",
            Kind::Presence => "presence",
            Kind::Error => "error",
            Kind::Listing => "listing",
        };
        let runs = text.runs().map(|run| Run {
            text: run.text,
            colour: run.colour.map(Colour::name),
            bold: run.bold,
            command: run.command,
        });
        let runs = runs.collect();
        Self::Line { kind, runs }
    }

    pub fn answering(id: u32, outcome: Result<Value, Refusal>) -> Self {
        match outcome {
            Ok(value) => Self::Answer { id, value },
            Err(Refusal(reason)) => Self::Refusal { id, reason },
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        serde_json::to_writer(out, self).expect("events are plain data");
    }
}
