//! What a rule is given while a message is being read.

use crate::{
    carrier::Stop,
    catalog::Grammar,
    dialect::{Dialect, Operation},
    fault::{Code, Findings, Limits, Severity, wording::Words},
    frame::Flaw,
    json::{Index, Tape},
    protocol::{Envelope, View, Write},
    state::{
        Component, ComponentId, Conversation, Gap, Graph, Growth, NodeId, Obstacle, Surface, Value,
    },
};

/// The message so far, and where to report a fault in it.
pub struct Context<'a> {
    pub tape: Tape<'a>,
    pub grammar: &'a Grammar,
    pub envelope: &'a Envelope,
    pub limits: &'a Limits,
    pub findings: &'a mut Findings,
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub fn new(view: View<'a>, limits: &'a Limits, findings: &'a mut Findings) -> Self {
        let View {
            tape,
            grammar,
            envelope,
        } = view;
        Self {
            tape,
            grammar,
            envelope,
            limits,
            findings,
        }
    }

    /// Ask it what it has or wants, and not which one it is.
    #[inline(always)]
    pub fn dialect(&self) -> Dialect {
        self.grammar.dialect
    }

    #[inline(always)]
    pub fn does(&self, operation: Operation) -> bool {
        self.envelope.operation() == Some(operation)
    }

    /// Reports a fault at a token. The words are made only if the fault is listed. They start in
    /// lower case, since the component's or the message's name is put before them.
    #[inline(always)]
    pub fn report(&mut self, code: Code, token: Index, words: impl FnOnce() -> Words) {
        self.findings.add(code, token, words);
    }

    /// Reports a fault whose severity by default is not its code's.
    #[inline(always)]
    pub fn report_as(
        &mut self,
        code: Code,
        severity: Severity,
        token: Index,
        words: impl FnOnce() -> Words,
    ) {
        self.findings.add_as(code, severity, token, words);
    }
}

/// Text that the framer could not take as a message.
pub struct Flawed<'a> {
    pub flaw: Flaw,
    /// The faulty bytes.
    pub text: &'a [u8],
    pub limits: &'a Limits,
}

/// How an answer has ended.
pub struct Ending<'a> {
    pub stop: &'a Stop,
    /// It had to hold a message, and holds nothing that was meant as one.
    pub lacks_messages: bool,
    pub has_bad_utf8: bool,
}

/// The surface that a message names.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub token: Index,
    pub id: &'a [u8],
    pub presence: Presence,
    pub conversation: &'a Conversation,
}

/// Whether the renderer has a surface.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Present,
    Missing,
    /// It may be from before the input, a rejected message was about it, or naming it creates it.
    Excused,
}

#[derive(Clone, Copy)]
pub struct ComponentName<'a> {
    pub token: Index,
    pub id: &'a [u8],
    /// An earlier component of the message has it too.
    pub is_repeated: bool,
}

/// Components that have just gone into their surface.
pub struct Defined<'a> {
    pub surface: &'a Surface,
    /// In the order of the message.
    pub components: &'a [ComponentId],
    pub growth: Growth,
    /// They leave in a message of their own, whatever is wrong with the rest.
    pub is_piece: bool,
}

impl<'a> Defined<'a> {
    /// A node's component, if it is one of these.
    pub fn among_them(&self, node: NodeId) -> Option<&'a Component> {
        among(self.surface.graph(), self.components, node)
    }
}

/// A write to the data.
pub struct Update<'a> {
    pub write: &'a Write,
    /// `None` deletes.
    pub value: Option<Value<'a>>,
    /// What a renderer would make of it.
    pub outcome: Result<Option<Gap>, Obstacle>,
    pub turn: u64,
    /// This turn has had a message so broken that it might have written anything.
    pub follows_unreadable: bool,
}

/// What a message has changed in a surface.
#[derive(Clone, Copy)]
pub struct Changed<'a> {
    pub components: &'a [ComponentId],
    /// The path that it has written to, or else the top.
    pub path: &'a [u8],
    /// Where to place a fault that shows in a component from another message.
    pub token: Index,
}

impl Changed<'_> {
    pub fn defines(&self, graph: &Graph, node: NodeId) -> bool {
        among(graph, self.components, node).is_some()
    }
}

fn among<'a>(graph: &'a Graph, components: &[ComponentId], node: NodeId) -> Option<&'a Component> {
    let id = graph.definition_id(node)?;
    components.binary_search(&id).ok()?;
    Some(graph.component(id))
}
