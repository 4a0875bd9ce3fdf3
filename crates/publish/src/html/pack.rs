//! Packing every room of a game into little space. `web/file.js` unpacks one at a time.
//!
//! The states of a room mostly share their lines, or differ only in numbers. So each line is kept
//! once, with holes where its numbers were, and a room's lines are paired up into a tree whose
//! branches are also kept once. A room is then a tree, its numbers, and where its links lead.

use std::io;

use indexmap::IndexSet;
use percent_encoding::utf8_percent_encode;
use rustc_hash::FxBuildHasher;

use super::{NAME, role_name};
use crate::book::{Book, Destination};
use crate::wikitext::{Renderer, write_numbered_link};

/// The renderer lets no noncharacter through.
const HOLE: char = '\u{FDD0}';
const LINES_PER_WRITE: usize = 1 << 10;
const ROOMS_BETWEEN_REPORTS: u32 = 1 << 12;

/// Lines have even ids, and pairs have odd ones.
#[derive(Default)]
struct Packer {
    lines: IndexSet<Box<str>, FxBuildHasher>,
    pairs: IndexSet<(u32, u32), FxBuildHasher>,
    /// Of the room that is being packed, each after a comma.
    numbers: String,
    line: String,
}

fn push_base36(out: &mut String, number: i64) {
    if number < 0 {
        out.push('-');
    }
    if number.abs() >= 36 {
        push_base36(out, number.abs() / 36);
    }
    out.extend(char::from_digit((number.abs() % 36) as u32, 36));
}

impl Packer {
    fn line(&mut self, text: &str) -> u32 {
        self.line.clear();
        let mut rest = text;
        while let Some(start) = rest.bytes().position(|byte| byte.is_ascii_digit()) {
            let end = start + rest[start..].bytes().take_while(u8::is_ascii_digit).count();
            // The numbers in our own markup are the same in every state.
            if matches!(
                rest.as_bytes()[..start],
                [.., b'=', b'"'] | [.., b'<' | b'/', b'h'] | [.., b'&', b'#']
            ) {
                self.line.push_str(&rest[..end]);
            } else {
                self.line.push_str(&rest[..start]);
                self.line.push(HOLE);
                self.numbers.extend([",", &rest[start..end]]);
            }
            rest = &rest[end..];
        }
        self.line.push_str(rest);
        let known = self.lines.get_index_of(&*self.line);
        2 * known.unwrap_or_else(|| self.lines.insert_full((*self.line).into()).0) as u32
    }

    fn tree(&mut self, ids: &[u32]) -> u32 {
        if let [only] = ids {
            return *only;
        }
        let (left, right) = ids.split_at(ids.len() / 2);
        let pair = (self.tree(left), self.tree(right));
        2 * self.pairs.insert_full(pair).0 as u32 + 1
    }
}

pub struct Packed {
    edition: u32,
    lines: Vec<Box<str>>,
    pairs: String,
    rooms: String,
}

pub fn pack(book: &mut Book, destination: &mut dyn Destination) -> Packed {
    let (mut packer, mut renderer) = (Packer::default(), Renderer::default());
    let (mut rooms, mut ids) = (String::new(), Vec::new());
    for room in 0..book.contents.rooms() {
        book.open(room);
        let html = renderer.render(&book.text, &mut |piece, out| {
            write_numbered_link(piece, &book.targets, out)
        });
        let name = utf8_percent_encode(&book.name(room), NAME).to_string();
        packer.numbers.clear();
        let name = packer.line(&name);
        ids.clear();
        ids.extend(
            std::iter::once(role_name(book.contents.role(room)))
                .chain(html.lines())
                .map(|line| packer.line(line)),
        );

        rooms.push_str(if room == 0 { "" } else { ";" });
        push_base36(&mut rooms, name.into());
        rooms.push(',');
        push_base36(&mut rooms, packer.tree(&ids).into());
        rooms.push_str(&packer.numbers);
        for target in &book.targets {
            rooms.push(',');
            push_base36(
                &mut rooms,
                i64::from(target.unwrap_or(room)) - i64::from(room),
            );
        }
        if room.is_multiple_of(ROOMS_BETWEEN_REPORTS) {
            destination.progress(room);
        }
    }
    let mut pairs = String::new();
    for id in packer.pairs.iter().flat_map(|&(left, right)| [left, right]) {
        push_base36(&mut pairs, id.into());
        pairs.push(',');
    }
    Packed {
        edition: book.about.edition,
        lines: Vec::from_iter(packer.lines),
        pairs,
        rooms,
    }
}

impl Packed {
    /// Roughly.
    pub fn bytes(&self) -> usize {
        let lines = self.lines.iter().map(|line| line.len() + r#""","#.len());
        lines.sum::<usize>() + self.pairs.len() + self.rooms.len()
    }

    /// As JSON that is safe inside a `<script>` element.
    pub fn write(&self, destination: &mut dyn Destination) -> io::Result<()> {
        let Self {
            edition,
            pairs,
            rooms,
            ..
        } = self;
        let mut out = format!("{{\"edition\":\"{edition:x}\",\"lines\":[");
        for (index, lines) in self.lines.chunks(LINES_PER_WRITE).enumerate() {
            out.push_str(if index == 0 { "" } else { "," });
            let json = serde_json::to_string(lines)?;
            let mut copied = "[".len();
            for at in memchr::memchr_iter(b'<', json.as_bytes()) {
                let safe = match json.as_bytes()[at + 1] {
                    b'/' => "<\\",
                    b'!' => "\\u003c",
                    _ => continue,
                };
                out.extend([&json[copied..at], safe]);
                copied = at + 1;
            }
            out.push_str(&json[copied..json.len() - "]".len()]);
            destination.write(&out)?;
            out.clear();
        }
        let rest = ["],\"pairs\":\"", pairs, "\",\"rooms\":\"", rooms, "\"}"];
        rest.into_iter()
            .try_for_each(|text| destination.write(text))
    }
}
