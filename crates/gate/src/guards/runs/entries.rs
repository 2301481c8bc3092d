//! The ways of running the tests that a change can affect, each with its runs before and after.

use std::collections::BTreeSet;

use sprag_graph::runners::document::entries;
use sprag_graph::runners::paths::{folder_of, name_of};
use sprag_graph::runners::{Condition, Run, Runners};

use crate::Change;
use crate::guards::may_hold_commands;
use crate::guards::steps::{JUSTFILES, Job, LENIENT, MAKEFILES, Step, Tracer, quote};

/// Commands that people run by habit, so that they may not go without a successor.
const HABITS: [&str; 5] = ["npm run test", "make test", "just test", "tox", "nox"];

#[derive(Clone)]
pub struct Traced {
    pub run: Run,
    pub trail: Vec<String>,
}

pub struct Entry {
    /// Starts a sentence.
    pub name: String,
    /// It answers for the tests below this folder.
    pub folder: String,
    pub base: Vec<Traced>,
    pub new: Vec<Traced>,
}

pub fn is_tooling(path: &str) -> bool {
    let name = name_of(path);
    let names_a_runner = ["jest", "vitest", "mocha", "playwright"]
        .iter()
        .any(|runner| name.contains(runner));
    may_hold_commands(path)
        || Runners::configured_by(path).is_some()
        || names_a_runner && (name.contains("config") || name.ends_with(".json"))
}

pub fn affected(change: &Change) -> Vec<Entry> {
    let changed: Vec<&str> = change
        .paths
        .iter()
        .map(|path| &**path)
        .filter(|path| is_tooling(path) && !path.starts_with(".sprag"))
        .collect();
    if changed.is_empty() {
        return Vec::new();
    }
    let (base, new) = (
        Tracer::new(change.base.files),
        Tracer::new(change.new.files),
    );
    let entry = |name: String, folder: &str, runs: &dyn Fn(&Tracer) -> Vec<Traced>| Entry {
        name,
        folder: folder.to_owned(),
        base: runs(&base),
        new: runs(&new),
    };
    let ci = entry("CI".to_owned(), "", &|tracer| {
        traced(tracer, &tracer.ci_jobs())
    });
    let configured: BTreeSet<&str> = changed
        .iter()
        .filter_map(|path| Runners::configured_by(path))
        .collect();
    let configs = configured.iter().map(|folder| {
        entry("The test runner".to_owned(), folder, &|tracer| {
            standing(tracer, folder)
        })
    });
    let mut entries: Vec<Entry> = configs.collect();
    let mut successors = ci.new.clone();
    let commands = commands(change, &changed, [&base, &new]);
    let first_command = entries.len();
    for (folder, command) in &commands {
        let start = Step::default().inside(folder);
        let runs =
            |tracer: &Tracer| traced(tracer, &[Job::of(tracer.script(command, LENIENT, &start))]);
        entries.push(entry(format!("`{command}`"), "", &runs));
    }
    successors.extend(
        entries[first_command..]
            .iter()
            .flat_map(|entry| entry.new.clone()),
    );
    for (entry, (folder, command)) in entries[first_command..].iter_mut().zip(&commands) {
        if is_gone(&new, folder, command) {
            entry.new = successors.clone();
            entry.base.retain(|_| HABITS.contains(&command.as_str()));
        }
    }
    // Tests may move out of one command, if CI takes them on in the same change.
    let taken_on: Vec<&Traced> = ci
        .new
        .iter()
        .filter(|new| !ci.base.iter().any(|old| old.run == new.run))
        .collect();
    entries
        .iter_mut()
        .for_each(|entry| entry.new.extend(taken_on.iter().copied().cloned()));
    entries.push(ci);
    entries
}

/// Whether a command leads to nothing, since its script or target no longer exists.
fn is_gone(tracer: &Tracer, folder: &str, command: &str) -> bool {
    let name = command.rsplit(' ').next().unwrap_or_default();
    let files = tracer
        .files
        .under(&sprag_graph::runners::paths::prefix(folder))
        .iter()
        .filter(|path| folder_of(path) == folder);
    let is_declared = files
        .flat_map(|path| declared(tracer, path))
        .any(|(_, declared)| declared == name);
    !is_declared
        && tracer
            .script(command, LENIENT, &Step::default().inside(folder))
            .len()
            <= 1
}

/// The commands that are meant to run tests, each with its folder.
fn commands(
    change: &Change,
    changed: &[&str],
    tracers: [&Tracer; 2],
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
        let folder = folder_of(path).to_owned();
        let declared = tracers
            .iter()
            .flat_map(|tracer| declared(tracer, path))
            .filter(|(_, name)| runs_tests(name));
        commands.extend(
            declared
                .map(|(program, name)| (folder.clone(), format!("{program} {}", quote(&[name])))),
        );
        match name_of(path) {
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

/// The scripts or targets in a file, each with the program that runs it.
fn declared(tracer: &Tracer, path: &str) -> Vec<(&'static str, String)> {
    let scripts = || {
        entries(&tracer.runners.document(path)["scripts"])
            .map(|(name, _)| name.to_owned())
            .collect()
    };
    let (program, names): (_, Vec<String>) = match name_of(path) {
        "package.json" => ("npm run", scripts()),
        name if MAKEFILES.contains(&name) => ("make", tracer.recipe_names(path, false)),
        name if JUSTFILES.contains(&name) => ("just", tracer.recipe_names(path, true)),
        _ => ("", Vec::new()),
    };
    names.into_iter().map(|name| (program, name)).collect()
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
