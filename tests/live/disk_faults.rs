//! A disk that is full, failing or read-only, and files that are damaged or gone.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use nix::sys::signal::Signal;

use crate::client::Client;
use crate::server::{COUNTER, Home, Outcome, Process, eventually};

#[track_caller]
fn bump_is_undone(player: &mut Client) {
    let reply = player.ask("bump");
    assert!(
        reply.contains("could not be saved") && !reply.contains("Count"),
        "{reply}"
    );
}

fn bump_works_again(player: &mut Client, count: &str) {
    eventually("recovery", || {
        player.ask("bump").contains(count).then_some(())
    });
}

#[test]
fn a_full_disk_undoes_the_change_and_the_world_recovers_with_space() {
    let home = Home::with(COUNTER);
    let server = home.serve("");
    let (mut ada, mut bob) = (server.create("Ada"), server.create("Bob"));
    ada.expect("bump", "Count 1");
    bob.hear("Ada bumps.");

    server.limit_file_size(0);
    bump_is_undone(&mut ada);
    assert_eq!(bob.ask("count"), "Count 1 1");
    assert!(!ada.ask("bump").contains("Count"));
    ada.expect("say Anyone?", "You say");
    let mut newcomer = server.connect();
    newcomer.send("create Cy pw");
    newcomer.hear("cannot be saved");
    server.wizard().expect("count", "Count 1 1");

    server.limit_file_size(rlimit::INFINITY);
    bump_works_again(&mut ada, "Count 2");
    drop(server);
    assert!(home.console("count").contains("Count 2 2"));
}

#[test]
fn commands_that_ran_on_top_of_a_failed_commit_go_with_it() {
    let home = Home::with(COUNTER);
    let server = home.serve("--unthrottled");
    let mut wizard = server.wizard();
    server.limit_file_size(200 << 10);
    let mut acknowledged = 0;
    let mut replies = String::new();
    while !replies.contains("could not be saved") {
        wizard.send_bytes("bump\n".repeat(500).as_bytes());
        replies = (0..500).map(|_| wizard.reply() + "\n").collect();
        acknowledged += replies.matches("Count").count();
    }
    let expected = format!("Count {acknowledged} {acknowledged}");
    assert_eq!(wizard.ask("count"), expected);
    drop(server);
    assert!(home.console("count").contains(&expected));
}

#[test]
#[ignore = "needs strace"]
fn a_failing_write_or_sync_is_undone_and_stays_undone_after_a_crash() {
    for (calls, error, complaint) in [
        ("pwrite64", "ENOSPC", "the disk is full"),
        ("pwrite64", "EIO", "a read or write failed"),
        ("fsync,fdatasync", "EIO", "could not confirm a write"),
    ] {
        for recovers in [true, false] {
            let home = Home::with(COUNTER);
            let server = home.serve("");
            let mut wizard = server.wizard();
            wizard.expect("bump", "Count 1");
            let mut strace = Command::new("strace");
            strace
                .args([
                    "-f",
                    "-o",
                    "/dev/null",
                    "-p",
                    &server.process.0.id().to_string(),
                ])
                .arg(format!("--inject={calls}:error={error}"))
                .stderr(Stdio::piped());
            let mut strace = Process(strace.spawn().expect("strace is installed"));
            let mut said = String::new();
            BufReader::new(strace.0.stderr.as_mut().unwrap())
                .read_line(&mut said)
                .unwrap();
            assert!(said.contains("attached"), "{said}");

            bump_is_undone(&mut wizard);
            server.await_log(complaint);
            if recovers {
                strace.signal(Signal::SIGTERM);
                bump_works_again(&mut wizard, "Count 2");
            }
            drop(server);
            let expected = if recovers { "Count 2 2" } else { "Count 1 1" };
            assert!(home.console("count").contains(expected), "{calls} {error}");
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn a_large_backup_is_synced_as_it_grows_and_abandoned_if_that_fails() {
    let fill = ".eval for i in 1..200 let it = create(&page, \"page\") it.text = repeat(\"x\", 5000) endfor\n";
    let home = Home::with(&format!(
        ".newclass page\n.string &page.text\n{}",
        fill.repeat(8)
    ));
    let back_up = |options: &[&str]| {
        let backup = home.command("backup copy.db");
        let mut strace = Command::new("strace");
        strace.args(["-f", "--trace=fdatasync"]).args(options);
        strace.arg(backup.get_program()).args(backup.get_args());
        let output = strace.current_dir(home.path("")).output().unwrap();
        String::from_utf8_lossy_owned(output.stderr)
    };
    let said = back_up(&["--inject=fdatasync:error=EIO:when=2"]);
    assert!(
        said.contains("copy.db") && said.contains("could not confirm a write"),
        "{said}"
    );
    assert_eq!(home.list(""), ["world"]);

    let said = back_up(&[]);
    assert!(said.matches("fdatasync(").count() >= 4, "{said}");
    assert_eq!(home.list(""), ["copy.db", "world"]);
}

#[test]
fn nothing_is_acknowledged_into_a_file_that_has_been_taken_away() {
    for name in ["world/world.db", "world/world.db-wal"] {
        let home = Home::with(COUNTER);
        let server = home.serve("");
        let mut wizard = server.wizard();
        wizard.expect("bump", "Count 1");
        fs::rename(home.path(name), home.path("elsewhere")).unwrap();
        bump_is_undone(&mut wizard);
        server.await_log("moved, replaced or deleted");
        fs::rename(home.path("elsewhere"), home.path(name)).unwrap();
        bump_works_again(&mut wizard, "Count 2");
        drop(server);
        assert!(home.console("count").contains("Count 2 2"));
    }
}

#[test]
fn a_missing_world_is_not_replaced_by_a_new_one_but_can_be_restored() {
    let home = Home::with(COUNTER);
    home.run("backup saved.db", "").success();
    home.serve("").wizard().ask("bump");
    for trace in ["world.db-wal", "backups"] {
        fs::remove_file(home.path("world/world.db")).unwrap();
        home.run("serve --telnet 0 --web 0", "").fails_with(trace);
        home.run("restore saved.db", "").success();
        assert!(home.console("count").contains("Count 0 0"));
    }
}

/// Permissions do not bind root, so for root the program runs as somebody else.
fn run_unprivileged(home: &Home, arguments: &str) -> Outcome {
    const NOBODY: u32 = 65534;
    let mut command = home.command(arguments);
    let owner = home.path("world/world.db").metadata().unwrap().uid();
    if matches!(owner, 0 | NOBODY) {
        let program = home.path("oxlair");
        let copy = Command::new("cp")
            .arg(command.get_program())
            .arg(&program)
            .status();
        assert!(copy.unwrap().success());
        for entry in walkdir::WalkDir::new(home.path("")) {
            chown(entry.unwrap().path(), Some(NOBODY), None).unwrap();
        }
        command = Command::new(program);
        command
            .uid(NOBODY)
            .current_dir(home.path(""))
            .args(arguments.split(' '));
    }
    command.output().unwrap().into()
}

#[test]
fn a_read_only_world_is_not_served_but_can_be_rescued() {
    for (name, mode) in [("world", 0o500), ("world/world.db", 0o400)] {
        let home = Home::with(COUNTER);
        home.console("bump");
        let before = home.read("world/world.db");
        let set_mode = |mode| fs::set_permissions(home.path(name), Permissions::from_mode(mode));
        set_mode(mode).unwrap();
        run_unprivileged(&home, "serve --telnet 0 --web 0").fails_with("is read-only");
        for command in ["doctor", "export out", "backup saved.db"] {
            run_unprivileged(&home, command).success();
        }
        assert!(home.read("world/world.db") == before);
        set_mode(0o700).unwrap();
        home.run("restore saved.db", "").success();
        assert!(home.console("count").contains("Count 1 1"));
    }
}

#[test]
fn a_file_that_cannot_be_trusted_is_named_and_left_alone() {
    let home = Home::with(COUNTER);
    let whole = home.read("world/world.db");
    let edited = |sql: &str| {
        home.write("edited.db", &whole);
        let database = rusqlite::Connection::open(home.path("edited.db")).unwrap();
        database.execute_batch(sql).unwrap();
        drop(database);
        home.read("edited.db")
    };
    for (bytes, complaint) in [
        (Vec::new(), "is damaged"),
        (whole[..whole.len() / 2].to_vec(), "is damaged"),
        (whole[..whole.len() - 1].to_vec(), "is damaged"),
        (edited("UPDATE objects SET data = x'FF'"), "is damaged"),
        (
            edited("UPDATE programs SET data = CAST(replace(data, '+ 1', '+ 2') AS BLOB)"),
            "fails its checksum",
        ),
        (edited("DELETE FROM objects WHERE id = 0"), "is damaged"),
        (edited("DROP TABLE timers"), "is damaged"),
        (edited("PRAGMA user_version = 999"), "upgrade oxlair"),
        (edited("PRAGMA user_version = 0"), "is damaged"),
        (edited("PRAGMA application_id = 0"), "not an oxlair world"),
        (b"Dear diary, ".repeat(100), "not an oxlair world"),
    ] {
        home.write("world/world.db", &bytes);
        for command in [
            "console --data world",
            "doctor",
            "backup saved.db",
            "export out",
        ] {
            home.run(command, "bump").fails_with(complaint);
        }
        assert!(home.read("world/world.db") == bytes, "{complaint}");
    }
}

/// `OXLAIR_FLIPS=2000` makes a longer trial of it.
#[test]
fn a_flipped_bit_is_reported_or_harmless() {
    let flips = std::env::var("OXLAIR_FLIPS").map_or(40, |count| count.parse().unwrap());
    let home = Home::with(COUNTER);
    let whole = home.read("world/world.db");
    let export = || {
        let outcome = home.run("export out", "");
        let files = home
            .list("out")
            .into_iter()
            .map(|name| home.read(&format!("out/{name}")));
        (outcome, files.collect::<Vec<_>>())
    };
    let (_, expected) = export();
    let used: Vec<_> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();
    let (mut random, mut reported) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..flips {
        let (mut bytes, at) = (whole.clone(), used[random.usize(..used.len())]);
        bytes[at] ^= 1 << random.u8(..8);
        home.write("world/world.db", &bytes);
        let (outcome, files) = export();
        assert!(files == expected, "a flip at {at} changed the world");
        if !outcome.succeeded {
            reported += 1;
            outcome.fails_with("error: world/world.db is ");
            home.run("console --data world", "bump")
                .fails_with("world.db");
            assert!(home.read("world/world.db") == bytes);
        }
    }
    assert!(reported > flips / 4, "only {reported} flips were noticed");
    println!("{reported} of {flips} flips were reported");
}

#[test]
fn doctor_passes_a_served_world_and_names_what_will_fail() {
    let home = Home::with(COUNTER);
    let server = home.serve("");
    server.create("Ada");
    let report = home.run("doctor", "");
    assert_eq!(report.stderr, "");
    assert_eq!(
        report.success(),
        "The world in world is sound.\nobjects: 3\nclasses: 1\nprograms: 2\nplayers: 2\ntimers: 0\n"
    );
    server.stop();
    home.run("doctor --set players.class=ghost", "")
        .fails_with("no such class");
    home.run("doctor --set tls.listen=0", "")
        .fails_with("certificate.pem");

    let database = rusqlite::Connection::open(home.path("world/world.db")).unwrap();
    let program =
        "SELECT id, replace(data, 'otell', 'oops') FROM programs WHERE instr(data, 'otell')";
    let (id, data): (u32, String) = database
        .query_row(program, [], |row| row.try_into())
        .unwrap();
    let forge = |table: &str, id: u32, data: &[u8]| {
        let mut checksum = crc32fast::Hasher::new_with_initial(id);
        checksum.update(data);
        let statement = format!("REPLACE INTO {table} VALUES (?, ?, ?)");
        let row = (id, data, checksum.finalize() as i32);
        database.execute(&statement, row).unwrap();
    };
    forge("programs", id, data.as_bytes());
    let warnings = home.run("doctor", "").stderr;
    assert!(
        warnings.contains("cannot run: #0.bump, line 3"),
        "{warnings}"
    );
    forge("objects", 0, b"\x09cut");
    home.run("doctor", "")
        .fails_with("record 0 of objects: it cannot be decoded");
}
