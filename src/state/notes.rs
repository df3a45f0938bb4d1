//! What the messages rejected in this turn would have done to a surface.
//!
//! One cause is one error, so a fault that these notes explain is not reported.

use hashbrown::HashSet;

use super::path_set::PathSet;

#[derive(Debug, Default)]
pub struct Notes {
    ids: HashSet<Box<[u8]>>,
    /// A message was so broken that it might have defined any id.
    has_all_ids: bool,
    paths: PathSet,
    /// Whether the paths include those of the inputs that an update of all the data has blanked.
    pub has_inputs: bool,
    pub would_be_deleted: bool,
}

impl Notes {
    /// The notes of a surface that has had no message rejected.
    pub(super) fn none() -> &'static Self {
        static NONE: std::sync::LazyLock<Notes> = std::sync::LazyLock::new(Notes::default);
        &NONE
    }

    pub fn add_id(&mut self, id: &[u8]) {
        self.ids.insert(id.into());
    }

    pub fn add_all_ids(&mut self) {
        self.has_all_ids = true;
    }

    pub fn add_path(&mut self, path: &[u8]) {
        self.paths.insert(path);
    }

    /// The component has been sent again and accepted.
    pub(super) fn remove_id(&mut self, id: &[u8]) {
        self.ids.remove(id);
    }

    pub fn has_id(&self, id: &[u8]) -> bool {
        self.has_all_ids || self.ids.contains(id)
    }

    pub fn has_all_ids(&self) -> bool {
        self.has_all_ids
    }

    pub fn has_any_id(&self) -> bool {
        self.has_all_ids || !self.ids.is_empty()
    }

    /// Whether a rejected write lies on, above or below this path.
    pub fn has_path(&self, path: &[u8]) -> bool {
        self.paths.overlaps(path)
    }
}
