//! One move, and the steps that every language takes in it.

use std::collections::BTreeSet;

use sprag_graph::Side;
use sprag_syntax::{Family, Node};

use super::outline::{Group, Item, Outline, is_import};
use super::users::Users;
use crate::edit::Splices;
use crate::nodes::{NodeExt, line_start};
use crate::refusal::{Result, refuse_if};

pub struct Transfer<'a, 't> {
    pub side: &'a Side<'a>,
    pub from: &'a str,
    pub to: &'a str,
    pub source: &'a Outline<'t>,
    /// `None` for a new file.
    pub target: Option<&'a Outline<'t>>,
    pub group: &'a Group,
    /// The names that the moved code takes from the top level, or from nowhere.
    pub used: BTreeSet<&'t str>,
    pub users: &'a Users<'a>,
}

pub struct Texts {
    pub source: String,
    pub target: String,
}

impl<'a, 't> Transfer<'a, 't> {
    pub fn moved(&self) -> impl Iterator<Item = &'a Item<'t>> + Clone {
        let items = &self.source.items;
        self.group.iter().map(|&at| &items[at])
    }

    pub fn staying(&self) -> impl Iterator<Item = &'a Item<'t>> + Clone {
        self.source.side(self.group, false)
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.moved().flat_map(|it| it.node.subtree())
    }

    pub fn text(&self) -> &'t str {
        self.source.tree.text()
    }

    pub fn check_layout(&self) -> Result<()> {
        let text = self.text();
        let shares_line = |it: &&Item| {
            let (bytes, end) = (it.node.bytes(), it.node.end_of_line());
            let rest = text[bytes.end.min(end)..end].trim();
            !text[line_start(text, bytes.start)..bytes.start]
                .trim()
                .is_empty()
                || !(rest.is_empty() || rest.starts_with(['#', '/']))
        };
        refuse_if!(
            it = self.moved().find(shares_line),
            "the declaration on line {} shares a line with other code",
            it.node.line()
        );
        let Some(target) = self.target else {
            return Ok(());
        };
        let names = self.source.declared_by(self.group);
        // A Go file sees the names of its package, and a Rust module those of its parent.
        let sees_source = matches!(self.source.family(), Family::Go | Family::Rust);
        let has = |name: &&&str| {
            let mut items = target.items.iter();
            items.any(|it| it.names.contains(name) || !sees_source && it.uses.contains(*name))
        };
        refuse_if!(
            name = names.iter().find(has),
            "{} has another use for the name `{name}`",
            self.to
        );
        let mut own = target
            .items
            .iter()
            .filter(|it| !is_import(it.node))
            .flat_map(|it| &it.names);
        let is_imported_from_there = |name: &str| {
            self.side
                .graph
                .definition(self.from, name)
                .is_some_and(|it| *it.file == *self.to)
        };
        refuse_if!(
            name = own.find(|it| self.used.contains(*it) && !is_imported_from_there(it)),
            "`{name}` means something else in {}",
            self.to
        );
        Ok(())
    }

    /// Takes the moved items out of the source.
    pub fn removal(&self) -> Splices {
        let mut changes = Splices::default();
        self.moved()
            .for_each(|it| changes.replace(it.bytes_with_gap(), ""));
        changes
    }

    /// The moved items with `changes` made, and `gap` between those that did not touch.
    pub fn declarations(&self, changes: &Splices, gap: &str) -> String {
        let (mut code, mut end) = (String::new(), None);
        for item in self.moved() {
            let is_apart = end.is_some_and(|it| it != item.bytes().start);
            code += if is_apart { gap } else { "" };
            code += &ended(&changes.apply(self.text(), item.bytes()));
            end = Some(item.bytes().end);
        }
        code
    }

    /// The target with more imports after those that open it, and `code` at its end.
    /// A new one starts with `heading`.
    pub fn extended(&self, heading: &str, imports: &str, code: &str, gap: &str) -> String {
        let Some(target) = self.target.filter(|it| !it.tree.text().trim().is_empty()) else {
            let opening =
                Vec::from_iter([heading, imports].into_iter().filter(|it| !it.is_empty()))
                    .join("\n");
            return [&*opening, if opening.is_empty() { "" } else { gap }, code].concat();
        };
        let (text, at) = (target.tree.text(), end_of_imports(target, usize::MAX));
        ended(&[&*ended(&text[..at]), imports, &text[at..]].concat()) + gap + code
    }
}

/// With exactly one line end at its end, unless it is empty.
pub fn ended(text: &str) -> String {
    let text = text.trim_end_matches('\n');
    [text, if text.is_empty() { "" } else { "\n" }].concat()
}

/// A docstring, a directive or a package clause, which has to stay at the top.
pub fn is_heading(statement: Node) -> bool {
    let is_text = statement.kind() == "expression_statement"
        && statement.first().is_some_and(|it| it.kind() == "string");
    is_text || statement.kind() == "package_clause"
}

/// Where an import can go: after the last one before the item `limit`, or else below the heading.
pub fn end_of_imports(outline: &Outline, limit: usize) -> usize {
    let earlier = || outline.items.iter().take(limit);
    let heading = earlier().take_while(|it| is_heading(it.node)).last();
    let last = earlier()
        .rfind(|it| is_import(it.node) && it.node.kind() != "if_statement")
        .or(heading);
    let top = || {
        outline
            .items
            .first()
            .map_or(outline.tree.text().len(), |it| it.bytes().start)
    };
    last.map_or_else(top, |it| it.node.end_of_line())
}

/// Takes `gone` out of a list with commas, of which something stays.
pub fn remove_from_list(all: &[Node], gone: impl Fn(Node) -> bool, changes: &mut Splices) {
    let last_kept = all.iter().rposition(|&it| !gone(it)).unwrap_or_default();
    for (at, &node) in all.iter().enumerate().filter(|it| gone(*it.1)) {
        match at < last_kept {
            true => changes.replace(node.bytes().start..all[at + 1].bytes().start, ""),
            false => changes.replace(all[at.max(1) - 1].bytes().end..node.bytes().end, ""),
        }
    }
}

pub fn whole_lines(node: Node) -> std::ops::Range<usize> {
    line_start(node.tree().text(), node.bytes().start)..node.end_of_line()
}
