//! Judges that stand beside the gate's own, and say what is wrong with a draft at no cost to the conversation.

use super::{Judge, OnError, Options};
use crate::{
    fault::{Code, Level, Limits, Position, Severity},
    json::Tape,
    mend::{Fit, Parsed, Probe, Trial},
    protocol::Envelope,
    state::Surface,
};

/// Finds the errors that a message has whatever its surface holds.
pub struct Prober<'a> {
    judge: Judge,
    /// The surface that the message is really for.
    surface: Option<&'a Surface>,
}

fn options_like(judge: &Judge) -> Options {
    let options = judge.options();
    Options {
        protocol: options.protocol,
        limits: Limits {
            faults: Limits::default().faults,
            ..options.limits
        },
        levels: options.levels,
        on_error: OnError::Reject,
        ..Options::default()
    }
}

fn beside(judge: &Judge, options: Options) -> Judge {
    let mut new = Judge::new(judge.reader.catalogs.clone(), options);
    new.reader.stream = judge.reader.stream;
    new
}

impl<'a> Prober<'a> {
    /// For drafts of a message with this envelope, for this surface.
    pub fn new(judge: &'a Judge, envelope: &Envelope, surface: Option<&str>) -> Self {
        let mut options = options_like(judge);
        options.continued = true;
        if !envelope.is_guessed() {
            options.protocol = Some(envelope.dialect);
        }
        // It must hear of children even where the gate does not, so it is told to object to no more.
        if judge.options().stateless {
            for &code in Code::ALL {
                if code.needs_state() {
                    _ = options.levels.set(code, Level::Allow);
                }
            }
        }
        let mut probe = beside(judge, options);
        probe.transaction.assumptions.catalog = Some((envelope.dialect, envelope.catalog));
        let conversation = &judge.transaction.conversation;
        let surface = surface.and_then(|id| conversation.find(id.as_bytes()));
        Self {
            judge: probe,
            surface: surface.map(|id| &conversation[id]),
        }
    }
}

impl Probe for Prober<'_> {
    fn judge(&mut self, parsed: Parsed) -> Trial {
        let trial = self.judge.try_out(parsed, Position::START);
        self.judge.transaction.findings.fresh.clear();
        self.judge.dismiss();
        trial
    }

    fn has_component(&self, id: &[u8]) -> bool {
        self.surface
            .is_some_and(|surface| surface.has_component(id))
    }
}

/// Finds what the schema alone does not allow.
pub struct SchemaProber(Judge);

impl SchemaProber {
    pub fn new(judge: &Judge) -> Self {
        let mut options = options_like(judge);
        options.stateless = true;
        _ = options.levels.set(Code::UnknownCatalog, Level::Allow);
        Self(beside(judge, options))
    }

    pub fn fit(&mut self, tape: Tape<'_>) -> Fit {
        self.0.judge_whole(tape);
        let mut findings = self.0.transaction.findings.fresh.drain(..);
        let stray_key = findings.find(|found| {
            let is_of_key = matches!(
                found.code,
                Code::UnknownProperty | Code::MisplacedProperty | Code::BadEnvelope
            );
            is_of_key && found.severity == Severity::Error
        });
        drop(findings);
        match stray_key {
            _ if !self.0.has_errors() => Fit::Valid,
            Some(found) => Fit::StrayKey(tape.token(found.token).start as usize),
            None => Fit::Invalid,
        }
    }
}
