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
    /// The whole value. Without it, this is a container whose contents follow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    json: Option<String>,
    /// The length of a container that is an array.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    length: Option<usize>,
}

impl Data {
    pub fn save(&self) -> Vec<SavedValue> {
        let (mut saved, mut stack) = (Vec::new(), vec![(0, String::new(), self.root())]);
        while let Some((depth, key, value)) = stack.pop() {
            let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
            saved.push(match value {
                Value::Written(sheet, token) => {
                    SavedValue { depth, key, json: Some(text(sheet.tape().raw(token))), length: None }
                }
                Value::Branch(branch) => {
                    stack.extend(value.entries().map(|(key, value)| (depth + 1, text(&key), value)));
                    SavedValue { depth, key, json: None, length: branch.length }
                }
            });
        }
        saved
    }

    pub fn restore(saved: Vec<SavedValue>) -> Option<Self> {
        // Going backward, a container finds its contents on top of the stack.
        let mut stack: Vec<(usize, String, Node)> = Vec::new();
        for SavedValue { depth, key, json, length } in saved.into_iter().rev() {
            let node = match json {
                _ if depth > MAX_DEPTH => return None,
                Some(json) => Node::Written(Arc::new(Sheet::of_data(Document::parse(json.into(), usize::MAX)?, 0)), 0),
                None => {
                    let inside = std::iter::from_fn(|| stack.pop_if(|inner| inner.0 == depth + 1));
                    let changes = inside.map(|(_, key, node)| (key.into_bytes().into(), node)).collect();
                    let mut branch = Branch { changes, length, ..Branch::default() };
                    branch.changes.reverse();
                    Node::Branch(Box::new(branch))
                }
            };
            stack.push((depth, key, node));
        }
        stack.pop().filter(|_| stack.is_empty()).map(|(.., root)| Self { root: Some(root) })
    }
}
