//! Calls of Rust macros that are more than functions.

use sprag_grammars::testing::{ApiRole, IDLE_MACROS, Op};
use sprag_syntax::suite::view::Call;
use sprag_syntax::suite::{Term, expand};

use super::expression::eval;
use super::{flow, module};
use crate::interpret::discovery::wrapped;
use crate::interpret::framework::meaning;
use crate::interpret::{Interpreter, floor};
use crate::model::ConditionKind;
use crate::model::value::{global, list};

/// Of a name, or of a definition.
pub fn is_macro(code: &Term) -> bool {
    code.label.ends_with('!')
}

/// The value of a macro's name. One that is not in scope may be imported, or be anywhere in the
/// crate's test code, since `#[macro_use]` takes no import.
pub fn find(interp: &mut Interpreter, code: &Term) -> Term {
    let (value, name) = (eval(interp, code), &*code.label);
    if value.op != Op::Symbol
        || meaning::role(interp, &value).is_some()
        || IDLE_MACROS.contains(&name)
    {
        return value;
    }
    let home = interp
        .sources
        .macro_home(interp.side, &interp.here.source.path, name);
    let scope = home.and_then(|file| module::load(interp, &file));
    scope
        .and_then(|it| interp.scopes.member(it, name))
        .cloned()
        .unwrap_or(value)
}

/// Each run of tokens between commas and semicolons is a row.
fn as_written(interp: &mut Interpreter, tokens: &Term, code: Call) -> Term {
    let ends_row = |token: &Term| token.is(Op::Text, ",") || token.is(Op::Text, ";");
    for row in tokens.parts.split(ends_row).filter(|it| !it.is_empty()) {
        floor::row(interp, &code.callee().label, list(row.to_vec()), &code);
    }
    Term::default()
}

/// A macro that wraps code decides whether that runs, and one with rules is expanded.
pub fn call(interp: &mut Interpreter, callee: &Term, code: Call) -> Option<Term> {
    if let [block] = code.arguments()
        && block.op == Op::Block
    {
        return Some(around_block(interp, callee, block, code));
    }
    let rules = interp.function_code(callee)?.macro_rules();
    let tokens = code.macro_tokens()?;
    if interp.trace.effort.is_as_written() && rules.exists() {
        return Some(as_written(interp, tokens, code));
    }
    let expansion = expand(rules, tokens, *code.lines().start())?;
    interp.trace.stack.push(expansion.clone());
    interp.trace.effort.steps += u64::from(tokens.size);
    let value = eval(interp, &expansion);
    interp.trace.stack.pop();
    Some(value)
}

fn around_block(interp: &mut Interpreter, callee: &Term, block: &Term, code: Call) -> Term {
    let body = |interp: &mut Interpreter| flow::sequence(interp, &block.parts);
    if meaning::role(interp, callee) == Some(ApiRole::Runs) {
        return body(interp);
    }
    let runs_it = global(&code.callee().label);
    let condition = interp.condition(ConditionKind::Branch, runs_it, &code);
    flow::under(interp, condition, |interp| {
        let value = body(interp);
        for function in block
            .parts
            .iter()
            .filter_map(|it| it.unmarked().as_function())
        {
            wrapped::function(interp, function, &code.callee().label);
        }
        value
    })
}
