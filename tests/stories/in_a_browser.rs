//! The web page, from disk and from `play --web`, in Chromium.

use std::collections::HashSet;

use crate::playing::{Browser, Folder, eventually};
use crate::support::{AWKWARD, GAME, HIDDEN, example};

fn build(folder: &Folder) -> String {
    folder.run("build game.dungeon -o game.html").succeeds();
    format!("file://{}", folder.path("game.html").display())
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_example_is_won_from_disk_and_from_the_server() {
    let (folder, browser) = (Folder::with_game(example("overdue")), Browser::start());
    let (_server, site) = folder.serve(GAME);
    for address in [build(&folder), site] {
        browser.open(&address);
        browser.win_the_example(&folder.walkthrough(GAME));
        assert!(
            browser
                .evaluate("document.body.innerText", "")
                .to_string()
                .contains("You have won.")
        );
        browser.click("Start again");
        browser.shows("It is ten to midnight");
        browser.press('1');
        browser.shows("You are making a puddle");
        assert_eq!(
            browser.evaluate("document.activeElement === room", ""),
            true
        );
        browser.click("Go through your pockets");
        browser.shows("A letter bordered in black");
        browser.click("Back");
        browser.shows("You are making a puddle");
        browser.click("Restart");
        browser.shows("It is ten to midnight");
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn awkward_text_stays_text() {
    let (folder, browser) = (Folder::with_game(AWKWARD), Browser::start());
    let (_server, site) = folder.serve(GAME);
    for address in [build(&folder), site] {
        browser.open(&address);
        assert_eq!(
            browser.evaluate("document.title", ""),
            ":: </title><script>window.ran = 1</script> & \"co\""
        );
        assert_eq!(
            browser.evaluate("room.querySelector('span').getAttribute('style')", ""),
            "color:red"
        );
        browser.cross_the_awkward_game();
        browser.reload();
        browser.shows("is still here.");
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_bookmark_keeps_its_meaning_or_says_that_it_cannot() {
    let state = |name: &str| format!("#state(%{name})\n#stateend\n");
    let rooms = "====\nGate\n[[../Yard-%Wet|Go]]\n====\nX=[%all()]\nYard-X\n#if (X == %Wet)\nSoaked.\n#endif\n";
    let (folder, browser) = (
        Folder::with_game(state("Dry") + &state("Wet") + rooms),
        Browser::start(),
    );
    browser.open(&build(&folder));
    browser.click("Go");
    let bookmark = browser.address();
    for (states, expected) in [("", "Soaked."), (&*state("New"), "out of date")] {
        folder.write(
            GAME,
            format!(
                "{states}{}{}====\nInserted\n{rooms}",
                state("Dry"),
                state("Wet")
            ),
        );
        build(&folder);
        browser.open("about:blank");
        browser.open(&bookmark);
        browser.shows(expected);
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_random_choice_is_made_on_each_visit() {
    let (folder, browser) = (
        Folder::with_game("====\nA\n{{RandomChoose|heads|''tails''}} [[../A|toss]]\n"),
        Browser::start(),
    );
    browser.open(&build(&folder));
    let mut seen = HashSet::new();
    eventually("both sides have come up", || {
        browser.click("toss");
        seen.insert(browser.text());
        seen.len() == 2
    });
    assert_eq!(
        seen,
        HashSet::from(["heads toss".into(), "tails toss".into()])
    );
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_served_page_reloads_when_the_source_is_saved() {
    let (folder, browser) = (Folder::with_game("====\nA\nbefore\n"), Browser::start());
    let (_server, site) = folder.serve(GAME);
    browser.open(&site);
    browser.shows("before");
    folder.write(GAME, "====\nA\nafter\n");
    browser.shows("after");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn every_link_that_a_proof_counts_can_be_clicked() {
    let (folder, browser) = (Folder::with_game(HIDDEN), Browser::start());
    browser.open(&build(&folder));
    browser.follow_the_hidden_links(["4", "5"]);
    let (_server, site) = folder.serve(GAME);
    browser.open(&site);
    browser.follow_the_hidden_links(["Signpost", "Home"]);
}
