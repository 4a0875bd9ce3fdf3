//! Rooms that are written alike are parsed once. Nobody may be able to tell.

use std::fmt::Write;

use oxlair_story::{Proof, Purpose, Story, Text};
use proptest::prelude::*;
use proptest::sample::select;

use crate::cases::outcome;
use crate::random_game::seeded;
use crate::support::{compile, dungeon, explore};

/// The first hundred rooms of a source are always parsed in full.
const FIRST_ROOMS: usize = 100;
const ROOMS: usize = 12;
const PREAMBLE: &str = "#state(%S)\n#stateend\n#state(%S1)\n+a:1|\n+:Key|* A key\n#stateend\n#attribute win\n\
    #var V 0..99\n#define .item1 first\n#define .item second\n#define .glued(&x) &x\n#define .stray _0_\n\
    #define .alias .glued\n#define .exit(&to,&way) * [[../R-&to|Go &way]]\n#define .again\n";

/// Places for an argument, in some of which it is more than a value.
#[rustfmt::skip]
const LINES: &[&str] = &[
    "Plain &a and &b.", "word&a &amp; &ab", "&a&b", "&a", "&a\n\n&b", "[[../R-&n|&a]]", "[[../R-0|to &b]]", "[[../R-&a]]",
    "[[../R-0|&a\n&b]]", "[[../R-&n-X]]", "[[../R-&n-.GAIN(X,&a)]]", "X and BOX&a, X&b", ".exit(&n,&a)", ".alias(&b)",
    "#if (&a == 1)\none\n#elseif (&b)\ntwo\n#endif", "#if (&n % 3 == 0)\n#win\n#endif", "#if (&a == [1,Goto])\nin\n#endif",
    "#if (&a == &b)\nsame\n#else\n#if (&n > 6)\nlate\n#endif\n#endif", "#if (%S1 == [%with(&a)])\nhas\n#endif",
    "#if (&a == %S)\n.ERROR(at &b)\n#endif", "#if (&n == 7)\n.ERROR(at &b)\n#endif", "#if (0)\nnever &a\n#endif",
    ".EXPR(&a)", ".EXPR(&n * 2 - &b)", ".EXPR(1&n)", ".EXPR([1&n])", ".EXPR(9 / &a)", ".EXPR([*]) .EXPR([&n])", ".EXPR([*])",
    ".EXPR([2,3])", ".PERM(&n,30,&n)", ".PERM(1,&n + 1,0)", ".RINDEX(R-&n)", "&a .RINDEX(R-0)", ".EXPR(.RINDEX(R-&n))",
    ".ILIST(&a)", ".GAIN(0,&a)", ".SET(0,V,&n)", ".GET(0,&a)", "{{Goto|&n|on}}", "{{Goto|.RINDEX(R-&n)|&a}}",
    "{{&a|R-0|on}}", "{{RandomChoose|&a|[[../R-&n]]}}", "[[../R-{{RandomChoose|0|&n}}|&b]]", "<&a>[[../R-0]]</&a>",
    "<b>&a</b> <!-- &b> [[../No]] -->", "{| &a\n|&b [[../R-0]]\n|}", "#&a", "# &a", "#title &a", "#item &a|x", ".item&a",
    "%S&a", ".&a", ".glued(&a)x", ".glued(&a)", ".stray", "====\nSecond-&n", "====\nN=1,2\nThird-&n-N\n&a", "[[&a/R-0]]",
    "[[&a:x|[[../R-0]]]]", "&a\n// &b\nmore (&b)",
];
#[rustfmt::skip]
const ARGUMENTS: &[&str] = &[
    "0", "1", "2", "Key", "Hall", "A dark hall.", "07", "-1", "99999999999999999999", "3-1", "Goto", "nowiki", "win", "é",
    "..", ".item1", "%S1", "", "V", "X", "File", "--", "a + 1", "one (two, three)", "1&#44;2", ".glued(5)", "''so'' N", "ear",
];
#[rustfmt::skip]
const HEADS: &[&str] = &[
    "R-&n", "X=%S,%S1\nR-&n-X", "X=?\nR-&n-X", "&a", "&a &n", "R&n", "R&n=1", "N=&n\nR-N", "N=[*]\nR-&n-N", "\n#title T\nR-&n",
];
#[rustfmt::skip]
const ENDINGS: &[&str] = &["", "\n", "// &n\n", "More about &a.\n", ".exit(0,&b)\n", "* [[../R-&n|&b]]\n", "#lose\n", ".room(1&n0,\n&a,&b)\n"];

#[derive(Clone, Copy, Debug)]
enum Style {
    Macro,
    MacroInAMacro,
    MacroWithoutASigil,
    ByHand,
}

#[derive(Debug)]
struct Game {
    style: Style,
    room: String,
    ending: &'static str,
    arguments: Vec<(&'static str, &'static str)>,
}

impl Game {
    /// `between` comes before each room.
    fn source(&self, between: &str) -> String {
        let mut source = format!(
            "{PREAMBLE}#defbegin .room(&n,&a,&b)\n{}\n#defend\n",
            self.room
        );
        source += match self.style {
            Style::MacroWithoutASigil => "#define room(n,a,b) .room(n,a,b)\n#define ear eye\n",
            _ => "#define .outer(&b,&n,&a) .room(&n,&a,&b)\n",
        };
        source +=
            "====\nStart\n[[../R-0]] [[../R-5]] [[../R-7]] [[../R-9-0]] [[../R-10-1]] .EXPR([4])\n";
        (1..FIRST_ROOMS).for_each(|n| writeln!(source, "====\nF{n}").unwrap());
        for (n, (a, b)) in (0..ROOMS).zip(self.arguments.iter().cycle()) {
            let room = match self.style {
                Style::Macro => ".room(&n, &a,&b)",
                Style::MacroInAMacro => ".outer(&b,&n,&a)",
                Style::MacroWithoutASigil => "room(&n,&a,&b)",
                Style::ByHand => &self.room,
            };
            let room = format!("{between}\n{room}\n{}", self.ending);
            source += &room
                .replace("&n", &n.to_string())
                .replace("&a", a)
                .replace("&b", b);
        }
        // The links that lead nowhere in this game would hide its rooms.
        let names = ["R-0", "R-5", "R-7", "R-9-0", "R-10-1"];
        let head = self.room.lines().take(3).collect::<String>();
        let is_made = |name: &str| head.contains("R-&n") && head.contains("-X") == (name.len() > 3);
        for name in names.into_iter().filter(|name| !is_made(name)) {
            writeln!(source, "{between}\n====\n{name}\n.EXPR([*])").unwrap();
        }
        source
    }
}

fn game() -> impl Strategy<Value = Game> {
    let mostly = |all: &'static [&'static str], common| prop_oneof![2 => select(&all[..common]), 1 => select(all)];
    let styles = [
        Style::Macro,
        Style::MacroInAMacro,
        Style::MacroWithoutASigil,
        Style::ByHand,
    ];
    let arguments = prop::collection::vec((mostly(ARGUMENTS, 6), mostly(ARGUMENTS, 6)), 1..4);
    let lines = prop::collection::vec(select(LINES), 1..3);
    (
        select(styles.to_vec()),
        mostly(HEADS, 3),
        lines,
        mostly(ENDINGS, 1),
        arguments,
    )
        .prop_map(|(style, head, lines, ending, arguments)| Game {
            style,
            room: format!("====\n{head}\n{}", lines.join("\n")),
            ending,
            arguments,
        })
}

/// The diagnostics, the rooms, and what a proof says that no player sees.
fn everything(source: &str) -> String {
    let mut everything = outcome(source);
    if let Ok(story) = &mut compile(source).dungeon {
        let graph = explore(story, Purpose::Proof);
        for unreached in Proof::of(story, &graph).unreached {
            let position = story.sources().position(unreached.span);
            writeln!(everything, "{position:?} {}", unreached.what).unwrap();
        }
    }
    everything
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Rooms on either side of a macro that is defined again never share a shape.
    #[test]
    fn rooms_alike_give_what_they_give_apart(game in game()) {
        let (alike, apart) = (everything(&game.source("//")), everything(&game.source("#define .again")));
        let difference = alike.lines().zip(apart.lines()).find(|(alike, apart)| alike != apart);
        prop_assert!(alike == apart, "{difference:#?}");
    }
}

/// Written out one by one, these rooms would pass the limit on expanded text.
#[test]
fn rooms_alike_do_not_each_hold_their_text() {
    let prose = "Drip. ".repeat(50_000);
    let mut source = format!("#defbegin .room(&n,&sight)\n====\nR-&n\n{prose}&sight\n#defend\n");
    source += &String::from_iter((0..FIRST_ROOMS).map(|n| format!("====\nF{n}\n")));
    (0..11_000).for_each(|n| writeln!(source, "// Room {n}\n.room({n}, It is wet.)\n").unwrap());
    let story = &mut dungeon(&source);
    let (page, mut text) = (story.find("R-10999").unwrap(), Text::default());
    story.text(&page, &mut text);
    assert_eq!(text.characters().trim_end(), prose + "It is wet.");
}
