//! A builder's proof on the map, the area as a download, and a dungeon played by clicking.

use serde_json::json;

use super::page::Page;
use super::socket::Visitor;
use crate::server::{Home, PASSWORD, eventually};

const MINE: &str = r#"area mine
start @adit
object @adit from &room
  name = "Adit <b>"
  verb down
    move($player, @sump)
  endverb
  verb east
    move($player, @seam)
    win("Gold.")
  endverb
endobject
object @sump from &room
endobject
object @seam from &room
endobject
object @gallery from &room
endobject
"#;

fn home_with(file: &str, text: &str) -> Home {
    let home = Home::empty();
    home.write(file, text);
    home.run(&format!("load {file}"), "").success();
    home.run("passwd wizard", PASSWORD).success();
    home
}

#[test]
fn only_a_builder_who_is_logged_in_can_download_an_area() {
    let home = home_with("mine.area", MINE);
    let server = home.serve("--set players.start_room=@mine::adit");
    let mut wizard = server.wizard();
    let start = wizard
        .ask(".eval number(str(@mine::adit))")
        .replace("=> ", "");
    let download = |visitor: &Visitor, start: &str| {
        let response = visitor.request("POST", "/area", &format!(r#"{{"start": {start}}}"#));
        (response.status().as_u16(), response.into_body())
    };
    let stranger = Visitor::of(&server);
    assert_eq!(
        download(&stranger, &start),
        (403, "Please log in again.".into())
    );
    let ada = stranger.signed_up("Ada");
    assert_eq!(
        download(&ada, &start),
        (403, "Only a builder can do that.".into())
    );
    wizard.ask(".set ada.builder");
    let elsewhere = ada.clone().with("origin", "http://elsewhere.example");
    assert_eq!(download(&elsewhere, &start).0, 403);
    assert_eq!(download(&ada, "999999").0, 403);
    let (status, page) = download(&ada, &start);
    assert!(status == 200 && page.contains("Gold."), "{page}");
    wizard.ask(".private @mine::adit.east");
    assert!(!download(&ada, &start).1.contains("Gold."));
}

#[test]
#[ignore = "needs Chromium, chromedriver and axe-core"]
fn a_proof_is_drawn_on_the_map_and_its_area_is_downloaded() {
    let home = home_with("mine.area", MINE);
    let server = home.serve("");
    let downloads = json!({"prefs": {"download.default_directory": home.path("downloads")}});
    let page = Page::open(&server, downloads);
    page.log_in("wizard", PASSWORD);
    page.focus_is("command");
    page.command(".move me to @mine::adit");
    page.shows("#room-name", "Adit <b>");
    page.click("#prove", "Prove from here");
    page.hears("the fatal click");
    page.shows(
        "#proof-verdict",
        "Mine: It can be won, but a player can get stuck.",
    );
    let badges = "Object.fromEntries($$('#map .badge').map(it => [it.previousSibling.textContent, it.textContent]))";
    assert_eq!(
        page.evaluate(badges),
        json!({"sump": "!", "seam": "★", "gallery": "?"})
    );
    assert_eq!(page.evaluate("$$('#map .on-the-way').length"), 2);
    assert_eq!(
        page.evaluate("$$('#places li').filter(it => /down to sump/.test(it.textContent)).length"),
        1
    );
    page.audit();

    page.click("#download", "Download");
    let saved = eventually("the download", || {
        std::fs::read_to_string(home.path("downloads/Mine.html")).ok()
    });
    assert_eq!(
        saved,
        home.run("build --data world --from mine", "").success()
    );
    page.click("#clear-proof", "Clear");
    assert_eq!(page.evaluate("$$('#map .badge').length"), 0);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_dungeon_is_played_by_clicking() {
    let home = home_with(
        "ferry.dungeon",
        include_str!("../../../examples/ferry.dungeon"),
    );
    let server = home.serve("");
    let page = Page::on_desktop(&server);
    page.sign_up("Ada");
    page.click("#log a", "The Last Ferry");
    for label in [
        "enter",
        "Look between the planks",
        "Look between the planks",
    ] {
        page.click("#log a", label);
    }
    page.hears("That choice belongs to an earlier page.");
    page.command("1");
    page.click("#log a", "Buy a ticket");
    page.command("1");
    page.click("#log a", "Show your ticket");
    page.hears("You have won.");
}
