//! Whether anything runs a test file.
//!
//! The configs around a file answer for nearly all. For the others, CI and the test commands are
//! traced. A file that these miss too is idle only if nothing that could run it is left unread.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use sprag_grammars::tools::{ANY_SCRIPT_RUNNER, PLAYWRIGHT};
use sprag_snapshot::lazy::Memo;
use sprag_snapshot::{Snapshot, document, paths};
use sprag_syntax::{Language, script};

use crate::PathSet;
use crate::ci::{self, Concern, Job};
use crate::commands::Tracer;
use crate::commands::test_commands::{declared_in, runs_in, typed_in};
use crate::markers::Markers;
use crate::runners::{Nearby, Run, Runners, is_runner_config};

/// Keys by which a config brings in settings that are not read here.
const UNREAD_KEYS: [&str; 4] = ["preset", "extends", "projects", "workspace"];

pub struct Discovery<'s> {
    files: &'s dyn Snapshot,
    pub nearby: Nearby<'s>,
    /// For each [`Concern`].
    ci: [OnceLock<Arc<[Command]>>; 3],
    /// The test commands that each folder declares.
    declared: Memo<Arc<[Command]>>,
    markers: Markers<'s>,
}

/// Why no run is known to collect a file. Each text completes "because …".
#[derive(Clone, Debug, PartialEq)]
pub enum Unreached {
    /// Something that sprag cannot follow may run it.
    InDoubt(String),
    Idle(String),
}

/// A CI job or a test command, traced.
struct Command {
    title: String,
    runs: Vec<Run>,
    /// The paths and globs among its arguments.
    arguments: PathSet,
    /// Its name promises tests, and it starts no known runner.
    is_unread: bool,
}

impl Command {
    fn new(tracer: &Tracer, title: String, job: Job) -> Self {
        let mut arguments = Vec::new();
        for step in &job.steps {
            let is_known = !tracer
                .runners
                .runs_of(&step.words, &step.folder, &step.variables)
                .is_empty();
            // A known runner may still be given a file that its patterns leave out.
            let names_files = |word: &&String| {
                if is_known {
                    Language::of_path(word).is_some()
                } else {
                    word.contains(['/', '*']) || word.contains("test")
                }
            };
            let words = step.words.iter().skip(1).filter(names_files);
            arguments.extend(words.map(|word| paths::join_clamped(&step.folder, word)));
        }
        arguments.retain(|path| !path.is_empty());
        let runs = Vec::from_iter(runs_in(tracer, &[job]).into_iter().map(|it| it.run));
        let is_known =
            |run: &Run| !run.runner.languages.is_empty() && run.runner != &ANY_SCRIPT_RUNNER;
        Self {
            is_unread: title.contains("test") && !runs.iter().any(is_known),
            title,
            runs,
            arguments: PathSet::globs("", arguments),
        }
    }
}

impl<'s> Discovery<'s> {
    pub fn new(files: &'s dyn Snapshot) -> Self {
        Self {
            files,
            nearby: Nearby::new(files),
            ci: Default::default(),
            declared: Memo::default(),
            markers: Markers::new(files),
        }
    }

    /// What runs the tests in `path`: the runners around it, then commands and CI jobs.
    pub fn runs_of(&self, path: &str) -> Vec<String> {
        let nearby = self.nearby.collecting(path);
        let mut titles: Vec<String> = nearby.iter().map(|run| run.title()).collect();
        let commands = self.commands(path, Concern::Tests);
        for command in commands.iter().flat_map(|it| it.iter()) {
            let runs = command.runs.iter().filter(|run| self.is_run_by(run, path));
            titles.extend(runs.map(|run| format!("{}, from {}", run.runner.name, command.title)));
        }
        let mut seen = BTreeSet::new();
        titles.retain(|title| seen.insert(title.clone()));
        titles
    }

    /// For a file that no runner around it collects; `None` if a command or a CI job runs it.
    pub fn unreached(&self, path: &str) -> Option<Unreached> {
        if !self.runs_of(path).is_empty() {
            return None;
        }
        if self.nearby.is_ignored_by_conftest(path) {
            return Some(Unreached::Idle("a conftest.py ignores it".to_owned()));
        }
        let doubt = self
            .doubt_in_configs(path)
            .or_else(|| self.doubt_in_commands(path));
        Some(doubt.map_or_else(
            || Unreached::Idle(self.who_leaves_out(path)),
            Unreached::InDoubt,
        ))
    }

    /// What is left unread of the configs around `path`. It traces no command.
    pub fn doubt_in_configs(&self, path: &str) -> Option<String> {
        match Language::of_path(path)? {
            // The go tool's rules are fixed, and a run of Cargo says nothing of modules.
            Language::Go | Language::Rust | Language::Svelte | Language::Vue => None,
            Language::Python => {
                let is_unknown = self.nearby.configured(path).is_empty();
                is_unknown.then(|| "no config says which runner is used".to_owned())
            }
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                self.doubt_in_script_configs(path)
            }
        }
    }

    fn doubt_in_script_configs(&self, path: &str) -> Option<String> {
        let runs = self.nearby.configured(path);
        if runs
            .iter()
            .all(|run| run.runner == &ANY_SCRIPT_RUNNER || run.runner == &PLAYWRIGHT)
        {
            return Some("no runner that sprag knows is set up for it".to_owned());
        }
        let read: Vec<&String> = runs.iter().flat_map(|run| &run.configs).collect();
        if let Some(config) = read
            .iter()
            .find(|config| !is_read_in_full(self.files, config))
        {
            return Some(format!("{config} is computed, or builds on other settings"));
        }
        let beside = paths::folders(path).flat_map(|folder| {
            self.files
                .under(folder)
                .iter()
                .filter(move |it| paths::folder(it) == folder)
        });
        let is_second = |other: &str| {
            Runners::configured_by(other).is_none()
                && is_runner_config(other)
                && !read.iter().any(|it| *it == other)
        };
        let second = beside.into_iter().find(|other| is_second(other))?;
        Some(format!("a run with {second} may collect it"))
    }

    fn doubt_in_commands(&self, path: &str) -> Option<String> {
        if Language::of_path(path) == Some(Language::Go) {
            return None;
        }
        let commands = self.commands(path, Concern::All);
        let mut commands = commands.iter().flat_map(|it| it.iter());
        let command = commands.find(|it| it.is_unread || it.arguments.matches(path))?;
        Some(format!("{} may run it", command.title))
    }

    fn who_leaves_out(&self, path: &str) -> String {
        match self.nearby.configured(path).first() {
            Some(run) => format!(
                "{} leaves it out, and no script or CI job runs it",
                run.title()
            ),
            None => "its runner passes over that folder".to_owned(),
        }
    }

    /// Whether pytest leaves out the tests in `path` that have just these marks.
    pub fn deselects(&self, path: &str, marks: &[&str]) -> bool {
        self.markers.deselect(self, path, marks)
    }

    /// The runs of CI jobs that start on every change, and whose failure counts.
    pub(crate) fn runs_on_changes(&self) -> impl Iterator<Item = &Run> {
        let runs = self.ci(Concern::Tests).iter().flat_map(|job| &job.runs);
        runs.filter(|run| run.is_heeded() && !run.conditions.iter().any(|it| it.is_of("event")))
    }

    fn is_run_by(&self, run: &Run, path: &str) -> bool {
        run.collects(path) && !self.nearby.is_ignored_by_conftest(path)
    }

    fn commands(&self, path: &str, concern: Concern) -> Vec<Arc<[Command]>> {
        let declared = paths::folders(path).map(|folder| {
            self.declared
                .get(folder, || commands_in(self.files, folder))
        });
        declared.chain([self.ci(concern).clone()]).collect()
    }

    fn ci(&self, concern: Concern) -> &Arc<[Command]> {
        self.ci[concern as usize].get_or_init(|| {
            let tracer = Tracer::new(self.files);
            let command = |job: Job| {
                let pipeline = job.steps.first()?.trail.first()?;
                let command = Command::new(&tracer, format!("CI in {pipeline}"), job);
                Some(Command {
                    is_unread: false,
                    ..command
                })
            };
            let jobs = ci::jobs(self.files, concern);
            jobs.into_iter().filter_map(command).collect()
        })
    }
}

fn commands_in(files: &dyn Snapshot, folder: &str) -> Arc<[Command]> {
    let tracer = Tracer::new(files);
    let command = |command: &String| {
        let place = if folder.is_empty() {
            String::new()
        } else {
            format!(" in {folder}")
        };
        let job = Job::of(typed_in(&tracer, folder, command));
        Command::new(&tracer, format!("`{command}`{place}"), job)
    };
    declared_in(&tracer, folder).iter().map(command).collect()
}

fn is_read_in_full(files: &dyn Snapshot, config: &str) -> bool {
    let document = document::shared(files, config);
    let tables = [&*document, &document["test"], &document["jest"]];
    let builds_on_more = tables
        .iter()
        .any(|table| UNREAD_KEYS.iter().any(|key| !table[key].is_null()));
    document.is_object()
        && !builds_on_more
        && files
            .tree(config)
            .is_none_or(|tree| script::is_literal(&tree))
}
