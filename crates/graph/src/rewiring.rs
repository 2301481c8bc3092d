//! What a change does to the graph, found with work in proportion to the change.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;
use sprag_syntax::links::{Import, Links};

use crate::imports::{is_bare, mentions};
use crate::resolve::{Family, Reading, Steering};
use crate::{Edge, Graph, manifests};
use sprag_snapshot::lazy::spread;
use sprag_snapshot::paths;

pub struct Rewiring {
    /// The files, on either side, that import otherwise than they did, touched or not. Sorted.
    pub files: Vec<Arc<str>>,
    /// The imports that only one side has.
    pub edges: Vec<(Arc<str>, Edge)>,
    /// The families whose manifests say something else.
    pub(crate) reconfigured: Vec<Family>,
}

/// Every rule asks about the same change, so a graph keeps its last answer.
#[derive(Default)]
pub(crate) struct LastRewiring {
    /// Stands for this graph where it is the base of another.
    identity: Arc<()>,
    answer: Mutex<Option<Answer>>,
}

struct Answer {
    base: Arc<()>,
    changed: Arc<[Arc<str>]>,
    rewiring: Arc<Rewiring>,
}

impl Rewiring {
    pub fn between(base: &Graph, new: &Graph, changed: &[Arc<str>]) -> Arc<Self> {
        let (identity, answer) = (&base.last_rewiring.identity, &new.last_rewiring.answer);
        let mut last = answer.lock().unwrap();
        last.take_if(|last| !Arc::ptr_eq(&last.base, identity) || *last.changed != *changed);
        let answer = last.get_or_insert_with(|| Answer {
            base: identity.clone(),
            changed: changed.into(),
            rewiring: Self::work_out(base, new, changed).into(),
        });
        answer.rewiring.clone()
    }

    fn work_out(base: &Graph, new: &Graph, changed: &[Arc<str>]) -> Self {
        let edited = spread(changed, |path| {
            is_edited(base, new, path).then(|| path.clone())
        });
        let edited: Vec<_> = edited.into_iter().flatten().collect();
        let reconfigured = reconfigured(base, new, changed);
        let mut files = BTreeSet::from_iter(edited.iter().cloned());
        for family in Family::ALL {
            let mut causes = Causes::default();
            for (_, readings) in reconfigured.iter().filter(|it| it.0 == family) {
                causes.add_manifest(readings);
            }
            for path in edited
                .iter()
                .filter(|path| Family::of(path) == Some(family))
            {
                causes.add(base, new, family, path);
            }
            files.extend(causes.affected(base, new, family));
        }
        let files = Vec::from_iter(files);
        let edges = spread(&files, |path| differing_edges(base, new, path)).concat();
        Self {
            files,
            edges,
            reconfigured: reconfigured.iter().map(|it| it.0).collect(),
        }
    }
}

fn is_edited(base: &Graph, new: &Graph, path: &str) -> bool {
    match (base.files.links(path), new.files.links(path)) {
        (Some(before), Some(after)) => !before.is_wired_like(&after),
        (before, after) => before.is_some() || after.is_some(),
    }
}

/// Before and after, each `None` where there is no such manifest.
type Readings = [Option<Reading>; 2];

fn reconfigured(base: &Graph, new: &Graph, changed: &[Arc<str>]) -> Vec<(Family, Readings)> {
    let differing = |path: &Arc<str>| {
        let sides = [base, new].map(|graph| manifests::read(graph, path));
        let family = sides.iter().flatten().next()?.0;
        let readings = sides.map(|side| Some(side?.1));
        (readings[0] != readings[1]).then_some((family, readings))
    };
    changed.iter().filter_map(differing).collect()
}

fn differing_edges(base: &Graph, new: &Graph, path: &Arc<str>) -> Vec<(Arc<str>, Edge)> {
    let (before, after) = (base.imports(path), new.imports(path));
    let only_in = |edges: &[Edge], other: &[Edge]| {
        let is_kept = |edge: &Edge| {
            other
                .binary_search_by(|at| at.target.cmp(&edge.target))
                .is_ok_and(|at| other[at].when == edge.when)
        };
        Vec::from_iter(
            edges
                .iter()
                .filter(|edge| !is_kept(edge))
                .map(|edge| (path.clone(), edge.clone())),
        )
    };
    [only_in(&before, &after), only_in(&after, &before)].concat()
}

/// The [passages](crate::resolve::Resolver::passages) of `path` that only one side has.
pub(crate) fn differing_passages(
    base: &Graph,
    new: &Graph,
    path: &str,
) -> Vec<(Box<str>, Arc<str>)> {
    let passages = |graph: &Graph, other: &Graph| {
        let other = other.files.links(path).unwrap_or_default();
        let part = graph.files.find(path).and(graph.part_of(path));
        BTreeSet::from_iter(
            part.into_iter()
                .flat_map(|it| it.resolver.passages(path, &other)),
        )
    };
    Vec::from_iter(&passages(base, new) ^ &passages(new, base))
}

/// What can make an import that stays as it was lead elsewhere.
#[derive(Default)]
struct Causes {
    any_import: bool,
    /// Imports that hold one of these.
    names: Vec<Box<str>>,
    /// Imports in these folders, whose parent module, package or program came or went.
    folders: Vec<String>,
    /// Imports in these files, which lead to one that came or went without naming it.
    files: FxHashSet<Arc<str>>,
}

impl Causes {
    fn add_manifest(&mut self, readings: &Readings) {
        let absent = Ok(Steering::default());
        let [Ok(before), Ok(after)] = readings.each_ref().map(|it| it.as_ref().unwrap_or(&absent))
        else {
            self.any_import = true;
            return;
        };
        self.any_import |= before.general != after.general;
        self.add_steered(before, after);
    }

    fn add_steered(&mut self, before: &Steering, after: &Steering) {
        let names = before.names.symmetric_difference(&after.names);
        self.names
            .extend(names.map(|(name, _)| name.as_str().into()));
        let roots = before.roots.symmetric_difference(&after.roots);
        self.folders
            .extend(roots.map(|(root, _)| paths::folder(root).to_owned()));
    }

    fn add(&mut self, base: &Graph, new: &Graph, family: Family, path: &str) {
        if base.files.find(path).is_none() || new.files.find(path).is_none() {
            let holder = if base.files.find(path).is_some() {
                base
            } else {
                new
            };
            if holder.part(family).resolver.is_importable(path) {
                self.add_ways_to(holder, family, path);
            }
            self.folders.push(format!("{}/", paths::module(path)));
            return;
        }
        for (name, _) in differing_passages(base, new, path) {
            self.any_import |= *name == *"*";
            self.names.push(name);
        }
    }

    fn add_ways_to(&mut self, graph: &Graph, family: Family, path: &str) {
        let resolver = &graph.part(family).resolver;
        if let Some(name) = resolver.import_name(path) {
            return self.names.push(name.into());
        }
        match resolver
            .only_way_in(path)
            .and_then(|it| resolver.read_manifest(&it))
        {
            Some(Ok(steering)) => self.add_steered(&Steering::default(), &steering),
            _ => self.files.extend(graph.importers(path)),
        }
    }

    fn affected(&self, base: &Graph, new: &Graph, family: Family) -> Vec<Arc<str>> {
        if !self.any_import && self.names.is_empty() && self.folders.is_empty() {
            return Vec::new();
        }
        // Listing the base too makes its look-ups cheap.
        base.files.sources(family);
        let affected = spread(&self.suspects([base, new], family), |&path| {
            let may_differ = |it: &Import| leads_elsewhere([base, new], family, path, it);
            let differs = new.files.may_import(path, may_differ)
                && !base.resolved(path).leads_like(&new.resolved(path));
            differs.then(|| path.clone())
        });
        affected.into_iter().flatten().collect()
    }

    /// The files of the new side that one of the causes bears on.
    fn suspects<'g>(&self, graphs: [&'g Graph; 2], family: Family) -> Vec<&'g Arc<str>> {
        let files = &graphs[1].files;
        let mut suspects = Vec::from_iter(files.sources(family));
        if self.any_import {
            return suspects;
        }
        let folders: FxHashSet<_> = self.folders.iter().map(String::as_str).collect();
        suspects.retain(|path| {
            self.files.contains(*path) || paths::folders(path).any(|it| folders.contains(it))
        });
        let names: FxHashSet<_> = self.names.iter().map(|name| &**name).collect();
        if !names.is_empty() {
            let strays = spread(&files.naming(family, &names, |_| true), |&path| {
                has_stray_import(graphs, family, path, &names).then_some(path)
            });
            suspects.extend(strays.into_iter().flatten());
        }
        suspects
    }
}

/// Whether an import in `path` that holds one of the `names`, or none at all, now leads elsewhere.
fn has_stray_import(
    [base, new]: [&Graph; 2],
    family: Family,
    path: &str,
    names: &FxHashSet<&str>,
) -> bool {
    let is_stray = |import: &Import| {
        (mentions(import, names) || is_bare(import))
            && leads_elsewhere([base, new], family, path, import)
    };
    let has_one = |links: Arc<Links>| links.imports.iter().any(is_stray);
    new.files.may_import(path, is_stray) && new.files.links(path).is_some_and(has_one)
}

fn leads_elsewhere(graphs: [&Graph; 2], family: Family, path: &str, import: &Import) -> bool {
    let [before, after] = graphs.map(|it| it.part(family).resolver.targets(path, import));
    before != after
}
