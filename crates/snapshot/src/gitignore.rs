//! Git's patterns, as `.gitignore`, `.gitattributes` and `CODEOWNERS` write them.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{Snapshot, paths};

/// Whether the snapshot's own `.gitignore` files ignore the file at `path`.
pub fn is_ignored(files: &dyn Snapshot, path: &str) -> bool {
    let verdict = |folder: &str| {
        let patterns = compile(&files.text(&paths::child(folder, ".gitignore"))?);
        let found = patterns.matched_path_or_any_parents(&path[folder.len()..], false);
        (!found.is_none()).then(|| found.is_ignore())
    };
    paths::folders(path).find_map(verdict).unwrap_or(false)
}

/// The pattern that starts a line of `.gitattributes` or `CODEOWNERS`.
pub struct Pattern<'f> {
    folder: &'f str,
    compiled: Gitignore,
    /// `docs/*` keeps to one folder, where `docs` takes all below it.
    is_shallow: bool,
}

impl<'f> Pattern<'f> {
    pub fn new(folder: &'f str, written: &str) -> Self {
        Self {
            folder,
            compiled: compile(written),
            is_shallow: written.ends_with("/*"),
        }
    }

    pub fn matches(&self, path: &str) -> bool {
        let Some(inside) = path.strip_prefix(self.folder) else {
            return false;
        };
        let found = if self.is_shallow {
            self.compiled.matched(inside, false)
        } else {
            self.compiled.matched_path_or_any_parents(inside, false)
        };
        found.is_ignore()
    }
}

/// Like git, passes over a pattern that makes no sense, and takes a brace for itself.
fn compile(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in text.lines() {
        let _ = builder.add_line(None, &line.replace('{', "[{]").replace('}', "[}]"));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MemorySnapshot;

    #[test]
    fn the_nearest_file_and_its_last_line_decide() {
        let files = MemorySnapshot::new([
            (".gitignore", "*.py\r\n!keep.py\r\n/out/\r\n"),
            ("app/.gitignore", "!main.py\n"),
        ]);
        let paths = [
            "a/b.py",
            "a/keep.py",
            "app/main.py",
            "out/a/b.js",
            "a/out/b.js",
        ];
        let ignored = paths.map(|path| is_ignored(&files, path));
        assert_eq!(ignored, [true, false, false, true, false]);
    }

    #[test]
    fn a_pattern_starts_in_its_folder() {
        assert!(Pattern::new("a/", "docs").matches("a/b/docs/c/d.md"));
        assert!(!Pattern::new("a/", "docs").matches("docs/d.md"));
        assert!(!Pattern::new("", "docs/*").matches("docs/c/d.md"));
    }
}
