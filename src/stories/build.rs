//! `oxlair build`.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use oxlair_publish::{Destination, Error, Format, PageTitle, Part};
use oxlair_story::{Contents, Growth, Purpose, count, printable};

use super::load::Loaded;
use super::progress::Progress;
use super::source::Source;
use super::{Allow, LimitArguments};
use crate::system::output::{Outputs, file_named, is_folder};
use crate::system::watch::Watcher;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The format to write
    #[arg(long, value_name = "FORMAT", default_value = "html")]
    to: FormatName,
    /// The file to write or, for a wiki game of several pages, the folder [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The game's title on the wiki, which links between its pages use
    #[arg(long, value_name = "NAME", default_value = "Game")]
    page: PageTitle,
    /// Drop unreachable rooms, and merge those that no player could tell apart
    #[arg(long)]
    minimize: bool,
    /// Build a draft in spite of this
    #[arg(long, value_name = "WHAT")]
    allow: Vec<Allow>,
    /// Fail on this
    #[arg(long, value_name = "WHAT")]
    deny: Vec<Deny>,
    /// Build again whenever the source is saved
    #[arg(long, requires = "output", conflicts_with = "data")]
    watch: bool,
    #[command(flatten)]
    limits: LimitArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    /// One web page that works from disk
    Html,
    /// Wikitext to paste into any MediaWiki
    Wiki,
    /// One wiki page and its templates, for ParserFunctions and DPLforum
    WikiGoto,
    /// A subpage for each room, for Special:Import
    WikiXml,
    /// Twee 3, for Twine
    Twee,
    /// Rooms and links as data
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Deny {
    Warnings,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    if !arguments.watch {
        return build(arguments, &mut arguments.source.load()?);
    }
    let mut watcher = Watcher::new(&arguments.source.files[0])?;
    loop {
        let outcome = arguments.source.load().and_then(|mut loaded| {
            watcher.watch(&loaded.files);
            build(arguments, &mut loaded)
        });
        match outcome {
            Ok(ExitCode::SUCCESS) => eprintln!("Built. Waiting for changes."),
            Ok(_) => eprintln!("The old output stands. Waiting for changes."),
            Err(error) => eprintln!("error: {error:#}\nWaiting for changes."),
        }
        watcher.wait();
    }
}

fn build(arguments: &Arguments, loaded: &mut Loaded) -> Result<ExitCode> {
    let deny_warnings = arguments.deny.contains(&Deny::Warnings);
    if let Some(story) = loaded.story()
        && !matches!(arguments.to, FormatName::Html | FormatName::Json)
    {
        story.put_sayings_in_pages();
    }
    let outputs = Outputs::new(&loaded.files);
    let (Some(contents), Some(story)) =
        (contents(arguments, loaded, deny_warnings)?, loaded.story())
    else {
        return Ok(ExitCode::FAILURE);
    };
    let format = match arguments.to {
        FormatName::Html => Format::Html,
        FormatName::Wiki => Format::Wiki(arguments.page.clone()),
        FormatName::WikiGoto => Format::WikiGoto,
        FormatName::WikiXml => Format::WikiXml(arguments.page.clone()),
        FormatName::Twee => Format::Twee,
        FormatName::Json => Format::Json,
    };
    let mut files = Files {
        path: file_named(arguments.output.as_deref()),
        outputs,
        deny_warnings,
        progress: Progress::new("Writing rooms"),
        rooms: contents.rooms() as usize,
        discarding: false,
        pages: None,
    };
    let published = oxlair_publish::publish(story, &contents, &format, &mut files);
    match published {
        Err(Error::Io(error)) => Err(error).context("cannot write the output"),
        published => published
            .map_err(Into::into)
            .and_then(|()| files.commit(&arguments.page.to_string())),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// Reports what is wrong with the game, and gives its rooms unless that stops the build.
fn contents(
    arguments: &Arguments,
    loaded: &mut Loaded,
    deny_warnings: bool,
) -> Result<Option<Contents>> {
    let limits = arguments.limits.limits();
    if !arguments.minimize
        && let Some(contents) = (loaded.story()).and_then(|story| Contents::listed(story, limits))
    {
        return Ok(loaded.report(deny_warnings).then_some(contents));
    }
    let graph = loaded.explore(
        Purpose::Output,
        limits,
        arguments.allow.contains(&Allow::DeadLinks),
    );
    let (true, Some(graph), Some(story)) = (loaded.report(deny_warnings), graph, loaded.story())
    else {
        return Ok(None);
    };
    if let Some(stop) = graph.stop() {
        let blame = Growth::blame(&oxlair_story::growth(story, &graph)).unwrap_or_default();
        bail!(
            "this game has too many pages to write out: it passed {limit}. {}\n\
             Serve it with `oxlair play --web`, which makes pages on demand, or make it remember less, or raise {}.",
            printable(&blame),
            stop.option().unwrap_or("--max-states"),
            limit = stop,
        );
    }
    for command in graph.untried() {
        let warning = printable(&format!("the game is built without {command}"));
        ensure!(!deny_warnings, warning);
        eprintln!("warning: {warning}");
    }
    Ok(Some(match arguments.minimize {
        true => Contents::minimal(story, graph),
        false => Contents::whole(story, graph),
    }))
}

/// Decides which file each part of an output goes to.
struct Files<'a> {
    path: Option<&'a Path>,
    outputs: Outputs,
    deny_warnings: bool,
    progress: Progress,
    rooms: usize,
    /// Templates have nowhere to go when the page goes to standard output.
    discarding: bool,
    /// How many wiki pages went into the folder, if any did.
    pages: Option<usize>,
}

fn page_file(folder: &Path, title: &str, number: usize) -> PathBuf {
    folder.join(if number == 1 {
        format!("{title}.wiki")
    } else {
        format!("{title}/{number}.wiki")
    })
}

impl Files<'_> {
    fn commit(self, title: &str) -> Result<()> {
        drop(self.progress);
        self.outputs.commit()?;
        if let (Some(folder), Some(pages)) = (self.path, self.pages) {
            // An earlier, longer build may have left pages that nothing links to now.
            for stale in (pages + 1..)
                .map(|number| page_file(folder, title, number))
                .take_while(|file| file.is_file())
            {
                std::fs::remove_file(&stale)
                    .with_context(|| format!("cannot remove {}", stale.display()))?;
            }
            eprintln!(
                "Wrote {} in {}. Create the pages that their paths name, so that no link is red, then paste each in.",
                count(pages, "wiki page"),
                folder.display()
            );
        }
        Ok(())
    }
}

impl Destination for Files<'_> {
    fn begin(&mut self, part: Part) -> Result<(), Error> {
        let path = match (part, self.path) {
            (Part::Page { title, number, of }, Some(path))
                if is_folder(path) || (of > 1 && !path.exists()) =>
            {
                self.pages = Some(of);
                Some(page_file(path, title, number))
            }
            (Part::Page { of: of @ 2.., .. }, _) => {
                return Err(Error::Refused(format!(
                    "this game takes {of} wiki pages, so name a folder for them with `-o`"
                )));
            }
            (Part::Template(name), Some(path)) if path.is_file() || !path.exists() => {
                Some(path.with_file_name(format!("Template_{name}.wiki")))
            }
            (Part::Template(_), _) => {
                if !std::mem::replace(&mut self.discarding, true) {
                    eprintln!("note: the page needs templates, which `-o FILE` writes beside it");
                }
                None
            }
            (_, path) => path.map(Path::to_owned),
        };
        self.outputs
            .begin(path.as_deref())
            .map_err(|error| Error::Refused(format!("{error:#}")))
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        if self.discarding {
            Ok(())
        } else {
            self.outputs.write(text)
        }
    }

    fn progress(&mut self, rooms_done: u32) {
        self.progress.show(rooms_done as usize, self.rooms);
    }

    fn warn(&mut self, warning: &str) -> Result<(), Error> {
        if self.deny_warnings {
            return Err(Error::Refused(warning.to_owned()));
        }
        self.progress = Progress::new("Writing rooms");
        eprintln!("warning: {warning}");
        Ok(())
    }
}
