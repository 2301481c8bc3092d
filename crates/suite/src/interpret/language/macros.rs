//! Calls of Rust macros that are more than functions.

use sprag_grammars::testing::{ApiRole, Op};
use sprag_syntax::suite::view::Call;
use sprag_syntax::suite::{Term, expand};

use super::expression::eval;
use super::flow;
use crate::interpret::Interpreter;
use crate::interpret::framework::meaning;
use crate::model::ConditionKind;
use crate::model::value::global;

/// Bounds a macro that calls itself, in depth and in steps for each call.
const MAX_EXPANSIONS: usize = 12;
const COST_OF_EXPANDING: u32 = 100;

/// Of a name, or of a definition.
pub fn is_macro(code: &Term) -> bool {
    code.label.ends_with('!')
}

/// A macro that wraps code decides whether that runs, and one with rules is expanded.
pub fn call(interp: &mut Interpreter, callee: &Term, code: Call) -> Option<Term> {
    if let [block] = code.arguments()
        && block.op == Op::Block
    {
        return Some(wrapped(interp, callee, block, code));
    }
    let rules = interp.function_code(callee)?.macro_rules();
    let tokens = code.macro_tokens()?;
    if interp.trace.stack.len() >= MAX_EXPANSIONS {
        return None;
    }
    let expansion = expand(rules, tokens, *code.lines.start())?;
    interp.trace.stack.push(expansion.clone());
    interp.trace.effort.steps += COST_OF_EXPANDING;
    let value = eval(interp, &expansion);
    interp.trace.stack.pop();
    Some(value)
}

fn wrapped(interp: &mut Interpreter, callee: &Term, block: &Term, code: Call) -> Term {
    let body = |interp: &mut Interpreter| flow::sequence(interp, &block.parts);
    if meaning::role(interp, callee) == Some(ApiRole::Runs) {
        return body(interp);
    }
    let runs_it = global(&code.callee().label);
    let condition = interp.condition(ConditionKind::Branch, runs_it, &code);
    flow::under(interp, condition, body)
}
