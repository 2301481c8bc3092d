//! Where a new JavaScript or TypeScript function goes, and what cannot go with it.

use sprag_syntax::{Language, Node};

use super::ecmascript_checks::is_arguments;
use super::selection::Selection;
use crate::bindings::ecmascript::{CLASSES, FUNCTIONS};
use crate::nodes::NodeExt;
use crate::refusal::{Result, refuse_if, require};

#[derive(Clone, Copy)]
pub struct Place<'t> {
    /// The statement or the member after which it goes.
    pub anchor: Node<'t>,
    pub is_method: bool,
    pub uses_this: bool,
}

/// Whether the code in it has another `this` than the code around it.
fn has_own_this(node: Node) -> bool {
    node.is_any(FUNCTIONS) && node.kind() != "arrow_function" || node.parent_kind() == "class_body"
}

fn with_same_this<'t>(selection: &Selection<'_, 't>) -> impl Iterator<Item = Node<'t>> {
    selection
        .statements
        .iter()
        .flat_map(|it| it.walk(|node| !has_own_this(node)))
}

/// A name that only the code of the class around the lines may use.
fn private_name<'t>(selection: &Selection<'_, 't>) -> Option<Node<'t>> {
    let class = selection.first.enclosing(&["class_body"])?;
    let is_derived = class.parent().is_some_and(|it| it.has("class_heritage"));
    let others = class
        .tree()
        .root()
        .walk(|it| is_derived && it.kind() != "statement_block");
    let inherited = others.filter(|it| it.text() == "protected");
    let hidden = (class
        .walk(|it| it.kind() != "statement_block")
        .chain(inherited))
    .filter(|it| it.kind() == "accessibility_modifier" && it.text() != "public");
    let hidden = Vec::from_iter(
        hidden.filter_map(|it| Some(it.parent()?.fields(&["name", "pattern"]).first()?.text())),
    );
    let is_private = |it: &Node| {
        it.kind() == "private_property_identifier"
            || it.kind() == "property_identifier" && hidden.contains(&it.text())
    };
    let makes_one = |it: &Node| it.kind() == "new_expression" && hidden.contains(&"constructor");
    selection.nodes().find(|it| is_private(it) || makes_one(it))
}

impl<'t> Place<'t> {
    pub fn of(selection: &Selection<'_, 't>, as_function: bool) -> Self {
        let function = selection.host.function;
        let uses_this = with_same_this(selection).any(|it| it.is_any(&["this", "super"]));
        let statement = function
            .outward()
            .find(|it| matches!(it.parent_kind(), "program" | "statement_block"));
        let statement = statement.unwrap_or(function);
        let leaves_class =
            statement.index() < function.enclosing(&["class_body"]).map_or(0, Node::index);
        let needs_class = uses_this || leaves_class && private_name(selection).is_some();
        let member = function.outward().find(|&it| has_own_this(it));
        let member =
            member.filter(|it| it.parent_kind() == "class_body" && needs_class && !as_function);
        Self {
            anchor: member.unwrap_or(statement),
            is_method: member.is_some(),
            uses_this,
        }
    }

    /// What the new method is called on. A static one that does without `this` may have none.
    pub fn object(&self) -> &'t str {
        let class = self
            .anchor
            .enclosing(CLASSES)
            .and_then(|it| it.child("name"));
        let class = class.filter(|_| self.anchor.has("static") && !self.uses_this);
        class.map_or("this", Node::text)
    }

    /// The code of a class is strict even in a file that is not.
    pub fn leaves_strict_code(&self, selection: &Selection) -> bool {
        let is_strict =
            |it: Node| it.is_any(&["import_statement", "export_statement"]) || is_directive(it);
        let class = selection.first.enclosing(CLASSES);
        let is_left = class.is_some_and(|it| self.anchor.holds(it));
        is_left && !is_typed(selection) && !self.anchor.tree().root().children().any(is_strict)
    }

    pub fn check(&self, selection: &Selection) -> Result<()> {
        let is_bound = |it: &Node| {
            is_arguments(*it)
                || it.text() == "new.target"
                || it.kind() == "super" && (it.field() == "function" || !self.is_method)
        };
        refuse_if!(
            it = with_same_this(selection).find(is_bound),
            "`{}` works only in the function where it stands",
            it.text()
        );
        let around = selection
            .host
            .function
            .outward()
            .take_while(|&it| self.anchor.holds(it));
        let mut openings = around.filter_map(|it| it.child("body")?.first());
        let directive = openings.find(|&it| is_directive(it));
        refuse_if!(
            it = directive,
            "the new function would not be under {}",
            it.text()
        );
        let (end, line_end) = (self.anchor.bytes().end, self.anchor.end_of_line());
        let rest = selection.text()[end..line_end.max(end)].trim_matches([' ', '\t', '\n', ';']);
        require!(
            rest.is_empty() || rest.starts_with("//"),
            "the function shares its last line with other code"
        );
        self.check_class(selection)
    }

    fn check_class(&self, selection: &Selection) -> Result<()> {
        require!(
            self.is_method || !self.uses_this || !is_typed(selection),
            "the type of `this` is not written down"
        );
        let class = selection
            .first
            .enclosing(CLASSES)
            .filter(|&it| self.anchor.holds(it));
        refuse_if!(
            it = class.and(private_name(selection)),
            "only the class may use `{}`",
            it.text()
        );
        match self.is_method {
            true => self.check_member(selection),
            false => Ok(()),
        }
    }

    fn check_member(&self, selection: &Selection) -> Result<()> {
        if self.anchor.text_of("name") == "constructor" {
            return check_constructor(selection, self.anchor);
        }
        let has_object = self
            .anchor
            .subtree()
            .any(|it| it.is_any(&["this", "super"]));
        require!(
            has_object || self.object() != "this",
            "the lines need their class, and the method may be called with no `this`"
        );
        Ok(())
    }
}

fn is_directive(statement: Node) -> bool {
    statement.kind() == "expression_statement"
        && statement.first().is_some_and(|it| it.kind() == "string")
}

fn is_typed(selection: &Selection) -> bool {
    selection.first.tree().language() != Language::JavaScript
}

fn check_constructor(selection: &Selection, constructor: Node) -> Result<()> {
    let sets_field = |it: Node| it.field() == "left" && it.text_of("object") == "this";
    require!(
        !(is_typed(selection) && selection.nodes().any(sets_field)),
        "TypeScript wants fields to be set in the constructor itself"
    );
    let is_derived = constructor
        .enclosing(CLASSES)
        .is_some_and(|it| it.has("class_heritage"));
    let has_called_super = constructor
        .subtree()
        .any(|it| it.kind() == "super" && it.index() < selection.first.index());
    require!(
        !is_derived || has_called_super,
        "there is no `this` before `super()` has run"
    );
    Ok(())
}
