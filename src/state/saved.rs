//! A conversation between turns, as text that any process can take up.
//!
//! Components are saved as the model wrote them and are read again on restoring, so the format owes
//! nothing to how catalogs are compiled. The long lists stay as text until each item is needed, so
//! that restoring takes little more room than the file and the state. For the same reason, saving
//! makes each item only as it is written.
//!
//! Fields are declared in alphabetical order, which is the order that the checksum is taken in.

use std::{borrow::Cow, collections::BTreeMap, io};

use serde::{Deserialize, Serialize, Serializer, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};
use sha2::{Digest, Sha256};

use super::{Conversation, Graph, NodeId, Owner, Status, Surface, SurfaceId, Traits, data::Data};
use crate::{
    catalog::hex,
    dialect::Dialect,
    fault::{Code, Debt, wording::quote},
    json::Name,
    protocol::{CatalogRef, StreamDialect},
    sort,
};

const FORMAT: &str = "emitgate-state";
const VERSION: u64 = 2;
/// A file's other fields take fewer bytes than this.
const ROOM_AROUND_STATE: usize = 256;

/// Why a conversation cannot be saved or restored.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// State can be saved only between turns.
    #[error("a turn is in progress: end it before saving")]
    InTurn,
    /// The text is not saved state, or has been changed since.
    #[error("the saved state is damaged: {0}")]
    Damaged(String),
    /// A later release wrote it.
    #[error("the saved state has version {0}, and this release reads only up to {VERSION}")]
    Newer(u64),
    /// It needs another protocol version or catalog than the gate was given.
    #[error("the saved state does not fit these settings: {0}")]
    Mismatch(String),
}

#[derive(Serialize, Deserialize)]
struct File<S> {
    format: Value,
    #[serde(default)]
    sha256: Value,
    state: Option<S>,
    version: Value,
}

#[derive(Serialize, Deserialize)]
pub struct State<Surfaces> {
    dialect: Option<Dialect>,
    /// The debts, with their keys sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    owed: Vec<Value>,
    spelling_settled: bool,
    surfaces: Surfaces,
    /// What was sound in an answer that was held back, in the same form.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    withheld: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedSurface<Nodes, Values> {
    catalog: SavedCatalog,
    data: Values,
    has_unsafe_urls: bool,
    id: String,
    /// The paths that inputs have been bound to. Version 1 lacks it.
    inputs: Option<Vec<String>>,
    nodes: Nodes,
    /// The late faults that have been reported and still hold.
    reported: Vec<(Code, NodeId, u32)>,
    root: Option<String>,
    status: Status,
}

/// A surface in a file, whose nodes and data have not been read.
pub type StoredSurface<'a> = SavedSurface<Vec<&'a RawValue>, Vec<&'a RawValue>>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SavedCatalog {
    Id(String),
    Unknown,
    Unnamed,
}

#[derive(Serialize, Deserialize)]
struct SavedNode<'a> {
    held: bool,
    id: Cow<'a, str>,
    json: Option<Cow<'a, str>>,
}

/// A list whose items a function gives, each time that it is written.
struct Listing<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Listing<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// Keeps only the checksum and the length of what is written to it.
#[derive(Default)]
struct Checksum {
    hasher: Sha256,
    length: usize,
}

impl io::Write for Checksum {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.hasher.update(bytes);
        self.length += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn damaged(cause: impl std::fmt::Display) -> StateError {
    StateError::Damaged(cause.to_string())
}

fn read<T: DeserializeOwned>(raw: &RawValue) -> Result<T, StateError> {
    serde_json::from_str(raw.get()).map_err(damaged)
}

/// `catalog_ids` are those that a [`CatalogRef`] counts along.
pub fn save(
    conversation: &Conversation,
    stream: StreamDialect,
    catalog_ids: &[&str],
    debts: &[Debt],
    withheld: &[Debt],
) -> Result<String, StateError> {
    let mut surfaces: Vec<_> = conversation.surfaces().collect();
    sort::by_key(&mut surfaces, |surface| &surface.id);
    let state = State {
        dialect: stream.dialect,
        owed: save_debts(debts),
        spelling_settled: stream.has_spelling,
        surfaces: Listing(|| surfaces.iter().map(|it| save_surface(it, catalog_ids))),
        withheld: save_debts(withheld),
    };
    // The checksum comes first in the file, so the state is written twice.
    let mut checksum = Checksum::default();
    serde_json::to_writer(&mut checksum, &state).map_err(damaged)?;
    let file = File {
        format: FORMAT.into(),
        sha256: hex(&checksum.hasher.finalize()).into(),
        state: Some(state),
        version: VERSION.into(),
    };
    let mut text = Vec::with_capacity(checksum.length + ROOM_AROUND_STATE);
    serde_json::to_writer(&mut text, &file).map_err(damaged)?;
    String::from_utf8(text).map_err(damaged)
}

fn save_debts(debts: &[Debt]) -> Vec<Value> {
    let mut values: Vec<_> = debts.iter().map(|debt| json!(debt)).collect();
    values.iter_mut().for_each(Value::sort_all_objects);
    values
}

fn open_debts(values: &[Value]) -> Result<Vec<Debt>, StateError> {
    let debts = values.iter().map(Debt::deserialize);
    debts.collect::<Result<_, _>>().map_err(damaged)
}

fn save_surface<'a>(surface: &'a Surface, catalog_ids: &[&str]) -> impl Serialize + use<'a> {
    let text = String::from_utf8_lossy;
    let graph = surface.graph();
    let node = move |node| SavedNode {
        held: graph.is_held(node),
        id: text(graph.name(node)),
        json: graph
            .definition(node)
            .map(|component| text(graph.json(component, b""))),
    };
    let catalog = match surface.header.catalog {
        CatalogRef::Known(index) if index < catalog_ids.len() => {
            SavedCatalog::Id(catalog_ids[index].to_owned())
        }
        CatalogRef::Unnamed => SavedCatalog::Unnamed,
        _ => SavedCatalog::Unknown,
    };
    SavedSurface {
        catalog,
        data: Listing(|| surface.data().save()),
        has_unsafe_urls: surface.has(Traits::HOLDS_SCRIPT),
        id: surface.name(),
        inputs: Some(
            surface
                .inputs()
                .iter()
                .map(|path| text(path).into())
                .collect(),
        ),
        nodes: Listing(move || (Graph::ROOT..graph.len().max(1) as NodeId).map(node)),
        reported: surface.reported.keys().collect(),
        root: surface.root().map(|root| text(graph.name(root)).into()),
        status: surface.header.status,
    }
}

/// Checks a file, and reads as much of it as is short.
pub fn open(text: &[u8]) -> Result<State<Vec<&RawValue>>, StateError> {
    let whole: &RawValue = serde_json::from_slice(text).map_err(damaged)?;
    let foreign = || damaged("it is not emitgate's saved state");
    let file: File<&RawValue> = serde_json::from_str(whole.get()).map_err(|_| foreign())?;
    let (Some(version), true) = (file.version.as_u64(), file.format == FORMAT) else {
        return Err(foreign());
    };
    if version > VERSION {
        return Err(StateError::Newer(version));
    }
    let state = file.state.unwrap_or(RawValue::NULL);
    // Most files are still laid out as they were saved.
    if file.sha256 != hex(&Sha256::digest(state.get())) {
        let mut checksum = Checksum::default();
        write_compact(state, LEVELS_LEFT_AS_TEXT, &mut checksum).map_err(damaged)?;
        if file.sha256 != hex(&checksum.hasher.finalize()) {
            return Err(damaged("its checksum is wrong"));
        }
    }
    serde_json::from_str(state.get()).map_err(damaged)
}

/// The state, its surfaces, a surface, and that one's lists.
const LEVELS_LEFT_AS_TEXT: usize = 4;

/// Writes a value's compact text with sorted keys, however whoever stored it has laid it out since.
fn write_compact(raw: &RawValue, levels: usize, out: &mut impl io::Write) -> io::Result<()> {
    match raw.get().as_bytes() {
        [b'{', ..] if levels > 0 => {
            let members: BTreeMap<String, &RawValue> = serde_json::from_str(raw.get())?;
            out.write_all(b"{")?;
            for (at, (key, value)) in members.into_iter().enumerate() {
                if at > 0 {
                    out.write_all(b",")?;
                }
                write!(out, "{}:", Value::from(key))?;
                write_compact(value, levels - 1, out)?;
            }
            out.write_all(b"}")
        }
        [b'[', ..] if levels > 0 => {
            let items: Vec<&RawValue> = serde_json::from_str(raw.get())?;
            out.write_all(b"[")?;
            for (at, item) in items.into_iter().enumerate() {
                if at > 0 {
                    out.write_all(b",")?;
                }
                write_compact(item, levels - 1, out)?;
            }
            out.write_all(b"]")
        }
        _ => {
            let mut value: Value = serde_json::from_str(raw.get())?;
            value.sort_all_objects();
            Ok(serde_json::to_writer(out, &value)?)
        }
    }
}

impl<'a> State<Vec<&'a RawValue>> {
    pub fn stream(&self) -> StreamDialect {
        StreamDialect {
            dialect: self.dialect,
            is_settled: self.dialect.is_some(),
            has_spelling: self.spelling_settled,
        }
    }

    pub fn debts(&self) -> Result<Vec<Debt>, StateError> {
        open_debts(&self.owed)
    }

    pub fn withheld(&self) -> Result<Vec<Debt>, StateError> {
        open_debts(&self.withheld)
    }

    pub fn surfaces(&self) -> impl Iterator<Item = Result<StoredSurface<'a>, StateError>> {
        self.surfaces
            .iter()
            .map(|raw| serde_json::from_str(raw.get()).map_err(damaged))
    }
}

impl StoredSurface<'_> {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn unreadable(&self) -> StateError {
        damaged(format!("the surface {} cannot be read", quote(&self.id)))
    }

    /// The first step: gives a conversation the surface, with its ids and as yet no components.
    pub fn list_in(
        &self,
        conversation: &mut Conversation,
        catalog_ids: &[&str],
    ) -> Result<SurfaceId, StateError> {
        if conversation.find(self.id.as_bytes()).is_some() {
            return Err(damaged("two surfaces have one id"));
        }
        let mut surface = Surface::new(self.id.as_bytes(), Status::Live);
        surface.header.catalog = match &self.catalog {
            SavedCatalog::Id(id) => match catalog_ids.iter().position(|known| known == id) {
                Some(index) => CatalogRef::Known(index),
                None => {
                    return Err(StateError::Mismatch(format!(
                        "the catalog {id:?} is not loaded"
                    )));
                }
            },
            SavedCatalog::Unknown => CatalogRef::Unknown,
            SavedCatalog::Unnamed => CatalogRef::Unnamed,
        };
        let graph = &mut surface.graph;
        graph.prepare(self.nodes.len());
        for raw in &self.nodes {
            let saved: SavedNode<'_> = read(raw)?;
            let node = graph.intern(Name::of(saved.id.as_bytes()));
            if saved.held {
                graph.hold(node);
            }
        }
        surface.header.root = self
            .root
            .as_ref()
            .map(|root| graph.intern(Name::of(root.as_bytes())));
        let id = conversation.add(surface);
        conversation.list(id);
        conversation.commit();
        Ok(id)
    }

    /// The second: the text of each component, which the caller must define.
    pub fn components(&self) -> impl Iterator<Item = Result<Cow<'static, str>, StateError>> {
        let json = |raw: &&RawValue| read(raw).map(|node: SavedNode<'static>| node.json);
        self.nodes.iter().map(json).filter_map(Result::transpose)
    }

    /// The last: gives the surface its data, and what is known of it.
    pub fn fill(self, surface: &mut Surface) -> Result<(), StateError> {
        surface.graph.shrink_to_fit();
        surface.data = Data::restore(&self.data).ok_or_else(|| self.unreadable())?;
        surface.header.status = self.status;
        surface
            .header
            .traits
            .set(Traits::HOLDS_SCRIPT, self.has_unsafe_urls);
        for key in self.reported {
            surface.reported.add(Owner::Forgotten, key);
        }
        for path in self.inputs.iter().flatten() {
            surface.inputs.insert(path.as_bytes());
        }
        if self.inputs.is_none() {
            surface.take_unchecked(&mut Vec::new());
            surface.take_index();
        }
        surface.end_turn();
        Ok(())
    }
}
