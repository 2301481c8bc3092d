//! The ways of running the tests that a change can affect, each with its runs before and after.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use sprag_snapshot::paths;
use sprag_tooling::ci::{self, Concern, Job, edited_jobs};
use sprag_tooling::commands::test_commands::{
    TracedRun, declared_by, declared_in, runs_in, runs_tests, typed_in,
};
use sprag_tooling::commands::{TURBO_CONFIGS, Tracer, quote};
use sprag_tooling::packages::go_mod::{GO_MOD, module_around};
use sprag_tooling::runners::{Condition, Runners, is_runner_config};

use super::tooling_files;
use crate::Change;

/// Commands that people run by habit, so that they may not go without a successor.
const HABITS: [&str; 6] = [
    "npm run test",
    "deno task test",
    "make test",
    "just test",
    "tox",
    "nox",
];

pub struct Entry {
    /// The subject of a sentence.
    pub name: String,
    /// It answers for the tests below this folder.
    pub folder: String,
    pub base: Vec<TracedRun>,
    pub new: Vec<TracedRun>,
}

pub struct Entries {
    pub ci: Entry,
    /// The runs that CI has gained.
    pub taken_on: Vec<TracedRun>,
    /// Commands, and runners started without arguments.
    pub local: Vec<Entry>,
}

/// A command with the folder in which it is typed.
type Command = (String, String);

pub fn affected(change: &Change) -> Option<Entries> {
    let tracers = [change.base, change.new].map(|side| Tracer::new(side.files));
    let changed = tooling_files::changed(change, &tracers);
    if keeps_every_run(&tracers, &changed) {
        return None;
    }
    let ci = Entry::new("CI", "", &tracers, |tracer| {
        runs_in(tracer, &ci::jobs(tracer.files, Concern::Tests))
    });
    let configured: BTreeSet<&str> = changed
        .iter()
        .filter_map(|path| Runners::configured_by(path))
        .collect();
    let of_config = |folder| {
        Entry::new("the test runner", folder, &tracers, |tracer| {
            standing(tracer, folder)
        })
    };
    let mut local: Vec<Entry> = configured.into_iter().map(of_config).collect();
    local.extend(of_commands(
        &commands(change, &changed, &tracers),
        &tracers,
        &ci,
    ));
    // Tests may move out of one command, if CI takes them on in the same change.
    let mut taken_on = ci.new.clone();
    taken_on.retain(|new| !ci.base.iter().any(|old| old.run == new.run));
    for entry in &mut local {
        entry.new.extend_from_slice(&taken_on);
    }
    Some(Entries {
        ci,
        taken_on,
        local,
    })
}

/// A quick yes, for an edit of a few CI jobs that leaves their runs as they were.
fn keeps_every_run([base, new]: &[Tracer; 2], changed: &[&str]) -> bool {
    let runs = |one, other| Some(runs_in(one, &edited_jobs(one, other, changed)?));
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
        runs: impl Fn(&Tracer) -> Vec<TracedRun>,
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
fn of_commands(commands: &BTreeSet<Command>, tracers: &[Tracer; 2], ci: &Entry) -> Vec<Entry> {
    let entry = |(folder, command): &Command| {
        let runs = |tracer: &Tracer| runs_in(tracer, &[Job::of(typed_in(tracer, folder, command))]);
        Entry::new(&format!("`{command}`"), "", tracers, runs)
    };
    let mut entries: Vec<Entry> = commands.iter().map(entry).collect();
    let successors: Vec<TracedRun> = entries
        .iter()
        .chain([ci])
        .flat_map(|entry| entry.new.clone())
        .collect();
    for (entry, (folder, command)) in entries.iter_mut().zip(commands) {
        if is_new_package(&tracers[0], folder, command) {
            entry.base.clear();
        } else if entry.new.is_empty() && is_gone(&tracers[1], folder, command) {
            entry.new = successors.clone();
            entry.base.retain(|_| HABITS.contains(&command.as_str()));
        }
    }
    entries
}

/// Before a package was there, a command typed in its folder ran some outer package's script.
fn is_new_package(base: &Tracer, folder: &str, command: &str) -> bool {
    let runs_a_script = command.starts_with("npm run") || command.starts_with("deno task");
    runs_a_script && !folder.is_empty() && !declared_in(base, folder).iter().any(|it| it == command)
}

fn is_gone(tracer: &Tracer, folder: &str, command: &str) -> bool {
    let is_declared =
        command.contains(' ') && declared_in(tracer, folder).iter().any(|it| it == command);
    !is_declared && typed_in(tracer, folder, command).len() <= 1
}

/// The commands that are meant to run tests, and that the changed files may steer.
fn commands(change: &Change, changed: &[&str], tracers: &[Tracer; 2]) -> BTreeSet<Command> {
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
        for tracer in tracers {
            commands.extend(steered_by(tracer, path));
        }
    }
    commands
}

fn steered_by(tracer: &Tracer, path: &str) -> Vec<Command> {
    let (folder, name) = (paths::folder(path), paths::name(path));
    let of_file = |path: &str| {
        let commands = declared_by(tracer, path).into_iter();
        Vec::from_iter(commands.map(|command| (paths::folder(path).to_owned(), command)))
    };
    let mut commands = of_file(path);
    if name == GO_MOD {
        let module = module_around(tracer.files, folder);
        commands.extend(module.map(|it| (it.to_owned(), "go test ./...".to_owned())));
    } else if TURBO_CONFIGS.contains(&name) || is_runner_config(path) && name.contains("config") {
        let mut manifests = paths::folders(path).map(|it| paths::child(it, "package.json"));
        let nearest = manifests.find(|it| tracer.files.contains(it));
        commands.extend(nearest.iter().flat_map(|it| of_file(it)));
    } else if runs_tests(name) {
        commands.push((String::new(), quote(&[format!("./{path}")])));
    }
    commands
}

/// The runs that the runners make without arguments, and Cargo for a whole workspace.
fn standing(tracer: &Tracer, folder: &str) -> Vec<TracedRun> {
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
    runs.map(|run| TracedRun {
        run,
        trail: Vec::new(),
    })
    .collect()
}
