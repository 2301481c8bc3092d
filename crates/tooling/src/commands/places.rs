//! Paths that a script works out as it runs, such as `$(dirname "$0")/test.sh`.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use sprag_grammars::tools::listed;
use sprag_snapshot::{Snapshot, paths};
use sprag_syntax::script::Shell;

use super::Step;

/// Stands for the root of the repository, in the paths that are filled in here.
pub(super) const ROOT: &str = "$REPOSITORY_ROOT";

static OWN_FILE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\$BASH_SOURCE\b|\$\{BASH_SOURCE(\[0\])?(?:(?<folder>%/\*)|:-[^}]*)?\}";
    Regex::new(pattern).expect("a valid pattern")
});

/// How a script asks for its own file, for the root of the repository, or for its present folder.
static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
    let own = r"\$\{?(?:0|BASH_SOURCE)\b";
    let root = r"\$\{?(?:REPOSITORY_ROOT|GITHUB_WORKSPACE|CI_PROJECT_DIR|github_workspace_\w+)\b";
    let pattern = format!(
        r"(?<own>{own})|{root}|git rev-parse --show-toplevel|(?<here>\$\{{?PWD\b|\$\(pwd\b)"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

/// The plain names that are put after a variable or a command's output.
static TAIL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:^|[)}`"])(/[^\s)}`"';&$]*)"#).expect("a valid pattern"));

/// All that the commands which only spell a path in another way are written with.
const RESPELLING: &str = "shell cd pwd dirname realpath readlink CDPATH dev null P e f 0 1 2";

/// `word` as a plain path from the step's folder, if it surely is one in the repository.
pub fn located(files: &dyn Snapshot, word: &str, step: &Step) -> String {
    if let Some((option, value)) = word.split_once('=').filter(|_| word.starts_with('-')) {
        return format!("{option}={}", located(files, value, step));
    }
    let found = meanings(word, step).and_then(|it| it.into_iter().find(|it| has(files, it)));
    found.map_or_else(|| word.to_owned(), |it| paths::relative(&step.folder, &it))
}

/// `step`, after a `cd` to each of `folders`. One that stays unknown most often leads back.
pub fn after_moves(files: &dyn Snapshot, mut step: Step, folders: &[String]) -> Step {
    let mut plain = Step::default().inside(&step.folder);
    for written in folders {
        let folder = located(files, written, &step);
        plain = plain.inside(written);
        match folder.starts_with(['$', '`']) {
            true => step.folder.clone_from(&plain.folder),
            false => step = step.inside(&folder),
        }
    }
    step
}

/// The script that a command calls by a path. An unknown variable before it most often holds the
/// root, or the folder of the project or of the calling script.
pub fn script_path(files: &dyn Snapshot, written: &str, step: &Step) -> Option<String> {
    if !written.contains('/') || !written.ends_with("sh") && paths::name(written).contains('.') {
        return None;
    }
    let split = written.trim_start_matches("./").split_once('/');
    let guess = split
        .filter(|it| it.0.starts_with('$'))
        .and_then(|(_, rest)| {
            let around = std::iter::once(&step.folder).chain(step.trail.last());
            let folders = around.flat_map(|it| paths::folders(it));
            let mut found = folders.map(|it| paths::join_clamped(it, rest));
            found.find(|it| files.contains(it) && !step.trail.contains(it))
        });
    Some(guess.unwrap_or_else(|| paths::join_clamped(&step.folder, written)))
}

/// A file that `caller` sources, with its text. It is read as a part of that script, so where it
/// asks for its own path, that is filled in.
pub fn sourced(
    files: &dyn Snapshot,
    written: &str,
    shell: &Shell,
    caller: &Step,
) -> Option<(String, String)> {
    let step = after_moves(files, caller.clone(), &shell.folders);
    let path = script_path(
        files,
        &format!("./{}", located(files, written, &step)),
        &step,
    )?;
    let own = |found: &Captures| match found.name("folder") {
        Some(_) => format!("{ROOT}/{}.", paths::folder(&path)),
        None => format!("{ROOT}/{path}"),
    };
    let text = OWN_FILE.replace_all(&files.text(&path)?, own).into_owned();
    Some((path, text))
}

/// Of a pattern, only the folder that it starts in is looked for.
fn has(files: &dyn Snapshot, path: &str) -> bool {
    let pattern = path.find('*').or(path.find("..."));
    let plain = pattern.map_or(path, |at| paths::folder(&path[..at]));
    let folder = paths::join_folder_clamped("", plain);
    folder.is_empty() || files.contains(plain) || !files.under(&folder).is_empty()
}

/// The paths that `word` may stand for.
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
    // A path that the anchor starts comes before the steps up, and all else after them.
    let tails = Vec::from_iter(TAIL.captures_iter(after).map(|it| it[1].to_owned()));
    let (inner, outer) = tails.split_at(usize::from(after.starts_with('/')));
    let way = format!(
        "./{}/{}{}",
        inner.concat(),
        "../".repeat(steps_up),
        outer.concat()
    );
    let starts = starts(&anchor, step, steps_up > 0, !tails.is_empty());
    let found = starts.into_iter().filter_map(|it| paths::join(it, &way));
    Some(found.collect())
}

/// What the anchor may stand for, the likeliest first. It may have been put in a variable by a
/// script further out, or before a `cd`.
fn starts<'s>(anchor: &Captures, step: &'s Step, goes_up: bool, has_tail: bool) -> Vec<&'s str> {
    if anchor.name("own").is_some() {
        let scripts = step.trail.iter().rev().filter(|_| goes_up);
        scripts.map(String::as_str).collect()
    } else if anchor.name("here").is_none() {
        vec![""]
    } else if has_tail || step.folder.is_empty() {
        paths::folders(&step.folder).collect()
    } else {
        Vec::new()
    }
}
