//! A plain, slow surface that the gate must agree with.

use std::collections::{BTreeMap, BTreeSet};

use emitgate::{Catalogs, Code, Gate};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::{CREATE, fill, options, random::pick, show, turn};

const IDS: &[&str] = &["root", "a", "b", "c", "d", "e", "f"];
const DEPTH: usize = 4;

#[derive(Clone, Default)]
struct Component {
    children: Vec<&'static str>,
    binding: Option<String>,
}

#[derive(Clone)]
struct Model {
    components: BTreeMap<&'static str, Component>,
    held: BTreeSet<&'static str>,
    data: Value,
}

fn get<'a>(data: &'a Value, path: &str) -> Option<&'a Value> {
    data.pointer(path).filter(|value| *value != "hole")
}

impl Model {
    /// The longest chain below a component, or `None` if there is a cycle.
    fn depth(&self, id: &str, above: usize) -> Option<usize> {
        let children = self.components[id]
            .children
            .iter()
            .filter(|child| self.components.contains_key(*child));
        let mut depths =
            children.map(|child| (above < IDS.len()).then(|| self.depth(child, above + 1))?);
        depths.try_fold(0, |most, depth| Some(most.max(depth? + 1)))
    }

    fn define(&mut self, components: &[(&'static str, Component)]) -> Option<Code> {
        self.components.extend(components.iter().cloned());
        self.held.extend(
            components
                .iter()
                .flat_map(|(_, component)| &component.children),
        );
        match self
            .components
            .keys()
            .map(|id| self.depth(id, 0))
            .collect::<Option<Vec<_>>>()
        {
            None => Some(Code::Cycle),
            Some(depths) => depths
                .iter()
                .any(|&depth| depth > DEPTH)
                .then_some(Code::LimitExceeded),
        }
    }

    fn write(&mut self, path: &str, value: Value) -> Option<Code> {
        let (mut at, mut fault) = (&mut self.data, None);
        for segment in path.split('/').skip(1) {
            if at.is_null() || *at == "hole" {
                *at = if segment.parse::<usize>().is_ok() {
                    json!([])
                } else {
                    json!({})
                };
            }
            at = match (at, segment.parse::<usize>()) {
                (Value::Object(map), _) => map.entry(segment).or_insert(Value::Null),
                (Value::Array(items), Ok(index)) => {
                    fault = fault.or((index > items.len()).then_some(Code::ArrayGap));
                    items.resize(items.len().max(index + 1), json!("hole"));
                    &mut items[index]
                }
                _ => return Some(Code::BadPath),
            };
        }
        *at = value;
        fault
    }

    fn late_faults(&self) -> BTreeSet<(Code, &'static str)> {
        if !self.components.contains_key("root") {
            return [(Code::MissingRoot, "")].into();
        }
        let unheld = self
            .components
            .keys()
            .filter(|id| **id != "root" && !self.held.contains(*id));
        let mut faults: BTreeSet<_> = unheld.map(|id| (Code::Orphan, *id)).collect();
        let mut shown = vec!["root"];
        while let Some(id) = shown.pop() {
            let Component { children, binding } = &self.components[id];
            let (present, absent): (Vec<&str>, _) = children
                .iter()
                .partition(|id| self.components.contains_key(*id));
            shown.extend(present);
            faults.extend(absent.first().map(|_| (Code::DanglingChild, id)));
            match binding.as_ref().map(|path| get(&self.data, path)) {
                Some(None) => _ = faults.insert((Code::UnresolvedBinding, id)),
                Some(Some(Value::Array(_) | Value::Object(_))) => {
                    _ = faults.insert((Code::BindingType, id))
                }
                _ => {}
            }
        }
        faults
    }
}

fn path(rng: &mut Rng) -> String {
    (0..rng.usize(1..4))
        .map(|_| *pick(rng, &["/x", "/y", "/0", "/2"]))
        .collect()
}

/// Applies a random message to the model, and gives its text and its fault.
fn step(rng: &mut Rng, model: &mut Model) -> (String, Option<Code>) {
    if rng.bool() {
        let (path, value) = (
            path(rng),
            pick(
                rng,
                &[json!(1), json!(null), json!([1]), json!({ "x": [] })],
            )
            .clone(),
        );
        return (
            fill(&format!(r#""path":"{path}","value":{value}"#)),
            model.write(&path, value),
        );
    }
    let count = rng.usize(1..4);
    let mut components = Vec::new();
    for id in rng.choose_multiple(IDS.iter().copied(), count) {
        let binding = (rng.u8(..4) == 0).then(|| path(rng));
        let children = (0..rng.usize(..3))
            .filter(|_| binding.is_none())
            .map(|_| *pick(rng, &IDS[1..]))
            .collect();
        components.push((id, Component { children, binding }));
    }
    let written = components
        .iter()
        .map(|(id, component)| match &component.binding {
            Some(path) => {
                json!({ "id": id, "component": "Text", "text": { "path": path } }).to_string()
            }
            None => {
                json!({ "id": id, "component": "Row", "children": component.children }).to_string()
            }
        });
    (
        show(&written.collect::<Vec<_>>().join(",")),
        model.define(&components),
    )
}

#[test]
fn random_conversations_agree_with_the_model() {
    let (options, mut seen) = (
        options(|options| options.limits.tree_depth = DEPTH as u32),
        BTreeSet::new(),
    );
    for seed in 0..600 {
        let (rng, new_gate) = (&mut Rng::with_seed(seed), || {
            Gate::new(&Catalogs::builtin(), options.clone())
        });
        let mut model = Model {
            components: BTreeMap::new(),
            held: BTreeSet::new(),
            data: json!({}),
        };
        let (mut gate, mut forwarded) = (new_gate(), CREATE.to_owned());
        turn(&mut gate, [CREATE.as_bytes()]);
        // The model takes a rejected message back, so the gate keeps agreeing only if it does too.
        for _ in 0..30 {
            let mut changed = model.clone();
            let (text, fault) = step(rng, &mut changed);
            let outcome = turn(&mut gate, [text.as_bytes()]);
            let early = [
                Code::Cycle,
                Code::LimitExceeded,
                Code::BadPath,
                Code::ArrayGap,
            ];
            let found = outcome
                .codes()
                .into_iter()
                .find(|code| early.contains(code));
            assert_eq!(found, fault, "seed {seed}: {text}");
            assert_eq!(
                outcome.summary.accepted == 1,
                matches!(fault, None | Some(Code::ArrayGap))
            );
            if outcome.summary.accepted == 1 {
                (model, forwarded) = (changed, forwarded + &text);
            }
            seen.extend(fault);
        }
        let faults = turn(&mut new_gate(), [forwarded.as_bytes()]).faults;
        let late = faults.iter().filter(|fault| fault.code != Code::ArrayGap);
        let late: BTreeSet<_> = late
            .map(|fault| (fault.code, fault.component.as_deref().unwrap_or("")))
            .collect();
        assert_eq!(late, model.late_faults(), "seed {seed}");
        seen.extend(late.iter().map(|fault| fault.0));
    }
    assert_eq!(seen.len(), 9, "{seen:?}");
}
