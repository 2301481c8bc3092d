//! Edits of a manifest or config that change no run, such as a new version. Telling them from
//! their own text spares the tracing of every command.

use serde_json::Value;
use sprag_grammars::tools::{RUNNERS, listed};
use sprag_snapshot::document::{entries, select};
use sprag_snapshot::paths;

use crate::commands::Tracer;
use crate::packages::go_mod::{self, GO_MOD};
use crate::runners::Runners;

/// The keys of each manifest that are read on the way to a run.
const KEYS_READ: [(&str, &str); 5] = [
    ("package.json", "name workspaces jest mocha ava nyc c8"),
    ("pyproject.toml", "tool.pytest tool.coverage tool.tox"),
    ("pnpm-workspace.yaml", "packages"),
    ("deno.json", "tasks test exclude"),
    (
        "Cargo.toml",
        "package.name package.autotests workspace.members workspace.default-members \
        workspace.exclude features lib bin test",
    ),
];
/// Those by which a config takes part in the runs of another.
const PROJECT_KEYS: &str = "test.name test.projects displayName projects";

/// Whether whatever ran with `path` as it was runs alike with it as it is.
pub fn is_inert([base, new]: &[Tracer; 2], path: &str) -> bool {
    let name = paths::name(path);
    if !base.files.contains(path) || !new.files.contains(path) {
        return false;
    }
    if name == GO_MOD {
        let [before, after] = [base, new].map(|it| it.files.text(path).unwrap_or_default());
        return go_mod::ignored(&before) == go_mod::ignored(&after);
    }

    if let Some((_, keys)) = KEYS_READ.iter().find(|(manifest, _)| *manifest == name) {
        let [before, after] = [base, new].map(|it| it.runners.document(path));
        return agree_on(keys, &before, &after) && keeps_scripts(&before, &after);
    }
    name.contains(".config.") && makes_the_same_runs(base, new, path)
}

fn makes_the_same_runs(base: &Tracer, new: &Tracer, path: &str) -> bool {
    let Some(folder) = Runners::configured_by(path) else {
        return false;
    };
    let [before, after] = [base, new].map(|it| it.runners.document(path));
    let runs = base.runners.standing_runs(folder);
    runs.iter()
        .any(|run| run.configs.iter().any(|config| config == path))
        && agree_on(PROJECT_KEYS, &before, &after)
        && runs == new.runners.standing_runs(folder)
}

fn agree_on(keys: &str, before: &Value, after: &Value) -> bool {
    let mut keys = keys.split_ascii_whitespace();
    before.is_object() == after.is_object()
        && keys.all(|key| select(before, key) == select(after, key))
}

/// A new script changes nothing, unless it runs around an old one.
fn keeps_scripts(before: &Value, after: &Value) -> bool {
    let is_old = |name: &str| !before["scripts"][name].is_null();
    let is_free = |name: &str| {
        !is_old(name)
            && !["pre", "post"]
                .iter()
                .any(|it| name.strip_prefix(it).is_some_and(is_old))
    };
    let has_runner = |manifest: &Value, runner: &str| {
        let mut tables =
            entries(manifest).filter(|(key, _)| listed("dependencies devDependencies", key));
        tables.any(|(_, table)| table[runner].is_string())
    };
    let mut names = entries(&before["scripts"])
        .chain(entries(&after["scripts"]))
        .map(|(name, _)| name);
    names.all(|name| is_free(name) || before["scripts"][name] == after["scripts"][name])
        && RUNNERS
            .iter()
            .all(|runner| has_runner(before, runner.name) == has_runner(after, runner.name))
}
