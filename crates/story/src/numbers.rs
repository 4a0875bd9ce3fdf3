//! Numbers in a page, seven bits to a byte and the lowest first, so that most pages are short.

#[inline]
pub fn push_number(page: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        page.push(number as u8 | 0x80);
        number >>= 7;
    }
    page.push(number as u8);
}

#[inline]
pub fn take_number(page: &mut &[u8]) -> u32 {
    let (mut number, mut shift) = (0, 0);
    while let Some(&byte) = page.split_off_first() {
        number |= u32::from(byte & 0x7F) << shift;
        shift += 7;
        if byte < 0x80 {
            break;
        }
    }
    number
}
