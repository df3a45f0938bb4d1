//! Edited text that remembers where in the model's message each of its bytes came from.

use std::ops::Range;

use crate::{
    fault::{Origins, Position},
    sort,
};

/// A message, or a part of one, made of copies of the model's text and of text of our own.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    text: Vec<u8>,
    /// In order of `at`. The first is at 0.
    runs: Vec<Run>,
}

/// A stretch of a draft, which lasts until the next.
#[derive(Debug, Clone, Copy)]
struct Run {
    at: u32,
    /// Where it starts in the model's message, or for text of our own, where it was put.
    from: u32,
    is_copy: bool,
}

/// A range of a draft, and what is to stand there instead.
pub type Splice = (Range<usize>, Draft);

impl Run {
    fn origin_of(self, at: usize) -> usize {
        let moved = if self.is_copy {
            at - self.at as usize
        } else {
            0
        };
        self.from as usize + moved
    }
}

impl Draft {
    /// The model's message, unchanged.
    pub fn of(text: &[u8]) -> Self {
        let mut draft = Self::default();
        draft.push(text, 0, true);
        draft
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    fn push(&mut self, text: &[u8], from: usize, is_copy: bool) {
        if text.is_empty() {
            return;
        }
        let at = self.text.len();
        let goes_on = |last: &Run| last.is_copy == is_copy && last.origin_of(at) == from;
        if !self.runs.last().is_some_and(goes_on) {
            self.runs.push(Run {
                at: at as u32,
                from: from as u32,
                is_copy,
            });
        }
        self.text.extend_from_slice(text);
    }

    fn run_at(&self, at: usize) -> usize {
        let after = self.runs.partition_point(|run| run.at as usize <= at);
        after.saturating_sub(1)
    }

    /// Where a byte came from, or for one of our own, where it was put.
    pub fn origin(&self, at: usize) -> usize {
        self.runs
            .get(self.run_at(at))
            .map_or(0, |run| run.origin_of(at))
    }

    /// Adds a part of another draft.
    pub fn copy(&mut self, other: &Self, range: Range<usize>) {
        let mut at = range.start;
        let mut run = other.run_at(at);
        while at < range.end {
            let next = other.runs.get(run + 1);
            let end = next.map_or(range.end, |next| range.end.min(next.at as usize));
            let source = other.runs[run];
            self.push(&other.text[at..end], source.origin_of(at), source.is_copy);
            at = end;
            run += 1;
        }
    }

    pub fn append(&mut self, other: &Self) {
        self.copy(other, 0..other.text.len());
    }

    /// Adds text of our own.
    pub fn write(&mut self, text: impl AsRef<[u8]>) {
        self.push(text.as_ref(), self.origin(self.text.len()), false);
    }

    /// A draft of our own text, which counts as standing where this one has the byte `at`.
    pub fn new_text(&self, at: usize, text: impl AsRef<[u8]>) -> Self {
        let mut draft = Self::default();
        draft.push(text.as_ref(), self.origin(at), false);
        draft
    }

    pub fn part(&self, range: Range<usize>) -> Self {
        let mut draft = Self::default();
        draft.copy(self, range);
        draft
    }

    /// This draft with some ranges replaced. One that overlaps an earlier one is passed over.
    pub fn spliced(&self, mut splices: Vec<Splice>) -> Self {
        sort::by_key(&mut splices, |(range, _)| (range.start, range.end));
        let mut draft = Self::default();
        let mut at = 0;
        for (range, new) in splices {
            if range.start >= at {
                draft.copy(self, at..range.start);
                draft.append(&new);
                at = range.end;
            }
        }
        draft.copy(self, at..self.text.len());
        draft
    }

    /// The splices that take out members or items, each with one comma. They must be in order.
    pub fn cuts(&self, ranges: impl IntoIterator<Item = Range<usize>>) -> Vec<Splice> {
        let mut cuts: Vec<Splice> = Vec::new();
        for mut range in ranges {
            let free = cuts.last().map_or(0, |(last, _)| last.end);
            if range.start < free {
                continue;
            }
            let before = self.text[free..range.start].trim_ascii_end();
            let after = self.text[range.end..].trim_ascii_start();
            if before.ends_with(b",") {
                range.start = free + before.len() - 1;
            } else if after.starts_with(b",") {
                range.end = self.text.len() - after.len() + 1;
            }
            cuts.push((range, Self::default()));
        }
        cuts
    }

    /// The lines and columns that its runs came from. The model's message is `written`, at `start`.
    pub fn origins(&self, written: &[u8], start: Position) -> Origins {
        let mut by_origin: Vec<_> = self.runs.iter().collect();
        sort::by_key(&mut by_origin, |run| run.from);
        let mut position = start;
        let mut read = 0;
        let mut places = Vec::new();
        for run in by_origin {
            let from = written.len().min(run.from as usize);
            position = position.after(&written[read..from]);
            read = from;
            places.push((run.at, position, run.is_copy));
        }
        Origins::new(places)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_keeps_its_origin_through_several_edits() {
        let draft = Draft::of(b"abcdef");
        let draft = draft.spliced(vec![(1..2, draft.new_text(1, "XYZ"))]);
        let draft = draft.spliced(vec![(0..0, draft.part(7..8)), (7..8, Draft::default())]);
        assert_eq!(draft.text(), b"faXYZcde");
        let origins: Vec<_> = (0..8).map(|at| draft.origin(at)).collect();
        assert_eq!(origins, [5, 0, 1, 1, 1, 2, 3, 4]);
    }

    #[test]
    fn any_choice_of_items_can_be_cut_out() {
        let draft = Draft::of(b"[0, 1 ,2]");
        let items = [1..2, 4..5, 7..8];
        for choice in 0..8 {
            let is_cut = |item: &usize| choice & (1 << item) != 0;
            let cuts = draft.cuts((0..3).filter(is_cut).map(|item| items[item].clone()));
            let left: Vec<usize> = serde_json::from_slice(draft.spliced(cuts).text()).unwrap();
            assert_eq!(left, Vec::from_iter((0..3).filter(|item| !is_cut(item))));
        }
    }
}
