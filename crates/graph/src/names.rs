//! Follows a name through imports, aliases and re-exports.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_syntax::Links;
use sprag_syntax::links::{Binding, FILE_SCOPE, Import, Scope, When};

use crate::resolve::Resolver;
use crate::{Edge, Graph};
use sprag_snapshot::paths;

/// Aliases can make a name longer at each turn, so a search needs an end.
const MAX_STEPS: usize = 2000;

/// Where a name leads: a file, and the path that remains inside it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub file: Arc<str>,
    pub inside: Vec<String>,
}

/// An import that reaches a file through one that only re-exports.
#[derive(Clone, Debug, PartialEq)]
pub struct Forwarded {
    pub edge: Edge,
    pub barrel: Arc<str>,
}

/// A value that a file takes from a module which merely imports it.
#[derive(Clone, Debug, PartialEq)]
pub struct Passed {
    pub line: u32,
    pub through: Arc<str>,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    File(Arc<str>),
    /// As in [`crate::PackageUse`].
    Package(String),
}

/// The values that `path` takes at second hand. The index of a folder that `path` is not in is
/// that folder's interface, and what it offers from there is its own.
pub fn passed_on(graph: &Graph, path: &str) -> Vec<Passed> {
    let (Some(part), Some(links)) = (graph.part_of(path), graph.files.links(path)) else {
        return Vec::new();
    };
    let search = Search {
        resolver: &*part.resolver,
        barrels_only: false,
    };
    let passed = |import: &Import, taken: &str| {
        let start =
            part.resolver
                .locate(path, import.scope, &import.written, &[taken.to_owned()])?;
        let through = start.file.clone();
        let origin = search.origin(graph, start)?;
        let is_own = |file: &str| file == &*through || is_interface(graph, &through, file, path);
        let is_passed = !matches!(&origin, Origin::File(file) if is_own(file));
        is_passed.then_some(Passed {
            line: import.line,
            through,
            origin,
        })
    };
    taken_values(&links.imports)
        .filter_map(|(import, name)| passed(import, name?))
        .collect()
}

fn is_interface(graph: &Graph, module: &str, target: &str, importer: &str) -> bool {
    let is_barrel = graph
        .files
        .links(module)
        .is_some_and(|it| it.only_reexports);
    let stem = paths::name(module).split('.').next().unwrap_or_default();
    let own_folder = format!("{}/", paths::module(module));
    let folder = match is_barrel || ["__init__", "index", "lib", "mod"].contains(&stem) {
        true => paths::folder(module),
        false => &own_folder,
    };
    target.starts_with(folder) && !importer.starts_with(folder)
}

pub(crate) fn definition(graph: &Graph, from: &str, written: &str) -> Option<Definition> {
    let names = written.split(['.', ':']).filter(|name| !name.is_empty());
    let start = Definition {
        file: from.into(),
        inside: names.map(String::from).collect(),
    };
    let search = Search {
        resolver: &*graph.part_of(from)?.resolver,
        barrels_only: false,
    };
    search.follow(start, false)
}

/// The files whose values `path` takes through barrels. A barrel is no mere way round where it
/// opens a folder that `path` is not in: then it is that folder's interface.
pub fn forwarded(graph: &Graph, path: &str) -> Vec<Forwarded> {
    let (Some(part), Some(links)) = (graph.part_of(path), graph.files.links(path)) else {
        return Vec::new();
    };
    let is_barrel = |file: &str| {
        graph
            .files
            .links(file)
            .is_some_and(|links| links.only_reexports)
    };
    if !graph
        .imports(path)
        .iter()
        .any(|edge| is_barrel(&edge.target))
    {
        return Vec::new();
    }
    let search = Search {
        resolver: &*part.resolver,
        barrels_only: true,
    };
    let forward = |import: &Import, taken: Option<&str>| {
        let names = Vec::from_iter(taken.map(String::from));
        let start = part
            .resolver
            .locate(path, import.scope, &import.written, &names)?;
        if !is_barrel(&start.file) {
            return None;
        }
        let barrel = start.file.clone();
        let target = match (&start.inside[..], &*graph.imports(&barrel)) {
            ([], [only]) if only.when > When::Types => only.target.clone(),
            _ => search.follow(start, true)?.file,
        };
        let folder = paths::folder(&barrel);
        let is_interface = target.starts_with(folder) && !path.starts_with(folder);
        let edge = Edge {
            target,
            line: import.line,
            when: import.when,
        };
        (!is_interface && edge.target != barrel).then_some(Forwarded { edge, barrel })
    };
    let taken = taken_values(&links.imports);
    taken
        .filter_map(|(import, name)| forward(import, name))
        .collect()
}

/// Each value that an import takes: by its name, or the whole module.
fn taken_values(imports: &[Import]) -> impl Iterator<Item = (&Import, Option<&str>)> {
    let of_values = |import: &&Import| import.when > When::Types && !import.written.is_empty();
    imports.iter().filter(of_values).flat_map(|import| {
        let whole = import.bindings.is_empty().then_some(None);
        let names = import.bindings.iter().map(Binding::taken).chain(whole);
        names.map(move |name| (import, name))
    })
}

struct Search<'r> {
    resolver: &'r dyn Resolver,
    /// Stops at the first file with code of its own, and follows no import of types.
    barrels_only: bool,
}

impl Search<'_> {
    /// Where the name at `start` is declared, or the package from which it comes.
    fn origin(&self, graph: &Graph, start: Definition) -> Option<Origin> {
        if let Some(found) = self.follow(start.clone(), true) {
            return Some(Origin::File(found.file));
        }
        let links_of = |at: &Definition| self.resolver.files().links(&at.file).unwrap_or_default();
        let next = |at: &Definition| self.bound(&at.file, &links_of(at), FILE_SCOPE, &at.inside)?;
        let last = std::iter::successors(Some(start), next)
            .take(MAX_STEPS)
            .last()?;
        let (links, name) = (links_of(&last), last.inside.first()?);
        let (import, _) = self
            .imports(&links, FILE_SCOPE)
            .find(|it| it.1.local() == Some(name))?;
        let imports = graph.resolved(&last.file);
        let package = imports.packages.iter().find(|it| it.line == import.line)?;
        Some(Origin::Package(package.path.clone()))
    }

    /// A place is certain if the name must be there, and not if a glob only may have it. The
    /// last certain place is the answer where no file is seen to declare the name.
    fn follow(&self, start: Definition, is_certain: bool) -> Option<Definition> {
        let mut best = is_certain.then(|| start.clone());
        let mut pending = vec![(start, true)];
        let mut seen = FxHashSet::default();
        while let Some((at, is_certain)) = pending.pop().filter(|_| seen.len() < MAX_STEPS) {
            let links = self.resolver.files().links(&at.file).unwrap_or_default();
            let (scope, names) = enter_modules(&links, &at.inside);
            if names.first().is_none_or(|name| links.declares(scope, name)) {
                return Some(at);
            }
            if !seen.insert(at.clone()) || self.barrels_only && !links.only_reexports {
                continue;
            }
            let Some(next) = self.bound(&at.file, &links, scope, names) else {
                pending.extend(
                    self.unbound(&at.file, &links, scope, names)
                        .map(|next| (next, false)),
                );
                continue;
            };
            if is_certain {
                best.clone_from(&next);
            }
            pending.extend(next.map(|next| (next, is_certain)));
        }
        best
    }

    fn imports<'l>(
        &self,
        links: &'l Links,
        scope: Scope,
    ) -> impl Iterator<Item = (&'l Import, &'l Binding)> {
        let least = if self.barrels_only {
            When::Deferred
        } else {
            When::Test
        };
        let imports = links
            .imports
            .iter()
            .filter(move |import| import.scope == scope && import.when >= least);
        imports.flat_map(|import| import.bindings.iter().map(move |binding| (import, binding)))
    }

    /// If an import binds the name, where it leads, which may be out of the repository.
    fn bound(
        &self,
        file: &Arc<str>,
        links: &Links,
        scope: Scope,
        names: &[String],
    ) -> Option<Option<Definition>> {
        self.imports(links, scope).find_map(|(import, binding)| {
            let local = binding.local()?.split('.');
            let (first, rest) = names.split_at_checked(local.clone().count())?;
            local.eq(first).then(|| {
                let inside: Vec<_> = binding
                    .taken()
                    .map(String::from)
                    .into_iter()
                    .chain(rest.to_vec())
                    .collect();
                match &*import.written {
                    "" => Some(Definition {
                        file: file.clone(),
                        inside,
                    }),
                    written => self.resolver.locate(file, scope, written, &inside),
                }
            })
        })
    }

    /// Likeliest last.
    fn unbound(
        &self,
        file: &str,
        links: &Links,
        scope: Scope,
        names: &[String],
    ) -> impl Iterator<Item = Definition> {
        let globs = self
            .imports(links, scope)
            .filter(|(_, binding)| **binding == Binding::Glob);
        let modules = globs.map(|(import, _)| &*import.written).chain([""]);
        modules.filter_map(move |written| self.resolver.locate(file, scope, written, names))
    }
}

fn enter_modules<'n>(links: &Links, mut names: &'n [String]) -> (Scope, &'n [String]) {
    let mut scope = FILE_SCOPE;
    while let Some(inner) = names
        .first()
        .and_then(|name| links.inner_scope(scope, name))
    {
        (scope, names) = (inner, &names[1..]);
    }
    (scope, names)
}
