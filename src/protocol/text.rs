//! What renderers make of a string: a script URL, a date, a number, or a path left unbound.
//!
//! These are asked of every string that is bound or shown, so each first rules most out by a byte.

use super::{path, url};
use crate::json::{Index, Name, Tape, Token};

/// The most paths that are taken from one text.
const MAX_PATHS: usize = 8;

/// Whether the first bytes of a string, escaped or not, leave it possible that it runs script.
#[inline(always)]
fn may_be_script(start: &[u8]) -> bool {
    match start {
        [b'j' | b'J' | b'v' | b'V' | b'd' | b'D', second, ..] => {
            matches!(second, b'a' | b'A' | b'b' | b'B' | ..=b' ' | b'\\' | 0x7F..)
        }
        // Padding of one kind or another.
        [..=b' ' | b'\\' | 0x7F, ..] | [0xC2, 0x80..=0xA0, ..] | [0xE1, 0x9A, ..] => true,
        [0xE2, 0x80 | 0x81, ..] | [0xE3, 0x80, 0x80, ..] | [0xEF, 0xBB, 0xBF, ..] => true,
        _ => false,
    }
}

#[inline]
pub fn is_script(text: &[u8]) -> bool {
    may_be_script(text) && url::starts_with_script(text)
}

/// [`is_script`] for the string at a token.
#[inline(always)]
pub fn is_script_at(tape: Tape<'_>, token: Index) -> bool {
    let inside = &tape.text[tape.token(token).start as usize + 1..];
    may_be_script(inside) && url::starts_with_script(&tape.bytes(token))
}

#[inline]
pub fn is_decimal(text: &[u8]) -> bool {
    let is_number = |text: &str| text.trim().parse().is_ok_and(f64::is_finite);
    let may_be = |byte: Option<&u8>| matches!(byte, Some(..=b'9'));
    may_be(text.first()) && may_be(text.last()) && str::from_utf8(text).is_ok_and(is_number)
}

/// Whether text is an ISO 8601 date, perhaps with a time after it.
#[inline]
pub fn is_date(text: &[u8]) -> bool {
    match text.split_first_chunk::<10>() {
        Some((date @ [_, _, _, _, b'-', _, _, b'-', _, _], rest)) => {
            is_day(date)
                && rest
                    .iter()
                    .all(|byte| byte.is_ascii_digit() || b"TZ :.+-".contains(byte))
        }
        _ => false,
    }
}

fn is_day(date: &[u8; 10]) -> bool {
    let number = |digits: &[u8]| {
        digits.iter().try_fold(0, |number, &digit| {
            Some(number * 10 + char::from(digit).to_digit(10)?)
        })
    };
    let (Some(year), Some(month), Some(day)) =
        (number(&date[..4]), number(&date[5..7]), number(&date[8..]))
    else {
        return false;
    };
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}

/// Whether [`paths_in`] could find any in the string at a token.
#[inline(always)]
pub fn may_hold_path(tape: Tape<'_>, token: Index) -> bool {
    let Token { start, end, .. } = tape.token(token);
    let written = Name::ending(&tape.text[..end as usize], (end - start) as usize);
    let has_brace = || memchr::memchr(b'{', written.bytes()).is_some();
    matches!(written.bytes()[1], b'/' | b'\\') || (written.glimpse().may_hold(b"{") && has_brace())
}

/// What may be meant as paths in a text: all of it if it starts with a slash, or else what its placeholders hold.
pub fn paths_in(text: &str) -> Vec<&str> {
    if text.starts_with('/') {
        return if path::is_top(text.as_bytes()) {
            Vec::new()
        } else {
            vec![text]
        };
    }
    let is_in_path = |c: char| unicode_ident::is_xid_continue(c) || matches!(c, '/' | '-');
    let mut paths = Vec::new();
    for (at, _) in text
        .match_indices('{')
        .filter(|(at, _)| text[..*at].ends_with(['$', '{']))
    {
        let inside = text[at + 1..].trim_start_matches(' ');
        let (path, rest) = inside.split_at(inside.find(|c| !is_in_path(c)).unwrap_or(inside.len()));
        if rest.trim_start_matches(' ').starts_with('}')
            && !path::is_top(path.as_bytes())
            && paths.len() < MAX_PATHS
        {
            paths.push(path);
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_and_case_do_not_hide_a_script() {
        for url in [
            "JavaScript:x",
            "\tjava\nscript:x",
            "\u{feff}vbscript:x",
            "d\u{0}ata:text/html,x",
        ] {
            assert!(is_script(url.as_bytes()), "{url:?}");
        }
        assert!(!is_script(b"Java: the island"));
    }

    #[test]
    fn a_date_must_be_one_that_the_calendar_has() {
        assert!(is_date(b"2032-02-29T09:30:00+01:00"));
        assert!(!is_date(b"2031-02-29") && !is_date(b"2031-03-04 at noon"));
    }
}
