//! The gate: bytes in, events out.
//!
//! The framer finds a message and the `judge` follows its tape. The judge reads the `head` to learn the dialect,
//! then runs the matcher, which calls back into `hooks`. Those stage the message's effect in a `draft` and call the
//! rules. When the message ends the draft is committed or dropped, and `locate` gives each finding its place.

mod body;
mod component;
mod diagnose;
mod draft;
mod event;
mod head;
mod hooks;
mod judge;
mod locate;
mod options;
mod reference;
mod turn;

pub use event::{Event, Message};
use judge::Judge;
pub use options::Options;
pub use turn::{Summary, Turn};

use crate::{
    catalog::Catalogs,
    fault::{Code, Fault, Severity},
    frame::{Break, Flaw, Frame, Framer, Subject},
    rules::{limit, syntax},
};

/// A large push is read in pieces of this size, so that it is never all copied and stays in the cache.
const PIECE: usize = 32 << 10;

/// Checks one conversation, as its text arrives.
///
/// ```
/// use emitgate::{Catalogs, Code, Event, Gate, Options};
///
/// let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
/// assert!(gate.push(br#"{"version":"v0.9","updateComponents":{"surfaceId":"do"#).is_empty());
///
/// // The fault comes with the token that makes it certain.
/// let [Event::Fault(fault)] = &gate.push(br#"ck","#)[..] else { panic!() };
/// assert_eq!(fault.code, Code::UnknownSurface);
///
/// let turn = gate.end_turn();
/// assert_eq!(turn.summary.rejected, 1);
/// ```
#[derive(Debug)]
pub struct Gate {
    framer: Framer,
    judge: Judge,
    summary: Summary,
}

impl Gate {
    /// Starts a conversation with no surfaces.
    pub fn new(catalogs: &Catalogs, options: Options) -> Self {
        let subject = if catalogs.is_plain() { Subject::Json } else { Subject::A2ui };
        Self {
            framer: Framer::new(options.framing, subject, &options.limits),
            judge: Judge::new(catalogs.clone(), options),
            summary: Summary::default(),
        }
    }

    /// Reads the next bytes of the model's answer, and gives what they make certain.
    ///
    /// The bytes may be cut anywhere, even inside a character: the faults and messages are the same.
    #[must_use = "the events hold the faults and the accepted messages"]
    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        for piece in bytes.chunks(PIECE) {
            self.framer.feed(piece);
            self.read(&mut events);
        }
        events
    }

    #[inline]
    fn read(&mut self, events: &mut Vec<Event>) {
        loop {
            let frame = self.framer.next();
            if self.judge.is_behind(self.framer.tape()) {
                self.judge.advance(self.framer.tape());
                if !self.judge.findings.fresh.is_empty() {
                    self.report_findings(events);
                }
            }
            if matches!(frame, Frame::Wait) {
                return;
            }
            self.act(frame, events);
        }
    }

    #[inline(never)]
    fn act(&mut self, frame: Frame, events: &mut Vec<Event>) {
        match frame {
            Frame::Wait => {}
            Frame::Text(text) => self.hand_on(text, events),
            Frame::Open => {
                self.judge.conversation.unreadable |= self.framer.seen().stray_json;
                self.judge.open(self.framer.origin());
            }
            Frame::Unwrapped(text) => {
                self.judge.dismiss();
                self.hand_on(text, events);
            }
            Frame::DuplicateKey => {
                let tape = self.framer.tape();
                let key = tape.len() - 1;
                self.judge.findings.add(Code::DuplicateKey, key, || syntax::duplicate_key(&tape.bytes(key)));
                self.report_findings(events);
            }
            Frame::Close => self.close(events),
            Frame::Broken(fault) => {
                self.report_unlisted(fault.known_at, events);
                self.report_break(fault, true, events);
                self.judge.abandon(self.framer.tape(), fault.flaw);
                self.summary.count_message(false);
            }
            Frame::Stray(fault) => {
                self.judge.conversation.unreadable |= fault.flaw == Flaw::Truncated;
                self.report_break(fault, false, events);
            }
        }
    }

    fn hand_on(&self, text: String, events: &mut Vec<Event>) {
        if !text.is_empty() && !self.judge.options.faults_only {
            events.push(Event::Text(text));
        }
    }

    fn close(&mut self, events: &mut Vec<Event>) {
        let tape = self.framer.tape();
        let (accepted, length) = (self.judge.close(tape), tape.span(0).end);
        if !self.judge.findings.fresh.is_empty() {
            self.report_findings(events);
        }
        self.report_unlisted(length, events);
        self.summary.count_message(accepted);
        if accepted && !self.judge.options.faults_only {
            let start = self.judge.origin().offset;
            events.push(Event::Message(Message::new(&self.framer.tape().text[..length], start..start + length as u64)));
        }
    }

    fn report(&mut self, fault: Fault, events: &mut Vec<Event>) {
        self.summary.count_fault(&fault);
        events.push(Event::Fault(fault));
    }

    #[cold]
    fn report_findings(&mut self, events: &mut Vec<Event>) {
        for finding in std::mem::take(&mut self.judge.findings.fresh) {
            self.report(
                locate::finding(finding, self.framer.tape(), self.judge.origin(), self.judge.is_a2ui()),
                events,
            );
        }
    }

    /// Counts the faults of a message that were too many to list. It ends `length` bytes from its start.
    fn report_unlisted(&mut self, length: usize, events: &mut Vec<Event>) {
        if let Some((count, severity)) = self.judge.findings.unlisted {
            let end = self.judge.origin().after(&self.framer.tape().text[..length]);
            self.report(locate::at(end, Code::LimitExceeded, severity, limit::unlisted(count)), events);
        }
    }

    #[cold]
    fn report_break(&mut self, fault: Break, in_message: bool, events: &mut Vec<Event>) {
        let (origin, tape) = (self.framer.origin(), self.framer.tape());
        let (code, words) =
            syntax::describe(fault.flaw, &tape.text[fault.start..fault.end], &self.judge.options.limits);
        if let Some(severity) = self.judge.findings.levels.severity(code, Severity::Error) {
            let within = in_message && self.judge.is_a2ui();
            self.report(locate::syntax(fault, code, severity, words, tape, origin, within), events);
        }
    }
}
