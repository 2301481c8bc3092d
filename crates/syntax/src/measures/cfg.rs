//! The attributes and conditions that keep code out of every build but a test's.

use sprag_grammars::imports::SCRIPT_TEST_CONDITION;
use sprag_grammars::roles::Role;

use sprag_grammars::testing::TestVocabulary;

use crate::{Language, Node};

/// The last node that `attribute` reserves for test builds, if it does.
pub(super) fn reserved_for_tests(attribute: Node<'_>) -> Option<Node<'_>> {
    if !is_test_only(attribute) {
        return None;
    }
    if attribute.kind() == "inner_attribute_item" {
        return attribute.parent();
    }
    let mut later = attribute.later_siblings();
    later.find(|node| !node.is_comment() && !node.is(Role::Attribute))
}

pub(super) fn is_behind_test_condition(branch: Node) -> bool {
    let condition = branch.parent().and_then(|it| it.child("condition"));
    condition.is_some_and(|it| it.text() == SCRIPT_TEST_CONDITION)
}

pub(crate) fn is_test_only(attribute: Node) -> bool {
    if !["test", "quickcheck"]
        .iter()
        .any(|it| attribute.text().contains(it))
    {
        return false;
    }
    let leaves = attribute.walk(|node| !node.is_comment());
    let leaves = leaves.filter(|node| node.is_leaf() && !node.is_comment());
    let tokens = leaves.map(Node::text).skip_while(|token| *token != "[");
    let tokens: Vec<_> = tokens.skip(1).collect();
    let path = tokens.split(|token| matches!(*token, "(" | "]" | "="));
    match path.into_iter().next().unwrap_or_default() {
        ["cfg"] => outside_tests(&tokens[1..]) == Some(false),
        [.., name] => TestVocabulary::of(Language::Rust).declares_test(name),
        [] => false,
    }
}

/// The value of a bracketed predicate when `test` is off, unless other options decide it.
fn outside_tests(tokens: &[&str]) -> Option<bool> {
    let mut calls: Vec<(&str, Vec<Option<bool>>)> = Vec::new();
    let mut previous = "";
    for &token in tokens {
        match token {
            "(" => calls.push((previous, Vec::new())),
            "," | ")" if !matches!(previous, "(" | "," | ")") => {
                calls
                    .last_mut()?
                    .1
                    .push((previous == "test").then_some(false));
            }
            _ => {}
        }
        if token == ")" {
            let (operator, operands) = calls.pop()?;
            let value = combine(operator, &operands);
            let Some(outer) = calls.last_mut() else {
                return value;
            };
            outer.1.push(value);
        }
        previous = token;
    }
    None
}

fn combine(operator: &str, operands: &[Option<bool>]) -> Option<bool> {
    if operator == "not" {
        return operands.first()?.map(|value| !value);
    }
    let decisive = operator == "any";
    if operands.contains(&Some(decisive)) {
        return Some(decisive);
    }
    (!operands.contains(&None)).then_some(!decisive)
}
