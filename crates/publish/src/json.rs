//! The story as data, for other programs.

use oxlair_story::{Piece, Role, push_decimal};

use crate::book::{Book, Destination, Error, SizeLimit, UNFINISHED};
use crate::escape::has_any;

const LIMIT: SizeLimit = SizeLimit {
    bytes: 500_000_000,
    consequence: "more than most JSON readers can load",
};

/// Appends the inside of a JSON string.
#[inline]
fn push_inside(out: &mut String, text: &str) {
    if has_any(text, |byte| {
        (byte < b' ' && byte != b'\n') || byte == b'"' || byte == b'\\'
    }) {
        let quoted = serde_json::Value::from(text).to_string();
        return out.push_str(&quoted[1..quoted.len() - 1]);
    }
    let mut from = 0;
    for newline in memchr::memchr_iter(b'\n', text.as_bytes()) {
        out.push_str(&text[from..newline]);
        out.push_str("\\n");
        from = newline + 1;
    }
    out.push_str(&text[from..]);
}

#[inline]
fn push_field(out: &mut String, opening: &str, text: &str) {
    out.push_str(opening);
    push_inside(out, text);
    out.push('"');
}

pub fn write(book: &mut Book, destination: &mut dyn Destination) -> Result<(), Error> {
    let mut head = String::new();
    push_field(&mut head, "{\"title\":\"", &book.about.title);
    push_field(&mut head, ",\"start\":\"", &book.name(0));
    head.push_str(",\"rooms\":[");
    let (mut name, mut links) = (String::new(), String::new());
    book.write_file(destination, &LIMIT, (&head, "\n]}\n"), |book, room, out| {
        out.push_str(if room == 0 {
            "\n{\"number\":"
        } else {
            ",\n{\"number\":"
        });
        push_decimal(out, room);
        name.clear();
        book.contents.name(book.story, room, &mut name);
        push_field(out, ",\"name\":\"", &name);
        out.push_str(",\"text\":\"");
        links.clear();
        write_text(book, &mut name, out, &mut links);
        out.push_str(match book.contents.role(room) {
            Role::Win => "\",\"ending\":\"win\",\"links\":[",
            Role::Lose => "\",\"ending\":\"lose\",\"links\":[",
            Role::Room | Role::Aside => "\",\"ending\":null,\"links\":[",
        });
        out.push_str(links.trim_start_matches(','));
        out.push_str("]}");
    })
}

fn write_text(book: &mut Book, name: &mut String, out: &mut String, links: &mut String) {
    for piece in book.text.pieces() {
        let choice = match piece {
            Piece::Prose(prose) => {
                push_inside(out, prose);
                continue;
            }
            Piece::Link(choice) | Piece::Number(choice) => choice,
            Piece::RandomStart | Piece::RandomOr | Piece::RandomEnd => {
                out.push_str(crate::wiki::random_template(piece));
                continue;
            }
        };
        let Some(target) = book.targets[choice.link] else {
            push_inside(out, choice.label);
            out.push_str(UNFINISHED);
            continue;
        };
        name.clear();
        book.contents.name(book.story, target, name);
        if let Piece::Number(_) = piece {
            push_decimal(out, target);
            push_field(links, ",{\"label\":\"", name);
        } else {
            out.push_str("[[../");
            push_inside(out, name);
            out.push('|');
            push_inside(out, choice.label);
            out.push_str("]]");
            push_field(links, ",{\"label\":\"", &book.story.typed(choice.label));
        }
        push_field(links, ",\"to\":\"", name);
        if !choice.says.is_empty() {
            push_field(links, ",\"says\":\"", choice.says);
        }
        links.push_str(if choice.chance {
            ",\"chance\":true}"
        } else {
            "}"
        });
    }
}
