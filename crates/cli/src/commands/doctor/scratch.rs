//! A copy of the work tree and its hooks, with no remote, that goes when it is dropped.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sprag_engine::process::{self, Echo, Finished};
use sprag_gate::policy::CONFIG_PATH;
use sprag_gate::{Policy, Rule, Severity};
use sprag_hosts::install::Site;
use sprag_hosts::install::git_hooks::earlier_hooks;
use sprag_repo::Repo;
use tempfile::TempDir;

use crate::commands::init::wiring::lasting_path;

/// A hook manager may build its tools on the first run.
const TIMEOUT: Duration = Duration::from_secs(600);
/// Larger files are data, which no hook needs in order to start.
const LARGEST_FILE: u64 = 16 << 20;
/// Ignored folders that hold the programs of hooks. They are linked, not copied.
const TOOL_FOLDERS: [&str; 3] = ["node_modules", ".venv", "venv"];
const PLANTED_PATH: &str = "sprag_doctor.py";
const PLANTED_NAME: &str = "planted_regression";

pub struct Scratch {
    folder: TempDir,
    /// The complexity that blocks at [`PLANTED_PATH`], if the policy lets any.
    too_complex: Option<u32>,
}

impl Scratch {
    pub fn copy(repo: &Repo, site: &Site, policy: &Policy) -> Result<Self> {
        let limit = policy.limits_for(PLANTED_PATH).complexity;
        let blocks = policy.severity(Rule::Complexity) == Severity::Block;
        let scratch = Self {
            folder: TempDir::with_prefix("sprag-doctor-")?,
            too_complex: (blocks && policy.gates(PLANTED_PATH) && limit < 1000).then(|| limit + 1),
        };
        scratch.copy_files(repo)?;
        scratch.must("git init -q --template= && git symbolic-ref HEAD refs/heads/sprag-doctor")?;
        scratch.must("git config core.fsmonitor false && git config user.name sprag")?;
        scratch.must("git config user.email doctor@sprag.invalid && git add -A -f")?;
        scratch.must(
            "git -c core.hooksPath=/dev/null update-ref HEAD \
             \"$(git commit-tree --no-gpg-sign -m base \"$(git write-tree)\")\"",
        )?;
        scratch.copy_hooks(repo, site)?;
        Ok(scratch)
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    fn copy_files(&self, repo: &Repo) -> Result<()> {
        let list =
            |which: &[&str]| repo.git([&["ls-files", "-z", "--exclude-standard"], which].concat());
        let names = list(&["-co"])? + &list(&["-oi", "--directory"])?;
        for name in names.split_terminator('\0') {
            let name = name.trim_end_matches('/');
            let (from, to) = (repo.root().join(name), self.root().join(name));
            if TOOL_FOLDERS.iter().any(|tools| from.ends_with(tools)) {
                link(&from, &to)?;
            } else if from.is_symlink() || !from.is_dir() {
                copy(&from, &to)?;
            }
        }
        Ok(())
    }

    /// Hooks from outside the repository run where they are.
    fn copy_hooks(&self, repo: &Repo, site: &Site) -> Result<()> {
        let in_git_dir = site.hooks.strip_prefix(&site.git_dir);
        let inside = in_git_dir.map(|rest| Path::new(".git").join(rest));
        let inside = inside.or_else(|_| site.hooks.strip_prefix(&site.root).map(Path::to_owned));
        if let Ok(folder) = &inside {
            let folder = self.root().join(folder);
            copy(&site.hooks, &folder)?;
            copy(&earlier_hooks(&site.hooks), &earlier_hooks(&folder))?;
        }
        let hooks = inside.unwrap_or_else(|_| site.hooks.clone());
        if repo.setting("core.hooksPath").is_some() || hooks != Path::new(".git/hooks") {
            let mut git = self.command("git");
            git.args(["config", "core.hooksPath"]).arg(hooks);
            ensure!(git.status()?.success(), "cannot set up the scratch copy");
        }
        Ok(())
    }

    /// Prose, which no rule of any policy objects to.
    pub fn make_clean_change(&self) -> Result<()> {
        let text = "# A clean change\n";
        Ok(fs::write(self.root().join("sprag_doctor.md"), text)?)
    }

    /// A function over the limit or, where the policy lets that be, the loss of the policy.
    pub fn plant_regression(&self) -> Result<()> {
        let Some(complexity) = self.too_complex else {
            return Ok(fs::remove_file(self.root().join(CONFIG_PATH))?);
        };
        let branch = |n| format!("    if value == {n}:\n        total += {n}\n");
        let branches: String = (1..complexity).map(branch).collect();
        let head = format!("def {PLANTED_NAME}(value: int) -> int:\n    total = 0\n");
        let function = format!("{head}{branches}    return total\n");
        Ok(fs::write(self.root().join(PLANTED_PATH), function)?)
    }

    /// Whether this output holds sprag's finding on the planted regression.
    pub fn is_finding_in(&self, output: &str) -> bool {
        let (rule, place) = match self.too_complex {
            Some(_) => (Rule::Complexity, PLANTED_NAME),
            None => (Rule::Policy, CONFIG_PATH),
        };
        output.contains(rule.name()) && output.contains(place)
    }

    pub fn reset(&self) -> Result<()> {
        self.must("git read-tree --reset -u HEAD && git clean -fq && rm -rf .git/sprag")
    }

    pub fn shell(&self, line: &str, input: &str) -> Result<Finished> {
        self.run_in("sh", line, input)
    }

    pub fn run_in(&self, program: &str, line: &str, input: &str) -> Result<Finished> {
        let mut shell = self.command(program);
        shell.args(super::shells::options(program)).arg(line);
        shell.env("PATH", std::env::join_paths(lasting_path())?);
        process::run(shell, input, TIMEOUT, Echo::Nowhere)
    }

    fn must(&self, line: &str) -> Result<()> {
        let run = self.shell(line, "")?;
        ensure!(
            run.succeeded(),
            "cannot set up the scratch copy: {}",
            run.stderr
        );
        Ok(())
    }

    /// Without the variables that would lead git back to the real repository.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).env("NO_COLOR", "1");
        command.env("CLAUDE_PROJECT_DIR", self.root());
        for name in [
            "DIR",
            "WORK_TREE",
            "INDEX_FILE",
            "COMMON_DIR",
            "OBJECT_DIRECTORY",
            "CONFIG",
        ] {
            command.env_remove(format!("GIT_{name}"));
        }
        command
    }
}

/// Copies links as links. What is missing, or is there already, is left out.
fn copy(from: &Path, to: &Path) -> Result<()> {
    let Ok(entry) = from.symlink_metadata() else {
        return Ok(());
    };
    if entry.is_dir() {
        let mut entries = fs::read_dir(from)?.flatten();
        return entries.try_for_each(|at| copy(&at.path(), &to.join(at.file_name())));
    }
    if entry.is_symlink() {
        return link(&fs::read_link(from)?, to);
    }
    if entry.is_file() && entry.len() <= LARGEST_FILE && make_room(to)? {
        fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    }
    Ok(())
}

fn link(target: &Path, at: &Path) -> Result<()> {
    if make_room(at)? {
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, at)?;
        // Windows grants links to few accounts, and most hooks do without.
        #[cfg(windows)]
        let _ = std::os::windows::fs::symlink_dir(target, at);
    }
    Ok(())
}

/// Whether `path` is free, once its folder is made.
fn make_room(path: &Path) -> Result<bool> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(path.symlink_metadata().is_err())
}
