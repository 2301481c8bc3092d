//! The declarations that could leave a file together.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use sprag_grammars::roles::Role;

use super::pieces::within;
use crate::Node;
use crate::measures::{Outline, naming};

/// A declaration, with the helpers that only it uses.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// The declaration comes first.
    pub names: Vec<String>,
    pub line: u32,
    /// Logical lines.
    pub lines: u32,
}

struct Declaration<'t> {
    node: Node<'t>,
    name: String,
    lines: u32,
}

impl<'t> Outline<'t> {
    /// The groups of at most `most` logical lines, largest first.
    pub fn groups(&self, most: u32) -> Vec<Group> {
        let declarations = self.declarations(most);
        let users = sole_users(&declarations);
        let group = |it: &Declaration| Group {
            names: vec![it.name.clone()],
            line: it.node.line(),
            lines: it.lines,
        };
        let mut groups: Vec<_> = declarations.iter().map(group).collect();
        for (helper, user) in users.iter().enumerate() {
            let leads = |&user: &usize| users[user].is_none();
            let fits = |&user: &usize| groups[user].lines + groups[helper].lines <= most;
            if let Some(user) = user.filter(leads).filter(fits) {
                groups[user].lines += std::mem::take(&mut groups[helper].lines);
                groups[user].names.push(declarations[helper].name.clone());
            }
        }
        groups.retain(|group| group.lines > 0);
        groups.sort_by_key(|group| Reverse(group.lines));
        groups
    }

    fn lines_in(&self, node: Node) -> u32 {
        let marks = within(&self.lines, node.indices(), |mark| mark.node).iter();
        marks
            .filter(|it| !self.units[it.unit].function.test_only)
            .count() as u32
    }

    /// The outermost named declarations of at most `most` lines, outside any function.
    fn declarations(&self, most: u32) -> Vec<Declaration<'t>> {
        let too_long = |node: Node| node.index() == 0 || self.lines_in(node) > most;
        let root = self.units[0].node;
        let outermost = root.walk(|node| too_long(node) && !node.is(Role::Function));
        let declaration = |node: Node<'t>| {
            let lines = self.lines_in(node);
            let name = declared_name(node).filter(|_| lines > 0)?;
            Some(Declaration { node, name, lines })
        };
        outermost
            .filter(|&node| !too_long(node))
            .filter_map(declaration)
            .collect()
    }
}

fn declared_name(statement: Node) -> Option<String> {
    let wraps = |node: Node| node == statement || node.is(Role::Prefix);
    let mut heads = statement
        .walk(wraps)
        .filter(|_| !statement.kind().contains("import"));
    heads.find_map(|head| {
        let declares = head.is(Role::Scope) || head.is(Role::Line) && head.child("name").is_some();
        declares.then(|| naming::scope_name(head))?
    })
}

/// For each declaration, the one other that names it, if there is exactly one.
fn sole_users(declarations: &[Declaration]) -> Vec<Option<usize>> {
    let names = declarations.iter().map(|it| it.name.as_str());
    let by_name: FxHashMap<_, _> = names.zip(0..).collect();
    let mut users = vec![Vec::new(); declarations.len()];
    for (user, declaration) in declarations.iter().enumerate() {
        let words = declaration.node.subtree().filter(|node| node.is_leaf());
        for &used in words.filter_map(|word| by_name.get(word.text())) {
            let known: &mut Vec<usize> = &mut users[used];
            known.extend((used != user && known.last() != Some(&user)).then_some(user));
        }
    }
    let sole = |users: Vec<usize>| (users.len() == 1).then(|| users[0]);
    users.into_iter().map(sole).collect()
}
