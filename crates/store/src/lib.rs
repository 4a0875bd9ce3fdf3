//! A world on disk: changes to SQLite and back, migrations and backups.
//!
//! The world encodes its own records, so this crate only keeps blobs by table and id.

mod audit;
mod backup;
mod error;
mod folder;
mod format;
mod records;
mod trickle;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use oxlair_world::{Settings, World, Write};
use rusqlite::Connection;

pub use backup::{Occasion, back_up, restore};
pub use error::Error;
pub use folder::{Folder, Lock};

use error::At;
use format::Access;

/// The one writer of a world.
pub struct Store {
    connection: Connection,
    path: PathBuf,
    /// The database and its log, each with the identity of the file that is open under that name.
    files: [(PathBuf, Option<FileIdentity>); 2],
    lock: Lock,
}

type FileIdentity = (u64, u64);

impl Store {
    /// Stores a new world. Its file appears whole or not at all.
    pub fn create(lock: Lock, world: &mut World) -> Result<Self, Error> {
        let store = Self::create_from(lock, &world.take_batch())?;
        world.batch_saved();
        Ok(store)
    }

    /// A store that never waits for the disk, for a world that is thrown away afterwards.
    pub fn scratch(lock: Lock, records: &[Write]) -> Result<Self, Error> {
        let store = Self::create_from(lock, records)?;
        store
            .connection
            .pragma_update(None, "synchronous", "OFF")
            .at(&store.path)?;
        Ok(store)
    }

    fn create_from(lock: Lock, batch: &[Write]) -> Result<Self, Error> {
        let path = lock.folder().database();
        // Another process may have made one before this one had the lock.
        if lock.folder().has_world() {
            return Err(Error::InUse(lock.folder().path().into()));
        }
        lock.folder().check_unused()?;
        let draft = folder::draft_beside(&path)?;
        let mut connection = Connection::open(draft.path()).at(&path)?;
        format::migrate(&mut connection, &path)?;
        records::write(&mut connection, batch).at(&path)?;
        drop(connection);
        folder::publish(draft, &path)?;
        Self::writing_to(format::open(&path, Access::Write)?, lock)
    }

    /// Loads the folder's world, upgrading its format if it is older.
    pub fn open(lock: Lock, settings: Settings, seed: u64) -> Result<(Self, World), Error> {
        let path = lock.folder().existing_database()?;
        let mut connection = format::open(&path, Access::Write)?;
        // An older world loads from an upgraded copy, so the original changes only if that works.
        let world = load(&mut connection, &path, &path, settings, seed)?;
        format::migrate(&mut connection, &path)?;
        lock.remove_drafts();
        Ok((Self::writing_to(connection, lock)?, world))
    }

    fn writing_to(connection: Connection, lock: Lock) -> Result<Self, Error> {
        let path = lock.folder().database();
        format::write_ahead(&connection, &path)?;
        format::trust(&connection, true).at(&path)?;
        connection.set_prepared_statement_cache_capacity(records::STATEMENTS);
        // The log appears with the first read after the change of mode.
        format::is_current(&connection, &path)?;
        // A killed server may have written a commit without syncing it, and players are about to see it.
        format::fold_log(&connection);
        let [log, _] = format::logs_of(&path);
        let files = [log, path.clone()].map(|name| {
            let identity = identity(&name);
            (name, identity)
        });
        Ok(Self {
            connection,
            path,
            files,
            lock,
        })
    }

    pub fn folder(&self) -> &Folder {
        self.lock.folder()
    }

    /// Writes one batch as one transaction, and returns once it would survive a power cut.
    pub fn commit(&mut self, batch: &[Write]) -> Result<(), Error> {
        self.check_in_place()?;
        records::write(&mut self.connection, batch).at(&self.path)
    }

    /// Writes to a file that has been deleted succeed, and are gone at the next start.
    fn check_in_place(&self) -> Result<(), Error> {
        match self
            .files
            .iter()
            .find(|(name, open)| identity(name) != *open)
        {
            Some((name, _)) => Err(Error::Displaced(name.clone())),
            None => Ok(()),
        }
    }

    /// Commits what the world has changed, or undoes it if that fails.
    pub fn save(&mut self, world: &mut World) -> Result<(), Error> {
        if !world.has_unsaved() {
            return Ok(());
        }
        let outcome = self.commit(&world.take_batch());
        match outcome {
            Ok(()) => world.batch_saved(),
            Err(_) => world.discard_unsaved(),
        }
        outcome
    }

    /// Makes a write that changes nothing, to learn whether the disk takes writes again.
    ///
    /// It also overwrites whatever a failed commit left in the log, which recovery after a crash
    /// might otherwise take for a whole transaction.
    pub fn probe(&mut self) -> Result<(), Error> {
        format::restamp(&self.connection).at(&self.path)?;
        self.check_in_place()
    }

    /// Keeps closing from folding the log into a file that has proved damaged.
    pub fn leave_untouched(&self) {
        let _ = format::trust(&self.connection, false);
    }

    /// The world as it stands on disk.
    pub fn reload(&mut self, settings: Settings, seed: u64) -> Result<World, Error> {
        records::read(&mut self.connection, &self.path, settings, seed)
    }
}

/// A consistent copy of the folder's world, even while another process serves it.
pub fn snapshot(folder: &Folder, settings: Settings, seed: u64) -> Result<World, Error> {
    let path = folder.existing_database()?;
    let mut connection = format::open(&path, Access::Read)?;
    load(
        &mut connection,
        &path,
        &std::env::temp_dir().join("world"),
        settings,
        seed,
    )
}

/// Checks and loads a database without changing it. One in an older format is copied beside `spare`.
fn load(
    connection: &mut Connection,
    path: &Path,
    spare: &Path,
    settings: Settings,
    seed: u64,
) -> Result<World, Error> {
    std::thread::scope(|scope| {
        let pages = scope.spawn(|| format::check_pages(&format::open(path, Access::Read)?, path));
        let world = match format::is_current(connection, path)? {
            true => records::read(connection, path, settings, seed),
            false => {
                let copy = folder::draft_beside(spare)?;
                backup::load_copy(connection, path, copy.path(), settings, seed)
            }
        };
        pages.join().expect("checking does not panic").and(world)
    })
}

/// Asks for no times. Once Linux has shown a file's, the next write records a finer one, and the
/// commit's sync then has the inode to write as well.
fn identity(path: &Path) -> Option<FileIdentity> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, StatxFlags, makedev, statx};
        if let Ok(file) = statx(CWD, path, AtFlags::empty(), StatxFlags::INO) {
            return Some((
                makedev(file.stx_dev_major, file.stx_dev_minor),
                file.stx_ino,
            ));
        }
    }
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}
