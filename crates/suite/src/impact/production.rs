//! What a change did to the code under test: which names went, came or changed in meaning.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::Op;
use sprag_syntax::suite::{Term, mix};

use crate::Change;
use crate::interpret::{is_suite_file, is_test_item};
use crate::model::source::{Source, SourceCache, stem};
use sprag_graph::Side;

/// Two definitions that share this much of their code are one, renamed.
const MIN_LIKENESS: f64 = 0.7;

#[derive(Clone)]
pub struct Definition {
    pub path: Arc<str>,
    /// The type that it is a member of, or "".
    pub owner: Box<str>,
    /// Empty for a statement.
    pub name: Box<str>,
    pub code: Term,
    /// Loading its file runs it or registers it, though nothing names it.
    pub is_open: bool,
}

impl Definition {
    fn key(&self) -> (&str, &str, &str) {
        (&self.path, &self.owner, &self.name)
    }

    fn is_import(&self) -> bool {
        self.code.op == Op::Import
    }

    /// The same for definitions that differ only in the names of their variables.
    fn content_hash(&self) -> u64 {
        let mut locals = FxHashMap::default();
        let binders = self
            .code
            .walk()
            .filter(|part| matches!(part.op, Op::Let | Op::For | Op::Function));
        for name in binders
            .flat_map(|binder| binder.part(0).walk())
            .filter(|name| name.op == Op::Name)
        {
            let next = locals.len() as u64;
            locals.entry(name.hash).or_insert(next);
        }
        fn hash(code: &Term, locals: &FxHashMap<u64, u64>) -> u64 {
            let own = || {
                if code.parts.is_empty() {
                    code.hash
                } else {
                    Term::leaf(code.op, &code.label).hash
                }
            };
            let own = locals.get(&code.hash).copied().unwrap_or_else(own);
            let parts = code.parts.iter().filter(|part| !is_documentation(part));
            parts.map(|part| hash(part, locals)).fold(own, mix)
        }
        hash(&self.code, &locals)
    }

    /// Whether `gained` is this under another name or in another place.
    fn became(&self, gained: &Self) -> bool {
        let is_field = |it: &Self| {
            !it.owner.is_empty() && matches!(it.code.op, Op::Member | Op::Pair | Op::Let)
        };
        gained.name == self.name && self.owner.is_empty()
            || gained.owner == self.owner && is_field(self) && is_field(gained)
            || self.resembles(gained)
    }

    fn resembles(&self, other: &Self) -> bool {
        if self.code.op != other.code.op {
            return false;
        }
        let features = |definition: &Self| -> FxHashSet<u64> {
            let parts = definition.code.walk().skip(1);
            parts
                .filter(|part| !part.label.is_empty())
                .map(|part| Term::leaf(part.op, &part.label).hash)
                .collect()
        };
        let (own, others) = (features(self), features(other));
        let shared = own.intersection(&others).count();
        shared > 1 && shared as f64 >= MIN_LIKENESS * own.len().max(others.len()) as f64
    }
}

fn is_documentation(code: &Term) -> bool {
    code.op == Op::Example || code.op == Op::Statement && !code.part(0).exists()
}

/// The definitions of a file, members included, without its tests.
pub fn definitions(source: &Source) -> Vec<Definition> {
    let mut found = Vec::new();
    gather(source, &source.code, "", &source.code, &mut found);
    found
}

/// `whole` is `code` with its marks.
fn gather(source: &Source, code: &Term, owner: &str, whole: &Term, found: &mut Vec<Definition>) {
    if is_test_item(source.language, code) || is_documentation(code) {
        return;
    }
    if let Some(exports) = exports(code) {
        return gather(source, &exports, owner, &exports, found);
    }
    found.extend(
        names(code, whole)
            .into_iter()
            .map(|(name, code)| Definition {
                path: source.path.clone(),
                owner: owner.into(),
                name: name.into(),
                code: code.clone(),
                is_open: is_open(name, whole),
            }),
    );
    found.extend(attributes(source, code, owner));
    let parts = code.parts.iter();
    match code.op {
        Op::Marked => gather(source, code.part(1), owner, code, found),
        Op::Class => parts
            .skip(1)
            .step_by(2)
            .for_each(|members| gather(source, members, &code.label, members, found)),
        _ if is_container(code) => parts.for_each(|part| gather(source, part, owner, part, found)),
        _ => {}
    }
}

/// What a CommonJS statement exports, as plain definitions.
fn exports(statement: &Term) -> Option<Term> {
    let assignment = Some(statement.part(0)).filter(|it| it.op == Op::Assign)?;
    let (target, value) = (assignment.part(0), assignment.part(1));
    let is_exports = |it: &Term| &*it.label == "exports";
    let named = |name| Term::plain(Op::Let, vec![Term::leaf(Op::Name, name), value.clone()]);
    match (is_exports(target), value.op) {
        _ if statement.op != Op::Statement => None,
        (true, Op::Map) => Some(Term::plain(Op::Sequence, value.parts.clone())),
        (true, _) => Some(named("default")),
        (false, _) => is_exports(target.part(0)).then(|| named(&target.label)),
    }
}

/// The fields that a method sets on its object.
fn attributes(source: &Source, method: &Term, owner: &str) -> Vec<Definition> {
    let is_method = method.op == Op::Function && !owner.is_empty();
    let assignments = method
        .walk()
        .take_while(|_| is_method)
        .filter(|part| matches!(part.op, Op::Let | Op::Assign));
    let targets = assignments.map(|assignment| assignment.part(0));
    let own =
        targets.filter(|target| target.op == Op::Member && target.part(0).is(Op::Name, "self"));
    own.map(|target| Definition {
        path: source.path.clone(),
        owner: owner.into(),
        name: target.label.clone(),
        code: target.clone(),
        is_open: false,
    })
    .collect()
}

fn is_open(name: &str, whole: &Term) -> bool {
    let is_registered =
        whole.op == Op::Marked && whole.part(0).walk().any(|mark| mark.op == Op::Member);
    matches!(name, "" | "default" | "init") || is_registered
}

fn is_container(code: &Term) -> bool {
    let wraps_items = code.op == Op::Call && code.part(1).op == Op::Block;
    let holds_binding =
        code.op == Op::Statement && (code.part(0).op == Op::Let || is_container(code.part(0)));
    matches!(code.op, Op::Sequence | Op::Block | Op::Module | Op::Other)
        || wraps_items
        || holds_binding
}

fn names<'t>(code: &'t Term, whole: &'t Term) -> Vec<(&'t str, &'t Term)> {
    let value = if code.part(1).op == Op::Import {
        code.part(1)
    } else {
        whole
    };
    match code.op {
        Op::Function | Op::Class | Op::Name => vec![(&code.label, whole)],
        Op::Pair => vec![(&code.part(0).label, whole)],
        Op::Let => code
            .part(0)
            .walk()
            .filter(|name| name.op == Op::Name)
            .map(|name| (&*name.label, value))
            .collect(),
        Op::Marked | Op::Nothing => Vec::new(),
        _ if is_container(code) => Vec::new(),
        _ => vec![("", whole)],
    }
}

/// The labels of `code` and of all in it.
pub fn words(code: &Term) -> impl Iterator<Item = &str> {
    code.walk()
        .map(|part| &*part.label)
        .filter(|label| !label.is_empty())
}

/// The changed production files of one side.
struct Version {
    definitions: Vec<Definition>,
    words: FxHashSet<Box<str>>,
    /// The names of parameters.
    options: FxHashSet<Box<str>>,
}

impl Version {
    fn of(side: &Side, sources: &SourceCache, paths: &[Arc<str>]) -> Self {
        let paths = paths
            .par_iter()
            .filter(|path| side.files.contains(path) && !is_suite_file(side, path));
        let definitions: Vec<_> = paths
            .filter_map(|path| sources.get(side, path))
            .flat_map_iter(|source| definitions(&source))
            .collect();
        let code = || {
            definitions
                .iter()
                .flat_map(|definition| definition.code.walk())
        };
        let parameters = code()
            .filter(|part| part.op == Op::Function)
            .flat_map(|function| words(function.part(0)));
        Self {
            words: code()
                .filter(|part| part.op != Op::Example)
                .map(|part| part.label.clone())
                .chain(definitions.iter().map(|definition| definition.name.clone()))
                .collect(),
            options: parameters.map(Box::from).collect(),
            definitions,
        }
    }

    /// Its definitions that `other` lacks in the same place.
    fn only_here(&self, other: &Self) -> Vec<Definition> {
        let others: FxHashSet<_> = other.definitions.iter().map(Definition::key).collect();
        let is_missing = |definition: &&Definition| {
            !others.contains(&definition.key()) && !definition.is_import()
        };
        self.definitions
            .iter()
            .filter(is_missing)
            .cloned()
            .collect()
    }

    fn named<'v>(&'v self, name: &'v str) -> impl Iterator<Item = &'v Definition> {
        self.definitions
            .iter()
            .filter(move |definition| *definition.name == *name && !definition.is_import())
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
    /// The numbers that changed definitions lost, and those that they gained.
    moved_numbers: [Vec<f64>; 2],
    /// Those of either side that the other has not in the same meaning.
    pub changed: Vec<Definition>,
}

impl ProductionDiff {
    pub fn of(change: &Change, sources: &SourceCache) -> Self {
        let paths = change.sources();
        let (base, new) = (
            Version::of(change.base, sources, &paths),
            Version::of(change.new, sources, &paths),
        );
        let (mut lost, mut gained) = (base.only_here(&new), new.only_here(&base));
        let names = |definitions: &[Definition]| {
            definitions
                .iter()
                .map(|it| (it.owner.clone(), it.name.clone()))
                .collect::<FxHashSet<_>>()
        };
        let (lost_names, gained_names) = (names(&lost), names(&gained));
        lost.retain(|it| !gained_names.contains(&(it.owner.clone(), it.name.clone())));
        gained.retain(|it| !lost_names.contains(&(it.owner.clone(), it.name.clone())));
        let dropped = lost.iter().map(|it| it.name.clone()).collect();
        lost.retain(|it| !it.name.is_empty() && !gained.iter().any(|other| it.became(other)));
        let (before, after) = (unlike(&base, &new), unlike(&new, &base));
        Self {
            dropped,
            added: gained.into_iter().map(|it| it.name).collect(),
            removed: lost,
            moved_numbers: [
                numbers_only_in(&before, &after),
                numbers_only_in(&after, &before),
            ],
            changed: [before, after].concat(),
            base,
            new,
        }
    }

    /// The changed code spoke of `word`, and now does not or no longer defines it.
    pub fn lost(&self, word: &str) -> bool {
        self.dropped.contains(word)
            || self.base.words.contains(word) && !self.new.words.contains(word)
    }

    pub fn gained(&self, word: &str) -> bool {
        self.added.contains(word)
            || self.new.words.contains(word) && !self.base.words.contains(word)
    }

    /// The old name may stay behind as an alias.
    pub fn renamed(&self, old: &str, new: &str) -> bool {
        let forwards = |definition: &Definition| words(&definition.code).any(|word| word == new);
        self.gained(new) && (self.lost(old) || self.new.named(old).any(forwards))
    }

    /// Whether an input at or beside a limit of the code has moved with that limit.
    pub fn moved_limit(&self, old: f64, new: f64) -> bool {
        let [lost, gained] = &self.moved_numbers;
        let mut limits = lost.iter().filter(|limit| (old - *limit).abs() <= 1.0);
        limits.any(|limit| gained.contains(&(new - old + limit)))
    }

    pub fn lost_option(&self, name: &str) -> bool {
        self.base.options.contains(name) && !self.new.words.contains(name)
    }

    /// The parameters of a function of this name changed, or whether it is async.
    pub fn has_new_signature(&self, name: &str) -> bool {
        let heads = |version: &Version| -> Vec<_> {
            let functions = version
                .named(name)
                .flat_map(|definition| definition.code.walk())
                .filter(|part| part.op == Op::Function);
            functions
                .map(|function| (function.part(0).hash, function.part(2).hash))
                .collect()
        };
        heads(&self.base) != heads(&self.new)
    }

    pub fn still_defines(&self, name: &str) -> bool {
        self.new.named(name).next().is_some()
    }
}

fn numbers_only_in(definitions: &[Definition], others: &[Definition]) -> Vec<f64> {
    let numbers = |definitions: &[Definition]| -> Vec<_> {
        let members = definitions.iter().filter(|it| it.code.op != Op::Class);
        members
            .flat_map(|it| it.code.walk())
            .filter(|part| part.op == Op::Number)
            .cloned()
            .collect()
    };
    let others: FxHashSet<_> = numbers(others).iter().map(|number| number.hash).collect();
    let own = numbers(definitions)
        .into_iter()
        .filter(|number| !others.contains(&number.hash));
    own.filter_map(|number| number.number()).collect()
}

/// A move to another file changes no meaning, nor does an import by itself.
fn unlike(version: &Version, other: &Version) -> Vec<Definition> {
    let identity = |it: &Definition| (it.name.clone(), it.content_hash());
    let others: FxHashSet<_> = other.definitions.iter().map(identity).collect();
    let is_unlike = |it: &&Definition| !others.contains(&identity(it));
    version
        .definitions
        .iter()
        .filter(is_unlike)
        .cloned()
        .collect()
}

/// A default export goes by the name of its file or its folder.
pub fn is_called(definition: &Definition, name: &str) -> bool {
    *definition.name == *name || &*definition.name == "default" && stem(&definition.path) == name
}
