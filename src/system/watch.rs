//! Waiting for a source to be saved.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::input::folder_of;

/// An editor saves in several steps.
const SETTLE: Duration = Duration::from_millis(50);

/// Watches folders, because many editors save by replacing the file.
pub struct Watcher {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    files: Vec<PathBuf>,
    /// Each with the extension of the files in it that count.
    folders: Vec<(PathBuf, &'static str)>,
}

impl Watcher {
    pub fn new(file: &Path) -> Result<Self> {
        let (sender, events) = channel();
        let watcher = notify::recommended_watcher(sender).context("cannot watch for changes")?;
        let mut this = Self {
            watcher,
            events,
            files: Vec::new(),
            folders: Vec::new(),
        };
        this.add(file)
            .with_context(|| format!("cannot watch {}", file.display()))?;
        Ok(this)
    }

    fn add(&mut self, file: &Path) -> Result<()> {
        let beside = || {
            Ok(folder_of(file)
                .canonicalize()?
                .join(file.file_name().unwrap_or_default()))
        };
        let file = file.canonicalize().or_else(|_| -> Result<_> { beside() })?;
        if !self.files.contains(&file) {
            self.watcher
                .watch(folder_of(&file), RecursiveMode::NonRecursive)?;
            self.files.push(file);
        }
        Ok(())
    }

    pub fn watch(&mut self, files: &[PathBuf]) {
        for file in files {
            // An include in a folder that does not exist has been reported as an error already.
            let _ = self.add(file);
        }
    }

    /// Covers files that are not there yet, at any depth.
    pub fn watch_folder(&mut self, folder: &Path, extension: &'static str) -> Result<()> {
        let folder = folder.canonicalize()?;
        self.watcher.watch(&folder, RecursiveMode::Recursive)?;
        self.folders.push((folder, extension));
        Ok(())
    }

    fn covers(&self, path: &PathBuf) -> bool {
        let holds_it = |(folder, extension): &(PathBuf, &str)| {
            path.starts_with(folder) && path.extension().is_some_and(|it| it == *extension)
        };
        self.files.contains(path) || self.folders.iter().any(holds_it)
    }

    fn is_a_save(&self, event: &notify::Result<Event>) -> bool {
        let concerns_us = |event: &Event| event.paths.iter().any(|path| self.covers(path));
        event
            .as_ref()
            .is_ok_and(|event| !event.kind.is_access() && concerns_us(event))
    }

    fn settle(&self) {
        std::thread::sleep(SETTLE);
        self.events.try_iter().for_each(drop);
    }

    pub fn wait(&self) {
        self.events.iter().find(|event| self.is_a_save(event));
        self.settle();
    }

    /// Whether a file was saved since the last time of asking.
    pub fn has_changed(&self) -> bool {
        let changed = self.events.try_iter().any(|event| self.is_a_save(&event));
        if changed {
            self.settle();
        }
        changed
    }
}
