//! One page that shows the room named by its address, through ParserFunctions and DPLforum.

use oxlair_story::push_decimal;

use super::{MAX_PAGE_BYTES, Setting, write_room};
use crate::book::{Book, Destination, Error, Part, SizeLimit};

const LIMIT: SizeLimit = SizeLimit {
    bytes: MAX_PAGE_BYTES,
    consequence: "and a wiki refuses a page over 2 MB, whereas `--to wiki` splits a game across pages",
};

/// DPLforum reads `offset` from the address, for paging through a forum, and turns the cache off.
/// A wiki's only source of chance is its clock, so a salt makes the choices in one room differ.
const TEMPLATES: [(&str, &str); 3] = [
    (
        "Get",
        "<includeonly>{{#expr:{{#forumlink:1|+0}}-1}}</includeonly>",
    ),
    (
        "Goto",
        "<includeonly><span class=\"plainlinks\">\
         [{{fullurl:{{FULLPAGENAME}}|offset={{{1}}}}} {{{2}}}]</span></includeonly>",
    ),
    (
        "RandomChoose",
        "<includeonly>{{{ {{#expr:floor(abs(sin({{#time:U}} + {{{salt|0}}} / 7)) * 1e6) mod {{{count|2}}} + 1}} }}}</includeonly>",
    ),
];

pub fn write_goto(book: &mut Book, destination: &mut dyn Destination) -> Result<(), Error> {
    let head = "__NOTOC__ __NOEDITSECTION__\n{{#switch:{{Get}}\n";
    let tail = "|#default=This game has no such room.\n}}\n";
    book.write_file(destination, &LIMIT, (head, tail), |book, room, out| {
        out.push('|');
        push_decimal(out, room);
        out.push_str("=\n");
        write_room(book, Setting::Template, out, |_, target, out| {
            push_decimal(out, target)
        });
        out.push('\n');
    })?;
    for (name, text) in TEMPLATES {
        destination.begin(Part::Template(name))?;
        destination.write(&format!("{text}\n"))?;
    }
    Ok(())
}
