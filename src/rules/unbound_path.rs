//! A path written as plain text.

use super::{Rule, TurnEnd, turn_end::Objection};
use crate::{
    catalog::Grammar,
    dialect::Dialect,
    fault::{
        Code, Explanation,
        wording::{Words, plain, quote, words},
    },
    protocol::{Site, path},
    state::{Occurrence, Sight, Target, Visibility},
};

pub struct UnboundPath;

impl Rule for UnboundPath {
    const EXPLANATION: Explanation = Explanation::new(
        "Text stands where a binding could, and is the path of some data, or holds one as `${/path}` or `{{/path}}`. The \
         renderer will show or send the path itself, not the data: only `formatString` fills in `${…}`.",
        concat!(create!(), fill!(r#""path":"/tide","value":"High""#)),
        show!(r#"{"id":"root","component":"Text","text":"/tide"}"#),
        show!(r#"{"id":"root","component":"Text","text":{"path":"/tide"}}"#),
    );

    #[inline(always)]
    fn doubts(_: &Grammar, sight: Sight<'_>) -> bool {
        matches!(sight.reference.target, Target::PathInText(_)) && !sight.classes.is_empty()
    }

    #[cold]
    fn reference_at_end(end: &mut TurnEnd<'_>, occurrence: Occurrence<'_>) {
        let is_absolute = path::is_absolute(occurrence.text());
        let visibility = if is_absolute {
            Visibility::InTree
        } else {
            Visibility::Drawn
        };
        let dialect = end.grammar.dialect;
        let objection = Objection {
            reference: Some(first_in_text(occurrence)),
            ..Objection::new(Code::UnboundPath, visibility)
        };
        end.report_in(occurrence, objection, || describe(occurrence, dialect));
    }
}

/// The first of its component's references that lie in the same text. A text is one fault, however
/// many paths it holds.
fn first_in_text(occurrence: Occurrence<'_>) -> u32 {
    let number = occurrence.number();
    let earlier = &occurrence.graph().references(occurrence.component())[..number as usize];
    let in_same_text = earlier
        .iter()
        .rev()
        .take_while(|it| it.token == occurrence.reference.token);
    number - in_same_text.count() as u32
}

fn describe(occurrence: Occurrence<'_>, dialect: Dialect) -> Words {
    let tape = TurnEnd::tape(occurrence);
    let token = occurrence.reference.token;
    let name = Site::name(tape, token);
    let path = quote(occurrence.text());
    let binding = format!("{{\"{}\":{path}}}", dialect.binding_key());
    if tape.says(token, occurrence.text()) {
        let message = format!("{name} is the plain text {path}, not the data at that path.");
        return words(message, format!("Write {binding}."));
    }
    let hint = if dialect.has_functions() {
        let call = dialect.call_key();
        let path = plain(occurrence.text(), 48);
        format!("Write {{\"{call}\":\"formatString\",\"args\":{{\"value\":\"…${{{path}}}…\"}}}}.")
    } else {
        format!("Show the data in a component of its own, bound with {binding}.")
    };
    words(
        format!("{name} is plain text, so the data at {path} is not filled in."),
        hint,
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn one_text_is_one_fault_and_only_where_there_is_such_data() {
        let shown = concat!(
            create!(),
            show!(r#"{"id":"root","component":"Text","text":"${/a} ${/b}"}"#)
        );
        assert_eq!(faults(shown), []);
        only(
            Code::UnboundPath,
            faults(&[shown, fill!(r#""value":{"a":1,"b":2}"#)].concat()),
        );
    }
}
