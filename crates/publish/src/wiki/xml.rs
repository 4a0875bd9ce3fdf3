//! One subpage for each room, as a file for Special:Import.

use super::{MAX_TITLE_BYTES, PageTitle, Setting, write_room};
use crate::book::{Book, Destination, Error, SizeLimit};
use crate::escape::push_markup_text;

const LIMIT: SizeLimit = SizeLimit {
    bytes: 100_000_000,
    consequence: "more than a wiki accepts as an upload",
};

const HEAD: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
    <mediawiki xmlns=\"http://www.mediawiki.org/xml/export-0.11/\" version=\"0.11\" xml:lang=\"en\">\n";

pub fn write_xml(
    book: &mut Book,
    title: &PageTitle,
    destination: &mut dyn Destination,
) -> Result<(), Error> {
    let mut head = HEAD.to_owned();
    let mut name = String::new();
    write_title(title, &book.name(0), 0, &mut name);
    write_page(&title.0, &format!("#REDIRECT [[{name}]]"), &mut head);
    let mut text = String::new();
    book.write_file(
        destination,
        &LIMIT,
        (&head, "</mediawiki>\n"),
        |book, room, out| {
            text.clear();
            text.push_str("__NOTOC__ __NOEDITSECTION__\n");
            write_room(book, Setting::Stock, &mut text, |name_of, target, out| {
                write_title(title, &name_of(target), target, out)
            });
            name.clear();
            write_title(title, &book.name(room), room, &mut name);
            write_page(&name, &text, out);
        },
    )
}

/// A name that a wiki would refuse, or confuse with another, is cut down and given its number.
fn write_title(parent: &PageTitle, name: &str, room: u32, out: &mut String) {
    let is_fit = |c: char| c.is_alphanumeric() || matches!(c, '-' | ',' | '!' | '?');
    out.push_str(&parent.0);
    out.push('/');
    if name.len() <= MAX_TITLE_BYTES
        && name
            .split(' ')
            .all(|word| !word.is_empty() && word.chars().all(is_fit))
    {
        return out.push_str(name);
    }
    let start = &name[..name.floor_char_boundary(MAX_TITLE_BYTES)];
    for word in start.split(|c| !is_fit(c)).filter(|word| !word.is_empty()) {
        out.push_str(word);
        out.push(' ');
    }
    out.push_str(&format!("({room})"));
}

/// With no timestamp the wiki uses the time of the import, so a new import replaces an old one.
fn write_page(title: &str, text: &str, out: &mut String) {
    out.push_str("<page><title>");
    push_markup_text(out, title);
    out.push_str(
        "</title><revision><contributor><username>Oxlair</username></contributor>\
         <model>wikitext</model><format>text/x-wiki</format><text xml:space=\"preserve\">",
    );
    push_markup_text(out, text);
    out.push_str("</text></revision></page>\n");
}
