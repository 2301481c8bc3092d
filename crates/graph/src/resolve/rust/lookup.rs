//! Follows a path as deep as it names modules, through aliases and globs.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sprag_grammars::imports::{RUST_BUILT_IN_CRATES, lists};
use sprag_syntax::links::{Binding, FILE_SCOPE, Import, Scope};

use super::cargo::Package;
use super::modules::Modules;

/// Aliases and globs are followed by recursion, this deep at most.
const MAX_DEPTH: u32 = 24;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Position {
    pub file: Arc<str>,
    pub scope: Scope,
}

impl Position {
    fn top(file: Arc<str>) -> Self {
        Self {
            file,
            scope: FILE_SCOPE,
        }
    }
}

/// What a name means. There can be several modules, each under a `cfg` of its own.
#[derive(Clone, Default)]
struct Meaning {
    modules: Vec<Position>,
    packages: Vec<String>,
}

impl Meaning {
    fn of(modules: impl IntoIterator<Item = Position>) -> Self {
        let modules = modules.into_iter().collect();
        Self {
            modules,
            ..Self::default()
        }
    }

    fn add(mut self, other: Self) -> Self {
        self.modules.extend(other.modules);
        self.packages.extend(other.packages);
        self.modules.dedup();
        self.packages.dedup();
        self
    }

    fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self.modules.is_empty() && self.packages.is_empty() {
            other()
        } else {
            self
        }
    }
}

#[derive(Default)]
pub struct Ends {
    /// Each with the number of segments that led to it.
    pub modules: Vec<(Position, usize)>,
    /// The whole path from the real name of a package on, joined by `/`.
    pub packages: Vec<String>,
}

pub struct Lookup<'m> {
    modules: &'m Modules<'m>,
    /// A name that is still being looked up means nothing, which ends any circle.
    brought_in: FxHashMap<(Position, Box<str>, bool), Meaning>,
    depth: u32,
}

impl<'m> Lookup<'m> {
    pub fn new(modules: &'m Modules<'m>) -> Self {
        Self {
            modules,
            brought_in: FxHashMap::default(),
            depth: 0,
        }
    }

    pub fn follow(&mut self, from: &Position, path: &[&str]) -> Ends {
        let (first, taken) = match path {
            ["", name, ..] => (self.global(from, name), 2),
            [name, ..] => (self.in_scope(from, name), 1),
            [] => return Ends::default(),
        };
        let whole_path = |package: &String| [&[&**package], &path[taken..]].concat().join("/");
        let mut ends = Ends {
            packages: first.packages.iter().map(whole_path).collect(),
            modules: Vec::new(),
        };
        let mut pending: Vec<_> = first
            .modules
            .into_iter()
            .map(|module| (module, taken))
            .collect();
        while let Some((module, taken)) = pending.pop() {
            let deeper = path
                .get(taken)
                .map(|name| self.member(&module, name).modules)
                .unwrap_or_default();
            if deeper.is_empty() {
                ends.modules.push((module, taken));
            }
            let fresh: Vec<_> = deeper
                .into_iter()
                .map(|module| (module, taken + 1))
                .filter(|next| !pending.contains(next))
                .collect();
            pending.extend(fresh);
        }
        ends
    }

    /// The modules that the whole of an import's path names.
    pub fn modules_named(&mut self, file: &Arc<str>, import: &Import) -> Vec<Position> {
        self.imported(file, import).modules
    }

    fn imported(&mut self, file: &Arc<str>, import: &Import) -> Meaning {
        let path: Vec<_> = import.written.split("::").collect();
        let from = Position {
            file: file.clone(),
            scope: import.scope,
        };
        let Ends { modules, packages } = self.follow(&from, &path);
        let whole = modules
            .into_iter()
            .filter(|(_, taken)| *taken == path.len());
        Meaning {
            packages,
            ..Meaning::of(whole.map(|(module, _)| module))
        }
    }

    fn in_scope(&mut self, from: &Position, name: &str) -> Meaning {
        (self.own(from, name))
            .or_else(|| self.dependency(from, name))
            .or_else(|| self.brought_in(from, name, true))
            .or_else(|| self.global(from, name))
    }

    fn member(&mut self, module: &Position, name: &str) -> Meaning {
        self.own(module, name)
            .or_else(|| self.brought_in(module, name, true))
    }

    fn own(&mut self, at: &Position, name: &str) -> Meaning {
        match name {
            "self" => Meaning::of([at.clone()]),
            "super" => Meaning::of(self.parent(at)),
            "crate" => Meaning::of([Position::top(self.modules.root(&at.file))]),
            _ => self
                .child(at, name)
                .or_else(|| self.brought_in(at, name, false)),
        }
    }

    fn parent(&self, at: &Position) -> Option<Position> {
        let links = self.modules.files.links(&at.file)?;
        if let Some(inline) = links.around(at.scope).next() {
            return Some(Position {
                scope: inline.parent,
                ..at.clone()
            });
        }
        let declaration = self.modules.declarations(&at.file).first()?.clone();
        Some(Position {
            file: declaration.file,
            scope: declaration.module.parent,
        })
    }

    fn child(&self, at: &Position, name: &str) -> Meaning {
        let links = self.modules.files.links(&at.file).unwrap_or_default();
        let named = links
            .modules
            .iter()
            .filter(|module| module.parent == at.scope && *module.name == *name);
        let files = named.flat_map(|module| self.modules.files_of(&at.file, &links, module));
        let inline = links.inner_scope(at.scope, name).map(|scope| Position {
            scope,
            ..at.clone()
        });
        Meaning::of(files.map(Position::top).chain(inline))
    }

    /// What `use` items make of a name: those that bind it, or else the globs.
    fn brought_in(&mut self, at: &Position, name: &str, by_glob: bool) -> Meaning {
        let links = self.modules.files.links(&at.file).unwrap_or_default();
        let gives = |binding: &Binding| binding.local() == (!by_glob).then_some(name);
        let uses: Vec<_> = links
            .imports
            .iter()
            .filter(|import| import.scope == at.scope && import.bindings.iter().any(gives))
            .collect();
        // A type's name is no module's, short of an alias that says so.
        if uses.is_empty()
            || self.depth == MAX_DEPTH
            || by_glob && name.starts_with(char::is_uppercase)
        {
            return Meaning::default();
        }
        let key = (at.clone(), name.into(), by_glob);
        if let Some(known) = self.brought_in.get(&key) {
            return known.clone();
        }
        self.brought_in.insert(key.clone(), Meaning::default());
        self.depth += 1;
        let meanings = uses
            .into_iter()
            .map(|import| self.through(at, import, by_glob.then_some(name)));
        let meaning = meanings.fold(Meaning::default(), Meaning::add);
        self.depth -= 1;
        self.brought_in.insert(key, meaning.clone());
        meaning
    }

    fn through(&mut self, at: &Position, import: &Import, member: Option<&str>) -> Meaning {
        let meaning = self.imported(&at.file, import);
        let Some(name) = member else {
            return meaning;
        };
        let members = meaning
            .modules
            .iter()
            .map(|module| self.member(module, name));
        members.fold(Meaning::default(), Meaning::add)
    }

    fn dependency(&self, from: &Position, name: &str) -> Meaning {
        let cargo = &self.modules.cargo;
        let package = cargo.package(&from.file);
        match package.dependencies.get(name) {
            Some(dependency) => {
                let local = dependency
                    .folder
                    .as_ref()
                    .map(|folder| cargo.package(folder));
                self.library(&dependency.name, local.as_deref())
            }
            None if name == package.library_name => self.library(&package.name, Some(&package)),
            None if lists(RUST_BUILT_IN_CRATES, name) => self.library(name, None),
            None => Meaning::default(),
        }
    }

    /// A crate, or what the crate's root makes known everywhere: an `extern crate`, or in the
    /// 2015 edition any of its names.
    fn global(&mut self, from: &Position, name: &str) -> Meaning {
        if name.starts_with(char::is_uppercase) {
            return Meaning::default();
        }
        (self.dependency(from, name))
            .or_else(|| self.in_root(from, name))
            .or_else(|| {
                let local = self.modules.cargo.library_named(name);
                self.library(
                    local.map_or(name, |package| &package.name),
                    local.map(|package| &**package),
                )
            })
    }

    fn in_root(&mut self, from: &Position, name: &str) -> Meaning {
        let root = Position::top(self.modules.root(&from.file));
        let links = self.modules.files.links(&root.file).unwrap_or_default();
        let mut crates = links
            .imports
            .iter()
            .filter(|import| import.written.starts_with("::"));
        let is_extern = crates.any(|import| {
            import
                .bindings
                .iter()
                .any(|binding| binding.local() == Some(name))
        });
        if is_extern || self.modules.cargo.package(&from.file).is_2015 {
            return self.own(&root, name);
        }
        Meaning::default()
    }

    fn library(&self, name: &str, local: Option<&Package>) -> Meaning {
        let root = local.and_then(|package| self.modules.files.find(&package.library));
        Meaning {
            packages: vec![name.to_owned()],
            ..Meaning::of(root.map(Position::top))
        }
    }
}
