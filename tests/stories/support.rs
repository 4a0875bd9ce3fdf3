//! Sample games, and shortcuts into the libraries.

use std::fs;

use oxlair_diagnostic::Style;
use oxlair_dungeon::{Compiled, Dungeon};
use oxlair_publish::Format;
use oxlair_story::{Contents, Graph, Limits, Purpose, Story};

use crate::playing::{Browser, Folder};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const GAME: &str = "game.dungeon";

/// Every kind of markup that could break an output, run script, or leak into the next room.
pub const AWKWARD: &str = include_str!("awkward.dungeon");

/// Each room's only link is where a wiki would show none, or is a room's number.
pub const HIDDEN: &str = include_str!("hidden.dungeon");

pub fn example(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/examples/{name}.dungeon")).unwrap()
}

/// Twenty rooms in 1,024 states each. Pulling the ten levers wins.
pub fn many_states() -> String {
    let prose = "The corridor goes on, and so does the description of it. ".repeat(2);
    format!(
        "====\nR=0..19 ; X=?\nHall-R-X\nHall R. {prose}\n\
         #if (R % 2 == 0 && .GET(X,Levers) / .bit % 2 == 0)\n* [[../Hall-R-.ADD(X,Levers,.bit)|Pull the lever]]\n#endif\n\
         * [[../Hall-.EXPR((R + 1) % 20)-X|Go on]]\n\
         #if (R == 19 && .GET(X,Levers) == 1023)\nAll the levers are down.\n#win\n#endif\n\
         #var Levers 0..1023\n#define .bit ({})\n",
        (0..10)
            .map(|bit| format!("(R == {}) * {}", bit * 2, 1 << bit))
            .collect::<Vec<_>>()
            .join(" + ")
    )
}

impl Folder {
    pub fn with_game(source: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(GAME, source);
        folder
    }
}

impl Browser {
    /// Wins the example from its first room, after a wrong turn that Back undoes.
    pub fn win_the_example(&self, walkthrough: &[String]) {
        self.shows("It is ten to midnight");
        self.click("Climb the drainpipe and sneak it back onto a shelf");
        self.shows("Nobody claims you.");
        self.back();
        self.shows("It is ten to midnight");
        walkthrough.iter().for_each(|label| self.click(label));
        self.shows("It is due back in three weeks.");
        self.back();
        self.shows("She counts the pages");
        self.forward();
        self.reload();
        self.shows("It is due back in three weeks.");
    }

    /// Without a build, a room has no number, and its name stands in.
    pub fn follow_the_hidden_links(&self, numbers: [&str; 2]) {
        let labels = ["step inside", "ask the clerk", "turn the page"];
        (labels.into_iter().chain(numbers)).for_each(|label| self.click(label));
        self.shows("You are home.");
    }

    /// Crosses the awkward game from its first room to its last.
    pub fn cross_the_awkward_game(&self) {
        self.shows("<script>window.ran = 1</script>");
        assert_eq!(self.evaluate("window.ran ?? room.querySelectorAll('script, img, [onmouseover], [href^=java]').length", ""), 0);
        self.click("On to the hall");
        self.shows("Signed ~~~~ and a bare | bar, a stray }} and ]] and");
        for label in ["On to the box", "1|2=3}}", "See [1] -> <- on"] {
            self.click(label);
        }
        self.shows("[[../Nowhere|is no link]]");
        self.click("On to Łódź & co");
        self.shows("is still here.");
    }
}

pub fn compile(source: &str) -> Compiled {
    let mut no_files = |_: &str| Err("there are no files here".to_owned());
    oxlair_dungeon::compile(
        GAME,
        source.into(),
        "game",
        &mut no_files,
        &mut |_, _| {},
        || false,
    )
}

#[track_caller]
pub fn dungeon(source: &str) -> Dungeon {
    let Compiled {
        diagnostics,
        dungeon,
    } = compile(source);
    let dungeon = dungeon.expect("the source has a room");
    if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        panic!("{}", error.render(dungeon.sources(), Style::Plain));
    }
    dungeon
}

pub fn explore(story: &mut dyn Story, purpose: Purpose) -> Graph {
    let limits = Limits {
        pages: 100_000,
        ..Limits::default()
    };
    oxlair_story::explore(story, purpose, limits, &mut |_, _| {})
}

pub fn published(story: &mut dyn Story, contents: &Contents, format: &Format) -> String {
    let mut collected = String::new();
    oxlair_publish::publish(story, contents, format, &mut collected).unwrap();
    collected
}
