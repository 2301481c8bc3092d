//! Takes a case through the work-tree, Stop, staged and range doors, which must agree.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sprag_gate::Finding;

use crate::case::{Case, Folder, Step};
use crate::support::Scratch;

impl Folder for Scratch {
    fn get(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.root.join(path)).ok()
    }

    fn put(&mut self, path: &str, text: String) {
        self.write(path, text);
    }

    fn take(&mut self, path: &str) -> Option<String> {
        let text = self.get(path)?;
        fs::remove_file(self.root.join(path)).unwrap();
        Some(text)
    }
}

pub fn run(case: &Case) -> Result<()> {
    let files = case.setup.iter().map(|(path, text)| (&**path, &**text));
    let repo = &mut Scratch::adopted(&Vec::from_iter(files));
    for step in &case.history {
        apply(step, repo)?;
        repo.commit();
    }
    let start = repo.must("git rev-parse HEAD");
    hook(
        repo,
        json!({"hook_event_name": "SessionStart", "source": "startup"}),
    );
    apply(&case.step(), repo)?;
    let blocks = check(case, repo, "")?;
    let stop = hook(
        repo,
        json!({"hook_event_name": "Stop", "stop_hook_active": false}),
    );
    ensure!(
        (stop["decision"] == "block") == blocks,
        "Stop answered {stop}"
    );
    repo.must("git add -A");
    check(case, repo, "--staged")?;
    repo.commit();
    check(case, repo, &format!("--base {start}")).map(drop)
}

fn apply(step: &Step, repo: &mut Scratch) -> Result<()> {
    step.apply(repo)?;
    for line in &step.run {
        repo.must(line);
    }
    Ok(())
}

/// Gives whether the door blocks.
fn check(case: &Case, repo: &Scratch, flags: &str) -> Result<bool> {
    let run = repo.sh(&format!("sprag check --format json {flags}"));
    let findings: Vec<Finding> = serde_json::from_value(run.json()["findings"].take())?;
    let blocks = findings.iter().any(Finding::blocks);
    ensure!(run.code == i32::from(blocks), "{run:?}");
    case.check(&findings)
        .with_context(|| format!("`check {flags}`"))?;
    Ok(blocks)
}

fn hook(repo: &Scratch, mut event: Value) -> Value {
    event["session_id"] = json!("case");
    event["cwd"] = json!(repo.root);
    let run = repo.sh_with_input("sprag hook claude", &event.to_string());
    assert_eq!(run.code, 0, "{run:?}");
    serde_json::from_str(&run.stdout).unwrap_or_default()
}
