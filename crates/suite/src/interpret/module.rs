//! Files: the one whose tests are collected, and the test code that it imports.

use std::sync::Arc;

use sprag_grammars::testing::{ApiRole, GO_PLATFORMS, Op, TestVocabulary, is_helper_name};
use sprag_syntax::Language;
use sprag_syntax::suite::{Term, lower_text};

use super::expression::{eval, field};
use super::scope::ScopeId;
use super::{Interpreter, Position, define, mark, meaning, plan};
use crate::model::ConditionKind;
use crate::model::source::{file_name, folder, stem};
use crate::model::value::text;
use sprag_graph::Side;

/// Whether the whole file belongs to the suite, so that its functions are helpers.
pub fn is_suite_file(side: &Side, path: &str) -> bool {
    let holds_base_class = || {
        path.ends_with("/__init__.py")
            && side
                .files
                .text(path)
                .is_some_and(|text| text.contains("TestCase):"))
    };
    is_helper_name(stem(path)) || side.graph.looks_like_test(path) || holds_base_class()
}

/// Runs the top level of the machine's file, which plans its tests.
pub fn collect(m: &mut Interpreter, conditions: &[String]) {
    let source = m.here.source.clone();
    let scope = m.scopes.open(None, 0);
    m.modules.insert(source.path.clone(), scope);
    m.here.scope = scope;
    for neighbour in neighbours(m.side, &source.path) {
        load(m, &neighbour).inspect(|&other| m.scopes.include(scope, other));
    }
    let is_about_docs =
        |condition: &&str| condition.starts_with("cfg_attr") && !condition.contains(",cfg(");
    for condition in conditions
        .iter()
        .map(String::as_str)
        .filter(|condition| !is_about_docs(condition))
        .chain(platform(&source.path))
    {
        let condition = lower_text(Language::Rust, &format!("cfg!({condition});"), 1);
        let guard = m.guard(
            ConditionKind::Skip,
            condition.part(0).part(0).clone(),
            Term::nothing(),
        );
        m.trace.conditions.push(guard);
    }
    if source.language == Language::Rust && !is_suite_file(m.side, &source.path) {
        production_item(m, &source.code);
    } else {
        eval(m, &source.code);
    }
    super::collect::gather(m, scope);
}

/// The system or processor that a Go file's name keeps it to.
fn platform(path: &str) -> Option<&str> {
    let (_, ending) = file_name(path).strip_suffix("_test.go")?.rsplit_once('_')?;
    GO_PLATFORMS
        .split_whitespace()
        .find(|known| *known == ending)
}

/// The files whose names this one has without importing them, nearest first.
pub fn neighbours(side: &Side, path: &str) -> Vec<Arc<str>> {
    let folders = path
        .rmatch_indices('/')
        .map(|(slash, _)| &path[..=slash])
        .chain([""]);
    match Language::of_path(path) {
        Some(Language::Python) => folders
            .map(|folder| Arc::from(format!("{folder}conftest.py")))
            .filter(|file| side.files.contains(file))
            .collect(),
        Some(Language::Go) => package(side, path)
            .filter(|other| other.ends_with("_test.go") && **other != *path)
            .collect(),
        _ => Vec::new(),
    }
}

pub fn package(side: &Side, path: &str) -> impl Iterator<Item = Arc<str>> {
    let files = side.files.under(folder(path)).iter();
    files
        .filter(move |other| folder(other) == folder(path) && other.ends_with(".go"))
        .cloned()
}

/// In a file of production code, only the test items and the documentation's examples count.
fn production_item(m: &mut Interpreter, code: &Term) -> Term {
    let parts = |m: &mut Interpreter| {
        code.parts
            .iter()
            .for_each(|part| drop(production_item(m, part)))
    };
    match code.op {
        _ if is_test_item(Language::Rust, code) => return eval(m, code),
        Op::Example => plan::example(m, code),
        Op::Marked => return define::conditionally(m, code, |m| production_item(m, code.part(1))),
        Op::Module => define::in_module(m, code, parts),
        Op::Sequence | Op::Block | Op::Class | Op::Statement | Op::Call | Op::Other => parts(m),
        _ => {}
    }
    Term::default()
}

/// Whether only a test build holds `code`.
pub fn is_test_item(language: Language, code: &Term) -> bool {
    let vocabulary = TestVocabulary::of(language);
    let is_test_mark = |written: &Term| {
        mark::links(written).iter().any(|link| {
            matches!(
                vocabulary.mark(link.name),
                Some(ApiRole::Test | ApiRole::Row)
            )
        })
    };
    let needs_test = |written: &Term| {
        let mut needed = written
            .part(1)
            .walk()
            .take_while(|part| !matches!(&*part.label, "or" | "not"));
        written.part(0).is(Op::Name, "cfg") && needed.any(|part| part.is(Op::Constant, "test"))
    };
    let is_marked = |item: &Term, is: &dyn Fn(&Term) -> bool| {
        item.op == Op::Marked && item.part(0).parts.iter().any(is)
    };
    let has_tests = code.op == Op::Module
        && code
            .part(0)
            .parts
            .iter()
            .any(|item| is_marked(item, &is_test_mark));
    has_tests || is_marked(code, &is_test_mark) || is_marked(code, &needs_test)
}

/// Runs the top level of another file of test code, once.
fn load(m: &mut Interpreter, path: &str) -> Option<ScopeId> {
    if let Some(&scope) = m.modules.get(path) {
        return Some(scope);
    }
    let source = m.library.get(m.side, path)?;
    let scope = m.scopes.open(None, 0);
    m.modules.insert(source.path.clone(), scope);
    let position = Position {
        source: source.clone(),
        scope,
        inline_modules: Vec::new(),
    };
    let outer = (
        std::mem::replace(&mut m.here, position),
        std::mem::take(&mut m.plan),
        m.scopes.journal.take(),
    );
    let trace = std::mem::take(&mut m.trace);
    m.trace.effort.depth = trace.effort.depth;
    eval(m, &source.code);
    let loaded = std::mem::replace(&mut m.trace, trace);
    m.trace.mocks.extend(loaded.mocks);
    (m.here, m.plan, m.scopes.journal) = outer;
    Some(scope)
}

/// The symbol for a module, named by the last part of its specifier.
fn root(specifier: &str) -> Term {
    let name = specifier
        .rsplit(['/', ':', '.'])
        .next()
        .unwrap_or(specifier);
    Term::new(Op::Symbol, name, vec![text(specifier)])
}

/// The symbol for a module that another file holds, from inside the present inline modules.
pub fn outlined(m: &Interpreter, name: &str) -> Option<Term> {
    let (first, rest) = m.here.inline_modules.split_first()?;
    let names = rest.iter().map(|module| &**module).chain([name]);
    Some(names.fold(root(first), |owner, name| {
        Term::new(Op::Symbol, name, vec![owner])
    }))
}

pub fn namespace(m: &mut Interpreter, code: &Term) -> Term {
    let bound = m
        .lookup(&code.label)
        .filter(|value| matches!(value.op, Op::Symbol | Op::Closure) && &*code.label != "self");
    bound
        .filter(|value| m.function(value).is_none())
        .unwrap_or_else(|| root(&code.label))
}

pub fn import(m: &mut Interpreter, code: &Term) -> Term {
    let module = match m.here.source.language {
        Language::Rust => namespace(m, code),
        _ => root(&code.label),
    };
    code.parts
        .iter()
        .fold(module, |owner, name| field(m, &owner, &name.label))
}

/// `name` inside an imported symbol: a helper if test code defines it, or else another symbol.
pub fn step(m: &mut Interpreter, owner: &Term, name: &str) -> Term {
    let symbol = Term::new(Op::Symbol, name, vec![owner.clone()]);
    let helper = scope_of(m, owner)
        .and_then(|scope| m.scopes.member(scope, name))
        .cloned();
    helper.unwrap_or_else(|| meaning::constant(m, symbol))
}

pub fn include(m: &mut Interpreter, code: &Term) -> Term {
    let module = import(m, code);
    let inline = m.closure(&module).map(|module| module.position.scope);
    if let Some(other) = inline.or_else(|| scope_of(m, &module)) {
        m.scopes.include(m.here.scope, other);
    }
    Term::default()
}

/// The specifier that `symbol` was imported by, then the names inside it.
fn path_of(symbol: &Term) -> Vec<&str> {
    let chain = std::iter::successors(Some(symbol), |link| link.parts.first());
    let mut steps: Vec<_> = chain
        .filter(|link| link.part(0).op != Op::Text)
        .map(|link| &*link.label)
        .collect();
    steps.reverse();
    steps
}

/// The file that a specifier or an imported symbol comes from, or else the specifier.
pub fn identity(m: &Interpreter, imported: &Term) -> Box<str> {
    let specifier = path_of(imported).first().copied().unwrap_or_default();
    let file = m.side.graph.resolve(&m.here.source.path, specifier);
    file.as_deref().unwrap_or(specifier).into()
}

fn scope_of(m: &mut Interpreter, module: &Term) -> Option<ScopeId> {
    let (file, inside) = locate_in_suite(m, &path_of(module))?;
    let mut scope = load(m, &file)?;
    if m.here.source.language == Language::Go {
        for other in package(m.side, &file) {
            load(m, &other).inspect(|&other| m.scopes.include(scope, other));
        }
    }
    for name in inside {
        scope = m.closure(m.scopes.member(scope, &name)?)?.position.scope;
    }
    Some(scope)
}

fn locate_in_suite(m: &mut Interpreter, path: &[&str]) -> Option<(Arc<str>, Vec<String>)> {
    let key = (
        m.here.source.path.clone(),
        [m.here.inline_modules.join("/"), path.join("/")].join(" "),
    );
    if m.foreign.contains(&key) {
        return None;
    }
    let found = locate(m, path)
        .filter(|(file, _)| *file == m.here.source.path || is_suite_file(m.side, file));
    m.foreign.extend(found.is_none().then_some(key));
    found
}

/// The file that holds a module, and the inline modules that lead to it.
fn locate(m: &Interpreter, path: &[&str]) -> Option<(Arc<str>, Vec<String>)> {
    let (graph, from) = (&m.side.graph, &m.here.source.path);
    let file = match (m.here.source.language, path) {
        (Language::Rust, _) => {
            let steps = m
                .here
                .inline_modules
                .iter()
                .map(|module| &**module)
                .chain(path.iter().copied());
            let definition = graph.definition(from, &steps.collect::<Vec<_>>().join("::"))?;
            return Some((definition.file, definition.inside));
        }
        (Language::Python, [package, inner @ ..]) => {
            let dot = if package.ends_with('.') || inner.is_empty() {
                ""
            } else {
                "."
            };
            graph.resolve(from, &[package, dot, &inner.join(".")].concat())
        }
        (_, [specifier]) => graph.resolve(from, specifier),
        _ => None,
    };
    Some((file?, Vec::new()))
}
