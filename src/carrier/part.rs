//! What an answer is made of, whichever vendor sends it.

use super::Stop;

#[derive(Debug)]
pub enum Part<'a> {
    /// More of the model's text.
    Text(&'a str),
    /// More of the words with which the model declines.
    Refusal(&'a str),
    /// The start of a tool call, or more of one.
    Call(Call<'a>),
    /// The call in a slot has ended. `arguments` stand in for its own if none were streamed.
    CallEnd {
        slot: &'a str,
        arguments: &'a str,
    },
    /// A call holds UI that cannot be read. The answer goes on, and then ends for this reason.
    UnreadCall(Stop),
    Stop(Stop),
    /// Another run begins, so the answer has not finished after all.
    Resume,
    /// Something that may be content, in a form that is not known.
    Unknown,
}

/// What one event says of a tool call. Whatever it leaves out is empty.
#[derive(Debug, Default, Clone, Copy)]
pub struct Call<'a> {
    /// What the vendor tells parallel calls apart by, such as an index. A later call may use it again.
    pub slot: &'a str,
    pub id: &'a str,
    /// The tool's name.
    pub name: &'a str,
    /// More of the arguments' text.
    pub arguments: &'a str,
}
