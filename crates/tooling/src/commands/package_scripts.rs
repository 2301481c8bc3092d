//! The scripts of `package.json`.

use crate::PathSet;
use sprag_grammars::tools::listed;
use sprag_snapshot::document::{entries, texts};
use sprag_snapshot::paths;

use super::package_filters::selected;
use super::{Arguments, LENIENT, Step, Tracer, quote};

pub const DENO_CONFIGS: [&str; 2] = ["deno.json", "deno.jsonc"];
pub(super) const MANIFEST: &str = "package.json";
const FOLDER: &str = "--prefix -C --dir --cwd";
const FILTER: &str = "--filter -F --workspace -w --scope";
const LEFT_OUT: &str = "--exclude --ignore";
const EVERYWHERE: &str = "-r --recursive --workspaces -ws -A --all";
const VERBS: &str = "run run-script run-many affected workspaces foreach recursive";

impl Tracer<'_> {
    pub(crate) fn package_manager(
        &self,
        manager: &str,
        words: &[String],
        step: &Step,
    ) -> Option<Vec<Step>> {
        let arguments = Arguments::new(words, &format!("{FOLDER} {FILTER} {LEFT_OUT} --shell"));
        let (filters, name) = script_call(manager, &arguments)?;
        let step = step
            .clone()
            .inside(arguments.value(FOLDER).unwrap_or_default());
        let left_out = arguments.values(LEFT_OUT).flat_map(|list| list.split(','));
        let left_out: Vec<String> = left_out
            .filter(|_| listed("lerna nx", manager))
            .map(|it| format!("!{it}"))
            .collect();
        let filters = [filters, left_out.iter().map(String::as_str).collect()].concat();
        let is_everywhere = listed("lerna nx", manager)
            || arguments.value(EVERYWHERE).is_some()
            || arguments.names.contains(&"workspaces");
        let folders = if is_everywhere || !filters.is_empty() {
            selected(self, &step.folder, &filters)
        } else {
            let mut around = paths::folders(&step.folder);
            vec![
                around
                    .find(|folder| self.files.contains(&paths::child(folder, MANIFEST)))?
                    .to_owned(),
            ]
        };
        let passed = passed_on(manager, words, name, &arguments);
        let name = if name == "t" { "test" } else { name };
        Some(
            folders
                .iter()
                .flat_map(|folder| self.package_script(folder, name, &passed, &step))
                .collect(),
        )
    }

    /// `run-s lint test:*` and `concurrently "npm:test" "vitest run"`.
    pub(crate) fn package_scripts(&self, words: &[String], step: &Step) -> Vec<Step> {
        let manifest = self.runners.document(&paths::child(&step.folder, MANIFEST));
        let steps = |word: &String| -> Vec<Step> {
            if word.contains(' ') {
                return self.script(word, LENIENT, &step.via(""));
            }
            let wanted = PathSet::globs("", [word.trim_start_matches("npm:")]);
            let names = entries(&manifest["scripts"]).filter(|(name, _)| wanted.matches(name));
            names
                .flat_map(|(name, _)| self.package_script(&step.folder, name, "", step))
                .collect()
        };
        words.iter().flat_map(steps).collect()
    }

    pub(super) fn package_script(
        &self,
        folder: &str,
        name: &str,
        passed: &str,
        caller: &Step,
    ) -> Vec<Step> {
        let path = paths::child(folder, MANIFEST);
        // One that leads back to itself has no more to show on its second round.
        let script = [path.clone(), name.to_owned()];
        if self.open_scripts.borrow().contains(&script) {
            return Vec::new();
        }
        self.open_scripts.borrow_mut().push(script);
        let manifest = self.runners.document(&path);
        let step = Step {
            folder: folder.to_owned(),
            ..caller.via(&path)
        };
        let stages = [
            (format!("pre{name}"), ""),
            (name.to_owned(), passed),
            (format!("post{name}"), ""),
        ];
        let steps = |(name, passed): (String, &str)| {
            let script = manifest["scripts"][name].as_str()?;
            Some(self.script(&format!("{script} {passed}"), LENIENT, &step))
        };
        let steps = stages.into_iter().filter_map(steps).flatten().collect();
        self.open_scripts.borrow_mut().pop();
        steps
    }
}

/// `deno task NAME`, after the tasks that it depends on.
pub(super) fn deno_task(tracer: &Tracer, words: &[String], caller: &Step) -> Option<Vec<Step>> {
    let [verb, name, passed @ ..] = words else {
        return None;
    };
    let configs = paths::folders(&caller.folder)
        .flat_map(|folder| DENO_CONFIGS.map(|name| paths::child(folder, name)));
    let path = configs
        .filter(|_| verb == "task")
        .find(|path| tracer.files.contains(path))?;
    let config = tracer.runners.document(&path);
    let task = config["tasks"].get(name)?;
    let needed = texts(&task["dependencies"])
        .into_iter()
        .map(|it| format!("deno task {}", quote(&[it])));
    let own = task
        .get("command")
        .unwrap_or(task)
        .as_str()
        .map(|it| format!("{it} {}", quote(passed)));
    let step = Step {
        folder: paths::folder(&path).to_owned(),
        ..caller.via(&path)
    };
    Some(
        needed
            .chain(own)
            .flat_map(|script| tracer.script(&script, LENIENT, &step))
            .collect(),
    )
}

/// The package filters and the script's name, if the words call a script.
fn script_call<'a>(manager: &str, arguments: &Arguments<'a>) -> Option<(Vec<&'a str>, &'a str)> {
    let mut filters: Vec<&str> = arguments.values(FILTER).collect();
    let mut names = arguments
        .names
        .iter()
        .copied()
        .skip_while(|name| listed(VERBS, name));
    let mut name = names.next()?;
    if name == "workspace" {
        filters.extend(names.next());
        name = names.find(|name| *name != "run")?;
    }
    let is_built_in = match manager {
        "bun" => (arguments.names.first()).is_some_and(|it| listed("test build", it)),
        "node" => arguments.value("--run").is_none(),
        _ => false,
    };
    (!is_built_in).then_some((filters, name))
}

/// npm keeps the options before `--` for itself.
fn passed_on(manager: &str, words: &[String], name: &str, arguments: &Arguments) -> String {
    let after = words
        .iter()
        .skip_while(|word| *word != name)
        .skip(1)
        .take_while(|word| *word != "--");
    let is_own = |word: &str| {
        arguments
            .options
            .iter()
            .any(|(option, value)| word.starts_with(option) || word == *value)
    };
    let keeps_options = listed("npm lerna nx", manager);
    let passed = after.filter(|word| !keeps_options || manager == "npm" && !is_own(word));
    quote(&passed.chain(arguments.rest).cloned().collect::<Vec<_>>())
}
