//! What a decoder gives: the model's text, with the arguments of the render tool marked out in it.
//!
//! The marks are two bytes that UTF-8 never has, so the text can wait its turn in one plain buffer.

pub(super) const OPENS: u8 = 0xFE;
pub(super) const CLOSES: u8 = 0xFF;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decoded<'a> {
    Text(&'a [u8]),
    /// The text from here on is the arguments of the render tool, or no longer is.
    InCall(bool),
}

/// Takes apart what a [`Decoder`](super::Decoder) has given.
pub fn decoded(mut text: &[u8]) -> impl Iterator<Item = Decoded<'_>> {
    std::iter::from_fn(move || {
        let first = *text.first()?;
        if first == OPENS || first == CLOSES {
            text = &text[1..];
            return Some(Decoded::InCall(first == OPENS));
        }
        let length = memchr::memchr2(OPENS, CLOSES, text).unwrap_or(text.len());
        text.split_off(..length).map(Decoded::Text)
    })
}
