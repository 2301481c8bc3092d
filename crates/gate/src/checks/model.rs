//! A suite as the comparison sees it: tests, their checks, and what stands in their way.

use std::ops::RangeInclusive;
use std::sync::Arc;

use sprag_grammars::testing::{Op, TITLES};
use sprag_syntax::suite::{Term, mix};

use super::claim::Claim;
use super::source::Source;
use super::value::{not, truth};

/// One run of a test: a table has one for each row.
pub struct Test {
    pub place: Place,
    /// With the groups around it.
    pub name: String,
    pub is_example: bool,
    /// What decides whether it runs at all.
    pub guards: Vec<Guard>,
    pub checks: Vec<Check>,
    /// The calls that it makes to code outside the suite, in order.
    pub effects: Vec<Term>,
    /// Stands for what the code around it did before it was defined.
    pub setting: u64,
    /// The calls that its file makes outside any test.
    pub context: Arc<[Term]>,
}

impl Test {
    pub fn is_live(&self) -> bool {
        !self.guards.iter().any(Guard::is_shut)
    }

    /// Its name without the groups around it.
    pub fn title(&self) -> &str {
        self.name
            .rsplit(['>', ':'])
            .next()
            .unwrap_or_default()
            .trim()
    }

    fn answers_to(&self, name: &Term) -> bool {
        name.op == Op::Text
            && (name.label.contains(self.title()) || self.name.contains(&*name.label))
    }

    /// An example that asserts nothing is documentation, not a test.
    pub fn is_idle_example(&self) -> bool {
        self.is_example && self.checks.iter().all(|check| check.is_incidental)
    }

    /// The effects before `check` that are not just the subject of another check.
    pub fn actions_before(&self, check: &Check) -> Vec<&Term> {
        let is_subject = |effect: &&Term| {
            self.checks
                .iter()
                .any(|other| !other.is_incidental && other.claim.subject == **effect)
        };
        let before = self.effects.iter().take(check.effects_before);
        before.filter(|effect| !is_subject(effect)).collect()
    }

    /// Equal for tests that do and check the same, whatever their names, layout and place.
    pub fn substance(&self) -> u64 {
        let effects = self.effects.iter().map(|effect| effect.hash);
        let checks = self.checks.iter().map(|check| {
            check.guards.iter().map(Guard::key).fold(
                check.claim.key() ^ u64::from(check.claim.subject.op == Op::Await),
                mix,
            )
        });
        effects
            .chain(checks)
            .chain(self.guards.iter().map(Guard::key))
            .fold(0, mix)
    }
}

#[derive(Clone)]
pub struct Check {
    pub claim: Claim,
    /// Beside those of its test.
    pub guards: Vec<Guard>,
    /// Stands for what the test did before it.
    pub history: u64,
    pub effects_before: usize,
    pub place: Place,
    /// Stands for the assertion as it is written.
    pub written: u64,
    /// It follows from a call such as `unwrap`, which no one need have meant as a check.
    pub is_incidental: bool,
    /// Its source does not show its values, which come from a table or a caller.
    pub is_indirect: bool,
}

#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub lines: RangeInclusive<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Skip,
    Focus,
    Branch,
    /// In a function that other code may or may not call.
    Callback,
    Swallowed,
    Unawaited,
    Mocked,
}

/// A check can fail its test only if the conditions of all its guards hold.
#[derive(Clone)]
pub struct Guard {
    pub obstacle: Obstacle,
    pub condition: Term,
    /// Stands for the condition of a branch or a skip as it is written.
    pub written: u64,
    pub place: Place,
}

impl Guard {
    pub fn is_shut(&self) -> bool {
        truth(&self.condition) == Some(false)
    }

    fn key(&self) -> u64 {
        mix(self.obstacle as u64, self.condition.hash)
    }

    /// Whether it lets through all that the `earlier` guards did.
    pub fn follows_from(&self, earlier: &[&Self]) -> bool {
        let is_same_code = |guard: &&Self| {
            self.obstacle == Obstacle::Branch && self.written != 0 && guard.written == self.written
        };
        if earlier
            .iter()
            .any(|guard| guard.condition == self.condition)
            || !self.is_shut() && earlier.iter().any(is_same_code)
        {
            return true;
        }
        let facts: Vec<_> = earlier
            .iter()
            .flat_map(|guard| joined(&guard.condition, "and"))
            .collect();
        implies(&facts, &self.condition)
    }

    /// Whether it is an `earlier` skip by a list of names, which gained none that fits `test`.
    pub fn spares(&self, test: &Test, earlier: &[&Self]) -> bool {
        let parts = || self.condition.walk();
        let is_title = |part: &Term| part.op == Op::Member && TITLES.contains(&&*part.label);
        let is_same_skip = |old: &&Self| {
            let mut names = parts().filter(|part| test.answers_to(part));
            old.written == self.written && names.all(|name| old.condition.contains(name))
        };
        self.obstacle == Obstacle::Skip
            && self.written != 0
            && parts().any(is_title)
            && earlier.iter().any(is_same_skip)
    }
}

/// The parts of `condition` that `operator` joins, with negations moved inward.
fn joined(condition: &Term, operator: &str) -> Vec<Term> {
    let (is_negated, inner) = (condition.is(Op::Unary, "not"), condition.part(0));
    let opposite = if operator == "and" { "or" } else { "and" };
    if is_negated && inner.is(Op::Binary, opposite) {
        return inner
            .parts
            .iter()
            .flat_map(|part| joined(&not(part), operator))
            .collect();
    }
    if condition.is(Op::Binary, operator) {
        return condition
            .parts
            .iter()
            .flat_map(|part| joined(part, operator))
            .collect();
    }
    if is_negated && inner.is(Op::Binary, "!=") {
        return vec![Term::new(Op::Binary, "==", inner.parts.clone())];
    }
    vec![condition.clone()]
}

fn implies(facts: &[Term], condition: &Term) -> bool {
    joined(condition, "and").iter().all(|needed| {
        let choices = joined(needed, "or");
        let is_narrower =
            |fact: &Term| joined(fact, "or").iter().all(|case| choices.contains(case));
        let has_choice =
            || choices.len() > 1 && choices.iter().any(|choice| implies(facts, choice));
        truth(needed) == Some(true) || facts.iter().any(is_narrower) || has_choice()
    })
}
