//! Writes stand-ins for one surface, from the catalogs that its renderer is known to have.

use crate::{
    catalog::{Form, Grammar},
    json::Tape,
    protocol::{CatalogRef, Site},
};

/// A form, and the member that names its catalog if that is not the surface's.
struct Source<'a> {
    form: &'a Form,
    catalog: String,
}

pub struct Supply<'a> {
    text: Option<Source<'a>>,
    container: Option<Source<'a>>,
}

impl<'a> Supply<'a> {
    /// `sample` is a message that the model has written for the surface, if there is one.
    pub fn new(grammar: &'a Grammar, catalog: CatalogRef, sample: Tape<'_>) -> Self {
        let own = match catalog {
            CatalogRef::Known(index) => Some(index),
            CatalogRef::Unknown => likeliest(grammar, sample),
            CatalogRef::Unnamed | CatalogRef::Unusable => None,
        };
        let mut usable = Vec::from_iter(own.map(|index| (index, String::new())));
        // From 1.0 on, a component may name any catalog. The renderer has those that the model names.
        if let Some(key) = grammar.dialect.catalog_key() {
            for (index, vocabulary) in grammar.vocabularies.iter().enumerate() {
                let id = serde_json::Value::from(&*vocabulary.id).to_string();
                if memchr::memmem::find(sample.text, id.as_bytes()).is_some() {
                    usable.push((index, format!(r#","{key}":{id}"#)));
                }
            }
        }
        let first = |is_container: bool| {
            usable.iter().find_map(|(index, catalog)| {
                let forms = grammar.stand_ins(grammar.vocabularies.get(*index)?);
                let form = if is_container {
                    &forms.container
                } else {
                    &forms.text
                };
                Some(Source {
                    form: form.as_ref()?,
                    catalog: catalog.clone(),
                })
            })
        };
        Self {
            text: first(false),
            container: first(true),
        }
    }

    /// One that holds nothing. Here and below, ids are JSON text.
    pub fn leaf(&self, id: &[u8]) -> Option<Vec<u8>> {
        match &self.text {
            Some(text) => Some(text.fill(id, b"")),
            None => self.holding(id, &[]),
        }
    }

    pub fn holding(&self, id: &[u8], children: &[&[u8]]) -> Option<Vec<u8>> {
        let container = self.container.as_ref()?;
        Some(container.fill(id, &container.form.list(children)))
    }

    /// One whose children are given by a value that the model wrote, such as a template.
    pub fn holding_as_written(&self, id: &[u8], children: &[u8]) -> Option<Vec<u8>> {
        Some(self.container.as_ref()?.fill(id, children))
    }
}

impl Source<'_> {
    fn fill(&self, id: &[u8], children: &[u8]) -> Vec<u8> {
        let id = [id, self.catalog.as_bytes()].concat();
        self.form.fill(&id, children)
    }
}

/// For a surface that has named no catalog: the one that the sample's components are taken from.
fn likeliest(grammar: &Grammar, sample: Tape<'_>) -> Option<usize> {
    let vocabularies = &grammar.vocabularies;
    let lists = sample.keys(0);
    let mut lists = lists.filter_map(|kind| sample.member(kind + 1, b"components"));
    let components = lists.next().into_iter().flat_map(|list| sample.items(list));
    let mut types = components.filter_map(|component| Site::type_of(sample, component));
    let defining = |name| {
        let mut vocabularies = vocabularies.iter();
        vocabularies.position(|all| all.components.find(sample, name).is_some())
    };
    types
        .find_map(defining)
        .or(vocabularies.len().checked_sub(1))
}
