//! `check`, `build`, `map` and `play` on areas, from files and from worlds.

use serde_json::json;

use crate::playing::{Folder, follow_manual, http_client, rooms_in};
use crate::server::Home;
use crate::support::{ENDLESS, FORMATS, GAME, example};

const COIN: &str = "area coin\nstart @table\nobject @table from &room\n  verb toss\n    \
                    if random(2) == 1 then win(\"Heads.\") else lose(\"Tails.\") endif\n  endverb\nendobject\n";

#[test]
fn the_manual_is_right() {
    let folder = Folder::new();
    for file in ["swallowed.area", "ferry.dungeon"] {
        folder.write(&format!("examples/{file}"), example(file));
    }
    follow_manual(&folder, include_str!("../../docs/adventures.md"));
}

#[test]
fn a_smaller_ring_has_the_pages_and_links_of_its_formula() {
    let things = ["candle", "drum", "egg"]
        .map(|it| format!("object @{it} from &thing in @room0\nendobject\n"));
    let ring = things
        .iter()
        .fold(example("ring.area"), |ring, it| ring.replace(it, ""));
    let proof = Folder::with_area(ring).run("check game.area --json").json();
    // Each page has two exits, and each of the two things is at hand in 2 of its 11 places.
    let pages = 10 * 11 * 11;
    assert_eq!(
        json!([proof["pages"], proof["links"]]),
        json!([pages, 2 * pages + pages * 2 * 2 / 11])
    );
}

#[test]
fn random_outcomes_share_a_label_and_say_what_happened() {
    let rooms = Folder::with_area(COIN)
        .run("build game.area --to json")
        .json()["rooms"]
        .take();
    let link = |it: &serde_json::Value| json!([it["label"], it["says"], it["chance"]]);
    let links = Vec::from_iter(rooms[0]["links"].as_array().unwrap().iter().map(link));
    assert_eq!(
        json!(links),
        json!([["toss", "Heads.", true], ["toss", "Tails.", true]])
    );
    assert_eq!(
        json!([rooms[1]["ending"], rooms[2]["ending"]]),
        json!(["win", "lose"])
    );
}

#[test]
fn every_format_has_the_sayings_and_the_same_bytes_however_the_file_was_saved() {
    let windows = format!("\u{feff}{}", COIN.replace('\n', " \r\n"));
    let folders = [COIN, &windows].map(Folder::with_area);
    for format in FORMATS {
        let command = format!("build game.area --to {format}");
        let [first, second] = folders.each_ref().map(|it| it.run(&command).succeeds());
        assert!(first.contains("Heads.") && first == second, "{format}");
    }
}

#[test]
fn what_is_untried_or_endless_gives_status_3() {
    let folder = Folder::with_area(COIN.replace("verb toss", "verb toss text"));
    let run = folder.run("check game.area --json");
    let answers = ["complete", "winnable", "stuck", "unreached"].map(|it| run.json()[it].take());
    assert_eq!(
        json!([run.status, answers]),
        json!([3, [false, null, null, []]])
    );
    assert_eq!(run.json()["untried"].as_array().unwrap().len(), 1);
    assert_eq!(folder.run("map game.area").status, 3);
    assert!(
        folder
            .run("build game.area")
            .errors
            .contains("built without `toss`")
    );
    folder
        .run("build game.area --deny warnings")
        .fails_with("built without `toss`");

    let folder = Folder::with_area(ENDLESS);
    for limit in ["--max-states 50", "--max-memory 200K"] {
        let run = folder.run(&format!("check game.area {limit}"));
        assert!(
            run.status == 3 && run.out.contains("`tower.steps` multiplies"),
            "{}",
            run.out
        );
    }
    folder
        .run("build game.area --max-states 50")
        .fails_with("`tower.steps` multiplies");
}

#[test]
fn costly_pages_stop_at_the_default_quota_even_under_a_memory_cap() {
    // Telling is the quickest way to be charged for many steps.
    let shout = "+= 1\n    for line in 1..14\n      tell(repeat(\"x\", 50000))\n    endfor";
    let folder = Folder::with_area(ENDLESS.replace("+= 1", shout));
    let script = "ulimit -v 2000000 && exec \"$0\" check game.area";
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_oxlair")])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(output.status.code(), Some(3), "{errors}");
    assert!(errors.contains("a quota of work"), "{errors}");
    assert!(out.contains("`tower.steps` multiplies"), "{out}");
}

#[test]
fn a_race_shows_in_the_status_of_check_and_map() {
    let area = "start @cell\nobject @cell from &room\n  after 10 blast()\n  verb brew\n    \
        if !pending($this, \"boil\") then after(7, $this:boil()) endif\n  endverb\n  \
        function blast()\n    lose(\"Bang.\")\n  endfunction\n  \
        function boil()\n    win(\"Tea.\")\n  endfunction\nendobject\n";
    let folder = Folder::with_area(area);
    let run = folder.run("check game.area --json --deny stuck");
    assert_eq!(
        json!([run.status, run.json()["stuck_if_slow"]]),
        json!([1, true])
    );
    // The blast now wins, but only while the kettle is on.
    let late = "if pending($this, \"boil\") then win(\"Tea.\") endif";
    let area = area.replace("win(\"Tea.\")", "lose(\"Dry.\")");
    folder.write(GAME, area.replace("lose(\"Bang.\")", late));
    for command in ["check game.area", "map game.area"] {
        assert_eq!(folder.run(command).status, 3, "{command}");
    }
}

#[test]
fn the_village_leaves_nothing_untried() {
    let home = Home::with_files(&[]);
    let run = home.run(
        "check --data world --from village --json --max-states 300",
        "",
    );
    assert!(run.stdout.contains("\"untried\":[]"), "{}", run.stdout);
}

#[test]
fn mistakes_are_explained() {
    let folder = Folder::with_area(COIN.replace("start @table\n", ""));
    folder.write("empty.area", "");
    folder.write("game.dungeon", example("ferry.dungeon"));
    folder.write("broken.area", COIN.replace("random", "rnadom"));
    for (arguments, message) in [
        (GAME, "does not say where a game begins"),
        ("game.area --from attic", "There is no room \"attic\""),
        ("game.area --from #1", "A game cannot start in wizard"),
        (
            "game.area --from table --minimal",
            "there is no class `&room`",
        ),
        ("game.area game.dungeon", "game.dungeon is not one"),
        ("game.dungeon --from table", "are for areas"),
        ("empty.area", "this file is empty"),
        ("broken.area", "broken.area:5:8"),
        ("missing.area", "cannot read missing.area"),
        ("--data nowhere --from table", "nowhere"),
    ] {
        folder
            .run(&format!("check {arguments}"))
            .fails_with(message);
    }
    folder.run("check game.area --from table").succeeds();
}

#[test]
fn a_world_is_read_while_it_is_served_and_is_left_as_it_was() {
    let home = Home::with_files(&[(GAME, COIN)]);
    let server = home.serve("");
    let mut wizard = server.wizard();
    wizard.ask(".move me to @coin::table");
    wizard.ask(".create thing live toad");
    wizard.ask("drop toad");
    let run = |command: &str| home.run(&format!("{command} --data world --from coin"), "1\n");
    assert!(run("check --json").success().contains("\"pages\":6,"));
    let rooms = rooms_in(&run("build --to json").success());
    assert!(rooms[0].text.contains("take live toad") && !rooms[0].text.contains("wizard"));
    assert!(
        run("map --to text")
            .success()
            .contains("[start] [win] [lose]")
    );
    assert!(run("play").success().contains("*** You have"));
    run("build -o world/world.db").fails_with("own source");
    wizard.expect(".find Traveller", "0 objects found");
    wizard.expect("take toad", "You take");
}

#[test]
fn an_address_outlives_the_server_that_gave_it() {
    let folder = Folder::with_area(
        ENDLESS.replace("$this.steps += 1", "$this.steps = min($this.steps + 1, 9)"),
    );
    let fetch = |address: String| {
        let mut response = http_client().get(address).call().unwrap();
        (
            response.status().as_u16(),
            response.body_mut().read_to_string().unwrap(),
        )
    };
    let (server, site) = folder.serve(GAME);
    let path = (0..3).fold("/".to_owned(), |path, _| {
        let page = fetch(format!("{site}{path}")).1;
        let (_, link) = page.split_once("data-link=\"\" href=\"").unwrap();
        link.split('"').next().unwrap().to_owned()
    });
    drop(server);
    let (_server, site) = folder.serve(GAME);
    assert!(
        fetch(format!("{site}{path}"))
            .1
            .contains("<dt>tower.steps</dt><dd>3</dd>")
    );
    assert_eq!(fetch(format!("{site}{path}1")).0, 404);
}
