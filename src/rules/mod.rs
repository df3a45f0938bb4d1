//! The rules: one file for each trap, with the words that it is reported in and its explanation.
//!
//! A rule looks at a tape or a surface and adds to [`Findings`]. When it is called is the gate's business.

#[macro_use]
mod explanation;
mod findings;
mod site;

pub(crate) mod array_gap;
pub(crate) mod bad_expression;
pub(crate) mod bad_id;
pub(crate) mod bad_nesting;
pub(crate) mod bad_path;
pub(crate) mod bad_pattern;
pub(crate) mod binding_type;
pub(crate) mod call;
pub(crate) mod catalog_id;
mod contract;
pub(crate) mod cycle;
mod dangling_child;
pub(crate) mod duplicate_id;
pub(crate) mod envelope;
pub(crate) mod handler_property;
pub(crate) mod intent;
pub(crate) mod lifecycle;
pub(crate) mod limit;
mod missing_root;
mod orphan;
pub(crate) mod pathless_update;
pub(crate) mod property;
pub(crate) mod provider;
mod regex;
mod settle;
pub(crate) mod spelling;
pub(crate) mod split_reference;
mod synonyms;
pub(crate) mod syntax;
pub(crate) mod unbound_path;
pub(crate) mod unknown_name;
mod unresolved_binding;
pub(crate) mod unsafe_key;
pub(crate) mod unsafe_pattern;
pub(crate) mod unsafe_url;
mod url_start;
pub(crate) mod value;

pub use explanation::Explanation;
pub(crate) use findings::{Finding, Findings};
pub(crate) use settle::settle;
pub(crate) use site::Site;

use crate::fault::Code;

impl Code {
    /// What the fault means, with a bad and a good example.
    pub fn explanation(self) -> Explanation {
        match self {
            Self::MissingEnvelopeBrace => syntax::MISSING_ENVELOPE_BRACE,
            Self::UnbalancedBrackets => syntax::UNBALANCED_BRACKETS,
            Self::Truncated => syntax::TRUNCATED,
            Self::InvalidJson => syntax::INVALID_JSON,
            Self::DuplicateKey => syntax::DUPLICATE_KEY,
            Self::StrayText => syntax::STRAY_TEXT,
            Self::NoMessages => syntax::NO_MESSAGES,
            Self::LimitExceeded => limit::EXPLANATION,
            Self::BadVersion => envelope::BAD_VERSION,
            Self::BadEnvelope => envelope::BAD_ENVELOPE,
            Self::WrongSpelling => spelling::EXPLANATION,
            Self::UnknownCatalog => catalog_id::UNKNOWN_CATALOG,
            Self::CatalogAlias => catalog_id::CATALOG_ALIAS,
            Self::UnknownComponent => unknown_name::UNKNOWN_COMPONENT,
            Self::UnknownFunction => unknown_name::UNKNOWN_FUNCTION,
            Self::UnknownProperty => property::UNKNOWN_PROPERTY,
            Self::MisplacedProperty => property::MISPLACED_PROPERTY,
            Self::MissingProperty => property::MISSING_PROPERTY,
            Self::WrongType => value::WRONG_TYPE,
            Self::BadEnum => value::BAD_ENUM,
            Self::Constraint => value::CONSTRAINT,
            Self::BadPattern => bad_pattern::EXPLANATION,
            Self::UnknownSurface => lifecycle::UNKNOWN_SURFACE,
            Self::DuplicateSurface => lifecycle::DUPLICATE_SURFACE,
            Self::DuplicateId => duplicate_id::EXPLANATION,
            Self::Cycle => cycle::EXPLANATION,
            Self::BadNesting => bad_nesting::EXPLANATION,
            Self::MissingRoot => missing_root::EXPLANATION,
            Self::DanglingChild => dangling_child::EXPLANATION,
            Self::Orphan => orphan::EXPLANATION,
            Self::BadId => bad_id::EXPLANATION,
            Self::SplitReference => split_reference::EXPLANATION,
            Self::PathlessUpdate => pathless_update::EXPLANATION,
            Self::BadPath => bad_path::EXPLANATION,
            Self::BadExpression => bad_expression::EXPLANATION,
            Self::ArrayGap => array_gap::EXPLANATION,
            Self::UnresolvedBinding => unresolved_binding::EXPLANATION,
            Self::BindingType => binding_type::EXPLANATION,
            Self::UnboundPath => unbound_path::EXPLANATION,
            Self::UnsafeUrl => unsafe_url::EXPLANATION,
            Self::UnsafeKey => unsafe_key::EXPLANATION,
            Self::UnsafePattern => unsafe_pattern::EXPLANATION,
            Self::HandlerProperty => handler_property::EXPLANATION,
            Self::ProviderError => provider::PROVIDER_ERROR,
            Self::Refusal => provider::REFUSAL,
            Self::OpenObject => contract::OPEN_OBJECT,
            Self::UnbindableValue => contract::UNBINDABLE_VALUE,
            Self::DeepNesting => contract::DEEP_NESTING,
            Self::NoAccessibleName => contract::NO_ACCESSIBLE_NAME,
            Self::MissingDescription => contract::MISSING_DESCRIPTION,
            Self::RawStyle => contract::RAW_STYLE,
            Self::UntypedArray => contract::UNTYPED_ARRAY,
            Self::PlainChild => contract::PLAIN_CHILD,
            Self::OverlappingUnion => contract::OVERLAPPING_UNION,
            Self::ImpossibleSchema => contract::IMPOSSIBLE_SCHEMA,
            Self::NoFailureBranch => contract::NO_FAILURE_BRANCH,
            Self::StalePack => contract::STALE_PACK,
            Self::UnshownComponent => contract::UNSHOWN_COMPONENT,
        }
    }
}
