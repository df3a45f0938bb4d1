//! Dropping the records that no node is defined as. Nodes keep their numbers.

use super::{Component, Graph, LONG_AGO, NONE, NodeId, Reference, Span};

impl Graph {
    pub(in crate::state) fn garbage(&self) -> usize {
        self.garbage
    }

    /// No message may be open, and nothing may be left to undo.
    pub(in crate::state) fn compact(&mut self) {
        let components = std::mem::take(&mut self.components);
        let references = std::mem::take(&mut self.references);
        let texts = std::mem::take(&mut self.texts);
        let mut messages: Vec<_> = self.messages.drain(..).map(Some).collect();
        let mut moved_to = vec![NONE; messages.len()];
        self.message_weight = 0;
        self.garbage = 0;

        let mut live = Vec::new();
        for node in &mut self.nodes {
            live.extend(components.get(node.component as usize));
            node.component = NONE;
            node.first_parent = NONE;
            if node.held_by != NONE {
                node.held_by = LONG_AGO;
            }
        }
        for old in live {
            if let Some(message) = messages[old.message as usize].take() {
                moved_to[old.message as usize] = self.messages.len() as u32;
                self.store(message);
            }
            let own = &references[old.references.start as usize..old.references.end as usize];
            self.copy(old, moved_to[old.message as usize], own, &texts);
        }
    }

    /// Gives back the room that is kept for more records.
    pub(in crate::state) fn shrink_to_fit(&mut self) {
        self.ids.shrink_to_fit();
        self.nodes.shrink_to_fit();
        self.components.shrink_to_fit();
        self.references.shrink_to_fit();
        self.texts.shrink_to_fit();
    }

    fn copy(&mut self, old: &Component, message: u32, references: &[Reference], texts: &[u8]) {
        let id = self.components.len() as u32;
        let first = self.references.len() as u32;
        for reference in references {
            let mut reference = Reference {
                component: id,
                ..reference.clone()
            };
            if let Some(span) = reference.span_mut() {
                *span = Span::push(&mut self.texts, span.of(texts));
            }
            self.references.push(reference);
        }
        let node: NodeId = old.node;
        let references = first..self.references.len() as u32;
        self.components.push(Component {
            message,
            references,
            ..old.clone()
        });
        self.replace(node, id);
    }
}

#[cfg(test)]
mod tests {
    use crate::state::testing::Bench;

    #[test]
    fn a_component_that_is_sent_again_and_again_takes_no_more_room() {
        let mut bench = Bench::new();
        bench.define(&[("root", &["a"]), ("a", &["b"])]);
        for _ in 0..5000 {
            bench.define(&[("a", &["b", "c"])]);
        }
        assert!(
            bench.graph().weight() < 40_000,
            "{}",
            bench.graph().weight()
        );
        assert_eq!(bench.parents("a"), ["root"]);
        assert_eq!(bench.parents("c"), ["a"]);
    }
}
