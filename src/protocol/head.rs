//! The head of a message: enough of its envelope to tell that it is one, and in which dialect.

use super::{
    Listener, Misfit, Reader,
    reader::{Seen, Stage},
    spelling::Spelling,
};
use crate::{
    dialect::{Dialect, MessageKind},
    frame::is_mistyped_kind,
    json::{Index, Kind, Tape},
};

impl Reader {
    /// Looks along the envelope's keys, and gives `None` until the dialect is settled.
    pub(super) fn read_head(&mut self, tape: Tape<'_>, listener: &mut impl Listener) -> Option<()> {
        while let Stage::Head(at) = self.stage {
            let known = match tape.kind(at)? {
                Kind::Close => Some(at),
                _ => self.read_key(tape, at, listener)?,
            };
            if let Some(known) = known {
                self.settle_dialect(tape.through(known), listener);
                break;
            }
            self.stage = Stage::Head(tape.next_key(at)?);
        }
        Some(())
    }

    /// Gives the token that settles the head, if this member has it.
    fn read_key(
        &mut self,
        tape: Tape<'_>,
        at: Index,
        listener: &mut impl Listener,
    ) -> Option<Option<Index>> {
        let envelope = &mut self.progress.envelope;
        let key = tape.bytes(at);
        let mut known = at;
        let mut is_message = envelope.kind.is_some();
        if *key == *b"version" {
            let is_string = tape.kind(at + 1)? == Kind::String;
            known = at + 1;
            let named = is_string
                .then(|| Dialect::of_version(&tape.bytes(known)))
                .flatten();
            envelope.version.get_or_insert((known, named));
            if at == 1 {
                self.check_version(tape.through(known), listener);
            }
        } else if let (Some(kind), None) = (MessageKind::named(&key), envelope.kind) {
            envelope.kind = Some(kind);
            envelope.body = at + 1;
            is_message = true;
        } else if matches!(envelope.version, Some((2, _))) && !is_message {
            // Any other key may be a wrapper's, whose messages are still to come.
            tape.kind(at + 1)?;
            known = at + 1;
            is_message = is_mistyped_kind(tape, at);
        }
        let envelope = &self.progress.envelope;
        let has_no_version = envelope
            .kind
            .is_some_and(|kind| kind.dialects == [Dialect::V0_8]);
        let shows_dialect =
            self.dialect().is_some() || envelope.version.is_some() || has_no_version;
        Some((is_message && shows_dialect).then_some(known))
    }

    /// Picks the dialect to judge the message in, before any question of spelling, and holds its
    /// version to that.
    #[inline]
    fn check_version(&mut self, tape: Tape<'_>, listener: &mut impl Listener) {
        let version = self.progress.envelope.version;
        let named = version.and_then(|(_, named)| named);
        let dialect = self
            .dialect()
            .or(named)
            .unwrap_or_else(|| self.guess_dialect(tape));
        let envelope = &mut self.progress.envelope;
        envelope.dialect = dialect;
        let is_right =
            named.is_some_and(|named| named == dialect || named.version() == dialect.version());
        if let Some((token, _)) =
            version.filter(|_| !is_right && !envelope.seen.contains(Seen::BAD_VERSION))
        {
            envelope.seen |= Seen::BAD_VERSION;
            self.tell(tape.through(token), listener, &Misfit::Version(token));
        }
    }

    #[cold]
    fn guess_dialect(&self, tape: Tape<'_>) -> Dialect {
        let envelope = &self.progress.envelope;
        let version = envelope.version.map(|(token, _)| tape.raw(token));
        let says = |text: &[u8], part: &str| memchr::memmem::find(text, part.as_bytes()).is_some();
        let is_oldest = match envelope.kind {
            None => version.is_some_and(|version| says(version, "0.8")),
            Some(kind) => {
                kind.dialects[0] == Dialect::V0_8 && (version.is_none() || kind.dialects.len() == 1)
            }
        };
        let is_newest = || match version {
            None => says(tape.raw(0), "/v1_0/"),
            Some(version) => says(version, "1") && !says(version, "9"),
        };
        if is_oldest {
            Dialect::V0_8
        } else if is_newest() {
            Dialect::V1
        } else {
            Dialect::V0_9
        }
    }

    /// The tape ends with the token that settles the head.
    fn settle_dialect(&mut self, tape: Tape<'_>, listener: &mut impl Listener) {
        listener.findings().reach(tape.len() - 1);
        self.check_version(tape, listener);
        let is_fixed = self.dialect().is_some();
        let envelope = &mut self.progress.envelope;
        let is_written = match envelope.version {
            Some((_, named)) => named.is_some(),
            None => envelope.dialect == Dialect::V0_8,
        };
        if is_fixed || is_written {
            envelope.seen |= Seen::DIALECT;
        }
        let spellings = [Dialect::V1Draft, Dialect::V1Sdk];
        if !spellings.contains(&envelope.dialect) || self.protocol.is_some() {
            return;
        }
        let has_kind = |dialect: &Dialect| {
            envelope
                .kind
                .is_none_or(|kind| kind.dialects.contains(dialect))
        };
        let mut possible = spellings.into_iter().filter(has_kind);
        let settled = self.stream.has_spelling.then_some(envelope.dialect);
        let declared = self.catalogs.declared_spelling().or(settled);
        envelope.dialect = match (possible.next(), possible.next(), declared) {
            (Some(only), None, _) => only,
            (.., Some(spelling)) => spelling,
            (.., None) => {
                self.progress.spelling = Spelling::Open;
                Dialect::V1Draft
            }
        };
    }
}
