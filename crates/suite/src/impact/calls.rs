//! What a test calls, followed by name through the files that it imports.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::Op;
use sprag_snapshot::lazy::spread_large;
use sprag_syntax::suite::Term;
use sprag_syntax::{Uses, Word};

use super::ChangeImpact;
use super::definition::{definitions, labels};
use crate::interpret::is_suite_file;
use crate::model::source::Source;
use crate::model::value::spine;

/// What the definitions of some files use.
pub struct Calls {
    files: Vec<Arc<Uses>>,
    /// The places in `files` of those that define each name.
    homes: FxHashMap<Word, Vec<usize>>,
    /// All that loading the files leads to, whatever a test calls.
    on_load: FxHashSet<Word>,
}

/// The names that one test leads to.
pub struct Called<'c> {
    calls: &'c Calls,
    own: FxHashSet<Word>,
}

impl Called<'_> {
    pub fn contains(&self, name: &str) -> bool {
        let name = Word::of(name);
        self.own.contains(&name) || self.calls.on_load.contains(&name)
    }

    /// Whether one of the files defines `name`.
    pub fn has_home(&self, name: &str) -> bool {
        self.calls.homes.contains_key(&Word::of(name))
    }
}

impl Calls {
    pub fn of(impact: &ChangeImpact, paths: &[&Arc<str>]) -> Self {
        let read = |path: &&Arc<str>| {
            let work_out = || Some(uses(&*impact.new_source(path)?));
            impact.change.new.files.uses(path, &work_out)
        };
        let files = Vec::from_iter(spread_large(paths, read).into_iter().flatten());
        let mut homes = FxHashMap::<_, Vec<_>>::default();
        for (at, file) in files.iter().enumerate() {
            for name in file.by_name.keys() {
                homes.entry(*name).or_default().push(at);
            }
        }
        let loaded = files.iter().flat_map(|it| &it.on_load).copied().collect();
        let mut calls = Self {
            files,
            homes,
            on_load: FxHashSet::default(),
        };
        calls.on_load = calls.closure(loaded);
        calls
    }

    /// `None` where the files define none of the names.
    pub fn from<'n>(&self, names: impl Iterator<Item = &'n str>) -> Option<Called<'_>> {
        let names = Vec::from_iter(names.map(Word::of));
        let defines_any = names.iter().any(|name| self.homes.contains_key(name));
        defines_any.then(|| Called {
            calls: self,
            own: self.closure(names),
        })
    }

    /// `pending`, and all that their definitions use in turn, beyond what loading leads to.
    fn closure(&self, mut pending: Vec<Word>) -> FxHashSet<Word> {
        let mut called = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if !self.on_load.contains(&name) && called.insert(name) {
                let homes = self.homes.get(&name).into_iter().flatten();
                pending.extend(homes.flat_map(|&at| &self.files[at].by_name[&name]));
            }
        }
        called
    }
}

/// Whether `call`, which a test in `path` made on the base, starts from the project's own code.
pub fn is_under_test(impact: &ChangeImpact, path: &str, call: &Term) -> bool {
    let Some(symbol) = spine(call).last().filter(|it| it.op == Op::Symbol) else {
        return false;
    };
    let names = std::iter::successors(Some(symbol), |it| it.parts.first());
    let base = impact.change.base;
    let home = match names.last().filter(|it| it.op == Op::Text) {
        Some(module) => base.graph.resolve(path, &module.label),
        // In Go and Rust a test sees the code beside it without an import by name.
        None => base.graph.definition(path, &symbol.label).map(|it| it.file),
    };
    home.is_some_and(|it| !is_suite_file(base, &it))
}

fn uses(source: &Source) -> Uses {
    let mut uses = Uses::default();
    for definition in definitions(source) {
        let names = FxHashSet::from_iter(labels(&definition.code).map(Word::of));
        if definition.is_open {
            uses.on_load.extend(&names);
        }
        let name = Word::of(&definition.name);
        uses.by_name.entry(name).or_default().extend(names);
    }
    uses
}
