//! Sources that are too deep, too large or just scrambled get an error, never a crash.

use oxlair_diagnostic::Style;
use oxlair_publish::{Format, Live, Terminal, wikitext_to_html};
use oxlair_story::{Contents, Places, Proof, Purpose, Story};
use proptest::prelude::*;

use crate::cases::{TOPICS, cases};
use crate::playing::Folder;
use crate::random_game::seeded;
use crate::support::{AWKWARD, ROOT, compile, dungeon, explore, published};

#[test]
fn each_limit_gives_a_located_error() {
    let deep =
        |open: &str, close: &str| format!("{}1{}", open.repeat(20_000), close.repeat(20_000));
    let doubling = |depth| {
        (0..depth)
            .map(|n| format!("#define .m{n} .m{0} .m{0}\n", n + 1))
            .collect::<String>()
    };
    let numbered = |before: &str, after: &str, count| {
        String::from_iter((0..count).map(|n| format!("{before}{n}{after}")))
    };
    let variables = (1..60)
        .map(|n| format!("; V{n}=.EXPR(V{0} + V{0})", n - 1))
        .collect::<String>();
    for (source, message) in [
        (
            format!("====\nA\n#if {}\n#endif", deep("(", ")")),
            "nest more than 100 deep",
        ),
        (
            format!("====\nA\n#if ({})\n#endif", deep("!", "")),
            "nest more than 100 deep",
        ),
        (
            format!("====\nA\n.EXPR({})", deep("[", "]")),
            "nest more than 100 deep",
        ),
        (
            format!("====\nA\n{}", deep(".RINDEX(", ")")),
            "nest more than 100 deep",
        ),
        (
            format!("====\nA\n{}", deep("{{RandomChoose|", "}}")),
            "nest more than 100 deep",
        ),
        (
            format!("====\nA\n{{{{Goto|{}}}}}", deep("{{RandomChoose|", "}}")),
            "nest more than 100 deep",
        ),
        (
            format!("#define .f(&a) &a\n====\nA\n{}", deep(".f(", ")")),
            "nest more than 100 deep",
        ),
        (
            format!("====\nA\n.EXPR({})", deep("1 + ", "")),
            "more than 1000 operators",
        ),
        (
            format!("====\nV0=1,2{variables}\nA-V0\nV59"),
            "more than 1000 operators",
        ),
        (
            format!(
                "{}#define .m40 {}\n====\nA\n.m0",
                doubling(40),
                "x".repeat(9999)
            ),
            "expands past the limit",
        ),
        (
            "====\nN=0..9223372036854775807\nA-N".into(),
            "longer than the limit",
        ),
        (
            "====\nA\n.PERM(1,99999999999,0)".into(),
            "a permutation has 1 to 10,000,000 members",
        ),
        (
            format!("====\nA\n[[../A|{}]]", "{{RandomChoose|a|b}}".repeat(40)),
            "more than 1000 alternatives",
        ),
        (format!("====\n{}", "A".repeat(1001)), "at most 1000 bytes"),
        (
            format!(
                "{}#defbegin .room(&n)\n====\nR&n\n{}#defend\n{}",
                numbered("====\nF", "\n", 100),
                "#if (1)\n#endif\n".repeat(10_000),
                numbered(".room(", ")\n", 10_001)
            ),
            "more than 100,000,000 branches",
        ),
    ] {
        let run = Folder::with_game(&source).run("build game.dungeon");
        assert!(
            run.errors.contains("--> game.dungeon:"),
            "{message}: {}",
            run.errors
        );
        run.fails_with(message);
    }
}

#[test]
fn the_last_value_under_each_limit_works() {
    let nested =
        |open: &str, close: &str, depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
    let choices = |count| format!("{{{{RandomChoose{}}}}}", "|a".repeat(count));
    let rooms: [(usize, &dyn Fn(usize) -> String); 6] = [
        (100, &|depth| {
            format!("A\n#define .f(&a) &a\n{}", nested(".f(", ")", depth))
        }),
        (100, &|depth| {
            format!("A\n{}", nested("{{RandomChoose|", "}}", depth))
        }),
        (99, &|depth| {
            format!("A\n#if {}\n#endif", nested("(", ")", depth))
        }),
        (1000, &|operators| {
            format!("A\n#if ({})\n#endif", nested("1 + ", "", operators))
        }),
        (1000, &|count| format!("A\n[[../A|{}]]", choices(count))),
        (1000, &|bytes| "A".repeat(bytes)),
    ];
    for (limit, room) in rooms {
        let status = |size| {
            Folder::with_game(format!("====\n{}", room(size)))
                .run("build game.dungeon")
                .status
        };
        assert_eq!([limit, limit + 1].map(status), [0, 1], "{}", room(2));
    }
}

#[test]
fn long_chains_that_need_no_recursion_have_no_limit() {
    let conditionals = format!(
        "====\nA\n{}deep\n{}",
        "#if (1)\n".repeat(20_000),
        "#endif\n".repeat(20_000)
    );
    let bases: String = (0..20_000)
        .map(|n| format!("#state(%S{n},%S{})\n#stateend\n", n + 1))
        .collect();
    let stars: String = (0..5_000)
        .map(|n| format!("====\nN=[* + *]\nR{n}-N\ndeep\n"))
        .collect();
    for source in [
        conditionals,
        format!("{bases}#state(%S20000)\nh:deep\n#stateend\n====\nA"),
        format!("====\nN=1,2\nA-N\n{stars}"),
    ] {
        assert!(
            Folder::with_game(source)
                .run("build game.dungeon --to json")
                .succeeds()
                .contains("deep")
        );
    }
}

#[test]
fn every_phase_stops_with_an_error_when_memory_is_short() {
    let many = |line: &dyn Fn(usize) -> String| String::from_iter((0..20_000).map(line));
    for source in [
        many(&|n| format!("#define .m{n}\n")),
        format!("#define .m\n====\nA\n{}", ".m".repeat(20_000)),
        many(&|n| format!("====\nR{n}\n")),
        format!(
            "#state(%S)\n{}#stateend\n====\nA",
            many(&|n| format!("+a:T{n}\n"))
        ),
        format!("====\nA\n{}", "#win\n".repeat(20_000)),
        format!("====\nA\n{}", "[[../A]]".repeat(20_000)),
        "====\nN=1..20000\nA-N".into(),
    ] {
        let mut no_files = |_: &str| Err(String::new());
        let compiled = oxlair_dungeon::compile(
            "game",
            source,
            "game",
            &mut no_files,
            &mut |_, _| {},
            || true,
        );
        let messages = Vec::from_iter(compiled.diagnostics.iter().map(|error| &*error.message));
        assert_eq!(
            messages,
            ["there is not enough memory to compile the source this far"]
        );
        assert!(compiled.dungeon.is_err());
    }
}

#[test]
fn repeats_of_one_error_that_hide_others_say_so() {
    let mut source = String::from("#defbegin .room(&n)\n====\nR-&n\n#if (1)\n#defend\n");
    source.extend((0..300).map(|n| format!(".room({})\n", n % 150)));
    let outcome = crate::cases::outcome(&source);
    assert!(outcome.contains("there may be more"), "{outcome}");
}

#[test]
fn unreached_rooms_past_the_limit_are_counted() {
    let story = &mut dungeon("====\nN=0..100005\nA-N");
    let graph = explore(story, Purpose::Proof);
    let proof = Proof::of(story, &graph);
    let report = proof.report(story.sources());
    assert!(report.ends_with("and 99,955 more, which --json lists in part\n"));
    let last = Vec::from_iter(proof.unreached[99_999..].iter().map(|text| &*text.what));
    assert_eq!(last, ["A-100000", "5 more from here on, too many to name"]);
}

/// Each would take minutes if anything searched ahead from every opening.
#[test]
fn endless_openings_render_as_text() {
    for opening in [
        "{{a|",
        "[[a|",
        "[http://a ",
        "<b ",
        "<nowiki>",
        "<!--",
        "'''",
        "&#",
        "<div>",
        "{|\n",
        "*",
        "http:",
    ] {
        let html = wikitext_to_html(&format!("{}\nend", opening.repeat(50_000)));
        assert!(html.contains("end"), "{opening}");
    }
}

/// Puts a source through everything that a command could do with it.
fn exercise(source: &str) {
    let compiled = compile(source);
    let sources = compiled
        .dungeon
        .as_ref()
        .map_or_else(|sources| sources, Story::sources);
    for diagnostic in &compiled.diagnostics {
        assert!(
            diagnostic
                .render(sources, Style::Plain)
                .contains("game.dungeon")
        );
    }
    let Ok(mut dungeon) = compiled.dungeon else {
        return assert!(
            compiled
                .diagnostics
                .iter()
                .any(|diagnostic| diagnostic.is_error())
        );
    };
    let story = &mut dungeon;
    let graph = explore(story, Purpose::Proof);
    Proof::of(story, &graph).report(story.sources());
    oxlair_publish::map_svg("", &Places::of(story, &graph), &mut |_| Ok(())).unwrap();
    for problem in oxlair_story::problems(story, &graph).0 {
        problem.diagnostic.render(story.sources(), Style::Plain);
    }
    let start = story.start();
    Terminal::new(Some(1)).show(story, &start, 40);
    assert!(Live::default().page(story, "/").is_ok());
    let graph = explore(story, Purpose::Output);
    if graph.stop().is_none() {
        let contents = Contents::minimal(story, graph);
        let title = || "Game".parse().unwrap();
        assert_eq!(
            published(story, &contents, &Format::Html)
                .matches("<script")
                .count(),
            2
        );
        for format in [
            Format::Wiki(title()),
            Format::WikiGoto,
            Format::WikiXml(title()),
            Format::Twee,
        ] {
            assert!(!published(story, &contents, &format).is_empty());
        }
        serde_json::from_str::<serde_json::Value>(&published(story, &contents, &Format::Json))
            .unwrap();
    }
}

fn samples() -> Vec<String> {
    let read =
        |topic| std::fs::read_to_string(format!("{ROOT}/tests/stories/cases/{topic}.txt")).unwrap();
    let sources = |file: String| Vec::from_iter(cases(&file).into_iter().map(|(_, source)| source));
    TOPICS
        .iter()
        .map(read)
        .flat_map(sources)
        .chain([AWKWARD.to_owned()])
        .collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn spliced_sources_never_panic(
        source in prop::sample::select(samples()),
        donor in prop::sample::select(samples()),
        splices in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index, u8, u8)>(), 0..4),
    ) {
        let (mut source, donor): (Vec<char>, Vec<char>) = (source.chars().collect(), donor.chars().collect());
        for (at, from, cut, pasted) in splices {
            let at = at.index(source.len() + 1);
            let pasted = donor.iter().skip(from.index(donor.len())).take(usize::from(pasted % 24));
            source.splice(at..source.len().min(at + usize::from(cut % 4)), pasted.copied());
        }
        exercise(&String::from_iter(source));
    }
}
