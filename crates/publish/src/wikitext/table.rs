//! Tables in a wiki's own notation, from `{|` to `|}`.

use std::ops::ControlFlow;

use super::Page;
use crate::escape::push_escaped;

pub struct Table {
    cell: Option<&'static str>,
    in_row: bool,
    /// A row is opened only when its first cell comes.
    row_attributes: String,
}

/// The cleaner picks the safe ones out of these.
fn open_tag(name: &str, attributes: &str, out: &mut String) {
    out.extend(["<", name, " "]);
    let is_balanced = ['"', '\'']
        .iter()
        .all(|&quote| attributes.matches(quote).count().is_multiple_of(2));
    if is_balanced {
        push_escaped(out, attributes, |byte| matches!(byte, b'<' | b'>'));
    }
    out.push('>');
}

impl Table {
    fn end_cell(&mut self, out: &mut String) {
        if let Some(name) = self.cell.take() {
            out.extend(["</", name, ">\n"]);
        }
    }

    fn end_row(&mut self, out: &mut String) {
        self.end_cell(out);
        out.push_str(if std::mem::take(&mut self.in_row) {
            "</tr>"
        } else {
            ""
        });
    }

    pub fn close(&mut self, out: &mut String) {
        self.end_row(out);
        out.push_str("</table>\n");
    }
}

impl Page {
    pub(super) fn begin_table(&mut self, line: &str, out: &mut String) -> Table {
        self.needs_cleaning = true;
        open_tag("table", &line.trim_start_matches(':')[2..], out);
        Table {
            cell: None,
            in_row: false,
            row_attributes: String::new(),
        }
    }

    /// For a line that starts with `|` or `!`. Breaks at the end of the table.
    pub(super) fn table_line(
        &mut self,
        table: &mut Table,
        line: &str,
        out: &mut String,
    ) -> ControlFlow<()> {
        let (name, cells) = match line.as_bytes() {
            [b'|', b'}', ..] => {
                table.close(out);
                self.inline(&line[2..], out);
                return ControlFlow::Break(());
            }
            [b'|', b'-', ..] => {
                table.end_row(out);
                line[1..]
                    .trim_start_matches('-')
                    .clone_into(&mut table.row_attributes);
                return ControlFlow::Continue(());
            }
            [b'|', b'+', ..] => ("caption", line[2..].to_owned()),
            [b'!', ..] => ("th", line[1..].replace("!!", "||")),
            _ => ("td", line[1..].to_owned()),
        };
        for cell in cells.split("||") {
            table.end_cell(out);
            if name != "caption" && !std::mem::replace(&mut table.in_row, true) {
                open_tag("tr", &std::mem::take(&mut table.row_attributes), out);
            }
            let is_attributes = |before: &str| {
                !before.contains("[[")
                    && !before.contains("{{")
                    && !before.contains(super::INLINE_MARKER)
            };
            let (attributes, text) = cell
                .split_once('|')
                .filter(|(before, _)| is_attributes(before))
                .unwrap_or(("", cell));
            open_tag(name, attributes, out);
            self.inline(text.trim(), out);
            table.cell = Some(name);
        }
        ControlFlow::Continue(())
    }
}
