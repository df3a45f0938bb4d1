//! What the renderer has at this moment, for reports.

use std::fmt::Write;

use serde::Serialize;

use super::Gate;
use crate::{
    fault::wording::plain,
    json::{Kind, Tape},
    sort,
    state::{Surface, Target, Traits, Value},
};

const MAX_SURFACES: usize = 8;
const MAX_ROWS: usize = 300;
const MAX_DATA_BYTES: usize = 6000;

/// A surface, cut down to what a person can look at.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SurfaceView {
    id: String,
    /// Each component under the root: its depth, its id, and its type if it has arrived.
    tree: Vec<(usize, String, Option<String>)>,
    data: String,
}

impl Gate {
    pub(crate) fn can_paint(&self) -> bool {
        self.existing().any(Surface::has_root)
    }

    pub(crate) fn can_paint_on(&self, id: &str) -> bool {
        let mut surfaces = self.existing();
        surfaces.any(|surface| *surface.id == *id.as_bytes() && surface.has_root())
    }

    pub(crate) fn view(&self) -> Vec<SurfaceView> {
        let mut surfaces: Vec<_> = self.existing().collect();
        sort::by_key(&mut surfaces, |surface| {
            (!surface.has(Traits::CHANGED), &surface.id)
        });
        surfaces.truncate(MAX_SURFACES);
        let current = self.pipeline.framer.tape();
        surfaces
            .into_iter()
            .map(|surface| view(surface, current))
            .collect()
    }
}

/// `current` is the message that is being read.
fn view(surface: &Surface, current: Tape<'_>) -> SurfaceView {
    let graph = surface.graph();
    let mut tree = Vec::new();
    let mut stack = Vec::from_iter(surface.root().map(|root| (0, root, String::new())));
    while let Some((depth, node, note)) = stack.pop().filter(|_| tree.len() < MAX_ROWS) {
        let component = graph.definition(node);
        let type_name =
            component.map(|it| plain(graph.tape(it, current).bytes(it.type_name), 40) + &note);
        tree.push((depth, plain(graph.name(node), 60), type_name));
        let references = component.map_or(&[][..], |component| graph.references(component));
        for reference in references.iter().take(MAX_ROWS).rev() {
            match reference.target {
                Target::Child(child) => stack.push((depth + 1, child, String::new())),
                Target::Rows(child, list) => {
                    let note = format!(", for each of {}", plain(graph.text(list), 40));
                    stack.push((depth + 1, child, note));
                }
                _ => {}
            }
        }
    }
    let mut data = String::new();
    write_data(&mut data, surface.data().root(), 0);
    SurfaceView {
        id: plain(&surface.id, 60),
        tree,
        data: data.trim().to_owned(),
    }
}

fn write_data(out: &mut String, value: Value<'_>, depth: usize) {
    for (key, value) in value.entries() {
        if out.len() > MAX_DATA_BYTES {
            return out.extend((!out.ends_with('…')).then_some("\n…"));
        }
        _ = write!(out, "\n{}{}:", "  ".repeat(depth), plain(key, 40));
        match value.json() {
            Some(json) if !value.kind().is_container() => _ = write!(out, " {}", plain(json, 80)),
            _ if value.entries().next().is_none() => {
                *out += if value.kind() == Kind::Array {
                    " []"
                } else {
                    " {}"
                }
            }
            _ => write_data(out, value, depth + 1),
        }
    }
}
