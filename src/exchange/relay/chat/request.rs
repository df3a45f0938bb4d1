//! What a client asks for. It goes on as it came, and for a retry with more messages.

use bytes::Bytes;
use serde_json::json;

use super::readable;
use crate::{
    Request,
    carrier::{MAX_NESTING, Node, Part, read_chat_message},
    exchange::relay::answers::Call,
    json::Lexer,
};

pub struct ChatRequest {
    pub body: Bytes,
    pub streams: bool,
    /// The assistant's messages.
    pub earlier: Vec<Said>,
    /// The offset of the bracket that closes `messages`.
    end_of_messages: usize,
}

#[derive(Default)]
pub struct Said {
    pub text: String,
    pub calls: Vec<Call>,
}

/// Why a request cannot be guarded.
#[derive(Debug, thiserror::Error)]
pub enum BadRequest {
    #[error("the body is not JSON in UTF-8")]
    NotJson,
    #[error("\"messages\" must be a list with at least one message")]
    NoMessages,
    #[error("only one choice can be guarded, so \"n\" must be 1")]
    SeveralChoices,
    #[error("calls of \"functions\" are not guarded: give them as \"tools\"")]
    Functions,
}

impl ChatRequest {
    pub fn read(body: Bytes) -> Result<Self, BadRequest> {
        // This keeps every offset.
        let text = readable(str::from_utf8(&body).map_err(|_| BadRequest::NotJson)?);
        let start = text.len()
            - text
                .trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n'])
                .len();
        let mut lexer = Lexer::new(MAX_NESTING);
        let request =
            Node::parse(&mut lexer, text[start..].as_bytes()).ok_or(BadRequest::NotJson)?;
        if !matches!(&*request.text(["n"]), "" | "1" | "1.0") {
            return Err(BadRequest::SeveralChoices);
        }
        if request.list(["functions"]).next().is_some() {
            return Err(BadRequest::Functions);
        }
        let messages = request.get(["messages"]);
        let messages = messages.filter(|it| it.items().next().is_some());
        let messages = messages.ok_or(BadRequest::NoMessages)?;
        let is_assistants = |message: &Node<'_>| message.text(["role"]) == "assistant";
        Ok(Self {
            streams: request.text(["stream"]) == "true",
            earlier: messages.items().filter(is_assistants).map(said).collect(),
            end_of_messages: start + messages.span().end - 1,
            body: body.clone(),
        })
    }

    /// The body that asks for a retry.
    pub fn again(&self, retry: &Request) -> Bytes {
        let (before, after) = self.body.split_at(self.end_of_messages);
        let mut body = before.to_vec();
        for message in &retry.messages {
            body.extend(format!(",{}", json!(message)).bytes());
        }
        body.extend(after);
        body.into()
    }
}

fn said(message: Node<'_>) -> Said {
    let mut said = Said::default();
    read_chat_message(message, &mut |part| match part {
        Part::Text(text) => said.text += text,
        Part::Call(call) => said.calls.push(Call {
            name: call.name.to_owned(),
            arguments: call.arguments.to_owned(),
        }),
        _ => {}
    });
    said
}
