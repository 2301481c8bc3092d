//! One version of one file.

use std::ffi::OsString;
use std::fs::Metadata;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::objects::ObjectId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    id: u128,
    is_link: bool,
    pub(crate) content: Content,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Content {
    Stored(ObjectId),
    Held(Arc<[u8]>),
    /// Read from this path when it is asked for. If it has been read before, the checksum then.
    OnDisk(OsString, Option<u64>),
}

/// What the mode of an entry in a tree or the index says that it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Folder,
    Regular,
    Link,
    Submodule,
}

impl Kind {
    pub fn of_mode(mode: u32) -> Self {
        match mode & 0o170000 {
            0o040000 => Self::Folder,
            0o120000 => Self::Link,
            0o160000 => Self::Submodule,
            _ => Self::Regular,
        }
    }
}

impl File {
    /// `None` for a folder or a submodule.
    pub(crate) fn stored(kind: Kind, id: ObjectId) -> Option<Self> {
        matches!(kind, Kind::Regular | Kind::Link).then(|| Self {
            id: id.short(),
            is_link: kind == Kind::Link,
            content: Content::Stored(id),
        })
    }

    pub(crate) fn held(kind: Kind, id: ObjectId, bytes: Arc<[u8]>) -> Self {
        Self {
            id: id.short(),
            is_link: kind == Kind::Link,
            content: Content::Held(bytes),
        }
    }

    /// A file that is known by its place, size and time, so that nothing is read until needed.
    pub(crate) fn on_disk(path: &Path, metadata: &Metadata) -> Self {
        let stamp = format!("{path:?} {} {:?}", metadata.len(), metadata.modified().ok());
        Self {
            id: xxh3_128(stamp.as_bytes()),
            is_link: false,
            content: Content::OnDisk(path.into(), None),
        }
    }

    /// Lets go of the content of a large binary file, which is unlikely to be asked for.
    pub(crate) fn lightened(mut self, place: &Path) -> Self {
        if let Content::Held(bytes) = &self.content
            && bytes.len() > 64 << 10
            && bytes.contains(&0)
            && !is_text(bytes)
        {
            self.content = Content::OnDisk(place.into(), Some(xxh3_64(bytes)));
        }
        self
    }

    /// Differs where content differs.
    pub fn id(&self) -> u128 {
        self.id
    }

    /// The content of a symbolic link is the path that it points at.
    pub fn is_link(&self) -> bool {
        self.is_link
    }
}

/// UTF-8, or UTF-16 with its byte-order mark.
fn is_text(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) || str::from_utf8(bytes).is_ok()
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.is_link) == (other.id, other.is_link)
    }
}
