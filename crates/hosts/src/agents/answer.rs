//! What a hook writes to standard output, always with exit code 0.

use serde_json::{Value, json};

use super::Agent;

#[derive(Debug, PartialEq)]
pub enum Answer {
    Pass,
    /// Lets the agent go on, with a message for the person alone.
    Tell(String),
    /// Gives a starting agent something to keep in mind.
    Context(String),
    /// Refuses a tool call.
    Deny(String),
    /// Refuses a stop or a change of settings.
    Block(String),
}

impl Agent {
    /// `None` where this agent needs no answer, or has no place for it.
    pub fn encode(self, event: &str, answer: &Answer) -> Option<Value> {
        match answer {
            Answer::Pass => None,
            Answer::Tell(message) => self.tell(message),
            Answer::Context(text) => Some(self.context(event, text)),
            Answer::Deny(reason) => Some(self.deny(reason)),
            Answer::Block(reason) => Some(self.block(reason)),
        }
    }

    fn tell(self, message: &str) -> Option<Value> {
        let is_shown = !matches!(self, Self::Cursor | Self::Copilot);
        is_shown.then(|| json!({"systemMessage": message}))
    }

    fn context(self, event: &str, text: &str) -> Value {
        match self {
            Self::Cursor => json!({"additional_context": text}),
            Self::Copilot => json!({"additionalContext": text}),
            _ => json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}),
        }
    }

    fn deny(self, reason: &str) -> Value {
        match self {
            Self::Claude | Self::Codex => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }}),
            Self::Cursor => {
                json!({"permission": "deny", "user_message": reason, "agent_message": reason})
            }
            Self::Gemini => json!({"decision": "deny", "reason": reason}),
            Self::Copilot => {
                json!({"permissionDecision": "deny", "permissionDecisionReason": reason})
            }
        }
    }

    fn block(self, reason: &str) -> Value {
        match self {
            Self::Cursor => json!({"followup_message": reason}),
            _ => json!({"decision": "block", "reason": reason}),
        }
    }

    /// Whether this agent goes on working after a stop hook that ended so.
    pub fn is_block(self, exit_code: i32, stdout: &str) -> bool {
        let answer: Value = serde_json::from_str(stdout).unwrap_or_default();
        match self {
            Self::Cursor => answer["followup_message"].is_string(),
            Self::Copilot => answer["decision"] == "block",
            _ => answer["decision"] == "block" || exit_code == 2,
        }
    }
}
