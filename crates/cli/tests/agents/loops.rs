//! No stop passes unjudged in silence, and none is blocked without end.

use serde_json::{Value, json};
use sprag_hosts::agents::Agent;

use super::{assert_blocks, assert_passes, assert_tells, project, started};
use crate::support::{Scratch, python_function};

/// Stops until it is let go, as an agent would that mends nothing. Gives the reasons of the
/// blocks, and the last answer.
#[track_caller]
fn insist(mut stop: impl FnMut(bool) -> Value) -> (Vec<String>, Value) {
    let mut reasons = Vec::new();
    while reasons.len() < 60 {
        let answer = stop(!reasons.is_empty());
        let Some(reason) = answer["reason"].as_str() else {
            return (reasons, answer);
        };
        reasons.push(reason.to_owned());
    }
    panic!("the stop is blocked without end: {}", reasons[0]);
}

fn stop_of_codex(repo: &Scratch, is_again: bool) -> Value {
    let input =
        json!({"hook_event_name": "Stop", "session_id": "one", "stop_hook_active": is_again});
    repo.answer("sprag hook codex", &input.to_string())
}

/// A file in the place of a folder stops even root from writing there.
fn make_unwritable(repo: &Scratch, folders: &[&str]) {
    for folder in folders {
        repo.must(&format!("rm -rf {folder} && : > {folder}"));
    }
}

#[test]
fn a_folder_without_git_holds_the_agent_for_five_stops_in_each_turn() {
    let repo = project();
    repo.must("rm -rf .git");
    for _turn in 0..2 {
        let (reasons, last) = insist(|is_again| stop_of_codex(&repo, is_again));
        assert_eq!(reasons.len(), 5);
        assert!(
            reasons[0].contains("not in a git repository"),
            "{reasons:?}"
        );
        assert_tells(last, "not in a git repository");
    }
}

#[test]
fn input_that_cannot_be_read_does_too() {
    let repo = project();
    let (reasons, last) = insist(|_| repo.answer("sprag hook codex", "{"));
    assert_eq!(reasons.len(), 5);
    assert_tells(last, "not JSON");
}

#[test]
fn blocks_are_counted_wherever_something_can_be_written() {
    let folders = [".git/sprag", ".sprag/local", "../tmp"];
    for (unwritable, blocks) in [(1, 5), (2, 5), (3, 1)] {
        let repo = project();
        make_unwritable(&repo, &folders[..unwritable]);
        assert!(repo.start("startup").to_string().contains("complexity"));
        repo.write_god("route");
        let (reasons, last) = insist(|is_again| stop_of_codex(&repo, is_again));
        assert_eq!(reasons.len(), blocks, "{unwritable}");
        assert!(reasons[0].contains("route.py:1"), "{reasons:?}");
        assert_tells(last, "let the agent stop");
    }
}

#[test]
fn test_and_request_work_without_the_git_directory_and_leave_git_nothing_to_see() {
    let config = "version = 1\n[tests]\ncommand = \"true\"\n";
    let repo = project();
    repo.write(".sprag.toml", config);
    repo.commit();
    repo.start("startup");
    repo.must("rm tests/test_app.py && mv .git/sprag ../kept");
    make_unwritable(&repo, &[".git/sprag"]);
    repo.must("sprag test && sprag request --reason obsolete");
    repo.must("rm .git/sprag && mv ../kept .git/sprag");
    assert_tells(repo.stop(), "obsolete");
    assert_eq!(repo.must("git status --short"), " D tests/test_app.py\n");
    repo.write("app.py", "");
    assert_blocks(repo.stop(), "[evidence]");
    repo.must("sprag test");
    assert!(!repo.stop().to_string().contains("[evidence]"));
}

#[test]
fn adding_faults_and_mending_some_is_not_progress_for_ever() {
    let (repo, mut stops) = (started(), 0);
    let (reasons, last) = insist(|is_again| {
        stops += 1;
        repo.write(
            "route.py",
            python_function("route", 11 + stops + stops % 2 * 2),
        );
        stop_of_codex(&repo, is_again)
    });
    assert_eq!(reasons.len(), 50);
    assert_tells(last, "route.py");
}

#[test]
fn one_stop_counts_once_however_many_hooks_answer_it() {
    for agents in [&["copilot", "claude"][..], &["claude", "claude", "copilot"]] {
        let (repo, mut stops) = (started(), 0);
        repo.write_god("route");
        let (reasons, _) = insist(|is_again| {
            stops += 1;
            let input = json!({
                "hook_event_name": "Stop", "session_id": "one",
                "timestamp": format!("2027-01-01T00:00:{stops:02}Z"), "stop_hook_active": is_again,
            });
            let ask = |agent| repo.answer(&format!("sprag hook {agent}"), &input.to_string());
            let answers = Vec::from_iter(agents.iter().map(ask));
            assert!(answers.iter().all(|it| *it == answers[0]), "{answers:?}");
            answers[0]["hookSpecificOutput"].clone()
        });
        assert_eq!(reasons.len(), 5);
        let ledger = repo.read(".git/sprag/ledger.jsonl");
        assert_eq!(ledger.matches("\"stop\"").count(), 6, "{ledger}");
    }
}

/// Reading a transcript that is a named pipe never ends.
fn stalled_stop(repo: &Scratch, is_again: bool) -> Value {
    json!({
        "hook_event_name": "Stop", "session_id": "one", "stop_hook_active": is_again,
        "last_assistant_message": "Committed as a1b2c3d.",
        "transcript_path": repo.home.path().join("pipe"),
    })
}

#[test]
fn a_hook_near_its_time_out_blocks_and_says_so() {
    for (agent, timeout) in [(Agent::Codex, 1), (Agent::Claude, 1), (Agent::Gemini, 1000)] {
        let (repo, host) = (project(), agent.host());
        let command = format!("sprag hook {}", host.name);
        let hook = json!({"type": "command", "command": command, "timeout": timeout});
        let settings = json!({"hooks": {host.stop_event: [{"hooks": [hook]}]}});
        repo.write(host.settings[0], settings.to_string());
        repo.must("mkfifo ../pipe");
        let (reasons, last) = insist(|is_again| {
            let mut input = stalled_stop(&repo, is_again);
            input["hook_event_name"] = host.stop_event.into();
            repo.answer(&command, &input.to_string())
        });
        assert_eq!(reasons.len(), 5);
        assert!(reasons[0].contains("time-out of 1 s"), "{reasons:?}");
        assert_tells(last, "ran out of time");
    }
}

#[test]
fn a_hook_that_dies_at_every_stop_lets_go_in_the_end() {
    let repo = started();
    repo.must("mkfifo ../pipe");
    // The pipe opens for writing once the hook has opened it too.
    let killed = "sprag hook codex < ../input & exec 3> ../pipe; kill -9 $!";
    for is_again in [false, true, true, true, true] {
        repo.write("../input", stalled_stop(&repo, is_again).to_string());
        assert_eq!(repo.must(killed), "");
    }
    assert_tells(stop_of_codex(&repo, true), "crashed");
    assert_passes(stop_of_codex(&repo, false));
    repo.write_god("route");
    assert_blocks(stop_of_codex(&repo, false), "route.py");
}
