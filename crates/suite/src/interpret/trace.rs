//! The state of the test that is running.

use rustc_hash::FxHashMap;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::{Term, mix};

use super::Position;
use super::mock::Mock;
use super::scope::ScopeId;
use crate::model::claim::Claim;
use crate::model::{Check, ConditionKind, PathCondition};

/// Bounds the work on one test. Past half of it, loops are no longer spelled out.
const MAX_STEPS: u32 = 400_000;
const MAX_DEPTH: u32 = 200;

/// How far a jump goes, from nearest to farthest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Extent {
    Iteration,
    Loop,
    Function,
    Test,
    /// The test fails, so no later check is missed.
    Failure,
}

#[derive(Default)]
pub struct Trace {
    /// The constructs around the present statement.
    pub conditions: Vec<PathCondition>,
    /// The jumps that may have been taken, each a guard until its extent ends.
    pub exits: Vec<(Extent, PathCondition)>,
    /// The jump that is being taken.
    pub jump: Option<Extent>,
    pub returned: Vec<Term>,
    /// The expression whose value the present statement drops.
    pub dropped: Term,
    /// The functions that are running.
    pub stack: Vec<Term>,
    pub effort: Effort,
    pub checks: Vec<Check>,
    pub effects: Vec<Term>,
    pub history: u64,
    /// Calls that may be no more than the subject of the next check.
    pub queries: Vec<Term>,
    pub mocks: Vec<Mock>,
    /// The values of the row, the fixtures and the fields of `self`.
    pub given: FxHashMap<String, Term>,
    /// Where the test's class, or else its file, defines names.
    pub home: ScopeId,
    pub counts_assertions: bool,
    /// How often the test has said that it is done.
    pub endings: u32,
    /// The `with` statement whose body is to run at the next `yield`.
    pub waiting: Option<(Term, Position)>,
}

/// How much work the test has taken, and how deep it is now.
#[derive(Default)]
pub struct Effort {
    pub steps: u32,
    pub depth: u32,
    pub loops: u32,
    /// How many more times the present statement runs because of the ranges around it.
    pub repeats: usize,
}

impl Effort {
    pub fn is_spent(&self) -> bool {
        self.steps > MAX_STEPS || self.depth > MAX_DEPTH
    }

    pub fn can_unroll(&self) -> bool {
        self.steps < MAX_STEPS / 2
    }
}

impl Trace {
    pub fn active_guards(&self) -> Vec<PathCondition> {
        let exits = self.exits.iter().map(|(_, guard)| guard);
        self.conditions.iter().chain(exits).cloned().collect()
    }

    pub fn is_under(&self, kind: ConditionKind) -> bool {
        self.conditions.iter().any(|guard| guard.kind == kind)
    }

    /// Ends the jumps up to `extent`, of those since there were `exits`, and gives their guards.
    pub fn land(&mut self, extent: Extent, exits: usize) -> Vec<PathCondition> {
        self.jump.take_if(|jump| *jump <= extent);
        let ended = self
            .exits
            .extract_if(exits.min(self.exits.len()).., |(impact, _)| {
                *impact <= extent
            });
        ended.map(|(_, guard)| guard).collect()
    }

    /// What an expected error comes from: the last call, unless the test then fails by itself.
    pub fn throwing_call(&mut self) -> Term {
        let last = self.effects.last().cloned().unwrap_or_default();
        match self.jump.take_if(|jump| *jump == Extent::Failure) {
            Some(_) => Term::new(Op::Other, "failing by itself after", vec![last]),
            None => last,
        }
    }

    /// Notes a jump that may have been taken.
    pub fn may_exit(&mut self, extent: Extent, guard: PathCondition) {
        let is_same = |(impact, known): &(Extent, PathCondition)| {
            *impact == extent
                && (known.condition == guard.condition
                    || guard.written != 0 && known.written == guard.written)
        };
        if !self.exits.iter().any(is_same) {
            self.exits.push((extent, guard));
        }
    }

    pub fn record(&mut self, effect: &Term, is_dropped: bool) {
        let arguments = effect.parts.get(1..).unwrap_or_default();
        let is_query =
            effect.part(0).op == Op::Symbol && arguments.iter().all(|argument| argument.is_data);
        if is_query && !is_dropped {
            self.queries.push(effect.clone());
        } else {
            self.history = mix(self.history, effect.hash);
        }
        self.effects.push(effect.clone());
    }

    /// What happened before `claim`, other than working out its own sides.
    pub fn history_before(&mut self, claim: Option<&Claim>) -> u64 {
        let is_side = |query: &Term| {
            claim.is_some_and(|claim| {
                claim.subject.contains(query) || claim.expected.contains(query)
            })
        };
        let others = self.queries.drain(..).filter(|query| !is_side(query));
        self.history = others.map(|query| query.hash).fold(self.history, mix);
        self.history
    }
}
