//! Joins a repository's files to their cached facts.
