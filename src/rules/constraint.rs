//! A value that breaks some keyword which no other rule is for.

use super::{Context, Rule, bad_enum, phrases};
use crate::{
    catalog::Caller,
    fault::{
        Code, Explanation, Severity,
        wording::{count, quote, words},
    },
    protocol::{Call, Misfit, Site},
    schema::Check,
};

pub struct Constraint;

impl Rule for Constraint {
    const EXPLANATION: Explanation = Explanation::new(
        "The value breaks some other keyword of the schema: a bound, a length, a pattern, a format, or a condition. A v0.8 \
         entry must have exactly one value, and it is a warning if entries nest more than five deep.",
        screen!(),
        show!(""),
        "",
    );

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let tape = context.tape;
        let code = Code::Constraint;
        match *misfit {
        Misfit::Check(_, Check::Integer { .. }) => {}
        Misfit::Check(token, check) if !bad_enum::is_enum(check) => context.report(code, token, || phrases::broken_keyword(tape, token, check)),
        Misfit::TooManyItems(array, most) => context.report(code, array, || {
            let name = Site::name(tape, array);
            words(format!("{name} may hold at most {}.", count(most, "item")), "Remove the rest.")
        }),
        Misfit::KeyGroups { object, groups, has_several: true } => context.report(code, object, || {
            let name = Site::name(tape, object);
            let choices = phrases::key_groups(groups);
            words(format!("{name} may have only one of {choices}."), "Keep one, and remove the rest.")
        }),
        Misfit::SecondType(token) => context.report(code, token, || words("it has more than one type.", "Send each as a component of its own.")),
        Misfit::DeepEntry(entry, most) => context.report_as(code, Severity::Warning, entry, || {
            let message = format!("entries nest more than {most} deep, which the official v0.8 processor refuses.");
            words(message, "Send the inner entries in an update of their own, with a \"path\" that leads to them.")
        }),
        Misfit::NoMap(entries) => context.report(code, entries, || {
            words("the whole data model must be a map, so the value under \".\" is lost.", "Give that entry a key, or the update a \"path\".")
        }),
        _ => {}
    }
    }

    #[inline(always)]
    fn call(context: &mut Context<'_>, call: Call<'_>) {
        let (Some(caller), Some(only)) = (call.caller, call.function.only_caller) else {
            return;
        };
        if caller == only {
            return;
        }
        context.report(Code::Constraint, call.token, || match caller {
            Caller::Renderer => words(
                format!("only the agent may call {}.", quote(call.name)),
                "Send the value itself, or bind to data.",
            ),
            Caller::Agent => words(
                format!("Only the renderer may call {}.", quote(call.name)),
                "Call it from a component, or leave the message out.",
            ),
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_hint_gives_the_bound() {
        assert_eq!(
            hint(Code::Constraint, concat!(screen!(), show!(""))),
            "Make it hold at least 1 item."
        );
    }
}
