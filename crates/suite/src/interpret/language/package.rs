//! Names that the other files of a Go package declare, each loaded when code first asks for it.

use std::sync::Arc;

use sprag_grammars::testing::ModuleSystem;
use sprag_syntax::suite::{DeclarationKind, Term};

use super::module;
use crate::interpret::Interpreter;
use crate::interpret::scope::ScopeId;
use crate::model::package::{Declared, Package};

/// The package of `path`, which is one of those in use from now on.
pub fn of(interp: &mut Interpreter, path: &str) -> Option<Arc<Package>> {
    if interp.vocabulary.traits.modules != ModuleSystem::Packages {
        return None;
    }
    if let Some(known) = interp.modules.package_of.get(path) {
        return Some(known.clone());
    }
    let package = interp.sources.package(interp.side, path);
    interp
        .modules
        .package_of
        .insert(path.into(), package.clone());
    if !interp
        .modules
        .packages
        .iter()
        .any(|it| Arc::ptr_eq(it, &package))
    {
        interp.modules.packages.push(package.clone());
    }
    Some(package)
}

/// What `name` is in the package of `path`.
pub fn member(interp: &mut Interpreter, path: &str, name: &str) -> Option<Term> {
    let package = of(interp, path)?;
    package
        .named(name, DeclarationKind::Value)
        .find_map(|declared| {
            let scope = file_scope(interp, declared);
            if interp.scopes.own(scope, name).is_none() {
                load(interp, scope, declared);
            }
            interp.scopes.own(scope, name).cloned()
        })
}

/// What `name` is in the package of the running code.
pub fn neighbour(interp: &mut Interpreter, name: &str) -> Option<Term> {
    member(interp, &interp.here.source.path.clone(), name)
}

/// Defines the methods of this name in the packages that are in use.
pub fn load_methods(interp: &mut Interpreter, name: &str) {
    for package in interp.modules.packages.clone() {
        for declared in package.named(name, DeclarationKind::Method) {
            let scope = file_scope(interp, declared);
            load(interp, scope, declared);
        }
    }
}

fn file_scope(interp: &mut Interpreter, declared: Declared) -> ScopeId {
    match interp.modules.scopes.get(declared.path()) {
        Some(&scope) => scope,
        None => module::run_file(interp, declared.head()),
    }
}

fn load(interp: &mut Interpreter, scope: ScopeId, declared: Declared) {
    if interp
        .modules
        .declarations
        .insert((scope, declared.declaration().span.start))
    {
        module::run_apart(interp, declared.head(), scope, declared.code());
    }
}
