//! A `formatString` template that does not parse.

use super::{Explanation, Site, settle::Settling};
use crate::{
    fault::{
        Code,
        wording::{Words, plain, words},
    },
    json::{Index, Tape},
    surface::{Visit, expression::Malformed},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "The text of a `formatString` does not parse, which no official validator notices and the renderer throws on. \
     Each `${…}` holds one path, one literal or one call with named arguments. There are no operators. It is also \
     the fault of an `@index` that, at the end of the turn, is in no row of a list.",
    concat!(create!(), fill!(r#""path":"/height","value":2"#)),
    show!(
        r#"{"id":"root","component":"Text","text":{"call":"formatString","args":{"value":"${/height * 100} cm"}}}"#
    ),
    show!(
        r#"{"id":"root","component":"Text","text":{"call":"formatString","args":{"value":"${/height} m"}}}"#
    ),
);

pub fn describe(
    tape: Tape<'_>,
    token: Index,
    Malformed {
        why,
        rest,
        is_too_large,
    }: Malformed<'_>,
) -> Words {
    let place = if rest.is_empty() {
        String::new()
    } else {
        format!(", at \"{}\"", plain(rest, 16))
    };
    let hint = match is_too_large {
        true => "Shorten it, or split it over several components.",
        false => {
            r"Write ${/path} or ${name(argument: value)}, with no operators, and \${ for those two characters."
        }
    };
    words(
        format!(
            "the template in {} {why}{place}.",
            Site::holder(tape, token)
        ),
        hint,
    )
}

pub fn check_row_index(settling: &mut Settling<'_>, visit: &Visit<'_, '_>) {
    if visit.in_template() {
        return;
    }
    settling.report_mark(Code::BadExpression, visit, false, || {
        let holder = Site::holder(visit.definition.sheet.tape(), visit.mark.token);
        words(
            format!("{holder} calls @index, but the component is in no row of a list."),
            "Write the number itself, or make the component a list's template.",
        )
    });
}
