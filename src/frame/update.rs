//! Data updates, in which a misplaced brace can give another valid message: one with no value deletes.

use super::{
    Flaw, Found, Framer, SyntaxFault,
    ahead::{Ahead, Miss},
};
use crate::json::{Index, Tape};

/// What a data update holds so far.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Update {
    WithoutValue,
    With(Index),
}

impl Update {
    /// `None` for any other message.
    #[inline]
    pub fn of(tape: Tape<'_>) -> Option<Self> {
        let mut older = None;
        for (key, body) in tape.members(0) {
            if key.says(tape.text, b"updateDataModel") {
                return Some(Self::with(tape.member(body, b"value")));
            } else if key.says(tape.text, b"dataModelUpdate") {
                older = older.or(Some(body));
            }
        }
        Some(Self::with(tape.member(older?, b"contents")))
    }

    fn with(value: Option<Index>) -> Self {
        value.map_or(Self::WithoutValue, Self::With)
    }
}

impl Framer {
    /// A data update has closed with no value. It is a deletion only if its value does not come next.
    #[cold]
    pub(super) fn after_deletion(&mut self) -> Option<Found> {
        let end = self.lexer.pos();
        match Ahead::new(&self.window.value()[end..], self.ended)
            .more_members()
            .map(|members| members.at)
        {
            Err(Miss::NotYet) => Some(Found::Wait),
            Err(Miss::No) => Some(self.close()),
            Ok(length) => self.give_up(SyntaxFault {
                known_at: end + length,
                ..SyntaxFault::at(end, Flaw::EndedEarly)
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    fn of(text: &str) -> Option<Update> {
        Update::of(Document::parse(text.into(), 8).unwrap().tape())
    }

    #[test]
    fn only_a_data_update_can_lack_its_value() {
        assert_eq!(
            of(r#"{"updateDataModel":{"path":"/a"}}"#),
            Some(Update::WithoutValue)
        );
        assert_eq!(
            of(r#"{"updateDataModel":{"value":null}}"#),
            Some(Update::With(4))
        );
        assert_eq!(
            of(r#"{"dataModelUpdate":{"contents":[]}}"#),
            Some(Update::With(4))
        );
        assert_eq!(of(r#"{"deleteSurface":{}}"#), None);
    }
}
