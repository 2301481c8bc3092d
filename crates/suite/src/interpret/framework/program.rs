//! Programs that a test runs, with calls that may fail it if the program fails.

use sprag_grammars::Family;
use sprag_grammars::testing::Op;
use sprag_syntax::suite::Term;

use super::assertion::record;
use crate::interpret::Interpreter;
use crate::interpret::language::call::Invocation;
use crate::interpret::language::callback::outside;
use crate::model::claim::{Claim, Relation};
use crate::model::value::{global, member, named, number, truth};

/// The options that say whether a failure of the program is raised.
const SWITCHES: [&str; 2] = ["check", "reject"];
/// It only keeps a test from hanging.
const TIME_LIMIT: &str = "timeout";

/// Its value is the same whatever the function and its time limit, and whether or not that raises.
pub fn execute(interp: &mut Interpreter, call: &Invocation, usually_raises: bool) -> Term {
    let last = call.arguments.last().filter(|it| it.op == Op::Map);
    let options = last.map_or(&call.arguments[..], |it| &it.parts);
    let switch = SWITCHES.iter().find_map(|it| named(options, it));
    let raises = switch.map_or(usually_raises, |it| truth(it) == Some(true));
    let plain = Invocation {
        callee: Term::new(Op::Symbol, "run", vec![global("subprocess")]),
        arguments: call.arguments.iter().filter_map(without_handling).collect(),
        ..*call
    };
    let result = outside(interp, &plain);
    if raises {
        let status = match interp.here.source.language.family() {
            Family::Python => "returncode",
            _ => "exitCode",
        };
        let claim = Claim::new(
            &member(&result, status),
            Relation::Equal,
            true,
            &number(0.0),
        );
        record(interp, claim, call.code).is_incidental = true;
    }
    result
}

/// `None` if nothing else is left of `argument`.
fn without_handling(argument: &Term) -> Option<Term> {
    if argument.op == Op::Map {
        let options = Vec::from_iter(argument.parts.iter().filter(|it| !is_handling(it)).cloned());
        return (!options.is_empty()).then(|| Term::new(Op::Map, &argument.label, options));
    }
    (!is_handling(argument)).then(|| argument.clone())
}

fn is_handling(option: &Term) -> bool {
    let name = option.as_pair().map(|it| it.name());
    name.is_some_and(|it| it == TIME_LIMIT || SWITCHES.contains(&it))
}
