//! Go: an import names a folder, through the `module` and `replace` lines of `go.mod`.

use std::sync::{Arc, OnceLock};

use sprag_syntax::links::{FILE_SCOPE, Import, Scope};

use super::{Reading, Resolver, Steering, Target};
use crate::Definition;
use crate::files::Files;
use sprag_snapshot::lazy::Memo;
use sprag_snapshot::paths;
use sprag_syntax::links::pieces;
use sprag_tooling::packages::go_mod::{Directive, GO_MOD, directives};

pub struct Go<'s> {
    files: Arc<Files<'s>>,
    modules: OnceLock<Vec<Module>>,
    packages: Memo<Arc<[Arc<str>]>>,
}

#[derive(Hash)]
struct Module {
    path: String,
    folder: String,
    /// The folder of the manifest that says so.
    known_in: String,
}

impl<'s> Go<'s> {
    pub fn new(files: Arc<Files<'s>>) -> Self {
        Self {
            files,
            modules: OnceLock::new(),
            packages: Memo::default(),
        }
    }

    fn modules_in(&self, manifest: &str) -> Result<Vec<Module>, String> {
        let text = self.files.snapshot.text(manifest).unwrap_or_default();
        let known_in = paths::folder(manifest);
        let module = |directive: &Directive| {
            let (path, place) = match (directive.verb, &directive.words[..]) {
                ("module", &[path]) => (path, "."),
                ("replace", &[path, .., "=>", place]) => (path, place),
                _ => return None,
            };
            let folder = paths::join_folder(known_in, place)?;
            let (path, known_in) = (path.to_owned(), known_in.to_owned());
            Some(Module {
                path,
                folder,
                known_in,
            })
        };
        let modules: Vec<_> = directives(&text).iter().filter_map(module).collect();
        let is_named = modules.iter().any(|module| module.folder == known_in);
        if is_named {
            Ok(modules)
        } else {
            Err("it has no `module` line".to_owned())
        }
    }

    /// Of the modules that can hold it, the one with the longest path, and then the nearest.
    fn folder_of(&self, from: &str, written: &str) -> Option<String> {
        let modules = self.modules.get_or_init(|| {
            let manifests = self.files.named(&[GO_MOD]);
            manifests
                .flat_map(|path| self.modules_in(path))
                .flatten()
                .collect()
        });
        let holders = modules.iter().filter_map(|module| {
            let rest = written.strip_prefix(&module.path)?;
            (rest.is_empty() || rest.starts_with('/')).then_some((module, rest))
        });
        let nearness = |module: &Module| {
            from.starts_with(&module.known_in)
                .then_some(module.known_in.len())
        };
        let (module, rest) =
            holders.max_by_key(|(module, _)| (module.path.len(), nearness(module)))?;
        paths::join_folder(&module.folder, rest.trim_start_matches('/'))
    }

    /// Tests included.
    fn package(&self, folder: &str) -> Arc<[Arc<str>]> {
        self.packages.get(folder, || {
            let below = self.files.snapshot.under(folder).iter();
            below
                .filter(|path| path.ends_with(".go") && paths::folder(path) == folder)
                .cloned()
                .collect()
        })
    }

    fn importable(&self, folder: &str) -> Vec<Arc<str>> {
        let mut files = self.package(folder).to_vec();
        files.retain(|path| self.is_importable(path));
        files
    }
}

impl Resolver for Go<'_> {
    fn files(&self) -> &Files<'_> {
        &self.files
    }

    fn is_importable(&self, path: &str) -> bool {
        !path.ends_with("_test.go")
    }

    /// An import names a folder, but that of a module by the module's name.
    fn import_name<'p>(&self, path: &'p str) -> Option<&'p str> {
        let folder = paths::folder(path);
        let name = pieces(paths::name(folder.trim_end_matches('/'))).next();
        name.filter(|_| self.files.find_in(folder, GO_MOD).is_none())
    }

    fn targets(&self, from: &str, import: &Import) -> Vec<Target> {
        let folder = self.folder_of(from, &import.written);
        let files = folder
            .into_iter()
            .flat_map(|folder| self.importable(&folder));
        files
            .map(Target::File)
            .chain([Target::Package(import.written.to_string())])
            .collect()
    }

    fn locate(&self, from: &str, _: Scope, written: &str, names: &[String]) -> Option<Definition> {
        let package = match written {
            "" => self.package(paths::folder(from)).to_vec(),
            _ => self.importable(&self.folder_of(from, written)?),
        };
        let declares = |file: &Arc<str>| {
            let links = self.files.links(file);
            names
                .first()
                .is_none_or(|name| links.is_some_and(|links| links.declares(FILE_SCOPE, name)))
        };
        let (file, inside) = (package.into_iter().find(declares)?, names.to_vec());
        Some(Definition { file, inside })
    }

    fn read_manifest(&self, path: &str) -> Option<Reading> {
        Some(self.modules_in(path).map(Steering::of_every_import))
    }

    fn companions(&self, path: &str) -> Vec<Arc<str>> {
        self.importable(paths::folder(path))
    }
}
