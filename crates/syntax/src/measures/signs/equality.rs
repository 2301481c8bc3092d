//! Methods that find any two values equal.

use sprag_grammars::roles::Role;

use super::{Reader, SignKind, has_word};
use crate::Node;
use crate::measures::outline::Unit;
use crate::measures::tokens::statements;

pub(super) fn read(reader: &mut Reader) {
    for unit in reader.outline.units.iter().filter(|it| it.is_named()) {
        let name = unit.own_name();
        let outcomes = reader.table.equalities.iter().zip(["true", "false"]);
        let mut outcomes = outcomes.filter(|(names, _)| names.contains(&name));
        if outcomes.any(|(_, outcome)| always_gives(reader, unit, outcome)) {
            reader.note(SignKind::AlwaysEqual, unit.node, unit.node, name);
        }
    }
}

/// Whether each result of a comparison is `outcome`, or ends in a clause that is as good.
fn always_gives(reader: &Reader, unit: &Unit, outcome: &str) -> bool {
    let Some(body) = unit.body().filter(|_| !compares_marks(unit.node)) else {
        return false;
    };
    let returns = body.subtree().filter(|it| it.is(Role::Return));
    let mut results = returns.chain(statements(body).pop()).peekable();
    let gives = |result: Node| {
        let words = Vec::from_iter(
            reader
                .tokens
                .of_node(result)
                .iter()
                .map(|it| it.node.text()),
        );
        let mut clauses = words.rsplit(|it| matches!(*it, "return" | "or" | "||"));
        match clauses.next().unwrap_or_default() {
            [word] => word.eq_ignore_ascii_case(outcome),
            _ if outcome != "true" => false,
            ["isinstance", _, _] | [_, "instanceof", _] => has_state(reader, unit),
            clause => takes_plain_values(reader, clause),
        }
    };
    results.peek().is_some() && results.all(gives)
}

/// Whether the class around a method sets a field. All the values of one that does not are equal.
fn has_state(reader: &Reader, method: &Unit) -> bool {
    let class = method.node.ancestors().find(|it| it.is(Role::Type));
    let mut runs = class
        .iter()
        .flat_map(|it| reader.tokens.of_node(*it).windows(3));
    runs.any(|run| matches!(run[0].node.text(), "self" | "this") && run[2].node.text() == "=")
}

/// As `type(other) in (int, str)` does, whatever the values are.
fn takes_plain_values(reader: &Reader, clause: &[&str]) -> bool {
    let [tests, types] = reader.table.type_tests;
    let is_plain =
        |word: &&str| has_word(types, word) || matches!(*word, "in" | "is" | "|" | "==" | "===");
    matches!(clause, [test, _, rest @ .., last] if has_word(tests, test) && has_word(types, last) && rest.iter().all(is_plain))
}

/// All the values of a Rust type without fields are equal.
fn compares_marks(function: Node) -> bool {
    let owner = function.ancestors().find(|it| it.is(Role::Extension));
    let own = owner.filter(|it| it.child("trait").is_some_and(Node::is_leaf));
    own.and_then(|it| it.child("type")).is_some_and(|name| {
        function
            .tree()
            .text()
            .contains(&format!("struct {};", name.text()))
    })
}
