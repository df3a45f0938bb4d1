//! What differs between the versions of A2UI.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A version of the protocol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
#[non_exhaustive]
pub enum Dialect {
    /// `v0.8`: messages carry no version, and components nest their properties under their type.
    V0_8,
    /// `v0.9`, which includes `v0.9.1`.
    V0_9,
    /// `v1.0-draft`: the draft of August 2026, with `"version":"v1.0"` and `path`.
    V1Draft,
    /// `v1.0-sdk`: 1.0 as the Python agent SDK writes it, with `"version":"v1.0"`, `@path` and bare `checks`.
    V1Sdk,
    /// `1.0`: the current protocol, with `@path`.
    V1,
}

/// What a message does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    Create,
    /// v0.8's `beginRendering`, which names the root and may come last.
    Begin,
    Components,
    Data,
    Delete,
    /// A call or a response: it touches no surface.
    Remote,
}

/// The key that names a message's kind, what it does, and the dialects that have it.
#[derive(Debug)]
pub(crate) struct MessageKind {
    pub name: &'static str,
    pub operation: Operation,
    pub dialects: &'static [Dialect],
}

const SINCE_V0_9: &[Dialect] = &[Dialect::V0_9, Dialect::V1Draft, Dialect::V1Sdk, Dialect::V1];
const SINCE_V1: &[Dialect] = &[Dialect::V1Sdk, Dialect::V1];

pub(crate) const KINDS: [MessageKind; 11] = [
    MessageKind {
        name: "createSurface",
        operation: Operation::Create,
        dialects: SINCE_V0_9,
    },
    MessageKind {
        name: "updateComponents",
        operation: Operation::Components,
        dialects: SINCE_V0_9,
    },
    MessageKind {
        name: "updateDataModel",
        operation: Operation::Data,
        dialects: SINCE_V0_9,
    },
    MessageKind {
        name: "beginRendering",
        operation: Operation::Begin,
        dialects: &[Dialect::V0_8],
    },
    MessageKind {
        name: "surfaceUpdate",
        operation: Operation::Components,
        dialects: &[Dialect::V0_8],
    },
    MessageKind {
        name: "dataModelUpdate",
        operation: Operation::Data,
        dialects: &[Dialect::V0_8],
    },
    MessageKind {
        name: "deleteSurface",
        operation: Operation::Delete,
        dialects: &Dialect::ALL,
    },
    MessageKind {
        name: "callFunction",
        operation: Operation::Remote,
        dialects: &[Dialect::V1Draft],
    },
    MessageKind {
        name: "actionResponse",
        operation: Operation::Remote,
        dialects: &[Dialect::V1Draft],
    },
    MessageKind {
        name: "callRendererFunction",
        operation: Operation::Remote,
        dialects: SINCE_V1,
    },
    MessageKind {
        name: "agentFunctionResponse",
        operation: Operation::Remote,
        dialects: SINCE_V1,
    },
];

/// The keys under which a wrapper object holds its messages.
pub(crate) const WRAPPER_KEYS: [&str; 3] = ["messages", "a2ui", "a2ui_operations"];

impl MessageKind {
    pub fn named(name: &[u8]) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.name.as_bytes() == name)
    }
}

impl Dialect {
    /// Every dialect, oldest first.
    pub const ALL: [Self; 5] = [Self::V0_8, Self::V0_9, Self::V1Draft, Self::V1Sdk, Self::V1];

    /// The name that `--protocol` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::V0_8 => "v0.8",
            Self::V0_9 => "v0.9",
            Self::V1Draft => "v1.0-draft",
            Self::V1Sdk => "v1.0-sdk",
            Self::V1 => "1.0",
        }
    }

    /// What its messages carry under `version`.
    pub fn version(self) -> Option<&'static str> {
        match self {
            Self::V0_8 => None,
            Self::V0_9 => Some("v0.9"),
            Self::V1Draft | Self::V1Sdk => Some("v1.0"),
            Self::V1 => Some("1.0"),
        }
    }

    /// The first dialect that writes this version.
    pub(crate) fn of_version(version: &[u8]) -> Option<Self> {
        match version {
            b"v0.9" | b"v0.9.1" => Some(Self::V0_9),
            b"v1.0" => Some(Self::V1Draft),
            b"1.0" => Some(Self::V1),
            _ => None,
        }
    }

    /// The id of its built-in catalog.
    pub fn basic_catalog_id(self) -> &'static str {
        match self {
            Self::V0_8 => "https://a2ui.org/specification/v0_8/standard_catalog_definition.json",
            Self::V0_9 => "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json",
            _ => "https://a2ui.org/specification/v1_0/catalogs/basic/catalog.json",
        }
    }

    /// Other ids that the built-in catalog goes by, which the official renderers refuse.
    pub(crate) fn basic_catalog_aliases(self) -> &'static [&'static str] {
        match self {
            Self::V0_9 => &[
                "https://a2ui.org/specification/v0_9/basic_catalog.json",
                "https://a2ui.org/specification/v0_9_1/catalogs/basic/catalog.json",
            ],
            _ => &[],
        }
    }

    /// Whether the protocol's own keys start with `@`.
    pub(crate) fn uses_at(self) -> bool {
        SINCE_V1.contains(&self)
    }

    pub(crate) fn binding_key(self) -> &'static str {
        if self.uses_at() { "@path" } else { "path" }
    }

    pub(crate) fn call_key(self) -> &'static str {
        if self.uses_at() { "@call" } else { "call" }
    }

    /// Whether this is 1.0 or a draft of it: components may name their own catalog, and writing `null` deletes.
    pub(crate) fn is_v1(self) -> bool {
        !matches!(self, Self::V0_8 | Self::V0_9)
    }

    /// The key under which a component names its own catalog, if it can.
    pub(crate) fn catalog_key(self) -> Option<&'static str> {
        let mut keys = ["catalogId", "@catalogId"].into_iter();
        keys.find(|key| self.is_catalog_key(key.as_bytes()))
    }

    /// Whether a component names its own catalog under this key.
    pub(crate) fn is_catalog_key(self, key: &[u8]) -> bool {
        match key {
            b"catalogId" => matches!(self, Self::V1Draft | Self::V1Sdk),
            b"@catalogId" => self.uses_at(),
            _ => false,
        }
    }

    /// Whether a message of its own names a surface's root, and any other creates the surface.
    pub(crate) fn names_root(self) -> bool {
        self == Self::V0_8
    }

    /// Whether its first processor wants each component in one message with its children.
    pub(crate) fn keeps_children_with_parents(self) -> bool {
        self == Self::V0_8
    }

    /// Whether a component's properties lie under its type's name, with each plain value wrapped.
    pub(crate) fn wraps_values(self) -> bool {
        self == Self::V0_8
    }

    /// Whether its data has no arrays, so that a map serves as a list.
    pub(crate) fn has_maps_for_lists(self) -> bool {
        self == Self::V0_8
    }

    pub(crate) fn has_functions(self) -> bool {
        self != Self::V0_8
    }

    /// Whether a component's id must be an identifier for the official SDKs to take it.
    pub(crate) fn wants_identifiers(self) -> bool {
        self == Self::V1
    }

    /// The start of a message of components, up to the first one. `surface` is JSON text, and
    /// `version` may be another way of writing this dialect's.
    pub(crate) fn components_opening(self, version: Option<&str>, surface: &[u8]) -> Vec<u8> {
        let envelope = match self.version() {
            Some(own) => format!(
                r#"{{"version":"{}","updateComponents":"#,
                version.unwrap_or(own)
            ),
            None => r#"{"surfaceUpdate":"#.to_owned(),
        };
        [
            envelope.as_bytes(),
            br#"{"surfaceId":"#,
            surface,
            br#","components":["#,
        ]
        .concat()
    }

    /// A message that does this. `body` is JSON text.
    pub(crate) fn message(self, operation: Operation, body: &str) -> Option<String> {
        let kind = self.kind_for(operation)?;
        Some(match self.version() {
            Some(version) => format!(r#"{{"version":"{version}","{kind}":{body}}}"#),
            None => format!(r#"{{"{kind}":{body}}}"#),
        })
    }

    pub(crate) fn kind_for(self, operation: Operation) -> Option<&'static str> {
        let kind = self.kinds().find(|kind| kind.operation == operation)?;
        Some(kind.name)
    }

    pub(crate) fn kinds(self) -> impl Iterator<Item = &'static MessageKind> {
        KINDS
            .iter()
            .filter(move |kind| kind.dialects.contains(&self))
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// No dialect has this name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a protocol version: use one of {names}", names = Dialect::ALL.map(Dialect::name).join(", "))]
pub struct UnknownDialect(String);

impl FromStr for Dialect {
    type Err = UnknownDialect;

    fn from_str(name: &str) -> Result<Self, UnknownDialect> {
        let name = if name == "v0.9.1" { "v0.9" } else { name };
        Self::ALL
            .into_iter()
            .find(|dialect| dialect.name() == name)
            .ok_or_else(|| UnknownDialect(name.to_owned()))
    }
}

impl TryFrom<String> for Dialect {
    type Error = UnknownDialect;

    fn try_from(name: String) -> Result<Self, UnknownDialect> {
        name.parse()
    }
}

impl From<Dialect> for &str {
    fn from(dialect: Dialect) -> Self {
        dialect.name()
    }
}
