//! Finds vendored and generated code. A name alone is a guess, and is never accepted unasked.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use sprag_snapshot::Snapshot;
use sprag_syntax::Language;

use super::draft::Proposal;
use super::paths::{folders, outermost, pattern_below, pattern_of};

const VENDOR_FOLDERS: &[&str] = &[
    "3rdparty",
    "_vendor",
    "node_modules",
    "site-packages",
    "third-party",
    "third_party",
    "thirdparty",
    "vendor",
    "vendored",
];
const GENERATED_FOLDERS: &[&str] = &["__generated__", "_generated", "generated"];
/// How the files begin that come with somebody else's package.
const PAPERS: &[&str] = &[
    ".cargo-checksum",
    "copying",
    "licence",
    "license",
    "modules.txt",
    "vendor.txt",
];
/// With one of these, a folder is a module of the project, such as the app that deals with vendors.
const MODULE_FILES: &[&str] = &["__init__.py", "index.js", "index.ts", "mod.rs", "models.py"];

pub fn propose(tree: &dyn Snapshot) -> Vec<Proposal<String>> {
    let mut proposals = Vec::new();
    let mut own: Vec<&str> = sources(tree, "").collect();
    for folder in outermost(own.iter().copied(), VENDOR_FOLDERS) {
        let accepted = is_vendored(tree, folder);
        proposals.push(whole(tree, folder, "vendored", accepted));
        own.retain(|path| !(accepted && folders(path).any(|(above, _)| above == folder)));
    }
    let is_generated = |path: &&str| tree.read(path).is_some_and(|at| is_generated(path, &at));
    let (generated, own): (Vec<_>, Vec<_>) = own.into_par_iter().partition(is_generated);
    proposals.extend(gathered(tree, &generated, &own));
    for folder in outermost(own.iter().copied(), GENERATED_FOLDERS) {
        proposals.push(whole(tree, folder, "generated", false));
    }
    proposals
}

fn sources<'t>(tree: &'t dyn Snapshot, prefix: &str) -> impl Iterator<Item = &'t str> + use<'t> {
    let paths = tree.under(prefix).iter().map(|path| &**path);
    paths.filter(|path| Language::of_path(path).is_some())
}

fn is_vendored(tree: &dyn Snapshot, folder: &str) -> bool {
    let is_paper = |path: &str| {
        let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
        Language::of_path(path).is_none() && PAPERS.iter().any(|paper| name.starts_with(paper))
    };
    let is_module = |name| tree.contains(&format!("{folder}/{name}"));
    let inside = tree.under(&format!("{folder}/"));
    inside.iter().any(|path| is_paper(path))
        || !(folder.contains('/') || MODULE_FILES.iter().any(is_module))
}

/// By the comments that open the file, so that a generator's own templates do not count.
fn is_generated(path: &str, bytes: &[u8]) -> bool {
    let head = sprag_syntax::decode(&bytes[..bytes.len().min(2048)]).to_lowercase();
    let marks = ["#", "//", "/*", "*"];
    let is_comment = |line: &&str| line.is_empty() || marks.iter().any(|at| line.starts_with(at));
    let mut header = head.lines().map(str::trim).take_while(is_comment);
    let declares = |line: &str| {
        let words = line.trim_start_matches(['#', '/', '*', '!', ' ']);
        words.starts_with("@generated")
            || words.starts_with("this file is @generated")
            || (line.contains("generated") && line.contains("do not edit"))
    };
    path.ends_with(".min.js") || header.any(declares)
}

/// Several files are named by their folder where it holds no other source.
fn gathered(tree: &dyn Snapshot, generated: &[&str], own: &[&str]) -> Vec<Proposal<String>> {
    let above_own: BTreeSet<_> = own.iter().flat_map(|path| folders(path)).collect();
    let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in generated {
        let folder = folders(path).last().filter(|at| !above_own.contains(at));
        let place = folder.map_or(*path, |(folder, _)| folder);
        groups.entry(place).or_default().push(path);
    }
    let propose = |(place, files): (&str, Vec<&str>)| match files[..] {
        [file] => Proposal {
            value: pattern_of(file),
            evidence: "generated".to_owned(),
            accepted: true,
        },
        _ => whole(tree, place, "generated", true),
    };
    groups.into_iter().map(propose).collect()
}

fn whole(tree: &dyn Snapshot, folder: &str, kind: &str, accepted: bool) -> Proposal<String> {
    let count = sources(tree, &format!("{folder}/")).count();
    let doubt = if accepted { "" } else { " by its name alone" };
    Proposal {
        value: pattern_below(folder),
        evidence: format!("{kind}{doubt}; source files: {count}"),
        accepted,
    }
}
