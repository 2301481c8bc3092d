//! Where a clone's git hooks live.

use std::path::PathBuf;

use anyhow::{Result, bail};
use sprag_repo::Repo;

use super::editor::{is_executable, real};

pub struct Site {
    pub root: PathBuf,
    /// The git directory that all worktrees share.
    pub git_dir: PathBuf,
    /// The folder from which git runs hooks. It need not exist.
    pub hooks: PathBuf,
    /// Whether `core.hooksPath` is set for more than this repository.
    is_global: bool,
}

impl Site {
    pub fn of(repo: &Repo) -> Result<Self> {
        let hooks = repo.git(["rev-parse", "--git-path", "hooks"])?;
        // git fails where the key is unset.
        let scope = repo.git(["config", "--show-scope", "core.hooksPath"]);
        let scope = scope.unwrap_or_default();
        Ok(Self {
            root: real(repo.root()),
            git_dir: real(repo.common_dir()),
            hooks: real(&repo.root().join(hooks)),
            is_global: scope.starts_with("global") || scope.starts_with("system"),
        })
    }

    /// Why git would not even start this hook, and the mend.
    pub fn why_git_skips(&self, hook: &str) -> Option<String> {
        let path = self.hooks.join(hook);
        let shown = path.display();
        if is_executable(&path) {
            None
        } else if path.exists() {
            Some(format!("{shown} is not executable: run `chmod +x` on it."))
        } else if self.runs_husky() {
            Some(format!("{shown} is missing: run `npx husky`."))
        } else {
            let refusal = self.require_own_hooks().err();
            let missing = format!("{shown} is missing: run `sprag init`.");
            Some(refusal.map_or(missing, |refusal| format!("{refusal}.")))
        }
    }

    /// husky 9 points git at `_`, from where it runs the scripts one folder up.
    pub(super) fn runs_husky(&self) -> bool {
        self.hooks_are_tracked() && self.hooks.ends_with("_")
    }

    /// Whether the hooks are files of the work tree, which the whole team gets.
    pub(super) fn hooks_are_tracked(&self) -> bool {
        self.hooks.starts_with(&self.root) && !self.hooks.starts_with(&self.git_dir)
    }

    /// Refuses a hooks folder that other repositories may use too.
    pub(super) fn require_own_hooks(&self) -> Result<()> {
        let main_tree = self.git_dir.parent();
        let main_tree = main_tree.filter(|_| self.git_dir.ends_with(".git"));
        let homes = [&self.root, main_tree.unwrap_or(&self.git_dir)];
        if !self.is_global && homes.iter().any(|home| self.hooks.starts_with(home)) {
            return Ok(());
        }
        let own = self.git_dir.join("hooks");
        bail!(
            "no git hook was installed: core.hooksPath leads to {}, which is not this repository's alone.\n\
             Call `{}` from the hooks there, or give this repository its own with\n\
             `git config core.hooksPath {}` and run `sprag init` again",
            self.hooks.display(),
            super::CHECK,
            shlex::try_quote(&own.to_string_lossy())?,
        )
    }
}
