//! From imports as written to files: one resolver for each family of languages.

mod ecmascript;
mod go;
mod python;
mod rust;

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

pub use sprag_grammars::Family;
use sprag_grammars::imports::PYTHON_MANIFESTS;
use sprag_snapshot::paths;
use sprag_syntax::links::{Import, Links, Scope, pieces};

use crate::files::Files;
use crate::{Definition, test_paths};
use sprag_tooling::discovery::Unreached;
use sprag_tooling::runners::Runners;

/// The family for which a file of this name may be a manifest.
pub fn family_of_manifest(name: &str) -> Option<Family> {
    match name {
        "Cargo.toml" => Some(Family::Rust),
        "go.mod" => Some(Family::Go),
        _ if PYTHON_MANIFESTS.contains(&name) => Some(Family::Python),
        _ => (name.ends_with(".json")
            || name == "pnpm-workspace.yaml"
            || ecmascript::is_bundler_config(name))
        .then_some(Family::EcmaScript),
    }
}

pub fn resolver<'s>(family: Family, files: Arc<Files<'s>>) -> Box<dyn Resolver + 's> {
    match family {
        Family::EcmaScript => Box::new(ecmascript::EcmaScript::new(files)),
        Family::Go => Box::new(go::Go::new(files)),
        Family::Python => Box::new(python::Python::new(files)),
        Family::Rust => Box::new(rust::Rust::new(files)),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    File(Arc<str>),
    /// A package's real name, then the path inside it, all joined by `/`.
    Package(String),
    /// The import is relative, and names no file.
    Missing,
}

impl Target {
    pub fn into_file(self) -> Option<Arc<str>> {
        match self {
            Self::File(file) => Some(file),
            Self::Package(_) | Self::Missing => None,
        }
    }
}

/// What a file is by its name and place, before anybody asks who imports it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Production,
    /// A runner collects or loads it.
    Test,
    /// It lies in a test folder.
    Helper,
}

impl Role {
    fn by_place(path: &str) -> Self {
        if test_paths::in_test_folder(path) {
            Self::Helper
        } else {
            Self::Production
        }
    }
}

/// What a manifest says about imports, or why it cannot be read.
pub type Reading = Result<Steering, String>;

/// Digests of the parts of a manifest, by the imports that each can steer.
#[derive(Default, PartialEq)]
pub struct Steering {
    pub general: u64,
    /// For the imports that hold this name.
    pub names: BTreeSet<(String, u64)>,
    /// For the files in and below the folder of this one, which starts a program.
    pub roots: BTreeSet<(String, u64)>,
}

impl Steering {
    /// For settings that hold in and below the folder of `path`.
    fn of_folder(path: &str, settings: impl Hash) -> Self {
        Self {
            roots: [(path.to_owned(), digest(settings))].into(),
            ..Self::default()
        }
    }

    fn of_every_import(settings: impl Hash) -> Self {
        Self {
            general: digest(settings),
            ..Self::default()
        }
    }
}

/// Never 0, which stands for nothing.
fn digest(value: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value).max(1)
}

pub trait Resolver: Send + Sync {
    fn files(&self) -> &Files<'_>;

    fn targets(&self, from: &str, import: &Import) -> Vec<Target>;

    /// The file in which `names`, taken from the module `written`, are to be looked for. With no
    /// module, they are names that `from` neither declares nor imports.
    fn locate(
        &self,
        from: &str,
        scope: Scope,
        written: &str,
        names: &[String],
    ) -> Option<Definition>;

    /// For a file that [`family_of_manifest`] names; `None` if it turns out to be no manifest.
    fn read_manifest(&self, path: &str) -> Option<Reading>;

    /// What a readable manifest refers to in vain.
    fn gaps_in_manifest(&self, _path: &str) -> Vec<String> {
        Vec::new()
    }

    /// The files that manifests name as the start of a program or a package.
    fn entry_points(&self) -> Vec<Arc<str>> {
        Vec::new()
    }

    /// Whether a manifest decides which files are production code, and not only where it starts.
    fn has_roles_from_manifests(&self) -> bool {
        false
    }

    /// Whether `path` is one of the [`Self::entry_points`].
    fn is_entry_point(&self, path: &str) -> bool {
        self.entry_points().iter().any(|it| **it == *path)
    }

    /// Whether `path` can be one of the [`Self::companions`] of another file.
    fn is_companion(&self, _path: &str) -> bool {
        false
    }

    /// A name that [`mentions`](crate::imports::mentions) finds in every import that leads to
    /// `path`. `None` where there is none, or where a manifest may name the file.
    fn import_name<'p>(&self, path: &'p str) -> Option<&'p str> {
        pieces(paths::name(paths::module(path))).next()
    }

    /// For a file without an [`Self::import_name`]: the manifest whose [`Steering`] takes in every
    /// import that can lead there.
    fn only_way_in(&self, _path: &str) -> Option<Arc<str>> {
        None
    }

    /// Whether `target` has to be loaded for `from` to load, if it is imported at the top.
    fn waits_for(&self, _from: &str, _target: &str) -> bool {
        true
    }

    /// The files that a program holds, without any import, if it holds `path`.
    fn companions(&self, _path: &str) -> Vec<Arc<str>> {
        Vec::new()
    }

    /// The names in `path` that other files' imports can pass through, and where they lead, but
    /// for those that come of an import that `other` has too. `*` stands for any name.
    fn passages(&self, _path: &str, _other: &Links) -> Vec<(Box<str>, Arc<str>)> {
        Vec::new()
    }

    fn role(&self, path: &str) -> Role {
        let is_loaded =
            || self.files().discovery.nearby.loads(path) || test_paths::is_loaded_by_runners(path);
        if holds_tests(self.files(), path) || is_loaded() || Runners::configured_by(path).is_some()
        {
            return Role::Test;
        }
        Role::by_place(path)
    }

    /// False for a file that the language keeps out of every import.
    fn is_importable(&self, _path: &str) -> bool {
        true
    }

    /// [`crate::Graph::collection`], as far as the configs around the file tell.
    fn collection(&self, path: &str) -> Option<Vec<String>> {
        self.files().discovery.nearby.collects(path).then(Vec::new)
    }

    /// For a file without a collection; `None` if it is run all the same.
    fn unreached(&self, path: &str) -> Option<Unreached> {
        self.files().discovery.unreached(path)
    }

    /// The files that macros in `path` make modules of, each with its conditions.
    fn macro_modules(&self, _path: &str) -> Vec<(Arc<str>, Vec<Box<str>>)> {
        Vec::new()
    }
}

fn holds_tests(files: &Files, path: &str) -> bool {
    let nearby = &files.discovery.nearby;
    // Some other command than the usual one may run these.
    let has_tests = || {
        files
            .snapshot
            .suite(path)
            .is_some_and(|suite| suite.tests > 0)
    };
    if !nearby.is_named_as_test(path) {
        return test_paths::has_test_name(path) && has_tests();
    }
    // A folder named `test` may as well hold a page or a tool.
    nearby.may_collect(path) && test_paths::is_named_for_tests(path) || has_tests()
}
