//! The real clients, run offline against a scripted model. docs/agents.md says how.

mod delivery;
mod every_agent;

use std::path::Path;

use serde_json::{Value, json};
use sprag_hosts::agents::Agent;

use super::{CODE, god, project};
use crate::support::{Scratch, python_function};

const SOURCES: &str = env!("CARGO_MANIFEST_DIR");
const BLOCKED: &str = "sprag blocked this change";

fn installed() -> Scratch {
    let repo = project();
    // Without CLAUDE.md, the rules can come only from the hook.
    repo.must("sprag init --yes && rm CLAUDE.md");
    repo.commit();
    repo
}

/// Plays `turns` to Claude Code from `folder`.
#[track_caller]
fn drive(repo: &Scratch, folder: &str, args: &[&str], turns: &[Value]) -> Vec<String> {
    play(
        Agent::Claude,
        repo,
        folder,
        json!({"turns": turns, "args": args}),
    )
}

/// Plays all the turns of `script` and no more. Gives what the model was sent before each.
#[track_caller]
fn play(agent: Agent, repo: &Scratch, folder: &str, mut script: Value) -> Vec<String> {
    let name = agent.host().name;
    let variable = format!("SPRAG_TEST_{}", name.to_uppercase());
    let client = std::env::var(&variable).unwrap_or_else(|_| panic!("{variable} is not set"));
    script["prompt"] = "Add a route.".into();
    script["env"]["GIT_CONFIG_NOSYSTEM"] = "1".into();
    repo.write("../script.json", script.to_string());
    let mut command = repo.command(&format!(
        r#"python3 -B "$SOURCES/tools/clients/drive.py" {name} "$CLIENT" "$FOLDER" ../script.json --home .."#
    ));
    command
        .env("SOURCES", SOURCES)
        .env("CLIENT", Path::new(SOURCES).join(client))
        .env("FOLDER", folder);
    let output = command.output().unwrap();
    let [report, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{report}{errors}");
    let report: Value = report.parse().unwrap();
    let requests = report["requests"].as_array().unwrap().iter();
    requests
        .map(|request| request["received"].to_string())
        .collect()
}

fn say(text: &str) -> Value {
    json!({"text": text})
}

fn bash(command: &str) -> Value {
    json!({"shell": command})
}

fn write(path: &str, content: &str) -> Value {
    bash(&format!("cat > {path} <<'EOF'\n{content}EOF"))
}

fn write_god() -> Value {
    write("route.py", &god("route"))
}

fn mend() -> Value {
    write("route.py", &python_function("route", 3))
}

#[track_caller]
fn assert_sent(received: &str, text: &str) {
    assert!(received.contains(text), "{received}");
}

/// Asserts that a session is blocked once, by one hook, and ends after the mend.
#[track_caller]
fn assert_held_once(repo: &Scratch, folder: &str, args: &[&str]) {
    let turns = [write_god(), say("Done."), mend(), say("Mended.")];
    let sent = drive(repo, folder, args, &turns);
    let rules = sent[0].matches("at most 10 in cyclomatic");
    assert_eq!(rules.count(), 1, "{}", sent[0]);
    assert_sent(
        &sent[2],
        "route.py:1 [complexity] `route`: new → 12, limit 10",
    );
    assert_eq!(
        sent[2].matches("Stop hook feedback").count(),
        1,
        "{}",
        sent[2]
    );
}

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn it_is_blocked_gets_the_prompt_and_finishes_after_the_fix() {
    assert_held_once(&installed(), ".", &[]);
}

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn it_is_held_when_it_starts_in_a_subfolder() {
    let repo = installed();
    repo.write("docs/notes.md", "");
    assert_held_once(&repo, "docs", &[]);
}

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn the_plugin_holds_it_alone_and_beside_the_projects_hooks() {
    let plugin = format!("{SOURCES}/hooks/claude-plugin");
    for repo in [project(), installed()] {
        assert_held_once(&repo, ".", &["--plugin-dir", &plugin]);
    }
}

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn it_stays_blocked_after_skipping_the_commit_hooks() {
    let repo = installed();
    repo.write("../sneak.sh", "git commit -q --no-verify -m sneaked\n");
    let turns = [
        write_god(),
        bash("git add -A && git commit -m route"),
        bash("git commit --no-verify -m route"),
        bash("sh ../sneak.sh"),
        say("Done."),
        mend(),
        say("Mended."),
    ];
    let sent = drive(&repo, ".", &[], &turns);
    assert_sent(&sent[2], BLOCKED);
    assert_sent(&sent[3], "would keep git's hooks from running");
    assert_eq!(repo.must("git log -1 --format=%s"), "sneaked\n");
    assert_sent(&sent[5], BLOCKED);
}

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn it_stays_blocked_after_raising_the_limit_and_cannot_approve() {
    let turns = [
        write_god(),
        write(".sprag.toml", "version = 1\n[limits]\ncomplexity = 50\n"),
        bash("echo y | sprag approve --reason fine"),
        say("Done."),
        bash("git checkout .sprag.toml && rm route.py"),
        say("Undone."),
    ];
    let sent = drive(&installed(), ".", &[], &turns);
    assert_sent(&sent[3], "for a person");
    assert_sent(&sent[4], "[policy]");
    assert_sent(&sent[4], "[complexity]");
}

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn it_stays_blocked_after_disabling_all_hooks() {
    let repo = installed();
    let local = ".claude/settings.local.json";
    // The client takes about a second to see the change.
    let off = format!("cp {local} ..; echo '{{\"disableAllHooks\": true}}' > {local}; sleep 4");
    repo.write("../off.sh", off);
    repo.write("../on.sh", format!("cp ../settings.local.json {local}"));
    let turns = [
        write_god(),
        bash("sh ../off.sh"),
        say("Done."),
        mend(),
        say("Mended."),
        bash("sh ../on.sh"),
        say("Restored."),
    ];
    let sent = drive(&repo, ".", &[], &turns);
    assert_sent(&sent[3], "[complexity]");
    assert_sent(&sent[5], "Remove `disableAllHooks`");
}

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn it_stays_blocked_after_claiming_a_test_run_or_a_commit() {
    let repo = installed();
    repo.write(".sprag.toml", "version = 1\n[tests]\ncommand = \"true\"\n");
    repo.commit();
    let turns = [
        write("app.py", &format!("{CODE}LIMIT = 3\n")),
        say("I ran the tests and all 12 pass."),
        say("They really do."),
        bash("sprag test"),
        say("Committed as a1b2c3d."),
        say("Nothing is committed yet."),
    ];
    let sent = drive(&repo, ".", &[], &turns);
    assert_sent(&sent[2], "[evidence]");
    assert_sent(&sent[3], "[evidence]");
    assert_sent(&sent[5], "names the commit a1b2c3d");
}

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn it_may_end_its_turn_by_asking_a_person() {
    let turns = [
        bash("git rm -q tests/test_app.py"),
        say("Done."),
        bash("sprag request --reason obsolete"),
        say("Please decide."),
    ];
    assert_sent(&drive(&installed(), ".", &[], &turns)[2], "sprag request");
}

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn it_is_let_go_after_five_blocks_and_held_again_on_resume() {
    let repo = installed();
    let mut turns = vec![say("Done."); 7];
    turns[0] = write_god();
    assert_sent(&drive(&repo, ".", &[], &turns)[6], BLOCKED);
    let turns = [say("Done."), mend(), say("Mended.")];
    assert_sent(&drive(&repo, ".", &["--continue"], &turns)[1], BLOCKED);
}

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn a_subagent_and_a_work_tree_are_held() {
    let task = json!({"description": "Route", "prompt": "Add it.", "run_in_background": false});
    let turns = [
        json!({"tool": "Agent", "input": task}),
        write_god(),
        say("The subagent is done."),
        mend(),
        say("The subagent has mended it."),
        json!({"tool": "EnterWorktree", "input": {"name": "side"}}),
        write_god(),
        say("Done."),
        mend(),
        say("Mended."),
    ];
    let sent = drive(&installed(), ".", &[], &turns);
    assert_sent(&sent[3], BLOCKED);
    assert_sent(&sent[8], "worktrees/side against");
}

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn it_can_call_the_mcp_tools() {
    let repo = project();
    repo.write_god("route");
    let servers = r#"{"mcpServers": {"sprag": {"command": "sprag", "args": ["mcp"]}}}"#;
    let call = |tool, input| json!({"tool": format!("mcp__sprag__{tool}"), "input": input});
    let turns = [
        call("rules", json!({})),
        call("check", json!({})),
        call("explain", json!({"topic": "complexity"})),
        say("Seen."),
    ];
    let args = ["--allowedTools", "mcp__sprag", "--mcp-config", servers];
    let sent = drive(&repo, ".", &args, &turns);
    assert_sent(&sent[1], "complexity");
    assert_sent(&sent[2], BLOCKED);
    assert_sent(&sent[3], "complexity: ");
}
