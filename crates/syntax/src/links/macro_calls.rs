//! Rust's macro calls that stand among items and may declare modules, as `automod::dir!` does.

use super::rust::predicate;
use super::tokens;
use crate::measures::cfg::is_test_only;
use crate::{Node, Tree};

/// A call that holds one of these wraps ordinary items, which are read like any others.
const ITEM_WORDS: [&str; 7] = ["fn", "mod", "use", "impl", "struct", "enum", "static"];

#[derive(Debug, PartialEq)]
pub struct MacroCall {
    /// The last part of its path.
    pub name: String,
    /// The names among its arguments.
    pub names: Vec<String>,
    pub strings: Vec<String>,
    /// The `cfg` predicates on it and on the modules around it.
    pub conditions: Vec<Box<str>>,
    pub test_only: bool,
}

pub fn macro_calls(tree: &Tree) -> Vec<MacroCall> {
    let holds_items = |node: Node| {
        matches!(
            node.kind(),
            "source_file" | "mod_item" | "declaration_list" | "expression_statement"
        )
    };
    let calls = tree
        .root()
        .walk(holds_items)
        .filter(|node| node.kind() == "macro_invocation");
    calls.filter_map(read).collect()
}

fn read(call: Node) -> Option<MacroCall> {
    let path = call.child("macro")?;
    let arguments = call
        .subtree()
        .filter(|node| node.span().start >= path.span().end);
    if arguments
        .clone()
        .any(|node| ITEM_WORDS.contains(&node.text()))
    {
        return None;
    }
    let names = arguments.clone().filter(|node| node.kind() == "identifier");
    let attributes: Vec<Node> = [call]
        .into_iter()
        .chain(call.ancestors().skip_while(|it| *it == call))
        .flat_map(attributes_of)
        .collect();
    Some(MacroCall {
        name: path.text().rsplit(':').next()?.to_owned(),
        names: names.map(|node| node.text().to_owned()).collect(),
        strings: arguments.filter_map(tokens::string_value).collect(),
        conditions: attributes.iter().copied().filter_map(predicate).collect(),
        test_only: attributes.into_iter().any(is_test_only),
    })
}

fn attributes_of(item: Node) -> impl Iterator<Item = Node> {
    let earlier = std::iter::successors(item.previous_sibling(), |node| node.previous_sibling());
    earlier
        .filter(|node| !node.is_comment())
        .take_while(|node| node.kind() == "attribute_item")
}
