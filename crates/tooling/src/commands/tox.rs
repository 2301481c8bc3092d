//! The environments of tox and the sessions of nox.

use std::sync::LazyLock;

use crate::runners::Condition;
use regex::{Captures, Regex};
use serde_json::Value;
use sprag_grammars::tools::listed;
use sprag_snapshot::document::{entries, items, select, text, texts};
use sprag_snapshot::paths;
use sprag_syntax::script::nox_commands;

use super::{Arguments, LENIENT, Step, Tracer, quote};

/// A file, the section of tox's own settings, and that of the default environment.
const HOMES: [(&str, &str, &str); 4] = [
    ("tox.ini", "tox", "testenv"),
    ("setup.cfg", "tox:tox", "testenv"),
    ("pyproject.toml", "tool.tox", "tool.tox.env_run_base"),
    ("tox.toml", "", "env_run_base"),
];

static SUBSTITUTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{(\[[^\]]*\])?([a-z_]+)(?::((?:[^{}]|\{[^{}]*\})*))?\}").expect("a valid pattern")
});
/// A name in a list, where braces may hold commas.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([^,{ \t\n]|\{[^}]*\})+").expect("a valid pattern"));
static FACTOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[!0-9A-Za-z_.,{}-]+: +").expect("a valid pattern"));

struct Environment<'v> {
    document: &'v Value,
    /// Its own section, then the default one.
    sections: [&'v Value; 2],
    posargs: &'v [String],
}

impl Environment<'_> {
    fn get(&self, spellings: &str) -> &Value {
        let settings = self.sections.into_iter().flat_map(entries);
        settings
            .filter(|(key, _)| listed(spellings, key))
            .map(|(_, value)| value)
            .next()
            .unwrap_or(&Value::Null)
    }

    /// INI has a command on each line, TOML a list of words for each.
    fn commands(&self) -> String {
        let line = |command: &Value| match command {
            Value::Array(words) => words
                .iter()
                .map(|word| self.word(word))
                .collect::<Vec<_>>()
                .join(" "),
            lines => text(lines).replace("\\\n", " "),
        };
        let all = ["commands_pre", "commands", "commands_post"]
            .into_iter()
            .flat_map(|key| items(self.get(key)));
        self.substitute(&self.substitute(&all.map(line).collect::<Vec<_>>().join("\n")))
    }

    fn word(&self, word: &Value) -> String {
        match word["replace"].as_str() {
            Some("posargs") => format!("{{posargs:{}}}", quote(&texts(&word["default"]))),
            _ if text(word).starts_with("{posargs") => text(word),
            _ => quote(&[text(word)]),
        }
    }

    fn substitute(&self, commands: &str) -> String {
        let value = |found: &Captures| match (found.get(1), &found[2]) {
            (Some(section), key) => {
                texts(&self.document[section.as_str().trim_matches(['[', ']'])][key]).concat()
            }
            (None, "posargs") if self.posargs.is_empty() => {
                found.get(3).map_or("", |it| it.as_str()).to_owned()
            }
            (None, "posargs") => quote(self.posargs),
            (None, "toxinidir" | "tox_root") => ".".to_owned(),
            (None, name) => format!("${name}"),
        };
        SUBSTITUTION.replace_all(commands, value).into_owned()
    }

    fn around(&self, caller: &Step) -> Step {
        let is_lax = listed("true True", &text(self.get("ignore_outcome")));
        let folder = self.substitute(&texts(self.get("changedir change_dir")).concat());
        let mut step = caller
            .clone()
            .inside(&folder)
            .provided(is_lax.then(|| Condition::ignored(" by `ignore_outcome`")));
        let set = self.get("setenv set_env");
        let lines = set
            .as_str()
            .unwrap_or_default()
            .lines()
            .filter_map(|line| line.split_once('='));
        step.variables
            .extend(lines.map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned())));
        step.variables
            .extend(entries(set).map(|(name, value)| (name.to_owned(), text(value))));
        step
    }
}

impl Tracer<'_> {
    pub(crate) fn tox(&self, words: &[String], caller: &Step) -> Option<Vec<Step>> {
        let (path, document, own, default) = HOMES.iter().find_map(|(file, own, default)| {
            let path = paths::join_clamped(&caller.folder, file);
            let document = self.runners.document(&path);
            let is_home = document.is_object()
                && [own, default]
                    .iter()
                    .any(|key| !select(&document, key).is_empty());
            is_home.then_some((path, document, own, default))
        })?;
        let section = |key: &str| {
            select(&document, key)
                .first()
                .copied()
                .unwrap_or(&Value::Null)
        };
        let arguments = Arguments::new(words, "-e -c -f -m");
        let listed = [&section(own)["envlist"], &section(own)["env_list"]]
            .map(|list| texts(list).join(","))
            .concat();
        let chosen = arguments
            .value("-e")
            .or(caller.variables.get("TOXENV").map(String::as_str));
        let names = chosen.unwrap_or(if listed.is_empty() { "py" } else { &listed });
        let is_idle = arguments.value("--notest -n").is_some();
        let caller = caller
            .via(&path)
            .provided(is_idle.then(|| Condition::new("is left out by `--notest`")));
        let steps = |name: &str| {
            let named = document
                .get(format!("testenv:{name}"))
                .unwrap_or(&section(own)["env"][name]);
            let sections = [named, section(default)];
            self.environment(
                &Environment {
                    document: &document,
                    sections,
                    posargs: arguments.rest,
                },
                &caller,
            )
        };
        Some(
            NAME.find_iter(names)
                .flat_map(|name| steps(name.as_str()))
                .collect(),
        )
    }

    fn environment(&self, environment: &Environment, caller: &Step) -> Vec<Step> {
        let step = environment.around(caller);
        let steps = |line: &str| {
            let line = FACTOR.replace(line, "");
            let lax = line
                .starts_with(['-', '!'])
                .then(|| Condition::ignored(" by a leading `-`"));
            self.script(
                line.trim_start_matches(['-', '!']),
                LENIENT,
                &step.clone().provided(lax),
            )
        };
        environment.commands().lines().flat_map(steps).collect()
    }

    pub(crate) fn nox(&self, words: &[String], caller: &Step) -> Option<Vec<Step>> {
        let path = paths::child(&caller.folder, "noxfile.py");
        let tree = self.files.tree(&path)?;
        let arguments = Arguments::new(words, "-p --python -t --tags -k");
        let given = arguments
            .names
            .iter()
            .copied()
            .chain(arguments.values("--session --sessions"));
        let given = given.collect::<Vec<_>>().join(" ");
        let by_default = tree
            .text()
            .split_once("options.sessions")
            .and_then(|(_, rest)| rest.split([']', ')']).next());
        let chosen = Some(given.as_str())
            .filter(|it| !it.is_empty())
            .or(by_default);
        let is_chosen = |session: &str| {
            chosen.is_none_or(|names| {
                names.contains('$') || names.replace('-', "_").contains(session)
            })
        };
        let commands = nox_commands(&tree)
            .into_iter()
            .filter(|(session, _)| is_chosen(session));
        Some(
            commands
                .flat_map(|(_, command)| self.command(command, &caller.via(&path)))
                .collect(),
        )
    }
}
