//! A data update: its path, its value, and what writing it would do.

use std::{borrow::Cow, sync::Arc};

use super::{draft::Write, hooks::Hooks};
use crate::{
    dialect::Dialect,
    fault::{Code, Severity},
    json::{Document, Index, Kind},
    rules::{
        array_gap, bad_path, limit,
        pathless_update::{self, Replacement},
        unsafe_key, unsafe_url, value,
    },
    surface::{Data, Path, Sheet, Status, Surface, Value, entries_as_json, path},
};

/// The most segments in a path that is written to, however far the limit on nesting is raised.
const MAX_PATH_DEPTH: usize = 1024;

impl<'a> Hooks<'a> {
    fn update_path(&self, token: Index) -> Cow<'a, [u8]> {
        let path = self.tape.bytes(token);
        if self.grammar.dialect == Dialect::V0_8 {
            path::from_v0_8(&path).into()
        } else {
            path
        }
    }

    pub(super) fn check_update_path(&mut self, token: Index) {
        let path = self.update_path(token);
        let most = MAX_PATH_DEPTH.min(self.options.limits.nesting as usize);
        if path.len() > most && path::segments(&path).nth(most).is_some() {
            self.findings
                .add(Code::LimitExceeded, token, || limit::path_depth(most));
        } else if !matches!(path[..], [] | [b'/', ..]) && self.grammar.dialect != Dialect::V0_8 {
            self.findings
                .add(Code::BadPath, token, || bad_path::relative(&path));
        } else if bad_path::check_text(self.findings, token, &path) {
            return;
        }
        self.draft.facts.malformed |= self.findings.errors > 0;
    }

    /// The value that a data update writes, or `None` if it deletes.
    fn written_value(&mut self, body: Index) -> Option<Arc<Sheet>> {
        let (tape, dialect) = (self.tape, self.grammar.dialect);
        if dialect != Dialect::V0_8 {
            let value = tape
                .member(body, b"value")
                .filter(|&value| !dialect.is_v1() || tape.token(value).kind != Kind::Null)?;
            return Some(self.data_sheet(Document::of_value(tape, value)));
        }
        let contents = tape.member(body, b"contents")?;
        value::check_entry_depth(self.findings, tape, contents);
        let document = entries_as_json(tape, contents, self.options.limits.nesting as usize)?;
        let data = document.tape();
        for (at, token) in (0..).zip(data.tokens) {
            self.draft.facts.tainted |=
                token.kind == Kind::String && unsafe_url::is_unsafe_at(data, at);
            if token.kind == Kind::Key && data.says(at, unsafe_key::PROTO) {
                self.findings
                    .add(Code::UnsafeKey, contents, unsafe_key::as_key);
            }
        }
        Some(self.data_sheet(document))
    }

    pub(super) fn update_data(&mut self, surface: &mut Surface, body: Index) {
        let token = self.tape.string_member(body, b"path");
        let write = Write {
            path: token
                .map(|token| Path::from_slice(&self.update_path(token)))
                .unwrap_or_default(),
            value: self.written_value(body),
        };
        let known = surface.status != Status::Assumed;
        if let Some(token) = token.filter(|_| !path::is_top(&write.path)) {
            // Deleting what is not there does nothing, wherever it points.
            let has_effect =
                write.value.is_some() || surface.data.root().get(&write.path).is_some();
            match has_effect.then(|| surface.data.probe(&write.path, known)) {
                Some(Err(obstacle)) if !surface.notes.paths.overlaps(&write.path) => {
                    return self.findings.add(Code::BadPath, token, || {
                        bad_path::blocked(&write.path, obstacle)
                    });
                }
                // A rejected update might have cleared the way, but the renderer has not had it.
                Some(Err(_)) => return self.draft.facts.withheld = true,
                Some(Ok(Some(gap)))
                    if known
                        && !self.conversation.unreadable
                        && !surface.notes.paths.overlaps(&write.path) =>
                {
                    self.findings.add(Code::ArrayGap, token, || {
                        array_gap::describe(&write.path, gap)
                    });
                }
                _ => {}
            }
        } else {
            let (empty, meant) = (
                Data::default(),
                !write.path.is_empty() || self.grammar.dialect == Dialect::V0_8,
            );
            let value = write.value.as_ref().map(|sheet| Value::Written(sheet, 0));
            let value = value
                .filter(|value| value.kind() != Kind::Null)
                .unwrap_or(empty.root());
            let update = Replacement {
                token: body,
                value,
                meant,
                turn: self.conversation.turn,
            };
            // The fault here is the cause of these bindings' being unresolved.
            let blanked = pathless_update::check(self.findings, surface, &update);
            if self.findings.errors == 0
                && self
                    .findings
                    .levels
                    .severity(Code::PathlessUpdate, Severity::Warning)
                    .is_some()
            {
                blanked
                    .iter()
                    .for_each(|path| surface.notes.paths.insert(path));
            }
        }
        if self.may_run_script(surface) {
            let mut data = surface.data.clone();
            data.write(
                &write.path,
                write.value.clone(),
                self.conversation.turn,
                known,
            );
            unsafe_url::check_bindings(
                self.findings,
                surface,
                data.root(),
                self.tape.member(body, b"value").unwrap_or(body),
                |_| false,
            );
        }
        if self.admit(
            surface,
            write.value.as_ref().map_or(0, |sheet| sheet.weight()),
        ) {
            self.draft.write = Some(write);
        }
    }
}
