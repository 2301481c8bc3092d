//! Runs a workflow's own steps on a new machine. Only the network is stood in for.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use sprag_snapshot::document::{entries, items, text};

use super::expression::filled_in;
use crate::support::{SPRAG, Scratch};

pub const SOURCE: &str = "https://example.com/sprag#0123456789abcdef0123456789abcdef01234567";

const GH: &str = "#!/bin/sh\ncat \"$FORGE_API/${3#repos/o/r/}.json\"\n";
/// Installs the binary under test, if it is asked for the pinned commit.
pub const CARGO: &str = r#"#!/bin/sh
case "$*" in
    *"--git https://example.com/sprag --rev 0123456789abcdef0123456789abcdef01234567 sprag") ;;
    *) exit 1 ;;
esac
[ "$3" != --root ] || { mkdir -p "$4/bin" && ln -s "$BUILT" "$4/bin/sprag"; }
"#;

#[derive(Debug)]
pub struct Outcome {
    pub is_green: bool,
    pub summary: String,
    pub log: String,
}

pub struct Runner {
    machine: Scratch,
    variables: BTreeMap<String, String>,
    context: Value,
}

impl Runner {
    /// `github` is the context of that name, and `api` the folder of the API's answers.
    pub fn new(github: Value, api: &Path) -> Self {
        let machine = Scratch::new();
        machine.write("../bin/gh", GH);
        machine.write("../bin/cargo", CARGO);
        machine.write("../event", github["event"].to_string());
        machine.must("chmod +x ../bin/* && touch ../summary ../output ../path");
        let at = |name: &str| machine.home.path().join(name).display().to_string();
        let variables = [
            ("GITHUB_ACTIONS", "true".to_owned()),
            ("GITHUB_REPOSITORY", "o/r".to_owned()),
            (
                "GITHUB_WORKFLOW_REF",
                "o/r/.github/workflows/sprag.yml@refs/heads/x".to_owned(),
            ),
            ("GITHUB_EVENT_NAME", text(&github["event_name"])),
            ("GITHUB_SHA", text(&github["sha"])),
            ("GITHUB_EVENT_PATH", at("event")),
            ("GITHUB_STEP_SUMMARY", at("summary")),
            ("GITHUB_OUTPUT", at("output")),
            ("GITHUB_PATH", at("path")),
            ("RUNNER_TEMP", at("temp")),
            ("FORGE_API", api.display().to_string()),
            ("BUILT", SPRAG.to_owned()),
            (
                "PATH",
                format!("{}:{}", at("bin"), std::env::var("PATH").unwrap()),
            ),
        ];
        Self {
            variables: variables
                .map(|(name, value)| (name.to_owned(), value))
                .into(),
            context: json!({"github": github}),
            machine,
        }
    }

    pub fn run(mut self, job: &Value, origin: &Path) -> Outcome {
        let (mut is_green, mut log) = (true, String::new());
        for step in items(&job["steps"]) {
            if text(&step["uses"]).starts_with("actions/checkout") {
                self.check_out(step, origin);
            } else if is_green && step["run"].is_string() {
                is_green = self.run_script(job, step, &mut log);
            }
        }
        Outcome {
            is_green,
            summary: self.machine.read("../summary"),
            log,
        }
    }

    fn check_out(&self, step: &Value, origin: &Path) {
        let commit = filled_in(&text(&step["with"]["ref"]), &self.context);
        self.machine.must(&format!(
            "git remote add origin '{}' && git fetch -q && git checkout -q --detach {commit}",
            origin.display()
        ));
    }

    fn run_script(&mut self, job: &Value, step: &Value, log: &mut String) -> bool {
        self.machine.write("../step", text(&step["run"]));
        let mut command = self.machine.command("bash -eo pipefail ../step");
        command.envs(&self.variables);
        for (name, value) in entries(&job["env"]).chain(entries(&step["env"])) {
            command.env(name, filled_in(&text(value), &self.context));
        }
        let added = self.machine.read("../path").replace('\n', ":");
        let done = command
            .env("PATH", added + &self.variables["PATH"])
            .output()
            .unwrap();
        *log += &String::from_utf8_lossy(&[done.stdout, done.stderr].concat());
        let outputs = self.machine.read("../output");
        for (name, value) in outputs.lines().filter_map(|line| line.split_once('=')) {
            self.context["steps"][text(&step["id"])]["outputs"][name] = value.into();
        }
        self.machine.write("../output", "");
        done.status.success()
    }
}
