//! The shells in which an agent's hooks are tried.

use sprag_hosts::agents::Agent;

use crate::commands::init::wiring::lasting_path;

/// The one that `agent` runs its hooks in on this machine.
pub fn of(agent: Agent) -> &'static str {
    let own = agent.host().shell;
    // Claude Code takes the shell that comes with git.
    if cfg!(windows) && agent != Agent::Claude {
        installed("pwsh").unwrap_or("powershell")
    } else {
        installed(own).unwrap_or("sh")
    }
}

/// PowerShell, where it is at hand but not the agent's shell. Teammates on Windows get the same hooks.
pub fn of_teammates(agent: Agent) -> Option<&'static str> {
    installed("pwsh").filter(|&shell| shell != of(agent))
}

fn installed(shell: &'static str) -> Option<&'static str> {
    let file = format!("{shell}{}", std::env::consts::EXE_SUFFIX);
    let mut folders = lasting_path().into_iter();
    folders.any(|it| it.join(&file).is_file()).then_some(shell)
}

/// What makes `shell` run the next argument.
pub fn options(shell: &str) -> &'static [&'static str] {
    match shell {
        "pwsh" | "powershell" => &["-NoProfile", "-NonInteractive", "-Command"],
        _ => &["-c"],
    }
}
