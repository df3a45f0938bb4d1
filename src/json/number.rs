//! The grammar of numbers.

/// Whether a byte could belong to a number. Letters count, so that `12px` is one bad number.
#[inline(always)]
fn belongs(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-')
}

/// Where the run of bytes that could belong to a number ends.
#[inline]
pub fn run_end(text: &[u8], from: usize) -> usize {
    from + text[from..]
        .iter()
        .take_while(|&&byte| belongs(byte))
        .count()
}

/// Without an exponent it takes more digits than this to overflow.
const SHORT: usize = 300;

/// The length of a short number with no exponent that `text` starts with, if another byte shows that it has ended.
#[inline(always)]
pub fn plain_length(text: &[u8]) -> Option<usize> {
    mantissa_end(text)
        .filter(|&end| end < SHORT && text.get(end).is_some_and(|&byte| !belongs(byte)))
}

/// Whether `run` is a JSON number that a renderer can hold.
pub fn is_valid(run: &[u8]) -> bool {
    match mantissa_end(run).map(|end| &run[end..]) {
        Some([]) => run.len() < SHORT || value(run).is_finite(),
        Some([b'e' | b'E', b'+' | b'-', rest @ ..] | [b'e' | b'E', rest @ ..]) => {
            !rest.is_empty() && digits_end(rest, 0) == rest.len() && value(run).is_finite()
        }
        _ => false,
    }
}

#[inline(always)]
fn mantissa_end(text: &[u8]) -> Option<usize> {
    let whole = usize::from(text.first() == Some(&b'-'));
    let point = if text.get(whole) == Some(&b'0') {
        whole + 1
    } else {
        digits_end(text, whole)
    };
    if point == whole {
        return None;
    }
    if text.get(point) != Some(&b'.') {
        return Some(point);
    }
    let end = digits_end(text, point + 1);
    if end > point + 1 { Some(end) } else { None }
}

/// Passes over digits, eight at a time.
#[inline(always)]
fn digits_end(text: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    while let Some(block) = text.get(at..).and_then(<[u8]>::first_chunk) {
        // A byte is a digit if, less the code of zero, it stays under 128 when 118 is added.
        let values = u64::from_le_bytes(*block) ^ (ONES * u64::from(b'0'));
        match (values.wrapping_add(ONES * 118) | values) & (ONES * 128) {
            0 => at += 8,
            others => return at + others.trailing_zeros() as usize / 8,
        }
    }
    at + text
        .iter()
        .skip(at)
        .take_while(|byte| byte.is_ascii_digit())
        .count()
}

#[inline(never)]
pub fn value(run: &[u8]) -> f64 {
    str::from_utf8(run)
        .ok()
        .and_then(|text| text.parse().ok())
        .unwrap_or(f64::NAN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_follows_the_grammar_and_is_finite() {
        for good in ["0", "-0.5", "12345678901234567890", "1E+3", "1e-999"] {
            assert!(is_valid(good.as_bytes()), "{good}");
        }
        for bad in ["", "-", "01", "1.", ".5", "1e", "12px", "1e999"] {
            assert!(!is_valid(bad.as_bytes()), "{bad}");
        }
    }

    #[test]
    fn a_plain_number_ends_only_when_another_byte_shows_it() {
        assert_eq!(plain_length(b"-12.5,"), Some(5));
        assert_eq!(plain_length(b"-12.5"), None);
        assert_eq!(plain_length(b"1e3,"), None);
    }

    #[test]
    fn digits_end_at_any_other_byte_in_any_place() {
        for byte in (0..=u8::MAX).filter(|byte| !byte.is_ascii_digit()) {
            for at in 0..20 {
                let mut text = [b'9'; 20];
                text[at] = byte;
                assert_eq!(digits_end(&text, 0), at);
            }
        }
    }
}
