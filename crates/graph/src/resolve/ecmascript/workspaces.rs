//! The packages of a repository that a package manager would link under their names.

use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use sprag_grammars::imports::{INSTALLED_PACKAGES, SCRIPT_ENTRY_SETTINGS, SCRIPT_MAIN_FIELDS};

use crate::files::Files;
use crate::resolve::{Steering, digest};
pub use sprag_snapshot::document::split_specifier;
use sprag_snapshot::{document, paths};
use sprag_syntax::links::pieces;

pub const PACKAGE_JSON: &str = "package.json";
pub const MANIFESTS: [&str; 3] = [PACKAGE_JSON, "pnpm-workspace.yaml", "lerna.json"];
const MEMBER_SETTINGS: [&str; 2] = ["workspaces", "packages"];

#[derive(Default)]
pub struct Workspaces {
    /// By the name under which each is imported.
    pub folders: FxHashMap<String, String>,
    /// The names that are linked whatever depends on them.
    members: FxHashSet<String>,
    /// The real names of dependencies that are installed under other ones.
    pub renamed: FxHashMap<String, String>,
}

/// The files to which a package gives other names, as it writes them.
pub fn offers(files: &Files, path: &str) -> Vec<String> {
    let manifest = document::shared(files.snapshot, path);
    let keys = ["imports", "exports", "browser"].into_iter();
    let keys = Vec::from_iter(keys.chain(SCRIPT_MAIN_FIELDS.split(' ')));
    let offers = document::strings(&manifest, &keys).into_iter();
    offers.map(str::to_owned).collect()
}

impl Workspaces {
    /// What a manifest says about imports. A version from the registry, or a script, says nothing.
    /// An import from outside a package holds the name of its folder, or one that it is linked under.
    pub fn steering(&self, path: &str, manifest: &Value) -> Steering {
        let setting = |key| format!("{:?}", document::select(manifest, key));
        let keys = ["name", "type", "imports"].into_iter();
        let keys = keys
            .chain(SCRIPT_MAIN_FIELDS.split(' '))
            .chain(SCRIPT_ENTRY_SETTINGS);
        let own = digest(Vec::from_iter(keys.map(setting)));
        let folder = paths::folder(path);
        let links = self.folders.iter().filter(|it| it.1 == folder);
        let ways_in = links.map(|it| it.0.as_str()).chain([folder]);
        let names = ways_in.filter_map(|it| Some((pieces(it).last()?.to_owned(), own)));
        let linked = dependencies(manifest)
            .filter(|(name, source)| !is_from_registry(source) && !self.members.contains(*name));
        let linked = linked.filter_map(|(name, source)| {
            Some((pieces(name).last()?.to_owned(), digest((name, source))))
        });
        let members = document::strings(manifest, &MEMBER_SETTINGS);
        Steering {
            general: if members.is_empty() {
                0
            } else {
                digest(members)
            },
            names: names.chain(linked).collect(),
            ..Steering::of_folder(path, own)
        }
    }

    pub fn of(files: &Files) -> Self {
        let paths = files
            .named(&MANIFESTS)
            .filter(|path| !path.contains(INSTALLED_PACKAGES));
        let manifests: Vec<_> = paths
            .map(|path| (&**path, document::data(files.snapshot, path)))
            .collect();
        let members: Vec<_> = manifests
            .iter()
            .flat_map(|(path, read)| member_globs(path, read))
            .collect();
        let packages = manifests
            .iter()
            .filter(|(path, _)| path.ends_with(PACKAGE_JSON));
        let packages: Vec<_> = packages
            .filter_map(|(path, read)| Some((paths::folder(path), read.as_deref().ok()?)))
            .collect();
        let mut workspaces = Self::default();
        let mut named = FxHashMap::default();
        for &(folder, package) in &packages {
            let name = package["name"].as_str().unwrap_or_default();
            named.entry(name).or_insert(folder);
            let last_match = members
                .iter()
                .rfind(|(glob, _)| glob.is_match(folder.trim_end_matches('/')));
            if last_match.is_some_and(|(_, is_member)| *is_member) {
                workspaces
                    .folders
                    .entry(name.to_owned())
                    .or_insert(folder.to_owned());
            }
        }
        workspaces.members = workspaces.folders.keys().cloned().collect();
        for (folder, package) in packages {
            for (name, source) in dependencies(package) {
                workspaces.add_dependency(folder, name, source, &named);
            }
        }
        workspaces
    }

    fn add_dependency(
        &mut self,
        folder: &str,
        name: &str,
        source: &str,
        named: &FxHashMap<&str, &str>,
    ) {
        let (protocol, rest) = source.split_once(':').unwrap_or(("", source));
        let real_name = rest
            .rsplit_once('@')
            .map(|(real, _)| real)
            .filter(|real| !real.is_empty());
        let linked = match protocol {
            _ if rest.starts_with('.') => paths::join_folder(folder, rest),
            "file" | "link" | "portal" => paths::join_folder(folder, rest),
            "workspace" => named
                .get(real_name.unwrap_or(name))
                .map(|folder| folder.to_string()),
            _ => None,
        };
        if let Some(linked) = linked {
            self.folders.entry(name.to_owned()).or_insert(linked);
        } else if protocol == "npm" {
            self.renamed
                .insert(name.to_owned(), real_name.unwrap_or(rest).to_owned());
        }
    }
}

/// Each with whether it adds members or takes them out. Below a broken manifest, all are members.
fn member_globs(manifest: &str, read: &Result<Arc<Value>, String>) -> Vec<(GlobMatcher, bool)> {
    let patterns = read.as_ref().map_or(vec!["**"], |value| {
        document::strings(value, &MEMBER_SETTINGS)
    });
    let compile = |pattern: &str| {
        let folder = globset::escape(paths::folder(manifest));
        let glob = paths::join(&folder, pattern.trim_start_matches('!'))?;
        let glob = GlobBuilder::new(&glob)
            .literal_separator(true)
            .build()
            .ok()?;
        Some((glob.compile_matcher(), !pattern.starts_with('!')))
    };
    patterns.into_iter().filter_map(compile).collect()
}

fn is_from_registry(source: &str) -> bool {
    let protocol = source.split_once(':').map(|it| it.0);
    !source.starts_with('.') && protocol.is_none_or(|it| it == "catalog")
}

fn dependencies(package: &Value) -> impl Iterator<Item = (&str, &str)> {
    let tables = [
        "dependencies",
        "devDependencies",
        "optionalDependencies",
        "peerDependencies",
    ];
    let entries = tables
        .into_iter()
        .filter_map(|table| package[table].as_object())
        .flatten();
    entries.filter_map(|(name, source)| Some((&**name, source.as_str()?)))
}
