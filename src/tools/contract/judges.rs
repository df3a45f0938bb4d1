//! Tells whether values fit schemas. Making an example asks about the same ones many times, so the latest are kept.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use serde_json::Value;

use crate::{
    json::Document,
    schema::{self, Compiler, Documents, ShapeId, Shapes, Tagging},
};

const MAX_KEPT: usize = 64;

/// By the addresses of their schemas, which all lie in one contract's documents.
#[derive(Default)]
pub struct Judges(Mutex<HashMap<Vec<usize>, Arc<Judge>>>);

pub struct Judge {
    shapes: Shapes,
    ids: Vec<ShapeId>,
}

impl Judges {
    pub fn of(&self, documents: &Arc<Documents>, schemas: &[&Value]) -> Arc<Judge> {
        let addresses = schemas.iter().map(|&it| std::ptr::from_ref(it).addr());
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.len() >= MAX_KEPT {
            kept.clear();
        }
        let judge = kept.entry(addresses.collect()).or_insert_with(|| {
            let mut shapes = Shapes::default();
            let mut compiler = Compiler::new(&mut shapes, documents, Tagging::NONE);
            let ids = schemas.iter().map(|schema| compiler.add(schema)).collect();
            compiler.finish();
            Arc::new(Judge { shapes, ids })
        });
        judge.clone()
    }
}

impl Judge {
    pub fn takes(&self, value: &Value) -> bool {
        let fits = |document: Document| {
            let mut slots = self.ids.iter().map(|&id| self.shapes.slot(id));
            slots.all(|slot| !schema::fails(&self.shapes, document.tape(), slot, 0))
        };
        Document::parse(value.to_string().into(), usize::MAX).is_some_and(fits)
    }
}
