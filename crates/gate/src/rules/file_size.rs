//! The `file-size` rule.

use std::sync::Arc;

use sprag_syntax::measures::Outline;
use sprag_syntax::measures::advice::Group;

use super::{AfterEdit, Definition, Method, measured};
use crate::ratchet::{Item, Measure, Place};
use crate::{Finding, Growth, Policy, Severity, Side, Spot};

pub static RULE: Definition = Definition {
    name: "file-size",
    summary: "A file is longer than it may be.",
    explanation: "\
Length is counted in logical lines: one for each statement, declaration, member, arm or JSX \
element, and more for a long one in proportion to its names and literals. Comments, docstrings, \
imports, layout and test code count nothing.

A file that is over the limit may not grow. Put new code in a new file, or move a group of \
functions that belong together out of the old one.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::Tell,
    method: Method::Ratchet(&FileSize),
};

const GROUPS_SHOWN: usize = 4;
const HELPERS_SHOWN: usize = 3;

struct FileSize;

impl Measure for FileSize {
    fn items(&self, side: &Side, policy: &Policy, paths: &[Arc<str>]) -> Vec<Item> {
        measured::items(side, policy, paths, |path, measures, limits| {
            vec![measured::item(
                Place::file(path),
                1,
                measures.lines,
                limits.file_lines,
            )]
        })
    }

    fn advise(&self, side: &Side, _: &Policy, item: &Item, growth: Growth, finding: &mut Finding) {
        finding.message = measured::message("", "logical lines", growth);
        let tree = side.files.tree(&item.place.path);
        let most = growth.limit.min(growth.after / 2);
        let groups = tree.map(|tree| Outline::of(&tree).groups(most));
        let groups = enough(groups.unwrap_or_default(), growth);
        finding.fix = fix(&groups, growth);
        let spot = |group: &Group| Spot {
            line: group.line,
            label: format!("`{}` could move out: {} lines", group.names[0], group.lines),
        };
        finding.spots = groups.iter().map(spot).collect();
    }
}

/// The largest groups, until they make room for the excess.
fn enough(groups: Vec<Group>, growth: Growth) -> Vec<Group> {
    let mut left = growth.after;
    let needed = |group: &Group| {
        let needed = left > growth.allowed;
        left = left.saturating_sub(group.lines);
        needed
    };
    let worthwhile = groups.into_iter().filter(|group| group.lines > 1);
    worthwhile.take(GROUPS_SHOWN).take_while(needed).collect()
}

fn fix(groups: &[Group], growth: Growth) -> String {
    let excess = growth.after.saturating_sub(growth.allowed);
    let goal = format!(
        "Move more than {excess} logical lines into other files, keeping together what belongs together"
    );
    if groups.is_empty() {
        return format!("{goal}.");
    }
    let left = growth.after - groups.iter().map(|group| group.lines).sum::<u32>();
    let groups: Vec<_> = groups.iter().map(describe).collect();
    format!(
        "{goal}: {}. That leaves about {left} here.",
        groups.join("; ")
    )
}

fn describe(group: &Group) -> String {
    let (name, helpers) = (&group.names[0], &group.names[1..]);
    let shown = helpers[..helpers.len().min(HELPERS_SHOWN)].join("`, `");
    let helpers = match helpers.len() {
        0 => String::new(),
        1..=HELPERS_SHOWN => format!(" with `{shown}`, which only it uses"),
        all => format!(" with the {all} declarations that only it uses, such as `{shown}`"),
    };
    format!("`{name}`{helpers} ({} lines)", group.lines)
}
