//! Data that cannot serve the property bound to it.

use super::{Explanation, Site, settle::Settling};
use crate::{
    dialect::Dialect,
    fault::{
        Code,
        wording::{quote, words},
    },
    json::Kind,
    schema::Kinds,
    surface::{Role, Value, Visit},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "At the end of the turn, the data at a binding is of a type that the property cannot use: a string for a \
     template's list, `\"$12.4K\"` for a number, an object for text. A number or a boolean serves as a string, and \
     `null` is taken to mean no value yet.",
    concat!(create!(), show!(r#"{"id":"root","component":"Slider","max":5,"value":{"path":"/height"}}"#)),
    fill!(r#""path":"/height","value":"2 m""#),
    fill!(r#""path":"/height","value":2"#),
);

const FEW_ROWS: usize = 8;

/// Checks a binding or a template's list in every row. Tells whether any row has data there, if there are rows.
#[inline]
pub fn check(settling: &mut Settling<'_>, visit: &Visit<'_, '_>, path: &[u8]) -> Option<bool> {
    let wants = match &visit.mark.role {
        Role::Binding(binding) => binding.wants,
        _ => Kinds::NONE.with(Kind::Array),
    };
    // v0.8 data has no arrays, so a map serves as a list.
    let wants =
        if settling.dialect == Dialect::V0_8 && wants.has(Kind::Array) { wants.with(Kind::Object) } else { wants };
    // Many components may read one key of a long list.
    let asked = (visit.scope.rows.len() > FEW_ROWS).then(|| (visit.scope.rows.as_ptr().addr(), wants.0, path.to_vec()));
    if let Some(resolves) = asked.as_ref().and_then(|asked| settling.sound_columns.get(asked)) {
        return *resolves;
    }
    let mut resolves = None;
    for value in visit.resolve(path) {
        resolves = resolves.max(Some(value.is_some()));
        let Some(value) = value else { continue };
        let kind = value.kind();
        // Where the earlier data is unknown, a container that a write passed through may be of either kind.
        let guessed = matches!(value, Value::Branch(_)) && !settling.knows_everything();
        if wants.has(kind) || kind == Kind::Null || (wants.has(Kind::String) && !kind.is_container()) || guessed {
            continue;
        }
        let path = visit.absolute(path);
        settling.report_mark(Code::BindingType, visit, settling.surface.notes.paths.overlaps(&path), || {
            let found = value.string().map_or(kind.noun().to_owned(), |text| format!("the string {}", quote(text)));
            let holder = Site::holder(visit.definition.sheet.tape(), visit.mark.token);
            let message = format!("{holder} needs {}, but {} holds {found}.", wants.nouns(), quote(&path));
            words(message, format!("Put {} there, or bind to another path.", wants.nouns()))
        });
        return resolves;
    }
    settling.sound_columns.extend(asked.map(|asked| (asked, resolves)));
    resolves
}
