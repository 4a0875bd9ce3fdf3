//! Writing results so that a failure leaves the old ones alone.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use oxlair_diagnostic::Style;
use tempfile::TempPath;

use super::input::folder_of;

/// Files that are written under temporary names, and take their real ones only when all are whole.
pub struct Outputs {
    sources: Vec<PathBuf>,
    current: Option<File>,
    written: Vec<(TempPath, PathBuf)>,
}

impl Outputs {
    /// No output may replace one of `sources`.
    pub fn new(sources: &[PathBuf]) -> Self {
        Self {
            sources: sources
                .iter()
                .filter_map(|source| source.canonicalize().ok())
                .collect(),
            current: None,
            written: Vec::new(),
        }
    }

    /// What is written from now on goes to `path`, or to standard output if there is none.
    pub fn begin(&mut self, path: Option<&Path>) -> Result<()> {
        self.current = None;
        path.map_or(Ok(()), |path| {
            self.open(path)
                .with_context(|| format!("cannot write {}", path.display()))
        })
    }

    fn open(&mut self, path: &Path) -> Result<()> {
        ensure!(
            !is_folder(path),
            "it is a folder, and this output is one file"
        );
        let existing = fs::metadata(path).ok();
        if existing
            .as_ref()
            .is_some_and(|existing| !existing.is_file())
        {
            // A device or a pipe cannot be replaced.
            self.current = Some(File::options().write(true).open(path)?);
            return Ok(());
        }
        // Through a symbolic link, replace the file and not the link.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if self.sources.contains(&path) {
            bail!("it is the game's own source");
        }
        fs::create_dir_all(folder_of(&path))?;
        // Made like any other file, and not private as temporary files are.
        let temporary = tempfile::Builder::new()
            .prefix(".oxlair-")
            .make_in(folder_of(&path), |path| File::create_new(path))?;
        let (file, temporary) = temporary.into_parts();
        existing.map_or(Ok(()), |existing| {
            file.set_permissions(existing.permissions())
        })?;
        self.current = Some(file);
        self.written.push((temporary, path));
        Ok(())
    }

    pub fn write(&mut self, text: &str) -> io::Result<()> {
        match &mut self.current {
            Some(file) => file.write_all(text.as_bytes()),
            None => print(text),
        }
    }

    pub fn commit(self) -> Result<()> {
        drop(self.current);
        for (temporary, path) in self.written {
            temporary
                .persist(&path)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

/// `-o -` asks for standard output.
pub fn file_named(option: Option<&Path>) -> Option<&Path> {
    option.filter(|&path| path != Path::new("-"))
}

pub fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// A reader such as `head` may leave early, which is no error.
pub fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub fn stderr_style() -> Style {
    match io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none() {
        true => Style::Colour,
        false => Style::Plain,
    }
}
