//! Telnet and the web inside TLS.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use nix::sys::signal::Signal;
use rustls::crypto::aws_lc_rs;
use rustls::version::{TLS12, TLS13};
use rustls::{
    ClientConfig, ClientConnection, RootCertStore, StreamOwned, SupportedProtocolVersion,
};

use tungstenite::ClientRequestBuilder;

use crate::client::{Client, socket};
use crate::server::{COUNTER, Home, PASSWORD, Server};

const ALERT_RECORD: u8 = 21;

/// Puts a new certificate where the server looks for one, and returns a store that trusts only it.
pub fn issue_certificate(home: &Home) -> RootCertStore {
    let issued = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    home.write("world/certificate.pem", issued.cert.pem());
    home.write("world/key.pem", issued.signing_key.serialize_pem());
    let mut trusted = RootCertStore::empty();
    trusted.add(issued.cert.der().clone()).unwrap();
    trusted
}

type Secured = StreamOwned<ClientConnection, TcpStream>;

fn secure(address: &str, trusted: RootCertStore) -> Secured {
    secure_with(address, trusted, &TLS13, None)
}

fn secure_with(
    address: &str,
    trusted: RootCertStore,
    version: &'static SupportedProtocolVersion,
    record_bytes: Option<usize>,
) -> Secured {
    let mut config = ClientConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_protocol_versions(&[version])
        .unwrap()
        .with_root_certificates(trusted)
        .with_no_client_auth();
    config.max_fragment_size = record_bytes;
    let tls = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap());
    StreamOwned::new(tls.unwrap(), socket(address))
}

fn connect(server: &Server, trusted: RootCertStore) -> Client<Secured> {
    Client::over(secure(server.address("tls"), trusted))
}

#[test]
fn the_web_can_be_served_inside_tls() {
    let home = Home::with("");
    let trusted = issue_certificate(&home);
    let server = home.serve("--set web.tls=true");
    let address = server.address("web");
    let origin = server.announcement("web").unwrap().trim_end_matches('/');
    let form = format!(r#"{{"name": "wizard", "password": "{PASSWORD}"}}"#);
    let mut client = Client::over(secure(address, trusted.clone()));
    client.send(&format!(
        "POST /session HTTP/1.1\r\nhost: {address}\r\norigin: {origin}\r\n\
         content-type: application/json\r\ncontent-length: {}\r\n\r\n{form}",
        form.len()
    ));
    let setting = client.hear("set-cookie: __Host-");
    assert!(setting.ends_with("; Secure"), "{setting}");

    let request = ClientRequestBuilder::new(format!("wss://{address}/socket").parse().unwrap())
        .with_header("origin", origin)
        .with_header("cookie", setting.split([' ', ';']).nth(1).unwrap());
    let (mut frames, _) = tungstenite::client(request, secure(address, trusted)).unwrap();
    assert!(
        frames
            .read()
            .unwrap()
            .to_text()
            .unwrap()
            .contains("the void")
    );
}

#[test]
fn players_on_tls_and_plain_telnet_share_a_room_despite_a_bad_handshake() {
    let home = Home::with("");
    let trusted = issue_certificate(&home);
    let server = home.serve("--tls 127.0.0.1:0");
    let mut confused = Client::connect(server.address("tls"));
    confused.send(&format!("connect wizard {PASSWORD}"));
    let mut alert = Vec::new();
    confused.stream.read_to_end(&mut alert).unwrap();
    assert_eq!(alert[0], ALERT_RECORD);
    let mut ada = connect(&server, trusted).log_in("create Ada pw");
    let mut wizard = server.wizard();
    ada.send("say Łódź");
    wizard.hear("Ada says, \"Łódź\"");
}

#[test]
fn a_renewed_certificate_is_taken_up_without_dropping_anyone() {
    let home = Home::with("");
    let old = issue_certificate(&home);
    let server = home.serve("--tls 127.0.0.1:0");
    home.write("world/key.pem", "half written");
    server.signal(Signal::SIGHUP);
    server.await_log("kept the old certificate");
    let mut ada = connect(&server, old).log_in("create Ada pw");

    let new = issue_certificate(&home);
    server.signal(Signal::SIGHUP);
    server.await_log("certificate reloaded");
    connect(&server, new).log_in("create Bob pw").send("say hi");
    ada.hear("Bob says");
}

#[test]
fn long_lines_and_replies_cross_whole_in_records_of_any_size() {
    let home = Home::with("");
    let trusted = issue_certificate(&home);
    let server = home.serve("--tls 0 --unthrottled");
    for version in [&TLS12, &TLS13] {
        for record_bytes in [Some(32), Some(4100), None] {
            let stream = secure_with(
                server.address("tls"),
                trusted.clone(),
                version,
                record_bytes,
            );
            let mut wizard = Client::over(stream).log_in(&format!("connect wizard {PASSWORD}"));
            let speeches = (0..8).map(|number| format!("{number}é").repeat(5000));
            let typed: String = speeches.clone().map(|it| format!("say {it}\n")).collect();
            wizard.send_bytes(typed.as_bytes());
            for speech in speeches {
                assert!(wizard.reply() == format!("You say, \"{speech}\""));
            }
            wizard.send("QUIT");
            // This fails unless the server ends TLS properly.
            wizard.stream.read_to_end(&mut Vec::new()).unwrap();
        }
    }
}

#[test]
fn a_client_can_change_its_keys_and_close_its_half_first() {
    let home = Home::with(COUNTER);
    let trusted = issue_certificate(&home);
    let server = home.serve("--tls 0");
    let mut wizard = connect(&server, trusted).log_in(&format!("connect wizard {PASSWORD}"));
    for count in 1..=3 {
        wizard.stream.get_mut().conn.refresh_traffic_keys().unwrap();
        assert_eq!(wizard.ask("bump"), format!("Count {count}"));
    }
    wizard.send("bump");
    wizard.stream.get_mut().conn.send_close_notify();
    let mut rest = String::new();
    wizard.stream.read_to_string(&mut rest).unwrap();
    assert!(rest.starts_with("Count 4"), "{rest}");
}

#[test]
fn a_record_that_was_tampered_with_is_not_run_and_ends_the_connection() {
    let home = Home::with(COUNTER);
    let trusted = issue_certificate(&home);
    let server = home.serve("--tls 0");
    let mut ada = connect(&server, trusted).log_in("create Ada pw");
    let StreamOwned { conn, sock } = ada.stream.get_mut();
    let mut record = Vec::new();
    conn.writer().write_all(b"bump\r\n").unwrap();
    conn.write_tls(&mut record).unwrap();
    record[6] ^= 1;
    sock.write_all(&record).unwrap();
    let error = ada.stream.read_to_end(&mut Vec::new()).unwrap_err();
    assert!(error.to_string().contains("BadRecordMac"), "{error}");
    assert_eq!(server.wizard().ask("count"), "Count 0 0");
}

#[test]
fn a_handshake_without_end_is_cut_short() {
    let home = Home::with("");
    issue_certificate(&home);
    let server = home.serve("--tls 0 --set log.level=debug");
    // A hello that claims to be 65,535 bytes long, sent a byte to each record.
    let hello = [1, 0, 255, 255].into_iter().chain([0; 20_000]);
    let records: Vec<u8> = hello.flat_map(|byte| [22, 3, 1, 0, 1, byte]).collect();
    let mut client = socket(server.address("tls"));
    let _ = client.write_all(&records);
    server.await_log("a TLS message is too long");
}

#[test]
fn a_handshake_may_trickle_in_and_replies_wait_for_a_slow_reader() {
    let home = Home::with("");
    let trusted = issue_certificate(&home);
    let server = home.serve("--tls 0 --unthrottled");
    let mut stream = secure_with(server.address("tls"), trusted, &TLS13, Some(32));
    let mut hello = Vec::new();
    while stream.conn.write_tls(&mut hello).unwrap() > 0 {}
    for piece in hello.chunks(23) {
        stream.sock.write_all(piece).unwrap();
        std::thread::sleep(Duration::from_millis(1));
    }
    let mut ada = Client::over(stream).log_in("create Ada pw");
    ada.ask(&format!("say {}", "x".repeat(16_000)));
    let expected = ada.ask("recall 1");
    // Together the replies are more than the sockets hold.
    ada.send_bytes("recall 1\n".repeat(500).as_bytes());
    std::thread::sleep(Duration::from_millis(500));
    assert!(expected.len() > 16_000 && (0..500).all(|_| ada.reply() == expected));
}
