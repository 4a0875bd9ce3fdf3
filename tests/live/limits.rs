//! Each of the server's limits on size: what just fits works, and one byte more is refused.

use serde_json::json;

use crate::server::{Home, Outcome, PASSWORD};
use crate::web::socket::Visitor;

fn padded(start: &str, end: &str, length: usize) -> String {
    format!(
        "{start}{}{end}",
        " ".repeat(length - start.len() - end.len())
    )
}

#[test]
fn a_typed_line() {
    let home = Home::with("");
    let server = home.serve("");
    let mut browser = Visitor::of(&server).signed_up("Ada").enter();
    let mut telnet = server.wizard();
    for (length, reply) in [(16 << 10, "You say"), ((16 << 10) + 1, "longer than 16384")] {
        let line = padded("say a", "z", length);
        telnet.expect(&line, reply);
        assert!(browser.type_line(&line).contains(reply), "{length}");
    }
}

#[test]
fn a_program_that_lost_a_line_leaves_the_old_one() {
    let home = Home::with(crate::server::COUNTER);
    let server = home.serve("");
    let mut wizard = server.wizard();
    let program = format!(".program #0.count\ntell(1)\n{}\n.end", "x".repeat(20_000));
    wizard.expect(&program, "nothing has changed");
    assert_eq!(wizard.ask("count"), "Count 0 0");
}

#[test]
fn a_subnegotiation() {
    let home = Home::with("");
    let server = home.serve("");
    for (length, is_answered) in [(1023, true), (1024, false)] {
        let mut client = server.connect();
        let ping = padded("Core.Ping", "", length);
        client.send_bytes(&[b"\xFF\xFD\xC9\xFF\xFA\xC9", ping.as_bytes(), b"\xFF\xF0"].concat());
        client.send_bytes(b"\xFF\xF6");
        let heard = String::from_utf8_lossy_owned(client.bytes_until(b"[Yes]"));
        assert_eq!(heard.contains("Core.Ping"), is_answered);
    }
}

#[test]
fn a_web_request() {
    let home = Home::with("");
    let server = home.serve("");
    let form = json!({"name": "wizard", "password": PASSWORD}).to_string();
    for (length, status) in [(4096, 200), (4097, 413)] {
        let response = Visitor::of(&server).request("POST", "/session", &padded(&form, "", length));
        assert_eq!(response.status(), status);
    }
    for (length, status) in [(32 << 10, " 200 "), ((32 << 10) + 1, " 431 ")] {
        let mut client = crate::client::Client::connect(server.address("web"));
        client.send_bytes(padded("GET / HTTP/1.1\r\nx: a", "z\r\n\r\n", length).as_bytes());
        let answer = client.hear("HTTP/1.1");
        assert!(answer.contains(status), "{length}: {answer}");
    }
}

#[test]
fn an_upload() {
    let home = Home::with("");
    let server = home.serve("");
    let upload = |length: usize| {
        let comments = "// \"Quoted\" padding.\n".repeat(1000);
        let text = padded(
            &format!("area big\n{comments}"),
            "",
            length - "big.area".len(),
        );
        home.write("big.area", text);
        let address = server.address("telnet");
        home.run(
            &format!("load big.area --as wizard --server {address}"),
            PASSWORD,
        )
    };
    upload(1 << 20).success();
    upload((1 << 20) + 1).fails_with("at most 1024 KiB");
}

#[test]
fn a_file() {
    let home = Home::empty();
    let file = std::fs::File::create(home.path("huge.area")).unwrap();
    file.set_len((256 << 20) + 1).unwrap();
    home.write("a.transcript", "@load huge.area");
    for command in ["load huge.area", "check huge.area", "test a.transcript"] {
        home.run(command, "")
            .fails_with("over the limit of 256 MiB");
    }
}

#[test]
fn the_settings_file() {
    let home = Home::with("");
    home.write("world/oxlair.toml", padded("#", "", 1 << 20));
    home.run("doctor", "").success();
    home.write("world/oxlair.toml", padded("#", "", (1 << 20) + 1));
    home.run("doctor", "").fails_with("over the limit of 1 MiB");
}

#[test]
fn a_password_on_standard_input() {
    let home = Home::with("");
    home.run("passwd wizard", "x".repeat(16 << 10)).success();
    home.run("passwd wizard", "x".repeat((16 << 10) + 1))
        .fails_with("too long");
}

#[test]
fn an_upload_that_would_keep_everybody_waiting() {
    let home = Home::with("");
    let server = home.serve("");
    let objects = (0..3000).map(|number| format!("object @o{number}\nendobject\n"));
    home.write("big.area", String::from_iter(objects));
    let address = server.address("telnet");
    let _ada = server.create("Ada");
    server.wizard().ask(".set ada.builder");
    let upload = |name| {
        home.run(
            &format!("load big.area --as {name} --server {address}"),
            PASSWORD,
        )
    };
    upload("ada").fails_with("% of what can be loaded while everybody waits");
    upload("wizard").success();
}

#[test]
fn junk_in_an_area_file_under_a_memory_cap() {
    let home = Home::empty();
    for (junk, refusal) in [
        ("//\n".repeat(3 << 20), "raise the cap"),
        ("x".repeat(30 << 20), "junk.area:1:1"),
    ] {
        home.write("junk.area", junk);
        let script = "ulimit -v 1048576 && exec \"$0\" load junk.area --minimal";
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_oxlair")]);
        let output = shell.current_dir(home.path("")).output().unwrap();
        assert!(output.stderr.len() < 1000);
        Outcome::from(output).fails_with(refusal);
    }
}

#[test]
fn a_search_too_long_for_one_turn_is_answered_before_the_next_command() {
    let home = Home::with(".eval for i in 1..99 create(&root, \"pin\") endfor");
    let output = home.run(
        "console --data world --set limits.steps=200",
        ".find pin\nsay next\n",
    );
    let output = output.success();
    assert_eq!(output.matches("  pin (#").count(), 99);
    assert!(
        output.contains("99 objects found.\nYou say, \"next\""),
        "{output}"
    );
}

#[test]
fn a_transcript() {
    let home = Home::empty();
    let start = "@world minimal\nwizard>> say x\n//";
    home.write("a.transcript", padded(start, "", 4 << 20));
    home.run("test a.transcript", "").success();
    home.write("a.transcript", padded(start, "", (4 << 20) + 1));
    home.run("test a.transcript", "")
        .fails_with("over the limit of 4 MiB");
}
