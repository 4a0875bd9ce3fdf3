//! The commands that run and look after a live world.

mod areas;
mod dungeons;
mod passwd;
mod serve;
mod test;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use oxlair_server::{Beginning, Site};
use oxlair_store::Folder;
use oxlair_world::memory_to_load;

use crate::system::input::read_text_up_to;
use crate::system::output::print;

/// Room for the export of a world of a million objects.
const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_SETTINGS_BYTES: u64 = 1 << 20;

#[derive(Subcommand)]
pub enum Command {
    /// Run a world for players to connect to, making it first if need be
    Serve(serve::Serve),
    /// Type the wizard's commands at the terminal, or pipe them in
    Console {
        /// The world's folder [default: a scratch world, gone at the end]
        #[arg(long, value_name = "DIR")]
        data: Option<PathBuf>,
        #[command(flatten)]
        start: Start,
        #[command(flatten)]
        overrides: Overrides,
    },
    /// Set a player's password, from the terminal or standard input
    Passwd {
        /// The player
        name: String,
        #[command(flatten)]
        place: Place,
    },
    /// Load area files or dungeons into a world, even while it is served
    Load(areas::Load),
    /// Write a world, or one builder's part of it, as area files
    Export(areas::Export),
    /// Write a checked copy of a world, even while it is served
    Backup {
        /// Where to write it
        file: PathBuf,
        #[command(flatten)]
        place: Place,
    },
    /// Replace a stopped world with a backup, keeping the world that it replaces
    Restore {
        /// The backup
        file: PathBuf,
        #[command(flatten)]
        place: Place,
    },
    /// Check a world for damage and its settings for mistakes, even while it is served
    Doctor(Place),
    /// Replay transcripts, and compare what each player receives
    Test(test::Test),
}

#[derive(Args)]
pub struct Place {
    /// The world's folder
    #[arg(long, value_name = "DIR", default_value = "world")]
    data: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(Args)]
pub struct Overrides {
    /// Override a setting of oxlair.toml, such as limits.steps=5000
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

#[derive(Args)]
pub struct Start {
    /// If the world is new, give it only the void and the wizard
    #[arg(long)]
    minimal: bool,
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Serve(serve) => serve.run()?,
            Self::Console {
                data,
                start,
                overrides,
            } => {
                let site = site(data.map(Folder::new), &overrides.set)?;
                oxlair_server::console(site, start.beginning())?;
            }
            Self::Passwd { name, place } => passwd::run(name, &place.site()?)?,
            Self::Load(load) => return load.run(),
            Self::Export(export) => export.run()?,
            Self::Backup { file, place } => {
                oxlair_store::back_up(&place.folder()?, &file)?;
                say(format!("Backup written and checked: {}", file.display()))?;
            }
            Self::Restore { file, place } => {
                // Before the lock, which would make a folder.
                file.metadata()
                    .with_context(|| format!("cannot read {}", file.display()))?;
                let folder = place.folder()?;
                let kept = oxlair_store::restore(&folder.lock()?, &file)?;
                oxlair_server::record(&folder, &format!("restore {}", file.display()));
                say(format!(
                    "Restored {} from {}",
                    place.data.display(),
                    file.display()
                ))?;
                if let Some(kept) = kept {
                    say(format!(
                        "The world that it replaced is now {}",
                        kept.display()
                    ))?;
                }
            }
            Self::Doctor(place) => doctor(&place)?,
            Self::Test(test) => return test.run(),
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn doctor(place: &Place) -> Result<()> {
    let diagnosis = place.site()?.diagnose()?;
    for warning in diagnosis.warnings {
        eprintln!("warning: {warning}");
    }
    say(format!("The world in {} is sound.", place.data.display()))?;
    for (kind, count) in diagnosis.counts {
        say(format!("{kind}: {count}"))?;
    }
    Ok(())
}

impl Place {
    /// For work that no setting bears on, and that a broken settings file must not stop.
    fn folder(&self) -> Result<Folder> {
        site(None, &self.overrides.set)?;
        Ok(Folder::new(&self.data))
    }

    fn site(&self) -> Result<Site> {
        site(Some(Folder::new(&self.data)), &self.overrides.set)
    }
}

impl Start {
    fn beginning(&self) -> Beginning {
        match self.minimal {
            true => Beginning::Minimal,
            false => Beginning::Starter,
        }
    }
}

/// The files named, with each folder replaced by those of its files that have this extension.
fn files_in(paths: &[PathBuf], extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            let entry = entry.map_err(unreadable)?;
            // The first holds even if the path is too long to look up, so that such a file is
            // reported and not skipped. The second follows links.
            let is_file = entry.file_type().is_file() || entry.path().is_file();
            if is_file && entry.path().extension().is_some_and(|it| it == extension) {
                files.push(entry.into_path());
            }
        }
        let folder = path.display();
        anyhow::ensure!(files.len() > before, "{folder} holds no .{extension} files");
    }
    Ok(files)
}

fn unreadable(error: walkdir::Error) -> anyhow::Error {
    match (error.path(), error.io_error()) {
        (Some(path), Some(cause)) => anyhow::anyhow!("cannot read {}: {cause}", path.display()),
        _ => error.into(),
    }
}

/// The folder with its settings, if it has any, and these overrides.
pub fn site(folder: Option<Folder>, overrides: &[String]) -> Result<Site> {
    let path = folder.as_ref().map(Folder::settings);
    let path = path.filter(|path| !matches!(path.try_exists(), Ok(false)));
    let text = path.map(|path| read_within(&path, MAX_SETTINGS_BYTES));
    Site::new(folder, &text.transpose()?.unwrap_or_default(), overrides)
}

/// Unlike `println!`, this does not panic on a full disk or a closed pipe.
fn say(line: impl std::fmt::Display) -> Result<()> {
    print(&format!("{line}\n")).context("done, but cannot write the result")
}

pub fn read_text(path: &Path) -> Result<String> {
    read_within(path, MAX_FILE_BYTES)
}

fn read_within(path: &Path, limit: u64) -> Result<String> {
    read_text_up_to(path, limit).with_context(|| format!("cannot read {}", path.display()))
}

/// Refuses area files that could not be loaded within a cap on this process's memory.
pub fn check_weight<'a>(texts: impl Iterator<Item = &'a str>) -> Result<()> {
    let needed: usize = texts.map(memory_to_load).sum();
    let allowed = crate::system::memory::allowed();
    ensure!(
        needed <= allowed,
        "loading this could take {} MiB, and half of the cap on this process's memory is {} MiB; \
         raise the cap, or load fewer or smaller files",
        needed.div_ceil(1 << 20),
        allowed >> 20
    );
    Ok(())
}
