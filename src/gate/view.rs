//! What the renderer has at this moment, for reports and packs.

use std::fmt::Write;

use serde::Serialize;

use super::Gate;
use crate::{
    dialect::Dialect,
    fault::wording::plain,
    json::Kind,
    surface::{Definition, Home, Role, Surface, Value},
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
    fn shown(&self) -> impl Iterator<Item = &Surface> {
        self.judge
            .conversation
            .surfaces()
            .chain(self.judge.draft.surface.as_deref())
            .filter(|surface| surface.exists())
    }

    pub(crate) fn can_paint(&self) -> bool {
        self.shown().any(Surface::has_root)
    }

    /// Whether something from this catalog is on the screen. From 1.0 on, that may be within another's surface.
    pub(crate) fn paints_from(&self, id: &str) -> bool {
        let (home, quoted) = (
            self.home_of(id, self.dialect().unwrap_or(Dialect::V0_9)),
            serde_json::json!(id).to_string(),
        );
        let names_it = |(_, component): (_, &Definition)| {
            memchr::memmem::find(component.text(), quoted.as_bytes()).is_some()
        };
        let uses_it = |surface: &Surface| {
            surface.home == home
                || surface.home == Home::Unknown
                || surface.graph.definitions().any(names_it)
        };
        self.shown()
            .any(|surface| surface.has_root() && uses_it(surface))
    }

    /// Takes the surfaces that the input does not create to be of this catalog.
    pub(crate) fn assume_catalog(&mut self, id: &str, dialect: Dialect) {
        self.judge.conversation.assumed = Some((dialect, self.home_of(id, dialect)));
    }

    pub(crate) fn view(&self) -> Vec<SurfaceView> {
        let mut surfaces: Vec<_> = self.shown().collect();
        surfaces.sort_by_key(|surface| (!surface.changed, &surface.id));
        surfaces.into_iter().take(MAX_SURFACES).map(view).collect()
    }
}

fn view(surface: &Surface) -> SurfaceView {
    let (graph, mut tree) = (&surface.graph, Vec::new());
    let mut stack: Vec<_> = surface
        .root
        .map(|root| (0, root, String::new()))
        .into_iter()
        .collect();
    while let Some((depth, node, note)) = stack.pop().filter(|_| tree.len() < MAX_ROWS) {
        let definition = graph.definition(node);
        tree.push((
            depth,
            plain(graph.name(node), 60),
            definition.map(|found| plain(&*found.type_name(), 40) + &note),
        ));
        let Some(definition) = definition else {
            continue;
        };
        stack.extend(
            definition
                .marks()
                .iter()
                .take(MAX_ROWS)
                .rev()
                .filter_map(|mark| match &mark.role {
                    Role::Template(child, list) => Some((
                        depth + 1,
                        *child,
                        format!(", for each of {}", plain(definition.sheet.path(list), 40)),
                    )),
                    _ => Some((depth + 1, mark.child()?, String::new())),
                }),
        );
    }
    let mut data = String::new();
    write_data(&mut data, surface.data.root(), 0);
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
        match value {
            Value::Written(sheet, token) if !value.kind().is_container() => {
                _ = write!(out, " {}", plain(sheet.tape().raw(token), 80))
            }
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
