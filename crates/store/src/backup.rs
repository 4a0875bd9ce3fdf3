//! Checked copies of a world, and putting one back.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use oxlair_world::{Settings, World};
use rusqlite::Connection;
use tempfile::NamedTempFile;

use crate::error::{At, Error};
use crate::folder::{self, Folder, Lock};
use crate::format::{self, Access};
use crate::{records, trickle};

/// Why a file in the backups folder was made. Only scheduled ones are ever deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    Dump,
    Scheduled,
    BeforeRestore,
}

impl Occasion {
    fn prefix(self) -> &'static str {
        match self {
            Self::Dump => "dump-",
            Self::Scheduled => "scheduled-",
            Self::BeforeRestore => "before-restore-",
        }
    }
}

impl Folder {
    /// Writes a checked backup into the backups folder, named for the time.
    pub fn back_up(&self, occasion: Occasion) -> Result<PathBuf, Error> {
        let path = self.new_backup_path(occasion)?;
        back_up(self, &path)?;
        Ok(path)
    }

    pub fn last_scheduled_backup(&self) -> Option<SystemTime> {
        let newest = self.scheduled_backups().ok()?.pop()?;
        newest.metadata().ok()?.modified().ok()
    }

    /// Deletes all but the newest `keep` scheduled backups.
    pub fn rotate_backups(&self, keep: usize) -> Result<(), Error> {
        for old in self.scheduled_backups()?.iter().rev().skip(keep) {
            trickle::discard(old, || fs::remove_file(old).at(old))?;
        }
        Ok(())
    }

    /// Oldest first.
    fn scheduled_backups(&self) -> Result<Vec<PathBuf>, Error> {
        let folder = self.backups();
        let mut found = Vec::new();
        for entry in fs::read_dir(&folder).at(&folder)? {
            let name = entry.at(&folder)?.file_name();
            let text = name.to_string_lossy();
            if text.starts_with(Occasion::Scheduled.prefix()) && text.ends_with("Z.db") {
                found.push(folder.join(name));
            }
        }
        found.sort();
        Ok(found)
    }

    fn new_backup_path(&self, occasion: Occasion) -> Result<PathBuf, Error> {
        folder::make_private_folder(&self.backups())?;
        let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ");
        let name = format!("{}{time}.db", occasion.prefix());
        Ok(self.backups().join(name))
    }
}

/// Copies the folder's world to `destination`, even while it is served.
///
/// An earlier backup there is replaced only once the new one has been checked.
pub fn back_up(folder: &Folder, destination: &Path) -> Result<(), Error> {
    let source = folder.existing_database()?;
    if !may_replace(destination) {
        return Err(Error::WouldOverwrite(destination.into()));
    }
    let copy = checked_copy(&source, destination)?;
    trickle::discard(destination, || folder::publish(copy, destination))
}

/// A world is told from a backup by being in write-ahead mode, which byte 18 of its header records.
fn may_replace(path: &Path) -> bool {
    let is_backup = || {
        let mut mode = [0];
        let file = fs::File::open(path).and_then(|file| file.read_exact_at(&mut mode, 18));
        file.is_ok() && mode == [1] && format::open(path, Access::Read).is_ok()
    };
    // A log that is left there would be applied to the backup.
    if format::has_log(path) {
        return false;
    }
    match path.metadata() {
        Ok(file) => file.is_file() && (file.len() == 0 || is_backup()),
        Err(_) => true,
    }
}

/// Makes `backup` the folder's world. Returns where the world that it replaced was put.
pub fn restore(lock: &Lock, backup: &Path) -> Result<Option<PathBuf>, Error> {
    let folder = lock.folder();
    let database = folder.database();
    let copy = checked_copy(backup, &database)?;
    let had_world = folder.has_world();
    let kept = had_world || folder.logs().next().is_some();
    let kept = kept.then(|| set_aside(folder)).transpose()?;
    folder::publish(copy, &database)?;
    Ok(kept.filter(|_| had_world))
}

/// Copies the present world aside, and leaves no log or journal that could be applied to its successor.
fn set_aside(folder: &Folder) -> Result<PathBuf, Error> {
    let database = folder.database();
    let kept = folder.new_backup_path(Occasion::BeforeRestore)?;
    // Closing a sound database folds its log in. A damaged one takes its log along instead.
    if let Ok(connection) = format::open(&database, Access::Write) {
        let _ = format::trust(&connection, true);
    }
    // Not a hard link: if the restore then failed, serving would change both.
    if database.exists() {
        let draft = folder::draft_beside(&kept)?;
        fs::copy(&database, draft.path()).at(&kept)?;
        folder::publish(draft, &kept)?;
    }
    let logs = format::logs_of(&database).into_iter();
    for (log, new_name) in logs.zip(format::logs_of(&kept)) {
        if log.exists() {
            fs::rename(&log, new_name).at(&log)?;
        }
    }
    // A reader may still have the log's index mapped, and the next world must not share it.
    let _ = fs::remove_file(database.with_extension("db-shm"));
    folder::sync_parent(&kept)?;
    folder::sync_parent(&database)?;
    Ok(kept)
}

/// A draft of `destination` that has been loaded as a world.
fn checked_copy(source: &Path, destination: &Path) -> Result<NamedTempFile, Error> {
    let mut original = format::open(source, Access::Read)?;
    let draft = folder::draft_beside(destination)?;
    load_copy(&mut original, source, draft.path(), Settings::default(), 0).map_err(|error| {
        match error {
            Error::Disk { trouble, .. } => Error::Disk {
                path: destination.into(),
                trouble,
            },
            other => other,
        }
    })?;
    Ok(draft)
}

/// Copies a database into an empty file, and there checks it, upgrades it and loads it. Damage is
/// laid to `source`, where it came from.
pub(crate) fn load_copy(
    original: &mut Connection,
    source: &Path,
    copy: &Path,
    settings: Settings,
    seed: u64,
) -> Result<World, Error> {
    // An absolute path cannot be mistaken for a `file:` address.
    let copy = std::path::absolute(copy).at(copy)?;
    trickle::copy(original, source, &copy)?;
    let mut connection = format::open(&copy, Access::Write)?;
    format::check_pages(&connection, source)?;
    format::migrate(&mut connection, source)?;
    records::read(&mut connection, source, settings, seed)
}
