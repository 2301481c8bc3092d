//! The ways of running the tests that a change can affect, each with its runs before and after.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use serde_json::Value;
use sprag_grammars::tools::listed;
use sprag_snapshot::document::entries;
use sprag_snapshot::paths;
use sprag_tooling::runners::{Condition, Run, Runners};

use crate::Change;

use sprag_tooling::ci::{Job, edited_jobs};
use sprag_tooling::commands::{
    JUSTFILES, LENIENT, MAKEFILES, Step, Tracer, may_hold_commands, quote,
};

/// Commands that people run by habit, so that they may not go without a successor.
const HABITS: [&str; 5] = ["npm run test", "make test", "just test", "tox", "nox"];

#[derive(Clone)]
pub struct Traced {
    pub run: Run,
    pub trail: Vec<String>,
}

pub struct Entry {
    /// The subject of a sentence.
    pub name: String,
    /// It answers for the tests below this folder.
    pub folder: String,
    pub base: Vec<Traced>,
    pub new: Vec<Traced>,
}

pub fn is_tooling(path: &str) -> bool {
    let name = paths::name(path);
    let names_a_runner = ["jest", "vitest", "mocha", "playwright"]
        .iter()
        .any(|runner| name.contains(runner));
    may_hold_commands(path)
        || Runners::configured_by(path).is_some()
        || names_a_runner && (name.contains("config") || name.ends_with(".json"))
}

pub fn affected(change: &Change) -> Vec<Entry> {
    let paths = change.paths.iter().map(|path| &**path);
    let tracers = [change.base, change.new].map(|side| Tracer::new(side.files));
    let matters = |path: &&str| is_tooling(path) && !is_only_renumbered(&tracers, path);
    let changed: Vec<&str> = paths.filter(matters).collect();
    if keeps_every_run(&tracers, &changed) {
        return Vec::new();
    }
    let ci = Entry {
        name: "CI".to_owned(),
        folder: String::new(),
        base: traced(&tracers[0], change.base.ci_jobs()),
        new: traced(&tracers[1], change.new.ci_jobs()),
    };
    let configured: BTreeSet<&str> = changed
        .iter()
        .filter_map(|path| Runners::configured_by(path))
        .collect();
    let of_config = |folder| {
        Entry::new("the test runner", folder, &tracers, |tracer| {
            standing(tracer, folder)
        })
    };
    let mut entries: Vec<Entry> = configured.into_iter().map(of_config).collect();
    entries.extend(of_commands(
        &commands(change, &changed, &tracers),
        &tracers,
        &ci,
    ));
    // Tests may move out of one command, if CI takes them on in the same change.
    let taken_on = ci
        .new
        .iter()
        .filter(|new| !ci.base.iter().any(|old| old.run == new.run));
    for entry in &mut entries {
        entry.new.extend(taken_on.clone().cloned());
    }
    entries.push(ci);
    entries
}

/// Whether a manifest differs only in versions and other things that choose no tests.
fn is_only_renumbered(tracers: &[Tracer; 2], path: &str) -> bool {
    let essence = |tracer: &Tracer| essence("", &tracer.runners.document(path));
    listed("Cargo.toml package.json", paths::name(path))
        && essence(&tracers[0]) == essence(&tracers[1])
}

fn essence(key: &str, value: &Value) -> Value {
    let is_list = key.to_lowercase().ends_with("dependencies");
    let is_kept = |(key, _): &(&str, &Value)| {
        !listed(
            "version rust-version lints dev-dependencies example bench",
            key,
        )
    };
    let inner = |(key, value): (&str, &Value)| match value {
        Value::String(_) if is_list => (key.to_owned(), Value::Null),
        _ => (key.to_owned(), essence(key, value)),
    };
    match value {
        Value::Object(_) => entries(value).filter(is_kept).map(inner).collect(),
        _ => value.clone(),
    }
}

/// A quick yes, for an edit of a few CI jobs that leaves their runs as they were.
fn keeps_every_run([base, new]: &[Tracer; 2], changed: &[&str]) -> bool {
    let runs = |one, other| Some(traced(one, &edited_jobs(one, other, changed)?));
    runs(base, new).is_some_and(|before| {
        let after = LazyCell::new(|| runs(new, base).unwrap_or_default());
        before
            .iter()
            .all(|old| after.iter().any(|it| it.run == old.run))
    })
}

impl Entry {
    fn new(
        name: &str,
        folder: &str,
        [base, new]: &[Tracer; 2],
        runs: impl Fn(&Tracer) -> Vec<Traced>,
    ) -> Self {
        Self {
            name: name.to_owned(),
            folder: folder.to_owned(),
            base: runs(base),
            new: runs(new),
        }
    }
}

/// A command that is gone needs a successor only if it was a habit; any other may do its work.
fn of_commands(
    commands: &BTreeSet<(String, String)>,
    tracers: &[Tracer; 2],
    ci: &Entry,
) -> Vec<Entry> {
    let entry = |(folder, command): &(String, String)| {
        let runs = |tracer: &Tracer| traced(tracer, &[Job::of(steps(tracer, folder, command))]);
        Entry::new(&format!("`{command}`"), "", tracers, runs)
    };
    let mut entries: Vec<Entry> = commands.iter().map(entry).collect();
    let successors: Vec<Traced> = entries
        .iter()
        .chain([ci])
        .flat_map(|entry| entry.new.clone())
        .collect();
    for (entry, (folder, command)) in entries.iter_mut().zip(commands) {
        if entry.new.is_empty() && is_gone(&tracers[1], folder, command) {
            entry.new = successors.clone();
            entry.base.retain(|_| HABITS.contains(&command.as_str()));
        }
    }
    entries
}

fn steps(tracer: &Tracer, folder: &str, command: &str) -> Vec<Step> {
    tracer.script(command, LENIENT, &Step::default().inside(folder))
}

fn is_gone(tracer: &Tracer, folder: &str, command: &str) -> bool {
    let files = ["package.json"].iter().chain(MAKEFILES).chain(JUSTFILES);
    let mut declared = files.flat_map(|name| declared(tracer, &paths::join_clamped(folder, name)));
    !declared.any(|it| it == command) && steps(tracer, folder, command).len() <= 1
}

/// The commands that are meant to run tests, each with its folder.
fn commands(
    change: &Change,
    changed: &[&str],
    tracers: &[Tracer; 2],
) -> BTreeSet<(String, String)> {
    let tests = &change.policy.tests;
    let configured = tests
        .command
        .iter()
        .chain(tests.scopes.iter().map(|scope| &scope.command));
    let at_root = HABITS.into_iter().chain(configured.map(String::as_str));
    let mut commands: BTreeSet<_> = at_root
        .map(|command| (String::new(), command.to_owned()))
        .collect();
    for path in changed {
        let folder = paths::folder(path).to_owned();
        let declared = tracers.iter().flat_map(|tracer| declared(tracer, path));
        commands.extend(declared.map(|command| (folder.clone(), command)));
        match paths::name(path) {
            "tox.ini" | "tox.toml" | "pyproject.toml" => {
                commands.insert((folder, "tox".to_owned()))
            }
            "noxfile.py" => commands.insert((folder, "nox".to_owned())),
            name => {
                runs_tests(name) && commands.insert((String::new(), quote(&[format!("./{path}")])))
            }
        };
    }
    commands
}

/// The commands that start the test scripts or targets of a file.
fn declared(tracer: &Tracer, path: &str) -> Vec<String> {
    let scripts = || {
        entries(&tracer.runners.document(path)["scripts"])
            .map(|(name, _)| name.to_owned())
            .collect()
    };
    let (program, names): (_, Vec<String>) = match paths::name(path) {
        "package.json" => ("npm run", scripts()),
        name if MAKEFILES.contains(&name) => ("make", tracer.recipe_names(path, false)),
        name if JUSTFILES.contains(&name) => ("just", tracer.recipe_names(path, true)),
        _ => ("", Vec::new()),
    };
    let names = names.into_iter().filter(|name| runs_tests(name));
    names
        .map(|name| format!("{program} {}", quote(&[name])))
        .collect()
}

/// Whether a script's name promises a verdict, as `test:unit` does and `test:watch` does not.
fn runs_tests(name: &str) -> bool {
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

/// The runs that the runners make without arguments, and Cargo for a whole workspace.
fn standing(tracer: &Tracer, folder: &str) -> Vec<Traced> {
    let whole = ["cargo", "test", "--workspace"].map(str::to_owned);
    let mut of_workspace = tracer.runners.runs_of(&whole, folder, &Default::default());
    of_workspace.iter_mut().for_each(|run| {
        run.conditions
            .push(Condition::new("runs some packages only with `--workspace`"))
    });
    let runs = tracer
        .runners
        .standing_runs(folder)
        .into_iter()
        .chain(of_workspace);
    runs.map(|run| Traced {
        run,
        trail: Vec::new(),
    })
    .collect()
}

fn traced(tracer: &Tracer, jobs: &[Job]) -> Vec<Traced> {
    let mut all: Vec<Traced> = Vec::new();
    for (job, step) in jobs
        .iter()
        .flat_map(|job| job.steps.iter().map(move |step| (job, step)))
    {
        let runs = tracer
            .runners
            .runs_of(&step.words, &step.folder, &step.variables);
        for (run, trigger) in runs
            .iter()
            .flat_map(|run| job.triggers.iter().map(move |trigger| (run, trigger)))
        {
            let mut run = run.clone();
            run.conditions.extend(
                step.conditions
                    .iter()
                    .chain(trigger)
                    .filter(|it| !it.mild)
                    .cloned(),
            );
            if !all.iter().any(|known| known.run == run) {
                all.push(Traced {
                    run,
                    trail: step.trail.clone(),
                });
            }
        }
    }
    all
}
