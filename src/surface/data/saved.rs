//! The data model as a flat list, in which sparse arrays stay sparse.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Branch, Data, Node, Sheet, Value};
use crate::json::Document;

/// No path that the gate accepts leads deeper.
const MAX_DEPTH: usize = 1025;

/// A value, after its container and before what it contains.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedValue {
    depth: usize,
    key: String,
    /// The whole value. Without it, this is a container whose changes follow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    json: Option<String>,
    /// What a container holds besides its changes, with `null` in the place of each of those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    base: Option<String>,
    /// The length of a container that is an array.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    length: Option<usize>,
    /// The container's base has this key, and the data does not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    deleted: bool,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl Branch {
    /// The text of the base, less what has been overwritten or deleted.
    fn saved_base(&self) -> Option<String> {
        let (sheet, token) = self.base.as_ref()?;
        let tape = sheet.tape();
        let mut changed: Vec<_> = self
            .changes
            .keys()
            .filter_map(|key| sheet.child(*token, key))
            .collect();
        changed.sort_unstable();
        let whole = tape.span(*token);
        let mut json = Vec::new();
        let mut from = whole.start;
        for span in changed.into_iter().map(|child| tape.span(child)) {
            json.extend_from_slice(&tape.text[from..span.start]);
            json.extend_from_slice(b"null");
            from = span.end;
        }
        json.extend_from_slice(&tape.text[from..whole.end]);
        Some(text(&json))
    }
}

impl Data {
    pub fn save(&self) -> Vec<SavedValue> {
        let mut saved = Vec::new();
        let mut stack = vec![(0, String::new(), Some(self.root()))];
        while let Some((depth, key, value)) = stack.pop() {
            let place = SavedValue {
                depth,
                key,
                json: None,
                base: None,
                length: None,
                deleted: false,
            };
            saved.push(match value {
                None => SavedValue {
                    deleted: true,
                    ..place
                },
                Some(Value::Written(sheet, token)) => SavedValue {
                    json: Some(text(sheet.tape().raw(token))),
                    ..place
                },
                Some(Value::Branch(branch)) => {
                    stack.extend(
                        branch
                            .changes
                            .iter()
                            .map(|(key, node)| (depth + 1, text(key), node.value())),
                    );
                    SavedValue {
                        base: branch.saved_base(),
                        length: branch.length,
                        ..place
                    }
                }
            });
        }
        saved
    }

    pub fn restore(saved: Vec<SavedValue>) -> Option<Self> {
        let read = |json: String| {
            Some(Arc::new(Sheet::of_data(
                Document::parse(json.into(), usize::MAX)?,
                0,
            )))
        };
        // Going backward, a container finds its contents on top of the stack.
        let mut stack: Vec<(usize, String, Node)> = Vec::new();
        for SavedValue {
            depth,
            key,
            json,
            base,
            length,
            deleted,
        } in saved.into_iter().rev()
        {
            let node = match json {
                _ if depth > MAX_DEPTH => return None,
                Some(json) => Node::Written(read(json)?, 0),
                None if deleted => Node::Deleted,
                None => {
                    let base = match base {
                        Some(base) => Some((read(base)?, 0)),
                        None => None,
                    };
                    let inside = std::iter::from_fn(|| stack.pop_if(|inner| inner.0 == depth + 1));
                    let changes = inside
                        .map(|(_, key, node)| (key.into_bytes().into(), node))
                        .collect();
                    let mut branch = Branch {
                        base,
                        changes,
                        length,
                        turn: 0,
                    };
                    branch.changes.reverse();
                    Node::Branch(Box::new(branch))
                }
            };
            stack.push((depth, key, node));
        }
        stack
            .pop()
            .filter(|_| stack.is_empty())
            .map(|(.., root)| Self { root: Some(root) })
    }
}
