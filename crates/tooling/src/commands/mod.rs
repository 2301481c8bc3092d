//! Follows a command through scripts, package scripts, make, just, tox and nox to the programs
//! that it runs in the end.

mod package_filters;
mod package_scripts;
pub(crate) mod places;
mod recipes;
pub mod test_commands;
#[cfg(test)]
mod tests;
mod tox;
mod turbo;

use std::cell::{Cell, RefCell};

use crate::runners::invocation::{launched, program};
use crate::runners::{Condition, Runners};
use serde::{Deserialize, Serialize};
use sprag_grammars::tools::listed;
use sprag_snapshot::Snapshot;
use sprag_snapshot::document::texts;
use sprag_snapshot::paths;
use sprag_syntax::Language;
use sprag_syntax::script::{Command, Shell, Variables, split};

pub use self::package_scripts::DENO_CONFIGS;
pub use self::recipes::{JUSTFILES, MAKEFILES};
pub use self::turbo::TURBO_CONFIGS;

pub(crate) const LONGEST_TRAIL: usize = 12;
const MOST_STEPS: u32 = 50_000;

/// A command, with all that its callers put around it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Step {
    pub words: Vec<String>,
    pub folder: String,
    pub variables: Variables,
    pub conditions: Vec<Condition>,
    pub redirected: bool,
    /// The files that lead to it, outermost first.
    pub trail: Vec<String>,
}

impl Step {
    pub fn of(path: &str) -> Self {
        Self::default().via(path)
    }

    pub fn via(&self, path: &str) -> Self {
        let mut step = self.clone();
        step.trail.push(path.to_owned());
        step
    }

    pub fn provided(mut self, conditions: impl IntoIterator<Item = Condition>) -> Self {
        self.conditions.extend(conditions);
        self
    }

    /// A folder that only a run could name is taken for the current one.
    pub fn inside(mut self, folder: &str) -> Self {
        if !folder.contains(['$', '`']) {
            self.folder = paths::join_folder_clamped(&self.folder, folder);
        }
        self
    }
}

pub const LENIENT: &[&str] = &[];
pub const ERREXIT: &[&str] = &["-e"];
pub const PIPEFAIL: &[&str] = &["-eo", "pipefail"];

pub struct Tracer<'s> {
    pub files: &'s dyn Snapshot,
    pub runners: Runners<'s>,
    steps: Cell<u32>,
    /// The package scripts that are being followed, each as its manifest and its name.
    open_scripts: RefCell<Vec<[String; 2]>>,
}

impl<'s> Tracer<'s> {
    pub fn new(files: &'s dyn Snapshot) -> Self {
        Self {
            files,
            runners: Runners::new(files),
            steps: Cell::new(0),
            open_scripts: RefCell::default(),
        }
    }

    /// The steps of a script that a shell runs with `options`.
    pub fn script(&self, script: &str, options: &[impl AsRef<str>], caller: &Step) -> Vec<Step> {
        let mut shell = Shell {
            variables: caller.variables.clone(),
            ..Shell::default()
        };
        shell.set(
            &options
                .iter()
                .map(|it| it.as_ref().to_owned())
                .collect::<Vec<_>>(),
        );
        let sources =
            |written: &str, shell: &Shell| places::sourced(self.files, written, shell, caller);
        let commands = shell.commands_with(script, &sources).into_iter();
        commands
            .flat_map(|command| self.command(command, caller))
            .collect()
    }

    /// The steps of a shell script in the repository.
    pub fn file(&self, path: &str, options: &[impl AsRef<str>], caller: &Step) -> Vec<Step> {
        let is_text = self
            .files
            .opening(path)
            .is_some_and(|it| !it.contains('\0'));
        let text = is_text
            .then(|| self.files.text(path))
            .flatten()
            .unwrap_or_default();
        let shebang = text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("#!"))
            .map(split);
        if shebang
            .as_ref()
            .is_some_and(|words| !words.iter().any(|word| is_shell(word)))
        {
            return Vec::new();
        }
        let given = options.iter().map(|it| it.as_ref().to_owned());
        let options: Vec<String> = given.chain(shebang.unwrap_or_default()).collect();
        self.script(&text, &options, &caller.via(path))
    }

    /// The command itself, then the steps that it leads to.
    fn command(&self, command: Command, caller: &Step) -> Vec<Step> {
        self.steps.set(self.steps.get() + 1);
        let conditions = command
            .conditions
            .iter()
            .map(|it| Condition::new(format!("runs only if {it}")));
        let ignored = command
            .ignored
            .then(|| Condition::ignored(" by the script"));
        let mut step = caller.clone().provided(conditions.chain(ignored));
        step = places::after_moves(self.files, step, &command.shell.folders);
        let words = Vec::from_iter(
            command
                .words
                .iter()
                .map(|it| places::located(self.files, it, &step)),
        );
        step.trail.extend(command.file);
        step.variables.lay_over(command.shell.variables);
        step.redirected |= command.redirected;
        let assigned = words
            .iter()
            .filter(|word| !word.starts_with('-'))
            .filter_map(|word| word.split_once('='));
        step.variables
            .extend(assigned.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let affordable = step.trail.len() < LONGEST_TRAIL && self.steps.get() < MOST_STEPS;
        let mut launches = launched(&words).filter(|_| affordable);
        let inner =
            launches.find_map(|words| self.follow(words, &step).filter(|steps| !steps.is_empty()));
        drop(launches);
        step.words = words;
        [step]
            .into_iter()
            .chain(inner.unwrap_or_default())
            .collect()
    }

    fn follow(&self, words: &[String], step: &Step) -> Option<Vec<Step>> {
        let (first, arguments) = words.split_first()?;
        match program(first) {
            "npm" | "pnpm" | "yarn" | "bun" | "lerna" | "nx" | "node" => {
                self.package_manager(program(first), arguments, step)
            }
            "run-s" | "run-p" | "npm-run-all" | "concurrently" => {
                Some(self.package_scripts(arguments, step))
            }
            "make" | "gmake" => self.recipes(MAKEFILES, arguments, step),
            "just" => self.recipes(JUSTFILES, arguments, step),
            "turbo" => Some(turbo::steps(self, arguments, step)),
            "deno" => package_scripts::deno_task(self, arguments, step),
            "tox" => self.tox(arguments, step),
            "nox" => self.nox(arguments, step),
            "cargo" => self.cargo_alias(arguments, step),
            "sh" | "bash" | "zsh" => self.shell(arguments, step),
            _ => self.called_file(first, LENIENT, arguments, step),
        }
    }

    fn shell(&self, arguments: &[String], step: &Step) -> Option<Vec<Step>> {
        let at = arguments
            .iter()
            .position(|word| !word.starts_with('-') && word != "pipefail")?;
        let options = &arguments[..at];
        if options
            .iter()
            .any(|option| !option.starts_with("--") && option.ends_with('c'))
        {
            return Some(self.script(&arguments[at], options, &step.via("")));
        }
        self.called_file(
            &format!("./{}", arguments[at]),
            options,
            &arguments[at + 1..],
            step,
        )
    }

    fn called_file(
        &self,
        written: &str,
        options: &[impl AsRef<str>],
        arguments: &[String],
        step: &Step,
    ) -> Option<Vec<Step>> {
        let path = places::script_path(self.files, written, step)?;
        let mut step = step.clone();
        let numbered = arguments
            .iter()
            .zip(1..)
            .map(|(word, number): (_, u32)| (number.to_string(), word.clone()));
        step.variables
            .extend(numbered.chain(["@", "*"].map(|all| (all.to_owned(), quote(arguments)))));
        Some(self.file(&path, options, &step))
    }

    fn cargo_alias(&self, arguments: &[String], step: &Step) -> Option<Vec<Step>> {
        const CONFIG: &str = ".cargo/config.toml";
        let (name, rest) = arguments
            .split_first()
            .filter(|(name, _)| *name != "test")?;
        let config = self.runners.document(CONFIG);
        let alias = texts(config["alias"].get(name)?).join(" ");
        Some(self.script(
            &format!("cargo {alias} {}", quote(rest)),
            LENIENT,
            &step.via(CONFIG),
        ))
    }
}

/// Whether a file may decide what CI, a hook or a package script runs.
pub fn may_hold_commands(path: &str) -> bool {
    let name = paths::name(path);
    let extension = name
        .trim_start_matches('.')
        .rsplit_once('.')
        .map(|(_, extension)| extension);
    if Language::of_path(path).is_some() {
        return name == "noxfile.py";
    }
    if path.starts_with(".sprag") || name == "Cargo.toml" {
        return false;
    }

    extension.is_none_or(|it| ["sh", "bash", "mk", "just", "toml", "ini", "cfg"].contains(&it))
        || ["package.json", "pnpm-workspace.yaml"]
            .iter()
            .chain(&TURBO_CONFIGS)
            .chain(&DENO_CONFIGS)
            .any(|it| *it == name)
        || crate::ci::is_pipeline(path)
}

fn is_shell(word: &str) -> bool {
    ["sh", "bash", "zsh", "dash"].contains(&program(word))
}

/// Words as a shell would read them back.
pub fn quote(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// A command line, divided by the options that are known to take a value.
struct Arguments<'a> {
    options: Vec<(&'a str, &'a str)>,
    names: Vec<&'a str>,
    /// What follows `--`.
    rest: &'a [String],
}

impl<'a> Arguments<'a> {
    fn new(words: &'a [String], valued: &str) -> Self {
        let end = words
            .iter()
            .position(|word| word == "--")
            .unwrap_or(words.len());
        let rest = words.get(end + 1..).unwrap_or_default();
        let mut arguments = Self {
            options: Vec::new(),
            names: Vec::new(),
            rest,
        };
        let mut words = words[..end].iter().map(String::as_str);
        while let Some(word) = words.next() {
            if listed(valued, word) {
                arguments
                    .options
                    .push((word, words.next().unwrap_or_default()));
            } else if word.starts_with('-') {
                arguments
                    .options
                    .push(word.split_once('=').unwrap_or((word, "")));
            } else {
                arguments.names.push(word);
            }
        }
        arguments
    }

    fn values(&self, spellings: &str) -> impl Iterator<Item = &'a str> {
        let given = self
            .options
            .iter()
            .filter(move |(name, _)| listed(spellings, name));
        given.map(|(_, value)| *value)
    }

    fn value(&self, spellings: &str) -> Option<&'a str> {
        self.values(spellings).last()
    }
}
