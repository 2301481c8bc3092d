//! The import graph of one snapshot, worked out as far as it is asked for.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_syntax::links::FILE_SCOPE;
use sprag_syntax::links::Import;

use crate::files::Files;
use crate::imports::{Edge, Imports, Unresolved, unit};
use crate::resolve::{Family, Resolver, Role, resolver};
use crate::rewiring::LastRewiring;
use crate::test_code::TestCode;
use crate::{Cycle, Definition, Problem, TestFiles, cycles, manifests, names, reach, test_code};
use sprag_snapshot::Snapshot;
use sprag_snapshot::lazy::{Memo, spread};

pub struct Graph<'s> {
    pub(crate) files: Arc<Files<'s>>,
    parts: [Part<'s>; Family::ALL.len()],
    imports: Memo<Arc<Imports>>,
    /// Every test file has its shared helpers loaded again, with their imports.
    modules: Memo<Option<Arc<str>>>,
    definitions: Memo<Option<Definition>>,
    pub(crate) last_rewiring: LastRewiring,
}

/// The files of one family, which import no others.
pub(crate) struct Part<'s> {
    pub family: Family,
    pub resolver: Box<dyn Resolver + 's>,
    pub test_code: TestCode,
    importers: OnceLock<FxHashMap<Arc<str>, Vec<Importer>>>,
}

type Importer = (Arc<str>, Edge);

impl Part<'_> {
    /// `None` until somebody has needed the imports of every file.
    pub fn known_importers(&self, path: &str) -> Option<impl Iterator<Item = &Arc<str>>> {
        let importers = self.importers.get()?.get(path);
        Some(importers.into_iter().flatten().map(|(from, _)| from))
    }
}

impl<'s> Graph<'s> {
    pub fn new(snapshot: &'s dyn Snapshot) -> Self {
        let files = Arc::new(Files::new(snapshot));
        let part = |family: Family| Part {
            family,
            resolver: resolver(family, files.clone()),
            test_code: TestCode::default(),
            importers: OnceLock::new(),
        };
        Self {
            parts: Family::ALL.map(part),
            files,
            imports: Memo::default(),
            modules: Memo::default(),
            definitions: Memo::default(),
            last_rewiring: LastRewiring::default(),
        }
    }

    pub(crate) fn part(&self, family: Family) -> &Part<'s> {
        &self.parts[family as usize]
    }

    pub(crate) fn part_of(&self, path: &str) -> Option<&Part<'s>> {
        Family::of(path).map(|family| self.part(family))
    }

    /// Everything that the imports of `path` lead to.
    pub fn resolved(&self, path: &str) -> Arc<Imports> {
        self.imports.get(path, || {
            let imports = self
                .part_of(path)
                .and_then(|part| Imports::of(&*part.resolver, path));
            imports.unwrap_or_default().into()
        })
    }

    /// One edge for each file that `path` imports, sorted by target.
    pub fn imports(&self, path: &str) -> Arc<[Edge]> {
        self.resolved(path).edges.clone()
    }

    pub fn unresolved(&self, path: &str) -> Vec<Unresolved> {
        self.resolved(path).unresolved.clone()
    }

    /// Sorted, tests included.
    pub fn importers(&self, path: &str) -> Vec<Arc<str>> {
        if let Some(importers) = test_code::importers(self, path) {
            return importers;
        }
        inward(self, path)
            .iter()
            .map(|(from, _)| from.clone())
            .collect()
    }

    /// `false` only where it shows without a parse that no import of `path` is `wanted`.
    pub fn may_import(&self, path: &str, wanted: impl Fn(&Import) -> bool) -> bool {
        self.files.may_import(path, wanted)
    }

    /// The source files, or Go packages, that `path` imports outside test builds. A file that only
    /// re-exports has them too.
    pub fn fan_out(&self, path: &str) -> u32 {
        let edges = self.imports(path);
        let counted = edges
            .iter()
            .filter(|edge| edge.counts())
            .map(|edge| unit(&edge.target));
        counted.collect::<FxHashSet<_>>().len() as u32
    }

    /// The production files that import `path`.
    pub fn fan_in(&self, path: &str) -> u32 {
        let counts = |(from, edge): &&Importer| edge.counts() && !self.is_test_code(from);
        inward(self, path).iter().filter(counts).count() as u32
    }

    /// Those of production code, largest first.
    pub fn cycles(&self) -> Vec<Cycle> {
        cycles::all(self)
    }

    pub fn problems(&self) -> Vec<Problem> {
        manifests::problems(self)
    }

    /// The file of the module that `from` calls `written`.
    pub fn resolve(&self, from: &str, written: &str) -> Option<Arc<str>> {
        self.modules.get(&[from, written].join("\0"), || {
            let resolver = &self.part_of(from)?.resolver;
            Some(resolver.locate(from, FILE_SCOPE, written, &[])?.file)
        })
    }

    /// Where a name leads, as code in `from` spells it: `check`, `helpers.check`, `super::total`.
    /// In Rust, the inline modules around the code come first.
    pub fn definition(&self, from: &str, written: &str) -> Option<Definition> {
        let follow = || names::definition(self, from, written);
        self.definitions.get(&[from, written].join("\0"), follow)
    }

    /// Whether `path` imports `target`, directly or not.
    pub fn reaches(&self, path: &str, target: &str) -> bool {
        reach::reaches(self, path, target)
    }

    /// The files that are test code in `base` and production code here.
    pub fn promoted_since(&self, base: &Graph, changed: &[Arc<str>]) -> Vec<Arc<str>> {
        test_code::promoted(base, self, changed)
    }

    /// Whether the whole file is test code, and so free of the limits. A yes costs a look at the
    /// imports of every file of its language.
    pub fn is_test_code(&self, path: &str) -> bool {
        self.part_of(path)
            .is_some_and(|part| test_code::holds(self, part, path))
    }

    /// Whether `path` is test code by its name and place, whoever imports it. Cheap.
    pub fn looks_like_test(&self, path: &str) -> bool {
        self.part_of(path)
            .is_some_and(|part| part.resolver.role(path) != Role::Production)
    }

    /// `None` unless the tests in `path` are guarded. Otherwise the conditions that other files put
    /// on them: `cfg` predicates without white space, `macro!` calls and `required-features=name`.
    pub fn collection(&self, path: &str) -> Option<Vec<String>> {
        let known = self.part_of(path)?.resolver.collection(path);
        known.or_else(|| self.test_files().is_guarded_anyway(path).then(Vec::new))
    }

    /// Which files hold tests, and what runs them.
    pub fn test_files(&self) -> TestFiles<'_> {
        TestFiles(self)
    }
}

fn inward<'g>(graph: &'g Graph, path: &str) -> &'g [Importer] {
    let Some(part) = graph.part_of(path) else {
        return &[];
    };
    let importers = part.importers.get_or_init(|| {
        let sources = graph.files.sources(part.family);
        let mut importers = FxHashMap::<_, Vec<_>>::default();
        for (from, edges) in sources
            .iter()
            .zip(spread(sources, |from| graph.imports(from)))
        {
            for edge in edges.iter() {
                importers
                    .entry(edge.target.clone())
                    .or_default()
                    .push((from.clone(), edge.clone()));
            }
        }
        importers
    });
    importers.get(path).map_or(&[], Vec::as_slice)
}
