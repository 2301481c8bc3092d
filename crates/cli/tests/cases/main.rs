//! Each before-and-after case in fixtures/ as a named test.
//!
//! `FILE::CASE` judges it in memory. `doors::FILE::CASE` takes it through real git and the built
//! binary; all but a sample of those are ignored unless asked for.

mod case;
mod doors;
mod expectation;
mod measured;
mod memory;
mod pairs;
#[path = "../support.rs"]
#[allow(dead_code, reason = "the other test binary uses the rest")]
mod support;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};
use xxhash_rust::xxh3::xxh3_64;

use self::case::{Case, CaseFile};

/// One case in this many goes through the doors in an ordinary run.
const SAMPLE: u64 = 10;

fn main() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let entries = fs::read_dir(fixtures).unwrap();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|it| it == "toml"));
    paths.sort();
    let trials = paths.iter().flat_map(|path| trials_in(path)).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trials_in(path: &Path) -> Vec<Trial> {
    let file = path.file_stem().unwrap().to_string_lossy();
    match toml::from_str::<CaseFile>(&fs::read_to_string(path).unwrap()) {
        Ok(cases) => cases
            .into_cases()
            .flat_map(|case| trials_of(&file, case))
            .collect(),
        Err(error) => vec![Trial::test(file, move || Err(error.into()))],
    }
}

fn trials_of(file: &str, case: Case) -> Vec<Trial> {
    let name = format!("{file}::{}", case.name);
    let case = Arc::new(case);
    let trial = |name: &str, run: fn(&Case) -> anyhow::Result<()>| {
        let case = case.clone();
        Trial::test(name, move || {
            run(&case).map_err(|why| format!("{why:#}").into())
        })
    };
    if case.expect.is_none() {
        return vec![trial(&name, measured::run)];
    }
    let at_doors = trial(&format!("doors::{name}"), doors::run);
    if case.needs_a_shell() {
        return vec![at_doors];
    }
    let is_sampled = xxh3_64(name.as_bytes()).is_multiple_of(SAMPLE);
    vec![
        trial(&name, memory::run),
        at_doors.with_ignored_flag(!is_sampled),
    ]
}
