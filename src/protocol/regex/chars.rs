//! Sets of characters. One that is all ASCII allocates nothing.

const FIRST_WIDE: u32 = 128;
const LAST: u32 = char::MAX as u32;

const DIGITS: &[(char, char)] = &[('0', '9')];
const WORD: &[(char, char)] = &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
const LINE_ENDS: &[(char, char)] = &[('\n', '\n'), ('\r', '\r'), ('\u{2028}', '\u{2029}')];
const SPACES: &[(char, char)] = &[
    ('\t', '\r'),
    (' ', ' '),
    ('\u{a0}', '\u{a0}'),
    ('\u{1680}', '\u{1680}'),
    ('\u{2000}', '\u{200a}'),
    ('\u{2028}', '\u{2029}'),
    ('\u{202f}', '\u{202f}'),
    ('\u{205f}', '\u{205f}'),
    ('\u{3000}', '\u{3000}'),
    ('\u{feff}', '\u{feff}'),
];

#[derive(Clone, Default)]
pub struct Chars {
    /// One bit for each character.
    ascii: u128,
    /// The other code points, as ranges that are in order and do not overlap.
    wide: Vec<(u32, u32)>,
}

impl Chars {
    /// The code points from `first` to `last`, which is not less.
    pub fn range(first: u32, last: u32) -> Self {
        let from = |code: u32| u128::MAX.checked_shl(code).unwrap_or(0);
        let wide = if last < FIRST_WIDE {
            Vec::new()
        } else {
            vec![(first.max(FIRST_WIDE), last)]
        };
        Self {
            ascii: from(first) & !from(last + 1),
            wide,
        }
    }

    /// What a backslash and this letter stand for, if that is a class such as `\d`.
    pub fn class(letter: char) -> Option<Self> {
        let chars = match letter {
            'd' | 'D' => Self::of(DIGITS),
            'w' | 'W' => Self::of(WORD),
            's' | 'S' => Self::of(SPACES),
            _ => return None,
        };
        Some(if letter.is_ascii_uppercase() {
            chars.complement()
        } else {
            chars
        })
    }

    /// What a dot matches.
    pub fn dot() -> Self {
        Self::of(LINE_ENDS).complement()
    }

    /// All that is not ASCII.
    pub fn wide() -> Self {
        Self::range(FIRST_WIDE, LAST)
    }

    fn of(ranges: &[(char, char)]) -> Self {
        ranges
            .iter()
            .map(|&(first, last)| Self::range(first.into(), last.into()))
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.ascii == 0 && self.wide.is_empty()
    }

    pub fn add(&mut self, other: &Self) {
        self.ascii |= other.ascii;
        for &(mut first, mut last) in &other.wide {
            let start = self.wide.partition_point(|range| range.1 < first);
            let end = self.wide.partition_point(|range| range.0 <= last);
            if start < end {
                first = first.min(self.wide[start].0);
                last = last.max(self.wide[end - 1].1);
            }
            self.wide.splice(start..end, [(first, last)]);
        }
    }

    pub fn complement(&self) -> Self {
        let mut wide = Vec::new();
        let mut next = FIRST_WIDE;
        for &(first, last) in &self.wide {
            if next < first {
                wide.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= LAST {
            wide.push((next, LAST));
        }
        Self {
            ascii: !self.ascii,
            wide,
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let meets = |&(first, last): &(u32, u32)| {
            let next = self.wide.partition_point(|range| range.1 < first);
            self.wide.get(next).is_some_and(|range| range.0 <= last)
        };
        self.ascii & other.ascii != 0 || other.wide.iter().any(meets)
    }
}

impl FromIterator<Chars> for Chars {
    fn from_iter<I: IntoIterator<Item = Chars>>(sets: I) -> Self {
        let mut union = Self::default();
        for set in sets {
            union.add(&set);
        }
        union
    }
}
