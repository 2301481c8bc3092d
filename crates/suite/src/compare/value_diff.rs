//! What it amounts to that one input stands where a different one stood.

use std::sync::LazyLock;

use regex::Regex;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use super::edit::TestEdit;
use super::stated::{is_named_value, is_stated, keeps_data, literals};
use super::subject_diff::{SubjectChange, Zone, wraps};
use crate::impact::words::{Word, WordChange};
use crate::model::value::is_drawn;

pub fn value_change(test: &TestEdit, old: &Term, new: &Term, zone: Zone) -> SubjectChange {
    if is_respelled(test, old, new) {
        SubjectChange::Harmless
    } else if is_named_value(old) && is_named_value(new) {
        SubjectChange::follows_if(test.names_a_removed_unit(old))
    } else if old.is_data || is_stated(old) && is_stated(new) {
        data(test, old, new)
    } else {
        recomputed(old, new, zone)
    }
}

/// The same module where it now lies, or the same value with or without its name.
fn is_respelled(test: &TestEdit, old: &Term, new: &Term) -> bool {
    test.impact.moves().explain(old, new)
        || is_name_of(test, new, old)
        || is_name_of(test, old, new)
}

/// Whether `name` is a constant of the code that has this `value`.
fn is_name_of(test: &TestEdit, name: &Term, value: &Term) -> bool {
    let path = &test.tests[1].first().place.source.path;
    value.is_data
        && is_named_value(name)
        && test.impact.lookup(path).constants(&name.label) == [value.clone()]
}

fn data(test: &TestEdit, old: &Term, new: &Term) -> SubjectChange {
    let edit = WordChange::of_terms(old, new);
    if is_one_choice(old, new) || is_extended(old, new) && test.asks_about(&edit.entered) {
        return SubjectChange::Harmless;
    }
    SubjectChange::follows_if(
        is_recast(old, new)
            || has_moved_with_limits(test, old, new)
            || explains_input(test, &edit, old, new)
            || test.follows_setup(old, new),
    )
}

/// Whether the two differ only in numbers, bare or in a text, each of which moved with the code.
fn has_moved_with_limits(test: &TestEdit, old: &Term, new: &Term) -> bool {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"-?\d+(\.\d+)?").unwrap());
    let [before, after] = [old, new].map(|it| NUMBER.find_iter(&it.label).map(|it| it.as_str()));
    let has_moved = |(old, new): (&str, &str)| {
        // In the code a sign is an operator, and no part of the number.
        let size = |it: &str| it.trim_start_matches('-').parse().ok();
        let numbers = size(old).zip(size(new));
        old == new || numbers.is_some_and(|(old, new)| test.production().moved_limit(old, new))
    };
    old.op == new.op
        && old.label != new.label
        && NUMBER.split(&old.label).eq(NUMBER.split(&new.label))
        && before.zip(after).all(has_moved)
}

/// An input that only loses words may be dodging a branch that went, so that takes a unit.
fn explains_input(test: &TestEdit, edit: &WordChange, old: &Term, new: &Term) -> bool {
    let is_respelled = Word::of(&old.label) == Word::of(&new.label);
    !edit.entered.is_empty() && test.reach().explains(edit)
        || is_respelled && test.production().gained(&new.label)
        || test.names_a_removed_unit(old)
}

/// A value that the test works out is worked out in another way.
fn recomputed(old: &Term, new: &Term, zone: Zone) -> SubjectChange {
    if zone == Zone::Input && (new.is_data || wraps(new, old) && new.op != Op::If) {
        SubjectChange::Follows
    } else {
        SubjectChange::Harmless
    }
}

/// The same values in another type.
fn is_recast(old: &Term, new: &Term) -> bool {
    let is_filled_in = old.op == Op::Constant && new.is_data && !literals(new).is_empty();
    old.is_data && old.op != new.op && keeps_data(old, new) && !is_drawn(new) && !is_filled_in
}

/// A text is now worked out for each platform, and is what it was on one.
fn is_one_choice(old: &Term, new: &Term) -> bool {
    old.op == Op::Text
        && new
            .as_if()
            .is_some_and(|it| [it.then(), it.otherwise()].contains(&old))
}

/// A text that has all its lines still, and more.
fn is_extended(old: &Term, new: &Term) -> bool {
    let mut lines = new.label.lines();
    old.op == Op::Text
        && new.op == Op::Text
        && old.label.lines().all(|line| lines.any(|it| it == line))
}
