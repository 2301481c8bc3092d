//! Finds a runner's config files and works out the runs that they make.

use std::sync::Arc;

use serde_json::Value;
use sprag_grammars::tools::{Effect, PLAYWRIGHT, PLAYWRIGHT_BROWSERS, PYTEST, Runner};
use sprag_syntax::Language;
use sprag_syntax::script::{Variables, split};

use super::settings::{Settings, Source};
use super::{Run, Runners, cargo};
use sprag_snapshot::document::{SCRIPT_EXTENSIONS, items, select};
use sprag_snapshot::paths;

pub(super) struct Config {
    path: String,
    pub folder: String,
    document: Arc<Value>,
    section: &'static str,
}

impl Config {
    fn table(&self) -> &Value {
        select(&self.document, self.section)
            .first()
            .copied()
            .unwrap_or(&Value::Null)
    }

    fn projects(&self) -> &[Value] {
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
    pub fn uses(&self, runner: &Runner, folder: &str) -> bool {
        let needs_no_setup = runner == &PYTEST || runner.name == "cargo test";
        needs_no_setup
            || paths::folders(folder)
                .any(|folder| self.is_configured(runner, folder) || self.depends_on(runner, folder))
    }

    pub fn is_configured(&self, runner: &Runner, folder: &str) -> bool {
        let own_homes = &runner.homes[..runner.homes.len().min(1)];
        let homes = if runner.languages.contains(&Language::Tsx) {
            runner.homes
        } else {
            own_homes
        };
        homes
            .iter()
            .any(|homes| self.config_in(runner, homes, folder).is_some())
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
    fn configs(&self, runner: &Runner, start: &str, named: Option<&String>) -> Vec<Config> {
        let find = |(at, &homes): (usize, &&'static str)| match named.filter(|_| at == 0) {
            Some(named) => Some(self.named_config(homes, start, named)),
            None => paths::folders(start).find_map(|folder| self.config_in(runner, homes, folder)),
        };
        runner.homes.iter().enumerate().filter_map(find).collect()
    }

    fn named_config(&self, homes: &'static str, start: &str, named: &str) -> Config {
        let path = paths::join_clamped(start, named);
        let document = self.0.document(&path);
        let sections = home_files(homes).map(|(_, section)| section);
        let mut present = sections.filter(|section| !select(&document, section).is_empty());
        Config {
            section: present.next().unwrap_or(""),
            folder: start.to_owned(),
            document,
            path,
        }
    }
}

impl Runners<'_> {
    /// What `runner` does when started in a folder: one run for each project or package.
    pub(super) fn start(
        &self,
        runner: &'static Runner,
        start: &str,
        arguments: &[String],
        variables: &Variables,
    ) -> Vec<Run> {
        let command_line = |mut settings: Settings| {
            for (variable, option) in runner.variables {
                let values = variables.get(*variable).map(|value| split(value));
                values
                    .into_iter()
                    .for_each(|values| settings.set(option, values, Source::Arguments));
            }
            settings.read_arguments(arguments, Source::Arguments);
            settings
        };
        let given = command_line(Settings::new(runner));
        let named = given
            .with_effect(Effect::Config)
            .find_map(|config| config.values.last());
        let configs = Setups(self).configs(runner, start, named);
        let mut shared = Settings::new(runner);
        // The runner's own config overrides that of a tool which it drives.
        configs
            .iter()
            .rev()
            .for_each(|config| shared.read_config("", config.table()));
        let home = configs.first().map_or(start, |config| &config.folder);
        let projects: Vec<&Value> = configs.iter().flat_map(Config::projects).collect();
        let mut runs = if runner.languages == [Language::Rust] {
            cargo::runs(self, &command_line(shared), start)
        } else if projects.is_empty() {
            vec![Run::new(&command_line(shared), home, start)]
        } else {
            let run = |project| {
                let settings = command_line(project_settings(&shared, project));
                let mut run = Run::new(&settings, home, start);
                run.additions.extend(browser(runner, project));
                run
            };
            let chosen = projects.into_iter().filter(|it| is_chosen(&given, it));
            chosen.map(run).collect()
        };
        for run in &mut runs {
            run.configs
                .extend(configs.iter().map(|config| config.path.clone()));
        }
        runs
    }
}

fn is_chosen(given: &Settings, project: &Value) -> bool {
    let wanted = given.values("project");
    let fits = |name: &String| name.contains(['$', '*']) || project["name"] == **name;
    given.runner != &PLAYWRIGHT || wanted.is_empty() || wanted.iter().any(fits)
}

fn browser(runner: &Runner, project: &Value) -> Option<String> {
    let described = (runner == &PLAYWRIGHT).then(|| project["use"].to_string().to_lowercase())?;
    let is_named = |words: &str| words.split(' ').any(|word| described.contains(word));
    let found = PLAYWRIGHT_BROWSERS
        .iter()
        .find(|(_, words)| is_named(words));
    found.map(|(name, _)| name.to_string())
}

/// A project that is only named has a config of its own, which is judged where it lies.
fn project_settings(shared: &Settings, project: &Value) -> Settings {
    let mut settings = shared.clone();
    match project.as_str() {
        Some(path) => {
            let folder = if paths::name(path).contains(".config") {
                paths::folder(path)
            } else {
                path
            };
            settings.delegate_to(folder);
        }
        None => {
            settings.read_config("", project);
            settings.read_config("", &project["test"]);
        }
    }
    settings
}
