//! JSX that the grammars reject: an attribute such as `class`, and an `&` that starts no entity.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::Tree;

pub(super) fn repaired(tree: &Tree, input: &[u8]) -> Vec<u8> {
    static ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)\s[a-z]+=["'{]"#).expect("a valid pattern"));
    let mut output = input.to_vec();
    for found in ATTRIBUTE.find_iter(input) {
        // No reserved word has a capital.
        output[found.start() + 1].make_ascii_uppercase();
    }
    let errors = tree.root().subtree().filter(|it| it.symbol().is_error);
    let is_lone = |text: &str| text.starts_with('&') && !text.starts_with("&&");
    for error in errors.filter(|it| is_lone(it.text())) {
        output[error.span().start as usize] = b'_';
    }
    output
}
