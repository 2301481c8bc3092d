//! sprag's own hook file, which runs the hook that it displaced.
//!
//! That hook moves to a sibling of the hooks folder, among links to its old neighbours. There its
//! name and its relative paths mean what they did, and many hooks act on both.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::editor::{Editor, make_executable};
use super::git_hooks::HOOKS;

const SHIM: &str = include_str!("../../templates/git/shim");
const SIGNATURE: &str = "# sprag shim ";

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
    let fallback = format!("installed_in={}\n", shlex::try_quote(binaries)?);
    let shim = SHIM.replace("\r\n", "\n");
    editor.put(path, &shim.replacen("installed_in=\n", &fallback, 1))?;
    make_executable(path)
}

/// Also finds a shim that pre-commit, prek or lefthook has renamed.
pub fn uninstall(editor: &mut Editor, hooks: &Path, hook: &str) -> Result<()> {
    let earlier = earlier_hooks(hooks).join(hook);
    for suffix in ["", ".legacy", ".old"] {
        let path = hooks.join(format!("{hook}{suffix}"));
        if !is_shim(&path) || path.is_symlink() {
            continue;
        }
        editor.remove(&path)?;
        if earlier.symlink_metadata().is_ok() {
            fs::rename(&earlier, &path)
                .with_context(|| format!("cannot move {} back", earlier.display()))?;
            editor.advise(format!("Your earlier hook is back at {}.", path.display()));
        }
    }
    clear_links(&earlier_hooks(hooks));
    Ok(())
}

fn is_shim(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| text.lines().any(|line| line.starts_with(SIGNATURE)))
}

fn displace(editor: &mut Editor, path: &Path, hook: &str) -> Result<()> {
    let hooks = path.parent().context("a hook has a folder")?;
    let folder = earlier_hooks(hooks);
    let earlier = folder.join(hook);
    fs::create_dir_all(&folder)?;
    if earlier.symlink_metadata().is_ok() {
        // Somebody wrote over the shim, and so over the hook behind it: keep that one, out of use.
        let mut spares = (1..).map(|n| folder.join(format!("{hook}.replaced-{n}")));
        let spare = spares.find(|spare| spare.symlink_metadata().is_err());
        fs::rename(&earlier, spare.context("some name is free")?)?;
    }
    fs::rename(path, &earlier)?;
    #[cfg(unix)]
    link_neighbours(hooks, &folder)?;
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
