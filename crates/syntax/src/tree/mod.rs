//! A syntax tree copied into one array by a single cursor walk.
//!
//! Every reader of a file then scans the array, which costs a fraction of a cursor step per
//! node and needs no recursion.

mod flatten;
mod names;
mod node;
mod roles;

use std::sync::OnceLock;

use sprag_grammars::Language;

use self::names::Names;
pub use self::node::Node;
use self::roles::RoleIndex;
pub(crate) use self::roles::Roles;

pub struct Tree {
    language: Language,
    names: &'static Names,
    roles: &'static RoleIndex,
    text: String,
    /// In pre-order, so that a node's descendants follow it.
    slots: Vec<Slot>,
    line_starts: Vec<u32>,
    has_errors: bool,
}

#[derive(Clone, Copy)]
struct Slot {
    kind: u16,
    field: u16,
    start: u32,
    end: u32,
    parent: u32,
    /// The index just past the last descendant.
    after: u32,
}

impl Tree {
    pub fn parse(language: Language, bytes: &[u8]) -> Self {
        let text = crate::decode(bytes).into_owned();
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes());
        let line_starts = [0].into_iter().chain(breaks.map(|at| at as u32 + 1));
        static ROLES: [OnceLock<RoleIndex>; Language::ALL.len()] = [const { OnceLock::new() }; _];
        let names = Names::of(language);
        let slots = flatten::flatten(language, &text);
        Self {
            language,
            names,
            roles: ROLES[language as usize].get_or_init(|| RoleIndex::new(language.roles(), names)),
            has_errors: slots.iter().any(|slot| slot.kind == names.error()),
            slots,
            line_starts: line_starts.collect(),
            text,
        }
    }

    pub fn language(&self) -> Language {
        self.language
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    pub fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    /// Counts from 1.
    pub fn line_at(&self, byte: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= byte) as u32
    }
}
