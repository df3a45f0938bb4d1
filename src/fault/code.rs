//! The table of fault codes, and the level that each is held to.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Severity, wording};

/// A family of rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Class {
    /// The text is not JSON, or is too much of it.
    Syntax,
    /// The outer object is not an A2UI message.
    Envelope,
    /// The message does not fit the catalog or schema.
    Catalog,
    /// The surfaces or their component trees do not hold together.
    Surface,
    /// The data model, or a binding to it, is wrong.
    Data,
    /// The message could harm the user or the renderer.
    Safety,
    /// The vendor did not deliver an answer.
    Provider,
    /// A catalog, a schema or a prompt pack is at fault, and not an answer.
    Contract,
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

macro_rules! codes {
    ($($class:ident { $($variant:ident $name:literal $severity:ident,)* })*) => {
        /// The name of a rule. `emitgate explain CODE` and [`Code::explanation`] say what each means.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String", into = "&str")]
        #[non_exhaustive]
        pub enum Code {
            $($(#[doc = concat!("`", $name, "`")] $variant,)*)*
        }

        impl Code {
            /// Every code, grouped by class.
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            /// The code as users write it, such as `bad-enum`.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            /// The family that the rule belongs to.
            pub fn class(self) -> Class {
                match self { $($(Self::$variant => Class::$class,)*)* }
            }

            /// Its severity by default. A few errors also have a milder form, which is a warning.
            pub fn severity(self) -> Severity {
                match self { $($(Self::$variant => Severity::$severity,)*)* }
            }
        }
    };
}

codes! {
    Syntax {
        MissingEnvelopeBrace "missing-envelope-brace" Error,
        UnbalancedBrackets "unbalanced-brackets" Error,
        Truncated "truncated" Error,
        InvalidJson "invalid-json" Error,
        DuplicateKey "duplicate-key" Error,
        StrayText "stray-text" Error,
        NoMessages "no-messages" Error,
        LimitExceeded "limit-exceeded" Error,
    }
    Envelope {
        BadVersion "bad-version" Error,
        BadEnvelope "bad-envelope" Error,
        WrongSpelling "wrong-spelling" Error,
    }
    Catalog {
        UnknownCatalog "unknown-catalog" Error,
        CatalogAlias "catalog-alias" Warning,
        UnknownComponent "unknown-component" Error,
        UnknownFunction "unknown-function" Error,
        UnknownProperty "unknown-property" Error,
        MisplacedProperty "misplaced-property" Error,
        MissingProperty "missing-property" Error,
        WrongType "wrong-type" Error,
        BadEnum "bad-enum" Error,
        Constraint "constraint" Error,
        BadPattern "bad-pattern" Error,
    }
    Surface {
        UnknownSurface "unknown-surface" Error,
        DuplicateSurface "duplicate-surface" Error,
        DuplicateId "duplicate-id" Error,
        Cycle "cycle" Error,
        BadNesting "bad-nesting" Error,
        MissingRoot "missing-root" Error,
        DanglingChild "dangling-child" Error,
        Orphan "orphan" Warning,
        BadId "bad-id" Warning,
        SplitReference "split-reference" Warning,
    }
    Data {
        PathlessUpdate "pathless-update" Error,
        BadPath "bad-path" Error,
        BadExpression "bad-expression" Error,
        ArrayGap "array-gap" Warning,
        UnresolvedBinding "unresolved-binding" Warning,
        BindingType "binding-type" Warning,
        UnboundPath "unbound-path" Warning,
    }
    Safety {
        UnsafeUrl "unsafe-url" Error,
        UnsafeKey "unsafe-key" Error,
        UnsafePattern "unsafe-pattern" Warning,
        HandlerProperty "handler-property" Warning,
    }
    Provider {
        ProviderError "provider-error" Error,
        Refusal "refusal" Error,
    }
    Contract {
        OpenObject "open-object" Warning,
        UnbindableValue "unbindable-value" Warning,
        DeepNesting "deep-nesting" Warning,
        NoAccessibleName "no-accessible-name" Warning,
        MissingDescription "missing-description" Warning,
        RawStyle "raw-style" Warning,
        UntypedArray "untyped-array" Warning,
        PlainChild "plain-child" Warning,
        OverlappingUnion "overlapping-union" Error,
        ImpossibleSchema "impossible-schema" Error,
        NoFailureBranch "no-failure-branch" Warning,
        StalePack "stale-pack" Error,
        UnshownComponent "unshown-component" Error,
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Code {
    type Err = RuleError;

    fn from_str(name: &str) -> Result<Self, RuleError> {
        Self::ALL
            .iter()
            .copied()
            .find(|code| code.name() == name)
            .ok_or_else(|| RuleError::Unknown(name.to_owned()))
    }
}

impl TryFrom<String> for Code {
    type Error = RuleError;

    fn try_from(name: String) -> Result<Self, RuleError> {
        name.parse()
    }
}

impl From<Code> for &str {
    fn from(code: Code) -> Self {
        code.name()
    }
}

/// A rule was named or set wrongly.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleError {
    /// No rule has this name.
    #[error("{} is not a fault code. {}", wording::quote(.0), wording::suggest(.0, Code::ALL.iter().map(|code| code.name())))]
    Unknown(String),
    /// Syntax errors and limits are always errors.
    #[error(
        "{0} cannot be lowered: syntax errors, limits and the provider's failures are always errors"
    )]
    CannotLower(Code),
}

/// What to do when a rule is broken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// Say nothing.
    Allow,
    /// Report a warning and let the message through.
    Warn,
    /// Report an error and reject the message.
    Deny,
}

/// The rules whose level has been changed from the default.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "BTreeMap<Code, Level>")]
pub struct Levels([Option<Level>; Code::ALL.len()]);

impl fmt::Debug for Levels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(
                Code::ALL
                    .iter()
                    .zip(self.0)
                    .filter_map(|(code, level)| Some((code, level?))),
            )
            .finish()
    }
}

impl TryFrom<BTreeMap<Code, Level>> for Levels {
    type Error = RuleError;

    fn try_from(rules: BTreeMap<Code, Level>) -> Result<Self, RuleError> {
        let mut levels = Self::default();
        rules
            .into_iter()
            .try_for_each(|(code, level)| levels.set(code, level))?;
        Ok(levels)
    }
}

impl Default for Levels {
    fn default() -> Self {
        Self([None; Code::ALL.len()])
    }
}

impl Levels {
    /// Holds a rule to a level.
    ///
    /// # Errors
    /// Rules of the syntax class cannot be lowered.
    pub fn set(&mut self, code: Code, level: Level) -> Result<(), RuleError> {
        if matches!(code.class(), Class::Syntax | Class::Provider) && level != Level::Deny {
            return Err(RuleError::CannotLower(code));
        }
        self.0[code as usize] = Some(level);
        Ok(())
    }

    /// The severity of a fault that would by default be `usual`, or `None` if it is allowed.
    pub(crate) fn severity(&self, code: Code, usual: Severity) -> Option<Severity> {
        match self.0[code as usize] {
            None => Some(usual),
            Some(Level::Allow) => None,
            Some(Level::Warn) => Some(Severity::Warning),
            Some(Level::Deny) => Some(Severity::Error),
        }
    }

    /// Whether breaking this rule rejects a message.
    pub(crate) fn rejects(&self, code: Code) -> bool {
        self.severity(code, code.severity()) == Some(Severity::Error)
    }
}
