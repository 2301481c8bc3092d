//! Shows ast-grep the flat tree, so that a pattern sees the code that the measures see.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::source::{Edit, SgNode};
use ast_grep_core::{Doc, Pattern, PatternError, Position};
use sprag_grammars::roles::Role;

use crate::{Language, Node, Tree};

/// Stands for `$` in a pattern, since few grammars allow that in a name.
const EXPANDO: char = 'µ';
/// Kinds past any grammar's, so that a macro call matches however its body parsed.
const MACRO_BODY: u16 = 4000;
const MACRO_BRACKET: u16 = 4001;

#[derive(Clone)]
pub(super) struct Dialect(pub Language);

impl ast_grep_core::Language for Dialect {
    fn pre_process_pattern<'q>(&self, query: &'q str) -> Cow<'q, str> {
        let is_variable = |at: usize| {
            let name = query[at..].trim_start_matches('$');
            name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
                || query[..query.len() - name.len()].ends_with("$$$")
        };
        let letter = |(at, c)| {
            if c == '$' && is_variable(at) {
                EXPANDO
            } else {
                c
            }
        };
        query.char_indices().map(letter).collect()
    }

    fn expando_char(&self) -> char {
        EXPANDO
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.0.grammar().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.0.grammar().field_id_for_name(field).map(u16::from)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|code| {
            let mut contexts = self.0.roles().pattern_contexts.iter();
            let found =
                contexts.find_map(|context| Document::of_fragment(self.0, code.trim(), context));
            found.ok_or_else(|| {
                "it is not one whole expression, statement or declaration".to_owned()
            })
        })
    }
}

#[derive(Clone)]
pub(super) struct Document {
    dialect: Dialect,
    tree: Arc<Tree>,
    /// The node that is a pattern, inside the context that let it parse.
    fragment: Option<u32>,
}

impl Document {
    pub(super) fn new(tree: Arc<Tree>) -> Self {
        Self {
            dialect: Dialect(tree.language()),
            tree,
            fragment: None,
        }
    }

    fn of_fragment(language: Language, code: &str, (before, after): &(&str, &str)) -> Option<Self> {
        let tree = Tree::parse(language, [before, code, after].concat().as_bytes());
        let span = before.len() as u32..(before.len() + code.len()) as u32;
        let node = tree.root().subtree().rfind(|node| node.span() == span)?;
        let lacks_token = node
            .subtree()
            .any(|it| it.span().is_empty() && it.kind() != ";");
        let whole =
            !(tree.has_errors() || lacks_token || node.is(Role::Block) || node.is_comment());
        let fragment = Some(whole.then_some(node.index())?);
        Some(Self {
            fragment,
            ..Self::new(tree.into())
        })
    }
}

impl Doc for Document {
    type Source = String;
    type Lang = Dialect;
    type Node<'r> = View<'r>;

    fn get_lang(&self) -> &Dialect {
        &self.dialect
    }

    fn get_source(&self) -> &String {
        self.tree.source()
    }

    fn do_edit(&mut self, _: &Edit<String>) -> Result<(), String> {
        Err("a pattern only reads".to_owned())
    }

    fn root_node(&self) -> View<'_> {
        View {
            node: self.tree.node(self.fragment.unwrap_or(0)),
            wraps: self.fragment.is_some(),
        }
    }

    fn get_node_text<'a>(&'a self, view: &View<'a>) -> Cow<'a, str> {
        view.node.text().into()
    }
}

#[derive(Clone, Copy)]
pub(super) struct View<'t> {
    node: Node<'t>,
    /// It stands for a root whose only child is `node`.
    wraps: bool,
}

impl<'t> From<Node<'t>> for View<'t> {
    fn from(node: Node<'t>) -> Self {
        Self { node, wraps: false }
    }
}

impl View<'_> {
    fn is_macro_bracket(self) -> bool {
        let at_an_end = |body: Node| {
            body.index() + 1 == self.node.index() || body.indices().end == self.node.indices().end
        };
        self.node
            .parent()
            .is_some_and(|body| body.is(Role::MacroBody) && at_an_end(body))
    }

    fn position(self, byte: u32) -> Position {
        let tree = self.node.tree();
        let line = tree.text()[..byte as usize]
            .rfind('\n')
            .map_or(0, |at| at + 1);
        Position::new(
            tree.line_at(byte) as usize - 1,
            byte as usize - line,
            byte as usize,
        )
    }
}

impl<'t> SgNode<'t> for View<'t> {
    fn parent(&self) -> Option<Self> {
        self.node.parent().map(Self::from)
    }

    fn ancestors(&self, _: Self) -> impl Iterator<Item = Self> {
        self.node.ancestors().map(Self::from)
    }

    fn children(&self) -> impl ExactSizeIterator<Item = Self> {
        let children = match self.wraps {
            true => vec![self.node],
            false => self.node.children().collect(),
        };
        children.into_iter().map(Self::from)
    }

    fn dfs(&self) -> impl Iterator<Item = Self> {
        self.node.subtree().map(Self::from)
    }

    fn next(&self) -> Option<Self> {
        self.node.later_siblings().next().map(Self::from)
    }

    fn prev(&self) -> Option<Self> {
        self.node.previous_sibling().map(Self::from)
    }

    fn kind(&self) -> Cow<'_, str> {
        self.node.kind().into()
    }

    fn kind_id(&self) -> u16 {
        match self.node.is(Role::MacroBody) {
            true => MACRO_BODY,
            false if self.is_macro_bracket() => MACRO_BRACKET,
            false => self.node.symbol().kind,
        }
    }

    fn node_id(&self) -> usize {
        self.node.index() as usize
    }

    fn range(&self) -> Range<usize> {
        self.node.span().start as usize..self.node.span().end as usize
    }

    fn start_pos(&self) -> Position {
        self.position(self.node.span().start)
    }

    fn end_pos(&self) -> Position {
        self.position(self.node.span().end)
    }

    fn is_named(&self) -> bool {
        self.node.is_named()
    }

    fn is_named_leaf(&self) -> bool {
        self.node.named_children().next().is_none()
    }

    fn is_leaf(&self) -> bool {
        self.node.is_leaf()
    }

    fn is_missing(&self) -> bool {
        self.node.span().is_empty()
    }

    fn is_extra(&self) -> bool {
        self.node.is_comment()
    }

    fn field(&self, name: &str) -> Option<Self> {
        self.node.child(name).map(Self::from)
    }

    fn field_children(&self, field: Option<u16>) -> impl Iterator<Item = Self> {
        let children = self.node.children();
        children
            .filter(move |child| Some(child.symbol().field) == field)
            .map(Self::from)
    }

    fn child_by_field_id(&self, field: u16) -> Option<Self> {
        self.field_children(Some(field)).next()
    }
}
