//! A surface must be created once before it is used.

use super::Explanation;
use crate::{
    fault::wording::{Words, nearest, quote, words},
    surface::Conversation,
};

pub const UNKNOWN_SURFACE: Explanation = Explanation::new(
    "No surface has this id: it was never created, or it has been deleted. For `deleteSurface` this is a warning, \
     since renderers ignore it. If the input starts in mid-conversation, pass `--continued`.",
    "",
    hello!(),
    screen!(),
);

pub const DUPLICATE_SURFACE: Explanation = Explanation::new(
    "A surface with this id exists already, and renderers throw on a second `createSurface`. Update it, or delete it \
     first.",
    screen!(),
    screen!(),
    concat!(
        "{\"version\":\"v0.9\",\"deleteSurface\":{\"surfaceId\":\"s\"}}\n",
        screen!()
    ),
);

/// The most surfaces that are searched for a likely slip.
const SEARCHED: usize = 64;

pub fn unknown(id: &str, conversation: &Conversation) -> Words {
    let few = conversation.surfaces().nth(SEARCHED).is_none();
    let existing = conversation
        .surfaces()
        .take_while(|_| few)
        .filter(|surface| surface.exists());
    let hint = match nearest(
        id,
        existing.filter_map(|surface| str::from_utf8(&surface.id).ok()),
    ) {
        Some(near) => format!("Did you mean {}?", quote(near)),
        None => "Send createSurface for it first.".to_owned(),
    };
    words(format!("there is no surface {}.", quote(id)), hint)
}

pub fn duplicate(id: &[u8]) -> Words {
    words(
        format!("the surface {} exists already.", quote(id)),
        "Update it without creating it again, or send deleteSurface first.",
    )
}
