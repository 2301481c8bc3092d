//! Whether a guard lets through all that the guards of the base did.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Op, TITLES};
use sprag_syntax::suite::Term;

use crate::model::value::{not, truth};
use crate::model::{ConditionKind, PathCondition, Test};

/// The guards that a test or a check of the base had.
pub struct BaseConditions<'t> {
    conditions: Vec<&'t PathCondition>,
    hashes: FxHashSet<u64>,
    /// What held when they were passed, each as its choices.
    facts: OnceCell<Vec<Vec<Term>>>,
}

impl<'t> BaseConditions<'t> {
    pub fn new(conditions: impl Iterator<Item = &'t PathCondition>) -> Self {
        let conditions: Vec<_> = conditions.collect();
        let hashes = conditions
            .iter()
            .map(|guard| guard.condition.hash)
            .collect();
        Self {
            conditions,
            hashes,
            facts: OnceCell::new(),
        }
    }

    pub fn allows(&self, guard: &PathCondition, test: &Test) -> bool {
        self.hashes.contains(&guard.condition.hash)
            || guard.kind == ConditionKind::Branch
                && !guard.is_never_true()
                && self.written_like(guard).next().is_some()
            || self.implies(&guard.condition)
            || self.spares(guard, test)
    }

    fn written_like(&self, guard: &PathCondition) -> impl Iterator<Item = &&'t PathCondition> {
        self.conditions
            .iter()
            .filter(|old| guard.written != 0 && old.written == guard.written)
    }

    /// Whether `guard` skips by a list of names, which gained none that fits `test`.
    fn spares(&self, guard: &PathCondition, test: &Test) -> bool {
        let parts = || guard.condition.walk();
        let is_title = |part: &Term| part.op == Op::Member && TITLES.contains(&&*part.label);
        let had_names = |old: &&PathCondition| {
            parts()
                .filter(|part| test.answers_to(part))
                .all(|name| old.condition.contains(name))
        };
        guard.kind == ConditionKind::Skip
            && parts().any(is_title)
            && self.written_like(guard).any(had_names)
    }

    fn implies(&self, condition: &Term) -> bool {
        let facts = self.facts.get_or_init(|| {
            let facts = self
                .conditions
                .iter()
                .flat_map(|guard| joined(&guard.condition, "and"));
            facts.map(|fact| joined(&fact, "or")).collect()
        });
        joined(condition, "and").iter().all(|needed| {
            let choices = joined(needed, "or");
            let is_narrower = |fact: &Vec<Term>| fact.iter().all(|case| choices.contains(case));
            let has_choice =
                || choices.len() > 1 && choices.iter().any(|choice| self.implies(choice));
            truth(needed) == Some(true) || facts.iter().any(is_narrower) || has_choice()
        })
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
