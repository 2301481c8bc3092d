//! Which files' tests Cargo builds and runs, by its manifests and its target options.

use std::collections::BTreeSet;

use serde_json::Value;
use sprag_grammars::tools::{CARGO, DOCTESTS, Style};
use wildmatch::WildMatch;

use super::settings::Settings;
use super::{Run, Runners};
use crate::PathSet;
use sprag_snapshot::document::{entries, items, texts};
use sprag_snapshot::paths;

const MANIFEST: &str = "Cargo.toml";
const TARGET_OPTIONS: [&str; 10] = [
    "lib",
    "bins",
    "bin",
    "tests",
    "test",
    "doc",
    "all-targets",
    "examples",
    "example",
    "benches",
];

/// For each selected package, a run of its tests and one of its doctests.
pub(super) fn runs(runners: &Runners, settings: &Settings, start: &str) -> Vec<Run> {
    let mut runs = Vec::new();
    for folder in selected_packages(runners, settings, start) {
        let manifest = runners.document(&paths::child(&folder, MANIFEST));
        let has_library = runners
            .snapshot
            .contains(&paths::child(&folder, "src/lib.rs"))
            || manifest["lib"].is_object();
        let features = features(&manifest, settings);
        let package = Package {
            manifest: &manifest,
            features: &features,
            settings,
            has_library,
        };
        let mut run = Run::new(settings, &folder, &folder);
        run.features = features.clone();
        run.configs.push(paths::child(&folder, MANIFEST));
        run.additions.extend(
            settings
                .is_on("all-features")
                .then(|| "features".to_owned()),
        );
        if package.runs_doctests() {
            let include = PathSet::globs(&folder, [package.library_folder()]);
            runs.push(Run {
                runner: &DOCTESTS,
                include,
                ..run.clone()
            });
        }
        package.choose_files(&mut run);
        runs.push(run);
    }
    runs
}

/// Those that are asked for, and all that they switch on.
fn features(manifest: &Value, settings: &Settings) -> BTreeSet<String> {
    let asked = settings
        .values("features")
        .iter()
        .flat_map(|list| list.split([',', ' ']));
    let mut pending: Vec<String> = asked.map(|name| paths::name(name).to_owned()).collect();
    if settings.is_on("all-features") {
        pending.extend(entries(&manifest["features"]).map(|(name, _)| name.to_owned()));
    }
    if !settings.is_on("no-default-features") {
        pending.extend(texts(&manifest["features"]["default"]));
    }
    let mut on = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if on.insert(name.clone()) {
            pending.extend(texts(&manifest["features"][name]));
        }
    }
    on
}

fn selected_packages(runners: &Runners, settings: &Settings, start: &str) -> Vec<String> {
    let manifest = |folder: &str| runners.document(&paths::child(folder, MANIFEST));
    let named = settings
        .values("manifest-path")
        .last()
        .map(|path| paths::join_folder_clamped(start, paths::folder(path)));
    let start = named.as_deref().unwrap_or(start);
    let here = paths::folders(start)
        .find(|folder| manifest(folder).is_object())
        .unwrap_or(start);
    let root = paths::folders(here)
        .find(|folder| manifest(folder)["workspace"].is_object())
        .unwrap_or(here);
    let is_named = |folder: &str, option: &str| {
        let name = texts(&manifest(folder)["package"]["name"]).concat();
        settings.values(option).iter().any(|wanted| {
            wanted.contains('$') && option == "package" || WildMatch::new(wanted).matches(&name)
        })
    };
    let listed = |key: &str| members(runners, root, key);
    let all = || [listed("members"), vec![root.to_owned(), here.to_owned()]].concat();
    let mut chosen = if settings.is_on("workspace") {
        all()
    } else if settings.is_on("package") {
        all()
            .into_iter()
            .filter(|folder| is_named(folder, "package"))
            .collect()
    } else {
        default_members(&manifest(here), here, listed)
    };
    chosen.retain(|folder| manifest(folder)["package"].is_object() && !is_named(folder, "exclude"));
    chosen.sort();
    chosen.dedup();
    chosen
}

fn default_members(
    manifest: &Value,
    here: &str,
    listed: impl Fn(&str) -> Vec<String>,
) -> Vec<String> {
    if manifest["workspace"]["default-members"].is_array() {
        listed("default-members")
    } else if manifest["package"].is_object() {
        vec![here.to_owned()]
    } else {
        listed("members")
    }
}

fn members(runners: &Runners, root: &str, key: &str) -> Vec<String> {
    let workspace = &runners.document(&paths::child(root, MANIFEST))["workspace"];
    let (globs, plain): (Vec<_>, Vec<_>) = texts(&workspace[key])
        .into_iter()
        .partition(|it| it.contains(['*', '?']));
    let mut members: Vec<String> = plain
        .iter()
        .map(|folder| paths::join_folder_clamped(root, folder))
        .collect();
    if !globs.is_empty() {
        let wanted = PathSet::globs(
            root,
            globs.iter().map(|glob| paths::join_clamped(glob, MANIFEST)),
        );
        let excluded = PathSet::globs(root, texts(&workspace["exclude"]));
        let manifests = runners
            .snapshot
            .under(root)
            .iter()
            .filter(|path| paths::name(path) == MANIFEST);
        let found = manifests.filter(|path| wanted.matches(path) && !excluded.matches(path));
        members.extend(found.map(|path| paths::folder(path).to_owned()));
    }
    members
}

struct Package<'a> {
    manifest: &'a Value,
    settings: &'a Settings,
    features: &'a BTreeSet<String>,
    has_library: bool,
}

impl Package<'_> {
    /// Whether the target options, of which none means all, select one of `options`.
    fn selects(&self, options: &[&str]) -> bool {
        let any = |options: &[&str]| options.iter().any(|option| self.settings.is_on(option));
        any(options) || !any(&TARGET_OPTIONS)
    }

    fn runs_doctests(&self) -> bool {
        let is_asked = self.settings.is_on("doc") || self.settings.is_on("doctests");
        let by_default = self.settings.runner == &CARGO && self.selects(&["doc"]);
        (is_asked || by_default) && self.has_library && self.manifest["lib"]["doctest"] != false
    }

    fn library_folder(&self) -> &str {
        let path = self.manifest["lib"]["path"].as_str();
        path.map(paths::folder)
            .filter(|folder| !folder.is_empty())
            .unwrap_or("src")
    }

    fn is_tested(&self, target: &Value) -> bool {
        let has_features = self.settings.is_on("features") || self.settings.is_on("all-features");
        let is_built = has_features
            || texts(&target["required-features"])
                .iter()
                .all(|it| self.features.contains(it));
        is_built && target["test"] != false && target["harness"] != false
    }

    fn choose_files(&self, run: &mut Run) {
        let (mut include, mut exclude) = (Vec::new(), Vec::new());
        let library =
            self.selects(&["lib", "tests", "all-targets"]) && self.is_tested(&self.manifest["lib"]);
        let binaries = self.selects(&["bins", "bin", "tests", "all-targets"])
            && items(&self.manifest["bin"])
                .iter()
                .all(|target| self.is_tested(target));
        let sources = if self.has_library { library } else { binaries };
        include.extend(sources.then(|| self.library_folder().to_owned()));
        let side = if binaries { &mut include } else { &mut exclude };
        side.extend(["src/main.rs", "src/bin"].map(str::to_owned));
        self.choose_integration_tests(&mut include, &mut exclude);
        run.include = PathSet::globs(&run.folder, include);
        for glob in exclude {
            run.exclude.add(Style::Glob, &run.folder, &glob);
        }
    }

    fn choose_integration_tests(&self, include: &mut Vec<String>, exclude: &mut Vec<String>) {
        let all = self.selects(&["tests", "all-targets"]);
        let named = self.settings.values("test");
        let files = |name: &str| format!("tests/{name}{{.rs,}}");
        if self.manifest["package"]["autotests"] != false {
            include.extend(all.then(|| files("*")));
            include.extend(named.iter().map(|name| files(name)));
        }
        for target in items(&self.manifest["test"]) {
            let name = texts(&target["name"]).concat();
            let glob = target["path"]
                .as_str()
                .map_or_else(|| files(&name), with_modules);
            if !self.is_tested(target) {
                exclude.push(glob);
            } else if all || named.contains(&name) {
                include.push(glob);
            }
        }
    }
}

/// The root file of a test target, with the files that may be its modules.
fn with_modules(path: &str) -> String {
    match paths::name(path) {
        "main.rs" | "mod.rs" | "lib.rs" | "all.rs" | "tests.rs" => paths::folder(path).to_owned(),
        _ => format!("{}{{.rs,}}", path.trim_end_matches(".rs")),
    }
}
