//! Tells which cases an edit has left as they were, so that they need not be run.

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_syntax::suite::{Term, mix};

use super::plan::Case;
use crate::interpret::Interpreter;
use crate::interpret::scope::ScopeId;
use crate::model::value::text;

/// Drops the cases that both sides have alike. The rows of a test share its name, and stay together.
pub fn drop_shared(sides: [&mut Interpreter; 2]) {
    let [before, after] = sides.each_ref().map(|it| identities(it));
    let mut edited = FxHashSet::default();
    for (interp, [own, other]) in sides.iter().zip([[&before, &after], [&after, &before]]) {
        let other = FxHashSet::from_iter(other);
        let cases = interp.plan.cases.iter().zip(own);
        let lone = cases.filter(|(_, identity)| !other.contains(identity));
        edited.extend(lone.map(|(case, _)| case.name.clone()));
    }
    for interp in sides {
        interp.plan.cases.retain(|it| edited.contains(&it.name));
    }
}

/// For each case, a hash that is equal for two that run alike, if the code around them is the same.
fn identities(interp: &Interpreter) -> Vec<u64> {
    let mut hasher = Hasher {
        interp,
        scopes: FxHashMap::default(),
    };
    interp
        .plan
        .cases
        .iter()
        .map(|case| hasher.case(case))
        .collect()
}

struct Hasher<'i> {
    interp: &'i Interpreter<'i>,
    scopes: FxHashMap<ScopeId, u64>,
}

impl Hasher<'_> {
    fn case(&mut self, case: &Case) -> u64 {
        let roles = case
            .marks
            .iter()
            .map(|mark| text(&format!("{:?}", mark.role)).hash);
        let start = roles
            .chain([case.setup_hash, case.members_hash])
            .fold(text(&case.name).hash, mix);
        let of_marks = case
            .marks
            .iter()
            .flat_map(|it| it.arguments.iter().chain([&it.applies_if]));
        let conditions = case.conditions.iter().map(|it| &it.condition);
        let values = of_marks
            .chain(conditions)
            .chain(&case.arguments)
            .chain(case.hooks.iter().map(|it| &it.function))
            .chain([&case.function]);
        values.map(|value| self.value(value)).fold(start, mix)
    }

    /// With the code of the functions in it and all that they hold, since a wrapper or a decorator
    /// holds the test's own function.
    fn value(&mut self, value: &Term) -> u64 {
        if value.is_data {
            return value.hash;
        }
        let interp = self.interp;
        let functions = value.walk().filter_map(|it| interp.function(it));
        let hashes = functions.map(|it| mix(it.code.hash, self.scope(it.position.scope)));
        hashes.fold(value.hash, mix)
    }

    /// Of the variables from `scope` outward, but for a file's own.
    fn scope(&mut self, scope: ScopeId) -> u64 {
        let Some(parent) = self.interp.scopes.outward(scope).nth(1) else {
            return 0;
        };
        if let Some(&known) = self.scopes.get(&scope) {
            return known;
        }
        // A function may hold the scope that holds it.
        self.scopes.insert(scope, 0);
        let (outer, variables) = (self.scope(parent), self.interp.scopes.entries(scope));

        let held = Vec::from_iter(
            variables
                .into_iter()
                .map(|it| it.1)
                .filter(|it| !self.is_defined_in(it, scope)),
        );
        let hash = held.iter().map(|value| self.value(value)).fold(outer, mix);
        self.scopes.insert(scope, hash);
        hash
    }

    /// A function that is written in `scope` is another test, or code that both sides have.
    fn is_defined_in(&self, value: &Term, scope: ScopeId) -> bool {
        self.interp
            .function(value)
            .is_some_and(|it| it.position.scope == scope)
    }
}
