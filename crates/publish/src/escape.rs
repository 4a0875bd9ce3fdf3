//! Appending numbers, and text that must not be read as markup.

use oxlair_story::push_decimal;

/// Whether any byte is `special`. It never stops early, which lets the compiler test many at once.
#[inline]
pub fn has_any(text: &str, special: impl Fn(u8) -> bool) -> bool {
    text.bytes()
        .fold(0, |found, byte| found | u8::from(special(byte)))
        != 0
}

/// Appends `text` with each `special` byte, which must be ASCII, as a character reference.
#[inline]
pub fn push_escaped(out: &mut String, text: &str, special: impl Fn(u8) -> bool) {
    let mut from = 0;
    for (at, byte) in text.bytes().enumerate().filter(|&(_, byte)| special(byte)) {
        out.push_str(&text[from..at]);
        match byte {
            b'<' => out.push_str("&lt;"),
            b'>' => out.push_str("&gt;"),
            b'&' => out.push_str("&amp;"),
            b'"' => out.push_str("&quot;"),
            _ => {
                out.push_str("&#");
                push_decimal(out, byte);
                out.push(';');
            }
        }
        from = at + 1;
    }
    out.push_str(&text[from..]);
}

/// For text or an attribute's value, in HTML or XML.
pub fn push_markup_text(out: &mut String, text: &str) {
    push_escaped(out, text, |byte| matches!(byte, b'<' | b'>' | b'&' | b'"'));
}

pub fn markup_text(text: &str) -> String {
    let mut escaped = String::new();
    push_markup_text(&mut escaped, text);
    escaped
}
