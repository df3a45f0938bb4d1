//! The driver: it asks the framer what comes next in the model's text, and acts on that.

use super::{
    Event, Judge, Manner, Resends, Turn, call::Call, closing::Closing, late, locate,
    outlet::Outlet, outside::OutsideWrite, places::Places,
};
use crate::{
    carrier::{Decoded, Stop},
    fault::{Code, Debt, Fault, Owed, Position, Severity},
    frame::{Flaw, Form, Found, Framer, Subject, SyntaxFault},
    rules::{Ending, run},
};

#[derive(Debug)]
pub struct Pipeline {
    pub framer: Framer,
    pub judge: Judge,
    pub outlet: Outlet,
    /// The turn is ending for a reason of the provider's.
    is_cut: bool,
    /// That of the last message.
    pub form: Form,
    pub deferred: Vec<OutsideWrite>,
    /// The call of the render tool that is being read. It is taken out while it feeds the pipeline.
    call: Option<Box<Call>>,
    is_in_call: bool,
    has_broken_call: bool,
    /// Why a call that was pushed by itself could not be read.
    pub unread_call: Option<Stop>,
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
            form: Form::default(),
            deferred: Vec::new(),
            call: None,
            is_in_call: false,
            has_broken_call: false,
            unread_call: None,
        }
    }

    #[inline]
    pub fn has_stopped(&self) -> bool {
        self.outlet.stopped_at.is_some()
    }

    pub fn take(&mut self, decoded: Decoded<'_>) {
        // What follows a call that has broken off must not seem to be part of it.
        if std::mem::take(&mut self.has_broken_call) {
            self.read_text(b"\n");
        }
        match (decoded, self.call.take()) {
            (Decoded::Text(text), None) => self.read_text(text),
            (Decoded::Text(text), Some(mut call)) => {
                call.push(self, text);
                self.call = Some(call);
            }
            (Decoded::InCall(is_in_call), open) => {
                if let Some(call) = open {
                    call.end(self, false);
                    self.has_broken_call = self.judge.reader.is_open();
                }
                self.is_in_call = is_in_call;
                if is_in_call {
                    self.form.is_call = true;
                    self.call = Some(Box::new(Call::begin(self)));
                }
            }
        }
    }

    #[inline]
    pub fn is_in_call(&self) -> bool {
        self.is_in_call
    }

    pub fn has_begun(&self) -> bool {
        self.framer.has_begun() || self.is_in_call || !self.outlet.places.is_empty()
    }

    pub fn read_text(&mut self, text: &[u8]) {
        self.framer.feed(text);
        self.read();
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.outlet.take_events()
    }

    /// [`Pipeline::read_text`] and its events, for text that most often only takes a message a little further.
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
                if !self.deferred.is_empty() && !self.must_defer_writes() {
                    self.make_deferred_writes();
                }
                self.framer.note_form(&mut self.form);
                self.form.is_call = self.is_in_call;
                self.judge.open(self.framer.origin());
            }
            Found::Unwrapped(text) => {
                self.judge.dismiss();
                self.outlet.release();
                self.outlet.told.clear();
                self.outlet.pass(Event::Text(text));
            }
            Found::DuplicateKey => {
                self.judge.repeat_key(self.framer.tape());
                self.pass_findings();
            }
            Found::Close => self.closing().close(),
            Found::Broken(fault) => self.closing().break_off(fault),
            Found::Mendable(fault, length) => self.closing().mend_or_break_off(fault, length),
            Found::Stray(fault) => self.stray(fault),
        }
    }

    #[inline]
    fn closing(&mut self) -> Closing<'_> {
        Closing {
            framer: &mut self.framer,
            judge: &mut self.judge,
            outlet: &mut self.outlet,
            is_cut: self.is_cut,
        }
    }

    #[cold]
    fn stray(&mut self, fault: SyntaxFault) {
        self.judge.conversation().has_unreadable |= fault.flaw.hides_messages();
        let mut described = locate::syntax(fault, &mut self.framer, &self.judge, false);
        // The messages around it are whole, so leaving it out is all the mending that it needs.
        if self.judge.options().repair && fault.flaw.is_punctuation() {
            described.mark_repaired();
        }
        let is_loss = match fault.flaw {
            Flaw::Truncated if self.is_cut => return,
            Flaw::StrayText(_) => self.framer.seen().stray_json,
            flaw => !flaw.is_punctuation() && flaw != Flaw::EventStream,
        };
        if is_loss && described.is_error() {
            self.outlet
                .publish_owing(described, Owed::Message { kind: None });
        } else {
            self.outlet.publish(described);
        }
    }

    pub fn end_turn(&mut self, stop: Stop) -> Turn {
        let unread = self
            .unread_call
            .take()
            .filter(|_| matches!(stop, Stop::Finished(_)));
        let stop = unread.unwrap_or(stop);
        let stopped_early = self.has_stopped();
        let is_cut = !matches!(stop, Stop::Finished(_));
        if let Some(call) = self.call.take() {
            call.end(self, is_cut);
        }
        self.is_cut = is_cut;
        self.framer.end();
        self.read();
        // Fail-fast has stopped within a message. How much more of it was judged depends on the
        // chunks, so none counts.
        if self.judge.reader.is_open() {
            self.closing().stop();
        }
        let end = self.framer.end_position();
        self.check_ending(&stop, end);
        let is_unsure = self.framer.seen().stray_json || self.is_cut || self.has_stopped();
        self.judge.conversation().has_unreadable |= is_unsure;
        if stopped_early && !self.outlet.ledger.owes_answer() {
            self.outlet.ledger.add(Debt::new(Owed::Rest, None));
        }
        let manner = self.manner();
        late::end_turn(&mut self.judge, &mut self.outlet, end, self.is_cut);
        self.framer.reset();
        self.is_cut = false;
        self.is_in_call = false;
        self.has_broken_call = false;
        self.outlet.places = Places::default();
        self.set_resends(None);
        self.make_deferred_writes();
        let events = self.outlet.take_events();
        let history = std::mem::take(&mut self.outlet.history).finish(&self.form);
        Turn {
            events,
            summary: std::mem::take(&mut self.outlet.summary),
            stop,
            owed: self.outlet.ledger.debts.clone(),
            history: history.filter(|_| !self.judge.options().faults_only),
            manner,
        }
    }

    pub fn manner(&self) -> Manner {
        Manner {
            dialect: self.judge.dialect(),
            form: self.form.clone(),
        }
    }

    /// Makes the turn a retry, or not. Only a whole message can be told to be one that was sent before.
    pub fn set_resends(&mut self, resends: Option<Box<Resends>>) {
        self.outlet
            .hold_faults(resends.is_some() || self.judge.options().repair);
        self.judge.transaction.resends = resends;
    }

    /// Whether a write from outside would be undone with a message or a turn that is still open.
    pub fn must_defer_writes(&self) -> bool {
        self.judge.reader.is_open() || (self.judge.options().holds() && self.has_begun())
    }

    fn make_deferred_writes(&mut self) {
        for write in std::mem::take(&mut self.deferred) {
            // The model may have deleted its surface since, or written something in its way.
            _ = write.make(&mut self.judge);
        }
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
        let Some((code, words)) = run::ending(&ending) else {
            return;
        };
        let fault = Fault::at(end, code, Severity::Error, words);
        match code {
            Code::NoMessages => self
                .outlet
                .publish_owing(fault, Owed::Message { kind: None }),
            // There is nothing that the model can do about a refusal, or a failure of the vendor's.
            _ if matches!(stop, Stop::Cut(_)) || stop.is_models_failure() => {
                self.outlet.publish_owing(fault, Owed::Rest)
            }
            _ => self.outlet.publish(fault),
        }
    }
}
