//! A story is a start page and a way to get any page. This crate explores one, proves that it can
//! be won, and numbers its rooms for output, without knowing where the story came from.

mod column;
mod contents;
mod explore;
mod graph;
mod links;
mod minimize;
mod numbers;
mod page_set;
mod pauses;
mod places;
mod proof;
mod report;
mod text;
mod words;

pub use contents::Contents;
pub use explore::{Limits, Purpose, Stop, explore};
pub use graph::{Click, Graph};
pub use links::{Fault, FaultKind, Links};
pub use numbers::{push_number, take_number};
pub use page_set::Upcoming;
pub use places::{Passage, Place, Places};
pub use proof::{Growth, Problem, Proof, Trap, Verdict, growth, problems};
pub use report::Summary;
pub use text::{Choice, Piece, Text};
pub use words::{count, grouped, printable, push_decimal};

use std::borrow::Cow;

use oxlair_diagnostic::{Diagnostic, Sources, Span};

/// A game of pages and links, made on demand.
///
/// A page is a string of bytes that the story chooses: two pages are the same exactly when their
/// bytes are. Pages of up to seven bytes are explored fastest. A story is only ever handed pages
/// that it gave out.
pub trait Story {
    fn about(&self) -> About;

    /// The files that this story's diagnostics point into.
    fn sources(&self) -> &Sources;

    fn start(&mut self) -> Vec<u8>;

    /// Says which pages will be asked for next, in case fetching them together is quicker.
    fn expect(&self, _upcoming: Upcoming) {}

    /// Adds the page's links and faults to `links`, without building any prose.
    fn links(&mut self, page: &[u8], links: &mut Links) -> Role;

    /// Adds the page's prose to `text`, with the same links in the same order as [`Story::links`].
    fn text(&mut self, page: &[u8], text: &mut Text);

    /// Appends a name that no other page has.
    fn name(&mut self, page: &[u8], name: &mut String);

    /// The page with this name. The name comes from a browser, so it may be anything.
    fn find(&mut self, name: &str) -> Option<Vec<u8>>;

    /// The name of the room that the page shows, whatever its state.
    fn place(&mut self, page: &[u8]) -> String;

    /// What the page remembers, in the author's words.
    fn facts(&mut self, page: &[u8]) -> Vec<Fact>;

    /// Words a fault that [`Story::links`] reported for this page.
    fn explain(&mut self, page: &[u8], fault: Fault) -> Diagnostic;

    /// Visits the pages that exist whether or not a player can reach them, in order of rank. No
    /// other page has the rank of one of these.
    fn listed(&self, _visit: &mut dyn FnMut(&[u8])) {}

    /// Where the page comes in output. Ties keep the order in which players meet them.
    fn rank(&self, _page: &[u8]) -> u32 {
        0
    }

    /// The rooms and text that no call of [`Story::links`] has come across so far.
    fn unreached(&mut self) -> Vec<Unreached>;

    /// Commands that a player could give but that [`Story::links`] had to leave out so far.
    fn untried(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// A command, among the links so far, whose effect turns on how long the player paused before it.
    fn race(&self) -> Option<String> {
        None
    }

    /// While they are allowed, [`Story::links`] also gives where a pause before each command would
    /// lead, and no text is asked for.
    fn allow_pauses(&mut self, _is_allowed: bool) {}

    /// Bytes that the story has kept on account of being explored.
    fn memory(&self) -> usize {
        0
    }

    /// Limits all the work of a story whose pages cost a varying amount, in steps of its own.
    fn set_quota(&mut self, _steps: u64) {}

    /// Whether the story has used up a quota of work, so that its latest pages may lack links.
    fn is_spent(&self) -> bool {
        false
    }

    /// For a format whose links cannot speak: from now on, what a link says begins the page that
    /// it leads to. It must come before any page is asked for.
    fn put_sayings_in_pages(&mut self) {}

    /// A label as a walkthrough gives it. Where labels are commands, this is what a player types.
    fn typed<'a>(&self, label: &'a str) -> Cow<'a, str> {
        label.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct About {
    pub title: String,
    pub author: Option<String>,
    /// A tag such as `fr`, if the story is not in English.
    pub language: Option<String>,
    /// Changes whenever an edit could give a page's name a different meaning.
    pub edition: u32,
    /// Whether the author marked any way to win, reachable or not.
    pub marks_a_win: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Room,
    /// A page that the player reads and goes back from, such as an inventory.
    Aside,
    Win,
    Lose,
}

impl Role {
    pub fn is_ending(self) -> bool {
        matches!(self, Role::Win | Role::Lose)
    }
}

/// One thing that a page remembers, such as a variable and its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    pub name: String,
    pub value: String,
}

/// A room, branch or verb that no player ever sees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreached {
    pub what: String,
    pub span: Span,
    /// More than one if it stands for all that are too many to name.
    pub count: usize,
}
