//! The packages that a manifest declares, and the lockfile that answers for it.

pub mod go_mod;
mod line_formats;
mod lockfile;
mod members;
mod pins;

pub use self::lockfile::Lockfile;
pub use self::members::Members;
pub use self::pins::moved_pins;

use serde_json::Value;
use sprag_grammars::tools::{
    CARGO_PACKAGES, ECOSYSTEMS, Ecosystem, GO_PACKAGES, NODE_PACKAGES, PYTHON_REQUIREMENTS,
};
use sprag_snapshot::Snapshot;
use sprag_snapshot::document::{self, entries, items, select, texts};
use sprag_snapshot::paths;

pub struct Manifest<'s> {
    files: &'s dyn Snapshot,
    pub path: &'s str,
    pub ecosystem: &'static Ecosystem,
    document: Value,
}

/// A package from outside the repository.
pub struct Declared {
    /// As its registry knows it.
    pub name: String,
    /// As the manifest spells it.
    pub written: String,
    pub must_be_locked: bool,
    /// Nobody chose it here: it comes from the workspace's own list, or with another package.
    pub is_inherited: bool,
    /// It is needed only where an environment marker holds, which may be nowhere.
    pub is_conditional: bool,
}

impl<'s> Manifest<'s> {
    /// `None` if `path` is not named like a manifest. A missing or broken one declares nothing.
    pub fn read(files: &'s dyn Snapshot, path: &'s str) -> Option<Self> {
        let (ecosystem, document) = if line_formats::is_requirements(path) {
            (
                &PYTHON_REQUIREMENTS,
                line_formats::requirements(files, path),
            )
        } else if paths::name(path) == GO_PACKAGES.manifest {
            (&GO_PACKAGES, line_formats::go_requirements(files, path))
        } else {
            let ecosystem = ECOSYSTEMS
                .into_iter()
                .find(|it| it.manifest == paths::name(path))?;
            (ecosystem, document::read(files, path).unwrap_or_default())
        };
        Some(Self {
            files,
            path,
            ecosystem,
            document,
        })
    }

    fn is_of(&self, ecosystem: &Ecosystem) -> bool {
        self.ecosystem.manifest == ecosystem.manifest
    }

    pub fn declared(&self) -> Vec<Declared> {
        let tables = [
            (self.ecosystem.locked, true),
            (self.ecosystem.unlocked, false),
        ];
        let lists = tables.into_iter().flat_map(|(keys, locked)| {
            keys.split_ascii_whitespace()
                .flat_map(|key| select(&self.document, key))
                .map(move |list| (list, locked))
        });
        let declared = |(list, must_be_locked): (&Value, bool)| {
            let requirements = items(list)
                .iter()
                .filter_map(Value::as_str)
                .map(|line| (line, &Value::Null));
            let outside = requirements.chain(entries(list)).filter_map(|(key, spec)| {
                let (name, written) = self.package(key, spec)?;
                Some(Declared {
                    name,
                    written: written.to_owned(),
                    must_be_locked,
                    is_inherited: spec["workspace"] == true || spec["indirect"] == true,
                    is_conditional: key.contains(';')
                        || spec["markers"].is_string()
                        || spec["python"].is_string(),
                })
            });
            outside.collect::<Vec<_>>()
        };
        lists.flat_map(declared).collect()
    }

    /// Whether a package manager would link `name` to a package of the repository.
    pub fn is_member(&self, name: &str) -> bool {
        if self.is_of(&GO_PACKAGES) {
            let mut manifests = self
                .files
                .paths()
                .iter()
                .filter(|path| paths::name(path) == go_mod::GO_MOD);
            return manifests
                .any(|path| line_formats::go_requirements(self.files, path)["name"] == name);
        }
        let read = |path: &str| document::shared(self.files, path);
        let is_root = |folder: &str| {
            let mut lists = self.ecosystem.members.iter();
            lists.any(|(file, key)| {
                !select(&read(&paths::join_clamped(folder, file)), key).is_empty()
            })
        };
        let root = paths::folders(self.path).find(|it| self.is_of(&NODE_PACKAGES) && is_root(it));
        let mut paths = root.into_iter().flat_map(|root| self.files.under(root));
        paths.any(|path| paths::name(path) == self.ecosystem.manifest && read(path)["name"] == name)
    }

    /// The name in the registry and as written, unless the package lies in the repository.
    fn package<'k>(&self, key: &'k str, spec: &Value) -> Option<(String, &'k str)> {
        if self.is_of(&CARGO_PACKAGES) {
            Some((self.cargo_package(key, spec)?, key))
        } else if self.is_of(&NODE_PACKAGES) {
            Some((node_package(key, spec.as_str()?)?, key))
        } else if self.is_of(&GO_PACKAGES) {
            Some((key.to_owned(), key))
        } else {
            self.python_package(key, spec)
        }
    }

    fn cargo_package(&self, key: &str, spec: &Value) -> Option<String> {
        let of_workspace = |folder: &str| {
            let manifest =
                document::read(self.files, &paths::child(folder, self.ecosystem.manifest))?;
            manifest["workspace"]["dependencies"].get(key).cloned()
        };
        let inherited = (spec["workspace"] == true)
            .then(|| paths::folders(self.path).find_map(of_workspace))
            .flatten();
        let spec = inherited.as_ref().unwrap_or(spec);
        spec["path"]
            .is_null()
            .then(|| spec["package"].as_str().unwrap_or(key).to_owned())
    }

    fn python_package<'k>(&self, requirement: &'k str, spec: &Value) -> Option<(String, &'k str)> {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let written = requirement.trim_start().split(|c| !is_in_name(c)).next()?;
        let name = normalised(written);
        let sources = entries(&self.document["tool"]["uv"]["sources"])
            .filter(|(key, _)| normalised(key) == name);
        let mut specs = sources
            .map(|(_, source)| source)
            .chain([spec])
            .flat_map(items);
        let is_local = specs.any(|it| it["path"].is_string() || it["workspace"] == true)
            || requirement.contains("file:");
        let own = normalised(&texts(&self.document["project"]["name"]).concat());
        (!is_local && !["", "python", &own].contains(&name.as_str())).then_some((name, written))
    }

    /// Those in its own folder, or else at the root of the workspace that it belongs to.
    pub fn lockfiles(&self, files: &dyn Snapshot) -> Vec<Lockfile> {
        if self.is_of(&PYTHON_REQUIREMENTS) {
            return Vec::from_iter(self.compiled_requirements(files));
        }
        let in_folder = |folder: &str| {
            let found = self.ecosystem.lockfiles.iter().filter_map(|format| {
                let path = paths::child(folder, format.name);
                Lockfile::read(files, path, self.ecosystem, format)
            });
            Vec::from_iter(found.filter(|lockfile| self.is_locked_by(lockfile)))
        };
        paths::folders(self.path)
            .map(in_folder)
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// The `.txt` file beside an `.in` file.
    fn compiled_requirements(&self, files: &dyn Snapshot) -> Option<Lockfile> {
        let path = format!("{}.txt", self.path.strip_suffix(".in")?);
        Lockfile::read(files, path, self.ecosystem, &self.ecosystem.lockfiles[0])
    }

    fn is_locked_by(&self, lockfile: &Lockfile) -> bool {
        let root = paths::folder(&lockfile.path);
        let is_member =
            Members::at(self.files, self.ecosystem, root).is_some_and(|it| it.holds(self.path));
        // Cargo also locks the packages that a member names by their path.
        let own = self.document["package"]["name"].as_str();
        root == paths::folder(self.path)
            || is_member && self.document["workspace"].is_null()
            || own.is_some_and(|name| lockfile.holds(name))
    }
}

fn node_package(key: &str, spec: &str) -> Option<String> {
    let is_local = ["workspace:", "file:", "link:", "portal:", ".", "/"]
        .iter()
        .any(|start| spec.starts_with(start));
    let aliased = spec.strip_prefix("npm:").map(|target| {
        let version = target.rfind('@').filter(|&at| at > 0);
        &target[..version.unwrap_or(target.len())]
    });
    (!is_local).then(|| aliased.unwrap_or(key).to_owned())
}

/// As Python's indexes compare names.
fn normalised(name: &str) -> String {
    let parts = name.split(['-', '_', '.']).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("-").to_lowercase()
}
