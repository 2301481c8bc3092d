//! What a change did to the parameters and the results of functions.

use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use super::Version;
use crate::impact::definition::Definition;
use crate::interpret::parameter_name;

pub struct Signatures<'p> {
    pub(super) base: &'p Version,
    pub(super) new: &'p Version,
}

impl<'p> Signatures<'p> {
    /// Each parameter that the changed code no longer has, with a definition that took it.
    pub fn lost_options(&self) -> impl Iterator<Item = (&'p str, &'p Definition)> + use<'p> {
        let Self { base, new } = *self;
        let is_lost =
            |name: &str| !new.options.contains_key(name) && !new.by_name.contains_key(name);
        let lost = base.options.iter().filter(move |it| is_lost(it.0));
        lost.flat_map(|(name, takers)| takers.iter().map(|&at| (&**name, &base.definitions[at])))
    }

    /// The parameters of a function of this name changed, or whether it is async.
    pub fn is_new(&self, name: &str) -> bool {
        let [before, after] = [self.base, self.new].map(|side| {
            let code = side.named(name).flat_map(|it| it.code.walk());
            let functions = code.filter_map(Term::as_function);
            Vec::from_iter(functions.map(|it| (it.parameter_list().hash, it.is_async())))
        });
        !name.is_empty() && before != after
    }

    /// Whether a function has the parameter `new` in place of `old`.
    pub fn renamed(&self, old: &str, new: &str) -> bool {
        let renames = |was: &Definition| {
            let [before, after] = [Some(was), self.successor(was)].map(parameters);
            std::iter::zip(&before, &after).any(|names| names == (&old, &new))
                && !after.contains(&old)
                && !before.contains(&new)
        };
        let mut takers = self.base.options.get(old).into_iter().flatten();
        self.new.options.contains_key(new) && takers.any(|&at| renames(&self.base.definitions[at]))
    }

    /// Whether a function of this name gives fewer values than it did, as one that no longer fails.
    pub fn gives_less(&self, name: &str) -> bool {
        let gives_less = |was: &Definition| {
            self.successor(was)
                .is_some_and(|it| results(it) < results(was))
        };
        self.base.named(name).any(gives_less)
    }

    fn successor(&self, old: &Definition) -> Option<&Definition> {
        self.new.named(&old.name).find(|it| it.key() == old.key())
    }
}

fn parameters(function: Option<&Definition>) -> Vec<&str> {
    let function = function.and_then(|it| it.code.unmarked().as_function());
    let parameters = function.map_or(&[][..], |it| it.parameters());
    parameters.iter().map(parameter_name).collect()
}

/// The most values that one of its `return`s gives.
fn results(function: &Definition) -> usize {
    let count = |value: &Term| match value.op {
        Op::List => value.parts.len(),
        _ => usize::from(value.exists()),
    };
    let returns = function.code.walk().filter_map(Term::as_return);
    returns.map(|it| count(it.value())).max().unwrap_or(0)
}
