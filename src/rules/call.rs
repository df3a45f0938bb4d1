//! A call that its function does not allow: from the wrong side, or in a template with the wrong arguments.

use super::{Findings, Site};
use crate::{
    catalog::{Caller, Function},
    fault::{
        Code,
        wording::{list, nearest, quote, words},
    },
    json::{Index, Tape},
    schema::Table,
};

/// Checks that `caller` may call the function whose name is in the string at `token`.
pub fn check_caller(
    findings: &mut Findings,
    token: Index,
    name: &str,
    function: &Function,
    caller: Caller,
) {
    if function.only_caller.is_none_or(|only| only == caller) {
        return;
    }
    findings.add(Code::Constraint, token, || match caller {
        Caller::Renderer => words(
            format!("only the agent may call {}.", quote(name)),
            "Send the value itself, or bind to data.",
        ),
        Caller::Agent => words(
            format!("Only the renderer may call {}.", quote(name)),
            "Call it from a component, or leave the message out.",
        ),
    });
}

/// Checks the names of a call's arguments in the template at `token`. No schema sees these.
pub fn check_arguments(
    findings: &mut Findings,
    tape: Tape<'_>,
    token: Index,
    name: &str,
    table: &Table,
    given: &[&str],
) {
    let is_closed = table.others.iter().all(|other| other.forbidden);
    let unknown = given
        .iter()
        .find(|argument| is_closed && !table.declares(argument.as_bytes()));
    let unused = || {
        table
            .legal()
            .filter(|(argument, _)| !given.contains(argument))
    };
    let missing = unused()
        .find(|(_, slot)| slot.required)
        .map(|(argument, _)| argument);
    let call = || {
        format!(
            "the template in {} calls {}",
            Site::holder(tape, token),
            quote(name)
        )
    };
    match (unknown, missing) {
        (Some(unknown), _) => findings.add(Code::UnknownProperty, token, || {
            let all: Vec<_> = table.legal().map(|(argument, _)| quote(argument)).collect();
            let hint = match nearest(unknown, unused().map(|(argument, _)| argument)) {
                Some(near) => format!("Did you mean {}?", quote(near)),
                None if all.is_empty() => "It takes no arguments.".to_owned(),
                None => format!("Its arguments are named {}.", list(&all, "and", 12)),
            };
            words(
                format!(
                    "{} with {}, which is not one of its arguments.",
                    call(),
                    quote(unknown)
                ),
                hint,
            )
        }),
        (None, Some(missing)) => findings.add(Code::MissingProperty, token, || {
            words(
                format!("{} without the required {}.", call(), quote(missing)),
                format!("Add {}.", quote(missing)),
            )
        }),
        (None, None) => {}
    }
}
