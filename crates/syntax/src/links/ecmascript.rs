//! The imports of JavaScript and TypeScript.

use sprag_grammars::imports::{SCRIPT_FORWARDING, SCRIPT_LOADERS, lists};
use sprag_grammars::roles::Role;

use super::{Binding, FILE_SCOPE, Import, Links, When, tokens};
use crate::{Node, Tree};

pub(super) fn read(tree: &Tree) -> Links {
    let mut links = Links {
        // A component has its markup, whatever its scripts hold.
        only_reexports: tree.scripts().is_none() && only_reexports(tree),
        imports: script_sources(tree),
        ..Links::default()
    };
    for word in tokens::containing(tree, "port") {
        if matches!(word.text(), "import" | "export") {
            links.imports.extend(declaration(word));
        }
    }
    let made: Vec<_> = tokens::containing(tree, "createRequire")
        .filter_map(made_loader)
        .collect();
    let mut calls = Vec::new();
    for word in ["import", "require"]
        .into_iter()
        .chain(made.iter().map(|made| first_word(made)))
    {
        calls.extend(tokens::containing(tree, word).filter_map(call_around));
    }
    calls.sort_by_key(|call| call.index());
    calls.dedup();
    links
        .imports
        .extend(calls.into_iter().filter_map(|call| loaded(call, &made)));
    declare_top_level(tree, &mut links);
    links
}

/// `<script src="…">` in a component.
fn script_sources(tree: &Tree) -> Vec<Import> {
    let scripts = tree.scripts().unwrap_or_default().iter();
    let imports = scripts.filter_map(|script| {
        Some(Import {
            line: tree.line_at(script.code.start as u32),
            ..Import::new(tree.root(), script.src.as_ref()?, Vec::new(), When::Load)
        })
    });
    imports.collect()
}

fn first_word(callee: &str) -> &str {
    callee.split(['(', '.']).next().unwrap_or(callee)
}

/// `import … from "x"`, `export … from "x"`, `import "x"` and `export { a as b }`.
fn declaration(keyword: Node) -> Option<Import> {
    let mut words = Vec::new();
    for token in tokens::onward(keyword).skip(1) {
        let is_source = match words.last() {
            Some(&last) => last == "from" || words.ends_with(&["require", "("]),
            None => keyword.text() == "import",
        };
        if is_source && tokens::is_string(token) {
            let (bindings, when) = clause(&words);
            let when = if is_erased(keyword, &bindings) {
                When::Types
            } else {
                when
            };
            return Some(Import::new(
                keyword,
                &tokens::string_value(token)?,
                bindings,
                when,
            ));
        }
        if !continues_clause(&words, token) {
            break;
        }
        words.push(token.text());
    }
    renaming(keyword, &words)
}

/// Whether TypeScript drops an import, since the file uses each of its names as a type only.
fn is_erased(keyword: Node, bindings: &[Binding]) -> bool {
    let tree = keyword.tree();
    let is_type = |used: Node| {
        used.kind() == "type_identifier"
            || used
                .parent()
                .is_some_and(|it| matches!(it.kind(), "nested_type_identifier" | "type_query"))
    };
    let is_only_a_type = |name: &str| {
        let is_imported = |used: &Node| {
            used.ancestors()
                .take(5)
                .any(|it| it.kind() == "import_statement")
        };
        let mut uses =
            tokens::containing(tree, name).filter(|used| used.text() == name && !is_imported(used));
        uses.next().is_some_and(is_type) && uses.all(is_type)
    };
    tree.language().erases_types()
        && keyword.text() == "import"
        && !bindings.is_empty()
        && bindings
            .iter()
            .all(|it| it.local().is_some_and(is_only_a_type))
}

fn continues_clause(words: &[&str], token: Node) -> bool {
    let text = token.text();
    match words {
        [.., "}"] => text == "from",
        [_, "=", "require"] | [_, _, "=", "require"] => text == "(",
        [] | [_] if text == "{" => true,
        [_, _, _, _, _, ..] if !words[..4].contains(&"{") => text == "from",
        _ => matches!(text, "{" | "}" | "," | "*" | "=") || is_name(token),
    }
}

fn is_name(token: Node) -> bool {
    let is_word = token
        .text()
        .starts_with(|first: char| first.is_alphabetic() || "_$\"'".contains(first));
    is_word
        && (token.is_named()
            || matches!(
                token.text(),
                "type" | "typeof" | "as" | "from" | "default" | "require" | "defer"
            ))
}

fn renaming(keyword: Node, words: &[&str]) -> Option<Import> {
    if !words.starts_with(&["{"]) {
        return None;
    }
    let (mut bindings, _) = clause(words);
    bindings.retain(|binding| binding.local() != binding.taken());
    (!bindings.is_empty()).then(|| Import::new(keyword, "", bindings, When::Load))
}

/// Reads the words between the keyword and the specifier.
fn clause(words: &[&str]) -> (Vec<Binding>, When) {
    let words = words.strip_suffix(&["from"]).unwrap_or(words);
    let (words, when) = match words {
        ["type" | "typeof", rest @ ..] if !matches!(rest, [] | ["," | "=", ..]) => {
            (rest, When::Types)
        }
        ["defer", "*", ..] => (&words[1..], When::Deferred),
        _ => (words, When::Load),
    };
    let mut halves = words.split(|word| matches!(*word, "{" | "}"));
    let mut bindings: Vec<_> = parts(halves.next()).map(outside_braces).collect();
    let members: Vec<_> = parts(halves.next()).collect();
    let is_type = |member: &&[&str]| matches!(member, ["type", _] | ["type", _, "as", _]);
    let only_types = bindings.is_empty() && !members.is_empty() && members.iter().all(is_type);
    bindings.extend(members.iter().map(|member| {
        let name = member[usize::from(is_type(member))];
        Binding::member(name, member[member.len() - 1])
    }));
    (bindings, if only_types { When::Types } else { when })
}

fn parts<'w>(words: Option<&'w [&'w str]>) -> impl Iterator<Item = &'w [&'w str]> {
    let parts = words.unwrap_or_default().split(|word| *word == ",");
    parts.filter(|part| !part.is_empty())
}

fn outside_braces(words: &[&str]) -> Binding {
    match words {
        ["*", "as", local] | [local, "=", ..] => Binding::Whole((*local).into()),
        ["*"] => Binding::Glob,
        _ => Binding::member("default", words[0]),
    }
}

/// The callee that stands for `require` after a call of `createRequire`.
fn made_loader(name: Node) -> Option<String> {
    let call = call_around(name)?;
    let variable = call.parent().filter(|_| call.field() == "value");
    Some(tokens::squeezed(
        variable
            .and_then(|variable| variable.child("name"))
            .unwrap_or(call),
    ))
}

/// The call whose callee ends in `name`; for `f(a)(b)`, the outer one.
fn call_around(name: Node) -> Option<Node> {
    let is_callee = |node: &Node| node.field() == "function" && node.span().end == name.span().end;
    let mut around = [name].into_iter().chain(name.ancestors().take(2));
    let callee = around.find(is_callee)?;
    callee.parent()
}

fn loaded(call: Node, made: &[String]) -> Option<Import> {
    let is_loader = |callee: Node| {
        let callee = tokens::squeezed(without_await(callee));
        SCRIPT_LOADERS.contains(&&*callee) || made.contains(&callee)
    };
    let call = [call, call.parent()?]
        .into_iter()
        .find(|call| call.child("function").is_some_and(is_loader))?;
    let argument = call.child("arguments")?.named_children().next()?;
    let written = tokens::constant(
        argument
            .child_of_kind("string")
            .filter(|_| is_cast(argument))
            .unwrap_or(argument),
    )?;
    let awaited = call
        .parent()
        .filter(|parent| parent.kind() == "await_expression");
    let waits = awaited.is_some() || !call.text().starts_with("import(");
    let when = if waits && ![call].into_iter().chain(call.ancestors()).any(runs_later) {
        When::Load
    } else {
        When::Deferred
    };
    Some(Import::new(
        call,
        &written,
        bound(awaited.unwrap_or(call)).unwrap_or_default(),
        when,
    ))
}

/// The grammar reads `await f<T>(a)` as `(await f)<T>(a)`.
fn without_await(callee: Node) -> Node {
    match callee.kind() {
        "await_expression" => callee.named_children().last().unwrap_or(callee),
        _ => callee,
    }
}

fn is_cast(node: Node) -> bool {
    matches!(node.kind(), "as_expression" | "satisfies_expression")
}

/// A function that is not called where it stands, or what a field gets in each new instance.
fn runs_later(node: Node) -> bool {
    if node.is(Role::Initializer) {
        return node
            .parent()
            .is_some_and(|field| field.child_of_kind("static").is_none())
            || node.is(Role::Function);
    }
    let bracketed = node.parent().filter(|parent| parent.is(Role::Parentheses));
    node.is(Role::Function)
        && node.kind() != "class_static_block"
        && bracketed.unwrap_or(node).field() != "function"
}

/// The names in `const … = value` or `const … = value.member`.
fn bound(value: Node) -> Option<Vec<Binding>> {
    let holder = value.parent()?;
    if let Some(member) = holder.child("property") {
        let local = holder.parent()?.child("name")?;
        return Some(vec![Binding::member(member.text(), local.text())]);
    }
    let pattern = holder.child("name")?;
    if pattern.is_leaf() {
        return Some(vec![Binding::Whole(pattern.text().into())]);
    }
    let member = |part: Node| {
        let side = |field| part.child(field).unwrap_or(part).text();
        Binding::member(side("key"), side("value"))
    };
    Some(pattern.named_children().map(member).collect())
}

fn declare_top_level(tree: &Tree, links: &mut Links) {
    let holds_more = |node: Node| {
        matches!(
            node.kind(),
            "program"
                | "export_statement"
                | "lexical_declaration"
                | "variable_declaration"
                | "ambient_declaration"
        )
    };
    let mut imported: Vec<_> = links
        .imports
        .iter()
        .filter(|import| !import.written.is_empty())
        .flat_map(|import| &import.bindings)
        .filter_map(Binding::local)
        .map(String::from)
        .collect();
    imported.sort_unstable();
    for node in tree.root().walk(holds_more) {
        let name = node.child("name").map(Node::text);
        if let Some(name) = name.filter(|name| {
            imported
                .binary_search_by(|known| (**known).cmp(name))
                .is_err()
        }) {
            links.declare(FILE_SCOPE, name);
        }
        if node.kind() == "default" {
            links.imports.extend(default_export(node));
        }
    }
}

/// `export default name`, and the same with a named declaration.
fn default_export(keyword: Node) -> Option<Import> {
    let exported = keyword.later_siblings().find(|node| !node.is_comment())?;
    let name = exported.child("name").unwrap_or(exported);
    if !name.is_leaf() {
        return None;
    }
    let bindings = vec![Binding::member(name.text(), "default")];
    Some(Import::new(keyword, "", bindings, When::Load))
}

fn only_reexports(tree: &Tree) -> bool {
    let is_link = |node: Node| {
        let text = node.text();
        match node.kind() {
            "import_statement" => true,
            "member_expression" => ["module.exports", "exports.", "require("]
                .iter()
                .any(|start| text.starts_with(start)),
            "call_expression" => text.starts_with("require("),
            _ => false,
        }
    };
    let forwards = |node: Node| {
        let is_inert = !node.is_named() || node.is_comment() || is_link(node);
        is_inert || node.field() != "declaration" && lists(SCRIPT_FORWARDING, node.kind())
    };
    tree.root().walk(|node| !is_link(node)).all(forwards)
        && tokens::containing(tree, "export").next().is_some()
}
