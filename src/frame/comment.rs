//! Under repair, a comment between messages. It is held until it ends, since what it says decides whether it may go.

use super::{
    Flaw, Found, Framer, Region, SyntaxFault,
    ahead::{Ahead, Miss, holds},
    likeness,
    list::Habit,
};
use crate::{json::Expect, mend};

impl Framer {
    /// Passes over the comment that the unread text starts with, and stays in the same region.
    #[inline]
    pub(super) fn mend_comment(&mut self) -> Result<Option<Found>, Miss> {
        if !self.repair {
            return Err(Miss::No);
        }
        Ahead::new(self.window.rest(), self.ended).one_of(["//", "/*", "# "])?;
        self.take_comment()
    }

    #[cold]
    fn take_comment(&mut self) -> Result<Option<Found>, Miss> {
        let is_block = self.window.rest().starts_with(b"/*");
        let Some(length) = self.comment_length(is_block)? else {
            self.begin_skipping();
            let flaw = Flaw::Unexpected(b'/', Expect::Item);
            return Ok(Some(Found::Stray(SyntaxFault::at(0, flaw))));
        };
        let (comment, after) = self.window.rest().split_at(length);
        let is_last = matches!(self.region, Region::List(_))
            && holds(Ahead::new(after, self.ended).spaces().literal(b"]"))?;
        // A list on one line goes on after the remark, and a message that is commented out starts it.
        let swallows = !is_block
            && !comment[2..].trim_ascii_start().starts_with(b"{")
            && likeness::has_lookalike(comment);
        let flaw = if swallows {
            Flaw::CommentedOut
        } else if mend::is_omission(comment, is_last) {
            Flaw::LeftOut
        } else {
            Flaw::Loose(b'/')
        };
        self.window.advance(length);
        let is_news = !flaw.is_punctuation() || self.is_first_in_list(Habit::Comments);
        Ok(is_news.then_some(Found::Stray(SyntaxFault {
            flaw,
            start: 0,
            end: length,
            known_at: length,
        })))
    }

    /// `None` if it never ends, or is longer than a message may be.
    fn comment_length(&mut self, is_block: bool) -> Result<Option<usize>, Miss> {
        let start = self.window.rest_offset();
        let rest = self.window.rest();
        let held = &rest[..rest.len().min(self.max_bytes).max(2)];
        let from = (self.comment_searched.saturating_sub(start) as usize).clamp(2, held.len());
        let end = if is_block {
            memchr::memmem::find(&held[from..], b"*/").map(|at| at + 2)
        } else {
            memchr::memchr2(b'\n', b'\r', &held[from..])
        };
        if let Some(end) = end {
            return Ok(Some(from + end));
        }
        self.comment_searched = start + held.len() as u64 - 1;
        match (held.len() < rest.len(), self.ended) {
            (false, false) => Err(Miss::NotYet),
            (false, true) if !is_block => Ok(Some(rest.len())),
            _ => Ok(None),
        }
    }
}
