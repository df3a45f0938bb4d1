//! The one list of rules. From it come [`Code`](super::Code) and the calls to each rule's check.
//!
//! A line gives a rule's variant, its code, its level by default, and its file in `rules/`. Rules
//! that find faults in the same thing report them in this order.

/// Hands the table to a macro, after any further arguments in square brackets.
macro_rules! with_rule_table {
    ($make:ident $(, $($argument:tt)*)?) => {
        $make! {
            [$($($argument)*)?]
            Syntax {
                MissingEnvelopeBrace "missing-envelope-brace" Error in missing_envelope_brace,
                UnbalancedBrackets "unbalanced-brackets" Error in unbalanced_brackets,
                Truncated "truncated" Error in truncated,
                InvalidJson "invalid-json" Error in invalid_json,
                DuplicateKey "duplicate-key" Error in duplicate_key,
                StrayText "stray-text" Error in stray_text,
                NoMessages "no-messages" Error in no_messages,
                LimitExceeded "limit-exceeded" Error in limit_exceeded,
            }
            Envelope {
                BadVersion "bad-version" Error in bad_version,
                BadEnvelope "bad-envelope" Error in bad_envelope,
                WrongSpelling "wrong-spelling" Error in wrong_spelling,
            }
            Catalog {
                UnknownCatalog "unknown-catalog" Error in unknown_catalog,
                CatalogAlias "catalog-alias" Warning in catalog_alias,
                UnknownComponent "unknown-component" Error in unknown_component,
                UnknownFunction "unknown-function" Error in unknown_function,
                UnknownProperty "unknown-property" Error in unknown_property,
                MisplacedProperty "misplaced-property" Error in misplaced_property,
                MissingProperty "missing-property" Error in missing_property,
                WrongType "wrong-type" Error in wrong_type,
                BadEnum "bad-enum" Error in bad_enum,
                Constraint "constraint" Error in constraint,
                BadPattern "bad-pattern" Error in bad_pattern,
            }
            Surface {
                UnknownSurface "unknown-surface" Error in unknown_surface,
                DuplicateSurface "duplicate-surface" Error in duplicate_surface,
                DuplicateId "duplicate-id" Error in duplicate_id,
                Cycle "cycle" Error in cycle,
                BadNesting "bad-nesting" Error in bad_nesting,
                MissingRoot "missing-root" Error in missing_root,
                DanglingChild "dangling-child" Error in dangling_child,
                Orphan "orphan" Warning in orphan,
                BadId "bad-id" Warning in bad_id,
                SplitReference "split-reference" Warning in split_reference,
            }
            Data {
                PathlessUpdate "pathless-update" Error in pathless_update,
                BadPath "bad-path" Error in bad_path,
                BadExpression "bad-expression" Error in bad_expression,
                ArrayGap "array-gap" Warning in array_gap,
                UnresolvedBinding "unresolved-binding" Warning in unresolved_binding,
                BindingType "binding-type" Warning in binding_type,
                UnboundPath "unbound-path" Warning in unbound_path,
            }
            Safety {
                UnsafeUrl "unsafe-url" Error in unsafe_url,
                UnsafeKey "unsafe-key" Error in unsafe_key,
                UnsafePattern "unsafe-pattern" Warning in unsafe_pattern,
                HandlerProperty "handler-property" Warning in handler_property,
            }
            Provider {
                ProviderError "provider-error" Error in provider_error,
                Refusal "refusal" Error in refusal,
            }
            ;
            // `catalog lint` and `pack check` find these, and `contract` explains them.
            OpenObject "open-object" Warning as OPEN_OBJECT,
            UnbindableValue "unbindable-value" Warning as UNBINDABLE_VALUE,
            DeepNesting "deep-nesting" Warning as DEEP_NESTING,
            NoAccessibleName "no-accessible-name" Warning as NO_ACCESSIBLE_NAME,
            MissingDescription "missing-description" Warning as MISSING_DESCRIPTION,
            RawStyle "raw-style" Warning as RAW_STYLE,
            UntypedArray "untyped-array" Warning as UNTYPED_ARRAY,
            PlainChild "plain-child" Warning as PLAIN_CHILD,
            OverlappingUnion "overlapping-union" Error as OVERLAPPING_UNION,
            ImpossibleSchema "impossible-schema" Error as IMPOSSIBLE_SCHEMA,
            NoFailureBranch "no-failure-branch" Warning as NO_FAILURE_BRANCH,
            StalePack "stale-pack" Error as STALE_PACK,
            UnshownComponent "unshown-component" Error as UNSHOWN_COMPONENT,
        }
    };
}

pub(crate) use with_rule_table;
