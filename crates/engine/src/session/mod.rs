//! What is remembered of an agent's session, or of one subagent, between hook events.

mod feedback;
mod old_debt;
mod streak;
mod work;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sprag_hosts::agents::Wiring;
use sprag_repo::{Authorship, Mark};

pub use self::feedback::Feedback;
pub use self::streak::Streak;
pub use self::work::Work;
use crate::state::{State, key};
use crate::workspace::Workspace;

/// Its name changes with the layout of [`Start`].
const START_FILE: &str = "start-1";
/// Names the work tree where a session began, for other sessions to see.
const HOME_FILE: &str = "home";
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// The folder of one session or subagent. It may not exist yet.
pub struct Session {
    /// Its path under the folder of all sessions.
    name: PathBuf,
    folder: State,
    /// Stands for the work tree in which it was looked up.
    tree: String,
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
        Self::named(workspace, key(id).into())
    }

    fn named(workspace: &Workspace, name: PathBuf) -> Self {
        Self {
            folder: all_sessions(workspace).join(&name),
            name,
            tree: tree_key(workspace),
        }
    }

    pub fn subagent(&self, id: &str) -> Self {
        Self {
            name: self.name.join(key(id)),
            folder: self.folder.join(key(id)),
            tree: self.tree.clone(),
        }
    }

    /// The one that last began, or was last kept from stopping, in this work tree.
    pub fn latest(workspace: &Workspace) -> Option<Self> {
        let name = String::from_utf8(latest_file(workspace).read_newest()?).ok()?;
        Some(Self::named(workspace, name.into()))
    }

    pub fn become_latest(&self, workspace: &Workspace) -> Result<()> {
        latest_file(workspace).write(&*self.name.to_string_lossy())
    }

    /// Whether this is `session`, or one of its subagents.
    pub fn is_part_of(&self, session: &Self) -> bool {
        self.name.starts_with(&session.name)
    }

    pub fn file(&self, name: &str) -> State {
        self.folder.join(name)
    }

    pub fn streak_file(&self) -> State {
        self.file(&format!("streak-{}", self.tree)).or_temporary()
    }

    fn feedback_file(&self) -> State {
        self.file(&format!("feedback-{}", self.tree))
    }

    pub fn has_begun(&self) -> bool {
        self.file(START_FILE).exists()
    }

    pub fn start(&self) -> Option<Start> {
        postcard::from_bytes(&self.file(START_FILE).read()?).ok()
    }

    pub fn begin(&self, start: &Start) -> Result<()> {
        self.file(HOME_FILE).write(&*start.home.to_string_lossy())?;
        self.file(START_FILE).write(postcard::to_stdvec(start)?)
    }

    /// What cannot be removed now is removed when it is old.
    pub fn forget(&self) {
        self.folder.remove();
    }

    pub fn forget_old_ones(workspace: &Workspace) {
        for session in Self::all(workspace) {
            let modified = session.folder.modified();
            if modified.is_some_and(|time| time + KEPT_FOR < SystemTime::now()) {
                session.forget();
            }
        }
    }

    fn all(workspace: &Workspace) -> impl Iterator<Item = Self> {
        let names = all_sessions(workspace).names().into_iter();
        names.map(|name| Self::named(workspace, name))
    }

    fn any_began_in(workspace: &Workspace, root: &Path) -> bool {
        let mut homes = Self::all(workspace).filter_map(|it| it.file(HOME_FILE).read());
        homes.any(|home| root == Path::new(&*String::from_utf8_lossy(&home)))
    }
}

impl Start {
    /// The drafts as they are now: here, and in every work tree for an agent that `may_move`.
    pub fn observed(workspace: &Workspace, may_move: bool) -> Result<Self> {
        let save = |tree: &Workspace| {
            if !may_move && tree.root() != workspace.root() {
                return None;
            }
            tree.work_tree().and_then(|it| it.save()).ok()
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

fn all_sessions(workspace: &Workspace) -> State {
    State::of(workspace).join("sessions")
}

fn latest_file(workspace: &Workspace) -> State {
    let all = State::of(workspace).join("latest-session");
    all.join(tree_key(workspace))
}

fn tree_key(workspace: &Workspace) -> String {
    key(&workspace.root().to_string_lossy())
}
