//! What follows from how often a file names its own functions and types: private code that it
//! never names, and functions that are only the next piece of their one caller.

use rustc_hash::FxHashMap;
use sprag_grammars::Language;
use sprag_grammars::roles::Role;
use sprag_grammars::signs::{PIECE_NOUNS, PIECE_ORDINALS, PIECE_SEQUELS};

use super::{Reader, SignKind, has_word};
use crate::measures::outline::Unit;
use crate::measures::tokens::{Token, Tokens, hash, statements};
use crate::{Node, words};

struct Definition<'t> {
    node: Node<'t>,
    name: Node<'t>,
    /// `None` for a type.
    unit: Option<usize>,
    /// The first two places outside itself that name it.
    mentions: Vec<Node<'t>>,
}

pub(super) fn read(reader: &mut Reader) {
    let mut definitions = definitions(reader);
    find_mentions(&mut definitions, reader.tokens);
    for definition in &definitions {
        match (&definition.mentions[..], definition.unit) {
            ([], _) if is_private(definition) => {
                let (node, name) = (definition.node, definition.name.text());
                reader.note(SignKind::Unmentioned, node, node, name);
            }
            (&[call], Some(unit)) => note_piece(reader, &reader.outline.units[unit], call),
            _ => {}
        }
    }
}

fn definitions<'t>(reader: &Reader<'_, 't>) -> Vec<Definition<'t>> {
    let units = reader.outline.units.iter().enumerate();
    let functions = units.filter(|(_, it)| it.is_named() && !it.function.test_only);
    let functions = functions.map(|(at, it)| (it.node, it.name_node(), Some(at)));
    let types = reader.outline.notes.iter().map(|mark| mark.node);
    let types = types.filter(|it| it.is(Role::Type));
    let all = functions.chain(types.map(|it| (it, it.child("name"), None)));
    let define = |(node, name, unit): (_, Option<_>, _)| {
        Some(Definition {
            node,
            name: name?,
            unit,
            mentions: Vec::new(),
        })
    };
    all.filter_map(define).collect()
}

/// Definitions that share a name, such as a method and its override, name each other.
fn find_mentions<'t>(definitions: &mut [Definition<'t>], tokens: &Tokens<'t>) {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for (at, definition) in definitions.iter().enumerate() {
        let name = hash(definition.name.text());
        by_name.entry(name).or_default().push(at);
    }
    let mut mention = |name: u64, node: Node<'t>| {
        let Some(waiting) = by_name.get_mut(&name) else {
            return;
        };
        waiting.retain(|&at| {
            let it = &mut definitions[at];
            let is_outside = node != it.name && !it.node.indices().contains(&node.index());
            it.mentions.extend(is_outside.then_some(node));
            it.mentions.len() < 2
        });
    };
    for token in &tokens.all {
        match !token.is_variable && token.node.is(Role::Filler) {
            true => words::split(token.node.text()).for_each(|it| mention(hash(it), token.node)),
            false => mention(token.hash, token.node),
        }
    }
}

/// Whether code outside the repository cannot use it, and nothing calls it unasked.
fn is_private(Definition { node, name, .. }: &Definition) -> bool {
    match node.tree().language() {
        Language::Go => is_private_in_go(name.text()),
        Language::JavaScript
        | Language::Tsx
        | Language::TypeScript
        | Language::Svelte
        | Language::Vue => is_private_in_ecmascript(*node, *name),
        Language::Python => is_private_in_python(*node, name.text()),
        Language::Rust => is_private_in_rust(*node, name.text()),
    }
}

fn is_private_in_go(name: &str) -> bool {
    name.starts_with(char::is_lowercase) && !matches!(name, "main" | "init")
}

fn is_private_method(method: Node, name: &str) -> bool {
    let modifier = method.child_of_kind("accessibility_modifier");
    let is_hidden = modifier.is_some_and(|it| it.text() == "private");
    let before = method.previous_sibling();
    (is_hidden || name.starts_with('#'))
        && name != "constructor"
        && before.is_none_or(|it| it.kind() != "decorator")
}

fn is_private_in_ecmascript(node: Node, name: Node) -> bool {
    let declaration = name.parent().unwrap_or(node);
    if declaration.kind() == "method_definition" {
        return is_private_method(node, name.text());
    }
    // The top level of a script is global, and that of a module is not.
    let mut top = node.tree().root().children();
    let is_module = top.any(|it| matches!(it.kind(), "import_statement" | "export_statement"))
        || node.tree().text().contains("module.exports");
    let holder = declaration
        .ancestors()
        .find(|it| it.kind() != "lexical_declaration");
    // The markup of a component is not read, and may be all that names a function.
    is_module
        && node.tree().scripts().is_none()
        && !name.text().starts_with('_')
        && holder.is_some_and(|it| it.kind() == "program")
}

/// A method of a derived class may be a hook that its base calls.
fn is_private_in_python(node: Node, name: &str) -> bool {
    let mut around = node.ancestors().take(2);
    name.starts_with('_')
        && !name.ends_with('_')
        && !around.any(|it| it.kind() == "decorated_definition" && !is_only_static(it))
        && !overrides_perhaps(node)
}

fn is_only_static(decorated: Node) -> bool {
    let mut marks = decorated.children().filter(|it| it.kind() == "decorator");
    marks.all(|it| matches!(it.text(), "@staticmethod" | "@classmethod" | "@dataclass"))
}

fn overrides_perhaps(node: Node) -> bool {
    let owner = node.ancestors().find(|it| it.is(Role::Type));
    let is_derived = |class: Node| class.child("superclasses").is_some();
    owner.is_some_and(is_derived) || node.is(Role::Type) && is_derived(node)
}

fn is_private_in_rust(node: Node, name: &str) -> bool {
    let owner = node.ancestors().nth(1);
    let is_in_trait = |it: Node| it.kind() == "trait_item" || it.child("trait").is_some();
    let earlier = std::iter::successors(node.previous_sibling(), |it| it.previous_sibling());
    let mut marks = earlier.take_while(|it| it.is_comment() || it.is(Role::Attribute));
    let is_idle = |it: Node| {
        let mut idle = ["/", "#[inline", "#[allow", "#[derive", "#[must_use"].iter();
        idle.any(|start| it.text().starts_with(start))
    };
    node.child_of_kind("visibility_modifier").is_none()
        && name != "main"
        && !name.starts_with('_')
        && !owner.is_some_and(is_in_trait)
        && marks.all(is_idle)
}

fn note_piece(reader: &mut Reader, piece: &Unit, call: Node) {
    let caller = &reader.outline.units[reader.outline.unit_around(call)];
    if !caller.is_named() {
        return;
    }
    let kind = if is_numbered(piece.own_name(), caller.own_name()) {
        SignKind::NumberedPiece
    } else if hands_over(caller, call, reader.tokens) {
        SignKind::Continuation
    } else {
        return;
    };
    reader.note(kind, piece.node, piece.node, &caller.function.name);
}

/// Whether `piece` says no more than which part of its caller it is.
fn is_numbered(piece: &str, caller: &str) -> bool {
    let (own, callers) = (name_parts(piece), name_parts(caller));
    let (stem, ending) = own.split_at(own.len() - counting_parts(&own));
    let callers_stem = &callers[..callers.len() - counting_parts(&callers)];
    match ending {
        [] => false,
        [_] => stem == callers_stem,
        _ => true,
    }
}

/// How many of the last `parts` of a name only count.
fn counting_parts(parts: &[String]) -> usize {
    match parts {
        [.., one, other] if names_a_piece(one, other) => 2,
        [_, .., last] if is_digit(last) || has_word(PIECE_SEQUELS, last) => 1,
        _ => 0,
    }
}

fn is_digit(part: &str) -> bool {
    part.len() == 1 && part.starts_with(char::is_numeric)
}

/// As "part 2" and "second half" do.
fn names_a_piece(one: &str, other: &str) -> bool {
    let counts = |part: &str| is_digit(part) || has_word(PIECE_ORDINALS, part);
    has_word(PIECE_NOUNS, one) && counts(other) || counts(one) && has_word("half part", other)
}

/// `gradePart2` and `_grade_part_2` are both "grade", "part" and "2".
fn name_parts(name: &str) -> Vec<String> {
    let letters: Vec<_> = name.chars().collect();
    let is_one_part = |a: &char, b: &char| {
        a.is_alphabetic() && b.is_lowercase()
            || a.is_uppercase() && b.is_uppercase()
            || a.is_numeric() && b.is_numeric()
    };
    let parts = letters.chunk_by(is_one_part);
    let parts = parts.filter(|part| part[0].is_alphanumeric());
    parts
        .map(|it| String::from_iter(it).to_lowercase())
        .collect()
}

/// Whether `caller` makes decisions, and then ends in `call` with its own parameters as they are.
fn hands_over(caller: &Unit, call: Node, tokens: &Tokens) -> bool {
    let last = caller.body().and_then(|body| statements(body).pop());
    let (Some(last), Some(parameters)) = (last, caller.node.child("parameters")) else {
        return false;
    };
    let receivers = call.tree().language().roles().receivers;
    let is_name = |it: &&Token| it.is_variable && !receivers.contains(&it.node.text());
    let own = tokens.of_node(parameters).iter().filter(is_name);
    let own: Vec<_> = own.filter(|it| it.node.is(Role::Binder)).collect();
    let ending = tokens.of_node(last).iter().skip_while(|it| it.node != call);
    let given: Vec<_> = ending.skip(1).collect();
    caller.function.complexity > 1
        && last.named_children().all(|it| !it.is(Role::Nest))
        && !own.is_empty()
        && own
            .iter()
            .map(|it| it.hash)
            .eq(given.iter().map(|it| it.hash))
}
