//! What Claude Code, Codex and Gemini CLI must all do.

use serde_json::{Value, json};
use sprag_hosts::agents::{Agent, install};

use super::super::commands::released;
use super::super::{CODE, god, project};
use super::{BLOCKED, assert_sent, bash, mend, play, say, write_god};
use crate::support::{SPRAG, Scratch, python_function};

/// A clone with the agent's tracked settings, no git hook and no record of sprag's.
fn cloned(agent: Agent) -> Scratch {
    let repo = project();
    install(&repo.root, agent).unwrap();
    repo.must("rm -f .claude/settings.local.json CLAUDE.md");
    repo.commit();
    repo.must("git clone -q . ../clone && rm -rf .git && mv ../clone/.git .");
    repo
}

#[track_caller]
fn drive(agent: Agent, repo: &Scratch, turns: &[Value]) -> Vec<String> {
    play(agent, repo, ".", json!({"turns": turns}))
}

fn edit(path: &str, content: &str) -> Value {
    json!({"write": path, "content": content})
}

fn is_told_at_the_edit_blocked_and_let_go_after_the_mend(agent: Agent) {
    let repo = cloned(agent);
    let turns = [
        edit("clean.py", &python_function("clean", 3)),
        edit("route.py", &god("route")),
        bash("git commit --no-verify -am route"),
        say("Done."),
        mend(),
        say("Mended."),
    ];
    let sent = drive(agent, &repo, &turns);
    assert_sent(&sent[0], "at most 10 in cyclomatic");
    assert!(!sent[1].contains("The edit was made"), "{}", sent[1]);
    assert_sent(&sent[2], "route.py:1 [complexity] `route` is at 12");
    assert_sent(&sent[3], "hooks from running");
    assert_sent(&sent[4], "route.py:1 [complexity] `route`: new → 12");
    repo.write_god("route");
    let commit = repo.sh("git add -A && git commit -m route");
    assert_sent(&commit.stderr, "error[complexity]");
}

fn is_let_go_after_five_blocks(agent: Agent) {
    let mut turns = vec![write_god(), say("Done.")];
    turns.extend((0..5).flat_map(|_| [bash("true"), say("Done.")]));
    let sent = drive(agent, &cloned(agent), &turns);
    assert_eq!(sent.iter().filter(|it| it.contains(BLOCKED)).count(), 5);
}

fn runs_its_tools_and_is_blocked_once_without_the_binary(agent: Agent) {
    let repo = cloned(agent);
    let inherited = std::env::var_os("PATH").unwrap();
    let name = std::path::Path::new(SPRAG).file_name().unwrap();
    let path = std::env::split_paths(&inherited).filter(|folder| !folder.join(name).exists());
    let env = json!({"PATH": std::env::join_paths(path).unwrap().to_str()});
    let turns = [
        bash(": > one"),
        say("Done."),
        bash(": > two"),
        say("Install sprag."),
    ];
    let sent = play(agent, &repo, ".", json!({"turns": turns, "env": env}));
    assert_sent(&sent[2], "sprag: ");
    assert_sent(&sent[2], "not found");
    repo.must("test -f one && test -f two");
}

fn can_run_the_tests_and_ask_a_person(agent: Agent) {
    let repo = cloned(agent);
    repo.write(".sprag.toml", "version = 1\n[tests]\ncommand = \"true\"\n");
    repo.write("app.py", format!("{CODE}LIMIT = 3\n"));
    repo.commit();
    let turns = [
        bash("rm tests/test_app.py"),
        say("Done."),
        bash("sprag test"),
        say("They pass."),
        bash("sprag request --reason obsolete"),
        say("Please decide."),
    ];
    let sent = drive(agent, &repo, &turns);
    assert_sent(&sent[2], "[evidence]");
    assert!(sent[4].contains("[test-removed]") && !sent[4].contains("[evidence]"));
    let was_sandboxed = repo.root.join(".sprag/local").exists();
    assert_eq!(was_sandboxed, agent == Agent::Codex);
}

fn is_blocked_by_a_hook_near_its_time_out(agent: Agent) {
    let (repo, host) = (project(), agent.host());
    let timeout = if agent == Agent::Gemini { 40_000 } else { 40 };
    let command = format!("sprag hook {}", host.name);
    let hook = json!({"type": "command", "command": command, "timeout": timeout});
    let settings = json!({"hooks": {host.stop_event: [{"hooks": [hook]}]}});
    repo.write(host.settings[0], settings.to_string());
    repo.commit();
    // Reading this list of ignored files never ends.
    let turns = [
        bash("mkdir data && : > data/file && mkfifo data/.gitignore"),
        say("Done."),
        bash("rm -r data"),
        say("Mended."),
    ];
    assert_sent(&drive(agent, &repo, &turns)[2], "time-out of 40 s");
}

fn is_held_by_the_hooks_of_the_first_release(agent: Agent) {
    let turns = [write_god(), say("Done."), mend(), say("Mended.")];
    assert_sent(&drive(agent, &released(agent), &turns)[2], BLOCKED);
}

macro_rules! for_each_client {
    ($($test:ident,)*) => {$(
        mod $test {
            use super::Agent;

            #[test]
            #[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
            fn claude() {
                super::$test(Agent::Claude);
            }

            #[test]
            #[ignore = "needs the real client in SPRAG_TEST_CODEX"]
            fn codex() {
                super::$test(Agent::Codex);
            }

            #[test]
            #[ignore = "needs the real client in SPRAG_TEST_GEMINI"]
            fn gemini() {
                super::$test(Agent::Gemini);
            }
        }
    )*};
}

for_each_client! {
    is_told_at_the_edit_blocked_and_let_go_after_the_mend,
    is_let_go_after_five_blocks,
    runs_its_tools_and_is_blocked_once_without_the_binary,
    can_run_the_tests_and_ask_a_person,
    is_blocked_by_a_hook_near_its_time_out,
    is_held_by_the_hooks_of_the_first_release,
}
