//! One pass over a new surface's references, which most often shows that it needs no index.
//!
//! The index pays for itself over many turns, but most surfaces have one turn and no fault. A glance
//! looks each path up in the data as it meets it, and keeps nothing. It can only clear a surface: at
//! a doubt, at an unusual tree, or where it would cost more than the index, it leaves the answer to the index.

use smallvec::SmallVec;

use super::{Class, Classes};
use crate::{
    protocol::path::{self, Path},
    state::{Reference, Surface, Target, Value, graph::ReferenceId},
};

/// A reference, with as much as it takes to tell that nothing is wrong with it.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub surface: &'a Surface,
    pub reference: &'a Reference,
    /// The classes of what its path leads to, over all rows.
    pub classes: Classes,
}

impl Sight<'_> {
    /// Whether it is plainly bound to what the user may type.
    #[inline(never)]
    pub fn reads_input(self) -> bool {
        let Target::Binding(text, _) = self.reference.target else {
            return false;
        };
        let path = self.surface.graph().text(text);
        path::is_absolute(path) && self.surface.inputs().overlaps(path)
    }
}

/// The index reads each column once, however many components show it, so it is the quicker with many rows.
const MOST_ROWS: usize = 32;
/// How many steps a glance may take for each reference, and what a row counts as. A parent counts as one.
const STEPS_EACH: usize = 16;
const STEPS_FOR_A_ROW: usize = 8;

/// The lists of the templates that a component is under, innermost first.
type Lists<'a> = SmallVec<&'a [u8], 2>;

struct Glance<'a> {
    surface: &'a Surface,
    /// Those of the last relative path, and the rows that they come to.
    lists: Lists<'a>,
    rows: Vec<Value<'a>>,
    seen: Seen,
    steps_left: usize,
}

/// What a glance has seen, which is all that is on the screen.
#[derive(Default)]
pub struct Seen {
    /// The paths that inputs are bound to.
    pub inputs: Vec<Path>,
    /// The references that are in doubt. Knowing the inputs may yet clear them.
    pub doubted: SmallVec<(ReferenceId, Classes), 4>,
}

/// Gives `None` where only the index can tell what is on the screen.
#[inline]
pub fn take(surface: &Surface, doubts: impl Fn(Sight<'_>) -> bool) -> Option<Seen> {
    let graph = surface.graph();
    if !graph.is_all_under(surface.root()?) {
        return None;
    }
    let references = graph.recorded_references();
    let mut glance = Glance {
        surface,
        lists: Lists::new(),
        rows: Vec::new(),
        seen: Seen::default(),
        steps_left: STEPS_EACH * (references.len() + MOST_ROWS),
    };
    for (id, reference) in (0..).zip(references) {
        let classes = match reference.target {
            Target::Child(_) => Classes::default(),
            _ if !graph.is_live(id) => continue,
            target => glance.read(id, target)?,
        };
        let sight = Sight {
            surface,
            reference,
            classes,
        };
        if doubts(sight) {
            glance.seen.doubted.push((id, classes));
        }
    }
    Some(glance.seen)
}

impl<'a> Glance<'a> {
    /// The classes of the data that a reference reads.
    #[inline(never)]
    fn read(&mut self, id: ReferenceId, target: Target) -> Option<Classes> {
        let (Target::Rows(_, text) | Target::Binding(text, _) | Target::PathInText(text)) = target
        else {
            return Some(Classes::default());
        };
        let path = self.surface.graph().text(text);
        let is_input = matches!(target, Target::Binding(_, usage) if usage.is_written);
        if !path::is_absolute(path) && self.find_rows(id)? {
            if is_input {
                self.note_input_in_rows(path)?;
            }
            return self.read_rows(path);
        }
        if is_input {
            self.seen.inputs.push(Path::from(path));
        }
        let value = self.surface.data().root().get(path);
        Some(value.into_iter().map(Class::of).collect())
    }

    /// Whether an input counts in a list with no rows is left to the index, and so is the spelling of an escape.
    fn note_input_in_rows(&mut self, path: &[u8]) -> Option<()> {
        let mut whole = Path::new();
        for list in self.lists.iter().rev() {
            if path::is_absolute(list) {
                whole.clear();
            }
            whole.extend(list.iter().chain(b"/*/").copied());
        }
        if self.rows.is_empty() || whole.contains(&b'~') {
            return None;
        }
        whole.extend(path);
        self.seen.inputs.push(whole);
        Some(())
    }

    fn read_rows(&mut self, path: &[u8]) -> Option<Classes> {
        self.spend(STEPS_FOR_A_ROW * self.rows.len())?;
        let segments = SmallVec::<_, 4>::from_iter(path::segments(path));
        let within = |row: &Value<'a>| segments.iter().try_fold(*row, |it, key| it.child(key));
        let values = self.rows.iter().filter_map(within);
        Some(values.map(Class::of).collect())
    }

    /// Tells whether a reference is under a template, and if so finds its rows.
    #[inline(never)]
    fn find_rows(&mut self, id: ReferenceId) -> Option<bool> {
        let lists = self.lists_above(id)?;
        if lists.is_empty() {
            return Some(false);
        }
        if lists != self.lists {
            self.rows = vec![self.surface.data().root()];
            for list in lists.iter().rev() {
                self.go_into(list)?;
            }
            self.lists = lists;
        }
        Some(true)
    }

    /// Gives up on a component with several parents, which may be in several scopes.
    fn lists_above(&mut self, mut id: ReferenceId) -> Option<Lists<'a>> {
        let graph = self.surface.graph();
        let mut lists = Lists::new();
        loop {
            self.spend(1)?;
            let mut edges = graph.edges_to(graph.owner(id).node);
            id = match (edges.next(), edges.next()) {
                (None, _) => return Some(lists),
                (Some(only), None) => only,
                (Some(_), Some(_)) => return None,
            };
            if let Target::Rows(_, list) = graph.reference(id).target {
                lists.push(graph.text(list));
            }
        }
    }

    /// Puts in the place of each row the rows of a list within it.
    fn go_into(&mut self, list: &[u8]) -> Option<()> {
        let mut outer = std::mem::take(&mut self.rows);
        if path::is_absolute(list) && !outer.is_empty() {
            outer = vec![self.surface.data().root()];
        }
        for list in outer.iter().filter_map(|row| row.get(list)) {
            list.each_child(|row| self.rows.push(row));
        }
        if self.rows.len() > MOST_ROWS {
            return None;
        }
        self.spend(STEPS_FOR_A_ROW * outer.len() + self.rows.len())
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(steps)?;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::testing::Bench;

    fn is_cleared(bench: &Bench) -> bool {
        let lacks_data = |it: Sight<'_>| it.reference.child().is_none() && it.classes.is_empty();
        take(bench.surface(), lacks_data).is_some_and(|seen| seen.doubted.is_empty())
    }

    #[test]
    fn a_surface_is_cleared_only_if_no_reference_is_in_doubt() {
        let mut bench = Bench::new();
        bench.define(&[("root", &["a"]), ("a", &["/x/y"])]);
        assert!(!is_cleared(&bench));
        bench.write("/x/y", Some("1"));
        assert!(is_cleared(&bench));
    }

    #[test]
    fn a_component_that_nothing_holds_is_left_to_the_index() {
        let mut bench = Bench::new();
        bench.define(&[("root", &[]), ("a", &[])]);
        assert!(!is_cleared(&bench));
    }

    #[test]
    fn so_is_one_that_has_been_swapped_out() {
        let mut bench = Bench::new();
        bench.define(&[("root", &["a"]), ("a", &[])]);
        assert!(is_cleared(&bench));
        bench.define(&[("root", &[])]);
        assert!(!is_cleared(&bench));
    }
}
