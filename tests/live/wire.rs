//! Bytes that have broken other servers, and clients that misbehave.

use std::io::Write;
use std::net::Shutdown;
use std::thread;
use std::time::Duration;

use unicode_width::UnicodeWidthStr;

use crate::client::Client;
use crate::server::{COUNTER, Home, PASSWORD};

fn said(text: &str) -> String {
    format!("You say, \"{text}\"")
}

/// The pause lets the server read each part by itself.
fn send_apart(client: &mut Client, parts: &[&[u8]]) {
    for part in parts {
        client.send_bytes(part);
        thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_window_size_split_anywhere_is_read_once() {
    let home = Home::with("");
    let server = home.serve("");
    let mut wizard = server.wizard();
    let speech = format!("say {}\r\n", "ab ".repeat(40).trim());
    let bytes = [b"\xFF\xFA\x1F\0\x50\0\x18\xFF\xF0", speech.as_bytes()].concat();
    for split in (1..12).chain([bytes.len() - 1]) {
        wizard.send_bytes(b"\xFF\xFA\x1F\0\0\0\0\xFF\xF0");
        send_apart(&mut wizard, &[&bytes[..split], &bytes[split..]]);
        let widths: Vec<_> = wizard.reply().lines().map(str::len).collect();
        assert_eq!(widths, [78, 53], "split at {split}");
    }
    assert_eq!(wizard.ask("say done"), said("done"));
}

#[test]
fn bytes_that_are_not_text_become_replacement_characters() {
    let home = Home::with("");
    let server = home.serve("");
    let mut wizard = server.wizard();
    wizard.send_bytes(b"say a\xFF\xFFbc\r\n");
    assert_eq!(wizard.reply(), said("a\u{FFFD}bc"));
    assert_eq!(wizard.ask("say it’s Łódź"), said("it’s Łódź"));
    wizard.send_bytes(b"say caf\xE9\r\n");
    assert_eq!(wizard.reply(), said("caf\u{FFFD}"));
    send_apart(&mut wizard, &[b"say \xC5", b"\x81\r\n"]);
    assert_eq!(wizard.reply(), said("Ł"));
}

#[test]
fn an_endless_subnegotiation_disturbs_nobody() {
    let home = Home::with("");
    let server = home.serve("");
    let (mut wizard, mut ada) = (server.wizard(), server.create("Ada"));
    ada.send_bytes(b"\xFF\xFA\xC9");
    ada.send_bytes(&vec![b'x'; 1 << 20]);
    wizard.expect("say still here", &said("still here"));
    ada.send_bytes(b"\xFF\xF0");
    ada.expect("say me too", &said("me too"));
}

#[test]
fn every_line_ending_ends_one_command() {
    let home = Home::with("");
    let server = home.serve("");
    let mut wizard = server.wizard();
    send_apart(
        &mut wizard,
        &[b"say 1\r\0say 2\nsay 3\r", b"\n", b"say 4\n"],
    );
    for number in ["1", "2", "3", "4"] {
        assert_eq!(wizard.reply(), said(number));
    }
}

#[test]
fn backspace_and_telnet_erasures_edit_the_line() {
    let home = Home::with("");
    let server = home.serve("");
    let mut wizard = server.wizard();
    wizard.send_bytes(b"junk\xFF\xF8say \xC5\x81\x08ox\x7Fky\xFF\xF7\r\n");
    assert_eq!(wizard.reply(), said("ok"));
    for interruption in [b"\xFF\xF4", b"\xFF\xF2"] {
        wizard.send_bytes(&[b"junk", &interruption[..]].concat());
        assert_eq!(wizard.ask("say ok"), said("ok"));
    }
}

#[test]
fn wide_and_combining_characters_wrap_within_the_window() {
    let home = Home::with("");
    let server = home.serve("");
    let mut wizard = server.wizard();
    wizard.send_bytes(b"\xFF\xFA\x1F\0\x0A\0\x18\xFF\xF0");
    let speech = format!("世界世界世界世 {}", "e\u{301}".repeat(15));
    let reply = wizard.ask(&format!("say {speech}"));
    for line in reply.lines() {
        assert!(line.width() <= 10, "{line}");
        assert!(!line.trim_start().starts_with('\u{301}'), "{line}");
    }
    assert_eq!(
        reply.replace([' ', '\n'], ""),
        said(&speech).replace(' ', "")
    );
}

#[test]
fn escape_codes_and_protocol_bytes_reach_others_only_as_text() {
    let home = Home::with("");
    let server = home.serve("");
    let (mut ada, mut bob) = (server.create("Ada"), server.create("Bob"));
    ada.send_bytes(b"say <b>\x1b[2J\x07\xC2\x9B1m\xFF\xFF\xFB\x01\x0bend\r\n");
    let heard = String::from_utf8(bob.bytes_until(b"end\"\r\n")).unwrap();
    assert!(heard.starts_with("Ada says, \"<b>"), "{heard:?}");
    assert!(!heard.trim_end().contains(char::is_control), "{heard:?}");
}

#[test]
fn an_overlong_line_gets_one_refusal_and_changes_nothing() {
    let home = Home::with(COUNTER);
    let server = home.serve("");
    let mut wizard = server.wizard();
    let reply = wizard.ask(&format!("bump{}", " ".repeat(4 << 20)));
    assert!(
        reply.contains("longer than") && !reply.contains('\n'),
        "{reply}"
    );
    assert_eq!(wizard.ask("count"), "Count 0 0");
}

#[test]
fn a_flood_is_slowed_and_all_of_it_runs_in_order() {
    let home = Home::with(COUNTER);
    let server = home.serve("--set throttle.command_burst=1 --set throttle.commands_per_second=1");
    let (mut ada, mut bob) = (server.create("Ada"), server.create("Bob"));
    ada.send_bytes(b"bump\nbump\nbump\nbump\n");
    ada.hear("Count 1");
    assert!(!bob.ask("count").contains("Count 4"));
    for count in 2..=4 {
        assert_eq!(ada.hear("Count"), format!("Count {count}"));
    }
}

#[test]
fn a_piped_script_gets_every_reply_before_the_connection_closes() {
    let home = Home::with(COUNTER);
    let server = home.serve("--unthrottled");
    let mut client = server.connect();
    let mut sender = client.stream.get_ref().try_clone().unwrap();
    thread::spawn(move || {
        let script = format!("connect wizard {PASSWORD}\n{}bump", "bump\n".repeat(20_000));
        sender.write_all(script.as_bytes()).unwrap();
        sender.shutdown(Shutdown::Write).unwrap();
    });
    let replies = client.last_words();
    let counts = replies
        .lines()
        .filter_map(|line| line.strip_prefix("Count "));
    assert!(
        counts
            .map(|count| count.parse::<u32>().unwrap())
            .eq(1..=20_000)
    );
}

#[test]
fn a_client_that_stops_reading_is_dropped_while_others_carry_on() {
    let home = Home::with("");
    let server = home.serve("--unthrottled");
    let (_deaf, mut wizard) = (server.create("Deaf"), server.wizard());
    let speech = format!("say {}", "x".repeat(2000));
    let mut speeches = 0..50_000;
    while wizard.ask("WHO").contains("Deaf") {
        for _ in 0..100 {
            speeches.next().expect("dropped within 100 MB");
            wizard.expect(&speech, "You say");
        }
    }
    assert!(speeches.start > 0);
    server.await_log("stopped reading");
}

#[test]
fn everybody_in_a_talking_crowd_hears_everybody_else_in_the_same_order() {
    let home = Home::with("");
    let server = home.serve("--unthrottled");
    let names = Vec::from_iter((0..80).map(|number| format!("Talker{number}")));
    let mut crowd = Vec::from_iter(names.iter().map(|name| server.create(name)));
    for (client, name) in crowd.iter_mut().zip(&names) {
        client.send(&format!("say I am {name}"));
    }
    let mut orders = crowd.iter_mut().map(|client| {
        let heard = (names.iter()).map(|_| client.hear("I am "));
        Vec::from_iter(heard.map(|line| line.split('"').nth(1).unwrap()[5..].to_owned()))
    });
    let mut first = orders.next().unwrap();
    orders.for_each(|order| assert_eq!(order, first));
    first.sort_by_key(|name| names.iter().position(|it| it == name));
    assert_eq!(first, names);
}
