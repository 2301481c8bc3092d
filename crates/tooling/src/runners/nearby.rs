//! The runs that the configs and package scripts around a file set up. Asking is cheap.

use std::sync::Arc;

use sprag_grammars::tools::{
    ANY_SCRIPT_RUNNER, AVA, BUN, COLLECT_IGNORE, DENO, GO, PLAYWRIGHT, PYTEST, Runner, UNITTEST,
};
use sprag_snapshot::document::entries;
use sprag_snapshot::lazy::Memo;
use sprag_snapshot::{Snapshot, paths};
use sprag_syntax::Language;
use sprag_syntax::script::{Conftest, Shell, Variables, split};

use super::configs::{Setups, script_runners};
use super::{Depth, Run, Runners};
use crate::PathSet;

const CONFTEST: &str = "conftest.py";

pub struct Nearby<'s> {
    runners: Runners<'s>,
    /// By folder.
    python: Memo<Arc<Surroundings>>,
    scripts: Memo<Arc<Surroundings>>,
    conftests: Memo<Arc<PathSet>>,
    named_as_test: Memo<bool>,
    /// By runner.
    defaults: Memo<Arc<Surroundings>>,
}

#[derive(Default, PartialEq)]
struct Surroundings {
    /// For each runner, those of the nearest folder that sets it up.
    nearest: Vec<Arc<Run>>,
    /// Those that stand in where no runner is set up.
    assumed: Vec<Arc<Run>>,
    /// The rest, which still say what a file is for.
    others: Vec<Arc<Run>>,
}

impl Surroundings {
    fn deciding(&self) -> impl Iterator<Item = &Arc<Run>> {
        self.nearest.iter().chain(&self.assumed)
    }

    fn all(&self) -> impl Iterator<Item = &Arc<Run>> {
        self.deciding().chain(&self.others)
    }
}

impl<'s> Nearby<'s> {
    pub fn new(snapshot: &'s dyn Snapshot) -> Self {
        Self {
            runners: Runners {
                depth: Depth::Nearby,
                ..Runners::new(snapshot)
            },
            python: Memo::default(),
            scripts: Memo::default(),
            conftests: Memo::default(),
            named_as_test: Memo::default(),
            defaults: Memo::default(),
        }
    }

    /// The runs of Python, JavaScript and Go runners that look for tests in `path`.
    pub fn collecting(&self, path: &str) -> Vec<Arc<Run>> {
        let around = self.around(path);
        let runs = around
            .deciding()
            .filter(|run| run.collects(path) && self.fits(run, path));
        let runs: Vec<_> = runs.cloned().collect();
        if runs.is_empty()
            || !self.runners.snapshot.contains(path)
            || self.is_ignored_by_conftest(path)
        {
            return Vec::new();
        }
        runs
    }

    pub fn collects(&self, path: &str) -> bool {
        !self.collecting(path).is_empty()
    }

    /// The runs that a config or a script sets up for the folder of `path`.
    pub fn configured(&self, path: &str) -> Vec<Arc<Run>> {
        self.around(path).nearest.clone()
    }

    /// Whether any runner around would collect `path`, even one that a nearer config overrules.
    pub fn may_collect(&self, path: &str) -> bool {
        self.collects(path)
            || self
                .around(path)
                .others
                .iter()
                .any(|run| run.collects(path))
    }

    /// Whether a runner would take `path` for a test file if it were pointed at its folder.
    pub fn is_named_as_test(&self, path: &str) -> bool {
        self.named_as_test.get(path, || {
            let around = self.around(path);
            around
                .all()
                .any(|run| run.is_named_as_test(path) && self.fits(run, path))
        })
    }

    /// Whether a runner runs `path` before the tests, as a `conftest.py` or a setup file.
    pub fn loads(&self, path: &str) -> bool {
        let is_it = |loaded: &String| {
            path.strip_prefix(loaded)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        paths::name(path) == CONFTEST
            || self
                .around(path)
                .all()
                .any(|run| run.loads.iter().any(is_it))
    }

    /// Whether the same runs are set up for `folder` in another snapshot.
    pub fn agrees_with(&self, other: &Nearby, folder: &str) -> bool {
        self.around_scripts(folder) == other.around_scripts(folder)
            && self.around_python(folder) == other.around_python(folder)
    }

    /// unittest's `test*.py` also fits a module such as `testing.py`.
    fn fits(&self, run: &Run, path: &str) -> bool {
        run.runner != &UNITTEST || self.runners.snapshot.has_cases(path)
    }

    fn around(&self, path: &str) -> Arc<Surroundings> {
        let folder = paths::folder(path);
        match Language::of_path(path) {
            Some(Language::Go) if path.ends_with("_test.go") => self.by_default(&[&GO], "./..."),
            None | Some(Language::Go | Language::Rust | Language::Svelte | Language::Vue) => {
                Arc::default()
            }
            Some(Language::Python) => self.around_python(folder),
            Some(Language::JavaScript | Language::TypeScript | Language::Tsx) => {
                self.around_scripts(folder)
            }
        }
    }

    fn by_default(&self, runners: &[&'static Runner], arguments: &str) -> Arc<Surroundings> {
        self.defaults.get(runners[0].name, || {
            let start = |runner| {
                self.runners
                    .start(runner, "", &split(arguments), &Variables::default())
            };
            let assumed = runners
                .iter()
                .copied()
                .flat_map(start)
                .map(Arc::new)
                .collect();
            Arc::new(Surroundings {
                assumed,
                ..Default::default()
            })
        })
    }

    fn around_python(&self, folder: &str) -> Arc<Surroundings> {
        self.python.get(folder, || {
            if Setups(&self.runners).is_configured(&PYTEST, folder) {
                let runs = self.runners.start_plainly(&PYTEST, folder).into_iter();
                return Arc::new(Surroundings {
                    nearest: runs.map(Arc::new).collect(),
                    ..Default::default()
                });
            }
            match paths::folders(folder).nth(1) {
                Some(outer) => self.around_python(outer),
                None => self.by_default(&[&PYTEST, &UNITTEST], ""),
            }
        })
    }

    fn around_scripts(&self, folder: &str) -> Arc<Surroundings> {
        self.scripts.get(folder, || {
            let own = script_runs(&self.runners, folder);
            let outer = match paths::folders(folder).nth(1) {
                Some(outer) => self.around_scripts(outer),
                None => self.by_default(&[&ANY_SCRIPT_RUNNER], ""),
            };
            if own.is_empty() {
                outer
            } else {
                laid_over(&outer, own, folder).into()
            }
        })
    }

    pub fn is_ignored_by_conftest(&self, path: &str) -> bool {
        let ignored = |folder: &str| ignored_by_conftest(self.runners.snapshot, folder).into();
        path.ends_with(".py")
            && paths::folders(path)
                .any(|folder| self.conftests.get(folder, || ignored(folder)).matches(path))
    }
}

/// The surroundings of `folder`, which sets up the runs `own`.
fn laid_over(outer: &Surroundings, own: Vec<Run>, folder: &str) -> Surroundings {
    // A run under an outer folder's config does not replace that folder's own.
    let is_own = |run: &&Run| run.configs.iter().all(|path| path.starts_with(folder));
    let is_overruled = |old: &Arc<Run>| {
        own.iter()
            .filter(is_own)
            .any(|run| run.runner == old.runner)
    };
    let (mut others, kept): (Vec<_>, Vec<_>) =
        outer.nearest.iter().cloned().partition(is_overruled);
    others.extend(outer.others.iter().cloned());
    let all_are = |runners: &[&Runner]| own.iter().all(|run| runners.contains(&run.runner));
    let mut assumed = outer.assumed.clone();
    // Playwright runs no unit tests, so those have some other runner.
    if !all_are(&[&PLAYWRIGHT]) {
        let replaced = std::mem::take(&mut assumed);
        if all_are(&[&PLAYWRIGHT, &AVA, &BUN, &DENO]) {
            others.extend(replaced);
        }
    }
    let nearest = own.into_iter().map(Arc::new).chain(kept).collect();
    Surroundings {
        nearest,
        assumed,
        others,
    }
}

/// The runs that a folder's own configs, package scripts and dependencies set up.
fn script_runs(runners: &Runners, folder: &str) -> Vec<Run> {
    let mut runs = started_by_scripts(runners, folder);
    let setups = Setups(runners);
    for runner in script_runners() {
        let is_started = runs.iter().any(|run| run.runner == runner);
        let has_runtime = || {
            let mut files = runner.runtime_files.split_ascii_whitespace();
            files.any(|name| runners.snapshot.contains(&paths::child(folder, name)))
                && setups.comes_with_runtime(runner, folder)
        };
        let is_at_hand = || setups.depends_on(runner, folder) || has_runtime();
        if setups.is_configured(runner, folder) || !is_started && is_at_hand() {
            runs.extend(runners.start_plainly(runner, folder));
        }
    }
    runs
}

fn started_by_scripts(runners: &Runners, folder: &str) -> Vec<Run> {
    let may_run_tests = |script: &&str| {
        let mut commands = script_runners().flat_map(|runner| runner.commands);
        commands.any(|command| command.split(' ').all(|word| script.contains(word)))
    };
    let manifest = runners.document(&paths::child(folder, "package.json"));
    let scripts = entries(&manifest["scripts"]).filter_map(|(_, script)| script.as_str());
    let commands = scripts
        .filter(may_run_tests)
        .flat_map(|script| Shell::default().commands(script));
    let runs = commands.flat_map(|it| runners.runs_of(&it.words, folder, &it.shell.variables));
    runs.filter(|run| run.runner.languages.contains(&Language::Tsx))
        .collect()
}

fn ignored_by_conftest(files: &dyn Snapshot, folder: &str) -> PathSet {
    let conftest = paths::child(folder, CONFTEST);
    let text = files
        .text(&conftest)
        .filter(|text| text.contains(COLLECT_IGNORE));
    let tree = text.and_then(|_| files.tree(&conftest));
    let globs = tree
        .map(|tree| Conftest::of(&tree).ignored)
        .unwrap_or_default();
    Runners::ignored_by(folder, globs.iter().filter(|glob| glob.context.is_empty()))
}
