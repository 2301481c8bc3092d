//! Takes a file from disk into a snapshot.

use std::fs::{self, Metadata};
use std::path::Path;

use anyhow::Result;

use crate::Repo;
use crate::file::{File, Kind};
use crate::index::Entry;

/// Larger files are rarely source, so they are left on disk until somebody asks for them.
const LARGEST_HELD: u64 = 8 << 20;

/// `None` for a socket, a pipe or a device, which git cannot hold.
pub fn file(
    repo: Option<&Repo>,
    place: &Path,
    metadata: &Metadata,
    _staged: Option<&Entry>,
) -> Result<Option<File>> {
    let Some(repo) = repo.filter(|_| metadata.len() <= LARGEST_HELD) else {
        return Ok(metadata.is_file().then(|| File::on_disk(place, metadata)));
    };
    let (kind, bytes) = if metadata.is_symlink() {
        let target = fs::read_link(place);
        (
            Kind::Link,
            target.map(|at| at.into_os_string().into_encoded_bytes()),
        )
    } else if metadata.is_file() {
        (Kind::Regular, fs::read(place))
    } else {
        return Ok(None);
    };
    // An unreadable file is an error only once a rule needs it.
    let Ok(bytes) = bytes else {
        return Ok(Some(File::on_disk(place, metadata)));
    };
    Ok(Some(File::held(
        kind,
        repo.objects().hash(&bytes)?,
        bytes.into(),
    )))
}
