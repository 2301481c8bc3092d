//! Imports: of test code, which is loaded, and of anything else, which stays a symbol.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{ModuleSystem, Op};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Import;

use super::expression::eval;
use super::name::field;
use super::package;
use crate::interpret::discovery::layout::is_suite_file;
use crate::interpret::effort::Detail;
use crate::interpret::framework::meaning;
use crate::interpret::scope::ScopeId;
use crate::interpret::trace::Trace;
use crate::interpret::{Interpreter, Position};
use crate::model::package::Package;
use crate::model::source::{self, Source};
use crate::model::value::text;

/// The test code that the interpreter has loaded.
#[derive(Default)]
pub struct Modules {
    /// The scope of each file.
    pub scopes: FxHashMap<Arc<str>, ScopeId>,
    /// Where each imported symbol leads, by the file that names it and its path there.
    locations: FxHashMap<(Arc<str>, String), Option<Location>>,
    /// The packages that are in use, and the one of each file that has asked.
    pub packages: Vec<Arc<Package>>,
    pub package_of: FxHashMap<Box<str>, Arc<Package>>,
    /// The declarations that were loaded from those, by their file and where they start in it.
    pub declarations: FxHashSet<(ScopeId, usize)>,
}

/// Runs the top level of another file of test code, once.
pub fn load(interp: &mut Interpreter, path: &str) -> Option<ScopeId> {
    match interp.modules.scopes.get(path) {
        Some(&scope) => Some(scope),
        None => Some(run_file(interp, &interp.sources.get(interp.side, path)?)),
    }
}

pub fn run_file(interp: &mut Interpreter, source: &Arc<Source>) -> ScopeId {
    let scope = interp.scopes.open(None, Default::default());
    interp.modules.scopes.insert(source.path.clone(), scope);
    run_apart(interp, source, scope, &source.code);
    scope
}

/// Runs top-level `code` as no part of the present test. It leaves only its names and its mocks.
pub fn run_apart(interp: &mut Interpreter, source: &Arc<Source>, scope: ScopeId, code: &Term) {
    let position = Position {
        source: source.clone(),
        scope,
        inline_modules: Vec::new(),
    };
    let outer = (
        std::mem::replace(&mut interp.here, position),
        std::mem::take(&mut interp.plan),
        interp.scopes.journal.take(),
    );
    let trace = std::mem::take(&mut interp.trace);
    for detail in [Detail::Full, Detail::AsWritten] {
        interp.trace = Trace::default();
        (interp.trace.effort.detail, interp.trace.effort.depth) = (detail, trace.effort.depth);
        eval(interp, code);
        if !interp.trace.effort.is_stopped {
            break;
        }
    }
    let loaded = std::mem::replace(&mut interp.trace, trace);
    interp.trace.mocks.extend(loaded.mocks);
    (interp.here, interp.plan, interp.scopes.journal) = outer;
}

/// Gives `scope` the names of the file at `path`.
pub fn include_file(interp: &mut Interpreter, scope: ScopeId, path: &str) {
    if let Some(other) = load(interp, path) {
        interp.scopes.include(scope, other);
    }
}

/// The symbol for a module, named by the last part of its specifier.
fn root(specifier: &str) -> Term {
    let name = specifier.rsplit(['/', ':', '.']).next();
    Term::new(Op::Symbol, name.unwrap_or(specifier), vec![text(specifier)])
}

/// The symbol for a module that another file holds, from inside the present inline modules.
pub fn outlined(interp: &Interpreter, name: &str) -> Option<Term> {
    let (first, rest) = interp.here.inline_modules.split_first()?;
    let names = rest.iter().map(|module| &**module).chain([name]);
    Some(names.fold(root(first), |owner, name| {
        Term::new(Op::Symbol, name, vec![owner])
    }))
}

/// What `name` stands for before `::`.
pub fn namespace(interp: &Interpreter, name: &str) -> Term {
    let is_namespace =
        |value: &Term| matches!(value.op, Op::Symbol | Op::Closure) && !interp.is_function(value);
    match interp.lookup(name) {
        Some(value) if name != "self" && is_namespace(&value) => value,
        _ => root(name),
    }
}

pub fn import(interp: &mut Interpreter, code: Import) -> Term {
    let module = match interp.vocabulary.traits.modules {
        ModuleSystem::ModuleTree => namespace(interp, &code.label),
        ModuleSystem::Files | ModuleSystem::DottedPaths | ModuleSystem::Packages => {
            root(&code.label)
        }
    };
    if interp.vocabulary.traits.modules == ModuleSystem::Files
        && let Some(whole) = whole_module(interp, &module, code.path())
    {
        return whole;
    }
    let names = code.path().iter();
    names.fold(module, |owner, name| field(interp, &owner, &name.label))
}

/// The name under which a file's scope holds what was assigned to `module.exports`.
const EXPORTED: &str = "module.exports";

/// A module's default export, or the module itself. If it is no helper, it has the module's name.
fn whole_module(interp: &mut Interpreter, module: &Term, path: &[Term]) -> Option<Term> {
    let default = match path {
        [] => None,
        [name] if &*name.label == "default" => helper(interp, module, "default"),
        _ => return None,
    };
    Some(
        default
            .or_else(|| helper(interp, module, EXPORTED))
            .unwrap_or_else(|| module.clone()),
    )
}

/// Whether `owner.name = value` is a CommonJS export, which other files then see.
pub fn export(interp: &mut Interpreter, owner: &Term, name: &str, value: &Term) -> bool {
    let is_whole = owner.is(Op::Symbol, "module") && name == "exports";
    let is_member = &*owner.label == "exports" && matches!(owner.op, Op::Symbol | Op::Member);
    if is_whole || is_member {
        interp.bind(if is_whole { EXPORTED } else { name }, value.clone());
    }
    is_whole || is_member
}

/// `name` inside an imported symbol: a helper if test code defines it, or else another symbol.
pub fn step(interp: &mut Interpreter, owner: &Term, name: &str) -> Term {
    helper(interp, owner, name).unwrap_or_else(|| {
        meaning::constant(interp, Term::new(Op::Symbol, name, vec![owner.clone()]))
    })
}

/// What test code defines as `name` in `module`.
pub fn helper(interp: &mut Interpreter, module: &Term, name: &str) -> Option<Term> {
    if interp.vocabulary.traits.modules == ModuleSystem::Packages {
        let (file, _) = locate_in_suite(interp, &path_of(module))?;
        return package::member(interp, &file, name);
    }
    let scope = scope_of(interp, module)?;
    interp.scopes.member(scope, name).cloned()
}

/// Takes all the names of what `code` imports.
pub fn include(interp: &mut Interpreter, code: &Term) -> Term {
    let module = eval(interp, code);
    let inline = interp.closure(&module).map(|module| module.position.scope);
    if let Some(other) = inline.or_else(|| scope_of(interp, &module)) {
        interp.scopes.include(interp.here.scope, other);
    } else if interp.vocabulary.traits.modules == ModuleSystem::Packages {
        include_framework(interp, &module.owner().label);
    }
    Term::default()
}

/// Binds the names that the vocabulary knows of a package, whose path may end in a version.
fn include_framework(interp: &mut Interpreter, specifier: &str) {
    let vocabulary = interp.vocabulary;
    for package in specifier.rsplit('/').take(2) {
        for name in vocabulary.members(package) {
            let symbol = Term::new(Op::Symbol, name, vec![root(package)]);
            interp.bind(name, meaning::constant(interp, symbol));
        }
    }
}

/// The specifier that `symbol` was imported by, then the names inside it.
fn path_of(symbol: &Term) -> Vec<&str> {
    let is_root = |link: &Term| link.parts.first().is_some_and(|it| it.op == Op::Text);
    let chain = std::iter::successors(Some(symbol), |link| link.parts.first());
    let mut steps = Vec::from_iter(chain.filter(|it| !is_root(it)).map(|it| &*it.label));
    steps.reverse();
    steps
}

/// The file that a specifier or an imported symbol comes from, or else the specifier.
pub fn identity(interp: &Interpreter, imported: &Term) -> Box<str> {
    let specifier = path_of(imported).first().copied().unwrap_or_default();
    let file = interp
        .side
        .graph
        .resolve(&interp.here.source.path, specifier);
    file.as_deref().unwrap_or(specifier).into()
}

fn scope_of(interp: &mut Interpreter, module: &Term) -> Option<ScopeId> {
    let (file, inside) = locate_in_suite(interp, &path_of(module))?;
    let mut scope = load(interp, &file)?;
    if interp.vocabulary.traits.modules == ModuleSystem::Packages {
        for other in source::package(interp.side, &file) {
            include_file(interp, scope, &other);
        }
    }
    for name in inside {
        let inner = interp.scopes.member(scope, &name)?;
        scope = interp.closure(inner)?.position.scope;
    }
    Some(scope)
}

/// A file, and the inline modules that lead to a module inside it.
type Location = (Arc<str>, Vec<String>);

fn locate_in_suite(interp: &mut Interpreter, path: &[&str]) -> Option<Location> {
    let here = &interp.here;
    let written = [here.inline_modules.join("/"), path.join("/")].join(" ");
    let key = (here.source.path.clone(), written);
    if let Some(known) = interp.modules.locations.get(&key) {
        return known.clone();
    }
    let found = locate(interp, path)
        .filter(|(file, _)| *file == here.source.path || is_suite_file(interp.side, file));
    interp.modules.locations.insert(key, found.clone());
    found
}

fn locate(interp: &Interpreter, path: &[&str]) -> Option<Location> {
    let (graph, from) = (&interp.side.graph, &interp.here.source.path);
    let specifier = match (interp.vocabulary.traits.modules, path) {
        (ModuleSystem::ModuleTree, _) => {
            let around = interp.here.inline_modules.iter().map(|module| &**module);
            let steps: Vec<_> = around.chain(path.iter().copied()).collect();
            let definition = graph.definition(from, &steps.join("::"))?;
            return Some((definition.file, definition.inside));
        }
        (ModuleSystem::DottedPaths, [package, inner @ ..]) if package.ends_with('.') => {
            [package, &*inner.join(".")].concat()
        }
        (ModuleSystem::DottedPaths, _) => path.join("."),
        (ModuleSystem::Files | ModuleSystem::Packages, [specifier]) => (*specifier).to_owned(),
        (ModuleSystem::Files | ModuleSystem::Packages, _) => return None,
    };
    Some((graph.resolve(from, &specifier)?, Vec::new()))
}
