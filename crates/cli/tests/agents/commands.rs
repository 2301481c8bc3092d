//! The commands in the agents' settings, in each shell that may run them.

use std::path::PathBuf;

use serde_json::json;
use sprag_hosts::agents::{Agent, CLAUDE_LOCAL, Hook, Settings, install, status};

use super::hosts::installed;
use super::project;
use crate::support::{Run, Scratch};

const RELEASED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/crates/cli/tests/agents/hooks-0.1.0"
);
const NEEDS_POWERSHELL: &str = "SPRAG_TEST_PWSH names PowerShell";

/// Lines that run `../command`, with sprag on `PATH` and without.
struct Shell {
    with_sprag: String,
    without: String,
}

impl Shell {
    fn posix(name: &str) -> Self {
        Self {
            with_sprag: format!(r#"{name} -c "$(cat ../command)""#),
            without: format!(r#"{name} -c "PATH=/nowhere; $(cat ../command)""#),
        }
    }

    /// Gemini CLI's last statement follows the command.
    fn powershell() -> Self {
        let start = |first: &str| {
            let last = r"if (\$LASTEXITCODE -ne 0) { exit \$LASTEXITCODE }";
            format!(
                r#"{} -Command "{first}$(cat ../command); {last}""#,
                powershell()
            )
        };
        Self {
            with_sprag: start(""),
            without: start(r"\$env:PATH = '/nowhere'; "),
        }
    }
}

fn powershell_path() -> PathBuf {
    std::env::var_os("SPRAG_TEST_PWSH")
        .expect(NEEDS_POWERSHELL)
        .into()
}

/// Without ICU, which not every machine has, and without calling home.
const POWERSHELL_VARIABLES: &str = "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
    POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off";

fn powershell() -> String {
    let path = powershell_path();
    format!(
        "{POWERSHELL_VARIABLES} '{}' -NoProfile -NonInteractive",
        path.display()
    )
}

fn hooks(repo: &Scratch, agent: Agent) -> Vec<Hook> {
    let path = repo.root.join(agent.host().settings[0]);
    Settings::read(&path).unwrap().hooks()
}

fn run(repo: &Scratch, line: &str, command: &str, event: &str, is_again: bool) -> Run {
    repo.write("../command", command);
    let input = json!({
        "hook_event_name": event, "session_id": "one", "tool_input": {"command": "ls"},
        "stop_hook_active": is_again, "loop_count": u8::from(is_again),
    });
    repo.sh_with_input(
        &format!("export GEMINI_SESSION_ID=one; {line}"),
        &input.to_string(),
    )
}

fn assert_holds(shell: &Shell, agent: Agent) {
    let (repo, host) = (installed(agent), agent.host());
    let command = status(&repo.root, agent).unwrap().stop_command.unwrap();
    let stop = |line, is_again| {
        let run = run(&repo, line, &command, host.stop_event, is_again);
        let said = format!("{}{}", run.stdout, run.stderr);
        agent.is_block(run.code, &run.stdout).then_some(said)
    };
    assert_eq!(stop(&shell.with_sprag, false), None, "{agent}");
    repo.write_god("route");
    let prompt = stop(&shell.with_sprag, false).unwrap_or_default();
    assert!(
        prompt.contains("route.py:1") && prompt.is_ascii(),
        "{agent}: {prompt}"
    );

    assert_eq!(stop(&shell.without, true), None, "{agent}");
    let excuse = stop(&shell.without, false).unwrap_or_default();
    assert!(excuse.contains("could not run"), "{agent}: {excuse}");
    if agent == Agent::Gemini {
        assert_eq!(stop(&shell.without, false), None);
    }
    let around_tools = hooks(&repo, agent).into_iter();
    for hook in around_tools.filter(|it| it.event.contains("Tool") || it.event.contains("Shell")) {
        let run = run(&repo, &shell.without, &hook.command, &hook.event, false);
        assert_eq!((run.code, &*run.stdout), (0, ""), "{agent}: {run:?}");
    }
}

#[test]
fn a_missing_binary_blocks_one_stop_and_denies_no_tool() {
    for agent in Agent::ALL {
        assert_holds(&Shell::posix("sh"), agent);
        assert_holds(&Shell::posix("bash"), agent);
    }
}

#[test]
#[ignore = "needs PowerShell in SPRAG_TEST_PWSH"]
fn in_powershell_they_do_the_same() {
    for agent in Agent::ALL {
        assert_holds(&Shell::powershell(), agent);
    }
}

/// Windows comes with PowerShell 5.1, which has neither `||` nor `&&`.
#[test]
#[ignore = "needs PowerShell in SPRAG_TEST_PWSH"]
fn in_powershell_all_parse_and_none_is_a_chain() {
    let script = "foreach ($command in Get-Content ../commands) {
        $tokens = $errors = $null
        $null = [Management.Automation.Language.Parser]::ParseInput($command, [ref]$tokens, [ref]$errors)
        $errors.Count + @($tokens | Where-Object Kind -in 'OrOr', 'AndAnd').Count
    }";
    let all = Agent::ALL.into_iter();
    let mut commands = Vec::from_iter(all.flat_map(|agent| hooks(&installed(agent), agent)));
    let expected = "0\n".repeat(commands.len());
    commands.extend(hooks(&released(Agent::Cursor), Agent::Cursor).pop());
    let repo = Scratch::new();
    repo.write(
        "../commands",
        String::from_iter(commands.into_iter().map(|it| it.command + "\n")),
    );
    repo.write("../parse.ps1", script);
    let counts = repo.must(&format!("{} -File ../parse.ps1", powershell()));
    assert_eq!(counts, expected + "1\n");
}

#[test]
#[ignore = "needs PowerShell in SPRAG_TEST_PWSH"]
fn in_powershell_too_doctor_tries_them() {
    let folder = powershell_path().parent().unwrap().display().to_string();
    let doctor = format!("{POWERSHELL_VARIABLES} PATH=\"$PATH:{folder}\" sprag doctor");
    let repo = project();
    repo.must("sprag init --yes --agent gemini");
    let report = repo.must(&doctor);
    assert!(
        report.contains("in bash") && !report.contains("on Windows"),
        "{report}"
    );
    repo.must(&format!(
        "cp '{RELEASED}/gemini.json' .gemini/settings.json"
    ));
    let report = repo.must(&doctor);
    assert!(
        report.contains("on Windows") && report.contains("lets a planted"),
        "{report}"
    );
}

/// A project with the settings that version 0.1.0 wrote.
pub(super) fn released(agent: Agent) -> Scratch {
    let (repo, host) = (project(), agent.host());
    let text = std::fs::read(format!("{RELEASED}/{}.json", host.name)).unwrap();
    for path in host.settings {
        repo.write(path, &text);
    }
    repo.write(".git/info/exclude", CLAUDE_LOCAL);
    repo.commit();
    repo
}

#[test]
fn the_released_hooks_still_hold_and_renewing_them_is_no_finding() {
    for agent in Agent::ALL {
        let (repo, host) = (released(agent), agent.host());
        let command = status(&repo.root, agent).unwrap().stop_command.unwrap();
        let blocks = || {
            let run = run(
                &repo,
                &Shell::posix("sh").with_sprag,
                &command,
                host.stop_event,
                false,
            );
            agent.is_block(run.code, &run.stdout)
        };
        assert!(!blocks(), "{agent}");
        install(&repo.root, agent).unwrap();
        let [mut renewed, mut fresh] = [&repo, &installed(agent)].map(|it| hooks(it, agent));
        for hooks in [&mut renewed, &mut fresh] {
            hooks.sort_by_key(|hook| hook.event.clone());
        }
        assert_eq!(renewed, fresh);
        assert_eq!(repo.blocking_rules(""), [""; 0], "{agent}");
        repo.write_god("route");
        assert!(blocks(), "{agent}");
    }
}

#[test]
fn weakening_either_shells_part_of_a_command_is_a_finding() {
    for agent in Agent::ALL {
        let (repo, path) = (installed(agent), agent.host().settings[0]);
        let settings = repo.read(path);
        for (old, new) in [
            ("#>; ", "#>; exit 1; "),
            ("<#'} ||", "<#'} >/dev/null ||"),
            ("; exit 0", " >/dev/null; exit 0"),
        ] {
            repo.write(path, settings.replace(old, new));
            let rules = repo.blocking_rules("");
            assert_eq!(
                rules.first().map(|it| &**it),
                Some("policy"),
                "{agent}: {new}"
            );
        }
    }
}

#[test]
fn the_plugin_has_the_projects_commands() {
    let plugin = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/hooks/claude-plugin/hooks/hooks.json"
    );
    let plugin = std::fs::read_to_string(plugin).unwrap();
    let project = installed(Agent::Claude).read(Agent::Claude.host().settings[0]);
    assert_eq!(plugin.replace(" --plugin", ""), project);
}
