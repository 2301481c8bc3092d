//! The jobs of GitLab CI.

use crate::runners::Condition;
use serde_json::{Map, Value};
use sprag_grammars::tools::listed;
use sprag_snapshot::document::{entries, items, text, texts};
use sprag_snapshot::paths;

use super::Job;
use crate::commands::{PIPEFAIL, Step, Tracer};

const PIPELINE: &str = ".gitlab-ci.yml";
const DEEPEST: u32 = 5;

pub(super) fn jobs(tracer: &Tracer) -> Vec<Job> {
    let mut origin = Step::default();
    let pipeline = with_includes(tracer, PIPELINE, &mut origin.trail);
    let job = |(_, job): (&str, &Value)| {
        let job = extended(&pipeline, job, 0);
        let combine = |outer: Vec<Condition>| {
            rules(&job)
                .into_iter()
                .map(move |inner| [outer.clone(), inner].concat())
        };
        let triggers = rules(&pipeline["workflow"])
            .into_iter()
            .flat_map(combine)
            .collect();
        let mut step = origin.clone().provided(restrictions(&job));
        let variables = entries(&pipeline["variables"]).chain(entries(&job["variables"]));
        step.variables.extend(
            variables
                .map(|(name, value)| (name.to_owned(), text(value.get("value").unwrap_or(value)))),
        );
        Job {
            steps: tracer.script(&script(&pipeline, &job), PIPEFAIL, &step),
            triggers,
        }
    };
    entries(&pipeline)
        .filter(|(name, _)| !name.starts_with('.') && *name != "default")
        .map(job)
        .collect()
}

/// The file laid over those that it includes, all of which are noted in `read`.
fn with_includes(tracer: &Tracer, path: &str, read: &mut Vec<String>) -> Value {
    if read.iter().any(|it| it == path) {
        return Value::Null;
    }
    read.push(path.to_owned());
    let own = tracer.runners.document(path);
    let unconditional = items(&own["include"])
        .iter()
        .filter(|include| include["rules"].is_null());
    let locals =
        unconditional.filter_map(|include| include.get("local").unwrap_or(include).as_str());
    let included = locals.fold(Value::Null, |all, local| {
        laid_over(
            all,
            &with_includes(tracer, &paths::join_clamped("", local), read),
        )
    });
    laid_over(included, &own)
}

fn laid_over(under: Value, over: &Value) -> Value {
    if !over.is_object() {
        return if over.is_null() { under } else { over.clone() };
    }
    let mut merged = if let Value::Object(members) = under {
        members
    } else {
        Map::new()
    };
    for (key, value) in entries(over) {
        let slot = merged.entry(key).or_insert(Value::Null);
        *slot = laid_over(slot.take(), value);
    }
    merged.into()
}

fn extended(pipeline: &Value, job: &Value, depth: u32) -> Value {
    let parents = texts(&job["extends"])
        .into_iter()
        .take(if depth < DEEPEST { 8 } else { 0 });
    let inherited = parents.fold(Value::Null, |all, name| {
        laid_over(all, &extended(pipeline, &pipeline[name], depth + 1))
    });
    laid_over(inherited, job)
}

fn script(pipeline: &Value, job: &Value) -> String {
    if job["script"].is_null() {
        return String::new();
    }
    let before = job
        .get("before_script")
        .unwrap_or(&pipeline["default"]["before_script"]);
    let entries = items(before).iter().chain(items(&job["script"]));
    // `!reference [.job, script]` arrives as a plain list.
    let lines = entries.flat_map(|entry| match &texts(entry)[..] {
        [name, key] if name.starts_with('.') => texts(&pipeline[name][key]),
        lines => lines.to_vec(),
    });
    // Each entry's status is checked, even where `set -e` would let it go.
    let checked = |line: String| {
        if line.contains("&&") && !line.contains('\n') {
            line + " || exit 1\n"
        } else {
            line + "\n"
        }
    };
    lines.map(checked).collect()
}

/// What a job or one of its rules asks for, beside `if`.
fn restrictions(holder: &Value) -> Vec<Condition> {
    let lax = holder
        .get("allow_failure")
        .is_some_and(|allowed| *allowed != false);
    let when = holder["when"]
        .as_str()
        .filter(|when| listed("manual never on_failure", when));
    let mut conditions = Vec::from_iter(lax.then(|| Condition::ignored(" by `allow_failure`")));
    conditions.extend(when.map(|when| Condition::new(format!("runs only `when: {when}`"))));
    for key in ["only", "changes", "exists"]
        .into_iter()
        .filter(|key| !holder[key].is_null())
    {
        let values = texts(&holder[key]);
        let mild = values
            .iter()
            .any(|it| listed("merge_requests branches", it));
        let text = format!("runs for `{key}` {}", values.join(", "));
        conditions.push(Condition::any_of(key, values, text).mild_if(mild));
    }
    let excepted = |value: String| {
        Condition::new(format!("does not run for `{value}`"))
            .mild_if(listed("tags schedules", &value))
    };
    conditions.extend(texts(&holder["except"]).into_iter().map(excepted));
    conditions
}

/// The first rule that matches decides, so a rule that refuses binds all below it.
fn rules(holder: &Value) -> Vec<Vec<Condition>> {
    if holder["rules"].is_null() {
        return vec![Vec::new()];
    }
    let (mut triggers, mut refusals) = (Vec::new(), Vec::new());
    for rule in items(&holder["rules"]) {
        let test = texts(&rule["if"])
            .concat()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        if rule["when"] == "never" {
            let mild = ["CI_COMMIT_TAG", "schedule", "CI_OPEN_MERGE_REQUESTS"]
                .iter()
                .any(|it| test.contains(it));
            refusals.push(Condition::new(format!("does not run if `{test}`")).mild_if(mild));
        } else {
            let mild = test.to_lowercase().contains("merge_request")
                && !test.contains("&&")
                && !test.contains("!=");
            let own = (!test.is_empty()).then(|| {
                Condition::any_of(
                    "if",
                    test.split(" || ").map(str::to_owned),
                    format!("runs only if `{test}`"),
                )
                .mild_if(mild)
            });
            triggers.push([refusals.clone(), restrictions(rule), Vec::from_iter(own)].concat());
        }
    }
    triggers
}
