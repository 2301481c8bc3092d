//! Whether one file leads to another, found with as few parses as may be.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sprag_snapshot::lazy::spread;

use crate::Graph;
use crate::resolve::Target;

/// A way is sought through what files seem to import, and only those on it are then parsed.
pub(crate) fn reaches(graph: &Graph, path: &str, target: &str) -> bool {
    let is_real = |step: &[Arc<str>]| imports_directly(graph, &step[1], &step[0]);
    let Some(way) = way_back(path, target, |file| seeming_imports(graph, file)) else {
        return false;
    };
    way.windows(2).all(is_real) || way_back(path, target, |file| imports(graph, file)).is_some()
}

pub(crate) fn imports_directly(graph: &Graph, from: &str, target: &str) -> bool {
    graph.imports(from).iter().any(|it| *it.target == *target)
}

/// A shortest one, from `target` to `path`.
fn way_back(
    path: &str,
    target: &str,
    next: impl Fn(&Arc<str>) -> Vec<Arc<str>> + Sync,
) -> Option<Vec<Arc<str>>> {
    let mut came_from = FxHashMap::<Arc<str>, Arc<str>>::default();
    let mut nearest: Vec<Arc<str>> = vec![path.into()];
    while !came_from.contains_key(target) {
        nearest.first()?;
        let mut further = Vec::new();
        for (from, targets) in nearest.iter().zip(spread(&nearest, &next)) {
            for file in targets {
                if !came_from.contains_key(&file) {
                    came_from.insert(file.clone(), from.clone());
                    further.push(file);
                }
            }
        }
        nearest = further;
    }
    let mut way = vec![target.into(), came_from[target].clone()];
    while let Some(last) = way.last().filter(|it| ***it != *path) {
        way.push(came_from[last].clone());
    }
    Some(way)
}

fn imports(graph: &Graph, path: &str) -> Vec<Arc<str>> {
    Vec::from_iter(graph.imports(path).iter().map(|it| it.target.clone()))
}

/// All that `path` imports, and for a script that would have to be parsed perhaps more.
fn seeming_imports(graph: &Graph, path: &str) -> Vec<Arc<str>> {
    let Some((part, seeming)) = graph.part_of(path).zip(graph.files.seeming_imports(path)) else {
        return imports(graph, path);
    };
    let targets = seeming
        .iter()
        .flat_map(|it| part.resolver.targets(path, it));
    targets.filter_map(Target::into_file).collect()
}
