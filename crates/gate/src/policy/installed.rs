//! Installed packages that git does not ignore. They get one finding, and are not read.

use std::collections::BTreeMap;
use std::sync::Arc;

use sprag_graph::in_test_folder;
use sprag_snapshot::{Snapshot, paths};

use crate::{Finding, Policy, Rule};

const NODE_MODULES: &str = "node_modules/";
const SITE_PACKAGES: &str = "site-packages/";
/// What a Python environment has at its top.
const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta/history"];
/// What a package manager leaves in `node_modules`, and the fixture of a test lacks.
const INSTALL_MARKS: [&str; 4] = [
    ".modules.yaml",
    ".package-lock.json",
    ".yarn-integrity",
    ".yarn-state.yml",
];

#[derive(Default)]
pub struct Installed {
    /// The changed paths that are to be judged as if they had not changed.
    pub paths: Vec<Arc<str>>,
    /// One for each line that `.gitignore` lacks.
    pub findings: Vec<Finding>,
}

impl Installed {
    /// The folders that gain files, and those that are gone. `changed` is sorted.
    pub fn among(changed: &[Arc<str>], [base, new]: [&dyn Snapshot; 2], policy: &Policy) -> Self {
        let (mut installed, mut added) = (Self::default(), BTreeMap::new());
        let environments: Vec<_> = changed.iter().filter_map(|path| marked_by(path)).collect();
        let folder = |path| folder_of(path, &environments, [base, new]);
        let mut rest = changed;
        while let Some((at, folder)) = rest
            .iter()
            .enumerate()
            .find_map(|(at, path)| Some((at, folder(path)?)))
        {
            let count = rest[at..]
                .partition_point(|path| path.starts_with(folder))
                .max(1);
            let inside = rest[at..at + count]
                .iter()
                .filter(|path| !policy.excludes(path));
            let gained = inside
                .clone()
                .filter(|path| !base.contains(path) && new.contains(path));
            let gained: Vec<_> = gained.collect();
            if !gained.is_empty() || new.under(folder).is_empty() {
                installed.paths.extend(inside.cloned());
            }
            if !gained.is_empty() {
                let entry = added.entry(ignore_line(folder));
                entry.or_insert((folder, Vec::new())).1.extend(gained);
            }
            rest = &rest[at + count..];
        }
        let findings = added
            .iter()
            .map(|(line, (folder, files))| finding(new, line, folder, files));
        installed.findings = findings.collect();
        installed
    }
}

/// The environment whose mark `path` is. One at the root is known by its packages alone.
fn marked_by(path: &str) -> Option<&str> {
    let mut folders = ENVIRONMENT_MARKS
        .iter()
        .filter_map(|mark| path.strip_suffix(mark));
    folders.find(|folder| folder.ends_with('/'))
}

fn folder_of<'p>(
    path: &'p str,
    environments: &[&'p str],
    sides: [&dyn Snapshot; 2],
) -> Option<&'p str> {
    if let Some(environment) = environments.iter().find(|it| path.starts_with(**it)) {
        return Some(environment);
    }
    let is_named = |folder: &&str| {
        let above = [NODE_MODULES, SITE_PACKAGES].map(|name| folder.strip_suffix(name));
        above
            .iter()
            .flatten()
            .any(|above| above.is_empty() || above.ends_with('/'))
    };
    let named = paths::folders(path).filter(is_named).last()?;
    let has = |folder: &str, marks: &[&str]| {
        let mut marks = marks.iter().map(|mark| [folder, mark].concat());
        marks.any(|mark| sides.iter().any(|side| side.contains(&mark)))
    };
    let environment =
        paths::folders(named).find(|it| !it.is_empty() && has(it, &ENVIRONMENT_MARKS));
    let is_fixture = in_test_folder(named) || named.contains("fixture");
    environment.or((!is_fixture || has(named, &INSTALL_MARKS)).then_some(named))
}

fn ignore_line(folder: &str) -> String {
    match folder.ends_with(NODE_MODULES) {
        true => NODE_MODULES.to_owned(),
        false => format!("/{folder}"),
    }
}

fn finding(new: &dyn Snapshot, line: &str, folder: &str, files: &[&Arc<str>]) -> Finding {
    // An approval covers these very files, and no later ones.
    let ids = files.iter().filter_map(|path| new.id(path));
    let what = format!("installed {:x}", ids.fold(0, u128::wrapping_add));
    Finding {
        message: format!(
            "This folder holds installed packages, and git does not ignore it (new files: {}).",
            files.len()
        ),
        fix: format!(
            "Add `{line}` to .gitignore. If the folder is staged or committed, also take it out of \
             git with `git rm -r --cached`."
        ),
        ..Finding::new(Rule::Policy, folder.trim_end_matches('/'), "", &what)
    }
}
