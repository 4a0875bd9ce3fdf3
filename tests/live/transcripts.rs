//! The project's transcripts and the examples in its manual, and `oxlair test` itself.

use crate::server::{Home, Outcome};

fn run_all(options: &str) {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs")).unwrap();
    let pages = pages.map(|entry| entry.unwrap().path());
    let pages = pages.chain([root.join("README.md")]);
    let pages =
        pages.filter(|path| path.is_file() && path.extension().is_some_and(|it| it == "md"));
    let mut command = Home::empty().command(&format!("test tests/transcripts {options}"));
    let output = command.current_dir(root).args(pages).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn every_transcript_and_example_passes() {
    run_all("");
}

#[test]
fn every_transcript_and_example_passes_when_reloaded() {
    run_all("--reload");
}

const PRELUDE: &str = "@world minimal\n@player Ada\n--- talk ---\n";

fn home_with(case: &str) -> Home {
    let home = Home::empty();
    home.write("a.transcript", format!("{PRELUDE}{case}"));
    home
}

#[test]
fn a_wrong_missing_or_extra_line_fails_at_its_command() {
    for replies in [
        "ada: You say, \"no\"\nwizard: Ada says, ...",
        "ada: You say, \"hi\"",
        "ada: You say, \"hi\"\nwizard: Ada says, ...\nwizard: ...",
        "wizard: You say, \"hi\"\nada: Ada says, ...",
    ] {
        let home = home_with(&format!("ada> say hi\n{replies}"));
        home.run("test a.transcript", "")
            .fails_with("a.transcript:4: in `talk`");
    }
}

#[test]
fn mistakes_in_a_transcript_are_located() {
    for (case, complaint) in [
        ("ada>> .nonsense", ":4: in `talk`: set-up failed"),
        ("bob> say hi", "nobody is called bob"),
        ("@disconnect ada\nwizard: ...\nada> say hi", "not connected"),
        ("@wiat 3", "did you mean `@wait`?"),
        ("@wait soon", "usage: @wait SECONDS"),
        ("@set limits.stpes=3", "did you mean `steps`?"),
        ("ada: Hello.", "a reply must follow a command"),
        ("  .end", "must follow a typed one"),
        ("say hi", ":4: expected"),
        ("ada>> say 1\rada> say 2", "CR alone"),
    ] {
        home_with(case)
            .run("test a.transcript", "")
            .fails_with(complaint);
    }
    let home = Home::empty();
    home.write("empty.transcript", "");
    home.run("test empty.transcript", "")
        .fails_with("nothing to run");
}

#[test]
fn updating_rewrites_only_what_is_wrong() {
    let home = home_with("ada> say hi\nwizard: Ada says, ...\nada: old\n\n// Kept.\nada> :nods");
    home.run("test --update a.transcript", "").success();
    let expected = "ada> say hi\nada: You say, \"hi\"\nwizard: Ada says, ...\n\n// Kept.\n\
                    ada> :nods\nada: Ada nods\nwizard: Ada nods\n";
    let sorted = |text: &str| {
        let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
        lines[4..6].sort();
        lines[9..].sort();
        lines
    };
    let updated = String::from_utf8(home.read("a.transcript")).unwrap();
    assert_eq!(sorted(&updated), sorted(&format!("{PRELUDE}{expected}")));
    assert_eq!(
        home.run("test a.transcript", "").success(),
        "1 passed, 0 failed\n"
    );
}

#[test]
fn only_the_transcript_blocks_of_a_page_are_run() {
    let home = Home::empty();
    let page = "Prose.\n```text\nnot: run\n```\n```transcript\n@world minimal\n```\nMore.\n\
                ```transcript\nwizard> say hi\nwizard: You say, \"hi\"\n```\n";
    home.write(
        "page.md",
        format!("\u{FEFF}{}", page.replace('\n', " \r\n")),
    );
    home.run("test page.md", "").success();
    home.write("page.md", page.replace("say hi", "say no"));
    home.run("test page.md", "").fails_with("page.md:10:");
}

#[test]
fn updating_on_a_full_disk_leaves_the_transcript_as_it_was() {
    let home = home_with(&format!("{}ada> say hi", "// Kept.\n".repeat(500)));
    let before = home.read("a.transcript");
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" test --update a.transcript";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_oxlair")]);
    Outcome::from(shell.current_dir(home.path("")).output().unwrap()).fails_with("cannot write");
    assert!(home.read("a.transcript") == before);
}

#[test]
fn accents_match_however_they_are_encoded_and_unseen_differences_are_spelt_out() {
    let case = "@player Zoë\nzoe\u{308}> .eval 1\nZoë: ...\nada> say é\nada: You say, \"e\u{301}\"\n\
                zoe\u{308}: ...\nwizard: ...";
    home_with(case).run("test a.transcript", "").success();
    let outcome =
        home_with("ada> say a b\nada: You say, \"a\u{a0}b\"").run("test a.transcript", "");
    outcome.fails_with(r#"- ada: You say, "a\u{a0}b""#);
}
