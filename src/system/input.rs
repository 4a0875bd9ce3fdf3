//! Reading text files.

use std::borrow::Cow;
use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use oxlair_diagnostic::Position;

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
