//! What has been read of an A2A artifact, as lengths and hashes, to tell whether a later copy goes on from it.

use std::hash::{BuildHasher, DefaultHasher, Hasher};

use hashbrown::DefaultHashBuilder;

use super::Item;

#[derive(Debug, Default)]
pub struct Extent {
    text_bytes: usize,
    /// Gives one hash for a text, in whatever pieces it comes.
    text: DefaultHasher,
    /// How many items were not text, and a hash of their values.
    others: usize,
    values: u64,
    hasher: DefaultHashBuilder,
}

impl Extent {
    pub fn add(&mut self, items: &[Item<'_>]) {
        for item in items {
            self.add_item(item, usize::MAX, usize::MAX);
        }
    }

    /// Adds as much of an item as leaves the extent within these lengths.
    fn add_item(&mut self, item: &Item<'_>, text_bytes: usize, others: usize) {
        match item {
            Item::Text(text) => {
                let length = text.len().min(text_bytes - self.text_bytes);
                self.text.write(&text.as_bytes()[..length]);
                self.text_bytes += length;
            }
            _ if self.others == others => {}
            Item::Message(value) | Item::Call(value) | Item::Response(value) => {
                let digest = value.digest(&self.hasher);
                self.values = self.hasher.hash_one((self.values, digest));
                self.others += 1;
            }
        }
    }

    /// The extent of the items' start, no longer than this one.
    fn start_of(&self, items: &[Item<'_>]) -> Self {
        let mut start = Self {
            hasher: self.hasher.clone(),
            ..Self::default()
        };
        for item in items {
            start.add_item(item, self.text_bytes, self.others);
        }
        start
    }

    pub fn is_longer_than(&self, items: &[Item<'_>]) -> bool {
        let start = self.start_of(items);
        start.text_bytes < self.text_bytes || start.others < self.others
    }

    pub fn is_start_of(&self, items: &[Item<'_>]) -> bool {
        let start = self.start_of(items);
        start.text.finish() == self.text.finish() && start.values == self.values
    }

    /// Takes as much from the start of the items.
    pub fn drop_from(&self, items: &mut Vec<Item<'_>>) {
        let mut text_bytes = self.text_bytes;
        let mut others = self.others;
        items.retain_mut(|item| {
            let Item::Text(text) = item else {
                let is_new = others == 0;
                others = others.saturating_sub(1);
                return is_new;
            };
            let rest = text.get(text_bytes..).unwrap_or_default().to_owned();
            text_bytes = text_bytes.saturating_sub(text.len());
            *text = rest.into();
            !text.is_empty()
        });
    }
}
