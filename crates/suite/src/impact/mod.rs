//! Whether what a test exercises was changed or removed.

mod pins;
pub mod production;
pub mod selection;
pub mod unchanged;

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{DEPENDENCY_FILES, DRIVERS, Op, SNAPSHOT_ENDINGS};
use sprag_syntax::Language;
use sprag_syntax::suite::Term;

use self::production::{Definition, ProductionDiff, definitions, is_called, words};
use crate::Change;
use crate::interpret::{is_suite_file, neighbours, package};
use crate::model::source::{Source, SourceCache, file_name};
use crate::model::{Check, Test};
use sprag_graph::Side;

/// With more files than this in reach, a change to any of them counts, whatever the test calls.
const MAX_FILES_READ: usize = 80;

pub type Names<'t> = FxHashSet<&'t str>;

/// Works out nothing until it is asked, which is only once a check is lost or changed.
pub struct ChangeImpact<'a> {
    change: &'a Change<'a>,
    sources: &'a SourceCache,
    production: OnceLock<ProductionDiff>,
    surroundings: Mutex<FxHashMap<Arc<str>, Arc<Surroundings>>>,
}

/// The production code that one test file reaches.
struct Surroundings {
    files: FxHashSet<Arc<str>>,
    /// By name; `None` where there are too many to read.
    definitions: OnceLock<Option<FxHashMap<Box<str>, Vec<Definition>>>>,
    /// A dependency or a data file that it names has changed.
    has_new_input: OnceLock<bool>,
}

impl<'a> ChangeImpact<'a> {
    pub fn new(change: &'a Change<'a>, sources: &'a SourceCache) -> Self {
        Self {
            change,
            sources,
            production: OnceLock::new(),
            surroundings: Mutex::default(),
        }
    }

    pub fn production(&self) -> &ProductionDiff {
        self.production
            .get_or_init(|| ProductionDiff::of(self.change, self.sources))
    }

    fn surroundings(&self, path: &Arc<str>) -> Arc<Surroundings> {
        let mut known = self
            .surroundings
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner());
        let explore = || {
            let sides = [self.change.base, self.change.new]
                .into_iter()
                .filter(|side| side.files.contains(path));
            let files = sides.flat_map(|side| files_in_reach(side, path)).collect();
            Arc::new(Surroundings {
                files,
                definitions: OnceLock::new(),
                has_new_input: OnceLock::new(),
            })
        };
        known.entry(path.clone()).or_insert_with(explore).clone()
    }

    /// Whether something changed in meaning that code in `path` reaches through these names,
    /// or through any if there are none.
    pub fn is_changed(&self, path: &Arc<str>, names: Option<&Names>) -> bool {
        let changed = &self.production().changed;
        if changed.is_empty() && self.inputs().next().is_none() {
            return false;
        }
        let around = self.surroundings(path);
        let drives = around.files.is_empty()
            || names.is_some_and(|names| DRIVERS.iter().any(|driver| names.contains(driver)));
        let mut near = changed
            .iter()
            .filter(|it| drives || around.files.contains(&it.path))
            .peekable();
        let is_reached = near.peek().is_some() && {
            let called = names
                .filter(|_| !drives)
                .and_then(|names| self.called(&around, names));
            called.is_none_or(|called| near.any(|it| it.is_open || called.contains(&*it.name)))
        };
        is_reached
            || *around
                .has_new_input
                .get_or_init(|| self.has_new_input(path, &around))
    }

    /// `names`, and all that the definitions of those name in turn.
    fn called<'s>(&self, around: &'s Surroundings, names: &Names<'s>) -> Option<Names<'s>> {
        let index = around
            .definitions
            .get_or_init(|| self.index(&around.files))
            .as_ref()?;
        let mut called = Names::default();
        let open = index.values().flatten().filter(|it| it.is_open);
        let mut pending: Vec<_> = names
            .iter()
            .copied()
            .chain(open.flat_map(|it| words(&it.code)))
            .collect();
        while let Some(name) = pending.pop() {
            if called.insert(name) {
                pending.extend(
                    index
                        .get(name)
                        .into_iter()
                        .flatten()
                        .flat_map(|it| words(&it.code)),
                );
            }
        }
        Some(called)
    }

    fn index(&self, files: &FxHashSet<Arc<str>>) -> Option<FxHashMap<Box<str>, Vec<Definition>>> {
        let mut index = (files.len() <= MAX_FILES_READ).then(FxHashMap::<_, Vec<_>>::default)?;
        let read = files
            .iter()
            .filter_map(|path| self.sources.get(self.change.new, path));
        for definition in read.flat_map(|source| definitions(&source)) {
            index
                .entry(definition.name.clone())
                .or_default()
                .push(definition);
        }
        Some(index)
    }

    /// The changed files that are neither source nor snapshot.
    fn inputs(&self) -> impl Iterator<Item = &Arc<str>> {
        let is_snapshot = |path: &str| SNAPSHOT_ENDINGS.iter().any(|ending| path.ends_with(ending));
        self.change
            .paths
            .iter()
            .filter(move |path| Language::of_path(path).is_none() && !is_snapshot(path))
    }

    fn has_new_input(&self, test: &Arc<str>, around: &Surroundings) -> bool {
        let names: Vec<_> = self
            .inputs()
            .flat_map(|path| self.names_for(path))
            .collect();
        let mut texts = around
            .files
            .iter()
            .chain([test])
            .filter(|_| !names.is_empty())
            .filter_map(|path| self.change.new.files.text(path));
        texts.any(|text| names.iter().any(|name| mentions(&text, name)))
    }

    /// What code calls a changed file, or the packages that a manifest has another version of.
    fn names_for(&self, path: &str) -> Vec<String> {
        let name = file_name(path);
        let is_manifest = DEPENDENCY_FILES
            .split_whitespace()
            .any(|known| known == name)
            || name.starts_with("requirements");
        if !is_manifest {
            let is_input = !name.ends_with(".md") && !is_suite_file(self.change.base, path);
            return Vec::from_iter(is_input.then(|| name.to_owned()));
        }
        pins::moved_packages(self.change, path)
    }

    /// Whether the code that `path` reaches derives the class `narrow` from `wide`.
    pub fn derives(&self, path: &Arc<str>, narrow: &str, wide: &str) -> bool {
        let (around, side) = (self.surroundings(path), self.change.new);
        let mut lineage = vec![narrow.to_owned()];
        let mut next = 0;
        while let Some(name) = lineage.get(next).cloned().filter(|name| name != wide) {
            let head = format!("class {name}");
            let homes = around.files.iter().filter(|file| {
                side.files
                    .text(file)
                    .is_some_and(|text| text.contains(&head))
            });
            for source in homes.filter_map(|file| self.sources.get(side, file)) {
                let classes = source.code.walk().filter(|part| part.is(Op::Class, &name));
                let bases: Vec<_> = classes
                    .flat_map(|class| words(class.part(0)))
                    .map(str::to_owned)
                    .filter(|base| !lineage.contains(base))
                    .collect();
                lineage.extend(bases);
            }
            next += 1;
        }
        next < lineage.len()
    }

    /// The file as the change leaves it.
    pub fn new_source(&self, path: &str) -> Option<Arc<Source>> {
        self.sources.get(self.change.new, path)
    }

    /// The definition that went, if `check` is about one or rests on one.
    pub fn removed_subject(&self, test: &Test, check: Option<&Check>) -> Option<String> {
        let production = self.production();
        let (effects, claim) = match check {
            Some(check) => (
                test.actions_before(check),
                vec![&check.claim.subject, &check.claim.expected],
            ),
            None => (test.effects.iter().collect(), Vec::new()),
        };
        let used: Vec<_> = claim
            .into_iter()
            .chain(effects)
            .flat_map(Term::walk)
            .collect();
        let is_used = |it: &&Definition| is_among(it, &used, production);
        let mut gone = production.removed.iter().filter(is_used);
        let definition = gone.find(|it| {
            self.surroundings(&test.place.source.path)
                .files
                .contains(&it.path)
        });
        let mut options = used
            .iter()
            .filter(|part| part.op == Op::Pair)
            .map(|pair| &pair.part(0).label);
        let name = definition
            .map(|it| &it.name)
            .or_else(|| options.find(|name| production.lost_option(name)));
        name.map(|name| name.to_string())
    }
}

/// Whether one of the `used` terms names `definition`.
fn is_among(definition: &Definition, used: &[&Term], production: &ProductionDiff) -> bool {
    let (owner, name) = (&*definition.owner, &*definition.name);
    let mut symbols = used.iter().filter(|part| part.op == Op::Symbol);
    if owner.is_empty() {
        return symbols.any(|symbol| is_called(definition, &symbol.label));
    }
    let is_unambiguous = || !production.still_defines(name) && production.still_defines(owner);
    used.iter()
        .any(|part| *part.label == *name && is_member_of(part, owner))
        && (symbols.any(|symbol| *symbol.label == *owner) || is_unambiguous())
}

fn is_member_of(part: &Term, owner: &str) -> bool {
    let holder = if part.op == Op::Symbol {
        &part.part(0).label
    } else {
        owner
    };
    part.op == Op::Member || part.op == Op::Symbol && holder == owner
}

fn files_in_reach(side: &Side, path: &Arc<str>) -> Vec<Arc<str>> {
    let mut starts = neighbours(side, path);
    if path.ends_with(".go") {
        starts.extend(package(side, path));
    }
    starts.push(path.clone());
    let reached: Vec<_> = starts
        .iter()
        .flat_map(|start| side.graph.reach(start))
        .collect();
    let files: FxHashSet<_> = reached.into_iter().chain(starts).collect();
    files
        .into_iter()
        .filter(|file| !is_suite_file(side, file))
        .collect()
}

/// Whether `name` stands in `text` as a whole word.
fn mentions(text: &str, name: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut places = text.match_indices(name).map(|(at, _)| at);
    places.any(|at| !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word))
}

/// All the names that a test uses.
pub fn names_in(test: &Test) -> Names<'_> {
    let sides = test
        .checks
        .iter()
        .flat_map(|check| [&check.claim.subject, &check.claim.expected]);
    let parts = test
        .effects
        .iter()
        .chain(&*test.context)
        .chain(sides)
        .flat_map(Term::walk);
    parts
        .filter(|part| matches!(part.op, Op::Symbol | Op::Member | Op::Map))
        .map(|part| &*part.label)
        .collect()
}
