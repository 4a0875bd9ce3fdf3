//! The example area, won in every form by the one walkthrough that its proof gives.

use std::sync::LazyLock;

use crate::playing::{Browser, Folder, Wiki};
use crate::server::Home;
use crate::support::{GAME, example};

const FIRST_ROOM: &str = "You had been fishing for mackerel";
const LAST_WORDS: &str = "The sneeze is heard in Reykjavik.";
const LAST_ROOM: &str = "The umbrella opens.";

fn folder() -> Folder {
    Folder::with_area(example("swallowed.area"))
}

static REPORT: LazyLock<String> = LazyLock::new(|| {
    folder()
        .run("check game.area --deny stuck,unreached")
        .succeeds()
});

/// Each room, and what to do there.
fn walkthrough() -> impl Iterator<Item = (&'static str, &'static str)> {
    let steps = REPORT.lines().filter(|line| line.starts_with(' '));
    steps.map(|step| step.split_once(". ").unwrap().1.split_once(": ").unwrap())
}

#[test]
fn it_is_sound() {
    assert!(REPORT.contains("Nobody can get stuck"), "{}", *REPORT);
}

#[test]
fn it_is_won_over_telnet_by_one_player_after_another() {
    let home = Home::with_files(&[]);
    home.console(".newplayer Wright password\n.set wright.builder");
    home.write(GAME, example("swallowed.area"));
    home.run("load game.area --as Wright", "").success();
    let server = home.serve("--unthrottled --set players.start_room=@swallowed::tongue");
    for name in ["Jonah", "Geppetto"] {
        let mut player = server.create(name);
        let last = walkthrough()
            .map(|(_, step)| player.ask(step))
            .last()
            .unwrap();
        assert!(
            last.contains(LAST_WORDS) && last.contains(LAST_ROOM),
            "{last}"
        );
    }
}

#[test]
fn dawdling_loses_it_in_the_terminal() {
    let typed = "go south\ngo down\ngo south\nwait\nwait\n";
    let shown = folder().run_typing("play game.area", typed).succeeds();
    let order = [
        "It is too dark to see.",
        "now shorts",
        "The tide comes in.",
        "You have lost.",
    ];
    let places = order.map(|words| {
        shown
            .find(words)
            .unwrap_or_else(|| panic!("{words}: {shown}"))
    });
    assert!(places.is_sorted(), "{shown}");
}

fn win_by_clicking(browser: &Browser) {
    browser.shows(FIRST_ROOM);
    for (room, step) in walkthrough() {
        browser.shows(room);
        browser.click(step);
    }
    browser.shows(LAST_ROOM);
    let shown = "(document.querySelector('#says')?.innerText ?? '') + room.innerText";
    assert!(
        browser
            .evaluate(shown, "")
            .as_str()
            .unwrap()
            .contains(LAST_WORDS)
    );
    browser.back();
    browser.shows("A puckered skylight");
    browser.forward();
    browser.reload();
    browser.shows(LAST_ROOM);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn it_is_won_in_its_html_file_and_on_demand() {
    let (folder, browser) = (folder(), Browser::start());
    folder.run("build game.area -o game.html").succeeds();
    browser.open(&format!("file://{}", folder.path("game.html").display()));
    win_by_clicking(&browser);
    let (_server, address) = folder.serve(GAME);
    browser.open(&address);
    win_by_clicking(&browser);
}

#[test]
#[ignore = "needs MediaWiki, PHP, Chromium and chromedriver"]
fn it_is_won_on_a_wiki() {
    let (folder, wiki, browser) = (folder(), Wiki::start(), Browser::start());
    folder
        .run("build game.area --to wiki --page Swallowed -o out/")
        .succeeds();
    wiki.paste(&folder, "out");
    browser.open(&wiki.address("Swallowed"));
    win_by_clicking(&browser);
}
