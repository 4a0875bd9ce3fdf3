//! Reading a story's files, exploring it, and telling the author what is wrong with it.

use std::borrow::Cow;
use std::fs;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use oxlair_diagnostic::{Diagnostic, Position, Severity, Sources, Style};
use oxlair_story::{FaultKind, Graph, Limits, Purpose, Stop, Story, count, grouped, printable};

use super::progress::Progress;
use super::{default_limits, memory};

/// Places in a source are 32-bit offsets.
const MAX_FILE_BYTES: u64 = 3 << 30;

/// An area that counts for ever would take a quarter of an hour to reach the other limits.
const DEFAULT_QUOTA: u64 = 5_000_000_000;

pub struct Loaded {
    story: Result<Box<dyn Story>, Sources>,
    diagnostics: Vec<Diagnostic>,
    /// Problems beyond those that were worded.
    left_out: usize,
    /// Every file that was read, or that could not be.
    pub files: Vec<PathBuf>,
}

fn read_text(path: &Path) -> Result<String> {
    read_text_up_to(path, MAX_FILE_BYTES)
}

pub fn read_text_up_to(path: &Path, limit: u64) -> Result<String> {
    let file = fs::File::open(path)?;
    let (mut bytes, length) = (Vec::new(), file.metadata()?.len());
    if length <= limit {
        // One more, for a last newline or for finding the end.
        bytes
            .try_reserve_exact(length as usize + 1)
            .context("there is not enough memory to hold it")?;
    }
    // A pipe's length shows only in the reading.
    let is_too_long =
        length > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit;
    match limit >> 30 {
        0 => ensure!(!is_too_long, "it is over the limit of {} MiB", limit >> 20),
        gib => ensure!(!is_too_long, "it is over the limit of {gib} GiB"),
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let Position { line, column } = Position::of(&text, text.find('\u{FFFD}').unwrap_or(0));
        bail!(
            "line {line}, column {column} is not {}; save the file as UTF-8",
            encoding.name()
        );
    }
    Ok(match text {
        Cow::Borrowed(all) if all.len() == bytes.len() => String::from_utf8(bytes)?,
        text => text.into_owned(),
    })
}

pub fn has_extension(file: &Path, wanted: &str) -> bool {
    (file.extension()).is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

pub fn load(file: &Path) -> Result<Loaded> {
    let text = read_text(file).with_context(|| format!("cannot read {}", file.display()))?;
    let mut files = vec![file.to_owned()];
    let mut include = |relative: &str| {
        let path = file.with_file_name(relative);
        files.push(path.clone());
        let read = || {
            // A symbolic link could lead anywhere.
            if !path
                .canonicalize()?
                .starts_with(folder_of(file).canonicalize()?)
            {
                bail!("it is outside the source's folder");
            }
            Ok((path.display().to_string(), read_text(&path)?))
        };
        read().map_err(|error| error.to_string())
    };
    let progress = Progress::new("Reading rooms");
    let title = file.file_stem().unwrap_or_default().to_string_lossy();
    let name = file.display().to_string();
    let compiled = oxlair_dungeon::compile(
        &name,
        text,
        &printable(&title),
        &mut include,
        &mut |done, total| progress.show(done, total),
        memory::is_short,
    );
    Ok(Loaded {
        story: compiled.dungeon.map(|dungeon| Box::new(dungeon) as _),
        diagnostics: compiled.diagnostics,
        left_out: 0,
        files,
    })
}

pub fn stderr_style() -> Style {
    match io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none() {
        true => Style::Colour,
        false => Style::Plain,
    }
}

impl Loaded {
    pub fn of_area(opened: oxlair_adventure::Opened, files: Vec<PathBuf>) -> Self {
        Self {
            story: opened.adventure.map(|adventure| Box::new(adventure) as _),
            diagnostics: opened.diagnostics,
            left_out: 0,
            files,
        }
    }

    /// Explores a story even if it has errors, so that one run reports all of them.
    pub fn explore(
        &mut self,
        purpose: Purpose,
        limits: Limits,
        allow_dead_links: bool,
    ) -> Option<Graph> {
        let story = self.story.as_deref_mut().ok()?;
        if limits == default_limits() {
            story.set_quota(DEFAULT_QUOTA);
        }
        let progress = Progress::new("Visiting pages");
        let graph = oxlair_story::explore(story, purpose, limits, &mut |done, found| {
            progress.show(done as usize, found as usize)
        });
        drop(progress);
        story.set_quota(u64::MAX);
        if graph.stop() == Some(Stop::Quota) {
            eprintln!(
                "note: an area has a quota of work unless `--max-states` or `--max-memory` sets another limit"
            );
        }
        let problems;
        (problems, self.left_out) = oxlair_story::problems(story, &graph);
        for mut problem in problems {
            if allow_dead_links && problem.kind == FaultKind::DeadLink {
                problem.diagnostic.severity = Severity::Warning;
            }
            self.diagnostics.push(problem.diagnostic);
        }
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        Some(graph)
    }

    /// The story, whatever is wrong with it.
    pub fn story(&mut self) -> Option<&mut (dyn Story + 'static)> {
        self.story.as_deref_mut().ok()
    }

    pub fn is_sound(&self, deny_warnings: bool) -> bool {
        !self
            .diagnostics
            .iter()
            .any(|diagnostic| deny_warnings || diagnostic.is_error())
    }

    /// Every diagnostic and then a count of them, or nothing if there are none.
    pub fn complaints(&self, style: Style) -> String {
        let sources = self
            .story
            .as_ref()
            .map_or_else(|sources| sources, |story| story.sources());
        let mut text: String = self
            .diagnostics
            .iter()
            .map(|diagnostic| diagnostic.render(sources, style) + "\n\n")
            .collect();
        let errors = self
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.is_error())
            .count();
        let counts = [
            (errors, "error"),
            (self.diagnostics.len() - errors, "warning"),
        ];
        let mut counts: Vec<String> = counts
            .into_iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, noun)| count(number, noun))
            .collect();
        counts.extend(
            (self.left_out > 0).then(|| format!("{} more not shown", grouped(self.left_out))),
        );
        if !counts.is_empty() {
            text += &format!("{}: {}\n", self.files[0].display(), counts.join(", "));
        }
        text
    }

    /// Prints the diagnostics, and says whether the command may go on.
    pub fn report(&self, deny_warnings: bool) -> bool {
        eprint!("{}", self.complaints(stderr_style()));
        if self.is_sound(false) && !self.is_sound(deny_warnings) {
            eprintln!("error: there are warnings, and `--deny warnings` was given");
        }
        self.is_sound(deny_warnings)
    }
}
