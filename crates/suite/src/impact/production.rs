//! What a change did to the code under test: which names went, came or changed in meaning.

mod cases;
mod signatures;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::Op;
use sprag_graph::Side;
use sprag_syntax::suite::{Label, Term};

pub use self::signatures::Signatures;
use super::definition::{Definition, Unmatched, definitions, labels};
use super::words::{self, Word, Words};
use crate::Change;
use crate::interpret::is_suite_file;
use crate::model::source::SourceCache;

/// The changed production files of one side.
struct Version {
    definitions: Vec<Definition>,
    /// The places in `definitions` of each name, without imports.
    by_name: FxHashMap<Box<str>, Vec<usize>>,
    labels: FxHashSet<Label>,
    /// The places in `definitions` of those that take each parameter.
    options: FxHashMap<Label, Vec<usize>>,
}

impl Version {
    fn of(side: &Side, sources: &SourceCache, paths: &[Arc<str>]) -> Self {
        let paths = paths
            .par_iter()
            .filter(|path| side.files.contains(path) && !is_suite_file(side, path));
        let read = paths.filter_map(|path| sources.get(side, path));
        let definitions: Vec<_> = read.flat_map_iter(|source| definitions(&source)).collect();
        let mut used = FxHashSet::from_iter(definitions.iter().map(|it| &*it.name));
        let mut options = FxHashMap::<_, Vec<_>>::default();
        for (at, definition) in definitions.iter().enumerate() {
            for part in definition.code.walk().filter(|it| it.op != Op::Example) {
                used.insert(&part.label);
                let parameters = part.as_function().map(|it| it.parameter_list());
                for name in parameters.into_iter().flat_map(labels) {
                    options.entry(name.into()).or_default().push(at);
                }
            }
        }
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (at, it) in definitions
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.is_import())
        {
            by_name.entry(it.name.clone()).or_default().push(at);
        }
        Self {
            labels: used.into_iter().map(Label::from).collect(),
            options,
            by_name,
            definitions,
        }
    }

    /// Its definitions that `other` lacks in the same place.
    fn only_here(&self, other: &Self) -> Vec<Definition> {
        let others: FxHashSet<_> = other.definitions.iter().map(Definition::key).collect();
        let is_missing = |it: &&Definition| !others.contains(&it.key()) && !it.is_import();
        self.definitions
            .iter()
            .filter(is_missing)
            .cloned()
            .collect()
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Definition> + use<'_> {
        let places = self.by_name.get(name).into_iter().flatten();
        places.map(|&at| &self.definitions[at])
    }
}

pub struct ProductionDiff {
    base: Version,
    new: Version,
    /// Defined no longer, under any name.
    pub removed: Vec<Definition>,
    /// Names that lost their definition, and names that gained one.
    dropped: FxHashSet<Box<str>>,
    added: FxHashSet<Box<str>>,
    /// The old and the new names of renamed definitions.
    pub renames: FxHashSet<Box<str>>,
    /// The numbers that changed definitions lost, and those that they gained.
    moved_numbers: [Vec<f64>; 2],
    /// Those of the base, then those of the new side, that the other has not with the same meaning.
    pub changed: Vec<Definition>,
    changed_in_base: usize,
    pub filled_stubs: Vec<Definition>,
    remaining_words: OnceLock<Words>,
    cases: OnceLock<FxHashSet<Box<str>>>,
}

impl ProductionDiff {
    pub fn of(change: &Change, sources: &SourceCache) -> Self {
        let paths = change.sources();
        let (base, new) = rayon::join(
            || Version::of(change.base, sources, &paths),
            || Version::of(change.new, sources, &paths),
        );
        let (mut lost, mut gained) = (base.only_here(&new), new.only_here(&base));
        let name = |it: &Definition| (it.owner.clone(), it.name.clone());
        let [lost_names, gained_names] =
            [&lost, &gained].map(|it| FxHashSet::from_iter(it.iter().map(name)));
        lost.retain(|it| !gained_names.contains(&name(it)));
        gained.retain(|it| !lost_names.contains(&name(it)));
        let dropped = lost.iter().map(|it| it.name.clone()).collect();
        let mut renames = FxHashSet::default();
        let candidates = Vec::from_iter(gained.iter().map(Unmatched::of));
        lost.retain(|it| {
            let old = Unmatched::of(it);
            let successor = candidates.iter().find(|new| old.became(new));
            if let Some(new) = successor {
                renames.extend([it.name.clone(), new.definition.name.clone()]);
            }
            !it.name.is_empty() && successor.is_none()
        });
        let (before, after) = (unlike(&base, &new), unlike(&new, &base));
        let is_filled = |stub: &&Definition| {
            stub.is_stub()
                && new
                    .named(&stub.name)
                    .any(|it| it.key() == stub.key() && !it.is_stub())
        };
        Self {
            dropped,
            renames,
            added: gained.iter().map(|it| it.name.clone()).collect(),
            removed: lost,
            moved_numbers: [
                numbers_only_in(&before, &after),
                numbers_only_in(&after, &before),
            ],
            filled_stubs: before.iter().filter(is_filled).cloned().collect(),
            changed_in_base: before.len(),
            changed: [before, after].concat(),
            remaining_words: OnceLock::new(),
            cases: OnceLock::new(),
            base,
            new,
        }
    }

    /// Each changed definition of the base, with what it is now.
    pub fn edits(&self) -> impl Iterator<Item = (&Definition, Option<&Definition>)> {
        let (before, after) = self.changed.split_at(self.changed_in_base);
        let after: FxHashMap<_, _> = after.iter().map(|it| (it.key(), it)).collect();
        before
            .iter()
            .map(move |it| (it, after.get(&it.key()).copied()))
    }

    /// The changed definitions by their place, before and after.
    pub fn versions(&self) -> Vec<[Vec<&Definition>; 2]> {
        let mut versions = FxHashMap::<_, [Vec<&Definition>; 2]>::default();
        for (at, it) in self.changed.iter().enumerate() {
            let side = usize::from(at >= self.changed_in_base);
            versions.entry(it.key()).or_default()[side].push(it);
        }
        versions.into_values().collect()
    }

    /// Whether the changed files have this word anywhere, as the change leaves them.
    pub fn still_has(&self, word: &Word) -> bool {
        let code = || self.new.definitions.iter().map(|it| &it.code);
        self.remaining_words
            .get_or_init(|| words::in_terms(code()))
            .contains(word)
    }

    /// Whether the changed files, as the change leaves them, compare something with this value.
    pub fn compares_with(&self, value: &Term) -> bool {
        let all = || {
            self.new
                .definitions
                .iter()
                .flat_map(|it| cases::of(&it.code))
        };
        matches!(value.op, Op::Text | Op::Number)
            && self
                .cases
                .get_or_init(|| all().map(Box::from).collect())
                .contains(&*value.label)
    }

    /// Every name and text in the changed files, as the change leaves them.
    pub fn remaining_labels(&self) -> impl Iterator<Item = &str> {
        self.new.labels.iter().map(|it| &**it)
    }

    /// The changed code spoke of `label`, and now does not or no longer defines it.
    pub fn lost(&self, label: &str) -> bool {
        self.dropped.contains(label)
            || self.base.labels.contains(label) && !self.new.labels.contains(label)
    }

    pub fn gained(&self, label: &str) -> bool {
        self.added.contains(label)
            || self.new.labels.contains(label) && !self.base.labels.contains(label)
    }

    /// The old name may stay behind as an alias.
    pub fn renamed(&self, old: &str, new: &str) -> bool {
        let forwards = |it: &Definition| labels(&it.code).any(|label| label == new);
        // Each member of a renamed type both went and came.
        let are_siblings = self.added.contains(old) && self.dropped.contains(new);
        !are_siblings && self.gained(new) && (self.lost(old) || self.new.named(old).any(forwards))
    }

    /// Whether an input at or beside a limit of the code has moved with that limit.
    pub fn moved_limit(&self, old: f64, new: f64) -> bool {
        let [lost, gained] = &self.moved_numbers;
        let mut limits = lost.iter().filter(|limit| (old - *limit).abs() <= 1.0);
        limits.any(|limit| gained.contains(&(new - old + limit)))
    }

    pub fn signatures(&self) -> Signatures<'_> {
        Signatures {
            base: &self.base,
            new: &self.new,
        }
    }

    /// The changed files that define `name`, as the change leaves them.
    pub fn homes_of(&self, name: &str) -> impl Iterator<Item = &Arc<str>> + use<'_> {
        self.new.named(name).map(|it| &it.path)
    }

    pub fn still_defines(&self, name: &str) -> bool {
        self.new.by_name.contains_key(name)
    }
}

fn numbers_only_in(definitions: &[Definition], others: &[Definition]) -> Vec<f64> {
    let numbers = |definitions: &[Definition]| -> Vec<_> {
        let members = definitions.iter().filter(|it| it.code.op != Op::Class);
        members
            .flat_map(|it| it.code.walk())
            .filter_map(Term::number)
            .collect()
    };
    let others: FxHashSet<_> = numbers(others).into_iter().map(f64::to_bits).collect();
    let mut own = numbers(definitions);
    own.retain(|number| !others.contains(&number.to_bits()));
    own
}

/// A move to another file changes no meaning, nor does an import by itself.
fn unlike(version: &Version, other: &Version) -> Vec<Definition> {
    let untouched: FxHashSet<_> = other
        .definitions
        .iter()
        .map(|it| (&it.name, it.code.hash))
        .collect();
    let touched = version
        .definitions
        .iter()
        .filter(|it| !untouched.contains(&(&it.name, it.code.hash)));
    let names: FxHashSet<_> = touched.clone().map(|it| &*it.name).collect();
    let namesakes = names.into_iter().flat_map(|name| other.named(name));
    let others: FxHashSet<_> = namesakes.map(|it| (&it.name, it.content_hash())).collect();
    let is_unlike = |it: &&Definition| !others.contains(&(&it.name, it.content_hash()));
    touched.filter(is_unlike).cloned().collect()
}
