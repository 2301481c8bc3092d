//! Writes that a kill or a full disk cannot leave half done.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// Creates missing folders, keeps the permissions of an existing file and writes through a
/// symbolic link.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    let path = path.as_ref();
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
    target
        .and_then(|target| replace(&target, |file| file.write_all(bytes.as_ref())))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub(crate) fn replace(
    path: &Path,
    fill: impl FnOnce(&mut fs::File) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // The default would make the file private, whatever the umask says.
    let mut draft = tempfile::Builder::new().make_in(folder, |at| fs::File::create_new(at))?;
    fill(draft.as_file_mut())?;
    if let Ok(existing) = fs::metadata(path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.persist(path)?;
    Ok(())
}
