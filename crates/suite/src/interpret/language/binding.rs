//! Declarations, patterns and assignments: how names get their values.

use sprag_grammars::testing::{ApiRole, Builtin, GLOBAL_OBJECTS, Op, Operator, Variant};
use sprag_syntax::suite::view::{Assign, Call, Let, Parameter, View};
use sprag_syntax::suite::{Term, build};

use super::expression::eval;
use super::name::{field, is_self};
use super::{callback, flow, module, object, promise, tasks, variables};
use crate::interpret::Interpreter;
use crate::interpret::framework::{meaning, mock};
use crate::interpret::scope::ScopeId;
use crate::model::value::{self, anything, builtin, number};

pub fn declaration(interp: &mut Interpreter, code: Let) -> Term {
    let target = code.pattern();
    if target.is(Op::Name, "*") {
        return module::include(interp, code.value());
    }
    if target.is(Op::Name, "_") || promise::is_forgotten(interp, code) {
        interp.trace.dropped = code.value().clone();
    }
    let first_check = interp.trace.checks.len();
    let value = initial(interp, code.value());
    tasks::note_checks(interp, code, first_check);
    if matches!(target.op, Op::Member | Op::Index) {
        return store(interp, target, value, &code);
    }
    let pattern = destructure(interp, target, &value);
    if code.otherwise().exists() {
        let fits = value::binary(Operator::Fits, value.clone(), pattern);
        let otherwise = |interp: &mut Interpreter| eval(interp, code.otherwise());
        flow::branch(interp, &fits, &code, |_| Term::default(), otherwise);
    }
    value
}

/// A value that cannot be worked out, such as a loop's, is still one that can be checked.
fn initial(interp: &mut Interpreter, code: &Term) -> Term {
    let value = eval(interp, code);
    if code.exists() && !value.exists() {
        return build::operation(Builtin::Unknown, Vec::new());
    }
    value
}

/// Binds the names in `pattern`, and gives the pattern with wildcards in their places.
pub fn destructure(interp: &mut Interpreter, pattern: &Term, value: &Term) -> Term {
    let parts = match pattern.view() {
        View::Plain(Op::Name) => return capture(interp, pattern, value),
        View::Parameter(parameter) => return defaulted(interp, parameter, value),
        View::Marked(marked) => return destructure(interp, marked.item(), value),
        View::Spread(rest) => return destructure(interp, rest.operand(), value),
        View::Call(constructor) => return variant(interp, constructor, value),
        View::Plain(Op::List) => destructure_items(interp, &pattern.parts, value),
        View::Plain(Op::Map) => {
            let fields = pattern.parts.iter();
            Vec::from_iter(fields.map(|it| destructure_field(interp, it, value)))
        }
        _ => return eval(interp, pattern),
    };
    Term::new(pattern.op, &pattern.label, parts)
}

fn item_at(whole: &Term, at: usize) -> Term {
    value::index(whole, &number(at as f64))
}

fn destructure_items(interp: &mut Interpreter, patterns: &[Term], whole: &Term) -> Vec<Term> {
    let numbered = patterns.iter().enumerate();
    numbered
        .map(|(at, pattern)| destructure(interp, pattern, &item_at(whole, at)))
        .collect()
}

fn destructure_field(interp: &mut Interpreter, pattern: &Term, owner: &Term) -> Term {
    let Some(pair) = pattern.as_pair() else {
        return destructure(interp, pattern, owner);
    };
    let value = field(interp, owner, pair.name());
    build::pair(
        pair.key().clone(),
        destructure(interp, pair.value(), &value),
    )
}

fn capture(interp: &mut Interpreter, name: &Term, value: &Term) -> Term {
    if let Some(ApiRole::Is(_)) = interp.vocabulary.function(None, &name.label) {
        return eval(interp, name);
    }
    variables::set(interp, interp.here.scope, &name.label, value.clone());
    anything()
}

fn defaulted(interp: &mut Interpreter, parameter: Parameter, value: &Term) -> Term {
    let is_absent_key = value.as_member().is_some_and(|it| it.owner().op == Op::Map);
    if (!value.exists() || is_absent_key) && parameter.default().exists() {
        let default = eval(interp, parameter.default());
        return destructure(interp, parameter.pattern(), &default);
    }
    destructure(interp, parameter.pattern(), value)
}

/// A pattern such as `Ok(inner)` or `Point(x, y)`.
fn variant(interp: &mut Interpreter, pattern: Call, value: &Term) -> Term {
    let constructor = eval(interp, pattern.callee());
    let Some(variant) = variant_made_by(interp, &constructor) else {
        let fields = destructure_items(interp, pattern.arguments(), value);
        return build::call(constructor, &fields);
    };
    let contents = builtin(variant.contents(), value);
    let inner = destructure(interp, pattern.first_argument(), &contents);
    builtin(variant.constructor(), &inner)
}

fn variant_made_by(interp: &Interpreter, constructor: &Term) -> Option<Variant> {
    match meaning::role(interp, constructor)? {
        ApiRole::Means(meaning) => {
            Variant::made_by(meaning::value(meaning, &[anything()]).builtin()?)
        }
        _ => None,
    }
}

pub fn assignment(interp: &mut Interpreter, code: Assign) -> Term {
    let (target, mut value) = (code.target(), eval(interp, code.value()));
    if &*code.label != "=" {
        let earlier = eval(interp, target);
        value = value::binary_written(code.label.trim_end_matches('='), earlier, value);
    }
    if &*code.label == "shared" {
        unsettle(interp, target);
    }
    match target.op {
        Op::Member | Op::Index => store(interp, target, value, &code),
        _ => assign(interp, target, value),
    }
}

pub fn assign(interp: &mut Interpreter, target: &Term, value: Term) -> Term {
    if target.op == Op::List {
        for (at, part) in target.parts.iter().enumerate() {
            assign(interp, part, item_at(&value, at));
        }
    }
    if target.op == Op::Name {
        let scope = declaring_scope(interp, target).unwrap_or(interp.here.scope);
        variables::set(interp, scope, &target.label, value.clone());
    }
    value
}

/// As [`assign`], but `place` may also be a field, however deep, of an object that is written out.
pub fn write_back(interp: &mut Interpreter, place: &Term, value: Term) {
    let Some(member) = place.as_member() else {
        assign(interp, place, value);
        return;
    };
    if let Some(owner) = held(interp, member.owner()).filter(|it| it.op == Op::Map) {
        let updated = |part: &Term| match part.as_pair() {
            Some(it) if it.name() == member.name() => build::pair(it.key().clone(), value.clone()),
            _ => part.clone(),
        };
        let parts = owner.parts.iter().map(updated).collect();
        write_back(
            interp,
            member.owner(),
            Term::new(Op::Map, &owner.label, parts),
        );
    }
}

/// What a variable, or such a field of one, holds.
fn held(interp: &Interpreter, place: &Term) -> Option<Term> {
    match place.as_member() {
        Some(member) => value::entry(&held(interp, member.owner())?, member.name()).cloned(),
        None => interp.lookup(&place.label).filter(|_| place.op == Op::Name),
    }
}

/// The scope that holds `variable`, if that is a bound name.
pub fn declaring_scope(interp: &Interpreter, variable: &Term) -> Option<ScopeId> {
    match variable.op {
        Op::Name => interp.scopes.owner(interp.here.scope, &variable.label),
        _ => None,
    }
}

/// Forgets the value of a variable that other code may change.
pub fn unsettle(interp: &mut Interpreter, variable: &Term) {
    if let Some(scope) = declaring_scope(interp, variable)
        && let Some(value) = interp.lookup(&variable.label)
        && value.is_data
    {
        let changed = builtin(Builtin::Changed, &value);
        interp.scopes.set(scope, &variable.label, changed);
    }
}

/// `owner.name = value` or `owner[key] = value`.
fn store(interp: &mut Interpreter, target: &Term, value: Term, code: &Term) -> Term {
    let owner = eval(interp, target.owner());
    let name = &match target.as_index() {
        Some(index) => eval(interp, index.key()).label.clone(),
        None => target.label.clone(),
    };
    if interp.vocabulary.global(name) == Some(ApiRole::Collects) && !is_self(&owner) {
        assign(interp, target.owner(), Term::default());
    } else if set_member(interp, &owner, name, &value, code) {
        unsettle(interp, target.owner());
    }
    value
}

/// Whether that was done to an object which the interpreter does not keep itself.
pub fn set_member(
    interp: &mut Interpreter,
    owner: &Term,
    name: &str,
    value: &Term,
    code: &Term,
) -> bool {
    if GLOBAL_OBJECTS.contains(&&*owner.label) && interp.vocabulary.mark(name).is_some() {
        interp.bind(name, value.clone());
    } else if is_self(owner) {
        interp.trace.given.set(&format!(".{name}"), value.clone());
    } else if !module::export(interp, owner, name, value)
        && !object::set(interp, owner, name, value.clone())
    {
        let stored = callback::release(interp, value, code);
        let slot = field(interp, owner, name);
        let effect = Term::plain(Op::Assign, vec![slot.clone(), stored]);
        interp.trace.effects.record(&effect, true);
        interp.trace.effects.note_update(owner);
        mock::overwrite(interp, slot, name, code);
        return true;
    }
    false
}
