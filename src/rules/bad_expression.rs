//! A `formatString` template that does not parse, or an `@index` with no row.

use super::{Context, Rule, TurnEnd, turn_end::Objection};
use crate::{
    catalog::Grammar,
    fault::{
        Code, Explanation,
        wording::{Words, plain, words},
    },
    json::{Index, Tape},
    protocol::{Misfit, Site, expression::Malformed},
    state::{Occurrence, Sight, Target, Visibility},
};

pub struct BadExpression;

impl Rule for BadExpression {
    const EXPLANATION: Explanation = Explanation::new(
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

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let Misfit::Template(token, malformed) = misfit else {
            return;
        };
        let tape = context.tape;
        context.report(Code::BadExpression, *token, || {
            describe(tape, *token, malformed)
        });
    }

    #[inline(always)]
    fn doubts(_: &Grammar, sight: Sight<'_>) -> bool {
        matches!(sight.reference.target, Target::RowIndex)
    }

    #[cold]
    fn reference_at_end(end: &mut TurnEnd<'_>, occurrence: Occurrence<'_>) {
        if occurrence.is_in_template() {
            return;
        }
        let objection = Objection::new(Code::BadExpression, Visibility::InScope);
        end.report_in(occurrence, objection, || {
            let holder = TurnEnd::holder(occurrence);
            words(
                format!("{holder} calls @index, but the component is in no row of a list."),
                "Write the number itself, or make the component a list's template.",
            )
        });
    }
}

fn describe(tape: Tape<'_>, token: Index, malformed: &Malformed<'_>) -> Words {
    let place = match malformed.rest {
        "" => String::new(),
        rest => format!(", at \"{}\"", plain(rest, 16)),
    };
    let hint = if malformed.is_too_large {
        "Shorten it, or split it over several components."
    } else {
        r"Write ${/path} or ${name(argument: value)}, with no operators, and \${ for those two characters."
    };
    let holder = Site::holder(tape, token);
    words(
        format!("the template in {holder} {}{place}.", malformed.why),
        hint,
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_place_where_it_goes_wrong_is_quoted() {
        let answer = concat!(
            create!(),
            show!(
                r#"{"id":"root","component":"Text","text":{"call":"formatString","args":{"value":"${/a + 1}"}}}"#
            )
        );
        assert!(
            only(Code::BadExpression, faults(answer))
                .message
                .contains("+ 1}")
        );
    }
}
