//! A condition inside a subject, as in `items.some((it) => it.name === "a")`.
//!
//! It asks a part of the check's question, so each of its clauses has to stay.

use sprag_grammars::testing::{Builtin, Operator};
use sprag_syntax::suite::Term;

use super::base_conditions::joined;
use super::strength::{Weight, relate};
use super::subject_diff::{Difference, SubjectChange, SubjectDiff, Zone};
use crate::impact::words::WordChange;
use crate::model::claim::{claims, is_condition};

/// How `old` differs from `new`. `None` unless it is a condition that changed in form.
pub fn compare(diff: &SubjectDiff, old: &Term, new: &Term, zone: Zone) -> Option<Difference> {
    let [old, new] = [old, new].map(|it| it.operand_of(Builtin::Function).unwrap_or(it));
    if !is_condition(old) || !matches!(zone, Zone::Result | Zone::Input) {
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
    all.is_narrower |= gained.next().is_some();
    Some(all)
}

fn clause(diff: &SubjectDiff, old: &Term, new: &Term, zone: Zone) -> Difference {
    if !is_condition(old) && new.exists() && !new.is_data {
        return diff.compare(old, new, zone);
    }
    if new.is(old.op, &old.label) && new.parts.len() == old.parts.len() {
        return diff.zipped(&old.parts, &new.parts, zone);
    }
    let is_narrower = implies(new, old);
    let change = match is_narrower {
        true => SubjectChange::Harmless,
        false if diff.0.explains_subject(&WordChange::of_terms(old, new)) => SubjectChange::Follows,
        false => SubjectChange::OtherSubject,
    };
    Difference {
        is_narrower,
        is_in_condition: true,
        ..Difference::new(change, old, new)
    }
}

fn implies(narrow: &Term, wide: &Term) -> bool {
    let [before, after] = [wide, narrow].map(|it| claims(it, true, false));
    joined(wide, Operator::Or).contains(narrow)
        || matches!((&before[..], &after[..]), ([old], [new]) if relate(old, new) == Some(Weight::Covers))
}
