//! What an agent writes to a hook's standard input. Agents differ only in names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Agent, Edit};

#[derive(Debug, PartialEq)]
pub struct Event {
    /// As the agent's settings spell it.
    pub name: String,
    pub session: String,
    pub subagent: Option<String>,
    /// Where the agent works: its own folder first, then each root of its workspace. Never empty.
    pub folders: Vec<PathBuf>,
    /// Cursor and Copilot also run the hooks that are meant for Claude Code.
    pub sender: Agent,
    pub transcript: Option<PathBuf>,
    pub moment: Moment,
}

#[derive(Debug, PartialEq)]
pub enum Moment {
    /// A session or a subagent begins; after a resume or a compaction it is not `fresh`.
    Start {
        fresh: bool,
    },
    /// A shell is about to run this command.
    Shell(String),
    /// This settings file was written or deleted.
    SettingsChanged(PathBuf),
    /// A tool has written these files.
    Edited(Vec<Edit>),
    Stop(Stop),
    Other,
}

/// The agent says that it is done.
#[derive(Debug, Default, PartialEq)]
pub struct Stop {
    pub message: String,
    /// From a block until the next prompt. Gemini CLI clears it at the next tool call already.
    pub is_again: bool,
    /// The same for each hook that is run for this stop; empty if the agent gives nothing such.
    pub id: String,
}

impl Event {
    /// `agent` is the one that the hook's command names.
    pub fn parse(input: &[u8], agent: Agent) -> Result<Self> {
        let json: Value = serde_json::from_str(&sprag_syntax::decode(input))
            .context("the hook's input is not JSON")?;
        let name = text(&json, &["/hook_event_name"])
            .context("the hook's input has no `hook_event_name`")?;
        let folders = folders(&json);
        Ok(Self {
            name: name.to_owned(),
            session: owned(&json, &["/conversation_id", "/session_id"]),
            subagent: text(&json, &["/agent_id"]).map(str::to_owned),
            sender: sender(&json, agent),
            transcript: text(&json, &["/agent_transcript_path", "/transcript_path"])
                .map(PathBuf::from),
            moment: Moment::of(name, &json, &folders[0]),
            folders,
        })
    }

    /// Stands in for input that cannot be read, since that may have been a stop.
    pub fn unreadable(agent: Agent) -> Self {
        Self {
            name: agent.host().stop_event.to_owned(),
            session: String::new(),
            subagent: None,
            folders: vec![".".into()],
            sender: agent,
            transcript: None,
            moment: Moment::Stop(Stop::default()),
        }
    }
}

fn sender(json: &Value, named: Agent) -> Agent {
    let has = |key| json.get(key).is_some();
    match named {
        Agent::Claude if has("conversation_id") => Agent::Cursor,
        Agent::Claude if has("timestamp") && !has("permission_mode") => Agent::Copilot,
        named => named,
    }
}

fn folders(json: &Value) -> Vec<PathBuf> {
    let roots = json["workspace_roots"].as_array().into_iter().flatten();
    let named = std::iter::once(&json["cwd"]).chain(roots);
    let named = named.filter_map(|folder| text(folder, &[""]));
    let mut folders = Vec::from_iter(named.map(|it| native(it, cfg!(windows)).into()));
    if folders.is_empty() {
        folders.push(".".into());
    }
    folders
}

/// Cursor writes a Windows path as in a URL: `/c:/work`.
fn native(path: &str, is_windows: bool) -> &str {
    match path.as_bytes() {
        [b'/', drive, b':', ..] if is_windows && drive.is_ascii_alphabetic() => &path[1..],
        _ => path,
    }
}

impl Moment {
    fn of(name: &str, json: &Value, folder: &Path) -> Self {
        // Compaction stops a subagent with no type, and Cursor reports a turn cut short as a stop.
        let is_compaction = name == "SubagentStop" && json["agent_type"] == "";
        if is_compaction || matches!(json["status"].as_str(), Some("aborted" | "error")) {
            return Self::Other;
        }
        let continued = matches!(json["source"].as_str(), Some("resume" | "compact"));
        match name {
            "SessionStart" | "sessionStart" | "SubagentStart" => Self::Start { fresh: !continued },
            "PreToolUse" | "BeforeTool" | "beforeShellExecution" => {
                Self::Shell(owned(json, &["/tool_input/command", "/command"]))
            }
            "PostToolUse" | "postToolUse" | "AfterTool" => Self::Edited(Edit::all_in(json, folder)),
            "ConfigChange" => Self::SettingsChanged(owned(json, &["/file_path"]).into()),
            "Stop" | "stop" | "SubagentStop" | "AfterAgent" => Self::Stop(Stop::of(json)),
            _ => Self::Other,
        }
    }
}

impl Stop {
    fn of(json: &Value) -> Self {
        let marks = ["timestamp", "generation_id", "loop_count"].map(|key| json.get(key));
        Self {
            message: owned(json, &["/last_assistant_message", "/prompt_response"]),
            is_again: json["stop_hook_active"] == true || json["loop_count"].as_u64() > Some(0),
            id: marks.into_iter().flatten().map(Value::to_string).collect(),
        }
    }
}

/// The first of these fields that holds some text.
pub(super) fn text<'j>(json: &'j Value, pointers: &[&str]) -> Option<&'j str> {
    let mut found = pointers.iter().filter_map(|at| json.pointer(at)?.as_str());
    found.find(|text| !text.is_empty())
}

fn owned(json: &Value, pointers: &[&str]) -> String {
    text(json, pointers).unwrap_or_default().to_owned()
}

impl Agent {
    /// The least input that this agent sends with `event`.
    pub fn payload(self, event: &str, session: &str, cwd: &str) -> String {
        match self {
            Self::Cursor => json!({
                "hook_event_name": event, "conversation_id": session, "workspace_roots": [cwd],
            }),
            _ => json!({"hook_event_name": event, "session_id": session, "cwd": cwd}),
        }
        .to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::native;

    #[test]
    fn a_drive_loses_its_leading_slash_on_windows_alone() {
        assert_eq!(native("/c:/work/shop", true), "c:/work/shop");
        assert_eq!(native("/c:/work/shop", false), "/c:/work/shop");
        assert_eq!(native("//server/share", true), "//server/share");
    }
}
