//! HTML tags in wikitext, and which of them are safe.

use std::collections::{HashMap, HashSet};

#[rustfmt::skip]
const INLINE_TAGS: &[&str] = &[
    "abbr", "b", "bdi", "bdo", "big", "br", "cite", "code", "data", "del", "dfn", "em", "font", "i",
    "ins", "kbd", "mark", "q", "rb", "rp", "rt", "ruby", "s", "samp", "small", "span", "strike",
    "strong", "sub", "sup", "time", "tt", "u", "var", "wbr",
];
#[rustfmt::skip]
const BLOCK_TAGS: &[&str] = &[
    "blockquote", "caption", "center", "dd", "div", "dl", "dt", "h1", "h2", "h3", "h4", "h5", "h6",
    "hr", "li", "ol", "p", "table", "td", "th", "tr", "ul",
];
const ATTRIBUTES: &str = "align bgcolor border cellpadding cellspacing class color colspan dir face height lang \
    rowspan scope size start style title valign width";
/// Nothing here can fetch a file or cover the page.
const STYLES: &str = "background-color border border-bottom border-collapse border-color border-left \
    border-radius border-right border-style border-top border-width clear color display float font font-family \
    font-size font-style font-variant font-weight height letter-spacing line-height margin margin-bottom \
    margin-left margin-right margin-top max-width opacity padding padding-bottom padding-left padding-right \
    padding-top text-align text-decoration text-indent text-shadow text-transform vertical-align white-space width";
/// An HTML parser takes quadratic time on elements that are left open, so more than this are text.
const MAX_OPEN_TAGS: usize = 200;

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

#[derive(Clone, Copy)]
pub struct Tag<'a> {
    pub name: &'a str,
    pub closes: bool,
    pub length: usize,
    closes_itself: bool,
}

impl<'a> Tag<'a> {
    pub fn at_start_of(text: &'a str) -> Option<Self> {
        let inside = text.strip_prefix('<')?;
        let end = inside
            .find(['<', '>', '\n'])
            .filter(|&end| inside[end..].starts_with('>'))?;
        let named = inside[..end].trim_prefix('/');
        let name = named.split([' ', '\t', '/']).next()?;
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_name.then(|| Self {
            name,
            closes: inside.starts_with('/'),
            length: end + 2,
            closes_itself: named.ends_with('/'),
        })
    }

    /// Whether a wiki lets this HTML tag through.
    pub fn is_html(name: &str) -> bool {
        is_among(name, INLINE_TAGS) || is_among(name, BLOCK_TAGS)
    }

    pub fn is_block(self) -> bool {
        is_among(self.name, BLOCK_TAGS)
    }

    /// HTML ignores the slash in `<div/>`, but a wiki's own tags obey it.
    pub fn is_empty_element(self) -> bool {
        is_among(self.name, &["br", "hr", "wbr"])
            || (self.closes_itself && !Self::is_html(self.name))
    }
}

/// Counts the elements that an author has open.
#[derive(Default)]
pub struct Budget {
    open: Vec<String>,
}

impl Budget {
    pub fn admits(&mut self, tag: Tag) -> bool {
        if tag.closes {
            // Only a tag that closes the innermost element is sure to close anything.
            self.open.pop_if(|name| name.eq_ignore_ascii_case(tag.name));
        } else if self.open.len() >= MAX_OPEN_TAGS {
            return false;
        } else if !tag.is_empty_element()
            && !is_among(tag.name, &["li", "p", "td", "th", "tr", "dd", "dt"])
        {
            self.open.push(tag.name.to_owned());
        }
        true
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VerbatimKind {
    Comment,
    NoWiki,
    Pre,
}

pub struct VerbatimText<'a> {
    pub kind: VerbatimKind,
    pub inside: &'a str,
    pub length: usize,
}

/// Finds text that holds no markup. It remembers what has no end, so as to search only once.
#[derive(Default)]
pub struct Verbatim {
    endless: [bool; 3],
}

impl Verbatim {
    pub fn at_start_of<'a>(&mut self, text: &'a str) -> Option<VerbatimText<'a>> {
        let (kind, start, closing) = match Tag::at_start_of(text).filter(|tag| !tag.closes) {
            Some(tag) if tag.name == "nowiki" && tag.closes_itself => {
                (VerbatimKind::NoWiki, tag.length, "")
            }
            Some(tag) if tag.name == "nowiki" => (VerbatimKind::NoWiki, tag.length, "</nowiki>"),
            Some(tag) if tag.name == "pre" => (VerbatimKind::Pre, tag.length, "</pre>"),
            _ if text.starts_with("<!--") => (VerbatimKind::Comment, 4, "-->"),
            _ => return None,
        };
        let endless = &mut self.endless[kind as usize];
        let length = (!*endless || closing.is_empty())
            .then(|| text[start..].find(closing))
            .flatten();
        *endless |= length.is_none();
        Some(VerbatimText {
            kind,
            inside: &text[start..start + length?],
            length: start + length? + closing.len(),
        })
    }
}

/// The renderer escapes an author's `<a>` and `<img>`, so any that arrive here are its own.
pub fn cleaner() -> ammonia::Builder<'static> {
    let words = |words: &'static str| words.split(' ').collect::<HashSet<_>>();
    let own_tags = words("a img pre tbody one-of one-option");
    let mut cleaner = ammonia::Builder::empty();
    cleaner
        .tags(own_tags)
        .add_tags(INLINE_TAGS)
        .add_tags(BLOCK_TAGS)
        .generic_attributes(words(ATTRIBUTES))
        .tag_attributes(HashMap::from([
            ("a", words("href rel data-link data-says")),
            ("img", words("src alt")),
        ]))
        .filter_style_properties(words(STYLES))
        .url_schemes(words("http https mailto"))
        .link_rel(None);
    cleaner
}
