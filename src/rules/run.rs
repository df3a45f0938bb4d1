//! Calls a hook of every rule in the table. One that a rule has not filled in compiles to nothing.

use super::{
    Changed, ComponentName, Context, Defined, Ending, Flawed, Lookup, Rule, TurnEnd, Update,
};
use crate::{
    catalog::Grammar,
    fault::{
        Code, Findings, with_rule_table,
        wording::{Words, words},
    },
    protocol::{Fact, Misfit},
    state::{ComponentId, Graph, Occurrence, Sight, Surface},
};

/// Calls the hook of each rule that is on.
macro_rules! each {
    (
        [$context:ident, $hook:ident $arguments:tt]
        $($class:ident { $($rule:ident $name:literal $level:ident in $file:ident,)* })*
        ; $($lints:tt)*
    ) => {{
        $($(if $context.findings.is_on(Code::$rule) {
            super::$file::$rule::$hook $arguments;
        })*)*
    }};
}

/// Runs a statement for each rule that is on and doubts a reference, with that rule under the given name.
macro_rules! each_doubting {
    (
        [$findings:expr, $grammar:expr, $sight:expr, $doubter:ident => $then:expr]
        $($class:ident { $($rule:ident $name:literal $level:ident in $file:ident,)* })*
        ; $($lints:tt)*
    ) => {{
        $($({
            type $doubter = super::$file::$rule;
            if $doubter::doubts($grammar, $sight) && $findings.is_on(Code::$rule) {
                $then;
            }
        })*)*
    }};
}

/// Gives the code and the words of the first rule whose hook has any.
macro_rules! first {
    (
        [$hook:ident $arguments:tt]
        $($class:ident { $($rule:ident $name:literal $level:ident in $file:ident,)* })*
        ; $($lints:tt)*
    ) => {{
        $($(if let Some(words) = super::$file::$rule::$hook $arguments {
            return Some((Code::$rule, words));
        })*)*
        None
    }};
}

/// A flaw that no rule has words of its own for is plain bad JSON.
#[cold]
pub fn flaw(flawed: &Flawed<'_>) -> (Code, Words) {
    let found = || with_rule_table!(first, flaw(flawed));
    found().unwrap_or_else(|| {
        (
            Code::InvalidJson,
            words("The text is not JSON.", "Write JSON."),
        )
    })
}

pub fn ending(ending: &Ending<'_>) -> Option<(Code, Words)> {
    with_rule_table!(first, ending(ending))
}

#[inline(always)]
pub fn fact(context: &mut Context<'_>, fact: Fact<'_>) {
    match fact {
        Fact::Misfit(it) => misfit(context, it),
        Fact::Catalog(it) => with_rule_table!(each, context, catalog(context, it)),
        Fact::Key(it) => with_rule_table!(each, context, key(context, it)),
        Fact::Text(it) => with_rule_table!(each, context, text(context, it)),
        Fact::Path(it) => with_rule_table!(each, context, path(context, it)),
        Fact::Call(it) => with_rule_table!(each, context, call(context, it)),
        Fact::Arguments(it) => with_rule_table!(each, context, arguments(context, it)),
    }
}

#[cold]
fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
    with_rule_table!(each, context, misfit(context, misfit));
}

#[inline]
pub fn surface(context: &mut Context<'_>, lookup: Lookup<'_>) {
    with_rule_table!(each, context, surface(context, lookup));
}

#[inline(always)]
pub fn component_id(context: &mut Context<'_>, name: ComponentName<'_>) {
    with_rule_table!(each, context, component_id(context, name));
}

#[cold]
pub fn overflow(context: &mut Context<'_>) {
    with_rule_table!(each, context, overflow(context));
}

pub fn arriving(context: &mut Context<'_>, graph: &Graph, components: &[ComponentId]) {
    with_rule_table!(each, context, arriving(context, graph, components));
}

pub fn defined(context: &mut Context<'_>, defined: &Defined<'_>) {
    with_rule_table!(each, context, defined(context, defined));
}

pub fn update(context: &mut Context<'_>, surface: &mut Surface, update: &Update<'_>) {
    with_rule_table!(each, context, update(context, surface, update));
}

pub fn changed(context: &mut Context<'_>, surface: &mut Surface, changed: Changed<'_>) {
    with_rule_table!(each, context, changed(context, surface, changed));
}

pub(super) fn surface_at_end(end: &mut TurnEnd<'_>) {
    with_rule_table!(each, end, surface_at_end(end));
}

#[inline(always)]
pub(super) fn doubts(findings: &Findings, grammar: &Grammar, sight: Sight<'_>) -> bool {
    with_rule_table!(each_doubting, findings, grammar, sight, Any => return true);
    false
}

#[inline(always)]
pub(super) fn reference_at_end(end: &mut TurnEnd<'_>, occurrence: Occurrence<'_>) {
    let sight = occurrence.sight();
    with_rule_table!(each_doubting, end.findings, end.grammar, sight, Doubter => {
        Doubter::reference_at_end(end, occurrence)
    });
}
