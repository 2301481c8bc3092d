//! Takes a file from disk into a snapshot.
//!
//! The bytes on disk are what runs, so no filter of the user's is applied to them. Only two
//! conversions are, and neither can hide code: line ends, and LFS for a file that HEAD has in LFS.

use std::fs::{self, Metadata};
use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;
use git2::{AttrCheckFlags, AttrValue};
use sha2::{Digest, Sha256};

use crate::Repo;
use crate::file::{File, Kind};
use crate::index::Entry;
use crate::objects::ObjectId;

/// Larger files are rarely source, so they are left on disk until somebody asks for them.
pub const LARGEST_HELD: u64 = 8 << 20;
const LFS_HEADER: &str = "version https://git-lfs.github.com/spec/v1\n";

/// A regular file or a symbolic link.
pub struct OnDisk<'d> {
    pub place: &'d Path,
    pub metadata: &'d Metadata,
}

impl OnDisk<'_> {
    /// Outside a repository nothing is compared, so only links are read at once.
    pub fn loose(&self) -> File {
        match self.metadata.is_symlink().then(|| self.read()) {
            Some(Ok(target)) => File::held(Kind::Link, ObjectId::of_loose(&target), target.into()),
            _ => self.unread(),
        }
    }

    /// `staged` is its entry in the index, and `is_committed` says that HEAD has the same.
    pub fn capture(&self, repo: &Repo, staged: Option<&Entry>, is_committed: bool) -> Result<File> {
        if self.metadata.len() > LARGEST_HELD {
            let same = staged.filter(|entry| repo.objects().is_copy(entry.id, self.place));
            return Ok(same.and_then(Entry::file).unwrap_or_else(|| self.unread()));
        }
        // An unreadable file is an error only once a rule needs it.
        let Ok(mut bytes) = self.read() else {
            return Ok(self.unread());
        };
        let mut id = repo.objects().hash(&bytes)?;
        if staged.is_none_or(|entry| entry.id != id)
            && let Some(converted) = self.convert(repo, &bytes, staged.filter(|_| is_committed))
        {
            id = repo.objects().hash(&converted)?;
            bytes = converted;
        }
        Ok(File::held(self.kind(repo, staged), id, bytes.into()).lightened(self.place))
    }

    fn unread(&self) -> File {
        File::on_disk(self.place, self.metadata)
    }

    fn read(&self) -> std::io::Result<Vec<u8>> {
        match self.metadata.is_symlink() {
            true => Ok(fs::read_link(self.place)?
                .into_os_string()
                .into_encoded_bytes()),
            false => fs::read(self.place),
        }
    }

    /// Where the file system has no links, git checks one out as a file that holds its target.
    fn kind(&self, repo: &Repo, staged: Option<&Entry>) -> Kind {
        let was_link = staged.is_some_and(|entry| entry.kind == Kind::Link);
        if self.metadata.is_symlink() || was_link && repo.flag("core.symlinks") == Some(false) {
            Kind::Link
        } else {
            Kind::Regular
        }
    }

    fn convert(&self, repo: &Repo, bytes: &[u8], committed: Option<&Entry>) -> Option<Vec<u8>> {
        let is_pointer = |bytes: &[u8]| bytes.starts_with(LFS_HEADER.as_bytes());
        let stored = |entry: &Entry| {
            repo.read_blob(entry.id, LARGEST_HELD)
                .is_ok_and(|blob| is_pointer(&blob))
        };
        if committed.is_some_and(stored) && !is_pointer(bytes) && self.is_in_lfs(repo) {
            let digest = String::from_iter(
                Sha256::digest(bytes)
                    .iter()
                    .map(|byte| format!("{byte:02x}")),
            );
            return Some(format!("{LFS_HEADER}oid sha256:{digest}\nsize {}\n", bytes.len()).into());
        }
        (bytes.contains_str("\r\n") && self.is_stored_with_lf(repo, bytes))
            .then(|| bytes.replace("\r\n", "\n"))
    }

    fn is_in_lfs(&self, repo: &Repo) -> bool {
        self.attribute(repo, "filter").as_deref() == Some("lfs")
    }

    fn is_stored_with_lf(&self, repo: &Repo, bytes: &[u8]) -> bool {
        let is_asked_for = || {
            repo.flag("core.autocrlf") == Some(true)
                || repo.setting("core.autocrlf").as_deref() == Some("input")
                || self.attribute(repo, "eol").is_some()
        };
        match self.attribute(repo, "text").as_deref() {
            Some("false") => false,
            Some("true") => !bytes.contains(&0),
            text => !bytes.contains(&0) && (text.is_some() || is_asked_for()),
        }
    }

    fn attribute(&self, repo: &Repo, name: &str) -> Option<String> {
        let path = self.place.strip_prefix(repo.root()).ok()?;
        let library = repo.library();
        let value = library.get_attr(path, name, AttrCheckFlags::FILE_THEN_INDEX);
        match AttrValue::from_string(value.ok()?) {
            AttrValue::True => Some("true".into()),
            AttrValue::False => Some("false".into()),
            AttrValue::String(text) => Some(text.into()),
            _ => None,
        }
    }
}
