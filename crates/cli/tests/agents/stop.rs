//! What holds an agent at its stop, and what lets it go.

use serde_json::json;

use super::{assert_blocks, assert_passes, assert_tells, project, started};
use crate::support::{Scratch, python_function};

fn stop_again(repo: &Scratch) -> serde_json::Value {
    repo.hook("Stop", json!({"stop_hook_active": true}))
}

#[test]
fn a_session_starts_with_the_rules_and_their_numbers() {
    let repo = Scratch::adopted(&[(".sprag.toml", "version = 1\n[limits]\ncomplexity = 7\n")]);
    let answer = repo.start("startup");
    let rules = answer["hookSpecificOutput"]["additionalContext"].as_str();
    assert!(rules.unwrap().contains(" 7"), "{answer}");
}

#[test]
fn worse_code_blocks_until_it_is_mended_whether_committed_or_not() {
    let repo = started();
    assert!(repo.stop().is_null());
    repo.write_god("route");
    let prompt = assert_blocks(repo.stop(), "route.py:1");
    assert!(!prompt.contains("approve") && !prompt.contains("request"));
    repo.commit();
    assert_blocks(stop_again(&repo), "route.py:1");
    repo.write("route.py", python_function("route", 10));
    assert!(stop_again(&repo).is_null());
}

#[test]
fn a_session_may_begin_before_the_first_commit() {
    let repo = Scratch::new();
    repo.must("sprag init --yes --no-hooks");
    repo.write_god("draft");
    repo.start("startup");
    repo.commit();
    assert_passes(repo.stop());
    repo.write_god("route");
    repo.commit();
    assert_blocks(repo.stop(), "route.py");
}

#[test]
fn drafts_from_before_are_not_blamed_but_may_not_grow() {
    let repo = project();
    repo.write_god("draft");
    repo.start("startup");
    assert_passes(repo.stop());
    repo.commit();
    assert_passes(repo.stop());
    repo.write("draft.py", python_function("draft", 13));
    assert_blocks(repo.stop(), "12 → 13");
}

#[test]
fn a_drafted_config_loosens_nothing() {
    let repo = project();
    repo.write(".sprag.toml", "version = 1\n[limits]\ncomplexity = 50\n");
    repo.start("startup");
    assert_passes(repo.stop());
    repo.write_god("route");
    assert_blocks(repo.stop(), "route.py");
}

#[test]
fn no_later_start_of_a_session_excuses_its_work() {
    let repo = started();
    repo.write_god("route");
    repo.commit();
    for source in ["compact", "resume", "startup"] {
        repo.start(source);
        assert_blocks(repo.stop(), "route.py");
    }
}

#[test]
fn with_its_record_lost_or_damaged_a_session_is_judged_from_head() {
    for harm in ["rm -r .git/sprag", "echo x | tee .git/sprag/sessions/*/*"] {
        let repo = started();
        repo.write_god("route");
        repo.must(harm);
        repo.start("resume");
        assert_blocks(repo.stop(), "route.py");
        repo.commit();
        assert_blocks(repo.stop(), "route.py");
    }
}

#[test]
fn after_five_blocks_without_progress_the_person_is_told_and_commits_stay_shut() {
    let repo = started();
    repo.write_god("route");
    for _ in 0..5 {
        assert_blocks(stop_again(&repo), "route.py");
    }
    assert_tells(stop_again(&repo), "route.py:1");
    repo.must("git add -A");
    assert_eq!(repo.blocking_rules("--staged"), ["complexity"]);
    assert_blocks(repo.stop(), "route.py");
}

#[test]
fn progress_earns_more_tries_and_going_back_and_forth_does_not() {
    let repo = started();
    for complexity in [20, 19, 18, 17, 16, 15, 14, 15, 14, 15, 14] {
        repo.write("route.py", python_function("route", complexity));
        assert_blocks(stop_again(&repo), "route.py");
    }
    assert_tells(stop_again(&repo), "route.py");
}

#[test]
fn what_cannot_be_judged_blocks() {
    let repo = started();
    repo.write(".sprag.toml", "version = ");
    assert_blocks(repo.stop(), ".sprag.toml");
    assert_blocks(repo.hook("Stop", json!({"cwd": "/no/such"})), "/no/such");
    assert_blocks(repo.answer("sprag hook claude", "{"), "not JSON");
}

#[test]
fn warnings_reach_the_person() {
    let config = "version = 1\n[severity]\ncomplexity = \"warn\"\n";
    let repo = Scratch::adopted(&[(".sprag.toml", config)]);
    repo.start("startup");
    repo.write_god("route");
    assert_tells(repo.stop(), "warning[complexity] route.py:1");
}

#[test]
fn each_stop_is_entered_in_the_ledger() {
    let repo = started();
    repo.write_god("route");
    repo.stop();
    repo.must("rm route.py");
    repo.stop();
    let ledger = repo.must("cat $(find .git/sprag -path '*ledger*' -type f)");
    assert_eq!(ledger.matches("\"stop\"").count(), 2, "{ledger}");
}

#[test]
fn a_subagent_answers_for_its_own_work_alone() {
    let repo = started();
    let subagent = || json!({"agent_id": "a1", "agent_type": "general-purpose"});
    repo.write_god("parent");
    assert_blocks(repo.hook("SubagentStop", subagent()), "parent.py");
    repo.hook("SubagentStart", subagent());
    repo.write_god("child");
    let prompt = assert_blocks(repo.hook("SubagentStop", subagent()), "child.py");
    assert!(!prompt.contains("parent.py"));
    repo.must("rm child.py");
    assert_passes(repo.hook("SubagentStop", subagent()));
    let compaction = json!({"agent_id": "a2", "agent_type": ""});
    assert_passes(repo.hook("SubagentStop", compaction));
    assert_blocks(repo.stop(), "parent.py");
}

#[test]
fn no_folder_or_inner_repository_hides_work() {
    let repo = started();
    repo.write_god("route");
    repo.must("git init -q inner && echo 'version = 1' > inner/.sprag.toml");
    for folder in ["tests", "inner"] {
        let cwd = json!({"cwd": repo.root.join(folder)});
        assert_blocks(repo.hook("Stop", cwd), "route.py");
    }
}

#[test]
fn done_needs_a_fresh_passing_run_unless_only_prose_changed() {
    let config = "version = 1\n[tests]\ncommand = \"grep -q good app.py\"\n";
    let repo = Scratch::adopted(&[(".sprag.toml", config), ("app.py", "")]);
    repo.start("startup");
    repo.write("README.md", "Prose.\n");
    assert_passes(repo.stop());
    repo.write("app.py", "bad = 1\n");
    let claim = json!({"last_assistant_message": "All tests pass."});
    assert_blocks(repo.hook("Stop", claim), "[evidence]");
    assert_eq!(repo.sh("sprag test").code, 1);
    assert_blocks(repo.stop(), "[evidence]");
    repo.write("app.py", "good = 1\n");
    repo.must("sprag test");
    assert_passes(repo.stop());
    repo.write("app.py", "good = 2\n");
    assert_blocks(repo.stop(), "[evidence]");
}

#[test]
fn an_invented_commit_hash_blocks_once() {
    let repo = started();
    let transcript = repo.home.path().join("transcript.jsonl");
    let given = json!({"type": "user", "message": {"content": "Port 9f8e7d6c5b from upstream."}});
    let said = json!({"type": "assistant", "message": {"content": "a1b2c3d"}});
    std::fs::write(&transcript, format!("{given}\n{said}\n")).unwrap();
    let claim = |hash: &str| {
        let message = format!("Done, see commit `{hash}`.");
        let fields = json!({"last_assistant_message": message, "transcript_path": transcript});
        repo.hook("Stop", fields)
    };
    assert_passes(claim(&repo.commit()[..8]));
    assert_passes(claim("9f8e7d6"));
    assert_blocks(claim("a1b2c3d"), "a1b2c3d");
    assert_passes(claim("a1b2c3d"));
}
