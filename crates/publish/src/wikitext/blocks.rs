//! What the start of a line decides: paragraphs, lists, headings, rules and preformatted text.

use super::table::Table;
use super::{BLOCK_MARKER, Page, Tag, may_have_markers};

const MAX_LIST_DEPTH: usize = 32;
const MAX_TABLE_DEPTH: usize = 16;

/// The blocks that are open at the top level or in one table cell.
#[derive(Default)]
pub struct Blocks {
    /// The `*`, `#`, `:` or `;` of each open list's current item.
    lists: Vec<u8>,
    run: Run,
    blank_lines: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Run {
    #[default]
    None,
    Paragraph,
    Preformatted,
}

fn list_tags(bullet: u8) -> (&'static str, &'static str) {
    match bullet {
        b'*' => ("ul", "li"),
        b'#' => ("ol", "li"),
        b';' => ("dl", "dt"),
        _ => ("dl", "dd"),
    }
}

fn has_block_tag(line: &str) -> bool {
    let is_block = |start: usize| Tag::at_start_of(&line[start..]).is_some_and(Tag::is_block);
    memchr::memchr_iter(b'<', line.as_bytes()).any(is_block)
        || (may_have_markers(line) && line.contains(BLOCK_MARKER))
}

/// A heading's level and text.
fn heading(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_ascii_end();
    let opening = line.bytes().take_while(|&byte| byte == b'=').count();
    let closing = line.bytes().rev().take_while(|&byte| byte == b'=').count();
    let level = opening
        .min(closing)
        .min(6)
        .min(line.len().saturating_sub(1) / 2);
    (level > 0).then(|| (level, line[level..line.len() - level].trim()))
}

/// `term : meaning`, where the colon is not part of a link or a tag.
fn split_definition(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    let colon = text.char_indices().find(|&(at, c)| {
        depth += i32::from(matches!(c, '[' | '<')) - i32::from(matches!(c, ']' | '>'));
        c == ':' && depth <= 0 && !text[at..].starts_with("://")
    })?;
    Some((&text[..colon.0], &text[colon.0 + 1..]))
}

impl Page {
    pub(super) fn blocks(&mut self, wikitext: &str) -> String {
        let mut out = String::with_capacity(wikitext.len() * 2);
        let mut blocks = Blocks::default();
        let mut tables: Vec<Table> = Vec::new();
        for line in wikitext.lines() {
            let trimmed = line.trim_ascii();
            if trimmed.trim_start_matches(':').starts_with("{|") && tables.len() < MAX_TABLE_DEPTH {
                blocks.close(&mut out);
                tables.push(self.begin_table(trimmed, &mut out));
            } else if let Some(table) = tables
                .last_mut()
                .filter(|_| trimmed.starts_with(['|', '!']))
            {
                blocks.close(&mut out);
                if self.table_line(table, trimmed, &mut out).is_break() {
                    tables.pop();
                }
            } else {
                blocks.line(self, line, &mut out);
            }
        }
        blocks.close(&mut out);
        tables
            .iter_mut()
            .rev()
            .for_each(|table| table.close(&mut out));
        out
    }
}

impl Blocks {
    fn line(&mut self, page: &mut Page, line: &str, out: &mut String) {
        let bullets = line
            .bytes()
            .take(MAX_LIST_DEPTH)
            .take_while(|byte| b"*#:;".contains(byte))
            .count();
        if bullets > 0 {
            self.end_run(out);
            return self.item(page, &line.as_bytes()[..bullets], &line[bullets..], out);
        }
        self.close_lists(0, out);
        if let Some((level, text)) = heading(line) {
            self.end_run(out);
            out.push_str(&format!("<h{level}>"));
            page.inline(text, out);
            out.push_str(&format!("</h{level}>\n"));
        } else if line.starts_with("----") {
            self.end_run(out);
            out.push_str("<hr>");
            page.inline(line.trim_start_matches('-'), out);
        } else if has_block_tag(line) {
            self.end_run(out);
            page.inline(line, out);
            out.push('\n');
        } else if let Some(text) = line
            .strip_prefix(' ')
            .filter(|text| self.run == Run::Preformatted || !text.trim().is_empty())
        {
            self.continue_run(Run::Preformatted, out);
            page.inline(text, out);
            out.push('\n');
        } else if line.trim().is_empty() {
            // Each second blank line in a row shows as an empty line of text.
            let second = self.blank_lines == 1;
            self.end_run(out);
            if second {
                self.continue_run(Run::Paragraph, out);
                out.push_str("<br>\n");
            }
            self.blank_lines = usize::from(!second);
        } else {
            self.continue_run(Run::Paragraph, out);
            page.inline(line, out);
            out.push('\n');
        }
    }

    fn continue_run(&mut self, run: Run, out: &mut String) {
        if self.run != run {
            self.end_run(out);
            out.push_str(if run == Run::Paragraph {
                "<p>"
            } else {
                "<pre>"
            });
            self.run = run;
        }
    }

    fn end_run(&mut self, out: &mut String) {
        self.blank_lines = 0;
        out.push_str(match std::mem::take(&mut self.run) {
            Run::None => "",
            Run::Paragraph => "</p>",
            Run::Preformatted => "</pre>",
        });
    }

    fn item(&mut self, page: &mut Page, bullets: &[u8], text: &str, out: &mut String) {
        let same_list = |&(&open, &new): &(&u8, &u8)| list_tags(open).0 == list_tags(new).0;
        let shared = self.lists.iter().zip(bullets).take_while(same_list).count();
        self.close_lists(shared, out);
        if shared == bullets.len() {
            self.next_item(bullets[shared - 1], out);
        }
        for &bullet in &bullets[shared..] {
            let (list, item) = list_tags(bullet);
            out.extend(["<", list, ">\n<", item, ">"]);
            self.lists.push(bullet);
        }
        let mut text = text.trim();
        if let Some((term, meaning)) = bullets
            .ends_with(b";")
            .then(|| split_definition(text))
            .flatten()
        {
            page.inline(term.trim(), out);
            self.next_item(b':', out);
            text = meaning.trim();
        }
        page.inline(text, out);
    }

    fn next_item(&mut self, bullet: u8, out: &mut String) {
        if let Some(open) = self.lists.last_mut() {
            out.extend(["</", list_tags(*open).1, ">\n<", list_tags(bullet).1, ">"]);
            *open = bullet;
        }
    }

    fn close_lists(&mut self, keep: usize, out: &mut String) {
        for (list, item) in self.lists.drain(keep..).rev().map(list_tags) {
            out.extend(["</", item, ">\n</", list, ">"]);
        }
    }

    fn close(&mut self, out: &mut String) {
        self.end_run(out);
        self.close_lists(0, out);
    }
}
