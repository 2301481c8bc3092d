//! Brings `.sprag/` in the work tree up to date.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use sprag_gate::baseline::{BASELINE_DIR, Baseline, Revision, SCOPE_PATH, revise};
use sprag_gate::policy::CONFIG_PATH;
use sprag_gate::waiver::{WAIVERS_DIR, Waiver};
use sprag_gate::{Policy, Side};
use sprag_repo::write_atomically;
use sprag_snapshot::Snapshot;

use crate::workspace::{View, Workspace};

/// The baseline mirrors the source tree, where an ignore rule such as `build/` would cut it.
const UNIGNORE: (&str, &str) = (
    ".sprag/.gitignore",
    "# All of this folder is committed.\n!*\n",
);

pub struct Rewrite {
    pub entries: usize,
    /// Debt that may not be recorded.
    pub refused: usize,
    pub files_changed: usize,
    pub waivers_pruned: usize,
}

/// Writes the first baseline and gives its number of entries. Run again, it adds no new debt.
pub fn adopt(workspace: &Workspace) -> Result<usize> {
    Ok(rewrite_baseline(workspace)?.entries)
}

pub fn rewrite_baseline(workspace: &Workspace) -> Result<Rewrite> {
    let ((tree, _), head) = (workspace.own_work_tree()?, workspace.head()?);
    let policy = Policy::load(&tree)?.context("there is no .sprag.toml; run `sprag init`")?;
    // Until the config is committed, the work tree is all the past that there is.
    let base = if head.contains(CONFIG_PATH) {
        &head
    } else {
        &tree
    };
    let changed = base.changed_paths(&tree);
    let sides = [&Side::new(base), &Side::new(&tree)];
    tree.prefetch(&policy.sources(sides[1]));
    let waivers = Waiver::all_in(&tree, &[])?;
    let revision = revise(&Baseline::open(base, &changed)?, sides, &policy, &waivers)?;
    base.check().and(tree.check())?;
    let spent = spent_waivers(workspace, [&head, &tree], &revision)?;
    let files_changed = write(workspace.root(), &tree, &revision)?;
    remove(workspace.root(), &spent)?;
    Ok(Rewrite {
        entries: revision.entries,
        refused: revision.refused,
        files_changed,
        waivers_pruned: spent.len(),
    })
}

/// Those that hold no debt and have landed: CI still needs a waiver that is only on a branch.
fn spent_waivers(
    workspace: &Workspace,
    [head, tree]: [&View; 2],
    revision: &Revision,
) -> Result<Vec<Arc<str>>> {
    let mut spent = tree.under(WAIVERS_DIR).to_vec();
    spent.retain(|path| path.ends_with(".toml") && !revision.waivers_in_use.contains(&**path));
    spent.retain(|path| head.id(path) == tree.id(path));
    if let Ok(trunk) = workspace.resolve("refs/remotes/origin/HEAD") {
        let trunk = workspace.commit(&trunk)?;
        spent.retain(|path| trunk.contains(path));
    }
    Ok(spent)
}

fn write(root: &Path, tree: &View, revision: &Revision) -> Result<usize> {
    let files = revision.files.iter().map(|(path, text)| (&**path, &**text));
    let mut files: Vec<_> = files.collect();
    // The scope says that the baseline is whole, so it comes last.
    files.sort_by_key(|(path, _)| *path == SCOPE_PATH);
    files.retain(|(path, text)| {
        tree.text(path)
            .is_none_or(|old| !old.lines().eq(text.lines()))
    });
    if !tree.contains(UNIGNORE.0) {
        files.insert(0, UNIGNORE);
    }
    for (path, text) in &files {
        write_atomically(root.join(path), text.as_bytes())?;
    }
    let mut stale = tree.under(BASELINE_DIR).to_vec();
    stale.retain(|path| path.ends_with(".toml") && !revision.files.contains_key(&**path));
    remove(root, &stale)?;
    Ok(files.len() + stale.len())
}

/// Also removes the folders that this empties.
fn remove(root: &Path, paths: &[Arc<str>]) -> Result<()> {
    for path in paths {
        let file = root.join(&**path);
        fs::remove_file(&file).with_context(|| format!("cannot remove {path}"))?;
        let folders = file.ancestors().skip(1);
        let _first_with_content = folders.map(fs::remove_dir).find(Result::is_err);
    }
    Ok(())
}
