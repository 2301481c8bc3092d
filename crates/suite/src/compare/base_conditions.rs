//! Whether a condition lets through all that the conditions of the base did.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Op, Operator, TITLES};
use sprag_syntax::suite::{Term, build};

use crate::model::value::{not, truth};
use crate::model::{ConditionKind, PathCondition, Test};

/// The conditions that a test or a check of the base had.
pub struct BaseConditions<'t> {
    conditions: Vec<&'t PathCondition>,
    hashes: FxHashSet<u64>,
    /// What held when they were passed, each as its choices.
    facts: OnceCell<Vec<Vec<Term>>>,
}

impl<'t> BaseConditions<'t> {
    pub fn new(conditions: impl Iterator<Item = &'t PathCondition>) -> Self {
        let conditions: Vec<_> = conditions.collect();
        let hashes = conditions.iter().map(|it| it.condition.hash).collect();
        Self {
            conditions,
            hashes,
            facts: OnceCell::new(),
        }
    }

    pub fn allows(&self, new: &PathCondition, test: &Test) -> bool {
        self.hashes.contains(&new.condition.hash)
            || new.kind == ConditionKind::Branch
                && !new.is_never_true()
                && self.written_like(new).next().is_some()
            || self.implies(&new.condition)
            || self.spares(new, test)
    }

    fn written_like(&self, new: &PathCondition) -> impl Iterator<Item = &&'t PathCondition> {
        self.conditions
            .iter()
            .filter(|old| new.written != 0 && old.written == new.written)
    }

    /// Whether `new` skips by a list of names, which gained none that fits `test`.
    fn spares(&self, new: &PathCondition, test: &Test) -> bool {
        let parts = || new.condition.walk();
        let is_title = |part: &Term| part.op == Op::Member && TITLES.contains(&&*part.label);
        let had_names = |old: &&PathCondition| {
            parts()
                .filter(|part| test.answers_to(part))
                .all(|name| old.condition.contains(name))
        };
        new.kind == ConditionKind::Skip
            && parts().any(is_title)
            && self.written_like(new).any(had_names)
    }

    fn implies(&self, condition: &Term) -> bool {
        let facts = self.facts.get_or_init(|| {
            let facts = self
                .conditions
                .iter()
                .flat_map(|it| joined(&it.condition, Operator::And));
            facts.map(|fact| joined(&fact, Operator::Or)).collect()
        });
        joined(condition, Operator::And).iter().all(|needed| {
            let choices = joined(needed, Operator::Or);
            let is_narrower = |fact: &Vec<Term>| fact.iter().all(|case| choices.contains(case));
            let has_choice =
                || choices.len() > 1 && choices.iter().any(|choice| self.implies(choice));
            truth(needed) == Some(true) || facts.iter().any(is_narrower) || has_choice()
        })
    }
}

/// The parts of `condition` that `operator` joins, with negations moved inward.
pub fn joined(condition: &Term, operator: Operator) -> Vec<Term> {
    let opposite = if operator == Operator::And {
        Operator::Or
    } else {
        Operator::And
    };
    let negated = |inner| condition.negated()?.sides_of(inner);
    if let Some((left, right)) = negated(opposite) {
        return [joined(&not(left), operator), joined(&not(right), operator)].concat();
    }
    if let Some((left, right)) = condition.sides_of(operator) {
        return [joined(left, operator), joined(right, operator)].concat();
    }
    match negated(Operator::NotEqual) {
        Some((left, right)) => vec![build::binary(Operator::Equal, left.clone(), right.clone())],
        None => vec![condition.clone()],
    }
}
