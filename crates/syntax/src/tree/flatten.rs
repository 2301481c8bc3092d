//! The one cursor walk.
//!
//! The Rust grammar leaves the body of a macro call as a `token_tree`. Where that body is
//! ordinary code, its place is taken by an `array_expression` (a list of arguments, whatever
//! its brackets) or a `block` (statements and items).

use std::cell::RefCell;

use sprag_grammars::Language;
use tree_sitter::{Parser, TreeCursor};

use super::Slot;
use super::names::Names;

/// Each level parses its body again, so the depth bounds the work.
const MAX_MACRO_DEPTH: u32 = 8;

pub(super) fn flatten(language: Language, text: &str) -> Vec<Slot> {
    let tree = parse(language, text);
    let mut flattener = Flattener {
        language,
        names: Names::of(language),
        text,
        slots: Vec::with_capacity(tree.root_node().descendant_count()),
    };
    flattener.copy(tree.root_node(), 0, 0, 0);
    flattener.slots
}

fn parse(language: Language, text: &str) -> tree_sitter::Tree {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::default());
    PARSER.with_borrow_mut(|parser| {
        let grammar = language.grammar();
        parser.set_language(&grammar).expect("a bundled grammar");
        parser.parse(text, None).expect("nothing cancels a parse")
    })
}

struct Flattener<'a> {
    language: Language,
    names: &'static Names,
    text: &'a str,
    slots: Vec<Slot>,
}

impl Flattener<'_> {
    fn copy(&mut self, top: tree_sitter::Node, mut parent: u32, shift: u32, depth: u32) {
        let mut cursor = top.walk();
        loop {
            let slot = self.slot(&cursor, parent, shift);
            if !self.copy_macro_body(slot, depth) {
                self.slots.push(slot);
                if cursor.goto_first_child() {
                    parent = self.slots.len() as u32 - 1;
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                let after = self.slots.len() as u32;
                let closed = &mut self.slots[parent as usize];
                closed.after = after;
                parent = closed.parent;
            }
        }
    }

    fn slot(&self, cursor: &TreeCursor, parent: u32, shift: u32) -> Slot {
        let node = cursor.node();
        Slot {
            kind: node.kind_id().min(self.names.error()),
            field: cursor.field_id().map_or(0, |id| id.get()),
            start: node.start_byte() as u32 + shift,
            end: node.end_byte() as u32 + shift,
            parent,
            after: self.slots.len() as u32 + 1,
        }
    }

    fn is_macro_body(&self, slot: Slot) -> bool {
        self.language == Language::Rust
            && self.names.kind(slot.kind) == "token_tree"
            && self.names.kind(self.slots[slot.parent as usize].kind) == "macro_invocation"
    }

    fn copy_macro_body(&mut self, slot: Slot, depth: u32) -> bool {
        if !self.is_macro_body(slot) || depth == MAX_MACRO_DEPTH {
            return false;
        }
        let whole = &self.text[slot.start as usize..slot.end as usize];
        let Some(body) = whole.get(1..whole.len().saturating_sub(1)) else {
            return false;
        };
        let mut readings = [("[", "];"), ("{", "}")];
        if whole.starts_with('{') {
            readings.reverse();
        }
        readings.into_iter().any(|(open, close)| {
            let tree = parse(self.language, &[open, body, close].concat());
            let root = tree.root_node();
            let code = root.child(0).and_then(|statement| statement.child(0));
            code.filter(|_| !root.has_error())
                .map(|code| self.copy(code, slot.parent, slot.start, depth + 1))
                .is_some()
        })
    }
}
