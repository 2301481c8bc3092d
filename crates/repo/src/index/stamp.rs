//! What git records of a file to tell, without reading it, that it has not changed.

use std::fs::Metadata;

/// Each field is cut to 32 bits, as in the index. Times are seconds and nanoseconds.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stamp {
    changed: (u32, u32),
    modified: (u32, u32),
    inode: u32,
    size: u32,
}

impl Stamp {
    /// From the ten numbers that start an index entry.
    pub fn recorded(fields: [u32; 10]) -> Self {
        let on_unix = |field| if cfg!(unix) { field } else { 0 };
        Self {
            changed: (on_unix(fields[0]), on_unix(fields[1])),
            modified: (fields[2], fields[3]),
            inode: on_unix(fields[5]),
            size: fields[9],
        }
    }

    #[cfg(unix)]
    pub fn of(file: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self {
            changed: (file.ctime() as u32, file.ctime_nsec() as u32),
            modified: (file.mtime() as u32, file.mtime_nsec() as u32),
            inode: file.ino() as u32,
            size: file.len() as u32,
        }
    }

    #[cfg(not(unix))]
    pub fn of(file: &Metadata) -> Self {
        let modified = file.modified().unwrap_or(std::time::UNIX_EPOCH);
        let since = modified.duration_since(std::time::UNIX_EPOCH);
        let since = since.unwrap_or_default();
        Self {
            modified: (since.as_secs() as u32, since.subsec_nanos()),
            size: file.len() as u32,
            ..Self::default()
        }
    }

    /// A file written in the same tick of the clock as the index may have changed again unseen.
    pub fn precedes(self, index: Self) -> bool {
        self.modified < index.modified && self.changed < index.modified
    }
}
