//! Turns the bytes of one file into plain facts. No other crate walks a syntax tree.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]
#![deny(unsafe_code)]

pub mod fingerprint;
mod kept;
pub mod links;
pub mod measures;
pub mod pattern;
mod rust_lexer;
pub mod script;
pub mod secrets;
pub mod suite;
mod text;
mod tree;
mod type_names;
mod words;

pub use kept::Kept;
pub use links::Links;
pub use measures::Measures;
pub use sprag_grammars::{Family, Language};
pub use suite::Suite;
pub use text::decode;
pub use tree::{MAX_BYTES, Node, Tree, layout};
pub use type_names::TypeNames;
pub use words::{Uses, Word, Words};
