//! Chooses how sprag joins the git hooks that a repository has.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::editor::is_executable;
pub use super::shim::earlier_hooks;
use super::{Editor, Site, lefthook, pre_commit, script, shim, structured};

/// The merge hook is often a link to the commit hook, so it is dealt with before that one moves.
pub const HOOKS: [&str; 2] = ["pre-merge-commit", "pre-commit"];

/// `binaries` is the folder in which a shim looks for sprag when `PATH` has none.
pub fn install(editor: &mut Editor, site: &Site, binaries: &Path) {
    let husky = husky_scripts(site).map(|folder| HOOKS.map(|hook| folder.join(hook)));
    for path in husky.iter().flatten().filter(|path| script::is_shell(path)) {
        editor.attempt(|editor| script::install(editor, path));
    }
    if !site.runs_husky() {
        editor.attempt(|editor| {
            site.require_own_hooks()?;
            let binaries = binaries.to_string_lossy();
            let mut hooks = HOOKS.iter();
            hooks.try_for_each(|hook| join(editor, site, hook, &binaries))
        });
    } else if !site.hooks.join("pre-commit").exists() {
        editor.advise("husky runs no hook in this worktree until `npx husky` has run here.");
    }
}

pub fn uninstall(editor: &mut Editor, site: &Site) {
    let root = &site.root;
    for config in [lefthook::config(root), pre_commit::config(root)] {
        editor.attempt(|editor| config.map_or(Ok(()), |path| structured::remove(editor, &path)));
    }
    let own = site.require_own_hooks().is_ok().then(|| site.hooks.clone());
    let folders = [own, husky_scripts(site), Some(site.git_dir.join("hooks"))];
    for folder in folders.iter().flatten() {
        for hook in HOOKS {
            editor.attempt(|editor| script::uninstall(editor, &folder.join(hook)));
            editor.attempt(|editor| shim::uninstall(editor, folder, hook));
        }
    }
}

/// A manager's config gets an entry wherever the manager would otherwise push a shim aside. Where
/// no manager runs this hook yet, a shim does, so that the gate is shut from now on.
fn join(editor: &mut Editor, site: &Site, hook: &str, binaries: &str) -> Result<()> {
    let path = site.hooks.join(hook);
    let current = fs::read_to_string(&path).unwrap_or_default();
    let in_lefthook = lefthook::config(&site.root)
        .is_some_and(|config| succeeds(editor, |editor| lefthook::join(editor, &config, hook)));
    if in_lefthook && lefthook::wrote(&current) {
        return shim::uninstall(editor, &site.hooks, hook);
    }
    if pre_commit::wrote(&current) {
        return join_pre_commit(editor, site, hook, binaries);
    }
    if !site.hooks_are_tracked() {
        return shim::install(editor, &path, hook, binaries);
    }
    if script::is_shell(&path) && (is_executable(&path) || !path.exists()) {
        return script::install(editor, &path);
    }
    // A file that the team shares holds no path of this machine.
    shim::install(editor, &path, hook, "")
}

fn join_pre_commit(editor: &mut Editor, site: &Site, hook: &str, binaries: &str) -> Result<()> {
    let joined = pre_commit::config(&site.root).map(|config| pre_commit::join(editor, &config));
    if let Some(Err(error)) = &joined {
        editor.advise(format!(
            "{error:#}\nUntil then a hook of this clone runs sprag."
        ));
    }
    if let Some(Ok(())) = joined {
        return shim::uninstall(editor, &site.hooks, hook);
    }
    // Both managers run a hook of this name before their own.
    let legacy = site.hooks.join(format!("{hook}.legacy"));
    shim::install(editor, &legacy, hook, binaries)
}

fn succeeds(editor: &mut Editor, part: impl FnOnce(&mut Editor) -> Result<()>) -> bool {
    let outcome = part(editor);
    let succeeded = outcome.is_ok();
    editor.attempt(|_| outcome);
    succeeded
}

fn husky_scripts(site: &Site) -> Option<PathBuf> {
    if site.runs_husky() {
        return site.hooks.parent().map(Path::to_owned);
    }
    Some(site.root.join(".husky")).filter(|folder| folder.is_dir())
}
