//! Rules that a change lowers or ignores in the config of a linter.

mod ecmascript;
mod golangci;
mod ruff;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use sprag_snapshot::paths::{folder, name};
use sprag_snapshot::{Snapshot, document};
use sprag_syntax::Language;

use crate::{Change, Finding};

struct Linter {
    /// With spaces between. All of a folder's are read, so that settings may move among them.
    files: &'static str,
    /// Adds what one file says, and says whether it is about this linter at all.
    read: fn(&mut Settings, &str, &Value) -> bool,
    /// Whether the first name stands for the second, and perhaps for other rules too.
    covers: fn(&str, &str) -> bool,
}

const LINTERS: [Linter; 5] = [
    ruff::RUFF,
    ecmascript::ESLINT,
    ecmascript::OXLINT,
    ecmascript::BIOME,
    golangci::GOLANGCI,
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Off,
    Warn,
    Error,
}

/// Stands for every rule, or for every file.
const ALL: &str = "";

#[derive(Default)]
struct Settings {
    /// By the files that it applies to, and the rule or group of rules.
    levels: BTreeMap<(String, String), Level>,
    /// Sets of rules from outside the repository, which may hold any rule as an error.
    presets: BTreeSet<String>,
    /// The files that are not linted.
    ignored: BTreeSet<String>,
}

impl Settings {
    fn of(linter: &Linter, files: &dyn Snapshot, folder: &str) -> Option<Self> {
        let (mut settings, mut exists) = (Self::default(), false);
        for name in linter.files.split(' ') {
            let config = document::read(files, &format!("{folder}{name}"));
            exists |= config.is_some_and(|it| (linter.read)(&mut settings, name, &it));
        }
        exists.then_some(settings)
    }

    fn set(&mut self, files: &str, rule: &str, level: Level) {
        self.levels
            .insert((files.to_owned(), rule.to_owned()), level);
    }

    /// What the narrowest setting says, if any does.
    fn level(&self, linter: &Linter, files: &str, rule: &str) -> Option<Level> {
        let applying = self.levels.iter().filter(|((scope, group), _)| {
            (scope == files || scope == ALL) && (group == ALL || (linter.covers)(group, rule))
        });
        let narrowest = applying.max_by_key(|((scope, group), _)| (scope.len(), group.len()));
        narrowest.map(|(_, level)| *level)
    }

    /// What `self` asks for and `now` does not.
    fn lost_in(&self, now: &Self, linter: &Linter) -> Vec<String> {
        // With a new preset come rules that were never on, and it may hold those that went.
        let is_renewed = !now.presets.is_subset(&self.presets);
        let may_be_on = !self.presets.is_empty() && !is_renewed;
        let keys: BTreeSet<_> = self.levels.keys().chain(now.levels.keys()).collect();
        let lowered = |(files, rule): &(String, String)| {
            let was = self.level(linter, files, rule);
            let was = was.or(may_be_on.then_some(Level::Error))?;
            let is = now.level(linter, files, rule);
            let was_asked = self.levels.get(&(files.clone(), rule.clone())) == Some(&Level::Error);
            let is = is.or((was_asked && !is_renewed).then_some(Level::Off))?;
            (is < was && !is_for_tests(files)).then(|| lowering(files, rule, is))
        };
        let dropped = self
            .presets
            .difference(&now.presets)
            .filter(|_| !is_renewed);
        let dropped = dropped.map(|preset| format!("`{preset}` is off"));
        keys.into_iter()
            .filter_map(lowered)
            .chain(dropped)
            .collect()
    }
}

fn is_for_tests(files: &str) -> bool {
    files.contains("test") || files.contains("spec")
}

fn lowering(files: &str, rule: &str, level: Level) -> String {
    let rule = match rule {
        ALL => "every rule".to_owned(),
        _ => format!("`{rule}`"),
    };
    let state = match level {
        Level::Off => "is off",
        Level::Warn | Level::Error => "only warns",
    };
    match files {
        ALL => format!("{rule} {state}"),
        _ => format!("{rule} {state} for {files}"),
    }
}

pub(super) fn loosened(change: &Change) -> Vec<Finding> {
    let mut seen = BTreeSet::new();
    let mut findings = Vec::new();
    for path in change.paths.iter().filter(|it| !change.policy.excludes(it)) {
        let reads = |linter: &&Linter| linter.files.split(' ').any(|it| it == name(path));
        for linter in LINTERS.iter().filter(reads) {
            if seen.insert((linter.files, folder(path))) {
                let losses = losses(change, linter, folder(path)).unwrap_or_default();
                findings.extend(super::settings::finding(path, &losses));
            }
        }
    }
    findings
}

/// `None` where the folder gains its first config, or gives it up for another or for good.
fn losses(change: &Change, linter: &Linter, folder: &str) -> Option<Vec<String>> {
    let was = Settings::of(linter, change.base.files, folder)?;
    let now = Settings::of(linter, change.new.files, folder)?;
    let ignored = now.ignored.difference(&was.ignored);
    let ignored = ignored.filter(|it| !is_for_tests(it) && names_source(change, folder, it));
    let mut losses = was.lost_in(&now, linter);
    losses.extend(ignored.map(|it| format!("`{it}` is ignored")));
    Some(losses)
}

/// Whether an ignored pattern starts with the path of source files that were there, as `dist` and
/// a new folder of generated code do not.
fn names_source(change: &Change, folder: &str, pattern: &str) -> bool {
    let plain = pattern
        .trim_start_matches(['^', '.', '/'])
        .replace('\\', "");
    let start = plain.split(['*', '{', '$']).next().unwrap_or_default();
    let below = change.base.files.under(&format!("{folder}{start}"));
    !start.is_empty() && below.iter().any(|it| Language::of_path(it).is_some())
}
