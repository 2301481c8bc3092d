//! Counts tests and assertions by their names alone, in one scan.

use rustc_hash::FxHashMap;
use sprag_grammars::testing::{ApiRole, TestVocabulary, is_rust_test_attribute};

use super::Suite;
use crate::{Node, Tree};

/// A file that holds none of these has no tests.
const SIGNS: [&str; 7] = [
    "test",
    "Test",
    "expect",
    "assert",
    "should",
    "describe(",
    "```",
];

/// How a helper from another file shows that it asserts.
const HELPER_STARTS: [&str; 4] = ["assert", "check", "expect", "verify"];

pub(super) fn count(tree: &Tree) -> Suite {
    if !SIGNS.iter().any(|sign| tree.text().contains(sign)) {
        return Suite::default();
    }
    let vocabulary = TestVocabulary::of(tree.language());
    let mut suite = written_in(vocabulary, tree.root());
    if suite.assertions < suite.tests {
        suite.assertions += calls_of_helpers(vocabulary, tree.root());
    }
    suite
}

fn written_in(vocabulary: &TestVocabulary, code: Node) -> Suite {
    let (mut suite, mut fences) = (Suite::default(), 0);
    for node in code.subtree().filter(|node| !node.is_leaf()) {
        match node.kind() {
            "function_definition"
            | "function_declaration"
            | "method_declaration"
            | "attribute_item" => suite.tests += u32::from(declares_test(vocabulary, node)),
            "line_comment" | "block_comment" => count_example(node, &mut fences, &mut suite),
            _ if is_call(node) => count_call(vocabulary, node, &mut suite),
            _ => {}
        }
    }
    suite.tests += fences / 2;
    suite
}

fn is_call(node: Node) -> bool {
    matches!(
        node.kind(),
        "call" | "call_expression" | "macro_invocation" | "assert_statement"
    )
}

fn count_example(comment: Node, fences: &mut u32, suite: &mut Suite) {
    let lines = comment.child("doc").map_or("", Node::text).lines();
    for line in lines.map(|line| line.trim_start_matches([' ', '*', '#'])) {
        *fences += u32::from(line.starts_with("```"));
        let name = line.split_once("!(").filter(|_| *fences % 2 == 1);
        suite.assertions += u32::from(matches!(
            name,
            Some(("assert" | "assert_eq" | "assert_ne", _))
        ));
    }
}

/// A helper of this file shows by its code that it asserts, and any other by its name.
fn calls_of_helpers(vocabulary: &TestVocabulary, root: Node) -> u32 {
    let asserts = |code: Node| written_in(vocabulary, code).assertions > 0;
    let definitions = root.subtree().filter(|node| {
        let kind = node.kind();
        kind.starts_with("function_")
            || kind.starts_with("method_")
            || kind == "variable_declarator"
    });
    let helpers: FxHashMap<_, _> = definitions
        .filter_map(|node| Some((node.child("name")?.text(), asserts(node))))
        .collect();
    let calls_a_helper = |call: &Node| {
        let callee = call.children().next().map_or("", Node::text);
        let name = callee.rsplit(['.', ':']).next().unwrap_or_default();
        let is_foreign_helper = || {
            HELPER_STARTS.iter().any(|start| name.starts_with(start))
                && name != "expect"
                && !asserts(*call)
        };
        helpers.get(name).copied().unwrap_or_else(is_foreign_helper)
    };
    let calls = root.subtree().filter(|node| is_call(*node));
    calls.filter(calls_a_helper).count() as u32
}

fn declares_test(vocabulary: &TestVocabulary, node: Node) -> bool {
    if let Some(name) = node.child("name") {
        return vocabulary.traits.has_test_prefix(name.text());
    }
    is_rust_test_attribute(node.text())
}

fn count_call(vocabulary: &TestVocabulary, call: Node, suite: &mut Suite) {
    let callee = call.children().next().map_or("", Node::text);
    if !could_matter(callee, call) {
        return;
    }
    let mut steps = callee.rsplit(['.', ':']).map(str::trim);
    let (name, owner) = (steps.next().unwrap_or_default(), steps.next());
    let name = if call.kind() == "macro_invocation" {
        &format!("{name}!")
    } else {
        name
    };
    let role = vocabulary
        .function(owner, name)
        .or_else(|| {
            vocabulary
                .member("context", name)
                .filter(|_| owner == Some("t"))
        })
        .or_else(|| vocabulary.link(name));
    match role {
        Some(
            ApiRole::Asserts(_)
            | ApiRole::Exists
            | ApiRole::Polls
            | ApiRole::Awaits(_)
            | ApiRole::AssertsVariant(_)
            | ApiRole::Throws
            | ApiRole::Raises
            | ApiRole::Fail
            | ApiRole::Panics,
        ) => suite.assertions += 1,
        _ => suite.tests += u32::from(defines_test(vocabulary, callee, call)),
    }
}

/// Spares the look-ups for nearly every call of production code.
fn could_matter(callee: &str, call: Node) -> bool {
    const STARTS: [&str; 13] = [
        "Deno.test",
        "assert",
        "expect",
        "it",
        "test",
        "specify",
        "self.assert",
        "pytest.",
        "require.",
        "t.",
        "s.",
        "prop_",
        "insta",
    ];
    STARTS.iter().any(|start| callee.starts_with(start)) || call.kind() == "assert_statement"
}

fn defines_test(vocabulary: &TestVocabulary, callee: &str, call: Node) -> bool {
    let mut steps = callee.trim_start_matches("Deno.").split(['.', '(', '`']);
    let mut next_role = || vocabulary.mark(steps.next()?);
    let is_test = next_role() == Some(ApiRole::Test)
        && !matches!(
            next_role(),
            Some(ApiRole::Group | ApiRole::Hook | ApiRole::Teardown)
        );
    let last = call
        .child("arguments")
        .into_iter()
        .flat_map(Node::named_children)
        .skip(1);
    is_test && last.map(Node::kind).any(|kind| kind.contains("function"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;

    fn counts(language: Language, code: &str) -> [u32; 2] {
        let suite = count(&Tree::parse(language, code.as_bytes()));
        [suite.tests, suite.assertions]
    }

    #[test]
    fn a_call_of_a_helper_counts_as_an_assertion() {
        let code = "def same(a, b):\n    assert a == b\n\
                    def test_one():\n    same(f(1), 1)\n\
                    def test_two():\n    check_shape(f(2))\n";
        assert_eq!(counts(Language::Python, code), [2, 3]);
    }

    #[test]
    fn assertions_in_documentation_examples_count() {
        let code = "/// Like assert_eq!(a, b).\n/// ```\n/// assert_eq!(one(), 1);\n\
                    /// assert!(one() < 2);\n/// ```\nfn one() -> u8 { 1 }\n";
        assert_eq!(counts(Language::Rust, code), [1, 2]);
    }
}
