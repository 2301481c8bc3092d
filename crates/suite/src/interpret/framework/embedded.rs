//! Testify's assertions as methods of whatever embeds them: a suite, or a project's own harness.
//!
//! No receiver's type is known. But only an assertion is called by such a name for its own sake.

use sprag_grammars::testing::{ApiRole, Op, TestVocabulary};
use sprag_syntax::Language;
use sprag_syntax::suite::Term;

/// The role of `callee(first, …)`, as code or as values, where nothing looks at its result.
pub fn role(callee: &Term, first: &Term) -> Option<ApiRole> {
    // A logger has an `Error` too, which is given a message.
    let is_logged = callee.label.starts_with("Error") && first.op == Op::Text;
    if callee.op != Op::Member || !first.exists() || is_logged {
        return None;
    }
    let role = TestVocabulary::of(Language::Go).function(Some("self"), &callee.label)?;
    matches!(role, ApiRole::Asserts(_) | ApiRole::Polls | ApiRole::Throws).then_some(role)
}
