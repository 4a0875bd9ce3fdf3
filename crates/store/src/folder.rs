//! The data folder: what is where, who may write, and how files appear in it.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{At, Error};
use crate::format;

const DRAFT: &str = ".draft-";

#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

/// The right to write a folder's world. The system takes it back if the process dies.
pub struct Lock {
    folder: Folder,
    _file: File,
}

impl Lock {
    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Deletes the unfinished copies that a crash left, each of which may be as large as the world.
    pub(crate) fn remove_drafts(&self) {
        let folders = [self.folder.path().into(), self.folder.backups()];
        for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(DRAFT) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Folder {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("world.db")
    }

    pub fn settings(&self) -> PathBuf {
        self.0.join("oxlair.toml")
    }

    pub fn backups(&self) -> PathBuf {
        self.0.join("backups")
    }

    pub fn audit_log(&self) -> PathBuf {
        self.0.join("audit.log")
    }

    pub fn control_socket(&self) -> PathBuf {
        self.0.join("control.sock")
    }

    /// True also when the system cannot tell, so that nobody replaces a world they cannot see.
    pub fn has_world(&self) -> bool {
        let file = self.database().symlink_metadata();
        !file.is_err_and(|error| error.kind() == ErrorKind::NotFound)
    }

    /// Those of the database's logs that exist.
    pub(crate) fn logs(&self) -> impl Iterator<Item = PathBuf> {
        let logs = format::logs_of(&self.database());
        logs.into_iter().filter(|log| log.exists())
    }

    /// Refuses a folder whose world has gone missing. SQLite would apply the old world's log to a
    /// new one, and the new one's backups would in time replace the old one's.
    pub(crate) fn check_unused(&self) -> Result<(), Error> {
        let missing = self.database();
        let mut backups = fs::read_dir(self.backups()).into_iter().flatten().flatten();
        let log = self.logs().next();
        match log.or_else(|| backups.next().map(|backup| backup.path())) {
            Some(trace) => Err(Error::Missing { missing, trace }),
            None => Ok(()),
        }
    }

    pub fn existing_database(&self) -> Result<PathBuf, Error> {
        if self.has_world() {
            Ok(self.database())
        } else {
            self.check_unused()?;
            Err(Error::NoWorld(self.0.clone()))
        }
    }

    /// Makes the folder if need be, and becomes its only writer.
    pub fn lock(&self) -> Result<Lock, Error> {
        make_private_folder(&self.0)?;
        // Another name would escape this lock too.
        let is_linked =
            |file: fs::Metadata| file.is_symlink() || file.is_file() && file.nlink() > 1;
        if self.database().symlink_metadata().is_ok_and(is_linked) {
            return Err(Error::Linked(self.database()));
        }
        let path = self.0.join("lock");
        let file = File::create(&path).at(&path)?;
        match file.try_lock() {
            Ok(()) => Ok(Lock {
                folder: self.clone(),
                _file: file,
            }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(self.0.clone())),
            Err(TryLockError::Error(cause)) => Err(cause).at(&path),
        }
    }
}

/// Worlds hold password hashes and private mail, so other users of the machine are kept out.
pub(crate) fn make_private_folder(path: &Path) -> Result<(), Error> {
    if path.is_dir() {
        return Ok(());
    }
    // One level at a time, since a power cut could lose any that was not synced.
    if parent(path) != path {
        make_private_folder(parent(path))?;
    }
    let mut builder = DirBuilder::new();
    builder.recursive(true).mode(0o700).create(path).at(path)?;
    sync_parent(path)
}

/// An empty private file that [`publish`] can turn into `path`, and that is otherwise deleted.
pub(crate) fn draft_beside(path: &Path) -> Result<NamedTempFile, Error> {
    let parent = parent(path);
    parent.metadata().at(parent)?;
    NamedTempFile::with_prefix_in(DRAFT, parent).at(path)
}

pub(crate) fn publish(draft: NamedTempFile, path: &Path) -> Result<(), Error> {
    draft.as_file().sync_all().at(path)?;
    draft.persist(path).map_err(|error| error.error).at(path)?;
    sync_parent(path)
}

pub(crate) fn sync_parent(path: &Path) -> Result<(), Error> {
    let parent = parent(path);
    File::open(parent).and_then(|it| it.sync_all()).at(parent)
}

fn parent(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if parent != Path::new("") => parent,
        _ => Path::new("."),
    }
}
