//! A file's code as a row of tokens, with the nodes that the readers of that row start from.

use std::ops::Range;

use sprag_grammars::identity::PLAIN_NAME;
use sprag_grammars::roles::Role;
use xxhash_rust::xxh3::xxh3_64;

use super::size;
use crate::tree::{Kind, Roles};
use crate::{Node, Tree};

const LISTED: Roles = Roles::of(&[
    Role::Nest,
    Role::Binder,
    Role::Block,
    Role::Fallible,
    Role::Annotation,
]);

#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub node: Node<'t>,
    /// Of its text.
    pub hash: u64,
    /// A name that a function can have bound: no member, keyword or named argument.
    pub is_variable: bool,
    /// Part of a type that has no bearing on what the code does.
    pub is_annotation: bool,
}

/// Each list is in source order.
#[derive(Default)]
pub(super) struct Tokens<'t> {
    /// Without comments, docstrings and what a formatter changes.
    pub all: Vec<Token<'t>>,
    pub comments: Vec<Node<'t>>,
    pub nests: Vec<Node<'t>>,
    pub binders: Vec<Node<'t>>,
    pub blocks: Vec<Node<'t>>,
    pub fallible: Vec<Node<'t>>,
    annotation_end: u32,
}

impl<'t> Tokens<'t> {
    pub fn of(tree: &'t Tree) -> Self {
        let (mut tokens, mut index) = (Self::default(), 0);
        let end = tree.root().indices().end;
        tokens.all.reserve(end as usize / 2);
        while index < end {
            index = tokens.visit(tree.node(index));
        }
        tokens
    }

    /// Returns the index of the next node to visit.
    fn visit(&mut self, node: Node<'t>) -> u32 {
        let roles = Roles::at(node);
        if node.is_comment() || roles.has(Role::Docstring) && size::is_docstring(node) {
            self.comments.push(node);
            return node.indices().end;
        }
        if roles.overlaps(LISTED) {
            self.list(node, roles);
        }
        // Python's text holds its escapes as children, and is a token all the same.
        if node.is_leaf() || roles.has(Role::Text) {
            self.add(node, roles);
            return node.indices().end;
        }
        node.index() + 1
    }

    fn add(&mut self, node: Node<'t>, roles: Roles) {
        let kind = node.kind();
        // The parser is shown square brackets for the round ones of a macro call.
        let is_round = matches!(kind, "[" | "]") && matches!(node.text(), "(" | ")");
        if !Kind::at(node).is_layout && !is_round {
            self.all.push(Token {
                node,
                hash: hash(node.text()),
                is_variable: kind == PLAIN_NAME && !roles.has(Role::Label),
                is_annotation: node.index() < self.annotation_end,
            });
        }
    }

    fn list(&mut self, node: Node<'t>, roles: Roles) {
        let lists = [
            (Role::Nest, &mut self.nests),
            (Role::Binder, &mut self.binders),
            (Role::Block, &mut self.blocks),
            (Role::Fallible, &mut self.fallible),
        ];
        for (_, list) in lists.into_iter().filter(|(role, _)| roles.has(*role)) {
            list.push(node);
        }
        if roles.has(Role::Annotation) {
            self.annotation_end = self.annotation_end.max(node.indices().end);
        }
    }

    /// Where the tokens of `node` are in [`Self::all`].
    pub fn positions(&self, node: Node) -> Range<usize> {
        let before = |index| self.all.partition_point(|it| it.node.index() < index);
        before(node.index())..before(node.indices().end)
    }

    pub fn of_node(&self, node: Node) -> &[Token<'t>] {
        &self.all[self.positions(node)]
    }
}

pub(super) fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// Those of `nodes`, which are in source order, that lie in `whole`.
pub(super) fn inside<'n, 't>(nodes: &'n [Node<'t>], whole: Node) -> &'n [Node<'t>] {
    let before = |index| nodes.partition_point(|it| it.index() < index);
    &nodes[before(whole.index())..before(whole.indices().end)]
}

/// The statements of a block, or else the one expression that stands in its place.
pub(super) fn statements(body: Node<'_>) -> Vec<Node<'_>> {
    if !body.is(Role::Block) && !body.is(Role::Braces) {
        return vec![body];
    }
    let is_text = |it: &Node| it.is(Role::Docstring) && size::is_docstring(*it);
    let parts = body.named_children();
    let parts = parts.filter(|it| !it.is(Role::Inert) && !is_text(it));
    match body.is(Role::Braces) {
        true => parts.flat_map(statements).collect(),
        false => parts.collect(),
    }
}
