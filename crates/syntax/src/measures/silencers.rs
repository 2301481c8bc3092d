//! Comments, attributes and types that tell a checker to look away.

use std::iter::successors;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use sprag_grammars::roles::Role;
use sprag_grammars::strictness::SILENCERS_WITH_CHECKS;

use super::outline::Mark;
use super::{Outline, naming};
use crate::Node;

const CONTEXT_WORDS: usize = 8;
const CONTEXT_NODES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Silencer {
    /// Such as `@ts-ignore`, `any` or `allow`.
    pub what: String,
    /// The one check that it silences, or empty for all.
    pub check: String,
    pub line: u32,
    /// The function around it; empty outside any.
    pub function: String,
    /// Hashes of the first word of the code that it stands on, and of the next few.
    pub context: [u32; 2],
}

pub(super) fn all(outline: &Outline) -> Vec<Silencer> {
    let (mut found, mut on_imports) = (Vec::new(), FxHashSet::default());
    for &Mark { node, unit, .. } in outline
        .notes
        .iter()
        .filter(|it| it.node.is(Role::Directive))
    {
        let silencer = |(what, check)| Silencer {
            what,
            check,
            line: node.line(),
            function: if unit > 0 {
                outline.units[unit].function.name.clone()
            } else {
                String::new()
            },
            context: context(node),
        };
        for mut silencer in directives(node).into_iter().map(silencer) {
            // A formatter that splits an import copies its attributes, so a module's count once.
            if node.is(Role::Attribute) && subject(node).is_some_and(|it| it.is(Role::Import)) {
                silencer.context[1] = 0;
                if !on_imports.insert(Silencer {
                    line: 0,
                    ..silencer.clone()
                }) {
                    continue;
                }
            }
            found.push(silencer);
        }
    }
    found
}

/// Each with the check that it names.
fn directives(node: Node) -> Vec<(String, String)> {
    let known = node.tree().language().roles().silencers;
    if node.is(Role::Attribute) {
        let words = node.subtree().filter(|word| known.contains(&word.text()));
        let reach = if node.text().starts_with("#!") {
            "#!"
        } else {
            ""
        };
        let named = |level: Node| {
            let what = format!("{reach}{}", level.text());
            lints(level)
                .into_iter()
                .map(move |lint| (what.clone(), lint))
        };
        return words.flat_map(named).collect();
    }
    if !node.is_comment() {
        let is_known = known.contains(&node.text());
        return Vec::from_iter(is_known.then(|| (node.text().to_owned(), String::new())));
    }
    // A bare word, such as `any`, silences as code but not as the start of a comment.
    let in_comments = known.iter().filter(|what| **what != "any");
    let given = |remark| {
        in_comments
            .clone()
            .find_map(|what| Some((what, after(remark, what)?)))
    };
    let named = |(what, rest): (&&str, &str)| {
        let rest = if SILENCERS_WITH_CHECKS.iter().any(|it| what.contains(it)) {
            rest
        } else {
            ""
        };
        let what = what.to_string();
        checks(rest)
            .into_iter()
            .map(move |check| (what.clone(), check))
    };
    remarks(node.text())
        .filter_map(given)
        .flat_map(named)
        .chain(switched_off(node.text()))
        .collect()
}

/// `/* eslint no-console: off */` disables that rule for the file.
fn switched_off(comment: &str) -> impl Iterator<Item = (String, String)> {
    let list = comment
        .strip_prefix("/*")
        .and_then(|it| after(it, "eslint"));
    let settings = list.filter(|it| it.starts_with(' ')).unwrap_or_default();
    settings.split(',').filter_map(|setting| {
        let is_mark = |c: char| c.is_whitespace() || "\"'[]*/".contains(c);
        let (rule, level) = setting.split_once(':')?;
        let is_off = matches!(level.trim_matches(is_mark), "off" | "0");
        is_off.then(|| {
            (
                "eslint-disable".to_owned(),
                rule.trim_matches(is_mark).to_owned(),
            )
        })
    })
}

/// The list at the start of `rest`, as in `: F401, E501`, `[misc]` or `no-console -- why`.
fn checks(rest: &str) -> Vec<String> {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_/@".contains(c);
    let mut checks = Vec::new();
    for item in rest.trim_start_matches([':', '[', '=', ' ']).split(',') {
        let item = item.trim();
        let name = item.split(|c| !is_in_name(c)).next().unwrap_or_default();
        // With no mark before it, a word that more words follow is prose.
        let later = item[name.len()..].trim_start();
        let is_check = !rest.starts_with(' ') || !later.starts_with(char::is_alphabetic);
        checks.extend((is_check && name.contains(char::is_alphabetic)).then(|| name.to_owned()));
        if name != item {
            break;
        }
    }
    checks.extend(checks.is_empty().then(String::new));
    checks
}

/// `# type: ignore # noqa` is two remarks.
fn remarks(comment: &str) -> impl Iterator<Item = &str> {
    let body =
        comment.trim_start_matches(|c: char| matches!(c, '/' | '*' | '#') || c.is_whitespace());
    let later = comment.starts_with('#').then(|| body.split('#').skip(1));
    [body].into_iter().chain(later.into_iter().flatten())
}

/// What follows `directive`, if `remark` starts with it, whatever its case and spaces.
fn after<'r>(remark: &'r str, directive: &str) -> Option<&'r str> {
    let mut wanted = directive.chars().filter(|c| *c != ' ');
    wanted.try_fold(remark, |rest, letter| {
        let rest = rest.trim_start_matches(' ');
        rest.strip_prefix(|it: char| it.eq_ignore_ascii_case(&letter))
    })
}

/// `allow(a, b)` silences two lints.
fn lints(level: Node) -> Vec<String> {
    let Some(list) = level.later_siblings().next().filter(|next| !next.is_leaf()) else {
        return Vec::new();
    };
    let tokens = list.children().filter(|token| !token.is_comment());
    let text: String = tokens.map(Node::text).collect();
    let named = text
        .trim_matches(['(', ')'])
        .split("reason=")
        .next()
        .unwrap_or_default();
    let lints = named.split(',').filter(|lint| !lint.is_empty());
    lints.map(String::from).collect()
}

fn is_code(node: &Node) -> bool {
    !node.is(Role::Inert) && !node.is(Role::Attribute)
}

/// The statement that a comment ends, where the parser took it in for want of a semicolon before it.
fn statement_ending_in(comment: Node) -> Option<Node> {
    let is_last = |node: &Node| {
        node.later_siblings()
            .take(CONTEXT_NODES)
            .all(|it| it.is_comment() || it.kind() == ";")
    };
    let ending = successors(Some(comment), |node| {
        node.parent().filter(|_| is_last(node))
    });
    ending
        .skip(1)
        .find(|node| node.parent().is_some_and(|list| list.is(Role::Block)))
}

/// The code before a comment on its line, or else the code after it.
fn subject(silencer: Node) -> Option<Node> {
    let before = silencer.previous_sibling();
    let trailed = before.filter(|before| before.end_line() == silencer.line());
    let statement = statement_ending_in(silencer);
    if trailed.is_some() {
        return statement.or(trailed);
    }
    let later = statement.unwrap_or(silencer).later_siblings();
    later.take(CONTEXT_NODES).find(is_code)
}

fn context(silencer: Node) -> [u32; 2] {
    let code = match is_code(&silencer) {
        true => silencer.ancestors().nth(1),
        false => subject(silencer),
    };
    let nodes = code.into_iter().flat_map(Node::subtree).take(CONTEXT_NODES);
    let words = nodes.filter(|node| {
        node.is_leaf() && node.is_named() && !node.is(Role::Filler) && is_code(node)
    });
    let mut words = words.take(CONTEXT_WORDS).map(Node::text);
    let first = naming::hash(words.next().unwrap_or_default());
    [first, naming::hash(&words.collect::<String>())]
}
