//! The annotations of a new Python function. One that might be untrue is left out.

use sprag_syntax::Node;

use super::selection::Selection;
use super::signature::Signature;
use crate::bindings::python::IMPORTS;
use crate::nodes::{NodeExt, has_word, listed, words};

const BUILTINS: &str = "None bool bytes dict float frozenset int list object set str tuple type";

/// `: T`, or "".
pub fn annotation(selection: &Selection, variable: usize) -> String {
    let bindings = &selection.host.bindings;
    let name = bindings.variables[variable].node;
    let written = name.parent().and_then(|it| it.child("type"));
    let is_tested = || {
        bindings
            .mentions_of(variable)
            .any(|it| it.node.index() < selection.first.index() && is_in_test(it.node))
    };
    let has_choices = |it: &Node| {
        it.text().contains('|') || words(it.text()).any(|it| listed("Optional Union object", it))
    };
    let is_true = |it: &Node| bindings.is_constant(variable) && !(has_choices(it) && is_tested());
    let text = written
        .filter(is_true)
        .map(without_metadata)
        .and_then(|it| portable(selection, it));
    text.map(|it| format!(": {it}")).unwrap_or_default()
}

/// ` -> T`.
pub fn return_annotation(signature: &Signature) -> Option<String> {
    let (selection, exits) = (signature.selection, &signature.exits);
    let written = selection.host.function.child("return_type")?;
    let text = match exits.checks() {
        _ if exits.is_tail => portable(selection, written)?,
        _ if exits.passes_value() || !signature.outputs.is_empty() => return None,
        0 => "None".to_owned(),
        1 => "bool".to_owned(),
        _ => return None,
    };
    Some(format!(" -> {text}"))
}

fn is_in_test(name: Node) -> bool {
    name.outward()
        .any(|it| matches!(it.field(), "condition" | "subject") || it.kind() == "assert_statement")
}

/// The `T` of `Annotated[T, …]`.
fn without_metadata(written: Node<'_>) -> Node<'_> {
    let arguments = written
        .first()
        .and_then(|it| it.child_of_kind("type_parameter"));
    arguments
        .and_then(NodeExt::first)
        .filter(|_| written.text().starts_with("Annotated["))
        .unwrap_or(written)
}

/// The annotation as it can stand anywhere in the file: in quotes, if running it there might fail.
fn portable(selection: &Selection, written: Node) -> Option<String> {
    let text = written.text();
    let is_generic = selection
        .host
        .function
        .outward()
        .any(|it| it.child("type_parameters").is_some());
    if is_generic
        || text.contains(['\n', '('])
        || words(text).any(|it| listed("Self Final ClassVar", it))
    {
        return None;
    }
    match can_run_anywhere(written, selection.host.body.holds(written)) {
        true => Some(text.to_owned()),
        false => (!text.contains(['"', '\''])).then(|| format!("\"{text}\"")),
    }
}

/// Python never runs the annotation of a local variable.
fn can_run_anywhere(written: Node, is_local: bool) -> bool {
    let (text, root) = (written.text(), written.tree().root());
    let imports = Vec::from_iter(
        root.children()
            .filter(|it| it.is_any(IMPORTS) && it.index() < written.index()),
    );
    let is_known =
        |word| listed(BUILTINS, word) || imports.iter().any(|it| has_word(it.text(), word));
    let is_lazy = imports
        .iter()
        .any(|it| it.kind() == "future_import_statement" && has_word(it.text(), "annotations"));
    let is_untried = is_local && text.contains(['[', '|', '.']);
    is_lazy || !is_untried && words(text).all(is_known)
}
