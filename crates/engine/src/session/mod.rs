//! What is remembered of an agent's session, or of one subagent, between hook events.

mod streak;
mod work;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sprag_hosts::agents::Wiring;
use sprag_repo::{Authorship, Mark, write_atomically};
use xxhash_rust::xxh3::xxh3_64;

pub use self::streak::Streak;
pub use self::work::Work;
use crate::workspace::Workspace;

/// Its name changes with the layout of [`Start`].
const START_FILE: &str = "start-1";
/// Names the work tree where a session began, for other sessions to see.
const HOME_FILE: &str = "home";
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// The folder of one session or subagent. It may not exist yet.
pub struct Session {
    folder: PathBuf,
}

/// How things stood when the agent began.
#[derive(Serialize, Deserialize)]
pub struct Start {
    /// `None` where the beginning was not seen, so that neither drafts nor wiring are known.
    pub time: Option<SystemTime>,
    pub wiring: Wiring,
    home: PathBuf,
    mark: Mark,
    trees: BTreeMap<PathBuf, TreeAtStart>,
}

#[derive(Serialize, Deserialize)]
struct TreeAtStart {
    head: Option<String>,
    saved: Option<Vec<u8>>,
}

impl Session {
    pub fn of(workspace: &Workspace, id: &str) -> Self {
        Self {
            folder: all_sessions(workspace).join(key(id)),
        }
    }

    pub fn subagent(&self, id: &str) -> Self {
        Self {
            folder: self.folder.join(key(id)),
        }
    }

    /// The one that last began, or was last kept from stopping, in this work tree.
    pub fn latest(workspace: &Workspace) -> Option<Self> {
        let folder = fs::read_to_string(latest_file(workspace)).ok()?;
        Some(Self {
            folder: all_sessions(workspace).join(folder),
        })
    }

    pub fn become_latest(&self, workspace: &Workspace) -> Result<()> {
        let folder = self.folder.strip_prefix(all_sessions(workspace))?;
        write_atomically(latest_file(workspace), &*folder.to_string_lossy())
    }

    /// Whether this is `session`, or one of its subagents.
    pub fn is_part_of(&self, session: &Self) -> bool {
        self.folder.starts_with(&session.folder)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn has_begun(&self) -> bool {
        self.file(START_FILE).exists()
    }

    pub fn start(&self) -> Option<Start> {
        postcard::from_bytes(&fs::read(self.file(START_FILE)).ok()?).ok()
    }

    pub fn begin(&self, start: &Start) -> Result<()> {
        write_atomically(self.file(HOME_FILE), &*start.home.to_string_lossy())?;
        write_atomically(self.file(START_FILE), postcard::to_stdvec(start)?)
    }

    pub fn forget(&self) {
        // What cannot be removed now is removed when it is old.
        let _ = fs::remove_dir_all(&self.folder);
    }

    pub fn forget_old_ones(workspace: &Workspace) {
        for session in Self::all(workspace) {
            let modified = session.folder.metadata().and_then(|it| it.modified());
            if modified.is_ok_and(|time| time + KEPT_FOR < SystemTime::now()) {
                session.forget();
            }
        }
    }

    fn all(workspace: &Workspace) -> impl Iterator<Item = Self> {
        let entries = fs::read_dir(all_sessions(workspace)).into_iter().flatten();
        entries.flatten().map(|it| Self { folder: it.path() })
    }

    fn any_began_in(workspace: &Workspace, root: &Path) -> bool {
        let mut homes = Self::all(workspace).flat_map(|it| fs::read_to_string(it.file(HOME_FILE)));
        homes.any(|home| root == Path::new(&home))
    }
}

impl Start {
    /// The drafts as they are now: here, and in every work tree for an agent that `may_move`.
    pub fn observed(workspace: &Workspace, may_move: bool) -> Result<Self> {
        let save = |tree: &Workspace| {
            let is_wanted = may_move || tree.root() == workspace.root();
            is_wanted.then(|| tree.work_tree()?.save())?.ok()
        };
        Ok(Self {
            time: Some(SystemTime::now()),
            wiring: Wiring::read(workspace.root()),
            ..Self::of(workspace, save)?
        })
    }

    /// With no record of the beginning, all that is not committed counts as the agent's.
    pub fn assumed(workspace: &Workspace) -> Result<Self> {
        Self::of(workspace, |_| None)
    }

    fn of(
        workspace: &Workspace,
        save: impl Fn(&Workspace) -> Option<Vec<u8>> + Sync,
    ) -> Result<Self> {
        let authorship = Authorship::of(workspace.repo()?);
        let home = workspace.root().canonicalize()?;
        let observe = |tree: &Workspace| TreeAtStart {
            head: tree.head_id(),
            saved: save(tree),
        };
        let others = authorship.work_tree_roots().into_par_iter();
        let mut trees: BTreeMap<_, _> = others
            .filter(|root| *root != home)
            .filter_map(|root| Some((root.clone(), observe(&Workspace::discover(root).ok()?))))
            .collect();
        trees.insert(home.clone(), observe(workspace));
        Ok(Self {
            time: None,
            wiring: Wiring::default(),
            home,
            mark: authorship.mark()?,
            trees,
        })
    }
}

fn all_sessions(workspace: &Workspace) -> PathBuf {
    workspace.state_dir().join("sessions")
}

fn latest_file(workspace: &Workspace) -> PathBuf {
    let name = key(&workspace.root().to_string_lossy());
    workspace.state_dir().join("latest-session").join(name)
}

/// A file name for any text.
fn key(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}
