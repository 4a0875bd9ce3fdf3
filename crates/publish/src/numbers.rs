//! A room's number is a link, as in a gamebook. Where it stands inside the author's own markup it
//! stays a plain number, and its link comes at the end of the room.

/// Keeps a room that is full of numbers from being read again for each.
const LOOK_BACK_BYTES: usize = 1000;

/// What comes before each link at the end of a room, given how many there have been.
pub fn separator(earlier: usize) -> &'static str {
    if earlier == 0 { "\n\n" } else { " · " }
}

/// Whether the wikitext ends inside a link, an address, a template, a table, a tag or literal text.
pub fn is_inside_markup(wikitext: &str) -> bool {
    let start = wikitext.len().saturating_sub(LOOK_BACK_BYTES);
    let recent = &wikitext[wikitext.ceil_char_boundary(start)..];
    let is_open =
        |(opening, closing)| recent.matches(opening).count() > recent.matches(closing).count();
    let last = |separator: &[char]| recent.rsplit(separator).next().unwrap_or_default();
    [
        ("[", "]"),
        ("{", "}"),
        ("<nowiki>", "</nowiki>"),
        ("<pre>", "</pre>"),
    ]
    .into_iter()
    .any(is_open)
        || recent.rfind('<') > recent.rfind('>')
        || last(&['\n']).starts_with(['|', '!'])
        || last(&[' ', '\n']).contains("://")
}
