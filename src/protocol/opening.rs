//! The openings of earlier messages, such as `{"version":"v0.9","updateDataModel"`.
//!
//! A stream has only a few, and the same bytes always leave the reader in the same state. So each is read once, and
//! after that the reader goes straight to where it led.

use super::{
    Envelope, Listener, Reader, StreamDialect,
    reader::{Seen, Stage},
    spelling::Spelling,
};
use crate::{
    json::{Index, Kind, Tape},
    schema::Bookmark,
};

/// The most openings that are kept, and the most bytes in one.
const MOST: usize = 6;
const MOST_BYTES: usize = 64;

/// The text of a message as far as its kind, and what reading that has led to.
#[derive(Debug)]
pub(super) struct Opening {
    text: Box<[u8]>,
    /// What the stream had shown when it was read.
    stream: StreamDialect,
    envelope: Envelope,
    spelling: Spelling,
    bookmark: Bookmark,
    horizon: Index,
}

impl Reader {
    /// Passes over the opening of a message that has not been begun, if the tape has all of it.
    #[inline(always)]
    pub(super) fn pass_opening(&mut self, tape: Tape<'_>, listener: &mut impl Listener) {
        // The token that names the kind is the first key, or the one after the version.
        let kind = match (tape.kind(2), tape.kind(4)) {
            (Some(Kind::Object), _) => 1,
            (Some(Kind::String), Some(Kind::Object)) => 3,
            _ => return,
        };
        let text = &tape.text[..tape.token(kind).end as usize];
        let is_it = |known: &&Opening| known.stream == self.stream && *known.text == *text;
        let Some(known) = self.openings.iter().find(is_it) else {
            return self.learn_opening(tape.through(kind), text, listener);
        };
        self.stage = Stage::Body;
        self.progress.envelope = known.envelope;
        self.progress.spelling = known.spelling;
        self.matcher.go_to(&known.bookmark);
        listener.findings().reach(known.horizon);
        self.take_up_grammar();
    }

    /// Reads an opening, which is all that the tape has, and keeps it if it is without fault.
    #[cold]
    fn learn_opening(&mut self, tape: Tape<'_>, text: &[u8], listener: &mut impl Listener) {
        // The first accepted message changes what the stream has shown, so what is kept before it would go unused.
        let is_settled = self.stream.is_settled || self.is_stateless;
        if !is_settled || self.catalogs.is_plain() || text.len() > MOST_BYTES {
            return;
        }
        self.openings.retain(|known| known.stream == self.stream);
        if self.openings.len() == MOST || !self.start_matching(tape, listener) {
            return;
        }
        self.match_on(tape.text, tape.tokens, listener);
        let envelope = self.progress.envelope;
        let is_sound = envelope.kind.is_some() && envelope.seen == Seen::DIALECT;
        if let Some(bookmark) = self.matcher.bookmark().filter(|_| is_sound) {
            self.openings.push(Opening {
                text: text.into(),
                stream: self.stream,
                envelope,
                spelling: self.progress.spelling,
                bookmark,
                horizon: listener.findings().horizon(),
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Catalogs, Event, Gate, Options};

    #[test]
    fn a_known_opening_gives_what_reading_it_byte_by_byte_does() {
        let good =
            r#"{"version":"v0.9","updateDataModel":{"surfaceId":"s","path":"/a","value":1}}"#;
        let faulty = [
            good.replace("path", "paht"),
            good.replace("v0.9", "v1.0"),
            good.replace("version", "versoin"),
            good.replace("}}", r#"},"deleteSurface":{"surfaceId":"s"}}"#),
        ];
        let answer = [good, good, &faulty.join("\n"), good].join("\n").repeat(2);
        let events = |size: usize| -> Vec<Event> {
            let options = Options {
                continued: true,
                ..Options::default()
            };
            let mut gate = Gate::new(&Catalogs::builtin(), options);
            let chunks = answer.as_bytes().chunks(size);
            chunks.flat_map(|chunk| gate.push(chunk)).collect()
        };
        assert_eq!(events(answer.len()), events(1));
    }
}
