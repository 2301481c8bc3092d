//! One renderer for each format. Whatever comes from the repository stays text in all of them.

pub mod audit;
pub mod check;
pub mod ci;
mod plain;

pub use plain::plain;

/// A verdict with what it rests on.
pub struct Judgement {
    pub root: String,
    /// The base in words, such as `HEAD (1a2b3c4)`.
    pub base: String,
    pub files_read: usize,
    pub verdict: sprag_gate::Verdict,
}
