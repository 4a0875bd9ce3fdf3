//! Real MUD clients log in, talk and upload a verb.

use std::fs::File;
use std::process::{Command, Stdio};

use crate::server::{Home, PASSWORD, Process, Server, eventually};
use crate::tls::issue_certificate;

const VERB: &str =
    ".verb #0.chime\n.program #0.chime\ntell(\"It chimes for \" $player.name \".\")\n.end\n";

/// Runs a shell command on a terminal of its own, whose screen is kept in the file `screen`.
pub fn on_terminal(home: &Home, command: &str) -> Process {
    let child = Command::new("script")
        .args([
            "-qefc",
            &format!("stty cols 80 rows 24; exec {command}"),
            "/dev/null",
        ])
        .current_dir(home.path(""))
        .env("HOME", home.path(""))
        .env("TERM", "xterm")
        .env("LANG", "C.UTF-8")
        .stdin(Stdio::piped())
        .stdout(File::create(home.path("screen")).unwrap())
        .spawn();
    Process(child.expect("util-linux's `script` is installed"))
}

pub fn await_screen(home: &Home, terminal: &mut Process, words: &str) {
    eventually(words, || {
        let has_ended = terminal.0.try_wait().unwrap().is_some();
        let screen = String::from_utf8_lossy_owned(home.read("screen"));
        assert!(
            !has_ended || screen.contains(words),
            "no `{words}` in: {screen}"
        );
        screen.contains(words).then_some(())
    });
}

/// The client logs in as the wizard, says hello, uploads `verb.txt` and runs it.
fn play(home: &Home, server: &Server, command: &str) -> Process {
    home.write("verb.txt", VERB);
    let mut ada = server.create("Ada");
    let mut terminal = on_terminal(home, command);
    await_screen(home, &mut terminal, "It chimes for wizard.");
    ada.hear("wizard says, \"Hello from a real client\"");
    ada.expect("chime", "It chimes for Ada.");
    ada.ask("say Heard you");
    await_screen(home, &mut terminal, "Ada says, \"Heard you\"");
    terminal
}

fn host_and_port(server: &Server, listener: &str) -> String {
    server.address(listener).replace(':', " ")
}

fn tintin(home: &Home, server: &Server, open: &str, listener: &str) -> Process {
    let address = host_and_port(server, listener);
    home.write(
        "play.tin",
        format!(
            "#config {{telnet}} {{debug}}\n\
             #action {{Welcome to}} {{connect wizard {PASSWORD}}}\n\
             #action {{*** Connected}} {{say Hello from a real client;#textin verb.txt;chime}}\n\
             #{open} world {address}\n"
        ),
    );
    play(home, server, "/usr/games/tt++ -G play.tin")
}

#[test]
#[ignore = "needs Debian's tintin++"]
fn tintin_plays_over_telnet() {
    let home = Home::with("");
    let server = home.serve("--set telnet.compress=false");
    let mut terminal = tintin(&home, &server, "session", "telnet");
    await_screen(&home, &mut terminal, "\x1b[36mAda says");
}

#[test]
#[ignore = "needs Debian's tintin++"]
fn tintin_plays_over_tls_with_compression() {
    let home = Home::with("");
    issue_certificate(&home);
    let server = home.serve("--tls 127.0.0.1:0");
    let mut terminal = tintin(&home, &server, "ssl", "tls");
    await_screen(&home, &mut terminal, "MCCP2 INITIALIZED");
}

#[test]
#[ignore = "needs Debian's tf5"]
fn tinyfugue_plays_over_telnet_and_tls() {
    for (listener, flags) in [("telnet", ""), ("tls", "-x")] {
        let home = Home::with("");
        issue_certificate(&home);
        let server = home.serve("--tls 127.0.0.1:0");
        let address = host_and_port(&server, listener);
        home.write(
            "play.tf",
            format!(
                "/def -msimple -t'*** Connected ***' go = say Hello from a real client%;/quote -S 'verb.txt%;chime\n\
                 /def -t'Welcome to*' greet = connect wizard {PASSWORD}\n\
                 /addworld {flags} world {address}\n"
            ),
        );
        play(&home, &server, "tf5 -v -fplay.tf world");
    }
}
