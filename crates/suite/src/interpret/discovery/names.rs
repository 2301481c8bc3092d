//! The names by which a runner knows tests, with pytest's `python_functions` and `python_classes`.

use wildmatch::WildMatch;

use crate::interpret::Interpreter;
use crate::model::value::global;
use crate::model::{ConditionKind, PathCondition};

pub const FUNCTIONS: &str = "python_functions";
pub const CLASSES: &str = "python_classes";

pub fn is_test_name(interp: &Interpreter, name: &str) -> bool {
    let is_first_word = |prefix: &&str| {
        name.strip_prefix(prefix).is_some_and(|rest| {
            prefix.starts_with(char::is_lowercase) || !rest.starts_with(char::is_lowercase)
        })
    };
    let mut prefixes = interp.vocabulary.traits.test_prefixes.iter();
    prefixes.any(is_first_word) || fits(interp, FUNCTIONS, name) == Some(true)
}

/// Whether `option` has a prefix or a pattern that `name` fits. `None` if it is not set.
pub fn fits(interp: &Interpreter, option: &str, name: &str) -> Option<bool> {
    if !interp.vocabulary.traits.has_configured_names {
        return None;
    }
    let options = interp
        .sources
        .test_names(interp.side, &interp.here.source.path);
    let patterns = options
        .iter()
        .filter_map(|it| it.strip_prefix(option)?.strip_prefix(" = "));
    let fits = |pattern| name.starts_with(pattern) || WildMatch::new(pattern).matches(name);
    patterns.map(fits).max()
}

/// An option that is set takes the place of the usual prefix. The cases from `first` on that it
/// leaves out stay guarded, since another command may run them.
pub fn leave_out_unless_named(interp: &mut Interpreter, first: usize, option: &str, name: &str) {
    if first == interp.plan.cases.len() || fits(interp, option, name) != Some(false) {
        return;
    }
    for case in &mut interp.plan.cases[first..] {
        let is_named = global(&format!("{option} takes its name"));
        let skip = PathCondition::new(ConditionKind::Skip, is_named, case.place.clone());
        case.conditions.push(skip);
    }
}
