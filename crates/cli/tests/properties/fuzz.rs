//! Feeds every reader of source, manifests and config with mutations of the fixtures.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use sprag_gate::audit::Survey;
use sprag_gate::{Policy, Side};
use sprag_snapshot::MemorySnapshot;

use super::{judge, seeded};

type Project = BTreeMap<String, Vec<u8>>;

/// What tends to upset a reader.
const SPLINTERS: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "\"",
    "'",
    "`",
    "\\",
    "#",
    "$",
    "*",
    ".",
    "..",
    "/",
    "::",
    ",",
    ";",
    "=",
    "!",
    "@",
    "-",
    "\n",
    "\r",
    "\t",
    " ",
    "\0",
    "é",
    "\u{1f980}",
    "\u{feff}",
    "()",
    "[]",
    "\"\"",
    "self",
    "super",
    "99999999999999999999",
];

/// For each case in fixtures/: its files, and the paths of those that are its own.
static SEEDS: LazyLock<Vec<(Project, Vec<String>)>> = LazyLock::new(|| {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures")).unwrap();
    let mut paths = Vec::from_iter(folder.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|it| it == "toml"));
    paths.sort();
    let mut seeds = Vec::new();
    for path in paths {
        let fixture: toml::Value = toml::from_str(&fs::read_to_string(path).unwrap()).unwrap();
        let cases = fixture.get("case").and_then(toml::Value::as_array);
        for case in cases.into_iter().flatten() {
            let own = Project::from_iter(
                ["setup", "files", "write"]
                    .iter()
                    .flat_map(|key| files(case, key)),
            );
            let project =
                Project::from_iter(files(&fixture, "base").into_iter().chain(own.clone()));
            let targets = if own.is_empty() { &project } else { &own };
            seeds.push((project.clone(), Vec::from_iter(targets.keys().cloned())));
        }
    }
    seeds.retain(|(_, targets)| !targets.is_empty());
    seeds
});

fn files(table: &toml::Value, key: &str) -> Project {
    let entries = table
        .get(key)
        .and_then(toml::Value::as_table)
        .into_iter()
        .flatten();
    entries
        .filter_map(|(path, text)| Some((path.clone(), text.as_str()?.into())))
        .collect()
}

/// Replaces `length` bytes with a splinter, or else with a piece from elsewhere in the file.
#[derive(Debug)]
struct Mutation {
    at: Index,
    length: usize,
    splinter: Option<&'static str>,
    piece: (Index, usize),
}

fn mutation() -> impl Strategy<Value = Mutation> {
    let length = prop_oneof![0..2_usize, 0..40_usize];
    let piece = (any::<Index>(), prop_oneof![Just(0), 0..80_usize]);
    (
        any::<Index>(),
        length,
        prop::option::of(select(SPLINTERS)),
        piece,
    )
        .prop_map(|(at, length, splinter, piece)| Mutation {
            at,
            length,
            splinter,
            piece,
        })
}

impl Mutation {
    fn apply(&self, bytes: &mut Vec<u8>) {
        let span = |at: Index, length: usize| {
            let start = at.index(bytes.len() + 1);
            start..bytes.len().min(start + length)
        };
        let piece = &bytes[span(self.piece.0, self.piece.1)];
        let inserted = self.splinter.map_or(piece, str::as_bytes).to_vec();
        bytes.splice(span(self.at, self.length), inserted);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn damaged_files_upset_no_reader_and_never_regress_against_themselves(
        (seed, target) in any::<(Index, Index)>(),
        mutations in prop::collection::vec(mutation(), 0..5),
    ) {
        let (project, targets) = seed.get(&SEEDS);
        let (path, mut mutant) = (target.get(targets), project.clone());
        let bytes = mutant.get_mut(path).unwrap();
        mutations.iter().for_each(|mutation| mutation.apply(bytes));
        println!("{path}:\n{}", String::from_utf8_lossy(bytes));
        let [whole, damaged] = [project, &mutant].map(MemorySnapshot::new);
        judge(&whole, &damaged);
        judge(&damaged, &whole);
        let (side, policy) = (Side::new(&damaged), Policy::default());
        Survey::of(&side, &policy, &policy.sources(&side));
        let mut findings = judge(&damaged, &damaged).findings;
        findings.retain(|finding| finding.blocks());
        prop_assert_eq!(findings, []);
    }
}
