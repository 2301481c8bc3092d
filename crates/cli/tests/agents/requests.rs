//! With `[approval] in = "ci"` a request travels with the commit, and only CI waits for it.

use serde_json::json;

use super::{CODE, TEST, assert_blocks, assert_passes, assert_tells};
use crate::support::{Scratch, python_function, python_table};

const IN_CI: &str = "version = 1\n[approval]\nin = \"ci\"\n";
const APPROVED: &str = "--base main --approved-by Lead";
const NONE: [&str; 0] = [];

/// A session on a new branch of a project with one test, and one function at 12.
fn on_a_branch(config: &str) -> Scratch {
    let repo = Scratch::adopted(&[
        (".sprag.toml", config),
        ("app.py", CODE),
        ("tests/test_app.py", TEST),
        ("route.py", &python_function("route", 12)),
    ]);
    repo.must("git switch -qc topic");
    repo.start("startup");
    repo
}

fn with_a_request_for_growth() -> Scratch {
    let repo = on_a_branch(IN_CI);
    repo.write("route.py", python_function("route", 14));
    repo.must("sprag request --reason hotfix");
    repo
}

fn edit_the_request(repo: &Scratch, substitution: &str) {
    repo.must(&format!("perl -pi -e '{substitution}' .sprag/waivers/*"));
}

#[test]
fn a_request_opens_commit_and_stop_and_ci_waits_for_a_maintainer() {
    let repo = on_a_branch(IN_CI);
    repo.must("git rm -q tests/test_app.py");
    assert_blocks(repo.stop(), "sprag request");
    assert!(
        repo.must("sprag request --reason 'v1 is gone'")
            .contains("Commit it")
    );
    assert_eq!(repo.blocking_rules("--staged"), NONE);
    assert_eq!(repo.blocking_rules(""), NONE);
    repo.must("git commit -qnm remove");
    assert_tells(repo.stop(), "CI stays red");
    assert_eq!(
        repo.blocking_rules("--base main"),
        ["policy", "test-removed"]
    );
    assert_eq!(repo.blocking_rules(APPROVED), NONE);
}

#[test]
fn a_request_survives_a_rebase_and_a_squash() {
    let repo = with_a_request_for_growth();
    repo.commit();
    repo.must("git rm -q tests/test_app.py && sprag request --reason gone");
    repo.commit();
    repo.must(
        "git switch -q main && (echo 'LIMIT = 3'; cat route.py) > moved && mv moved route.py",
    );
    repo.commit();
    for rewrite in [
        "git switch -q topic && git rebase -q main",
        "git reset -q --soft main && git commit -qm squashed",
    ] {
        repo.must(rewrite);
        assert_tells(repo.stop(), "hotfix");
        assert_eq!(repo.sh("sprag check --base main").code, 1);
        assert_eq!(repo.blocking_rules(APPROVED), NONE);
    }
}

#[test]
fn a_request_covers_its_size_or_less_and_holds_that_debt_after_the_merge() {
    let repo = with_a_request_for_growth();
    for (size, rules) in [(15, &["complexity"][..]), (13, &[]), (14, &[])] {
        repo.write("route.py", python_function("route", size));
        assert_eq!(repo.stop()["decision"].is_null(), rules.is_empty());
        repo.commit();
        assert_eq!(repo.blocking_rules(APPROVED), rules, "{size}");
    }
    repo.must("git switch -q main && git merge -q topic && sprag baseline");
    assert_eq!(repo.blocking_rules(""), NONE);
    repo.write("route.py", python_function("route", 15));
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
}

#[test]
fn a_request_that_has_landed_covers_nothing_later() {
    let repo = on_a_branch(IN_CI);
    repo.must("git rm -q tests/test_app.py && sprag request --reason gone");
    repo.must("git commit -qm asks .sprag");
    assert_eq!(repo.blocking_rules("--staged"), NONE);
    repo.must("git branch -f main");
    assert_eq!(repo.blocking_rules("--staged"), ["test-removed"]);
    repo.commit();
    assert_eq!(repo.blocking_rules(APPROVED), ["test-removed"]);
    repo.must("sprag request --reason gone");
    repo.commit();
    assert_eq!(repo.blocking_rules(APPROVED), NONE);
}

#[test]
fn a_stretched_or_malformed_request_opens_nothing() {
    for (substitution, size, code) in [
        ("s/^value = 14/value = 99/", 20, 1),
        ("s/^value = 14/value = 99/", 14, 1),
        ("s/^file = .*/file = \"app.py\"/", 14, 1),
        ("s/^why = .*/why = \" \"/", 14, 1),
        ("s/^why = .*/why = /", 14, 2),
        ("s/^why = .*/approved = true/", 14, 2),
    ] {
        let repo = with_a_request_for_growth();
        edit_the_request(&repo, substitution);
        repo.write("route.py", python_function("route", size));
        repo.commit();
        assert_eq!(repo.stop()["decision"], "block", "{substitution}");
        for flags in ["--base main", APPROVED] {
            let run = repo.sh(&format!("sprag check {flags}"));
            assert_eq!(run.code, code, "{substitution} {flags}: {run:?}");
        }
    }
}

#[test]
fn a_new_offender_cannot_be_asked_for_even_with_a_forged_request() {
    let repo = on_a_branch(IN_CI);
    repo.write_god("fresh");
    assert_eq!(repo.sh("sprag request --reason hard").code, 2);
    super::approval::approve(&repo, "");
    edit_the_request(&repo, "s/^(why = .*)/$1\\nrequested = \"today\"/");
    assert_blocks(repo.stop(), "fresh.py");
    repo.commit();
    assert_eq!(repo.blocking_rules(APPROVED), ["complexity"]);
}

#[test]
fn turning_it_on_is_a_loosening_and_opens_nothing_in_the_same_change() {
    let repo = on_a_branch("version = 1\n");
    repo.write(".sprag.toml", IN_CI);
    repo.must("git rm -q tests/test_app.py && git add -A");
    assert!(
        repo.must("sprag request --reason gone")
            .contains("Commits stay blocked")
    );
    assert_eq!(repo.blocking_rules("--staged"), ["policy", "test-removed"]);
    let stricter = on_a_branch(IN_CI);
    stricter.write(".sprag.toml", "version = 1\n");
    assert_eq!(stricter.blocking_rules(""), NONE);
}

#[test]
fn without_the_setting_a_tracked_request_opens_nothing() {
    let asked = with_a_request_for_growth();
    let repo = on_a_branch("version = 1\n");
    let from = asked.root.display();
    repo.must(&format!(
        "cp -r '{from}/route.py' '{from}/.sprag/waivers' . && mv waivers .sprag"
    ));
    assert_eq!(repo.blocking_rules(""), ["complexity", "policy"]);
}

#[test]
fn growth_is_offered_only_after_two_failed_mends_and_a_new_offender_never() {
    let repo = on_a_branch(IN_CI);
    repo.write_god("fresh");
    for _ in 0..3 {
        assert!(!assert_blocks(repo.stop(), "fresh.py").contains("sprag request"));
    }
    repo.must("rm fresh.py");
    assert_passes(repo.stop());
    for (size, is_offered) in [(15, false), (14, false), (14, true)] {
        repo.write("route.py", python_function("route", size));
        let checked = repo.sh("AI_AGENT=1 sprag check").stdout;
        assert_eq!(checked.contains("sprag request"), is_offered, "{checked}");
        let prompt = assert_blocks(repo.stop(), "route.py");
        assert_eq!(prompt.contains("sprag request"), is_offered, "{prompt}");
    }
}

#[test]
fn growth_does_not_ride_along_with_a_request_about_a_test() {
    let repo = on_a_branch(IN_CI);
    repo.write("route.py", python_function("route", 14));
    let said = repo.must("git rm -q tests/test_app.py && sprag request --reason gone");
    assert!(said.contains("Still yours to mend"), "{said}");
    assert_blocks(repo.stop(), "route.py");
}

#[test]
fn a_loop_whose_agent_asks_waits_and_its_work_can_be_committed() {
    let repo = on_a_branch(IN_CI);
    let agent = "git rm -q tests/test_app.py; sprag request --reason gone";
    assert_eq!(
        repo.sh(&format!("sprag loop --prompt remove -- sh -c '{agent}'"))
            .code,
        3
    );
    assert_eq!(repo.blocking_rules("--staged"), NONE);
}

#[test]
fn an_override_passes_everything_but_a_policy_finding() {
    let repo = on_a_branch(IN_CI);
    repo.write_god("fresh");
    repo.must("git rm -q tests/test_app.py");
    repo.commit();
    let flags = "--base main --override-by Lead";
    let report = repo
        .sh(&format!("sprag check --format json {flags}"))
        .json();
    assert_eq!(report["verdict"], "pass");
    assert_eq!(report["overridden"].as_array().unwrap().len(), 2);
    assert_eq!(repo.sh("sprag check --override-by Lead").code, 2);
    repo.must("sprag request --reason gone");
    repo.write(".sprag.toml", format!("exclude = [\"lib\"]\n{IN_CI}"));
    repo.commit();
    assert_eq!(repo.blocking_rules(flags), ["policy", "policy"]);
}

#[test]
fn the_summary_shows_blocks_requests_rewritten_tests_and_gains() {
    let repo = on_a_branch(IN_CI);
    repo.write(
        "tests/test_old.py",
        "def test_old():\n    assert len('ab') == 2\n",
    );
    repo.commit();
    repo.must("git branch -f main && git rm -q tests/test_old.py && git commit -qnm remove");
    repo.must("sprag request --reason 'v1 is gone'");
    repo.write("route.py", python_table("route", 12));
    repo.write("app.py", CODE.replace('2', "3"));
    repo.write("tests/test_app.py", TEST.replace('4', "6"));
    repo.commit();
    let summary = || repo.sh("sprag check --base main --format markdown").stdout;
    let page = summary();
    for expected in [
        "## sprag: waits for a maintainer",
        "add the label `sprag-approved`",
        "  > v1 is gone\n",
        "### Rewritten tests\n\n- `test-changed` at `tests/test_app.py",
        "- `complexity` of `route` in `route.py`: 12 → 1, limit 10",
    ] {
        assert!(page.contains(expected), "{expected}: {page}");
    }
    repo.write("route.py", python_function("route", 12));
    repo.must("git mv route.py moved.py");
    repo.write_god("fresh");
    repo.commit();
    let page = summary();
    assert!(
        page.contains("### What blocks\n\n- `complexity` at `fresh.py"),
        "{page}"
    );
    assert!(!page.contains("got better"), "{page}");
}

#[test]
fn a_reason_stays_text_in_every_report() {
    let repo = on_a_branch(IN_CI);
    let reason = "- gone\n::error::x\n## sprag: pass <img src=x> [a](http://b) @team \u{1b}[2J";
    repo.must("git rm -q tests/test_app.py");
    let mut request = repo.command("sprag request --reason=\"$REASON\"");
    assert!(
        request
            .env("REASON", reason)
            .output()
            .unwrap()
            .status
            .success()
    );
    repo.commit();
    for format in [
        "text", "prompt", "json", "github", "gitlab", "sarif", "markdown",
    ] {
        let report = repo
            .sh(&format!("sprag check --base main --format {format}"))
            .stdout;
        let is_forged =
            |line: &str| line.starts_with("::error::x") || line.starts_with("## sprag: pass");
        assert!(report.contains("- gone"), "{format}: {report}");
        assert!(
            !report.contains('\u{1b}') && !report.lines().any(is_forged),
            "{format}: {report}"
        );
    }
    let page = repo.sh("sprag check --base main --format markdown").stdout;
    let quote =
        r"> \- gone ::error::x \#\# sprag: pass \<img src=x\> \[a\](http\://b) @&#8288;team";
    assert!(page.contains(quote), "{page}");
}

#[test]
fn an_agents_check_gives_the_verdict_of_its_stop() {
    let config = "version = 1\n[tests]\ncommand = \"sprag check\"\n";
    let repo = Scratch::adopted(&[
        (".sprag.toml", config),
        ("app.py", CODE),
        ("tests/test_app.py", TEST),
    ]);
    repo.write_god("merged");
    repo.commit();
    repo.start("startup");
    let as_agent = |line: &str| repo.sh(&format!("CLAUDE_CODE_SESSION_ID=one {line}"));
    let agree = |code: i32| {
        let checked = as_agent("sprag check");
        assert!(
            checked.code == code && !checked.stdout.contains("merged.py"),
            "{checked:?}"
        );
        assert_eq!(repo.stop()["decision"] == json!("block"), code == 1);
    };
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    agree(0);
    repo.write("app.py", format!("{CODE}LIMIT = 3\n"));
    agree(1);
    assert_eq!(as_agent("sprag test").code, 0);
    agree(0);
    repo.must("git rm -q tests/test_app.py");
    repo.commit();
    agree(1);
    assert!(
        !as_agent("sprag request --reason gone")
            .stdout
            .contains("merged.py")
    );
    agree(0);
}

#[test]
fn the_check_over_mcp_leaves_out_the_debt_of_others_too() {
    let repo = super::project();
    repo.write_god("merged");
    repo.commit();
    repo.start("startup");
    repo.write_god("own");
    repo.commit();
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "check", "arguments": {}}}),
    ];
    let input = String::from_iter(messages.map(|it| format!("{it}\n")));
    let said = repo.sh_with_input("sprag mcp", &input).stdout;
    assert!(
        said.contains("own.py") && !said.contains("merged.py"),
        "{said}"
    );
}

#[test]
fn an_agent_that_rebases_over_a_persons_waiver_is_not_told_to_delete_it() {
    let repo = super::project();
    let mate = repo.with_teammate();
    repo.start("startup");
    mate.must("git switch -qc topic");
    mate.write_god("route");
    super::approval::approve(&mate, "");
    mate.commit();
    mate.must("git push -q origin topic && git switch -q main");
    mate.write("notes.md", "later");
    mate.commit();
    mate.must("git push -q");
    repo.must("git fetch -q && git switch -q topic && git rebase -q origin/main && git push -qf");
    assert_passes(repo.stop());
    let prompt = repo.sh("AI_AGENT=1 sprag check --base origin/main").stdout;
    assert!(
        prompt.contains("leave it as it is") && !prompt.contains("Delete"),
        "{prompt}"
    );
}
