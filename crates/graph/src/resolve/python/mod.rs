//! Python: an import is looked for under the folders that can be on the importer's path.

mod project;

use std::sync::{Arc, LazyLock, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::imports::{PYTHON_MANIFESTS, PYTHON_STANDARD_LIBRARY};
use sprag_syntax::links::{Binding, Import, Scope};

use self::project::Project;
use super::{Reading, Resolver, Steering, Target};
use crate::Definition;
use crate::files::Files;
use sprag_snapshot::lazy::Memo;
use sprag_snapshot::paths;

const INIT: &str = "__init__.py";

static STANDARD_LIBRARY: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| PYTHON_STANDARD_LIBRARY.split_ascii_whitespace().collect());

pub struct Python<'s> {
    files: Arc<Files<'s>>,
    roots: Memo<Arc<[Root]>>,
    /// For each top-level name, the roots of the projects that offer it.
    offers: OnceLock<FxHashMap<String, Vec<String>>>,
}

#[derive(Clone)]
struct Root {
    folder: String,
    /// It is on the path only if a script in it is run, so it hides no standard module.
    is_guess: bool,
}

/// A module, or a folder that may be a namespace package.
struct Home {
    path: String,
    file: Option<Arc<str>>,
}

impl<'s> Python<'s> {
    pub fn new(files: Arc<Files<'s>>) -> Self {
        Self {
            files,
            roots: Memo::default(),
            offers: OnceLock::new(),
        }
    }

    /// Nearest first.
    fn roots(&self, from: &str) -> Arc<[Root]> {
        let roots_at = |folder: &str| self.roots.get(folder, || self.roots_at(folder).into());
        let all = || {
            paths::folders(from)
                .flat_map(|folder| roots_at(folder).to_vec())
                .collect()
        };
        self.roots.get(&[paths::folder(from), "**"].concat(), all)
    }

    fn roots_at(&self, folder: &str) -> Vec<Root> {
        let project = Project::in_folder(&self.files, folder);
        let is_guess = project.is_none() && !folder.is_empty();
        if is_guess && self.files.find_in(folder, INIT).is_some() {
            return Vec::new();
        }
        let named = project.map(|project| project.roots).unwrap_or_default();
        let folders = named
            .into_iter()
            .chain([folder.to_owned(), format!("{folder}src/")]);
        folders.map(|folder| Root { folder, is_guess }).collect()
    }

    fn projects(&self) -> impl Iterator<Item = (&str, Project)> {
        let mut folders: Vec<_> = self
            .files
            .named(&PYTHON_MANIFESTS)
            .map(|path| paths::folder(path))
            .collect();
        folders.sort_unstable();
        folders.dedup();
        folders
            .into_iter()
            .filter_map(|folder| Some((folder, Project::in_folder(&self.files, folder)?)))
    }

    fn offers(&self) -> &FxHashMap<String, Vec<String>> {
        self.offers.get_or_init(|| {
            let mut offers = FxHashMap::<_, Vec<_>>::default();
            for (folder, project) in self
                .projects()
                .filter(|(folder, _)| !crate::test_paths::in_test_folder(folder))
            {
                for root in self.roots_at(folder) {
                    // The loose files beside a manifest are scripts, unless one is the project.
                    let is_offered = |name: &&str| {
                        root.folder != folder
                            || !name.ends_with(".py")
                            || paths::module(name) == project.name
                    };
                    for name in self
                        .top_level_names(&root.folder)
                        .iter()
                        .copied()
                        .filter(is_offered)
                    {
                        offers
                            .entry(name.trim_end_matches(".py").to_owned())
                            .or_default()
                            .push(root.folder.clone());
                    }
                }
            }
            offers
        })
    }

    fn top_level_names(&self, root: &str) -> Vec<&str> {
        let below = self
            .files
            .snapshot
            .under(root)
            .iter()
            .filter(|path| path.ends_with(".py"));
        let mut names: Vec<_> = below
            .filter_map(|path| path[root.len()..].split('/').next())
            .collect();
        names.dedup();
        names
    }

    fn home(&self, folder: &str, relative: &str) -> Home {
        let path = [folder, relative].concat();
        let file = match relative {
            "" => self.files.find_in(&path, INIT),
            _ => (self.files.find_in(&path, "/__init__.py"))
                .or_else(|| self.files.find_in(&path, ".py")),
        };
        Home { path, file }
    }

    fn submodule(&self, home: &Home, name: &str) -> Option<Arc<str>> {
        if home.file.as_ref().is_some_and(|file| !file.ends_with(INIT)) {
            return None;
        }
        let slash = if paths::name(&home.path).is_empty() {
            ""
        } else {
            "/"
        };
        self.home(&[&home.path, slash].concat(), name).file
    }

    /// Where the module may be, likeliest first.
    fn homes(&self, from: &str, written: &str) -> Vec<Home> {
        let name = written.trim_start_matches('.');
        let relative = name.replace('.', "/");
        if let Some(levels) = (written.len() - name.len()).checked_sub(1) {
            let package = paths::folders(from).nth(levels);
            return Vec::from_iter(package.map(|package| self.home(package, &relative)));
        }
        let top = name.split('.').next().unwrap_or_default();
        let is_standard = STANDARD_LIBRARY.contains(top);
        let mut homes = Vec::new();
        for root in self
            .roots(from)
            .iter()
            .filter(|root| !(root.is_guess && is_standard))
        {
            let home = self.home(&root.folder, &relative);
            // A test folder often mirrors the package that it tests, under the same name.
            let is_it = home
                .file
                .as_ref()
                .is_some_and(|file| **file != *from && !crate::test_paths::in_test_folder(file));
            homes.push(home);
            if is_it {
                return homes;
            }
        }
        let others = (!is_standard).then(|| self.offers().get(top)).flatten();
        homes.extend(
            others
                .into_iter()
                .flatten()
                .map(|root| self.home(root, &relative)),
        );
        homes
    }

    /// The submodule of that name, or else the module itself.
    fn member(&self, homes: &[Home], name: Option<&str>) -> Option<Arc<str>> {
        let submodule =
            name.and_then(|name| homes.iter().find_map(|home| self.submodule(home, name)));
        submodule.or_else(|| homes.iter().find_map(|home| home.file.clone()))
    }
}

impl Resolver for Python<'_> {
    fn files(&self) -> &Files<'_> {
        &self.files
    }

    fn targets(&self, from: &str, import: &Import) -> Vec<Target> {
        let homes = self.homes(from, &import.written);
        let target = |name: Option<&str>| match self.member(&homes, name) {
            Some(file) if *file != *from || import.written.starts_with('.') => Target::File(file),
            _ if import.written.starts_with('.') => Target::Missing,
            _ => Target::Package(Vec::from_iter(import.written.split('.').chain(name)).join("/")),
        };
        let mut targets: Vec<_> = import
            .bindings
            .iter()
            .map(Binding::taken)
            .map(target)
            .collect();
        targets.extend(targets.is_empty().then(|| target(None)));
        targets.dedup();
        targets
    }

    fn locate(&self, from: &str, _: Scope, written: &str, names: &[String]) -> Option<Definition> {
        let dot = if written.is_empty() || written.ends_with('.') {
            ""
        } else {
            "."
        };
        let least = usize::from(written.is_empty());
        (least..=names.len()).rev().find_map(|taken| {
            let module = [written, dot, &names[..taken].join(".")].concat();
            let module = if taken == 0 { written } else { &module };
            let file = self.member(&self.homes(from, module), None)?;
            let inside = names[taken..].to_vec();
            Some(Definition { file, inside })
        })
    }

    fn read_manifest(&self, path: &str) -> Option<Reading> {
        Some(Project::read(&self.files, path).map(Steering::of_every_import))
    }

    fn entry_points(&self) -> Vec<Arc<str>> {
        let of_project = |(folder, project): (&str, Project)| {
            let modules = project.entry_modules.iter();
            Vec::from_iter(
                modules.filter_map(|module| self.member(&self.homes(folder, module), None)),
            )
        };
        self.projects().flat_map(of_project).collect()
    }

    fn is_companion(&self, path: &str) -> bool {
        paths::name(path) == INIT
    }

    fn companions(&self, path: &str) -> Vec<Arc<str>> {
        paths::folders(path)
            .filter_map(|folder| self.files.find_in(folder, INIT))
            .collect()
    }
}
