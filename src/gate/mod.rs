//! The gate: bytes in, events out.
//!
//! The framer finds a message and the `judge` follows its tape. The judge reads the `head` to learn the dialect,
//! then runs the matcher, which calls back into `hooks`. Those stage the message's effect in a `draft` and call the
//! rules. When the message ends the draft is committed or dropped, `locate` gives each finding its place, and `outlet`
//! hands on the events.

mod body;
mod component;
mod diagnose;
mod draft;
mod event;
mod feedback;
mod head;
mod hooks;
mod judge;
mod locate;
mod mend;
mod options;
mod outlet;
mod piece;
mod place;
mod reference;
mod repair;
mod state;
mod turn;
mod update;
#[cfg(feature = "cli")]
mod view;

pub use event::{Event, Message};
use feedback::Ledger;
use judge::{Judge, Verdict};
pub use options::Options;
pub use state::StateError;
pub use turn::{Summary, Turn};
#[cfg(feature = "cli")]
pub(crate) use view::SurfaceView;

use crate::{
    carrier::Decoder,
    catalog::Catalogs,
    dialect::Dialect,
    fault::{Code, Fault, Severity},
    frame::{Break, Flaw, Frame, Framer, Subject},
    rules::syntax,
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
    decoder: Option<Box<Decoder>>,
    framer: Framer,
    judge: Judge,
    summary: Summary,
    ledger: Ledger,
    /// Under repair, the faults of the message being read.
    held: Vec<Fault>,
    /// Where the last message or piece that was forwarded ends.
    sent_until: u64,
    /// Under fail-fast, the turn has had its error.
    stopped: bool,
    /// The turn is ending for a reason of the provider's.
    is_cut: bool,
}

impl Gate {
    /// Starts a conversation with no surfaces.
    pub fn new(catalogs: &Catalogs, options: Options) -> Self {
        let subject = if catalogs.is_plain() {
            Subject::Json
        } else {
            Subject::A2ui
        };
        Self {
            decoder: options
                .from
                .map(|provider| Box::new(Decoder::new(provider, catalogs.is_plain()))),
            framer: Framer::new(options.framing, subject, &options.limits, options.repair),
            judge: Judge::new(catalogs.clone(), options),
            summary: Summary::default(),
            ledger: Ledger::default(),
            held: Vec::new(),
            sent_until: 0,
            stopped: false,
            is_cut: false,
        }
    }

    /// The version of the protocol that was set, or that the stream has shown.
    pub fn dialect(&self) -> Option<Dialect> {
        self.judge
            .options
            .protocol
            .or(self.judge.conversation.dialect)
    }

    /// Whether [`Options::fail_fast`] has stopped this turn, so that the generation can be cancelled.
    pub fn has_stopped(&self) -> bool {
        self.stopped
    }

    /// Reads the next bytes of the model's answer, and gives what they make certain.
    ///
    /// The bytes may be cut anywhere, even inside a character: the faults and messages are the same.
    #[must_use = "the events hold the faults and the accepted messages"]
    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Event> {
        if bytes.len() > PIECE || self.decoder.is_some() || self.stopped {
            return self.push_pieces(bytes);
        }
        self.framer.feed(bytes);
        // Most tokens only take a message a little further.
        if self.framer.lex() && !self.follow() {
            return Vec::new();
        }
        self.events()
    }

    #[inline(never)]
    fn events(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        self.pass_findings(&mut events);
        self.read(&mut events);
        events
    }

    #[inline(never)]
    fn push_pieces(&mut self, bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        for piece in bytes.chunks(PIECE) {
            if self.stopped {
                break;
            }
            self.framer.feed(
                self.decoder
                    .as_mut()
                    .map_or(piece, |decoder| decoder.push(piece)),
            );
            self.read(&mut events);
        }
        events
    }

    /// Lets the judge catch up with the framer, and tells whether it has found anything.
    #[inline(always)]
    fn follow(&mut self) -> bool {
        if !self.judge.is_behind(self.framer.token_count()) {
            return false;
        }
        self.judge.advance(self.framer.tape());
        self.judge.has_events()
    }

    #[inline(never)]
    fn read(&mut self, events: &mut Vec<Event>) {
        while !self.stopped {
            let frame = self.framer.next();
            if self.follow() {
                self.pass_findings(events);
            }
            if matches!(frame, Frame::Wait) || self.stopped {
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
                self.release(events);
                self.hand_on(text, events);
            }
            Frame::DuplicateKey => {
                let tape = self.framer.tape();
                let key = tape.len() - 1;
                self.judge.findings.add(Code::DuplicateKey, key, || {
                    syntax::duplicate_key(&tape.bytes(key))
                });
                self.pass_findings(events);
            }
            Frame::Close => self.close(events),
            Frame::Wrecked(fault, length) if self.repair(fault, length, events) => {
                self.framer.pass_wreck()
            }
            Frame::Broken(fault) | Frame::Wrecked(fault, _) => self.abandon(fault, events),
            Frame::Stray(fault) => self.stray(fault, events),
        }
    }

    fn close(&mut self, events: &mut Vec<Event>) {
        let tape = self.framer.tape();
        let (verdict, length, start) = (
            self.judge.close(tape),
            tape.span(0).end,
            self.judge.origin().offset,
        );
        let is_wanted = verdict == Verdict::Accepted && !self.judge.options.faults_only;
        let message =
            is_wanted.then(|| Message::new(&tape.text[..length], start..start + length as u64));
        self.pass_findings(events);
        self.conclude(verdict, message, length, events);
    }

    #[cold]
    fn abandon(&mut self, fault: Break, events: &mut Vec<Event>) {
        let described = self.describe_break(fault, true);
        let verdict = self.judge.abandon(self.framer.tape(), fault.flaw);
        self.conclude(verdict, None, fault.known_at, events);
        // If the provider has said why the answer ends here, that is the fault.
        if !(self.is_cut && self.framer.has_ended()) {
            self.publish(described, events);
        }
    }

    #[cold]
    fn stray(&mut self, fault: Break, events: &mut Vec<Event>) {
        self.judge.conversation.unreadable |= fault.flaw.hides_messages();
        let mut described = self.describe_break(fault, false);
        // The messages around it are whole, so leaving it out is all the mending that it needs.
        if self.judge.options.repair && fault.flaw.is_punctuation() {
            (described.severity, described.repaired) = (Severity::Warning, true);
        }
        if !(self.is_cut && fault.flaw == Flaw::Truncated) {
            self.publish(described, events);
        }
    }
}
