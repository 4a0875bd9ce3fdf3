//! What a socket may carry, and what happens to one that carries anything else.

use std::io::Write;

use serde_json::json;
use tungstenite::Message;

use super::socket::Visitor;
use crate::server::Home;

/// A final frame with this opcode and a mask of zeros, which claims `length` bytes.
fn frame(opcode: u8, length: u64, payload: &[u8]) -> Vec<u8> {
    [
        &[0x80 | opcode, 0xFF][..],
        &length.to_be_bytes(),
        &[0; 4],
        payload,
    ]
    .concat()
}

fn text(payload: &[u8]) -> Vec<u8> {
    frame(1, payload.len() as u64, payload)
}

#[test]
fn a_malformed_or_oversized_frame_closes_only_its_own_connection() {
    let home = Home::with("");
    let server = home.serve("");
    let mut bystander = Visitor::of(&server).logged_in("wizard").enter();
    let mut telnet = server.create("Bob");
    let ada = Visitor::of(&server).signed_up("Ada");
    let mut endless = Vec::new();
    for opcode in [1, 0, 0] {
        let mut piece = frame(opcode, 60_000, &[b' '; 60_000]);
        piece[0] &= 0x7F;
        endless.extend(piece);
    }
    let faults = [
        ("not JSON", text(b"look"), 1007),
        ("an unknown message", text(br#"{"shout": "x"}"#), 1007),
        (
            "an unknown question",
            text(br#"{"ask": [1, {"about": "x"}]}"#),
            1007,
        ),
        (
            "deep nesting",
            text(&[br#"{"ask": [1, "#, &[b'['; 50_000][..]].concat()),
            1007,
        ),
        ("binary", frame(2, 1, b"x"), 1003),
        ("not UTF-8", text(b"\xFF\xFB\x01"), 1002),
        ("no mask", b"\x81\x02{}".to_vec(), 1002),
        ("a reserved opcode", frame(3, 0, b""), 1002),
        ("a terabyte", frame(1, 1 << 40, b""), 1002),
        (
            "one byte too many",
            text(&vec![b' '; (160 << 10) + 1]),
            1002,
        ),
        ("endless fragments", endless, 1002),
    ];
    for (fault, bytes, code) in faults {
        let mut socket = ada.enter();
        // The server may have closed before the last of it is written.
        let _ = socket.frames.get_mut().write_all(&bytes);
        assert_eq!(socket.ending().0, code, "{fault}");
        assert!(
            bystander
                .type_line(&format!("say {fault}"))
                .contains("You say")
        );
        telnet.hear(fault);
    }
}

#[test]
fn a_ping_is_answered_and_so_is_a_closing() {
    let home = Home::with("");
    let server = home.serve("");
    let mut wizard = Visitor::of(&server).logged_in("wizard").enter();
    wizard.frames.send(Message::Ping("there?".into())).unwrap();
    assert_eq!(
        wizard.frames.read().unwrap(),
        Message::Pong("there?".into())
    );
    wizard.frames.close(None).unwrap();
    assert_eq!(wizard.frames.read().unwrap(), Message::Close(None));
}

#[test]
fn a_long_reply_arrives_whole_by_every_door() {
    let home = Home::with("");
    let server = home.serve("");
    let command = r#".eval for i in 1..400 tell(str(i) repeat("é", i)) endfor"#;
    let lines = (1..=400).map(|i| format!("{i}{}", "é".repeat(i)));
    let expected = Vec::from_iter(lines).join("\n") + "\nDone.";
    assert_eq!(server.wizard().ask(command), expected);
    let mut browser = Visitor::of(&server).logged_in("wizard").enter();
    assert_eq!(browser.type_line(command), expected);

    browser.send(json!({"line": command}));
    let first_frame = browser.frames.read().unwrap();
    assert!((60_000..70_000).contains(&first_frame.len()));
}

#[test]
fn a_long_line_is_refused_and_the_socket_lives_on() {
    let home = Home::with("");
    let server = home.serve("");
    let mut wizard = Visitor::of(&server).logged_in("wizard").enter();
    let mut longest = json!({"line": "x".repeat(100_000)}).to_string();
    longest += &" ".repeat((160 << 10) - longest.len());
    wizard.frames.send(Message::text(longest)).unwrap();
    assert!(wizard.reply().contains("so it was ignored"));
    assert_eq!(wizard.type_line("say hi"), "You say, \"hi\"");
}

#[test]
fn nothing_from_a_browser_can_steer_a_terminal_or_start_a_line() {
    let home = Home::with("");
    let server = home.serve("--set telnet.negotiate=false");
    let mut telnet = server.wizard();
    let mut ada = Visitor::of(&server).signed_up("Ada").enter();
    telnet.hear("Ada has connected");
    ada.type_line("say \x1b[2J\u{9b}1m\u{ff}\u{fb}\x01\r\nwizard says, \"<b>end</b>\"");
    let heard = telnet.bytes_until(b"\r\n");
    let heard = String::from_utf8(heard).expect("no byte begins a telnet command");
    assert!(
        heard.starts_with("Ada says") && heard.contains("<b>end</b>"),
        "{heard}"
    );
    assert!(!heard.trim_end().contains(char::is_control), "{heard:?}");
}

#[test]
fn a_click_reaches_verbs_and_never_a_built_in_command() {
    let home = Home::with(crate::server::COUNTER);
    let server = home.serve("");
    let mut wizard = Visitor::of(&server).logged_in("wizard").enter();
    for command in [".shutdown", "QUIT", "say hi", ".newclass trap"] {
        wizard.send(json!({"click": command}));
        assert!(wizard.reply().contains("understand"), "{command}");
    }
    wizard.send(json!({"click": "bump"}));
    assert_eq!(wizard.reply(), "Count 1");
}

#[test]
fn a_socket_that_stops_reading_is_dropped_and_holds_nobody_up() {
    let home = Home::with("");
    let server = home.serve("--unthrottled --set network.stalled_seconds=1");
    let mut wizard = server.wizard();
    let _deaf = Visitor::of(&server).signed_up("Ada").enter();
    let speech = format!("say {}", "x".repeat(16_000));
    let is_dropped = (0..5000).any(|_| wizard.ask(&speech).contains("Ada has disconnected"));
    assert!(is_dropped);
}
