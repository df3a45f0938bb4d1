//! Inside a message: drives the lexer, and says how the message has ended.

use super::{
    Closers, Flaw, Found, Framer, Framing, Region, Subject, SyntaxFault,
    ahead::{Ahead, Miss},
    between, flaw,
    update::Update,
};
use crate::{
    dialect::MessageKind,
    json::{Expect, Step},
};

impl Framer {
    /// Starts a message at the next byte.
    #[inline]
    pub(super) fn open(&mut self) -> Option<Found> {
        self.window.release();
        self.lexer.reset();
        self.block.fill();
        self.is_known_message = false;

        self.region = Region::Message;
        Some(Found::Open)
    }

    #[inline(always)]
    pub(super) fn json(&mut self) -> Option<Found> {
        let text = self.window.value();
        let fits = text.len() <= self.max_bytes;
        let step = match std::mem::replace(&mut self.paused, Step::More) {
            Step::More => self
                .lexer
                .run(if fits { text } else { &text[..self.max_bytes] }),
            paused => paused,
        };
        match step {
            Step::More if fits && !self.ended => Some(Found::Wait),
            Step::Done if self.region == Region::Message => self.end_object(),
            step => self.after(step),
        }
    }

    /// What was read as a message has closed.
    #[inline(never)]
    fn end_object(&mut self) -> Option<Found> {
        let is_a2ui = self.subject == Subject::A2ui;
        if is_a2ui && Update::of(self.tape()) == Some(Update::WithoutValue) {
            self.region = Region::Deletion;
            return None;
        }
        if is_a2ui && self.is_empty_wrapper() {
            return Some(self.leave_empty_wrapper());
        }
        Some(self.close())
    }

    #[inline(never)]
    pub(super) fn after(&mut self, step: Step) -> Option<Found> {
        let in_message = self.region == Region::Message;
        let length = self.window.value().len();
        match step {
            Step::More if length > self.max_bytes => {
                self.give_up(SyntaxFault::at(self.max_bytes, Flaw::TooLarge))
            }
            Step::More => match self.lexer.finish(self.window.value()) {
                Step::Done => self.after(Step::Done),
                _ => self.give_up(flaw::at_end(&self.lexer, self.body_closed(), length)),
            },
            Step::Done if in_message => self.end_object(),
            Step::Done => {
                let text = self.leave_members(self.lexer.pos());
                self.window.seek(self.lexer.pos());
                self.leave_list();
                Some(Found::Text(text))
            }
            Step::Opened => {
                self.consider_member();
                None
            }
            Step::LineBreak => {
                let declared = self.framing == Framing::Jsonl;
                let body_closed = self.body_closed();
                let shown = self.seen.jsonl && self.list.is_none();
                if shown
                    && in_message
                    && self.subject == Subject::A2ui
                    && self.lexer.expect().takes_value()
                {
                    self.region = Region::CutLine;
                }
                let ends = declared || (body_closed && shown);
                if !ends {
                    return None;
                }
                self.give_up(flaw::at_line_end(&self.lexer, body_closed))
            }
            Step::DuplicateKey if in_message => Some(Found::DuplicateKey),
            Step::DuplicateKey => None,
            Step::Error => self.give_up(flaw::of_error(
                &self.lexer,
                self.body_closed(),
                self.window.value(),
            )),
        }
    }

    /// If a whole envelope starts the next line, it is the next message and not a value within this one.
    #[cold]
    pub(super) fn after_cut_line(&mut self) -> Option<Found> {
        let text = self.window.value();
        let line = self.lexer.pos();
        let next = Ahead::new(&text[line..], self.ended)
            .envelope()
            .map(|end| end.at);
        if next == Err(Miss::NotYet) {
            return Some(Found::Wait);
        }
        let Ok(length) = next else {
            self.region = Region::Message;
            return None;
        };
        let known_at = line + length;
        let fault = flaw::at_line_end(&self.lexer, false);
        self.give_up(fault);
        Some(Found::Broken(SyntaxFault { known_at, ..fault }))
    }

    #[inline]
    pub(super) fn close(&mut self) -> Found {
        self.window.seek(self.lexer.pos());
        if !self.lexer.is_multiline() {
            self.window.note_one_line();
        }
        self.seen.jsonl |= self.list.is_none() && !self.lexer.is_multiline();
        self.region = match (self.framing, self.list) {
            (Framing::Jsonl, _) => Region::Line(between::Line::Used),
            (_, Some(_)) => Region::List(Expect::Separator),
            (_, None) => Region::Gap(Closers::Extra),
        };
        Found::Close
    }

    /// Stops reading the JSON as it stands.
    #[cold]
    pub(super) fn give_up(&mut self, fault: SyntaxFault) -> Option<Found> {
        if self.repair && self.begin_broken(fault) {
            return None;
        }
        self.skip_from(fault)
    }

    /// Reports a fault that stands, and goes on from the faulty byte.
    pub(super) fn skip_from(&mut self, fault: SyntaxFault) -> Option<Found> {
        let in_message = self.region != Region::WrapperTail;
        let resume = if fault.flaw == Flaw::Truncated {
            fault.known_at
        } else {
            fault.known_at - 1
        };
        self.window.seek(resume.max(usize::from(in_message)));
        if !in_message && self.forgiving() {
            self.leave_members(fault.known_at);
            self.leave_list();
            return None;
        }
        self.begin_skipping();
        if !in_message {
            return Some(Found::Stray(fault));
        }
        Some(Found::Broken(self.dated(fault)))
    }

    pub(super) fn has_kind(&self) -> bool {
        let tape = self.tape();
        tape.keys(0)
            .any(|key| MessageKind::named(&tape.bytes(key)).is_some())
    }

    /// Whether all that the message lacks is its last brace.
    pub(super) fn body_closed(&self) -> bool {
        self.subject == Subject::A2ui
            && self.lexer.depth() == 1
            && matches!(self.lexer.expect(), Expect::Separator | Expect::Key)
            && self.has_kind()
    }
}
