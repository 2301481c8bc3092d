//! Paths that a script works out as it runs, such as `$(dirname "$0")/test.sh`.

use std::sync::LazyLock;

use regex::Regex;
use sprag_grammars::tools::listed;
use sprag_snapshot::paths;

use super::{Step, Tracer};

/// How a script asks for its own file, or for the root of the repository.
static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
    let own = r"\$\{?(?:0|BASH_SOURCE)\b";
    let root = r"\$\{?(?:GITHUB_WORKSPACE\b|CI_PROJECT_DIR\b|github_workspace_\w+)";
    let pattern = format!("(?<own>{own})|{root}|git rev-parse --show-toplevel");
    Regex::new(&pattern).expect("a valid pattern")
});

/// The plain names that are put after a variable or a command's output.
static TAIL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:^|[)}`"])(/[^\s)}`"';&$]*)"#).expect("a valid pattern"));

/// All that the commands which only spell a path in another way are written with.
const RESPELLING: &str = "cd pwd dirname realpath readlink CDPATH dev null P e f 0 1 2";

impl Tracer<'_> {
    /// `word` as a plain path from the step's folder, if it surely is one in the repository.
    pub(crate) fn located(&self, word: &str, step: &Step) -> String {
        if let Some((option, value)) = word.split_once('=').filter(|_| word.starts_with('-')) {
            return format!("{option}={}", self.located(value, step));
        }
        let found = meanings(word, step).and_then(|it| it.into_iter().find(|it| self.has(it)));
        found.map_or_else(|| word.to_owned(), |it| seen_from(&step.folder, &it))
    }

    /// `step`, after a `cd` to each of `folders`. One that stays unknown most often leads back.
    pub(super) fn after_moves(&self, mut step: Step, folders: &[String]) -> Step {
        let mut plain = Step::default().inside(&step.folder);
        for written in folders {
            let folder = self.located(written, &step);
            plain = plain.inside(written);
            step.folder = match folder.starts_with(['$', '`']) {
                true => plain.folder.clone(),
                false => step.clone().inside(&folder).folder,
            };
        }
        step
    }

    /// The file that a command calls. An unknown variable before it most often holds the root, or
    /// the folder of the project or of the calling script.
    pub(super) fn script_path(&self, written: &str, step: &Step) -> String {
        let split = written.split_once('/').filter(|it| it.0.starts_with('$'));
        let guess = split.and_then(|(_, rest)| {
            let around = std::iter::once(&step.folder).chain(step.trail.last());
            let folders = around.flat_map(|it| paths::folders(it));
            let mut found = folders.map(|it| paths::join_clamped(it, rest));
            found.find(|it| self.files.contains(it) && !step.trail.contains(it))
        });
        guess.unwrap_or_else(|| paths::join_clamped(&step.folder, written))
    }

    /// Of a pattern, only the folder that it starts in is looked for.
    fn has(&self, path: &str) -> bool {
        let pattern = path.find('*').or(path.find("..."));
        let plain = pattern.map_or(path, |at| paths::folder(&path[..at]));
        let folder = paths::join_folder_clamped("", plain);
        folder.is_empty() || self.files.contains(plain) || !self.files.under(&folder).is_empty()
    }
}

/// The paths that `word` may stand for. A script further out may have set the variable that held it.
fn meanings(word: &str, step: &Step) -> Option<Vec<String>> {
    let anchor = ANCHOR.captures(Some(word).filter(|it| it.starts_with(['$', '`']))?)?;
    let span = anchor.get_match().range();
    let (before, after) = (&word[..span.start], &word[span.end..]);
    let commands = format!("{before} {}", TAIL.replace_all(after, " "));
    let mut names = commands.split(|c: char| !c.is_alphanumeric());
    if !names.all(|it| it.is_empty() || listed(RESPELLING, it)) {
        return None;
    }
    let steps_up = commands.matches("dirname").count() + commands.matches("%/*").count();
    let tails = String::from_iter(TAIL.captures_iter(after).map(|it| it[1].to_owned()));
    let way = "../".repeat(steps_up) + &tails;
    if anchor.name("own").is_none() {
        return paths::join("", &format!("./{way}")).map(|it| vec![it]);
    }
    let scripts = step.trail.iter().rev().filter(|_| steps_up > 0);
    let found = scripts.filter_map(|it| paths::join(it, &way));
    Some(found.collect())
}

fn seen_from(folder: &str, path: &str) -> String {
    match path.strip_prefix(folder) {
        Some(inside) => format!("./{inside}"),
        None => "../".repeat(folder.matches('/').count()) + path,
    }
}
