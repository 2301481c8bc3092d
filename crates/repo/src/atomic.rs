//! Writes that a kill or a full disk cannot leave half done.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Creates missing folders, keeps the permissions of an existing file and writes through a
/// symbolic link.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    let path = path.as_ref();
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
    let fill = |file: &mut fs::File| file.write_all(bytes.as_ref());
    let write = |target: PathBuf| {
        // The git directory may be read-only, or on another file system.
        let from_git_dir =
            git_dir_above(&target).map(|drafts| replace_from(&drafts, &target, fill));
        from_git_dir
            .filter(Result::is_ok)
            .unwrap_or_else(|| replace(&target, fill))
    };
    target
        .and_then(write)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// For a file of a work tree, the place where a draft that a kill leaves behind is not committed.
fn git_dir_above(path: &Path) -> Option<PathBuf> {
    if path.iter().any(|part| part == ".git") {
        return None;
    }
    let root = path
        .ancestors()
        .skip(1)
        .find(|folder| folder.join(".git").exists())?;
    let link = fs::read_to_string(root.join(".git")).unwrap_or_default();
    Some(root.join(link.strip_prefix("gitdir: ").map_or(".git", str::trim_end)))
}

pub(crate) fn replace(
    path: &Path,
    fill: impl FnOnce(&mut fs::File) -> io::Result<()>,
) -> io::Result<()> {
    replace_from(path.parent().unwrap_or(path), path, fill)
}

fn replace_from(
    drafts: &Path,
    path: &Path,
    fill: impl FnOnce(&mut fs::File) -> io::Result<()>,
) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    // The default would make the file private, whatever the umask says.
    let mut draft = tempfile::Builder::new().make_in(drafts, |at| fs::File::create_new(at))?;
    fill(draft.as_file_mut())?;
    if let Ok(existing) = fs::metadata(path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.persist(path)?;
    Ok(())
}
