//! Repair: a broken message that can be mended in exactly one way is judged again as mended.
//!
//! A misplaced closer looks like a fault of the schema before it looks like one of syntax, so under
//! repair the faults of a message are held until it ends.

use super::{Event, Judge, Message, Options, locate, outlet::Outlet, transaction::Outcome};
use crate::{
    fault::{Code, Finding, Level, Severity},
    frame::{Framer, SyntaxFault},
    json::{Document, Tape},
    mend::{self, Draft, Fit},
};

pub struct Mended {
    document: Document,
    draft: Draft,
    /// Nothing before this offset has been changed.
    untouched: usize,
    /// The length of the message as the model wrote it.
    length: usize,
}

/// Looks for the one way to mend the first `length` bytes of the framer's message.
pub fn search(framer: &Framer, judge: &Judge, length: usize) -> Option<Mended> {
    let text = &framer.tape().text[..length];
    let nesting = judge.options().limits.nesting as usize;
    let mut probe = schema_judge(judge);
    let draft = mend::mend(
        &Draft::of(text),
        nesting,
        framer.broken_may_be_cut(),
        |tape| fit(&mut probe, tape),
    )?;
    let pairs = text.iter().zip(draft.text());
    let untouched = pairs.take_while(|(old, new)| old == new).count();
    let document = Document::parse(draft.text().to_vec(), nesting)?;
    Some(Mended {
        document,
        draft,
        untouched,
        length,
    })
}

/// Reports a syntax fault as mended, and judges the mended message in the place of the broken one.
pub fn judge_again(
    framer: &mut Framer,
    judge: &mut Judge,
    outlet: &mut Outlet,
    fault: SyntaxFault,
    mended: Mended,
) {
    let tape = mended.document.tape();
    let origin = judge.origin();
    let known_at = origin.offset + framer.broken_known_at() as u64;
    let mut described = locate::syntax(fault, framer, judge, true);
    described.severity = Severity::Warning;
    described.repaired = true;
    described.known_at = known_at;
    outlet.take_held();
    outlet.publish(described);

    judge.dismiss();
    judge.open(origin);
    let origins = mended.draft.origins(framer.tape().text, origin);
    judge.transaction.origins = origins.clone();
    judge.advance(tape);
    // Pieces from before the first change have been sent already.
    let sent = outlet
        .sent_until
        .min(origin.offset + mended.untouched as u64);
    judge
        .transaction
        .ready
        .retain(|piece| piece.message.span().end > sent);
    let outcome = judge.close(tape);
    for mut event in judge.take_events(tape) {
        if let Event::Fault(fault) = &mut event {
            locate::unmend(fault, origin, tape.text, &origins);
            fault.known_at = known_at;
        }
        outlet.pass(event);
    }
    outlet.conclude(judge, tape, outcome, &framer.tape().text[..mended.length]);
    if outcome == Outcome::Accepted {
        let end = origin.offset + mended.draft.origin(tape.text.len()) as u64;
        let message = Message::new(tape.text, origin.offset..end, tape, judge.reader.envelope());
        outlet.pass(Event::Message(message));
    }
}

/// A judge like this one, of what the schema alone allows.
fn schema_judge(judge: &Judge) -> Judge {
    let Options {
        protocol,
        limits,
        levels,
        ..
    } = *judge.options();
    let mut options = Options {
        stateless: true,
        protocol,
        limits,
        levels,
        ..Options::default()
    };
    _ = options.levels.set(Code::UnknownCatalog, Level::Allow);
    let mut probe = Judge::new(judge.reader.catalogs.clone(), options);
    probe.reader.stream = judge.reader.stream;
    probe
}

fn fit(probe: &mut Judge, tape: Tape<'_>) -> Fit {
    let outcome = probe.judge_whole(tape);
    let is_stray_key = |found: &Finding| {
        let is_of_key = matches!(
            found.code,
            Code::UnknownProperty | Code::MisplacedProperty | Code::BadEnvelope
        );
        is_of_key && found.severity == Severity::Error
    };
    match probe
        .transaction
        .findings
        .fresh
        .drain(..)
        .find(is_stray_key)
    {
        _ if outcome == Outcome::Accepted => Fit::Valid,
        Some(found) => Fit::StrayKey(tape.token(found.token).start as usize),
        None => Fit::Invalid,
    }
}
