//! Collects what the rules find in one message, at the levels that the user has set.

use crate::{
    fault::{Code, Levels, Severity, wording::Words},
    json::Index,
};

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
    most: usize,
    /// Those that the gate has not yet taken.
    pub fresh: Vec<Finding>,
    listed: Vec<(Code, Index)>,
    /// How many of `listed` may be found again, because the matcher went back.
    replayed: usize,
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

impl Findings {
    pub fn new(levels: Levels, most: u32) -> Self {
        let (fresh, listed) = (Vec::new(), Vec::new());
        Self {
            levels,
            most: most as usize,
            fresh,
            listed,
            replayed: 0,
            horizon: 0,
            errors: 0,
            unlisted: None,
        }
    }

    #[inline]
    pub fn reset(&mut self) {
        self.listed.clear();
        (self.replayed, self.horizon, self.errors, self.unlisted) = (0, 0, 0, None);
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
        (self.errors, self.unlisted) = (to.errors, to.unlisted);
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
        let Some(severity) = self.levels.severity(code, usual) else {
            return;
        };
        self.errors += u64::from(severity == Severity::Error);
        if self.listed[..self.replayed].contains(&(code, token)) {
            return;
        }
        if self.has_room() {
            self.listed.push((code, token));
            self.fresh.push(Finding {
                code,
                severity,
                token,
                known: self.horizon.max(token),
                words: words(),
            });
        } else {
            let (count, worst) = self.unlisted.unwrap_or((0, severity));
            self.unlisted = Some((count + 1, worst.max(severity)));
        }
    }
}
