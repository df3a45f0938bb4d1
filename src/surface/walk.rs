//! Visits what is on the screen, with the data that each template gives its children.
//!
//! A component under a template is visited once for the whole list, not once for each row.

use hashbrown::{HashMap, HashSet};

use super::{Definition, Mark, NodeId, Role, Surface, Value};

/// What relative paths start from.
#[derive(Debug)]
pub struct Scope<'a> {
    /// Their common prefix, with `*` for each template's rows.
    pub prefix: Vec<u8>,
    /// The value of each row. Outside templates, the whole data model.
    pub rows: Vec<Value<'a>>,
    /// False under a template that has no rows.
    pub shown: bool,
}

/// One mark of one component.
#[derive(Debug, Clone, Copy)]
pub struct Visit<'v, 'a> {
    pub node: NodeId,
    pub definition: &'a Definition,
    /// The mark's place among the component's.
    pub number: u32,
    pub mark: &'a Mark,
    pub scope: &'v Scope<'a>,
    pub root: &'v Value<'a>,
}

impl<'a> Visit<'_, 'a> {
    /// The path of a binding or of a template's list.
    #[inline]
    pub fn path(&self) -> Option<&'a [u8]> {
        match &self.mark.role {
            Role::Template(_, path) | Role::Binding(super::Binding { path, .. }) => {
                Some(self.definition.sheet.path(path))
            }
            _ => None,
        }
    }

    /// What a path gives in each row where it is shown.
    #[inline]
    pub fn resolve(&self, path: &[u8]) -> impl Iterator<Item = Option<Value<'a>>> {
        let starts = match path {
            [b'/', ..] if self.scope.shown => std::slice::from_ref(self.root),
            _ => &self.scope.rows,
        };
        starts.iter().map(move |start| start.get(path))
    }

    /// A path from the top of the data model, with `*` for rows.
    pub fn absolute(&self, path: &[u8]) -> Vec<u8> {
        if path.starts_with(b"/") { path.to_vec() } else { [&self.scope.prefix, &b"/"[..], path].concat() }
    }

    pub fn in_template(&self) -> bool {
        !self.scope.prefix.is_empty()
    }
}

const TOP: usize = 0;
const NO_ROWS: usize = 1;
/// For a component whose parent is not known, and which may be in a template.
const UNPLACED: usize = 2;

/// Visits the marks of the components under the root and under `others`, as they read `data`. It does not enter a
/// component for which `enter` is false.
pub fn walk<'a>(
    surface: &'a Surface,
    data: Value<'a>,
    others: impl Iterator<Item = NodeId>,
    enter: impl Fn(NodeId) -> bool,
    mut visit: impl FnMut(Visit<'_, 'a>),
) {
    let scope = |prefix: &[u8], rows, shown| Scope { prefix: prefix.to_vec(), rows, shown };
    let mut scopes = vec![scope(b"", vec![data], true), scope(b"*", vec![], false), scope(b"*", vec![], true)];
    let mut scope_of = HashMap::new();
    let mut seen_at_top = vec![false; surface.graph.len()];
    let mut seen_elsewhere = HashSet::new();
    let mut stack: Vec<_> = others.map(|node| (node, UNPLACED)).chain(surface.root.map(|root| (root, TOP))).collect();
    while let Some((node, scope)) = stack.pop() {
        let first = match scope {
            TOP => !std::mem::replace(&mut seen_at_top[node as usize], true),
            _ => seen_elsewhere.insert((node, scope)),
        };
        let Some(definition) = surface.graph.definition(node).filter(|_| first && enter(node)) else { continue };
        for (number, mark) in (0..).zip(definition.marks()) {
            let here = Visit { node, definition, number, mark, scope: &scopes[scope], root: &data };
            visit(here);
            match (&mark.role, here.path()) {
                (Role::Child(child), _) => stack.push((*child, scope)),
                (Role::Template(child, _), Some(list)) => {
                    let prefix = [&here.absolute(list)[..], b"/*"].concat();
                    let mut inner = if here.scope.shown { scope_of.get(&prefix).copied() } else { Some(NO_ROWS) };
                    if inner.is_none() {
                        let rows: Vec<_> = here.resolve(list).flatten().flat_map(Value::children).collect();
                        inner = Some(*scope_of.entry(prefix.clone()).or_insert(scopes.len()));
                        scopes.push(Scope { prefix, shown: !rows.is_empty(), rows });
                    }
                    stack.extend(inner.map(|inner| (*child, inner)));
                }
                _ => {}
            }
        }
    }
}
