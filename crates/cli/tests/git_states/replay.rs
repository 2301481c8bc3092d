//! `sprag replay`.

use super::*;

/// One function that grows from 1 to 30, a step with each commit.
fn climb() -> Scratch {
    let repo = Scratch::new();
    for complexity in 1..=30 {
        repo.write("app.py", python_function("app", complexity));
        repo.commit();
    }
    repo
}

fn verdicts(repo: &Scratch, flags: &str) -> Vec<String> {
    let run = repo.sh(&format!("sprag replay --format json {flags}"));
    assert_eq!(run.code, 0, "{run:?}");
    let report = run.json();
    let commits = report["commits"].as_array().unwrap().iter();
    commits
        .map(|at| at["verdict"].as_str().unwrap().into())
        .collect()
}

#[test]
fn each_commit_is_judged_against_its_parent_under_todays_policy() {
    let repo = climb();
    assert_eq!(
        verdicts(&repo, ""),
        [["pass"; 10], ["block"; 10], ["block"; 10]].concat()
    );
    assert_eq!(verdicts(&repo, "--last 2 HEAD~19"), ["pass", "block"]);
    repo.write(".sprag.toml", "version = 1\n[limits]\ncomplexity = 29\n");
    assert_eq!(verdicts(&repo, "--last 2"), ["pass", "block"]);
    let text = repo.must("sprag replay --last 4");
    assert!(text.contains("app.py:1 app 29 → 30 (limit 29)"), "{text}");
    assert!(text.contains("blocked 1 of 4 commits (25.0%)"), "{text}");
    assert!(cannot_judge(&repo, "sprag replay nowhere").contains("nowhere"));
}

#[test]
fn a_merge_is_one_step_and_the_edge_of_a_shallow_clone_is_none() {
    let repo = project();
    repo.must("git checkout -qb side");
    repo.write("src/side.py", tangled("side"));
    repo.commit();
    repo.commit();
    repo.must("git checkout -q main && git merge -q --no-ff --no-edit side");
    repo.commit();
    assert_eq!(verdicts(&repo, "")[1..], ["block", "pass"]);
    repo.must("git clone -q --bare --depth 2 \"file://$PWD\" ../shallow");
    let root = repo.root.join("../shallow");
    assert_eq!(verdicts(&Scratch { root, ..repo }, ""), ["pass"]);
}
