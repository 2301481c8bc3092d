//! check, baseline and explain.
