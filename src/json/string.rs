//! Finding the end of a string, and undoing its escapes.

use wide::{i8x16, u8x16};

use super::{Problem, SyntaxError};

/// A bit for each quote, backslash and control character. With `ASCII`, each byte of a multi-byte character has one too.
#[inline(always)]
fn stops_in<const ASCII: bool>(block: &[u8; 16]) -> u32 {
    let block = i8x16::from(block.map(u8::cast_signed));
    // Flipping one bit swaps the quote with the space, so that one comparison finds it with the control characters.
    // As signed numbers, the bytes of multi-byte characters are below those.
    let mut stops = (block ^ i8x16::splat(2)).simd_lt(i8x16::splat(0x21));
    if !ASCII {
        stops &= block.simd_gt(i8x16::splat(-1));
    }
    (stops | block.simd_eq(i8x16::splat(b'\\' as i8))).to_bitmask()
}

/// The first of those stops at or after `at`, or the end of the text.
#[inline(always)]
pub fn plain_run<const ASCII: bool>(text: &[u8], mut at: usize) -> usize {
    while let Some(block) = text.get(at..).and_then(<[u8]>::first_chunk) {
        match stops_in::<ASCII>(block) {
            0 => at += 16,
            mask => return at + mask.trailing_zeros() as usize,
        }
    }
    while text
        .get(at)
        .is_some_and(|&byte| is_plain(byte) || (!ASCII && byte >= 0x80))
    {
        at += 1;
    }
    at
}

/// The stops in 64 bytes of text. Strings are short, so one scan finds the ends of several.
#[derive(Clone, Copy)]
pub struct Stops {
    start: usize,
    bits: u64,
}

impl Stops {
    pub const NONE: Self = Self { start: 0, bits: 0 };

    /// [`plain_run`] from the byte after `at`, keeping what it sees of the text beyond.
    #[inline(always)]
    pub fn after(&mut self, text: &[u8], at: usize) -> usize {
        let mut at = at + 1;
        let offset = at.wrapping_sub(self.start);
        if offset < 64 && self.bits >> offset != 0 {
            return at + (self.bits >> offset).trailing_zeros() as usize;
        }
        while let Some(window) = text.get(at..at + 64) {
            let blocks = window.as_chunks().0.iter().zip([0, 16, 32, 48]);
            let bits = blocks.fold(0, |bits, (block, shift)| {
                bits | u64::from(stops_in::<true>(block)) << shift
            });
            if bits != 0 {
                *self = Self { start: at, bits };
                return at + bits.trailing_zeros() as usize;
            }
            at += 64;
        }
        plain_run::<true>(text, at)
    }
}

/// Whether a string can hold this byte with nothing more to check.
#[inline(always)]
pub fn is_plain(byte: u8) -> bool {
    const PLAIN: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0x20;
        while byte < 0x80 {
            table[byte] = byte != b'"' as usize && byte != b'\\' as usize;
            byte += 1;
        }
        table
    };
    PLAIN[byte as usize]
}

/// What has been met so far in a string that is more than plain ASCII.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Contents {
    pub escaped: bool,
    pub multibyte: bool,
}

pub enum Scan {
    /// The closing quote is here.
    Closed(usize),
    /// The text has run out. The scan can resume here.
    Open(usize),
}

/// Reads on from `at` in the string that opens at `start`, through escapes and multi-byte characters.
#[inline(never)]
pub fn scan(
    text: &[u8],
    start: usize,
    mut at: usize,
    contents: &mut Contents,
) -> Result<Scan, SyntaxError> {
    loop {
        match text.get(at) {
            None => return Ok(Scan::Open(at)),
            Some(b'"') => break,
            Some(b'\\') => match escape_length(text, at)? {
                Some(length) => {
                    at += length;
                    contents.escaped = true;
                }
                None => return Ok(Scan::Open(at)),
            },
            Some(b'\n' | b'\r') => return Err(SyntaxError::at(at, Problem::LineBreakInString)),
            Some(..0x20) => return Err(SyntaxError::at(at, Problem::ControlInString)),
            Some(0x80..) => contents.multibyte = true,
            Some(_) => {}
        }
        at = if contents.multibyte {
            plain_run::<false>(text, at)
        } else {
            plain_run::<true>(text, at)
        };
    }
    if contents.multibyte
        && let Err(error) = simdutf8::compat::from_utf8(&text[start..at])
    {
        return Err(SyntaxError {
            start: start + error.valid_up_to(),
            at,
            problem: Problem::BadUtf8,
        });
    }
    Ok(Scan::Closed(at))
}

/// The length of the escape at `start`, or `None` if the text ends inside it. A surrogate pair is one escape.
#[inline(always)]
fn escape_length(text: &[u8], start: usize) -> Result<Option<usize>, SyntaxError> {
    match text.get(start + 1) {
        Some(b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => Ok(Some(2)),
        _ => unicode_escape_length(text, start),
    }
}

fn unicode_escape_length(text: &[u8], start: usize) -> Result<Option<usize>, SyntaxError> {
    let error = |at, problem| Err(SyntaxError { start, at, problem });
    let mut unit = 0;
    for (offset, &byte) in text[start..].iter().enumerate().skip(1).take(11) {
        let at = start + offset;
        match (offset, byte, char::from(byte).to_digit(16)) {
            (1 | 7, b'u', _) | (6, b'\\', _) => unit = 0,
            (6 | 7, ..) => return error(at, Problem::LoneSurrogate),
            (1, ..) | (_, _, None) => return error(at, Problem::BadEscape),
            (_, _, Some(digit)) => unit = unit << 4 | digit,
        }
        match (offset, unit) {
            (5, 0xD800..0xDC00) => {}
            (11, 0xDC00..0xE000) => return Ok(Some(12)),
            (5, 0xDC00..0xE000) | (11, _) => return error(at, Problem::LoneSurrogate),
            (5, _) => return Ok(Some(6)),
            _ => {}
        }
    }
    Ok(None)
}

/// Adds what the start of a string's inside says to `out`. Gives the bytes that it took, and whether the closing quote
/// comes next. A bad escape is kept as it is.
pub fn unescape_start(inner: &[u8], out: &mut Vec<u8>) -> (usize, bool) {
    let mut at = 0;
    loop {
        let stop =
            memchr::memchr2(b'"', b'\\', &inner[at..]).map_or(inner.len(), |found| at + found);
        out.extend_from_slice(&inner[at..stop]);
        let escape = inner
            .get(stop)
            .filter(|&&byte| byte == b'\\')
            .and_then(|_| first_escape(&inner[stop..]));
        let Some((said, length)) = escape else {
            return (stop, inner.get(stop) == Some(&b'"'));
        };
        out.extend(said);
        at = stop + length;
    }
}

/// What the escape that `text` starts with says, and its length, once it is whole. A bad one says only its backslash.
pub fn first_escape(text: &[u8]) -> Option<(Vec<u8>, usize)> {
    match escape_length(text, 0) {
        Ok(length) => length.map(|length| (unescape(&text[..length]), length)),
        Err(_) => Some((vec![b'\\'], 1)),
    }
}

/// The inside of a string that [`scan`] has passed, with its escapes undone.
#[inline(never)]
pub fn unescape(mut inner: &[u8]) -> Vec<u8> {
    let unit = |digits: &[u8]| {
        digits.iter().fold(0, |unit, &d| {
            unit << 4 | char::from(d).to_digit(16).unwrap_or(0)
        })
    };
    let mut out = Vec::with_capacity(inner.len());
    loop {
        inner = copy_until_escape(inner, &mut out);
        if inner.is_empty() {
            return out;
        }
        let (code, length) = match inner[1] {
            b'b' => (8, 2),
            b't' => (9, 2),
            b'n' => (10, 2),
            b'f' => (12, 2),
            b'r' => (13, 2),
            b'u' => match unit(&inner[2..6]) {
                high @ 0xD800..0xDC00 => (
                    0x10000 + ((high & 0x3FF) << 10 | unit(&inner[8..12]) & 0x3FF),
                    12,
                ),
                code => (code, 6),
            },
            byte => (byte.into(), 2),
        };
        match char::from_u32(code).unwrap_or_default() {
            c if c.is_ascii() => out.push(c as u8),
            c => out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        inner = &inner[length..];
    }
}

/// Gives what is left. JSON within JSON has an escape every few bytes, so a call for each run would cost more than the run.
#[inline(always)]
fn copy_until_escape<'a>(mut text: &'a [u8], out: &mut Vec<u8>) -> &'a [u8] {
    while let Some(block) = text.first_chunk::<16>() {
        let escapes = u8x16::from(*block).simd_eq(u8x16::splat(b'\\'));
        let length = (escapes.to_bitmask() | 1 << 16).trailing_zeros() as usize;
        let end = out.len() + length;
        out.extend_from_slice(block);
        out.truncate(end);
        text = &text[length..];
        if length < 16 {
            return text;
        }
    }
    while let [byte, rest @ ..] = text
        && *byte != b'\\'
    {
        out.push(*byte);
        text = rest;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(text: &[u8]) -> Option<Problem> {
        let error = scan(text, 0, 1, &mut Contents::default()).err()?;
        Some(error.problem)
    }

    #[test]
    fn the_wide_scans_stop_where_a_plain_one_does() {
        for byte in 0..=u8::MAX {
            for at in [1, 16, 40, 70] {
                let mut text = [b'a'; 75];
                text[at] = byte;
                let stop = if is_plain(byte) { text.len() } else { at };
                let mut stops = Stops::NONE;
                assert_eq!(plain_run::<true>(&text, 1), stop);
                assert_eq!(stops.after(&text, 0), stop);
            }
        }
    }

    #[test]
    fn each_problem_in_a_string_is_told_apart() {
        assert_eq!(problem(br#""\x""#), Some(Problem::BadEscape));
        assert_eq!(problem(br#""\ud83d""#), Some(Problem::LoneSurrogate));
        assert_eq!(problem(b"\"a\n"), Some(Problem::LineBreakInString));
        assert_eq!(problem(b"\"a\t"), Some(Problem::ControlInString));
        assert_eq!(problem(b"\"\xff\""), Some(Problem::BadUtf8));
        assert_eq!(problem(br#""\ud83d"#), None);
    }

    #[test]
    fn escapes_are_undone_as_far_as_they_are_whole() {
        assert_eq!(unescape(br"\u00e9\ud83d\ude00\n\/"), "é😀\n/".as_bytes());
        let mut said = Vec::new();
        assert_eq!(unescape_start(br"a\tb\u00", &mut said), (4, false));
        assert_eq!(said, b"a\tb");
    }

    #[test]
    fn an_escape_is_undone_wherever_it_falls_in_a_block() {
        for before in 0..40 {
            for after in [0, 1, 15, 16, 40] {
                let around = |middle| ["a".repeat(before), "b".repeat(after)].join(middle);
                assert_eq!(
                    unescape(around(r"\n\\").as_bytes()),
                    around("\n\\").as_bytes()
                );
            }
        }
    }
}
