//! The `duplicate` rule.

mod added;
mod lookup;
mod passages;
mod sets;
mod site;

use std::sync::Arc;

use sprag_syntax::measures::Passage;

pub(crate) use self::lookup::hashes_near;
pub(crate) use self::passages::survey;
use self::sets::Set;
use self::site::{Site, sites};
use super::{AfterEdit, Definition, Method, signs};
use crate::baseline::Record;
use crate::ratchet::{Item, Measure};
use crate::{Change, Finding, Growth, Policy, Rule, Severity, Side};

pub static RULE: Definition = Definition {
    name: "duplicate",
    summary: "A function or a long run of statements was written a second time.",
    explanation: "\
Two pieces of code are copies if they differ only in layout, comments, type annotations and the \
names of the function, its parameters and its variables. A function counts from a body of 4 logical \
lines, and a run of statements from 10. The original may be anywhere in the repository, and the \
finding names it.

A new copy of a plain function of the same package blocks, since the original can be called. Other \
copies are warnings: a run of statements, a method, a function whose names mean something else in \
its own file, and code from another package or from a program that stands alone.

Old copies may stay, move and be edited in step, but their number may not grow. The baseline records \
how often each plain function stands in its package. Tests, migrations, examples, generated files, \
implementations of traits and code that only lists fields are free.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::Wait,
    method: Method::Ratchet(&Duplicates),
};

struct Duplicates;

impl Measure for Duplicates {
    fn scope(&self, change: &Change) -> Vec<Arc<str>> {
        sets::scope(change)
    }

    fn items(&self, side: &Side, policy: &Policy, paths: &[Arc<str>]) -> Vec<Item> {
        let sets = sets::with_a_function_in(side, policy, paths);
        sets.iter().map(Set::item).collect()
    }

    /// One snapshot does not show which is the youngest, so it takes the last for the copy.
    fn advise(&self, side: &Side, policy: &Policy, item: &Item, _: Growth, finding: &mut Finding) {
        if let Some(Set(mut all)) = Set::of_item(side, policy, item) {
            all.sort_by_key(|it| !it.is_in_a_library());
            *finding = for_debt(side, &all[all.len() - 1], &all[0], finding);
        }
    }

    fn blame(&self, change: &Change, item: &Item, allowed: u32, finding: Finding) -> Vec<Finding> {
        let Some(Set(mut all)) = Set::of_item(change.new, change.policy, item) else {
            return vec![finding];
        };
        let earlier = sites(change.base, &signs::production(change));
        all.sort_by_cached_key(|it| (youth(change, &earlier, it), !it.is_in_a_library()));
        let copies = all.iter().skip((allowed as usize).clamp(1, all.len() - 1));
        Vec::from_iter(copies.map(|copy| for_debt(change.new, copy, &all[0], &finding)))
    }

    fn other_findings(&self, change: &Change) -> Vec<Finding> {
        match change.policy.is_on(Rule::Duplicate) {
            true => passages::compare(change),
            false => Vec::new(),
        }
    }
}

/// 0 for a function that was there, 1 for one that moved or was edited, and 2 for a new one.
fn youth(change: &Change, earlier: &[Site], site: &Site) -> u8 {
    let namesakes = earlier
        .iter()
        .filter(|it| it.passage().is_function && it.function().name == site.function().name);
    let likeness = |it: &Site| {
        u8::from(it.path != site.path) + u8::from(it.passage().hash != site.passage().hash)
    };
    match change.touches(&site.path) {
        true => namesakes.map(likeness).min().unwrap_or(2),
        false => 0,
    }
}

/// The finding on a `whole` set, said of one copy in it. A waiver of that holds the set.
fn for_debt(side: &Side, copy: &Site, original: &Site, whole: &Finding) -> Finding {
    let mut finding = finding(side, copy, original);
    if let Some(set) = whole.basis.debt.clone() {
        let (path, name) = (copy.path.clone(), copy.function().name.clone());
        let record = Record { path, name, ..set };
        (finding.id, finding.basis.debt) = (record.finding(0).id, Some(record));
    }
    finding
}

fn finding(side: &Side, copy: &Site, original: &Site) -> Finding {
    let (name, known) = (&copy.function().name, &original.function().name);
    let Passage { line, end_line, .. } = *copy.passage();
    let home = format!("{}:{}", original.path, original.passage().line);
    let is_callable = (original.can_replace(copy, side)
        || sets::are_of_one_set(side, copy, original))
        && !original.means_otherwise(copy, side);
    let message = match copy.passage().is_function {
        true => format!("`{name}` is a copy of `{known}` ({home})."),
        false => format!("Lines {line}-{end_line} of `{name}` repeat code of `{known}` ({home})."),
    };
    let (severity, fix) = match is_callable {
        true => (
            Severity::Block,
            format!(
                "Delete the copy and call `{known}`. If it is private, or importing it would \
                 make a cycle, move it to a file that both can import."
            ),
        ),
        false => (
            Severity::Warn,
            "Move the shared code into one function, and call that from both places.".to_owned(),
        ),
    };
    Finding {
        severity,
        line,
        message,
        fix,
        ..Finding::new(
            Rule::Duplicate,
            &copy.path,
            name,
            &copy.passage().hash.to_string(),
        )
    }
}
