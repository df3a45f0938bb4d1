//! The data model as a flat list, in which sparse arrays stay sparse.
//!
//! A short value takes far less room than what keeps it, so on restoring those of a batch share one
//! document, and each container is given exactly the room that it needs.

use std::{borrow::Cow, sync::Arc};

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::value::RawValue;

use super::{Branch, Data, Key, Node, StoredValue, Value};
use crate::json::Document;

/// No path that the gate accepts leads deeper.
const MAX_DEPTH: usize = 1025;
/// A value no longer than this shares its document.
const SHORT: usize = 16;
/// How many values are read at a time.
const BATCH: usize = 256;

/// A value, after its container and before what it contains.
#[derive(Debug, Default, Serialize, Deserialize)]
struct SavedValue<'a> {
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

impl<'a> SavedValue<'a> {
    fn new(depth: usize, key: &'a [u8], value: Option<Value<'a>>) -> Self {
        let mut saved = Self {
            depth,
            key: String::from_utf8_lossy(key),
            ..Self::default()
        };
        match value {
            None => saved.deleted = true,
            Some(Value::Branch(branch)) => {
                saved.base = branch.saved_base();
                saved.length = branch.length;
            }
            Some(value) => saved.json = value.json().map(String::from_utf8_lossy),
        }
        saved
    }

    fn short_json(&self) -> Option<&str> {
        self.json.as_deref().filter(|json| json.len() <= SHORT)
    }

    /// Its node. A container has room for this many changes, and none yet.
    fn into_node(self, changes: usize) -> Option<Node> {
        if let Some(json) = self.json {
            return Some(Node::Written(stored(json.into_owned())?, 0));
        }
        if self.deleted {
            return Some(Node::Absent);
        }
        let mut branch = Branch {
            length: self.length,
            ..Branch::default()
        };
        branch.changes.reserve_exact(changes);
        if let Some(base) = self.base {
            branch.base = Some((stored(base)?, 0));
        }
        Some(Node::Branch(Box::new(branch)))
    }
}

impl Data {
    pub fn save(&self) -> impl Iterator<Item = impl Serialize> {
        // The changes that are still to come in each container on the way down.
        let mut open = Vec::new();
        let mut next = Some((&b""[..], Some(self.root())));
        std::iter::from_fn(move || {
            let (key, value) = next.take()?;
            let saved = SavedValue::new(open.len(), key, value);
            if let Some(Value::Branch(branch)) = value {
                open.push(branch.changes.iter());
            }
            while next.is_none()
                && let Some(changes) = open.last_mut()
            {
                match changes.next_back() {
                    Some((key, node)) => next = Some((key.as_slice(), node.value())),
                    None => _ = open.pop(),
                }
            }
            Some(saved)
        })
    }

    /// Gives `None` if any of the values cannot be read, or if they make no data.
    pub fn restore(values: &[&RawValue]) -> Option<Self> {
        let mut change_counts = count_changes(values)?.into_iter();
        // The containers on the way down to the newest value, and that value.
        let mut open: Vec<(Key, Node)> = Vec::new();
        for batch in values.chunks(BATCH) {
            let batch = batch.iter().map(|raw| serde_json::from_str(raw.get()).ok());
            let batch: Vec<SavedValue<'_>> = batch.collect::<Option<_>>()?;
            let shared = share(batch.iter().filter_map(SavedValue::short_json))?;
            let mut shared_tokens = shared.document.tape().items(0);
            for saved in batch {
                close_down_to(&mut open, saved.depth)?;
                let key = Key::from(saved.key.as_bytes());
                let changes = change_counts.next()?;
                let node = match saved.short_json() {
                    Some(_) => Node::Written(shared.clone(), shared_tokens.next()?),
                    None => saved.into_node(changes as usize)?,
                };
                open.push((key, node));
            }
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

/// How many values lie directly in each. Gives `None` if any lies too deep.
fn count_changes(values: &[&RawValue]) -> Option<Vec<u32>> {
    #[derive(Deserialize)]
    struct Placed {
        depth: usize,
    }

    let mut counts = vec![0; values.len()];
    let mut open = Vec::new();
    for (at, raw) in values.iter().enumerate() {
        let Placed { depth } = serde_json::from_str(raw.get()).ok()?;
        if depth > MAX_DEPTH {
            return None;
        }
        open.truncate(depth);
        if let Some(&container) = open.last() {
            counts[container] += 1;
        }
        open.push(at);
    }
    Some(counts)
}

/// One array with these texts as its items, unless any is not one whole value.
fn share<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Arc<StoredValue>> {
    let items = texts.map(|text| serde_json::from_str(text).ok());
    let items: Vec<&RawValue> = items.collect::<Option<_>>()?;
    let document = Document::parse(serde_json::to_vec(&items).ok()?, usize::MAX)?;
    Some(Arc::new(StoredValue { document, turn: 0 }))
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

/// A container gets its tokens only when something reads it, since they may take eight times its room.
fn stored(json: String) -> Option<Arc<StoredValue>> {
    let document = if json.starts_with(['{', '[']) {
        serde_json::from_str::<IgnoredAny>(&json).ok()?;
        Document::unread(json.into())
    } else {
        Document::parse(json.into(), usize::MAX)?
    };
    Some(Arc::new(StoredValue { document, turn: 0 }))
}
