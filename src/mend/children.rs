//! The children of a broken component, as far as they can be told, so that its stand-in can hold them.

use std::cell::OnceCell;

use hashbrown::HashMap;

use super::Trial;
use crate::{
    catalog::role,
    fault::wording::fold,
    json::{Index, Kind, Tape},
};

pub struct Children<'a> {
    message: &'a Trial,
    /// How often each id that the message defines occurs in it as a string.
    mentions: OnceCell<HashMap<Vec<u8>, u32>>,
}

impl<'a> Children<'a> {
    pub fn in_message(message: &'a Trial) -> Self {
        Self {
            message,
            mentions: OnceCell::new(),
        }
    }

    /// The tokens that name children in a component of the message, which `trial` has at `object`.
    pub fn of(&self, trial: &Trial, object: Index) -> impl Iterator<Item = Index> + use<> {
        let tape = trial.tape();
        let mut children = Vec::new();
        let mut at = object;
        while at < tape.token(object).next {
            let key = at;
            at += 1;
            if tape.kind(key) != Some(Kind::Key) {
                continue;
            }
            let name = tape.str(key);
            if matches!(&*name, "id" | "componentId" | "action")
                || role::is_handler_name(name.as_bytes())
            {
                at = tape.next_key(key).unwrap_or(at);
                continue;
            }
            let name = fold(&name);
            let is_for_children = name.contains("child") || name == "explicitlist";
            let strings = strings_in(tape, key + 1);
            children.extend(strings.filter(|&it| self.is_child(trial, it, is_for_children)));
        }
        children.sort_unstable();
        children.into_iter()
    }

    fn is_child(&self, trial: &Trial, token: Index, is_for_children: bool) -> bool {
        let text = trial.tape().bytes(token);
        if *text == *b"root" {
            return false;
        }
        if trial.children.binary_search(&token).is_ok() {
            return true;
        }
        // Where the catalog does not say, it is an id that nothing else holds, or a word under a key for children.
        let is_unheld = self.mentions().get(&*text) == Some(&2);
        let is_word = !text.is_empty() && !text.contains(&b' ');
        is_unheld || (is_word && is_for_children)
    }

    fn mentions(&self) -> &HashMap<Vec<u8>, u32> {
        self.mentions.get_or_init(|| {
            let tape = self.message.tape();
            let ids = self.message.ids().map(|id| (id.into_owned(), 0));
            let mut mentions: HashMap<Vec<u8>, u32> = ids.collect();
            for token in (0..tape.len()).filter(|&at| tape.token(at).kind == Kind::String) {
                if let Some(count) = mentions.get_mut(&*tape.bytes(token)) {
                    *count += 1;
                }
            }
            mentions
        })
    }
}

/// A value if it is a string, or the strings in it if it is a list, or a list of lists.
fn strings_in(tape: Tape<'_>, value: Index) -> impl Iterator<Item = Index> {
    let items = move |value| tape.items(value).chain([value]);
    let values = tape.items(value).flat_map(items).chain([value]);
    values.filter(move |&value| tape.kind(value) == Some(Kind::String))
}
