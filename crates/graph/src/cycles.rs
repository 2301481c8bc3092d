//! Circles of imports that run while files load. Nothing here recurses.

use std::collections::VecDeque;
use std::iter::successors;
use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};
use sprag_syntax::links::When;

use crate::resolve::Family;
use crate::{Edge, Graph};
use sprag_snapshot::lazy::closure;

/// Files that import each other while they load.
#[derive(Clone, Debug, PartialEq)]
pub struct Cycle {
    /// Sorted.
    pub files: Vec<Arc<str>>,
    /// One short way round: each imports the next, and the last the first.
    pub example: Vec<Arc<str>>,
}

fn loaded_by(graph: &Graph, path: &str) -> Vec<Arc<str>> {
    let edges = graph.imports(path);
    let loaded = edges.iter().filter(|edge| edge.when == When::Load);
    loaded.map(|edge| edge.target.clone()).collect()
}

/// The largest sets of files that all load each other, as far as they hold any of `paths`.
pub fn around(graph: &Graph, paths: &[Arc<str>]) -> Vec<Vec<Arc<str>>> {
    let reached = closure(paths.to_vec(), |path| loaded_by(graph, path));
    let mut loads = DiGraph::<_, ()>::new();
    let nodes: FxHashMap<_, _> = reached
        .iter()
        .map(|path| (path, loads.add_node(path)))
        .collect();
    for (path, &node) in &nodes {
        for target in loaded_by(graph, path) {
            loads.add_edge(node, nodes[&target], ());
        }
    }
    let wanted: FxHashSet<_> = paths.iter().map(|path| nodes[path]).collect();
    let mut components = kosaraju_scc(&loads);
    components.retain(|nodes| nodes.len() > 1 && nodes.iter().any(|node| wanted.contains(node)));
    let files = |nodes: Vec<_>| {
        let mut files: Vec<Arc<str>> = nodes
            .into_iter()
            .map(|node| Arc::clone(loads[node]))
            .collect();
        files.sort();
        files
    };
    components.into_iter().map(files).collect()
}

/// The imports of `paths` that are part of a cycle, in the order of `paths`.
pub fn imports_within(graph: &Graph, paths: &[Arc<str>]) -> Vec<(Arc<str>, Edge)> {
    let components = around(graph, paths);
    let numbered = components.iter().enumerate();
    let component: FxHashMap<_, _> = numbered
        .flat_map(|(at, files)| files.iter().map(move |file| (file, at)))
        .collect();
    let mut imports = Vec::new();
    for path in paths.iter().filter(|path| component.contains_key(path)) {
        let is_within = |edge: &&Edge| {
            edge.when == When::Load && component.get(&edge.target) == component.get(path)
        };
        imports.extend(
            graph
                .imports(path)
                .iter()
                .filter(is_within)
                .map(|edge| (path.clone(), edge.clone())),
        );
    }
    imports
}

/// The shortest cycle that starts with `from` and goes on to one of `targets`, if a search of
/// `most_files` finds one.
pub fn shortest(
    graph: &Graph,
    from: &Arc<str>,
    targets: &[Arc<str>],
    most_files: usize,
) -> Option<Vec<Arc<str>>> {
    let mut came_from: FxHashMap<_, _> = targets
        .iter()
        .map(|target| (target.clone(), from.clone()))
        .collect();
    let mut queue = VecDeque::from(targets.to_vec());
    while let Some(path) = queue.pop_front().filter(|_| came_from.len() <= most_files) {
        let loaded = loaded_by(graph, &path);
        if loaded.contains(from) {
            let mut cycle: Vec<_> = successors(Some(&path), |file| came_from.get(*file))
                .cloned()
                .collect();
            cycle.reverse();
            return Some(cycle);
        }
        for next in loaded {
            came_from.entry(next).or_insert_with_key(|next| {
                queue.push_back(next.clone());
                path.clone()
            });
        }
    }
    None
}

pub(crate) fn all(graph: &Graph) -> Vec<Cycle> {
    let sources = Family::ALL
        .map(|family| graph.files.sources(family))
        .concat();
    let mut components = around(graph, &sources);
    components.retain(|files| !graph.is_test_code(&files[0]));
    components.sort_by(|a, b| (b.len(), &a[0]).cmp(&(a.len(), &b[0])));
    let cycle = |files: Vec<Arc<str>>| {
        let mut targets = loaded_by(graph, &files[0]);
        targets.retain(|target| files.binary_search(target).is_ok());
        let example = shortest(graph, &files[0], &targets, usize::MAX).unwrap_or_default();
        Cycle { files, example }
    };
    components.into_iter().map(cycle).collect()
}
