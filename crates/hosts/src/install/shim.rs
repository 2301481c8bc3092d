//! sprag's own hook file, which runs the hook that it displaced.
//!
//! That hook moves to a sibling of the hooks folder, among links to its old neighbours. There its
//! name and its relative paths mean what they did, and many hooks act on both.

mod text;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::editor::{Editor, Step, make_executable, untouched};
use super::git_hooks::HOOKS;

/// The folder of displaced hooks.
pub fn earlier_hooks(hooks: &Path) -> PathBuf {
    hooks.with_file_name("before-sprag")
}

/// `path` is the hook's own, or the one to which a manager passes on.
pub fn install(editor: &mut Editor, path: &Path, hook: &str, binaries: &str) -> Result<()> {
    if path.is_symlink() && is_shim(path) {
        return Ok(());
    }
    if path.symlink_metadata().is_ok() && !is_shim(path) {
        displace(editor, path, hook).with_context(|| format!("cannot move {}", path.display()))?;
    }
    let current = fs::read_to_string(path).ok();
    editor.put(path, &text::looking_in(binaries, current.as_deref())?)?;
    make_executable(path)
}

/// Also finds a shim that pre-commit, prek or lefthook has renamed.
pub fn uninstall(editor: &mut Editor, hooks: &Path, hook: &str) -> Result<()> {
    let earlier = earlier_hooks(hooks).join(hook);
    for suffix in ["", ".legacy", ".old"] {
        let path = hooks.join(format!("{hook}{suffix}"));
        if is_shim(&path) && !path.is_symlink() {
            take_out(editor, &path, &earlier)?;
        }
    }
    clear_links(&earlier_hooks(hooks));
    Ok(())
}

/// Leaves the `earlier` hook in the shim's place, or else the lines that were added to the shim.
fn take_out(editor: &mut Editor, shim: &Path, earlier: &Path) -> Result<()> {
    let added = text::additions(&fs::read_to_string(shim)?).with_context(|| {
        let cause = "sprag's lines in it were edited, so take them out by hand";
        format!("{}: {cause}", untouched(shim))
    })?;
    if earlier.symlink_metadata().is_err() {
        return match added.is_empty() {
            true => editor.remove(shim),
            false => editor.put(shim, &added),
        };
    }
    if !added.is_empty() {
        let spare = spare_name(shim, "added");
        editor.put(&spare, &added)?;
        editor.advise(format!(
            "The lines that you added to the hook are in {}, where git does not run them.",
            spare.display()
        ));
    }
    // In one step, so that no interruption leaves the place empty.
    fs::rename(earlier, shim).with_context(|| format!("cannot move {} back", earlier.display()))?;
    editor.steps.push(Step::Wrote(shim.to_owned()));
    editor.advise(format!("Your earlier hook is back at {}.", shim.display()));
    Ok(())
}

/// `path.WORD-N`, with the first number that is free.
fn spare_name(path: &Path, word: &str) -> PathBuf {
    let mut names = (1..).map(|n| path.with_added_extension(format!("{word}-{n}")));
    let free = names.find(|name| name.symlink_metadata().is_err());
    free.expect("the numbers have no end")
}

fn is_shim(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|hook| text::is_shim(&hook))
}

fn displace(editor: &mut Editor, path: &Path, hook: &str) -> Result<()> {
    let hooks = path.parent().context("a hook has a folder")?;
    let folder = earlier_hooks(hooks);
    let earlier = folder.join(hook);
    fs::create_dir_all(&folder)?;
    if earlier.symlink_metadata().is_ok() {
        // Somebody wrote over the shim, and so over the hook behind it: keep that one, out of use.
        fs::rename(&earlier, spare_name(&earlier, "replaced"))?;
    }
    // The links come first, since a later run would not know that they are missing.
    #[cfg(unix)]
    link_neighbours(hooks, &folder)?;
    fs::rename(path, &earlier)?;
    editor.advise(format!(
        "Your {hook} hook still runs first. It is now {}.",
        earlier.display()
    ));
    Ok(())
}

#[cfg(unix)]
fn link_neighbours(hooks: &Path, folder: &Path) -> Result<()> {
    let back = Path::new("..").join(hooks.file_name().unwrap_or_default());
    for entry in fs::read_dir(hooks)? {
        let name = entry?.file_name();
        let link = folder.join(&name);
        let is_sample = link.extension().is_some_and(|suffix| suffix == "sample");
        if !is_sample && !is_hook(&link) && link.symlink_metadata().is_err() {
            let target = fs::read_link(hooks.join(&name)).unwrap_or_else(|_| back.join(&name));
            std::os::unix::fs::symlink(target, link)?;
        }
    }
    Ok(())
}

fn is_hook(path: &Path) -> bool {
    HOOKS.iter().any(|hook| path.ends_with(hook))
}

/// Removes the folder once nothing but links to neighbours is left in it.
fn clear_links(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    if paths.iter().all(|path| path.is_symlink() && !is_hook(path)) {
        // A folder of links that stays behind harms nothing.
        let _ = fs::remove_dir_all(folder);
    }
}
