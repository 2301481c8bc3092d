//! Lowers only some of a file, where the rest is of no interest.

use sprag_grammars::roles::Role;

use super::{Lowering, Term};
use crate::{Node, Tree};

/// The outermost functions and named values that `is_wanted` picks by their first and last line.
pub fn lower_items(tree: &Tree, is_wanted: impl Fn(u32, u32) -> bool) -> Vec<Term> {
    let is_item = |node: Node| {
        node.is(Role::Function)
            || node.is(Role::Scope) && node.child("body").is_none()
            || node.kind() == "const_spec"
    };
    let is_in = |node: Node| !node.is_leaf() && is_wanted(node.line(), node.end_line());
    let nodes = tree.root().walk(|node| is_in(node) && !is_item(node));
    let lowering = Lowering::new(tree.language(), 0);
    let items = nodes.filter(|&node| is_in(node) && is_item(node));
    items.map(|node| lowering.term(node)).collect()
}
