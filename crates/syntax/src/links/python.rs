//! Python's imports.

use std::iter::once;

use sprag_grammars::imports::{PYTHON_LOADERS, PYTHON_TYPE_CHECKING};

use super::{Binding, FILE_SCOPE, Import, Links, When, tokens};
use crate::{Node, Tree};

pub(super) fn read(tree: &Tree) -> Links {
    let mut links = Links {
        only_reexports: true,
        ..Links::default()
    };
    let mut flags = PYTHON_TYPE_CHECKING.map(String::from).to_vec();
    for node in tree.root().walk(runs_at_top_level) {
        note_top_level(node, &mut links, &mut flags);
    }
    let mut loaders = PYTHON_LOADERS.map(String::from).to_vec();
    let words: Vec<_> = tokens::containing(tree, "import").collect();
    for &keyword in words.iter().filter(|word| word.text() == "import") {
        for import in statement(keyword, when(keyword, &flags)) {
            add_aliases(&import, &mut flags);
            add_aliases(&import, &mut loaders);
            links.imports.push(import);
        }
    }
    let aliases = loaders[PYTHON_LOADERS.len()..]
        .iter()
        .filter(|alias| !alias.contains("import"));
    let words = words
        .into_iter()
        .chain(aliases.flat_map(|alias| tokens::containing(tree, alias)));
    let calls = words.filter(|word| loaders.iter().any(|loader| loader == word.text()));
    links
        .imports
        .extend(calls.filter_map(|name| loaded(name, when(name, &flags))));
    links
}

fn runs_at_top_level(node: Node) -> bool {
    matches!(
        node.kind(),
        "module"
            | "block"
            | "if_statement"
            | "elif_clause"
            | "else_clause"
            | "try_statement"
            | "except_clause"
            | "finally_clause"
            | "with_statement"
            | "decorated_definition"
    )
}

fn note_top_level(node: Node, links: &mut Links, flags: &mut Vec<String>) {
    if let Some(name) = declared_name(node) {
        links.declare(FILE_SCOPE, name);
        // A flag that the file sets to anything but `False` is no longer the type checker's.
        flags.retain(|flag| flag != name || node.text().ends_with("False"));
    }
    let is_statement = node
        .parent()
        .is_some_and(|parent| matches!(parent.kind(), "module" | "block"));
    if is_statement && links.only_reexports {
        links.only_reexports = forwards(node);
    }
    if declared_name(node) == Some("pytest_plugins") {
        let plugins = tokens::within(node).filter_map(tokens::string_value);
        links
            .imports
            .extend(plugins.map(|name| Import::new(node, &name, Vec::new(), When::Deferred)));
    }
}

fn declared_name<'t>(node: Node<'t>) -> Option<&'t str> {
    let name = match node.kind() {
        "function_definition" | "class_definition" => node.child("name"),
        "expression_statement" => node.child_of_kind("assignment")?.child("left"),
        _ => None,
    };
    name.map(Node::text)
}

/// Imports, docstrings, `__all__` and its like, and the guards around them.
fn forwards(statement: Node) -> bool {
    if statement.kind() == "expression_statement" {
        let first = tokens::within(statement).next();
        let is_special = |name: &str| name.starts_with("__") && name.ends_with("__");
        return first
            .is_some_and(|first| is_special(first.text()) || first.span() == statement.span());
    }
    let kind = statement.kind();
    kind.contains("import")
        || statement.is_comment()
        || matches!(
            kind,
            "if_statement" | "try_statement" | "pass_statement" | "delete_statement" | ";"
        )
}

fn add_aliases(import: &Import, names: &mut Vec<String>) {
    for binding in &import.bindings {
        if let Binding::Member(name, Some(alias)) = binding
            && names.iter().any(|known| **known == **name)
        {
            names.push(alias.to_string());
        }
    }
}

fn statement(keyword: Node, when: When) -> Vec<Import> {
    let Some(statement) = keyword.parent() else {
        return Vec::new();
    };
    let belongs = |token: &Node| !statement.symbol().is_error || token.line() == keyword.line();
    let words = tokens::within(statement).filter(belongs).map(Node::text);
    let words: Vec<_> = words.filter(|word| !matches!(*word, "(" | ")")).collect();
    let mut halves = words.splitn(2, |word| *word == "import");
    let (source, names) = (
        halves.next().unwrap_or_default(),
        halves.next().unwrap_or_default(),
    );
    let names = names
        .split(|word| *word == ",")
        .filter(|name| !name.is_empty());
    let Some(from) = source.iter().position(|word| *word == "from") else {
        return names
            .map(|name| whole_module(statement, name, when))
            .collect();
    };
    let bindings = names.map(|name| match name {
        ["*"] => Binding::Glob,
        _ => Binding::member(name[0], name[name.len() - 1]),
    });
    vec![Import::new(
        statement,
        &source[from + 1..].concat(),
        bindings.collect(),
        when,
    )]
}

/// `import a.b` binds the dotted name, and `import a.b as c` binds `c`.
fn whole_module(statement: Node, words: &[&str], when: When) -> Import {
    let (module, local) = match words {
        [module @ .., "as", local] => (module.concat(), (*local).to_owned()),
        module => (module.concat(), module.concat()),
    };
    Import::new(statement, &module, vec![Binding::Whole(local.into())], when)
}

/// The import that a call of the loader `name` makes, if its argument is constant.
fn loaded(name: Node, when: When) -> Option<Import> {
    let callee = if name.field() == "attribute" {
        name.parent()?
    } else {
        name
    };
    let call = callee.parent().filter(|_| callee.field() == "function")?;
    let arguments = call.child("arguments")?.named_children();
    let mut values =
        arguments.map(|argument| tokens::constant(argument.child("value").unwrap_or(argument)));
    let mut module = values.next()??;
    if let (true, Some(Some(package))) = (module.starts_with('.'), values.next()) {
        let name = module.trim_start_matches('.');
        let anchor = package.rsplitn(module.len() - name.len(), '.').last()?;
        module = format!("{anchor}.{name}");
    }
    let local = call
        .parent()
        .and_then(|assignment| assignment.child("left"));
    let binding = local.map(|local| Binding::Whole(local.text().into()));
    Some(Import::new(call, &module, Vec::from_iter(binding), when))
}

fn when(node: Node, flags: &[String]) -> When {
    let steps = once(node).chain(node.ancestors());
    let guards = steps.filter_map(|inner| guard(inner, inner.parent()?, flags));
    guards.min().unwrap_or(When::Load)
}

/// What standing in `outer` does to the time at which `inner` runs.
fn guard(inner: Node, outer: Node, flags: &[String]) -> Option<When> {
    if inner.field() == "body" {
        return matches!(outer.kind(), "function_definition" | "lambda").then_some(When::Deferred);
    }
    if !matches!(inner.field(), "consequence" | "alternative") {
        return None;
    }

    let words: Vec<_> = tokens::within(outer.child("condition")?)
        .map(Node::text)
        .collect();
    let is_flag = |words: &[&str]| match words {
        [flag] | [_, ".", flag] | ["(", flag, ")"] => flags.iter().any(|known| known == flag),
        _ => false,
    };
    if inner.field() == "alternative" {
        return words
            .strip_prefix(&["not"])
            .is_some_and(is_flag)
            .then_some(When::Types);
    }
    if matches!(words[..], ["__name__", "==", "\"__main__\"" | "'__main__'"]) {
        return Some(When::Deferred);
    }
    (!words.contains(&"or") && words.split(|word| *word == "and").any(is_flag))
        .then_some(When::Types)
}
