//! Another name for the basic catalog.

use super::{Context, Rule};
use crate::{
    fault::{Code, Explanation, wording::words},
    protocol::CatalogId,
};

pub struct CatalogAlias;

impl Rule for CatalogAlias {
    const EXPLANATION: Explanation = Explanation::new(
        "The id is another name for the basic catalog. Flutter and AG-UI use such names, and the official renderers \
         refuse them.",
        "",
        concat!(
            create!(
                "v0.9",
                "https://a2ui.org/specification/v0_9/basic_catalog.json"
            ),
            hello!()
        ),
        screen!(),
    );

    fn catalog(context: &mut Context<'_>, catalog: CatalogId<'_>) {
        if catalog.is_alias {
            let basic = context.dialect().basic_catalog_id();
            context.report(Code::CatalogAlias, catalog.token, || {
                words(
                    "the official renderers refuse this id for the basic catalog.",
                    format!("Write \"{basic}\"."),
                )
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn components_are_still_held_to_the_basic_catalog() {
        let answer = concat!(
            create!(
                "v0.9",
                "https://a2ui.org/specification/v0_9/basic_catalog.json"
            ),
            show!(r#"{"id":"root","component":"Gauge"}"#)
        );
        let codes = faults(answer).into_iter().map(|fault| fault.code);
        assert!(codes.eq([Code::CatalogAlias, Code::UnknownComponent]));
    }
}
