//! Which files the test runners collect, by their defaults, configs and command lines.

mod cargo;
mod condition;
mod configs;
mod coverage;
mod expression;
mod go;
pub mod invocation;
mod launch;
mod nearby;
mod projects;
mod run;
mod settings;

use std::sync::{Arc, LazyLock};

use serde_json::Value;
use sprag_grammars::tools::{RUNNERS, Runner};
use sprag_snapshot::lazy::Memo;
use sprag_snapshot::{Snapshot, document, paths};
use sprag_syntax::script::{Statement, Variables};

pub use self::condition::Condition;
use self::configs::Setups;
pub use self::coverage::Coverage;
use self::launch::Launch;
pub use self::nearby::Nearby;
pub use self::run::Run;
use crate::PathSet;

pub struct Runners<'s> {
    snapshot: &'s dyn Snapshot,
    depth: Depth,
    documents: Memo<Arc<Value>>,
    /// The jobs of a matrix repeat their commands.
    started: Memo<Arc<[Run]>>,
}

/// How far a start of a runner is followed.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// Projects and modules in other folders are left to be read where they lie.
    Nearby,
    Whole,
}

impl<'s> Runners<'s> {
    pub fn new(snapshot: &'s dyn Snapshot) -> Self {
        Self {
            snapshot,
            depth: Depth::Whole,
            documents: Memo::default(),
            started: Memo::default(),
        }
    }

    /// A config file's content; null if it is missing or broken.
    pub fn document(&self, path: &str) -> Arc<Value> {
        self.documents
            .get(path, || document::shared(self.snapshot, path))
    }

    /// The test runs that a command makes when it is started in `folder`.
    pub fn runs_of(&self, words: &[String], folder: &str, variables: &Variables) -> Vec<Run> {
        let runs = |(runner, arguments): (&'static Runner, Vec<String>)| {
            let read = runner
                .variables
                .iter()
                .map(|(name, _)| variables.get(*name));
            let key = format!(
                "{:?}",
                (runner.name, folder, &arguments, Vec::from_iter(read))
            );
            self.started
                .get(&key, || {
                    self.start(runner, folder, &arguments, variables).into()
                })
                .to_vec()
        };
        invocation::runners(words)
            .into_iter()
            .flat_map(runs)
            .collect()
    }

    /// What the runners in use would do if they were started in `folder` without arguments.
    pub fn standing_runs(&self, folder: &str) -> Vec<Run> {
        let in_use = RUNNERS
            .into_iter()
            .filter(|runner| !runner.homes.is_empty() && Setups(self).uses(runner, folder));
        in_use
            .flat_map(|runner| self.start_plainly(runner, folder))
            .collect()
    }

    /// The folder whose runners read `path` as their config, if it is named like one.
    pub fn configured_by(path: &str) -> Option<&str> {
        static FILES: LazyLock<Vec<String>> = LazyLock::new(|| {
            let homes = RUNNERS
                .iter()
                .flat_map(|runner| runner.homes)
                .chain(&["Cargo.toml"]);
            homes
                .flat_map(|homes| configs::home_files(homes))
                .map(|(file, _)| file)
                .collect()
        });
        FILES.iter().find_map(|file| {
            let before = path.strip_suffix(file)?;
            (paths::folder(before) == before).then_some(before)
        })
    }

    /// The files that entries of `collect_ignore` name, where `*` also crosses folders.
    pub fn ignored_by<'g>(folder: &str, globs: impl IntoIterator<Item = &'g Statement>) -> PathSet {
        PathSet::globs(
            folder,
            globs.into_iter().map(|glob| glob.text.replace('*', "{**}")),
        )
    }

    fn start_plainly(&self, runner: &'static Runner, folder: &str) -> Vec<Run> {
        self.start(runner, folder, &[], &Variables::default())
    }

    fn start(
        &self,
        runner: &'static Runner,
        start: &str,
        arguments: &[String],
        variables: &Variables,
    ) -> Vec<Run> {
        Launch {
            runners: self,
            runner,
            start,
            arguments,
            variables,
        }
        .runs()
    }
}

/// Whether `path` is named like a config of a runner, in its usual place or as a second one.
pub fn is_runner_config(path: &str) -> bool {
    let name = paths::name(path);
    let names_a_runner = configs::script_runners().any(|runner| {
        name.split(['.', '-', '_'])
            .any(|word| word.trim_end_matches("rc") == runner.name)
    });
    Runners::configured_by(path).is_some()
        || names_a_runner && (name.contains("config") || name.ends_with(".json"))
}
