//! A value that is not among those listed.

use super::{
    Context, Rule,
    phrases::{broken_keyword, shown},
};
use crate::{
    fault::{
        Code, Explanation,
        wording::{Words, suggest, words},
    },
    json::{Index, Kind, Tape},
    protocol::{Misfit, Site},
    schema::Check,
};

pub struct BadEnum;

impl Rule for BadEnum {
    const EXPLANATION: Explanation = Explanation::new(
        "The value is not among those that the schema lists.",
        create!(),
        show!(r#"{"id":"root","component":"Text","text":"Tides","variant":"title"}"#),
        show!(r#"{"id":"root","component":"Text","text":"Tides","variant":"h1"}"#),
    );

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let tape = context.tape;
        match *misfit {
            Misfit::Name(token, names) => context.report(Code::BadEnum, token, || {
                not_listed(tape, token, names.iter().copied())
            }),
            Misfit::Boolean(token) => {
                context.report(Code::BadEnum, token, || other_boolean(tape, token))
            }
            Misfit::Check(token, check) if is_enum(check) => {
                context.report(Code::BadEnum, token, || broken_keyword(tape, token, check))
            }
            _ => {}
        }
    }
}

/// Whether a check is of a list that holds more than names.
pub fn is_enum(check: &Check) -> bool {
    matches!(check, Check::HandedOver(handover) if handover.keyword == "enum")
}

fn not_listed<'a>(tape: Tape<'_>, token: Index, names: impl IntoIterator<Item = &'a str>) -> Words {
    let hint = match tape.token(token).kind {
        Kind::String => suggest(&tape.str(token), names),
        _ => suggest("", names),
    };
    words(
        format!(
            "{} is not allowed as {}.",
            shown(tape, token),
            Site::name(tape, token)
        ),
        hint,
    )
}

fn other_boolean(tape: Tape<'_>, token: Index) -> Words {
    let other = tape.token(token).kind == Kind::False;
    words(
        format!("{} must be {other}.", Site::name(tape, token)),
        format!("Write {other}."),
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_slip_is_put_right() {
        let answer = concat!(
            create!(),
            show!(r#"{"id":"root","component":"Divider","axis":"Vertical"}"#)
        );
        assert_eq!(hint(Code::BadEnum, answer), r#"Did you mean "vertical"?"#);
    }
}
