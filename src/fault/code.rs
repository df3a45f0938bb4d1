//! Fault codes, and the level that each is held to.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Severity, with_rule_table, wording};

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
    (
        []
        $($class:ident { $($variant:ident $name:literal $severity:ident in $file:ident,)* })*
        ;
        $($lint:ident $lint_name:literal $lint_severity:ident as $explanation:ident,)*
    ) => {
        codes! {
            $($class { $($variant $name $severity,)* })*
            Contract { $($lint $lint_name $lint_severity,)* }
        }
    };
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

with_rule_table!(codes);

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
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
        self.changed().fmt(f)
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
    /// The rules that have been given a level.
    pub(crate) fn changed(&self) -> BTreeMap<Code, Level> {
        let levels = Code::ALL.iter().zip(self.0);
        levels
            .filter_map(|(&code, level)| Some((code, level?)))
            .collect()
    }

    /// Allows all that can be allowed.
    pub(crate) fn lenient() -> Self {
        let mut levels = Self::default();
        for &code in Code::ALL {
            _ = levels.set(code, Level::Allow);
        }
        levels
    }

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

    pub(crate) fn allows(&self, code: Code) -> bool {
        self.0[code as usize] == Some(Level::Allow)
    }

    /// Whether breaking this rule rejects a message.
    pub(crate) fn rejects(&self, code: Code) -> bool {
        self.severity(code, code.severity()) == Some(Severity::Error)
    }
}
