//! What a hook writes to standard output, always with exit code 0.

use serde_json::{Value, json};

use super::Agent;

#[derive(Debug, PartialEq)]
pub enum Answer {
    Pass,
    /// Lets the agent go on, with a message for the person alone.
    Tell(String),
    /// Gives the agent something to keep in mind.
    Context(String),
    /// Refuses a tool call.
    Deny(String),
    /// Refuses a stop or a change of settings.
    Block(String),
}

impl Answer {
    /// One answer for several repositories: all that is said in the gravest way.
    pub fn join(self, other: Self) -> Self {
        let both = |first: String, second: String| match first.contains(&second) {
            true => first,
            false => format!("{first}\n{second}"),
        };
        match (self, other) {
            (Self::Block(first), Self::Block(second)) => Self::Block(both(first, second)),
            (Self::Context(first), Self::Context(second)) => Self::Context(both(first, second)),
            (Self::Tell(first), Self::Tell(second)) => Self::Tell(both(first, second)),
            (Self::Pass, answer) | (_, answer @ Self::Block(_)) | (answer, _) => answer,
        }
    }
}

impl Agent {
    /// One line, or `None` where this agent needs no answer or has no place for it.
    pub fn encode(self, event: &str, answer: &Answer) -> Option<String> {
        let json = match answer {
            Answer::Pass => return None,
            Answer::Tell(_) if self == Self::Cursor => return None,
            Answer::Tell(message) => json!({"systemMessage": message}),
            Answer::Context(text) => self.context(event, text),
            Answer::Deny(reason) => self.deny(reason),
            Answer::Block(reason) => self.block(event, reason),
        };
        Some(in_ascii(&json) + "\n")
    }

    /// Whether the person is sure to see an [`Answer::Tell`].
    pub fn shows_messages(self) -> bool {
        !matches!(self, Self::Cursor | Self::Copilot)
    }

    fn context(self, event: &str, text: &str) -> Value {
        let fields = json!({"additionalContext": text});
        match self {
            Self::Cursor => json!({"additional_context": text}),
            Self::Copilot => flat_and_nested(event, fields),
            _ => nested(event, fields),
        }
    }

    fn deny(self, reason: &str) -> Value {
        let fields = json!({"permissionDecision": "deny", "permissionDecisionReason": reason});
        match self {
            Self::Claude | Self::Codex => nested("PreToolUse", fields),
            Self::Cursor => {
                json!({"permission": "deny", "user_message": reason, "agent_message": reason})
            }
            Self::Gemini => json!({"decision": "deny", "reason": reason}),
            Self::Copilot => flat_and_nested("PreToolUse", fields),
        }
    }

    fn block(self, event: &str, reason: &str) -> Value {
        let fields = json!({"decision": "block", "reason": reason});
        match self {
            Self::Cursor => json!({"followup_message": reason}),
            Self::Copilot => flat_and_nested(event, fields),
            _ => fields,
        }
    }

    /// Whether this agent goes on working after a stop hook that ended so.
    pub fn is_block(self, exit_code: i32, stdout: &str) -> bool {
        let answer: Value = serde_json::from_str(stdout).unwrap_or_default();
        let blocks = |fields: &Value| fields["decision"] == "block";
        match self {
            Self::Cursor => answer["followup_message"].is_string(),
            Self::Copilot => blocks(&answer) && blocks(&answer["hookSpecificOutput"]),
            _ => blocks(&answer) || exit_code == 2,
        }
    }
}

fn nested(event: &str, mut fields: Value) -> Value {
    fields["hookEventName"] = event.into();
    json!({"hookSpecificOutput": fields})
}

/// Copilot's CLI reads the fields at the top, and VS Code under `hookSpecificOutput`.
fn flat_and_nested(event: &str, mut fields: Value) -> Value {
    fields["hookSpecificOutput"] = nested(event, fields.clone())["hookSpecificOutput"].take();
    fields
}

/// Windows PowerShell passes a program's output through a legacy code page.
fn in_ascii(json: &Value) -> String {
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.to_string().encode_utf16().map(escaped).collect()
}
