//! Whether an import can lead to a file without holding its name, as it can through a manifest.

use std::sync::{Arc, OnceLock};

use sprag_snapshot::lazy::spread;
use sprag_snapshot::paths;
use sprag_syntax::{Word, Words};

use super::is_bundler_config;
use super::workspaces::{self, PACKAGE_JSON};
use crate::files::Files;
use sprag_syntax::links::pieces;

/// A config that has none of these gives no file another name.
const ALIAS_KEYS: [&str; 2] = ["paths", "alias"];

#[derive(Default)]
pub struct Naming {
    /// The files that can steer an import, each with its words.
    manifests: OnceLock<Vec<(Arc<str>, Arc<Words>)>>,
}

impl Naming {
    pub fn import_name<'p>(&self, files: &Files, path: &'p str) -> Option<&'p str> {
        let name = match first_part(paths::name(path)) {
            "index" if is_entrance(files, path) => return None,
            "index" => first_part(folder_name(path)),
            name => name,
        };
        (!name.is_empty() && self.leading_to(files, path).next().is_none()).then_some(name)
    }

    /// The package.json around `path`, unless that is the root's, or an alias may lead there.
    pub fn only_way_in(&self, files: &Files, path: &str) -> Option<Arc<str>> {
        let mut folders = paths::folders(path).filter(|it| !it.is_empty());
        let package = folders.find_map(|folder| files.find_in(folder, PACKAGE_JSON))?;
        let mut ways = self.leading_to(files, path);
        ways.all(|it| paths::name(it) == PACKAGE_JSON)
            .then_some(package)
    }

    /// The package.json files that may name `path`, if only as a script to run.
    pub fn packages_naming(&self, files: &Files, path: &str) -> impl Iterator<Item = &Arc<str>> {
        let way = Way::to(files, path);
        let names_it = move |(manifest, words): &&(Arc<str>, Arc<Words>)| {
            paths::name(manifest) == PACKAGE_JSON && way.is_in(manifest, words)
        };
        self.manifests(files)
            .iter()
            .filter(names_it)
            .map(|it| &it.0)
    }

    /// Whether a tsconfig outside the folder of `path` holds the name of that, or of one of the
    /// `packages` that it is in.
    pub fn is_named_from_outside(&self, files: &Files, path: &str, packages: &[&str]) -> bool {
        let names_it = |(config, words): &(Arc<str>, Arc<Words>)| {
            let mut names = packages.iter().copied().chain([folder_name(path)]);
            !config.starts_with(paths::folder(path))
                && config.ends_with(".json")
                && paths::name(config) != PACKAGE_JSON
                && names.any(|name| words.holds_all(Word::all_in(name)))
        };
        self.manifests(files).iter().any(names_it)
    }

    /// The manifests that may steer an import to `path`.
    fn leading_to(&self, files: &Files, path: &str) -> impl Iterator<Item = &Arc<str>> {
        let way = Way::to(files, path);
        let leads = move |(manifest, words): &&(Arc<str>, Arc<Words>)| {
            let gives_another_name = || match paths::name(manifest) {
                PACKAGE_JSON => (workspaces::offers(files, manifest).iter())
                    .any(|offer| way.is_offered(manifest, offer)),
                _ => ALIAS_KEYS.iter().any(|it| words.holds(Word::of(it))),
            };
            way.is_in(manifest, words) && gives_another_name()
        };
        self.manifests(files).iter().filter(leads).map(|it| &it.0)
    }

    fn manifests(&self, files: &Files) -> &[(Arc<str>, Arc<Words>)] {
        self.manifests.get_or_init(|| {
            let may_steer = |path: &&Arc<str>| {
                let name = paths::name(path);
                name == PACKAGE_JSON
                    || name.ends_with(".json") && path.contains("config")
                    || is_bundler_config(name)
            };
            let paths = Vec::from_iter(files.snapshot.paths().iter().filter(may_steer));
            spread(&paths, |&path| {
                (path.clone(), files.snapshot.words(path).unwrap_or_default())
            })
        })
    }
}

/// The words by which a manifest can lead to a file.
struct Way<'p> {
    path: &'p str,
    folder: &'p str,
    name: &'p str,
}

impl<'p> Way<'p> {
    fn to(files: &Files, path: &'p str) -> Self {
        let [folder, name] = match first_part(paths::name(path)) {
            "index" if is_entrance(files, path) => [""; 2],
            "index" => [folder_name(path); 2],
            _ => [folder_name(path), paths::name(paths::module(path))],
        };
        Self { path, folder, name }
    }

    /// A build keeps the folders below `src`.
    fn is_offered(&self, manifest: &str, offer: &str) -> bool {
        let inside = paths::folder(self.path).strip_prefix(paths::folder(manifest));
        let mut folders = inside.unwrap_or_default().split('/');
        self.is_in(manifest, &Words::of(offer))
            && (offer.contains('*') || folders.all(|it| it == "src" || offer.contains(it)))
    }

    /// From outside, the way to a file turns off toward it, and leads through its folder. A package
    /// names what is built.
    fn is_in(&self, manifest: &str, words: &Words) -> bool {
        let holds = |step: &str| words.holds_all(Word::all_in(step.trim_end_matches(".d")));
        holds(self.name)
            && (self.path.starts_with(paths::folder(manifest))
                || holds(self.folder) && holds(turning(manifest, self.path)))
    }
}

fn first_part(name: &str) -> &str {
    pieces(name).next().unwrap_or_default()
}

fn folder_name(path: &str) -> &str {
    paths::name(paths::folder(path).trim_end_matches('/'))
}

/// Whether an `index` file stands for its whole package.
fn is_entrance(files: &Files, path: &str) -> bool {
    folder_name(path) == "src" || files.find_in(paths::folder(path), PACKAGE_JSON).is_some()
}

/// The first folder of `to` that `from` is not in.
fn turning<'p>(from: &str, to: &'p str) -> &'p str {
    let mut steps = from.split('/').zip(paths::folder(to).split('/'));
    steps
        .find(|(one, other)| one != other)
        .map_or("", |it| it.1)
}
