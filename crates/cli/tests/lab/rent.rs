//! The ledger, as `sprag rent` reads it.

use serde_json::{Value, json};

use super::project;
use crate::support::{Scratch, python_function};

/// Blocks, fixed, approved and open.
#[track_caller]
fn counts(rent: &Value, rule: &str) -> [u64; 4] {
    let mut rules = rent["rules"].as_array().unwrap().iter();
    let row = rules.find(|row| row["rule"] == rule).unwrap();
    ["blocks", "fixed", "approved", "open"].map(|key| row[key].as_u64().unwrap())
}

fn rent(repo: &Scratch) -> Value {
    repo.sh("sprag rent --format json").json()
}

#[test]
fn a_finding_is_one_block_however_many_runs_and_doors_repeat_it() {
    let repo = project("");
    repo.sh("cp ../tangled.py app.py; sprag check; sprag check --staged; sprag check");
    repo.write("app.py", python_function("route", 12));
    repo.sh("git add -A; sprag check --staged");
    assert_eq!(counts(&rent(&repo), "complexity"), [1, 0, 0, 1]);
    repo.must("cp ../tidy.py app.py; git add -A; sprag check --staged");
    let rent = rent(&repo);
    assert_eq!(counts(&rent, "complexity"), [1, 1, 0, 0]);
    assert_eq!(rent["only_cost"], json!([]));
    let ledger = repo.read(".git/sprag/ledger.jsonl");
    assert!(!ledger.contains("route") && !ledger.contains("app.py"));
}

#[test]
fn a_finding_that_was_committed_past_the_gate_is_no_catch() {
    let repo = project("");
    repo.sh("cp ../one_test.py test_app.py; sprag check");
    repo.commit();
    repo.must("sprag check");
    assert_eq!(counts(&rent(&repo), "test-removed"), [1, 0, 0, 1]);
}

#[test]
fn a_rule_that_is_loosened_to_get_by_only_cost() {
    let repo = project("");
    repo.sh("cp ../tangled.py app.py; sprag check");
    repo.write(".sprag.toml", "version = 1\n[limits]\ncomplexity = 20\n");
    repo.commit();
    repo.must("sprag check");
    let rent = rent(&repo);
    assert_eq!(counts(&rent, "complexity"), [1, 0, 1, 0]);
    assert_eq!(rent["rules"][0]["edits"], 1);
    assert!(
        repo.must("sprag rent")
            .contains("Only ever cost, with no catch: complexity.")
    );
}

#[test]
fn an_approval_is_noise() {
    let repo = project("");
    repo.sh("cp ../one_test.py test_app.py; sprag check");
    let at_a_terminal = "python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])'";
    repo.sh_with_input(
        &format!("{at_a_terminal} sprag approve --reason obsolete"),
        "y\n",
    );
    repo.must("sprag check");
    assert_eq!(counts(&rent(&repo), "test-removed"), [1, 0, 1, 0]);
    assert_eq!(rent(&repo)["only_cost"], json!(["test-removed"]));
}

#[test]
fn ledgers_of_several_clones_add_up_and_each_counts_once() {
    let (one, other) = (project(""), project(""));
    one.sh("cp ../tangled.py app.py; sprag check");
    other.sh("cp ../tangled.py app.py; sprag check; git checkout app.py; sprag check");
    let line = format!(
        "sprag rent --format json .git/sprag/ledger.jsonl . '{}'",
        other.root.display()
    );
    assert_eq!(counts(&one.sh(&line).json(), "complexity"), [2, 1, 0, 1]);
    assert_eq!(one.sh("sprag rent app.py").code, 2);
}

#[test]
fn concurrent_runs_are_all_entered_and_an_unwritable_ledger_fails_none() {
    let repo = project("");
    repo.must("for n in 1 2 3 4 5 6; do sprag check & done; wait");
    assert_eq!(rent(&repo)["doors"][0]["runs"], 6);
    repo.must("rm .git/sprag/ledger.jsonl && mkdir .git/sprag/ledger.jsonl && sprag check");
}
