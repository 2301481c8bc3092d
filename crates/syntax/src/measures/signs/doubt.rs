//! Whether a file may hold a test that cannot fail. An audit interprets only such files.

use sprag_grammars::signs::{FRAMEWORK_STARTS, HOLLOW_HINTS};

use super::probes::matches_of;
use super::{Body, Sign, SignKind};
use crate::measures::Outline;
use crate::measures::copies::Variables;
use crate::measures::outline::Unit;
use crate::measures::tokens::{Token, Tokens};

/// A longer test that names nothing outside itself is rare.
const MOST_TOKENS: usize = 80;

pub(in crate::measures) fn has_doubtful_tests(
    outline: &Outline,
    tokens: &Tokens,
    signs: &[Sign],
) -> bool {
    let mut tests = outline.units.iter().filter(|it| is_test(it)).peekable();
    if tests.peek().is_none() {
        return false;
    }
    let text = outline.units[0].node.tree().text();
    let is_hinted = |hint: &&str| !matches_of(hint, &tokens.all, text).is_empty();
    let drops_errors = |it: &Sign| it.kind == SignKind::Swallowed;
    tests.any(|it| it.function.body != Body::Working || names_only_its_own(it, tokens))
        || signs.iter().any(drops_errors)
        || HOLLOW_HINTS.iter().any(is_hinted)
}

fn is_test(unit: &Unit) -> bool {
    let name = unit.function.name.as_str();
    let last = match unit.is_named() {
        true => unit.own_name(),
        false => name.rsplit_once(").").map_or(name, |it| it.1),
    };
    unit.function.test_only
        || ["test", "Test", "it("]
            .iter()
            .any(|it| last.starts_with(it))
}

fn names_only_its_own(test: &Unit, tokens: &Tokens) -> bool {
    let code = test.body().map(|body| tokens.of_node(body));
    let Some(code) = code.filter(|it| it.len() <= MOST_TOKENS) else {
        return false;
    };
    let own = Variables::of(test.node, tokens);
    let is_known = |it: &Token| {
        let mut starts = FRAMEWORK_STARTS.split(' ');
        own.holds(it) || starts.any(|start| it.node.text().starts_with(start))
    };
    code.iter().filter(|it| it.is_variable).all(is_known)
}
