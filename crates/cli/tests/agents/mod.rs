//! The agents' hooks, `request`, `approve` and `mcp`.

mod approval;
mod authorship;
mod client;
mod clones;
mod commands;
mod edits;
mod hosts;
mod loops;
mod requests;
mod stop;

use serde_json::{Value, json};

use crate::support::{Scratch, python_function};

const CODE: &str = "def double(value):\n    return value * 2\n";
const TEST: &str = "from app import double\n\n\ndef test_double():\n    assert double(2) == 4\n";

fn project() -> Scratch {
    Scratch::adopted(&[("app.py", CODE), ("tests/test_app.py", TEST)])
}

/// A project in which a session has just begun.
fn started() -> Scratch {
    let repo = project();
    repo.start("startup");
    repo
}

/// A function two over the default limit.
fn god(name: &str) -> String {
    python_function(name, 12)
}

impl Scratch {
    /// What `sprag hook claude` answers to an event; null for nothing.
    #[track_caller]
    fn hook(&self, event: &str, fields: Value) -> Value {
        let mut input = json!({"hook_event_name": event, "session_id": "one", "cwd": self.root});
        let fields = fields.as_object().cloned().unwrap_or_default();
        input.as_object_mut().unwrap().extend(fields);
        self.answer("sprag hook claude", &input.to_string())
    }

    #[track_caller]
    fn answer(&self, command: &str, input: &str) -> Value {
        let run = self.sh_with_input(command, input);
        assert_eq!(run.code, 0, "{run:?}");
        match run.stdout.is_empty() {
            true => Value::Null,
            false => run.json(),
        }
    }

    fn start(&self, source: &str) -> Value {
        self.hook("SessionStart", json!({"source": source}))
    }

    fn stop(&self) -> Value {
        self.hook("Stop", json!({"stop_hook_active": false}))
    }

    fn write_god(&self, name: &str) {
        self.write(&format!("{name}.py"), god(name));
    }

    /// Clones this repository beside itself; `git push` in either reaches the other's `origin`.
    fn with_teammate(&self) -> Scratch {
        self.must("git clone -q --bare . ../origin && git remote add origin ../origin");
        self.must("git fetch -q && git branch -qu origin/main");
        let mate = Scratch::new();
        let origin = self.home.path().join("origin");
        mate.must(&format!("git remote add origin '{}'", origin.display()));
        mate.must("git pull -q origin main && git branch -qu origin/main");
        mate
    }
}

/// Asserts a block whose reason names `subject`, and gives the reason.
#[track_caller]
fn assert_blocks(answer: Value, subject: &str) -> String {
    assert_eq!(answer["decision"], "block", "{answer}");
    let reason = answer["reason"].as_str().unwrap();
    assert!(reason.contains(subject), "{reason}");
    reason.to_owned()
}

#[track_caller]
fn assert_passes(answer: Value) {
    assert!(answer["decision"].is_null(), "{answer}");
}

/// Asserts that the agent may stop, and that the person is told of `subject`.
#[track_caller]
fn assert_tells(answer: Value, subject: &str) {
    let message = answer["systemMessage"].as_str().unwrap_or_default();
    assert!(message.contains(subject), "{answer}");
    assert_passes(answer);
}
