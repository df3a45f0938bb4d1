//! Visits what is on the screen, with the data that each template gives its children.
//!
//! A component under a template is visited once for the whole list, not once for each row.

use hashbrown::{HashMap, HashSet};

use super::{Definition, Mark, NodeId, Path, Role, Surface, Value};

/// What relative paths start from.
#[derive(Debug)]
pub struct Scope<'a> {
    /// Their common prefix, with `*` for each template's rows.
    pub prefix: Path,
    /// The value of each row, in a template.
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
        let from_top = !self.in_template() || (self.scope.shown && path.starts_with(b"/"));
        let starts = if from_top {
            std::slice::from_ref(self.root)
        } else {
            &self.scope.rows
        };
        starts.iter().map(move |start| start.get(path))
    }

    /// A path from the top of the data model, with `*` for rows.
    #[inline]
    pub fn absolute(&self, path: &[u8]) -> Path {
        if path.starts_with(b"/") {
            return Path::from_slice(path);
        }
        let mut absolute = Path::from_slice(&self.scope.prefix);
        absolute.push(b'/');
        absolute.extend_from_slice(path);
        absolute
    }

    #[inline]
    pub fn in_template(&self) -> bool {
        !self.scope.prefix.is_empty()
    }
}

const TOP: u32 = 0;
const NO_ROWS: u32 = 1;
/// For a component whose parent is not known, and which may be in a template.
const UNPLACED: u32 = 2;

/// Visits the marks of the components under the root and under `others`, as they read `data`. It does not enter a
/// component for which `enter` is false.
pub fn walk<'a>(
    surface: &'a Surface,
    data: Value<'a>,
    others: impl Iterator<Item = NodeId>,
    enter: impl Fn(NodeId) -> bool,
    mut visit: impl FnMut(Visit<'_, 'a>),
) {
    let mut scopes = Scopes::new();
    // Most components are met in one scope only.
    let (mut first_met, mut also_met) = (vec![u32::MAX; surface.graph.len()], HashSet::new());
    let mut stack = Vec::with_capacity(32);
    stack.extend(others.map(|node| (node, UNPLACED)));
    stack.extend(surface.root.map(|root| (root, TOP)));
    while let Some((node, scope)) = stack.pop() {
        match &mut first_met[node as usize] {
            first @ &mut u32::MAX => *first = scope,
            first if *first == scope || !also_met.insert((node, scope)) => continue,
            _ => {}
        }
        let Some(definition) = surface.graph.definition(node).filter(|_| enter(node)) else {
            continue;
        };
        for (number, mark) in (0..).zip(definition.marks()) {
            let here = Visit {
                node,
                definition,
                number,
                mark,
                scope: &scopes.all[scope as usize],
                root: &data,
            };
            visit(here);
            match &mark.role {
                Role::Child(child) => stack.push((*child, scope)),
                Role::Template(child, list) => {
                    let inner = scopes.of_rows(&here, definition.sheet.path(list));
                    stack.push((*child, inner.unwrap_or_else(|new| scopes.add(new))));
                }
                _ => {}
            }
        }
    }
}

/// The scopes met so far, each known by its place.
struct Scopes<'a> {
    all: Vec<Scope<'a>>,
    places: HashMap<Path, u32>,
}

impl<'a> Scopes<'a> {
    fn new() -> Self {
        let mut all = Vec::with_capacity(8);
        let scope = |prefix: &[u8], shown| Scope {
            prefix: Path::from_slice(prefix),
            rows: Vec::new(),
            shown,
        };
        all.extend([scope(b"", true), scope(b"*", false), scope(b"*", true)]);
        Self {
            all,
            places: HashMap::new(),
        }
    }

    /// The place of the scope that a template gives its child, or else the scope to add.
    #[allow(clippy::result_large_err, reason = "it is moved once")]
    fn of_rows(&self, template: &Visit<'_, 'a>, list: &[u8]) -> Result<u32, Scope<'a>> {
        let mut prefix = template.absolute(list);
        prefix.extend_from_slice(b"/*");
        let known = if template.scope.shown {
            self.places.get(&prefix).copied()
        } else {
            Some(NO_ROWS)
        };
        known.ok_or_else(|| {
            let mut rows = Vec::new();
            template
                .resolve(list)
                .flatten()
                .for_each(|list| list.list_children(&mut rows));
            Scope {
                prefix,
                shown: !rows.is_empty(),
                rows,
            }
        })
    }

    fn add(&mut self, scope: Scope<'a>) -> u32 {
        let place = self.all.len() as u32;
        self.places.insert(scope.prefix.clone(), place);
        self.all.push(scope);
        place
    }
}
