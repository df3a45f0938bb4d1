//! Follows one message from its first token to its verdict.

use std::sync::Arc;

use super::{
    Options,
    draft::{Draft, Phase, Rerun},
    hooks::Hooks,
};
use crate::{
    catalog::{Catalogs, Grammar},
    dialect::{Dialect, Operation},
    fault::{Code, Position},
    frame::Flaw,
    json::{Index, Kind, Tape, Token},
    rules::{Findings, envelope, pathless_update},
    schema::Matcher,
    surface::{Conversation, Home, Status, Surface},
};

/// What becomes of a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    SentInPieces,
    Rejected,
}

#[derive(Debug)]
pub struct Judge {
    pub catalogs: Catalogs,
    pub options: Options,
    pub conversation: Conversation,
    pub findings: Findings,
    pub draft: Draft,
    matcher: Matcher,
    /// The grammar of the message being matched, kept at hand for each token.
    grammar: Option<Arc<Grammar>>,
}

impl Judge {
    pub fn new(catalogs: Catalogs, mut options: Options) -> Self {
        options.stateless |= catalogs.is_plain();
        let findings = Findings::new(options.levels, options.limits.faults);
        Self {
            catalogs,
            options,
            conversation: Conversation::default(),
            findings,
            draft: Draft::new(),
            matcher: Matcher::default(),
            grammar: None,
        }
    }

    pub fn is_a2ui(&self) -> bool {
        !self.catalogs.is_plain()
    }

    pub fn origin(&self) -> Position {
        self.draft.origin
    }

    pub fn open(&mut self, origin: Position) {
        self.draft.open(origin);
        self.findings.reset();
    }

    pub fn is_open(&self) -> bool {
        self.draft.facts.phase != Phase::Idle
    }

    /// Forgets a value that has turned out to be a wrapper, or that is to be read again.
    pub fn dismiss(&mut self) {
        self.draft.facts.phase = Phase::Idle;
        self.draft.write = None;
        // How far the message was judged beyond its last piece depends on the chunks, and so must leave no trace.
        if let Some((dialect, spelled)) = self
            .draft
            .facts
            .progress
            .and_then(|progress| progress.shown)
        {
            self.draft.dialect = dialect;
            self.draft.facts.spelled = spelled;
            self.remember_dialect(true);
        }
        if let Some(mut surface) = self.draft.surface.take() {
            self.take_back(&mut surface);
            if self.draft.facts.surface_id.is_some()
                && (!self.draft.facts.is_new_surface || surface.changed)
            {
                self.conversation.put(surface);
            } else if self.options.continued && surface.status == Status::Unheard {
                self.conversation
                    .put(Surface::new(&surface.id, Status::Absent));
            }
        }
    }

    /// Whether a message has tokens that have not been judged.
    #[inline]
    pub fn is_behind(&self, tokens: Index) -> bool {
        self.draft.facts.judged != tokens && self.draft.facts.phase != Phase::Idle
    }

    /// Judges the tokens that are new.
    #[inline(always)]
    pub fn advance(&mut self, tape: Tape<'_>) {
        self.advance_through(tape.text, tape.tokens);
    }

    /// A whole tape would be passed in memory, and reading it back so soon stalls the processor.
    #[inline(never)]
    fn advance_through(&mut self, text: &[u8], tokens: &[Token]) {
        let tape = Tape { text, tokens };
        self.draft.facts.judged = tape.len();
        if self.draft.facts.phase == Phase::Head && !self.start_matching(Tape { text, tokens }) {
            return;
        }
        loop {
            let Self {
                grammar: Some(grammar),
                options,
                conversation,
                findings,
                draft,
                matcher,
                ..
            } = self
            else {
                return;
            };
            _ = matcher.run(
                &grammar.shapes,
                tape,
                &mut Hooks {
                    tape,
                    grammar,
                    options,
                    conversation,
                    findings,
                    draft,
                },
            );
            match self.draft.facts.rerun.take() {
                None => return,
                Some(rerun) => self.go_back(rerun),
            }
        }
    }

    #[inline(never)]
    fn start_matching(&mut self, tape: Tape<'_>) -> bool {
        if self.is_a2ui() && self.read_head(tape).is_none() {
            return false;
        }
        self.draft.facts.phase = Phase::Matching;
        self.restart();
        true
    }

    fn restart(&mut self) {
        let grammar = self.catalogs.grammar(self.draft.dialect);
        self.matcher.start(grammar.message, 0);
        if !self
            .grammar
            .as_ref()
            .is_some_and(|in_use| Arc::ptr_eq(in_use, grammar))
        {
            self.grammar = Some(grammar.clone());
        }
    }

    #[cold]
    fn go_back(&mut self, rerun: Rerun) {
        self.findings.replay();
        match rerun {
            Rerun::Component => {
                self.draft
                    .marks
                    .truncate(self.draft.facts.component.first_mark);
                self.matcher.redo(self.draft.facts.component.object);
            }
            Rerun::Message(dialect) => {
                self.draft.dialect = dialect;
                if self.draft.facts.progress.is_some() {
                    self.draft
                        .owed
                        .extend(self.draft.components.iter().map(|staged| staged.object));
                }
                self.draft.clear_staging();
                self.restart();
            }
        }
    }

    /// Ends a message that is complete.
    pub fn close(&mut self, tape: Tape<'_>) -> Verdict {
        let Draft { facts, dialect, .. } = &self.draft;
        if facts.kind.is_some()
            && dialect.version().is_some()
            && facts
                .version
                .or_else(|| tape.member(0, b"version"))
                .is_none()
        {
            self.findings.reach(tape.len() - 1);
            self.findings
                .add(Code::BadVersion, 0, || envelope::missing_version(*dialect));
        }
        let valid = self.findings.errors == 0;
        self.end(tape, valid)
    }

    /// Ends a message at a syntax fault.
    pub fn abandon(&mut self, tape: Tape<'_>, flaw: Flaw) -> Verdict {
        // What a cut answer would have gone on to say is anyone's guess.
        self.draft.facts.unreadable |= flaw == Flaw::Truncated;
        self.end(tape, false)
    }

    fn end(&mut self, tape: Tape<'_>, valid: bool) -> Verdict {
        self.draft.facts.phase = Phase::Idle;
        if self.options.stateless {
            return if valid {
                Verdict::Accepted
            } else {
                Verdict::Rejected
            };
        }
        let accepted = valid && !self.draft.facts.withheld;
        let progress = self.draft.facts.progress;
        self.remember_dialect(accepted || progress.is_some_and(|progress| progress.sent > 0));
        let touches_nothing = self.draft.operation() == Some(Operation::Remote);
        let is_lost = self.draft.facts.unreadable
            || (self.draft.facts.surface_id.is_none() && !touches_nothing);
        self.conversation.unreadable |= is_lost && !valid && !is_foreign(tape);
        match self.draft.surface.take() {
            Some(surface) if self.draft.facts.surface_id.is_some() && valid => {
                self.commit(tape, surface)
            }
            Some(surface) if self.draft.facts.surface_id.is_some() => self.reject(tape, surface),
            _ => {}
        }
        self.draft.replaced.clear();
        self.draft.write = None;
        match progress {
            _ if !accepted => Verdict::Rejected,
            Some(_) => Verdict::SentInPieces,
            None => Verdict::Accepted,
        }
    }

    fn remember_dialect(&mut self, accepted: bool) {
        let (conversation, facts) = (&mut self.conversation, &self.draft.facts);
        // Every dialect has `deleteSurface`, so without a version it shows nothing.
        let shown = facts
            .kind
            .is_some_and(|kind| facts.version.is_some() || kind.operation != Operation::Delete);
        if shown && !facts.guessed && conversation.dialect.is_none() {
            conversation.dialect = Some(self.draft.dialect);
        }
        conversation.dialect_settled |= accepted && conversation.dialect.is_some();
        if accepted && facts.spelled && !conversation.spelling_settled {
            (conversation.dialect, conversation.spelling_settled) =
                (Some(self.draft.dialect), true);
        }
    }

    /// Applies a valid message. If it is withheld, its surface is one that the renderer does not have.
    fn commit(&mut self, tape: Tape<'_>, mut surface: Box<Surface>) {
        let Self {
            draft,
            conversation,
            options,
            ..
        } = self;
        match draft.operation() {
            Some(Operation::Delete) => {
                if options.continued {
                    conversation.put(Surface::new(&surface.id, Status::Absent));
                }
                return;
            }
            Some(Operation::Create) if draft.facts.withheld => return,
            Some(Operation::Create) => {
                // What was sent too soon has been reported, and explains what the surface lacks.
                if let Some(early) = conversation
                    .take(&surface.id)
                    .filter(|old| old.status == Status::Unheard)
                {
                    surface.notes = early.notes;
                }
                (surface.status, surface.home) = (Status::Live, draft.facts.home);
            }
            Some(Operation::Begin) => {
                surface.root = tape
                    .string_member(draft.facts.body, b"root")
                    .map(|root| surface.graph.intern(&tape.bytes(root)));
                surface.home = draft.facts.home;
            }
            _ => {}
        }
        if surface.status == Status::Absent {
            surface.status = Status::Live;
        }
        surface.accept(
            draft.components.iter().map(|staged| staged.node),
            &draft.marks,
        );
        if let Some(write) = draft.write.take() {
            let known = surface.status != Status::Assumed;
            surface.weight +=
                surface
                    .data
                    .write(&write.path, write.value, conversation.turn, known);
        }
        draft.touch(tape, &mut surface);
        conversation.put(surface);
    }

    fn take_back(&mut self, surface: &mut Surface) {
        surface
            .graph
            .undo(self.draft.replaced.drain(..), &self.options.limits);
        surface.graph.truncate(self.draft.facts.nodes_before);
    }

    /// Takes back what a rejected message did to its surface, and leaves a note of what it would have done.
    #[cold]
    fn reject(&mut self, tape: Tape<'_>, mut surface: Box<Surface>) {
        let ids: Vec<Box<[u8]>> = self
            .draft
            .components
            .iter()
            .map(|staged| surface.graph.name(staged.node).into())
            .collect();
        self.take_back(&mut surface);
        let Self {
            draft,
            conversation,
            ..
        } = self;
        let operation = draft.operation();
        if operation == Some(Operation::Create) {
            surface.home = draft.facts.home;
            // A surface that exists already stays as it is.
            surface = conversation
                .take(&surface.id)
                .filter(|old| old.exists())
                .unwrap_or(surface);
        }
        let whole = draft.facts.body_closed.then_some(tape);
        let notes = &mut surface.notes;
        match operation {
            Some(Operation::Delete) => notes.deletion = true,
            Some(Operation::Data) => match whole {
                Some(tape) => pathless_update::note_paths(
                    &mut notes.paths,
                    tape,
                    draft.facts.body,
                    draft.dialect,
                ),
                None => notes.paths.insert(b""),
            },
            Some(Operation::Create) if !draft.dialect.is_v1() => {}
            _ => {
                notes.all_ids |= whole.is_none()
                    || draft.facts.anonymous
                    || (ids.is_empty()
                        && operation != Some(Operation::Create)
                        && draft.facts.progress.is_none());
                notes.ids.extend(ids);
                if whole.and_then(|tape| tape.kind(tape.member(draft.facts.body, b"dataModel")?))
                    == Some(Kind::Object)
                {
                    notes.paths.insert(b"");
                }
            }
        }
        // Under a guessed dialect, the index of a catalog may mean another one later.
        if draft.facts.guessed && !surface.exists() && draft.dialect != Dialect::V0_8 {
            surface.home = Home::Unusable;
        }
        conversation.put(surface);
    }
}

/// Whether a whole value has none of the words by which a message or a component could have defined anything.
#[cold]
fn is_foreign(tape: Tape<'_>) -> bool {
    let is_whole = tape.get(0).is_some_and(|top| top.next <= tape.len());
    is_whole && {
        let text = String::from_utf8_lossy(tape.raw(0)).to_lowercase();
        !["surface", "component", "datamodel", "\"version\""]
            .iter()
            .any(|word| text.contains(word))
    }
}
