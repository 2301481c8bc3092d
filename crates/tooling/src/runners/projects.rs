//! The projects that a config of Vitest, Jest or Playwright lists.

use std::collections::BTreeSet;

use serde_json::Value;
use sprag_grammars::tools::{Effect, PLAYWRIGHT, PLAYWRIGHT_BROWSERS, Runner, Style};
use sprag_snapshot::paths;
use sprag_syntax::script::is_opaque;
use wildmatch::WildMatch;

use super::configs::{Config, Setups};
use super::launch::Launch;
use super::settings::Settings;
use super::{Depth, Run};
use crate::PathSet;
use crate::path_set::{fixed_start, locate};

/// The options that choose projects by name.
const CHOOSERS: [&str; 2] = ["project", "selectProjects"];

pub(super) struct Projects<'a> {
    pub launch: &'a Launch<'a>,
    /// The settings of the config that lists them.
    pub shared: &'a Settings,
    pub home: &'a str,
}

struct Project {
    name: Option<String>,
    settings: Settings,
    root: String,
    config: Option<String>,
    browser: Option<String>,
}

impl Projects<'_> {
    /// `given` holds the command line alone.
    pub fn runs(&self, listed: &[&Value], given: &Settings) -> Vec<Run> {
        let negated = listed
            .iter()
            .filter_map(|it| it.as_str()?.strip_prefix('!'));
        let negated = PathSet::globs(self.home, negated);
        let mut projects: Vec<Project> = listed
            .iter()
            .flat_map(|it| self.read(it, &negated))
            .collect();
        let wanted: Vec<&String> = CHOOSERS.iter().flat_map(|it| given.values(it)).collect();
        let is_settled = choose(self.launch.runner, &mut projects, &wanted);
        let run = |project: Project| {
            let mut settings = self.launch.with_command_line(project.settings);
            if is_settled {
                settings
                    .options
                    .retain(|name, _| !CHOOSERS.contains(&name.as_str()));
            }
            let mut run = Run::new(&settings, &project.root, self.launch.start);
            run.additions.extend(project.browser);
            run.configs.extend(project.config);
            run
        };
        projects.into_iter().map(run).collect()
    }

    fn read(&self, listed: &Value, negated: &PathSet) -> Vec<Project> {
        let Some(glob) = listed.as_str() else {
            return vec![self.inline(listed)];
        };
        if glob.starts_with('!') {
            return Vec::new();
        }
        if is_opaque(glob) || self.launch.runners.depth == Depth::Nearby {
            return vec![self.unread(glob)];
        }
        let places = self.places(&locate(self.home, glob)).into_iter();
        places
            .filter_map(|place| self.at(&place, negated))
            .collect()
    }

    fn like_the_root(&self) -> Project {
        Project {
            name: None,
            settings: self.shared.clone(),
            root: self.home.to_owned(),
            config: None,
            browser: None,
        }
    }

    fn inline(&self, table: &Value) -> Project {
        let mut project = self.like_the_root();
        if let Some(extended) = table["extends"].as_str() {
            let config =
                Setups(self.launch.runners).named_config(self.launch.runner, self.home, extended);
            project.settings.read_config("", config.table());
            project.config = Some(config.path);
        }
        project.settings.read_config("", table);
        project.settings.read_config("", &table["test"]);
        project.name = name_in(table).or_else(|| name_in(&table["test"]));
        project.browser = browser(self.launch.runner, table);
        project
    }

    /// Stands for projects whose own configs are read where they lie.
    fn unread(&self, glob: &str) -> Project {
        let mut project = self.like_the_root();
        let names_configs = paths::name(glob).contains(".config");
        project.settings.delegate_to(if names_configs {
            paths::folder(glob)
        } else {
            glob
        });
        project
    }

    /// The folders and config files that a glob matches.
    fn places(&self, glob: &str) -> BTreeSet<String> {
        let wanted = PathSet::of(Style::File, "", [glob]);
        let below = self.launch.runners.snapshot.under(fixed_start(glob));
        let configs = below
            .iter()
            .map(|path| &**path)
            .filter(|path| *path == glob || paths::name(path).contains("config"));
        let folders = below.iter().flat_map(|path| paths::folders(path));
        let mut places: BTreeSet<&str> = configs.chain(folders).collect();
        places.retain(|place| *place == glob || wanted.matches(place.trim_end_matches('/')));
        places.into_iter().map(str::to_owned).collect()
    }

    /// The project of a config file or a folder. It takes no choice of files from the root.
    fn at(&self, place: &str, negated: &PathSet) -> Option<Project> {
        let (runners, runner, root) = (
            self.launch.runners,
            self.launch.runner,
            paths::folder(place),
        );
        let config = if root == place {
            Setups(runners).own_config(runner, root)
        } else {
            Some(Setups(runners).named_config(runner, "", place))
        };
        if negated.matches(place) || config.as_ref().is_some_and(|it| negated.matches(&it.path)) {
            return None;
        }
        let table = config.as_ref().map_or(&Value::Null, Config::table);
        let mut settings = self.shared.clone();
        settings.reset(chooses_files);
        settings.read_config("", table);
        let manifest = runners.document(&paths::child(root, "package.json"));
        let of_folder = || paths::name(root.trim_end_matches('/')).to_owned();
        Some(Project {
            name: Some(
                name_in(table)
                    .or_else(|| name_in(&manifest))
                    .unwrap_or_else(of_folder),
            ),
            settings,
            root: root.to_owned(),
            config: config.map(|config| config.path),
            browser: None,
        })
    }
}

fn chooses_files(effect: Effect) -> bool {
    matches!(
        effect,
        Effect::Include(_) | Effect::Exclude(_) | Effect::Within(_) | Effect::Root
    )
}

fn name_in(table: &Value) -> Option<String> {
    let name = table.get("name").or(table.get("displayName"))?;
    Some(name.get("label").unwrap_or(name).as_str()?.to_owned())
}

/// Keeps the projects that are asked for, and says whether their names settled that.
fn choose(runner: &Runner, projects: &mut Vec<Project>, wanted: &[&String]) -> bool {
    let fits = |pattern: &str, project: &Project| {
        let name = project.name.as_deref().unwrap_or_default();
        WildMatch::new(pattern.trim_start_matches('!')).matches(name)
    };
    let is_known = |pattern: &&String| {
        runner == &PLAYWRIGHT && !pattern.contains('$')
            || projects.iter().any(|it| fits(pattern, it))
    };
    if !wanted.iter().all(is_known) {
        return false;
    }
    let (refused, asked): (Vec<&String>, Vec<&String>) =
        wanted.iter().partition(|it| it.starts_with('!'));
    projects.retain(|project| {
        (asked.is_empty() || asked.iter().any(|it| fits(it, project)))
            && !refused.iter().any(|it| fits(it, project))
    });
    true
}

fn browser(runner: &Runner, project: &Value) -> Option<String> {
    if runner != &PLAYWRIGHT {
        return None;
    }
    let described = project["use"].to_string().to_lowercase();
    let is_named = |words: &str| words.split(' ').any(|word| described.contains(word));
    let found = PLAYWRIGHT_BROWSERS
        .iter()
        .find(|(_, words)| is_named(words));
    found.map(|(name, _)| name.to_string())
}
