//! Layout and type parameters that the Python grammar does not know.

use crate::{Node, Tree};

/// Joins the lines inside brackets, where the grammar minds indentation, and turns the default
/// of a type parameter into one more parameter.
pub(super) fn repaired(tree: &Tree, input: &[u8]) -> Vec<u8> {
    let mut output = input.to_vec();
    let tokens = tokens_of(tree);
    let mut open = Vec::new();
    for (at, pair) in tokens.windows(2).enumerate() {
        match pair[0].text() {
            "(" | "[" | "{" => open.push(opens_type_parameters(&tokens[..=at])),
            ")" | "]" | "}" => drop(open.pop()),
            "=" if open.last() == Some(&true) => output[pair[0].span().start as usize] = b',',
            _ => {}
        }
        if !open.is_empty() {
            output[pair[0].span().end as usize..pair[1].span().start as usize].fill(b' ');
        }
    }
    output
}

/// A string is one token.
fn tokens_of(tree: &Tree) -> Vec<Node<'_>> {
    let is_token = |node: Node| node.is_leaf() || node.kind() == "string";
    let nodes = tree.root().walk(|node| !is_token(node));
    nodes
        .filter(|&it| is_token(it) && !it.is_comment())
        .collect()
}

fn opens_type_parameters(tokens: &[Node]) -> bool {
    let [.., keyword, _name, bracket] = tokens else {
        return false;
    };
    bracket.text() == "[" && matches!(keyword.text(), "class" | "def" | "type")
}
