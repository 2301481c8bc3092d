//! The import graph between folders, folded until it can be drawn.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sprag_gate::audit::SurveyedFile;

use super::Audit;

const MOST_BOXES: usize = 24;

pub struct FolderGraph<'a> {
    /// Sorted.
    pub boxes: Vec<FolderBox<'a>>,
    pub arrows: Vec<Arrow>,
}

/// It holds the files under its folder that no deeper box holds.
pub struct FolderBox<'a> {
    /// Empty for the root.
    pub path: &'a str,
    /// Some folder below it has a box of its own.
    pub is_rest: bool,
}

/// One from a box to itself stands for a cycle inside it.
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub imports: u32,
    /// One of those imports joins two files of a load-time cycle.
    pub in_cycle: bool,
}

impl<'a> FolderGraph<'a> {
    /// Of production code.
    pub fn of(audit: &'a Audit) -> Self {
        let files: Vec<_> = audit.production().collect();
        let shown = shown_folders(&files);
        let holders = Vec::from_iter(files.iter().map(|file| holder(&file.path, &shown)));
        let paths = Vec::from_iter(BTreeSet::from_iter(holders.iter().copied()));
        let place = |(file, own): (&&'a SurveyedFile, &str)| {
            (&*file.path, paths.partition_point(|it| *it < own))
        };
        let places = files.iter().zip(holders).map(place).collect();
        let folder_box = |&path: &&'a str| FolderBox {
            path,
            is_rest: paths
                .iter()
                .any(|other| folders_above(other).any(|it| it == path)),
        };
        Self {
            boxes: paths.iter().map(folder_box).collect(),
            arrows: arrows(audit, &places),
        }
    }
}

/// Nearest first, down to the root.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let inner = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
    inner.chain((!path.is_empty()).then_some(""))
}

fn holder<'a>(path: &'a str, shown: &BTreeSet<&str>) -> &'a str {
    let mut folders = folders_above(path);
    folders.find(|it| shown.contains(it)).unwrap_or_default()
}

/// The heaviest folders at any depth get boxes, and the light ones stay in the box around them.
fn shown_folders<'a>(files: &[&'a SurveyedFile]) -> BTreeSet<&'a str> {
    let mut sizes = BTreeMap::<_, (u32, usize)>::new();
    for file in files {
        for folder in folders_above(&file.path) {
            let (lines, count) = sizes.entry(folder).or_default();
            (*lines, *count) = (*lines + file.measures.lines, *count + 1);
        }
    }
    // The sort is stable, so a folder comes before those inside it.
    let mut heaviest = Vec::from_iter(sizes);
    heaviest.sort_by_key(|(_, (lines, _))| std::cmp::Reverse(*lines));
    let mut files_held = BTreeMap::new();
    for (folder, (_, count)) in heaviest {
        let mut next = files_held.clone();
        if let Some(around) = folders_above(folder).next() {
            next.entry(around).and_modify(|held| *held -= count);
        }
        next.insert(folder, count);
        if next.values().filter(|held| **held > 0).count() > MOST_BOXES {
            break;
        }
        files_held = next;
    }
    files_held.into_keys().collect()
}

fn arrows(audit: &Audit, places: &HashMap<&str, usize>) -> Vec<Arrow> {
    let cycles = audit.survey.cycles.iter().enumerate();
    let cycle_of: HashMap<_, _> = cycles
        .flat_map(|(at, cycle)| cycle.files.iter().map(move |file| (file, at)))
        .collect();
    let mut arrows = BTreeMap::<_, (u32, bool)>::new();
    for file in audit.production() {
        let (from, cycle) = (places[&*file.path], cycle_of.get(&file.path));
        for edge in file.imports.iter() {
            let in_cycle = cycle.is_some() && cycle == cycle_of.get(&edge.target);
            if let Some(&to) = places
                .get(&*edge.target)
                .filter(|&&to| to != from || in_cycle)
            {
                let arrow = arrows.entry((from, to)).or_default();
                arrow.0 += 1;
                arrow.1 |= in_cycle;
            }
        }
    }
    let arrow = |((from, to), (imports, in_cycle))| Arrow {
        from,
        to,
        imports,
        in_cycle,
    };
    arrows.into_iter().map(arrow).collect()
}
