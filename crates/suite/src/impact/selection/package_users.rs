//! Which test files use what another one changed, where that takes no import: the declarations of
//! a Go package, and the macros of a Rust crate.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_grammars::testing::{ApiRole, Op, TestVocabulary};
use sprag_graph::Side;
use sprag_syntax::Language;
use sprag_syntax::suite::view::View;
use sprag_syntax::suite::{DeclarationKind, Term};

use crate::interpret::may_assert;
use crate::model::package::Declared;
use crate::model::source::{SourceCache, crate_folder};

/// The files of `base` that reach, by name, what differs between the two versions of `path`.
pub fn package_users(
    base: &Side,
    sources: &SourceCache,
    path: &str,
    [before, after]: [&Term; 2],
) -> Vec<Arc<str>> {
    let mut pending = changed_names(before, after);
    if pending.is_empty() {
        return Vec::new();
    }
    let package = sources.package(base, path);
    let (mut users, mut followed) = (BTreeSet::new(), FxHashSet::default());
    while let Some(name) = pending.pop() {
        if !followed.insert(name) {
            continue;
        }
        if is_run_unasked(name) {
            users.extend(package.all().map(Declared::path));
        }
        for user in package.naming(base, name) {
            users.insert(user.path());
            pending.extend(offered(user));
        }
    }
    users.into_iter().cloned().collect()
}

/// The test files of the crate that call a macro which `path` has changed or lost.
pub fn macro_users(base: &Side, path: &str, [before, after]: [&Term; 2]) -> Vec<Arc<str>> {
    let kept = FxHashSet::from_iter(items(after).into_iter().map(|it| it.hash));
    let is_changed_macro =
        |it: &&Term| it.op == Op::Function && it.label.ends_with('!') && !kept.contains(&it.hash);
    let changed = Vec::from_iter(items(before).into_iter().filter(is_changed_macro));
    if changed.is_empty() {
        return Vec::new();
    }
    let calls_one = |text: String| changed.iter().any(|it| text.contains(&*it.label));
    let files = base.files.under(crate_folder(base, path)).iter();
    let tests = files.filter(|it| it.ends_with(".rs") && base.graph.looks_like_test(it));
    tests
        .filter(|it| base.files.text(it).is_some_and(calls_one))
        .cloned()
        .collect()
}

/// Such as `TestMain`.
fn is_run_unasked(name: &str) -> bool {
    TestVocabulary::of(Language::Go)
        .hook_names()
        .any(|hook| hook == name)
}

fn is_test(name: &str) -> bool {
    let traits = &TestVocabulary::of(Language::Go).traits;
    traits.has_test_prefix(name) && !is_run_unasked(name)
}

/// The names by which other code reaches a declaration. A method is followed only if it asserts.
fn offered<'p>(declared: Declared<'p>) -> impl Iterator<Item = &'p str> {
    let declaration = declared.declaration();
    let is_followed = declaration.kind != DeclarationKind::Method || may_assert(declared.code());
    let names = if is_followed {
        &declaration.names[..]
    } else {
        &[]
    };
    // Only the body of `TestMain` is read, and none of what it calls.
    let is_main = |name| TestVocabulary::of(Language::Go).global(name) == Some(ApiRole::Main);
    names
        .iter()
        .map(|name| &**name)
        .filter(move |name| !is_test(name) && !is_main(*name))
}

/// The names, other than those of tests, that one version declares otherwise than the other.
fn changed_names<'t>(before: &'t Term, after: &'t Term) -> Vec<&'t str> {
    let [old, new] = [before, after].map(items);
    let hashes = |items: &[&Term]| FxHashSet::from_iter(items.iter().map(|it| it.hash));
    let (old_hashes, new_hashes) = (hashes(&old), hashes(&new));
    let lost = old.iter().filter(|it| !new_hashes.contains(&it.hash));
    let lost_imports = Vec::from_iter(lost.filter_map(|it| imported_name(it)));
    let is_changed = |item: &Term| {
        old_hashes.contains(&item.hash) != new_hashes.contains(&item.hash)
            || lost_imports.iter().any(|name| item.contains(name))
    };
    let changed = old.iter().chain(&new).filter(|it| is_changed(it));
    let names = changed.flat_map(|it| declared_names(it));
    names.filter(|name| !is_test(name)).collect()
}

/// The declarations of a file, with each group taken apart.
fn items(code: &Term) -> Vec<&Term> {
    match code.unmarked().op {
        Op::Sequence => code.unmarked().parts.iter().flat_map(items).collect(),
        _ => vec![code.unmarked()],
    }
}

pub fn imported_name(item: &Term) -> Option<&Term> {
    let binding = item.as_let()?;
    binding.value().as_import().map(|_| binding.pattern())
}

fn declared_names(item: &Term) -> Vec<&str> {
    match item.view() {
        View::Function(function) => vec![function.name()],
        View::Class(methods) if may_assert(item) => {
            methods.body().parts.iter().map(|it| &*it.label).collect()
        }
        View::Let(binding) if imported_name(item).is_none() => {
            let names = binding.pattern().walk().filter(|it| it.op == Op::Name);
            names.map(|name| &*name.label).collect()
        }
        _ => Vec::new(),
    }
}
