//! `oxlair new`.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;

use crate::system::input::folder_of;
use crate::system::output::print;

const STARTER: &str = include_str!("starter.dungeon");

#[derive(Args)]
pub struct Arguments {
    /// The game's name. It is written to NAME.dungeon
    name: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut path = arguments.name.clone();
    if path
        .extension()
        .is_none_or(|extension| extension != "dungeon")
        && !path.add_extension("dungeon")
    {
        anyhow::bail!("`{}` cannot name a file", path.display());
    }
    let title = path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(char::is_control, " ");
    let write = || {
        fs::create_dir_all(folder_of(&path))?;
        File::create_new(&path)?.write_all(STARTER.replacen("TITLE", &title, 1).as_bytes())
    };
    write().with_context(|| format!("cannot create {}", path.display()))?;
    let (file, page) = (path.display(), path.with_extension("html"));
    print(&format!(
        "Wrote {file}. Next:\n  oxlair play {file}\n  oxlair check {file}\n  oxlair build {file} -o {}\n",
        page.display()
    ))?;
    Ok(ExitCode::SUCCESS)
}
