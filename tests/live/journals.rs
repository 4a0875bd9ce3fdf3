//! The ways in which SQLite says that a database can be parted from its log, or read half written.

use std::fs;
use std::os::unix::fs::symlink;

use rusqlite::Connection;

use crate::server::{COUNTER, Home};

/// The file and its rollback journal, as a crash in the middle of a change to `saved.db` leaves them.
fn crash_while_writing(home: &Home) -> [Vec<u8>; 2] {
    home.write("crashing.db", home.read("saved.db"));
    let database = Connection::open(home.path("crashing.db")).unwrap();
    let change = "BEGIN; DELETE FROM objects; DELETE FROM programs";
    database.execute_batch(change).unwrap();
    database.cache_flush().unwrap();
    ["crashing.db", "crashing.db-journal"].map(|name| home.read(name))
}

#[test]
fn a_journal_left_by_a_crash_is_not_applied_to_a_restored_world() {
    let home = Home::with(COUNTER);
    home.run("backup saved.db", "").success();
    let [_, journal] = crash_while_writing(&home);
    home.console("bump");
    home.run("backup later.db", "").success();
    home.console("bump");
    fs::remove_file(home.path("world/world.db")).unwrap();
    home.write("world/world.db-journal", journal);
    home.run("console --data world", "")
        .fails_with("world.db-journal");
    home.run("restore later.db", "").success();
    assert!(home.console("count").contains("Count 1 1"));
}

#[test]
fn a_half_written_file_is_not_read_past_its_journal() {
    let home = Home::with(COUNTER);
    home.run("backup saved.db", "").success();
    let [file, journal] = crash_while_writing(&home);
    home.write("world/world.db", file);
    home.write("world/world.db-journal", journal);
    home.run("doctor", "").fails_with("half written");
    assert!(home.console("count").contains("Count 0 0"));
}

#[test]
fn a_file_that_another_program_is_writing_is_not_read_past_its_lock() {
    let home = Home::with("");
    home.run("backup saved.db", "").success();
    let writer = Connection::open(home.path("saved.db")).unwrap();
    writer.execute_batch("BEGIN EXCLUSIVE").unwrap();
    home.run("restore saved.db", "").fails_with("has it locked");
}

#[test]
fn a_world_is_not_written_under_a_second_name() {
    let home = Home::with(COUNTER);
    let _server = home.serve("");
    let (world, alias) = (home.path("world/world.db"), home.path("alias/world.db"));
    fs::create_dir(home.path("alias")).unwrap();
    for link in [symlink, fs::hard_link] {
        link(&world, &alias).unwrap();
        home.run("console --data alias", "bump")
            .fails_with("link the whole folder");
        fs::remove_file(&alias).unwrap();
    }
}

#[test]
fn what_a_killed_server_left_in_the_log_is_made_durable_before_anyone_sees_it() {
    let home = Home::with(COUNTER);
    home.serve("").wizard().ask("bump");
    let _server = home.serve("");
    fs::create_dir(home.path("bare")).unwrap();
    home.write("bare/world.db", home.read("world/world.db"));
    let seen = home.run("console --data bare", "count").success();
    assert!(seen.contains("Count 1 1"), "{seen}");
}
