//! `oxlair map`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use oxlair_story::{Places, Purpose};

use super::source::Source;
use super::{INCOMPLETE, LimitArguments};
use crate::system::output::{Outputs, file_named};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The form of the map
    #[arg(long, value_name = "FORM", default_value = "svg")]
    to: Form,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Svg,
    Text,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut loaded = arguments.source.load()?;
    // A map helps most while rooms are still missing.
    let graph = loaded.explore(Purpose::Proof, arguments.limits.limits(), true);
    let (is_sound, mut outputs) = (loaded.report(false), Outputs::new(&loaded.files));
    let (true, Some(graph), Some(story)) = (is_sound, graph, loaded.story()) else {
        return Ok(ExitCode::FAILURE);
    };
    let places = Places::of(story, &graph);
    outputs.begin(file_named(arguments.output.as_deref()))?;
    let write = &mut |text: &str| outputs.write(text);
    match arguments.to {
        Form::Svg => oxlair_publish::map_svg(&story.about().title, &places, write),
        Form::Text => write(&oxlair_publish::map_text(&places)),
    }
    .context("cannot write the map")?;
    outputs.commit()?;
    let cause = match graph.stop() {
        Some(stop) => format!("stopped at {stop}"),
        None if graph.untried().is_empty() => return Ok(ExitCode::SUCCESS),
        None => "`oxlair check` lists commands that could not be tried".to_owned(),
    };
    eprintln!("warning: {cause}, so rooms may be missing and no traps are marked");
    Ok(ExitCode::from(INCOMPLETE))
}
