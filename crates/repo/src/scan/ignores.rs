//! Which untracked files git ignores.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{Repo, config, name};

/// The patterns of one folder, and through `outer` those above it. They are read only once an
/// untracked file turns up.
pub struct Ignores<'o> {
    outer: Option<&'o Ignores<'o>>,
    folder: &'o Path,
    /// Later ones win.
    sources: Vec<PathBuf>,
    ignore_case: bool,
    composes_names: bool,
    patterns: OnceLock<Gitignore>,
}

impl<'o> Ignores<'o> {
    /// What applies below every `.gitignore`: the user's and the repository's own lists.
    pub fn outermost(root: &'o Path, repo: Option<&Repo>) -> Self {
        let users = repo.and_then(|repo| {
            let named = repo.path_setting("core.excludesFile");
            named.map(|path| root.join(path)).or_else(default_list)
        });
        let own = repo.map(|repo| repo.common_dir().join("info/exclude"));
        Self {
            outer: None,
            folder: root,
            sources: users.into_iter().chain(own).collect(),
            ignore_case: repo.is_some_and(|repo| repo.flag("core.ignoreCase") == Some(true)),
            composes_names: repo.is_some_and(config::composes_names),
            patterns: OnceLock::new(),
        }
    }

    /// These patterns, overruled by the `.gitignore` in `folder`.
    pub fn within(&'o self, folder: &'o Path) -> Self {
        Self {
            outer: Some(self),
            folder,
            sources: vec![folder.join(".gitignore")],
            ignore_case: self.ignore_case,
            composes_names: self.composes_names,
            patterns: OnceLock::new(),
        }
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let layers = std::iter::successors(Some(self), |layer| layer.outer);
        let mut answers = layers.map(|layer| {
            let relative = path.strip_prefix(layer.folder).unwrap_or(path);
            let patterns = layer.patterns.get_or_init(|| layer.compile());
            let composed = relative.to_str().and_then(|text| self.composed(text));
            patterns.matched(composed.as_ref().map_or(relative, Path::new), is_folder)
        });
        answers
            .find(|at| !at.is_none())
            .is_some_and(|at| at.is_ignore())
    }

    fn composed(&self, text: &str) -> Option<String> {
        match self.composes_names {
            true => name::composed(text),
            false => None,
        }
    }

    /// Like git, passes over a list that cannot be read and a pattern that makes no sense.
    fn compile(&self) -> Gitignore {
        let mut builder = GitignoreBuilder::new(".");
        let _ = builder.case_insensitive(self.ignore_case);
        for bytes in self.sources.iter().flat_map(std::fs::read) {
            let text = String::from_utf8_lossy(&bytes);
            let text = self.composed(&text).map_or(text, Into::into);
            for line in text.trim_start_matches('\u{feff}').lines() {
                // To git a brace is an ordinary character.
                let _ = builder.add_line(None, &line.replace('{', "[{]").replace('}', "[}]"));
            }
        }
        builder.build().unwrap_or_else(|_| Gitignore::empty())
    }
}

fn default_list() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CONFIG_HOME").filter(|path| !path.is_empty());
    let folder = named
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".config")));
    Some(folder?.join("git/ignore"))
}
