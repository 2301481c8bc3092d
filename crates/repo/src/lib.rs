//! Commit, index and work-tree snapshots, and the cache. No other crate uses git2 or ignore.
