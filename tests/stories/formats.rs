//! What each format holds, as far as that can be told without its real reader.

use std::collections::HashSet;
use std::process::Command;

use regex::Regex;

use crate::playing::{Folder, rooms_in};
use crate::support::{AWKWARD, GAME, HIDDEN, ROOT, example, many_states};

#[test]
fn every_format_is_the_same_each_time() {
    let folder = Folder::with_game(example("overdue"));
    for format in ["html", "wiki", "wiki-goto", "wiki-xml", "twee", "json"] {
        folder
            .run(&format!("build game.dungeon --to {format} -o out"))
            .succeeds();
        assert!(
            folder
                .run(&format!("build game.dungeon --to {format}"))
                .succeeds()
                == folder.read("out"),
            "{format}"
        );
    }
}

#[test]
fn a_large_game_splits_into_wiki_pages_that_fit_and_link_up() {
    let folder = Folder::with_game(many_states());
    folder
        .run("build game.dungeon --to wiki")
        .fails_with("name a folder");
    folder
        .run("build game.dungeon --to wiki --page Maze -o out")
        .succeeds();
    let (boxes, links) = (
        Regex::new(r#"<div id="(r\d+)""#).unwrap(),
        Regex::new(r"\[\[([^#]*)#(r\d+)\|").unwrap(),
    );
    let (mut anchors, mut targets) = (HashSet::new(), HashSet::new());
    let files = folder.files("out");
    for file in &files {
        let (title, text) = (
            file.strip_suffix(".wiki").unwrap(),
            folder.read(&format!("out/{file}")),
        );
        assert!(text.len() <= 2_097_152);
        anchors.extend(
            boxes
                .captures_iter(&text)
                .map(|found| format!("{title}#{}", &found[1])),
        );
        targets.extend(links.captures_iter(&text).map(|found| {
            format!(
                "{}#{}",
                if found[1].is_empty() {
                    title
                } else {
                    &found[1]
                },
                &found[2]
            )
        }));
    }
    assert!(files.len() > 2 && files[1] == "Maze/2.wiki");
    assert_eq!(anchors.len(), 20 * 1024);
    assert!(targets == anchors);

    folder.write(GAME, "====\nA\n");
    folder.write("out/notes", "mine");
    folder
        .run("build game.dungeon --to wiki --page Maze -o out")
        .succeeds();
    assert_eq!(folder.files("out"), ["Maze.wiki", "notes"]);
}

#[test]
fn a_few_long_rooms_among_many_short_ones_still_fit_their_pages() {
    let long = "word ".repeat(200_000);
    let source = format!("====\nN=0..19999\nA-N\n#if (N > 0 && N < 4)\n{long}\n#endif\n");
    let folder = Folder::with_game(source);
    folder.run("build game.dungeon --to wiki -o out").succeeds();
    let pages = Vec::from_iter(
        folder
            .files("out")
            .iter()
            .map(|file| folder.read(&format!("out/{file}"))),
    );
    assert!(pages.iter().all(|page| page.len() <= 2_097_152));
    assert_eq!(pages.concat().matches("<div id=").count(), 20_000);
}

#[test]
fn an_output_too_large_to_use_is_announced_first() {
    let folder = Folder::with_game(many_states());
    folder
        .run("build game.dungeon --to wiki-goto -o out --deny warnings")
        .fails_with("`--to wiki` splits a game");
    assert_eq!(folder.files(""), [GAME]);
    folder.write(GAME, format!("====\nHuge\n{}", "word ".repeat(500_000)));
    folder
        .run("build game.dungeon --to wiki")
        .fails_with("the room `Huge` takes");
}

#[test]
fn the_goto_form_has_its_templates_beside_it() {
    let folder =
        Folder::with_game("====\nA\na | b [[../B|x=1|{y}]]\n====\nB\n{{RandomChoose|a=b|c}}\n");
    folder
        .run("build game.dungeon --to wiki-goto -o out/game.wiki")
        .succeeds();
    assert_eq!(
        folder.files("out"),
        [
            "Template_Get.wiki",
            "Template_Goto.wiki",
            "Template_RandomChoose.wiki",
            "game.wiki"
        ]
    );
    let rooms = "|0=\na {{!}} b {{Goto|1|x&#61;1&#124;&#123;y&#125;}}\n|1=\n{{RandomChoose|1=a=b|2=c|count=2|salt=4}}\n";
    assert!(
        folder.read("out/game.wiki").contains(rooms),
        "{}",
        folder.read("out/game.wiki")
    );
}

#[test]
fn twee_reaches_a_name_that_harlowe_would_read_as_markup() {
    let folder = Folder::with_game("====\nBox{1}\n[[../Box{1}|\"in\"]]\n");
    let twee = folder.run("build game.dungeon --to twee").succeeds();
    assert!(twee.contains(":: Box\\{1\\}\n"), "{twee}");
    assert!(
        twee.contains(r#"(link: "\"in\"")[(go-to: "Box{1}")]"#),
        "{twee}"
    );
}

#[test]
fn a_link_that_markup_would_hide_is_shown_in_the_terminal_and_the_goto_form() {
    let folder = Folder::with_game(HIDDEN);
    let shown = folder
        .run_typing("play game.dungeon", &"1\n".repeat(5))
        .succeeds();
    for choice in [
        "[1] step inside",
        "[1] ask the clerk",
        "[1] turn the page",
        "Turn to [1].",
        "blank.\n\n[1]",
    ] {
        assert!(shown.contains(choice), "no {choice} in {shown}");
    }
    let page = folder.run("build game.dungeon --to wiki-goto").succeeds();
    for link in [
        "{{Goto|1|step inside}}[[File:",
        "\n{{Goto|3|turn the page}}\n",
        "Turn to {{Goto|4|4}}.",
        "title=\"5\"",
    ] {
        assert!(page.contains(link), "no {link} in {page}");
    }
}

#[test]
fn a_web_page_says_what_language_it_is_in() {
    let build = |line| Folder::with_game(format!("{line}\n====\nA")).run("build game.dungeon");
    assert!(build("").succeeds().contains("<html lang=\"en\">"));
    assert!(
        build("#language pt-BR")
            .succeeds()
            .contains("<html lang=\"pt-BR\">")
    );
    build("#language \"><b>").fails_with("such as `fr`");
}

#[test]
fn a_web_page_keeps_each_line_of_text_once() {
    let html = Folder::with_game(many_states())
        .run("build game.dungeon")
        .succeeds();
    assert_eq!(html.matches("and so does the description").count(), 2);
    assert!(html.len() < 20 * 1024 * 30);
}

#[test]
#[ignore = "needs Node.js and `npm ci`"]
fn extwee_reads_the_same_rooms_and_links() {
    for source in [&example("overdue"), AWKWARD, HIDDEN] {
        let folder = Folder::with_game(source);
        folder
            .run("build game.dungeon --to twee -o game.twee")
            .succeeds();
        let output = Command::new("node")
            .arg(format!("{ROOT}/tests/stories/read-twee.mjs"))
            .arg(folder.path("game.twee"))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let (start, passages): (String, Vec<(String, Vec<String>)>) =
            serde_json::from_slice(&output.stdout).unwrap();

        let rooms = rooms_in(&folder.run("build game.dungeon --to json").succeeds());
        assert_eq!((passages.len(), &start), (rooms.len(), &rooms[0].name));
        let passage_of =
            |name: &str| &passages[rooms.iter().position(|room| room.name == name).unwrap()].0;
        for (room, (name, targets)) in rooms.iter().zip(&passages) {
            assert!(
                *name == room.name || name.ends_with(&format!(" #{}", room.number)),
                "{name} is not {}",
                room.name
            );
            assert_eq!(
                Vec::from_iter(targets),
                Vec::from_iter(room.links.iter().map(|link| passage_of(&link.to)))
            );
        }
    }
}
