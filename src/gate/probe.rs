//! Judges that stand beside the gate's own, and say what is wrong with a draft at no cost to the conversation.

use super::{Judge, OnError, Options, Resends};
use crate::{
    dialect::Operation,
    fault::{Code, Level, Limits, Position, Severity},
    json::Tape,
    mend::{self, Draft, Fit, Parsed, Probe, Trial, Workshop},
    protocol::Envelope,
    state::Surface,
};

/// Finds the errors that a message has whatever its surface holds.
struct Prober<'a> {
    judge: Judge,
    /// The surface that the message is really for.
    surface: Option<&'a Surface>,
    resends: Option<&'a Resends>,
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
    fn new(judge: &'a Judge, envelope: &Envelope, surface: Option<&str>) -> Self {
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
            resends: judge.transaction.resends.as_deref(),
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

    fn was_sound(&self, id: &[u8]) -> bool {
        let (Some(resends), Some(surface)) = (self.resends, self.surface) else {
            return false;
        };
        let name = String::from_utf8_lossy(id);
        surface.has_component(id) && !resends.has_stand_in(&surface.name(), &name)
    }
}

/// Finds what the schema alone does not allow.
struct SchemaProber {
    judge: Judge,
    /// How many errors a message may have and still fit.
    tolerance: u64,
    /// The fewest that any has had.
    fewest: Option<u64>,
}

impl SchemaProber {
    fn new(judge: &Judge) -> Self {
        let mut options = options_like(judge);
        options.stateless = true;
        _ = options.levels.set(Code::UnknownCatalog, Level::Allow);
        Self {
            judge: beside(judge, options),
            tolerance: 0,
            fewest: None,
        }
    }

    /// If every message so far has had errors, lets one with the fewest fit from now on, and tells so.
    fn relent(&mut self) -> bool {
        self.tolerance = self.fewest.unwrap_or(0);
        self.tolerance > 0
    }

    fn fit(&mut self, tape: Tape<'_>) -> Fit {
        self.judge.judge_whole(tape);
        let errors = self.judge.transaction.findings.errors;
        self.fewest = Some(self.fewest.map_or(errors, |fewest| fewest.min(errors)));
        let mut findings = self.judge.transaction.findings.fresh.drain(..);
        let stray_key = findings.find(|found| {
            let is_of_key = matches!(
                found.code,
                Code::UnknownProperty | Code::MisplacedProperty | Code::BadEnvelope
            );
            is_of_key && found.severity == Severity::Error
        });
        drop(findings);
        match stray_key {
            _ if errors <= self.tolerance => Fit::Valid,
            Some(found) => Fit::StrayKey(tape.token(found.token).start as usize),
            None => Fit::Invalid,
        }
    }
}

/// Lends a workshop for drafts of a message with this envelope, for this surface.
pub fn in_workshop<T>(
    judge: &Judge,
    envelope: &Envelope,
    surface: Option<&str>,
    budget: &mut usize,
    work: impl FnOnce(&mut Workshop<'_>) -> T,
) -> T {
    let mut prober = Prober::new(judge, envelope, surface);
    let grammar = judge.reader.catalogs.grammar(envelope.dialect);
    let nesting = judge.options().limits.nesting as usize;
    work(&mut Workshop::new(grammar, &mut prober, nesting, budget))
}

/// The one way to mend the syntax of the message that the judge has open. A list of components may also have
/// slips in its keys, as long as no other reading has as few.
pub fn mend_syntax(judge: &Judge, written: &[u8], may_be_cut: bool) -> Option<Draft> {
    let broken = Draft::of(written);
    let nesting = judge.options().limits.nesting as usize;
    let mut prober = SchemaProber::new(judge);
    let valid = mend::mend(&broken, nesting, may_be_cut, |tape| prober.fit(tape));
    let envelope = judge.reader.envelope();
    if valid.is_some() || envelope.operation() != Some(Operation::Components) || !prober.relent() {
        return valid;
    }
    let best = mend::mend(&broken, nesting, may_be_cut, |tape| prober.fit(tape))?;
    let budget = &mut Workshop::budget_for(written.len());
    let may_drop = judge.options().salvages();
    let has_only_slips = in_workshop(judge, envelope, None, budget, |workshop| {
        mend::has_only_slips(workshop, best.clone(), may_drop)
    });
    has_only_slips.then_some(best)
}
