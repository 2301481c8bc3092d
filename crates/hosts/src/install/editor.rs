//! Changes files and keeps an account of it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

#[derive(Debug)]
pub enum Step {
    Wrote(PathBuf),
    Removed(PathBuf),
    /// Something that the person should know or do next.
    Advice(String),
    /// A part that was left undone. The other parts go ahead.
    Failed(anyhow::Error),
}

pub struct Editor {
    pub root: PathBuf,
    pub steps: Vec<Step>,
}

impl Editor {
    pub fn new(root: &Path) -> Self {
        Self {
            root: real(root),
            steps: Vec::new(),
        }
    }

    pub fn attempt(&mut self, part: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = part(self) {
            self.steps.push(Step::Failed(error));
        }
    }

    pub fn advise(&mut self, text: impl Into<String>) {
        self.steps.push(Step::Advice(text.into()));
    }

    /// Writes a file of the work tree, through a symbolic link unless that leads out of the tree.
    pub fn write(&mut self, path: impl AsRef<Path>, text: &str) -> Result<()> {
        let path = self.root.join(path);
        let target = real(&path);
        if !target.starts_with(&self.root) {
            bail!(
                "{} leads out of the repository, so it was left untouched",
                path.display()
            );
        }
        self.put(&target, text)
    }

    /// Replaces exactly this path, unless it already holds `text`.
    pub(super) fn put(&mut self, path: &Path, text: &str) -> Result<()> {
        if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        sprag_repo::write_atomically(path, text.as_bytes())?;
        self.steps.push(Step::Wrote(path.to_owned()));
        Ok(())
    }

    /// Removes a file or a folder, if it is there.
    pub fn remove(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = self.root.join(path);
        let removed = match fs::symlink_metadata(&path) {
            Err(_) => return Ok(()),
            Ok(entry) if entry.is_dir() => fs::remove_dir_all(&path),
            Ok(_) => fs::remove_file(&path),
        };
        removed.with_context(|| format!("cannot remove {}", path.display()))?;
        self.steps.push(Step::Removed(path));
        Ok(())
    }

    /// Leaves of a file what `strip` does, and removes the file if `bare` is all that remains.
    pub(super) fn unmark(
        &mut self,
        path: &Path,
        strip: impl Fn(&str) -> String,
        bare: &str,
    ) -> Result<()> {
        // sprag marks no file that it cannot read as text.
        let Ok(text) = fs::read_to_string(path) else {
            return Ok(());
        };
        match strip(&text) {
            rest if rest == text => Ok(()),
            rest if rest == bare => self.remove(real(path)),
            rest => self.write(path, &rest),
        }
    }
}

/// `None` where there is no such file.
pub(super) fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).with_context(|| untouched(path)),
    }
}

pub(super) fn untouched(path: &Path) -> String {
    format!("{} was left untouched", path.display())
}

/// Resolves symbolic links, also where the end of the path does not exist yet.
pub(super) fn real(path: &Path) -> PathBuf {
    if let Ok(real) = fs::canonicalize(path) {
        return real;
    }
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
        return path.to_owned();
    };
    let dangles = fs::metadata(path).is_err_and(|error| error.kind() == ErrorKind::NotFound);
    match fs::read_link(path) {
        Ok(target) if dangles => real(&parent.join(target)),
        _ => real(parent).join(name),
    }
}

#[cfg(unix)]
pub(super) fn make_executable(path: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs::set_permissions(path, fs::Permissions::from_mode(0o755))
        .with_context(|| format!("cannot make {} executable", path.display()))
}

#[cfg(not(unix))]
pub(super) fn make_executable(_path: &Path) -> Result<()> {
    Ok(())
}

/// Whether git would run this file as a hook.
pub(super) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| {
        #[cfg(unix)]
        return std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o100 != 0;
        #[cfg(not(unix))]
        return file.is_file();
    })
}
