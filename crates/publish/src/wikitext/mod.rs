//! Wikitext to HTML, in linear time, for the markup that games use.
//!
//! As on a wiki, whatever later passes must not look into (links, `nowiki`) is first put aside and
//! replaced by a marker. All other text is escaped. Where an author's own tags get through, the
//! result is also balanced and filtered by an HTML parser.

mod blocks;
mod inline;
mod table;
mod tag;

pub use tag::{Tag, Verbatim};

use oxlair_story::{Choice, Piece, Text, push_decimal};
use rustc_hash::FxHashMap;

use self::tag::VerbatimKind;
use crate::book::UNFINISHED;
use crate::escape::has_any;
use crate::numbers::{is_inside_markup, separator};

/// Markers are Unicode noncharacters, which are taken out of any text that has them.
const INLINE_MARKER: char = '\u{FDD0}';
const BLOCK_MARKER: char = '\u{FDD1}';
const MARKER_END: char = '\u{FDD2}';
/// The first byte of each.
const MARKER_START: u8 = 0xEF;
/// Cleaning is slow, and a room reads the same in many states.
const MAX_CACHED_BYTES: usize = 32 << 20;
const SWITCHES: [&str; 4] = ["__NOTOC__", "__TOC__", "__FORCETOC__", "__NOEDITSECTION__"];

/// Renders wikitext that has no links between rooms.
pub fn wikitext_to_html(wikitext: &str) -> String {
    let mut text = Text::default();
    text.prose().push_str(wikitext);
    Renderer::default().render(&text, &mut |_, _| false)
}

/// Appends a link's opening `<a>` tag or, for a bare room number, that number. False if it is dead.
pub type WriteLink<'a> = dyn FnMut(Piece, &mut String) -> bool + 'a;

/// A random choice becomes a `<one-of>` of `<one-option>`s.
#[derive(Default)]
pub struct Renderer {
    page: Page,
    cleaner: Option<ammonia::Builder<'static>>,
    cleaned: FxHashMap<String, String>,
    cached_bytes: usize,
}

/// What rendering one page keeps track of.
#[derive(Default)]
struct Page {
    /// The HTML behind each marker.
    set_aside: Vec<String>,
    needs_cleaning: bool,
    tags: tag::Budget,
    in_label: bool,
    /// Kept for its allocation.
    label: String,
}

impl Renderer {
    pub fn render(&mut self, text: &Text, write_link: &mut WriteLink) -> String {
        self.page = Page::default();
        let wikitext = self.page.assemble(text, write_link);
        let wikitext = self.page.set_aside_verbatim(&wikitext);
        let mut html = self.page.blocks(&wikitext);
        if may_have_markers(&html) {
            // A marker that landed in an attribute was never replaced.
            html = html.replace([INLINE_MARKER, BLOCK_MARKER, MARKER_END], "");
        }
        if !self.page.needs_cleaning {
            return html;
        }
        if self.cached_bytes > MAX_CACHED_BYTES {
            self.cleaned.clear();
            self.cached_bytes = 0;
        }
        let cleaner = self.cleaner.get_or_insert_with(tag::cleaner);
        let cleaned = self.cleaned.entry(html).or_insert_with_key(|html| {
            self.cached_bytes += 2 * html.len();
            cleaner.clean(html).to_string()
        });
        cleaned.clone()
    }
}

/// The usual way to write a link for a page whose script knows where each leads.
pub fn write_numbered_link(piece: Piece, targets: &[Option<u32>], out: &mut String) -> bool {
    match piece {
        Piece::Link(Choice { link, says, .. }) if targets[link].is_some() => {
            out.push_str("<a data-link=\"");
            push_decimal(out, link);
            close_link_tag(says, out);
        }
        Piece::Number(Choice { link, .. }) if let Some(room) = targets[link] => {
            push_decimal(out, room)
        }
        _ => return false,
    }
    true
}

/// Ends an `<a>` tag whose last attribute is still open.
pub fn close_link_tag(says: &str, out: &mut String) {
    if !says.is_empty() {
        out.push_str("\" data-says=\"");
        crate::escape::push_markup_text(out, says);
    }
    out.push_str("\">");
}

#[inline]
fn may_have_markers(text: &str) -> bool {
    has_any(text, |byte| byte == MARKER_START)
}

/// Whether text in an alternative could open or close something that reaches beyond it.
fn may_reach_out(prose: &str) -> bool {
    has_any(prose, |byte| {
        matches!(byte, b'\n' | b'[' | b']' | b'<' | b'|' | b':')
    }) || prose.contains("''")
}

fn push_without_markers(out: &mut String, text: &str) {
    match may_have_markers(text) {
        false => out.push_str(text),
        true => out.push_str(&text.replace(|c| matches!(c, '\u{FDD0}'..='\u{FDEF}'), "\u{FFFD}")),
    }
}

/// For each random choice, in order, whether it spans lines and so may hold lists or paragraphs.
fn multiline_choices(text: &Text) -> Vec<bool> {
    let (mut multiline, mut open) = (Vec::new(), Vec::new());
    for piece in text.pieces() {
        match piece {
            Piece::RandomStart => {
                open.push(multiline.len());
                multiline.push(false);
            }
            Piece::RandomEnd => drop(open.pop()),
            Piece::Prose(prose)
                if !open.is_empty()
                    && ["\n\n", "\n*", "\n#"]
                        .iter()
                        .any(|start| prose.contains(start)) =>
            {
                open.iter().for_each(|&choice| multiline[choice] = true);
            }
            _ => {}
        }
    }
    multiline
}

impl Page {
    fn mark(&mut self, marker: char, html: String, out: &mut String) {
        out.push(marker);
        push_decimal(out, self.set_aside.len());
        out.push(MARKER_END);
        self.set_aside.push(html);
    }

    /// The HTML behind the marker that `text` starts with, and the marker's length.
    fn marked(&self, text: &str) -> Option<(&str, usize)> {
        let (number, after) = text
            .strip_prefix([INLINE_MARKER, BLOCK_MARKER])?
            .split_once(MARKER_END)?;
        Some((
            self.set_aside.get(number.parse::<usize>().ok()?)?,
            text.len() - after.len(),
        ))
    }

    fn assemble(&mut self, text: &Text, write_link: &mut WriteLink) -> String {
        let mut out = String::with_capacity(text.characters().len() + 64);
        let mut multiline = multiline_choices(text).into_iter();
        let (mut open, mut closing_links) = (Vec::new(), Vec::new());
        for piece in text.pieces() {
            let tags = match piece {
                Piece::Prose(prose) => {
                    self.needs_cleaning |= !open.is_empty() && may_reach_out(prose);
                    push_without_markers(&mut out, prose);
                    continue;
                }
                Piece::Number(choice) => {
                    let mut label = String::new();
                    if !write_link(piece, &mut label) {
                        out.push_str(UNFINISHED);
                        continue;
                    }
                    let html = self.link(
                        Choice {
                            label: &label,
                            ..choice
                        },
                        write_link,
                    );
                    if is_inside_markup(&out) {
                        push_without_markers(&mut out, &label);
                        closing_links.push(html);
                    } else {
                        self.mark(INLINE_MARKER, html, &mut out);
                    }
                    continue;
                }
                Piece::Link(choice) => {
                    let html = self.link(choice, write_link);
                    self.mark(INLINE_MARKER, html, &mut out);
                    continue;
                }
                Piece::RandomStart => {
                    open.push(multiline.next() == Some(true));
                    "<one-of><one-option>"
                }
                Piece::RandomOr => "</one-option><one-option>",
                Piece::RandomEnd => "</one-option></one-of>",
            };
            let is_block = open.last() == Some(&true);
            out.push_str(if is_block { "\n" } else { "" });
            self.mark(
                if is_block {
                    BLOCK_MARKER
                } else {
                    INLINE_MARKER
                },
                tags.to_owned(),
                &mut out,
            );
            out.push_str(if is_block { "\n" } else { "" });
            open.pop_if(|_| piece == Piece::RandomEnd);
        }
        for (earlier, html) in closing_links.into_iter().enumerate() {
            out.push_str(separator(earlier));
            self.mark(INLINE_MARKER, html, &mut out);
        }
        out
    }

    fn link(&mut self, choice: Choice, write_link: &mut WriteLink) -> String {
        let mut html = String::with_capacity(choice.label.len() + 32);
        let mut label = std::mem::take(&mut self.label);
        let is_live = write_link(Piece::Link(choice), &mut html);
        html.push_str(if is_live {
            ""
        } else {
            "<span class=\"unfinished\">"
        });
        push_without_markers(&mut label, choice.label);
        let marked = self.set_aside_verbatim(&label);
        self.label(&marked, &mut html);
        label.clear();
        self.label = label;
        html.extend(if is_live {
            ["", "</a>"]
        } else {
            [UNFINISHED, "</span>"]
        });
        html
    }

    fn set_aside_verbatim<'a>(&mut self, text: &'a str) -> std::borrow::Cow<'a, str> {
        if memchr::memchr2(b'<', b'_', text.as_bytes()).is_none() {
            return text.into();
        }
        let (mut out, mut rest, mut verbatim) = (String::new(), text, Verbatim::default());
        while let Some(start) = rest.find(['<', '_']) {
            out.push_str(&rest[..start]);
            rest = &rest[start..];
            if let Some(after) = SWITCHES.iter().find_map(|switch| rest.strip_prefix(switch)) {
                rest = after;
                continue;
            }
            let Some(found) = verbatim.at_start_of(rest) else {
                out.push_str(&rest[..1]);
                rest = &rest[1..];
                continue;
            };
            rest = &rest[found.length..];
            let mut html = String::new();
            match found.kind {
                // A comment on a line of its own leaves no blank line.
                VerbatimKind::Comment => {
                    rest = rest
                        .strip_prefix('\n')
                        .filter(|_| out.ends_with('\n'))
                        .unwrap_or(rest)
                }
                VerbatimKind::NoWiki => {
                    self.literal(found.inside, &mut html);
                    self.mark(INLINE_MARKER, html, &mut out);
                }
                VerbatimKind::Pre => {
                    self.literal(found.inside, &mut html);
                    self.mark(BLOCK_MARKER, format!("<pre>{html}</pre>"), &mut out);
                }
            }
        }
        (out + rest).into()
    }
}
