//! `sprag doctor`.

use super::{listing, write_script};
use crate::support::Scratch;

fn installed(config: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".sprag.toml", config);
    scratch.must("sprag init --yes");
    scratch
}

/// The report, which must name exactly these doors as dead.
#[track_caller]
fn report_with_dead(scratch: &Scratch, doors: &[&str]) -> String {
    let run = scratch.sh("mkdir -p ../tmp && TMPDIR=~/tmp sprag doctor");
    let dead = run
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("DEAD  "));
    let dead: Vec<_> = dead.filter_map(|line| line.split(':').next()).collect();
    assert_eq!(dead, doors, "{run:?}");
    assert_eq!(run.code, i32::from(!doors.is_empty()), "{run:?}");
    assert_eq!(scratch.must("ls -A ../tmp"), "");
    run.stdout
}

#[test]
fn a_fresh_install_is_green_and_is_left_as_it_was() {
    let scratch = installed("version = 1\n[tests]\ncommand = 'false'\n");
    write_script(&scratch, ".git/hooks/post-commit", "touch ~/pushed\n");
    let before = listing(&scratch);
    assert_eq!(report_with_dead(&scratch, &[]).matches("ok  ").count(), 3);
    assert_eq!(listing(&scratch), before);
    scratch.must("test ! -e ~/pushed && test -z \"$(git for-each-ref)\"");
}

#[test]
fn a_policy_that_allows_any_complexity_is_still_tried() {
    let scratch = installed("version = 1\n[severity]\ncomplexity = 'off'\n");
    report_with_dead(&scratch, &[]);
}

#[test]
fn each_dead_git_hook_is_named_with_its_cause() {
    let scratch = installed("version = 1\n");
    for (hook, cause) in [
        ("exit 0", "lets a planted regression through"),
        ("sprag check --staged || true", "ignores sprag's verdict"),
        ("sprog check --staged", "refuses a clean change"),
        ("test ! -e sprag_doctor.py", "not by sprag's verdict"),
    ] {
        scratch.write(".git/hooks/pre-commit", format!("#!/bin/sh\n{hook}\n"));
        let report = report_with_dead(&scratch, &["git pre-commit"]);
        assert!(report.contains(cause), "{report}");
    }
    scratch.must("chmod -x .git/hooks/pre-commit");
    assert!(report_with_dead(&scratch, &["git pre-commit"]).contains("chmod +x"));
    scratch.must("git config core.hooksPath elsewhere");
    report_with_dead(&scratch, &["git pre-commit", "git pre-merge-commit"]);
}

#[test]
fn an_agent_hook_that_is_switched_off_or_defanged_is_dead() {
    let scratch = installed("version = 1\n");
    scratch.write("../.claude/settings.json", r#"{"disableAllHooks": true}"#);
    let report = report_with_dead(&scratch, &["Claude Code Stop"]);
    assert!(report.contains("disableAllHooks"), "{report}");
    scratch.must("rm ../.claude/settings.json");
    let muted = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sprag hook claude >/dev/null; true"}]}]}}"#;
    scratch.write(".claude/settings.json", muted);
    scratch.write(".claude/settings.local.json", muted);
    report_with_dead(&scratch, &["Claude Code Stop"]);
}
