//! JavaScript and TypeScript, through oxc_resolver.

mod aliases;
mod disk;
mod naming;
mod workspaces;

use std::sync::Arc;

use oxc_resolver::{ResolveContext, ResolveError};
use sprag_grammars::imports::{INSTALLED_PACKAGES, SCRIPT_ENTRY_SETTINGS};
use sprag_syntax::links::{Import, Scope};

use self::aliases::Aliases;
pub use self::aliases::is_bundler_config;
use self::disk::{Layout, Resolvers, on_disk};
use self::naming::Naming;
use self::workspaces::{MANIFESTS, PACKAGE_JSON, split_specifier};
use super::{Reading, Resolver, Steering, Target};
use crate::Definition;
use crate::files::Files;
use sprag_snapshot::lazy::Memo;
use sprag_snapshot::{document, paths};

pub struct EcmaScript<'s> {
    layout: Arc<Layout<'s>>,
    resolvers: Resolvers<'s>,
    aliases: Aliases,
    naming: Naming,
    /// The one that claims each file.
    tsconfigs: Memo<Option<Arc<str>>>,
    /// The files of a folder under one tsconfig share most of their imports.
    resolved: Memo<Result<Arc<str>, String>>,
    /// By package.json.
    entries: Memo<Arc<[Arc<str>]>>,
}

impl<'s> EcmaScript<'s> {
    pub fn new(files: Arc<Files<'s>>) -> Self {
        let layout = Arc::new(Layout::new(files));
        let resolvers = Resolvers::over(layout.clone());
        Self {
            layout,
            resolvers,
            aliases: Aliases::default(),
            naming: Naming::default(),
            tsconfigs: Memo::default(),
            resolved: Memo::default(),
            entries: Memo::default(),
        }
    }

    /// On failure, the specifier that is left, which `imports` may have replaced.
    fn resolve(&self, from: &str, specifier: &str) -> Result<Arc<str>, String> {
        let tsconfig = self.tsconfigs.get(from, || {
            let found = self.resolvers.first().find_tsconfig(on_disk(from));
            found
                .ok()
                .flatten()
                .map(|it| it.path().to_string_lossy().into())
        });
        let key = [
            paths::folder(from),
            tsconfig.as_deref().unwrap_or_default(),
            specifier,
        ]
        .join("\0");
        self.resolved.get(&key, || self.search(from, specifier))
    }

    fn search(&self, from: &str, specifier: &str) -> Result<Arc<str>, String> {
        let is_relative = specifier.starts_with('.');
        let mut left = specifier.to_owned();
        for resolver in self
            .resolvers
            .all()
            .iter()
            .take(if is_relative { 1 } else { usize::MAX })
        {
            let resolution = match resolver.resolve_file(on_disk(from), specifier) {
                Err(ResolveError::TsconfigLoadFailed { .. }) => {
                    resolver.resolve(on_disk(paths::folder(from)), specifier)
                }
                resolution => resolution,
            };
            match resolution {
                Ok(resolution) => return self.file(resolution.path()).ok_or(left),
                Err(ResolveError::NotFound(replaced)) => left = replaced,
                Err(_) => {}
            }
        }
        let fallback = || {
            self.by_outer_tsconfig(from, specifier)
                .or_else(|| self.unbuilt(specifier))
                .or_else(|| self.by_alias(from, specifier))
        };
        (!is_relative).then(fallback).flatten().ok_or(left)
    }

    fn file(&self, path: &std::path::Path) -> Option<Arc<str>> {
        self.layout.file(&self.layout.in_repository(path)?)
    }

    /// A build of the package applies its aliases even to files that a nearer tsconfig claims.
    fn by_outer_tsconfig(&self, from: &str, specifier: &str) -> Option<Arc<str>> {
        let (files, resolver) = (&self.layout.files, self.resolvers.first());
        let package =
            paths::folders(from).find(|folder| files.find_in(folder, PACKAGE_JSON).is_some());
        let within =
            paths::folders(from).filter(|folder| folder.starts_with(package.unwrap_or_default()));
        within
            .filter_map(|folder| files.find_in(folder, "tsconfig.json"))
            .skip(1)
            .find_map(|path| {
                let tsconfig = resolver.resolve_tsconfig(on_disk(&path)).ok()?;
                let (folder, context) =
                    (on_disk(paths::folder(from)), &mut ResolveContext::default());
                self.file(
                    resolver
                        .resolve_with_context(folder, specifier, Some(&tsconfig), context)
                        .ok()?
                        .path(),
                )
            })
    }

    fn by_alias(&self, from: &str, specifier: &str) -> Option<Arc<str>> {
        let path = self.aliases.expand(&self.layout.files, from, specifier)?;
        let resolution = self
            .resolvers
            .first()
            .resolve(on_disk(""), &format!("./{path}"));
        self.file(resolution.ok()?.path())
    }

    /// A workspace package whose manifest names only bundles is entered through its sources.
    fn unbuilt(&self, specifier: &str) -> Option<Arc<str>> {
        let (name, rest) = split_specifier(specifier);
        let folder = self.layout.workspaces().folders.get(name)?;
        let resolution = self
            .resolvers
            .first()
            .resolve(on_disk(folder), &["./src", rest].concat());
        self.file(resolution.ok()?.path())
    }

    fn package(&self, specifier: &str) -> Target {
        let installed = specifier
            .rsplit(INSTALLED_PACKAGES)
            .next()
            .unwrap_or(specifier);
        if installed.starts_with('.') {
            return Target::Missing;
        }
        let (name, rest) = split_specifier(installed.trim_start_matches("node:"));
        let real_name = self.layout.workspaces().renamed.get(name);
        Target::Package([real_name.map_or(name, String::as_str), rest].concat())
    }

    /// The files that a package offers or runs.
    fn entries_of(&self, manifest: &str) -> Arc<[Arc<str>]> {
        self.entries.get(manifest, || {
            let package = document::shared(self.files().snapshot, manifest);
            let settings = document::strings(&package, &SCRIPT_ENTRY_SETTINGS);
            let words = settings.into_iter().flat_map(str::split_whitespace);
            let file = |word| self.resolve(manifest, &["./", word].concat()).ok();
            words.filter_map(file).collect()
        })
    }

    /// It holds outside its folder only where another config extends it, or refers to it.
    fn steering_of_tsconfig(&self, path: &str, settings: &str) -> Steering {
        let links = self.layout.workspaces().folders.iter();
        let links = links.filter(|(_, folder)| path.starts_with(*folder));
        let links = Vec::from_iter(links.map(|(name, _)| name.as_str()));
        match self
            .naming
            .is_named_from_outside(self.files(), path, &links)
        {
            true => Steering::of_every_import(settings),
            false => Steering::of_folder(path, settings),
        }
    }

    /// Any JSON file can be what a tsconfig extends, so the content decides.
    fn is_tsconfig(&self, path: &str) -> bool {
        let name = paths::name(path);
        let has_options = |text: String| text.contains("\"compilerOptions\"");
        let is_named_so = name.starts_with("tsconfig") || name.starts_with("jsconfig");
        name.ends_with(".json")
            && (is_named_so
                || self
                    .layout
                    .files
                    .snapshot
                    .opening(path)
                    .is_some_and(has_options))
    }
}

fn is_declaration(path: &str) -> bool {
    [".d.ts", ".d.mts", ".d.cts"]
        .iter()
        .any(|end| path.ends_with(end))
}

impl Resolver for EcmaScript<'_> {
    fn files(&self) -> &Files<'_> {
        &self.layout.files
    }

    fn targets(&self, from: &str, import: &Import) -> Vec<Target> {
        let written = &*import.written;
        let is_linked = || {
            !written.starts_with('.')
                && self
                    .layout
                    .workspaces()
                    .folders
                    .contains_key(split_specifier(written).0)
        };
        match self.resolve(from, written) {
            Ok(file) if is_linked() => vec![Target::File(file), self.package(written)],
            Ok(file) => vec![Target::File(file)],
            Err(left) => vec![self.package(&left)],
        }
    }

    fn locate(&self, from: &str, _: Scope, written: &str, names: &[String]) -> Option<Definition> {
        if written.is_empty() {
            return None;
        }
        let file = self.resolve(from, written).ok()?;
        let inside = names.to_vec();
        Some(Definition { file, inside })
    }

    fn read_manifest(&self, path: &str) -> Option<Reading> {
        if is_bundler_config(paths::name(path)) {
            let aliases = aliases::defined_in(self.files(), path);
            return (!aliases.is_empty()).then(|| Ok(Steering::of_folder(path, aliases)));
        }
        let is_tsconfig = self.is_tsconfig(path);
        if path.contains(INSTALLED_PACKAGES)
            || !is_tsconfig && !MANIFESTS.contains(&paths::name(path))
        {
            return None;
        }
        let reading = document::data(self.files().snapshot, path).and_then(|manifest| {
            match (is_tsconfig && manifest.is_object())
                .then(|| self.resolvers.first().resolve_tsconfig(on_disk(path)))
            {
                Some(Err(_)) => Err("a setting has the wrong type".to_owned()),
                Some(Ok(_)) => Ok(self.steering_of_tsconfig(path, &manifest.to_string())),
                None => Ok(self.layout.workspaces().steering(path, &manifest)),
            }
        });
        Some(reading)
    }

    fn gaps_in_manifest(&self, path: &str) -> Vec<String> {
        let manifest = document::shared(self.files().snapshot, path);
        let is_missing = |base: &&str| {
            let base = paths::join(paths::folder(path), base).unwrap_or_default();
            let exists = |end| self.files().find_in(&base, end).is_some();
            !base.contains(INSTALLED_PACKAGES)
                && !["", ".json", "/tsconfig.json"].into_iter().any(exists)
        };
        let bases = document::strings(&manifest, &["extends"]).into_iter();
        let missing = bases
            .filter(|base| base.starts_with('.'))
            .filter(is_missing);
        missing
            .map(|base| format!("it extends {base}, which is not in the repository"))
            .collect()
    }

    fn entry_points(&self) -> Vec<Arc<str>> {
        let manifests = self.files().named(&[PACKAGE_JSON]);
        manifests
            .flat_map(|it| self.entries_of(it).to_vec())
            .collect()
    }

    fn import_name<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.naming.import_name(self.files(), path)
    }

    fn is_entry_point(&self, path: &str) -> bool {
        let mut manifests = self.naming.packages_naming(self.files(), path);
        manifests.any(|it| self.entries_of(it).iter().any(|it| **it == *path))
    }

    fn only_way_in(&self, path: &str) -> Option<Arc<str>> {
        self.naming.only_way_in(self.files(), path)
    }

    fn waits_for(&self, from: &str, target: &str) -> bool {
        !is_declaration(from) && !is_declaration(target)
    }
}
