//! Code fences, which hold messages or a sample that is part of the prose.
//!
//! A fence that starts with JSON holds messages, unless prose has come before it and it closes with no sign of UI. It
//! is held back until one or the other is certain. Any other fence is code, in which only a plain likeness to a message
//! counts.

use std::cell::Cell;

use super::{
    Closers, Flaw, Found, Framer, Region, Subject,
    ahead::{Ahead, Miss, holds, or},
    block::Block,
    prose::Place,
};

/// What a backtick in prose begins. Each has its length.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backticks {
    /// The fence before or after messages.
    AroundMessages(usize),
    /// A fence with the label `a2ui`, which must hold messages.
    BeforeA2ui(usize),
    /// A fence before JSON that may be a sample.
    BeforeJson(usize),
    OpenCode(usize),
    CloseCode(usize),
    /// Inline code, or a fence that means nothing where it stands.
    Text(usize),
}

/// How far a fence that may be a sample has been searched. Offsets count from its first backtick.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Search {
    content: u16,
    at: u32,
}

impl Framer {
    pub(super) fn backticks(&self, ahead: Ahead<'_>, place: Place) -> Result<Backticks, Miss> {
        let is_a2ui = self.subject == Subject::A2ui;
        let awaits_json = matches!(self.block, Block::Empty(_));
        let fence = match ahead.fence() {
            Err(Miss::No) if !awaits_json => {
                let mention = || ahead.one_of(["`<think", "`[THINK", "`\""]);
                let end = if is_a2ui {
                    or(ahead.inline_code(), mention)
                } else {
                    mention()
                };
                return Ok(Backticks::Text(end?.at));
            }
            fence => fence?,
        };
        if self.seen.fence {
            return Ok(Backticks::AroundMessages(fence.at));
        }
        let in_prose = is_a2ui && !awaits_json && self.quoted.is_none();
        let may_be_code = in_prose && place == Place::LineStart;
        if may_be_code
            && self.code_fence.is_some_and(|length| fence.at >= length)
            && holds(fence.spaces_in_line().literal(b"\n"))?
        {
            return Ok(Backticks::CloseCode(fence.at));
        }
        let may_be_marked = may_be_code && self.code_fence.is_none();
        if may_be_marked {
            match fence
                .any_case(b"a2ui")
                .and_then(|label| label.spaces_in_line().literal(b"\n"))
            {
                Err(Miss::No) => {}
                end => return Ok(Backticks::BeforeA2ui(end?.at)),
            }
        }
        match ahead.json_fence(self.subject, self.repair) {
            Ok(content) => {
                let may_be_sample = in_prose && self.seen.prose && self.block != Block::Filled;
                if may_be_sample && !holds(content.empty_list())? {
                    return Ok(Backticks::BeforeJson(content.at));
                }
                Ok(Backticks::AroundMessages(content.at))
            }
            Err(Miss::No) if !awaits_json => {
                let label = fence.many(|byte| !matches!(byte, b'`' | b'\n'));
                if may_be_marked && holds(label.literal(b"\n"))? {
                    return Ok(Backticks::OpenCode(fence.at));
                }
                Ok(Backticks::Text(fence.at))
            }
            Err(miss) => Err(miss),
        }
    }

    pub(super) fn take_backticks(&mut self, backticks: Backticks) -> Option<Found> {
        match backticks {
            Backticks::AroundMessages(length) => self.pass_fence(length),
            Backticks::BeforeA2ui(length) => {
                self.block = Block::Empty(Flaw::NotAsMarked);
                self.pass_fence(length);
            }
            Backticks::BeforeJson(length) => {
                self.region = Region::Fenced(Search {
                    content: length as u16,
                    at: length as u32,
                });
            }
            Backticks::OpenCode(length) => {
                self.code_fence = Some(length);
                return Some(self.text_in_sentence(length));
            }
            Backticks::CloseCode(length) => {
                self.code_fence = None;
                return Some(self.text_in_sentence(length));
            }
            Backticks::Text(length) => return Some(self.text_in_sentence(length)),
        }
        None
    }

    fn pass_fence(&mut self, length: usize) {
        self.seen.fence = !self.seen.fence;
        self.window.advance(length);
        self.region = Region::Gap(Closers::Prose);
    }

    /// Searches on for a sign of UI or the closing fence. With neither, the JSON is taken for messages.
    pub(super) fn fenced(&mut self, search: Search) -> Option<Found> {
        let rest = self.window.rest();
        let limit = rest.len().min(self.max_bytes);
        let mut searched = limit;
        let mut is_ui = self.ended || rest.len() > limit;
        for at in search.at as usize..limit {
            let needed = Cell::new(0);
            let ahead = Ahead::new(&rest[at..], self.ended).noting(&needed);
            let starts_word =
                rest[at].is_ascii_alphabetic() && !rest[at - 1].is_ascii_alphanumeric();
            let found = match rest[at] {
                b'\n' => ahead
                    .literal(b"\n")
                    .and_then(|line| line.spaces_in_line().fence()),
                _ if starts_word => ahead.sign_of_ui(),
                _ => continue,
            };
            match found {
                Err(Miss::No) => continue,
                Err(Miss::NotYet) => {
                    searched = at;
                    is_ui = false;
                }
                Ok(_) if starts_word => {
                    searched = at + needed.get();
                    is_ui = true;
                }
                Ok(end) => return Some(self.text_in_sentence(at + end.at)),
            }
            break;
        }
        if !is_ui {
            let at = search.at.max(searched as u32);
            self.region = Region::Fenced(Search { at, ..search });
            return Some(Found::Wait);
        }
        self.note_needed(searched);
        self.pass_fence(usize::from(search.content));
        None
    }
}

#[cfg(test)]
mod tests {
    use crate::frame::testing::read;

    #[test]
    fn json_is_a_sample_only_after_prose_and_with_no_sign_of_ui() {
        let sample = "So:\n```json\n{\"port\":80}\n```\n";
        assert_eq!(read(sample).text, sample);
        assert_eq!(read("```json\n{\"port\":80}\n```\n").messages, 1);
        assert_eq!(read("So:\n```json\n{\"children\":[]}\n```\n").messages, 1);
    }

    #[test]
    fn code_ends_at_a_fence_as_long_as_its_first() {
        assert_eq!(read("````c\nx\n```\nx\n{}\n").messages, 0);
        assert_eq!(read("````c\nx\n````\nx\n{}\n").messages, 1);
    }
}
