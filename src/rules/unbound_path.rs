//! A path written as plain text.

use super::{Explanation, Site, settle::Settling};
use crate::{
    fault::{
        Code,
        wording::{quote, words},
    },
    surface::{Visit, path},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "A string stands where a binding could, starts with a slash, and is the path of some data. The renderer will show \
     or send the path itself, not the data.",
    concat!(create!(), fill!(r#""path":"/tide","value":"High""#)),
    show!(r#"{"id":"root","component":"Text","text":"/tide"}"#),
    show!(r#"{"id":"root","component":"Text","text":{"path":"/tide"}}"#),
);

pub fn check(settling: &mut Settling<'_>, visit: &Visit<'_, '_>) {
    let tape = visit.definition.sheet.tape();
    let text = tape.bytes(visit.mark.token);
    if !path::is_top(&text) && visit.root.get(&text).is_some() {
        let key = settling.dialect.binding_key();
        settling.report_mark(Code::UnboundPath, visit, false, || {
            let (name, text) = (Site::name(tape, visit.mark.token), quote(&text));
            words(
                format!("{name} is the plain text {text}, not the data at that path."),
                format!("Write {{\"{key}\":{text}}}."),
            )
        });
    }
}
