//! sprag in tracked git hooks: husky, hook folders, lefthook and pre-commit.

use serde_json::Value;
use sprag_grammars::tools::listed;
use sprag_snapshot::document::{entries, items, text, texts};
use sprag_snapshot::paths;
use sprag_tooling::runners::Condition;

use super::Wire;
use sprag_tooling::ci::Job;
use sprag_tooling::commands::{ERREXIT, LENIENT, Step, Tracer, quote};

const HOOKS: &str = "pre-commit pre-merge-commit pre-push";
const PRE_COMMIT: [&str; 3] = [
    "prek.toml",
    ".pre-commit-config.yaml",
    ".pre-commit-config.yml",
];
const LEFTHOOK_STEMS: [&str; 3] = ["lefthook", ".lefthook", ".config/lefthook"];
const LEFTHOOK_EXTENSIONS: [&str; 4] = ["yml", "yaml", "toml", "json"];
const LEFTHOOK_FILTERS: &str = "skip only glob exclude files file_types root exclude_tags";
const PRE_COMMIT_FILTERS: &str = "files exclude types types_or exclude_types";

pub fn is_config(path: &str) -> bool {
    PRE_COMMIT.contains(&path) || paths::name(path).contains("lefthook")
}

fn door(hook: &str) -> String {
    format!("git's {hook} hook")
}

pub fn wires(tracer: &Tracer) -> Vec<Wire> {
    [scripts(tracer), lefthook(tracer), pre_commit(tracer)].concat()
}

fn scripts(tracer: &Tracer) -> Vec<Wire> {
    let is_installed = text(&tracer.runners.document("package.json")["scripts"]).contains("husky");
    let wires = |path: &str| {
        let is_husky = paths::folder(path).ends_with(".husky/");
        let place = match is_husky {
            true => (!is_installed).then(|| "is installed by no script of package.json".to_owned()),
            false => Some(format!(
                "lies in `{}`, where git may not look",
                paths::folder(path).trim_end_matches('/')
            )),
        };
        let step = Step::of("package.json").provided(place.map(Condition::new));
        let steps = tracer.file(path, if is_husky { ERREXIT } else { LENIENT }, &step);
        Wire::all_in(&door(paths::name(path)), &Job::of(steps))
    };
    let hooks = tracer
        .files
        .paths()
        .iter()
        .filter(|path| path.contains("pre-") && listed(HOOKS, paths::name(path)));
    hooks.flat_map(|path| wires(path)).collect()
}

fn filters(holder: &Value, keys: &str) -> Vec<Condition> {
    let set = entries(holder).filter(|(key, value)| listed(keys, key) && **value != false);
    set.map(|(key, value)| Condition::new(format!("runs subject to `{key}`: {value}")))
        .collect()
}

fn lefthook(tracer: &Tracer) -> Vec<Wire> {
    let mut paths = LEFTHOOK_STEMS
        .iter()
        .flat_map(|stem| LEFTHOOK_EXTENSIONS.map(|it| format!("{stem}.{it}")));
    let Some(path) = &paths.find(|path| tracer.files.contains(path)) else {
        return Vec::new();
    };
    let local_path = path.replace("lefthook", "lefthook-local");
    let (config, local) = (
        tracer.runners.document(path),
        tracer.runners.document(&local_path),
    );
    let wires = |hook: &str| {
        let overridden = filters(&local[hook], LEFTHOOK_FILTERS).into_iter();
        let named = local[hook]
            .to_string()
            .contains("sprag")
            .then(|| Condition::new("is overridden by the local config"));
        let step = Step::of(&local_path)
            .via(path)
            .provided(overridden.chain(named));
        let jobs = lefthook_jobs(tracer, &config[hook], &step);
        jobs.iter()
            .flat_map(|job| Wire::all_in(&door(hook), job))
            .collect::<Vec<_>>()
    };
    HOOKS.split(' ').flat_map(wires).collect()
}

fn lefthook_jobs(tracer: &Tracer, holder: &Value, outer: &Step) -> Vec<Job> {
    let mut step = outer.clone().provided(filters(holder, LEFTHOOK_FILTERS));
    step.variables
        .extend(entries(&holder["env"]).map(|(name, value)| (name.to_owned(), text(value))));
    let own = holder["run"]
        .as_str()
        .map(|script| Job::of(tracer.script(script, LENIENT, &step)));
    let commands = entries(&holder["commands"]).map(|(_, command)| command);
    let inner = commands
        .chain(items(&holder["jobs"]))
        .chain(items(&holder["group"]));
    own.into_iter()
        .chain(inner.flat_map(|inner| lefthook_jobs(tracer, inner, &step)))
        .collect()
}

fn pre_commit(tracer: &Tracer) -> Vec<Wire> {
    let Some(path) = PRE_COMMIT
        .into_iter()
        .find(|path| tracer.files.contains(path))
    else {
        return Vec::new();
    };
    let config = tracer.runners.document(path);
    let hooks = items(&config["repos"])
        .iter()
        .flat_map(|repo| items(&repo["hooks"]).iter().map(move |hook| (repo, hook)));
    hooks
        .flat_map(|(repo, hook)| pre_commit_hook(tracer, path, repo, hook))
        .collect()
}

fn pre_commit_hook(tracer: &Tracer, path: &str, repo: &Value, hook: &Value) -> Vec<Wire> {
    let config = &*tracer.runners.document(path);
    let is_published = repo["repo"] != "local" && text(&hook["id"]).starts_with("sprag");
    let entry = hook["entry"].as_str().unwrap_or(if is_published {
        "sprag check --staged"
    } else {
        ""
    });
    let always = hook["always_run"].as_bool().unwrap_or(is_published);
    let mut step = Step::of(path);
    if !always {
        let filters = [
            filters(hook, PRE_COMMIT_FILTERS),
            filters(config, PRE_COMMIT_FILTERS),
        ]
        .concat();
        step = step.provided(filters).provided([Condition::new(
            "runs only for commits that leave files behind, without `always_run`",
        )]);
    }
    let source = is_published.then(|| {
        Condition::new(format!(
            "comes from `{}`",
            text(&repo["repo"]).trim_end_matches(".git")
        ))
    });
    if listed("pygrep fail", &text(&hook["language"])) {
        return Vec::new();
    }
    let command = format!("{entry} {}", quote(&texts(&hook["args"])));
    let job = Job::of(tracer.script(&command, LENIENT, &step.provided(source)));
    let pinned = |wire: Wire| Wire {
        pin: repo["rev"].as_str().map(str::to_owned),
        ..wire
    };
    stages(config, hook, is_published)
        .iter()
        .flat_map(|stage| Wire::all_in(&door(stage), &job))
        .map(pinned)
        .collect()
}

/// The git hooks in which pre-commit runs a hook: its stages, of those that it installs.
fn stages(config: &Value, hook: &Value, is_published: bool) -> Vec<String> {
    let modern = |stage: String| {
        if stage.starts_with("pre-") {
            stage
        } else {
            format!("pre-{stage}")
        }
    };
    let chosen = hook
        .get("stages")
        .or(config.get("default_stages").filter(|_| !is_published));
    let chosen: Option<Vec<String>> =
        chosen.map(|stages| texts(stages).into_iter().map(modern).collect());
    let by_default = || {
        chosen
            .clone()
            .unwrap_or_else(|| vec!["pre-commit".to_owned()])
    };
    let installed = config
        .get("default_install_hook_types")
        .map_or_else(by_default, texts);
    let runs = |stage: &String| {
        listed(HOOKS, stage) && chosen.as_ref().is_none_or(|chosen| chosen.contains(stage))
    };
    installed.into_iter().filter(runs).collect()
}
