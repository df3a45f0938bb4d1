//! The Agent2Agent protocol, 0.3 and 1.0: a reply or its event stream, in JSON-RPC or bare.
//!
//! 0.3 tells its objects apart by a `kind`, and 1.0 by the key that they stand under. Their own keys tell as much, in both.

use std::collections::{HashMap, HashSet};

use super::{
    Item, Node, Out, Relay, Source, Stop, Telling, add_data, extent::Extent, said::hash,
    stop_of_error,
};

const WRAPPERS: &[&str] = &[
    "statusUpdate",
    "artifactUpdate",
    "task",
    "message",
    "status_update",
    "artifact_update",
];

/// The most artifacts and messages whose ids are remembered.
const MAX_IDS: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Event<'a> {
    Artifact {
        update: Node<'a>,
        artifact: Node<'a>,
    },
    /// A task, or an update of its status, which is a task with nothing else in it.
    Task {
        task: Node<'a>,
        status: Node<'a>,
    },
    Message(Node<'a>),
    /// A part that stands alone.
    Part(Node<'a>),
}

impl<'a> Event<'a> {
    fn of(event: Node<'a>) -> Option<Self> {
        let result = event.get(["result"]).unwrap_or(event);
        Self::bare(result).or_else(|| {
            WRAPPERS
                .iter()
                .find_map(|key| Self::bare(result.get([key])?))
        })
    }

    fn bare(body: Node<'a>) -> Option<Self> {
        if let Some(artifact) = body.get(["artifact"]) {
            return Some(Self::Artifact {
                update: body,
                artifact,
            });
        }
        if let Some(status) = body
            .get(["status"])
            .filter(|it| it.get(["state"]).is_some())
        {
            return Some(Self::Task { task: body, status });
        }
        if parts(body).is_some() {
            return Some(Self::Message(body));
        }
        let is_part = matches!(&*body.text(["kind"]), "text" | "data" | "file")
            || ["text", "data"].iter().any(|key| body.get([key]).is_some())
                && body.get(["type"]).is_none();
        is_part.then_some(Self::Part(body))
    }
}

pub fn source(event: Node<'_>) -> Option<Source<'_>> {
    let Event::Artifact { update, artifact } = Event::of(event)? else {
        return Some(Source {
            name: "".into(),
            goes_on: false,
        });
    };
    let has_text = artifact
        .list(["parts"])
        .any(|part| part.get(["text"]).is_some());
    Some(Source {
        name: artifact.either_text("artifactId", "artifact_id"),
        goes_on: has_text && !is_last_chunk(update),
    })
}

fn is_last_chunk(update: Node<'_>) -> bool {
    update.either_text("lastChunk", "last_chunk") == "true"
}

/// What has been read of the task, so that only the rest is taken from a later copy of it. Ids are kept as hashes.
#[derive(Debug, Default)]
pub struct Task {
    artifacts: HashMap<u64, Extent>,
    messages: HashSet<u64>,
}

impl Task {
    pub fn read(&mut self, event: Node<'_>, relay: &mut Relay, out: Out<'_>) {
        if self.artifacts.len() + self.messages.len() > MAX_IDS {
            *self = Self::default();
        }
        match Event::of(event) {
            Some(Event::Artifact { update, artifact }) => {
                self.read_update(update, artifact, relay, out)
            }
            Some(Event::Task { task, status }) => self.read_task(task, status, relay, out),
            Some(Event::Message(message)) if !is_users(message) => {
                self.read_message(message, Telling::Unmarked, relay, out);
                relay.stop.get_or_insert_default();
            }
            Some(Event::Part(part)) => {
                let mut items = Vec::new();
                add_part(part, &mut items);
                relay.tell(&items, Telling::Piece, out);
                relay.stop.get_or_insert_default();
            }
            Some(Event::Message(_)) | None => {}
        }
    }

    fn read_update(
        &mut self,
        update: Node<'_>,
        artifact: Node<'_>,
        relay: &mut Relay,
        out: Out<'_>,
    ) {
        let items = items_of(artifact);
        let id = artifact.either_text("artifactId", "artifact_id");
        let is_known = self.artifacts.contains_key(&hash(&id));
        let extent = self.artifacts.entry(hash(&id)).or_default();
        let telling = match (update.text(["append"]) == "true", is_known) {
            (true, _) => Telling::Piece,
            (false, true) => Telling::Replacement,
            (false, false) if is_last_chunk(update) => Telling::Result,
            (false, false) => Telling::Opening,
        };
        if telling != Telling::Piece {
            *extent = Extent::default();
        }
        extent.add(&items);
        relay.tell(&items, telling, out);
    }

    fn read_task(&mut self, task: Node<'_>, status: Node<'_>, relay: &mut Relay, out: Out<'_>) {
        let stop = stop_of(task, status);
        let history: Vec<_> = task.list(["history"]).collect();
        // What stands before the user's last message answered an earlier one.
        let start = history
            .iter()
            .rposition(|&it| is_users(it))
            .map_or(0, |at| at + 1);
        let is_taken_up_again = start > 1 && start == history.len() && stop.is_none();
        let new = history[start..]
            .iter()
            .filter(|&&message| !self.has_read(message));
        for message in new.copied().collect::<Vec<_>>() {
            self.read_message(message, Telling::Unmarked, relay, out);
        }
        for artifact in task.list(["artifacts"]) {
            let (items, telling) = self.new_in(artifact, stop.is_some());
            if !is_taken_up_again {
                relay.tell(&items, telling, out);
            }
        }
        let is_copy = task.get(["id"]).is_some();
        let message = status
            .get(["message"])
            .filter(|&it| !(is_users(it) || is_copy && self.has_read(it)));
        match (message, &stop) {
            (None, _) => {}
            (Some(message), None) => self.read_message(message, Telling::Unmarked, relay, out),
            (Some(message), Some(Stop::Finished(_))) => {
                self.read_message(message, Telling::Result, relay, out)
            }
            (Some(message), Some(_)) => {
                // Its text is the reason.
                let mut items = items_of(message);
                items.retain(|item| !matches!(item, Item::Text(_)));
                relay.tell(&items, Telling::Result, out);
            }
        }
        relay.stop = stop;
    }

    /// What may be new in a task's copy of an artifact. One that does not go on from what was read has been rewritten.
    fn new_in<'a>(&mut self, artifact: Node<'a>, has_stopped: bool) -> (Vec<Item<'a>>, Telling) {
        let mut items = items_of(artifact);
        let id = artifact.either_text("artifactId", "artifact_id");
        let is_known = !id.is_empty() && self.artifacts.contains_key(&hash(&id));
        let read = self.artifacts.entry(hash(&id)).or_default();
        // The copy in a task that is still working may lag behind the updates.
        let lags = !has_stopped && read.is_longer_than(&items);
        let telling = match (is_known, has_stopped) {
            (true, _) if lags || read.is_start_of(&items) => Telling::Piece,
            (true, false) => Telling::Replacement,
            (false, false) => Telling::Opening,
            (_, true) => Telling::Result,
        };
        match telling {
            Telling::Piece if lags => items.clear(),
            Telling::Piece => read.drop_from(&mut items),
            _ => *read = Extent::default(),
        }
        read.add(&items);
        (items, telling)
    }

    fn has_read(&self, message: Node<'_>) -> bool {
        self.messages
            .contains(&hash(message.either_text("messageId", "message_id")))
    }

    fn read_message(
        &mut self,
        message: Node<'_>,
        telling: Telling,
        relay: &mut Relay,
        out: Out<'_>,
    ) {
        if let Some(id) = message.either("messageId", "message_id") {
            self.messages.insert(hash(id.text([])));
        }
        // ADK words an error as a message of a task that is still working, and fails the task later.
        if message.get(["metadata", "adk_error_code"]).is_none() {
            relay.tell(&items_of(message), telling, out);
        }
    }
}

/// Why a task in this state has stopped, if it has.
fn stop_of(task: Node<'_>, status: Node<'_>) -> Option<Stop> {
    let state = status.text(["state"]);
    if matches!(&*state, "working" | "TASK_STATE_WORKING") && task.text(["final"]) != "true" {
        return None;
    }
    let state = state.to_ascii_lowercase().replace('_', "-");
    let state = state.trim_start_matches("task-state-");
    let message = status.get(["message"]).unwrap_or(status);
    let words: String = message
        .list(["parts"])
        .map(|part| part.text(["text"]))
        .collect();
    let reason = |what: &str| match &*words {
        "" => format!("the task {what}"),
        words => format!("the task {what}: {words}"),
    };
    let code = message.get(["metadata", "adk_error_code"]);
    Some(match (state, code) {
        ("completed" | "input-required" | "auth-required" | "working", _) => {
            Stop::Finished(state.to_owned())
        }
        // Python may write the name of the code's type before it.
        ("failed", Some(code)) => stop_of_error(code.text([]).rsplit('.').next()?, &words),
        ("failed", None) => Stop::Failed(reason("failed")),
        ("canceled" | "cancelled", _) => Stop::Cut(reason("was cancelled")),
        ("rejected", _) => Stop::Refused(reason("was rejected")),
        _ => return None,
    })
}

fn is_users(message: Node<'_>) -> bool {
    matches!(&*message.text(["role"]), "user" | "ROLE_USER")
}

/// 0.3 calls a message's parts its `content` where it is written from protobuf.
fn parts(holder: Node<'_>) -> Option<Node<'_>> {
    let content = || holder.get(["messageId"]).and(holder.get(["content"]));
    holder.get(["parts"]).or_else(content)
}

fn items_of(holder: Node<'_>) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    for part in parts(holder).into_iter().flat_map(Node::items) {
        add_part(part, &mut items);
    }
    items
}

fn add_part<'a>(part: Node<'a>, items: &mut Vec<Item<'a>>) {
    if let Some(text) = part.get(["text"]) {
        if part.text(["metadata", "adk_thought"]) != "true" {
            items.push(Item::Text(text.text([])));
        }
        return;
    }
    let Some(data) = part.get(["data"]) else {
        return;
    };
    match &*part.text(["metadata", "adk_type"]) {
        "function_call" => items.push(Item::Call(data)),
        "function_response" => items.push(Item::Response(data)),
        _ => {
            let types = [
                part.text(["metadata", "mimeType"]),
                part.either_text("mediaType", "media_type"),
            ];
            // 0.3 wraps the data once more where it is written from protobuf.
            add_data(data.get(["data"]).unwrap_or(data), types, items);
        }
    }
}
