//! The grammar of numbers.

/// Where the run of bytes that could belong to a number ends. Letters count, so that `12px` is one bad number.
#[inline]
pub fn run_end(text: &[u8], from: usize) -> usize {
    let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-');
    from + text[from..].iter().take_while(belongs).count()
}

/// Whether `run` is a JSON number that a renderer can hold.
#[inline]
pub fn is_valid(run: &[u8]) -> bool {
    fn digits(text: &[u8]) -> Option<&[u8]> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &text[count..])
    }
    let whole = match run.strip_prefix(b"-").unwrap_or(run) {
        [b'0', rest @ ..] => Some(rest),
        rest => digits(rest),
    };
    let fraction = whole.and_then(|rest| rest.strip_prefix(b".").map_or(Some(rest), digits));
    match fraction {
        // Without an exponent it takes over 300 digits to overflow.
        Some([]) => run.len() < 300 || value(run).is_finite(),
        Some([b'e' | b'E', b'+' | b'-', rest @ ..] | [b'e' | b'E', rest @ ..]) => {
            digits(rest).is_some_and(<[u8]>::is_empty) && value(run).is_finite()
        }
        _ => false,
    }
}

pub fn value(run: &[u8]) -> f64 {
    str::from_utf8(run).ok().and_then(|text| text.parse().ok()).unwrap_or(f64::NAN)
}
