//! A clone in which nobody ran `init`, and a workspace of several.

use serde_json::json;

use super::{project, started};
use crate::support::Scratch;

fn told_at_start(repo: &Scratch) -> String {
    repo.start("startup")["hookSpecificOutput"]["additionalContext"].to_string()
}

#[test]
fn a_session_puts_the_git_hook_in_place() {
    let repo = project();
    assert!(!told_at_start(&repo).contains("git hook"));
    assert_eq!(repo.must("git status --short"), "");
    assert!(repo.root.join(".git/hooks/pre-merge-commit").exists());
    repo.write_god("route");
    let commit = repo.sh("git add -A && git commit -m route");
    assert!(
        commit.code != 0 && commit.stderr.contains("[complexity]"),
        "{commit:?}"
    );
}

#[test]
fn it_says_so_where_it_would_have_to_move_or_share_a_hook() {
    let own_hook =
        "printf '#!/bin/sh\\n' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit";
    for (setup, cause) in [
        (own_hook, "does not run sprag"),
        ("git config core.hooksPath .husky/_", "npx husky"),
        (
            "git config --global core.hooksPath ~/hooks",
            "not this repository's alone",
        ),
        ("rm -r .git/hooks && : > .git/hooks", "cannot write"),
    ] {
        let repo = project();
        repo.must(setup);
        let told = told_at_start(&repo);
        assert!(
            told.contains("git hook is missing") && told.contains(cause),
            "{told}"
        );
        repo.must("! grep -rs sprag .git/hooks/pre-commit .husky ~/hooks");
    }
}

#[test]
fn a_manager_that_runs_sprag_is_left_alone() {
    let repo = project();
    repo.must("mkdir -p .husky/_ && git config core.hooksPath .husky/_");
    repo.must("cd .husky && echo '. h' > _/pre-commit && chmod +x _/pre-commit");
    repo.write(".husky/pre-commit", "sprag check --staged\n");
    assert!(!told_at_start(&repo).contains("git hook"));
}

#[test]
fn each_root_of_a_workspace_is_judged() {
    let [first, second, third, unadopted] = [started(), project(), project(), Scratch::new()];
    let roots = [
        unadopted.home.path(),
        &unadopted.root,
        &first.root,
        &second.root,
        &third.root,
    ];
    let ask = |event: &str| {
        let input =
            json!({"hook_event_name": event, "conversation_id": "two", "workspace_roots": roots});
        first.answer("sprag hook cursor", &input.to_string())
    };
    second.write_god("draft");
    ask("sessionStart");
    unadopted.write_god("free");
    assert!(ask("stop").is_null());
    second.write_god("route");
    third.write_god("parse");
    let prompt = ask("stop")["followup_message"].to_string();
    assert!(
        prompt.contains("route.py") && prompt.contains("parse.py"),
        "{prompt}"
    );
    assert!(!prompt.contains("draft.py"));
}

#[test]
fn doctor_says_when_an_agent_does_not_trust_the_folder() {
    let repo = project();
    repo.must("sprag init --yes --agent gemini --agent codex");
    let report = repo.must("sprag doctor");
    assert!(
        report.contains("Gemini CLI skips") && report.contains("Codex skips"),
        "{report}"
    );
    let folders = json!({repo.root.join("any").to_str().unwrap(): "TRUST_PARENT"});
    repo.write("../.gemini/trustedFolders.json", folders.to_string());
    let hook = format!("{}/.codex/hooks.json:stop:0:0", repo.root.display());
    repo.write(
        "../.codex/config.toml",
        format!("[hooks.state.'{hook}']\ntrusted_hash = 'sha256:0'\n"),
    );
    assert!(!repo.must("sprag doctor").contains("skips"));
}
