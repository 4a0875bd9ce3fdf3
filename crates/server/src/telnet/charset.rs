//! Agreeing on a character set (RFC 2066). The server has only UTF-8, and plain ASCII.

const REQUEST: u8 = 1;
const ACCEPTED: u8 = 2;
const REJECTED: u8 = 3;
const TABLE: u8 = 4;
const TABLE_REJECTED: u8 = 5;

const UTF_8: &[u8] = b"UTF-8";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Charset {
    /// Most clients never say, and take it.
    #[default]
    Utf8,
    Proposed,
    Ascii,
}

impl Charset {
    pub fn propose(&mut self) -> Vec<u8> {
        *self = Self::Proposed;
        [&[REQUEST, b';'], UTF_8].concat()
    }

    /// Returns the answer, if the message takes one.
    pub fn hear(&mut self, message: &[u8]) -> Option<Vec<u8>> {
        match (*self, message) {
            // When two requests cross, the server's stands.
            (Self::Proposed, [REQUEST, ..]) => return Some(vec![REJECTED]),
            (_, [REQUEST, list @ ..]) => {
                let Some(name) = find_utf_8(list) else {
                    return Some(vec![REJECTED]);
                };
                *self = Self::Utf8;
                return Some([&[ACCEPTED], name].concat());
            }
            (Self::Proposed, [ACCEPTED, ..]) => *self = Self::Utf8,
            (Self::Proposed, [REJECTED, ..]) => *self = Self::Ascii,
            (Self::Proposed, [TABLE, ..]) => {
                *self = Self::Ascii;
                return Some(vec![TABLE_REJECTED]);
            }
            _ => {}
        }
        None
    }

    /// Rewrites the text in `out` from `start` on, if the client has refused UTF-8.
    #[inline]
    pub fn restrict(self, out: &mut Vec<u8>, start: usize) {
        if self == Self::Ascii && !out[start..].is_ascii() {
            let text = out.split_off(start);
            // One mark for each character, which is for each byte that begins one.
            let characters = text.into_iter().filter(|byte| !matches!(byte, 0x80..=0xBF));
            out.extend(characters.map(|byte| if byte.is_ascii() { byte } else { b'?' }));
        }
    }
}

/// The list begins with its own separator, perhaps after an offer of translation tables.
fn find_utf_8(list: &[u8]) -> Option<&[u8]> {
    // The RFC spells it both ways.
    let tables = (list.strip_prefix(b"[TTABLE]")).or(list.strip_prefix(b"[TTABLE ]"));
    let list = match tables {
        Some([_version, list @ ..]) => list,
        _ => list,
    };
    let mut names = list.split(|byte| Some(byte) == list.first());
    names.find(|name| name.eq_ignore_ascii_case(UTF_8))
}
