//! Blocks in `<a2ui-json>` or `<a2ui>` tags, which must hold messages and nothing else.
//!
//! Prose may also only speak of the tags. Where an opening tag could be either, it is handed on as text, and the
//! closing tag decides.

use super::{
    Closers, Flaw, Found, Framer, Region, Subject, SyntaxFault,
    ahead::{Ahead, Miss, holds, or},
    prose::Place,
};

/// What is known of the block that the framer is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Block {
    Outside,
    /// Nothing has followed the opening tag yet. Anything but JSON is this flaw.
    Empty(Flaw),
    /// It has had messages, and nothing else.
    Filled,
    /// It holds prose, which is a fault if a closing tag shows that it was a block.
    Doubtful,
    /// The opening tag starts a sentence, so the closing tag may be part of one too.
    Mentioned,
    /// It has had its fault.
    Spoilt,
}

/// What to do at a tag.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tag {
    length: usize,
    /// It is handed on with the prose around it.
    is_text: bool,
    /// The state after it.
    block: Block,
    fault: Option<SyntaxFault>,
}

impl Block {
    /// A message or a list of them begins.
    pub fn fill(&mut self) {
        match self {
            // No closing tag follows a fence.
            Self::Empty(Flaw::NotAsMarked) => *self = Self::Outside,
            Self::Empty(_) => *self = Self::Filled,
            Self::Mentioned => *self = Self::Outside,
            _ => {}
        }
    }

    /// Something other than white space stands between the messages.
    pub fn add_prose(&mut self) {
        if *self == Self::Filled {
            *self = Self::Doubtful;
        }
    }

    /// Reads the tag that `ahead` starts with.
    pub fn tag(self, ahead: Ahead<'_>, place: Place, subject: Subject) -> Result<Tag, Miss> {
        let end = or(ahead.opening_tag(), || ahead.closing_tag())?;
        let marker = Tag {
            length: end.at,
            is_text: false,
            block: Self::Outside,
            fault: None,
        };
        if subject == Subject::Json {
            return Ok(marker);
        }
        let name = ahead.one_of(["</", "<"])?.any_case(b"a2ui")?;
        let is_for_json = holds(name.one_of(["-", "_"]))?;
        let flaw = if is_for_json {
            Flaw::NotInBlock
        } else {
            Flaw::Express
        };
        if holds(ahead.closing_tag())? {
            return self.close(end, place, flaw, marker);
        }
        let block = open(end, place, flaw)?;
        Ok(Tag {
            is_text: !matches!(block, Self::Empty(_)),
            block,
            ..marker
        })
    }

    fn close(self, end: Ahead<'_>, place: Place, flaw: Flaw, marker: Tag) -> Result<Tag, Miss> {
        let fault = |flaw, known_at| {
            Some(SyntaxFault {
                flaw,
                start: 0,
                end: end.at,
                known_at,
            })
        };
        Ok(match self {
            Self::Outside => Tag {
                is_text: place != Place::LineStart,
                ..marker
            },
            Self::Filled | Self::Spoilt => marker,
            Self::Empty(_) => Tag {
                fault: fault(Flaw::EmptyBlock, end.at),
                ..marker
            },
            Self::Doubtful => Tag {
                fault: fault(flaw, end.at),
                ..marker
            },
            Self::Mentioned if holds(end.sentence())? => Tag {
                is_text: true,
                ..marker
            },
            Self::Mentioned => Tag {
                fault: fault(flaw, end.at),
                ..marker
            },
        })
    }
}

/// The state after an opening tag that ends at `end`.
fn open(end: Ahead<'_>, place: Place, flaw: Flaw) -> Result<Block, Miss> {
    // "Inside <a2ui-json></a2ui-json> tags" reads on after the pair.
    let after = if place == Place::InSentence {
        end.optional(Ahead::closing_tag)?
    } else {
        end
    };
    let reads_on = holds(after.sentence())?;
    let stands_alone =
        place == Place::LineStart && !reads_on && !holds(end.literal(b" ").and_then(Ahead::word))?;
    if stands_alone || holds(end.block_content())? {
        return Ok(Block::Empty(flaw));
    }
    Ok(match (place, reads_on) {
        (Place::InSentence, true) => Block::Outside,
        (Place::InSentence, false) if holds(end.rest_of_mention())? => Block::Outside,
        (_, true) => Block::Mentioned,
        (_, false) => Block::Doubtful,
    })
}

impl Framer {
    pub(super) fn take_tag(&mut self, tag: Tag) -> Option<Found> {
        self.block = tag.block;
        if tag.is_text {
            return Some(self.text_in_sentence(tag.length));
        }
        self.seen.fence &= !matches!(tag.block, Block::Empty(_));
        self.window.advance(tag.length);
        self.region = Region::Gap(Closers::Prose);
        tag.fault.map(Found::Stray)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(place: Place, text: &str) -> Block {
        Block::Outside
            .tag(Ahead::new(text.as_bytes(), true), place, Subject::A2ui)
            .unwrap()
            .block
    }

    #[test]
    fn a_tag_before_json_or_alone_at_the_start_of_a_line_opens_a_block() {
        assert_eq!(
            after(Place::InSentence, "<a2ui-json>\n[]"),
            Block::Empty(Flaw::NotInBlock)
        );
        assert_eq!(
            after(Place::LineStart, "<a2ui-json>\nno"),
            Block::Empty(Flaw::NotInBlock)
        );
        assert_eq!(
            after(Place::InSentence, "<a2ui> root = Text()"),
            Block::Empty(Flaw::Express)
        );
    }

    #[test]
    fn a_tag_within_a_sentence_opens_none() {
        for text in [
            "<a2ui-json> tags",
            "<a2ui>.",
            "<a2ui-json></a2ui-json> tags",
            "<a2ui-json>...</a2ui-json>",
        ] {
            assert_eq!(after(Place::InSentence, text), Block::Outside, "{text}");
        }
    }

    #[test]
    fn any_other_is_left_to_its_closing_tag() {
        assert_eq!(after(Place::InSentence, "<a2ui-json>no"), Block::Doubtful);
        assert_eq!(
            after(Place::LineStart, "<a2ui-json> tags hold it"),
            Block::Mentioned
        );
    }
}
