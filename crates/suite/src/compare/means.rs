//! Calls that differ, and are only two ways to one end.

use sprag_grammars::testing::{
    Builtin, CHANCES, DRIVERS, IDLE_WORDS, LOOKUPS, Op, Operator, READ_OUTS, SAME_FOLDER,
    SCRATCH_FOLDERS,
};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::{Call, Pair};

use super::base_conditions::joined;
use super::stated::{literals, value_of};
use crate::impact::words::syllables;
use crate::model::value::{builtin, is_drawn, member, spine, without_await};

/// Any scratch folder or unique name is as good as another, and so is any way to start one command
/// or to make one list.
pub fn is_same_means(old: &Term, new: &Term) -> bool {
    if as_comprehension(old).as_ref() == Some(new) || as_comprehension(new).as_ref() == Some(old) {
        return true;
    }
    if let Some((old, new)) = unique_name(old).zip(unique_name(new)) {
        return old.iter().all(|word| new.contains(word));
    }
    let Some((old, new)) = call_giving(old).zip(call_giving(new)) else {
        return false;
    };
    is_scratch_folder(old) && is_scratch_folder(new)
        || takes_a_context(old, new)
        || command(old).is_some_and(|it| Some(it) == command(new))
}

/// A list that one loop fills, as the comprehension that makes the same.
fn as_comprehension(list: &Term) -> Option<Term> {
    let (Op::List, [only]) = (list.op, &list.parts[..]) else {
        return None;
    };
    let entry = only
        .as_if()
        .filter(|it| !it.otherwise().exists() && is_drawn(only))?;
    let is_for_all = entry.condition().is_builtin(Builtin::HasItems);
    Some(builtin(
        Builtin::All,
        if is_for_all { entry.then() } else { only },
    ))
}

/// In Go a call gives its value first, and then an error.
fn call_giving(value: &Term) -> Option<Call<'_>> {
    let first_result = value.as_member().filter(|it| it.name() == "0");
    first_result.map_or(value, |it| it.owner()).as_call()
}

/// Go's form of the same call that can be cancelled, as `NewRequestWithContext` is.
fn takes_a_context(old: Call, new: Call) -> bool {
    let (before, after) = (old.callee(), new.callee());
    let ending = after.label.strip_prefix(&*before.label);
    matches!(ending, Some("Context" | "WithContext"))
        && before.owner() == after.owner()
        && new.arguments().get(1..) == Some(old.arguments())
}

/// One that a library makes, or one in it whose name is worked out.
fn is_scratch_folder(call: Call) -> bool {
    let makes_one = |call: Call| SCRATCH_FOLDERS.contains(&&*call.callee().label);
    let is_renamed = SAME_FOLDER.contains(&&*call.callee().label);
    let is_scratch = |it| call_giving(without_await(it)).is_some_and(is_scratch_folder);
    match call.arguments() {
        [] if is_renamed => is_scratch(call.callee().owner()),
        [folder] if is_renamed => is_scratch(folder),
        [parent, name] if !name.is_data && parent.as_call().is_some_and(makes_one) => true,
        _ => makes_one(call),
    }
}

/// The words of a text that is put together from labels and from the time or from chance.
fn unique_name(value: &Term) -> Option<Vec<String>> {
    let pieces = match value.as_call() {
        Some(call) if &*call.callee().label == "Sprintf" => call.arguments().to_vec(),
        _ => value
            .sides_of(Operator::Plus)
            .map(|_| joined(value, Operator::Plus))?,
    };
    let is_chance = |piece: &Term| {
        let mut calls = spine(piece).filter_map(Term::as_call);
        spine(piece).any(|it| CHANCES.contains(&&*it.label))
            && calls.all(|it| it.arguments().is_empty())
    };
    let (chances, labels): (Vec<_>, Vec<_>) = pieces.into_iter().partition(is_chance);
    let is_label = |piece: &Term| {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_%".contains(it);
        piece.op == Op::Text && piece.label.chars().all(is_plain)
    };
    let is_name = !chances.is_empty() && !labels.is_empty() && labels.iter().all(is_label);
    is_name.then(|| labels.iter().flat_map(|it| syllables(&it.label)).collect())
}

/// The words that a call of a library for processes spells out.
fn command(call: Call<'_>) -> Option<Vec<&str>> {
    let callee = call.callee();
    if callee.op != Op::Symbol || !DRIVERS.contains(&&*callee.owner().label) {
        return None;
    }
    let pieces = literals(call.term()).into_iter();
    Some(pieces.flat_map(|it| it.label.split_whitespace()).collect())
}

/// Both replace one name, which has moved to another module.
pub fn patches_same_name(old: &Term, new: &Term) -> bool {
    let patched = |it: &'_ Term| {
        let call = it.as_call().filter(|it| &*it.callee().label == "patch")?;
        let (target, rest) = call.arguments().split_first()?;
        Some((target.label.rsplit_once('.')?.1.to_owned(), rest.to_vec()))
    };
    patched(old).is_some_and(|it| Some(it) == patched(new))
}

/// More patience or less changes no input.
pub fn is_other_patience(old: Pair, new: Pair) -> bool {
    let is_some_time = |it: Pair| it.value().number().is_some_and(|it| it > 0.0);
    old.name() == new.name()
        && syllables(old.name()).iter().any(|it| it == "timeout")
        && is_some_time(old)
        && is_some_time(new)
}

/// A function of the language that is given a rule for each item, as `any` and `filter` are.
pub fn goes_through_items(call: Call) -> bool {
    let is_rule = |it: &Term| {
        matches!(
            value_of(it).builtin(),
            Some(Builtin::Function | Builtin::All)
        )
    };
    READ_OUTS.contains(&&*call.callee().label) && call.arguments().iter().any(is_rule)
}

/// A method that reads what its argument names, and so changes nothing.
pub fn is_lookup(callee: &Term) -> bool {
    callee.op == Op::Member && LOOKUPS.contains(&&*callee.label)
}

/// `a.key` and `a.get("key")`.
pub fn reads_same_key(old: &Term, new: &Term) -> bool {
    let entry = |it: &Term| match it.as_call() {
        Some(call) if is_lookup(call.callee()) && call.arguments().len() == 1 => {
            member(call.callee().owner(), &call.first_argument().label)
        }
        _ => it.clone(),
    };
    entry(old) == entry(new)
}

/// Whether `outer` holds all of `inner`, in another kind of collection.
pub fn is_converted(outer: &Term, inner: &Term) -> bool {
    let converts = |call: Call| matches!(&*call.callee().label, "fromEntries" | "asdict");
    outer
        .as_call()
        .is_some_and(|it| converts(it) && it.arguments() == std::slice::from_ref(inner))
}

/// It only waits, tells a time, reports or names a scratch folder.
pub fn is_idle(call: Call) -> bool {
    let name = syllables(&call.callee().label);
    name.iter().any(|it| IDLE_WORDS.contains(&&**it))
}
