//! Expected values that a framework keeps in files of their own.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sprag_grammars::testing::SNAPSHOT_ENDINGS;
use sprag_syntax::Language;
use xxhash_rust::xxh3::xxh3_64;

use super::loss::{Cause, Loss};
use crate::Change;
use crate::impact::ChangeImpact;
use crate::impact::words::WordChange;
use crate::model::source::{file_name, folder, stem};
use sprag_graph::Side;

struct Snapshot {
    path: Arc<str>,
    name: String,
    value: String,
}

/// The stored values of the base that no snapshot file holds any more.
pub fn losses(change: &Change, impact: &ChangeImpact) -> Vec<Loss> {
    let is_guarded = |path: &&Arc<str>| is_store(path) && !(change.is_excluded)(path);
    let [base, new] = [change.base, change.new].map(|side| {
        change
            .paths
            .iter()
            .filter(is_guarded)
            .flat_map(|path| read(side, path))
            .collect::<Vec<_>>()
    });
    let by_name: FxHashMap<_, _> = new
        .iter()
        .map(|it| ((&it.path, &it.name), &it.value))
        .collect();
    let mut spare = FxHashMap::<&str, u32>::default();
    new.iter()
        .for_each(|it| *spare.entry(&it.value).or_default() += 1);
    let mut take = |value: &str| {
        let Some(count @ 1..) = spare.get_mut(value) else {
            return false;
        };
        *count -= 1;
        true
    };
    let (kept, moved): (Vec<_>, Vec<_>) = base
        .iter()
        .partition(|old| by_name.contains_key(&(&old.path, &old.name)));
    let mut lost: Vec<_> = kept
        .into_iter()
        .filter(|old| *by_name[&(&old.path, &old.name)] != old.value || !take(&old.value))
        .collect();
    lost.extend(moved.into_iter().filter(|old| !take(&old.value)));
    lost.into_iter()
        .filter_map(|old| {
            loss(
                change,
                impact,
                old,
                by_name.get(&(&old.path, &old.name)).copied(),
            )
        })
        .collect()
}

pub fn is_store(path: &str) -> bool {
    SNAPSHOT_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

fn loss(
    change: &Change,
    impact: &ChangeImpact,
    old: &Snapshot,
    now: Option<&String>,
) -> Option<Loss> {
    let owners = owners(change.base, &old.path);
    // The comparison of the tests themselves tells whether one was right to go.
    let is_settled = || {
        owners.iter().any(|owner| change.touches(owner))
            || !owners
                .iter()
                .any(|owner| asks_for(change.new, owner, &old.name))
    };
    if now.is_none() && is_settled() {
        return None;
    }
    let loss = |cause| Loss::of_file(cause, &old.path, &old.name);
    Some(match now {
        Some(now) => rewritten(change, impact, &owners, loss, [&old.value, now]),
        None => showing(loss(Cause::Dropped), &old.value, ""),
    })
}

/// A stored value is another. The `owners` are the test files that may compare with it.
pub fn rewritten(
    change: &Change,
    impact: &ChangeImpact,
    owners: &[Arc<str>],
    loss: impl Fn(Cause) -> Loss,
    [before, after]: [&str; 2],
) -> Loss {
    // A file of expected output is test data itself, so such data does not explain it.
    let is_snapshot = is_store(&loss(Cause::Changed).path);
    let explains = |owner: &Arc<str>| {
        let reach = impact.reach_of_file(owner, is_snapshot);
        reach.is_changed || reach.explains(&WordChange::of_texts(before, after).telling())
    };
    let is_explained =
        owners.iter().any(explains) || owners.is_empty() && !impact.production().changed.is_empty();
    let cause = if is_explained && !change.is_read_only {
        Cause::Followed
    } else {
        Cause::Changed
    };
    showing(loss(cause), before, after)
}

/// With the first lines that differ.
fn showing(loss: Loss, before: &str, after: &str) -> Loss {
    let same = before
        .lines()
        .zip(after.lines())
        .take_while(|(one, other)| one == other)
        .count();
    let [old, new] = [before, after].map(|it| {
        it.lines()
            .skip(same)
            .find(|line| line.len() > 1)
            .unwrap_or("nothing")
    });
    let mut loss = loss.of_values(old, new);
    loss.identity = xxh3_64([before, "\0", after].concat().as_bytes());
    loss
}

/// Whether a test in `owner` may still ask for the snapshot, which is named after it.
fn asks_for(side: &Side, owner: &str, name: &str) -> bool {
    let title = name.split('[').next().unwrap_or(name);
    let title = title.trim_end_matches(|c: char| c.is_ascii_digit() || " -.".contains(c));
    let last = title
        .rsplit("__")
        .next()
        .and_then(|title| title.rsplit([' ', '.']).next());
    side.files
        .text(owner)
        .zip(last)
        .is_some_and(|(text, last)| text.contains(last))
}

fn read(side: &Side, path: &Arc<str>) -> Vec<Snapshot> {
    let Some(text) = side.files.text(path).map(|text| text.replace("\r\n", "\n")) else {
        return Vec::new();
    };
    let snapshot = |name: &str, value: &str| Snapshot {
        path: path.clone(),
        name: name.to_owned(),
        value: value.trim().to_owned(),
    };
    let entries = |opening: &str, closing: &str| -> Vec<_> {
        let entries = text
            .split(opening)
            .skip(1)
            .filter_map(|entry| entry.split_once(closing));
        entries.map(|(name, value)| snapshot(name, value)).collect()
    };
    // Jest and Vitest, then syrupy, then insta's one value below its header.
    let mut formats = [entries("exports[`", "`] = "), entries("# name: ", "\n")].into_iter();
    let body = text
        .strip_prefix("---\n")
        .and_then(|rest| rest.split_once("\n---\n"))
        .map_or(&*text, |(_, body)| body);
    formats
        .find(|entries| !entries.is_empty())
        .unwrap_or_else(|| vec![snapshot(stem(path), body)])
}

/// The test files that a snapshot file may belong to.
fn owners(side: &Side, path: &str) -> Vec<Arc<str>> {
    let home = folder(folder(path).trim_end_matches('/'));
    let beside = [home, folder(path)].into_iter().flat_map(|place| {
        side.files
            .under(place)
            .iter()
            .filter(move |file| folder(file) == place)
    });
    let sources: Vec<_> = beside
        .filter(|file| Language::of_path(file).is_some())
        .cloned()
        .collect();
    let text = side.files.text(path).unwrap_or_default();
    let stated = text
        .lines()
        .take(4)
        .find_map(|line| line.strip_prefix("source: "));
    let is_named = |file: &&Arc<str>| match stated {
        Some(stated) => file_name(stated) == file_name(file),
        None => {
            file_name(path).starts_with(file_name(file))
                || stem(path) == stem(file) && path.ends_with(".ambr")
        }
    };
    let named: Vec<_> = sources.iter().filter(is_named).cloned().collect();
    if named.is_empty() { sources } else { named }
}
