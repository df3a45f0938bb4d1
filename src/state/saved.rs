//! A conversation between turns, as text that any process can take up.
//!
//! Components are saved as the model wrote them and are read again on restoring, so the format owes
//! nothing to how catalogs are compiled. The long lists stay as text until each item is needed, so
//! that restoring takes little more room than the file and the state.
//!
//! Fields are declared in alphabetical order, which is the order that the checksum is taken in.

use std::{borrow::Cow, collections::BTreeMap};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};
use sha2::{Digest, Sha256};

use super::{
    Conversation, Graph, NodeId, Owner, Status, Surface, SurfaceId, Traits,
    data::{Data, SavedValue},
};
use crate::{
    catalog::hex,
    dialect::Dialect,
    fault::{Code, wording::quote},
    json::Name,
    protocol::{CatalogRef, StreamDialect},
};

const FORMAT: &str = "emitgate-state";
const VERSION: u64 = 2;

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

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct File<'a> {
    format: Value,
    sha256: Value,
    #[serde(borrow)]
    state: Option<&'a RawValue>,
    version: Value,
}

#[derive(Serialize, Deserialize)]
pub struct State<S> {
    dialect: Option<Dialect>,
    spelling_settled: bool,
    surfaces: Vec<S>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedSurface<Node, Datum> {
    catalog: SavedCatalog,
    data: Vec<Datum>,
    has_unsafe_urls: bool,
    id: String,
    /// The paths that inputs have been bound to. Version 1 lacks it.
    inputs: Option<Vec<String>>,
    nodes: Vec<Node>,
    /// The late faults that have been reported and still hold.
    reported: Vec<(Code, NodeId, u32)>,
    root: Option<String>,
    status: Status,
}

/// A surface in a file, whose nodes and data have not been read.
pub type StoredSurface<'a> = SavedSurface<&'a RawValue, &'a RawValue>;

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
) -> Result<String, StateError> {
    let mut surfaces: Vec<_> = conversation.surfaces().collect();
    surfaces.sort_by_key(|surface| &surface.id);
    let surfaces = surfaces
        .into_iter()
        .map(|surface| serde_json::value::to_raw_value(&save_surface(surface, catalog_ids)));
    let surfaces = surfaces.collect::<Result<_, _>>().map_err(damaged)?;
    let state = State {
        dialect: stream.dialect,
        spelling_settled: stream.has_spelling,
        surfaces,
    };
    let text = serde_json::value::to_raw_value(&state).map_err(damaged)?;
    drop(state);
    let file = File {
        format: FORMAT.into(),
        sha256: hex(&Sha256::digest(text.get())).into(),
        state: Some(&text),
        version: VERSION.into(),
    };
    serde_json::to_string(&file).map_err(damaged)
}

fn save_surface<'a>(
    surface: &'a Surface,
    catalog_ids: &[&str],
) -> SavedSurface<SavedNode<'a>, SavedValue<'a>> {
    let text = String::from_utf8_lossy;
    let graph = surface.graph();
    let node = |node| SavedNode {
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
        data: surface.data().save(),
        has_unsafe_urls: surface.has(Traits::HOLDS_SCRIPT),
        id: surface.name(),
        inputs: Some(
            surface
                .inputs()
                .iter()
                .map(|path| text(path).into())
                .collect(),
        ),
        nodes: (Graph::ROOT..graph.len().max(1) as NodeId)
            .map(node)
            .collect(),
        reported: surface.reported.keys().collect(),
        root: surface.root().map(|root| text(graph.name(root)).into()),
        status: surface.header.status,
    }
}

/// Checks a file, and reads as much of it as is short.
pub fn open(text: &[u8]) -> Result<State<&RawValue>, StateError> {
    let whole: &RawValue = serde_json::from_slice(text).map_err(damaged)?;
    let file: File<'_> = serde_json::from_str(whole.get()).unwrap_or_default();
    let (Some(version), true) = (file.version.as_u64(), file.format == FORMAT) else {
        return Err(damaged("it is not emitgate's saved state"));
    };
    if version > VERSION {
        return Err(StateError::Newer(version));
    }
    let state = file.state.unwrap_or(RawValue::NULL);
    let mut hasher = Sha256::new();
    hash_compact(state, LEVELS_LEFT_AS_TEXT, &mut hasher)?;
    if file.sha256 != hex(&hasher.finalize()) {
        return Err(damaged("its checksum is wrong"));
    }
    serde_json::from_str(state.get()).map_err(damaged)
}

/// The state, its surfaces, a surface, and that one's lists.
const LEVELS_LEFT_AS_TEXT: usize = 4;

/// Hashes a value's compact text with sorted keys, however whoever stored it has laid it out since.
fn hash_compact(raw: &RawValue, levels: usize, hasher: &mut Sha256) -> Result<(), StateError> {
    let (members, brackets): (Vec<(Option<String>, &RawValue)>, _) = match raw.get().as_bytes() {
        [b'{', ..] if levels > 0 => {
            let members: BTreeMap<String, _> = serde_json::from_str(raw.get()).map_err(damaged)?;
            let members = members.into_iter().map(|(key, value)| (Some(key), value));
            (members.collect(), b"{}")
        }
        [b'[', ..] if levels > 0 => {
            let items: Vec<_> = serde_json::from_str(raw.get()).map_err(damaged)?;
            (items.into_iter().map(|item| (None, item)).collect(), b"[]")
        }
        _ => {
            let mut value: Value = read(raw)?;
            value.sort_all_objects();
            hasher.update(value.to_string());
            return Ok(());
        }
    };
    hasher.update(&brackets[..1]);
    for (at, (key, value)) in members.into_iter().enumerate() {
        if at > 0 {
            hasher.update(",");
        }
        if let Some(key) = key {
            hasher.update(format!("{}:", Value::from(key)));
        }
        hash_compact(value, levels - 1, hasher)?;
    }
    hasher.update(&brackets[1..]);
    Ok(())
}

impl<'a> State<&'a RawValue> {
    pub fn stream(&self) -> StreamDialect {
        StreamDialect {
            dialect: self.dialect,
            is_settled: self.dialect.is_some(),
            has_spelling: self.spelling_settled,
        }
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
        let values = self.data.iter().map(|raw| read(raw).ok());
        surface.data = Data::restore(values).ok_or_else(|| self.unreadable())?;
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
