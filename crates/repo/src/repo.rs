//! Finds a repository and takes its snapshots.

use std::env;
use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once};

use anyhow::{Context, Result, bail, ensure};
use git2::{ErrorClass, ErrorCode, Repository, RepositoryOpenFlags};

use crate::index::{Index, State};
use crate::objects::{Edits, ObjectId, Objects};
use crate::{Files, Revisions};

/// Cheap to clone.
#[derive(Clone)]
pub struct Repo(Arc<Shared>);

struct Shared {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    library: Mutex<Repository>,
    objects: Objects,
    /// The index as it was last read.
    index: Mutex<Option<Arc<Index>>>,
}

impl Repo {
    /// The repository that git would use in `folder`, `GIT_DIR` and its kin included.
    pub fn discover(folder: &Path) -> Result<Self> {
        Self::find(folder)?
            .with_context(|| format!("{} is not in a git repository", folder.display()))
    }

    /// As [`Self::discover`], but `None` where there is no repository.
    pub fn find(folder: &Path) -> Result<Option<Self>> {
        configure_library();
        match open(folder) {
            Ok(library) => Self::new(library).map(Some),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) if error.code() == ErrorCode::Owner => bail!(
                "{}; to trust it, add it to `safe.directory` with `git config --global --add`",
                error.message()
            ),
            Err(error) => bail!("cannot open the git repository: {}", error.message()),
        }
    }

    fn new(library: Repository) -> Result<Self> {
        let tidy = |path: &Path| path.components().collect::<PathBuf>();
        let common_dir = tidy(library.commondir());
        let own = env::var_os("GIT_OBJECT_DIRECTORY");
        let mut folders = vec![own.map_or(common_dir.join("objects"), PathBuf::from)];
        if let Some(borrowed) = env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES") {
            folders.extend(env::split_paths(&borrowed));
        }
        Ok(Self(Arc::new(Shared {
            root: tidy(library.workdir().unwrap_or(library.path())),
            git_dir: tidy(library.path()),
            common_dir,
            objects: Objects::new(library.object_format(), &folders)?,
            library: Mutex::new(library),
            index: Mutex::default(),
        })))
    }

    /// The top of the work tree, or the git directory of a bare repository.
    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// The git directory of this work tree alone.
    pub fn git_dir(&self) -> &Path {
        &self.0.git_dir
    }

    /// The git directory that all work trees share.
    pub fn common_dir(&self) -> &Path {
        &self.0.common_dir
    }

    pub fn is_bare(&self) -> bool {
        self.library().is_bare()
    }

    pub fn revisions(&self) -> Revisions<'_> {
        Revisions { repo: self }
    }

    pub(crate) fn library(&self) -> MutexGuard<'_, Repository> {
        self.0.library.lock().unwrap()
    }

    pub(crate) fn objects(&self) -> &Objects {
        &self.0.objects
    }

    pub(crate) fn loaded_index(&self) -> Option<Arc<Index>> {
        self.0.index.lock().unwrap().clone()
    }

    fn read_index(&self) -> Result<Arc<Index>> {
        ensure!(!self.is_bare(), "a bare repository has no work tree");
        let named = env::var_os("GIT_INDEX_FILE").map(|path| self.root().join(path));
        let path = named.unwrap_or_else(|| self.git_dir().join("index"));
        let index = Index::load(self, &path)
            .with_context(|| format!("cannot read the index {}", path.display()))?;
        Ok(self.0.index.lock().unwrap().insert(index.into()).clone())
    }

    /// The files of a commit or a tree.
    pub fn commit(&self, revision: &str) -> Result<Files> {
        Ok(Files::new(
            Some(self),
            self.revisions().tree_of(revision)?,
            Edits::new(),
        ))
    }

    /// Empty before the first commit.
    pub fn head(&self) -> Result<Files> {
        Ok(Files::new(
            Some(self),
            self.revisions().head_tree()?,
            Edits::new(),
        ))
    }

    /// What `git commit` would record now.
    pub fn index(&self) -> Result<Files> {
        let index = self.read_index()?;
        if let Some(entry) = index.entries.iter().find(|at| at.state == State::Unmerged) {
            bail!("{} is unmerged; resolve it and run `git add`", entry.path);
        }

        let root = self.revisions().head_tree()?;
        let edits = index.edits_since(self.objects(), root)?;
        Ok(Files::new(Some(self), root, edits))
    }

    /// The tracked files as they are on disk now, and the untracked ones that are not ignored.
    pub fn work_tree(&self) -> Result<Files> {
        let index = self.read_index()?;
        let root = self.revisions().head_tree()?;
        let mut edits = index.edits_since(self.objects(), root)?;
        edits.extend(crate::scan::work_tree(self, &index, &edits)?);
        Ok(Files::new(Some(self), root, edits))
    }

    /// Runs git at the root, and gives its output without the final line break.
    pub fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<String> {
        output_of(self.git_command().args(args))
    }

    /// Up to `most` bytes of a blob. libgit2 can only load one whole, whereas git streams it.
    pub(crate) fn read_blob(&self, id: ObjectId, most: u64) -> Result<Arc<[u8]>> {
        if let Some(bytes) = self.objects().blob(id, most)? {
            return Ok(bytes);
        }
        let mut git = self.git_command();
        git.args(["--no-replace-objects", "cat-file", "blob"])
            .arg(self.objects().oid(id).to_string());
        let mut git = git
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot run git")?;
        let mut start = vec![0; most as usize];
        let read = git
            .stdout
            .take()
            .map(|mut pipe| pipe.read_exact(&mut start));
        git.wait()?;
        read.transpose().context("git cannot read it")?;
        Ok(start.into())
    }

    pub(crate) fn git_command(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(self.root()).stdin(Stdio::null());
        if env::var_os("GIT_DIR").is_some() {
            git.env("GIT_DIR", self.git_dir());
            git.env("GIT_WORK_TREE", self.root());
        }
        git
    }
}

/// libgit2 reads `safe.directory` from fewer places than git does. Once the two disagree, its own
/// check is off, and git is asked about every repository.
fn open(folder: &Path) -> Result<Repository, git2::Error> {
    static GIT_DECIDES: AtomicBool = AtomicBool::new(false);
    let opened = match env::var_os("GIT_DIR") {
        Some(_) => Repository::open_from_env(),
        None => Repository::open_ext(folder, RepositoryOpenFlags::FROM_ENV, [""; 0]),
    };
    let ask_git = || {
        let mut git = Command::new("git");
        output_of(git.current_dir(folder).args(["rev-parse", "--git-dir"]))
    };
    match opened {
        Err(error) if error.code() == ErrorCode::Owner && ask_git().is_ok() => {
            GIT_DECIDES.store(true, Ordering::SeqCst);
            // SAFETY: this clears a flag that libgit2 reads only while it opens a repository.
            unsafe { git2::opts::set_verify_owner_validation(false)? };
            open(folder)
        }
        Ok(_) if GIT_DECIDES.load(Ordering::SeqCst) && ask_git().is_err() => {
            let message = format!("git does not trust the owner of {}", folder.display());
            Err(git2::Error::new(
                ErrorCode::Owner,
                ErrorClass::Config,
                message,
            ))
        }
        opened => opened,
    }
}

pub(crate) fn output_of(git: &mut Command) -> Result<String> {
    let output = git.output().context("cannot run git")?;
    let text = |bytes| {
        String::from_utf8_lossy(bytes)
            .trim_end_matches(['\r', '\n'])
            .to_owned()
    };
    ensure!(
        output.status.success(),
        "git failed: {}",
        text(&output.stderr)
    );
    Ok(text(&output.stdout))
}

fn configure_library() {
    static CONFIGURED: Once = Once::new();
    // SAFETY: these set globals of libgit2, once, and every other use of it waits for that.
    CONFIGURED.call_once(|| unsafe {
        // Like git, trust the database and hash nothing again on reading it.
        git2::opts::strict_hash_verification(false);
        // What is mapped of a pack counts as memory in use.
        let _ = git2::opts::set_mwindow_size(2 << 20);
        let _ = git2::opts::set_mwindow_mapped_limit(8 << 20);
        // libgit2 refuses a repository that names one of these, though none changes what is read.
        let _ = git2::opts::set_extensions(&["partialclone", "compatobjectformat"]);
    });
}
