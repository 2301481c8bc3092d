//! Unusual repositories and the cache.
