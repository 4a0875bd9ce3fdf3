//! `oxlair load` and `oxlair export`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use oxlair_diagnostic::Style;
use oxlair_server::{Areas, Done, Operation, Refused, Remote, find_player};

use super::dungeons::{area_of, parse_room};
use super::{Place, Start, check_weight, files_in, passwd, read_text, say};
use crate::system::input::has_extension;
use crate::system::output::{Outputs, stderr_style};
use crate::system::watch::Watcher;

const EXTENSION: &str = "area";

#[derive(Args)]
pub struct Load {
    /// Area files, folders of them, or dungeons
    #[arg(value_name = "FILE", required_unless_present = "library")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    start: Start,
    /// Load with this builder's rights [default: the wizard's]
    #[arg(long = "as", value_name = "NAME")]
    loader: Option<String>,
    /// Where to put a dungeon: a #number or an @area::key [default: where new players begin]
    #[arg(long = "in", value_name = "ROOM", default_value = "@world::start", hide_default_value = true, value_parser = parse_room)]
    room: String,
    /// Let a file win over what has been edited in the world since it was last loaded
    #[arg(long)]
    force: bool,
    /// Load the starter library that is built into this oxlair
    #[arg(long)]
    library: bool,
    /// Load again whenever one of the files is saved
    #[arg(long, requires = "paths")]
    watch: bool,
    /// Send the files to this server instead, logging in as the builder that --as names
    #[arg(long, value_name = "HOST:PORT", requires = "loader", conflicts_with_all = ["data", "set", "minimal"])]
    server: Option<String>,
    /// Reach the server with TLS
    #[arg(long, requires = "server")]
    tls: bool,
    /// Send the password unencrypted to a server that is not on this machine
    #[arg(long, requires = "server", conflicts_with = "tls")]
    allow_plain_text: bool,
}

impl Load {
    pub fn run(self) -> Result<ExitCode> {
        let files = files_in(&self.paths, EXTENSION)?;
        let remote = self.remote()?;
        if !self.watch {
            return Ok(report(self.load(remote.as_ref())));
        }
        let mut watcher = Watcher::new(&files[0])?;
        watcher.watch(&files);
        for folder in self.paths.iter().filter(|path| path.is_dir()) {
            let watching = watcher.watch_folder(folder, EXTENSION);
            watching.with_context(|| format!("cannot watch {}", folder.display()))?;
        }
        loop {
            let _ = report(self.load(remote.as_ref()));
            eprintln!("Watching for changes. Press Ctrl-C to stop.");
            watcher.wait();
        }
    }

    fn remote(&self) -> Result<Option<Remote>> {
        let (Some(address), Some(name)) = (self.server.clone(), self.loader.clone()) else {
            return Ok(None);
        };
        Ok(Some(Remote {
            password: passwd::ask(&format!("Password for {name}: "))?,
            address,
            name,
            tls: self.tls,
            allow_plain_text: self.allow_plain_text,
        }))
    }

    fn load(&self, remote: Option<&Remote>) -> Result<Done> {
        let mut files = Vec::<(String, String)>::new();
        if self.library {
            let library = oxlair_world::library();
            let file = |id| (library.name(id).into(), library.text(id).into());
            files.extend(library.files().map(file));
        }
        for path in files_in(&self.paths, EXTENSION)? {
            files.push(match has_extension(&path, "dungeon") {
                true => (
                    format!("{}.area", path.display()),
                    area_of(&path, &self.room)?,
                ),
                false => (path.display().to_string(), read_text(&path)?),
            });
        }
        check_weight(files.iter().map(|(_, text)| text.as_str()))?;
        let areas = Areas {
            files,
            force: self.force,
            colour: remote.is_none() && stderr_style() == Style::Colour,
        };
        if let Some(remote) = remote {
            return remote.load(&areas);
        }
        let loader = self.loader.clone();
        let operation = Operation::Load { loader, areas };
        self.place
            .site()?
            .operate(operation, Some(self.start.beginning()))
    }
}

fn report(outcome: Result<Done>) -> ExitCode {
    let show = |diagnostics: &[String]| diagnostics.iter().for_each(|it| eprintln!("{it}\n"));
    let announce = |done: Done| {
        show(&done.warnings);
        say(done.summary)
    };
    match outcome.and_then(announce) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            show(
                error
                    .downcast_ref()
                    .map_or(&[], |refused: &Refused| &refused.errors),
            );
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[derive(Args)]
pub struct Export {
    /// The folder to write the area files into
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    place: Place,
    /// Write only what this builder owns
    #[arg(long = "as", value_name = "NAME")]
    owner: Option<String>,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let world = self.place.site()?.snapshot()?;
        let owner = self.owner.map(|name| find_player(&world, &name));
        let export = world.export_areas(owner.transpose()?);
        let (mut outputs, mut written) = (Outputs::new(&[]), Vec::new());
        for (name, text) in &export.files {
            let path = self.folder.join(name);
            outputs.begin(Some(&path))?;
            let outcome = outputs.write(text);
            outcome.with_context(|| format!("cannot write {}", path.display()))?;
            written.push(path);
        }
        outputs.commit()?;
        for warning in export
            .warnings
            .into_iter()
            .chain(leftovers(&self.folder, &written))
        {
            eprintln!("warning: {warning}");
        }
        written.iter().try_for_each(|path| say(path.display()))
    }
}

/// They may be somebody's work, so they are pointed out and not deleted.
fn leftovers(folder: &Path, written: &[PathBuf]) -> impl Iterator<Item = String> {
    let present = files_in(&[folder.into()], EXTENSION).unwrap_or_default();
    let others = present
        .into_iter()
        .filter(|path| path.is_file() && !written.contains(path));
    others.map(|path| format!("{} is not part of this export", path.display()))
}
