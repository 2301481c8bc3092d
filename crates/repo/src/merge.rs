//! The base of a commit that concludes a merge.

use std::env;

use anyhow::{Context, Result};
use git2::{IndexEntry, Repository};

use crate::file::{File, Kind};
use crate::history::find;
use crate::objects::Edits;
use crate::{Files, Repo, name};

impl Repo {
    /// What the next commit is compared with: HEAD or, in a merge, the automatic result with our
    /// version of each conflicted file. If there are such, the second snapshot has theirs.
    pub fn commit_base(&self) -> Result<(Files, Option<Files>)> {
        let heads = merge_heads(self);
        let Some((first, others)) = heads.split_first() else {
            return Ok((self.head()?, None));
        };
        let library = self.library();
        let index = merge(&library, first, others).context("cannot work out the merge")?;
        let (mut ours, mut theirs) = (Edits::new(), Edits::new());
        for conflict in index.conflicts()? {
            let conflict = conflict?;
            let sides = [&conflict.ancestor, &conflict.our, &conflict.their];
            let paths: Vec<_> = sides.into_iter().flatten().map(|at| edit(at).0).collect();
            for (edits, side) in [(&mut ours, &conflict.our), (&mut theirs, &conflict.their)] {
                for path in &paths {
                    edits.entry(path.clone()).or_default();
                }
                edits.extend(side.as_ref().map(edit));
            }
        }
        let merged = index.iter().map(|entry| edit(&entry));
        let merged = Files::new(
            Some(self),
            crate::objects::ObjectId::EMPTY,
            merged.collect(),
        );
        Ok((
            merged.with(ours),
            (!theirs.is_empty()).then(|| merged.with(theirs)),
        ))
    }
}

/// While pre-merge-commit runs there is no MERGE_HEAD yet, but git sets `GITHEAD_<id>`.
fn merge_heads(repo: &Repo) -> Vec<String> {
    if let Ok(text) = std::fs::read_to_string(repo.git_dir().join("MERGE_HEAD")) {
        return text.lines().map(str::to_owned).collect();
    }
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let ids = names.filter_map(|name| {
        repo.revisions()
            .resolve(name.strip_prefix("GITHEAD_")?)
            .ok()
    });
    let mut ids: Vec<_> = ids.collect();
    ids.sort();
    ids
}

/// Git merges more than two commits one after another, and only if that goes without conflict.
fn merge(library: &Repository, first: &str, others: &[String]) -> Result<git2::Index> {
    let head = find(library, "HEAD")?;
    let mut merged = vec![find(library, first)?.id(), head.id()];
    let mut index = library.merge_commits(&head, &find(library, first)?, None)?;
    for other in others {
        let other = find(library, other)?;
        merged.insert(0, other.id());
        let ancestor = library.find_commit(library.merge_base_many(&merged)?)?;
        let so_far = library.find_tree(index.write_tree_to(library)?)?;
        index = library.merge_trees(&ancestor.tree()?, &so_far, &other.tree()?, None)?;
    }
    Ok(index)
}

fn edit(entry: &IndexEntry) -> (std::sync::Arc<str>, Option<File>) {
    let file = File::stored(Kind::of_mode(entry.mode), entry.id.into());
    (name::text(&entry.path).into(), file)
}
