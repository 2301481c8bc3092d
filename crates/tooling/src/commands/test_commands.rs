//! The commands that are meant to run tests, and the runs to which they lead.

use sprag_snapshot::document::entries;
use sprag_snapshot::paths;

use super::{DENO_CONFIGS, JUSTFILES, LENIENT, MAKEFILES, Step, Tracer, quote};
use crate::ci::Job;
use crate::runners::Run;

#[derive(Clone)]
pub struct TracedRun {
    pub run: Run,
    /// The files that lead to it, outermost first.
    pub trail: Vec<String>,
}

/// The steps of a command that a person types in `folder`.
pub fn typed_in(tracer: &Tracer, folder: &str, command: &str) -> Vec<Step> {
    tracer.script(command, LENIENT, &Step::default().inside(folder))
}

/// The commands that start the test scripts, targets and environments of the files in `folder`.
pub fn declared_in(tracer: &Tracer, folder: &str) -> Vec<String> {
    let names = ["package.json", "tox.ini", "tox.toml", "noxfile.py"]
        .iter()
        .chain(&DENO_CONFIGS)
        .chain(MAKEFILES)
        .chain(JUSTFILES);
    let files = names.map(|name| paths::child(folder, name));
    files
        .filter(|path| tracer.files.contains(path))
        .flat_map(|path| declared_by(tracer, &path))
        .collect()
}

/// The same for one file.
pub fn declared_by(tracer: &Tracer, path: &str) -> Vec<String> {
    let keys = |table: &str| {
        let document = tracer.runners.document(path);
        entries(&document[table])
            .map(|(name, _)| name.to_owned())
            .collect()
    };
    let (program, names): (_, Vec<String>) = match paths::name(path) {
        "tox.ini" | "tox.toml" | "pyproject.toml" => return vec!["tox".to_owned()],
        "noxfile.py" => return vec!["nox".to_owned()],
        "package.json" => ("npm run", keys("scripts")),
        "deno.json" | "deno.jsonc" => ("deno task", keys("tasks")),
        _ => recipes_of(tracer, path),
    };
    let names = names.into_iter().filter(|name| runs_tests(name));
    names
        .map(|name| format!("{program} {}", quote(&[name])))
        .collect()
}

/// The program that reads `path`, with the names of its targets.
fn recipes_of(tracer: &Tracer, path: &str) -> (&'static str, Vec<String>) {
    match paths::name(path) {
        name if MAKEFILES.contains(&name) => ("make", tracer.recipe_names(path, false)),
        name if JUSTFILES.contains(&name) => ("just", tracer.recipe_names(path, true)),
        _ => ("", Vec::new()),
    }
}

/// Whether a script's name promises a verdict, as `test:unit` does and `test:watch` does not.
pub fn runs_tests(name: &str) -> bool {
    let has = |words: &[&str]| {
        name.split(|c: char| !c.is_alphanumeric())
            .any(|word| words.contains(&word))
    };
    has(&[
        "test", "tests", "check", "ci", "cov", "coverage", "verify", "e2e",
    ]) && !has(&[
        "watch", "dev", "debug", "update", "ui", "fast", "quick", "changed", "only",
    ])
}

/// The distinct runs of some jobs, each under the conditions of its step and its trigger.
pub fn runs_in(tracer: &Tracer, jobs: &[Job]) -> Vec<TracedRun> {
    let mut all: Vec<TracedRun> = Vec::new();
    let steps = jobs
        .iter()
        .flat_map(|job| job.steps.iter().map(move |step| (job, step)));
    for (job, step) in steps {
        let runs = tracer
            .runners
            .runs_of(&step.words, &step.folder, &step.variables);
        for (run, trigger) in runs
            .iter()
            .flat_map(|run| job.triggers.iter().map(move |trigger| (run, trigger)))
        {
            let mut run = run.clone();
            let conditions = step.conditions.iter().chain(trigger);
            run.conditions
                .extend(conditions.filter(|it| !it.mild).cloned());
            if !all.iter().any(|known| known.run == run) {
                all.push(TracedRun {
                    run,
                    trail: step.trail.clone(),
                });
            }
        }
    }
    all
}
