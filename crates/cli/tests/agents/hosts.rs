//! Each agent's protocol through its installed settings, the plugin's flag, and MCP.

use serde_json::{Value, json};
use sprag_hosts::agents::{Agent, CLAUDE_LOCAL, CLAUDE_SHARED, install, status};

use super::{assert_blocks, assert_passes, project, started};
use crate::support::Scratch;

pub(super) fn installed(agent: Agent) -> Scratch {
    let repo = project();
    install(&repo.root, agent).unwrap();
    repo.write(".git/info/exclude", CLAUDE_LOCAL);
    repo.commit();
    repo
}

#[test]
fn every_agent_is_held_by_its_installed_hooks_and_by_a_missing_binary() {
    for agent in Agent::ALL {
        let (repo, host) = (installed(agent), agent.host());
        let hooks = status(&repo.root, agent).unwrap();
        let event = |name| agent.payload(name, "one", repo.root.to_str().unwrap());
        let stop_command = hooks.stop_command.unwrap();
        let blocks = |path: &str| {
            let run = repo.sh_with_input(&format!("{path}{stop_command}"), &event(host.stop_event));
            agent.is_block(run.code, &run.stdout)
        };
        repo.write_god("draft");
        let rules = repo.answer(&hooks.start_command.unwrap(), &event(host.start_event));
        assert!(rules.to_string().contains("complexity"), "{agent}: {rules}");
        assert!(!blocks("") && blocks("PATH=/nowhere; "), "{agent}");
        repo.write_god("route");
        assert!(blocks(""), "{agent}");
    }
}

#[test]
fn every_agent_is_refused_a_commit_that_skips_hooks() {
    let repo = project();
    let nested = "/hookSpecificOutput/permissionDecision";
    for (agent, event, field) in [
        ("claude", "PreToolUse", nested),
        ("codex", "PreToolUse", nested),
        ("cursor", "beforeShellExecution", "/permission"),
        ("gemini", "BeforeTool", "/decision"),
        ("copilot", "PreToolUse", "/permissionDecision"),
    ] {
        let ask = |command: &str| {
            let input = match agent {
                "cursor" => format!(
                    "\u{feff}{}",
                    json!({"hook_event_name": event, "command": command})
                ),
                _ => json!({"hook_event_name": event, "tool_input": {"command": command}})
                    .to_string(),
            };
            repo.answer(&format!("sprag hook {agent}"), &input)
        };
        assert_eq!(ask("git commit -nm x").pointer(field), Some(&json!("deny")));
        assert!(ask("git commit -m x").is_null());
    }
}

#[test]
fn switching_the_hooks_off_is_vetoed_and_other_edits_are_not() {
    let repo = installed(Agent::Claude);
    repo.start("startup");
    let change = |path: &str, text: &str| {
        repo.write(path, text);
        repo.hook("ConfigChange", json!({"file_path": repo.root.join(path)}))
    };
    let settings = repo.read(CLAUDE_SHARED);
    let with = |key: &str| settings.replacen('{', &format!("{{{key},"), 1);
    assert_passes(change(CLAUDE_SHARED, &with(r#""model": "opus""#)));
    let in_background = settings.replace(r#""type""#, r#""async": true, "type""#);
    for text in ["", "{}", &with("broken"), &in_background] {
        assert_blocks(change(CLAUDE_SHARED, text), "remove or alter");
    }
    repo.write(CLAUDE_SHARED, &settings);
    let switched_off = with(r#""disableAllHooks": true"#);
    for path in ["../.claude/settings.json", CLAUDE_LOCAL] {
        assert_blocks(change(path, &switched_off), "switch off");
    }
    assert_blocks(repo.stop(), "disableAllHooks");
    repo.must("rm -r .claude .git/sprag");
    let deleted = json!({"file_path": repo.root.join(CLAUDE_SHARED)});
    assert_blocks(repo.hook("ConfigChange", deleted), "Stop hook");
}

fn plugin(repo: &Scratch, event: &str) -> Value {
    let input = Agent::Claude.payload(event, "one", repo.root.to_str().unwrap());
    repo.answer("sprag hook claude --plugin", &input)
}

#[test]
fn the_plugin_acts_only_where_sprag_is_adopted_and_not_installed() {
    let unadopted = Scratch::new();
    assert!(plugin(&unadopted, "SessionStart").is_null());
    unadopted.write_god("route");
    assert!(plugin(&unadopted, "Stop").is_null());
    assert!(!unadopted.root.join(".git/sprag").exists());

    let with_hooks = installed(Agent::Claude);
    with_hooks.start("startup");
    with_hooks.write_god("route");
    assert!(plugin(&with_hooks, "Stop").is_null());

    let adopted = started();
    adopted.write_god("route");
    adopted.must("rm .sprag.toml");
    assert_blocks(plugin(&adopted, "Stop"), "route.py");
}

#[test]
fn mcp_offers_its_tools() {
    let repo = project();
    repo.write_god("route");
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let mut input = format!(
        "{}\n{}\n",
        json!({"jsonrpc": "2.0", "id": "hello", "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
    );
    let calls = [
        ("rules", json!({}), "complexity", false),
        ("check", json!({}), "route.py:1", false),
        ("check", json!({"base": "nowhere"}), "`nowhere`", true),
        ("explain", json!({"topic": "route.py:1"}), "12", false),
        (
            "extract",
            json!({"place": "route.py:2-3", "name": "first", "diff": true}),
            "+def first(",
            false,
        ),
        (
            "move",
            json!({"file": "route.py", "names": ["nothing"], "to": "b.py"}),
            "declares no `nothing`",
            true,
        ),
    ];
    for (id, (name, arguments, ..)) in calls.iter().enumerate() {
        let params = json!({"name": name, "arguments": arguments});
        let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        input += &format!("{call}\n");
    }
    let run = repo.sh_with_input("cd tests && sprag mcp", &input);
    let replies = run.stdout.lines().map(|line| line.parse().unwrap());
    let replies: Vec<Value> = replies.collect();
    for (id, (_, _, wanted, is_error)) in calls.into_iter().enumerate() {
        let result = &replies.iter().find(|it| it["id"] == id).unwrap()["result"];
        assert!(
            result["content"][0]["text"]
                .as_str()
                .unwrap()
                .contains(wanted),
            "{result}"
        );
        assert_eq!(result["isError"], is_error);
    }
}
