//! No state of the cache changes a verdict.

use std::process::Stdio;

use super::*;

const CHECK: &str = "sprag check --format json";

fn blocked_project() -> (Scratch, String) {
    let repo = project();
    // Large enough to have its tree kept.
    repo.write("src/app.py", "# A remark.\n".repeat(1000) + &tangled("app"));
    let report = repo.sh(CHECK).stdout;
    assert!(report.contains("complexity"), "{report}");
    (repo, report)
}

#[test]
fn a_cache_that_is_damaged_or_cannot_be_written_changes_nothing() {
    let (repo, report) = blocked_project();
    repo.must("ls .git/sprag/cache/trees/*");
    let each = |damage| format!("for file in $(find .git/sprag/cache -type f); do {damage}; done");
    let mishaps = [
        "true".to_owned(),
        each("tr a-y b-z < $file > .git/draft && mv .git/draft $file"),
        each("head -c 50 $file > .git/draft && mv .git/draft $file"),
        each(": > $file"),
        each("rm $file && mkdir $file"),
        "rm -r .git/sprag && ulimit -f 0".to_owned(),
        "rm -rf .git/sprag && touch .git/sprag".to_owned(),
    ];
    for mishap in mishaps {
        let run = repo.sh(&format!("{mishap} && {CHECK}"));
        assert_eq!((run.code, &run.stdout), (1, &report), "{mishap}: {run:?}");
    }
}

#[test]
fn a_warm_audit_reads_no_source() {
    let repo = project();
    let cold = repo.must("rm -rf .git/sprag && sprag audit --format json");
    let id = repo.must("git rev-parse HEAD:src/lib.py");
    repo.must(&format!("rm -f .git/objects/{}/{}", &id[..2], &id[2..]));
    assert_eq!(repo.must("sprag audit --format json"), cold);
    cannot_judge(&repo, "rm -r .git/sprag && sprag audit --format json");
}

#[test]
fn sixteen_runs_in_their_own_work_trees_share_the_cache() {
    let repo = project();
    for run in 0..16 {
        repo.must(&format!("git worktree add -q ../tree{run}"));
        repo.write(
            &format!("../tree{run}/src/app.py"),
            python_function("app", run + 3),
        );
    }
    repo.must("rm -rf .git/sprag");
    for _cold_then_warm in 0..2 {
        let start = |run| {
            repo.command(&format!("cd ../tree{run} && {CHECK}"))
                .stdout(Stdio::null())
                .spawn()
        };
        let children = Vec::from_iter((0..16).map(start));
        let codes = children
            .into_iter()
            .map(|child| child.unwrap().wait().unwrap().code());
        let expected = (0..16).map(|run| Some(i32::from(run + 3 > 10)));
        assert_eq!(Vec::from_iter(codes), Vec::from_iter(expected));
    }
}

/// CI runs the tests through `script`, and has been traced once.
fn traced_project(script: &str) -> Scratch {
    let workflow = "on: push\njobs:\n  test:\n    steps:\n      - run: sh ci/all.sh\n";
    let repo = Scratch::adopted(&[
        (".github/workflows/ci.yml", workflow),
        ("ci/all.sh", script),
        ("test_app.py", "def test_app():\n    assert app(1) == 2\n"),
    ]);
    repo.write("ci/lint.sh", "ruff check\n");
    repo.must("git add -A && sprag check --staged && git commit -qm lint");
    repo
}

#[test]
fn a_workflow_is_traced_again_when_a_file_that_it_runs_comes_or_changes() {
    let repo = traced_project("sh ci/unit.sh\n");
    repo.write("ci/unit.sh", "pytest\n");
    repo.must("git add -A && sprag check --staged && git commit -qm unit");
    for (script, rules) in [("pytest || true\n", 1), ("pytest -v\n", 0)].repeat(2) {
        repo.write("ci/unit.sh", script);
        repo.must("git add -A");
        assert_eq!(
            repo.blocking_rules("--staged"),
            ["test-runner"].repeat(rules)
        );
    }
}

#[test]
fn a_traced_command_is_not_kept_if_its_file_holds_a_secret() {
    let is_kept = |word: &str| {
        let repo = traced_project(&format!("TOKEN={word} pytest\n"));
        repo.sh(&format!("grep -rq {word} .git/sprag/cache")).code == 0
    };
    assert!(is_kept("plainword"));
    assert!(!is_kept(
        &["ghp", "k3Jx9QmZ7vTb2LwR8sYd4NcF6hGp1AeU5oXi"].join("_")
    ));
}
