//! Counts tests and assertions by their names alone, in one scan.

use sprag_grammars::testing::{Dialect, Word};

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

pub(super) fn count(tree: &Tree) -> Suite {
    let mut suite = Suite::default();
    if !SIGNS.iter().any(|sign| tree.text().contains(sign)) {
        return suite;
    }
    let dialect = Dialect::of(tree.language());
    let mut fences = 0_u32;
    for node in tree.root().subtree().filter(|node| !node.is_leaf()) {
        match node.kind() {
            "function_definition"
            | "function_declaration"
            | "method_declaration"
            | "attribute_item" => suite.tests += u32::from(declares_test(dialect, node)),
            "line_comment" | "block_comment" => fences += fences_in(node),
            "call" | "call_expression" | "macro_invocation" | "assert_statement" => {
                count_call(dialect, node, &mut suite)
            }
            _ => {}
        }
    }
    suite.tests += fences / 2;
    suite
}

fn fences_in(comment: Node) -> u32 {
    let lines = comment.child("doc").map_or("", Node::text).lines();
    lines
        .filter(|line| line.trim_start_matches([' ', '*']).starts_with("```"))
        .count() as u32
}

fn declares_test(dialect: &Dialect, node: Node) -> bool {
    if let Some(name) = node.child("name") {
        return dialect
            .habits
            .test_prefix
            .is_some_and(|prefix| name.text().starts_with(prefix));
    }
    let path = node.text().split(['(', ']']).next().unwrap_or_default();
    let name = path.rsplit([':', '[']).next().unwrap_or_default();
    dialect.word("@", name) == Some(Word::Test)
}

fn count_call(dialect: &Dialect, call: Node, suite: &mut Suite) {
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
    let word = dialect
        .function(owner, name)
        .or_else(|| dialect.word(":", name));
    match word {
        Some(Word::Asserts(meaning) | Word::Awaits(meaning)) => *grade(meaning, call, suite) += 1,
        Some(Word::Throws | Word::Raises | Word::AssertsVariant(_)) => suite.partial += 1,
        Some(Word::Fail) => suite.exact += 1,
        _ => suite.tests += u32::from(defines_test(dialect, callee, call)),
    }
}

/// Spares the look-ups for nearly every call of production code.
fn could_matter(callee: &str, call: Node) -> bool {
    const STARTS: [&str; 12] = [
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

fn defines_test(dialect: &Dialect, callee: &str, call: Node) -> bool {
    let mut steps = callee.split(['.', '(', '`']);
    let mut word = || dialect.word("@", steps.next()?);
    let is_test = word() == Some(Word::Test) && !matches!(word(), Some(Word::Group | Word::Hook));
    let last = call
        .child("arguments")
        .into_iter()
        .flat_map(Node::named_children)
        .skip(1);
    is_test && last.map(Node::kind).any(|kind| kind.contains("function"))
}

/// The counter for an assertion with this meaning.
fn grade<'s>(meaning: &str, call: Node, suite: &'s mut Suite) -> &'s mut u32 {
    let claim = if meaning == "a" { call.text() } else { meaning };
    let has = |signs: &[&str]| signs.iter().any(|sign| claim.contains(sign));
    if has(&["!=", "is not ", "not a"]) {
        &mut suite.loose
    } else if has(&["==", " is ", "coerced"]) {
        &mut suite.exact
    } else if has(&["<", ">", " in ", "instance", "matches", "contains", "with("]) {
        &mut suite.partial
    } else {
        &mut suite.loose
    }
}
