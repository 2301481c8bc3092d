//! Coding agents: their settings, the events they send and the answers they read.

mod answer;
pub mod claims;
mod edit;
mod event;
mod install;
mod settings;
mod shell;
mod trust;
mod wiring;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

pub use answer::Answer;
pub use edit::Edit;
pub use event::{Event, Moment, Stop};
pub use install::{Status, install, status, uninstall};
pub use settings::{Hook, Settings};
pub use shell::refusal;
pub use trust::missing_trust;
pub use wiring::{Wiring, loss_of_hooks, time_limit};

/// Claude Code's tracked settings. It reads them only from the folder where it starts.
pub const CLAUDE_SHARED: &str = ".claude/settings.json";
/// Claude Code's settings for one clone, which it reads from a subfolder too. Git must ignore them.
pub const CLAUDE_LOCAL: &str = ".claude/settings.local.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    Cursor,
    Gemini,
    Copilot,
}

/// What sets one agent apart, besides the shape of its answers.
pub struct Host {
    /// As in `sprag hook NAME`.
    pub name: &'static str,
    pub title: &'static str,
    /// The files that hold its hooks, relative to the root. The first is tracked.
    pub settings: &'static [&'static str],
    pub start_event: &'static str,
    pub stop_event: &'static str,
    /// What runs its hooks on Linux and macOS. On Windows PowerShell does.
    pub shell: &'static str,
    /// How long it waits for a hook that has no time-out of its own.
    default_seconds: f64,
    /// Paths that show that a repository is used with it.
    traces: &'static [&'static str],
    /// Variables that its shell has and a person's terminal has not.
    markers: &'static [&'static str],
    template: &'static str,
}

const CLAUDE: Host = Host {
    name: "claude",
    title: "Claude Code",
    settings: &[CLAUDE_SHARED, CLAUDE_LOCAL],
    start_event: "SessionStart",
    stop_event: "Stop",
    shell: "sh",
    default_seconds: 600.0,
    traces: &[".claude", "CLAUDE.md"],
    markers: &["CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID"],
    template: include_str!("../../templates/agents/claude.json"),
};

const CODEX: Host = Host {
    name: "codex",
    title: "Codex",
    settings: &[".codex/hooks.json"],
    start_event: "SessionStart",
    stop_event: "Stop",
    shell: "bash",
    default_seconds: 600.0,
    traces: &[".codex"],
    markers: &["CODEX_THREAD_ID"],
    template: include_str!("../../templates/agents/codex.json"),
};

const CURSOR: Host = Host {
    name: "cursor",
    title: "Cursor",
    settings: &[".cursor/hooks.json"],
    start_event: "sessionStart",
    stop_event: "stop",
    shell: "bash",
    default_seconds: 30.0,
    traces: &[".cursor", ".cursorrules"],
    markers: &["CURSOR_AGENT"],
    template: include_str!("../../templates/agents/cursor.json"),
};

const GEMINI: Host = Host {
    name: "gemini",
    title: "Gemini CLI",
    settings: &[".gemini/settings.json"],
    start_event: "SessionStart",
    stop_event: "AfterAgent",
    shell: "bash",
    default_seconds: 60.0,
    traces: &[".gemini", "GEMINI.md"],
    markers: &["GEMINI_CLI"],
    template: include_str!("../../templates/agents/gemini.json"),
};

const COPILOT: Host = Host {
    name: "copilot",
    title: "GitHub Copilot",
    settings: &[".github/hooks/sprag.json"],
    start_event: "SessionStart",
    stop_event: "Stop",
    shell: "bash",
    default_seconds: 30.0,
    traces: &[".github/hooks", ".github/copilot-instructions.md"],
    markers: &["COPILOT_CLI"],
    template: include_str!("../../templates/agents/copilot.json"),
};

impl Agent {
    pub const ALL: [Self; 5] = [
        Self::Claude,
        Self::Codex,
        Self::Cursor,
        Self::Gemini,
        Self::Copilot,
    ];

    pub fn host(self) -> &'static Host {
        match self {
            Self::Claude => &CLAUDE,
            Self::Codex => &CODEX,
            Self::Cursor => &CURSOR,
            Self::Gemini => &GEMINI,
            Self::Copilot => &COPILOT,
        }
    }

    pub fn is_used_in(self, root: &Path) -> bool {
        let mut traces = self.host().traces.iter();
        traces.any(|trace| root.join(trace).exists())
    }
}

/// The variable that shows this process to run in an agent's shell.
pub fn shell_marker() -> Option<&'static str> {
    let markers = Agent::ALL.iter().flat_map(|agent| agent.host().markers);
    let mut markers = markers.copied().chain(["AI_AGENT"]);
    markers.find(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.host().title)
    }
}

impl FromStr for Agent {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = Self::ALL.map(|agent| agent.host().name);
        let found = names.iter().position(|known| *known == name);
        found
            .map(|index| Self::ALL[index])
            .ok_or_else(|| format!("the agents are {}", names.join(", ")))
    }
}
