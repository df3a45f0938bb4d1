//! A model's thinking, which is text to its end whatever it holds.

use super::{
    Found, Framer, Region,
    ahead::{Ahead, Miss, holds},
    prose::Place,
};

/// The opening and the closing tag of each way to mark a thought.
const TAGS: [(&str, &str); 3] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("[THINK]", "[/THINK]"),
];

/// After a tag that starts a line, these show that the line is about the tag.
const ABOUT_THE_TAG: [&str; 10] = [
    " tag", " block", " is ", " marks ", " opens ", " starts ", " wraps ", " holds ", " and <",
    " and [",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Thought {
    /// Its place in [`TAGS`].
    tags: u8,
    pub has_json: bool,
}

impl Thought {
    /// The thought that `ahead` starts with. Prose that only speaks of the tag starts none.
    pub fn opening(ahead: Ahead<'_>, place: Place) -> Result<Self, Miss> {
        let end = ahead.one_of(TAGS.map(|(opening, _)| opening))?;
        let is_mention = match place {
            Place::LineStart => holds(end.one_of(ABOUT_THE_TAG))?,
            Place::AfterSentence => holds(end.sentence())?,
            Place::InSentence => !holds(end.word())?,
        };
        if is_mention {
            return Err(Miss::No);
        }
        let tags = TAGS
            .iter()
            .position(|(opening, _)| opening.as_bytes() == end.since(ahead));
        Ok(Self {
            tags: tags.ok_or(Miss::No)? as u8,
            has_json: false,
        })
    }
}

impl Framer {
    pub(super) fn thought(&mut self, mut thought: Thought) -> Option<Found> {
        let rest = self.window.rest();
        let closing = TAGS[usize::from(thought.tags)].1.as_bytes();
        if let Some(at) = memchr::memmem::find(rest, closing) {
            self.region = Region::Prose(Place::LineStart);
            return Some(self.text(at + closing.len()));
        }
        thought.has_json |= rest.contains(&b'{');
        self.region = Region::Thought(thought);
        let tail = rest.len().saturating_sub(closing.len());
        let partial_tag =
            (tail..rest.len()).find(|&at| !self.ended && closing.starts_with(&rest[at..]));
        Some(self.text(partial_tag.unwrap_or_else(|| self.whole_characters())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opens(place: Place, text: &str) -> bool {
        Thought::opening(Ahead::new(text.as_bytes(), true), place).is_ok()
    }

    #[test]
    fn each_tag_opens_a_thought() {
        assert!(opens(Place::LineStart, "<think> okay, so"));
        assert!(opens(Place::AfterSentence, "<thinking>\n"));
        assert!(opens(Place::InSentence, "[THINK]First"));
    }

    #[test]
    fn a_sentence_about_a_tag_opens_none() {
        assert!(!opens(Place::LineStart, "<think> tags are left out."));
        assert!(!opens(Place::AfterSentence, "<think> is left out."));
        assert!(!opens(Place::InSentence, "<think>\n"));
    }
}
