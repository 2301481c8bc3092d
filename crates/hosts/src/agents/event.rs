//! What an agent writes to a hook's standard input. Agents differ only in names.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Agent;

#[derive(Debug, PartialEq)]
pub struct Event {
    /// As the agent's settings spell it.
    pub name: String,
    pub session: String,
    pub subagent: Option<String>,
    pub cwd: PathBuf,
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
    /// The agent says that it is done; `again` from a block until the next prompt.
    Stop {
        message: String,
        again: bool,
    },
    Other,
}

impl Event {
    pub fn parse(input: &[u8]) -> Result<Self> {
        let json: Value = serde_json::from_str(&sprag_syntax::decode(input))
            .context("the hook's input is not JSON")?;
        let name = text(&json, &["/hook_event_name"])
            .context("the hook's input has no `hook_event_name`")?;
        let cwd = text(&json, &["/cwd", "/workspace_roots/0"]);
        Ok(Self {
            name: name.to_owned(),
            session: owned(&json, &["/conversation_id", "/session_id"]),
            subagent: text(&json, &["/agent_id"]).map(str::to_owned),
            cwd: cwd.unwrap_or(".").into(),
            transcript: text(&json, &["/agent_transcript_path", "/transcript_path"])
                .map(PathBuf::from),
            moment: Moment::of(name, &json),
        })
    }
}

impl Moment {
    fn of(name: &str, json: &Value) -> Self {
        // Compaction stops a subagent with no type, and Cursor reports a turn cut short as a stop.
        let is_compaction = name == "SubagentStop" && json["agent_type"] == "";
        if is_compaction || matches!(json["status"].as_str(), Some("aborted" | "error")) {
            return Self::Other;
        }
        let continued = matches!(json["source"].as_str(), Some("resume" | "compact"));
        let again = json["stop_hook_active"] == true || json["loop_count"].as_u64() > Some(0);
        match name {
            "SessionStart" | "sessionStart" | "SubagentStart" => Self::Start { fresh: !continued },
            "PreToolUse" | "BeforeTool" | "beforeShellExecution" => {
                Self::Shell(owned(json, &["/tool_input/command", "/command"]))
            }
            "ConfigChange" => Self::SettingsChanged(owned(json, &["/file_path"]).into()),
            "Stop" | "stop" | "SubagentStop" | "AfterAgent" => Self::Stop {
                message: owned(json, &["/last_assistant_message", "/prompt_response"]),
                again,
            },
            _ => Self::Other,
        }
    }
}

/// The first of these fields that holds some text.
fn text<'j>(json: &'j Value, pointers: &[&str]) -> Option<&'j str> {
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
