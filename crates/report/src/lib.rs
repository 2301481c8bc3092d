//! One renderer for each format. Whatever comes from the repository stays text in all of them.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod advice;
pub mod audit;
pub mod check;
pub mod ci;
mod plain;
pub mod replay;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use plain::plain;
use sprag_gate::ratchet::Gain;
use sprag_gate::{Policy, Verdict};

/// A verdict with what it rests on.
#[derive(Default)]
pub struct Judgement {
    pub root: String,
    /// The base in words, such as `HEAD (1a2b3c4)`.
    pub base: String,
    pub files_read: usize,
    pub verdict: Verdict,
    /// What got better, where that was asked for.
    pub gains: Vec<Gain>,
    /// The policy in force.
    pub policy: Policy,
    pub changed: Vec<Arc<str>>,
    /// What the person should know although it is no finding, such as a binary file.
    pub notes: Vec<String>,
    /// The new text of the files that findings point into.
    pub sources: BTreeMap<String, String>,
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
