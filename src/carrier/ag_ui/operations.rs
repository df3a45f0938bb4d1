//! Where AG-UI has lists of operations: in a tool's result, and in an activity, which patches may change.

use hashbrown::HashMap;
use serde_json::Value;

use crate::{
    carrier::{MAX_NESTING, Node, Stop},
    json::Lexer,
};

pub const KEY: &str = "a2ui_operations";
pub const ACTIVITY_TYPE: &str = "a2ui-surface";

/// The most bytes of activities that are kept for patches to change.
const MAX_KEPT_BYTES: usize = 64 << 20;

/// The JSON object with operations that a result's content is. It may have been written as a string twice over, or be
/// the text of a list of parts. One that is broken is given too, so that it is not passed over.
pub fn in_result(content: Node<'_>) -> Option<String> {
    let mut text: String = match content.is_array() {
        true => content.items().map(|part| part.text(["text"])).collect(),
        false => content.text([]).into_owned(),
    };
    let mut lexer = Lexer::new(MAX_NESTING);
    for _ in 0..2 {
        let Some(value) = Node::parse(&mut lexer, text.as_bytes()) else {
            let is_meant =
                text.trim_ascii_start().starts_with('{') && text.contains(&format!("\"{KEY}\""));
            return is_meant.then_some(text);
        };
        if value.count(KEY) > 0 {
            return Some(text);
        }
        text = value.text([]).into_owned();
    }
    None
}

/// The list in the text of an object that has operations. A client takes the last of two lists, and the gate the first.
pub fn list<'a>(lexer: &'a mut Lexer, holder: &'a str) -> Result<Vec<Node<'a>>, Stop> {
    match Node::parse(lexer, holder.as_bytes()) {
        Some(holder) if holder.count(KEY) < 2 => Ok(holder.list([KEY]).collect()),
        _ => Err(Stop::Failed(format!(
            "the JSON that holds {KEY} cannot be read"
        ))),
    }
}

/// Operations as the arguments of a call, under a key that holds messages whatever they look like.
pub fn as_arguments(operations: &[&[u8]]) -> String {
    let list = operations.join(&b',');
    format!(r#"{{"a2ui":[{}]}}"#, String::from_utf8_lossy(&list))
}

/// The content of each activity that is a surface, by its message's id.
#[derive(Debug, Default)]
pub struct Activities {
    contents: HashMap<String, String>,
    bytes: usize,
}

pub fn is_surface(activity: Node<'_>) -> bool {
    activity.text(["activityType"]) == ACTIVITY_TYPE || activity.get(["content", KEY]).is_some()
}

impl Activities {
    pub fn has(&self, id: &str) -> bool {
        self.contents.contains_key(id)
    }

    /// Takes a snapshot, and gives its content if it is a surface's and a client would take it too.
    pub fn replace(&mut self, id: &str, activity: Node<'_>) -> Option<String> {
        if !is_surface(activity) || (activity.text(["replace"]) == "false" && self.has(id)) {
            return None;
        }
        let content = activity.get(["content"])?.text([]).into_owned();
        self.keep(id, &content);
        Some(content)
    }

    /// Takes an `ACTIVITY_DELTA`, and gives the content that it leaves if it is a surface's.
    pub fn patch(&mut self, event: Node<'_>) -> Result<Option<String>, Stop> {
        let id = event.text(["messageId"]);
        if !self.has(&id) && !is_surface(event) {
            return Ok(None);
        }
        let patched = || {
            let mut content = serde_json::from_str(self.contents.get(&*id)?).ok()?;
            for change in event.list(["patch"]) {
                apply(&mut content, change)?;
            }
            Some(content.to_string())
        };
        let failure = || Stop::Failed("a patch to an activity cannot be applied".to_owned());
        let content = patched().ok_or_else(failure)?;
        self.keep(&id, &content);
        Ok(Some(content))
    }

    fn keep(&mut self, id: &str, content: &str) {
        if self.bytes > MAX_KEPT_BYTES {
            *self = Self::default();
        }
        self.bytes += content.len();
        let old = self.contents.insert(id.to_owned(), content.to_owned());
        self.bytes -= old.map_or(0, |old| old.len());
    }
}

/// Makes one change of a JSON Patch. `copy` and `move` are refused: they could double the content, or deepen it, with
/// each few bytes.
fn apply(content: &mut Value, change: Node<'_>) -> Option<()> {
    let path = change.text(["path"]);
    let value = || match change.get(["value"]) {
        Some(value) => serde_json::from_slice(value.raw()).ok(),
        None => Some(Value::Null),
    };
    if path.matches('/').count() > MAX_NESTING / 2 {
        return None;
    }
    let is_removal = match &*change.text(["op"]) {
        "test" => return (*content.pointer(&path)? == value()?).then_some(()),
        op if op == "replace" || (op == "add" && path.is_empty()) => {
            *content.pointer_mut(&path)? = value()?;
            return Some(());
        }
        "add" => false,
        "remove" => true,
        _ => return None,
    };
    let (parent, last) = path.rsplit_once('/')?;
    let key = last.replace("~1", "/").replace("~0", "~");
    match content.pointer_mut(parent)? {
        Value::Object(members) if is_removal => _ = members.remove(&key)?,
        Value::Object(members) => _ = members.insert(key, value()?),
        Value::Array(items) if is_removal => {
            items.remove(key.parse().ok().filter(|&at| at < items.len())?);
        }
        Value::Array(items) if key == "-" => items.push(value()?),
        Value::Array(items) => {
            items.insert(key.parse().ok().filter(|&at| at <= items.len())?, value()?);
        }
        _ => return None,
    }
    Some(())
}
