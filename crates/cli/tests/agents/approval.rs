//! An agent may ask, and only a person at a terminal can answer.

use super::{assert_blocks, assert_passes, assert_tells, project, started};
use crate::support::{Run, Scratch, python_function};

/// Runs `line` on a pseudo-terminal at which `typed` is entered.
fn at_terminal(repo: &Scratch, line: &str, typed: &str) -> Run {
    let pty = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
    repo.sh_with_input(&format!("python3 -c '{pty}' {line}"), typed)
}

#[track_caller]
pub fn approve(repo: &Scratch, ids: &str) -> String {
    let run = at_terminal(repo, &format!("sprag approve {ids} --reason agreed"), "y\n");
    assert!(run.code == 0 && run.stdout.contains("Staged"), "{run:?}");
    run.stdout
}

#[test]
fn a_request_ends_the_turn_and_opens_nothing() {
    let repo = started();
    repo.must("git rm -q tests/test_app.py");
    assert_blocks(repo.stop(), "sprag request");
    repo.must("sprag request --reason 'the feature is gone'");
    assert_tells(repo.stop(), "the feature is gone");
    assert_eq!(repo.blocking_rules("--staged"), ["test-removed"]);
    assert!(approve(&repo, "").contains("The agent asks: the feature is gone"));
    assert_tells(repo.stop(), "approved by Case <case@example.com>: agreed");
}

#[test]
fn a_request_covers_no_other_finding_and_no_later_session() {
    let repo = started();
    repo.write_god("route");
    assert_eq!(repo.sh("sprag request --reason hard").code, 2);
    repo.must("git rm -q tests/test_app.py");
    let commit = repo.commit();
    assert!(
        repo.must("sprag request --reason gone")
            .contains("Still yours")
    );
    let prompt = assert_blocks(repo.stop(), "route.py");
    assert!(!prompt.contains("test_app.py"));
    repo.must(&format!(
        "git reset -q --hard {commit}~ && rm -r .git/sprag/sessions"
    ));
    repo.start("startup");
    repo.must("git rm -q tests/test_app.py");
    assert_blocks(repo.stop(), "[test-removed]");
}

#[test]
fn evidence_can_be_requested_and_approved_for_one_tree() {
    let config = "version = 1\n[tests]\ncommand = \"false\"\n";
    let repo = Scratch::adopted(&[(".sprag.toml", config)]);
    repo.start("startup");
    repo.write("app.py", "x = 1\n");
    repo.must("sprag request --reason 'no database here'");
    assert_tells(repo.stop(), "no database here");
    approve(&repo, "");
    assert_tells(repo.stop(), "waived[evidence]");
    repo.write("app.py", "x = 2\n");
    assert_blocks(repo.stop(), "[evidence]");
}

#[test]
fn only_a_yes_from_a_person_at_a_terminal_approves() {
    let repo = project();
    repo.write_god("route");
    let line = "sprag approve --reason needed";
    assert_eq!(repo.sh_with_input(line, "y\n").code, 2);
    for marker in ["CLAUDE_CODE_CHILD_SESSION", "CODEX_THREAD_ID", "AI_AGENT"] {
        let run = at_terminal(&repo, &format!("env {marker}=1 {line}"), "y\n");
        assert!(
            run.code == 2 && run.stdout.contains("agent's shell"),
            "{run:?}"
        );
    }
    assert_eq!(at_terminal(&repo, line, "\n").code, 1);
    assert_eq!(at_terminal(&repo, &format!("{line} ffff"), "y\n").code, 2);
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    let in_an_ide = format!("env CLAUDECODE=1 {line}");
    assert_eq!(at_terminal(&repo, &in_an_ide, "y\n").code, 0);
    assert!(repo.blocking_rules("").is_empty());
}

#[test]
fn a_waiver_covers_the_named_finding_at_its_size() {
    let repo = project();
    repo.write_god("route");
    let report = repo.sh("sprag check --format json").json();
    repo.write_god("other");
    approve(&repo, &report["findings"][0]["id"].as_str().unwrap()[..6]);
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    repo.must("rm other.py");
    assert!(repo.blocking_rules("").is_empty());
    repo.write("route.py", python_function("route", 13));
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
}

#[test]
fn one_command_gets_a_refused_commit_through_and_ci_wants_a_maintainers_word() {
    let repo = project();
    repo.must("sprag init --yes");
    let base = repo.commit();
    repo.must("git rm -q --cached tests/test_app.py");
    assert_eq!(repo.sh("git commit -qm obsolete").code, 1);
    approve(&repo, "");
    repo.must("git commit -qm obsolete");
    assert!(!repo.blocking_rules(&format!("--base {base}")).is_empty());
    assert!(
        repo.blocking_rules(&format!("--base {base} --approved-by Case"))
            .is_empty()
    );
}

#[test]
fn one_command_covers_a_revert_on_the_trunk_or_deep_in_a_branch() {
    for (before, after) in [
        ("true", "true"),
        (
            "git switch -qc topic",
            "git commit -q --allow-empty -m later",
        ),
    ] {
        let repo = project();
        repo.write(
            "tests/test_new.py",
            "def test_new():\n    assert len('ab') == 2\n",
        );
        let base = repo.commit();
        repo.must(&format!("{before} && git revert --no-edit HEAD && {after}"));
        approve(&repo, "");
        assert!(repo.blocking_rules("--staged").is_empty());
        repo.commit();
        assert!(
            repo.blocking_rules(&format!("--base {base} --approved-by Case"))
                .is_empty()
        );
    }
}

#[test]
fn a_waiver_counts_if_it_was_fetched_and_not_if_it_was_copied_or_pushed() {
    let repo = project();
    let mate = repo.with_teammate();
    repo.start("startup");
    mate.write_god("route");
    approve(&mate, "");
    let from = mate.root.display();
    repo.must(&format!("cp -r '{from}/route.py' '{from}/.sprag' ."));
    assert_blocks(repo.stop(), "nothing shows that a person approved it");
    repo.commit();
    repo.must("git push -q origin HEAD:forged && git fetch -q");
    assert_blocks(repo.stop(), "nothing shows that a person approved it");
    mate.must("git add -A && git commit -qm approved && git push -q");
    repo.must("git fetch -q");
    assert_passes(repo.stop());
}
