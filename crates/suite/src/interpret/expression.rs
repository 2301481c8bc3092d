//! The value of each kind of term, and the binding of names.

use sprag_grammars::testing::{ApiRole, Builtin, GLOBAL_OBJECTS, Op, Operator};
use sprag_syntax::suite::Term;

use super::trace::Extent;
use super::{
    Interpreter, call, callback, chain, context, define, fixture, flow, meaning, mock, module,
    object, promise,
};
use crate::model::value::{self, builtin, global, number};

pub fn eval(m: &mut Interpreter, code: &Term) -> Term {
    m.trace.effort.steps += 1;
    if code.is_data || m.trace.effort.is_spent() {
        return code.clone();
    }
    m.trace.effort.depth += 1;
    let value = rule(code.op)(m, code);
    m.trace.effort.depth -= 1;
    value
}

fn rule(op: Op) -> fn(&mut Interpreter, &Term) -> Term {
    match op {
        Op::Name => name,
        Op::Namespace => module::namespace,
        Op::Import => module::import,
        Op::Member => member,
        Op::Index => |m, code| value::index(&eval(m, code.part(0)), &eval(m, code.part(1))),
        Op::Template => |m, code| value::template(eval_all(m, &code.parts)),
        Op::Builtin => |m, code| value::apply_named(&code.label, eval_all(m, &code.parts)),
        Op::Record => |m, code| record(m, code, Term::nothing()),
        Op::Map => map,
        Op::Unary => unary,
        Op::Binary => binary,
        Op::Await => awaited,
        Op::Call => call::call,
        Op::Function => define::function,
        Op::Class => define::class,
        Op::Module => define::inline_module,
        Op::Marked => define::marked,
        Op::Example => |_, _| Term::default(),
        Op::Block => |m, code| m.nested(|m| flow::sequence(m, code)),
        Op::Sequence => flow::sequence,
        Op::Statement => statement,
        Op::Let => declaration,
        Op::Assign => assignment,
        Op::If => flow::conditional,
        Op::Match => flow::matching,
        Op::For => flow::iteration,
        Op::While => flow::repetition,
        Op::Try => context::attempt,
        Op::With => context::enter,
        Op::Throw => flow::throw,
        Op::Return => |m, code| give(m, code, Some(Extent::Function)),
        Op::Yield => |m, code| context::suspend(m, code).unwrap_or_else(|| give(m, code, None)),
        Op::Break => |m, _| jump(m, Extent::Loop),
        Op::Continue => |m, _| jump(m, Extent::Iteration),
        _ => |m, code| Term::new(code.op, &code.label, eval_all(m, &code.parts)),
    }
}

/// With known lists and maps spread out.
pub fn eval_all(m: &mut Interpreter, codes: &[Term]) -> Vec<Term> {
    codes
        .iter()
        .flat_map(|code| spread(eval(m, code)))
        .collect()
}

pub fn spread(value: Term) -> Vec<Term> {
    match (value.op, value.part(0).op) {
        (Op::Spread, Op::List | Op::Map) => value.part(0).parts.clone(),
        _ => vec![value],
    }
}

fn name(m: &mut Interpreter, code: &Term) -> Term {
    match &*code.label {
        "_" => value::anything(),
        name => m
            .lookup(name)
            .unwrap_or_else(|| meaning::constant(m, global(name))),
    }
}

fn member(m: &mut Interpreter, code: &Term) -> Term {
    let owner = eval(m, code.part(0));
    let value = field(m, &owner, &code.label);
    match m.vocabulary.link(&code.label) {
        Some(ApiRole::Property(_)) => chain::last_link(m, &value, code).unwrap_or(value),
        _ => value,
    }
}

pub fn field(m: &mut Interpreter, owner: &Term, name: &str) -> Term {
    if let Some(defined) = defined_field(m, owner, name) {
        return defined;
    }
    let module = value::without_await(owner);
    if module.op == Op::Symbol && !module.parts.is_empty() {
        return module::step(m, module, name);
    }
    property(m, owner, name)
}

fn property(m: &Interpreter, owner: &Term, name: &str) -> Term {
    match m.vocabulary.property(name) {
        Some(ApiRole::Means(meaning)) if owner.op != Op::Map && !chain::is_chain(m, owner) => {
            meaning::value(meaning, std::slice::from_ref(owner))
        }
        _ if owner.op == Op::Symbol => meaning::constant(m, value::member(owner, name)),
        _ => value::member(owner, name),
    }
}

fn defined_field(m: &mut Interpreter, owner: &Term, name: &str) -> Option<Term> {
    if is_self(owner) {
        let assigned = m.trace.given.get(&format!(".{name}"));
        return assigned
            .or_else(|| m.scopes.member(m.trace.home, name))
            .cloned();
    }
    if owner.is(Op::Symbol, "context") {
        return fixture::from_context(m, name);
    }
    object::get(m, owner, name)
}

/// Inside an `impl`, `Self { … }` has the type's name.
fn map(m: &mut Interpreter, code: &Term) -> Term {
    let own_type = m.lookup("Self").filter(|_| &*code.label == "Self");
    let name = own_type
        .as_ref()
        .and_then(|it| m.closure(it))
        .map(|class| class.code.label.clone());
    value::map(
        name.as_ref().unwrap_or(&code.label),
        eval_all(m, &code.parts),
    )
}

fn is_self(value: &Term) -> bool {
    value.is(Op::Symbol, "self") || value.is(Op::Symbol, "cls")
}

/// A literal whose type says what it is: a list, a map, or a struct given by its zero value.
fn record(m: &mut Interpreter, code: &Term, inherited: &Term) -> Term {
    let of_type = if code.part(0).exists() {
        eval(m, code.part(0))
    } else {
        inherited.clone()
    };
    let element = of_type
        .parts
        .last()
        .filter(|_| matches!(of_type.op, Op::List | Op::Pair));
    let items = code.parts[1..]
        .iter()
        .map(|item| record_item(m, item, element.unwrap_or(Term::nothing())));
    let items: Vec<_> = items.collect();
    if of_type.op == Op::Map {
        return filled(&of_type, &items);
    }
    let is_list = of_type.op == Op::List || items.iter().any(|item| item.op != Op::Pair);
    Term::new(
        if is_list { Op::List } else { Op::Map },
        &of_type.label,
        items,
    )
}

fn record_item(m: &mut Interpreter, item: &Term, of_type: &Term) -> Term {
    match item.op {
        Op::Record => record(m, item, of_type),
        Op::Pair => Term::plain(
            Op::Pair,
            vec![eval(m, item.part(0)), record_item(m, item.part(1), of_type)],
        ),
        _ => eval(m, item),
    }
}

fn filled(zero: &Term, items: &[Term]) -> Term {
    let mut unnamed = value::positional(items);
    let fields = zero.parts.iter().map(|field| {
        let given = value::named(items, &field.part(0).label).or_else(|| unnamed.next());
        Term::plain(
            Op::Pair,
            vec![
                field.part(0).clone(),
                given.unwrap_or(field.part(1)).clone(),
            ],
        )
    });
    Term::plain(Op::Map, fields.collect())
}

fn unary(m: &mut Interpreter, code: &Term) -> Term {
    if &*code.label == "void" {
        return statement(m, code);
    }
    let operand = eval(m, code.part(0));
    if &*code.label == "&" {
        unsettle(m, code.part(0));
    }
    value::unary_written(&code.label, operand)
}

/// Forgets the value of a variable that other code may change.
pub fn unsettle(m: &mut Interpreter, variable: &Term) {
    let owner = m
        .scopes
        .owner(m.here.scope, &variable.label)
        .filter(|_| variable.op == Op::Name);
    let value = m.lookup(&variable.label).filter(|value| value.is_data);
    if let Some((owner, value)) = owner.zip(value) {
        m.scopes
            .set(owner, &variable.label, builtin(Builtin::Changed, &value));
    }
}

fn binary(m: &mut Interpreter, code: &Term) -> Term {
    let left = eval(m, code.part(0));
    let right = match &*code.label {
        "fits" => destructure(m, code.part(1), &left),
        "and" => flow::provided(m, &left, code),
        "or" | "??" => flow::provided(m, &value::not(&left), code),
        _ => eval(m, code.part(1)),
    };
    value::binary_written(&code.label, left, right)
}

fn awaited(m: &mut Interpreter, code: &Term) -> Term {
    let value = eval(m, code.part(0));
    if m.function(&value).is_some() {
        return call::invoke(m, &value, &[], None);
    }
    let is_known = value.is_data || matches!(value.op, Op::Await | Op::Map | Op::List);
    if is_known {
        value
    } else {
        Term::plain(Op::Await, vec![value])
    }
}

fn statement(m: &mut Interpreter, code: &Term) -> Term {
    m.trace.dropped = code.part(0).clone();
    eval(m, code.part(0));
    Term::default()
}

fn give(m: &mut Interpreter, code: &Term, extent: Option<Extent>) -> Term {
    let value = eval(m, code.part(0));
    m.trace.returned.push(value);
    m.trace.jump = m.trace.jump.or(extent);
    Term::default()
}

fn jump(m: &mut Interpreter, extent: Extent) -> Term {
    m.trace.jump = Some(extent);
    Term::default()
}

fn declaration(m: &mut Interpreter, code: &Term) -> Term {
    let target = code.part(0);
    if target.is(Op::Name, "*") {
        return module::include(m, code.part(1));
    }
    if target.is(Op::Name, "_") || promise::is_forgotten(m, code) {
        m.trace.dropped = code.part(1).clone();
    }
    let value = initial(m, code.part(1));
    if matches!(target.op, Op::Member | Op::Index) {
        return store(m, code, value);
    }
    let pattern = destructure(m, target, &value);
    if code.part(2).exists() {
        let fits = value::binary(Operator::Fits, value.clone(), pattern);
        flow::branch(
            m,
            &fits,
            code,
            |_| Term::default(),
            |m| eval(m, code.part(2)),
        );
    }
    value
}

/// A value that cannot be worked out, such as a loop's, is still one that can be checked.
fn initial(m: &mut Interpreter, code: &Term) -> Term {
    let value = eval(m, code);
    if code.exists() && !value.exists() {
        Term::leaf(Op::Builtin, "unknown")
    } else {
        value
    }
}

/// Binds the names in `pattern`, and gives the pattern with wildcards in their places.
pub fn destructure(m: &mut Interpreter, pattern: &Term, value: &Term) -> Term {
    let parts: Vec<_> = match pattern.op {
        Op::Name => return capture(m, pattern, value),
        Op::Parameter => return defaulted(m, pattern, value),
        Op::Marked | Op::Spread => {
            return destructure(m, pattern.parts.last().unwrap_or(pattern), value);
        }
        Op::Call => return variant(m, pattern, value),
        Op::List => (0..)
            .zip(&pattern.parts)
            .map(|(at, part)| destructure(m, part, &value::index(value, &number(f64::from(at)))))
            .collect(),
        Op::Map => pattern
            .parts
            .iter()
            .map(|pair| destructure_field(m, pair, value))
            .collect(),
        _ => return eval(m, pattern),
    };
    Term::new(pattern.op, &pattern.label, parts)
}

fn capture(m: &mut Interpreter, name: &Term, value: &Term) -> Term {
    if let Some(ApiRole::Is(_)) = m.vocabulary.function(None, &name.label) {
        return eval(m, name);
    }
    let earlier = m.scopes.own(m.here.scope, &name.label).cloned();
    let value = merged(m, m.here.scope, earlier, value.clone());
    m.bind(&name.label, value);
    value::anything()
}

/// Inside a branch or a callback, a variable from outside it may keep its earlier value.
fn merged(m: &Interpreter, scope: usize, earlier: Option<Term>, value: Term) -> Term {
    let is_certain = m.trace.conditions.len() <= m.scopes.guards_at(scope);
    match earlier.filter(|earlier| earlier.exists() && !is_certain) {
        Some(earlier) => one_of(value, earlier),
        None => value,
    }
}

/// The same however often a value is assigned.
fn one_of(value: Term, earlier: Term) -> Term {
    let mut known =
        std::iter::successors(Some(&earlier), |it| (it.op == Op::If).then(|| it.part(2)));
    if value.op != Op::Closure && known.any(|it| it.op == Op::If && *it.part(1) == value) {
        return earlier;
    }
    value::either(Term::default(), value, earlier)
}

fn defaulted(m: &mut Interpreter, parameter: &Term, value: &Term) -> Term {
    let is_missing = !value.exists() || value.op == Op::Member && value.part(0).op == Op::Map;
    let value = if is_missing && parameter.part(1).exists() {
        &eval(m, parameter.part(1))
    } else {
        value
    };
    destructure(m, parameter.part(0), value)
}

fn destructure_field(m: &mut Interpreter, pair: &Term, owner: &Term) -> Term {
    if pair.op != Op::Pair {
        return destructure(m, pair, owner);
    }
    let value = field(m, owner, &pair.part(0).label);
    Term::plain(
        Op::Pair,
        vec![pair.part(0).clone(), destructure(m, pair.part(1), &value)],
    )
}

fn variant(m: &mut Interpreter, pattern: &Term, value: &Term) -> Term {
    let constructor = eval(m, pattern.part(0));
    let shared = meaning::of(m, &constructor).and_then(|(word, _)| match word {
        ApiRole::Means(meaning) => {
            Some(meaning::value(meaning, &[value::anything()]).label.clone())
        }
        _ => None,
    });
    if let Some(name) = shared {
        let inside = destructure(
            m,
            pattern.part(1),
            &value::apply_named(&format!("in {name}"), vec![value.clone()]),
        );
        return value::apply_named(&name, vec![inside]);
    }
    let fields = destructure(m, &value::list(pattern.parts[1..].to_vec()), value);
    Term::plain(Op::Call, [&[constructor], &fields.parts[..]].concat())
}

fn assignment(m: &mut Interpreter, code: &Term) -> Term {
    let mut value = eval(m, code.part(1));
    if &*code.label != "=" {
        let earlier = eval(m, code.part(0));
        value = value::binary_written(code.label.trim_end_matches('='), earlier, value);
    }
    if &*code.label == "shared" {
        unsettle(m, code.part(0));
    }
    match code.part(0).op {
        Op::Member | Op::Index => store(m, code, value),
        _ => assign(m, code.part(0), value),
    }
}

pub fn assign(m: &mut Interpreter, target: &Term, value: Term) -> Term {
    if target.op == Op::List {
        for (at, part) in (0..).zip(&target.parts) {
            assign(m, part, value::index(&value, &number(f64::from(at))));
        }
    }
    if target.op == Op::Name {
        let scope = m
            .scopes
            .owner(m.here.scope, &target.label)
            .unwrap_or(m.here.scope);
        let merged = merged(m, scope, m.lookup(&target.label), value.clone());
        m.scopes.set(scope, &target.label, merged);
    }
    value
}

/// `owner.name = value` or `owner[key] = value`.
fn store(m: &mut Interpreter, code: &Term, value: Term) -> Term {
    let target = code.part(0);
    let (owner, key) = (eval(m, target.part(0)), eval(m, target.part(1)));
    let name = if target.op == Op::Member {
        &target.label
    } else {
        &key.label
    };
    if GLOBAL_OBJECTS.contains(&&*owner.label) && m.vocabulary.mark(name).is_some() {
        m.bind(name, value.clone());
    } else if is_self(&owner) {
        m.trace.given.insert(format!(".{name}"), value.clone());
    } else if m.vocabulary.global(name) == Some(ApiRole::Collects) {
        assign(m, target.part(0), Term::default());
    } else if !object::set(m, &owner, name, value.clone()) {
        let stored = callback::release(m, &value, code);
        let slot = field(m, &owner, name);
        m.trace
            .record(&Term::plain(Op::Assign, vec![slot.clone(), stored]), true);
        mock::overwrite(m, slot, name, code);
        unsettle(m, target.part(0));
    }
    value
}
