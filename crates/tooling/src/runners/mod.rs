//! Which files the test runners collect, by their defaults, configs and command lines.

mod cargo;
mod condition;
mod configs;
pub mod invocation;

mod run;
mod settings;

use std::sync::Arc;

use serde_json::Value;
use sprag_grammars::tools::{
    ANY_SCRIPT_RUNNER, COLLECT_IGNORE, GO, PLAYWRIGHT, PYTEST, RUNNERS, Runner, UNITTEST,
};
use sprag_syntax::Language;
use sprag_syntax::script::{Conftest, Shell, Statement, Variables};

pub use self::condition::Condition;
use self::configs::Setups;
pub use self::run::Run;
use crate::PathSet;
use sprag_snapshot::Snapshot;
use sprag_snapshot::document::{self, entries};
use sprag_snapshot::lazy::Memo;
use sprag_snapshot::paths;

const CONFTEST: &str = "conftest.py";

pub struct Runners<'s> {
    snapshot: &'s dyn Snapshot,
    documents: Memo<Arc<Value>>,
    python: Memo<Arc<[Run]>>,
    scripts: Memo<Arc<[Run]>>,
    defaults: Memo<Arc<[Run]>>,
    /// The jobs of a matrix repeat their commands.
    started: Memo<Arc<[Run]>>,
    conftests: Memo<Arc<PathSet>>,
}

impl<'s> Runners<'s> {
    pub fn new(snapshot: &'s dyn Snapshot) -> Self {
        Self {
            snapshot,
            documents: Default::default(),
            python: Memo::default(),
            scripts: Memo::default(),
            defaults: Memo::default(),
            started: Memo::default(),
            conftests: Memo::default(),
        }
    }

    /// Whether a Python, JavaScript or Go runner looks for tests in `path`.
    pub fn collects(&self, path: &str) -> bool {
        self.any_run(path, &|run| run.collects(path))
            && self.snapshot.contains(path)
            && !self.is_ignored_by_conftest(path)
    }

    /// Whether a runner would take `path` for a test file if it were pointed at its folder.
    pub fn is_named_as_test(&self, path: &str) -> bool {
        self.any_run(path, &|run| run.is_named_as_test(path))
    }

    /// Whether a runner runs `path` before the tests, as a `conftest.py` or a setup file.
    pub fn loads(&self, path: &str) -> bool {
        let is_it = |loaded: &String| {
            path.strip_prefix(loaded)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        paths::name(path) == CONFTEST || self.any_run(path, &|run| run.loads.iter().any(is_it))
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
        let homes = RUNNERS
            .iter()
            .flat_map(|runner| runner.homes)
            .chain(&["Cargo.toml"]);
        homes
            .flat_map(|homes| configs::home_files(homes))
            .find_map(|(file, _)| {
                let before = path.strip_suffix(&file)?;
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
        self.start(runner, folder, &[], &Variables::new())
    }

    /// Asks the runs that are nearest to `path`.
    fn any_run(&self, path: &str, test: &dyn Fn(&Run) -> bool) -> bool {
        match Language::of_path(path) {
            None | Some(Language::Rust | Language::Svelte | Language::Vue) => false,
            Some(Language::Go) => {
                path.ends_with("_test.go") && self.default_runs(&GO, "./...").iter().any(test)
            }
            Some(Language::Python) => self.any_python_run(path, test),
            Some(Language::JavaScript | Language::TypeScript | Language::Tsx) => {
                self.any_script_run(path, test)
            }
        }
    }

    fn default_runs(&self, runner: &'static Runner, arguments: &str) -> Arc<[Run]> {
        let arguments = sprag_syntax::script::split(arguments);
        self.defaults.get(runner.name, || {
            self.start(runner, "", &arguments, &Variables::new()).into()
        })
    }

    fn any_python_run(&self, path: &str, test: &dyn Fn(&Run) -> bool) -> bool {
        let configured = |folder: &str| {
            let runs = Setups(self)
                .is_configured(&PYTEST, folder)
                .then(|| self.start_plainly(&PYTEST, folder));
            runs.unwrap_or_default()
        };
        let mut nearest = paths::folders(path)
            .map(|folder| self.python.get(folder, || configured(folder).into()));
        if let Some(runs) = nearest.find(|runs| !runs.is_empty()) {
            return runs.iter().any(test);
        }
        // unittest's `test*.py` also fits a module such as `testing.py`.
        let has_cases = || {
            self.snapshot
                .text(path)
                .is_some_and(|text| text.contains("TestCase") && text.contains("def test"))
        };
        self.default_runs(&PYTEST, "").iter().any(test)
            || self.default_runs(&UNITTEST, "").iter().any(test) && has_cases()
    }

    /// For each runner the nearest folder that sets it up decides.
    fn any_script_run(&self, path: &str, test: &dyn Fn(&Run) -> bool) -> bool {
        let mut decided: Vec<&Runner> = Vec::new();
        for folder in paths::folders(path) {
            let runs = self.scripts.get(folder, || self.script_runs(folder).into());
            if runs
                .iter()
                .any(|run| !decided.contains(&run.runner) && test(run))
            {
                return true;
            }
            decided.extend(runs.iter().map(|run| run.runner));
        }
        let is_unknown = decided.iter().all(|runner| *runner == &PLAYWRIGHT);
        is_unknown && self.default_runs(&ANY_SCRIPT_RUNNER, "").iter().any(test)
    }

    /// The runs that a folder's own configs, package scripts and dependencies set up.
    fn script_runs(&self, folder: &str) -> Vec<Run> {
        let runners = || {
            RUNNERS
                .into_iter()
                .filter(|runner| runner.languages.contains(&Language::Tsx))
        };
        let programs = || runners().flat_map(|runner| runner.commands);
        let may_run_tests = |script: &&str| {
            programs().any(|command| command.split(' ').all(|word| script.contains(word)))
        };
        let manifest = self.document(&paths::child(folder, "package.json"));
        let scripts = entries(&manifest["scripts"]).filter_map(|(_, script)| script.as_str());
        let commands = scripts
            .filter(may_run_tests)
            .flat_map(|script| Shell::default().commands(script));
        let mut runs: Vec<Run> = commands
            .flat_map(|it| self.runs_of(&it.words, folder, &it.shell.variables))
            .collect();
        runs.retain(|run| run.runner.languages.contains(&Language::Tsx));
        for runner in runners() {
            let is_started = runs.iter().any(|run| run.runner == runner);
            if Setups(self).is_configured(runner, folder)
                || !is_started && Setups(self).depends_on(runner, folder)
            {
                runs.extend(self.start_plainly(runner, folder));
            }
        }
        runs
    }

    fn is_ignored_by_conftest(&self, path: &str) -> bool {
        let ignored = |folder: &str| {
            let conftest = paths::child(folder, CONFTEST);
            let text = self
                .snapshot
                .text(&conftest)
                .filter(|text| text.contains(COLLECT_IGNORE));
            let tree = text.and_then(|_| self.snapshot.tree(&conftest));
            let globs = tree
                .map(|tree| Conftest::of(&tree).ignored)
                .unwrap_or_default();
            let always = globs.iter().filter(|glob| glob.context.is_empty());
            Self::ignored_by(folder, always)
        };
        path.ends_with(".py")
            && paths::folders(path).any(|folder| {
                self.conftests
                    .get(folder, || ignored(folder).into())
                    .matches(path)
            })
    }
}
