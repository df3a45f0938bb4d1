//! The rules: one file for each, with its check, its words, its explanation and its tests.
//!
//! A rule implements [`Rule`] and fills in the hooks that it needs. The table in `fault/table.rs`
//! gives it its code and level, and `run` calls each hook of each rule that is on. A rule reports
//! only its own code, and knows no dialect by name.

mod context;
mod phrases;
mod readings;
pub mod run;
#[cfg(test)]
mod testing;
mod turn_end;

pub use context::{
    Changed, ComponentName, Context, Defined, Ending, Flawed, Lookup, Presence, Update,
};
use turn_end::TurnEnd;
pub use turn_end::{LateFinding, settle};

use crate::{
    catalog::Grammar,
    fault::{Code, Explanation, contract, with_rule_table, wording::Words},
    protocol::{Arguments, Call, CatalogId, DataPath, Key, Misfit, Text},
    state::{ComponentId, Graph, Occurrence, Sight, Surface},
};

/// A check, as the moments at which it has something to look at. They are in the order of a turn.
#[allow(unused_variables, reason = "the names say what each hook is given")]
trait Rule {
    const EXPLANATION: Explanation;

    /// The framer has met text that cannot be a message. The rule whose fault that is words it.
    #[inline(always)]
    fn flaw(flawed: &Flawed<'_>) -> Option<Words> {
        None
    }

    /// The message does not fit its envelope or its catalog.
    #[inline(always)]
    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {}

    /// The message names its surface.
    #[inline(always)]
    fn surface(context: &mut Context<'_>, lookup: Lookup<'_>) {}

    /// It names a catalog by an id that none has.
    #[inline(always)]
    fn catalog(context: &mut Context<'_>, catalog: CatalogId<'_>) {}

    /// A component gives its id.
    #[inline(always)]
    fn component_id(context: &mut Context<'_>, name: ComponentName<'_>) {}

    /// A key that the schema does not simply allow.
    #[inline(always)]
    fn key(context: &mut Context<'_>, key: Key<'_>) {}

    /// A string that the renderer reads as a URL, a pattern or a date.
    #[inline(always)]
    fn text(context: &mut Context<'_>, text: Text<'_>) {}

    /// A path that a component reads or an update writes.
    #[inline(always)]
    fn path(context: &mut Context<'_>, path: DataPath<'_>) {}

    /// A call of a function that the catalog has.
    #[inline(always)]
    fn call(context: &mut Context<'_>, call: Call<'_>) {}

    /// The arguments of a call within a template.
    #[inline(always)]
    fn arguments(context: &mut Context<'_>, arguments: Arguments<'_>) {}

    /// The conversation has no room for what the message adds.
    #[inline(always)]
    fn overflow(context: &mut Context<'_>) {}

    /// These components are about to go into their surface.
    #[inline(always)]
    fn arriving(context: &mut Context<'_>, graph: &Graph, components: &[ComponentId]) {}

    /// They have gone in. An error takes them out again.
    #[inline(always)]
    fn defined(context: &mut Context<'_>, defined: &Defined<'_>) {}

    /// Data is about to be written.
    #[inline(always)]
    fn update(context: &mut Context<'_>, surface: &mut Surface, update: &Update<'_>) {}

    /// The surface is as the message would leave it. An error puts it back.
    #[inline(always)]
    fn changed(context: &mut Context<'_>, surface: &mut Surface, changed: Changed<'_>) {}

    /// The answer has ended. The rule that objects to how words it.
    #[inline(always)]
    fn ending(ending: &Ending<'_>) -> Option<Words> {
        None
    }

    /// At the end of the turn, a surface whose components have changed.
    #[inline(always)]
    fn surface_at_end(end: &mut TurnEnd<'_>) {}

    /// At the end of the turn, whether something may be wrong with a reference to a child or to data. It is asked of
    /// each that is new, or whose data is. A new surface in which no rule doubts any is given no index.
    #[inline(always)]
    fn doubts(grammar: &Grammar, sight: Sight<'_>) -> bool {
        false
    }

    /// A reference that the rule [`doubts`](Rule::doubts).
    #[inline(always)]
    fn reference_at_end(end: &mut TurnEnd<'_>, occurrence: Occurrence<'_>) {}
}

macro_rules! declare_rules {
    (
        []
        $($class:ident { $($rule:ident $name:literal $level:ident in $file:ident,)* })*
        ;
        $($lint:ident $lint_name:literal $lint_level:ident as $explanation:ident,)*
    ) => {
        $($(pub(crate) mod $file;)*)*

        impl Code {
            /// What the fault means, with a bad and a good example.
            pub fn explanation(self) -> Explanation {
                match self {
                    $($(Self::$rule => $file::$rule::EXPLANATION,)*)*
                    $(Self::$lint => contract::$explanation,)*
                }
            }
        }
    };
}

with_rule_table!(declare_rules);
