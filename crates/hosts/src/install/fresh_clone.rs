//! Git copies no hooks into a clone, so one in which nobody ran `init` gets them from its agent.

use std::fs;
use std::path::Path;

use anyhow::Result;
use sprag_repo::Repo;

use super::editor::is_executable;
use super::git_hooks::HOOKS;
use super::{Editor, Site, Step, lefthook, pre_commit, shim};

/// Adds the hooks that are absent, and moves or edits no file. Gives what is left for a person.
/// `binaries` is the folder in which a shim looks for sprag when `PATH` has none.
pub fn ensure_git_hooks(repo: &Repo, binaries: &Path) -> Result<Option<String>> {
    // Finding the site takes two runs of git, which the usual clone is spared.
    let usual = repo.common_dir().join("hooks/pre-commit");
    if repo.setting("core.hooksPath").is_none() && runs_sprag(&usual, repo.root()) {
        return Ok(None);
    }
    let site = Site::of(repo)?;
    let mut editor = Editor::new(&site.root);
    let absent = |hook: &&str| site.hooks.join(hook).symlink_metadata().is_err();
    if site.hooks == site.git_dir.join("hooks") {
        for hook in HOOKS.into_iter().filter(absent) {
            let (path, binaries) = (site.hooks.join(hook), binaries.to_string_lossy());
            editor.attempt(|editor| shim::install(editor, &path, hook, &binaries));
        }
    }
    let hook = site.hooks.join("pre-commit");
    if runs_sprag(&hook, &site.root) {
        return Ok(None);
    }
    let failure = editor.steps.iter().find_map(|step| match step {
        Step::Failed(error) => Some(format!("{error:#}.")),
        _ => None,
    });
    let foreign = || format!("{} does not run sprag: run `sprag init`.", hook.display());
    let cause = failure.or_else(|| site.why_git_skips("pre-commit"));
    Ok(Some(cause.unwrap_or_else(foreign)))
}

/// Whether the hook names sprag, or what its manager passes on to does.
fn runs_sprag(hook: &Path, root: &Path) -> bool {
    let text = fs::read_to_string(hook).unwrap_or_default();
    let mut next = vec![hook.to_owned()];
    if lefthook::wrote(&text) {
        next.extend(lefthook::config(root));
    }
    if pre_commit::wrote(&text) {
        next.extend(pre_commit::config(root));
        next.push(hook.with_extension("legacy"));
    }
    if hook.ends_with("_/pre-commit") {
        next.push(hook.with_file_name("../pre-commit"));
    }
    let names_sprag = |file| fs::read_to_string(file).is_ok_and(|text| text.contains("sprag"));
    is_executable(hook) && next.into_iter().any(names_sprag)
}
