//! What can go wrong on disk, in an operator's words.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{ErrorCode, ffi};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no world in {0}; `oxlair serve` makes one, and --data names another folder")]
    NoWorld(PathBuf),
    #[error("another oxlair process is using the world in {0}; stop it first")]
    InUse(PathBuf),
    #[error("{0} is not an oxlair world")]
    NotAWorld(PathBuf),
    #[error(
        "{path} is damaged ({cause}) and was left as it is; use a backup with `oxlair restore`"
    )]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "{path} is in format {found}, but this oxlair knows formats up to {known}; upgrade oxlair"
    )]
    Newer {
        path: PathBuf,
        found: u32,
        known: u32,
    },
    #[error(
        "{missing} is missing, but {trace} shows that there was a world here; put it back, use `oxlair restore`, or name another folder with --data"
    )]
    Missing { missing: PathBuf, trace: PathBuf },
    #[error("{0} was moved, replaced or deleted while in use; put it back, or restart")]
    Displaced(PathBuf),
    #[error("{0}: another program has it locked")]
    Locked(PathBuf),
    #[error(
        "{0} is a link or has another name, and a crash could then part it from its log; put a file of its own there, or link the whole folder"
    )]
    Linked(PathBuf),
    #[error("{path}: {trouble}")]
    Disk {
        path: PathBuf,
        trouble: &'static str,
    },
    #[error("{0} exists and is not a backup, so it was not replaced")]
    WouldOverwrite(PathBuf),
    #[error("{path}: {cause}")]
    File { path: PathBuf, cause: io::Error },
    #[error("{path}: {cause}")]
    Database {
        path: PathBuf,
        cause: rusqlite::Error,
    },
}

impl Error {
    pub(crate) fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged {
            path: path.into(),
            cause: cause.to_string(),
        }
    }

    /// For a query that only reads. Its text is fixed, so if it makes no sense, the file is at fault.
    pub(crate) fn blaming_the_file(self) -> Self {
        match self {
            Self::Database { path, cause } => Self::damaged(&path, cause),
            other => other,
        }
    }

    pub(crate) fn read_only(path: &Path) -> Self {
        Self::Disk {
            path: path.into(),
            trouble: "it or its folder is read-only, or belongs to another user",
        }
    }
}

/// Names the file that an error is about.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| match cause.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                Error::read_only(path)
            }
            _ => Error::File {
                path: path.into(),
                cause,
            },
        })
    }
}

impl<T> At<T> for rusqlite::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| explain(cause, path))
    }
}

/// SQLite's own words for most of these are "disk I/O error".
fn explain(cause: rusqlite::Error, path: &Path) -> Error {
    let codes = cause.sqlite_error().map(|it| (it.code, it.extended_code));
    let trouble = match codes {
        Some((ErrorCode::DatabaseCorrupt, _)) => return Error::damaged(path, cause),
        Some((ErrorCode::NotADatabase, _)) => return Error::NotAWorld(path.into()),
        Some((_, ffi::SQLITE_READONLY_ROLLBACK)) => {
            "a crash left it half written; `oxlair serve` or SQLite's shell mends that by opening it"
        }
        Some((ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied, _)) => {
            return Error::read_only(path);
        }
        Some((ErrorCode::DiskFull, _)) => "the disk is full",
        Some((ErrorCode::DatabaseBusy, _)) => return Error::Locked(path.into()),
        // Only a copy is ever interrupted, and only by a sync that failed.
        Some((ErrorCode::OperationInterrupted, _))
        | Some((_, ffi::SQLITE_IOERR_FSYNC | ffi::SQLITE_IOERR_DIR_FSYNC)) => {
            "the disk could not confirm a write, and may be full or failing"
        }
        Some((ErrorCode::SystemIoFailure, _)) => {
            "a read or write failed; the disk may be full or failing"
        }
        _ => {
            let path = path.into();
            return Error::Database { path, cause };
        }
    };
    let path = path.into();
    Error::Disk { path, trouble }
}
