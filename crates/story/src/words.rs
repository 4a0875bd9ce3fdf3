//! Small pieces of wording that messages about stories share.

/// `1234567` as `1,234,567`.
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

#[inline]
pub fn push_decimal(out: &mut String, number: impl itoa::Integer) {
    // Copying digits that have only just been written, all at once, makes the processor wait.
    let mut digits = itoa::Buffer::new();
    out.extend((digits.format(number).bytes()).map(|digit| char::from(digit & 0x7F)));
}

/// `1 page`, `2,000 pages`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(number))
}

/// The text without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && c != '\n' && c != '\t',
        "\u{FFFD}",
    )
}
