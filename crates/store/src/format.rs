//! The database's tables, its format version, and the checks made before trusting a file.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, OpenFlags};
use rusqlite_migration::{M, Migrations};

use crate::error::{At, Error};

/// "Oxlr", where `file` and the SQLite shell look for it.
const APPLICATION_ID: u32 = 0x4F78_6C72;

/// A released step is never edited; a change of format appends one.
const STEPS: &[M<'static>] = &[
    M::up(include_str!("format-1.sql")),
    // So that upgrading is tested before any release needs it.
    #[cfg(test)]
    M::up("CREATE TABLE later (id INTEGER PRIMARY KEY) STRICT"),
];

const VERSION: u32 = STEPS.len() as u32;

/// The log is cut back to this size after a burst, so that one huge change does not keep its space.
const RESTING_LOG_BYTES: i64 = 16 << 20;

/// Only recovery after a crash, or somebody's SQLite shell, makes a connection wait.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Write,
}

/// Opens a file that must already be a world that this version can read. Nothing is written.
pub fn open(path: &Path, access: Access) -> Result<Connection, Error> {
    let metadata = path.metadata().at(path)?;
    if !metadata.is_file() {
        return Err(Error::NotAWorld(path.into()));
    }
    // SQLite would take an empty file for a new database, and delete the log beside it.
    if metadata.len() == 0 {
        return Err(Error::damaged(path, "it is empty"));
    }
    let has_log = has_log(path);
    let connection = match (access, connect(path, access, "")) {
        // Even a reader makes files beside the database, which a full or read-only disk forbids.
        // With no log there is no server, so the file can be read as it lies.
        (Access::Read, Err(Error::Disk { .. })) if !has_log => {
            connect(path, access, "?immutable=1")
        }
        (_, outcome) => outcome,
    }?;
    if pragma(&connection, "application_id").at(path)? != i64::from(APPLICATION_ID) {
        return Err(Error::NotAWorld(path.into()));
    }
    let found = version(&connection).at(path)?;
    if found == 0 {
        return Err(Error::damaged(path, "it has no format version"));
    }
    if found > VERSION {
        return Err(Error::Newer {
            path: path.into(),
            found,
            known: VERSION,
        });
    }
    // SQLite reads the missing end of a page as zeros. A log may still hold that page whole.
    let page_size = pragma(&connection, "page_size").at(path)? as u64;
    if metadata.len() % page_size != 0 && !has_log {
        return Err(Error::damaged(path, "its end is missing"));
    }
    Ok(connection)
}

fn connect(path: &Path, access: Access, query: &str) -> Result<Connection, Error> {
    let flags = OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX
        | match access {
            Access::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
            Access::Write => OpenFlags::SQLITE_OPEN_READ_WRITE,
        };
    let name = percent_encode(path.as_os_str().as_bytes(), NON_ALPHANUMERIC);
    let connection = Connection::open_with_flags(format!("file:{name}{query}"), flags).at(path)?;
    trust(&connection, false).at(path)?;
    connection.busy_timeout(PATIENCE).at(path)?;
    // SQLite settles for reading a file that it may not write.
    if matches!(access, Access::Write) && connection.is_readonly(MAIN_DB).at(path)? {
        return Err(Error::read_only(path));
    }
    version(&connection).at(path)?;
    Ok(connection)
}

/// Checks every page, including the free ones that loading never reads but writing would trust.
pub fn check_pages(connection: &Connection, path: &Path) -> Result<(), Error> {
    let verdict: String = connection
        .query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))
        .at(path)
        .map_err(Error::blaming_the_file)?;
    match verdict.lines().last() {
        Some("ok") => Ok(()),
        fault => Err(Error::damaged(path, fault.unwrap_or_default())),
    }
}

/// Where SQLite keeps a database's write-ahead log, and then its rollback journal, which a world has
/// only before it is first served. Either is part of the database, and would damage any other.
pub fn logs_of(path: &Path) -> [PathBuf; 2] {
    // SQLite follows a link before it names them.
    let target = path.is_symlink().then(|| path.canonicalize().ok());
    let target = target.flatten().unwrap_or_else(|| path.into());
    ["-wal", "-journal"].map(|suffix| {
        let mut name = target.clone().into_os_string();
        name.push(suffix);
        name.into()
    })
}

pub fn has_log(path: &Path) -> bool {
    let is_filled = |log: &PathBuf| log.metadata().is_ok_and(|log| log.len() > 0);
    logs_of(path).iter().any(is_filled)
}

/// Makes each commit durable by the time that it returns.
pub fn write_ahead(connection: &Connection, path: &Path) -> Result<(), Error> {
    // When it cannot change the mode, SQLite reports the old one and no error.
    let mode: String = connection
        .query_row("PRAGMA journal_mode = WAL", [], |row| row.get(0))
        .at(path)?;
    if mode != "wal" {
        return Err(Error::Disk {
            path: path.into(),
            trouble: "SQLite cannot keep its log on this file system; use a local disk",
        });
    }
    connection
        .execute_batch(&format!(
            "PRAGMA synchronous = FULL;
             PRAGMA fullfsync = ON;
             PRAGMA journal_size_limit = {RESTING_LOG_BYTES};"
        ))
        .at(path)
}

/// Syncs the log and copies it into the database, as far as readers and the disk allow.
pub fn fold_log(connection: &Connection) {
    let _ = connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
}

/// Whether closing may fold the log in, which would make a damaged file worse.
pub fn trust(connection: &Connection, is_sound: bool) -> rusqlite::Result<bool> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !is_sound)
}

pub fn migrate(connection: &mut Connection, path: &Path) -> Result<(), Error> {
    match Migrations::from_slice(STEPS).to_latest(connection) {
        Ok(()) => Ok(()),
        Err(rusqlite_migration::Error::RusqliteError { err, .. }) => Err(err).at(path),
        Err(other) => Err(Error::damaged(path, other)),
    }
}

pub fn is_current(connection: &Connection, path: &Path) -> Result<bool, Error> {
    Ok(version(connection).at(path)? == VERSION)
}

/// Writes the version again, which is the smallest real transaction.
pub fn restamp(connection: &Connection) -> rusqlite::Result<()> {
    // Emptying the log lets it be reused without growing. If that fails, the write decides.
    fold_log(connection);
    connection.pragma_update(None, "user_version", VERSION)
}

fn version(connection: &Connection) -> rusqlite::Result<u32> {
    Ok(pragma(connection, "user_version")? as u32)
}

fn pragma(connection: &Connection, name: &str) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, name, |row| row.get(0))
}

#[cfg(test)]
mod tests {
    use oxlair_world::{ObjectId, Settings, World};

    use super::*;
    use crate::{Folder, Store};

    #[test]
    fn a_database_that_cannot_write_ahead_is_refused() {
        let refusal = write_ahead(&Connection::open_in_memory().unwrap(), Path::new("memory"));
        assert!(refusal.unwrap_err().to_string().contains("local disk"));
    }

    #[test]
    fn an_older_world_is_upgraded_only_if_it_loads() {
        for (damage, version_after) in [("", VERSION), ("DELETE FROM classes", 1)] {
            let place = tempfile::tempdir().unwrap();
            let folder = Folder::new(place.path());
            let mut old = Connection::open(folder.database()).unwrap();
            Migrations::from_slice(STEPS)
                .to_version(&mut old, 1)
                .unwrap();
            let records = World::minimal(Settings::default(), 0).take_batch();
            crate::records::write(&mut old, &records).unwrap();
            old.execute_batch(damage).unwrap();
            drop(old);
            let version_now = || version(&Connection::open(folder.database()).unwrap()).unwrap();

            let copy = crate::snapshot(&folder, Settings::default(), 0);
            assert_eq!((copy.is_ok(), version_now()), (damage.is_empty(), 1));
            let opened = Store::open(folder.lock().unwrap(), Settings::default(), 0);
            let wizard = opened
                .ok()
                .and_then(|(_, world)| world.find_player("wizard"));
            assert_eq!(wizard, damage.is_empty().then_some(ObjectId::WIZARD));
            assert_eq!(version_now(), version_after);
        }
    }
}
