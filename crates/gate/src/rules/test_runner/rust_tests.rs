//! What a Rust file holds for a run of Cargo.

use sprag_grammars::tools::DOCTESTS;
use sprag_tooling::runners::Run;

use crate::Side;

pub fn has_rust_tests(run: &Run, text: &str) -> bool {
    let lines = text.lines().map(str::trim_start);
    if run.runner != &DOCTESTS {
        let mut attributes = lines.filter(|line| line.starts_with("#["));
        return attributes.any(sprag_grammars::testing::is_rust_test_attribute);
    }
    let docs = lines.filter_map(|line| line.strip_prefix("///").or(line.strip_prefix("//!")));
    let mut openings = docs
        .filter_map(|line| line.trim().strip_prefix("```"))
        .step_by(2);
    openings.any(|tags| {
        tags.split(',')
            .all(|tag| ["", "rust", "no_run", "should_panic", "compile_fail"].contains(&tag.trim()))
    })
}

/// Whether some test in `path` is built only with `feature`.
pub fn needs_feature(side: &Side, path: &str, feature: &str) -> bool {
    let needle = format!("feature=\"{feature}\"");
    let asks = |condition: &str| {
        condition.contains(&needle) && !condition.contains(&format!("not({needle}"))
    };
    if side
        .graph
        .collection(path)
        .is_some_and(|all| all.iter().any(|it| asks(it)))
    {
        return true;
    }
    let text = side.files.text(path).unwrap_or_default();
    let squeezed: String = text.split_whitespace().collect();
    // The attributes of one item stand together, and a module's tests come after its head.
    let gates_a_test = |(at, _): (usize, &str)| {
        let start = squeezed[..at].rfind([';', '{', '}']).map_or(0, |it| it + 1);
        let end = squeezed[at..]
            .find([';', '{'])
            .map_or(squeezed.len(), |it| at + it);
        let head = &squeezed[start..end];
        asks(head) && is_condition_of_tests(head)
    };
    squeezed.match_indices(&needle).any(gates_a_test)
}

/// For the attributes and the first words of an item, without white space.
fn is_condition_of_tests(head: &str) -> bool {
    let is_test_module = head.contains("]mod") && head.contains("test");
    head.contains("#![cfg(")
        || head.contains("#[cfg(") && (head.contains("test]") || is_test_module)
}
