//! The state of the test that is running.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use super::Position;
use super::effects::Effects;
use super::effort::Effort;
use super::framework::mock::Mock;
use super::given::Given;
use super::scope::{ScopeId, Write};
use crate::model::{Check, ConditionKind, PathCondition, Place};

/// How far a jump goes, from nearest to farthest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Extent {
    Iteration,
    /// The nearest loop, or the nearest `switch` where a `break` ends one.
    Break,
    Loop,
    Function,
    Test,
    /// The test fails, so no later check is missed.
    Failure,
}

#[derive(Clone, Default)]
pub struct Trace {
    /// The constructs around the present statement.
    pub conditions: Vec<PathCondition>,
    /// What the variables held that were set under those.
    pub overwritten: Vec<Write>,
    /// The jumps that may have been taken, each a condition until its extent ends.
    pub exits: Vec<(Extent, PathCondition)>,
    /// The jump that is being taken.
    pub jump: Option<Extent>,
    /// Where a framework's call made that jump a failure.
    pub failed_at: Option<Place>,
    pub returned: Vec<Term>,
    /// How many conditions stood when the present function was entered.
    pub conditions_outside: usize,
    /// The expression whose value the present statement drops.
    pub dropped: Term,
    /// The functions that are running.
    pub stack: Vec<Term>,
    pub effort: Effort,
    pub checks: Vec<Check>,
    pub effects: Effects,
    pub mocks: Vec<Mock>,
    pub given: Given,
    /// Where the test's class, or else its file, defines names.
    pub home: ScopeId,
    pub counts_assertions: bool,
    /// How often the test has said that it is done.
    pub endings: u32,
    /// The `with` statement whose body is to run at the next `yield`.
    pub waiting: Option<(Term, Position)>,
}

impl Trace {
    pub fn all_conditions(&self) -> Vec<PathCondition> {
        let exits = self.exits.iter().map(|(_, exit)| exit);
        self.conditions.iter().chain(exits).cloned().collect()
    }

    pub fn is_under(&self, kind: ConditionKind) -> bool {
        self.conditions.iter().any(|it| it.kind == kind)
    }

    /// Ends the jumps up to `extent`, of those since there were `exits`, and gives their conditions.
    pub fn land(&mut self, extent: Extent, exits: usize) -> Vec<PathCondition> {
        self.jump.take_if(|jump| *jump <= extent);
        let ended = self
            .exits
            .extract_if(exits.min(self.exits.len()).., |(reached, _)| {
                *reached <= extent
            });
        ended.map(|(_, exit)| exit).collect()
    }

    /// What an expected error comes from: the last call, unless the test then fails by itself.
    pub fn throwing_call(&mut self) -> Term {
        let last = self.effects.last.clone();
        match self.take_failure() {
            true => Term::new(Op::Other, "failing by itself after", vec![last]),
            false => last,
        }
    }

    /// Ends a failure, and says whether there was one.
    pub fn take_failure(&mut self) -> bool {
        self.jump.take_if(|jump| *jump == Extent::Failure).is_some()
    }

    pub fn is_running(&self, function: &Term) -> bool {
        self.stack.iter().any(|code| code.is_identical(function))
    }

    /// Notes a jump that may have been taken.
    pub fn may_exit(&mut self, extent: Extent, exit: PathCondition) {
        let is_same = |(reached, known): &(Extent, PathCondition)| {
            *reached == extent
                && (known.condition == exit.condition
                    || exit.written != 0 && known.written == exit.written)
        };
        if !self.exits.iter().any(is_same) {
            self.exits.push((extent, exit));
        }
    }
}
