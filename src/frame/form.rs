//! How the model has wrapped its messages, so that it can be asked for more in the same way.

use std::borrow::Cow;

use super::{Framer, block::Block};
use crate::fault::wording::quote;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Form {
    /// Whether it has written any.
    pub is_known: bool,
    pub is_list: bool,
    /// They stand in an object, in a list or in a string.
    pub is_wrapped: bool,
    is_fenced: bool,
    is_tagged: bool,
    /// They were made of the arguments of the render tool.
    pub is_call: bool,
    /// The tool whose arguments they were.
    pub tool: Option<String>,
}

impl Framer {
    /// Notes the form of the message that is being read.
    #[inline]
    pub fn note_form(&self, form: &mut Form) {
        form.is_known = true;
        form.is_list = self.list.is_some();
        // After a syntax fault it is no longer known what the list stands in.
        if !self.list.is_some_and(|list| list.forgiving) {
            let is_in_wrappers_list = self.list.is_some_and(|list| list.in_wrapper);
            form.is_wrapped = is_in_wrappers_list || self.is_in_wrappers_string();
        }
        form.is_fenced = self.seen.fence;
        form.is_tagged = self.block != Block::Outside;
    }
}

impl Form {
    /// Puts messages, one a line, in this form.
    pub fn wrap<'a>(&self, lines: &'a str) -> Cow<'a, str> {
        let (opening, closing) = self.around();
        match self.is_list {
            true => (opening + &lines.replace('\n', ",\n") + &closing).into(),
            false if opening.is_empty() => lines.into(),
            false => (opening + lines + &closing).into(),
        }
    }

    /// What stands before the messages, and what after.
    pub fn around(&self) -> (String, String) {
        let layers = [
            (self.is_tagged, "<a2ui-json>\n", "\n</a2ui-json>"),
            (self.is_fenced, "```json\n", "\n```"),
            (self.is_list, "[", "]"),
        ];
        let layers = layers.iter().filter(|(is_used, ..)| *is_used);
        let opening = layers.clone().map(|(_, opening, _)| *opening).collect();
        let closing = layers.rev().map(|(.., closing)| *closing).collect();
        (opening, closing)
    }

    /// A sentence that tells the model to keep to it, if it is known.
    pub fn advice(&self) -> Option<String> {
        if let Some(tool) = &self.tool {
            return Some(format!(
                "Send it in another call of the tool {}.",
                quote(tool)
            ));
        }
        let shape = if self.is_list {
            "one JSON array of messages"
        } else {
            "one JSON message a line"
        };
        let within = match (self.is_tagged, self.is_fenced) {
            (true, _) => ", inside <a2ui-json> tags",
            (false, true) => ", in a code fence",
            (false, false) => "",
        };
        self.is_known.then(|| format!("Write {shape}{within}."))
    }
}
