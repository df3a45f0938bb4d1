//! A message as a part of an A2A message or artifact.

use serde::{Deserialize, Serialize};

use crate::json::{Lexer, Step, Tape};

/// The type of A2UI's parts up to v0.9.
pub(super) const OLD_MIME_TYPE: &str = "application/json+a2ui";
pub(super) const MIME_TYPE: &str = "application/a2ui+json";

/// A version of the Agent2Agent protocol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum A2aVersion {
    /// `0.3`: a part has a `kind`, and its data is an object.
    #[serde(rename = "0.3")]
    V0_3,
    /// `1.0`: a part has a `mediaType`, and its data is any JSON.
    #[serde(rename = "1.0")]
    V1,
}

impl A2aVersion {
    /// [`Message::to_a2a_part`](crate::Message::to_a2a_part), for the text of a message that the gate has forwarded.
    pub fn part(self, message: &str) -> String {
        let version = version_of(message.as_bytes());
        let mime_type = match version.as_deref() {
            None | Some("v0.8" | "v0.9") => OLD_MIME_TYPE,
            Some(_) => MIME_TYPE,
        };
        let metadata = format!(r#""metadata":{{"mimeType":"{mime_type}"}}"#);
        match (self, version) {
            (Self::V0_3, _) => format!(r#"{{"kind":"data","data":{message},{metadata}}}"#),
            (Self::V1, None) => {
                format!(r#"{{"data":{message},"mediaType":"{mime_type}",{metadata}}}"#)
            }
            (Self::V1, Some(_)) => {
                format!(r#"{{"data":[{message}],"mediaType":"{mime_type}",{metadata}}}"#)
            }
        }
    }
}

fn version_of(text: &[u8]) -> Option<String> {
    let mut lexer = Lexer::new(usize::MAX);
    if lexer.run_through(text) != Step::Done {
        return None;
    }
    let tokens = lexer.tokens();
    let tape = Tape { text, tokens };
    Some(tape.str(tape.string_member(0, b"version")?).into_owned())
}
