//! The text of `emitgate explain`, and shorthand for writing its examples.

/// What a fault means, with an answer that has it and one that does not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// What the rule catches and why, as Markdown.
    pub meaning: &'static str,
    /// Lines that both examples start with.
    pub before: &'static str,
    /// The rest of an answer that has the fault.
    pub bad: &'static str,
    /// The rest of an answer that has no fault at all.
    pub good: &'static str,
    /// A catalog that the examples need.
    pub catalog: Option<&'static str>,
}

impl Explanation {
    pub(crate) const fn new(
        meaning: &'static str,
        before: &'static str,
        bad: &'static str,
        good: &'static str,
    ) -> Self {
        Self {
            meaning,
            before,
            bad,
            good,
            catalog: None,
        }
    }

    pub(crate) const fn with_catalog(self, catalog: &'static str) -> Self {
        Self {
            catalog: Some(catalog),
            ..self
        }
    }
}

macro_rules! create {
    () => {
        create!(
            "v0.9",
            "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
        )
    };
    ("1.0") => {
        create!(
            "1.0",
            "https://a2ui.org/specification/v1_0/catalogs/basic/catalog.json"
        )
    };
    ($version:literal, $catalog:literal) => {
        concat!(
            r#"{"version":""#,
            $version,
            r#"","createSurface":{"surfaceId":"s","catalogId":""#,
            $catalog,
            "\"}}\n"
        )
    };
}

macro_rules! show {
    ($components:literal) => {
        show!("v0.9", $components)
    };
    ($version:literal, $components:literal) => {
        concat!(
            r#"{"version":""#,
            $version,
            r#"","updateComponents":{"surfaceId":"s","components":["#,
            $components,
            "]}}\n"
        )
    };
}

macro_rules! fill {
    ($members:literal) => {
        concat!(
            r#"{"version":"v0.9","updateDataModel":{"surfaceId":"s","#,
            $members,
            "}}\n"
        )
    };
}

/// The least that makes a surface whole.
macro_rules! hello {
    () => {
        show!(r#"{"id":"root","component":"Text","text":"Hello"}"#)
    };
}

/// A whole surface, for examples that are about what follows.
macro_rules! screen {
    () => {
        concat!(create!(), hello!())
    };
}
