//! Copying a database to the disk a little at a time.
//!
//! Left to one sync at the end, the whole copy would be queued ahead of the live world's next commit.

use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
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
