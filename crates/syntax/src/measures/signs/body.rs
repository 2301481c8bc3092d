//! Functions that do no work.

use serde::{Deserialize, Serialize};
use sprag_grammars::roles::Role;
use sprag_grammars::signs::{RETIRED, Table, UNFINISHED, UNWRITTEN};

use super::{Reader, SignKind, comments, has_word};
use crate::measures::Outline;
use crate::measures::outline::Unit;
use crate::measures::tokens::{Token, Tokens, inside, statements};
use crate::{Node, words};

/// A longer body is taken to do something.
const MOST_IDLE_TOKENS: usize = 48;

const WORDS_OF_A_REASON: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Body {
    #[default]
    Working,
    /// It does nothing or gives a constant, and says why or is a setting. Or it is marked as abstract, or fails
    /// with word of what took its place.
    Explained,
    /// It does nothing or gives a constant, without a word.
    Idle,
    /// It fails as not implemented, which may be how an interface is declared.
    Unimplemented,
    /// It says that it is still to be written.
    Placeholder,
}

pub(in crate::measures) fn classify(outline: &mut Outline, tokens: &Tokens) {
    for unit in outline.units.iter_mut().filter(|it| it.is_named()) {
        let short = |body: &Node| tokens.positions(*body).len() <= MOST_IDLE_TOKENS;
        if let Some(body) = unit.body().filter(short) {
            unit.function.body = match kind_of(unit.node, body, tokens) {
                Body::Idle if gives_a_setting(unit, body) => Body::Explained,
                kind => kind,
            };
        }
        unit.function.awaits_override = awaits_override(unit);
    }
}

/// A function that takes nothing and gives a text, such as an address, is a named constant.
fn gives_a_setting(unit: &Unit, body: Node) -> bool {
    let inputs = unit.node.child("parameters");
    let is_a_text = |it: Node| it.is(Role::Word) && it.text().contains(char::is_alphanumeric);
    !is_a_member(unit)
        && inputs.is_some_and(|it| it.named_children().next().is_none())
        && statements(body)
            .iter()
            .any(|it| it.subtree().any(is_a_text))
}

fn awaits_override(unit: &Unit) -> bool {
    let table = &unit.node.tree().language().roles().signs;
    let last = || unit.body()?.named_children().last();
    table.has_informal_interfaces
        && is_a_member(unit)
        && last().is_some_and(|it| refuses(it, table))
}

fn kind_of(function: Node, body: Node, tokens: &Tokens) -> Body {
    let table = &function.tree().language().roles().signs;
    let mut acts = statements(body);
    acts.retain(|it| !is_idle(*it, tokens, table));
    let refusal = acts.pop_if(|last| refuses(*last, table));
    let remarks = inside(&tokens.comments, function);
    if !acts.iter().all(|it| prints(*it, table)) {
        return of_acting(function, &acts, remarks, tokens);
    }
    let mut words = remarks.iter().chain(&refusal);
    match refusal {
        _ if is_abstract(function) => Body::Explained,
        _ if words.any(|it| admits_a_gap(*it)) => Body::Placeholder,
        Some(refusal) => of_refusal(refusal),
        None => without_admission(&acts, remarks),
    }
}

/// To hand an input back as it came is no work, where a comment admits it.
fn of_acting(function: Node, acts: &[Node], remarks: &[Node], tokens: &Tokens) -> Body {
    let [result] = acts else {
        return Body::Working;
    };
    let table = &function.tree().language().roles().signs;
    let inputs = function
        .child("parameters")
        .map_or(&[][..], |it| tokens.of_node(it));
    let mut own = tokens
        .of_node(*result)
        .iter()
        .filter(|it| !is_inert(it, table));
    let is_input = |name: &Token| inputs.iter().any(|it| it.hash == name.hash);
    let is_plain =
        |it: &Token| it.node.kind().ends_with("identifier") || it.node.text() == "return";
    let is_echo = own.next().is_some_and(is_input)
        && own.next().is_none()
        && tokens.of_node(*result).iter().all(is_plain);
    match is_echo && remarks.iter().any(|it| admits_a_gap(*it)) {
        true => Body::Placeholder,
        false => Body::Working,
    }
}

fn of_refusal(refusal: Node) -> Body {
    match says(refusal, RETIRED) {
        true => Body::Explained,
        false => Body::Unimplemented,
    }
}

fn admits_a_gap(remark: Node) -> bool {
    says(remark, UNFINISHED) || comments::is_elision(remark.text())
}

fn without_admission(printing: &[Node], remarks: &[Node]) -> Body {
    match (printing, remarks.iter().any(|it| it.is_comment())) {
        ([], true) => Body::Explained,
        ([], false) => Body::Idle,
        _ => Body::Working,
    }
}

/// Whether it holds only keywords, literals and the names of empty values.
pub(super) fn is_idle(statement: Node, tokens: &Tokens, table: &Table) -> bool {
    let discards = |start| statement.text().starts_with(start);
    match tokens.of_node(statement) {
        [_, _, _] if discards("_ = ") => true,
        [_, _, _, _] if discards("let _ = ") => true,
        all => all.iter().all(|it| is_inert(it, table)),
    }
}

fn is_inert(token: &Token, table: &Table) -> bool {
    let (kind, text) = (token.node.kind(), token.node.text());
    let acts = kind.ends_with("identifier")
        || matches!(
            text,
            "self" | "this" | "super" | "raise" | "throw" | "yield" | "<"
        );
    !acts || has_word(table.idle_names, text)
}

pub(super) fn prints(statement: Node, table: &Table) -> bool {
    table
        .prints
        .iter()
        .any(|start| statement.text().starts_with(start))
}

fn refuses(statement: Node, table: &Table) -> bool {
    table
        .refusals
        .iter()
        .any(|it| statement.text().contains(it))
        && !statement.subtree().any(|it| it.is(Role::Nest))
        && says(statement, UNWRITTEN)
}

/// Whether one of the `phrases` starts a word of `node`, and no longer word but an error's name.
fn says(node: Node, phrases: &[&str]) -> bool {
    let text = node.text().to_lowercase();
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let stands_alone = |(at, phrase): (usize, &str)| {
        let after = &text[at + phrase.len()..];
        !text[..at].ends_with(is_letter)
            && (!after.starts_with(is_letter) || after.starts_with("error"))
    };
    let mut found = phrases.iter().flat_map(|it| text.match_indices(it));
    found.any(stands_alone)
}

fn is_abstract(function: Node) -> bool {
    let marks = function.parent().into_iter().flat_map(Node::children);
    let mut marks = marks.take_while(|it| it.kind() == "decorator");
    marks.any(|it| it.text().contains("abstract") || it.text().ends_with("overload"))
}

pub(super) fn read(reader: &mut Reader) {
    for unit in reader.outline.units.iter().filter(|it| it.is_named()) {
        if is_placeholder(unit, reader.table) {
            reader.note(SignKind::Placeholder, unit.node, unit.node, "");
        }
    }
    for pair in reader.tokens.all.windows(2) {
        if pair[1].node.kind() == "!" && pair[0].node.text() == "todo" {
            let unit = &reader.outline.units[reader.outline.unit_around(pair[0].node)];
            if unit.function.body == Body::Working {
                reader.note(SignKind::Placeholder, pair[0].node, pair[0].node, "todo!");
            }
        }
    }
}

fn is_placeholder(unit: &Unit, table: &Table) -> bool {
    match unit.function.body {
        Body::Placeholder => true,
        Body::Unimplemented => !may_be_interface(unit, table) && !gives_a_reason(unit),
        Body::Working | Body::Explained | Body::Idle => false,
    }
}

fn may_be_interface(unit: &Unit, table: &Table) -> bool {
    match table.has_informal_interfaces {
        true => is_a_member(unit),
        false => !unit.has_own_signature(),
    }
}

fn is_a_member(unit: &Unit) -> bool {
    unit.function.name != unit.own_name()
}

/// As in `unimplemented!("never called, since prepare() gives None")`.
fn gives_a_reason(unit: &Unit) -> bool {
    let strings = unit
        .node
        .subtree()
        .filter(|it| it.is(Role::Word) || it.is_comment());
    let text = strings.flat_map(|it| words::split(it.text()));
    text.count() >= WORDS_OF_A_REASON
        && !unit.body().is_some_and(|it| says(it, &["not implemented"]))
}
