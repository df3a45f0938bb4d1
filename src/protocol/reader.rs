//! Follows one message from its first token to its last.

use std::sync::Arc;

use bitflags::bitflags;

use super::{
    CatalogRef, Fact, Listener, Misfit, Restart, View, component::OpenComponent, intent::Explained,
    lowering::Lowering, opening::Opening, path, place::Place, spelling::Spelling,
};
use crate::{
    catalog::{Catalogs, Grammar},
    dialect::{Dialect, MessageKind, Operation},
    json::{Index, Kind, Tape, Token, escape_segment},
    schema::Matcher,
};

/// What a conversation has shown of its dialect.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct StreamDialect {
    pub dialect: Option<Dialect>,
    /// Whether a message has been accepted. Until one is, the dialect holds only for the turn.
    pub is_settled: bool,
    /// Whether one with a binding or a call has, which settles what `"v1.0"` means.
    pub has_spelling: bool,
}

bitflags! {
    /// What has been seen of a message. Nothing is ever unseen.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(super) struct Seen: u16 {
        /// It gives a usable version, or the stream has shown one.
        const DIALECT = 1;
        /// A binding or a call.
        const SPELLING = 1 << 1;
        const COMPONENT = 1 << 2;
        const SCRIPT_IN_DATA = 1 << 3;
        const BODY_END = 1 << 4;
        const BAD_VERSION = 1 << 5;
        const BAD_ENVELOPE = 1 << 6;
        /// The body breaks its schema.
        const BAD_BODY = 1 << 7;
        /// So much is wrong that what it would have done cannot be told.
        const NO_MEANING = 1 << 8;
        const COMPONENT_WITHOUT_ID = 1 << 9;
        const COMPONENT_WITHOUT_CATALOG = 1 << 10;
    }
}

/// What a message says of itself.
#[derive(Debug, Clone, Copy)]
pub struct Envelope {
    pub dialect: Dialect,
    /// The token of its version, and the dialect that this names.
    pub(super) version: Option<(Index, Option<Dialect>)>,
    pub kind: Option<&'static MessageKind>,
    /// The object under its kind.
    pub body: Index,
    pub surface_id: Option<Index>,
    /// The catalog that it names, or else its surface's.
    pub catalog: CatalogRef,
    pub(super) seen: Seen,
}

/// How far the reader has come in a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Between,
    /// Looking along the envelope for what tells the dialect, from this key on.
    Head(Index),
    Body,
}

/// What the reader keeps from token to token, and lends to the matcher's host.
#[derive(Debug)]
pub(super) struct Progress {
    pub envelope: Envelope,
    pub place: Place,
    pub spelling: Spelling,
    pub component: OpenComponent,
    pub explained: Explained,
    /// Set when the matcher must go back.
    pub restart: Option<Restart>,
}

#[derive(Debug)]
pub struct Reader {
    pub catalogs: Catalogs,
    /// The dialect that the user has set.
    pub(super) protocol: Option<Dialect>,
    /// Each message is judged alone, by its schema only.
    pub(super) is_stateless: bool,
    max_nesting: usize,
    pub stream: StreamDialect,
    pub(super) stage: Stage,
    /// How many of the message's tokens have been seen.
    tokens_seen: Index,
    pub(super) progress: Progress,
    pub(super) matcher: Matcher,
    pub(super) openings: Vec<Opening>,
    /// The grammar of the message, kept at hand for each token.
    grammar: Option<Arc<Grammar>>,
}

impl Envelope {
    const EMPTY: Self = Self {
        dialect: Dialect::V0_9,
        version: None,
        kind: None,
        body: 0,
        surface_id: None,
        catalog: CatalogRef::Unknown,
        seen: Seen::empty(),
    };

    #[inline]
    pub fn operation(&self) -> Option<Operation> {
        self.kind.map(|kind| kind.operation)
    }

    /// Whether neither it nor the stream has shown its dialect.
    pub fn is_guessed(&self) -> bool {
        !self.seen.contains(Seen::DIALECT)
    }

    /// Whether its body has fitted the schema so far.
    pub fn is_well_formed(&self) -> bool {
        !self.seen.contains(Seen::BAD_BODY)
    }

    pub fn has_script_in_data(&self) -> bool {
        self.seen.contains(Seen::SCRIPT_IN_DATA)
    }

    pub fn has_whole_body(&self) -> bool {
        self.seen.contains(Seen::BODY_END)
    }

    /// Whether it is known which ids the message defines.
    pub fn shows_all_ids(&self) -> bool {
        self.has_whole_body() && !self.seen.contains(Seen::COMPONENT_WITHOUT_ID)
    }

    /// Whether, being faulty, it might have been meant to do anything to any surface.
    pub fn is_unreadable(&self) -> bool {
        let names_none = self.surface_id.is_none() && self.operation() != Some(Operation::Remote);
        names_none || self.seen.contains(Seen::NO_MEANING)
    }

    /// The start of a message that holds some of this one's components, up to the first of them.
    pub fn opening(&self, tape: Tape<'_>) -> Vec<u8> {
        let surface = self.surface_id.map_or(&b"\"\""[..], |id| tape.raw(id));
        self.opening_for(tape, surface)
    }

    /// The same for another surface, whose id is JSON text.
    pub fn opening_for(&self, tape: Tape<'_>, surface: &[u8]) -> Vec<u8> {
        let version = self
            .version
            .filter(|(_, named)| *named == Some(Dialect::V0_9));
        let version = version.map(|(token, _)| tape.str(token));
        self.dialect.components_opening(version.as_deref(), surface)
    }

    /// The items of its list of components, as far as they have been read.
    pub fn components<'a>(&self, tape: Tape<'a>) -> impl Iterator<Item = Index> + use<'a> {
        let list = self
            .kind
            .and_then(|_| tape.member(self.body, b"components"));
        list.into_iter().flat_map(move |list| tape.items(list))
    }

    pub fn surface(&self, tape: Tape<'_>) -> Option<String> {
        let named = || tape.string_member(self.body, b"surfaceId");
        let id = self.kind.and_then(|_| self.surface_id.or_else(named))?;
        Some(tape.str(id).into_owned())
    }

    /// The paths that the message would write. The empty one stands for any.
    pub fn written_paths(&self, tape: Tape<'_>) -> Vec<Vec<u8>> {
        let is_data = self.operation() == Some(Operation::Data);
        if !self.has_whole_body() {
            return Vec::from_iter(is_data.then(Vec::new));
        }
        let object = |key: &[u8]| {
            tape.member(self.body, key)
                .filter(|&at| tape.token(at).kind == Kind::Object)
        };
        if !is_data {
            return Vec::from_iter(object(b"dataModel").map(|_| Vec::new()));
        }
        let is_plain = tape
            .keys(self.body)
            .all(|key| matches!(&*tape.bytes(key), b"surfaceId" | b"value"));
        match (tape.string_member(self.body, b"path"), object(b"value")) {
            (Some(token), _) => vec![path::written_at(self.dialect, tape, token).to_vec()],
            // It was most likely meant to add its keys, and not to replace the others.
            (None, Some(value)) if is_plain => tape
                .keys(value)
                .map(|key| escape_segment(&tape.str(key)).into_bytes())
                .collect(),
            (None, _) => vec![Vec::new()],
        }
    }
}

impl StreamDialect {
    /// Learns from a message that has ended, or that has had a piece sent.
    pub fn learn(&mut self, envelope: &Envelope, is_accepted: bool) {
        // Every dialect has `deleteSurface`, so without a version it shows nothing.
        let is_telling = envelope
            .operation()
            .is_some_and(|it| it != Operation::Delete || envelope.version.is_some());
        if is_telling && !envelope.is_guessed() && self.dialect.is_none() {
            self.dialect = Some(envelope.dialect);
        }
        self.is_settled |= is_accepted && self.dialect.is_some();
        if is_accepted && envelope.seen.contains(Seen::SPELLING) && !self.has_spelling {
            self.dialect = Some(envelope.dialect);
            self.has_spelling = true;
        }
    }

    pub fn end_turn(&mut self) {
        self.dialect = self.dialect.filter(|_| self.is_settled);
    }
}

impl Reader {
    pub fn new(
        catalogs: Catalogs,
        protocol: Option<Dialect>,
        is_stateless: bool,
        max_nesting: usize,
    ) -> Self {
        let progress = Progress {
            envelope: Envelope::EMPTY,
            place: Place::default(),
            spelling: Spelling::Fixed,
            component: OpenComponent::default(),
            explained: Explained::default(),
            restart: None,
        };
        Self {
            catalogs,
            protocol,
            is_stateless,
            max_nesting,
            stream: StreamDialect::default(),
            stage: Stage::Between,
            tokens_seen: 0,
            progress,
            matcher: Matcher::default(),
            openings: Vec::new(),
            grammar: None,
        }
    }

    /// The dialect that was set, or that the stream has shown.
    pub fn dialect(&self) -> Option<Dialect> {
        self.protocol.or(self.stream.dialect)
    }

    /// That of the message being read, or of the last one.
    pub fn envelope(&self) -> &Envelope {
        &self.progress.envelope
    }

    pub fn open(&mut self) {
        self.stage = Stage::Head(1);
        self.tokens_seen = 0;
        self.progress.envelope = Envelope::EMPTY;
        self.progress.place = Place::default();
        self.progress.spelling = Spelling::Fixed;
        self.progress.leave_component();
    }

    pub fn is_open(&self) -> bool {
        self.stage != Stage::Between
    }

    /// Whether a message has tokens that have not been read.
    #[inline]
    pub fn is_behind(&self, tokens: Index) -> bool {
        self.tokens_seen != tokens && self.is_open()
    }

    /// Reads the tokens that are new. A whole tape would be passed in memory, and reading that back
    /// so soon stalls the processor.
    #[inline(always)]
    pub fn advance(&mut self, text: &[u8], tokens: &[Token], listener: &mut impl Listener) {
        self.tokens_seen = tokens.len() as Index;
        if self.stage == Stage::Body || self.begin(text, tokens, listener) {
            self.match_on(text, tokens, listener);
        }
    }

    /// Reads on in the message's head, and tells whether the matcher can go on from there.
    #[inline(never)]
    fn begin(&mut self, text: &[u8], tokens: &[Token], listener: &mut impl Listener) -> bool {
        let tape = Tape { text, tokens };
        if self.stage == Stage::Head(1) && self.progress.envelope.kind.is_none() {
            self.pass_opening(tape, listener);
        }
        self.stage == Stage::Body || self.start_matching(tape, listener)
    }

    #[inline(never)]
    pub(super) fn match_on(&mut self, text: &[u8], tokens: &[Token], listener: &mut impl Listener) {
        let tape = Tape { text, tokens };
        while let Some(grammar) = &self.grammar {
            let mut lowering = Lowering {
                tape,
                grammar,
                is_stateless: self.is_stateless,
                max_nesting: self.max_nesting,
                progress: &mut self.progress,
                listener,
            };
            _ = self.matcher.run(&grammar.shapes, tape, &mut lowering);
            match self.progress.restart.take() {
                Some(restart) => self.go_back(restart, listener),
                None => return,
            }
        }
    }

    #[inline(never)]
    pub(super) fn start_matching(&mut self, tape: Tape<'_>, listener: &mut impl Listener) -> bool {
        if !self.catalogs.is_plain() && self.read_head(tape, listener).is_none() {
            return false;
        }
        self.stage = Stage::Body;
        self.match_from_start();
        true
    }

    fn match_from_start(&mut self) {
        let grammar = self.catalogs.grammar(self.progress.envelope.dialect);
        self.matcher.start(grammar.message, 0);
        self.take_up_grammar();
    }

    #[inline]
    pub(super) fn take_up_grammar(&mut self) {
        let grammar = self.catalogs.grammar(self.progress.envelope.dialect);
        if !self
            .grammar
            .as_ref()
            .is_some_and(|in_use| Arc::ptr_eq(in_use, grammar))
        {
            self.grammar = Some(grammar.clone());
        }
    }

    #[cold]
    fn go_back(&mut self, restart: Restart, listener: &mut impl Listener) {
        listener.findings().replay();
        listener.restart(restart);
        match restart {
            Restart::Component => self.matcher.redo(self.progress.component.object),
            Restart::Message => {
                self.progress.leave_component();
                self.match_from_start();
            }
        }
    }

    /// This token is a key that its object has had before.
    pub fn repeat_key(&self, tape: Tape<'_>, key: Index, listener: &mut impl Listener) {
        self.tell(tape, listener, &Misfit::RepeatedKey(key));
    }

    /// Ends a message that is complete.
    pub fn close(&mut self, tape: Tape<'_>, listener: &mut impl Listener) {
        self.stage = Stage::Between;
        let envelope = &self.progress.envelope;
        let needs_version = envelope.kind.is_some() && envelope.dialect.version().is_some();
        if needs_version && envelope.version.is_none() && tape.member(0, b"version").is_none() {
            listener.findings().reach(tape.len() - 1);
            self.tell(tape, listener, &Misfit::NoVersion);
        }
    }

    /// Ends a message that is not. What one that is cut would have said is anyone's guess.
    pub fn abandon(&mut self, is_cut: bool) {
        self.stage = Stage::Between;
        if is_cut {
            self.progress.envelope.seen |= Seen::NO_MEANING;
        }
    }

    /// Tells of a misfit outside the matcher's run.
    #[cold]
    pub(super) fn tell(&self, tape: Tape<'_>, listener: &mut impl Listener, misfit: &Misfit<'_>) {
        let envelope = &self.progress.envelope;
        let grammar = self.catalogs.grammar(envelope.dialect);
        listener.fact(
            View {
                tape,
                grammar,
                envelope,
            },
            Fact::Misfit(misfit),
        );
    }
}

impl Progress {
    #[inline]
    pub fn leave_component(&mut self) {
        self.component.object = 0;
        self.explained.clear();
    }
}
