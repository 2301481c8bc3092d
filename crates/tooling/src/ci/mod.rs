//! The jobs of every CI system in a repository.

mod github;
mod gitlab;
mod prose;
mod triggers;

use crate::runners::{Condition, invocation};
use serde_json::Value;
use sprag_grammars::tools::listed;
use sprag_snapshot::document::{entries, items};
use sprag_snapshot::{Snapshot, paths};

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

/// What is wanted of CI.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Concern {
    All,
    /// The steps that start a test runner.
    Tests,
    /// The jobs that speak of sprag.
    Gate,
}

impl Concern {
    fn narrow(self, mut steps: Vec<Step>) -> Vec<Step> {
        match self {
            Self::Tests => steps.retain(|it| !invocation::runners(&it.words).is_empty()),
            Self::Gate if !mentions_sprag(&steps) => steps.clear(),
            Self::Gate | Self::All => {}
        }
        steps
    }
}

pub fn mentions_sprag(steps: &[Step]) -> bool {
    let mut words = steps
        .iter()
        .flat_map(|step| step.words.iter().chain(step.variables.keys()));
    words.any(|word| word.to_lowercase().contains("sprag"))
}

pub fn jobs(files: &dyn Snapshot, concern: Concern) -> Vec<Job> {
    let tracer = Tracer::new(files);
    let others = OTHERS.map(|path| tracer.other_job(path));
    let others = gitlab::jobs(&tracer).into_iter().chain(others);
    let narrow = |job: Job| Job {
        steps: concern.narrow(job.steps),
        ..job
    };
    let mut jobs = github::jobs(files, concern);
    jobs.extend(others.map(narrow));
    jobs
}

impl Tracer<'_> {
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
