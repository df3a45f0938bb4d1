//! A surface that is created twice.

use super::{Context, Lookup, Presence, Rule};
use crate::{
    dialect::Operation,
    fault::{
        Code, Explanation,
        wording::{quote, words},
    },
};

pub struct DuplicateSurface;

impl Rule for DuplicateSurface {
    const EXPLANATION: Explanation = Explanation::new(
        "A surface with this id exists already, and renderers throw on a second `createSurface`. Update it, or delete it \
         first.",
        screen!(),
        screen!(),
        concat!(
            "{\"version\":\"v0.9\",\"deleteSurface\":{\"surfaceId\":\"s\"}}\n",
            screen!()
        ),
    );

    #[inline]
    fn surface(context: &mut Context<'_>, lookup: Lookup<'_>) {
        if context.does(Operation::Create) && lookup.presence == Presence::Present {
            context.report(Code::DuplicateSurface, lookup.token, || {
                words(
                    format!("the surface {} exists already.", quote(lookup.id)),
                    "Update it without creating it again, or send deleteSurface first.",
                )
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_first_surface_keeps_its_components() {
        assert_eq!(
            only(
                Code::DuplicateSurface,
                faults(concat!(screen!(), create!()))
            )
            .line,
            3
        );
    }
}
