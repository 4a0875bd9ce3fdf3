//! The language, one construct at a time.
//!
//! A case in `cases/` is a source followed by `=>` lines: its diagnostics and, if none is an error,
//! its rooms. `UPDATE_CASES=1` rewrites those lines, for review with `git diff`.

use std::fmt::Write;
use std::fs;

use oxlair_diagnostic::{Diagnostic, Sources};
use oxlair_publish::Format;
use oxlair_story::{Contents, Limits, Purpose, Story};

use crate::playing::rooms_in;
use crate::support::{ROOT, compile, explore, published};

fn describe(diagnostic: &Diagnostic, sources: &Sources, out: &mut String) {
    let place = |span| {
        let position = sources.position(span);
        format!("{}:{}", position.line, position.column)
    };
    let severity = if diagnostic.is_error() {
        "error"
    } else {
        "warning"
    };
    writeln!(
        out,
        "=> {severity} {} {}",
        place(diagnostic.span),
        diagnostic.message
    )
    .unwrap();
    for (span, note) in &diagnostic.notes {
        writeln!(out, "=>   note {} {note}", place(*span)).unwrap();
    }
    for hint in &diagnostic.hints {
        writeln!(out, "=>   hint {hint}").unwrap();
    }
}

pub fn outcome(source: &str) -> String {
    let mut compiled = compile(source);
    let mut rooms = Vec::new();
    if let Ok(dungeon) = &mut compiled.dungeon {
        let graph = explore(dungeon, Purpose::Output);
        let (problems, _) = oxlair_story::problems(dungeon, &graph);
        compiled
            .diagnostics
            .extend(problems.into_iter().map(|problem| problem.diagnostic));
        if !compiled.diagnostics.iter().any(Diagnostic::is_error) {
            let contents = Contents::whole(dungeon, graph);
            let json = published(dungeon, &contents, &Format::Json);
            if let Some(listed) = Contents::listed(dungeon, Limits::default()) {
                assert_eq!(published(dungeon, &listed, &Format::Json), json);
            }
            rooms = rooms_in(&json);
        }
    }
    let sources = compiled
        .dungeon
        .as_ref()
        .map_or_else(|sources| sources, Story::sources);
    let mut out = String::new();
    compiled
        .diagnostics
        .iter()
        .for_each(|diagnostic| describe(diagnostic, sources, &mut out));
    for room in rooms {
        let ending = room
            .ending
            .map_or(String::new(), |ending| format!(" ({ending})"));
        let line = format!(
            "=> {}{ending}: {}",
            room.name,
            room.text.replace('\n', " ⏎ ")
        );
        writeln!(out, "{}", line.trim_end()).unwrap();
    }
    out
}

/// Each case's heading and source.
pub fn cases(file: &str) -> Vec<(&str, String)> {
    let mut cases: Vec<(&str, String)> = Vec::new();
    for line in file.lines().filter(|line| !line.starts_with("=>")) {
        match cases.last_mut() {
            Some((_, source)) if !line.starts_with("--- ") => source.extend([line, "\n"]),
            _ => cases.push((line, String::new())),
        }
    }
    cases
}

fn check(topic: &str) {
    let path = format!("{ROOT}/tests/stories/cases/{topic}.txt");
    let expected = fs::read_to_string(&path).unwrap();
    let run = |(heading, source): (&str, String)| {
        format!("{heading}\n{}\n{}", source.trim_end(), outcome(&source))
    };
    let actual: Vec<String> = cases(&expected).into_iter().map(run).collect();
    if std::env::var_os("UPDATE_CASES").is_some() {
        return fs::write(path, actual.join("\n")).unwrap();
    }
    for case in &actual {
        assert!(
            expected.contains(case),
            "{topic}.txt expects something other than:\n{case}"
        );
    }
    assert_eq!(expected, actual.join("\n"));
}

macro_rules! topics {
    ($($topic:ident),*) => {
        pub const TOPICS: &[&str] = &[$(stringify!($topic)),*];
        $(#[test]
        fn $topic() {
            check(stringify!($topic));
        })*
    };
}

topics!(
    lines,
    macros,
    states,
    rooms,
    links,
    state_expressions,
    expressions,
    builtins,
    derived_states
);
