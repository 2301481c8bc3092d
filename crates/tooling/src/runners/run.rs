//! What one start of a test runner checks.

use std::collections::BTreeSet;

use sprag_grammars::tools::{Effect, PYTEST, Runner, Style, listed};
use sprag_syntax::Language;
use sprag_syntax::script::is_opaque;

use super::Condition;
use super::coverage::Coverage;
use super::expression;
use super::settings::{Setting, Settings, Source};
use crate::PathSet;
use crate::path_set::{locate, locate_folder, may_leave_root};
use sprag_snapshot::paths;

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub runner: &'static Runner,
    /// Every file that it runs lies below this folder.
    pub folder: String,
    pub conditions: Vec<Condition>,
    /// The options with which it checks more than it would without.
    pub additions: BTreeSet<String>,
    /// Each prefix or pattern by which it is told to know a test, with its option.
    pub test_names: BTreeSet<String>,
    pub coverage: Coverage,
    /// The Cargo features that are on.
    pub features: BTreeSet<String>,
    /// The config files that it read.
    pub configs: Vec<String>,
    pub(super) loads: Vec<String>,
    pub(super) include: PathSet,
    pub(super) exclude: PathSet,
    /// What a negated exclusion takes back.
    pub(super) spared: PathSet,
    pub(super) within: Vec<PathSet>,
}

impl Run {
    /// `home` is the folder of the config, and `start` the one in which the command runs.
    pub(super) fn new(settings: &Settings, home: &str, start: &str) -> Self {
        let roots = settings
            .with_effect(Effect::Root)
            .filter_map(|root| root.values.last());
        let root = roots
            .filter(|root| !is_unknown(root))
            .fold(home.to_owned(), |root, below| locate_folder(&root, below));
        let is_on = |effect| settings.with_effect(effect).any(Setting::is_on);
        let mut run = Self {
            runner: settings.runner,
            folder: if start.starts_with(&root) {
                start.to_owned()
            } else {
                root.clone()
            },
            conditions: Vec::new(),
            additions: BTreeSet::new(),
            test_names: BTreeSet::new(),
            coverage: Coverage::default(),
            features: BTreeSet::new(),
            configs: Vec::new(),
            loads: Vec::new(),
            include: PathSet::default(),
            exclude: PathSet::default(),
            spared: PathSet::default(),
            within: Vec::new(),
        };
        run.coverage.is_on = is_on(Effect::Measure) && !is_on(Effect::NoMeasure);
        for (name, setting) in in_force(settings) {
            let on_command_line =
                setting.source == Source::Arguments && name == settings.runner.positional;
            run.apply(name, &setting, if on_command_line { start } else { &root });
        }
        run
    }

    /// The runner's name, with the config that it reads.
    pub fn title(&self) -> String {
        match self.configs.first() {
            Some(config) => format!("{} with {config}", self.runner.name),
            None => self.runner.name.to_owned(),
        }
    }

    /// Whether a failure of its tests fails whatever started it.
    pub fn is_heeded(&self) -> bool {
        !self.conditions.iter().any(Condition::ignores_failure)
    }

    pub fn collects(&self, path: &str) -> bool {
        self.is_named_as_test(path)
            && self.within.iter().all(|paths| paths.matches(path))
            && (!self.exclude.matches(path) || self.spared.matches(path))
    }

    pub(super) fn is_named_as_test(&self, path: &str) -> bool {
        Language::of_path(path).is_some_and(|language| self.runner.languages.contains(&language))
            && path.starts_with(&self.folder)
            && self.include.matches(path)
    }

    fn apply(&mut self, name: &str, setting: &Setting, root: &str) {
        match setting.effect {
            Effect::Include(style) => self.include(style, root, setting),
            Effect::Exclude(style) => {
                self.exclude = self.select(self.exclude.clone(), style, root, setting)
            }
            Effect::Within(style) => self.keep_within(style, root, setting),
            Effect::Loads => self
                .loads
                .extend(setting.values.iter().map(|path| locate(root, path))),
            Effect::Filter => self.conditions.extend(filters(self.runner, name, setting)),
            Effect::Restriction => self.conditions.extend(restriction(name, setting)),
            Effect::Addition | Effect::ValuedAddition => self
                .additions
                .extend(setting.is_on().then(|| name.to_owned())),
            Effect::Prefixes => self.prefixes(name, setting),
            _ => self.coverage.apply(name, setting, root),
        }
    }

    fn select(
        &mut self,
        mut paths: PathSet,
        style: Style,
        root: &str,
        setting: &Setting,
    ) -> PathSet {
        let opposite = match setting.effect {
            Effect::Exclude(_) => &mut self.spared,
            _ => &mut self.exclude,
        };
        for value in &setting.values {
            let (path, test) = value.split_once("::").unwrap_or((value, ""));
            if !test.is_empty() || is_untold(setting.source, value) {
                self.conditions.push(Condition::new(format!(
                    "runs with `{}`",
                    setting.show(value)
                )));
            }
            match path.strip_prefix('!') {
                Some(negated) => opposite.add(style, root, negated),
                None if is_unknown(path) => {}
                None => paths.add(style, root, path),
            }
        }
        paths
    }

    fn include(&mut self, style: Style, root: &str, setting: &Setting) {
        self.include = self.select(self.include.clone(), style, root, setting);
        if style == Style::Glob && setting.values.iter().any(|it| may_leave_root(it)) {
            self.folder.clear();
        }
    }

    fn keep_within(&mut self, style: Style, root: &str, setting: &Setting) {
        let paths = self.select(PathSet::default(), style, root, setting);
        self.within.extend((!paths.is_empty()).then_some(paths));
    }

    fn prefixes(&mut self, name: &str, setting: &Setting) {
        let (usual, own): (Vec<_>, Vec<_>) = setting
            .values
            .iter()
            .partition(|it| listed("test test_ test* test_* Test Test* *", it));
        let option = |prefix: &String| format!("{name} = {prefix}");
        self.additions.extend(own.iter().copied().map(option));
        self.test_names.extend(setting.values.iter().map(option));
        if usual.is_empty() {
            let text = format!(
                "knows tests only by `{name} = {}`",
                setting.values.join(" ")
            );
            self.conditions
                .push(Condition::any_of(name, own.into_iter().cloned(), text));
        }
    }
}

/// The settings, with defaults kept where a value refers to them and dropped where another
/// option takes their place.
fn in_force(settings: &Settings) -> Vec<(&str, Setting)> {
    let defaults = Settings::new(settings.runner);
    let includes = |setting: &Setting| matches!(setting.effect, Effect::Include(_));
    let has_own = settings
        .options
        .values()
        .any(|it| includes(it) && it.source != Source::Default);
    let replaced =
        |setting: &Setting| has_own && includes(setting) && setting.source == Source::Default;
    let kept = settings
        .options
        .iter()
        .filter(|(_, setting)| !replaced(setting));
    kept.map(|(name, setting)| {
        let mut setting = setting.clone();
        if includes(&setting) && leans_on_defaults(&setting.values) {
            setting.values.extend_from_slice(defaults.values(name));
        }
        if setting.effect == Effect::Include(Style::Spec) {
            setting.values = setting
                .values
                .iter()
                .map(|spec| spec_glob(spec, settings.is_on("recursive")))
                .collect();
        }
        (name.as_str(), setting)
    })
    .collect()
}

/// A list that only leaves files out does so from the default one.
fn leans_on_defaults(values: &[String]) -> bool {
    let only_negates = !values.is_empty() && values.iter().all(|it| it.starts_with('!'));
    only_negates || values.iter().any(|it| is_unknown(it))
}

fn spec_glob(spec: &str, recursive: bool) -> String {
    let is_folder = !paths::name(spec).contains(['.', '*']);
    if is_folder && !recursive {
        format!("{spec}/*.*")
    } else {
        spec.to_owned()
    }
}

/// Whether only a run could tell the value.
pub(super) fn is_unknown(value: &str) -> bool {
    let mut after_dollars = value.split('$').skip(1);
    after_dollars.any(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || "{(@*".contains(c)))
}

/// Whether a value may leave out files in a way that cannot be worked out here. A bare
/// variable is taken to pass on a caller's arguments or a matrix's share.
fn is_untold(source: Source, value: &str) -> bool {
    let computed = source == Source::Config && is_opaque(value) && !value.contains("efault");
    let negates = ["(?!", "(?<", "!("].iter().any(|mark| value.contains(mark));
    computed || negates || value.contains("$(") && value != "$(go list ./...)"
}

fn is_share(value: &str) -> bool {
    ["matrix", "CI_NODE", "inputs"]
        .iter()
        .any(|mark| value.contains(mark))
        && is_unknown(value)
}

/// `a and b` is two conditions; `a or b` is one that either satisfies.
fn filters(runner: &Runner, name: &str, setting: &Setting) -> Vec<Condition> {
    let is_bare_variable = |value: &str| value.starts_with('$') && !value.contains(['(', ' ', '.']);
    let selects = |value: &&String| {
        !listed(". .* no all()", value)
            && !value.is_empty()
            && !is_share(value)
            && !is_bare_variable(value)
    };
    // Of several, pytest takes the last.
    let is_expression = runner == &PYTEST && listed("k m", name);
    let overridden = if is_expression {
        setting.values.len().saturating_sub(1)
    } else {
        0
    };
    let conditions = setting.values[overridden..]
        .iter()
        .filter(selects)
        .flat_map(|value| {
            let clauses = expression::clauses(value).unwrap_or_else(|| as_written(value));
            let text = format!("runs with `{}`", setting.show(value));
            clauses
                .into_iter()
                .map(move |clause| Condition::any_of(name, clause, text.clone()))
        });
    conditions.collect()
}

/// The clauses of a filter in another syntax, such as nextest's `test(a) and package(b)`.
fn as_written(value: &str) -> Vec<expression::Clause> {
    let terms = if value.contains(" or ") {
        vec![value]
    } else {
        value.split(" and ").collect()
    };
    terms
        .into_iter()
        .map(|term| [term.trim().to_owned()].into())
        .collect()
}

fn restriction(name: &str, setting: &Setting) -> Option<Condition> {
    let text = format!("runs with `{}`", setting.written);
    setting.is_on().then(|| Condition::any_of(name, [], text))
}
