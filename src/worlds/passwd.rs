//! `oxlair passwd`, and asking for a password.

use std::io::{self, BufRead, IsTerminal, Read};

use anyhow::{Context, Result, ensure};
use oxlair_server::{Operation, Site};
use oxlair_world::MAX_LINE_BYTES;

pub fn run(name: String, site: &Site) -> Result<()> {
    let password = ask(&format!("New password for {name}: "))?;
    if io::stdin().is_terminal() {
        let again = ask("Type it again: ")?;
        ensure!(again == password, "those two passwords differ");
    }
    let hash = site.passwords()?.hash_here(&password)?;
    let done = site.operate(Operation::SetPassword { name, hash }, None)?;
    super::say(done.summary)
}

/// Unseen at a terminal, and otherwise the first line of standard input.
pub fn ask(prompt: &str) -> Result<String> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password(prompt).context("cannot read the password");
    }
    let mut line = Vec::new();
    let mut input = io::stdin().lock().take(MAX_LINE_BYTES as u64 + 1);
    input
        .read_until(b'\n', &mut line)
        .context("cannot read the password")?;
    ensure!(
        line.len() <= MAX_LINE_BYTES,
        "that password is too long to be typed at a login"
    );
    Ok(encoding_rs::UTF_8.decode(&line).0.trim().into())
}
