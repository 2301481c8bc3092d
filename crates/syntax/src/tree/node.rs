//! One node of a [`Tree`].

use std::fmt;
use std::iter::successors;
use std::ops::Range;

use sprag_grammars::roles::Role;

use super::{Kind, Roles, Slot, Tree};

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree,
    index: u32,
}

/// The grammar's numbers for a node's kind, and for the field that it fills.
#[derive(Clone, Copy)]
pub(crate) struct Symbol {
    pub kind: u16,
    pub field: u16,
    pub is_error: bool,
}

impl Tree {
    /// The node at a position in pre-order.
    pub(crate) fn node(&self, index: u32) -> Node<'_> {
        Node { tree: self, index }
    }

    /// The outermost nodes among these positions.
    fn siblings(&self, positions: Range<u32>) -> impl Iterator<Item = Node<'_>> + Clone {
        let at = move |index| (index < positions.end).then(|| self.node(index));
        successors(at(positions.start), move |node| at(node.slot().after))
    }
}

impl Roles {
    pub(crate) fn at(node: Node) -> Self {
        let slot = node.slot();
        let parent = node.tree.slots[slot.parent as usize].kind;
        let parent = if node.index == 0 { 0 } else { parent };
        node.tree.roles.get(parent, slot.field, slot.kind)
    }
}

impl Kind {
    pub(crate) fn at(node: Node) -> &'static Self {
        node.tree.names.kind(node.slot().kind)
    }
}

impl<'t> Node<'t> {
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

    pub(crate) fn symbol(self) -> Symbol {
        let Slot { kind, field, .. } = *self.slot();
        let is_error = kind == self.tree.names.error();
        Symbol {
            kind,
            field,
            is_error,
        }
    }

    pub fn kind(self) -> &'static str {
        &Kind::at(self).name
    }

    /// The field that it fills in its parent, or "".
    pub fn field(self) -> &'static str {
        self.tree.names.field(self.slot().field)
    }

    pub fn is_named(self) -> bool {
        Kind::at(self).is_named
    }

    pub fn is_comment(self) -> bool {
        Kind::at(self).is_comment
    }

    pub(crate) fn is(self, role: Role) -> bool {
        Roles::at(self).has(role)
    }

    /// Its position and those of all its descendants.
    pub fn indices(self) -> Range<u32> {
        self.index..self.slot().after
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
        (self.index > 0).then(|| self.tree.node(self.slot().parent))
    }

    /// From the parent outward.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |node| node.parent())
    }

    /// Tokens and comments too.
    pub fn later_siblings(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.parent().map_or(0, |parent| parent.slot().after);
        self.tree.siblings(self.slot().after..end)
    }

    pub fn previous_sibling(self) -> Option<Self> {
        let before = self.tree.node(self.index.checked_sub(1)?);
        let parent = self.slot().parent;
        successors(Some(before), |node| node.parent())
            .take_while(|node| node.index != parent)
            .last()
    }

    /// Tokens and comments too.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.tree.siblings(self.index + 1..self.slot().after)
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
        self.indices().map(move |index| self.tree.node(index))
    }

    /// As [`Self::subtree`], but goes below a node only if `enter` agrees.
    pub fn walk(self, mut enter: impl FnMut(Self) -> bool) -> impl Iterator<Item = Self> {
        successors(Some(self), move |&node| {
            let next = if enter(node) {
                node.index + 1
            } else {
                node.slot().after
            };
            (next < self.slot().after).then(|| self.tree.node(next))
        })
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
            let depth = node
                .ancestors()
                .take_while(|up| up.index >= self.index)
                .count();
            let text = if node.is_leaf() { node.text() } else { "" };
            let colon = if node.field().is_empty() { "" } else { ": " };
            let (indent, field, kind) = ("  ".repeat(depth), node.field(), node.kind());
            writeln!(f, "{indent}{field}{colon}{kind} {text}")?;
        }
        Ok(())
    }
}
