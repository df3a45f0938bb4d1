//! What is kept of each component: where its text is, and what it refers to.

use std::{hint::cold_path, ops::Range};

use super::{ComponentId, Graph, NONE, NodeId, ReferenceId};
use crate::{
    fault::{Origins, Position},
    json::{Document, Index, Name, Tape, name::TAIL},
    protocol::{Link, Usage},
};

/// Most messages have no more components than this.
const USUAL_COMPONENTS: usize = 32;

/// A message that has defined components. Its text is read again only to word a fault.
#[derive(Debug)]
pub struct StoredMessage {
    pub document: Document,
    /// The turn that it came in, and where in that turn.
    pub turn: u64,
    pub origin: Position,
    /// Where its parts came from, if it has been edited.
    pub origins: Origins,
}

#[derive(Debug, Clone)]
pub struct Component {
    pub node: NodeId,
    /// Its place among the stored messages, which is past their end while it is being read.
    pub(super) message: u32,
    /// Its bytes in that message.
    pub span: Range<u32>,
    /// The tokens of its id and of its type's name.
    pub id: Index,
    pub type_name: Index,
    pub references: Range<ReferenceId>,
    /// Which of its catalog's rules on parents and children it is under.
    pub nesting: Option<u16>,
}

/// A part of a graph's text.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    start: u32,
    end: u32,
}

/// A [`Link`] as it is stored.
#[derive(Debug, Clone, Copy)]
pub enum Target {
    Child(NodeId),
    Rows(NodeId, Span),
    Binding(Span, Usage),
    PathInText(Span),
    UrlTemplate(Span),
    Mention(Span),
    RowIndex,
}

/// Something in a component that refers to another component or to data.
#[derive(Debug, Clone)]
pub struct Reference {
    /// The string that holds the id or the path.
    pub token: Index,
    pub target: Target,
    pub(super) component: ComponentId,
    /// Its neighbours in its child's list of parents.
    pub(super) previous: ReferenceId,
    pub(super) next: ReferenceId,
}

impl Reference {
    #[inline(always)]
    pub fn child(&self) -> Option<NodeId> {
        match self.target {
            Target::Child(child) | Target::Rows(child, _) => Some(child),
            _ => None,
        }
    }

    pub(super) fn span_mut(&mut self) -> Option<&mut Span> {
        match &mut self.target {
            Target::Rows(_, span)
            | Target::Binding(span, _)
            | Target::PathInText(span)
            | Target::UrlTemplate(span)
            | Target::Mention(span) => Some(span),
            Target::Child(_) | Target::RowIndex => None,
        }
    }
}

impl Component {
    /// About how many bytes are kept for it, with a share of its message's.
    pub(super) fn weight(&self) -> usize {
        let references = self.references.len() * size_of::<Reference>();
        size_of::<Self>() + size_of::<StoredMessage>() + references + self.span.len()
    }
}

impl StoredMessage {
    pub(super) fn weight(&self) -> usize {
        size_of::<Self>() + self.document.text().len() + self.origins.weight()
    }
}

impl Span {
    pub(super) fn of(self, texts: &[u8]) -> &[u8] {
        &texts[self.start as usize..self.end as usize]
    }

    pub(super) fn push(texts: &mut Vec<u8>, text: &[u8]) -> Self {
        if texts.capacity() == 0 {
            // With bytes before it, even the first path can be read as a name.
            *texts = Vec::with_capacity(256);
            texts.extend_from_slice(&[0; TAIL]);
        }
        let start = texts.len() as u32;
        texts.extend_from_slice(text);
        Self {
            start,
            end: texts.len() as u32,
        }
    }
}

impl Graph {
    /// Records a reference of the component that is being read.
    #[inline(always)]
    pub fn record_link(&mut self, token: Index, link: Link<'_>) {
        let target = match link {
            Link::Child(id) => Target::Child(self.intern(id)),
            Link::Rows { child, list } => Target::Rows(self.intern(child), self.keep(list)),
            Link::Binding(path, usage) => Target::Binding(self.keep(path), usage),
            Link::PathInText(path) => Target::PathInText(self.keep(path)),
            Link::UrlTemplate(text) => Target::UrlTemplate(self.keep(text)),
            Link::Mention(text) => {
                self.has_mentions = true;
                Target::Mention(self.keep(text))
            }
            Link::RowIndex => Target::RowIndex,
        };
        let component = self.components.len() as ComponentId;
        self.references.push(Reference {
            token,
            target,
            component,
            previous: NONE,
            next: NONE,
        });
    }

    fn keep(&mut self, text: &[u8]) -> Span {
        Span::push(&mut self.texts, text)
    }

    /// Records the component that is being read, with the references since the last one.
    #[inline]
    pub fn record(
        &mut self,
        node: NodeId,
        span: Range<u32>,
        id: Index,
        type_name: Index,
        nesting: Option<u16>,
    ) -> ComponentId {
        let references = self.first_loose_reference()..self.references.len() as ReferenceId;
        let message = self.messages.len() as u32;
        self.components.push(Component {
            node,
            message,
            span,
            id,
            type_name,
            references,
            nesting,
        });
        self.components.len() as ComponentId - 1
    }

    /// Drops the references of a component that is not to be recorded.
    pub fn drop_links(&mut self) {
        let first = self.first_loose_reference() as usize;
        for mut reference in self.references.drain(first..) {
            if let Some(span) = reference.span_mut() {
                self.texts.truncate(span.start as usize);
            }
        }
    }

    #[inline]
    fn first_loose_reference(&self) -> ReferenceId {
        self.components
            .last()
            .map_or(0, |component| component.references.end)
    }

    /// Says that these components were recorded in vain.
    pub fn abandon(&mut self, components: &[ComponentId]) {
        for &id in components {
            self.garbage += self.component(id).weight();
        }
    }

    /// Keeps the message whose components have been recorded since the last one.
    #[inline]
    pub fn store(&mut self, message: StoredMessage) {
        self.message_weight += message.weight();
        self.messages.push(message);
        // A surface that has been redrawn will be again. Room is made now, and not in mid-message.
        if self.garbage > 0 {
            cold_path();
            self.components.reserve(USUAL_COMPONENTS);
            self.references.reserve(2 * USUAL_COMPONENTS);
            self.texts.reserve(16 * USUAL_COMPONENTS);
        }
    }

    #[inline]
    pub fn component(&self, id: ComponentId) -> &Component {
        &self.components[id as usize]
    }

    #[inline]
    pub fn references(&self, component: &Component) -> &[Reference] {
        &self.references[component.references.start as usize..component.references.end as usize]
    }

    /// Those of every component that has been recorded, whether or not it is defined.
    #[inline]
    pub fn recorded_references(&self) -> &[Reference] {
        &self.references[..self.first_loose_reference() as usize]
    }

    #[inline]
    pub fn reference(&self, id: ReferenceId) -> &Reference {
        &self.references[id as usize]
    }

    /// The component that a reference is in.
    #[inline]
    pub fn owner(&self, reference: ReferenceId) -> &Component {
        self.component(self.reference(reference).component)
    }

    /// Whether a reference is in a component that is defined.
    #[inline]
    pub fn is_live(&self, reference: ReferenceId) -> bool {
        let component = self.reference(reference).component;
        self.definition_id(self.component(component).node) == Some(component)
    }

    #[inline]
    pub fn text(&self, span: Span) -> &[u8] {
        span.of(&self.texts)
    }

    #[inline(always)]
    pub fn text_as_name(&self, span: Span) -> Name<'_> {
        Name::ending(
            &self.texts[..span.end as usize],
            (span.end - span.start) as usize,
        )
    }

    /// The message that a component came in, unless that is still being read.
    pub fn message(&self, component: &Component) -> Option<&StoredMessage> {
        self.messages.get(component.message as usize)
    }

    /// The tape that a component's tokens are on, given that of the message being read.
    pub fn tape<'a>(&'a self, component: &Component, current: Tape<'a>) -> Tape<'a> {
        self.message(component)
            .map_or(current, |message| message.document.tape())
    }

    /// A component as it was written, given the text of the message being read.
    pub fn json<'a>(&'a self, component: &Component, current: &'a [u8]) -> &'a [u8] {
        let text = self
            .message(component)
            .map_or(current, |message| message.document.text());
        &text[component.span.start as usize..component.span.end as usize]
    }
}
