//! The latest syntax trees, from which those of the same files' other versions are quickly made.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use rustc_hash::FxBuildHasher;
use sprag_syntax::Tree;

use super::facts::Source;

/// What a small file counts as, which keeps the list short.
const LEAST_ROOM: usize = 8 << 10;

/// Why a tree is needed. Each has its own room, so that a look at every file does not push out
/// the changed ones.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// A rule reads it, and others are likely to.
    Again,
    /// What is taken from it is kept apart.
    Once,
}

impl Need {
    /// In bytes of source.
    fn room(self) -> usize {
        match self {
            Self::Again => 2 << 20,
            Self::Once => 512 << 10,
        }
    }
}

struct Kept {
    source: Source,
    path: Box<str>,
    need: Need,
    tree: Arc<Tree>,
}

#[derive(Default)]
pub struct Trees {
    /// The most recently used first.
    kept: Mutex<VecDeque<Kept>>,
    /// By the hash of a path. One version waits for the other, since it then has little to parse.
    turns: [[Mutex<()>; 32]; 32],
}

impl Trees {
    /// `make` is given the tree of another version, if one is kept, and `spare` each tree that
    /// there is no more room for.
    pub fn get(
        &self,
        (path, source): (&str, Source),
        need: Need,
        make: impl FnOnce(Option<&Tree>) -> Option<Tree>,
        spare: impl Fn(Source, &Tree),
    ) -> Option<Arc<Tree>> {
        let turns = self.turns.as_flattened();
        let turn = &turns[FxBuildHasher.hash_one(path) as usize % turns.len()];
        let _turn = turn.lock().unwrap();
        if let Some(tree) = self.used(source, need) {
            return Some(tree);
        }
        let tree = Arc::new(make(self.latest_of(path).as_deref())?);
        let spent = self.keep(Kept {
            source,
            path: path.into(),
            need,
            tree: tree.clone(),
        });
        spent.iter().for_each(|it| spare(it.source, &it.tree));
        Some(tree)
    }

    /// Whether freeing them takes longer than waking a thread.
    pub fn are_large(&self) -> bool {
        let all = self.kept.lock().unwrap();
        all.iter().map(|it| it.tree.text().len()).sum::<usize>() > 16 * LEAST_ROOM
    }

    fn used(&self, source: Source, need: Need) -> Option<Arc<Tree>> {
        let mut all = self.kept.lock().unwrap();
        let at = all.iter().position(|it| it.source == source)?;
        let mut kept = all.remove(at)?;
        if need == Need::Again {
            kept.need = need;
        }
        Some(all.push_front_mut(kept).tree.clone())
    }

    fn latest_of(&self, path: &str) -> Option<Arc<Tree>> {
        let all = self.kept.lock().unwrap();
        Some(all.iter().find(|it| *it.path == *path)?.tree.clone())
    }

    /// Gives those that it pushes out. Freeing them takes a while, and need hold up nobody.
    fn keep(&self, new: Kept) -> VecDeque<Kept> {
        let mut all = self.kept.lock().unwrap();
        let mut bytes = 0;
        let mut is_in_room = |it: &Kept| {
            bytes += it.tree.text().len().max(LEAST_ROOM);
            bytes <= new.need.room()
        };
        let (kept, spent): (_, VecDeque<_>) = std::mem::take(&mut *all)
            .into_iter()
            .partition(|it| it.need != new.need || is_in_room(it));
        *all = kept;
        all.push_front(new);
        spent
    }
}
