//! `console`, settings, and what `serve` refuses to start with.

use std::fs::File;

use crate::server::{COUNTER, Home, Outcome};

#[test]
fn a_scratch_console_reads_any_line_ending_and_leaves_no_files() {
    let home = Home::empty();
    let replies = home
        .run("console --minimal", "\u{FEFF}say 1\r\nsay 2\nsay 3")
        .success();
    assert!(
        replies.ends_with("You say, \"1\"\nYou say, \"2\"\nYou say, \"3\"\n"),
        "{replies}"
    );
    assert!(!replies.contains('\x1b'));
    assert!(home.list("").is_empty());
}

#[test]
fn the_console_stops_at_quit_and_keeps_what_came_before() {
    let home = Home::with(COUNTER);
    home.console("bump\nQUIT\nbump\n");
    home.console("bump\n.shutdown\nbump\n");
    assert!(home.console("count").contains("Count 2 2"));
}

#[test]
fn a_setting_reaches_the_world_from_the_file_or_the_command_line() {
    let spin = ".verb #0.spin\n.program #0.spin\nfor i in 1..2000\nendfor\ntell(\"Spun.\")\n.end\n";
    let home = Home::with(spin);
    assert!(home.console("spin").contains("Spun."));
    home.write("world/oxlair.toml", "\u{FEFF}[limits]\r\nsteps = 500 \r\n");
    assert!(!home.console("spin").contains("Spun."));
    let overridden = home.run("console --data world --set limits.steps=100000", "spin");
    assert!(overridden.success().contains("Spun."));
}

#[test]
fn a_bad_setting_stops_the_start_and_says_where() {
    let home = Home::with("");
    for (arguments, complaint) in [
        ("--set login.geusts=true", "did you mean `guests`?"),
        ("--set limits.steps", "KEY=VALUE"),
        ("--set backups.keep=0", "nonzero"),
        ("--set players.start_room=#999", "#999"),
        ("--tls 0", "certificate.pem"),
        ("--set web.tls=true", "certificate.pem"),
        ("--set web.origins=['moo.example']", "not a web address"),
        ("--monitor nowhere", "not an address"),
    ] {
        let command = format!("serve --telnet 0 --web 0 {arguments}");
        home.run(&command, "").fails_with(complaint);
    }
    home.write("world/oxlair.toml", "\n[bakups]\nkeep = 3\n");
    home.run("console --data world", "")
        .fails_with("oxlair.toml:2:2");
}

/// The address is one reserved for documentation, so nothing can really listen on it.
#[test]
fn plain_text_beyond_loopback_is_an_explicit_choice() {
    let home = Home::with("");
    for listeners in [
        "--telnet 192.0.2.1:0 --web 0",
        "--telnet 0 --web 192.0.2.1:0",
    ] {
        home.run(&format!("serve {listeners}"), "")
            .fails_with("unencrypted");
        let chosen = home.run(&format!("serve {listeners} --allow-plain-text"), "");
        chosen.fails_with("cannot listen on 192.0.2.1:0");
    }
}

#[test]
fn commands_that_need_a_world_do_not_make_one() {
    let home = Home::empty();
    for command in ["passwd wizard", "backup saved.db"] {
        home.run(command, "secret")
            .fails_with("there is no world in world");
    }
    home.run("restore saved.db", "")
        .fails_with("cannot read saved.db");
    assert!(home.list("").is_empty());
}

#[test]
fn passwd_reaches_a_server_whose_folder_has_a_long_path() {
    let home = Home::empty();
    let data = format!("--data {}", "long".repeat(40));
    let server = home.serve(&format!("--minimal {data}"));
    home.run(&format!("passwd wizard {data}"), "new").success();
    server.connect().log_in("connect wizard new");
}

#[test]
fn completions_and_man_pages_know_every_command() {
    let home = Home::empty();
    for shell in ["bash", "zsh", "fish"] {
        let script = home.run(&format!("completions {shell}"), "").success();
        assert!(
            script.contains("doctor") && script.contains("unthrottled"),
            "{shell}"
        );
    }
    assert!(home.run("man", "").success().contains(".TH oxlair 1"));
    home.run("man pages", "").success();
    let page = String::from_utf8(home.read("pages/oxlair-serve.1")).unwrap();
    assert!(page.contains("unthrottled"), "{page}");
}

#[test]
fn every_command_checks_its_overrides_and_none_ignores_them() {
    let home = Home::with("");
    home.write("a.area", "area a");
    home.run("backup saved.db", "").success();
    for command in [
        "backup saved.db",
        "restore saved.db",
        "export out",
        "doctor",
    ] {
        home.run(&format!("{command} --set limits.stesp=5"), "")
            .fails_with("did you mean `steps`?");
    }
    let _server = home.serve("");
    home.run("load a.area --set limits.steps=5", "")
        .fails_with("keeps its own settings");
}

#[test]
fn settings_that_cannot_be_read_stop_the_start_but_not_a_backup() {
    let home = Home::with("");
    home.write("world/oxlair.toml", b"[world]\nname = 'Caf\xE9'");
    home.run("doctor", "")
        .fails_with("line 2, column 12 is not UTF-8");
    home.run("backup saved.db", "").success();
}

#[test]
fn standard_streams_that_fail_are_reported() {
    let home = Home::with("");
    home.write("a.area", "area a");
    home.write("a.transcript", "@world minimal\nwizard> say x\nwizard: ...");
    home.write("password", "pw");
    let run = |arguments, input| {
        let mut command = home.command(arguments);
        command.stdin(File::open(home.path(input)).unwrap());
        let full = File::options().write(true).open("/dev/full").unwrap();
        Outcome::from(command.stdout(full).output().unwrap())
    };
    for command in [
        "passwd wizard",
        "load a.area",
        "export out",
        "backup saved.db",
        "restore saved.db",
        "doctor",
        "test a.transcript",
    ] {
        run(command, "password").fails_with("done, but cannot write the result");
    }
    run("console --minimal", "world").fails_with("cannot read the commands");
}
