//! The top level of the file whose tests are wanted.

use sprag_grammars::testing::{GO_PLATFORMS, Op};
use sprag_syntax::Language;
use sprag_syntax::suite::view::View;
use sprag_syntax::suite::{Term, lower_piece};

use super::layout::{is_suite_file, is_test_item, neighbours};
use super::{by_name, plan};
use crate::interpret::framework::decorator;
use crate::interpret::language::expression::eval;
use crate::interpret::language::{define, module, package};
use crate::interpret::{Interpreter, floor};
use crate::model::ConditionKind;
use crate::model::source::file_name;

/// Runs the top level of the interpreter's file, which plans its tests.
pub fn collect(interp: &mut Interpreter, build_conditions: &[String]) {
    let source = interp.here.source.clone();
    let scope = interp.scopes.open(None, Default::default());
    interp.modules.scopes.insert(source.path.clone(), scope);
    interp.here.scope = scope;
    for neighbour in neighbours(interp.side, &source.path) {
        module::include_file(interp, scope, &neighbour);
    }
    let is_about_docs = |it: &str| it.starts_with("cfg_attr") && !it.contains(",cfg(");
    let stated = build_conditions.iter().map(String::as_str);
    for written in stated
        .filter(|it| !is_about_docs(it))
        .chain(platform(&source.path))
    {
        let condition = interp.condition(ConditionKind::Skip, predicate(written), Term::nothing());
        interp.trace.conditions.push(condition);
    }
    if interp.vocabulary.traits.has_inline_tests && !is_suite_file(interp.side, &source.path) {
        production_item(interp, &source.code);
    } else {
        eval(interp, &source.code);
    }
    floor::finish(interp, &source.code);
    take_package_hooks(interp);
    by_name::gather(interp, scope);
}

/// A hook in another file of the package runs around this file's tests too.
fn take_package_hooks(interp: &mut Interpreter) {
    for name in interp.vocabulary.hook_names() {
        if interp.lookup(name).is_none()
            && let Some(hook) = package::neighbour(interp, name)
        {
            interp.bind(name, hook);
        }
    }
}

/// A build condition, written as in Rust's `cfg`.
fn predicate(written: &str) -> Term {
    lower_piece(Language::Rust, &format!("cfg!({written});"), 1)
}

/// The system or processor that a Go file's name keeps it to.
fn platform(path: &str) -> Option<&str> {
    let (_, ending) = file_name(path).strip_suffix("_test.go")?.rsplit_once('_')?;
    GO_PLATFORMS
        .split_whitespace()
        .find(|known| *known == ending)
}

/// In a file of production code, only the test items and the documentation's examples count.
fn production_item(interp: &mut Interpreter, code: &Term) -> Term {
    if is_test_item(interp.here.source.language, code) {
        return eval(interp, code);
    }
    let parts = |interp: &mut Interpreter| {
        for part in &code.parts {
            production_item(interp, part);
        }
    };
    match code.view() {
        View::Example(example) => plan::example(interp, example),
        View::Marked(marked) => {
            decorator::conditionally(interp, marked, |it| production_item(it, marked.item()));
        }
        View::Module(module) => define::in_module(interp, module, parts),
        View::Class(_) | View::Statement(_) | View::Call(_) => parts(interp),
        View::Plain(Op::Sequence | Op::Block | Op::Other) => parts(interp),
        _ => {}
    }
    Term::default()
}
