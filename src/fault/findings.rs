//! Collects what the rules find in one message, at the levels that the user has set.

use super::{Class, Code, Levels, Severity, wording::Words};

/// The place of a token in its message.
type Index = u32;

/// A fault that has not yet been given its place in the text.
#[derive(Debug, Clone)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub token: Index,
    /// The token that made it certain.
    pub known: Index,
    pub words: Words,
}

#[derive(Debug)]
pub struct Findings {
    pub levels: Levels,
    /// Whether each rule runs at all.
    is_on: [bool; Code::ALL.len()],
    most: usize,
    /// Those that the gate has not yet taken.
    pub fresh: Vec<Finding>,
    listed: Vec<(Code, Index)>,
    /// How many of `listed` may be found again, because the matcher went back.
    replayed: usize,
    /// The token of the newest error.
    last_token: Option<Index>,
    /// The newest token that anything so far has depended on.
    horizon: Index,
    /// Grows with each error, listed or not and new or not, so that any stretch of judging can be asked if it had one.
    pub errors: u64,
    /// How many came after the most that are listed, and the worst of them.
    pub unlisted: Option<(u64, Severity)>,
}

#[derive(Clone, Copy)]
pub struct Checkpoint {
    fresh: usize,
    listed: usize,
    errors: u64,
    unlisted: Option<(u64, Severity)>,
}

impl Code {
    /// Whether its rule is off when each message is judged alone.
    pub(crate) fn needs_state(self) -> bool {
        matches!(self.class(), Class::Surface | Class::Data | Class::Safety)
    }
}

impl Findings {
    /// With `is_stateless`, only the rules on syntax and schema run.
    pub fn new(levels: Levels, most: u32, is_stateless: bool) -> Self {
        let is_on = std::array::from_fn(|at| {
            let code = Code::ALL[at];
            !(levels.allows(code) || (is_stateless && code.needs_state()))
        });
        Self {
            levels,
            is_on,
            most: most as usize,
            fresh: Vec::new(),
            listed: Vec::new(),
            replayed: 0,
            last_token: None,
            horizon: 0,
            errors: 0,
            unlisted: None,
        }
    }

    #[inline]
    pub fn reset(&mut self) {
        self.listed.clear();
        self.replayed = 0;
        self.last_token = None;
        self.horizon = 0;
        self.errors = 0;
        self.unlisted = None;
    }

    #[inline(always)]
    pub fn is_on(&self, code: Code) -> bool {
        self.is_on[code as usize]
    }

    /// Whether an earlier rule has just found an error in this token.
    pub fn has_just_rejected(&self, token: Index) -> bool {
        self.last_token == Some(token)
    }

    /// Nothing found from now on was certain before this token.
    #[inline]
    pub fn reach(&mut self, token: Index) {
        self.horizon = self.horizon.max(token);
    }

    pub fn horizon(&self) -> Index {
        self.horizon
    }

    /// Says that tokens are about to be judged again.
    pub fn replay(&mut self) {
        self.replayed = self.listed.len();
        self.last_token = None;
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            fresh: self.fresh.len(),
            listed: self.listed.len(),
            errors: self.errors,
            unlisted: self.unlisted,
        }
    }

    /// Forgets what has been found since a checkpoint.
    pub fn rewind(&mut self, to: Checkpoint) {
        self.fresh.truncate(to.fresh);
        self.listed.truncate(to.listed);
        self.errors = to.errors;
        self.unlisted = to.unlisted;
    }

    /// Whether another finding would be listed, and so is worth wording.
    pub fn has_room(&self) -> bool {
        self.listed.len() < self.most
    }

    /// Counts a fault that has the same cause as one that is listed.
    pub fn repeat(&mut self, code: Code) {
        self.errors += u64::from(self.levels.rejects(code));
    }

    /// Adds a finding. Its words are only made if it is listed.
    pub fn add(&mut self, code: Code, token: Index, words: impl FnOnce() -> Words) {
        self.add_as(code, code.severity(), token, words);
    }

    /// Adds a finding whose severity by default is not its code's.
    #[cold]
    pub fn add_as(
        &mut self,
        code: Code,
        usual: Severity,
        token: Index,
        words: impl FnOnce() -> Words,
    ) {
        if let Some(severity) = self.count(code, usual, token) {
            self.list(code, severity, token, words());
        }
    }

    /// Counts a finding, and gives its severity if it is to be listed. It is apart from [`Self::add_as`], of which each
    /// caller has a copy.
    #[inline(never)]
    fn count(&mut self, code: Code, usual: Severity, token: Index) -> Option<Severity> {
        let severity = self.levels.severity(code, usual)?;
        self.errors += u64::from(severity == Severity::Error);
        self.last_token = (severity == Severity::Error).then_some(token);
        if self.listed[..self.replayed].contains(&(code, token)) {
            return None;
        }
        if self.has_room() {
            return Some(severity);
        }
        let (count, worst) = self.unlisted.unwrap_or((0, severity));
        self.unlisted = Some((count + 1, worst.max(severity)));
        None
    }

    #[inline(never)]
    fn list(&mut self, code: Code, severity: Severity, token: Index, words: Words) {
        self.listed.push((code, token));
        self.fresh.push(Finding {
            code,
            severity,
            token,
            known: self.horizon.max(token),
            words,
        });
    }
}
