//! A write past the end of an array.

use super::{Context, Rule, Update};
use crate::{
    fault::{
        Code, Explanation,
        wording::{count, quote, words},
    },
    protocol::path,
    state::{Gap, Surface},
};

pub struct ArrayGap;

impl Rule for ArrayGap {
    const EXPLANATION: Explanation = Explanation::new(
        "The index is past the end of the array, so the renderer pads it with holes, which a list shows as empty rows. A \
         missing parent becomes an array if the next segment is a number.",
        concat!(screen!(), fill!(r#""path":"/boats","value":["Tern"]"#)),
        fill!(r#""path":"/boats/5","value":"Gull""#),
        fill!(r#""path":"/boats/1","value":"Gull""#),
    );

    #[inline]
    fn update(context: &mut Context<'_>, surface: &mut Surface, update: &Update<'_>) {
        let path = &update.write.path;
        let (Ok(Some(gap)), Some(token)) = (update.outcome, update.write.path_token) else {
            return;
        };
        // The items between may be from before the input, or in a message that was rejected.
        if !surface.is_all_known() || update.follows_unreadable || surface.notes().has_path(path) {
            return;
        }
        context.report(Code::ArrayGap, token, || {
            let Gap {
                depth,
                length,
                index,
            } = gap;
            let array = quote(path::prefix(path, depth));
            let items = count(length as u64, "item");
            words(
                format!("{array} has {items}, so writing at index {index} leaves a gap."),
                format!("Use index {length} to append."),
            )
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_missing_parent_counts_as_an_empty_array() {
        let answer = concat!(screen!(), fill!(r#""path":"/boats/2","value":"Gull""#));
        assert_eq!(hint(Code::ArrayGap, answer), "Use index 0 to append.");
    }
}
