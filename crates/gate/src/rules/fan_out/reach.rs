//! How much of the repository a file depends on, however that code is cut into files and
//! whichever modules hand its names on.

use std::collections::BTreeSet;
use std::sync::Arc;

use sprag_graph::{Origin, passed_on, unit};
use sprag_syntax::links::Binding;

use crate::{Change, Side};

pub(super) struct Reach {
    pub before: u32,
    pub after: u32,
}

/// The files that `path` imports, with those whose names it takes through them. A file that
/// gives it nothing of its own is left out.
fn sources(side: &Side, path: &str) -> BTreeSet<Arc<str>> {
    let edges = side.graph.imports(path);
    let mut files = BTreeSet::from_iter(
        edges
            .iter()
            .filter(|it| it.counts())
            .map(|it| Arc::from(unit(&it.target))),
    );
    let passed = passed_on(&side.graph, path);
    let declaring = BTreeSet::from_iter(
        names(side, path)
            .iter()
            .filter_map(|name| home(side, path, name)),
    );
    for passed in passed {
        if let Origin::File(file) = passed.origin {
            files.insert(file);
            files.retain(|it| *it != passed.through || declaring.contains(it));
        }
    }
    files
}

fn names(side: &Side, path: &str) -> Vec<String> {
    let links = side.files.links(path).unwrap_or_default();
    let bindings = links.imports.iter().flat_map(|it| &it.bindings);
    bindings
        .filter_map(Binding::local)
        .map(str::to_owned)
        .collect()
}

fn home(side: &Side, path: &str, name: &str) -> Option<Arc<str>> {
    side.graph.definition(path, name).map(|it| it.file)
}

/// Whether `path` takes any name of the repository through a module that only imports it.
pub(super) fn is_indirect(side: &Side, path: &str) -> bool {
    passed_on(&side.graph, path)
        .iter()
        .any(|it| matches!(it.origin, Origin::File(_)))
}

pub(super) fn of(change: &Change, path: &str) -> Reach {
    let (base, new) = (change.base, change.new);
    let homes = Vec::from_iter(
        names(new, path)
            .iter()
            .map(|name| (home(new, path, name), home(base, path, name))),
    );
    let counted_as = |file: Arc<str>| {
        let taken = homes.iter().filter(|it| it.0.as_ref() == Some(&file));
        let earlier = taken
            .map(|it| it.1.clone())
            .collect::<Option<Vec<_>>>()
            .filter(|it| !it.is_empty());
        let has_left =
            |it: &Vec<Arc<str>>| it.iter().all(|was| *was != file && change.touches(was));
        match earlier.filter(has_left) {
            _ if is_overflow(change, path, &file) => Vec::new(),
            Some(earlier) => earlier,
            None => vec![file],
        }
    };
    let after = BTreeSet::from_iter(
        sources(new, path)
            .into_iter()
            .flat_map(counted_as)
            .filter(|it| **it != *path),
    );
    // A new file may be an old one under another name.
    let gone = change
        .paths
        .iter()
        .filter(|it| !base.files.contains(path) && !new.files.contains(it));
    let was_counted = |it: &&str| base.files.links(it).is_some_and(|it| !it.only_reexports);
    let ancestors = gone.map(|it| &**it).chain([path]).filter(was_counted);
    Reach {
        before: ancestors
            .map(|it| sources(base, it).len() as u32)
            .max()
            .unwrap_or(0),
        after: after.len() as u32,
    }
}

/// A new file with code for which `path` had no room, and that needs nothing that `path` did not.
fn is_overflow(change: &Change, path: &str, file: &str) -> bool {
    let lines = |path| change.new.files.measures(path).map_or(0, |it| it.lines);
    let is_known = |target: &str| {
        target == path
            || change
                .base
                .graph
                .imports(path)
                .iter()
                .any(|it| *it.target == *target)
    };
    change.base.files.contains(path)
        && !change.base.files.contains(file)
        && lines(path) + lines(file) > change.policy.limits_for(path).file_lines
        && change
            .new
            .graph
            .imports(file)
            .iter()
            .all(|it| is_known(&it.target))
}
