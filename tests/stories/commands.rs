//! `new`, `build`, `check`, `map` and `play`, as an author runs them.

use std::process::Stdio;

use serde_json::json;

use crate::playing::{Folder, Process, eventually, rooms_in};
use crate::support::{GAME, example};

const DEAD_LINK: &str = "====\nA\n[[../B|on]]\n";

#[test]
fn a_new_game_is_sound_and_is_never_written_over() {
    let folder = Folder::new();
    folder.run("new game").succeeds();
    folder
        .run("check game.dungeon --deny stuck,unreached,warnings")
        .succeeds();
    folder.write(GAME, "mine");
    folder
        .run("new game")
        .fails_with("cannot create game.dungeon");
    assert_eq!(folder.read(GAME), "mine");
}

#[test]
fn the_example_is_sound() {
    let folder = Folder::with_game(example("overdue"));
    folder
        .run("check game.dungeon --deny stuck,unreached,warnings")
        .succeeds();
    let map = folder.run("map game.dungeon --to text").succeeds();
    assert!(map.lines().filter(|line| !line.starts_with(' ')).count() >= 25);
}

#[test]
fn a_failed_build_shows_the_line_and_leaves_the_old_output() {
    let folder = Folder::with_game(DEAD_LINK);
    folder.write("game.html", "old");
    folder
        .run("build game.dungeon -o game.html")
        .fails_with(" --> game.dungeon:3:6\n");
    assert_eq!(folder.read("game.html"), "old");
    assert_eq!(folder.files(""), [GAME, "game.html"]);
}

#[test]
fn a_draft_builds_with_its_dead_links_marked() {
    let folder = Folder::with_game(DEAD_LINK);
    for format in ["html", "wiki", "wiki-goto", "wiki-xml", "twee", "json"] {
        let run = folder.run(&format!(
            "build game.dungeon --allow dead-links --to {format}"
        ));
        assert!(run.errors.starts_with("warning: no room is named `B`"));
        assert!(run.succeeds().contains("on (unfinished)"), "{format}");
    }
    folder
        .run("build game.dungeon --allow dead-links --deny warnings")
        .fails_with("--deny warnings");
}

#[test]
fn the_source_is_never_the_output() {
    let folder = Folder::with_game("====\nA\n");
    folder
        .run("build game.dungeon -o ./game.dungeon")
        .fails_with("own source");
    assert_eq!(folder.read(GAME), "====\nA\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    Folder::with_game("====\nA\n")
        .run("build game.dungeon -o /dev/full")
        .fails_with("No space left");
}

#[test]
fn files_as_other_editors_save_them_give_the_same_game() {
    let clean = example("overdue");
    let build = |bytes: &[u8]| {
        Folder::with_game(bytes)
            .run("build game.dungeon --to json")
            .succeeds()
    };
    let utf16: Vec<u8> = format!("\u{FEFF}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let expected = build(clean.as_bytes());
    for variant in [
        format!("\u{FEFF}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', " \t\n"),
        clean.trim_end().into(),
    ] {
        assert!(build(variant.as_bytes()) == expected);
    }
    assert!(build(&utf16) == expected);
}

#[test]
fn unreadable_sources_get_a_clear_message() {
    for source in ["", "x", "=", "\n", "\0", "\u{FEFF}"] {
        Folder::with_game(source)
            .run("build game.dungeon")
            .fails_with("this source has no rooms");
    }
    Folder::with_game(b"====\nA\ncaf\xE9\n")
        .run("build game.dungeon")
        .fails_with("line 3, column 4 is not UTF-8");
    Folder::new()
        .run("build game.dungeon")
        .fails_with("cannot read game.dungeon");
}

#[test]
fn includes_are_relative_and_stay_inside_the_folder() {
    let folder = Folder::new();
    folder.write("secret", "====\nSecret\n");
    folder.write("game/parts/one", "====\nA\n#include ../two\n");
    folder.write("game/two", "included\n");
    let build = |line: &str| {
        folder.write("game/main", format!("#include {line}\n"));
        folder.run("build game/main --to json")
    };
    assert_eq!(rooms_in(&build("parts/one").succeeds())[0].text, "included");
    build("../secret").fails_with("outside the source's folder");
    build(&folder.path("secret").display().to_string()).fails_with("outside the source's folder");
    build("main").fails_with("including itself");
    build("absent").fails_with("game/main:1:10");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(folder.path("secret"), folder.path("game/link")).unwrap();
        build("link").fails_with("outside the source's folder");
    }
}

#[test]
fn watching_builds_again_and_survives_a_mistake() {
    let folder = Folder::with_game("====\nA\n#include part\n");
    folder.write("part", "first");
    let mut command = folder.command("build game.dungeon --to json -o out --watch");
    let mut watcher = Process(command.stderr(Stdio::piped()).spawn().unwrap());
    let mut said =
        std::io::BufRead::lines(std::io::BufReader::new(watcher.0.stderr.take().unwrap()));
    let is_built = |text: &str| {
        std::fs::read_to_string(folder.path("out")).is_ok_and(|json| json.contains(text))
    };
    eventually("the first build", || is_built("first"));
    folder.write("draft", "[[../Nowhere]]");
    std::fs::rename(folder.path("draft"), folder.path("part")).unwrap();
    assert!(said.any(|line| line.unwrap().contains("old output stands")));
    assert!(is_built("first"));
    folder.write("part", "second");
    eventually("the second build", || is_built("second"));
}

#[test]
fn the_example_is_won_in_the_terminal() {
    let folder = Folder::with_game(example("overdue"));
    let rooms = rooms_in(&folder.run("build game.dungeon --to json").succeeds());
    // Nonsense, a detour, the inventory and a restart all leave the player where they should.
    let mut typed = String::from("99\nxyzzy\n2\nb\n1\n3\nl\nr\n");
    let mut room = &rooms[0];
    for label in folder.walkthrough(GAME) {
        let index = room
            .links
            .iter()
            .position(|link| link.label == label)
            .unwrap();
        typed += &format!("{}\n", index + 1);
        room = rooms
            .iter()
            .find(|next| next.name == room.links[index].to)
            .unwrap();
    }
    let shown = folder.run_typing("play game.dungeon", &typed).succeeds();
    assert_eq!(shown.matches("That is not one of the choices").count(), 2);
    assert!(shown.contains("* [1] Push the great door") && shown.contains("You are wet through."));
    assert!(
        shown.trim_end().ends_with("*** You have won. ***\n\n>"),
        "{shown}"
    );
}

#[test]
fn the_terminal_keeps_the_caption_of_a_table() {
    let folder = Folder::with_game("====\nA\n{|\n|+ Fares\n| Horse || 2p\n|}\n");
    let shown = folder.run("play game.dungeon").succeeds();
    assert!(
        shown.contains("\n\nFares\n") && shown.contains("Horse│2p"),
        "{shown}"
    );
}

#[test]
fn a_source_cannot_send_control_codes_to_the_terminal() {
    let folder = Folder::with_game(
        "#title \x1b[2J\n====\nA\x1b\n\x1b[31m &#27;[0m &#x9b; [[../A\x1b|\x07]] [[../\x1b|x]]\n#win\n",
    );
    for command in [
        "play game.dungeon",
        "check game.dungeon",
        "map game.dungeon --to text",
    ] {
        let run = folder.run(command);
        assert!(!run.out.is_empty());
        assert!(
            !(run.out + &run.errors).contains(|c: char| c.is_control() && c != '\n'),
            "{command}"
        );
    }
}

#[test]
fn check_finds_the_planted_trap() {
    let folder = Folder::with_game(example("ferry"));
    let run = folder.run("check game.dungeon --json");
    let expected = json!({
        "complete": true, "pages": 9, "links": 12, "winnable": true,
        "walkthrough": ["Look between the planks", "Walk to the market", "Buy a ticket", "Walk to the quay", "Show your ticket"],
        "stuck": 2, "stuck_path": ["Look between the planks", "Walk to the market", "Buy a pie"],
        "unreached": [], "untried": [],
    });
    assert_eq!((run.status, run.json()), (0, expected));
    assert_eq!(folder.run("check game.dungeon --deny stuck").status, 1);
    let map = folder.run("map game.dungeon").succeeds();
    assert!(
        map.contains("class=\"room trap\"><title>Market")
            && map.contains("class=\"room win\"><title>Aboard")
    );
}

#[test]
fn check_tells_unwinnable_from_having_no_win() {
    let verdict = |source: &str| {
        let run = Folder::with_game(source).run("check game.dungeon --json");
        (run.status, run.json()["winnable"].take())
    };
    assert_eq!(verdict("====\nA\n"), (0, json!(null)));
    assert_eq!(verdict("====\nA\n====\nB\n#win\n"), (1, json!(false)));
    assert_eq!(
        verdict("====\nA\n[[../B]]\n#lose\n====\nB\n#win\n"),
        (1, json!(false))
    );
}

#[test]
fn check_lists_text_that_nobody_sees() {
    let source = "#defbegin .hint(&n)\n#if (&n == 1)\nhint\n#endif\n#defend\n\
        ====\nN=0..2\nCell-N\n.hint(0)\n.hint(1)\n#if (N == 1)\n#if (1)\nnever\n#endif\n#elseif (N == 5)\n.ERROR\n#endif\n[[../Cell-2]]\n\
        ====\nX=?\nAttic-X\n#if (1)\ndust\n#endif\n";
    let folder = Folder::with_game(source);
    assert_eq!(
        folder.run("check game.dungeon --json").json()["unreached"],
        json!(["Cell-1", "Attic", "`#if (N == 1)` in Cell-N"])
    );
    assert!(
        folder
            .run("check game.dungeon")
            .succeeds()
            .contains("game.dungeon:21: Attic")
    );
    assert_eq!(folder.run("check game.dungeon --deny unreached").status, 1);
}

#[test]
fn a_walkthrough_marks_what_needs_luck() {
    let folder = Folder::with_game("====\nA\n{{Goto|{{RandomChoose|A|B}}|Jump}}\n====\nB\n#win\n");
    assert!(
        folder
            .run("check game.dungeon")
            .succeeds()
            .contains("1. A: Jump (needs luck)")
    );
}

#[test]
fn the_ring_has_exactly_its_pages_and_links() {
    let answers = Folder::with_game(example("ring"))
        .run("check game.dungeon --json")
        .json();
    assert_eq!(
        [&answers["pages"], &answers["links"], &answers["stuck"]],
        [1_610_510, 4_685_120, 0]
    );
}

#[test]
fn a_limit_stops_the_check_and_nothing_unproved_is_claimed() {
    let folder = Folder::with_game(example("ring").replace(".ROOMS 10", ".ROOMS 100"));
    for limit in ["--max-states 5000", "--max-memory 200K"] {
        let run = folder.run(&format!("check game.dungeon --json {limit}"));
        let answers = run.json();
        assert_eq!(
            (
                run.status,
                &answers["complete"],
                &answers["winnable"],
                &answers["stuck"]
            ),
            (3, &json!(false), &json!(null), &json!(null))
        );
        assert_eq!(answers["unreached"], json!([]));
    }
    folder
        .run("build game.dungeon --max-states 5000 -o game.html")
        .fails_with("oxlair play --web");
    assert_eq!(folder.files(""), [GAME]);

    folder.write(GAME, "#var Small 0..1\n#var Clock 0..1000000\n====\nX=?\nA-X\n[[../A-.ADD(X,Clock,1)]] [[../A-.SET(X,Small,1)]]\n");
    assert!(
        folder
            .run("check game.dungeon --max-states 999")
            .out
            .contains("`Clock` multiplies the states most")
    );
}

#[test]
fn a_dash_is_standard_output_and_a_folder_is_no_file() {
    let folder = Folder::with_game("====\nA\n");
    for command in ["build game.dungeon", "map game.dungeon"] {
        let dashed = folder.run(&format!("{command} -o -")).succeeds();
        assert_eq!(dashed, folder.run(command).succeeds());
        folder
            .run(&format!("{command} -o new/"))
            .fails_with("it is a folder");
    }
    assert_eq!(folder.files(""), [GAME]);
}

#[test]
fn a_label_can_be_typed_as_it_is_shown() {
    let folder = Folder::with_game(
        "====\nA\n[[../B|* ''Take'' <b>it</b> &amp; run]]\n====\nB\n[[../C|Go north]]\n====\nC\n#win\n",
    );
    let typed = format!("x{}q\n* take it & run\nnorth\n", " ".repeat(1023));
    let shown = folder.run_typing("play game.dungeon", &typed).succeeds();
    assert!(shown.contains("You have won"), "{shown}");
}

#[test]
fn the_map_shows_a_way_that_leads_through_the_inventory() {
    let source = "#item Lamp|[[../Palace|Rub the lamp]]\n====\nX=?\nCave-X\n\
        [[../Cave-.GAIN(X,Lamp)|Take]] [[../01-Inventory-.ILIST(X)|Pockets]]\n====\nPalace\n";
    let map = Folder::with_game(source).run("map game.dungeon --to text");
    assert_eq!(
        map.succeeds(),
        "Cave (2 states) [start]\n  -> Palace\nPalace\n"
    );
}
