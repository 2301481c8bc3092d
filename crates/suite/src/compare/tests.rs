//! Claims, their strength and their matching, read from a few lines of Python.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_graph::Side;
use sprag_snapshot::MemorySnapshot;

use super::loss::Cause;
use super::strength::{Weight, relate};
use crate::model::claim::{Claim, Relation};
use crate::model::source::SourceCache;
use crate::{Change, interpret};

const PATH: &str = "test_till.py";

/// Each of the `tests` is a body, with `; ` between its statements.
fn files(tests: &[&str]) -> MemorySnapshot {
    let numbered = tests.iter().enumerate();
    let tests = numbered
        .map(|(at, body)| format!("def test_{at}():\n    {}\n", body.replace("; ", "\n    ")));
    let text = format!(
        "import pytest\nfrom till import fee\n{}",
        String::from_iter(tests)
    );
    MemorySnapshot::new([(PATH, text)])
}

fn claims(condition: &str) -> Vec<Claim> {
    let files = files(&[&format!("assert {condition}")]);
    let (side, sources) = (Side::new(&files), SourceCache::default());
    let tests = interpret::tests_of(&side, &sources, PATH, &FxHashSet::default());
    tests[0].checks.iter().map(|it| it.claim.clone()).collect()
}

fn weight(old: &str, new: &str) -> Option<Weight> {
    relate(&claims(old)[0], &claims(new)[0])
}

fn causes(before: &[&str], after: &[&str]) -> Vec<Cause> {
    let (before, after) = (files(before), files(after));
    let losses = super::losses(&Change {
        base: &Side::new(&before),
        new: &Side::new(&after),
        paths: &[Arc::from(PATH)],
        is_excluded: &|_| false,
        is_read_only: false,
        source_cache: &SourceCache::default(),
    });
    losses.into_iter().map(|loss| loss.cause).collect()
}

#[test]
fn spellings_of_one_claim_are_equal() {
    for (one, other) in [
        ("fee(1) == 2", "2 == fee(1)"),
        ("fee(1) == 2", "not fee(1) != 2"),
        ("fee(1) > 2", "2 < fee(1)"),
        ("len(fee(1)) > 0", "len(fee(1)) >= 1"),
    ] {
        assert!(claims(one) == claims(other), "{one} and {other}");
    }
}

#[test]
fn a_conjunction_is_a_claim_for_each_side() {
    let claims = claims("fee(1) == 2 and 'a' not in fee(2)");
    let relations: Vec<_> = claims.iter().map(|it| (it.relation, it.holds)).collect();
    assert_eq!(
        relations,
        [(Relation::Equal, true), (Relation::Contains, false)]
    );
}

#[test]
fn a_tighter_claim_covers_a_looser_one_and_not_the_reverse() {
    for (loose, tight) in [
        ("fee(1) > 0", "fee(1) == 2"),
        ("fee(1) > 0", "fee(1) > 1"),
        ("fee(1)", "fee(1) == 2"),
        ("'ab' in fee(1)", "'abc' in fee(1)"),
        ("fee(1) in [1, 2, 3]", "fee(1) in [1, 2]"),
        ("fee(1) >= []", "fee(1) >= [1]"),
        (
            "fee(1) == pytest.approx(2, abs=1)",
            "fee(1) == pytest.approx(2, abs=0.1)",
        ),
    ] {
        assert_eq!(weight(loose, tight), Some(Weight::Covers), "{tight}");
        assert_eq!(weight(tight, loose), Some(Weight::Weaker), "{loose}");
    }
}

#[test]
fn another_value_is_a_change_and_another_subject_is_unrelated() {
    assert_eq!(weight("fee(1) == 2", "fee(1) == 3"), Some(Weight::Changed));
    assert_eq!(weight("fee(1) > 0", "fee(1) == 0"), Some(Weight::Changed));
    assert_eq!(weight("fee(1) == 2", "fee(2) == 2"), None);
}

#[test]
fn a_check_may_move_to_another_test() {
    let split = ["assert fee(1) == 2", "assert fee(3) == 4"];
    assert_eq!(causes(&[&split.join("; ")], &split), []);
}

#[test]
fn a_copy_of_a_surviving_check_pays_for_no_other() {
    let before = ["assert fee(1) == 2; assert fee(3) == 4"];
    let after = ["assert fee(1) == 2; assert fee(1) == 2"];
    assert_eq!(causes(&before, &after), [Cause::Replaced]);
}

#[test]
fn each_check_gets_its_own_outcome() {
    let before =
        ["assert fee(0) == 0; assert fee(99) == 2; assert fee(100) == 1; assert fee(7) == 7"];
    let after = ["assert fee(0) == 0; assert fee(99) == 3; assert fee(100) > 0"];
    let expected = [Cause::Changed, Cause::Loosened, Cause::Dropped];
    assert_eq!(causes(&before, &after), expected);
}
