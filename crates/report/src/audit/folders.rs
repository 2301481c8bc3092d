//! The import graph between folders, folded until it can be drawn.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sprag_gate::audit::SurveyedFile;

use super::Audit;

const MOST_FOLDERS: usize = 24;

pub struct FolderGraph<'a> {
    /// Sorted, with the logical lines of each.
    pub folders: Vec<(&'a str, u32)>,
    pub arrows: Vec<Arrow>,
}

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
        let depths = unfolded(&files);
        let mut sizes = BTreeMap::<_, u32>::new();
        for (file, &depth) in files.iter().zip(&depths) {
            *sizes.entry(folder(&file.path, depth)).or_default() += file.measures.lines;
        }
        let folders = Vec::from_iter(sizes);
        let place = |(file, &depth): (&&'a SurveyedFile, _)| {
            let own = folder(&file.path, depth);
            (&*file.path, folders.partition_point(|(it, _)| *it < own))
        };
        let places = files.iter().zip(&depths).map(place).collect();
        let arrows = arrows(audit, &places);
        Self { folders, arrows }
    }
}

/// The first `depth` folders of `path`, or as many as it has.
fn folder(path: &str, depth: usize) -> &str {
    let end = path.match_indices('/').take(depth).last();
    end.map_or(".", |(end, _)| &path[..end])
}

/// The depth at which each file is shown. Large folders are opened while their parts fit.
fn unfolded(files: &[&SurveyedFile]) -> Vec<usize> {
    let mut depths = vec![1; files.len()];
    loop {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (at, file) in files.iter().enumerate() {
            groups
                .entry(folder(&file.path, depths[at]))
                .or_default()
                .push(at);
        }
        let room = MOST_FOLDERS.saturating_sub(groups.len()) + 1;
        let opens = |(own, members): &(&str, Vec<usize>)| {
            let parts = members
                .iter()
                .map(|&at| folder(&files[at].path, depths[at] + 1));
            let parts: BTreeSet<_> = parts.collect();
            let is_large = members.len() * MOST_FOLDERS >= 3 * files.len();
            is_large && parts.len() <= room && parts.iter().any(|part| part != own)
        };
        let candidates = groups.into_iter().filter(opens);
        let Some((_, members)) = candidates.max_by_key(|(_, members)| members.len()) else {
            return depths;
        };
        members.into_iter().for_each(|at| depths[at] += 1);
    }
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
            if let Some(&to) = places.get(&*edge.target).filter(|&&to| to != from) {
                let arrow = arrows.entry((from, to)).or_default();
                arrow.0 += 1;
                arrow.1 |= cycle.is_some() && cycle == cycle_of.get(&edge.target);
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
