//! Whether a condition lets through all that the conditions of the base did.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Op, Operator, TITLES, UNIX_SYSTEMS};
use sprag_syntax::suite::{Term, build};

use super::edit::TestEdit;
use super::stated::is_named_value;
use crate::impact::words::syllables;
use crate::model::value::{is_type, list, not, truth};
use crate::model::{ConditionKind, PathCondition, Place, Test};

/// In terms. A larger one has to stay as it is.
const LARGEST_CONDITION: u32 = 50_000;

/// Whether the code has the second name in place of the first.
type Renames<'r> = &'r dyn Fn(&str, &str) -> bool;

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
            || joined(&new.condition, Operator::And)
                .iter()
                .all(|it| self.implies(it) || is_settled_by_its_row(it, new))
            || self.spares(new, test)
            || self.has_like(new, &|_, _| false)
    }

    /// Whether `new` is one of them under the names that the code has now, or is written as one
    /// was and asks the same of a call that has followed its signature.
    pub fn became(&self, new: &PathCondition, edit: &TestEdit) -> bool {
        let production = edit.production();
        let is_new_call = |it: &Term| {
            it.as_call()
                .is_some_and(|it| production.signatures().is_new(&it.callee().label))
        };
        let follows = |old: &&PathCondition| {
            old.condition.walk().any(is_new_call)
                && !new.is_never_true()
                && edit
                    .difference_in_branches(&old.condition, &new.condition)
                    .is_explained()
        };
        self.has_like(new, &|old, new| production.renamed(old, new))
            || self.written_like(new).any(follows)
    }

    fn has_like(&self, new: &PathCondition, is_renamed: Renames) -> bool {
        let mut alike = self.conditions.iter().filter(|old| old.kind == new.kind);
        new.condition.size <= LARGEST_CONDITION
            && alike.any(|old| means_the_same(&old.condition, &new.condition, is_renamed))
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
            let is_allowed = |case: &Term| choices.iter().any(|it| it == case || spans(it, case));
            let is_narrower = |fact: &Vec<Term>| fact.iter().all(is_allowed);
            let has_choice =
                || choices.len() > 1 && choices.iter().any(|choice| self.implies(choice));
            truth(needed) == Some(true) || facts.iter().any(is_narrower) || has_choice()
        })
    }
}

/// Whether the build condition `wide` holds on every system that `narrow` names.
fn spans(wide: &Term, narrow: &Term) -> bool {
    let is_unix = |name: &str| UNIX_SYSTEMS.split(' ').any(|it| it == name);
    let is_outside_windows = wide.negated().and_then(system) == Some("windows");
    system(narrow).is_some_and(|name| {
        system(wide) == Some(name)
            || is_unix(name) && (system(wide) == Some("unix") || is_outside_windows)
    })
}

fn system(condition: &Term) -> Option<&str> {
    let name = condition.label.trim_start_matches("target_os=");
    let name = name.trim_start_matches("target_family=");
    (condition.op == Op::Symbol && condition.parts.is_empty()).then_some(name)
}

/// Whether two conditions differ only in renamed code, and in the items of a list that cannot be
/// what is looked for in it.
fn means_the_same(old: &Term, new: &Term, is_renamed: Renames) -> bool {
    let is_named_alike = || {
        old.label == new.label
            || matches!(old.op, Op::Symbol | Op::Member) && is_renamed(&old.label, &new.label)
    };
    let has_same_parts = || {
        let (before, after) = (telling_parts(old), telling_parts(new));
        let mut parts = before.iter().zip(&after);
        before.len() == after.len() && parts.all(|(old, new)| means_the_same(old, new, is_renamed))
    };
    old == new || old.op == new.op && is_named_alike() && has_same_parts()
}

fn telling_parts(term: &Term) -> Vec<Term> {
    let sides = term
        .sides_of(Operator::In)
        .or(term.sides_of(Operator::NotIn));
    let Some((value, items)) = sides.filter(|(_, items)| items.op == Op::List) else {
        return term.parts.to_vec();
    };
    let mut items = items.parts.to_vec();
    items.retain(|item| !is_another(item, value));
    vec![value.clone(), list(items)]
}

/// Both are plain values or members of one enumeration, and differ. `item` may be conditional.
fn is_another(item: &Term, value: &Term) -> bool {
    let conditional = item.as_if().filter(|it| !it.otherwise().exists());
    let item = conditional.map_or(item, |it| it.then());
    item != value && (are_members(item, value) || item.is_data && value.is_data)
}

/// Of one type, or with a first word of their own in common, as `KindFile` and `KindLink` have.
fn are_members(one: &Term, other: &Term) -> bool {
    let are_named_alike = || {
        let [one, other] = [one, other].map(|it| syllables(&it.label));
        one.len().min(other.len()) > 1 && one[0] == other[0]
    };
    is_named_value(one)
        && is_named_value(other)
        && one.owner() == other.owner()
        && (is_type(one.owner()) || are_named_alike())
}

/// `needed` is a part of a branch for other rows of a table, and holds the member that this row
/// gives against one that the branch names.
fn is_settled_by_its_row(needed: &Term, branch: &PathCondition) -> bool {
    let Place { source, lines } = &branch.place;
    let is_given = |it: &Term| !source.quote(lines).contains(&*it.label);
    let holds = |choice: &Term| match as_equality(choice) {
        Some(([one, other], true)) => one == other && are_members(one, other),
        Some((sides @ [one, other], false)) => {
            is_another(one, other) && sides.into_iter().any(is_given)
        }
        None => false,
    };
    branch.kind == ConditionKind::Branch && joined(needed, Operator::Or).iter().any(holds)
}

/// The sides of `condition`, and whether it wants them equal.
fn as_equality(condition: &Term) -> Option<([&Term; 2], bool)> {
    let comparison = condition.negated().unwrap_or(condition).as_binary()?;
    let is_equality = match comparison.operator()? {
        Operator::Equal | Operator::Fits => true,
        Operator::NotEqual => false,
        _ => return None,
    };
    let sides = [comparison.left(), comparison.right()];
    Some((sides, is_equality == condition.negated().is_none()))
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
    if let Some((left, right)) = condition.sides_of(Operator::OrIfAbsent)
        && truth(right) == Some(false)
    {
        return joined(left, operator);
    }
    let plain = as_equality(condition).filter(|_| condition.negated().is_some());
    vec![match plain {
        Some(([left, right], true)) => build::binary(Operator::Equal, left.clone(), right.clone()),
        Some(([left, right], false)) => {
            build::binary(Operator::NotEqual, left.clone(), right.clone())
        }
        None => condition.clone(),
    }]
}
