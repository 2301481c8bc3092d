//! The `unused` rule.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sprag_grammars::signs::Reach;
use sprag_snapshot::lazy::spread;
use sprag_snapshot::paths::folder;
use sprag_syntax::measures::SignKind;
use sprag_syntax::{Language, Word};

use super::signs::{self, Found};
use super::{AfterEdit, Definition, Method};
use crate::{Finding, Policy, Rule, Severity, Side};

pub static RULE: Definition = Definition {
    name: "unused",
    summary: "Nothing reaches a private function or type.",
    explanation: "\
Reports a private function, method or type that the change adds, or takes the last use from in its \
file, if no code that can see it names it. A name in a string or a test counts as a use.

Private means a leading `_` in Python, no `export` in a module or `private` in a class of \
JavaScript and TypeScript, no `pub` in Rust and a lower-case name in Go. What may be called unasked \
is free: decorated functions, implementations of traits and methods of derived Python classes. \
So are examples, which are there to be read.",
    default_severity: Severity::Warn,
    after_edit: AfterEdit::Wait,
    method: Method::Compare(|change| {
        let paths = signs::production(change);
        unreached(change.new, signs::added(change, &paths, KINDS))
    }),
};

const KINDS: &[SignKind] = &[SignKind::Unmentioned];

pub(crate) fn survey(side: &Side, _: &Policy, paths: &[Arc<str>]) -> Vec<Finding> {
    unreached(side, signs::all(side, paths, KINDS))
}

fn unreached(side: &Side, mut candidates: Vec<Found>) -> Vec<Finding> {
    candidates.retain(|it| !it.measures.is_generated && !it.path.contains("example"));
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for (at, found) in candidates.iter().enumerate() {
        let name = Word::of(found.sign.subject.trim_start_matches('#'));
        by_name.entry(name).or_default().push(at);
    }
    let named_in = |path: &Arc<str>| {
        let words = side.files.words(path).unwrap_or_default();
        let named = words.iter().filter_map(|word| by_name.get(&word)).flatten();
        Vec::from_iter(
            named
                .copied()
                .filter(|&at| can_see(path, &candidates[at].path)),
        )
    };
    let mut is_used = vec![false; candidates.len()];
    for at in spread(&onlookers(side, &candidates), named_in)
        .into_iter()
        .flatten()
    {
        is_used[at] = true;
    }
    let unused = candidates
        .iter()
        .zip(is_used)
        .filter(|(_, is_used)| !is_used);
    let finding = |(found, _): (&Found, _)| {
        let message = format!("Nothing uses `{}`, which is private.", found.sign.subject);
        let fix = "Call it where it was meant to be called, or delete it.";
        found.finding(Rule::Unused, message, fix)
    };
    unused.map(finding).collect()
}

/// The other files that can see one of the `candidates`.
fn onlookers(side: &Side, candidates: &[Found]) -> Vec<Arc<str>> {
    let mut homes: Vec<_> = candidates.iter().map(|it| &it.path).collect();
    homes.dedup();
    let paths = side.files.paths().iter().take_while(|_| !homes.is_empty());
    let sources = paths.filter(|path| Language::of_path(path).is_some());
    let seeing = sources.filter(|path| homes.iter().any(|home| can_see(path, home)));
    seeing.cloned().collect()
}

fn can_see(path: &str, home: &str) -> bool {
    let Some(language) = Language::of_path(home) else {
        return false;
    };
    let is_near = match language.roles().signs.private_reach {
        Reach::File => false,
        Reach::Folder => path.starts_with(folder(home)),
        Reach::Repository => true,
    };
    is_near && path != home && Language::of_path(path) == Some(language)
}
