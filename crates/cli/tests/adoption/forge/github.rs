//! A stand-in for GitHub: a bare repository, its pull requests, and the events that they cause.

use std::path::PathBuf;

use serde_json::{Value, json};
use sprag_snapshot::document::{self, text, texts};

use super::expression::filled_in;
use super::runner::{Outcome, Runner, SOURCE};
use crate::support::Scratch;

/// Not `main`, so that a template which assumes that name starts no run.
pub const TRUNK: &str = "stable";

pub struct GitHub {
    /// The maintainer's clone, beside which the bare repository and the API's answers lie.
    pub lead: Scratch,
    /// The event that pull requests start. A public repository has only `pull_request`.
    pull_event: &'static str,
    pulls: usize,
}

pub struct Pull {
    number: usize,
    branch: String,
    labels: Vec<Value>,
}

impl GitHub {
    /// A project of `files` that adopted sprag with `init --ci github`.
    pub fn hosting(files: &[(&str, &str)], pull_event: &'static str) -> Self {
        let lead = Scratch::new();
        for (path, content) in files {
            lead.write(path, content);
        }
        lead.must(&format!(
            "git switch -qc {TRUNK} && git init -q --bare -b {TRUNK} ../origin && git add -A &&
             git remote add origin ../origin && sprag init --yes --ci github --source '{SOURCE}'"
        ));
        lead.commit();
        lead.must(&format!("git push -qu origin {TRUNK}"));
        let forge = Self {
            lead,
            pull_event,
            pulls: 0,
        };
        for (login, permission) in [
            ("lead", "admin"),
            ("agent[bot]", "write"),
            ("triager", "read"),
        ] {
            let path = format!("collaborators/{login}/permission");
            forge.answer(&path, json!({"permission": permission}));
        }
        forge
    }

    fn origin(&self) -> PathBuf {
        self.lead.home.path().join("origin")
    }

    /// A machine with nothing but a clone.
    pub fn fresh_clone(&self) -> Scratch {
        let clone = Scratch::new();
        clone.must(&format!(
            "rm -rf .git && git clone -q '{}' .",
            self.origin().display()
        ));
        clone
    }

    fn answer(&self, path: &str, body: Value) {
        self.lead
            .write(&format!("../api/{path}.json"), body.to_string());
    }

    fn append(&self, path: &str, list: &str, item: Value) {
        let earlier = self.lead.sh(&format!("cat '../api/{path}.json'")).stdout;
        let empty = if list.is_empty() {
            json!([])
        } else {
            json!({&list[1..]: []})
        };
        let mut body = earlier.parse().unwrap_or(empty);
        body.pointer_mut(list)
            .unwrap()
            .as_array_mut()
            .unwrap()
            .push(item);
        self.answer(path, body);
    }

    fn tip(&self, branch: &str) -> String {
        let id = self
            .lead
            .must(&format!("git -C ../origin rev-parse {branch}"));
        id.trim().to_owned()
    }

    pub fn open(&mut self, branch: &str) -> (Pull, Outcome) {
        self.pulls += 1;
        let pull = Pull {
            number: self.pulls,
            branch: branch.to_owned(),
            labels: Vec::new(),
        };
        self.answer(&format!("pulls/{}/reviews", pull.number), json!([]));
        let outcome = self.act(&pull, "opened", "agent[bot]", Value::Null);
        (pull, outcome)
    }

    pub fn label(&self, pull: &mut Pull, name: &str, login: &str) -> Outcome {
        let label = json!({"name": name});
        pull.labels.push(label.clone());
        let event = json!({"event": "labeled", "label": label, "actor": {"login": login}});
        self.append(&format!("issues/{}/events", pull.number), "", event);
        self.act(pull, "labeled", login, label)
    }

    pub fn review(&self, pull: &Pull, login: &str) -> Outcome {
        let head = self.tip(&pull.branch);
        let review = json!({"user": {"login": login}, "state": "APPROVED", "commit_id": head});
        self.append(&format!("pulls/{}/reviews", pull.number), "", review);
        self.act(pull, "edited", login, Value::Null)
    }

    pub fn act(&self, pull: &Pull, action: &str, login: &str, label: Value) -> Outcome {
        let (number, head) = (pull.number, self.tip(&pull.branch));
        let described = json!({"number": number, "head": {"sha": head}, "labels": pull.labels});
        self.answer(&format!("pulls/{number}"), described.clone());
        let event = json!({
            "action": action, "number": number, "label": label,
            "sender": {"login": login}, "pull_request": described,
        });
        let github = json!({"event_name": self.pull_event, "base_ref": TRUNK, "event": event});
        let title = filled_in(
            &text(&self.workflow()["run-name"]),
            &json!({"github": github}),
        );
        let runs = format!(
            "actions/workflows/sprag.yml/runs?event={}&head_sha={head}",
            self.pull_event
        );
        let run = json!({"display_title": title, "actor": {"login": login}});
        self.append(&runs, "/workflow_runs", run);
        self.run(github)
    }

    /// Squashes the pull request in a merge queue. Gives the queue's run and that of the push.
    pub fn merge(&self, pull: &Pull) -> [Outcome; 2] {
        let (number, before) = (pull.number, self.tip(TRUNK));
        let queue = format!("refs/heads/gh-readonly-queue/{TRUNK}/pr-{number}-{before}");
        self.lead.must(&format!(
            "git pull -q && git merge -q --squash origin/{}",
            pull.branch
        ));
        let merged = self.lead.commit();
        self.lead.must(&format!("git push -q origin HEAD:{queue}"));
        let group = json!({"merge_group": {"head_ref": queue, "base_sha": before}});
        let queued = self.run(json!({"event_name": "merge_group", "sha": merged, "event": group}));
        let described = json!({"number": number, "merged_at": "now", "merge_commit_sha": merged});
        self.answer(&format!("commits/{merged}/pulls"), json!([described]));
        [queued, self.push()]
    }

    /// Pushes the lead's commits to the default branch.
    pub fn push(&self) -> Outcome {
        let before = self.tip(TRUNK);
        self.lead.must("git push -q");
        let after = self.tip(TRUNK);
        if !self
            .lead
            .home
            .path()
            .join("api/commits")
            .join(&after)
            .exists()
        {
            self.answer(&format!("commits/{after}/pulls"), json!([]));
        }
        let event = json!({"before": before, "created": false, "commits": [{"id": after}]});
        self.run(json!({"event_name": "push", "sha": after, "event": event}))
    }

    fn workflow(&self) -> Value {
        let path = ".github/workflows/sprag.yml";
        let text = self
            .lead
            .must(&format!("git -C ../origin show {TRUNK}:{path}"));
        document::parse(path, &text).unwrap()
    }

    #[track_caller]
    fn run(&self, github: Value) -> Outcome {
        let workflow = self.workflow();
        let trigger = workflow["on"]
            .get(text(&github["event_name"]))
            .expect("no run starts");
        assert!(
            trigger.is_null() || texts(&trigger["branches"]) == [TRUNK],
            "{trigger}"
        );
        let runner = Runner::new(github, &self.lead.home.path().join("api"));
        runner.run(&workflow["jobs"]["sprag"], &self.origin())
    }
}
