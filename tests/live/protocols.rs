//! Telnet options, byte for byte.

use std::io::{BufRead, Read};

use crate::client::Client;
use crate::server::{Home, PASSWORD, Server};

/// A client that has read the offers and the greeting.
fn greeted(server: &Server) -> Client {
    let mut client = server.connect();
    client.hear("unseen");
    client
}

fn subnegotiation(option: u8, data: &[u8]) -> Vec<u8> {
    [&[255, 250, option], data, &[255, 240]].concat()
}

/// Sends each first part, and gets exactly the second.
#[track_caller]
fn converse(client: &mut Client, turns: &[(&[u8], &[u8])]) {
    for (sent, expected) in turns {
        client.send_bytes(sent);
        let heard = client.bytes_until(expected);
        assert_eq!(
            heard.escape_ascii().to_string(),
            expected.escape_ascii().to_string()
        );
    }
}

#[test]
fn a_client_that_answers_no_offer_gets_only_plain_text_after_them() {
    let home = Home::with("");
    for (arguments, offers) in [
        (
            "",
            &b"\xFF\xFD\x18\xFF\xFD\x1F\xFF\xFB\x2A\xFF\xFB\x46\xFF\xFB\x56\xFF\xFB\xC9\r\n"[..],
        ),
        ("--set telnet.negotiate=false", b""),
    ] {
        let server = home.serve(arguments);
        let mut client = server.connect();
        client.send(&format!(
            "connect wizard\n{PASSWORD}\nsay hi\nnonsense\nQUIT"
        ));
        let mut bytes = Vec::new();
        client.stream.read_to_end(&mut bytes).unwrap();
        let text = str::from_utf8(bytes.strip_prefix(offers).unwrap()).unwrap();
        assert!(
            text.starts_with("Welcome") && text.contains("You say"),
            "{text}"
        );
        assert!(
            !text.replace("\r\n", "").contains(char::is_control),
            "{text:?}"
        );
    }
}

#[test]
fn unknown_options_are_refused_once_and_refusals_are_not_answered() {
    let home = Home::with("");
    let server = home.serve("");
    let mut client = greeted(&server);
    client.send_bytes(
        b"\xFF\xFD\x63\xFF\xFB\x63\xFF\xFE\x63\xFF\xFC\x63\xFF\xFE\xC9\xFF\xFD\x01\xFF\xF6",
    );
    let answers = client.bytes_until(b"[Yes]\r\n");
    assert_eq!(answers, b"\xFF\xFC\x63\xFF\xFE\x63\xFF\xFC\x01[Yes]\r\n");
}

#[test]
fn a_password_asked_for_is_hidden_until_the_last_has_been_typed() {
    let home = Home::with("");
    let server = home.serve("");
    let mut client = greeted(&server);
    converse(
        &mut client,
        &[
            (
                b"\xFF\xFC\x18create Ada\r\n",
                b"\xFF\xFB\x01Choose a password:\r\n",
            ),
            (b"\xFF\xFD\x01one\r\n", b"Type it again:\r\n"),
            (
                b"two\r\n",
                b"\xFF\xFC\x01Those two passwords differ, so no character was made.\r\n",
            ),
            (
                b"\xFF\xFE\x01create Ada\r\n",
                b"\xFF\xFB\x01Choose a password:\r\n",
            ),
            (
                b"\xFF\xFD\x01one\r\none\r\n",
                b"Type it again:\r\n\xFF\xFC\x01*** Created ***\r\n",
            ),
        ],
    );
}

#[test]
fn no_request_about_echo_is_made_while_another_awaits_its_answer() {
    let home = Home::with("");
    let server = home.serve("");
    let mut client = greeted(&server);
    converse(
        &mut client,
        &[
            (
                b"\xFF\xFC\x18connect wizard\r\n\r\n",
                b"\xFF\xFB\x01Password:\r\nNo password was given.\r\n",
            ),
            (b"\xFF\xFD\x01", b"\xFF\xFC\x01"),
            (b"connect wizard\r\n", b"Password:\r\n"),
            (b"\xFF\xFE\x01", b"\xFF\xFB\x01"),
            // A refusal leaves nothing to take back.
            (b"\xFF\xFE\x01\r\n", b"No password was given.\r\n"),
        ],
    );
}

#[test]
fn a_client_that_is_refused_an_end_to_go_aheads_gets_them() {
    let home = Home::with("");
    let server = home.serve("");
    let mut client = greeted(&server);
    converse(
        &mut client,
        &[
            (
                b"\xFF\xFB\x03connect\r\n",
                b"\xFF\xFD\x03Usage: connect NAME PASSWORD\r\n",
            ),
            (b"\xFF\xFD\x03", b"\xFF\xFC\x03"),
            (b"connect\r\n", b"Usage: connect NAME PASSWORD\r\n\xFF\xF9"),
        ],
    );
}

#[test]
fn nothing_is_discussed_before_it_is_agreed_or_asked_for() {
    let home = Home::with("");
    let server = home.serve("");
    let mut client = greeted(&server);
    let unbidden = [
        subnegotiation(24, b"\0xterm"),
        subnegotiation(42, b"\x01;UTF-8"),
        subnegotiation(201, b"Core.Ping"),
        b"\xFF\xF6".to_vec(),
    ];
    converse(&mut client, &[(&unbidden.concat(), b"[Yes]\r\n")]);
}

#[test]
fn a_client_that_rejects_utf_8_is_sent_ascii() {
    let home = Home::with("");
    let server = home.serve("");
    let mut wizard = server.wizard();
    let (offer, rejection) = (
        subnegotiation(42, b"\x01;UTF-8"),
        subnegotiation(42, b"\x03"),
    );
    converse(&mut wizard, &[(b"\xFF\xFD\x2A", &offer), (&rejection, b"")]);
    assert_eq!(wizard.ask("say Łódź 世界"), "You say, \"??d? ??\"");
    converse(&mut wizard, &[(&offer, &subnegotiation(42, b"\x02UTF-8"))]);
    assert_eq!(wizard.ask("say Łódź"), "You say, \"Łódź\"");
}

#[test]
fn a_translation_table_is_rejected_and_switching_off_ends_the_discussion() {
    let home = Home::with("");
    let server = home.serve("");
    let offer = subnegotiation(42, b"\x01;UTF-8");
    converse(
        &mut greeted(&server),
        &[
            (b"\xFF\xFD\x2A", &offer),
            (
                &subnegotiation(42, b"\x04\x01;table"),
                &subnegotiation(42, b"\x05"),
            ),
        ],
    );
    converse(
        &mut greeted(&server),
        &[
            (b"\xFF\xFD\x2A", &offer),
            (b"\xFF\xFE\x2A\xFF\xFB\x2A", b"\xFF\xFC\x2A\xFF\xFD\x2A"),
            (&offer, &subnegotiation(42, b"\x02UTF-8")),
        ],
    );
}

#[test]
fn binary_mode_is_agreed_to_in_both_directions() {
    let home = Home::with("");
    let server = home.serve("");
    let mut client = greeted(&server);
    client.send_bytes(b"\xFF\xFD\x00\xFF\xFB\x00\xFF\xFD\x00\xFF\xF6");
    assert_eq!(
        client.bytes_until(b"\r\n"),
        b"\xFF\xFB\x00\xFF\xFD\x00[Yes]\r\n"
    );
}

#[test]
fn a_browser_that_posts_to_the_telnet_port_runs_nothing() {
    let home = Home::with("");
    let server = home.serve("");
    let mut client = greeted(&server);
    client.send("POST / HTTP/1.1\r\nHost: localhost\r\n\r\ncreate Ada pw");
    let reply = client.last_words();
    assert!(
        reply.contains("for MUD clients") && !reply.contains("Created"),
        "{reply}"
    );
}

#[test]
fn the_terminal_type_decides_colour() {
    let home = Home::with("");
    let server = home.serve("");
    for (answers, is_coloured) in [
        (["Mudlet", "ANSI-TRUECOLOR", "MTTS 13"], true),
        (["xterm", "xterm", "xterm"], true),
        (["dumb", "dumb", "dumb"], false),
        (["Reader", "ANSI", "MTTS 69"], false),
    ] {
        let mut client = server.wizard();
        client.send_bytes(b"\xFF\xFB\x18");
        for answer in answers {
            client.bytes_until(&subnegotiation(24, b"\x01"));
            client.send_bytes(&subnegotiation(24, format!("\0{answer}").as_bytes()));
        }
        assert_eq!(
            client.ask("say hi").contains("\x1b[36m"),
            is_coloured,
            "{answers:?}"
        );
    }
}

#[test]
fn utf_8_is_offered_and_is_the_only_character_set_accepted() {
    let home = Home::with("");
    let server = home.serve("");
    let mut client = greeted(&server);
    for (sent, answer) in [
        (b"\xFF\xFD\x2A".to_vec(), &b"\x01;UTF-8"[..]),
        // This one has crossed the server's.
        (subnegotiation(42, b"\x01;UTF-8"), b"\x03"),
        (
            [&b"\x02UTF-8"[..], b"\x01 ISO-8859-1 utf-8"]
                .map(|it| subnegotiation(42, it))
                .concat(),
            b"\x02utf-8",
        ),
        (subnegotiation(42, b"\x01;KOI8-R"), b"\x03"),
    ] {
        client.send_bytes(&sent);
        assert_eq!(client.bytes_until(b"\xFF\xF0"), subnegotiation(42, answer));
    }
}

#[test]
fn a_listing_crawler_gets_the_server_status() {
    let home = Home::with("");
    let server = home.serve("--set world.name=Burrow");
    let _wizard = server.wizard();
    let mut crawler = greeted(&server);
    crawler.send_bytes(b"\xFF\xFD\x46");
    let status = crawler.bytes_until(b"\xFF\xF0");
    let expected = b"\xFF\xFA\x46\x01NAME\x02Burrow\x01PLAYERS\x021\x01UPTIME\x02";
    assert!(status.starts_with(expected), "{}", status.escape_ascii());
}

#[test]
fn compression_is_one_zlib_stream_that_ends_properly() {
    let home = Home::with("");
    let server = home.serve("");
    for (ending, plain_tail) in [(&b"QUIT\r\n"[..], false), (b"\xFF\xFE\x56", true)] {
        let mut client = server.wizard();
        let mut sender = Client::over(client.stream.get_ref().try_clone().unwrap());
        sender.send_bytes(b"\xFF\xFD\x56");
        client.bytes_until(&subnegotiation(86, b""));
        let mut decoder = flate2::bufread::ZlibDecoder::new(&mut client.stream);
        for word in ["one", "two"] {
            sender.send(&format!("say {word}"));
            let expected = format!("You say, \"{word}\"\r\n-- end --\r\n");
            let mut reply = vec![0; expected.len()];
            decoder.read_exact(&mut reply).unwrap();
            assert_eq!(reply, expected.as_bytes());
        }
        sender.send_bytes(ending);
        if plain_tail {
            assert_eq!(decoder.read(&mut [0; 100]).unwrap(), 0);
            client.bytes_until(b"\xFF\xFC\x56");
            assert_eq!(client.ask("say three"), "You say, \"three\"");
        } else {
            decoder.read_to_end(&mut Vec::new()).unwrap();
        }
    }
}

#[test]
fn saved_settings_override_the_client() {
    let home = Home::with("");
    let server = home.serve("");
    let mut wizard = server.wizard();
    wizard.ask(".width 14");
    wizard.ask(".colour on");
    drop(server);
    let server = home.serve("");
    let mut wizard = server.wizard();
    wizard.send_bytes(&subnegotiation(31, &[0, 80, 0, 24]));
    let painted = "\x1b[36mYou say, \"one\x1b[0m\n  \x1b[36mtwo\"\x1b[0m";
    assert_eq!(wizard.ask("say one two"), painted);
    assert!(wizard.ask(".eval 1 +* 2").contains('^'));
    wizard.ask("screenreader on");
    assert_eq!(wizard.ask("say one two"), "You say, \"one two\"");
    let error = wizard.ask(".eval 1 +* 2");
    assert!(error.contains("1 +* 2") && !error.contains('^'), "{error}");
}

const TWO_ROOMS: &str = r#".create root hall
.create root cellar
.create root lamp "<b>
.move #2 to #0
.move #3 to #0
.move #4 to #2
.verb #2.down
.program #2.down
move($player, #3)
.end
.verb #2.xyzzy
.verb #4.take this
.program #4.take
move($this, $player)
.end
.function #3.room_info()
.program #3.room_info
tell("This is undone.")
return {"name": "Darkness", "exits": [{"name": "climb", "to": #2}]}
.end
.move me to #2
"#;

/// The GMCP messages that come before the reply to a later command.
fn gmcp(client: &mut Client) -> Vec<String> {
    client.send("say sync");
    let bytes = client.bytes_until(b"sync\"\r\n-- end --\r\n");
    let parts = bytes.split(|&byte| byte == 255);
    let messages = parts.filter_map(|part| part.strip_prefix(b"\xFA\xC9"));
    assert!(!String::from_utf8_lossy(&bytes).contains("undone"));
    messages
        .map(|it| String::from_utf8(it.to_vec()).unwrap())
        .collect()
}

#[test]
fn gmcp_tells_of_the_room_its_exits_and_the_inventory_as_they_change() {
    let home = Home::with(TWO_ROOMS);
    let server = home.serve("--set players.start_room=#2");
    let mut wizard = server.wizard();
    let mut after = |bytes: &[u8]| {
        wizard.send_bytes(bytes);
        wizard.stream.fill_buf().unwrap();
        gmcp(&mut wizard)
    };
    let lamp = r#"[{"id":"4","name":"lamp \"<b>"}]"#;
    let items = |place, list| format!(r#"Char.Items.List {{"items":{list},"location":"{place}"}}"#);
    assert_eq!(
        after(b"\xFF\xFD\xC9say 1\r\n"),
        [
            r#"Room.Info {"desc":"","exits":{"down":-1},"name":"hall","num":2}"#,
            "Room.Players []",
            &items("room", lamp),
            &items("inv", "[]"),
        ]
    );
    assert_eq!(
        after(b"take lamp\r\n"),
        [items("room", "[]"), items("inv", lamp)]
    );
    let _ada = server.create("Ada");
    assert_eq!(
        after(b""),
        [r#"Room.Players [{"fullname":"Ada","name":"Ada"}]"#]
    );
    assert_eq!(
        after(b"down\r\n")[..2],
        [
            r#"Room.Info {"desc":"","exits":{"climb":2},"name":"Darkness","num":3}"#,
            "Room.Players []"
        ]
    );
    assert_eq!(after(&subnegotiation(201, b"core.ping 12")), ["Core.Ping"]);
    assert!(after(b"\xFF\xFE\xC9.move me to #2\r\n").is_empty());
}

#[test]
fn gmcp_follows_the_clients_list_of_modules_and_says_goodbye() {
    let home = Home::with(TWO_ROOMS);
    let server = home.serve("");
    let mut wizard = server.wizard();
    wizard.send_bytes(b"\xFF\xFD\xC9");
    wizard.bytes_until(b"\"inv\"}\xFF\xF0");
    let (room, items) = (["Room.Info", "Room.Players"], ["Char.Items.List"; 2]);
    for (request, expected) in [
        (r#"Core.Supports.Set ["Room 1", "Comm 1"]"#, &room[..]),
        (
            r#"Core.Supports.Add ["Char.Items 1"]"#,
            &[room, items].concat(),
        ),
        (r#"Core.Supports.Remove ["Room"]"#, &items),
        ("Char.Items.Inv", &items),
        (r#"Core.Supports.Set ["Room.Info 1"]"#, &room),
    ] {
        wizard.send_bytes(&subnegotiation(201, request.as_bytes()));
        wizard.stream.fill_buf().unwrap();
        let messages = gmcp(&mut wizard);
        let packages: Vec<_> = messages
            .iter()
            .flat_map(|it| it.split(' ').next())
            .collect();
        assert_eq!(packages, expected, "{request}");
    }
    wizard.send("QUIT");
    wizard.bytes_until(&subnegotiation(201, br#"Core.Goodbye "Disconnected.""#));
}
