//! The strength of each test file in an audit, cached by the content of all that it follows from.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use rayon::prelude::*;
use sprag_gate::Side;
use sprag_gate::audit::{Batch, Strength, SurveyedFile};
use sprag_repo::Cache;
use sprag_snapshot::paths::folder;
use xxhash_rust::xxh3::Xxh3;

use crate::workspace::{View, Workspace};

pub fn add_strengths(workspace: &Workspace, view: &View, side: &Side, files: &mut [SurveyedFile]) {
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for file in files.iter().filter(|it| it.may_hold_tests) {
        by_folder
            .entry(folder(&file.path))
            .or_default()
            .push(file.path.clone());
    }
    let batches = Vec::from_iter(by_folder.values().flat_map(|paths| Batch::all(paths)));
    let version = concat!("strength-", env!("SPRAG_ANALYSER"));
    let cache = workspace
        .repo()
        .ok()
        .map(|_| Cache::new(workspace.state_dir().join("cache"), version));
    let of_batch = |batch: &Batch| {
        let strengths = match &cache {
            Some(cache) => cached(batch, cache, view, side),
            None => batch.strengths(side),
        };
        Vec::from_iter(batch.0.iter().cloned().zip(strengths))
    };
    let found: HashMap<_, _> = batches
        .par_iter()
        .with_max_len(1)
        .flat_map_iter(of_batch)
        .collect();
    for file in files {
        file.strength = found.get(&file.path).copied().filter(|it| it.tests > 0);
    }
}

fn cached(batch: &Batch, cache: &Cache, view: &View, side: &Side) -> Vec<Strength> {
    let key = key(batch, side);
    if let Some(Ok(known)) = cache.get(key).map(postcard::from_bytes::<Vec<[u32; 4]>>) {
        let strength = |[tests, exact, partial, loose]: [u32; 4]| Strength {
            tests,
            exact,
            partial,
            loose,
        };
        return known.into_iter().map(strength).collect();
    }
    let strengths = batch.strengths(side);
    let counts = strengths
        .iter()
        .map(|it| [it.tests, it.exact, it.partial, it.loose]);
    // A failed read would be remembered as a file with no tests.
    if let (Ok(()), Ok(bytes)) = (view.check(), postcard::to_stdvec(&Vec::from_iter(counts))) {
        cache.put(key, bytes);
    }
    strengths
}

fn key(batch: &Batch, side: &Side) -> u128 {
    let mut hasher = Xxh3::new();
    for path in batch.0 {
        (path, side.graph.collection(path)).hash(&mut hasher);
    }
    for path in batch.inputs(side) {
        (&path, side.files.id(&path)).hash(&mut hasher);
    }
    hasher.digest128()
}
