//! Finds a runner's config files.

use std::sync::Arc;

use serde_json::Value;
use sprag_grammars::tools::{CARGO, PLAYWRIGHT, PYTEST, RUNNERS, RootFolder, Runner, VITEST};
use sprag_snapshot::document::{SCRIPT_EXTENSIONS, items, select};
use sprag_snapshot::paths;
use sprag_syntax::Language;

use super::Runners;
use crate::path_set::locate;

pub(super) fn script_runners() -> impl Iterator<Item = &'static Runner> {
    RUNNERS
        .into_iter()
        .filter(|runner| runner.languages.contains(&Language::Tsx))
}

pub(super) struct Config {
    pub path: String,
    /// From where the runner's patterns start.
    pub folder: String,
    document: Arc<Value>,
    section: &'static str,
}

impl Config {
    pub fn table(&self) -> &Value {
        select(&self.document, self.section)
            .first()
            .copied()
            .unwrap_or(&Value::Null)
    }

    pub fn projects(&self) -> &[Value] {
        let table = self.table();
        let lists = [table, &table["projects"], &table["workspace"]];
        lists
            .into_iter()
            .find(|list| list.is_array())
            .map_or(&[], items)
    }
}

/// The file names in a list of homes, each with its section.
pub(super) fn home_files(homes: &'static str) -> impl Iterator<Item = (String, &'static str)> {
    homes.split_ascii_whitespace().flat_map(|home| {
        let (file, section) = home.split_once('#').unwrap_or((home, ""));
        let extensions = if file.ends_with('*') {
            &SCRIPT_EXTENSIONS[..]
        } else {
            &[""]
        };
        extensions
            .iter()
            .map(move |extension| (file.replace('*', extension), section))
    })
}

/// Where runners are set up.
pub(super) struct Setups<'r>(pub &'r Runners<'r>);

impl Setups<'_> {
    /// Whether `runner` would run the tests of `folder`, if it were asked to.
    pub fn uses(&self, runner: &Runner, folder: &str) -> bool {
        let needs_no_setup = runner == &PYTEST || runner == &CARGO;
        needs_no_setup
            || paths::folders(folder).any(|folder| self.is_set_up(runner, folder))
            || self.comes_with_runtime(runner, folder)
    }

    fn is_set_up(&self, runner: &Runner, folder: &str) -> bool {
        self.is_configured(runner, folder) || self.depends_on(runner, folder)
    }

    /// Whether the runtime's own runner is the only one at hand.
    pub fn comes_with_runtime(&self, runner: &Runner, folder: &str) -> bool {
        let mut files = paths::folders(folder).flat_map(|folder| {
            runner
                .runtime_files
                .split_ascii_whitespace()
                .map(move |name| paths::child(folder, name))
        });
        let is_rival = |other: &Runner| {
            other != &PLAYWRIGHT
                && paths::folders(folder).any(|folder| self.is_set_up(other, folder))
        };
        files.any(|path| self.0.snapshot.contains(&path)) && !script_runners().any(is_rival)
    }

    /// A runtime's config does not say that its runner is used, so it never counts here.
    pub fn is_configured(&self, runner: &Runner, folder: &str) -> bool {
        let count = if runner == &VITEST {
            runner.homes.len()
        } else {
            1
        };
        let mut homes = runner.homes.iter().take(count);
        runner.runtime_files.is_empty()
            && homes.any(|homes| self.config_in(runner, homes, folder).is_some())
    }

    pub fn depends_on(&self, runner: &Runner, folder: &str) -> bool {
        let manifest = self.0.document(&paths::child(folder, "package.json"));
        ["dependencies", "devDependencies"]
            .iter()
            .any(|table| manifest[table][runner.name].is_string())
    }

    fn config_in(&self, runner: &Runner, homes: &'static str, folder: &str) -> Option<Config> {
        home_files(homes).find_map(|(file, section)| {
            let path = Some(paths::join_clamped(folder, &file))
                .filter(|path| self.0.snapshot.contains(path))?;
            let config = Config {
                document: self.0.document(&path),
                path,
                folder: folder.to_owned(),
                section,
            };
            (file.contains(runner.name) || !config.table().is_null()).then_some(config)
        })
    }

    /// The nearest config from each of the runner's lists of homes; a named one replaces the first.
    pub fn configs(&self, runner: &Runner, start: &str, named: Option<&String>) -> Vec<Config> {
        let Some((own_homes, other_homes)) = runner.homes.split_first() else {
            return Vec::new();
        };
        let nearest =
            |homes| paths::folders(start).find_map(|folder| self.config_in(runner, homes, folder));
        let own = match named {
            Some(named) => Some(self.named_config(runner, start, named)),
            None => nearest(own_homes),
        };
        // Vitest looks for a workspace file only beside its config.
        let beside = own
            .as_ref()
            .map_or(start, |own| paths::folder(&own.path))
            .to_owned();
        let others = other_homes.iter().filter_map(|homes| {
            if runner == &VITEST {
                self.config_in(runner, homes, &beside)
            } else {
                nearest(homes)
            }
        });
        own.into_iter().chain(others).collect()
    }

    /// The config in `folder` itself.
    pub fn own_config(&self, runner: &Runner, folder: &str) -> Option<Config> {
        self.config_in(runner, runner.homes.first()?, folder)
    }

    pub fn named_config(&self, runner: &Runner, start: &str, named: &str) -> Config {
        let path = locate(start, named);
        let document = self.0.document(&path);
        let homes = runner.homes.first().copied().unwrap_or_default();
        let sections = home_files(homes).map(|(_, section)| section);
        let mut present = sections.filter(|section| !select(&document, section).is_empty());
        Config {
            section: present.next().unwrap_or(""),
            folder: match runner.root {
                RootFolder::OfAnyConfig => paths::folder(&path),
                RootFolder::OfFoundConfig | RootFolder::Start => start,
            }
            .to_owned(),
            document,
            path,
        }
    }
}
