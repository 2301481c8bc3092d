//! A condition inside a subject, as in `items.some((it) => it.name === "a")`.
//!
//! It asks a part of the check's question, so each of its clauses has to stay.

use sprag_grammars::testing::{Builtin, Op, Operator};
use sprag_syntax::suite::Term;

use super::base_conditions::joined;
use super::strength::{Weight, weigh};
use super::subject_diff::{Difference, SubjectChange, SubjectDiff, Zone};
use crate::impact::words::WordChange;
use crate::model::claim::{Claim, Relation, claims, is_condition};

/// How `old` differs from `new`. `None` unless it is a condition that changed in form.
pub fn compare(diff: &SubjectDiff, old: &Term, new: &Term, zone: Zone) -> Option<Difference> {
    let [old, new] = [old, new].map(|it| it.operand_of(Builtin::Function).unwrap_or(it));
    // A query that is handed to the code is an input, though it reads like a condition.
    let is_item = |it: &Term| matches!(it.builtin(), Some(Builtin::Each | Builtin::Parameter));
    let is_asked = || {
        zone == Zone::Result || zone == Zone::Input && old.walk().of_kind(Op::Builtin).any(is_item)
    };
    if !is_condition(old) || !is_asked() {
        return None;
    }
    let [before, after] = [old, new].map(|it| joined(it, Operator::And));
    let lost = before.iter().filter(|it| !after.contains(it));
    let mut gained = after.iter().filter(|it| !before.contains(it));
    let mut all = Difference::default();
    for old in lost {
        let new = gained.next().unwrap_or(Term::nothing());
        all = all.or_worse(clause(diff, old, new, zone));
    }
    if let Some(new) = gained.next() {
        all = all.or_worse(weighed(diff, Weight::Covers, Term::nothing(), new));
    }
    Some(all)
}

fn clause(diff: &SubjectDiff, old: &Term, new: &Term, zone: Zone) -> Difference {
    if !is_condition(old) && !new.is_data {
        diff.compare(old, new, zone)
    } else if let Some(difference) = as_claims(diff, old, new, zone) {
        difference
    } else if joined(old, Operator::Or).contains(new) {
        weighed(diff, Weight::Covers, old, new)
    } else if new.is(old.op, &old.label) {
        diff.zipped(&old.parts, &new.parts, zone)
    } else {
        weighed(diff, Weight::Weaker, old, new)
    }
}

/// A comparison with a plain value is weighed as a claim is, so that the value may follow the code.
fn as_claims(diff: &SubjectDiff, old: &Term, new: &Term, zone: Zone) -> Option<Difference> {
    let sides = [old, new].map(|it| claims(it, true, false));
    let [[before], [after]] = sides.each_ref().map(Vec::as_slice) else {
        return None;
    };
    if !before.expected.is_data || before.subject == *old {
        return None;
    }
    let subjects = diff.compare(searched(before), searched(after), zone);
    if before.is(after.relation, after.holds) && before.expected == after.expected {
        return Some(subjects);
    }
    Some(weighed(diff, weigh(before, after), old, new).or_worse(subjects))
}

/// A text is searched alike whether or not it is first made sure to be one.
fn searched(claim: &Claim) -> &Term {
    let inner = claim.subject.operand_of(Builtin::Text);
    inner
        .filter(|_| claim.relation == Relation::Contains)
        .unwrap_or(&claim.subject)
}

fn weighed(diff: &SubjectDiff, weight: Weight, old: &Term, new: &Term) -> Difference {
    let is_explained = || diff.0.reach().explains_all(&WordChange::of_terms(old, new));
    let change = match weight {
        Weight::Covers => SubjectChange::Harmless,
        Weight::Weaker if !is_explained() => SubjectChange::OtherSubject,
        Weight::Changed | Weight::Weaker => SubjectChange::Follows,
    };
    Difference {
        is_narrower: weight == Weight::Covers,
        is_in_condition: true,
        ..Difference::new(change, old, new)
    }
}
