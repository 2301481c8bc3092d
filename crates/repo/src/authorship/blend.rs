//! Three-way merges of snapshots, in memory, at a cost that follows what changed.

use anyhow::Result;
use git2::{FileFavor, MergeFileInput, MergeFileOptions, Oid};

use super::{Authorship, Source};
use crate::objects::{Edits, ObjectId};
use crate::{File, Files};

impl Authorship<'_> {
    pub(super) fn no_files(&self) -> Files {
        Files::new(Some(self.repo), ObjectId::EMPTY, Edits::new())
    }

    fn files_at(&self, commit: Option<Oid>) -> Result<Files> {
        commit.map_or_else(
            || Ok(self.no_files()),
            |id| self.repo.commit(&id.to_string()),
        )
    }

    /// The merge of all sources, each without the own work that it holds.
    pub(super) fn joined(&self, sources: &[Source], favor: FileFavor) -> Result<Files> {
        let (mut joined, mut commits) = (None, Vec::new());
        for source in sources {
            let files = self.without_own_work(source)?;
            commits.insert(0, source.commit);
            let Some(so_far) = joined else {
                joined = Some(files);
                continue;
            };
            let ancestor = self.repo.library().merge_base_many(&commits).ok();
            joined = Some(merge(&self.files_at(ancestor)?, &so_far, &files, favor)?);
        }
        Ok(joined.unwrap_or_else(|| self.no_files()))
    }

    fn without_own_work(&self, source: &Source) -> Result<Files> {
        let mut files = self.files_at(Some(source.commit))?;
        for undo in &source.undo {
            let favor = match undo.is_ancestor {
                true => FileFavor::Theirs,
                false => FileFavor::Ours,
            };
            let (after, before) = (
                self.files_at(Some(undo.commit))?,
                self.files_at(undo.before)?,
            );
            files = merge(&after, &files, &before, favor)?;
        }
        Ok(files)
    }
}

/// `ours` with what `theirs` changed since `ancestor`. Conflicts go to the favoured side.
pub fn merge(ancestor: &Files, ours: &Files, theirs: &Files, favor: FileFavor) -> Result<Files> {
    let mut edits = Edits::new();
    for path in ancestor.changed_paths(theirs)? {
        let versions = [ancestor.get(&path)?, ours.get(&path)?, theirs.get(&path)?];
        let merged = match versions {
            [old, our, their] if our == old || our == their => their,
            [Some(old), Some(our), Some(their)] => {
                Some(merge_text(ours, [old, our, their], favor)?)
            }
            [_, our, _] if favor == FileFavor::Ours => our,
            [_, _, their] => their,
        };
        edits.insert(path, merged);
    }
    Ok(ours.with(edits))
}

fn merge_text(files: &Files, versions: [File; 3], favor: FileFavor) -> Result<File> {
    let texts = versions.iter().map(|file| files.read(file, u64::MAX));
    let texts = texts.collect::<Result<Vec<_>>>()?;
    let [old, our, their] = std::array::from_fn(|at| {
        let mut input = MergeFileInput::new();
        input.content(&texts[at]);
        input
    });
    let merged = git2::merge_file(
        &old,
        &our,
        &their,
        Some(MergeFileOptions::new().favor(favor)),
    )?;
    files.hold(merged.content().into())
}
