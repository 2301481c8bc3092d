//! The jobs of every CI system in a repository.

mod github;
mod gitlab;
mod prose;
mod triggers;

use crate::runners::Condition;
use serde_json::Value;
use sprag_grammars::tools::listed;
use sprag_snapshot::document::{entries, items};
use sprag_snapshot::paths;

use self::github::{WORKFLOWS, Workflows};
use crate::commands::{ERREXIT, Step, Tracer};

/// Systems of which only the commands are read.
const OTHERS: [&str; 5] = [
    ".circleci/config.yml",
    ".travis.yml",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    ".cirrus.yml",
];

pub struct Job {
    pub steps: Vec<Step>,
    /// For each way in which the job starts, what that takes.
    pub triggers: Vec<Vec<Condition>>,
}

impl Job {
    /// Runs whenever it is called.
    pub fn of(steps: Vec<Step>) -> Self {
        Self {
            steps,
            triggers: vec![Vec::new()],
        }
    }
}

pub fn is_pipeline(path: &str) -> bool {
    let is_yaml = path.ends_with(".yml") || path.ends_with(".yaml");
    let marks = [".github/workflows/", "gitlab", "ci/", "action.", "sprag"];
    is_yaml && (OTHERS.contains(&path) || marks.iter().any(|mark| path.contains(mark)))
}

/// The jobs of `tracer` that an edit of `paths` can have altered, if those are all pipelines that
/// no other calls. Tracing every job of a large project costs many times as much.
pub fn edited_jobs(tracer: &Tracer, other: &Tracer, paths: &[&str]) -> Option<Vec<Job>> {
    let stands_alone = |path: &&str| {
        let is_called = |it: &Tracer| {
            it.runners.document(path)["on"]
                .to_string()
                .contains("workflow_call")
        };
        paths::folder(path) == WORKFLOWS
            && is_pipeline(path)
            && !is_called(tracer)
            && !is_called(other)
    };
    let jobs = paths.iter().flat_map(|path| match OTHERS.contains(path) {
        true => vec![tracer.other_job(path)],
        false => Workflows { tracer }.jobs_unlike(other, path),
    });
    let is_apart = |path: &&str| OTHERS.contains(path) || stands_alone(path);
    paths.iter().all(is_apart).then(|| jobs.collect())
}

impl Tracer<'_> {
    pub fn ci_jobs(&self) -> Vec<Job> {
        let others = OTHERS.map(|path| self.other_job(path));
        Workflows { tracer: self }
            .jobs()
            .into_iter()
            .chain(gitlab::jobs(self))
            .chain(others)
            .collect()
    }

    fn other_job(&self, path: &str) -> Job {
        Job::of(self.commands_in(&self.runners.document(path), "", &Step::of(path)))
    }

    fn commands_in(&self, value: &Value, key: &str, caller: &Step) -> Vec<Step> {
        match value {
            Value::String(script) if listed("run command bash", key) || key.ends_with("script") => {
                self.script(script, ERREXIT, caller)
            }
            Value::Array(_) => items(value)
                .iter()
                .flat_map(|item| self.commands_in(item, key, caller))
                .collect(),
            _ => {
                let lax = (value["continueOnError"] == true)
                    .then(|| Condition::ignored(" by `continueOnError`"));
                let step = caller.clone().provided(lax);
                entries(value)
                    .flat_map(|(key, value)| self.commands_in(value, key, &step))
                    .collect()
            }
        }
    }
}
