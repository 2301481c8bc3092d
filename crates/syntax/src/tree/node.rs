//! One node of a [`Tree`].

use std::fmt;
use std::iter::successors;
use std::ops::Range;

use sprag_grammars::roles::Role;

use super::{Roles, Slot, Tree};

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree,
    index: u32,
}

impl<'t> Node<'t> {
    pub(crate) fn new(tree: &'t Tree, index: u32) -> Self {
        Self { tree, index }
    }

    fn slot(self) -> &'t Slot {
        &self.tree.slots[self.index as usize]
    }

    pub fn tree(self) -> &'t Tree {
        self.tree
    }

    /// The position in pre-order.
    pub fn index(self) -> u32 {
        self.index
    }

    pub fn kind_id(self) -> u16 {
        self.slot().kind
    }

    pub fn kind(self) -> &'static str {
        self.tree.names.kind(self.slot().kind)
    }

    /// The field that it fills in its parent, or "".
    pub fn field(self) -> &'static str {
        self.tree.names.field(self.slot().field)
    }

    pub(crate) fn field_id(self) -> u16 {
        self.slot().field
    }

    pub fn is_named(self) -> bool {
        self.tree.names.is_named(self.slot().kind)
    }

    pub fn is_comment(self) -> bool {
        self.tree.names.is_comment(self.slot().kind)
    }

    pub fn is_error(self) -> bool {
        self.slot().kind == self.tree.names.error()
    }

    pub(crate) fn roles(self) -> Roles {
        let slot = self.slot();
        let parent = self.tree.slots[slot.parent as usize].kind;
        let parent = if self.index == 0 { 0 } else { parent };
        self.tree.roles.get(parent, slot.field, slot.kind)
    }

    pub(crate) fn is(self, role: Role) -> bool {
        self.roles().has(role)
    }

    /// The index just past its last descendant.
    pub fn after(self) -> u32 {
        self.slot().after
    }

    pub fn is_leaf(self) -> bool {
        self.slot().after == self.index + 1
    }

    pub fn span(self) -> Range<u32> {
        self.slot().start..self.slot().end
    }

    pub fn text(self) -> &'t str {
        let Slot { start, end, .. } = *self.slot();
        let text = self.tree.text.get(start as usize..end as usize);
        text.unwrap_or_default()
    }

    pub fn line(self) -> u32 {
        self.tree.line_at(self.slot().start)
    }

    pub fn end_line(self) -> u32 {
        let Slot { start, end, .. } = *self.slot();
        self.tree.line_at(end.saturating_sub(1).max(start))
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| Self::new(self.tree, self.slot().parent))
    }

    /// From the parent outward.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |node| node.parent())
    }

    pub fn next_sibling(self) -> Option<Self> {
        let next = self.slot().after;
        (next < self.parent()?.slot().after).then(|| Self::new(self.tree, next))
    }

    /// Tokens and comments too.
    pub fn later_siblings(self) -> impl Iterator<Item = Self> + Clone {
        successors(self.next_sibling(), |node| node.next_sibling())
    }

    pub fn previous_sibling(self) -> Option<Self> {
        let before = Self::new(self.tree, self.index.checked_sub(1)?);
        let parent = self.slot().parent;
        successors(Some(before), |node| node.parent())
            .take_while(|node| node.index != parent)
            .last()
    }

    /// Tokens and comments too.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let first = (!self.is_leaf()).then(|| Self::new(self.tree, self.index + 1));
        successors(first, |node| node.next_sibling())
    }

    /// Without comments.
    pub fn named_children(self) -> impl Iterator<Item = Self> + Clone {
        self.children()
            .filter(|node| node.is_named() && !node.is_comment())
    }

    pub fn child(self, field: &str) -> Option<Self> {
        self.children().find(|node| node.field() == field)
    }

    pub fn child_of_kind(self, kind: &str) -> Option<Self> {
        self.children().find(|node| node.kind() == kind)
    }

    /// This node, then all below it, in source order.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (self.index..self.slot().after).map(move |index| Self::new(self.tree, index))
    }

    /// As [`Self::subtree`], but goes below a node only if `enter` agrees.
    pub fn walk(self, mut enter: impl FnMut(Self) -> bool) -> impl Iterator<Item = Self> {
        successors(Some(self), move |&node| {
            let next = if enter(node) {
                node.index + 1
            } else {
                node.slot().after
            };
            (next < self.slot().after).then(|| Self::new(self.tree, next))
        })
    }

    pub fn contains(self, other: Self) -> bool {
        (self.index..self.slot().after).contains(&other.index)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.tree, other.tree)
    }
}

/// Draws the subtree, one node a line.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for node in self.subtree() {
            let depth = node.ancestors().take_while(|up| self.contains(*up)).count();
            let text = if node.is_leaf() { node.text() } else { "" };
            let colon = if node.field().is_empty() { "" } else { ": " };
            let (indent, field, kind) = ("  ".repeat(depth), node.field(), node.kind());
            writeln!(f, "{indent}{field}{colon}{kind} {text}")?;
        }
        Ok(())
    }
}
