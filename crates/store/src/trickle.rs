//! Writing and deleting a backup a little at a time.
//!
//! Done at once, the whole of either would be queued ahead of the live world's next commit.

use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::{ToSqlOutput, ValueRef};

use crate::error::{At, Error};

const BYTES_BETWEEN_SYNCS: u64 = 1 << 20;

/// SQLite takes a few for each row.
const STEPS_BETWEEN_LOOKS: i32 = 100;

/// `original` is open at `source`, and `draft` is the absolute path of an empty file.
pub fn copy(original: &mut Connection, source: &Path, draft: &Path) -> Result<(), Error> {
    let file = File::options().write(true).open(draft).at(draft)?;
    let mut synced = 0;
    let has_failed = move || keep_up(&file, &mut synced).is_err();
    (original.progress_handler(STEPS_BETWEEN_LOOKS, Some(has_failed))).at(source)?;
    let name = ToSqlOutput::Borrowed(ValueRef::Text(draft.as_os_str().as_bytes()));
    let copied = original.execute("VACUUM INTO ?", [name]);
    (original.progress_handler(0, None::<fn() -> bool>)).at(source)?;
    copied.map(drop).at(source)
}

fn keep_up(file: &File, synced: &mut u64) -> io::Result<()> {
    let length = file.metadata()?.len();
    if length >= *synced + BYTES_BETWEEN_SYNCS {
        file.sync_data()?;
        *synced = length;
    }
    Ok(())
}

/// `unlink` removes or replaces the name `path`. If that was the file's last use, its space is then
/// given back in steps.
pub fn discard(path: &Path, unlink: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
    let file = File::options().read(true).write(true).open(path);
    unlink()?;
    // Whatever is left after a failure is freed on closing.
    let _ = file.and_then(|file| shrink_if_unused(&file));
    Ok(())
}

fn shrink_if_unused(file: &File) -> io::Result<()> {
    let metadata = file.metadata()?;
    if metadata.nlink() == 0 && is_only_opener(file) {
        for step in (0..metadata.len() / BYTES_BETWEEN_SYNCS).rev() {
            file.set_len(step * BYTES_BETWEEN_SYNCS)?;
            file.sync_data()?;
        }
    }
    Ok(())
}

/// Somebody may be copying an old backup away, and must get all of it. Linux grants a write lease
/// only if nobody else has the file open.
#[cfg(target_os = "linux")]
#[expect(
    unsafe_code,
    reason = "no crate asks for a lease, and deleting 70 MB at once holds commits for 40 ms"
)]
fn is_only_opener(file: &File) -> bool {
    use std::os::fd::AsRawFd;

    const F_SETSIG: libc::c_int = 10;
    // SAFETY: the descriptor is open, and both commands take a plain number.
    let set = |command, to: libc::c_int| unsafe { libc::fcntl(file.as_raw_fd(), command, to) == 0 };
    // The usual signal for a broken lease would end the process. This one is ignored.
    set(F_SETSIG, libc::SIGURG) && set(libc::F_SETLEASE, libc::F_WRLCK)
}

#[cfg(not(target_os = "linux"))]
fn is_only_opener(_: &File) -> bool {
    false
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;

    use super::*;

    const LENGTH: u64 = 3 * BYTES_BETWEEN_SYNCS + 5;

    /// `meanwhile` is given the old backup before it is discarded.
    fn length_left<T>(meanwhile: impl FnOnce(&Path) -> T) -> u64 {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("old.db");
        fs::write(&path, vec![1; LENGTH as usize]).unwrap();
        // This sees the file without counting as a reader.
        let watcher = rustix::fs::open(&path, rustix::fs::OFlags::PATH, 0.into()).unwrap();
        let _kept = meanwhile(&path);
        discard(&path, || fs::remove_file(&path).at(&path)).unwrap();
        assert!(!path.exists());
        File::from(watcher).metadata().unwrap().len()
    }

    #[test]
    fn an_old_backup_is_shrunk_only_if_nothing_else_can_read_it() {
        assert_eq!(length_left(|_| ()), 0);
        assert_eq!(length_left(|path| File::open(path).unwrap()), LENGTH);
        let link = |path: &Path| fs::hard_link(path, path.with_extension("kept")).unwrap();
        assert_eq!(length_left(link), LENGTH);
    }
}
