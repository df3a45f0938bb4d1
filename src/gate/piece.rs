//! Progressive output: components leave in messages of their own, as soon as they close.
//!
//! A piece is committed by itself, as any small message would be. One that the graph cannot take yet, as when a parent
//! and a child swap places, stays staged and is tried with the others of its sort when the body closes.

use std::sync::Arc;

use super::{Message, draft::Staged, hooks::Hooks};
use crate::{
    dialect::{Dialect, Operation},
    json::{Document, Index},
    surface::{Sheet, Status},
};

/// How many components may be put off before the rest of the message waits too. Each try can cost a whole measuring.
const MAX_PUT_OFF: usize = 64;

/// Where progressive output stands within one message.
#[derive(Debug, Clone, Copy, Default)]
pub struct Progress {
    /// Components before this token have been dealt with, though the matcher may pass them again.
    pub next: Index,
    pub sent: u32,
    /// The dialect of the last piece that was sent, and whether a binding or a call had shown its spelling by then.
    pub shown: Option<(Dialect, bool)>,
    /// How many bytes of the message `Draft::reached` has counted.
    counted: usize,
}

impl Hooks<'_> {
    /// Decides, at its first component, whether the message is split.
    pub(super) fn begin_pieces(&mut self) {
        let facts = &self.draft.facts;
        let is_sound = self.findings.errors == 0
            && !facts.withheld
            && !facts.guessed
            && facts.surface_id.is_some();
        // In v0.8 nothing paints before `beginRendering`, and each message must hold the children that it names.
        let is_split = is_sound
            && self.draft.dialect != Dialect::V0_8
            && self.draft.operation() == Some(Operation::Components);
        self.draft.facts.progress = is_split.then(Progress::default);
        self.draft.reached = self.draft.origin;
        self.draft.owed.clear();
    }

    /// A component has closed, and is the newest one staged if it has a usable id.
    #[inline(never)]
    pub(super) fn offer_piece(&mut self, object: Index, is_staged: bool) {
        let Some(progress) = &mut self.draft.facts.progress else {
            return;
        };
        let is_new = object >= progress.next || self.draft.owed.remove(&object);
        progress.next = progress.next.max(object + 1);
        let current = self.draft.facts.component;
        let errors_before = if self.options.fail_fast {
            0
        } else {
            current.errors_before
        };
        let (is_valid, first) = (
            self.findings.errors == errors_before,
            self.draft.components.len().saturating_sub(1),
        );
        if is_staged && is_valid && is_new {
            if first >= MAX_PUT_OFF {
                return;
            }
            let before = self.findings.checkpoint();
            if !self.send_piece(first) {
                return self.findings.rewind(before);
            }
        } else if is_staged && !is_valid {
            self.note_unsent(first);
        }
        self.draft
            .components
            .truncate(first + usize::from(!is_staged && !self.draft.components.is_empty()));
        self.draft.marks.truncate(current.first_mark);
        if self.draft.components.is_empty() {
            self.draft.paths.clear();
        }
    }

    /// The body has closed.
    pub(super) fn send_the_rest(&mut self) {
        let is_barred = self.options.fail_fast && self.findings.errors > 0;
        if !self.draft.components.is_empty() && (is_barred || !self.send_piece(0)) {
            self.note_unsent(0);
        }
        self.draft.clear_staging();
    }

    fn note_unsent(&mut self, first: usize) {
        if let Some(surface) = &mut self.draft.surface {
            surface.notes.ids.extend(
                self.draft.components[first..]
                    .iter()
                    .map(|staged| surface.graph.name(staged.node).into()),
            );
        }
    }

    /// Commits and sends the staged components from `first` on, unless that would be a fault.
    fn send_piece(&mut self, first: usize) -> bool {
        let Some((sheet, staged)) = self.cut_out(first) else {
            return false;
        };
        let Some(mut surface) = self.draft.surface.take() else {
            return false;
        };
        let (errors, listed) = (self.findings.errors, self.findings.fresh.len());
        let whole = std::mem::replace(&mut self.draft.components, staged);
        if self.admit(&mut surface, sheet.weight()) {
            self.define(&mut surface, &sheet);
            self.check_urls(&surface, &sheet);
        }
        let staged = std::mem::replace(&mut self.draft.components, whole);
        // The rules have seen the piece's tokens, and faults are placed by the message's.
        let horizon = self.findings.horizon();
        for finding in &mut self.findings.fresh[listed..] {
            let at = staged
                .partition_point(|piece| piece.object <= finding.token)
                .saturating_sub(1);
            let within = finding.token.saturating_sub(staged[at].object);
            (finding.token, finding.known) =
                (self.draft.components[first + at].object + within, horizon);
        }
        let is_sent = self.findings.errors == errors;
        if is_sent {
            self.draft.replaced.clear();
            surface.accept(staged.iter().map(|staged| staged.node), &sheet.marks);
            self.draft.touch(self.tape, &mut surface);
            (self.draft.facts.nodes_before, self.draft.facts.weight) = (surface.graph.len(), 0);
            surface.status = if surface.status == Status::Absent {
                Status::Live
            } else {
                surface.status
            };
            let offset = |at: usize| self.draft.origin.offset + at as u64;
            let spans = self.draft.components[first..]
                .iter()
                .map(|staged| self.tape.span(staged.object));
            let span = spans
                .reduce(|all, next| all.start..next.end)
                .unwrap_or_default();
            let message = Message::new(sheet.tape().text, offset(span.start)..offset(span.end));
            self.draft.pieces.push((self.findings.fresh.len(), message));
            if let Some(progress) = &mut self.draft.facts.progress {
                progress.sent += 1;
                progress.shown = Some((self.draft.dialect, self.draft.facts.spelled));
            }
        } else {
            surface
                .graph
                .undo(self.draft.replaced.drain(..), &self.options.limits);
        }
        self.draft.surface = Some(surface);
        is_sent
    }

    /// A message of just the staged components from `first` on, and those as they stand in it.
    fn cut_out(&mut self, first: usize) -> Option<(Arc<Sheet>, Vec<Staged>)> {
        let (tape, draft) = (self.tape, &mut *self.draft);
        let mut text = draft
            .dialect
            .components_opening(tape.raw(draft.facts.surface_id?));
        if let Some(version) = draft
            .facts
            .version
            .filter(|&version| tape.says(version, b"v0.9.1"))
        {
            text.splice(
                b"{\"version\":".len()..b"{\"version\":\"v0.9\"".len(),
                tape.raw(version).iter().copied(),
            );
        }
        let (progress, start) = (
            draft.facts.progress.as_mut()?,
            tape.token(draft.components[first].object).start as usize,
        );
        if start < progress.counted {
            (progress.counted, draft.reached) = (0, draft.origin);
        }
        draft.reached = draft
            .reached
            .after(&tape.text[std::mem::replace(&mut progress.counted, start)..start]);
        let origin = draft.reached.before(&text);
        for (at, staged) in draft.components[first..].iter().enumerate() {
            text.extend((at > 0).then_some(b','));
            text.extend_from_slice(tape.raw(staged.object));
        }
        text.extend_from_slice(b"]}}");
        let document = Document::parse(text, usize::MAX)?;
        let piece = document.tape();
        let objects = piece.items(piece.member(piece.keys(0).last()? + 1, b"components")?);
        let (mut marks, mut paths) = (Vec::new(), Vec::new());
        let moved = draft.components[first..]
            .iter()
            .zip(objects)
            .map(|(staged, object)| {
                let (shift, start) = (
                    |token: Index| token - staged.object + object,
                    marks.len() as u32,
                );
                let own = &draft.marks[staged.marks.start as usize..staged.marks.end as usize];
                marks.extend(
                    own.iter()
                        .map(|mark| mark.moved(shift(mark.token), &draft.paths, &mut paths)),
                );
                Staged {
                    object,
                    id: shift(staged.id),
                    type_name: shift(staged.type_name),
                    marks: start..marks.len() as u32,
                    ..*staged
                }
            });
        let moved = moved.collect();
        let (marks, paths, turn, inserted) = (
            marks.into(),
            paths.into(),
            self.conversation.turn,
            Box::default(),
        );
        Some((
            Arc::new(Sheet {
                document,
                marks,
                paths,
                turn,
                origin,
                inserted,
            }),
            moved,
        ))
    }
}
