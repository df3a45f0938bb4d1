//! How the model has wrapped its messages, so that it can be asked for more in the same way.

use super::{Framer, block::Block};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Form {
    is_list: bool,
    is_fenced: bool,
    is_tagged: bool,
    /// The tool whose arguments they were.
    pub tool: Option<String>,
}

impl Framer {
    /// Notes the form of the message that is being read.
    #[inline]
    pub fn note_form(&self, form: &mut Form) {
        form.is_list = self.list.is_some();
        form.is_fenced = self.seen.fence;
        form.is_tagged = self.block != Block::Outside;
    }
}

impl Form {
    /// A sentence that tells the model to keep to it.
    pub fn advice(&self) -> String {
        if let Some(tool) = &self.tool {
            return format!("Send it in another call of {tool}.");
        }
        let shape = if self.is_list {
            "one JSON array of messages"
        } else {
            "one JSON message a line"
        };
        let within = match (self.is_tagged, self.is_fenced) {
            (true, _) => ", inside the same tags as before",
            (false, true) => ", in a code fence",
            (false, false) => "",
        };
        format!("Write {shape}{within}.")
    }
}
