//! `load` and `export`: on a stopped world, on a served one, and from another machine.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use crate::client::Client;
use crate::server::{COUNTER, Home, PASSWORD, Process, Server, eventually};
use crate::tls::issue_certificate;

fn bell(sound: &str) -> String {
    format!(
        "area tower\n\nobject @bell\n  verb ring this\n    tell({sound})\n  endverb\nendobject\n"
    )
}

fn builder(server: &Server) -> Client {
    let mut ada = server.create("Ada");
    server.wizard().ask(".set ada.builder");
    ada.hear("wizard has disconnected");
    ada
}

fn ring(player: &mut Client) -> String {
    player.ask(".move @tower::bell to me");
    player.ask("ring bell")
}

#[test]
fn export_load_and_export_again_gives_the_same_bytes() {
    for beginning in ["", "--minimal"] {
        let home = Home::empty();
        home.write("tower.area", bell("\"Dong.\""));
        home.run(&format!("load tower.area {beginning}"), "")
            .success();
        home.console(&format!(
            "{COUNTER}bump\n.newplayer Ada pw\n.create root lamp"
        ));
        home.run("export first", "").success();
        home.run(&format!("load first --data copy {beginning}"), "")
            .success();
        home.run("export second --data copy", "").success();
        assert_eq!(home.list("first"), home.list("second"));
        for name in home.list("first") {
            let [first, second] = ["first", "second"].map(|it| home.read(&format!("{it}/{name}")));
            let [first, second] = [first, second].map(|it| String::from_utf8(it).unwrap());
            assert_eq!(first, second);
            assert!(!first.contains("argon2"));
        }
        assert!(home.list("first").contains(&"tower.area".into()));
    }
}

#[test]
fn one_bad_file_is_located_and_nothing_changes() {
    let home = Home::empty();
    home.write("tower.area", bell("\"Dong.\""));
    home.write("bad.area", bell("dnog()").replace("tower", "bad"));
    home.run("load tower.area bad.area", "")
        .fails_with("bad.area:5:10");
    assert_eq!(home.list(""), ["bad.area", "tower.area"]);

    home.console("");
    let before = home.read("world/world.db");
    home.run("load tower.area bad.area", "")
        .fails_with("bad.area:5:10");
    home.run("load tower.area --as nobody", "")
        .fails_with("no player called");
    home.run("load missing.area", "").fails_with("missing.area");
    assert!(home.read("world/world.db") == before);
}

#[test]
fn a_served_world_takes_a_load_and_reports_a_conflict_until_forced() {
    let home = Home::with("");
    let server = home.serve("");
    let mut ada = builder(&server);
    home.write("tower.area", bell("\"Dong.\""));
    home.run("load tower.area --as ada", "").success();
    assert_eq!(ring(&mut ada), "Dong.");

    ada.ask(".program bell.ring\ntell(\"Edited.\")\n.end");
    home.write("tower.area", bell("\"Ding.\""));
    assert!(
        home.run("load tower.area --as ada", "")
            .stderr
            .contains("tower.area:4")
    );
    assert_eq!(ring(&mut ada), "Edited.");
    home.run("load tower.area --as ada --force", "").success();
    assert_eq!(ring(&mut ada), "Ding.");

    std::fs::create_dir(home.path("out")).unwrap();
    home.write("out/old.area", "area old");
    let export = home.run("export out --as ada", "");
    assert!(
        export.stderr.contains("old.area is not part"),
        "{}",
        export.stderr
    );
    assert_eq!(export.success(), "out/tower.area\n");
}

#[test]
fn a_minimal_world_can_take_the_library() {
    let home = Home::with("");
    assert!(
        home.run("load --library", "")
            .success()
            .starts_with("Loaded")
    );
    home.run("export out", "").success();
    assert!(home.list("out").contains(&"village.area".into()));
}

#[test]
fn a_watch_sends_each_save_while_the_builder_stays_connected() {
    let home = Home::with("");
    issue_certificate(&home);
    let server = home.serve("--tls 127.0.0.1:0");
    let mut ada = builder(&server);
    let padding = format!("// {}\n", "é".repeat(100)).repeat(200);
    home.write("tower.area", bell("\"Dong.\"") + &padding);
    let address = server.address("tls").replace("127.0.0.1", "localhost");
    let command = format!("load tower.area --as ada --server {address} --tls");
    home.run(&command, PASSWORD).fails_with("certificate");

    let mut watch = home.command(&format!("{command} --watch"));
    watch
        .env("SSL_CERT_FILE", "world/certificate.pem")
        .stdin(Stdio::piped())
        .stdout(Stdio::null());
    let mut watch = Process(
        watch
            .stderr(File::create(home.path("said")).unwrap())
            .spawn()
            .unwrap(),
    );
    writeln!(watch.0.stdin.take().unwrap(), "{PASSWORD}").unwrap();
    let said = |words: &str| {
        let has_said = || String::from_utf8_lossy(&home.read("said")).contains(words);
        eventually(words, || has_said().then_some(()));
    };
    said("Watching");
    assert_eq!(ring(&mut ada), "Dong.");
    home.write("tower.area", bell("dnog()"));
    said("tower.area:5:10");
    assert_eq!(ring(&mut ada), "Dong.");
    home.write("tower.area", bell("\"Ding.\""));
    eventually("the mended verb", || {
        (ring(&mut ada) == "Ding.").then_some(())
    });
}

#[test]
fn a_watched_folder_takes_in_a_new_file() {
    let home = Home::with("");
    let server = home.serve("");
    let mut wizard = server.wizard();
    std::fs::create_dir(home.path("town")).unwrap();
    home.write("town/square.area", "area square");
    let mut watch = home.command("load town --watch");
    watch.stdout(Stdio::null()).stderr(Stdio::null());
    let _watch = Process(watch.spawn().unwrap());
    eventually("the first load", || {
        wizard.ask(".audit").contains("square.area").then_some(())
    });
    home.write("town/tower.area", bell("\"Dong.\""));
    eventually("the new file", || {
        (ring(&mut wizard) == "Dong.").then_some(())
    });
}

#[test]
fn a_folder_is_loaded_through_its_links() {
    let home = Home::with("");
    std::fs::create_dir(home.path("town")).unwrap();
    home.write("elsewhere.txt", bell("\"Dong.\""));
    std::os::unix::fs::symlink(home.path("elsewhere.txt"), home.path("town/tower.area")).unwrap();
    home.run("load town", "").success();
    assert_eq!(ring(&mut home.serve("").wizard()), "Dong.");
}

#[test]
fn a_file_whose_path_is_too_long_is_reported_and_not_skipped() {
    let home = Home::with("");
    // Neither half is too long to make, but together they pass the system's 4,096 bytes.
    let half = format!("{}/", "d".repeat(199)).repeat(10);
    for top in ["town", "outskirts"] {
        std::fs::create_dir_all(home.path(&format!("{top}/{half}"))).unwrap();
    }
    let name = format!("{}.area", "far".repeat(60));
    home.write("town/square.area", "area square");
    home.write(&format!("outskirts/{half}{name}"), "area far");
    std::fs::rename(
        home.path("outskirts"),
        home.path(&format!("town/{half}out")),
    )
    .unwrap();
    home.run("load town", "").fails_with(&name);
}

#[test]
fn an_upload_needs_the_password_and_a_builder() {
    let home = Home::with("");
    let server = home.serve("");
    let _bob = server.create("Bob");
    home.write("tower.area", bell("\"Dong.\""));

    let upload = |arguments: &str, password| {
        let address = server.address("telnet");
        home.run(&format!("load {arguments} --server {address}"), password)
    };
    upload("tower.area --as wizard", "wrong").fails_with("do not match");
    upload("tower.area --as bob", PASSWORD).fails_with("Only a builder");

    upload("tower.area --as wizard", PASSWORD).success();
    server
        .wizard()
        .expect(".audit", "wizard (#1): load tower.area");

    for request in [
        "+{",
        "nonsense",
        r#"+{"files":[],"force":false,"colour":false}"#,
    ] {
        let mut client = server.connect();
        client.send(&format!("upload wizard {PASSWORD}\n{request}\n"));
        assert!(client.hear("*** Result").contains("Err"));
    }
}

#[test]
fn an_upload_to_the_wrong_kind_of_port_says_what_to_change() {
    let home = Home::with("");
    issue_certificate(&home);
    let server = home.serve("--tls 0");
    home.write("tower.area", bell("\"Dong.\""));
    for (port, option, advice) in [("tls", "", "add --tls"), ("telnet", "--tls", "TLS port")] {
        let address = server.address(port);
        let command = format!("load tower.area --as wizard --server {address} {option}");
        home.run(&command, PASSWORD).fails_with(advice);
    }
}
