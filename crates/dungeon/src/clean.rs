//! One kind of line ending, no trailing blanks, and nothing that XML or a terminal chokes on.

use crate::scan::{find_pair, line_end, line_start};

/// Lines and columns stay as they were. A text that is clean already is not copied.
pub fn clean(mut text: String) -> String {
    if text.starts_with('\u{FEFF}') {
        text.remove(0);
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.reserve_exact(1);
        text.push('\n');
    }

    let (mut cleaned, mut copied, mut from) = (String::new(), 0, 0);
    let mut fair = String::new();
    while let Some(suspect) = next_suspect(text.as_bytes(), from) {
        let line = line_start(&text, suspect)..line_end(&text, suspect) + 1;
        from = line.end;
        fair.clear();
        clean_line(&text[line.clone()], &mut fair);
        if fair != text[line.clone()] {
            cleaned.reserve(text.len() - copied);
            cleaned.extend([&text[copied..line.start], &fair]);
            copied = line.end;
        }
    }
    match copied {
        0 => text,
        _ => cleaned + &text[copied..],
    }
}

/// The next byte that is not printable ASCII, or is a blank at the end of its line.
fn next_suspect(bytes: &[u8], mut from: usize) -> Option<usize> {
    let is_suspect = |byte: u8, next: u8| {
        (byte.wrapping_sub(b' ') > b'~' - b' ') & (byte != b'\n') | (byte == b' ') & (next == b'\n')
    };
    // It never stops inside a stride, which lets the compiler test many bytes at once.
    while let Some(stride) = bytes[from..].first_chunk::<65>()
        && (0..64).fold(0, |any, at| {
            any | u8::from(is_suspect(stride[at], stride[at + 1]))
        }) == 0
    {
        from += 64;
    }
    find_pair(bytes, from, is_suspect)
}

fn clean_line(line: &str, out: &mut String) {
    let is_unfit = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{FDD0}'..='\u{FDEF}' | '\u{FFFE}' | '\u{FFFF}')
    };
    for line in line.trim_end().split('\r') {
        for (index, fit) in line.trim_end().split(is_unfit).enumerate() {
            out.extend((index > 0).then_some('\u{FFFD}'));
            out.push_str(fit);
        }
        out.push('\n');
    }
}
