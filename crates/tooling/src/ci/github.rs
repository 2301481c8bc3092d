//! The jobs of GitHub Actions.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use std::sync::{Arc, LazyLock};

use crate::runners::Condition;
use regex::{Captures, Regex};
use serde_json::Value;
use sprag_grammars::tools::comments_of;
use sprag_snapshot::document::{self, entries, items, text, texts};
use sprag_snapshot::lazy::spread_large;
use sprag_snapshot::recall::recall;
use sprag_snapshot::{Snapshot, paths};
use sprag_syntax::script::{Variables, split, text_tokens};
use xxhash_rust::xxh3::xxh3_64;

use super::triggers::{events, expression, tolerance};
use super::{Concern, Job, is_pipeline};
use crate::commands::places::located;
use crate::commands::{ERREXIT, LONGEST_TRAIL, PIPEFAIL, Step, Tracer};

pub(super) const WORKFLOWS: &str = ".github/workflows/";

static EXPRESSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)\$\{\{ *(.*?) *\}\}").expect("a valid pattern"));

/// The job in which a step stands, and the workflow around that.
#[derive(Clone, Copy)]
struct Frame<'v> {
    workflow: &'v Value,
    job: &'v Value,
}

impl<'v> Frame<'v> {
    fn setting(self, step: &'v Value, key: &str) -> &'v str {
        let places = [
            step,
            &self.job["defaults"]["run"],
            &self.workflow["defaults"]["run"],
        ];
        places
            .into_iter()
            .find_map(|place| place[key].as_str())
            .unwrap_or_default()
    }

    /// Its own `if`, and those of the jobs that it needs, since it is skipped with them.
    fn conditions(self) -> Vec<Condition> {
        let mut names = texts(&self.job["needs"]);
        let mut conditions = expression(&self.job["if"], &self.job["strategy"]);
        let mut next = 0;
        while let Some(needed) = names.get(next).map(|name| &self.workflow["jobs"][name]) {
            conditions.extend(expression(&needed["if"], &needed["strategy"]));
            let unseen: Vec<String> = texts(&needed["needs"])
                .into_iter()
                .filter(|it| !names.contains(it))
                .collect();
            names.extend(unseen);
            next += 1;
        }
        conditions.extend(tolerance(&self.job["continue-on-error"]));
        conditions
    }

    /// Enough legs of the matrix to give each key that `written` uses each of its values.
    /// Numbers are left out: they deal out shards, which add up to the whole.
    fn legs(self, written: &str) -> Vec<BTreeMap<String, String>> {
        let matrix = &self.job["strategy"]["matrix"];
        let is_used =
            |key: &str| written.contains(&format!("matrix.{key}")) && !key.contains("shard");
        let binding = |(key, value): (&str, &Value)| {
            Some((
                format!("matrix.{key}"),
                value.as_str().filter(|_| is_used(key))?.to_owned(),
            ))
        };
        let axes = || entries(matrix).filter(|(key, _)| is_used(key));
        let longest = axes()
            .map(|(_, values)| items(values).len())
            .max()
            .unwrap_or(0);
        let nth = |at: usize| {
            axes()
                .filter_map(|(key, values)| binding((key, items(values).iter().cycle().nth(at)?)))
                .collect()
        };
        let included = items(&matrix["include"])
            .iter()
            .map(|leg| entries(leg).filter_map(binding).collect());
        let mut legs: Vec<BTreeMap<_, _>> = (0..longest).map(nth).chain(included).collect();
        legs.sort();
        legs.dedup();
        if legs.is_empty() {
            legs.push(BTreeMap::new());
        }
        legs
    }

    /// What a step takes from others: their outputs, and the commit that was checked out.
    fn inputs_of(self, step: &Value, steps: &[Value]) -> Vec<Condition> {
        let written = format!("{step}{}", self.job["env"]);
        let mut conditions = Vec::new();
        for earlier in steps.iter().take_while(|it| !std::ptr::eq(*it, step)) {
            let id = text(&earlier["id"]);
            if written.contains(&format!("steps.{id}.")) {
                let work = ["run", "with", "env", "if"]
                    .map(|key| text(&earlier[key]))
                    .join("\n");
                let tokens = text_tokens(&work, comments_of("step.sh")).join(" ");
                conditions.push(
                    Condition::any_of(
                        &tokens,
                        [],
                        format!("takes its input from a changed step `{id}`"),
                    )
                    .mild_if(true),
                );
            }
            conditions.extend(checkout_conditions(earlier, self.workflow));
        }
        conditions
    }
}

fn checkout_conditions(step: &Value, workflow: &Value) -> Vec<Condition> {
    let is_checkout = text(&step["uses"]).starts_with("actions/checkout");
    let condition = |key: &str| {
        let value = step["with"][key].as_str().filter(|_| is_checkout)?;
        Some(
            Condition::new(format!("runs on a checkout of `{key}: {value}`"))
                .mild_if(key != "ref" || value.contains("${{")),
        )
    };
    let mut conditions: Vec<Condition> = ["ref", "repository"]
        .into_iter()
        .filter_map(condition)
        .collect();
    // Under this event a plain checkout holds the base, not the change.
    let is_default = is_checkout
        && step["with"]["ref"].is_null()
        && text(&workflow["on"]).contains("pull_request_target");
    conditions.extend(
        is_default.then(|| Condition::new("runs on a checkout without `ref`").mild_if(true)),
    );
    conditions
}

/// An expression whose value is not known becomes a shell variable that is named after it.
fn evaluate(written: &str, variables: &Variables) -> String {
    let value = |found: &Captures| {
        let known = variables.get(found[1].trim_start_matches("env.")).cloned();
        let squeezed: String = found[1].split_whitespace().collect();
        let name = squeezed.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        known.unwrap_or_else(|| format!("${{{name}_{:04x}}}", xxh3_64(squeezed.as_bytes()) as u16))
    };
    EXPRESSION.replace_all(written, value).into_owned()
}

fn bind(mut step: Step, prefix: &str, table: &Value) -> Step {
    for (name, value) in entries(table) {
        let value = if value.is_object() {
            &value["default"]
        } else {
            value
        };
        let value = evaluate(&texts(value).concat(), &step.variables);
        step.variables.insert(format!("{prefix}{name}"), value);
    }
    step
}

pub(super) fn jobs(files: &dyn Snapshot, concern: Concern) -> Vec<Job> {
    let mut paths = Vec::from_iter(files.under(WORKFLOWS));
    paths.retain(|path| paths::folder(path) == WORKFLOWS && is_pipeline(path));
    let jobs = |path: &&Arc<str>| {
        let trace = |files: &dyn Snapshot| steps_of_jobs(files, path, concern);
        let all = match concern {
            Concern::All => trace(files),
            _ => recall(files, (path, concern), trace),
        };
        let triggers = LazyCell::new(|| events(files, &document::shared(files, path)["on"]));
        Vec::from_iter(all.into_iter().map(|steps| Job {
            steps,
            triggers: triggers.clone(),
        }))
    };
    spread_large(&paths, jobs).into_iter().flatten().collect()
}

/// Each workflow has a tracer of its own, so that none spends the budget of another.
fn steps_of_jobs(files: &dyn Snapshot, path: &str, concern: Concern) -> Vec<Vec<Step>> {
    let tracer = &Tracer::new(files);
    let all = Workflows { tracer }.workflow(&tracer.runners.document(path), &Step::of(path));
    let narrowed = all.into_iter().map(|steps| concern.narrow(steps));
    narrowed.filter(|steps| !steps.is_empty()).collect()
}

/// Reads the workflows of GitHub Actions.
pub(super) struct Workflows<'t> {
    pub tracer: &'t Tracer<'t>,
}

impl Workflows<'_> {
    /// The jobs of the workflow at `path` that do something else in `other`.
    pub(super) fn jobs_unlike(&self, other: &Tracer, path: &str) -> Vec<Job> {
        let [own, other] = [self.tracer, other].map(|it| it.runners.document(path));
        let is_alike = |name: &str| {
            let [own, other] = [&*own, &*other].map(|workflow| Frame {
                workflow,
                job: &workflow["jobs"][name],
            });
            let mut settings = ["on", "env", "defaults"].into_iter();
            own.job == other.job
                && own.conditions() == other.conditions()
                && settings.all(|key| own.workflow[key] == other.workflow[key])
        };
        let mut unlike = entries(&own["jobs"])
            .filter(|(name, _)| !is_alike(name))
            .peekable();
        let triggers = unlike
            .peek()
            .map(|_| events(self.tracer.files, &own["on"]))
            .unwrap_or_default();
        let caller = bind(Step::of(path), "", &own["env"]);
        let job = |(_, job)| Job {
            steps: self.job(
                Frame {
                    workflow: &own,
                    job,
                },
                &caller,
            ),
            triggers: triggers.clone(),
        };
        unlike.map(job).collect()
    }

    /// The steps of each job.
    fn workflow(&self, workflow: &Value, caller: &Step) -> Vec<Vec<Step>> {
        let caller = bind(caller.clone(), "", &workflow["env"]);
        let steps = |(_, job)| self.job(Frame { workflow, job }, &caller);
        entries(&workflow["jobs"]).map(steps).collect()
    }

    fn job(&self, frame: Frame, caller: &Step) -> Vec<Step> {
        let caller = caller.clone().provided(frame.conditions());
        match frame.job["uses"].as_str() {
            Some(_) => self.used(frame.job, frame, &caller),
            None => self.job_steps(items(&frame.job["steps"]), frame, &caller),
        }
    }

    fn job_steps(&self, steps: &[Value], frame: Frame, caller: &Step) -> Vec<Step> {
        let traced = |step: &Value| {
            let conditions = [
                expression(&step["if"], &frame.job["strategy"]),
                frame.inputs_of(step, steps),
            ]
            .concat();
            let caller = caller
                .clone()
                .provided(conditions)
                .provided(tolerance(&step["continue-on-error"]));
            let written = format!(
                "{}{}{}{}{}",
                step["run"],
                step["env"],
                frame.job["env"],
                frame.setting(step, "shell"),
                frame.setting(step, "working-directory")
            );
            let in_leg = |leg: BTreeMap<_, _>| {
                let mut caller = caller.clone();
                caller.variables.extend(leg);
                self.job_step(
                    step,
                    frame,
                    bind(bind(caller, "", &frame.job["env"]), "", &step["env"]),
                )
            };
            frame
                .legs(&written)
                .into_iter()
                .flat_map(in_leg)
                .collect::<Vec<_>>()
        };
        steps.iter().flat_map(traced).collect()
    }

    fn job_step(&self, step: &Value, frame: Frame, caller: Step) -> Vec<Step> {
        if step["uses"].is_string() {
            return self.used(step, frame, &caller);
        }
        let script = evaluate(&text(&step["run"]), &caller.variables);
        let folder = evaluate(frame.setting(step, "working-directory"), &caller.variables);
        let folder = located(self.tracer.files, &folder, &caller);
        let caller = caller.inside(&folder);
        match &*evaluate(frame.setting(step, "shell"), &caller.variables) {
            "" | "sh" | "pwsh" | "powershell" | "cmd" => {
                self.tracer.script(&script, ERREXIT, &caller)
            }
            "bash" => self.tracer.script(&script, PIPEFAIL, &caller),
            custom if custom.contains("sh ") => {
                self.tracer.script(&script, &split(custom), &caller)
            }
            _ => Vec::new(),
        }
    }

    /// An action or a called workflow. One from elsewhere becomes the command `uses NAME --input=…`,
    /// followed by any command that it is given to run.
    fn used(&self, user: &Value, frame: Frame, caller: &Step) -> Vec<Step> {
        let name = text(&user["uses"]);
        let local = name.strip_prefix("./").or(name.strip_prefix("$/"));
        if let Some(local) = local.filter(|_| caller.trail.len() < LONGEST_TRAIL / 2) {
            return self.used_locally(local, &user["with"], frame, caller);
        }
        let input = |key: &str| evaluate(&texts(&user["with"][key]).concat(), &caller.variables);
        let inputs = entries(&user["with"]).map(|(key, _)| format!("--{key}={}", input(key)));
        let words = ["uses".to_owned(), name.clone()]
            .into_iter()
            .chain(inputs)
            .collect();
        let given = if name.contains("/cargo@") {
            format!("cargo {} {}", input("command"), input("args"))
        } else {
            input("command") + &input("run")
        };
        [
            vec![Step {
                words,
                ..caller.clone()
            }],
            self.tracer.script(&given, ERREXIT, caller),
        ]
        .concat()
    }

    fn used_locally(&self, local: &str, inputs: &Value, frame: Frame, caller: &Step) -> Vec<Step> {
        let mut paths = ["", "action.yml", "action.yaml"]
            .map(|name| paths::join_clamped(local, name))
            .into_iter();
        let path = paths
            .find(|path| self.tracer.files.contains(path))
            .unwrap_or_default();
        let used = self.tracer.runners.document(&path);
        let declared = [
            &used["inputs"],
            &used["on"]["workflow_call"]["inputs"],
            inputs,
        ];
        let caller = declared.into_iter().fold(caller.via(&path), |step, table| {
            bind(step, "inputs.", table)
        });
        [
            self.workflow(&used, &caller).concat(),
            self.job_steps(items(&used["runs"]["steps"]), frame, &caller),
        ]
        .concat()
    }
}
