//! People playing and building in a real browser.

use std::io::Write;

use serde_json::json;

use super::page::{CONTROL, DOWN, ENTER, ESCAPE, Page, SELECT_ALL, TAB, UP};
use crate::mud_clients::{await_screen, on_terminal};
use crate::server::{Home, PASSWORD, Server};

fn village() -> Home {
    let home = Home::empty();
    home.run("console --data world", "").success();
    home.run("passwd wizard", PASSWORD).success();
    home
}

fn restart(home: &Home, server: Server, while_down: impl FnOnce()) -> Server {
    let address = server.address("web").to_owned();
    server.stop();
    while_down();
    home.serve_on(&address, "")
}

#[test]
#[ignore = "needs Chromium, chromedriver, axe-core and Debian's tintin++"]
fn two_browsers_and_tintin_share_a_room_a_mended_verb_and_a_restart() {
    let home = village();
    let server = home.serve("--set players.builders=true");
    let (ada, bram) = (Page::on_desktop(&server), Page::on_phone(&server));
    ada.sign_up("Ada");
    bram.sign_up("Bram");
    let address = server.address("telnet").replace(':', " ");
    let script =
        format!("#action {{Welcome to}} {{create Cass {PASSWORD}}}\n#session world {address}\n");
    home.write("play.tin", script);
    let mut cass = on_terminal(&home, "/usr/games/tt++ -G play.tin");
    let mut keyboard = cass.0.stdin.take().unwrap();
    ada.shows("#room button", "Cass");
    ada.shows("#who button", "Bram");
    await_screen(&home, &mut cass, "Exits:");
    write!(keyboard, "say Good evening\r").unwrap();
    ada.hears("Cass says, \"Good evening\"");
    bram.hears("Cass says, \"Good evening\"");
    bram.command("say And to you");
    await_screen(&home, &mut cass, "Bram says, \"And to you\"");

    // From here Ada uses only the keyboard.
    ada.tab_to("Build");
    ada.press(ENTER);
    ada.shows("#classes button", "thing");
    ada.command(".newclass gong thing");
    ada.tab_to("Show");
    ada.evaluate("$('#target').focus()");
    ada.press(&format!("&gong{ENTER}"));
    ada.focus_is("inspected");
    for (template, rest, outcome) in [
        ("Make one", "brass gong", "Instances1"),
        ("Add a verb", "strike this", "strike this"),
    ] {
        ada.tab_to(template);
        ada.press(ENTER);
        ada.press(&format!("{rest}{ENTER}"));
        ada.shows("#description", outcome);
    }
    ada.audit();
    ada.tab_to("strike this");
    ada.press(ENTER);
    ada.focus_is("source");
    ada.press(&format!("tell(\"Tink.\"){CONTROL}s"));
    ada.shows("#verdict", "Saved.");
    ada.press(&format!(
        "{SELECT_ALL}// Louder.{ENTER}tel(\"Bong, \" $player.name \"!\")"
    ));
    ada.shows("#verdict", "1 error, on line 2.");
    ada.shows("#problems", "did you mean tell?");
    ada.shows("#painted .wrong", "tel");
    ada.shows("#painted .comment", "// Louder.");
    ada.press(&format!("{CONTROL}s"));
    ada.shows("#verdict", "Not saved");
    ada.tab_to("History");
    ada.press(ENTER);
    ada.shows("#diff del", "Tink.");
    ada.shows("#diff ins", "Bong");
    ada.audit();
    ada.tab_to("Line 2");
    ada.press(ENTER);
    ada.press("tell");
    ada.shows("#verdict", "No errors.");
    ada.press(&format!("{CONTROL}s"));
    ada.shows("#verdict", "Saved.");
    ada.shows("#history", "Version 2 (running), by Ada");
    ada.command("drop gong");

    bram.click("#views button", "Around");
    bram.click("#room button", "brass gong");
    bram.audit();
    bram.command("strike gong");
    bram.hears("Bong, Bram!");
    write!(keyboard, "strike gong\r").unwrap();
    await_screen(&home, &mut cass, "Bong, Cass!");

    bram.click("#quick-exits button", "north");
    bram.hears("Taproom");
    bram.press(ESCAPE);
    bram.press("say Half a thou");
    ada.click("#source", "");
    ada.press(&format!("{SELECT_ALL}tell(\"Unsaved\")"));
    let _server = restart(&home, server, || {
        bram.shows("#status", "Reconnecting");
        bram.press(ENTER);
        bram.hears("You are not connected.");
        bram.audit();
    });
    bram.hears("Reconnected");
    bram.press(&format!("ght{ENTER}"));
    bram.hears("You say, \"Half a thought\"");
    bram.hears("Good evening");
    bram.click("#views button", "Around");
    bram.shows("#room-name", "Taproom");
    ada.hears("Reconnected");
    ada.press(&format!("{CONTROL}s"));
    ada.shows("#verdict", "Saved.");
    ada.command("strike gong");
    ada.shows("#log > .plain", "Unsaved");

    bram.click("#build", "Build");
    bram.click("#target", "");
    bram.press(&format!("&gong{ENTER}"));
    bram.click("#description button", "strike this");
    bram.shows("#verdict", "You may read this program");
    assert_eq!(
        bram.evaluate("$('#source').readOnly && $('#save').hidden"),
        true
    );
    bram.audit();
}

#[test]
#[ignore = "needs Chromium, chromedriver and axe-core"]
fn a_newcomer_plays_by_keyboard_and_by_clicking() {
    let home = village();
    let server = home.serve("--guests");
    let page = Page::on_desktop(&server);
    page.log_in("wizard", "wrong");
    page.shows("#login-problem", "do not match");
    page.audit();
    page.sign_up("Ada");
    assert_eq!(
        page.evaluate("[document.cookie, $('#build').hidden]"),
        json!(["", true])
    );

    page.press("nor");
    page.shows("#suggestions button", "north");
    page.press(&format!("{TAB}{ENTER}"));
    page.shows("#room-name", "Taproom");
    page.press("take lant");
    page.press(&format!("{TAB}{ENTER}"));
    page.shows("#inventory button", "lantern");
    page.press(&format!("draft{UP}{UP}"));
    assert_eq!(page.evaluate("$('#command').value"), "north ");
    page.press(&format!("{DOWN}{DOWN}"));
    assert_eq!(page.evaluate("$('#command').value"), "draft");
    page.press(&format!("{SELECT_ALL}.password secret1 secret2{ENTER}"));
    page.hears("not your present password");

    page.click("#inventory button", "lantern");
    page.click("#inventory .actions button", "drop");
    page.shows("#inventory", "Nothing.");
    page.click("#log a", "west");
    page.shows("#room-name", "Yard");
    page.tab_to("Send");
    page.tab_to("east");
    page.press(ENTER);
    page.shows("#room-name", "Taproom");
    assert_eq!(
        page.evaluate("$('#room').contains(document.activeElement)"),
        true
    );
    page.click("#map .adjacent", "Green");
    page.shows("#map .here", "Green");
    let position = |name| {
        page.evaluate(&format!(
        "$$('#map g').filter(it => it.textContent.includes('{name}')).map(it => it.getAttribute('transform'))"
    ))
    };
    assert_eq!(
        [position("Green"), position("Taproom"), position("Yard")],
        [
            json!(["translate(0 0)"]),
            json!(["translate(0 -58)"]),
            json!(["translate(-104 -58)"])
        ]
    );
    page.click("summary", "Places you have been");
    page.shows(
        "#places li",
        "You are here. Exits: north to The Heron's Taproom; east to somewhere new",
    );
    page.audit();

    let mut wizard = server.wizard();
    page.command("help tutorial");
    page.until("$('#log').scrollTop > 100");
    page.evaluate("$('#log').scrollTop = 0, new Promise(requestAnimationFrame)");
    let focused = page.evaluate("document.activeElement");
    wizard.ask("page Ada Still there?");
    page.shows("#to-latest", "New lines");
    assert_eq!(page.evaluate("document.activeElement"), focused);
    assert_eq!(
        page.evaluate("[$('#log').scrollTop, $('#log').role]"),
        json!([0, "log"])
    );
    page.evaluate(
        "Object.defineProperty(document, 'hidden', {value: true, configurable: true}), 0",
    );
    wizard.ask("page Ada Hello?");
    page.until("document.title === '(1) oxlair'");
    page.evaluate("delete document.hidden, document.dispatchEvent(new Event('visibilitychange'))");
    page.until("document.title === 'oxlair'");
    let is_coloured =
        "getComputedStyle($('#log .page')).color !== getComputedStyle($('#log')).color";
    page.until(is_coloured);
    page.command(".colour off");
    page.until(&format!("!({is_coloured})"));

    page.reload();
    page.hears("Still there?");
    page.shows("#map", "Yard");
    page.focus_is("command");
    assert_eq!(
        page.evaluate("JSON.stringify(sessionStorage).includes('secret')"),
        false
    );
    page.command("QUIT");
    page.click("#reconnect", "Reconnect");
    page.until("$('#status').textContent === ''");
    page.click("#log-out", "Log out");
    page.shows("#login", "Welcome");
    assert_eq!(
        page.evaluate("document.body.textContent.includes('Taproom')"),
        false
    );
    page.reload();
    page.click("#guest", "guest");
    page.shows("#player-name", "Guest1");
    assert_eq!(
        page.evaluate("$('#log').textContent.includes('Still there?')"),
        false
    );
}

#[test]
#[ignore = "needs Chromium, chromedriver and axe-core"]
fn markup_escape_codes_and_protocol_bytes_arrive_as_text() {
    const MARKUP: &str = "<img src=x onerror=alert(1)></p><script>alert(2)</script>&lt;";
    let home = village();
    home.write(
        "world/oxlair.toml",
        format!("[world]\nname = '{MARKUP}'\nwelcome = '{MARKUP}'"),
    );
    let server = home.serve("--set players.builders=true");
    let page = Page::on_desktop(&server);
    page.shows("#welcome", MARKUP);
    page.sign_up("Ada");
    let mut wizard = server.wizard();
    for command in [
        "home".to_owned(),
        ".move me to @village::green".to_owned(),
        format!(".set here.description {MARKUP}"),
        format!(".set here.name {MARKUP}"),
        format!(".set @village::signpost.name {MARKUP}"),
        ".verb here.poke".to_owned(),
        format!(".program here.poke\notell(link(\"{MARKUP}\", \"javascript:alert(3)\"))\n.end"),
        "poke".to_owned(),
    ] {
        wizard.ask(&command);
    }
    wizard.send_bytes(b"say a\x1b[31mb\xff\xffc\"}],[{\"view\":0}]\r\n");
    page.hears("[31mb\u{fffd}c\"}],[{\"view\":0}]");
    page.command(&format!("say {MARKUP}"));
    for place in [
        "#log .speech",
        "#log .typed",
        "#room-name",
        "#room .prose",
        "#room button",
        "#map",
        "h1",
    ] {
        page.shows(place, MARKUP);
    }
    page.click("#log a", MARKUP);
    page.hears("understand");
    page.click("#build", "Build");
    page.shows("#inspected", MARKUP);
    page.click("#description button", "poke");
    page.shows("#painted .string", MARKUP);
    assert_eq!(
        page.evaluate("$$('#game :is(img, script), a:not([href=\"#command\"])').length"),
        0
    );
    assert_eq!(
        page.evaluate("/\\p{Cc}/u.test($('#log').textContent)"),
        false
    );
    page.audit();

    let assign =
        "(() => { try { $('#log').innerHTML = '<b>' } catch (error) { return error.name } })()";
    assert_eq!(
        page.evaluate(assign),
        "TypeError",
        "the policy forbids markup from strings"
    );
}
