//! The GitLab job's own script, under the variables that GitLab would set.

use serde_json::Value;
use sprag_snapshot::document::{self, texts};

use super::runner::{CARGO, SOURCE};
use crate::support::{Run, Scratch};

const JOB: &str = ".gitlab/sprag.yml";

/// A branch that removes a test and asks for it, and then has one more commit.
fn with_a_request() -> Scratch {
    let repo = Scratch::new();
    repo.write("test_a.py", "def test_a():\n    assert len([]) == 0\n");
    repo.write(".gitlab-ci.yml", "include: [local: .gitlab/sprag.yml]\n");
    repo.must(&format!(
        "sprag init --yes --no-hooks --ci gitlab --source '{SOURCE}'"
    ));
    repo.commit();
    repo.must("git update-ref refs/remotes/origin/main HEAD && git switch -qc task");
    repo.must("git rm -q test_a.py && sprag request --reason 'v1 is gone'");
    repo.commit();
    repo.commit();
    repo
}

fn job(repo: &Scratch) -> Value {
    document::parse(JOB, &repo.read(JOB)).unwrap()["sprag"].take()
}

fn run(repo: &Scratch, variables: &str) -> Run {
    repo.write("../script", texts(&job(repo)["script"]).join("\n"));
    repo.write("../bin/cargo", CARGO);
    // The job's image has GNU's env, and this machine may not.
    repo.write(
        "../bin/env",
        "#!/bin/sh\ncd \"${1#--chdir=}\" && shift && exec \"$@\"\n",
    );
    repo.sh(&format!(
        "chmod +x ../bin/* && PATH=$HOME/bin:$PATH GITLAB_CI=true CI_DEFAULT_BRANCH=main \
         SPRAG_SOURCE='{SOURCE}' SPRAG_APPROVERS='ann lead' CI_COMMIT_BRANCH=task \
         CI_COMMIT_BEFORE_SHA=$(git rev-parse HEAD~) {variables} bash -eo pipefail ../script"
    ))
}

#[test]
fn only_an_approver_who_starts_the_job_approves() {
    let repo = with_a_request();
    let waiting = run(&repo, "GITLAB_USER_LOGIN=lead");
    assert!(
        waiting.code == 1 && waiting.stdout.contains("v1 is gone"),
        "{waiting:?}"
    );
    let merged =
        "CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=$(git rev-parse main) GITLAB_USER_LOGIN=agent";
    for (variables, code) in [
        ("SPRAG_STARTED_BY_HAND=yes GITLAB_USER_LOGIN=agent", 1),
        ("SPRAG_STARTED_BY_HAND=yes GITLAB_USER_LOGIN=lea", 1),
        ("SPRAG_STARTED_BY_HAND=yes GITLAB_USER_LOGIN=lead", 0),
        (merged, 1),
        (&format!("{merged} CI_COMMIT_REF_PROTECTED=true"), 0),
    ] {
        let done = run(&repo, variables);
        assert_eq!(done.code, code, "{variables}: {done:?}");
    }
}

#[test]
fn the_job_starts_no_pipeline_and_is_guarded() {
    let repo = with_a_request();
    assert_eq!(job(&repo)["stage"], ".post");
    let text = repo.read(JOB);
    for (old, new) in [
        ("on_success", "never"),
        ("report.json\n  art", "report.json || true\n  art"),
    ] {
        repo.write(JOB, text.replace(old, new));
        assert_eq!(repo.blocking_rules(""), ["policy"], "{new}");
    }
}
