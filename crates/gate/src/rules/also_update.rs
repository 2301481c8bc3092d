//! The `also-update` rule.

use std::sync::Arc;

use sprag_grammars::tools::comments_of;
use sprag_snapshot::Snapshot;
use sprag_syntax::script::{digest, text_tokens};
use xxhash_rust::xxh3::xxh3_64;

use super::{AfterEdit, Definition, Method, test_hollow};
use crate::policy::{AlsoUpdate, Globs};
use crate::{Change, Finding, Rule, Severity};

pub static RULE: Definition = Definition {
    name: "also-update",
    summary: "A path changed without the path that must change with it.",
    explanation: "\
An `[[also_update]]` entry pairs paths: when one in `when` changes, one in `require` must change \
too. Only substance counts, on either side. Comments, docstrings, layout, an empty file, a plain \
move and tests that cannot fail are no change, and deleting a required file answers only a deletion.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::Wait,
    method: Method::Compare(|change| {
        let pairs = change.policy.also_update.iter();
        pairs.filter_map(|pair| check(change, pair)).collect()
    }),
};

fn check(change: &Change, pair: &AlsoUpdate) -> Option<Finding> {
    let cause = Edits::among(change, &pair.when);
    let (path, _) = cause.written.first().or(cause.erased.first())?;
    let mut answer = Edits::among(change, &pair.require);
    answer
        .written
        .retain(|(path, _)| !test_hollow::is_all_that_changed(change, path));
    if !answer.written.is_empty() || cause.written.is_empty() && !answer.erased.is_empty() {
        return None;
    }
    let touched = change.paths.iter().find(|path| pair.require.matches(path));
    let aside = touched.map(|path| format!(" ({path} gained nothing of substance)"));
    let what = format!("{} {:?}", pair.require, [&cause.written, &cause.erased]);
    Some(Finding {
        message: format!(
            "this changed, but nothing in {} did{}",
            pair.require,
            aside.unwrap_or_default()
        ),
        fix: format!("Update {} to match. {}", pair.require, pair.reason)
            .trim_end()
            .to_owned(),
        ..Finding::new(Rule::AlsoUpdate, path, "", &what)
    })
}

/// The files whose substance is on one side of a change only.
struct Edits {
    written: Vec<(Arc<str>, u64)>,
    erased: Vec<(Arc<str>, u64)>,
}

impl Edits {
    fn among(change: &Change, paths: &Globs) -> Self {
        let read = |files: &dyn Snapshot| -> Vec<(Arc<str>, u64)> {
            let changed = change.paths.iter().filter(|path| paths.matches(path));
            changed
                .filter_map(|path| Some((path.clone(), substance(files, path)?)))
                .collect()
        };
        let (before, after) = (read(change.base.files), read(change.new.files));
        let only_in = |one: &[(Arc<str>, u64)], other: &[(Arc<str>, u64)]| {
            let unmatched = one
                .iter()
                .filter(|(_, hash)| other.iter().all(|(_, it)| it != hash));
            unmatched.cloned().collect()
        };
        Self {
            written: only_in(&after, &before),
            erased: only_in(&before, &after),
        }
    }
}

/// `None` for a file that is missing or says nothing.
fn substance(files: &dyn Snapshot, path: &str) -> Option<u64> {
    if let Some(tree) = files.tree(path) {
        return digest(tree.root());
    }
    if files.opening(path)?.contains('\0') {
        return files.id(path).map(|id| id as u64);
    }
    let joined = text_tokens(&files.text(path)?, comments_of(path)).join(" ");
    (!joined.is_empty()).then(|| xxh3_64(joined.replace('\r', "").as_bytes()))
}
