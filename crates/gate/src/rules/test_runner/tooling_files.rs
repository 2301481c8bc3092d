//! Which of the changed files can decide what tests are run.

use sprag_snapshot::document::SCRIPT_EXTENSIONS;
use sprag_snapshot::paths;
use sprag_tooling::commands::{Tracer, may_hold_commands};
use sprag_tooling::edits::is_inert;
use sprag_tooling::packages::go_mod::GO_MOD;
use sprag_tooling::runners::is_runner_config;

use crate::Change;

/// A script that other configs build on has one of these.
const SHARED_KEYS: [&str; 9] = [
    "include:",
    "exclude:",
    "projects:",
    "testMatch",
    "testRegex",
    "testIgnore",
    "IgnorePatterns",
    "hreshold",
    "testNamePattern",
];

pub fn is_tooling(path: &str) -> bool {
    may_hold_commands(path) || is_runner_config(path) || paths::name(path) == GO_MOD
}

/// Those that changed, and the configs that mean something else by what they import.
pub fn changed<'c>(change: &'c Change, tracers: &[Tracer; 2]) -> Vec<&'c str> {
    let paths = change.paths.iter().map(|path| &**path);
    let mut changed: Vec<&str> = paths
        .clone()
        .filter(|path| is_tooling(path) && !is_inert(tracers, path))
        .collect();
    if paths.into_iter().any(|path| may_be_shared(change, path)) {
        let differs = |path: &str| {
            let [before, after] = tracers.each_ref().map(|it| it.runners.document(path));
            before != after
        };
        let others = change.new.files.paths().iter().map(|path| &**path);
        let scripts = others.filter(|path| path.contains(".config.") && !change.touches(path));
        changed.extend(scripts.filter(|path| is_runner_config(path) && differs(path)));
    }
    changed
}

/// Whether `path` is a script with settings of a runner, which were edited.
fn may_be_shared(change: &Change, path: &str) -> bool {
    let is_named_so = ["config", "preset", "shared", "base", "vite", "jest"]
        .iter()
        .any(|word| path.contains(word));
    if !is_named_so || !SCRIPT_EXTENSIONS.contains(&paths::extension(path)) {
        return false;
    }
    let [Some(before), Some(after)] = [change.base, change.new].map(|side| side.files.text(path))
    else {
        return false;
    };
    let has_settings =
        |text: &str| text.contains("test") && SHARED_KEYS.iter().any(|key| text.contains(key));
    let is_test = || change.new.files.suite(path).is_some_and(|it| it.tests > 0);
    (has_settings(&before) || has_settings(&after)) && !is_test()
}
