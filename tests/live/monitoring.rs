//! Logs, health and metrics.

use std::io::{Read, Write};

use crate::client::{Client, socket};
use crate::server::{COUNTER, Home, PASSWORD};

fn get(address: &str, path: &str) -> String {
    let mut stream = socket(address);
    write!(stream, "GET {path} HTTP/1.0\r\nHost: {address}\r\n\r\n").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn health_and_metrics_follow_the_world_on_their_own_listener() {
    let home = Home::with(COUNTER);
    assert_eq!(home.serve("").announcement("monitor"), None);
    let server = home.serve("--monitor 127.0.0.1:0");
    let monitor = server.address("monitor");
    let mut wizard = server.wizard();
    wizard.ask("bump");
    assert!(get(monitor, "/health").contains("200 OK"));
    let metrics = get(monitor, "/metrics");
    for line in ["oxlair_players 1", "oxlair_commands_total 1", "# EOF"] {
        assert!(metrics.lines().any(|it| it == line), "{metrics}");
    }
    assert!(!get(server.address("web"), "/metrics").contains("oxlair_players"));

    server.limit_file_size(0);
    wizard.ask("bump");
    assert!(get(monitor, "/health").contains("503"));
    assert!(get(monitor, "/metrics").contains("oxlair_failed_commits_total 1"));
}

#[test]
fn the_log_is_structured_and_holds_no_password_or_speech() {
    let home = Home::with("");
    let server = home.serve("--set log.format=json --set log.level=debug");
    let (_wizard, mut ada) = (server.wizard(), server.connect());
    ada.send("connect secret1 secret2\nconnect wizard secret3");
    let mut ada = ada.log_in("create Ada secret4");
    for line in [
        "say secret5",
        "page wizard secret6",
        ".password secret4 secret7",
    ] {
        ada.ask(line);
    }
    server.stop();
    let log = String::from_utf8(home.read("log")).unwrap();
    assert!(!log.contains("secret") && !log.contains(PASSWORD), "{log}");
    let parse = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
    let entries: Vec<_> = log.lines().map(parse).collect();
    let failures = entries.iter().filter(|it| it["message"] == "failed login");
    let addresses: Vec<_> = failures.map(|entry| &entry["address"]).collect();
    assert_eq!(addresses, ["127.0.0.1", "127.0.0.1"]);
}

#[test]
fn the_monitor_takes_only_so_many_connections_at_once() {
    let home = Home::with("");
    let server = home.serve("--monitor 0");
    let connect = || Client::connect(server.address("monitor"));
    let (idle, mut late) = ([(); 16].map(|()| connect()), connect());
    late.send("GET /health HTTP/1.0\r\n");
    assert!(late.stays_silent());
    drop(idle);
    late.hear("200 OK");
}
