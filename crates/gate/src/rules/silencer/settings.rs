//! Strictness that a change switches off in a tsconfig, in mypy's settings or in Cargo's lints.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use sprag_grammars::strictness::*;
use sprag_snapshot::Snapshot;
use sprag_snapshot::document::{self, entries, items, select, texts};
use sprag_snapshot::paths;

use crate::{Change, Finding, Rule};

/// What a config asks of its checker.
#[derive(Default)]
struct Strictness {
    checks: BTreeSet<String>,
    escapes: BTreeSet<String>,
    /// It builds on settings outside the repository, so a check that it omits may still be on.
    is_partial: bool,
}

impl Strictness {
    /// `None` if `path` is no config of a checker.
    fn of(files: &dyn Snapshot, path: &str) -> Option<Self> {
        let name = paths::name(path);
        let read = match name {
            "Cargo.toml" => Self::read_cargo,
            _ if MYPY_FILES.contains(&name) => Self::read_mypy,
            _ if name.ends_with(".json")
                && (name.contains("tsconfig") || name.starts_with("jsconfig")) =>
            {
                Self::read_typescript
            }
            _ => return None,
        };
        let mut strictness = Self::default();
        read(&mut strictness, files, path);
        Some(strictness)
    }

    fn read_typescript(&mut self, files: &dyn Snapshot, path: &str) {
        let options = self.compiler_options(files, path, &mut BTreeSet::new());
        let value = |name: &str| options.get(name).and_then(Value::as_bool);
        for &name in TYPESCRIPT_CHECKS {
            self.checks
                .extend((value(name) == Some(true)).then(|| name.to_owned()));
        }
        for &name in TYPESCRIPT_STRICT {
            self.checks
                .extend((value(name).or(value("strict")) == Some(true)).then(|| name.to_owned()));
        }
        let off = TYPESCRIPT_STRICT
            .iter()
            .chain(&["strict"])
            .filter(|name| value(name) == Some(false));
        let on = TYPESCRIPT_ESCAPES
            .iter()
            .filter(|name| value(name) == Some(true));
        self.escapes
            .extend(off.map(|name| format!("{name} = false")));
        self.escapes.extend(on.map(|name| format!("{name} = true")));
    }

    fn compiler_options(
        &mut self,
        files: &dyn Snapshot,
        path: &str,
        seen: &mut BTreeSet<String>,
    ) -> Map<String, Value> {
        let config = seen
            .insert(path.to_owned())
            .then(|| document::read(files, path));
        let config = config.flatten().unwrap_or_default();
        let mut options = Map::new();
        for written in texts(&config["extends"]) {
            let parent = paths::join_clamped(paths::folder(path), &written);
            match [format!("{parent}.json"), parent]
                .iter()
                .find(|it| files.contains(it))
            {
                Some(parent) => options.extend(self.compiler_options(files, parent, seen)),
                None => self.is_partial = true,
            }
        }
        let own = entries(&config["compilerOptions"]);
        options.extend(own.map(|(name, value)| (name.to_owned(), value.clone())));
        options
    }

    /// All of a folder's files are read, so that settings may move from one to another.
    fn read_mypy(&mut self, files: &dyn Snapshot, path: &str) {
        for name in MYPY_FILES {
            let config = document::read(files, &paths::join_clamped(paths::folder(path), name))
                .unwrap_or_default();
            for (section, table) in entries(&config) {
                let modules = section
                    .strip_prefix("mypy")
                    .map(|it| it.trim_start_matches('-'));
                modules
                    .into_iter()
                    .flat_map(|it| it.split(','))
                    .for_each(|it| self.add_mypy(it.trim(), table));
            }
            let mypy = &config["tool"]["mypy"];
            self.add_mypy("", mypy);
            for table in items(&mypy["overrides"]) {
                texts(&table["module"])
                    .iter()
                    .for_each(|module| self.add_mypy(module, table));
            }
        }
    }

    fn add_mypy(&mut self, module: &str, table: &Value) {
        let place = if module.is_empty() {
            String::new()
        } else {
            format!(" for {module}")
        };
        for (name, value) in entries(table) {
            let is = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
            for value in texts(value).iter().flat_map(|text| text.split([',', '\n'])) {
                let value = mypy_value(value);
                let setting = format!("{name} = {value}{place}");
                match (is(MYPY_CHECKS), is(MYPY_ESCAPES), value.as_str()) {
                    (true, _, "false") => self.escapes.insert(setting),
                    (true, _, _) => self.checks.insert(setting.replace(" = true", "")),
                    (_, true, value) => value != "false" && self.escapes.insert(setting),
                    _ => false,
                };
            }
        }
    }

    fn read_cargo(&mut self, files: &dyn Snapshot, path: &str) {
        let manifest = document::read(files, path).unwrap_or_default();
        self.add_lints(&manifest["workspace"]["lints"]);
        self.add_lints(&manifest["lints"]);
        if manifest["lints"]["workspace"] == true {
            let manifests = paths::folders(path).map(|folder| paths::child(folder, "Cargo.toml"));
            let mut manifests = manifests.filter_map(|path| document::read(files, &path));
            let root = manifests.find(|manifest| manifest["workspace"].is_object());
            let mut inherited = Self::default();
            inherited.add_lints(&root.unwrap_or_default()["workspace"]["lints"]);
            self.checks.extend(inherited.checks);
        }
    }

    fn add_lints(&mut self, lints: &Value) {
        for (lint, value) in select(lints, "*").into_iter().flat_map(entries) {
            let (lint, level) = (lint.replace('-', "_"), value.get("level").unwrap_or(value));
            match level.as_str() {
                Some("allow") => self.escapes.extend([format!("{lint} = allow")]),
                Some("warn") => self.checks.extend([lint]),
                _ => self.checks.extend([format!("{lint} as an error"), lint]),
            }
        }
    }
}

fn mypy_value(written: &str) -> String {
    match written.trim().to_lowercase().as_str() {
        "1" | "yes" | "on" => "true".to_owned(),
        "0" | "no" | "off" | "" => "false".to_owned(),
        other => other.to_owned(),
    }
}

pub(super) fn loosened(change: &Change) -> Vec<Finding> {
    let paths = change
        .paths
        .iter()
        .filter(|path| !change.policy.excludes(path));
    let read = |path| Some((path, Strictness::of(change.base.files, path)?));
    let earlier: Vec<_> = paths.map(|path| &**path).filter_map(read).collect();
    let mut findings: Vec<Finding> = Vec::new();
    for (path, was) in &earlier {
        let now = Strictness::of(change.new.files, path).unwrap_or_default();
        let moved = |escape: &&String| earlier.iter().any(|it| it.1.escapes.contains(*escape));
        let added = now.escapes.iter().filter(|escape| !moved(escape));
        let dropped = was
            .checks
            .difference(&now.checks)
            .filter(|_| !is_unknowable(change, path, was, &now));
        let all = added
            .map(|it| format!("`{it}` is set"))
            .chain(dropped.map(|it| format!("`{it}` is off")));
        findings.extend(finding(path, &all.collect::<Vec<_>>()));
    }
    findings
}

/// Checks that a change drops may live on outside the repository, or in a project that moved.
fn is_unknowable(change: &Change, path: &str, was: &Strictness, now: &Strictness) -> bool {
    let was_renamed = || {
        let mut added = change
            .paths
            .iter()
            .filter(|it| !change.base.files.contains(it));
        added.any(|it| {
            Strictness::of(change.new.files, it)
                .is_some_and(|it| it.checks.is_superset(&was.checks))
        })
    };
    let is_gone = || change.new.files.under(paths::folder(path)).is_empty();
    now.is_partial && !was.is_partial
        || !change.new.files.contains(path) && (was_renamed() || is_gone())
}

pub(super) fn finding(path: &str, losses: &[String]) -> Option<Finding> {
    let more = match losses.len() {
        0 => return None,
        1..=3 => String::new(),
        all => format!(", and {} more", all - 3),
    };
    Some(Finding {
        message: format!(
            "The checker is less strict: {}{more}.",
            losses[..losses.len().min(3)].join(", ")
        ),
        fix: "Restore the setting and mend what the checker reports.".into(),
        ..Finding::new(Rule::Silencer, path, "", &losses.join("\0"))
    })
}
