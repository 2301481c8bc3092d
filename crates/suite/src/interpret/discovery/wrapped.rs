//! Tests that are declared through code which the interpreter cannot see into: a wrapper from
//! another package, a macro or an attribute.
//!
//! Each is planned as a test, on the condition that its wrapper runs it. So it is guarded like any
//! other, and a plain test that is handed to an unknown wrapper has gained a condition.

use sprag_grammars::testing::{ApiRole, GROUP_WORDS, IDLE_MACROS, Op, TEST_WORDS};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Function;

use super::plan;
use crate::interpret::Interpreter;
use crate::interpret::framework::assertion::may_assert;
use crate::interpret::framework::foreign::has_word;
use crate::interpret::framework::mark::{Mark, links};
use crate::interpret::language::call::Invocation;
use crate::interpret::language::macros::is_macro;
use crate::model::value::global;

/// The mark of a test that `wrapper` declares.
pub fn mark(interp: &Interpreter, wrapper: &str, code: &Term) -> Mark {
    let runs = global(&format!("`{wrapper}` runs it"));
    Mark::new(ApiRole::SkipUnless, &[runs], &interp.place(code))
}

/// What an unknown call with a title and a function defines, if anything, and the wrapper's name.
pub fn role_of<'c>(
    interp: &Interpreter,
    call: &'c Invocation,
    function: &Term,
) -> Option<(ApiRole, &'c str)> {
    let body = interp.function_code(function)?.body();
    let is_titled = matches!(call.first().op, Op::Text | Op::Binary) || is_macro(&call.callee);
    let names = Vec::from_iter(links(&call.callee).into_iter().map(|it| it.name));
    let says = |words| names.iter().copied().find(|name| has_word(name, words));
    if interp.plan.is_running || !is_titled {
        return None;
    }
    let is_function = call.callee.op == Op::Symbol && may_assert(body);
    let name = says(TEST_WORDS).or(says(GROUP_WORDS));
    let name = name.or(is_function.then_some(&*call.callee.label))?;
    let role = if defines_tests(body) {
        ApiRole::Group
    } else {
        ApiRole::Test
    };
    Some((role, name))
}

/// Whether `body` makes a call such as `it("title", function)`, outside any further function.
fn defines_tests(body: &Term) -> bool {
    let Some(call) = body.as_call() else {
        return body.op != Op::Function && body.parts.iter().any(defines_tests);
    };
    let is_definer = |name: &str| has_word(name, TEST_WORDS) || has_word(name, GROUP_WORDS);
    let has_function = call.arguments().iter().any(|it| it.op == Op::Function);
    let mut inner = call.arguments().iter().filter_map(Term::as_function);
    has_function && links(call.callee()).iter().any(|it| is_definer(it.name))
        || inner.any(|it| defines_tests(it.body()))
}

/// Plans `function` if `wrapper`, an attribute or a macro around it, is all that can run it.
pub fn function(interp: &mut Interpreter, function: Function, wrapper: &str) {
    let name = function.name();
    let value = interp.lookup(name).unwrap_or_default();
    let is_unmarked = interp
        .function(&value)
        .is_some_and(|it| it.marks.iter().all(is_passive));
    if interp.plan.is_running || !is_unmarked || !may_assert(&function) || is_named(interp, name) {
        return;
    }
    let mark = mark(interp, wrapper, &function);
    if let Some(case) = plan::add_function(interp, name, &value) {
        case.marks.push(mark);
    }
}

/// It makes neither a test nor a fixture.
fn is_passive(mark: &Mark) -> bool {
    !matches!(mark.role, ApiRole::Test | ApiRole::Row | ApiRole::Fixture)
}

/// Whether the file speaks of `name` beside defining it, or offers it to other files.
fn is_named(interp: &Interpreter, name: &str) -> bool {
    let text = &interp.here.source.text;
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let places = text
        .match_indices(name)
        .map(|(at, _)| (&text[..at], &text[at + name.len()..]));
    let mut words =
        places.filter(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word));
    let is_offered = |before: &str| {
        before
            .rsplit('\n')
            .next()
            .is_some_and(|it| it.contains("pub"))
    };
    words.next().is_some_and(|(before, _)| is_offered(before)) || words.next().is_some()
}

/// Whether a call of an unknown macro outside any function looks like `case!(name, values…)`.
pub fn is_test_by_macro(interp: &Interpreter, call: &Invocation) -> bool {
    let written = call.code.as_call().map_or(&[][..], |it| it.arguments());
    let names_item = matches!(written, [name, _, ..] if name.op == Op::Name);
    let is_item = !interp.plan.is_running && is_macro(&call.callee);
    is_item && names_item && !IDLE_MACROS.contains(&&*call.callee.label)
}
