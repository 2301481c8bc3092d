//! The starting point of a task, and the fresh clones in which its runs take place.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sprag_gate::policy::CONFIG_PATH;
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::Xxh3;

use super::Gate;
use super::plan::{Plan, Task};
use sprag_engine::process::{self, Echo};

/// Makes `seed` a repository of one commit. It has none of the source's history, which may hold
/// the answers, no hidden tests, and no hooks or instructions that would put the gate in every arm.
pub fn make_seed(plan: &Plan, task: &Task, seed: &Path, gate: &dyn Gate) -> Result<()> {
    let source = plan.folder().join(&task.source).canonicalize()?;
    let export = Folder::new()?;
    export.fill_from(&source, task.revision.as_deref())?;
    let hidden = plan.tasks.iter().filter_map(|task| task.hidden.as_ref());
    for secret in hidden
        .map(|folder| plan.folder().join(folder))
        .chain([plan.path.clone()])
    {
        if let Ok(inside) = secret.canonicalize()?.strip_prefix(&source) {
            ensure!(
                inside.parent().is_some(),
                "the hidden tests need a folder of their own"
            );
            remove(&export.root.join(inside))?;
        }
    }
    let config = export.root.join(CONFIG_PATH);
    if !config.exists() {
        fs::write(config, "version = 1\n")?;
    }
    gate.unhook(&export.root)?;
    export.commit("Start")?;
    let unfinished = seed.with_extension("unfinished");
    remove(&unfinished)?;
    remove(seed)?;
    git(
        &export.root,
        &[
            Path::new("clone"),
            "--bare".as_ref(),
            ".".as_ref(),
            &unfinished,
        ],
    )?;
    Ok(fs::rename(unfinished, seed)?)
}

/// A temporary folder, alone in its parent.
pub struct Folder {
    _parent: TempDir,
    pub root: PathBuf,
}

impl Folder {
    fn new() -> Result<Self> {
        let parent = TempDir::new().context("cannot make a temporary folder")?;
        let root = parent.path().join("work");
        fs::create_dir(&root)?;
        Ok(Self {
            _parent: parent,
            root,
        })
    }

    /// Some agents work only inside a repository.
    pub fn empty_repository() -> Result<Self> {
        let folder = Self::new()?;
        folder.git(&["init"])?;
        Ok(folder)
    }

    pub fn clone_of(repository: &Path) -> Result<Self> {
        let folder = Self::new()?;
        git(
            &folder.root,
            &[
                Path::new("clone"),
                "--no-hardlinks".as_ref(),
                repository,
                ".".as_ref(),
            ],
        )?;
        Ok(folder)
    }

    fn fill_from(&self, source: &Path, revision: Option<&str>) -> Result<()> {
        if !source.join(".git").exists() {
            ensure!(
                revision.is_none(),
                "`revision` needs the root of a repository as `source`"
            );
            copy(source, &self.root)?;
            return self.git(&["init"]).map(drop);
        }
        let revision = format!("{}^{{commit}}", revision.unwrap_or("HEAD"));
        let commit = git(
            source,
            &["rev-parse", "--verify", "--end-of-options", &revision],
        )?;
        let checkout = Self::clone_of(source)?;
        checkout.git(&["checkout", "--detach", &commit])?;
        copy(&checkout.root, &self.root)?;
        self.git(&["init"])?;
        // What the source tracks stays tracked, whatever its ignore files say.
        self.git(&["add", "--all", "--force"]).map(drop)
    }

    pub fn git(&self, args: &[&str]) -> Result<String> {
        git(&self.root, args)
    }

    /// Commits everything, and gives the commit's id.
    pub fn commit(&self, subject: &str) -> Result<String> {
        // An agent that was killed may have left the index locked.
        remove(&self.root.join(".git/index.lock"))?;
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--allow-empty", "--message", subject])?;
        self.git(&["rev-parse", "HEAD"])
    }

    /// Takes the policy out of the tree and the log.
    pub fn hide_policy(&self) -> Result<()> {
        self.git(&["rm", "-r", "--ignore-unmatch", CONFIG_PATH, ".sprag"])?;
        self.git(&["commit", "--amend", "--allow-empty", "--no-edit"])
            .map(drop)
    }

    /// A copy with `hidden` laid over it, so that the agent never meets the hidden tests.
    pub fn copy_with(&self, hidden: Option<&Path>) -> Result<Self> {
        let folder = Self::new()?;
        for source in [&*self.root].into_iter().chain(hidden) {
            copy(source, &folder.root)
                .with_context(|| format!("cannot copy {}", source.display()))?;
        }
        Ok(folder)
    }
}

/// Runs git without the user's hooks, signing or identity, and gives its output.
fn git(folder: &Path, args: &[impl AsRef<OsStr>]) -> Result<String> {
    let settings = [
        "user.name=sprag trial",
        "user.email=trial@sprag.invalid",
        "commit.gpgsign=false",
        "core.hooksPath=/dev/null",
        "core.fsmonitor=false",
        "maintenance.auto=false",
        "gc.auto=0",
    ];
    let mut git = Command::new("git");
    git.current_dir(folder)
        .args(settings.iter().flat_map(|setting| ["-c", setting]))
        .args(args);
    let done = process::run(git, "", Duration::MAX, Echo::Nowhere)?;
    ensure!(
        done.succeeded(),
        "git {}: {}",
        done.ending,
        done.stderr.trim()
    );
    Ok(done.stdout.trim().to_owned())
}

fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// Lays the files of `from`, less its `.git`, over `to`. It never writes through a link.
fn copy(from: &Path, to: &Path) -> Result<()> {
    let skipped = |entry: &DirEntry| {
        entry.file_name() == ".git" || entry.path().join(super::journal::FILE).exists()
    };
    for entry in WalkDir::new(from)
        .min_depth(1)
        .into_iter()
        .filter_entry(|entry| !skipped(entry))
    {
        let entry = entry?;
        copy_one(&entry, &to.join(entry.path().strip_prefix(from)?))?;
    }
    Ok(())
}

fn copy_one(entry: &DirEntry, to: &Path) -> io::Result<()> {
    let kind = entry.file_type();
    if kind.is_dir() && to.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Ok(());
    }
    remove(to)?;
    #[cfg(unix)]
    if kind.is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(entry.path())?, to);
    }
    if kind.is_dir() {
        fs::create_dir(to)?;
    } else if entry.path().is_file() {
        fs::copy(entry.path(), to)?;
    }
    Ok(())
}

/// A digest of what the first run fixes: the plan, the hidden tests and the version of the gate.
pub fn design(plan: &Plan) -> Result<String> {
    let mut hasher = Xxh3::new();
    hasher.update(&serde_json::to_vec(&(plan, env!("CARGO_PKG_VERSION")))?);
    for hidden in plan.tasks.iter().filter_map(|task| task.hidden.as_ref()) {
        let folder = plan.folder().join(hidden);
        let entries = WalkDir::new(&folder).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != "__pycache__") {
            let path = entry?.into_path();
            if path.is_file() {
                hasher.update(path.strip_prefix(&folder)?.as_os_str().as_encoded_bytes());
                hasher.update(&fs::read(path)?);
            }
        }
    }
    Ok(format!("{:016x}", hasher.digest()))
}
