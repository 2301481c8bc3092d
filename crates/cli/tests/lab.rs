//! Test evidence, loop, rent and trial.
