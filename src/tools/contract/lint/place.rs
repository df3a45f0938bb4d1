//! Puts what lint has found in its place in the catalog's text.

use std::{borrow::Cow, ops::Range};

use crate::{
    Contract, Fault,
    json::{Document, Kind},
    protocol::path,
    tools::findings::Findings,
};

impl Contract {
    /// What makes it hard for models to follow, or for renderers to honour, in the order of [`Contract::text`].
    /// Each fault has a pointer into the catalog.
    pub fn lint(&self) -> Vec<Fault> {
        let text = self.text();
        let document = Document::parse(text.as_bytes().to_vec(), usize::MAX);
        let mut found = Findings::new(text.as_bytes(), self.options.levels);
        for ((pointer, code), words) in super::lint(self) {
            let span = document.as_ref().map(|document| span(document, &pointer));
            let before = found.faults.len();
            found.add(span.unwrap_or_default(), code, words);
            for fault in &mut found.faults[before..] {
                fault.pointer = Some(pointer.clone());
            }
        }
        found.faults.sort_by_key(|fault| fault.start);
        found.faults
    }
}

/// The bytes of the key that a pointer ends in, or of its value if that has no key.
fn span(document: &Document, pointer: &str) -> Range<usize> {
    let step = |at, segment: Cow<'_, [u8]>| {
        document
            .member(at, &segment)
            .or_else(|| document.item(at, path::index(&segment)?))
    };
    let tape = document.tape();
    let value = path::segments(pointer.as_bytes())
        .try_fold(0, step)
        .unwrap_or(0);
    let key = value
        .checked_sub(1)
        .filter(|&key| tape.token(key).kind == Kind::Key);
    let token = tape.token(key.unwrap_or(value));
    token.start as usize..token.end as usize
}
