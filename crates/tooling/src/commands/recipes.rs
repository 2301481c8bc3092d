//! The targets of a Makefile and the recipes of a justfile.

use std::borrow::Cow;
use std::sync::LazyLock;

use crate::runners::Condition;
use regex::{Captures, Regex};
use sprag_snapshot::paths;
use sprag_syntax::script::Variables;

use super::places::ROOT;
use super::{Arguments, LENIENT, Step, Tracer};

pub const MAKEFILES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];
pub const JUSTFILES: &[&str] = &["justfile", "Justfile", ".justfile"];

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:export |override )?([0-9A-Za-z_.-]+) *([:?+]*)= *(.*)")
        .expect("a valid pattern")
});
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\$|\$[({]([0-9A-Za-z_.-]+)[)}]|\{\{ *([0-9A-Za-z_-]+) *\}\}")
        .expect("a valid pattern")
});

/// An innermost call of one of Make's functions that choose among their arguments, or spell a path.
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    let names = "if|or|dir|abspath|realpath|firstword|lastword";
    Regex::new(&format!(r"\$\(((?:{names}) |patsubst %/,%,)([^()]*)\)")).expect("a valid pattern")
});

fn function_value(call: &Captures) -> String {
    let mut arguments = call[2].split(',').map(str::trim);
    let value = match call[1].trim_end() {
        "if" => {
            let is_empty = arguments.next() == Some("");
            arguments.nth(usize::from(is_empty))
        }
        "or" => arguments.find(|it| !it.is_empty()),
        "dir" => arguments.next().map(paths::folder),
        "firstword" => call[2].split_whitespace().next(),
        "lastword" => call[2].split_whitespace().next_back(),
        _ => arguments.next().map(|it| it.trim_end_matches('/')),
    };
    value.unwrap_or_default().to_owned()
}

#[derive(Default)]
struct Recipe {
    names: Vec<String>,
    prerequisites: String,
    lines: Vec<String>,
}

#[derive(Default)]
struct Cookbook {
    is_just: bool,
    variables: Variables,
    recipes: Vec<Recipe>,
}

impl Cookbook {
    fn read(path: &str, text: &str, is_just: bool) -> Self {
        let mut book = Self {
            is_just,
            ..Self::default()
        };
        book.variables.insert("MAKE".to_owned(), "make".to_owned());
        book.variables
            .insert("MAKEFILE_LIST".to_owned(), format!("${ROOT}/{path}"));
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            book.read_line(line);
        }
        book
    }

    fn read_line(&mut self, line: &str) {
        let is_command = line.starts_with('\t') || self.is_just && line.starts_with(' ');
        let code = line.split('#').next().unwrap_or(line).trim();
        if let Some(recipe) = self.recipes.last_mut().filter(|_| is_command) {
            recipe.lines.push(line.trim().to_owned());
        } else if let Some(found) = ASSIGNMENT.captures(code) {
            self.assign(&found[1], &found[2], &found[3]);
        } else if let Some((head, tail)) = code.split_once(':') {
            self.declare(head, tail);
        }
    }

    fn assign(&mut self, name: &str, operator: &str, value: &str) {
        let value = if self.is_just {
            value.trim_matches(['"', '\''])
        } else {
            value
        };
        let slot = self.variables.entry(name.to_owned()).or_default();
        *slot = if operator == "+" {
            format!("{slot} {value}")
        } else {
            value.to_owned()
        };
    }

    fn declare(&mut self, head: &str, tail: &str) {
        let (prerequisites, line) = tail
            .trim_start_matches(':')
            .split_once(';')
            .unwrap_or((tail, ""));
        let mut names: Vec<String> = head
            .trim_start_matches('@')
            .split_whitespace()
            .map(str::to_owned)
            .collect();
        if self.is_just {
            let parameters = names.split_off(names.len().min(1));
            let defaults = parameters
                .iter()
                .filter_map(|it| it.trim_start_matches(['*', '+']).split_once('='));
            defaults.for_each(|(name, value)| self.assign(name, "", value));
        }
        let lines = Vec::from_iter((!line.is_empty()).then(|| line.trim().to_owned()));
        self.recipes.push(Recipe {
            names,
            prerequisites: prerequisites.to_owned(),
            lines,
        });
    }

    /// An unknown variable is empty; `$$` is a dollar.
    fn expand(&self, text: &str, depth: u32) -> String {
        let value = |found: &Captures| match found
            .get(1)
            .or(found.get(2))
            .map(|name| self.variables.get(name.as_str()))
        {
            None => "$".to_owned(),
            Some(Some(value)) if depth < 4 && text.len() < 1000 => self.expand(value, depth + 1),
            Some(_) => String::new(),
        };
        let mut text = REFERENCE.replace_all(text, value).into_owned();
        while let Cow::Owned(simpler) = FUNCTION.replace_all(&text, function_value) {
            text = simpler;
        }
        text
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Recipe> {
        self.recipes
            .iter()
            .filter(move |recipe| recipe.names.iter().any(|it| it == name))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let names = self.recipes.iter().flat_map(|recipe| &recipe.names);
        names
            .map(String::as_str)
            .filter(|name| !name.starts_with('.'))
    }

    /// The recipes that making `goals` runs, prerequisites first. Of two with commands under
    /// one name, the later counts.
    fn plan(&self, mut goals: Vec<String>) -> Vec<&Recipe> {
        let mut next = 0;
        while let Some(goal) = goals.get(next).cloned() {
            let needed: String = self
                .named(&goal)
                .map(|recipe| self.expand(&recipe.prerequisites, 0) + " ")
                .collect();
            for name in needed.split([' ', '\t', '(', ')']) {
                goals.extend((!goals.iter().any(|goal| goal == name)).then(|| name.to_owned()));
            }
            next += 1;
        }
        let with_commands = |goal: &String| {
            self.named(goal)
                .filter(|recipe| !recipe.lines.is_empty())
                .last()
        };
        goals.iter().rev().filter_map(with_commands).collect()
    }
}

impl Tracer<'_> {
    pub fn recipe_names(&self, path: &str, is_just: bool) -> Vec<String> {
        let book = Cookbook::read(path, &self.files.text(path).unwrap_or_default(), is_just);
        book.names().map(str::to_owned).collect()
    }

    pub(crate) fn recipes(
        &self,
        files: &[&str],
        words: &[String],
        caller: &Step,
    ) -> Option<Vec<Step>> {
        let arguments = Arguments::new(words, "-C --directory -f --file --justfile");
        let caller = caller
            .clone()
            .inside(arguments.value("-C --directory").unwrap_or_default());
        let named = arguments.value("-f --file --justfile");
        let mut paths = named
            .iter()
            .chain(files)
            .map(|name| paths::join_clamped(&caller.folder, name));
        let path = paths.find(|path| self.files.contains(path))?;
        let mut book = Cookbook::read(&path, &self.text_with_includes(&path), files == JUSTFILES);
        let (assigned, mut goals): (Vec<&str>, Vec<&str>) =
            arguments.names.iter().partition(|name| name.contains('='));
        assigned
            .iter()
            .for_each(|assignment| book.read_line(assignment));
        goals.extend(book.names().next().filter(|_| goals.is_empty()));
        let is_lax = arguments
            .value("-i --ignore-errors -n --dry-run -t --touch")
            .is_some()
            || book.named(".IGNORE").next().is_some();
        let mut step = caller
            .via(&path)
            .provided(is_lax.then(|| Condition::ignored(" by make")));
        step.variables.extend(
            book.variables
                .iter()
                .map(|(name, value)| (name.clone(), book.expand(value, 0))),
        );
        let plan = book.plan(goals.into_iter().map(str::to_owned).collect());
        Some(
            plan.into_iter()
                .flat_map(|recipe| self.recipe(&book, recipe, &step))
                .collect(),
        )
    }

    fn text_with_includes(&self, path: &str) -> String {
        let text = self.files.text(path).unwrap_or_default();
        let included = text.lines().filter_map(|line| {
            line.trim_start_matches('-')
                .strip_prefix("include ")
                .or(line.strip_prefix("import "))
        });
        let paths = included.map(|name| {
            paths::join_clamped(paths::folder(path), name.trim_matches([' ', '"', '\'']))
        });
        let others: Vec<String> = paths.filter_map(|path| self.files.text(&path)).collect();
        format!("{text}\n{}", others.join("\n"))
    }

    fn recipe(&self, book: &Cookbook, recipe: &Recipe, step: &Step) -> Vec<Step> {
        if recipe
            .lines
            .first()
            .is_some_and(|line| line.starts_with("#!"))
        {
            return self.script(&book.expand(&recipe.lines.join("\n"), 0), LENIENT, step);
        }
        let steps = |line: &String| {
            let line = book.expand(line, 0);
            let command = line.trim_start_matches(['@', '-', '+', ' ']);
            let is_lax = line[..line.len() - command.len()].contains('-');
            let step = step
                .clone()
                .provided(is_lax.then(|| Condition::ignored(" by a leading `-`")));
            self.script(command, LENIENT, &step)
        };
        recipe.lines.iter().flat_map(steps).collect()
    }
}
