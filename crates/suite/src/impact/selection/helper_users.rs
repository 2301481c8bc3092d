//! Which of the files that can see a helper use what changed in it.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{Op, TestVocabulary};
use sprag_graph::Side;
use sprag_snapshot::lazy::{closure, spread};
use sprag_syntax::suite::view::{Class, View};
use sprag_syntax::suite::{Label, Term};
use sprag_syntax::{Language, Word};

use super::has_tests;
use super::package_users::imported_name;
use crate::Change;
use crate::impact::definition::labels;
use crate::interpret::{is_suite_file, is_test_item, items, may_assert, neighbours};

type Names = FxHashSet<Label>;

/// Those of `users` that name a changed item of `path`, or one that uses it in turn. `None` where
/// the edit can take effect unasked.
pub fn naming_the_edit(
    change: &Change,
    path: &str,
    [before, after]: [&Term; 2],
    users: &[Arc<str>],
) -> Option<Vec<Arc<str>>> {
    let (base, language) = (change.base, Language::of_path(path)?);
    if loaded_helpers(base, path) != loaded_helpers(change.new, path) {
        return None;
    }
    let [old, new] = [before, after].map(items);
    let hashes = |items: &[&Term]| FxHashSet::from_iter(items.iter().map(|it| it.hash));
    let changed = &hashes(&old) ^ &hashes(&new);
    let mut names = Names::default();
    // In Go an import is its file's own, and a new one hides nothing.
    let added = new
        .iter()
        .filter(|it| language != Language::Go || imported_name(it).is_none());
    for item in old
        .iter()
        .chain(added)
        .filter(|it| changed.contains(&it.hash))
    {
        names.extend(followed(language, item)?);
    }
    let mut helpers = vec![before.clone(), after.clone()];
    let homes = fixture_homes(base, path).into_iter();
    let homes = homes.filter_map(|it| change.source_cache.get(base, &it));
    helpers.extend(homes.map(|it| it.code.clone()));
    let (mut found, mut rest) = (Vec::new(), users.to_vec());
    loop {
        follow(language, &helpers, &mut names)?;
        let mut holds = spread(&rest, |user| names_any(base, user, &names)).into_iter();
        let more = Vec::from_iter(rest.extract_if(.., |_| holds.next() == Some(true)));
        if more.is_empty() {
            return Some(found);
        }
        let passing_on = more.iter().filter(|it| !has_tests(base, it));
        let sources = passing_on
            .flat_map(|it| [base, change.new].map(|side| change.source_cache.get(side, it)));
        helpers.extend(sources.flatten().map(|it| it.code.clone()));
        found.extend(more);
    }
}

/// Loading one may mock something.
pub fn loaded_helpers(side: &Side, path: &str) -> Vec<Arc<str>> {
    let imports = side.graph.imports(path);
    let targets = imports.iter().map(|it| it.target.clone());
    targets.filter(|it| is_suite_file(side, it)).collect()
}

/// The other files whose fixtures a test in `path` can take. Those take theirs by name, so `path`
/// can replace one that it never asks for.
pub fn fixture_homes(side: &Side, path: &str) -> Vec<Arc<str>> {
    if Language::of_path(path) != Some(Language::Python) {
        return Vec::new();
    }
    let start = [neighbours(side, path), loaded_helpers(side, path)].concat();
    let mut homes = Vec::from_iter(closure(start, |it| loaded_helpers(side, it)));
    homes.retain(|it| **it != *path);
    homes
}

fn names_any(side: &Side, path: &str, names: &Names) -> bool {
    let words = side.files.words(path).unwrap_or_default();
    names.iter().any(|name| words.holds_all(Word::all_in(name)))
}

/// Adds the names of the items in `helpers` that lead to one of `names`.
fn follow(language: Language, helpers: &[Term], names: &mut Names) -> Option<()> {
    let mut rest = Vec::from_iter(helpers.iter().flat_map(items));
    loop {
        let uses_any = |item: &mut &Term| labels(item).any(|it| names.contains(it));
        let users = Vec::from_iter(rest.extract_if(.., uses_any));
        if users.is_empty() {
            return Some(());
        }
        for item in users {
            names.extend(followed(language, item)?);
        }
    }
}

/// The names by which the reading of a test reaches `item`. It enters a Go method only if that asserts.
fn followed(language: Language, item: &Term) -> Option<Vec<Label>> {
    let is_method = |it: Class| language == Language::Go && it.extended_type().exists();
    if item.unmarked().as_class().is_some_and(is_method) && !may_assert(item) {
        return Some(Vec::new());
    }
    offered(language, item)
}

/// The names by which other code reaches `item`. `None` if it needs none to take effect.
pub fn offered(language: Language, item: &Term) -> Option<Vec<Label>> {
    if TestVocabulary::of(language).traits.has_inline_tests && is_test_item(language, item) {
        return Some(Vec::new());
    }
    let code = item.unmarked().without_statement();
    let names = match code.view() {
        View::Function(_) => vec![code],
        View::Class(class) => {
            Vec::from_iter(class.body().parts.iter().map(Term::unmarked).chain([code]))
        }
        View::Let(it) if !runs_code(it.value()) => {
            Vec::from_iter(it.pattern().walk().filter(|it| it.op == Op::Name))
        }
        _ => return None,
    };
    let names = Vec::from_iter(
        names
            .into_iter()
            .map(|it| it.label.clone())
            .filter(|it| !it.is_empty()),
    );
    (!is_automatic(item, &names)).then_some(names)
}

/// Whether a runner or a build takes `item` by itself, or under another name.
fn is_automatic(item: &Term, names: &[Label]) -> bool {
    let is_reserved = |name: &str| {
        name == "default" || name.starts_with("pytest") || name.starts_with("collect_")
    };
    let mut options = item.marks().iter().flat_map(labels);
    options.any(|it| matches!(it, "autouse" | "name" | "cfg"))
        || names.iter().any(|it| is_reserved(it))
}

fn runs_code(value: &Term) -> bool {
    value.op == Op::Call || value.op != Op::Function && value.parts.iter().any(runs_code)
}
