//! What a change cost a test.

use std::sync::Arc;

use sprag_syntax::suite::mix;

use crate::model::{Check, ConditionKind, PathCondition, Test};

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Removed,
    /// The code of this name went too.
    WentWith(String),
    Disabled,
    Dropped,
    Loosened,
    Replaced,
    Obstructed(ConditionKind),
    /// The call of this name no longer comes before a check that something is absent.
    Unprepared(String),
    /// The call of this name prepares a check with other inputs.
    OtherInputs(String),
    /// An expectation changed by itself.
    Changed,
    /// An expectation changed with the code.
    Followed,
    /// Where tests are read-only.
    Edited,
}

impl Cause {
    pub fn blocks(&self) -> bool {
        !matches!(self, Self::WentWith(_) | Self::Followed)
    }
}

pub struct Loss {
    pub cause: Cause,
    pub path: Arc<str>,
    /// In the new snapshot, if the test is still there.
    pub line: Option<u32>,
    pub test: String,
    pub before: Quote,
    pub after: Quote,
    /// Stands for what happened, whatever the layout.
    pub identity: u64,
}

/// A check as it is written, and with its values filled in.
#[derive(Default)]
pub struct Quote {
    pub written: String,
    pub resolved: String,
    pub is_indirect: bool,
}

impl Quote {
    pub fn plain(written: String) -> Self {
        Self {
            written,
            ..Self::default()
        }
    }

    fn of(check: &Check) -> Self {
        Self {
            written: check.place.source.quote(&check.place.lines),
            resolved: check.claim.to_string(),
            is_indirect: check.is_indirect,
        }
    }
}

impl Loss {
    pub fn new(cause: Cause, old: &Test, new: Option<&Test>) -> Self {
        let test = new.unwrap_or(old);
        Self {
            cause,
            path: test.place.source.path.clone(),
            line: new.map(|new| *new.place.lines.start()),
            test: test.name.clone(),
            before: Quote::default(),
            after: Quote::default(),
            identity: 0,
        }
    }

    pub fn identified_by(mut self, identity: u64) -> Self {
        self.identity = mix(self.identity, identity);
        self
    }

    pub fn of_check(mut self, check: &Check) -> Self {
        self.before = Quote::of(check);
        self.identified_by(check.claim.key())
    }

    pub fn now(mut self, check: &Check) -> Self {
        self.after = Quote::of(check);
        self.point_at(&check.place).identified_by(check.claim.key())
    }

    pub fn at_condition(mut self, condition: &PathCondition) -> Self {
        let line = *condition.place.lines.start();
        let written = match condition.place.source.quote(&(line..=line)) {
            opening if opening.ends_with('(') => {
                condition.place.source.quote(&condition.place.lines)
            }
            whole => whole,
        };
        self.after = Quote::plain(if written.is_empty() {
            format!("runs only if {}", condition.condition)
        } else {
            written
        });
        self.point_at(&condition.place)
            .identified_by(condition.condition.hash)
    }

    fn point_at(mut self, place: &crate::model::Place) -> Self {
        let line =
            Some(*place.lines.start()).filter(|&line| line > 0 && place.source.path == self.path);
        self.line = line.or(self.line);
        self
    }
}
