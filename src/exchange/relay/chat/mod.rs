//! OpenAI's Chat Completions in, and one guarded completion out, over the answers of one exchange.
//!
//! The first answer gives the reply its shape, so all that we do not know passes through. Only its text, its tool calls,
//! its reason for stopping and its usage are replaced. `request` reads what the client asks, `tool_calls` holds the calls
//! until they are whole, and `chunks` and `whole` write the two forms of a reply.

mod chunks;
mod request;
mod tool_calls;
mod whole;

use serde::Serialize;
use serde_json::{Value, json};

pub use request::{BadRequest, ChatRequest};

use super::{answers::Answers, readable, usage};
use crate::{
    Catalogs, Code, Fault, Options, Remedy, Severity, Status, Stop,
    carrier::{MAX_NESTING, Node, Part, Piece, Provider, Reader, Wire},
    json::Lexer,
};
use chunks::Chunks;
use tool_calls::ToolCalls;
use whole::Whole;

/// Guards one completion. It is given the bytes of each answer, and gives the JSON of each event to pass on.
pub struct ChatGuard {
    wire: Wire,
    lexer: Lexer,
    completion: Completion,
}

/// What the events so far have come to.
struct Completion {
    answers: Answers,
    answer: Answer,
    /// The first answer, once it has ended.
    first: Option<Answer>,
    /// That of the answers which have ended.
    usage: Value,
    faults: Vec<NotedFault>,
    form: Form,
}

enum Form {
    Chunks(Chunks),
    Whole(Whole),
}

/// What is known of one answer, besides its text.
struct Answer {
    reader: Reader,
    calls: ToolCalls,
    stop: Option<Stop>,
    usage: Value,
    /// The event in which the upstream has reported an error.
    error: Option<Value>,
    /// Whether the upstream has said that no event follows.
    is_done: bool,
    /// Whether it has ended in prose, or has called a tool that is not for UI. If it was cut, no retry restores those.
    has_more_than_ui: bool,
}

/// What became of a completion. The reply holds it under the key `emitgate`.
#[derive(Debug, Serialize)]
pub struct Report {
    /// `shown`, `partial`, `failed`, or `no-ui`.
    pub outcome: &'static str,
    pub attempts: u32,
    /// How many things the model still owes.
    pub owed: usize,
    pub faults: Vec<NotedFault>,
}

/// A fault without its words, which may quote what was kept from the client.
#[derive(Debug, Serialize)]
pub struct NotedFault {
    attempt: u32,
    pub code: Code,
    pub severity: Severity,
    surface: Option<String>,
    component: Option<String>,
    remedy: Option<Remedy>,
}

/// The end of a completion.
pub struct Conclusion {
    /// The last chunks, or the whole reply.
    pub events: Vec<String>,
    /// An event that says why the first answer broke off, unless a retry has made up for that.
    pub error: Option<Value>,
    pub report: Report,
}

/// What a reply ends with, in either form.
struct Ending {
    text: String,
    calls: Vec<Value>,
    /// The reason for stopping, where the first answer's own is no longer true.
    reason: Option<&'static str>,
    usage: Value,
    report: Value,
}

impl ChatGuard {
    /// Plays the assistant's earlier messages, so that the answer may update their surfaces.
    pub fn new(catalogs: &Catalogs, options: Options, retries: u32, request: &ChatRequest) -> Self {
        let mut answers = Answers::new(catalogs, options, retries);
        for said in &request.earlier {
            answers.recall(|gate| {
                _ = gate.push(said.text.as_bytes());
                for call in &said.calls {
                    _ = gate.push_call(&call.name, &call.arguments);
                }
            });
        }
        let form = match request.streams {
            true => Form::Chunks(Chunks::default()),
            false => Form::Whole(Whole::default()),
        };
        Self {
            wire: Wire::new(false),
            lexer: Lexer::new(MAX_NESTING),
            completion: Completion {
                answers,
                answer: Answer::new(),
                first: None,
                usage: Value::Null,
                faults: Vec::new(),
                form,
            },
        }
    }

    /// Reads the next bytes of an answer's body.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        self.wire.push(bytes, &mut |piece| {
            self.completion.take(&mut self.lexer, piece, false);
        });
        self.completion.ready()
    }

    /// Whether the answer is still worth reading.
    pub fn wants_more(&self) -> bool {
        self.completion.wants_more()
    }

    /// Whether the answer has had its last event.
    pub fn is_done(&self) -> bool {
        self.completion.answer.is_done
    }

    /// Whether the chunks so far draw something.
    pub fn has_painted(&self) -> bool {
        let Completion { answers, form, .. } = &self.completion;
        matches!(form, Form::Chunks(_)) && answers.has_painted()
    }

    /// Ends an answer. `stop` says why, if its body did not come to its end.
    pub fn end_answer(&mut self, stop: Option<Stop>) -> Vec<String> {
        let wire = std::mem::replace(&mut self.wire, Wire::new(false));
        wire.end(&mut |piece| self.completion.take(&mut self.lexer, piece, true));
        self.completion.end_answer(stop);
        self.completion.ready()
    }

    /// What to ask for the next answer, if there is to be one.
    pub fn retry(&self) -> Option<&crate::Request> {
        let answers = &self.completion.answers;
        answers.outcome().is_none().then(|| answers.request())
    }

    /// Ends the reply, once there is no retry.
    pub fn conclude(self) -> Conclusion {
        self.completion.conclude()
    }
}

impl Answer {
    fn new() -> Self {
        Self {
            reader: Reader::new(Provider::OpenAi),
            calls: ToolCalls::default(),
            stop: None,
            usage: Value::Null,
            error: None,
            is_done: false,
            has_more_than_ui: false,
        }
    }

    /// The first reason stands, unless it is that all went well and another follows.
    fn stop(&mut self, stop: Stop) {
        if matches!(self.stop, None | Some(Stop::Finished(_))) {
            self.stop = Some(stop);
        }
    }

    fn fail(&mut self, reason: String, event: Option<Value>) {
        self.error = Some(event.unwrap_or_else(|| upstream_error(&reason)));
        self.stop = Some(Stop::Failed(reason));
    }
}

impl Completion {
    fn wants_more(&self) -> bool {
        !self.answers.has_stopped() && self.answer.error.is_none() && !self.answer.is_done
    }

    fn take(&mut self, lexer: &mut Lexer, piece: Piece<'_>, is_last: bool) {
        let (data, is_error) = match piece {
            _ if !self.wants_more() => return,
            Piece::Event(event) => return self.read(event),
            Piece::Data(data) => (data.trim_ascii(), false),
            Piece::Error(data) => (data.trim_ascii(), true),
            Piece::Other(_) => return,
            Piece::TooLong => return self.answer.fail("an event is too long".into(), None),
        };
        let data = String::from_utf8_lossy(data);
        let data = readable(&data);
        match Node::parse(lexer, data.as_bytes()) {
            Some(event) if is_error && event.error().is_none() => {
                self.answer.fail(event.message(), None);
            }
            Some(event) if event.raw().len() == data.len() => self.read(event),
            _ if is_error => self.answer.fail(data.into_owned(), None),
            _ if data == "[DONE]" => {
                self.answer.stop(Stop::default());
                self.answer.is_done = true;
            }
            // The stream may have been cut within its last event.
            _ if is_last || matches!(&*data, "" | "ping" | "keep-alive" | "keepalive") => {}
            _ => self.answer.fail("an event is not JSON".into(), None),
        }
    }

    fn read(&mut self, event: Node<'_>) {
        let Self {
            answers, answer, ..
        } = self;
        if let Some(reason) = event.error() {
            return answer.fail(reason, Some(event.value()));
        }
        if let Some(usage) = event.get(["usage"]) {
            answer.usage = usage.value();
        }
        if event.get(["choices"]).is_some() {
            let mut written = tool_calls::written_in(event);
            let mut stop = None;
            answer.reader.read(event, &mut |part| match part {
                Part::Text(text) if !text.is_empty() => answers.read_text(text),
                Part::Call(call) => answer.calls.add(call, written.next()),
                Part::Refusal(words) => stop = Some(Stop::Refused(words.to_owned())),
                Part::Stop(reason) => _ = stop.get_or_insert(reason),
                _ => {}
            });
            if let Some(stop) = stop {
                answer.stop(stop);
            }
        }
        if answers.is_first() {
            match &mut self.form {
                Form::Chunks(chunks) => chunks.pass(event, answers),
                Form::Whole(whole) => whole.keep(event),
            }
        }
    }

    /// The chunks that can now be passed on.
    fn ready(&mut self) -> Vec<String> {
        self.note_faults(self.answers.request().attempt);
        match &mut self.form {
            Form::Chunks(chunks) => chunks.take(&self.answers.take_text()),
            Form::Whole(_) => Vec::new(),
        }
    }

    fn note_faults(&mut self, attempt: u32) {
        let noted = |fault: Fault| NotedFault {
            attempt,
            code: fault.code,
            severity: fault.severity,
            surface: fault.surface,
            component: fault.component,
            remedy: fault.remedy,
        };
        let faults = self.answers.take_faults();
        self.faults.extend(faults.into_iter().map(noted));
    }

    fn end_answer(&mut self, broken: Option<Stop>) {
        let mut answer = std::mem::replace(&mut self.answer, Answer::new());
        if answer.stop.is_none() && !self.answers.has_stopped() {
            let stop = broken.unwrap_or_else(Stop::unfinished);
            answer.error = Some(upstream_error(stop.reason()));
            answer.stop = Some(stop);
        }
        usage::add(&mut self.usage, &answer.usage);
        let attempt = self.answers.request().attempt;
        let calls = answer.calls.sort_out(&self.answers);
        answer.has_more_than_ui = self.answers.is_in_prose() || calls.len() < answer.calls.len();
        self.answers.end(calls, answer.stop.clone());
        self.note_faults(attempt);
        self.first.get_or_insert(answer);
    }

    fn conclude(mut self) -> Conclusion {
        let first = self.first.take().unwrap_or_else(Answer::new);
        let outcome = self.answers.outcome();
        let status = outcome.map_or(Status::Failed, |it| it.status);
        let has_ui = self.answers.has_ui();
        let report = Report {
            outcome: match status {
                _ if !has_ui => "no-ui",
                Status::Shown => "shown",
                Status::Partial => "partial",
                Status::Failed => "failed",
            },
            attempts: outcome.map_or(1, |it| it.attempts),
            owed: outcome.filter(|_| has_ui).map_or(0, |it| it.owed.len()),
            faults: self.faults,
        };
        let is_mended = status == Status::Shown && report.attempts > 1 && !first.has_more_than_ui;
        let mended = self.answers.mended_calls();
        // The model may have written calls of which nothing is left.
        let is_finished = matches!(first.stop, Some(Stop::Finished(_)));
        let has_new_reason = is_mended || (is_finished && mended.is_some());
        let calls = first.calls.into_written(mended);
        let ending = Ending {
            text: self.answers.take_text(),
            reason: has_new_reason.then(|| usual_reason(&calls)),
            calls,
            usage: self.usage,
            report: json!(report),
        };
        let mut error = first.error.filter(|_| !is_mended);
        let events = match self.form {
            Form::Chunks(chunks) => chunks.finish(ending, error.is_some()),
            Form::Whole(whole) => Vec::from_iter(whole.finish(ending)),
        };
        if events.is_empty() {
            error.get_or_insert_with(|| upstream_error("the reply is not a chat completion"));
        }
        Conclusion {
            events,
            error,
            report,
        }
    }
}

fn usual_reason(calls: &[Value]) -> &'static str {
    match calls {
        [] => "stop",
        _ => "tool_calls",
    }
}

/// An error in the form that OpenAI's clients read.
pub fn error_event(kind: &str, code: &str, message: &str) -> Value {
    json!({ "error": { "message": message, "type": kind, "param": null, "code": code } })
}

fn upstream_error(reason: &str) -> Value {
    let message = format!("emitgate: the upstream's answer broke off: {reason}");
    error_event("server_error", "upstream_failed", &message)
}

/// Keeps the first of an event's choices, if it has that, and gives it with none of the model's text or calls.
fn emptied_choice(event: &mut Value) -> Option<&mut Value> {
    let choices = event.get_mut("choices")?.as_array_mut()?;
    choices.retain(|it| it.is_object() && (it["index"].is_null() || it["index"] == 0));
    choices.truncate(1);
    let choice = choices.first_mut()?;
    for place in ["", "/delta", "/message"] {
        let Some(Value::Object(holder)) = choice.pointer_mut(place) else {
            continue;
        };
        holder.retain(|key, value| {
            value.is_null() || !matches!(key.as_str(), "text" | "tool_calls" | "function_call")
        });
        match holder.get_mut("content") {
            // Some servers send a list of parts, with the thinking among them.
            Some(Value::Array(parts)) => {
                parts.retain(|part| part["text"].is_null() || part["type"] == "reasoning")
            }
            Some(Value::Null) | None => {}
            Some(content) => *content = json!(""),
        }
    }
    Some(choice)
}

/// Gives text to a delta or a message that has been emptied.
fn put_text(holder: &mut Value, text: &str) {
    if !holder.is_object() {
        *holder = json!({});
    }
    match holder.get_mut("content") {
        _ if text.is_empty() => {}
        Some(Value::Array(parts)) => parts.push(json!({ "type": "text", "text": text })),
        _ => holder["content"] = json!(text),
    }
}
