//! A write past the end of an array.

use super::Explanation;
use crate::{
    fault::wording::{Words, count, quote, words},
    surface::{Gap, path},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "The index is past the end of the array, so the renderer pads it with holes, which a list shows as empty rows. A \
     missing parent becomes an array if the next segment is a number.",
    concat!(screen!(), fill!(r#""path":"/boats","value":["Tern"]"#)),
    fill!(r#""path":"/boats/5","value":"Gull""#),
    fill!(r#""path":"/boats/1","value":"Gull""#),
);

pub fn describe(
    path: &[u8],
    Gap {
        depth,
        length,
        index,
    }: Gap,
) -> Words {
    let (array, items) = (
        quote(path::prefix(path, depth)),
        count(length as u64, "item"),
    );
    words(
        format!("{array} has {items}, so writing at index {index} leaves a gap."),
        format!("Use index {length} to append."),
    )
}
