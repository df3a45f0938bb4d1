//! The head of a message: enough of its envelope to tell that it is one, and in which dialect.

use super::{draft::Spelling, judge::Judge};
use crate::{
    dialect::{Dialect, MessageKind},
    fault::Code,
    frame::is_mistyped_kind,
    json::{Index, Kind, Tape},
    rules::envelope,
};

impl Judge {
    /// Looks along the envelope's keys, and gives `None` until the dialect is settled.
    pub(super) fn read_head(&mut self, tape: Tape<'_>) -> Option<()> {
        let fixed = self.options.protocol.or(self.conversation.dialect);
        loop {
            let at = self.draft.facts.scan;
            if tape.kind(at)? == Kind::Close {
                return self.settle_head(tape, fixed, at);
            }
            let facts = &mut self.draft.facts;
            let (key, mut known) = (tape.bytes(at), at);
            let mut is_message = facts.kind.is_some();
            if *key == *b"version" {
                tape.kind(at + 1)?;
                known = at + 1;
                if facts.version.is_none() {
                    facts.version = Some(known);
                    facts.written = (tape.token(known).kind == Kind::String)
                        .then(|| Dialect::of_version(&tape.bytes(known)))
                        .flatten();
                }
                if at == 1 {
                    self.check_version(tape, self.dialect(tape.through(known), fixed));
                }
            } else if let (Some(kind), None) = (MessageKind::named(&key), facts.kind) {
                (facts.kind, facts.body, is_message) = (Some(kind), at + 1, true);
            } else if facts.version == Some(2) && !is_message {
                // Any other key may be a wrapper's, whose messages are still to come.
                tape.kind(at + 1)?;
                known = at + 1;
                is_message = is_mistyped_kind(tape, at);
            }
            let facts = &self.draft.facts;
            let only_v0_8 = facts
                .kind
                .is_some_and(|kind| kind.dialects == [Dialect::V0_8]);
            if is_message && (fixed.is_some() || facts.version.is_some() || only_v0_8) {
                return self.settle_head(tape, fixed, known);
            }
            self.draft.facts.scan = tape.next_key(at)?;
        }
    }

    /// The dialect to judge the message in, before any question of spelling.
    #[inline]
    fn dialect(&self, tape: Tape<'_>, fixed: Option<Dialect>) -> Dialect {
        fixed
            .or(self.draft.facts.written)
            .unwrap_or_else(|| self.guess_dialect(tape))
    }

    #[cold]
    fn guess_dialect(&self, tape: Tape<'_>) -> Dialect {
        let facts = &self.draft.facts;
        let written = facts.version.map(|token| tape.raw(token));
        let says = |text: &[u8], part: &str| memchr::memmem::find(text, part.as_bytes()).is_some();
        match facts.kind {
            None if written.is_some_and(|written| says(written, "0.8")) => Dialect::V0_8,
            Some(kind)
                if kind.dialects[0] == Dialect::V0_8
                    && (written.is_none() || kind.dialects.len() == 1) =>
            {
                Dialect::V0_8
            }
            _ if written.map_or_else(
                || says(tape.raw(0), "/v1_0/"),
                |written| says(written, "1") && !says(written, "9"),
            ) =>
            {
                Dialect::V1
            }
            _ => Dialect::V0_9,
        }
    }

    #[inline]
    fn check_version(&mut self, tape: Tape<'_>, dialect: Dialect) {
        let is_right =
            self.draft.facts.written.is_some_and(|written| {
                written == dialect || written.version() == dialect.version()
            });
        if let Some(token) = self
            .draft
            .facts
            .version
            .filter(|_| !is_right && !self.draft.facts.version_reported)
        {
            self.draft.facts.version_reported = true;
            self.findings.add(Code::BadVersion, token, || {
                envelope::bad_version(tape.through(token), token, dialect)
            });
        }
    }

    fn settle_head(&mut self, tape: Tape<'_>, fixed: Option<Dialect>, known: Index) -> Option<()> {
        self.findings.reach(known);
        let mut dialect = self.dialect(tape.through(known), fixed);
        self.check_version(tape, dialect);
        let is_written = self.draft.facts.written.is_some()
            || (dialect == Dialect::V0_8 && self.draft.facts.version.is_none());
        let facts = &mut self.draft.facts;
        facts.guessed = fixed.is_none() && !is_written;
        facts.scan = facts.body + 1;
        if matches!(dialect, Dialect::V1Draft | Dialect::V1Sdk) && self.options.protocol.is_none() {
            let spellings = [Dialect::V1Draft, Dialect::V1Sdk];
            let mut possible = spellings.into_iter().filter(|dialect| {
                facts
                    .kind
                    .is_none_or(|kind| kind.dialects.contains(dialect))
            });
            let settled = self.conversation.spelling_settled.then_some(dialect);
            dialect = match (
                possible.next(),
                possible.next(),
                self.catalogs.declared_spelling().or(settled),
            ) {
                (Some(only), None, _) => only,
                (.., Some(spelling)) => spelling,
                (.., None) => {
                    facts.spelling = Spelling::Open;
                    Dialect::V1Draft
                }
            };
        }
        self.draft.dialect = dialect;
        Some(())
    }
}
