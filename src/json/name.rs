//! A short string in the place where it stands, so that it can be taken in one load whatever its length.

use wide::u8x32;

/// How many of a name's bytes its tail holds.
pub const TAIL: usize = 32;

/// The end of a name, with zeros before it.
pub type Tail = [u8; TAIL];

/// Any `TAIL` bytes of this keep the end of a block and clear the rest.
static MASKS: [[u8; TAIL]; 2] = [[0; TAIL], [0xFF; TAIL]];

#[derive(Debug, Clone, Copy)]
pub struct Name<'a> {
    /// Text that ends with the name.
    text: &'a [u8],
    length: usize,
}

impl<'a> Name<'a> {
    #[inline(always)]
    pub fn of(bytes: &'a [u8]) -> Self {
        Self::ending(bytes, bytes.len())
    }

    /// The last `length` bytes of a text.
    #[inline(always)]
    pub const fn ending(text: &'a [u8], length: usize) -> Self {
        Self { text, length }
    }

    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.text[self.text.len() - self.length..]
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.length
    }

    /// The part of it that is `length` bytes long and has `after` more after it.
    #[inline(always)]
    pub fn part(self, length: usize, after: usize) -> Self {
        Self::ending(&self.text[..self.text.len() - after], length)
    }

    #[inline(always)]
    pub fn tail(self) -> Tail {
        let Some(block) = self.text.last_chunk::<TAIL>() else {
            return padded(self.bytes());
        };
        let mask = MASKS.as_flattened()[self.length.min(TAIL)..].first_chunk();
        let mask = mask.copied().unwrap_or_default();
        (u8x32::from_array(*block) & u8x32::from_array(mask)).to_array()
    }

    #[inline(always)]
    pub fn glimpse(self) -> Glimpse {
        Glimpse {
            tail: u8x32::from_array(self.tail()),
            is_all: self.length <= TAIL,
        }
    }
}

/// A name's tail, loaded once to be asked many times.
#[derive(Debug, Clone, Copy)]
pub struct Glimpse {
    tail: u8x32,
    is_all: bool,
}

impl Glimpse {
    /// Whether the name may hold some short text, going by the two ends of that. They nearly always show that it does not.
    #[inline(always)]
    pub fn may_hold(self, part: &[u8]) -> bool {
        let places = |byte: u8| self.tail.simd_eq(u8x32::splat(byte)).to_bitmask();
        let last = part.len() - 1;
        (places(part[0]) << last) & places(part[last]) != 0 || !self.is_all
    }
}

#[cold]
fn padded(name: &[u8]) -> Tail {
    let mut tail = [0; TAIL];
    tail[TAIL - name.len()..].copy_from_slice(name);
    tail
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tail_does_not_depend_on_what_stands_before_the_name() {
        let text: Vec<u8> = (1..=80).collect();
        for length in 0..=40 {
            let name = Name::ending(&text, length);
            assert_eq!(name.tail(), Name::of(name.bytes()).tail(), "{length}");
        }
    }

    #[test]
    fn a_name_may_hold_whatever_it_does() {
        let name = Name::ending(b"prototype, which stands before /a/constructor/b", 16).glimpse();
        assert!(name.may_hold(b"constructor") && name.may_hold(b"/"));
        assert!(!name.may_hold(b"prototype") && !name.may_hold(b"~"));
    }
}
