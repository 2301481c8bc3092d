//! Branches, loops and jumps: what decides whether a check is reached.

use sprag_grammars::testing::{ApiRole, Builtin, Op, Operator};
use sprag_syntax::suite::{Term, mix};

use super::expression::{destructure, eval, spread, unsettle};
use super::trace::Extent;
use super::{Interpreter, assertion, context, define, meaning};
use crate::model::claim::claims;
use crate::model::value::{self, boolean, builtin, global, not, truth};
use crate::model::{ConditionKind, PathCondition};

/// Ranges inside one another are spelled out only up to this many passes in all.
const MAX_PASSES: usize = 64;

pub fn sequence(m: &mut Interpreter, code: &Term) -> Term {
    define::hoist(m, code);
    let mut last = Term::default();
    for (at, statement) in code.parts.iter().enumerate() {
        if m.trace.jump.is_some() {
            break;
        }
        let whole = context::with_sequel(m, statement, code.part(at + 1));
        last = eval(m, whole.as_ref().unwrap_or(statement));
    }
    if code.parts.last().is_some_and(|last| last.op == Op::Let) {
        Term::default()
    } else {
        last
    }
}

pub fn under<T>(
    m: &mut Interpreter,
    guard: PathCondition,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> T {
    m.trace.conditions.push(guard);
    let result = work(m);
    m.trace.conditions.pop();
    result
}

pub fn swallowed<T>(
    m: &mut Interpreter,
    code: &Term,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> T {
    let guard = m.guard(ConditionKind::Swallowed, global("a failure is heard"), code);
    under(m, guard, work)
}

pub fn branch_guard(
    m: &Interpreter,
    condition: &Term,
    code: &Term,
    is_taken: bool,
) -> PathCondition {
    let head = code.part(usize::from(code.op == Op::For));
    let mut guard = m.guard(
        ConditionKind::Branch,
        if is_taken {
            condition.clone()
        } else {
            not(condition)
        },
        code,
    );
    guard.written = mix(head.hash, u64::from(is_taken));
    guard
}

/// The value of one side of a branch, and the jump that ends it.
pub fn side(
    m: &mut Interpreter,
    guard: &PathCondition,
    work: impl FnOnce(&mut Interpreter) -> Term,
) -> (Term, Option<Extent>) {
    let value = under(m, guard.clone(), work);
    (value, m.trace.jump.take())
}

/// Runs both sides unless the condition is known. A side that fails the test asserts the other.
pub fn branch(
    m: &mut Interpreter,
    condition: &Term,
    code: &Term,
    then: impl FnOnce(&mut Interpreter) -> Term,
    otherwise: impl FnOnce(&mut Interpreter) -> Term,
) -> Term {
    match truth(condition).or_else(|| is_asserted(m, condition).then_some(true)) {
        Some(true) => return then(m),
        Some(false) => return otherwise(m),
        None => {}
    }
    let first_check = m.trace.checks.len();
    let conditions = [true, false].map(|is_taken| branch_guard(m, condition, code, is_taken));
    let [(then, first), (otherwise, second)] = [
        side(m, &conditions[0], then),
        side(m, &conditions[1], otherwise),
    ];
    if first.is_some() && first == second {
        m.trace.jump = first;
        return Term::default();
    }
    for (jump, other) in [(first, &conditions[1]), (second, &conditions[0])] {
        leave(m, jump, other, first_check, code);
    }
    match (first, second) {
        (Some(_), _) => otherwise,
        (_, Some(_)) => then,
        _ => value::either(condition.clone(), then, otherwise),
    }
}

/// After one side of a branch has jumped, the test goes on only by the `other`.
fn leave(
    m: &mut Interpreter,
    jump: Option<Extent>,
    other: &PathCondition,
    first_check: usize,
    code: &Term,
) {
    match jump {
        Some(Extent::Failure) => {
            for check in &mut m.trace.checks[first_check..] {
                check
                    .conditions
                    .retain(|guard| guard.written != other.written);
            }
            assertion::assert(m, &other.condition, true, code);
        }
        Some(extent) => m.trace.may_exit(extent, other.clone()),
        None => {}
    }
}

/// A branch on what the test has just asserted only narrows a type.
fn is_asserted(m: &Interpreter, condition: &Term) -> bool {
    let Some(last) = m
        .trace
        .checks
        .last()
        .filter(|last| last.conditions.len() <= m.trace.conditions.len())
    else {
        return false;
    };
    let needed = claims(condition, true, m.vocabulary.traits.has_boolean_conditions);
    let is_flag = |subject: &Term| {
        last.claim.subject == *subject && last.claim.expected == boolean(true) && last.claim.holds
    };
    needed == [last.claim.clone()] || is_flag(condition)
}

pub fn conditional(m: &mut Interpreter, code: &Term) -> Term {
    let condition = eval(m, code.part(0));
    branch(
        m,
        &condition,
        code,
        |m| eval(m, code.part(1)),
        |m| eval(m, code.part(2)),
    )
}

/// The right side of `and` or `or`, which runs only if `condition` holds.
pub fn provided(m: &mut Interpreter, condition: &Term, code: &Term) -> Term {
    let guard = branch_guard(m, condition, code, true);
    let (value, jump) = side(m, &guard, |m| eval(m, code.part(1)));
    let other = branch_guard(m, condition, code, false);
    leave(m, jump, &other, m.trace.checks.len(), code);
    value
}

pub fn matching(m: &mut Interpreter, code: &Term) -> Term {
    let subject = eval(m, code.part(0));
    let exits = m.trace.exits.len();
    let value = m.nested(|m| {
        arms(
            m,
            &subject,
            &code.part(1).parts,
            !code.part(1).label.is_empty(),
        )
    });
    // In a `switch`, `break` ends only the arm.
    if !m.vocabulary.traits.has_boolean_conditions {
        m.trace.jump.take_if(|jump| *jump == Extent::Loop);
        m.trace.exits.truncate(exits);
    }
    value
}

fn arms(m: &mut Interpreter, subject: &Term, remaining: &[Term], is_exhaustive: bool) -> Term {
    let Some((arm, rest)) = remaining
        .split_first()
        .filter(|_| !m.trace.effort.is_spent())
    else {
        return Term::default();
    };
    let condition =
        Some(arm_condition(m, subject, arm)).filter(|_| !is_exhaustive || !rest.is_empty());
    let condition = condition.unwrap_or(boolean(true));
    let body = Term::plain(Op::Sequence, arm.parts.iter().skip(2).cloned().collect());
    m.trace.effort.depth += 1;
    let value = branch(
        m,
        &condition,
        arm,
        |m| eval(m, &body),
        |m| arms(m, subject, rest, is_exhaustive),
    );
    m.trace.effort.depth -= 1;
    value
}

fn arm_condition(m: &mut Interpreter, subject: &Term, arm: &Term) -> Term {
    let pattern = destructure(m, arm.part(0), subject);
    let fits = pattern
        .exists()
        .then(|| value::binary(Operator::Fits, subject.clone(), pattern));
    let conditions = fits
        .into_iter()
        .chain(Some(eval(m, arm.part(1))).filter(Term::exists));
    conditions
        .reduce(|left, right| value::binary(Operator::And, left, right))
        .unwrap_or(boolean(true))
}

pub fn iteration(m: &mut Interpreter, code: &Term) -> Term {
    let whole = eval(m, code.part(1));
    each(
        m,
        &whole,
        code,
        code.part(0).is(Op::Name, "_"),
        |m, item| {
            let earlier = m.here.scope;
            // A function defined in the body keeps this item, and Python's variables outlive the loop.
            let (scope, value) = m.nested(|m| {
                destructure(m, code.part(0), item);
                (m.here.scope, eval(m, code.part(2)))
            });
            if code.part(2).op == Op::Sequence {
                m.scopes
                    .entries(scope)
                    .into_iter()
                    .for_each(|(name, value)| m.scopes.set(earlier, &name, value));
            }
            value
        },
    )
}

/// Runs `body` for each item of `whole` if those are known, or else once for any item.
pub fn each(
    m: &mut Interpreter,
    whole: &Term,
    code: &Term,
    ignores_item: bool,
    mut body: impl FnMut(&mut Interpreter, &Term) -> Term,
) -> Term {
    let is_count = whole.is(Op::Builtin, "range") && ignores_item;
    let outer = m.trace.effort.repeats;
    let passes = |items: &Vec<Term>| {
        (outer + 1)
            * if whole.is(Op::Builtin, "range") {
                items.len()
            } else {
                1
            }
    };
    let is_affordable =
        |items: &Vec<Term>| m.trace.effort.can_unroll() && !is_count && passes(items) <= MAX_PASSES;
    let Some(items) = value::items(whole).filter(is_affordable) else {
        return any_item(m, whole, code, body);
    };
    let (exits, mut values) = (m.trace.exits.len(), Vec::new());
    m.trace.effort.repeats = passes(&items) - 1;
    m.trace.effort.loops += 1;
    for item in &items {
        if m.trace.jump.is_none() {
            values.push(body(m, item));
            m.trace.land(Extent::Iteration, exits);
        }
    }
    (m.trace.effort.loops, m.trace.effort.repeats) = (m.trace.effort.loops - 1, outer);
    m.trace.land(Extent::Loop, exits);
    value::list(
        values
            .into_iter()
            .filter(Term::exists)
            .flat_map(spread)
            .collect(),
    )
}

fn any_item(
    m: &mut Interpreter,
    whole: &Term,
    code: &Term,
    body: impl FnOnce(&mut Interpreter, &Term) -> Term,
) -> Term {
    let runs = value::bounds(whole).map_or_else(
        || builtin(Builtin::HasItems, whole),
        |(start, end)| boolean(start < end),
    );
    let mut value = Term::default();
    repeat(m, &runs, code, |m| {
        value = body(m, &builtin(Builtin::Each, whole));
        Term::default()
    });
    builtin(Builtin::All, &value)
}

pub fn repetition(m: &mut Interpreter, code: &Term) -> Term {
    let is_entered = !code.part(0).exists() || m.nested(|m| starts_true(m, code.part(0)));
    unsettle_assigned(m, code);
    let condition = eval(m, code.part(0));
    let runs = if is_entered { boolean(true) } else { condition };
    repeat(m, &runs, code, |m| eval(m, code.part(1)))
}

fn starts_true(m: &mut Interpreter, condition: &Term) -> bool {
    let has_effects = condition.walk().any(|part| part.op == Op::Call);
    !has_effects && truth(&eval(m, condition)) == Some(true)
}

fn unsettle_assigned(m: &mut Interpreter, code: &Term) {
    for part in code
        .walk()
        .filter(|part| matches!(part.op, Op::Assign | Op::Let))
    {
        unsettle(m, part.part(0));
    }
}

/// One pass that stands for any number.
fn repeat(
    m: &mut Interpreter,
    runs: &Term,
    code: &Term,
    body: impl FnOnce(&mut Interpreter) -> Term,
) -> Term {
    unsettle_assigned(m, code);
    let pass = |m: &mut Interpreter| {
        let exits = m.trace.exits.len();
        let value = body(m);
        m.trace.land(Extent::Loop, exits);
        value
    };
    branch(m, runs, code, pass, |_| Term::default())
}

pub fn throw(m: &mut Interpreter, code: &Term) -> Term {
    let error = eval(m, code.part(0));
    let is_skip = matches!(meaning::of(m, &error), Some((ApiRole::Skip, _)));
    if is_skip {
        skip(m, &boolean(true), code);
    }
    // What a callback throws is there to provoke the code under test.
    let is_failure = !m.trace.is_under(ConditionKind::Callback)
        && !m
            .trace
            .exits
            .last()
            .is_some_and(|(_, exit)| exit.place.lines == code.lines);
    m.trace.jump = m.trace.jump.or(is_failure.then_some(Extent::Failure));
    Term::default()
}

/// From here on, the test counts only if `condition` is false.
pub fn skip(m: &mut Interpreter, condition: &Term, code: &Term) -> Term {
    let branches = m
        .trace
        .conditions
        .iter()
        .filter(|guard| guard.kind != ConditionKind::Swallowed);
    let skips = branches.fold(condition.clone(), |all, guard| {
        value::binary(Operator::And, guard.condition.clone(), all)
    });
    let mut guard = m.guard(ConditionKind::Skip, not(&simplified(&skips)), code);
    guard.written = m
        .trace
        .conditions
        .iter()
        .map(|branch| branch.written)
        .fold(code.hash, mix);
    m.trace.exits.push((Extent::Test, guard));
    Term::default()
}

/// Without the parts of a conjunction that always hold.
fn simplified(condition: &Term) -> Term {
    match &condition.parts[..] {
        [left, right] if condition.is(Op::Binary, "and") => match truth(right) {
            Some(true) => left.clone(),
            _ => value::binary(Operator::And, left.clone(), simplified(right)),
        },
        _ => condition.clone(),
    }
}
