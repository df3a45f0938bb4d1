//! A conversation between turns, as text that any process can take up.
//!
//! Components are saved as the model wrote them and are read again on restoring, so the format owes nothing to how
//! catalogs are compiled.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Gate, Options};
use crate::{
    catalog::{Catalogs, sha256},
    dialect::Dialect,
    fault::{Code, Level, Limits, wording::quote},
    surface::{Data, Home, SavedValue, Status, Surface},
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

#[derive(Serialize, Deserialize)]
struct Saved {
    dialect: Option<Dialect>,
    spelling_settled: bool,
    surfaces: Vec<SavedSurface>,
}

#[derive(Serialize, Deserialize)]
struct SavedSurface {
    id: String,
    status: Status,
    catalog: SavedCatalog,
    root: Option<String>,
    nodes: Vec<SavedNode>,
    data: Vec<SavedValue>,
    has_unsafe_urls: bool,
    /// The paths that inputs have been bound to. Version 1 lacks it.
    #[serde(default)]
    inputs: Vec<String>,
    /// The late faults that have been reported and still hold.
    reported: Vec<(Code, u32, u32)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SavedCatalog {
    Id(String),
    Unknown,
    Unnamed,
}

#[derive(Serialize, Deserialize)]
struct SavedNode {
    id: String,
    held: bool,
    json: Option<String>,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl Gate {
    /// The conversation so far, as versioned JSON for [`Gate::restore`]. It holds the surfaces' data.
    ///
    /// # Errors
    /// If text has been pushed since the last turn ended.
    pub fn save(&self) -> Result<String, StateError> {
        if self.framer.has_begun() {
            return Err(StateError::InTurn);
        }
        let conversation = &self.judge.conversation;
        let mut surfaces: Vec<_> = conversation
            .surfaces()
            .map(|surface| self.save_surface(surface))
            .collect();
        surfaces.sort_by(|a, b| a.id.cmp(&b.id));
        let state = json!(Saved {
            dialect: conversation.dialect,
            spelling_settled: conversation.spelling_settled,
            surfaces
        });
        Ok(json!({ "format": FORMAT, "version": VERSION, "sha256": sha256(&state), "state": state }).to_string())
    }

    fn save_surface(&self, surface: &Surface) -> SavedSurface {
        let graph = &surface.graph;
        let node = |node| SavedNode {
            id: text(graph.name(node)),
            held: graph.is_held(node),
            json: graph
                .definition(node)
                .map(|definition| text(definition.text())),
        };
        let ids = self
            .judge
            .catalogs
            .ids(self.dialect().unwrap_or(Dialect::V0_9));
        let mut reported: Vec<_> = surface.standing.iter().copied().collect();
        reported.sort_unstable();
        SavedSurface {
            id: text(&surface.id),
            status: surface.status,
            catalog: match surface.home {
                Home::Known(index) => ids
                    .get(index)
                    .map_or(SavedCatalog::Unknown, |id| SavedCatalog::Id((*id).into())),
                Home::Unnamed => SavedCatalog::Unnamed,
                Home::Unknown | Home::Unusable => SavedCatalog::Unknown,
            },
            root: surface.root.map(|root| text(graph.name(root))),
            nodes: (0..graph.len() as u32).map(node).collect(),
            data: surface.data.save(),
            has_unsafe_urls: surface.tainted,
            inputs: surface.inputs.iter().map(|path| text(path)).collect(),
            reported,
        }
    }

    /// Takes up a conversation that [`Gate::save`] gave.
    ///
    /// # Errors
    /// If the text is damaged or from a later release, or needs a catalog that is not loaded.
    pub fn restore(
        catalogs: &Catalogs,
        options: Options,
        saved: impl AsRef<[u8]>,
    ) -> Result<Self, StateError> {
        let saved = parse(saved.as_ref())?;
        if let Some((given, saved)) = options
            .protocol
            .zip(saved.dialect)
            .filter(|(given, saved)| given != saved)
        {
            return Err(StateError::Mismatch(format!("it is {saved}, not {given}")));
        }
        // What was accepted once stays, whatever the rules and limits are now.
        let limits = Limits {
            message_bytes: u32::MAX,
            nesting: 4096,
            tree_depth: u32::MAX,
            tree_nodes: u32::MAX,
            state_bytes: u64::MAX,
            faults: 0,
        };
        let mut lenient = Options {
            protocol: saved.dialect,
            faults_only: true,
            limits,
            ..Options::default()
        };
        Code::ALL
            .iter()
            .for_each(|&code| _ = lenient.levels.set(code, Level::Allow));
        let (mut reader, mut gate) = (Self::new(catalogs, lenient), Self::new(catalogs, options));
        for surface in saved.surfaces {
            let mut surface = reader.read_surface(surface)?;
            surface.graph.measure_all(&gate.judge.options.limits);
            if gate.judge.conversation.get(&surface.id).is_some() {
                return Err(StateError::Damaged("two surfaces have one id".to_owned()));
            }
            gate.judge.conversation.put(surface);
        }
        let conversation = &mut gate.judge.conversation;
        (conversation.dialect, conversation.dialect_settled) =
            (saved.dialect, saved.dialect.is_some());
        (conversation.spelling_settled, conversation.turn) = (saved.spelling_settled, 1);
        gate.judge.draft.serial = reader.judge.draft.serial;
        Ok(gate)
    }

    /// The loaded catalog that has exactly this id.
    pub(super) fn home_of(&self, id: &str, dialect: Dialect) -> Home {
        self.judge
            .catalogs
            .ids(dialect)
            .iter()
            .position(|&known| known == id)
            .map_or(Home::Unknown, Home::Known)
    }

    fn read_surface(&mut self, saved: SavedSurface) -> Result<Box<Surface>, StateError> {
        let dialect = self.dialect().unwrap_or(Dialect::V0_9);
        let damaged =
            || StateError::Damaged(format!("the surface {} cannot be read", quote(&saved.id)));
        let mut surface = Surface::new(saved.id.as_bytes(), Status::Live);
        surface.home = match &saved.catalog {
            SavedCatalog::Id(id) => match self.home_of(id, dialect) {
                Home::Unknown => {
                    return Err(StateError::Mismatch(format!(
                        "the catalog {id:?} is not loaded"
                    )));
                }
                home => home,
            },
            SavedCatalog::Unknown => Home::Unknown,
            SavedCatalog::Unnamed => Home::Unnamed,
        };
        for node in &saved.nodes {
            let id = surface.graph.intern(node.id.as_bytes());
            if node.held {
                surface.graph.hold([id].into_iter());
            }
        }
        surface.root = saved
            .root
            .as_ref()
            .map(|root| surface.graph.intern(root.as_bytes()));
        self.judge.conversation.put(surface);
        let components: Vec<_> = saved
            .nodes
            .iter()
            .filter_map(|node| node.json.as_deref())
            .collect();
        if !components.is_empty() {
            let opening = dialect.components_opening(json!(saved.id).to_string().as_bytes());
            let accepted = self.summary.accepted;
            _ = self.push(&[&opening, components.join(",").as_bytes(), b"]}}\n"].concat());
            (self.summary.accepted == accepted + 1)
                .then_some(())
                .ok_or_else(damaged)?;
        }
        let mut surface = self
            .judge
            .conversation
            .take(saved.id.as_bytes())
            .ok_or_else(damaged)?;
        surface.data = Data::restore(saved.data).ok_or_else(damaged)?;
        (surface.status, surface.tainted) = (saved.status, saved.has_unsafe_urls);
        surface.inputs = saved
            .inputs
            .iter()
            .map(|path| path.as_bytes().into())
            .collect();
        surface.note_inputs();
        (surface.changed, surface.redrawn, surface.named_at) = (false, false, None);
        (surface.standing, surface.weight) =
            (saved.reported.into_iter().collect(), surface.measure());
        Ok(surface)
    }
}

fn parse(saved: &[u8]) -> Result<Saved, StateError> {
    let damaged = |cause: &dyn std::fmt::Display| StateError::Damaged(cause.to_string());
    let mut file: Value = serde_json::from_slice(saved).map_err(|error| damaged(&error))?;
    match file["version"]
        .as_u64()
        .filter(|_| file["format"] == FORMAT)
    {
        None => Err(damaged(&"it is not emitgate's saved state")),
        Some(version) if version > VERSION => Err(StateError::Newer(version)),
        Some(_) if file["sha256"] != sha256(&file["state"]) => {
            Err(damaged(&"its checksum is wrong"))
        }
        Some(_) => serde_json::from_value(file["state"].take()).map_err(|error| damaged(&error)),
    }
}
