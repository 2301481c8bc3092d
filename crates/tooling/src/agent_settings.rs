//! The hooks in the settings of coding agents, for the gate that guards them and the installer.

use serde_json::Value;
use sprag_grammars::tools::listed;
use sprag_snapshot::document::{entries, items, select};

/// Where an agent keeps its tracked hooks, and how it reads them.
pub struct Format {
    pub agent: &'static str,
    /// What the paths of its settings start with.
    pub start: &'static str,
    /// What may follow that, where it does not read every file.
    endings: Option<&'static str>,
    /// How many of its units of time make a second.
    pub per_second: f64,
    /// It drops a file with so much as a comment or a trailing comma.
    is_strict: bool,
}

const fn format(agent: &'static str, start: &'static str) -> Format {
    Format {
        agent,
        start,
        endings: None,
        per_second: 1.0,
        is_strict: false,
    }
}

pub static FORMATS: [Format; 5] = [
    Format {
        endings: Some(".json .local.json"),
        is_strict: true,
        ..format("Claude Code", ".claude/settings")
    },
    format("Codex", ".codex/"),
    format("Cursor", ".cursor/hooks.json"),
    Format {
        per_second: 1000.0,
        ..format("Gemini CLI", ".gemini/settings.json")
    },
    format("Copilot", ".github/hooks/"),
];

pub const DISABLE_ALL_HOOKS: &str = "disableAllHooks";

/// Settings that end all hooks, with the value that does.
const OFF_SWITCHES: [(&str, bool); 6] = [
    (DISABLE_ALL_HOOKS, true),
    ("hooksConfig.enabled", false),
    ("hooks.enabled", false),
    ("tools.enableHooks", false),
    ("features.hooks", false),
    ("features.codex_hooks", false),
];

impl Format {
    /// Whether the agent loads the file at `path`, which holds `text`.
    pub fn loads(&self, path: &str, text: &str) -> bool {
        let is_named = |ending| self.endings.is_none_or(|known| listed(known, ending));
        is_settings(path)
            && path.strip_prefix(self.start).is_some_and(is_named)
            && (!self.is_strict || is_strict_json(text))
    }
}

pub fn is_settings(path: &str) -> bool {
    let is_data = path.ends_with(".json") || path.ends_with(".toml");
    is_data && FORMATS.iter().any(|format| path.starts_with(format.start))
}

pub fn is_strict_json(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok()
}

/// The keys by which `settings` switch all hooks off.
pub fn off_switches(settings: &Value) -> impl Iterator<Item = &'static str> {
    let is_thrown = |(key, off): &(&str, bool)| select(settings, key).iter().any(|it| *it == off);
    OFF_SWITCHES
        .into_iter()
        .filter(is_thrown)
        .map(|(key, _)| key)
}

/// One command that an agent runs on an event.
pub struct Handler<'v> {
    pub event: &'v str,
    /// The entry of the event's list: the handler itself, or its `{"matcher": …, "hooks": […]}`.
    pub group: &'v Value,
    pub options: &'v Value,
    /// The group's place in the event's list, and the handler's in the group.
    pub place: (usize, Option<usize>),
}

pub fn handlers(settings: &Value) -> Vec<Handler<'_>> {
    let mut found = Vec::new();
    for (event, groups) in entries(&settings["hooks"]) {
        for (outer, group) in items(groups).iter().enumerate() {
            let handler = |inner, options| Handler {
                event,
                group,
                options,
                place: (outer, inner),
            };
            match group.get("hooks").map(items) {
                Some(members) => {
                    let members = members.iter().enumerate();
                    found.extend(members.map(|(inner, options)| handler(Some(inner), options)));
                }
                None => found.push(handler(None, group)),
            }
        }
    }
    found
}
