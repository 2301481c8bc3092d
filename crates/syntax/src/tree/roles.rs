//! A language's table of roles, compiled to look-ups by number.

use std::ops::BitOr;
use std::sync::OnceLock;

use sprag_grammars::Language;
use sprag_grammars::roles::{Role, Table};

use super::names::Names;

/// The roles of one node.
#[derive(Clone, Copy, Default)]
pub struct Roles {
    bits: u64,
}

/// The number of a decision's label is kept above the bits of the roles.
const LABEL_SHIFT: u32 = 59;

impl Roles {
    pub const fn of(roles: &[Role]) -> Self {
        let (mut bits, mut at) = (0, 0);
        while at < roles.len() {
            bits |= 1 << roles[at] as u32;
            at += 1;
        }
        Self { bits }
    }

    pub fn has(self, role: Role) -> bool {
        self.bits & (1 << role as u32) != 0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.bits & other.bits != 0
    }

    /// What the decision is called, if the node is one.
    pub fn decision(self, table: &Table) -> Option<&'static str> {
        let number = (self.bits >> LABEL_SHIFT).checked_sub(1)?;
        Some(table.decisions[number as usize].0)
    }
}

impl BitOr for Roles {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        let bits = self.bits | other.bits;
        Self { bits }
    }
}

#[derive(Clone, Copy)]
enum Child {
    Any,
    Named,
    Kind(u16),
    Field(u16),
}

/// What the table says of one kind of node.
#[derive(Clone, Default)]
struct Entry {
    own: Roles,
    children: Vec<(Child, Roles)>,
}

pub(super) struct RoleIndex {
    names: &'static Names,
    entries: Vec<Entry>,
}

impl RoleIndex {
    pub(super) fn of(language: Language) -> &'static Self {
        static ALL: [OnceLock<RoleIndex>; Language::ALL.len()] = [const { OnceLock::new() }; _];
        ALL[language as usize].get_or_init(|| Self::new(language.roles(), Names::of(language)))
    }

    fn new(table: &Table, names: &'static Names) -> Self {
        let entries = vec![Entry::default(); names.kind_count()];
        let mut index = Self { names, entries };
        let decisions = (1..).zip(table.decisions).map(|(number, decision)| {
            let bits = number << LABEL_SHIFT;
            (Roles { bits }, decision.1)
        });
        let roles = table.roles.iter().map(|row| (Roles::of(&[row.0]), row.1));
        for (roles, selectors) in decisions.chain(roles) {
            for selector in selectors.split(',') {
                index.add(selector.trim(), roles);
            }
        }
        index
    }

    /// A selector that this grammar has no use for is skipped: dialects share a table.
    fn add(&mut self, selector: &str, roles: Roles) {
        let (kind, child) = selector.split_once(" > ").unwrap_or((selector, ""));
        let children = self.children(child);
        for kind in self.names.select(kind) {
            let entry = &mut self.entries[kind as usize];
            if child.is_empty() {
                entry.own = entry.own | roles;
            }
            let rules = children.iter().map(|&child| (child, roles));
            entry.children.extend(rules);
        }
    }

    fn children(&self, selector: &str) -> Vec<Child> {
        match (selector, selector.strip_suffix(':')) {
            ("", _) => Vec::new(),
            ("_", _) => vec![Child::Any],
            ("*", _) => vec![Child::Named],
            (_, Some(field)) => Vec::from_iter(self.names.field_id(field).map(Child::Field)),
            _ => self.names.select(selector).map(Child::Kind).collect(),
        }
    }

    pub(super) fn get(&self, parent: u16, field: u16, kind: u16) -> Roles {
        let mut found = self.entries[kind as usize].own;
        for &(child, roles) in &self.entries[parent as usize].children {
            let picked = match child {
                Child::Any => true,
                Child::Named => self.names.kind(kind).is_named,
                Child::Kind(wanted) => wanted == kind,
                Child::Field(wanted) => wanted == field,
            };
            if picked {
                found = found | roles;
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_selector_names_something_in_a_grammar() {
        for language in Language::ALL {
            let table = language.roles();
            let dialects = Language::ALL.into_iter();
            let dialects = dialects.filter(|other| std::ptr::eq(other.roles(), table));
            let known = |part: &str| {
                dialects.clone().map(Names::of).any(|names| {
                    let field = part.strip_suffix(':').and_then(|it| names.field_id(it));
                    part == "_" || field.is_some() || names.select(part).next().is_some()
                })
            };
            let lists = table.decisions.iter().map(|row| row.1);
            let lists = lists.chain(table.roles.iter().map(|row| row.1));
            for selector in lists.flat_map(|list| list.split(',')) {
                assert!(selector.trim().split(" > ").all(known), "{selector}");
            }
        }
    }
}
