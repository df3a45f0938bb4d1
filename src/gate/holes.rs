//! Stand-ins for the children and the root that never came, and v0.8's surfaces sent whole.

use serde_json::Value;

use super::{Judge, Message, outlet::Outlet};
use crate::{
    dialect::{Dialect, Operation},
    fault::{Debt, Owed, Position, Reason},
    json::Tape,
    mend::Supply,
    protocol::CatalogRef,
    sort,
    state::{NodeId, Reference, Surface, SurfaceId},
};

/// An id that the screen lacks, or `None` for a root that has not been named, with the fault in that.
pub type Hole = (Option<NodeId>, Option<Reason>);

/// What to send for a surface's holes.
#[derive(Default)]
struct Filling {
    components: Vec<Vec<u8>>,
    /// The root to name, as JSON text.
    root: Option<Vec<u8>>,
    debts: Vec<Debt>,
}

/// Tells whether it could fill them.
pub fn fill(
    judge: &mut Judge,
    outlet: &mut Outlet,
    id: SurfaceId,
    holes: Vec<Hole>,
    end: Position,
) -> bool {
    let dialect = judge.dialect();
    let Some(filling) = plan(judge, id, holes) else {
        return false;
    };
    let name = json(&judge.conversation()[id].id);
    if !filling.components.is_empty() {
        let components = filling.components.iter().map(Vec::as_slice);
        let Some(trial) = judge.apply(list(dialect, &name, components), end) else {
            return false;
        };
        if dialect.keeps_children_with_parents() {
            let name = judge.conversation()[id].name();
            judge.transaction.split.insert(name);
        } else {
            outlet.send(Message::own(trial.tape().text, &trial, end));
        }
    }
    if let Some(root) = filling.root {
        let body = [&br#"{"surfaceId":"#[..], &name, br#","root":"#, &root, b"}"].concat();
        let text = dialect.message(Operation::Begin, &String::from_utf8_lossy(&body));
        let Some(trial) = text.and_then(|text| judge.apply(text.into(), end)) else {
            return false;
        };
        outlet.send(Message::own(trial.tape().text, &trial, end));
    }
    for debt in filling.debts {
        outlet.ledger.add(debt);
    }
    true
}

/// The official v0.8 processor refuses a parent without its children. So where an edit has parted them, one message with
/// all of the surface's components takes the place of those that wait.
pub fn rejoin(judge: &mut Judge, outlet: &mut Outlet, end: Position) {
    let dialect = judge.dialect();
    for name in std::mem::take(&mut judge.transaction.split) {
        let conversation = &judge.transaction.conversation;
        let graph = conversation.find(name.as_bytes());
        let graph = graph.map(|id| conversation[id].graph());
        let Some(graph) = graph.filter(|graph| graph.definitions().next().is_some()) else {
            outlet.take_back_components(&name);
            continue;
        };
        let all = graph.definitions().map(|it| graph.json(it, b""));
        let text = list(dialect, &json(name.as_bytes()), all);
        let kind = dialect.kind_for(Operation::Components);
        outlet.send_in_place(Message::joined(&text, end.offset, kind, &name));
    }
}

fn plan(judge: &Judge, id: SurfaceId, mut holes: Vec<Hole>) -> Option<Filling> {
    let dialect = judge.dialect();
    let grammar = judge.reader.catalogs.grammar(dialect);
    let surface = &judge.transaction.conversation[id];
    let graph = surface.graph();
    let sample = graph.definitions().next();
    let sample = sample.map_or(Tape::default(), |it| graph.tape(it, Tape::default()));
    let supply = Supply::new(grammar, surface.header.catalog, sample);
    let mut filling = Filling::default();
    sort::by_key(&mut holes, |(node, _)| *node);
    holes.dedup_by_key(|(node, _)| *node);
    let mut filled = Vec::new();
    for (node, reason) in holes {
        let owed = match node {
            Some(node) => {
                let held = if surface.root() == Some(node) {
                    tops(surface)
                } else {
                    Vec::new()
                };
                filling
                    .components
                    .push(stand_in(&supply, graph.name(node), &held)?);
                filled.push(node);
                let id = String::from_utf8_lossy(graph.name(node)).into_owned();
                Owed::Component { id }
            }
            // With other catalogs loaded, the message that names the root might have named one.
            None if grammar.vocabularies.len() > 1
                && surface.header.catalog == CatalogRef::Unknown =>
            {
                return None;
            }
            None => {
                filling.name_root(surface, &supply)?;
                let kind = dialect.kind_for(Operation::Begin).map(str::to_owned);
                Owed::Message { kind }
            }
        };
        filling.owe(surface, owed, reason);
    }
    // Its processor would refuse the whole message for any child that is missing, on the screen or not.
    if dialect.keeps_children_with_parents() {
        let references = graph.definitions().flat_map(|it| graph.references(it));
        let mut others: Vec<_> = references.filter_map(Reference::child).collect();
        others.retain(|node| {
            graph.definition(*node).is_none() && filled.binary_search(node).is_err()
        });
        others.sort_unstable();
        others.dedup();
        for node in others {
            filling
                .components
                .push(supply.leaf(&json(graph.name(node)))?);
            let id = String::from_utf8_lossy(graph.name(node)).into_owned();
            filling.owe(surface, Owed::Component { id }, None);
        }
    }
    Some(filling)
}

impl Filling {
    fn owe(&mut self, surface: &Surface, owed: Owed, reason: Option<Reason>) {
        if Debt::has_room(&self.debts) {
            let debt = Debt::new(owed, Some(surface.name()));
            self.debts.push(debt.because(reason));
        }
    }

    /// For a surface that was never told to show: its one top component, or else a stand-in over them all.
    fn name_root(&mut self, surface: &Surface, supply: &Supply<'_>) -> Option<()> {
        let tops = tops(surface);
        self.root = Some(match &tops[..] {
            _ if surface.has_component(b"root") => json(b"root"),
            [] => return None,
            [top] => top.clone(),
            _ => {
                self.components.push(stand_in(supply, b"root", &tops)?);
                json(b"root")
            }
        });
        Some(())
    }
}

fn json(name: &[u8]) -> Vec<u8> {
    Value::from(String::from_utf8_lossy(name))
        .to_string()
        .into()
}

/// The ids of the components that nothing holds, as JSON text.
fn tops(surface: &Surface) -> Vec<Vec<u8>> {
    let graph = surface.graph();
    let mentioned = surface.mentioned();
    let nodes = graph.definitions().map(|component| component.node);
    let tops = nodes.filter(|node| !graph.is_held(*node) && !mentioned.contains(node));
    tops.map(|node| json(graph.name(node))).collect()
}

fn stand_in(supply: &Supply<'_>, id: &[u8], children: &[Vec<u8>]) -> Option<Vec<u8>> {
    let id = json(id);
    let children: Vec<_> = children.iter().map(Vec::as_slice).collect();
    let container = children
        .first()
        .and_then(|_| supply.holding(&id, &children));
    container.or_else(|| supply.leaf(&id))
}

fn list<'a>(
    dialect: Dialect,
    surface: &[u8],
    components: impl Iterator<Item = &'a [u8]>,
) -> Vec<u8> {
    let components = Vec::from_iter(components).join(&b","[..]);
    [
        &dialect.components_opening(None, surface)[..],
        &components,
        b"]}}",
    ]
    .concat()
}
