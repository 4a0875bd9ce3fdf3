//! Stories as web pages, wikitext, Twee, JSON and maps.

mod book;
mod escape;
mod html;
mod json;
mod map;
mod numbers;
mod terminal;
mod twee;
mod versions;
mod wiki;
mod wikitext;

pub use book::{Destination, Error, Part};
pub use html::Live;
pub use map::{map_svg, map_text};
pub use terminal::{Screen, Terminal};
pub use versions::{Stretch, Version};
pub use wiki::PageTitle;
pub use wikitext::wikitext_to_html;

use oxlair_story::{Contents, Story};

use crate::book::Book;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Format {
    Html,
    /// With the title of the game's first page.
    Wiki(PageTitle),
    WikiGoto,
    /// With the title of the page that the rooms go under.
    WikiXml(PageTitle),
    Twee,
    Json,
}

/// The same story and contents always give the same bytes.
pub fn publish(
    story: &mut dyn Story,
    contents: &Contents,
    format: &Format,
    destination: &mut dyn Destination,
) -> Result<(), Error> {
    let book = &mut Book::new(story, contents);
    match format {
        Format::Html => html::write(book, destination),
        Format::Wiki(title) => wiki::write_pages(book, title, destination),
        Format::WikiGoto => wiki::write_goto(book, destination),
        Format::WikiXml(title) => wiki::write_xml(book, title, destination),
        Format::Twee => twee::write(book, destination),
        Format::Json => json::write(book, destination),
    }
}
