//! The sorts of value that a renderer treats differently, and how many of each a path leads to.

use crate::{json::Kind, protocol::text, state::Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Null,
    True,
    False,
    Number,
    EmptyText,
    /// Text that is an ISO 8601 date.
    Date,
    /// Text that is a number.
    Decimal,
    /// Text that is a script URL.
    Script,
    /// Any other text.
    Text,
    /// A list whose text starts with a script URL.
    ScriptList,
    List,
    Object,
}

impl Class {
    const ALL: [Self; 12] = [
        Self::Null,
        Self::True,
        Self::False,
        Self::Number,
        Self::EmptyText,
        Self::Date,
        Self::Decimal,
        Self::Script,
        Self::Text,
        Self::ScriptList,
        Self::List,
        Self::Object,
    ];

    #[inline]
    pub fn of(value: Value<'_>) -> Self {
        if let Some(text) = value.string() {
            return Self::of_text(&text);
        }
        match value.kind() {
            Kind::Array
                if value
                    .leading_string()
                    .is_some_and(|url| text::is_script(&url)) =>
            {
                Self::ScriptList
            }
            Kind::Array => Self::List,
            Kind::Number => Self::Number,
            Kind::True => Self::True,
            Kind::False => Self::False,
            Kind::Null => Self::Null,
            _ => Self::Object,
        }
    }

    #[inline]
    fn of_text(text: &[u8]) -> Self {
        match text {
            [] => Self::EmptyText,
            _ if text::is_date(text) => Self::Date,
            _ if text::is_decimal(text) => Self::Decimal,
            _ if text::is_script(text) => Self::Script,
            _ => Self::Text,
        }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Self::Null => Kind::Null,
            Self::True => Kind::True,
            Self::False => Kind::False,
            Self::Number => Kind::Number,
            Self::EmptyText | Self::Date | Self::Decimal | Self::Script | Self::Text => {
                Kind::String
            }
            Self::ScriptList | Self::List => Kind::Array,
            Self::Object => Kind::Object,
        }
    }

    pub fn runs_script(self) -> bool {
        matches!(self, Self::Script | Self::ScriptList)
    }
}

/// A set of classes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Classes(u16);

impl Classes {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Class> {
        std::iter::from_fn(move || {
            let class = Class::ALL.get(self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(*class)
        })
    }
}

impl FromIterator<Class> for Classes {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Class>>(classes: I) -> Self {
        let bits = classes.into_iter().map(|class| 1 << class as u16);
        Self(bits.fold(0, |all, bit| all | bit))
    }
}

/// How many values of each class a path leads to. It is more than one only through a list's rows.
#[derive(Debug, Clone, Default)]
pub struct Census {
    counts: [u32; Class::ALL.len()],
    pub classes: Classes,
}

impl Census {
    /// Counts a value in, or with -1 out.
    #[inline]
    pub fn count(&mut self, class: Class, change: i32) {
        let count = &mut self.counts[class as usize];
        *count = count.wrapping_add_signed(change);
        self.classes.0 &= !(1 << class as u16);
        self.classes.0 |= u16::from(*count > 0) << class as u16;
    }
}
