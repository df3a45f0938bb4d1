//! A catalog or schema as its author wrote it, and the checks that a plain schema must pass to be used.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::Arc,
};

use serde_json::{Map, Value, json};

use super::{builtin, export, plain};
use crate::{
    fault::wording,
    schema::{
        self, Documents,
        engine::{self, Invalid},
    },
};

/// Why a catalog or schema cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct CatalogError {
    /// The name of the file at fault.
    pub file: String,
    /// A JSON Pointer into it, empty for the whole file.
    pub pointer: String,
    /// What is wrong there.
    pub cause: String,
}

impl CatalogError {
    pub(super) fn new(file: &str, pointer: &str, cause: impl fmt::Display) -> Self {
        Self {
            file: file.to_owned(),
            pointer: pointer.to_owned(),
            cause: wording::plain(cause.to_string(), 300),
        }
    }

    pub(super) fn invalid(file: &str, pointer: &str, invalid: &Invalid) -> Self {
        Self::new(
            file,
            &format!("{pointer}{}", invalid.pointer),
            &invalid.cause,
        )
    }
}

impl fmt::Display for CatalogError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointer.as_str() {
            "" => write!(f, "{}: {}", self.file, self.cause),
            pointer => write!(
                f,
                "{}: at {}: {}",
                self.file,
                wording::plain(pointer, 300),
                self.cause
            ),
        }
    }
}

/// A catalog or a plain schema, with the other documents that it refers to.
///
/// ```
/// use emitgate::{CatalogFile, Catalogs};
///
/// let file = CatalogFile::parse("maps.json", r#"{"components": {"Map": {"$ref": "map.json"}}}"#)?
///     .with_id("https://example.com/maps")
///     .extending("basic");
/// let file = file.with_documents(|name| (name == "map.json").then_some(r#"{"properties": {"zoom": {}}}"#))?;
/// let catalogs = Catalogs::builtin().with(file)?;
/// # Ok::<(), emitgate::CatalogError>(())
/// ```
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct CatalogFile {
    pub(super) name: String,
    pub(super) json: Value,
    pub(super) documents: BTreeMap<String, Value>,
    pub(super) id: Option<String>,
    pub(super) extends: Option<String>,
    /// The JSON as its author wrote it, if it came as text.
    text: Option<String>,
}

impl CatalogFile {
    /// Reads JSON text. `name` is what errors call it.
    ///
    /// # Errors
    /// If the text is not JSON.
    pub fn parse(name: &str, text: impl AsRef<[u8]>) -> Result<Self, CatalogError> {
        let text = utf8(name, text.as_ref())?;
        Ok(Self {
            text: Some(text.to_owned()),
            ..Self::new(name, parse(name, text)?)
        })
    }

    /// Takes JSON that has been parsed already.
    pub fn new(name: &str, json: Value) -> Self {
        Self {
            name: name.to_owned(),
            json,
            documents: BTreeMap::new(),
            id: None,
            extends: None,
            text: None,
        }
    }

    /// emitgate's own catalog for dashboards.
    pub fn ops() -> Self {
        Self::new("the ops catalog", builtin::ops())
    }

    /// Its text, or if it came parsed, its JSON with an indent.
    #[cfg(feature = "tools")]
    pub(crate) fn text(&self) -> String {
        let written = self.text.clone();
        written.unwrap_or_else(|| format!("{:#}", self.json))
    }

    #[cfg(feature = "tools")]
    pub(crate) fn written(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Has it extend what another does.
    #[cfg(feature = "tools")]
    pub(crate) fn extending_like(self, other: &Self) -> Self {
        Self {
            extends: self.extends.or(other.extends.clone()),
            ..self
        }
    }

    #[cfg(feature = "tools")]
    pub(crate) fn json(&self) -> &Value {
        &self.json
    }

    /// The id that streams will use for it: the one that it was given, or else its own.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref().or_else(|| export::id(&self.json))
    }

    /// The SHA-256 of its JSON and that of its other documents, in hex. White space and the order of keys do not count.
    pub fn sha256(&self) -> String {
        if self.documents.is_empty() {
            super::sha256(&self.json)
        } else {
            super::sha256(&json!([self.json, self.documents]))
        }
    }

    /// Gives it another id than its own.
    #[must_use]
    pub fn with_id(self, id: &str) -> Self {
        Self {
            id: Some(id.to_owned()),
            ..self
        }
    }

    /// Gives it the components, functions and theme of another catalog too: `basic`, `ops`, or the id of one that has
    /// been added before it.
    #[must_use]
    pub fn extending(self, base: &str) -> Self {
        Self {
            extends: Some(base.to_owned()),
            ..self
        }
    }

    /// Adds the documents that it refers to by relative `$ref`. `find` gets each one's name, relative to this file, and
    /// gives its text if it has it. Nothing is ever fetched.
    ///
    /// # Errors
    /// If the text is not JSON.
    pub fn with_documents<T: AsRef<[u8]>>(
        mut self,
        mut find: impl FnMut(&str) -> Option<T>,
    ) -> Result<Self, CatalogError> {
        while let Some((text, name)) = self
            .missing_documents()
            .into_iter()
            .find_map(|name| Some((find(&name)?, name)))
        {
            let document = parse(&name, utf8(&name, text.as_ref())?)?;
            self.documents.insert(name, document);
        }
        Ok(self)
    }

    /// The files, relative to this one, that are referred to and have not been given.
    fn missing_documents(&self) -> Vec<String> {
        let mut missing = BTreeSet::new();
        for (name, json) in self
            .documents
            .iter()
            .map(|(name, json)| (name.as_str(), json))
            .chain([("", &self.json)])
        {
            for reference in objects(json).filter_map(|object| object.get("$ref")?.as_str()) {
                let file = reference.split('#').next().unwrap_or_default();
                if file.contains('.')
                    && !file.contains(':')
                    && !file.starts_with('/')
                    && file != "catalog.json"
                {
                    missing.insert(join(name, file));
                }
            }
        }
        missing
            .into_iter()
            .filter(|name| !self.documents.contains_key(name))
            .collect()
    }

    /// Checks it as a plain schema.
    pub(super) fn into_schema(mut self) -> Result<Arc<Documents>, CatalogError> {
        let within = plain::within_a_tool(&self.json).unwrap_or_default();
        self.json = self
            .json
            .pointer_mut(within)
            .map(Value::take)
            .unwrap_or_default();
        for (name, place, json) in self
            .documents
            .iter()
            .map(|(name, json)| (name, "", json))
            .chain([(&self.name, within, &self.json)])
        {
            engine::current()
                .check_document(json)
                .map_err(|error| CatalogError::invalid(name, place, &error))?;
        }
        let mut root = self.json.clone();
        let bundle = (!self.documents.is_empty())
            .then(|| plain::bundle(&root, &self.documents))
            .flatten();
        let documents = self
            .documents
            .into_iter()
            .map(|(name, json)| (name, Arc::new(json)))
            .collect();
        let source = Arc::new(Documents::new(Arc::new(self.json), documents));
        if let Err(cause) = source.validator() {
            let place = blame(&mut root, &cause);
            return Err(CatalogError::new(
                &self.name,
                &(within.to_owned() + &place.unwrap_or_default()),
                cause,
            ));
        }
        Ok(bundle.map_or(source, |bundle| {
            Arc::new(Documents::new(Arc::new(bundle), Vec::new()))
        }))
    }
}

/// The pointer to the reference or pattern that an error's text names.
fn blame(schema: &mut Value, cause: &str) -> Option<String> {
    let map = schema.as_object_mut()?;
    let named = |keyword: &&str| {
        let text = map
            .get(*keyword)
            .and_then(Value::as_str)
            .unwrap_or_default();
        let quoted = Value::from(text).to_string();
        cause.contains(&quoted)
            || text
                .split('#')
                .any(|part| !part.is_empty() && cause.contains(&format!("{part}'")))
    };
    if let Some(keyword) = ["$ref", "pattern"].into_iter().find(named) {
        return Some(format!("/{keyword}"));
    }
    schema::subschemas_mut(map)
        .into_iter()
        .find_map(|(pointer, inner)| Some(pointer + &blame(inner, cause)?))
}

/// The text, with no byte order mark.
fn utf8<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str, CatalogError> {
    let text = str::from_utf8(bytes)
        .map_err(|_| CatalogError::new(name, "", "not UTF-8 text; save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}'))
}

fn parse(name: &str, text: &str) -> Result<Value, CatalogError> {
    serde_json::from_str(text)
        .map_err(|error| CatalogError::new(name, "", format_args!("not JSON: {error}")))
}

/// The name of the file that `relative` means when it is written in the file called `from`.
pub(super) fn join(from: &str, relative: &str) -> String {
    if relative.contains(':') {
        return relative.to_owned();
    }
    let mut parts: Vec<_> = from.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

/// Every object in a JSON value.
pub(super) fn objects(value: &Value) -> impl Iterator<Item = &Map<String, Value>> {
    let mut stack = vec![value];
    std::iter::from_fn(move || {
        loop {
            match stack.pop()? {
                Value::Array(items) => stack.extend(items),
                Value::Object(map) => {
                    stack.extend(map.values());
                    return Some(map);
                }
                _ => {}
            }
        }
    })
}
