//! Reading a story's files, exploring it, and telling the author what is wrong with it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use oxlair_diagnostic::{Diagnostic, Severity, Sources, Style};
use oxlair_story::{FaultKind, Graph, Limits, Purpose, Stop, Story, count, grouped, printable};

use super::default_limits;
use super::progress::Progress;
use crate::system::input::{folder_of, read_text_up_to};
use crate::system::memory;
use crate::system::output::stderr_style;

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
