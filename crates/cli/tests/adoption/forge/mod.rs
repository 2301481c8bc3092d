//! The CI jobs that `init` writes and the release's steps, run against stand-ins. Needs bash and jq.

mod expression;
mod github;
mod gitlab;
mod release;
mod runner;

use serde_json::Value;

use self::github::{GitHub, TRUNK};
use self::runner::{Outcome, SOURCE};
use crate::support::{Scratch, python_function, python_table};

pub const REASON: &str = "The task drops the v1 export and its test";
/// Removes the feature, which is one branch of a function that stays, and its test.
pub const REMOVE: &str = "git switch -qc task && grep -v v1 export.py > rest && mv rest export.py \
    && git rm -q tests/test_v1.py && git add -A";
const EXPORT: &str = "def export(rows, form):\n    if form == 'v1': return ';'.join(rows)\n    return ','.join(rows)\n";
const TEST: &str =
    "from export import export\n\n\ndef test_v1():\n    assert export(['a', 'b'], 'v1') == 'a;b'\n";
const JOB: &str = ".github/workflows/sprag.yml";

fn project(pull_event: &'static str) -> GitHub {
    let route = python_function("route", 21);
    let files = [
        ("export.py", EXPORT),
        ("route.py", &route),
        ("tests/test_v1.py", TEST),
    ];
    GitHub::hosting(&files, pull_event)
}

#[track_caller]
fn assert_green(outcome: &Outcome) {
    assert!(outcome.is_green, "{}", outcome.log);
}

#[track_caller]
fn assert_red(outcome: &Outcome, shown: &str) {
    assert!(
        !outcome.is_green && outcome.summary.contains(shown),
        "{outcome:?}"
    );
}

/// From an agent's task to a revert. In a fresh clone, `agent` is to run [`REMOVE`], ask
/// with [`REASON`], and push the branch `task`.
pub fn assert_delivers(pull_event: &'static str, agent: impl Fn(&Scratch)) {
    let mut forge = project(pull_event);
    agent(&forge.fresh_clone());
    let (mut pull, opened) = forge.open("task");
    assert_red(&opened, REASON);
    assert_red(&opened, "add the label `sprag-approved`");
    assert_green(&forge.label(&mut pull, "sprag-approved", "lead"));
    forge.merge(&pull).iter().for_each(assert_green);

    forge.lead.write("route.py", python_table("route", 21));
    forge.lead.write(
        "tests/test_route.py",
        "from route import route\n\n\ndef test_route():\n    assert route('route2') == 2\n",
    );
    forge.lead.commit();
    let pushed = forge.push();
    assert_green(&pushed);
    assert!(pushed.summary.contains("21 → 1"), "{pushed:?}");

    forge.lead.must(&format!(
        "git switch -qc revert && git revert --no-edit HEAD && git push -q origin revert && git switch -q {TRUNK}"
    ));
    let (mut revert, opened) = forge.open("revert");
    assert_red(&opened, "`test-removed`");
    assert_red(&forge.review(&revert, "lead"), "`complexity`");
    assert_green(&forge.label(&mut revert, "sprag-override", "lead"));
    forge.merge(&revert).iter().for_each(assert_green);
    forge.lead.commit();
    assert_green(&forge.push());
}

fn ask_and_push(clone: &Scratch) {
    clone.must(&format!(
        "sprag init --yes && {REMOVE} &&
         sprag request --reason '{REASON}' && git commit -qm remove && git push -qu origin task"
    ));
}

#[test]
fn a_request_is_delivered_in_a_public_repository() {
    assert_delivers("pull_request", ask_and_push);
}

#[test]
fn a_label_holds_for_its_commit_and_only_from_a_maintainer() {
    let mut forge = project("pull_request_target");
    let clone = forge.fresh_clone();
    ask_and_push(&clone);
    let (mut pull, _) = forge.open("task");
    for login in ["agent[bot]", "triager"] {
        assert_red(&forge.label(&mut pull, "sprag-approved", login), REASON);
    }
    assert_red(&forge.label(&mut pull, "sprag-override", "lead"), REASON);
    assert_green(&forge.label(&mut pull, "sprag-approved", "lead"));
    assert_green(&forge.label(&mut pull, "size/S", "agent[bot]"));
    clone.must("git commit -q --amend -m reworded && git push -qf");
    for action in ["synchronize", "edited"] {
        assert_red(&forge.act(&pull, action, "lead", Value::Null), REASON);
    }
    assert_green(&forge.review(&pull, "lead"));
}

#[test]
fn an_override_that_was_let_in_leaves_the_default_branch_green() {
    let mut forge = project("pull_request");
    let clone = forge.fresh_clone();
    clone.write("incident.py", python_function("incident", 15));
    clone.commit();
    clone.must("git push -q origin HEAD:incident");
    let (mut pull, _) = forge.open("incident");
    assert_green(&forge.label(&mut pull, "sprag-override", "lead"));
    forge.merge(&pull).iter().for_each(assert_green);
    forge.lead.commit();
    assert_green(&forge.push());
    forge.lead.write("other.py", python_function("other", 15));
    forge.lead.commit();
    assert_red(&forge.push(), "other.py");
}

#[test]
fn a_change_cannot_repoint_the_job_or_give_itself_a_word() {
    let forge = project("pull_request");
    let job = forge.lead.read(JOB);
    for (old, new) in [
        ("sprag#0", "sprag#1"),
        ("example.com/sprag", "example.com/other"),
        ("${{ steps.approval.outputs.override }}", "me"),
        ("${{ steps.approval.outputs.by }}", "me"),
        ("--format github", "--format github --override-by me"),
    ] {
        forge.lead.write(JOB, job.replace(old, new));
        assert!(
            forge.lead.blocking_rules("").contains(&"policy".to_owned()),
            "{new}"
        );
    }
}

#[test]
fn init_names_the_remotes_default_branch_and_installs_no_package_name() {
    let forge = project("pull_request");
    let clone = forge.fresh_clone();
    clone.must(&format!("git switch -qc main && rm {JOB}"));
    clone.must(&format!(
        "sprag init --no-hooks --ci github --source '{SOURCE}'"
    ));
    assert_eq!(clone.must("git status --porcelain"), "");
    assert!(!clone.read(JOB).contains("sprag-gate"));
    assert_eq!(
        clone
            .sh("sprag init --ci gitlab --source sprag-gate==0.1.0")
            .code,
        2
    );
}

#[test]
fn init_adds_the_setting_to_a_committed_config_as_a_loosening() {
    let repo = Scratch::adopted(&[]);
    assert!(
        repo.must("sprag init --no-hooks --ci github")
            .contains("loosening")
    );
    assert_eq!(repo.blocking_rules(""), ["policy"]);
    let chosen = "version = 1\n[approval]\nin = \"terminal\"\n";
    repo.write(".sprag.toml", chosen);
    repo.must("sprag init --no-hooks --ci github");
    assert_eq!(repo.read(".sprag.toml"), chosen);
}
