//! The driver: it asks the framer what comes next in the model's text, and acts on that.

use super::{
    Event, Judge, Message, Turn, late, locate, outlet::Outlet, repair, transaction::Outcome,
};
use crate::{
    carrier::Stop,
    fault::{Fault, Position, Severity},
    frame::{Flaw, Found, Framer, Subject, SyntaxFault},
    rules::{Ending, run},
};

#[derive(Debug)]
pub struct Pipeline {
    pub framer: Framer,
    pub judge: Judge,
    outlet: Outlet,
    /// The turn is ending for a reason of the provider's.
    is_cut: bool,
}

impl Pipeline {
    pub fn new(judge: Judge) -> Self {
        let options = judge.options();
        let subject = if judge.is_a2ui() {
            Subject::A2ui
        } else {
            Subject::Json
        };
        Self {
            framer: Framer::new(options.framing, subject, &options.limits, options.repair),
            outlet: Outlet::new(options),
            judge,
            is_cut: false,
        }
    }

    #[inline]
    pub fn has_stopped(&self) -> bool {
        self.outlet.stopped_at.is_some()
    }

    pub fn push(&mut self, text: &[u8]) {
        self.framer.feed(text);
        self.read();
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.outlet.take_events()
    }

    /// [`Pipeline::push`] and its events, for text that most often only takes a message a little further.
    #[inline]
    pub fn push_token(&mut self, text: &[u8]) -> Vec<Event> {
        self.framer.feed(text);
        if self.framer.lex() && !self.follow() {
            return Vec::new();
        }
        self.read_on()
    }

    #[inline(never)]
    fn read_on(&mut self) -> Vec<Event> {
        self.pass_findings();
        self.read();
        self.take_events()
    }

    /// Lets the judge catch up with the framer, and tells whether it has any events.
    #[inline(always)]
    fn follow(&mut self) -> bool {
        if !self.judge.reader.is_behind(self.framer.token_count()) {
            return false;
        }
        self.judge.advance(self.framer.tape());
        self.judge.has_events()
    }

    #[inline(never)]
    fn read(&mut self) {
        while !self.has_stopped() {
            let found = self.framer.next();
            if self.follow() {
                self.pass_findings();
            }
            if matches!(found, Found::Wait) || self.has_stopped() {
                return;
            }
            self.act(found);
        }
    }

    #[inline]
    fn pass_findings(&mut self) {
        if self.judge.has_events() {
            for event in self.judge.take_events(self.framer.tape()) {
                self.outlet.pass(event);
            }
        }
    }

    #[inline(never)]
    fn act(&mut self, found: Found) {
        match found {
            Found::Wait => {}
            Found::Text(text) => self.outlet.pass(Event::Text(text)),
            Found::Open => {
                self.judge.conversation().has_unreadable |= self.framer.seen().stray_json;
                self.judge.open(self.framer.origin());
            }
            Found::Unwrapped(text) => {
                self.judge.dismiss();
                self.outlet.release();
                self.outlet.pass(Event::Text(text));
            }
            Found::DuplicateKey => {
                self.judge.repeat_key(self.framer.tape());
                self.pass_findings();
            }
            Found::Close => self.close(),
            Found::Broken(fault) => self.abandon(fault),
            Found::Mendable(fault, length) => self.mend_or_abandon(fault, length),
            Found::Stray(fault) => self.stray(fault),
        }
    }

    fn close(&mut self) {
        let outcome = self.judge.close(self.framer.tape());
        self.pass_findings();
        let tape = self.framer.tape();
        let length = tape.span(0).end;
        self.outlet
            .conclude(&self.judge, tape, outcome, &tape.text[..length]);
        if outcome == Outcome::Accepted && !self.judge.options().faults_only {
            let start = self.judge.origin().offset;
            let span = start..start + length as u64;
            let message = Message::new(
                &tape.text[..length],
                span,
                tape,
                self.judge.reader.envelope(),
            );
            self.outlet.pass(Event::Message(message));
        }
    }

    #[cold]
    fn mend_or_abandon(&mut self, fault: SyntaxFault, length: usize) {
        let mended = repair::search(&self.framer, &self.judge, length);
        match mended.filter(|_| !self.is_cut) {
            Some(mended) => {
                repair::judge_again(
                    &mut self.framer,
                    &mut self.judge,
                    &mut self.outlet,
                    fault,
                    mended,
                );
                self.framer.pass_mended();
            }
            None => self.abandon(fault),
        }
    }

    #[cold]
    fn abandon(&mut self, fault: SyntaxFault) {
        let described = locate::syntax(fault, &mut self.framer, &self.judge, true);
        let tape = self.framer.tape();
        let outcome = self.judge.abandon(tape, fault.flaw == Flaw::Truncated);
        self.outlet
            .conclude(&self.judge, tape, outcome, &tape.text[..fault.known_at]);
        // If the provider has said why the answer ends here, that is the fault.
        if !(self.is_cut && self.framer.has_ended()) {
            self.outlet.publish(described);
        }
    }

    #[cold]
    fn stray(&mut self, fault: SyntaxFault) {
        self.judge.conversation().has_unreadable |= fault.flaw.hides_messages();
        let mut described = locate::syntax(fault, &mut self.framer, &self.judge, false);
        // The messages around it are whole, so leaving it out is all the mending that it needs.
        if self.judge.options().repair && fault.flaw.is_punctuation() {
            described.severity = Severity::Warning;
            described.repaired = true;
        }
        if !(self.is_cut && fault.flaw == Flaw::Truncated) {
            self.outlet.publish(described);
        }
    }

    pub fn end_turn(&mut self, stop: Stop) -> Turn {
        let stopped_early = self.has_stopped();
        self.is_cut = !matches!(stop, Stop::Finished(_));
        self.framer.end();
        self.read();
        // Fail-fast has stopped within a message. How much more of it was judged depends on the
        // chunks, so none counts.
        if self.judge.reader.is_open() {
            let outcome = self.judge.dismiss();
            self.outlet
                .conclude(&self.judge, self.framer.tape(), outcome, b"");
        }
        let end = self.framer.end_position();
        self.check_ending(&stop, end);
        let is_unsure = self.framer.seen().stray_json || self.is_cut || self.has_stopped();
        self.judge.conversation().has_unreadable |= is_unsure;
        let (faults, blank_surfaces) = late::end_turn(&mut self.judge, end);
        self.framer.reset();
        self.is_cut = false;
        self.outlet
            .end_turn(faults, blank_surfaces, stop, stopped_early)
    }

    fn check_ending(&mut self, stop: &Stop, end: Position) {
        let seen = self.framer.seen();
        let summary = &self.outlet.summary;
        let is_empty = summary.messages == 0 && summary.errors == 0 && !seen.list;
        // Text in another encoding would otherwise pass for prose.
        let is_owed = self.judge.options().require_messages || seen.bad_utf8;
        let ending = Ending {
            stop,
            lacks_messages: is_empty && is_owed,
            has_bad_utf8: seen.bad_utf8,
        };
        if let Some((code, words)) = run::ending(&ending) {
            self.outlet
                .publish(Fault::at(end, code, Severity::Error, words));
        }
    }
}
