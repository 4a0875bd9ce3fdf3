//! Markup within one line: emphasis, links, images, entities and tags.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{INLINE_MARKER, MARKER_START, Page, Tag};
use crate::escape::{has_any, markup_text, push_escaped, push_markup_text};

const SCHEMES: [&str; 3] = ["http://", "https://", "mailto:"];
const IMAGE_OPTIONS: [&str; 10] = [
    "thumb",
    "thumbnail",
    "frame",
    "frameless",
    "border",
    "left",
    "right",
    "center",
    "none",
    "upright",
];
/// With the slash and the colon encoded, an image can only be a file beside the game.
const FILE_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// A run of two, three or five apostrophes, and where it goes in the output.
struct Quotes {
    at: usize,
    count: usize,
}

/// The length of the character reference that `text` starts with, if it is a harmless one.
fn reference_length(text: &str) -> Option<usize> {
    let length = text.bytes().take(32).position(|byte| byte == b';')?;
    let name = &text[1..length];
    let is_valid = match name.strip_prefix('#') {
        Some(number) => {
            let (digits, radix) = number
                .strip_prefix(['x', 'X'])
                .map_or((number, 10), |digits| (digits, 16));
            let character = u32::from_str_radix(digits, radix)
                .ok()
                .and_then(char::from_u32);
            character.is_some_and(|c| {
                matches!(c, '\n' | '\t')
                    || !(c.is_control() || matches!(c, '\u{FDD0}'..='\u{FDEF}'))
            })
        }
        None => name.len() > 1 && name.bytes().all(|byte| byte.is_ascii_alphanumeric()),
    };
    is_valid.then_some(length + 1)
}

fn address_length(text: &str) -> Option<usize> {
    let scheme = SCHEMES.iter().find(|scheme| text.starts_with(*scheme))?;
    let end = text.find(|c: char| {
        c.is_whitespace() || c.is_control() || "[]<>\"\u{FDD0}\u{FDD1}".contains(c)
    });
    Some(end.unwrap_or(text.len())).filter(|&length| length > scheme.len())
}

fn open_external_link(address: &str, out: &mut String) {
    out.extend([
        "<a href=\"",
        &markup_text(&address.replace("&amp;", "&")),
        "\" rel=\"noopener noreferrer\">",
    ]);
}

impl Page {
    /// Text with no markup but character references.
    pub(super) fn literal(&self, mut text: &str, out: &mut String) {
        while let Some(at) = text.find(['&', INLINE_MARKER]) {
            push_markup_text(out, &text[..at]);
            text = &text[at..];
            let (html, length) = (self.marked(text))
                .or_else(|| {
                    reference_length(text)
                        .filter(|_| text.starts_with('&'))
                        .map(|length| (&text[..length], length))
                })
                .unwrap_or(("&amp;", text.ceil_char_boundary(1)));
            out.push_str(html);
            text = &text[length..];
        }
        push_markup_text(out, text);
    }

    /// A link cannot hold another.
    pub(super) fn label(&mut self, text: &str, out: &mut String) {
        self.in_label = true;
        self.inline(text, out);
        self.in_label = false;
    }

    pub(super) fn inline(&mut self, line: &str, out: &mut String) {
        let is_special = |byte| {
            matches!(
                byte,
                b'\'' | b'[' | b'<' | b'>' | b'&' | b':' | MARKER_START
            )
        };
        if !has_any(line, is_special) {
            return out.push_str(line);
        }
        let line_start = out.len();
        let mut quotes = Vec::new();
        // Plain text is copied late, because an address is recognised only at its colon.
        let (mut copied, mut at) = (0, 0);
        while let Some(offset) = line.as_bytes()[at..]
            .iter()
            .position(|&byte| is_special(byte))
        {
            at += offset;
            if line.as_bytes()[at] == b':' {
                match self.bare_address(&line[copied..], at - copied, out) {
                    Some(length) => (copied, at) = (copied + length, copied + length),
                    None => at += 1,
                }
                continue;
            }
            out.push_str(&line[copied..at]);
            let rest = &line[at..];
            let length = match rest.as_bytes() {
                [b'\'', b'\'', ..] => Some(note_quotes(rest, &mut quotes, out)),
                [b'[', b'[', ..] if !self.in_label => self.wiki_link(rest, out),
                [b'[', ..] if !self.in_label => self.external_link(rest, out),
                [b'<', ..] => self.tag(rest, out),
                [b'&', ..] => {
                    reference_length(rest).inspect(|&length| out.push_str(&rest[..length]))
                }
                _ => self.marked(rest).map(|(html, length)| {
                    out.push_str(html);
                    length
                }),
            };
            at += length.unwrap_or_else(|| {
                let length = rest.ceil_char_boundary(1);
                push_markup_text(out, &rest[..length]);
                length
            });
            copied = at;
        }
        out.push_str(&line[copied..]);
        if !quotes.is_empty() {
            emphasise(out, line_start, quotes);
        }
    }

    fn tag(&mut self, text: &str, out: &mut String) -> Option<usize> {
        let tag = Tag::at_start_of(text).filter(|tag| Tag::is_html(tag.name))?;
        let written = &text[..tag.length];
        // An open quote would swallow the text after the tag, and a link inside it could not be clicked.
        if written.matches('"').count() % 2 == 1
            || written.contains(INLINE_MARKER)
            || !self.tags.admits(tag)
        {
            return None;
        }
        self.needs_cleaning |= !matches!(written, "<br>" | "<br/>" | "<br />");
        out.push_str(written);
        Some(tag.length)
    }

    /// `text` starts with what has not been copied yet. Gives how much of it has been now.
    fn bare_address(&mut self, text: &str, colon: usize, out: &mut String) -> Option<usize> {
        let scheme = ["https", "http"]
            .into_iter()
            .find(|scheme| text[..colon].ends_with(scheme));
        let (before, rest) = text.split_at(colon - scheme.filter(|_| !self.in_label)?.len());
        if before.ends_with(char::is_alphanumeric) {
            return None;
        }
        let address = &rest[..address_length(rest)?];
        let address = address.split("''").next().unwrap_or(address);
        let has_bracket = address.contains('(');
        let address =
            address.trim_end_matches(|c| ",;.:!?".contains(c) || (c == ')' && !has_bracket));
        address_length(address)?;
        out.push_str(before);
        open_external_link(address, out);
        self.literal(address, out);
        out.push_str("</a>");
        Some(before.len() + address.len())
    }

    fn external_link(&mut self, text: &str, out: &mut String) -> Option<usize> {
        let (address, rest) = text[1..].split_at(address_length(&text[1..])?);
        let end = rest
            .find(['[', ']'])
            .filter(|&end| rest[end..].starts_with(']'))?;
        open_external_link(address, out);
        match rest[..end].trim() {
            "" => self.literal(address, out),
            label => self.label(label, out),
        }
        out.push_str("</a>");
        Some(address.len() + end + 2)
    }

    /// Away from its wiki, a link to another page can only show its label.
    fn wiki_link(&mut self, text: &str, out: &mut String) -> Option<usize> {
        let end = 2 + text[2..]
            .find(['[', ']'])
            .filter(|&end| text[2 + end..].starts_with("]]"))?;
        let (target, label) = text[2..end].split_once('|').unwrap_or((&text[2..end], ""));
        if target.trim().is_empty() || target.contains(['<', '>', '{', '}']) {
            return None;
        }
        let (namespace, name) = target.split_once(':').unwrap_or(("", target));
        match &*namespace.trim().to_ascii_lowercase() {
            "category" => {}
            "file" | "image" => image(name.trim(), label, out),
            _ => {
                out.push_str("<span class=\"wiki-link\">");
                self.label(
                    if label.is_empty() {
                        target.trim_start_matches(':')
                    } else {
                        label
                    },
                    out,
                );
                out.push_str("</span>");
            }
        }
        Some(end + 2)
    }
}

fn image(name: &str, options: &str, out: &mut String) {
    let (mut description, mut width) = (name, None);
    for option in options.split('|').map(str::trim) {
        match option
            .strip_suffix("px")
            .map(|size| size.split('x').next().unwrap_or(size).parse::<u32>())
        {
            Some(Ok(pixels)) => width = Some(pixels),
            _ if option.is_empty()
                || IMAGE_OPTIONS.contains(&option)
                || option.starts_with("link=") => {}
            _ => description = option.trim_prefix("alt="),
        }
    }
    out.push_str("<img src=\"");
    out.extend(utf8_percent_encode(name, FILE_NAME));
    out.push_str("\" alt=\"");
    push_escaped(out, description, |byte| b"<>&\"'".contains(&byte));
    out.push_str(&width.map_or("\">".to_owned(), |width| format!("\" width=\"{width}\">")));
}

/// Gives the length of the run. Apostrophes beyond three, or five, are just apostrophes.
fn note_quotes(text: &str, quotes: &mut Vec<Quotes>, out: &mut String) -> usize {
    let length = text.bytes().take_while(|&byte| byte == b'\'').count();
    let count = if length == 4 { 3 } else { length.min(5) };
    out.push_str(&text[..length - count]);
    quotes.push(Quotes {
        at: out.len(),
        count,
    });
    length
}

/// Puts `<i>` and `<b>` into the line that `out` ends with.
fn emphasise(out: &mut String, line_start: usize, quotes: Vec<Quotes>) {
    let line = out.split_off(line_start);
    let odd = |other| quotes.iter().filter(|run| run.count != other).count() % 2 == 1;
    // With both left open, one bold mark is taken to be an apostrophe and an italic mark, as in
    // `l'''eau''`: best after a one-letter word, and worst after a space.
    let unlikeliness = |run: &Quotes| match line.as_bytes()[..run.at - line_start] {
        [.., b' '] => 2,
        [.., b' ', _] => 0,
        _ => 1,
    };
    let bold_runs = quotes.iter().enumerate().filter(|(_, run)| run.count == 3);
    let apostrophe = bold_runs
        .min_by_key(|(_, run)| unlikeliness(run))
        .filter(|_| odd(2) && odd(3))
        .map(|(index, _)| index);
    let count = |index: usize| {
        quotes.get(index).map(|run| {
            if Some(index) == apostrophe {
                2
            } else {
                run.count
            }
        })
    };

    let (mut open, mut copied) = (Vec::new(), 0);
    for (index, run) in quotes.iter().enumerate() {
        out.push_str(&line[copied..run.at - line_start]);
        copied = run.at - line_start;
        out.push_str(if Some(index) == apostrophe { "'" } else { "" });
        let toggled: &[&str] = match (count(index), open.last()) {
            (Some(2), _) => &["i"],
            (Some(3), _) => &["b"],
            (_, Some(&"b")) => &["b", "i"],
            // What closes first must open last.
            (_, None) if matches!(count(index + 1), Some(2) | None) => &["b", "i"],
            _ => &["i", "b"],
        };
        toggled.iter().for_each(|name| toggle(name, &mut open, out));
    }
    out.push_str(&line[copied..]);
    open.iter()
        .rev()
        .for_each(|name| out.extend(["</", name, ">"]));
}

fn toggle<'a>(name: &'a str, open: &mut Vec<&'a str>, out: &mut String) {
    let Some(depth) = open.iter().position(|other| *other == name) else {
        open.push(name);
        return out.extend(["<", name, ">"]);
    };
    open[depth..]
        .iter()
        .rev()
        .for_each(|name| out.extend(["</", name, ">"]));
    open.remove(depth);
    open[depth..]
        .iter()
        .for_each(|name| out.extend(["<", name, ">"]));
}
