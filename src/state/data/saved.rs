//! The data model as a flat list, in which sparse arrays stay sparse.

use std::{borrow::Cow, sync::Arc};

use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{Branch, Data, Key, Node, StoredValue, Value};
use crate::json::Document;

/// No path that the gate accepts leads deeper.
const MAX_DEPTH: usize = 1025;
/// A container longer than this gets its tokens only when something reads it.
const LONG: usize = 1 << 10;

/// A value, after its container and before what it contains.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SavedValue<'a> {
    /// What a container holds besides its changes, with `null` in the place of each of those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    base: Option<String>,
    /// The container's base has this key, and the data does not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    deleted: bool,
    depth: usize,
    /// The whole value. Without it, this is a container whose changes follow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    json: Option<Cow<'a, str>>,
    key: Cow<'a, str>,
    /// The length of a container that is an array.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    length: Option<usize>,
}

impl Branch {
    /// The text of the base, less what has been overwritten or deleted.
    fn saved_base(&self) -> Option<String> {
        let (stored, token) = self.base.as_ref()?;
        let tape = stored.document.tape();
        let mut changed: Vec<_> = self
            .changes
            .keys()
            .filter_map(|key| stored.child(*token, key))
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
        String::from_utf8(json).ok()
    }
}

impl Data {
    pub fn save(&self) -> Vec<SavedValue<'_>> {
        let text = String::from_utf8_lossy;
        let mut all = Vec::new();
        let mut stack = vec![(0, &b""[..], Some(self.root()))];
        while let Some((depth, key, value)) = stack.pop() {
            let mut saved = SavedValue {
                depth,
                key: text(key),
                ..SavedValue::default()
            };
            match value {
                None => saved.deleted = true,
                Some(Value::Branch(branch)) => {
                    saved.base = branch.saved_base();
                    saved.length = branch.length;
                    stack.extend(
                        branch
                            .changes
                            .iter()
                            .map(|(key, node)| (depth + 1, &**key, node.value())),
                    );
                }
                Some(value) => saved.json = value.json().map(text),
            }
            all.push(saved);
        }
        all
    }

    /// Gives `None` if any of the values is, or if they make no data.
    pub fn restore<'a>(saved: impl Iterator<Item = Option<SavedValue<'a>>>) -> Option<Self> {
        // The containers on the way down to the newest value, and that value.
        let mut open: Vec<(Key, Node)> = Vec::new();
        for saved in saved {
            let saved = saved.filter(|saved| saved.depth <= MAX_DEPTH)?;
            close_down_to(&mut open, saved.depth)?;
            let node = match (saved.json, saved.base) {
                (Some(json), _) => Node::Written(stored(json.into_owned())?, 0),
                _ if saved.deleted => Node::Absent,
                (None, base) => {
                    let mut branch = Branch {
                        length: saved.length,
                        ..Branch::default()
                    };
                    if let Some(base) = base {
                        branch.base = Some((stored(base)?, 0));
                    }
                    Node::Branch(Box::new(branch))
                }
            };
            open.push((Key::from_slice(saved.key.as_bytes()), node));
        }
        close_down_to(&mut open, 1)?;
        let mut data = Self {
            root: close(&mut open)?.1,
            weight: 0,
        };
        data.weigh();
        Some(data)
    }
}

/// Puts each open value that lies at this depth or deeper into its container.
fn close_down_to(open: &mut Vec<(Key, Node)>, depth: usize) -> Option<()> {
    while open.len() > depth {
        let (key, node) = close(open)?;
        let (_, Node::Branch(container)) = open.last_mut()? else {
            return None;
        };
        container.changes.insert(key, node);
    }
    (open.len() == depth).then_some(())
}

fn close(open: &mut Vec<(Key, Node)>) -> Option<(Key, Node)> {
    let (key, mut node) = open.pop()?;
    // Changes are saved newest first.
    if let Node::Branch(branch) = &mut node {
        branch.changes.reverse();
    }
    Some((key, node))
}

fn stored(json: String) -> Option<Arc<StoredValue>> {
    let document = if json.len() > LONG && json.starts_with(['{', '[']) {
        serde_json::from_str::<IgnoredAny>(&json).ok()?;
        Document::unread(json.into())
    } else {
        Document::parse(json.into(), usize::MAX)?
    };
    Some(Arc::new(StoredValue { document, turn: 0 }))
}
